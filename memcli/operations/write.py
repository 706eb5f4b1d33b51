"""What a write does, by kind and by what the key already holds."""

import uuid
from dataclasses import replace

from memcli.errors import BadInput, Declined
from memcli.operations import write_request
from memcli.operations.write_request import Draft
from memcli.record.kinds import DEFAULT_KIND, appends, behaviour
from memcli.record.model import Address, Json, Lifecycle, Record, as_list, corrected
from memcli.record.names import key_from
from memcli.record.secrets.masking import Secret, kinds_of
from memcli.record.times import instant
from memcli.store import agent_permissions, allowed_secrets, environment, lookup, pool_roles
from memcli.store.filters import several
from memcli.store.memory_store import Change, Shelf
from memcli.store.results import Written
from memcli.store.workspace import Catalog, Entry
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


def write(catalog: Catalog, draft: Draft) -> Written:
    write_request.check(draft)
    draft = write_request.spelled_out(draft, catalog.found_root)
    if draft.id is not None:
        return _correct(catalog, draft.id, draft)
    address = catalog.address(draft.level or ("repo" if draft.pool is None else "global"))
    shelf = _shelf_for(catalog, draft, address)
    provenance = environment.provenance(catalog.root) if address.level != "global" else {}
    if draft.private and address.level == "global" and catalog.agent:
        provenance = {agent_permissions.OWNER: catalog.agent}
    with catalog.changing(shelf):
        draft, secrets = _screened(catalog, shelf, draft, draft.content_type)
        _keep_private(catalog, shelf, address, draft)
        written = _decide(catalog, shelf, address, draft, provenance)
        if not draft.force:
            written = _compared(catalog, shelf, written, draft)
        return _stored(catalog, shelf, written, draft, secrets)


def _shelf_for(catalog: Catalog, draft: Draft, address: Address) -> Shelf:
    if draft.pool is None:
        return catalog.user if draft.private or address.level == "global" else catalog.repo
    if draft.private or address.level != "global":
        raise BadInput(
            "a pool's memory is for every member and repo, so it takes no level and is not private"
        )
    shelf = catalog.pool(draft.pool)
    pool_roles.require(
        shelf, "contributor"
    )  # a repeat is logged without a change, so it is not left to `commit`
    return shelf


def _keep_private(catalog: Catalog, shelf: Shelf, address: Address, draft: Draft) -> None:
    """A correction that leaves out `private` would publish what the first write kept to itself."""
    if draft.key and shelf.name == "repo" and not draft.force:
        holders = [e for e in catalog.having("key", [draft.key]) if _holds_key(e, address)]
        if holders and all(entry.shelf.is_private for entry in holders):
            raise Declined(
                f"the key {draft.key!r} holds a private memory, and this one would be shared",
                "Add --private to replace it, or --force to share this one beside it.",
            )


def _correct(catalog: Catalog, reference: str, draft: Draft) -> Written:
    """Replace one record's text, keeping its id."""
    catalog.refresh()
    shelf = lookup.only(catalog, reference, ("live", "expired")).shelf
    if draft.pool not in (None, shelf.name) or (draft.private and not shelf.is_private):
        raise BadInput(f"a correction stays in its memory's store, which is {shelf.name}", _INSTEAD)
    with catalog.changing(shelf):
        old = lookup.only(catalog, reference, ("live", "expired")).record
        require_editable(old)
        _kind_of(draft, [old])
        _check_correction(catalog, shelf, old, draft)
        if draft.expected_version not in (None, old.version or 1):
            raise Declined(
                f"{old.key} is at version {old.version or 1}, not {draft.expected_version}", "Read it again."
            )
        draft, secrets = _screened(catalog, shelf, draft, draft.content_type or old.content_type)
        written = _updated(catalog, old, replace(draft, key=draft.key or old.key))
        return _stored(catalog, shelf, written, draft, secrets)


def _check_correction(catalog: Catalog, shelf: Shelf, old: Record, draft: Draft) -> None:
    if draft.level not in (None, old.address.level) or not set(several(draft.supersedes)) <= set(old.retires):
        raise BadInput("a correction keeps its memory's level, and supersedes nothing", _INSTEAD)
    if draft.key not in (None, old.key) and any(
        _holds_key(entry, old.address) for entry in catalog.having("key", [draft.key], shelf)
    ):
        raise BadInput(f"another memory has the key {draft.key!r}")


