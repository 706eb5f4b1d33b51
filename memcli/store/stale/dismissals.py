"""Findings that the team has seen and accepts: an empty marker for each, so that branches never conflict."""

from pathlib import Path

from memcli.disk.files import write_files
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.record.names import digest


class Dismissals:
    """`owner` is the path of the file that holds a reference, or the id of the memory."""

    def __init__(self, root: Path) -> None:
        self._folder = Folder(root / STORE_NAME)
        self._markers = self._folder.names("dismissed")

    def has(self, owner: str, reference: str) -> bool:
        return bool(self._markers) and _marker(owner, reference) in self._markers

    def add(self, findings: list[tuple[str, str]]) -> None:
        write_files((self._folder.part(f"dismissed/{_marker(*finding)}"), b"") for finding in findings)


def _marker(owner: str, reference: str) -> str:
    return digest(f"{owner}\n{reference}", 32)
