"""`mem share --repo`: giving one private memory to the repo's team."""

from memcli.errors import BadInput, Declined, notice
from memcli.operations import write
from memcli.operations.write_request import WriteRequest
from memcli.record.carry_over import CUES, carried_over
from memcli.record.model import CHOSEN, KEY_ORIGIN
from memcli.store import allowed_secrets, lookup
from memcli.store.change import Change
from memcli.store.results import Written
from memcli.store.workspace import Entry, Workspace

# With its cues and paths. A pin is one's own choice, and a link may name what is still private.
_SHARED = (
    "mem.title",
    "mem.description",
    "mem.importance",
    "mem.cites",
    "mem.ttl",
    "mem.valid_from",
    "mem.valid_until",
)


def with_the_team(workspace: Workspace, reference: str) -> Written:
    """The team's record is written first, and then the private one is archived."""
    if workspace.agent:
        raise Declined(
            f"only a person can share what is personal, and the writer is {workspace.agent}",
            "Ask the user to run this.",
        )
    workspace.refresh()
    entry = _private(workspace, reference)
    written = write.write(workspace, _request(workspace, entry))
    with workspace.changing(entry.store):
        try:
            workspace.commit(entry.store, Change("archive", archive={entry.record.id}))
        except Declined as error:
            workspace.reporter.warn(notice(entry.path, f"remove it here, or it shows twice: {error.message}"))
        else:
            if entry.in_agent_file and not entry.in_claude_memory:
                undo = f"`mem restore {entry.record.id[:8]}` puts it back"
                workspace.reporter.warn(notice(entry.path, f"the rule has moved out of this file; {undo}"))
    return written


def _private(workspace: Workspace, reference: str) -> Entry:
    """The team may have a memory under the same key."""
    found = [e for e in lookup.candidates(workspace, reference) if e.store.is_private and e.state == "live"]
    if len(found) > 1:
        raise lookup.ambiguous(reference, found)
    if not found:
        entry = lookup.only(workspace, reference)
        raise BadInput(f"{entry.record.key} is not private: it is in the store {entry.store.name}")
    return found[0]


def _request(workspace: Workspace, entry: Entry) -> WriteRequest:
    record, masker = entry.record, allowed_secrets.masker_for(workspace.repo)
    # The rest of such a key names the private file.
    key = record.key.rpartition("/")[2] if entry.in_place else record.key
    body = masker.body(record.body, record.content_type).strip()
    teams = [e for e in workspace.having("key", [key], workspace.repo) if e.state == "live"]
    if other := next((e for e in teams if e.record.body.strip() != body), None):
        raise Declined(
            f"the team has another memory under the key {key!r}",
            f"To replace it, `mem archive {other.record.id[:8]}` first. To keep both, `mem write` this one.",
        )
    stated = {name: record.attributes[name] for name in _SHARED if name in record.attributes}
    if teams:  # only what the team's record lacks is added
        cues = carried_over([teams[0].record, record], (*CUES, "mem.paths"))
        return WriteRequest(teams[0].record.body, id=teams[0].record.id, attributes=cues)
    if record.key_origin != CHOSEN:
        stated[KEY_ORIGIN] = record.key_origin
    return WriteRequest(
        body=record.body,
        key=key,
        kind=record.kind,
        level="repo" if record.address.level == "global" else record.address.level,
        attributes=stated | carried_over([record], (*CUES, "mem.paths")),
        content_type=record.content_type,
        expires_at=record.lifecycle.expires_at,
        extended_by=record.lifecycle.extended_by,
        force=True,  # its key still holds the private one
    )
