"""Adding and removing sync targets."""

from collections.abc import Callable
from posixpath import basename, dirname
from typing import NamedTuple

from memcli.disk.files import inside
from memcli.errors import Declined, NotFound
from memcli.store.change import Change
from memcli.store.workspace import Workspace
from memcli.sync import sync
from memcli.sync.settings import Settings
from memcli.sync.sync_plan import Plan, plan
from memcli.sync.target_files import read_files


class Target(NamedTuple):
    path: str
    format: str
    include: list[str]


def listing(workspace: Workspace) -> list[Target]:
    settings = Settings.of(workspace.repo.config)
    files = read_files(workspace, settings)
    holders = {path: owned.document for path, owned in files.owned.items() if owned.is_only_a_block}
    return [
        Target(path, document.source.format, settings.shares.get(path, []))
        for path, document in sorted((files.targets | holders).items())
    ]


def add(workspace: Workspace, path: str, shares: list[str], consent: Callable[[Plan], None]) -> Plan:
    file = inside(workspace.root, path)
    if basename(path) == "CLAUDE.local.md":
        raise Declined(
            "CLAUDE.local.md is private",
            "Only you are shown its rules, and the team's memories stay out of it.",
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
    settings = Settings.of(workspace.repo.config)
    settings = settings.adding(path, shares, is_read=path in read_files(workspace, settings).owned)
    if shares:
        workspace.refresh(warn=False)
        consent(plan(workspace, settings=settings))
    return _switch_to(workspace, settings)


def remove(workspace: Workspace, path: str) -> Plan:
    if not (workspace.root / path).exists() and path not in Settings.of(workspace.repo.config).added:
        raise NotFound(f"{path} is not a target", "`mem target list` shows them.")
    return _switch_to(workspace, Settings.of(workspace.repo.config).removing(path))


def _switch_to(workspace: Workspace, settings: Settings) -> Plan:
    with workspace.changing(workspace.repo, warn=False):
        planned = plan(workspace, settings=settings)
        config = workspace.repo.config.edited(settings.as_changes())
        workspace.commit(workspace.repo, Change("target", files={"config.toml": config}))
        sync.apply(workspace, planned)
    return planned
