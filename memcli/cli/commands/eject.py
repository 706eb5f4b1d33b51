from memcli.agents import adopt
from memcli.agents.setup.setup import undo
from memcli.checks.git_hook import installation
from memcli.cli import options
from memcli.cli.output import counted, say, show_json, show_table
from memcli.sync import eject


def eject_command(dry_run: options.DryRun = False, as_json: options.AsJson = False) -> None:
    """Stop using mem. Markers and hooks go; memories stay as plain Markdown.

    Example: `mem eject --dry-run`
    """

    workspace = options.open_workspace()
    result = eject.eject(workspace, dry_run=dry_run)
    unhooked = (
        installation.is_installed(workspace.root) if dry_run else installation.uninstall(workspace.root)
    )
    if not dry_run:
        adopt.undo(workspace.root, store_stays=bool(result.records_left))
    configs = undo(workspace.root, dry_run=dry_run)
    lacking = {"memory": result.in_no_file, "symptom": result.symptoms_in_no_file}
    only_here = " and ".join(counted(number, noun) for noun, number in lacking.items() if number)
    note = (
        f"it is the only copy of {only_here}, which `mem export` writes in any format"
        if only_here
        else "the agent files hold every live one"
    )
    left = [f".mem/: {counted(result.records_left, 'record')} as plain Markdown; {note}"] * bool(
        result.records_left
    )
    left += [str(problem) for problem in configs.problems if not problem.notice]
    if workspace.user.folder.exists():
        left.append(f"{workspace.user.folder.path}: your private and global memories")
    if as_json:
        show_json(
            {
                "files": [change.path for change in result.files],
                "configs": [str(edit.path) for edit in configs.edits],
                "store_removed": not result.records_left,
                "left": left,
            }
        )
        return
    rows = [(change.path, "markers removed") for change in result.files]
    rows += [(str(edit.path), "mem's entries removed") for edit in configs.edits]
    rows += [("the pre-commit hook", "removed")] * unhooked
    rows += [] if result.records_left else [(".mem/", "removed, since the agent files hold all of it")]
    show_table(("where", "would be" if dry_run else "what"), rows)
    if dry_run:
        say("Nothing was changed.")
    say("Left:\n  " + "\n  ".join(left) if left else "Nothing of mem is left.")
