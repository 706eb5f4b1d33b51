"""Committed and staged content, through GitPython. Import it late: it costs as much as Typer."""

from pathlib import Path

from git import Git

from memcli.errors import BadInput
from memcli.record import limits


class Objects(Git):
    def __init__(self, top: Path) -> None:
        super().__init__(top)
        # In a git hook, these name that hook's repo.
        self.update_environment(GIT_DIR=str(top / ".git"), GIT_WORK_TREE=str(top))

    def read(self, name: str) -> bytes:
        """Raises ValueError if git has no such object."""
        if self.get_object_header(name)[2] > limits.INPUT_FILE_BYTES:
            raise BadInput(f"a file in git is larger than {limits.INPUT_FILE_BYTES // limits.MIB} MiB")
        return self.get_object_data(name)[3]

    def close(self) -> None:
        self.clear_cache()

    def _parse_object_header(self, header_line: str) -> tuple[str, str, int]:
        # GitPython's own refuses the longer hashes of a SHA-256 repo.
        name, kind, size = header_line.split()
        return name, kind, int(size)
