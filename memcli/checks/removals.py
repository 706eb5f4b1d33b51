"""The git hook's notice that a commit takes away something that a memory or an agent file names."""

from pathlib import Path

from memcli.disk import git_history
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Problem
from memcli.report import Reporter
from memcli.store.stale import manifests
from memcli.store.stale.trees import StagedTree


def removed_but_named(root: Path, top: Path, changes: dict[str, str]) -> list[Problem]:
    tree = StagedTree(top)
    changes = {path: status for path, status in changes.items() if f"/{STORE_NAME}/" not in f"/{path}"}
    if "D" not in changes.values() and not _loses_a_name(tree, changes):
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
        found = stale.findings_in(stale.sources_of(workspace, top, tree.files, []), judge, root)
    except BadInput:  # a store that cannot be opened is reported elsewhere
        return []
    return [finding.as_notice() for finding in found]


def _loses_a_name(tree: StagedTree, changes: dict[str, str]) -> bool:
    kinds = {path: kind for path in changes if (kind := manifests.kind_of(path))}
    versions = git_history.read_small(tree.top, [f"{at}:{path}" for path in kinds for at in ("HEAD", ":0")])

    def names(version: str, path: str) -> set[str]:
        return manifests.names_in(kinds[path], versions.get(f"{version}:{path}", b""))

    return any(names("HEAD", path) - names(":0", path) for path in kinds)
