"""The files of an export, while a format decides where each passage goes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from posixpath import dirname, join, normpath, relpath
from typing import NamedTuple

from memcli.errors import Problem, notice
from memcli.formats import markdown, relative_links
from memcli.formats.model import Document, Source, present
from memcli.formats.passages import Passage
from memcli.formats.shapes.note import Activation, Note, description_and_paths, yaml_fields
from memcli.record.globs import whole_folder
from memcli.record.model import Json, Record
from memcli.record.portable_paths import folded, is_portable

ON_REQUEST_FOLDER = "docs/agent-rules"
POINTER_HEADING = "## Read when relevant"
_LONGEST_POINTER = 160


def _on_request(fields: Json, path: str) -> Activation:
    found = description_and_paths(fields, path)
    return found if found.paths else found._replace(load="auto" if found.description else "manual")


# A rule that a format cannot load on request gets a file like this, and one line that points to it.
ON_REQUEST = Note(_on_request, yaml_fields)


def is_on_request_file(path: str) -> bool:
    return dirname(path) == ON_REQUEST_FOLDER and path.endswith(".md")


class Placement(NamedTuple):
    """Where a record's text went: a file and, in a graph, an entity."""

    record: Record
    path: str
    entity: str | None = None


class Layout:
    def __init__(self, format_name: str, own: Iterable[Document]) -> None:
        self.format_name = format_name
        self.documents = {
            document.source.path: replace(document, records=[*document.records]) for document in own
        }
        self.placements: list[Placement] = []
        self.losses: list[Problem] = []
        self.pointers: dict[str, list[str]] = {}
        self._added: list[tuple[Document, int, Record]] = []  # each with its place and its original
        self._own_files: dict[str, str] = {}  # by the path that it had: a file that has moved whole
        self._taken = {folded(path) for path in self.documents}
        self._numbers: dict[str, Iterator[int]] = {}  # by name: those not tried yet

    def lose(self, passage: Passage, what: str) -> None:
        self.losses.append(notice(passage.label, what))

    def document(self, path: str) -> Document:
        """The file at `path`, new if need be. What is meant for a symlink goes to the file behind it."""
        known = self.documents.get(path)
        if known and known.source.link:
            behind = normpath(join(dirname(path), known.source.link))
            if behind in self.documents and not self.documents[behind].source.link:
                return self.documents[behind]
        self._taken.add(folded(path))
        return self.documents.setdefault(path, Document(Source(self.format_name, path)))

    def add(self, path: str, like: Record, body: str, attributes: Json | None = None) -> None:
        document = self.document(path)
        self._added.append((document, len(document.records), like))
        document.records.append(replace(like, body=body, attributes=present(attributes or {})))

    def new_file(
        self, passage: Passage, folder: str, suffix: str, activation: Activation | None = None
    ) -> str:
        """Give a passage a file of its own, under a name that is free on every file system."""
        numbers = self._numbers.setdefault(folded(join(folder, passage.stem + suffix)), count(1))
        names = (join(folder, f"{passage.stem}{'' if n == 1 else f'-{n}'}{suffix}") for n in numbers)
        path = next(name for name in names if folded(name) not in self._taken)
        self.add(path, passage.records[0], passage.text(), (activation or passage.activation).attributes())
        self.placements += [Placement(record, path) for record in passage.records]
        if passage.is_whole_file:
            self._own_files[passage.label] = path
        return path

    def inline(self, passage: Passage, path: str, *, scope_is_held: bool = True) -> None:
        """Add a passage to an instruction file, after the text that it has."""
        document = self.document(path)
        sections = passage.sections(opens_file=not document.records)
        remarks = [markdown.one_line(passage.activation.description)]
        if not scope_is_held:
            remarks.append(scope_line(passage.activation.paths))
            self.lose(passage, "its paths are only stated in words: the text is always loaded")
        if remark := " ".join(text for text in remarks if text and text not in sections[0]):
            first, _, rest = sections[0].partition("\n")
            remark = markdown.without_imports(remark)
            is_headed = first.startswith("#")
            sections[0] = f"{first}\n\n{remark}\n{rest}" if is_headed else f"{sections[0]}\n{remark}\n"
        for record, section in zip(passage.records, sections, strict=True):
            self.add(path, record, section)
            self.placements.append(Placement(record, document.source.path))

    def point_to(self, passage: Passage, from_path: str) -> None:
        """Keep a passage out of the always-loaded text: its own file, and one line in `from_path`."""
        path = self.new_file(passage, ON_REQUEST_FOLDER, ".md")
        description, paths, _ = passage.activation
        reason = markdown.one_line(description) or passage.title
        if len(reason) > _LONGEST_POINTER:
            reason = reason[:_LONGEST_POINTER].rsplit(" ", 1)[0] + " …"
        when = f" (for {code_list(paths)})" if paths else ""
        line = f"- [{path}]({relpath(path, dirname(from_path) or '.')}){when}: {markdown.without_imports(reason)}\n"
        self.pointers.setdefault(from_path, []).append(line)
        how = "for matching files" if paths else "on request"
        self.lose(passage, f"{self.format_name} cannot load it {how}: it is in {path}, with a pointer")

    def by_folder(self, passage: Passage, path_in: Callable[[str], str], *, has_folders: bool = True) -> None:
        """Place a passage for a format that has one instruction file per folder and nothing else."""
        folder = whole_folder(list(passage.activation.paths))
        if folder and not (has_folders and self._may_use(path_in(folder), passage)):
            folder = None
        if passage.activation.load or (folder is None and not passage.is_written):
            self.point_to(passage, path_in(""))
        else:
            self.inline(passage, path_in(folder or ""), scope_is_held=folder is not None)

    def _may_use(self, path: str, passage: Passage) -> bool:
        """A folder that only a glob names must not give a file that Windows or macOS cannot check out."""
        if path in self.documents or passage.records[0].text("mem.thread").startswith(f"{dirname(path)}/"):
            return True
        return is_portable(path) and folded(path) not in self._taken

    def finish(self, files: set[str]) -> None:
        """`files` are the paths of all that was read."""
        for document, place, original in self._added:
            record, path = document.records[place], document.source.path
            body = relative_links.moved(record.body, original, path, self._own_files, files)
            document.records[place] = replace(record, body=body)
        for path, lines in self.pointers.items():
            records = self.document(path).records
            at = next(
                (at for at, record in enumerate(records) if record.body.startswith(f"{POINTER_HEADING}\n")),
                None,
            )
            if at is None:
                self.add(path, self.placements[0].record, f"{POINTER_HEADING}\n\n{''.join(lines)}")
                continue
            listed = set(records[at].body.splitlines())
            if added := "".join(line for line in lines if line.rstrip("\n") not in listed):
                records[at] = replace(records[at], body=records[at].body.rstrip("\n") + f"\n{added}")


def code_list(globs: Iterable[str]) -> str:
    return ", ".join(f"`{markdown.one_line(glob).replace('`', '')}`" for glob in globs)


def scope_line(globs: Iterable[str]) -> str:
    """For a file that cannot scope a text, and so can only say what it is about."""
    return f"Applies to {code_list(globs)}."
