"""What a write does, by kind and by what the key already holds."""

import uuid
from dataclasses import replace

from memcli.errors import BadInput, Declined
from memcli.operations import write_request
from memcli.operations.write_request import WriteRequest
from memcli.record.kinds import DEFAULT_KIND, appends, behaviour
from memcli.record.model import Address, Json, Lifecycle, Record, as_list, corrected
from memcli.record.names import key_from
from memcli.record.secrets.masking import Secret, kinds_of
from memcli.record.times import instant
from memcli.store import agent_permissions, allowed_secrets, environment, lookup, pool_roles
from memcli.store.filters import several
from memcli.store.memory_store import Change, MemoryStore
from memcli.store.results import Written
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep import proposals
from memcli.upkeep.dedup import repeat_on_write

_MOST_NAMED = 5
_INSTEAD = "Write a new memory instead."
# These describe one version of a claim. A successor inherits every other `mem.` attribute.
_NOT_INHERITED = (
    "mem.created_at",
    "mem.updated_at",
    "mem.valid_from",
    "mem.valid_until",
    "mem.cites",
    "mem.ttl",
)


def write(workspace: Workspace, request: WriteRequest) -> Written:
    write_request.check(request)
    request = write_request.spelled_out(request, workspace.found_root)
    if request.id is not None:
        return _correct(workspace, request.id, request)
    address = workspace.address(request.level or ("repo" if request.pool is None else "global"))
    store = _store_for(workspace, request, address)
    provenance = environment.provenance(workspace.root) if address.level != "global" else {}
    if request.private and address.level == "global" and workspace.agent:
        provenance = {agent_permissions.OWNER: workspace.agent}
    with workspace.changing(store):
        request, secrets = _masked(workspace, store, request, request.content_type)
        _keep_private(workspace, store, address, request)
        written = _decide(workspace, store, address, request, provenance)
        if not request.force:
            written = _compared(workspace, store, written, request)
        return _stored(workspace, store, written, request, secrets)


def _store_for(workspace: Workspace, request: WriteRequest, address: Address) -> MemoryStore:
    if request.pool is None:
        return workspace.user if request.private or address.level == "global" else workspace.repo
    if request.private or address.level != "global":
        raise BadInput(
            "a pool's memory is for every member and repo, so it takes no level and is not private"
        )
    store = workspace.pool(request.pool)
    pool_roles.require(
        store, "contributor"
    )  # a repeat is logged without a change, so it is not left to `commit`
    return store


def _keep_private(workspace: Workspace, store: MemoryStore, address: Address, request: WriteRequest) -> None:
    """A correction that leaves out `private` would publish what the first write kept to itself."""
    if request.key and store.name == "repo" and not request.force:
        holders = [e for e in workspace.having("key", [request.key]) if _holds_key(e, address)]
        if holders and all(entry.store.is_private for entry in holders):
            raise Declined(
                f"the key {request.key!r} holds a private memory, and this one would be shared",
                "Add --private to replace it, or --force to share this one beside it.",
            )


def _correct(workspace: Workspace, reference: str, request: WriteRequest) -> Written:
    """Replace one record's text, keeping its id."""
    workspace.refresh()
    store = lookup.only(workspace, reference, ("live", "expired")).store
    if request.pool not in (None, store.name) or (request.private and not store.is_private):
        raise BadInput(f"a correction stays in its memory's store, which is {store.name}", _INSTEAD)
    with workspace.changing(store):
        old = lookup.only(workspace, reference, ("live", "expired")).record
        require_editable(old)
        _kind_of(request, [old])
        _check_correction(workspace, store, old, request)
        if request.expected_version not in (None, old.version or 1):
            raise Declined(
                f"{old.key} is at version {old.version or 1}, not {request.expected_version}",
                "Read it again.",
            )
        request, secrets = _masked(workspace, store, request, request.content_type or old.content_type)
        written = _updated(workspace, old, replace(request, key=request.key or old.key))
        return _stored(workspace, store, written, request, secrets)