def require_editable(record: Record) -> None:
    if appends(record.kind):
        raise Declined(f"{record.key} is of kind {record.kind}, which is never edited", "Write a new one.")


def next_version(old: Record, new: Record, now: float) -> Record:
    return corrected(old, new).with_attributes({"mem.updated_at": instant(now)})


def _screened(
    catalog: Catalog, shelf: Shelf, draft: Draft, content_type: str | None
) -> tuple[Draft, list[Secret]]:
    """The draft to store, and its secrets. This comes before a key is made from the text."""
    if catalog.is_limited:
        agent_permissions.check_attributes(list(draft.attributes))
    scrubber = allowed_secrets.scrubber_for(shelf)
    clean = replace(
        draft,
        body=scrubber.body(draft.body, content_type),
        key=draft.key and scrubber.text(draft.key),
        kind=draft.kind and scrubber.text(draft.kind),
        attributes=scrubber.value(draft.attributes),
        extra=scrubber.value(draft.extra),
    )
    if draft.allow_secrets:
        allowed_secrets.require_person(catalog)
    return draft if draft.allow_secrets else clean, scrubber.take()


def _stored(catalog: Catalog, shelf: Shelf, written: Written, draft: Draft, secrets: list[Secret]) -> Written:
    change = Change("write", files=allowed_secrets.markers(secrets) if draft.allow_secrets else {})
    if written.outcome != "duplicate":
        change.put(written.record)
    if change:
        catalog.commit(shelf, change)
    if draft.allow_secrets:
        return written
    allowed_secrets.report_masked(catalog, written.record.key, secrets)
    return replace(written, masked=kinds_of(secrets))


def _decide(catalog: Catalog, shelf: Shelf, address: Address, draft: Draft, provenance: Json) -> Written:
    named = [
        e
        for reference in several(draft.supersedes)
        for e in lookup.all_of(catalog, reference, ("live", "expired"))
    ]
    if any(entry.shelf is not shelf for entry in named):
        raise BadInput("a memory can supersede only one in its own store", "Archive the other instead.")
    key = draft.key or (
        named[0].record.key if len({e.record.key for e in named}) == 1 else _free_key(catalog, draft)
    )
    holders = sorted(
        (entry for entry in catalog.having("key", [key], shelf) if _holds_key(entry, address)),
        key=lambda entry: entry.precedence,
    )
    live = [entry for entry in holders if entry.state == "live"]
    kinds = {entry.record.kind for entry in named}
    inherited = kinds.pop() if len(kinds) == 1 and not live else None
    kind = _kind_of(replace(draft, kind=draft.kind or inherited), [entry.record for entry in live])
    draft = replace(draft, key=key, kind=kind)
    rule = behaviour(kind).second_write
    retired = {entry.record.id: entry.record for entry in named}
    if rule == "update" and live and not named:
        if len(live) > 1:
            raise lookup.ambiguous(key, live)
        return _updated(catalog, live[0].record, draft)
    if rule != "append":
        if len(live) == 1 and not named and not draft.force and _same_text(live[0].record, draft):
            return _updated(catalog, live[0].record, replace(draft, body=live[0].record.body))
        retired |= {entry.record.id: entry.record for entry in holders if entry.record.kind == kind}
    # The newest record of a key is read, so this one must be it even if a clock runs behind.
    created = max([catalog.now, *(entry.record.created + 0.0011 for entry in holders)])
    predecessor = holders[-1].record if holders and holders[-1].record.id in retired else None
    record = Record(
        id=str(uuid.uuid4()),
        address=address,
        key=key,
        kind=kind,
        written_by=catalog.writer,
        lifecycle=Lifecycle(None, "write"),
        supersedes=next(iter(retired)) if len(retired) == 1 else sorted(retired) or None,
        attributes={"mem.created_at": instant(created), **_inherited(predecessor), **provenance},
        body=draft.body,
    )
    return Written(write_request.applied(record, draft, catalog.now), "superseded" if retired else "created")


