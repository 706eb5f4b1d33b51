"""Changes to a record that exists: archive, restore, pin, confirm and edit."""

from collections.abc import Callable
from dataclasses import replace

from memcli.disk import git
from memcli.errors import BadInput, Declined, notice
from memcli.operations.write import next_version, require_editable
from memcli.record.model import Json, Record
from memcli.record.secrets.masking import kinds_of
from memcli.store import allowed_secrets, lookup
from memcli.store.lookup import contested_keys
from memcli.store.memory_store import Change
from memcli.store.workspace import Catalog, Entry


def archive(catalog: Catalog, reference: str) -> Entry:
    return _set_archived(catalog, reference, ("live", "expired", "elsewhere", "archived"), archived=True)


def restore(catalog: Catalog, reference: str) -> Entry:
    entry = _set_archived(catalog, reference, ("archived", "live"), archived=False)
    for rivals in contested_keys(catalog.having("key", [entry.record.key], entry.shelf)):
        step = f"`mem resolve --keep {entry.record.id[:8]}` keeps this one"
        catalog.reporter.warn(
            notice(entry.record.key, f"{len(rivals)} live memories have this key now; {step}")
        )
    return entry


def _set_archived(catalog: Catalog, reference: str, states: tuple[str, ...], *, archived: bool) -> Entry:
    catalog.refresh()
    shelf = lookup.only(catalog, reference, states).shelf
    with catalog.changing(shelf):
        entry = lookup.only(catalog, reference, states)
        ids = {entry.record.id}
        if archived != (entry.state == "archived"):
            if not archived:  # or the next `maintain` would archive it again
                catalog.note("use", [entry])
            catalog.commit(
                shelf, Change("archive", archive=ids) if archived else Change("restore", restore=ids)
            )
            catalog.refresh()
        return catalog.having("id", ids, shelf)[0]


def pin(catalog: Catalog, reference: str, *, pinned: bool) -> Entry:
    return _annotate(catalog, reference, "pin", lambda record: {"mem.pinned": pinned or None})


def use(catalog: Catalog, reference: str) -> Entry:
    catalog.refresh()
    entry = lookup.winner(catalog, reference)
    catalog.note("use", [entry])
    return entry


def confirm(catalog: Catalog, reference: str, cites: list[Json]) -> Entry:
    """Tie a memory to the code as it is now: to `cites`, or else to what took the place of the cited lines."""
    from memcli.store.citations import Code, citations

    def renewed(record: Record) -> Json:
        code, commit = Code(catalog.root), record.text("vcs.commit")
        if not cites and not citations(record):
            raise BadInput(f"{record.key} cites no code", "Name some with --cite.")
        try:
            now = cites or [
                code.cite(code.locate(one, commit) or code.successor(one, commit))
                for one in citations(record)
            ]
        except BadInput as error:
            raise Declined(
                error.message, "Name the code's new place with --cite, or archive the memory."
            ) from None
        return {"mem.cites": now, "vcs.commit": git.commit(catalog.root)}

    return _annotate(catalog, reference, "confirm", renewed)


def _annotate(catalog: Catalog, reference: str, operation: str, changes: Callable[[Record], Json]) -> Entry:
    """Change what is said about a memory. Its claim stays, and so does its version."""
    catalog.refresh()
    shelf = lookup.only(catalog, reference).shelf
    with catalog.changing(shelf):
        old = lookup.only(catalog, reference).record
        new = old.with_attributes(changes(old))
        if new != old:
            catalog.commit(shelf, Change(operation).put(new))
            catalog.refresh()
        return catalog.having("id", [new.id], shelf)[0]


def allow_secrets(catalog: Catalog, reference: str) -> tuple[Entry, list[str]]:
    """Declare all that looks like a secret in one record to be harmless. Gives it, and their kinds."""
    from memcli.record.secrets.record_files import locate

    allowed_secrets.require_person(catalog)
    states = ("live", "expired", "elsewhere", "archived", "superseded")
    catalog.refresh()
    shelf = lookup.only(catalog, reference, states).shelf
    with catalog.changing(shelf):
        entry = lookup.only(catalog, reference, states)
        located = locate(allowed_secrets.scrubber_for(shelf), entry.record, shelf.record_bytes(entry.file))
        secrets = [secret for _, secret in located]
        catalog.commit(shelf, Change("allow", files=allowed_secrets.markers(secrets)))
    return entry, kinds_of(secrets)


def begin_edit(catalog: Catalog, reference: str) -> tuple[Entry, bytes]:
    catalog.refresh()
    entry = lookup.only(catalog, reference, ("live", "expired"))
    require_editable(entry.record)
    return entry, entry.shelf.record_bytes(entry.file)


def finish_edit(
    catalog: Catalog, entry: Entry, before: bytes, after: bytes, *, allow_secrets: bool = False
) -> Record:
    """Store a record file as an editor saved it, unless someone else changed the record meanwhile."""
    from memcli.record.file import parse
    from memcli.record.secrets.record_files import scrub_file

    edited = parse(after)
    if edited.id != entry.record.id:
        raise BadInput("the id of a memory never changes", f"Put back {entry.record.id}.")
    scrubber = allowed_secrets.scrubber_for(entry.shelf)
    clean = scrub_file(scrubber, edited, after)
    secrets = scrubber.take()
    if allow_secrets:
        allowed_secrets.require_person(catalog)
    else:
        edited, after = replace(clean[0], id=edited.id), clean[1]
    with catalog.changing(entry.shelf):
        if entry.shelf.record_bytes(entry.file) != before:
            raise Declined(f"{entry.record.key} was changed by someone else while you were editing it")
        if edited != entry.record:
            edited = next_version(entry.record, edited, catalog.now)
        markers = allowed_secrets.markers(secrets) if allow_secrets else {}
        catalog.commit(
            entry.shelf, Change("edit", files=markers, spelled_like={edited.id: after}).put(edited)
        )
    allowed_secrets.report_masked(catalog, edited.key, [] if allow_secrets else secrets)
    return edited
