"""Changes to a record that exists: archive, restore, pin, confirm and edit."""

from collections.abc import Callable
from dataclasses import replace

from memcli.disk import git
from memcli.errors import BadInput, Declined, notice
from memcli.operations import lost
from memcli.operations.write import next_version, require_editable
from memcli.record.carry_over import as_heir, lacking_symptoms
from memcli.record.model import Json, Record
from memcli.record.secrets.masking import kinds_of
from memcli.store import allowed_secrets, lookup
from memcli.store.change import Change
from memcli.store.merge_conflicts import contested_keys
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup.repeat_on_write import log_repeat


def archive(workspace: Workspace, reference: str, repeats: str | None = None) -> Entry:
    """`repeats` names a memory that says the same, which is confirmed and takes over this one's cues and pin."""
    workspace.refresh()
    if repeats is not None:
        return _archive_repeat(workspace, lookup.only(workspace, reference), lookup.only(workspace, repeats))
    if not workspace.having("key", [reference]):  # which is how to say that a lost write is not missed
        lost.bring_back(workspace, reference)
    return _set_archived(workspace, reference, ("live", "expired", "elsewhere", "archived"), archived=True)


def _archive_repeat(workspace: Workspace, repeat: Entry, original: Entry) -> Entry:
    if repeat.store is not original.store or repeat.record.id == original.record.id:
        raise BadInput("a memory can repeat only another one in its own store")
    store = repeat.store
    with workspace.changing(store):
        repeat, original = (lookup.only(workspace, entry.record.id) for entry in (repeat, original))
        kept = _hand_over(workspace, repeat.record, original)
        if original.in_place:  # the audit log knows only the store's own files
            workspace.note("use", [original])
        else:
            log_repeat(workspace, store, kept)
        workspace.refresh()
        return workspace.having("id", [repeat.record.id], store)[0]


def _hand_over(workspace: Workspace, repeat: Record, original: Entry) -> Record:
    """Archive the repeat, and give the original as it is afterwards. It is declined if a symptom would be lost."""
    store, heir = original.store, as_heir(original.record, [repeat])
    obstacle = f"it is read from {original.path}" if original.in_lesson_file else ""
    if heir != original.record and not obstacle:
        try:
            workspace.commit(store, Change("archive", archive={repeat.id}).put(heir))
            return heir
        except Declined as error:
            obstacle = error.message
    if lacking := lacking_symptoms(original.record, repeat):
        raise Declined(
            f"{heir.key} cannot take the symptom {lacking[0]!r}: {obstacle}",
            "Keep both, or archive this one once the other has the symptom.",
        )
    workspace.commit(store, Change("archive", archive={repeat.id}))
    return original.record


def restore(workspace: Workspace, reference: str) -> Entry:
    entry = lost.bring_back(workspace, reference) or _set_archived(
        workspace, reference, ("archived", "live"), archived=False
    )
    for rivals in contested_keys(workspace.having("key", [entry.record.key], entry.store)):
        if rivals[0].record.identity != entry.record.identity:
            continue
        step = f"`mem resolve --keep {entry.record.id[:8]}` keeps this one"
        workspace.reporter.warn(
            notice(entry.record.key, f"{len(rivals)} live memories have this key now; {step}")
        )
    return entry


def took_the_key_of(workspace: Workspace, entry: Entry) -> list[Entry]:
    """The live memories that an archived one would contest its key with, were it restored."""
    others = [
        e for e in workspace.having("key", [entry.record.key], entry.store) if e.record.id != entry.record.id
    ]
    revived = replace(entry, state="live")
    rivals = next((group for group in contested_keys([revived, *others]) if revived in group), [])
    return [rival for rival in rivals if rival is not revived]


def restore_in_place_of(workspace: Workspace, entry: Entry, holders: list[Entry]) -> None:
    """One change, so that the key is never contested or empty."""
    if not holders:
        restore(workspace, entry.record.id)
        return
    with workspace.changing(entry.store):
        workspace.note("use", [entry])  # or the next `maintain` would archive it again
        ids = {holder.record.id for holder in holders}
        workspace.commit(entry.store, Change("restore", archive=ids, restore={entry.record.id}))


