"""One thing to decide, and the ways to settle it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memcli.record.model import Json
from memcli.record.names import digest
from memcli.store.decay import Health

Undo = Callable[[], object]


class Choice(NamedTuple):
    label: str
    done: str
    act: Callable[[str], Undo]  # gets the text that the person typed
    side: int | None = None  # the memory that its button stands under
    takes_text: bool = False


@dataclass
class Decision:
    """A store may have thousands, so details and choices are worked out only for those that are shown."""

    problem: str
    subject: object  # all that the person judges, so that a change to it makes another decision
    details: Callable[[Health], Json]
    choices: Callable[[], list[Choice]]
    conversations: int = 0  # that it has cost

    @cached_property
    def id(self) -> str:
        return digest(ascii((self.problem, self.subject)), 16)

    def named_choices(self) -> dict[str, Choice]:
        return {f"{one.label} {one.side}": one for one in self.choices()}

    def to_json(self, health: Health) -> Json:
        choices = [
            {"name": name, "label": one.label, "side": one.side, "takes_text": one.takes_text}
            for name, one in self.named_choices().items()
        ]
        common = {"id": self.id, "problem": self.problem, "conversations": self.conversations}
        return common | {"memories": [], "choices": choices} | self.details(health)
