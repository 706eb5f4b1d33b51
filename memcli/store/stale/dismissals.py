"""Findings that the team has seen and accepts: an empty marker for each, so that branches never conflict."""

from pathlib import Path

from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.record.names import digest


class Dismissals:
    """`owner` is the path of the file that holds a reference, or the id of the memory."""

    def __init__(self, root: Path) -> None:
        self._markers = Folder(root / STORE_NAME).names("dismissed")

    def has(self, owner: str, reference: str) -> bool:
        return bool(self._markers) and _marker(owner, reference) in self._markers


def marker_files(findings: list[tuple[str, str]]) -> dict[str, bytes]:
    """For each owner and reference, by its path in the store."""
    return {f"dismissed/{_marker(*finding)}": b"" for finding in findings}


def _marker(owner: str, reference: str) -> str:
    return digest(f"{owner}\n{reference}", 32)
