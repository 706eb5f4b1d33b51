import os
from pathlib import Path

from memcli.cli.options import AllowSecret, AsJson, Reference, open_workspace
from memcli.cli.output import say, show_json
from memcli.disk import clone_folder
from memcli.disk.files import read_bytes, write_file
from memcli.errors import BadInput, Declined, MemError
from memcli.operations import curate
from memcli.record.portable_paths import command_words
from memcli.store import allowed_secrets
from memcli.store.decay import Health


def edit_command(reference: Reference, allow_secret: AllowSecret = False, as_json: AsJson = False) -> None:
    """Correct a memory in $EDITOR.

    Example: `mem edit tests-need-postgres`
    """
    workspace = open_workspace()
    if allow_secret:
        allowed_secrets.require_person(workspace)  # before the work of editing
    entry, before = curate.begin_edit(workspace, reference)
    draft, record = (
        clone_folder.create(entry.store.folder.state) / f"edit-{os.urandom(4).hex()}.md",
        entry.record,
    )
    write_file(draft, before)
    draft.chmod(0o600)
    try:
        _run_editor(draft)
        if (after := read_bytes(draft)) != before:
            record = curate.finish_edit(workspace, entry, before, after, allow_secrets=allow_secret)
    except (MemError, OSError) as error:
        if draft.read_bytes() == before:
            draft.unlink()
            raise
        if (clean := allowed_secrets.masked_bytes(entry.store, draft.read_bytes())) != draft.read_bytes():
            write_file(draft, clean)
        if isinstance(error, OSError):
            cause = f"{error.strerror}. The memory is unchanged; your edit is in that file."
            raise OSError(error.errno, cause, str(draft)) from None
        error.message = str(error.at(draft)).rstrip(".")
        error.hint = "The memory is unchanged; your edit is in that file."
        raise
    draft.unlink()
    if as_json:
        workspace.refresh(warn=False)
        show_json(Health(workspace).described(workspace.having("id", [record.id], entry.store)[0]))
    else:
        say(f"Saved {record.key} as version {record.version}." if record != entry.record else "No change.")


def _run_editor(file: Path) -> None:
    import shutil
    import subprocess

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        program, *options = command_words(editor)
        status = subprocess.call([shutil.which(program) or program, *options, str(file)])  # finds code.cmd
    except (OSError, ValueError):
        raise BadInput(
            f"cannot start the editor {editor!r}", "Set $EDITOR to one that is installed."
        ) from None
    if status != 0:
        raise Declined(f"the editor exited with status {status}")
