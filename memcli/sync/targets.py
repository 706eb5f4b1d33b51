"""Adding and removing sync targets."""

from collections.abc import Callable
from posixpath import basename, dirname
from typing import NamedTuple

from memcli.disk.files import inside
from memcli.errors import Declined, NotFound
from memcli.formats.registry import claimant
from memcli.store.workspace import Workspace
from memcli.sync import sync
from memcli.sync.settings import Settings
from memcli.sync.sources import Sources
from memcli.sync.sync_plan import Plan, plan
from memcli.sync.target_files import read_files
from memcli.sync.transaction import Transaction


class Target(NamedTuple):
    path: str
    format: str
    include: list[str]


def listing(workspace: Workspace) -> list[Target]:
    settings = Settings.of(workspace.repo.config)
    formats = {path: format_.name for path in settings.added if (format_ := claimant(path))}
    formats |= _read_by_sync(workspace, settings) | _imported(workspace)
    return [
        Target(path, name, settings.shares.get(path, []))
        for path, name in sorted(formats.items())
        if path not in settings.removed and (path in settings.added or (workspace.root / path).exists())
    ]


def add(workspace: Workspace, path: str, shares: list[str], consent: Callable[[Plan], None]) -> Plan:
    file = inside(workspace.root, path)
    if basename(path) == "CLAUDE.local.md":
        raise Declined(
            "CLAUDE.local.md is private", "`mem import` brings it into your own store, and syncs it there."
        )
    beside = workspace.root / dirname(path).removesuffix(".claude") / "AGENTS.md"
    if (
        basename(path) == "CLAUDE.md"
        and not file.exists()
        and (beside.exists() or (workspace.root / "AGENTS.md").exists())
    ):
        raise Declined(
            "Claude Code reads AGENTS.md already, and a new CLAUDE.md would switch that off",
            "If you want one, start it with the line @AGENTS.md.",
        )
    is_imported = path in _imported(workspace) and file.exists()
    settings = Settings.of(workspace.repo.config).adding(path, shares, is_imported=is_imported)
    if shares:
        workspace.refresh(warn=False)
        consent(plan(workspace, workspace.repo, settings=settings))
    return _switch_to(workspace, settings)


def remove(workspace: Workspace, path: str) -> Plan:
    if (
        path not in _imported(workspace)
        and not (workspace.root / path).exists()
        and path not in Settings.of(workspace.repo.config).added
    ):
        raise NotFound(f"{path} is not a target", "`mem target list` shows them.")
    return _switch_to(workspace, Settings.of(workspace.repo.config).removing(path))


def _read_by_sync(workspace: Workspace, settings: Settings) -> dict[str, str]:
    """With the files that sync made to hold a block, and those that join without an import."""
    workspace.refresh(warn=False)
    files = read_files(workspace, Transaction(workspace, workspace.repo, "", partly=True), settings)
    holders = {path: owned.document for path, owned in files.owned.items() if owned.is_only_a_block}
    return {path: document.source.format for path, document in (files.documents | holders).items()}


def _imported(workspace: Workspace) -> dict[str, str]:
    return {
        path: source.format
        for (outside, path), source in Sources(workspace, workspace.repo).known.items()
        if not outside
    }


def _switch_to(workspace: Workspace, settings: Settings) -> Plan:
    with workspace.changing(workspace.repo, warn=False):
        planned = plan(workspace, workspace.repo, settings=settings)
        planned.pulled.files["config.toml"] = workspace.repo.config.edited(settings.as_changes())
        sync.apply(workspace, planned)
    return planned
