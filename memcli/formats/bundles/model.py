"""What the bundle formats share: what is read, what is written, and their JSON."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from memcli.errors import BadInput, Problem, notice
from memcli.record.model import Address, Json, Record
from memcli.record.times import instant
from memcli.record.validate import load_json

MANIFEST = "manifest.json"
GENERATOR = "memcli"

Files = dict[str, bytes]


@dataclass
class Contents:
    """What a bundle holds. Problems name paths within it."""

    address: Address  # for records that come without one
    records: list[Record] = field(default_factory=list)
    tombstones: set[str] = field(default_factory=set)  # ids, as `id_as_name` spells them
    sensitive: set[str] = field(default_factory=set)  # records' ids
    problems: list[Problem] = field(default_factory=list)
    is_untouched: bool = True  # every record has our envelope, and the text that it left with

    @contextmanager
    def item(self, path: str, line: int | None = None) -> Iterator[None]:
        """A broken item costs only itself."""
        try:
            yield
        except BadInput as error:
            self.problems.append(Problem(path, f"{error}; this item was skipped", line))

    def leave_out(self, paths: Iterable[str]) -> None:
        """Report the files that are not memories; those of a large folder together."""
        folders: dict[str, list[str]] = {}
        for path in sorted(paths):
            folders.setdefault(path.partition("/")[0], []).append(path)
        for folder, found in folders.items():
            for name in found if len(found) <= 10 else [f"{folder}/ ({len(found):,} files)"]:
                self.problems.append(notice(name, "this holds no memories, and was not imported"))


@dataclass(frozen=True)
class BundleFormat:
    name: str
    claims: Callable[[Json], bool]  # by the manifest
    read: Callable[[Files, Json, Contents], None]  # raises BadInput if the whole is not to be trusted
    write: Callable[[list[Record], list[str]], Files]  # records and tombstones
    archive_name: str = ""  # if it is written as a zip file, and not as a folder
    has_tombstones: bool = False


def load_object(data: bytes) -> Json:
    try:
        value = load_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput("not valid UTF-8") from None
    if not isinstance(value, dict):
        raise BadInput("not a JSON object")
    return value


def lines_of(data: bytes) -> list[tuple[int, bytes]]:
    return [(number, line.strip()) for number, line in enumerate(data.splitlines(), 1) if line.strip()]


def compact(value: object, *, sort: bool = False) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=sort)
    return text.encode(errors="surrogatepass")


def text_of(item: Json, name: str) -> str:
    if not isinstance(value := item.get(name), str):
        raise BadInput(f"the field {name} is missing, or is not text")
    return value


def require_major(version: object, major: str) -> None:
    if str(version).partition(".")[0] != major:
        raise BadInput(f"it is of version {version}, and mem reads {major}.x")


def whole_second(when: float) -> str:
    return instant(max(int(when), 0))


def last_written(records: list[Record]) -> str:
    """Stands for the time of the export, which the clock would make differ from run to run."""
    return whole_second(max((record.written for record in records), default=0))
