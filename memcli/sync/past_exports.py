"""What this checkout has exported: a cache, which only ever spares the user a refusal."""

from pathlib import Path

from memcli.disk.store_folder import Folder
from memcli.record.names import digest


class Exported:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._digests: dict[str, str] = folder.cached("exported") or {}

    def is_untouched(self, file: Path, data: bytes) -> bool:
        return self._digests.get(str(file)) == digest(data, 16)

    def save(self, out: Path, files: dict[str, bytes]) -> None:
        self._digests |= {str(out / path): digest(data, 16) for path, data in files.items()}
        self._folder.cache("exported", self._digests)
