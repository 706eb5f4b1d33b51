"""What a write does, by kind and by what the key already holds."""

import uuid
from dataclasses import replace

from memcli.errors import BadInput, Declined, notice
from memcli.failures import symptoms
from memcli.operations.write_request import WriteRequest
from memcli.record.carry_over import CUES, as_heir, carried_over, only_gains
from memcli.record.kinds import DEFAULT_KIND, appends, behaviour
from memcli.record.model import CHOSEN, KEY_ORIGIN, Address, Json, Lifecycle, Record, as_list, corrected
from memcli.record.names import canonical, key_from
from memcli.record.secrets.masking import kinds_of
from memcli.record.times import instant
from memcli.store import agent_permissions, allowed_secrets, environment, lookup, pool_roles
from memcli.store.change import Change
from memcli.store.filters import several
from memcli.store.memory_store import MemoryStore
from memcli.store.results import Written
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep import proposals
from memcli.upkeep.dedup import notices, repeat_on_write
from memcli.upkeep.dedup.statements import Statement

_INSTEAD = "Write a new memory instead."
# These describe one version of a claim. A successor inherits every other `mem.` attribute.
_NOT_INHERITED = ("mem.created_at", "mem.updated_at", "mem.valid_from", "mem.valid_until", "mem.cites")


def write(workspace: Workspace, request: WriteRequest, based_on: Record | None = None) -> Written:
    """`based_on` is the record as the writer of a correction last saw it."""
    request = request.checked(workspace.found_root)
    if workspace.is_limited:
        request.require_whole()
    if request.id is not None:
        with lookup.locked(workspace, request.id, ("live", "expired")) as old:
            if based_on not in (None, old.record):
                raise Declined(f"{old.record.key} was changed by someone else while you were editing it")
            change = _Write(workspace, old.store, old.record.address, request, old.record.content_type)
            return change.put_in_place(old.record) if request.only_supersedes else change.correct(old.record)
    address = workspace.address(request.level or ("repo" if request.pool is None else "global"))
    if request.pool is None:
        store = workspace.user if request.private or address.level == "global" else workspace.repo
    elif request.private or address.level != "global":
        raise BadInput(
            "a pool's memory is for every member and repo, so it takes no level and is not private"
        )
    else:
        store = workspace.pool(request.pool)
        pool_roles.require(store, "contributor")  # a repeat is logged with no change for `commit` to check
    address = workspace.as_private(address) if store.is_private else address
    with workspace.changing(store):
        return _Write(workspace, store, address, request).add()


def accept_proposal(workspace: Workspace, proposal: proposals.Proposal) -> Written:
    links = {"mem.links": [{"to": proposal.sources[0], "type": "drawn_from"}]} if proposal.sources else {}
    proposals.require_a_cure(proposal)
    request = WriteRequest(
        proposal.text,
        kind=proposal.kind,
        private=proposal.private,
        symptom=proposal.symptoms or None,
        attributes=links,
    )
    written = write(workspace, request)
    proposals.settle(workspace, proposal)
    return written


def require_editable(record: Record) -> None:
    if appends(record.kind):
        raise Declined(f"{record.key} is of kind {record.kind}, which is never edited", "Write a new one.")


def next_version(old: Record, new: Record, now: float) -> Record:
    return corrected(old, new).with_attributes({"mem.updated_at": instant(now)})


