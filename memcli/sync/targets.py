"""Adding and removing sync targets."""

from collections.abc import Callable
from posixpath import basename, dirname
from typing import NamedTuple

from memcli.disk.files import inside
from memcli.errors import Declined, NotFound
from memcli.formats.registry import claimant
from memcli.store.workspace import Catalog
from memcli.sync import sync
from memcli.sync.settings import Settings
from memcli.sync.sources import Sources
from memcli.sync.sync_plan import Plan, plan


class Target(NamedTuple):
    path: str
    format: str
    include: list[str]


def listing(catalog: Catalog) -> list[Target]:
    settings = Settings.of(catalog.repo.config)
    formats = {path: format_.name for path in settings.added if (format_ := claimant(path))} | _imported(
        catalog
    )
    return [
        Target(path, name, settings.shares.get(path, []))
        for path, name in sorted(formats.items())
        if path not in settings.removed and (path in settings.added or (catalog.root / path).exists())
    ]


def add(catalog: Catalog, path: str, shares: list[str], consent: Callable[[Plan], None]) -> Plan:
    file = inside(catalog.root, path)
    if basename(path) == "CLAUDE.local.md":
        raise Declined(
            "CLAUDE.local.md is private", "`mem import` brings it into your own store, and syncs it there."
        )
    beside = catalog.root / dirname(path).removesuffix(".claude") / "AGENTS.md"
    if (
        basename(path) == "CLAUDE.md"
        and not file.exists()
        and (beside.exists() or (catalog.root / "AGENTS.md").exists())
    ):
        raise Declined(
            "Claude Code reads AGENTS.md already, and a new CLAUDE.md would switch that off",
            "If you want one, start it with the line @AGENTS.md.",
        )
    is_imported = path in _imported(catalog) and file.exists()
    settings = Settings.of(catalog.repo.config).adding(path, shares, is_imported=is_imported)
    if shares:
        catalog.refresh(warn=False)
        consent(plan(catalog, catalog.repo, settings=settings))
    return _switch_to(catalog, settings)


def remove(catalog: Catalog, path: str) -> Plan:
    if (
        path not in _imported(catalog)
        and not (catalog.root / path).exists()
        and path not in Settings.of(catalog.repo.config).added
    ):
        raise NotFound(f"{path} is not a target", "`mem target list` shows them.")
    return _switch_to(catalog, Settings.of(catalog.repo.config).removing(path))


def _imported(catalog: Catalog) -> dict[str, str]:
    return {
        path: source.format
        for (outside, path), source in Sources(catalog, catalog.repo).known.items()
        if not outside
    }


def _switch_to(catalog: Catalog, settings: Settings) -> Plan:
    with catalog.changing(catalog.repo, warn=False):
        planned = plan(catalog, catalog.repo, settings=settings)
        planned.pulled.files["config.toml"] = catalog.repo.config.edited(settings.as_changes())
        sync.apply(catalog, planned)
    return planned
