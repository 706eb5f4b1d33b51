"""Which files under a path are to be read, and as which format."""

import os
import re
from pathlib import Path
from posixpath import basename, dirname, join
from typing import NamedTuple

from memcli.disk.file_listing import list_files
from memcli.disk.files import inside, read_bytes
from memcli.disk.store_folder import STORE_NAME, Folder, is_record_name
from memcli.errors import BadInput
from memcli.formats import line_endings, record_formats
from memcli.formats.agents import claude_md, mcp_jsonl, memories
from memcli.formats.registry import FORMATS, claimant
from memcli.record.names import digest

_JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
_SAMPLES = re.compile(
    r"(^|/)(templates?|presets?|examples?|fixtures?|__fixtures__|testdata|skills|vendor|third_party)/"
)


class Area(NamedTuple):
    """The folder that may be read, and the path that it counts as having below a repo's root."""

    folder: Path
    prefix: str = ""
    outside: str = ""

    def file(self, path: str) -> Path:
        if self.prefix and not path.startswith(f"{self.prefix}/"):
            raise BadInput("the path leads outside the folder")
        return inside(self.folder, path.removeprefix(f"{self.prefix}/") if self.prefix else path)

    def shown(self, path: str) -> str:
        return str(self.folder / path.removeprefix(f"{self.prefix}/")) if self.outside else path


def detect(given: Path, format_name: str | None, repo: Path | None) -> tuple[Area, dict[str, str]]:
    """The area of a path, and the format of each file in it that is to be read."""
    if not os.path.lexists(given):
        raise BadInput(f"{given} does not exist")
    # A file's own name is kept, since a symlink is imported as one.
    path = given.resolve() if given.is_dir() else given.absolute().parent.resolve() / given.name
    if format_name in (None, "records") and (store := _store_at(path, format_name, repo)):
        names = store.record_stamps()
        return Area(store.path / "records", outside=label_of(path)), dict.fromkeys(sorted(names), "records")
    below = path.relative_to(repo).as_posix() if repo and path.is_relative_to(repo) else None
    if repo and below is not None and STORE_NAME not in below.split("/"):
        area, start = Area(repo), "" if below == "." else below
    elif path.is_dir():
        owned = (folder for format_ in FORMATS.values() for folder in format_.own_folders)
        start = next((folder for folder in owned if path.as_posix().endswith(f"/{folder}")), "")
        if format_name and not start:
            start = _folder_of_loose_rules(path, format_name)
        area = Area(path, start, label_of(path))
    else:
        if path.is_symlink() and not path.resolve().is_relative_to(path.parent):
            raise BadInput(f"{given} is a link to another folder", "Name the file itself.")
        format_name = format_name or _format_of_file(path, path.as_posix())
        start = FORMATS[format_name].usual_place(path.name) if format_name in FORMATS else path.name
        area = Area(path.parent, dirname(start), label_of(path.parent))
    if not path.is_dir():
        return area, {start: format_name or _format_of_file(path, start)}
    paths = [join(start, name) for name in _listing(path)]
    return area, _formats_in_folder(
        area, paths, format_name, is_repo=path == repo or (path / ".git").exists()
    )


def _folder_of_loose_rules(folder: Path, format_name: str) -> str:
    """A folder of plain .md rules, under any name, counts as the format's own."""
    if format_name not in ("claude-md", "windsurf", "cline") or (folder / ".git").exists():
        return ""
    return "" if any(map(claimant, list_files(folder))) else FORMATS[format_name].own_folders[0]


def _store_at(path: Path, format_name: str | None, repo: Path | None) -> Folder | None:
    for folder in (path, path / STORE_NAME) if format_name and path != repo else (path,):
        if (folder / "config.toml").is_file() and (folder / "records").is_dir():
            return Folder(folder)
    return None


def label_of(folder: Path) -> str:
    """Tells two outside folders with the same file names apart, without storing a path."""
    return digest(folder.as_posix().removeprefix(Path.home().as_posix()), 6)