def _check_correction(workspace: Workspace, store: MemoryStore, old: Record, request: WriteRequest) -> None:
    if request.level not in (None, old.address.level) or not set(several(request.supersedes)) <= set(
        old.retires
    ):
        raise BadInput("a correction keeps its memory's level, and supersedes nothing", _INSTEAD)
    if request.key not in (None, old.key) and any(
        _holds_key(entry, old.address) for entry in workspace.having("key", [request.key], store)
    ):
        raise BadInput(f"another memory has the key {request.key!r}")


def require_editable(record: Record) -> None:
    if appends(record.kind):
        raise Declined(f"{record.key} is of kind {record.kind}, which is never edited", "Write a new one.")


def next_version(old: Record, new: Record, now: float) -> Record:
    return corrected(old, new).with_attributes({"mem.updated_at": instant(now)})


def _masked(
    workspace: Workspace, store: MemoryStore, request: WriteRequest, content_type: str | None
) -> tuple[WriteRequest, list[Secret]]:
    """The request to store, and its secrets. This comes before a key is made from the text."""
    if workspace.is_limited:
        agent_permissions.check_attributes(list(request.attributes))
    masker = allowed_secrets.masker_for(store)
    clean = replace(
        request,
        body=masker.body(request.body, content_type),
        key=request.key and masker.text(request.key),
        kind=request.kind and masker.text(request.kind),
        attributes=masker.value(request.attributes),
        extra=masker.value(request.extra),
    )
    if request.allow_secrets:
        allowed_secrets.require_person(workspace)
    return request if request.allow_secrets else clean, masker.take()


def _stored(
    workspace: Workspace, store: MemoryStore, written: Written, request: WriteRequest, secrets: list[Secret]
) -> Written:
    change = Change("write", files=allowed_secrets.markers(secrets) if request.allow_secrets else {})
    if written.outcome != "duplicate":
        change.put(written.record)
    if change:
        workspace.commit(store, change)
    if request.allow_secrets:
        return written
    allowed_secrets.report_masked(workspace, written.record.key, secrets)
    return replace(written, masked=kinds_of(secrets))


def _decide(
    workspace: Workspace, store: MemoryStore, address: Address, request: WriteRequest, provenance: Json
) -> Written:
    named = [
        e
        for reference in several(request.supersedes)
        for e in lookup.all_of(workspace, reference, ("live", "expired"))
    ]
    if any(entry.store is not store for entry in named):
        raise BadInput("a memory can supersede only one in its own store", "Archive the other instead.")
    key = request.key or (
        named[0].record.key if len({e.record.key for e in named}) == 1 else _free_key(workspace, request)
    )
    holders = sorted(
        (entry for entry in workspace.having("key", [key], store) if _holds_key(entry, address)),
        key=lambda entry: entry.precedence,
    )
    live = [entry for entry in holders if entry.state == "live"]
    kinds = {entry.record.kind for entry in named}
    inherited = kinds.pop() if len(kinds) == 1 and not live else None
    kind = _kind_of(replace(request, kind=request.kind or inherited), [entry.record for entry in live])
    request = replace(request, key=key, kind=kind)
    rule = behaviour(kind).second_write
    retired = {entry.record.id: entry.record for entry in named}
    if rule == "update" and live and not named:
        if len(live) > 1:
            raise lookup.ambiguous(key, live)
        return _updated(workspace, live[0].record, request)
    if rule != "append":
        if len(live) == 1 and not named and not request.force and _same_text(live[0].record, request):
            return _updated(workspace, live[0].record, replace(request, body=live[0].record.body))
        retired |= {entry.record.id: entry.record for entry in holders if entry.record.kind == kind}
    # The newest record of a key is read, so this one must be it even if a clock runs behind.
    created = max([workspace.now, *(entry.record.created + 0.0011 for entry in holders)])
    predecessor = holders[-1].record if holders and holders[-1].record.id in retired else None
    record = Record(
        id=str(uuid.uuid4()),
        address=address,
        key=key,
        kind=kind,
        written_by=workspace.writer,
        lifecycle=Lifecycle(None, "write"),
        supersedes=next(iter(retired)) if len(retired) == 1 else sorted(retired) or None,
        attributes={"mem.created_at": instant(created), **_inherited(predecessor), **provenance},
        body=request.body,
    )
    return Written(
        write_request.applied(record, request, workspace.now), "superseded" if retired else "created"
    )