def _set_archived(workspace: Workspace, reference: str, states: tuple[str, ...], *, archived: bool) -> Entry:
    with lookup.locked(workspace, reference, states) as entry:
        store = entry.store
        ids = {entry.record.id}
        if archived != (entry.state == "archived"):
            if not archived:  # or the next `maintain` would archive it again
                workspace.note("use", [entry])
            workspace.commit(
                store, Change("archive", archive=ids) if archived else Change("restore", restore=ids)
            )
            workspace.refresh()
        return workspace.having("id", ids, store)[0]


def pin(workspace: Workspace, reference: str, *, pinned: bool) -> Entry:
    return _annotate(workspace, reference, "pin", lambda record: {"mem.pinned": pinned or None})


def use(workspace: Workspace, reference: str) -> Entry:
    workspace.refresh()
    entry = lookup.winner(workspace, reference)
    workspace.note("use", [entry])
    return entry


def confirm(workspace: Workspace, reference: str, cites: list[Json]) -> Entry:
    """Tie a memory to the code as it is now: to `cites`, or else to what took the place of the cited lines."""

    def renewed(record: Record) -> Json:
        now = cites or renewed_citations(workspace, record)
        return {"mem.cites": now, "vcs.commit": git.commit(workspace.root)}

    return _annotate(workspace, reference, "confirm", renewed)


def renewed_citations(workspace: Workspace, record: Record) -> list[Json]:
    from memcli.store.citations import Code, citations

    code, commit = Code(workspace.root), record.text("vcs.commit")
    if not citations(record):
        raise BadInput(f"{record.key} cites no code", "Name some with --cite.")
    try:
        return [
            code.cite(code.locate(one, commit) or code.successor(one, commit)) for one in citations(record)
        ]
    except BadInput as error:
        raise Declined(
            error.message, "Name the code's new place with --cite, or archive the memory."
        ) from None


def _annotate(
    workspace: Workspace, reference: str, operation: str, changes: Callable[[Record], Json]
) -> Entry:
    """Change what is said about a memory. Its claim stays, and so does its version."""
    with lookup.locked(workspace, reference) as entry:
        old, store = entry.record, entry.store
        new = old.with_attributes(changes(old))
        if new != old:
            workspace.commit(store, Change(operation).put(new))
            workspace.refresh()
        return workspace.having("id", [new.id], store)[0]


def allow_secrets(workspace: Workspace, reference: str) -> tuple[Entry, list[str]]:
    """Declare all that looks like a secret in one record to be harmless. Gives it, and their kinds."""
    from memcli.record.secrets.record_files import locate

    allowed_secrets.require_person(workspace)
    states = ("live", "expired", "elsewhere", "archived", "superseded")
    with lookup.locked(workspace, reference, states) as entry:
        store = entry.store
        located = locate(allowed_secrets.masker_for(store), entry.record, store.record_bytes(entry.file))
        secrets = [secret for _, secret in located]
        workspace.commit(store, Change("allow", files=allowed_secrets.markers(secrets)))
    return entry, kinds_of(secrets)


def begin_edit(workspace: Workspace, reference: str) -> tuple[Entry, bytes]:
    workspace.refresh()
    entry = lookup.only(workspace, reference, ("live", "expired"))
    require_editable(entry.record)
    return entry, entry.store.record_bytes(entry.file)


def finish_edit(
    workspace: Workspace, entry: Entry, before: bytes, after: bytes, *, allow_secrets: bool = False
) -> Record:
    """Store a record file as an editor saved it, unless someone else changed the record meanwhile."""
    from memcli.record.file import parse
    from memcli.record.secrets.record_files import mask_file

    edited = parse(after)
    if edited.id != entry.record.id:
        raise BadInput("the id of a memory never changes", f"Put back {entry.record.id}.")
    masker = allowed_secrets.masker_for(entry.store)
    clean = mask_file(masker, edited, after)
    secrets = masker.take()
    if allow_secrets:
        allowed_secrets.require_person(workspace)
    else:
        edited, after = replace(clean[0], id=edited.id), clean[1]
    with workspace.changing(entry.store):
        if entry.store.record_bytes(entry.file) != before:
            raise Declined(f"{entry.record.key} was changed by someone else while you were editing it")
        if edited != entry.record:
            edited = next_version(entry.record, edited, workspace.now)
        markers = allowed_secrets.markers(secrets) if allow_secrets else {}
        workspace.commit(
            entry.store, Change("edit", files=markers, spelled_like={edited.id: after}).put(edited)
        )
    allowed_secrets.report_masked(workspace, edited.key, [] if allow_secrets else secrets)
    return edited
