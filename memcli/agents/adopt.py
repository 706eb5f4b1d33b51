"""`mem adopt`: from nothing to a working memory. In a clone of an adopted repo it changes no tracked file."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from memcli.agent_files import in_place
from memcli.agent_files.changes import FileChange, write_changes
from memcli.agents.clients import Client, every
from memcli.agents.setup import setup, setup_plan
from memcli.checks import git_hook, merge_driver, stale
from memcli.disk import git
from memcli.disk.config import Config
from memcli.disk.files import existing, write_file
from memcli.disk.locations import find_root
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import MemError, Problem, notice
from memcli.formats.lesson_files import USUAL_PLACES, is_within
from memcli.operations.init import init
from memcli.report import Reporter
from memcli.store.change import Change
from memcli.store.index.followed_files import FollowedFiles, lesson_files
from memcli.store.upgrade import was_adopted
from memcli.store.workspace import Workspace
from memcli.sync import formatters, stubs, sync
from memcli.sync.settings import Settings
from memcli.sync.sync_plan import Plan

_UNFINISHED = "adopting"  # stays if a full disk or Ctrl-C stops the work, which the next run then takes up


@dataclass
class Adoption:
    root: Path
    store: str  # new, older or adopted
    branch: str
    files: list[str] = field(default_factory=list)  # agent files, to read in place
    lessons: list[str] = field(default_factory=list)  # to read in place
    generated: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    ignores: dict[str, bytes | None] = field(default_factory=dict)
    lesson_count: int = 0  # once it is applied
    hook: bool = False
    clients: list[Client] = field(default_factory=list)
    findings: list[Problem] = field(default_factory=list)

    @property
    def gets_blocks(self) -> bool:
        """Not if a generator writes all the agent files at the root."""
        has_root_file = any("/" not in path for path in self.files)
        return self.store != "adopted" and (has_root_file or all("/" in path for path in self.generated))


def plan(start: Path) -> Adoption:
    found = find_root(start)
    root = found or git.work_tree(start) or start
    config = Config(Folder(root / STORE_NAME))
    store = "adopted" if was_adopted(config) else "older" if found else "new"
    if found and Folder(root / STORE_NAME).cached(_UNFINISHED):
        store = "new"
    adoption = Adoption(root, store, config.get("sync.branch", "") or _default_branch(root))
    adoption.clients = [client for client in every() if client.is_installed()]
    if git.work_tree(root):
        adoption.hook = store != "adopted" or not git_hook.is_shared(root)
    followed = FollowedFiles(Folder(root / STORE_NAME), config)
    adoption.lessons = [
        path
        for path in lesson_files(root, USUAL_PLACES)
        if not (is_within(path, followed.removed) or followed.is_imported(path))
    ]
    if store == "adopted":
        return adoption
    files = in_place.read(Folder(root / STORE_NAME))
    adoption.files = [path for _, path in files.documents]
    adoption.generated = [path for path, why in files.left_alone.items() if why == "generated"]
    adoption.samples = [path for path, why in files.left_alone.items() if why == "sample"]
    adoption.ignores = formatters.ignores(root, wanted=True)
    return adoption


def _default_branch(root: Path) -> str:
    """Of a repo outside git too, which may get there later."""
    remote = git.ask(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    branches = git.ask(
        root, "for-each-ref", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master"
    )
    usual = (branches or "").split()
    current = git.branch(root) or "main"
    return (
        remote.removeprefix("origin/") if remote else current if current in usual or not usual else usual[0]
    )


def apply(adoption: Adoption, reporter: Reporter) -> None:
    root = adoption.root
    if adoption.store != "adopted":
        init(root)
        _take_over(adoption, Workspace(root, reporter))
    with closing(Workspace(root, reporter)) as workspace:
        workspace.refresh(warn=False)  # index now, so that the first search is instant
        adoption.findings += workspace.repo.index.unreadable_lesson_files()
        adoption.lesson_count = sum(entry.in_lesson_file for entry in workspace.entries("in_place"))
        # This also reads the history, by which recall marks a lesson as stale.
        if files := {found.path for found in stale.notices(workspace)}:
            places = "a file names" if len(files) == 1 else f"{len(files):,} files name"
            message = f"{places} something that the repo no longer has; `mem stale` shows what"
            adoption.findings.append(notice("", message))
    if adoption.hook:
        try:
            git_hook.install(root, strict=None)
        except MemError as error:
            adoption.findings.append(notice("", f"the git hook was not installed: {error}"))
    merge_driver.set_installed(root, True)
    configs = setup_plan.plan(root, adoption.clients, setup_plan.Choices())
    setup.apply(configs)
    adoption.findings[:0] = [problem._replace(notice=True) for problem in configs.problems]


def _take_over(adoption: Adoption, workspace: Workspace) -> None:
    root, store = adoption.root, workspace.repo
    with workspace.changing(store):
        settings = Settings.of(store.config)
        has_a_file = adoption.files or adoption.generated or settings.added
        changes = {
            "sync.branch": adoption.branch,
            "sync.add": settings.added or (None if has_a_file else ["AGENTS.md"]),
        }
        store.folder.cache(_UNFINISHED, True)
        workspace.commit(store, Change("adopt", files={"config.toml": store.config.edited(changes)}))
        # The repo may have taken up a formatter since `mem init`.
        workspace.commit(store, Change("adopt", files=formatters.store_files(store.folder)))
    write_changes(root, [FileChange(at, existing(root, at), new) for at, new in adoption.ignores.items()])
    synced = sync.sync(workspace, on_any_branch=True)
    adoption.findings += [*synced.problems, *(conflict.problem for conflict in synced.conflicts)]
    adoption.findings += _advice(adoption, synced)
    store.folder.cache(_UNFINISHED, False)


def _advice(adoption: Adoption, synced: Plan) -> list[Problem]:
    advice = [
        notice(
            claude.source.path,
            f"nearly a copy of AGENTS.md; `mem target stub {claude.source.path}` joins them",
        )
        for _, claude in stubs.near_copies(synced.documents)
    ]
    if at_root := [path for path in adoption.generated if "/" not in path]:
        advice.append(
            notice(", ".join(at_root), "generated, so left alone; agents get lessons through hooks and MCP")
        )
    elif synced.documents and not (adoption.root / "AGENTS.md").exists():
        advice.append(
            notice("", "Codex and others read only AGENTS.md; `mem target add AGENTS.md` gives them one")
        )
    return advice


def undo(root: Path, *, store_stays: bool) -> None:
    """What `mem eject` does beside the store, the git hook and the agents' configs."""
    merge_driver.set_installed(root, False)
    for name, data in [] if store_stays else formatters.ignores(root, wanted=False).items():
        write_file(root / name, data) if data else (root / name).unlink()
