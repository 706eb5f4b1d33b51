"""What setup remembers about each file that it edited. It is never a copy, since configs hold secrets."""

import json
import os
from pathlib import Path

from memcli.disk.files import read_bytes, write_file
from memcli.disk.locations import user_home
from memcli.errors import BadInput
from memcli.record.model import Json


def file() -> Path:
    return user_home() / "setup.json"


def load() -> dict[str, Json]:
    """Without receipts an undo still works, but may leave `{}` where there was no file."""
    try:
        return {path: dict(receipt) for path, receipt in json.loads(read_bytes(file())).items()}
    except (BadInput, ValueError, TypeError, AttributeError):
        return {}


def is_marked_elsewhere(client: str, mark: Path) -> bool:
    """Whether another clone uses this client's entries in the user's files."""
    marks = (Path(path) for path, receipt in load().items() if receipt.get("mark") == client)
    return any(other != mark and os.path.exists(other) for other in marks)


def keep(path: Path, receipt: Json) -> None:
    receipts = load() | {str(path): {name: value for name, value in receipt.items() if value != {}}}
    receipts = {name: one for name, one in receipts.items() if one}
    if receipts:
        user_home().mkdir(0o700, parents=True, exist_ok=True)
        write_file(file(), json.dumps(receipts).encode())
    else:
        file().unlink(missing_ok=True)
