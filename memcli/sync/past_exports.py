"""What this checkout has exported: a note in `local/`, which only ever spares the user a refusal or a copy."""

from contextlib import suppress
from pathlib import Path

from memcli.disk.store_folder import Folder
from memcli.record.names import digest


class Exported:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._digests: dict[str, str] = {}
        # By path in the repo: the fingerprints of the parts that an export put there from elsewhere.
        self.copies: dict[str, set[str]] = {}
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            noted = folder.cached("exported.json")
            self._digests = dict(noted["digests"])
            self.copies = {path: set(prints) for path, prints in noted["copies"].items()}

    def is_untouched(self, file: Path, data: bytes) -> bool:
        return self._digests.get(str(file)) == digest(data, 16)

    def save(self, out: Path, files: dict[str, bytes]) -> None:
        self._digests |= {str(out / path): digest(data, 16) for path, data in files.items()}
        self._folder.cache("exported.json", {"digests": self._digests, "copies": self.copies})
