"""Making a repo's store."""

from pathlib import Path

from memcli.disk import git, repo_identity
from memcli.disk.config import Config, new_config
from memcli.disk.locations import find_root, left_out_root
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import Declined
from memcli.sync import formatters


def init(start: Path) -> tuple[Path, bool]:
    """The store's folder, at the git root if there is one, and whether it is new."""
    if left_out_root(start):
        raise Declined("this repo has a store, which the sparse checkout leaves out", "Run `mem adopt`.")
    existing = find_root(start)
    root = existing or git.work_tree(start) or start
    folder = Folder(root / STORE_NAME)
    Config(folder)  # refuses a store of a newer format before anything is added to it
    repo = git.repo_address(root)
    id_ = repo_identity.for_a_new_store(root) if repo_identity.is_only_a_name(repo) else ""
    folder.create(new_config(repo, repo.rpartition("/")[0] or repo, id_))
    if existing is None:
        folder.apply(formatters.store_files(folder))
    return folder.path, existing is None
