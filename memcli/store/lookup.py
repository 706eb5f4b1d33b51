"""From what a user typed to the record that is meant."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count

from memcli.errors import BadInput, NotFound
from memcli.record.model import CHOSEN
from memcli.record.names import caseless, slug
from memcli.report import excerpt
from memcli.store.workspace import Entry, Workspace

_SHORTEST_ID_PREFIX = 6


def candidates(workspace: Workspace, reference: str) -> list[Entry]:
    """The records, in any state but erased, with that id, key, start of an id, or title."""
    reference = reference.encode(errors="replace").decode()
    found = workspace.having("id", [reference]) or workspace.having("key", [reference])
    if not found and len(reference) >= _SHORTEST_ID_PREFIX:
        found = workspace.entries("id > ? AND id < ?", [reference, reference + "\U0010ffff"])
        if len({entry.record.id for entry in found}) > 1:
            raise ambiguous(reference, found)
    if not found and slug(reference):
        endings = workspace.entries("key LIKE ?", [f"%/{slug(reference)}"])
        found = [entry for entry in endings if caseless(entry.record.title) == caseless(reference)]
        if len({entry.record.key for entry in found}) > 1:
            raise ambiguous(reference, found)
    found = [entry for entry in found if entry.state != "erased"]
    if not found:
        raise _unknown(workspace, reference)
    return sorted(found, key=lambda entry: entry.precedence, reverse=True)


def winner(workspace: Workspace, reference: str, *, any_state: bool = False) -> Entry:
    """The record that a read gives."""
    found = candidates(workspace, reference)
    live = [entry for entry in found if entry.state == "live"]
    if not live and not any_state:
        raise _not_live(workspace, reference, found)
    chosen = [entry for entry in live if entry.record.key_origin == CHOSEN]
    if not chosen:
        require_one_memory(reference, live)
    return (chosen or live or found)[0]


def require_one_memory(reference: str, entries: list[Entry]) -> None:
    """Refuse a made-up key that different texts happen to share."""
    records = [entry.record for entry in entries]
    if len({one.key_origin for one in records}) > 1 and len({one.body for one in records}) > 1:
        raise ambiguous(reference, entries)


def only(workspace: Workspace, reference: str, states: Collection[str] = ("live",)) -> Entry:
    """The one record that a change is meant for."""
    found = all_of(workspace, reference, states)
    if len(found) > 1:
        raise ambiguous(reference, found)
    return found[0]


def all_of(workspace: Workspace, reference: str, states: Collection[str]) -> list[Entry]:
    """Those in the first of these states that has any, at the narrowest level."""
    found = candidates(workspace, reference)
    fitting = next(filter(None, ([entry for entry in found if entry.state == state] for state in states)), [])
    if not fitting:
        raise _not_live(workspace, reference, found)
    require_one_memory(reference, fitting)
    return [entry for entry in fitting if entry.precedence[0] == fitting[0].precedence[0]]


def ambiguous(reference: str, entries: list[Entry]) -> BadInput:
    lines = "".join(f"\n  {entry.record.id}  {excerpt(entry.record.body)}" for entry in entries[:20])
    return BadInput(f"{reference!r} fits {len(entries)} memories. Name one by its id:{lines}")


def _not_live(workspace: Workspace, reference: str, found: list[Entry]) -> NotFound:
    entry = next((entry for entry in found if entry.state != "superseded"), found[0])
    if entry.state == "superseded":
        [(successor,), *_] = entry.store.index.query(
            "SELECT new FROM retirements WHERE old IN (?, ?)",
            [entry.record.id, entry.store.retired_as(entry.record.id)],
        )
        return NotFound(f"{reference!r} was superseded by {successor}", "`mem read --all` shows its text.")
    state, hint = {
        "archived": ("is archived", "`mem restore` brings it back, and `mem read --all` shows it."),
        "expired": ("has expired", "`mem read --all` shows it."),
        "elsewhere": (f"belongs to the branch {entry.record.address.value}", "`mem read --all` shows it."),
    }.get(entry.state, ("is live", ""))
    return NotFound(f"{reference!r} {state}", hint)


def _unknown(workspace: Workspace, reference: str) -> NotFound:
    from difflib import get_close_matches

    if any(store.retirement(reference) == "erased" for store in workspace.stores):
        return NotFound(f"{reference!r} was erased")
    keys = {key for store in workspace.stores for (key,) in store.index.query("SELECT key FROM records")}
    close = sorted(key for key in keys if reference and key.endswith(f"/{reference}"))
    close = close[:10] or get_close_matches(reference[:200], keys, n=10, cutoff=0.7)
    live = {entry.record.key for entry in workspace.having("key", close) if entry.state == "live"}
    names = " or ".join([repr(key) for key in close if key in live][:3])
    hint = f"Did you mean {names}?" if names else "`mem search` finds a memory by its words."
    return NotFound(f"no memory has the key or id {reference!r}", hint)


def followed(workspace: Workspace, entries: list[Entry]) -> list[Entry]:
    """The decisions among these that a later one under their key follows. They are live, but history."""
    decisions = [entry for entry in entries if entry.record.kind == "decision"]
    rivals = workspace.having("key", {entry.record.key for entry in decisions}) if decisions else []
    live = sorted((entry for entry in rivals if entry.state == "live"), key=lambda entry: entry.precedence)
    latest = {(entry.store, entry.record.identity): entry.record.id for entry in live}
    return [e for e in decisions if latest.get((e.store, e.record.identity), e.record.id) != e.record.id]


def numbered(key: str) -> Iterator[str]:
    """A key, and those to try when it is taken."""
    yield key
    yield from (f"{key}-{number}" for number in count(2))


def reference_of(key: str | None, record_id: str | None) -> str:
    if not (named := record_id or key):
        raise BadInput("give a key or an id")
    return named


@contextmanager
def locked(workspace: Workspace, reference: str, states: Collection[str] = ("live",)) -> Iterator[Entry]:
    """The one record that a change is meant for, as it is once nobody else can write to its store."""
    workspace.refresh()
    with workspace.changing(only(workspace, reference, states).store):
        yield only(workspace, reference, states)
