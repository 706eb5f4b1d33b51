"""What this checkout has exported: a cache, which only ever spares the user a refusal or a repeat."""

from pathlib import Path

from memcli.disk.store_folder import Folder
from memcli.formats.matching import print_of
from memcli.formats.model import Document
from memcli.record.names import digest

COPIES = "exported-copies"


class Exported:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._digests: dict[str, str] = folder.cached("exported") or {}
        # By path in the repo: the fingerprints of the parts that an export put there from elsewhere.
        self.copies: dict[str, list[str]] = folder.cached(COPIES) or {}

    def is_untouched(self, file: Path, data: bytes) -> bool:
        return self._digests.get(str(file)) == digest(data, 16)

    def leave_out_copies(self, document: Document) -> None:
        """They are no rules of their own until someone edits them."""
        if copies := {*self.copies.get(document.source.path, ())} if not document.source.outside else None:
            document.records = [record for record in document.records if print_of(record) not in copies]

    def save(self, out: Path, files: dict[str, bytes]) -> None:
        self._digests |= {str(out / path): digest(data, 16) for path, data in files.items()}
        self._folder.cache("exported", self._digests)
        self._folder.cache(COPIES, self.copies)
