"""What the proxy added to each conversation, which the client does not know and so cannot send back.

The upstream must see the same past on every request: its prompt cache and its signed thinking depend on that.
"""

import hashlib
import json
import re
from collections import OrderedDict
from dataclasses import dataclass, field

from memcli.record.limits import MIB
from memcli.record.model import Json
from memcli.web.proxy.dialect import Dialect, blocks_of, text_of

_MOST_BYTES = 64 * MIB
_OVERHEAD = 500  # bytes for a turn beside its text
_FROM_THE_CLIENT = re.compile(
    r"^<(system[-_]reminder|current_datetime)>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE
)


@dataclass
class Turn:
    notes: dict[int, str] = field(default_factory=dict)  # memories, by the index of the client's message
    messages: list[Json] = field(default_factory=list)  # what stood for the reply, if it had hidden calls
    ids: set[str] = field(default_factory=set)  # of the memories whose text is in either


class Turns:
    """The latest turns of all conversations, in this process alone."""

    def __init__(self) -> None:
        self._kept: OrderedDict[bytes, tuple[Turn, int]] = OrderedDict()
        self._size = 0
        self.ids: set[str] = set()

    def get(self, key: bytes) -> Turn | None:
        if key not in self._kept:
            return None
        self._kept.move_to_end(key)
        return self._kept[key][0]

    def put(self, key: bytes, turn: Turn) -> None:
        size = len(json.dumps(vars(turn), default=list)) + _OVERHEAD
        self.ids |= turn.ids
        self._size += size - self._kept.pop(key, (turn, 0))[1]
        self._kept[key] = turn, size
        while self._size > _MOST_BYTES:
            self._size -= self._kept.popitem(last=False)[1][1]

    def forget(self, erased: set[str]) -> None:
        """Their conversations go on without these turns' additions, as after a restart."""
        self.ids -= erased
        for key in [key for key, (turn, _) in self._kept.items() if turn.ids & erased] if erased else []:
            self._size -= self._kept.pop(key)[1]


class Conversation:
    """The messages of one request. A turn is known by its owner and by every message up to its reply."""

    def __init__(self, dialect: Dialect, turns: Turns, owner: str, messages: list[Json]) -> None:
        self._dialect, self._turns, self._messages = dialect, turns, messages
        self._key = f"{dialect.name} {owner}".encode()
        self._replies: dict[int, list[Json]] = {}
        self.notes: dict[int, str] = {}
        self.turn = Turn()
        for at, message in enumerate(messages):
            self._key = self._after(message)
            if turn := turns.get(self._key):
                self.notes |= turn.notes
                self._replies[at] = turn.messages

    def _after(self, message: Json) -> bytes:
        """Only what clients send back unchanged counts: they move cache marks, and reshape a reply."""
        said: object = ""
        content = message.get("content")
        if message["role"] == "assistant":
            said = "".join(text_of(content).split()), self._dialect.call_ids(message)
        elif message["role"] == "user":
            said = text_of(content), [block.get("tool_use_id") for block in blocks_of(content)]
        return hashlib.sha256(self._key + json.dumps([message["role"], said]).encode()).digest()

    def new_prompt(self) -> tuple[int, str] | None:
        """The latest words of the user, unless memories have been looked up for them."""
        for at, message in reversed(list(enumerate(self._messages))):
            if message["role"] == "user" and (text := _typed(message["content"])):
                return None if at in self.notes else (at, text)
        return None

    def add_note(self, at: int, note: str) -> None:
        self.notes[at] = self.turn.notes[at] = note

    def for_upstream(self) -> list[Json]:
        messages: list[Json] = []
        for at, message in enumerate(self._messages):
            if note := self.notes.get(at):
                messages.append(_with_note(message, note))
            elif real := self._replies.get(at):
                messages += _with_cache_mark(real, message)
            else:
                messages.append(message)
        return self._dialect.joined(messages) if any(self._replies.values()) else messages

    def keep(self, reply: Json) -> None:
        if self.turn.notes or self.turn.messages:
            self._turns.put(self._after(reply), self.turn)


def _typed(content: object) -> str:
    """Without what the client adds in the user's name, which in Claude Code is whole instruction files."""
    texts = (block["text"] for block in blocks_of(content) if block.get("type") == "text")
    return "\n".join(_FROM_THE_CLIENT.sub("", text) for text in texts).strip()


def _with_note(message: Json, note: str) -> Json:
    """A block of its own, after the client's blocks and so after its cache mark."""
    return message | {"content": [*blocks_of(message["content"]), {"type": "text", "text": note}]}


def _with_cache_mark(real: list[Json], shown: Json) -> list[Json]:
    marks = [
        block["cache_control"] for block in blocks_of(shown.get("content")) if block.get("cache_control")
    ]
    if not marks or not (blocks := blocks_of(real[-1].get("content"))):
        return real
    return [*real[:-1], real[-1] | {"content": [*blocks[:-1], blocks[-1] | {"cache_control": marks[-1]}]}]
