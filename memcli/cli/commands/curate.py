import os
from pathlib import Path

from memcli.cli.options import AllowSecret, AsJson, Reference, open_catalog
from memcli.cli.output import say, show_json
from memcli.errors import BadInput, Declined, MemError


def archive(reference: Reference, as_json: AsJson = False) -> None:
    """Put a memory away. Nothing is deleted.

    Example: `mem archive tests-need-postgres`
    """
    from memcli.store import curating

    entry = curating.archive(open_catalog(), reference)
    if as_json:
        show_json({"record": entry.record.to_json(), "state": entry.state, "store": entry.shelf.name})
    else:
        say(f"Archived {entry.record.key}. `mem restore` brings it back.")


def restore(reference: Reference, as_json: AsJson = False) -> None:
    """Bring an archived memory back.

    Example: `mem restore tests-need-postgres`
    """
    from memcli.store import curating

    entry = curating.restore(open_catalog(), reference)
    if as_json:
        show_json({"record": entry.record.to_json(), "state": entry.state, "store": entry.shelf.name})
    else:
        say(
            f"Restored {entry.record.key}" + ("." if entry.state == "live" else f", but it is {entry.state}.")
        )


def allow(reference: Reference, as_json: AsJson = False) -> None:
    """Say that what looks like a secret in a memory is none. For people only.

    Example: `mem allow demo-login`
    """
    from memcli.core import screening

    kinds = screening.allow(open_catalog(), reference)
    if as_json:
        show_json({"allowed": kinds})
    else:
        say(f"Allowed {', '.join(kinds)}." if kinds else "Nothing in it needs to be allowed.")


def edit(reference: Reference, allow_secret: AllowSecret = False, as_json: AsJson = False) -> None:
    """Correct a memory in $EDITOR.

    Example: `mem edit tests-need-postgres`
    """
    import tempfile

    from memcli.core import screening
    from memcli.storage.files import read_bytes
    from memcli.store import curating

    catalog = open_catalog()
    if allow_secret:
        screening.require_person(catalog)  # before the work of editing
    entry, before = curating.begin_edit(catalog, reference)
    descriptor, name = tempfile.mkstemp(".md", "edit-", entry.shelf.folder.local("lock").parent)
    with os.fdopen(descriptor, "wb") as file:
        file.write(before)
    draft, record = Path(name), entry.record
    try:
        _run_editor(draft)
        if (after := read_bytes(draft)) != before:
            record = curating.finish_edit(catalog, entry, before, after, allow_secrets=allow_secret)
    except MemError as error:
        if draft.read_bytes() == before:
            draft.unlink()
            raise
        draft.write_bytes(screening.masked_bytes(entry.shelf, draft.read_bytes()))
        error.message = str(error.at(draft)).rstrip(".")
        error.hint = "The memory is unchanged; your edit is in that file."
        raise
    draft.unlink()
    if as_json:
        show_json({"record": record.to_json()})
    else:
        say(f"Saved {record.key} as version {record.version}." if record != entry.record else "No change.")


def _run_editor(file: Path) -> None:
    import shlex
    import subprocess

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        status = subprocess.call([*shlex.split(editor, posix=os.name != "nt"), str(file)])
    except (OSError, ValueError):
        raise BadInput(
            f"cannot start the editor {editor!r}", "Set $EDITOR to one that is installed."
        ) from None
    if status != 0:
        raise Declined(f"the editor exited with status {status}")
