"""The git hook's notice that a commit takes away something that a memory or an agent file names."""

from pathlib import Path

from memcli.disk import git_history
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Problem
from memcli.report import Reporter
from memcli.store.stale import manifests
from memcli.store.stale.trees import StagedTree, with_folders


def removed_but_named(root: Path, top: Path, changes: dict[str, str]) -> list[Problem]:
    tree = StagedTree(top)
    changes = {path: status for path, status in changes.items() if f"/{STORE_NAME}/" not in f"/{path}"}
    # The first word, since a link may spell a space in another way.
    deleted = with_folders([path for path, status in changes.items() if status == "D"])
    needles = {path.rpartition("/")[2].partition(" ")[0] for path in deleted if not tree.has(path)}
    if not (needles := needles | _lost_names(top, changes)):
        return []
    from memcli.checks import stale
    from memcli.store.stale.losses import Judge
    from memcli.store.stale.past import Past
    from memcli.store.workspace import Workspace

    try:
        workspace = Workspace(root, Reporter())
        workspace.sees_pools = False
        workspace.refresh(warn=False)
        judge = Judge(tree, lambda: Past.of_next_commit(top, changes))
        found = stale.findings_in(stale.sources_of(workspace, judge, [], needles), judge, root)
    except BadInput:  # a store that cannot be opened is reported elsewhere
        return []
    return [finding.as_notice() for finding in found]


def _lost_names(top: Path, changes: dict[str, str]) -> set[str]:
    kinds = {path: kind for path in changes if (kind := manifests.kind_of(path))}
    versions = git_history.read_small(top, [f"{at}:{path}" for path in kinds for at in ("HEAD", ":0")])

    def names(version: str, path: str) -> set[str]:
        return manifests.names_in(kinds[path], versions.get(f"{version}:{path}", b""))

    return {name for path in kinds for name in names("HEAD", path) - names(":0", path)}