class _Write:
    """One request, under its store's lock. Its secrets are masked before a key is made from its text."""

    def __init__(
        self,
        workspace: Workspace,
        store: MemoryStore,
        address: Address,
        request: WriteRequest,
        content_type: str = "",
    ) -> None:
        if workspace.is_limited:
            agent_permissions.check_attributes(list(request.attributes))
        masker = allowed_secrets.masker_for(store)
        clean = request.masked(masker, content_type)
        if request.allow_secret:
            allowed_secrets.require_person(workspace)
        self.workspace, self.store, self.address = workspace, store, address
        self.request, self.secrets = request if request.allow_secret else clean, masker.take()

    def add(self) -> Written:
        request = self.request
        # A correction that leaves out `private` would publish what the first write kept to itself.
        if request.key and self.store.name == "repo" and not request.force:
            holders = self._holders(request.key, None)
            if holders and all(entry.store.is_private for entry in holders):
                raise Declined(
                    f"the key {request.key!r} holds a private memory, and this one would be shared",
                    "Add --private to replace it, or --force to share this one beside it.",
                )
        written = self._by_kind()
        return self._commit(written if request.force else self._compared(written))

    def correct(self, old: Record) -> Written:
        """Replace one record's text, keeping its id."""
        request, store = self.request, self.store
        if request.pool not in (None, store.name) or (request.private and not store.is_private):
            raise BadInput(f"a correction stays in its memory's store, which is {store.name}", _INSTEAD)
        require_editable(old)
        _kind_of(request.kind, [old])
        if request.level not in (None, old.address.level) or set(several(request.supersedes)) - set(
            old.retires
        ):
            raise BadInput("a correction keeps its memory's level, and supersedes nothing", _INSTEAD)
        if canonical(request.key or old.key) != canonical(old.key) and self._holders(
            request.key or "", store
        ):
            raise BadInput(f"another memory has the key {request.key!r}")
        self._require_version(old)
        return self._commit(self._updated(old, request.body, request))

    def _require_version(self, old: Record) -> None:
        if (expected := self.request.expected_version) not in (None, old.version or 1):
            raise Declined(f"{old.key} is at version {old.version or 1}, not {expected}", "Read it again.")

    def put_in_place(self, record: Record) -> Written:
        """Make a stored record the successor of others. Its claim stays, and so does its version."""
        self._require_version(record)
        olds = [entry.record for entry in self._superseded()]
        if any(old.id == record.id for old in olds):
            raise BadInput("a memory cannot supersede itself")
        retired = sorted({*record.retires, *(old.id for old in olds)})
        record = replace(as_heir(record, olds), supersedes=retired if retired[1:] else retired[0])
        record = self._adding_to(record).applied_to(record, self.workspace.now)
        return self._commit(Written(record, "superseded"))

    def _adding_to(self, record: Record) -> WriteRequest:
        """The request, with its cues added to the record's. Only a correction or an empty list takes one away."""
        request = self.request
        names = [name for name in CUES if request.attributes.get(name)]
        united = carried_over([record, replace(record, attributes=request.attributes)], names)
        return replace(request, attributes=request.attributes | united)

    def _superseded(self) -> list[Entry]:
        named = [
            entry
            for one in several(self.request.supersedes)
            for entry in lookup.all_of(self.workspace, one, ("live", "expired"))
        ]
        if any(entry.store is not self.store for entry in named):
            raise BadInput("a memory can supersede only one in its own store", "Archive the other instead.")
        return named

    def _by_kind(self) -> Written:
        workspace, request, named = self.workspace, self.request, self._superseded()
        keys = {entry.record.key for entry in named if not _is_in_lesson_file(entry.record)}
        kinds = {entry.record.kind for entry in named}
        key = request.key or (keys.pop() if len(keys) == 1 else self._free_key())
        origin = self._key_origin(key, named)
        holders = [entry for entry in self._holders(key, self.store) if entry.record.key_origin == origin]
        key = holders[-1].record.key if holders else key  # in the spelling that the store has
        live = [entry for entry in holders if entry.state == "live"]
        inherited = kinds.pop() if len(kinds) == 1 and not live else None
        kind = _kind_of(request.kind or inherited, [entry.record for entry in live])
        rule = behaviour(kind).second_write
        retired = {entry.record.id for entry in named}
        if (rule == "update" or any(entry.in_agent_file for entry in live)) and live and not named:
            if len(live) > 1:
                raise lookup.ambiguous(key, live)
            return self._updated(live[0].record, request.body, self._adding_to(live[0].record))
        if rule != "append":
            if len(live) == 1 and not named and not request.force and request.has_text_of(live[0].record):
                return self._updated(live[0].record, live[0].record.body, self._adding_to(live[0].record))
            retired |= {entry.record.id for entry in holders if entry.record.kind == kind}
        # The newest record of a key is read, so this one must be it even if a clock runs behind.
        created = max([workspace.now, *(entry.record.created + 0.0011 for entry in holders)])
        predecessors = holders or [entry for entry in named if _is_in_lesson_file(entry.record)]
        last = predecessors[-1].record if predecessors else None
        is_heir = last and last.id in retired and not predecessors[-1].in_agent_file
        carried = _inherited(last) if last and is_heir else {}
        if retired:
            carried |= carried_over([e.record for e in (*holders, *named) if e.record.id in retired])
        elif kind == "decision":  # the earlier ones stay, but only the newest is read
            carried = carried_over([entry.record for entry in live[-1:]], ["mem.symptoms"])
        record = Record(
            id=str(uuid.uuid4()),
            address=self.address,
            key=key,
            kind=kind,
            written_by=workspace.writer,
            lifecycle=Lifecycle(None, "write"),
            supersedes=retired.copy().pop() if len(retired) == 1 else sorted(retired) or None,
            attributes={"mem.created_at": instant(created), **carried, **self._provenance()},
            body=request.body,
        )
        request = self._adding_to(record)
        record = request.applied_to(record, workspace.now).with_key_origin(origin or record.id)
        return Written(record, "superseded" if retired else "created")

    def _key_origin(self, key: str, named: list[Entry]) -> str | None:
        """That of the memory which this write continues. None for a new memory under a made-up key."""
        request = self.request
        if stated := request.attributes.get(KEY_ORIGIN):
            return str(stated)
        meant = [entry for entry in named if canonical(entry.record.key) == canonical(key)]
        if meant:
            return meant[-1].record.key_origin
        holders = self._holders(key, self.store)
        if not request.key:
            same = (entry.record.key_origin for entry in holders[::-1] if request.has_text_of(entry.record))
            return next(same, None)
        # A writer who types a made-up key means the one memory that has it.
        holders = holders or self.workspace.having("key", [key], self.store)
        live = [entry for entry in holders if entry.state == "live"]
        meant = live or [entry for entry in holders if entry.state == "expired"]
        if not meant or any(entry.record.key_origin == CHOSEN for entry in meant):
            return CHOSEN
        lookup.require_one_memory(key, meant)
        return meant[-1].record.key_origin

    def _provenance(self) -> Json:
        if self.address.level != "global":
            return environment.provenance(self.workspace.root)
        agent = self.request.private and self.workspace.agent
        return {agent_permissions.OWNER: agent} if agent else {}

    def _holders(self, key: str, store: MemoryStore | None) -> list[Entry]:
        """The records that have this key at this level, oldest first."""
        found = self.workspace.having("key", [key], store)
        held = (
            e
            for e in found
            if e.state in ("live", "expired") and e.record.address.level == self.address.level
        )
        return sorted(held, key=lambda entry: entry.precedence)

    def _free_key(self) -> str:
        """A key made from the text. It is one in use only if that holds this very text."""
        request = self.request
        base = key_from(str(request.attributes.get("mem.title") or request.body))
        taken: dict[str, list[Record]] = {}
        for entry in self.workspace.entries("key >= ? AND key < ?", [base, f"{base}."]):
            taken.setdefault(entry.record.key, []).extend([entry.record] if entry.state == "live" else [])
        for key, live in () if request.force else taken.items():
            if live and all(
                request.has_text_of(old)
                and request.kind in (None, old.kind)
                and as_list(request.attributes.get("mem.paths", old.paths)) == old.paths
                for old in live
            ):
                return key
        return next(key for key in lookup.numbered(base) if key not in taken)

    def _updated(self, old: Record, body: str, request: WriteRequest) -> Written:
        now = self.workspace.now
        key = request.key or old.key
        key = old.key if canonical(key) == canonical(old.key) else key
        new = request.applied_to(replace(old, key=key, body=body), now)
        renewed = "mem.ttl" in old.attributes and old.lifecycle.extended_by == "write"
        if new == old and not renewed:
            return Written(old, "duplicate")
        return Written(next_version(old, new, now), "updated")

    def _compared(self, written: Written) -> Written:
        """The write as a repeat of a stored memory, or else with those that it contradicts or resembles."""
        found = repeat_on_write.related(self.workspace, self.store, written.record)
        # A key that the caller chose must be readable afterwards.
        if written.outcome == "created" and not self.request.key:
            same = (
                one
                for relation, _, one in found
                if relation == "duplicate" and self._covers(one, written.record)
            )
            if statement := next(same, None):
                old = statement.record
                request = self._adding_to(old)
                is_known = request.applied_to(old, self.workspace.now) == old
                written = Written(old, "duplicate") if is_known else self._updated(old, old.body, request)
                if statement.origin:
                    written = replace(written, stands_in=statement.name)
        if written.outcome == "duplicate":
            repeaters = repeat_on_write.log_repeat(self.workspace, self.store, written.record)
            written = replace(written, corroborated_by=repeaters)
        related = notices.about(self.workspace, written, found)
        return replace(
            written,
            related=related,
            conflicts=[one["id"] for one in related if one["relation"] == "conflict"],
            similar=[one["id"] for one in related if one["relation"] != "conflict"],
        )

    def _covers(self, statement: Statement, new: Record) -> bool:
        """Whether the stored memory holds all that the request asks for, or may gain the rest, which is cues."""
        old = statement.record
        # A lesson file is not ours to vouch for.
        if statement.is_under_a_ban or _is_in_lesson_file(old):
            return False
        asked = self._adding_to(old).applied_to(old, self.workspace.now)
        return (
            self.request.kind in (None, old.kind, DEFAULT_KIND if statement.entry.in_agent_file else None)
            and (old.address.level, old.paths) == (new.address.level, new.paths)
            and not (old.lifecycle.expires_at or old.attributes.keys() & {"mem.ttl", "mem.valid_until"})
            and (asked == old or (only_gains(old, asked) and self._may_add_to(statement)))
        )

    def _may_add_to(self, statement: Statement) -> bool:
        """If not, the write is stored beside it. A pool's record may be another member's."""
        is_editable = statement.stands_alone and not (appends(statement.record.kind) or self.store.is_pool)
        return is_editable and self.workspace.may_replace(statement.record)

    def _commit(self, written: Written) -> Written:
        allowed = self.request.allow_secret
        change = Change("write", files=allowed_secrets.markers(self.secrets) if allowed else {})
        if written.outcome != "duplicate":
            change.put(written.record)
        self.workspace.commit(self.store, change)
        for symptom in filter(symptoms.is_too_general, self.request.attributes.get("mem.symptoms") or ()):
            message = (
                f"the symptom {symptom!r} is too general to bring it back; give the line that names the cause"
            )
            self.workspace.reporter.warn(notice(written.record.key, message))
        if allowed:
            return written
        allowed_secrets.report_masked(self.workspace, written.record.key, self.secrets)
        return replace(written, masked=kinds_of(self.secrets))


def _kind_of(asked: str | None, holders: list[Record]) -> str:
    if (
        holders
        and asked is not None
        and all(canonical(holder.kind) != canonical(asked) for holder in holders)
    ):
        raise BadInput(
            f"the key {holders[-1].key!r} holds a memory of kind {holders[-1].kind}, not {asked}",
            "Choose another key, or archive that memory first.",
        )
    spelled = (
        holder.kind for holder in holders[::-1] if canonical(asked or holder.kind) == canonical(holder.kind)
    )
    return next(spelled, asked or DEFAULT_KIND)


def _is_in_lesson_file(record: Record) -> bool:
    return record.text("mem.origin") == "lessons"


def _inherited(predecessor: Record) -> Json:
    if _is_in_lesson_file(predecessor):
        return carried_over([predecessor])
    dropped = (*_NOT_INHERITED, "" if predecessor.lifecycle.extended_by == "write" else "mem.ttl")
    return {
        name: value
        for name, value in predecessor.attributes.items()
        if name.startswith("mem.") and name not in dropped
    }