def _compared(catalog: Catalog, shelf: Shelf, written: Written, draft: Draft) -> Written:
    """The write as a repeat of a stored memory, or else with those that it contradicts or resembles."""
    found = repeat_on_write.related(catalog, shelf, written.record)
    # A key that the caller chose must be readable afterwards.
    if written.outcome == "created" and not draft.key:
        for relation, old in found:
            if relation == "duplicate" and _covers(old, written.record, draft, catalog.now):
                written = Written(old, "duplicate")
                break
    if written.outcome == "duplicate":
        written = replace(written, corroborated_by=repeat_on_write.log_repeat(catalog, shelf, written.record))
    others = [(relation, old.id) for relation, old in reversed(found) if old.id != written.record.id]
    others.sort(key=lambda other: other[0] != "duplicate")
    return replace(
        written,
        conflicts=[id_ for relation, id_ in others if relation == "conflict"][:_MOST_NAMED],
        similar=[id_ for relation, id_ in others if relation != "conflict"][:_MOST_NAMED],
    )


def _covers(old: Record, new: Record, draft: Draft, now: float) -> bool:
    """Whether `old` holds all that the draft asks for, as widely and for as long."""
    return (
        draft.kind in (None, old.kind)
        and (old.address.level, old.paths) == (new.address.level, new.paths)
        and not (
            old.lifecycle.expires_at or "mem.ttl" in old.attributes or "mem.valid_until" in old.attributes
        )
        and write_request.applied(old, draft, now) == old
    )


def _holds_key(entry: Entry, address: Address) -> bool:
    return entry.state in ("live", "expired") and entry.record.address.level == address.level


def _kind_of(draft: Draft, holders: list[Record]) -> str:
    if not holders:
        return draft.kind or DEFAULT_KIND
    if draft.kind is not None and all(holder.kind != draft.kind for holder in holders):
        raise BadInput(
            f"the key {holders[-1].key!r} holds a memory of kind {holders[-1].kind}, not {draft.kind}",
            "Choose another key, or archive that memory first.",
        )
    return draft.kind or holders[-1].kind


def _free_key(catalog: Catalog, draft: Draft) -> str:
    """A key made from the text. It is one in use only if that holds this very text."""
    base = key_from(str(draft.attributes.get("mem.title") or draft.body))
    taken: dict[str, list[Record]] = {}
    for entry in catalog.entries("key >= ? AND key < ?", [base, f"{base}."]):
        taken.setdefault(entry.record.key, []).extend([entry.record] if entry.state == "live" else [])
    for key, live in () if draft.force else taken.items():
        if live and all(_is_the_same(record, draft) for record in live):
            return key
    return next(key for key in lookup.numbered(base) if key not in taken)


def _is_the_same(record: Record, draft: Draft) -> bool:
    scope = as_list(draft.attributes.get("mem.paths", record.paths))
    return _same_text(record, draft) and draft.kind in (None, record.kind) and scope == record.paths


def _same_text(record: Record, draft: Draft) -> bool:
    return record.body.strip() == draft.body.strip()


def _updated(catalog: Catalog, old: Record, draft: Draft) -> Written:
    new = write_request.applied(replace(old, key=draft.key or old.key, body=draft.body), draft, catalog.now)
    renewed = "mem.ttl" in old.attributes and old.lifecycle.extended_by == "write"
    if new == old and not renewed:
        return Written(old, "duplicate")
    return Written(next_version(old, new, catalog.now), "updated")


def _inherited(predecessor: Record | None) -> Json:
    if predecessor is None:
        return {}
    renewed = ("mem.ttl",) if predecessor.lifecycle.extended_by == "write" else ()
    return {
        name: value
        for name, value in predecessor.attributes.items()
        if name.startswith("mem.") and (name not in _NOT_INHERITED or name in renewed)
    }


def accept_proposal(catalog: Catalog, proposal: proposals.Proposal) -> Written:
    links = {"mem.links": [{"to": proposal.sources[0], "type": "drawn_from"}]} if proposal.sources else {}
    written = write(catalog, Draft(proposal.text, kind=proposal.kind, attributes=links))
    proposals.settle(catalog, proposal)
    return written