def _compared(workspace: Workspace, store: MemoryStore, written: Written, request: WriteRequest) -> Written:
    """The write as a repeat of a stored memory, or else with those that it contradicts or resembles."""
    found = repeat_on_write.related(workspace, store, written.record)
    # A key that the caller chose must be readable afterwards.
    if written.outcome == "created" and not request.key:
        for relation, old in found:
            if relation == "duplicate" and _covers(old, written.record, request, workspace.now):
                written = Written(old, "duplicate")
                break
    if written.outcome == "duplicate":
        written = replace(
            written, corroborated_by=repeat_on_write.log_repeat(workspace, store, written.record)
        )
    others = [(relation, old.id) for relation, old in reversed(found) if old.id != written.record.id]
    others.sort(key=lambda other: other[0] != "duplicate")
    return replace(
        written,
        conflicts=[id_ for relation, id_ in others if relation == "conflict"][:_MOST_NAMED],
        similar=[id_ for relation, id_ in others if relation != "conflict"][:_MOST_NAMED],
    )


def _covers(old: Record, new: Record, request: WriteRequest, now: float) -> bool:
    """Whether `old` holds all that the request asks for, as widely and for as long."""
    return (
        request.kind in (None, old.kind)
        and (old.address.level, old.paths) == (new.address.level, new.paths)
        and not (
            old.lifecycle.expires_at or "mem.ttl" in old.attributes or "mem.valid_until" in old.attributes
        )
        and write_request.applied(old, request, now) == old
    )


def _holds_key(entry: Entry, address: Address) -> bool:
    return entry.state in ("live", "expired") and entry.record.address.level == address.level


def _kind_of(request: WriteRequest, holders: list[Record]) -> str:
    if not holders:
        return request.kind or DEFAULT_KIND
    if request.kind is not None and all(holder.kind != request.kind for holder in holders):
        raise BadInput(
            f"the key {holders[-1].key!r} holds a memory of kind {holders[-1].kind}, not {request.kind}",
            "Choose another key, or archive that memory first.",
        )
    return request.kind or holders[-1].kind


def _free_key(workspace: Workspace, request: WriteRequest) -> str:
    """A key made from the text. It is one in use only if that holds this very text."""
    base = key_from(str(request.attributes.get("mem.title") or request.body))
    taken: dict[str, list[Record]] = {}
    for entry in workspace.entries("key >= ? AND key < ?", [base, f"{base}."]):
        taken.setdefault(entry.record.key, []).extend([entry.record] if entry.state == "live" else [])
    for key, live in () if request.force else taken.items():
        if live and all(_is_the_same(record, request) for record in live):
            return key
    return next(key for key in lookup.numbered(base) if key not in taken)


def _is_the_same(record: Record, request: WriteRequest) -> bool:
    scope = as_list(request.attributes.get("mem.paths", record.paths))
    return _same_text(record, request) and request.kind in (None, record.kind) and scope == record.paths


def _same_text(record: Record, request: WriteRequest) -> bool:
    return record.body.strip() == request.body.strip()


def _updated(workspace: Workspace, old: Record, request: WriteRequest) -> Written:
    new = write_request.applied(
        replace(old, key=request.key or old.key, body=request.body), request, workspace.now
    )
    renewed = "mem.ttl" in old.attributes and old.lifecycle.extended_by == "write"
    if new == old and not renewed:
        return Written(old, "duplicate")
    return Written(next_version(old, new, workspace.now), "updated")


def _inherited(predecessor: Record | None) -> Json:
    if predecessor is None:
        return {}
    renewed = ("mem.ttl",) if predecessor.lifecycle.extended_by == "write" else ()
    return {
        name: value
        for name, value in predecessor.attributes.items()
        if name.startswith("mem.") and (name not in _NOT_INHERITED or name in renewed)
    }


def accept_proposal(workspace: Workspace, proposal: proposals.Proposal) -> Written:
    links = {"mem.links": [{"to": proposal.sources[0], "type": "drawn_from"}]} if proposal.sources else {}
    written = write(workspace, WriteRequest(proposal.text, kind=proposal.kind, attributes=links))
    proposals.settle(workspace, proposal)
    return written
