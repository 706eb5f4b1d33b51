"""`mem adopt`: from nothing to a working memory. In a clone of an adopted repo it changes no tracked file."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from memcli.agent_files import in_place
from memcli.agent_files.changes import FileChange, write_changes
from memcli.agents import history
from memcli.agents.clients import Client, every
from memcli.agents.setup import setup, setup_plan
from memcli.checks import merge_driver, stale
from memcli.checks.git_hook import installation
from memcli.disk import clone_folder, git
from memcli.disk.config import Config
from memcli.disk.files import existing, write_file
from memcli.disk.locations import find_root
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput, MemError, Problem, notice
from memcli.formats.lesson_files import USUAL_PLACES, is_within
from memcli.operations.init import init
from memcli.report import Reporter
from memcli.store.change import Change
from memcli.store.index.followed_files import FollowedFiles, lesson_files
from memcli.store.upgrade import was_adopted
from memcli.store.workspace import Workspace
from memcli.sync import default_branch, formatters, stubs, sync, sync_plan
from memcli.sync.settings import Settings
from memcli.sync.sync_plan import Plan
from memcli.upkeep.proposals import Proposal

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
    has_history: bool = False
    mistakes: list[Proposal] = field(default_factory=list)  # once it is applied, the costliest first
    hook: installation.Plan | None = None
    clients: list[Client] = field(default_factory=list)
    findings: list[Problem] = field(default_factory=list)

    @property
    def gets_blocks(self) -> bool:
        """Not if a generator writes all the agent files at the root."""
        has_root_file = any("/" not in path for path in self.files)
        return self.store != "adopted" and (has_root_file or all("/" in path for path in self.generated))


def check_out_store(root: Path) -> None:
    """Add the team's store to a sparse checkout."""
    top = git.work_tree(root) or root
    git.ask(top, "sparse-checkout", "add", git.prefix_of(root, top) + STORE_NAME)
    if not Folder(root / STORE_NAME).exists():
        raise BadInput("git did not check the store out", f"`git sparse-checkout add {STORE_NAME}` says why.")


def plan(start: Path) -> Adoption:
    found = find_root(start)
    root = found or git.work_tree(start) or start
    config = Config(Folder(root / STORE_NAME))
    store = "adopted" if was_adopted(config) else "older" if found else "new"
    if found and Folder(root / STORE_NAME).cached(_UNFINISHED):
        store = "new"
    adoption = Adoption(root, store, config.get("sync.branch", "") or default_branch.guess(root))
    adoption.clients = [client for client in every() if client.is_installed()]
    adoption.has_history = bool(history.transcripts(history.folders_of(root)))
    if git.work_tree(root):
        _plan_hook(adoption)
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


def _plan_hook(adoption: Adoption) -> None:
    try:
        whole = installation.plan(adoption.root, strict=None)
    except MemError as error:
        adoption.findings.append(notice("", f"the git hook was not installed: {error}"))
        return
    own = whole.without_shared_files() if adoption.store == "adopted" else whole
    for file in sorted({*whole.files} - {*own.files}):
        adoption.findings.append(notice(file, "the team's file lacks the check; `mem hook install` adds it"))
    adoption.hook = own if own.edits else None


def changed_files(adoption: Adoption, reporter: Reporter) -> list[Path]:
    """What `apply` changes outside the store. The clone's state folder stands for all that is in it."""
    root, top = adoption.root, git.work_tree(adoption.root)
    files = [root / path for path in (*_synced_files(adoption, reporter), *adoption.ignores)]
    files += adoption.hook.files if adoption.hook else []
    state = clone_folder.for_agents(root)
    if common := top and git.common_folder(top):
        files += [common / "config", common / "info/attributes"]
        state = state.parent
    files += [file for file in setup.files(_configs(adoption)) if not file.is_relative_to(state)]
    return list(dict.fromkeys([*files, state]))


def _synced_files(adoption: Adoption, reporter: Reporter) -> list[str]:
    root = adoption.root
    paths = {path for path in adoption.files if b"mem:begin" in (existing(root, path) or b"")}
    if adoption.store != "adopted" and Folder(root / STORE_NAME).exists():
        with closing(Workspace(root, reporter)) as workspace:
            workspace.refresh(warn=False)
            settings = Settings.of(workspace.repo.config)
            settings = replace(settings, branch="", added=_added_files(adoption, settings))
            paths |= {change.path for change in sync_plan.plan(workspace, settings=settings).files}
    return sorted(paths)


def _added_files(adoption: Adoption, settings: Settings) -> list[str]:
    return settings.added or ([] if adoption.files or adoption.generated else ["AGENTS.md"])


def _configs(adoption: Adoption) -> setup_plan.Plan:
    choices = setup_plan.present_choices(adoption.root, adoption.clients)
    return setup_plan.plan(adoption.root, adoption.clients, choices)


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
            installation.apply(adoption.hook)
        except (MemError, OSError) as error:
            adoption.findings.append(notice("", f"the git hook was not installed: {error}"))
    merge_driver.set_installed(root, True)
    configs = _configs(adoption)
    setup.apply(configs)
    adoption.findings[:0] = [problem._replace(notice=True) for problem in configs.problems]
    if adoption.has_history:  # last, since it may take long and Ctrl-C should cost nothing else
        with closing(Workspace(root, reporter)) as workspace:
            history.learn(workspace)
            adoption.mistakes = history.waiting(workspace)


def _take_over(adoption: Adoption, workspace: Workspace) -> None:
    root, store = adoption.root, workspace.repo
    with workspace.changing(store):
        settings = Settings.of(store.config)
        changes = {
            "sync.branch": adoption.branch,
            "sync.add": _added_files(adoption, settings) or None,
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