def _listing(folder: Path) -> list[str]:
    names = list_files(folder)
    # This one is meant to be ignored by git, and is imported as private.
    personal = {join(parent, claude_md.PRIVATE_NAME) for parent in {"", *map(dirname, names)}}
    return sorted(name for name in {*names, *personal} if os.path.lexists(folder / name))


def _formats_in_folder(area: Area, paths: list[str], wanted: str | None, *, is_repo: bool) -> dict[str, str]:
    claimed = {path: name for path in paths if (name := _claim(area, path, wanted))}
    visible = [path for path in paths if is_record_name(basename(path)) and path not in claimed]
    if wanted is None:
        if claimed or is_repo:
            return claimed
        return {path: name for path in visible if (name := _sniff(_start_of(area, path), path))}
    ours = {path: name for path, name in claimed.items() if name == wanted}
    if wanted == "records":
        visible = [
            path for path in paths if is_record_name(basename(path)) and path.endswith((".md", ".markdown"))
        ]
    elif wanted == "json":
        visible = [path for path in paths if path.endswith(_JSON_SUFFIXES)]
    elif wanted == "mcp-jsonl":
        candidates = (path for path in visible if path.endswith(_JSON_SUFFIXES))
        visible = [path for path in candidates if mcp_jsonl.looks_like_graph(_start_of(area, path))]
    elif wanted != "memories" or (ours and is_repo):
        visible = []
    elif not ours and not is_repo:
        visible = [path for path in paths if memories.could_be_note(path)]
    else:
        visible = [path for path in visible if path.endswith(memories.NOTE_SUFFIXES)]
    return ours | dict.fromkeys(visible, wanted)


def _claim(area: Area, path: str, wanted: str | None) -> str | None:
    format_ = FORMATS[wanted] if wanted in FORMATS and FORMATS[wanted].claims(path) else claimant(path)
    if format_ is mcp_jsonl.FORMAT:
        text = _start_of(area, path)
        is_empty_graph = not text.strip() and path.endswith(".jsonl")
        if not (is_empty_graph or mcp_jsonl.looks_like_graph(text)) or record_formats.looks_like_json_records(
            text
        ):
            format_ = memories.FORMAT if memories.FORMAT.claims(path) else None
    return format_.name if format_ else None


def _start_of(area: Area, path: str) -> str:
    try:
        is_text = path.endswith((*_JSON_SUFFIXES, *memories.NOTE_SUFFIXES))
        return line_endings.to_text(read_bytes(area.file(path)))[0][:200_000] if is_text else ""
    except BadInput:
        return ""


def _sniff(text: str, path: str) -> str | None:
    if record_formats.looks_like_record(text):
        return "records"
    if record_formats.looks_like_json_records(text):
        return "json"
    if mcp_jsonl.looks_like_graph(text):
        return "mcp-jsonl"
    return "memories" if path.endswith(memories.NOTE_SUFFIXES) else None


def _format_of_file(file: Path, path: str) -> str:
    try:
        text = line_endings.to_text(read_bytes(inside(file.parent, file.name)))[0][:200_000]
    except BadInput:
        text = ""  # reading it for real will name the cause
    sniffed, claimed = _sniff(text, path), claimant(path)
    if sniffed in ("records", "json") or (sniffed and not claimed):
        return sniffed
    if not claimed and path.endswith(_JSON_SUFFIXES) and '"entityType"' in text:
        return mcp_jsonl.FORMAT.name  # whose reader says what is wrong with it
    if not claimed:
        raise BadInput(f"cannot tell the format of {file}", "Name it with --from.")
    return claimed.name


def is_sample(path: str) -> bool:
    """Material for tests, other repos or a generator, which no agent of this repo is meant to load."""
    return bool(_SAMPLES.search(path)) or (path.endswith(".mdc") and "/.cursor/" not in f"/{path}")
