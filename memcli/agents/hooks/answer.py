"""Deciding what an event calls for. Most call for nothing."""

import os
import re
from pathlib import Path

from memcli.agents import clients
from memcli.agents.events import Event, Json
from memcli.agents.hooks import conversation as conversations
from memcli.agents.hooks import failure_watch, twins
from memcli.agents.hooks.conversation import Conversation
from memcli.disk import clone_folder
from memcli.failures import commands
from memcli.record.globs import covers

_MOST_CHARACTERS = 9500  # at 10,000 Claude Code shows the model only a preview
_MOST_WORDS, _MOST_FILES = 60, 10  # of a command, that are tried as the names of files
_ID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


def answer(name: str, kind: str, given: Json, *, pool_sync: bool = False, shared: bool = False) -> str:
    client = clients.named(name)
    if not (event := client.event(kind, given)):
        return ""
    known = set[str]()  # your own store's memories are within reach of every repo
    call = twins.Call(twins.fingerprint(event, given), shared, pool_sync)
    texts = [_from_one_store(name, one, known, call) for one in client.for_each_store(event)]
    return client.spoken(event, _fitted("\n".join(filter(None, texts))))


def _from_one_store(name: str, event: Event, known: set[str], call: twins.Call) -> str:
    client = clients.named(name)
    for place in [*filter(os.path.isdir, (event.folder, os.environ.get("CLAUDE_PROJECT_DIR", "")))] or ["."]:
        if root := clone_folder.store_root(folder := Path(place).resolve()):
            event = event._replace(folder=os.fspath(folder))
            break
    # Hooks in a user's settings run in every project, so they answer only in a clone that was set up.
    if not root or not (call.shared or client.own_hooks_file or clone_folder.mark(root, name).exists()):
        return ""
    with conversations.opened(root, event) as conversation:
        if first := twins.pair(conversation.unpaired, call):
            if call.pool_sync and not first.pool_sync:
                _sync_pools(event, conversation)
            return ""
        compacted, conversation.transcript_read = client.compaction_since(event, conversation.transcript_read)
        if compacted:
            conversation.forget()
        conversation.given += known.difference(conversation.given)
        text = _fitted(conversation.held + _respond(root, event, conversation, call.pool_sync))
        conversation.held, text = ("", text) if event.takes_an_answer else (text, "")
        known.update(conversation.given)
    return text


def _respond(root: Path, event: Event, conversation: Conversation, pool_sync: bool) -> str:
    if event.kind == "compact":
        return ""
    if not event.command and event.output:  # of mem's own tools
        conversation.given += set(re.findall(_ID, event.output)) - set(conversation.given)
    outcome, endings = failure_watch.follow(root, event, conversation)
    files = _newly_covered(root, event, conversation)
    is_brief_due = conversation.needs_briefing
    failure = outcome if outcome and outcome.has_failed and event.output.strip() else None
    if endings:
        from memcli.failures.requests import request_for

        endings = [ending for ending in endings if request_for(ending, set())]
    if not (
        is_brief_due or failure or endings or files or _is_a_question(event.prompt) or event.kind == "end"
    ):
        return ""
    from memcli.agents.hooks.look_up import LookUp

    with LookUp(event, conversation) as look_up:
        if event.kind == "end":
            look_up.learn()
            return ""
        if pool_sync:
            look_up.sync_pools()
        briefing = look_up.briefing() if is_brief_due else ""
        notes, request = look_up.notes(files, failure), look_up.request(endings)
    # What is cut at the limit is the end, so the briefing comes last.
    return "\n".join(filter(None, (notes, request, briefing)))


def _sync_pools(event: Event, conversation: Conversation) -> None:
    from memcli.agents.hooks.look_up import LookUp

    with LookUp(event, conversation) as look_up:
        look_up.sync_pools()


def _is_a_question(prompt: str) -> bool:
    """A plain word, such as "yes" or "continue", is none."""
    return not re.fullmatch(r"(?:[A-Za-z][a-z]*[.!]*)?", prompt.strip())


def _newly_covered(root: Path, event: Event, conversation: Conversation) -> list[str]:
    """The files that are touched for the first time, if some memory may be about one."""
    if event.command:
        words = commands.places(event.command)[:_MOST_WORDS]
        named = [word for word in words if os.path.isfile(os.path.join(event.folder, word))][:_MOST_FILES]
    else:
        named = list(event.files)
    paths = [Path(os.path.realpath(os.path.join(event.folder, name))) for name in named if "\0" not in name]
    files = [path.relative_to(root).as_posix() for path in paths if root in path.parents]
    if event.files:
        conversation.opened += [file for file in files if file not in conversation.opened]
    if event.edits:
        for file in named or [""]:
            conversation.attempts.edited(os.path.basename(file))
    new = [file for file in dict.fromkeys(files) if file not in conversation.touched]
    conversation.touched += new
    if new and conversation.has_current_scopes(root):
        return [file for file in new if any(covers(globs, file) for globs in conversation.scopes)]
    return new


def _fitted(text: str) -> str:
    """Whole lines, counted in UTF-16 units as JavaScript counts them."""
    if not text:
        return ""
    from memcli.report import visible

    lines = visible(text).splitlines(keepends=True)
    while len("".join(lines).encode("utf-16-le", errors="replace")) > 2 * _MOST_CHARACTERS:
        lines.pop()
    return "".join(lines)
