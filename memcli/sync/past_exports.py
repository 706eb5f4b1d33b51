"""What this checkout has exported: a note in `local/`, which only ever spares the user a refusal or a copy."""

import json
from contextlib import suppress
from pathlib import Path

from memcli.disk.files import read_bytes, write_cache
from memcli.disk.store_folder import Folder
from memcli.record.names import digest
from memcli.record.validate import load_json


class Exported:
    def __init__(self, folder: Folder) -> None:
        self._file = folder.part("local/exported.json")
        self._digests: dict[str, str] = {}
        # By path in the repo: the fingerprints of the parts that an export put there from elsewhere.
        self.copies: dict[str, set[str]] = {}
        with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
            noted = load_json(read_bytes(self._file).decode())
            self._digests = dict(noted["digests"])
            self.copies = {path: set(prints) for path, prints in noted["copies"].items()}

    def is_untouched(self, file: Path, data: bytes) -> bool:
        return self._digests.get(str(file)) == digest(data, 16)

    def save(self, out: Path, files: dict[str, bytes]) -> None:
        self._digests |= {str(out / path): digest(data, 16) for path, data in files.items()}
        with suppress(OSError):
            write_cache(
                self._file,
                json.dumps({"digests": self._digests, "copies": self.copies}, default=list).encode(),
            )
