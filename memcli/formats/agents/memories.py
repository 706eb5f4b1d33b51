"""A folder of notes: the memory tool's /memories, Claude Code's auto memory, Serena's, Cline's bank."""

from dataclasses import replace
from posixpath import basename, dirname, join

from memcli.disk.claude_memory import INDEX_BYTES, INDEX_LINES, INDEX_NAME
from memcli.errors import Problem, notice
from memcli.formats import markdown
from memcli.formats.format import Format, above
from memcli.formats.layout import Layout
from memcli.formats.passages import Passage
from memcli.formats.shapes.note import Note, description_and_paths, yaml_fields

FOLDER = "memories"
NOTE_SUFFIXES = (".md", ".markdown", ".txt")
FOLDERS = (FOLDER, "memory-bank", ".claude/memory", ".claude/agent-memory")
_CODE_SUFFIXES = (
    ".py",
    ".pyc",
    ".js",
    ".jsx",
    ".ts",
    ".tsx",
    ".go",
    ".rs",
    ".rb",
    ".java",
    ".c",
    ".h",
    ".cs",
)


def could_be_note(path: str) -> bool:
    return not basename(path).startswith(".") or path.endswith(NOTE_SUFFIXES)


def _claims(path: str) -> bool:
    if not could_be_note(path):
        return False
    # The memory tool may use any name. Deeper down, a folder called memories is as likely to be code.
    if path.startswith(f"{FOLDER}/"):
        return not path.endswith(_CODE_SUFFIXES)
    return path.endswith(NOTE_SUFFIXES) and any(above(path, folder) is not None for folder in FOLDERS)


def _place(passages: list[Passage], layout: Layout) -> None:
    indexes = [path for path in layout.documents if basename(path) == INDEX_NAME]
    index = layout.documents[indexes[0]] if len(indexes) == 1 else None
    folder = dirname(index.source.path) if index else FOLDER
    listed = []
    for passage in passages:
        if passage.activation.paths:
            layout.lose(passage, "a note is not loaded for matching files: its paths are only stated")
        elif not passage.activation.load and not passage.is_written:
            layout.lose(passage, "a note is read on request, no longer always")
        for note in passage.by_entity() if passage.is_graph else [passage]:
            name = basename(layout.new_file(note, folder, ".md"))
            summary = markdown.one_line(note.activation.description)[:150]
            listed.append(f"- [{note.title}]({name}){f' — {summary}' if summary else ''}\n")
    if index and index.records and listed:
        # Claude Code finds a note only through the index.
        last = index.records[-1]
        index.records[-1] = replace(last, body=last.body.rstrip("\n") + "\n" + "".join(listed))


def _warnings(files: dict[str, bytes]) -> list[Problem]:
    return [
        notice(
            path,
            f"Claude Code loads only the first {INDEX_LINES} lines or {INDEX_BYTES:,} bytes of this index",
        )
        for path, data in files.items()
        if basename(path) == INDEX_NAME and (len(data.splitlines()) > INDEX_LINES or len(data) > INDEX_BYTES)
    ]


FORMAT = Format(
    name="memories",
    claims=_claims,
    shape_of=lambda path: Note(description_and_paths, yaml_fields, kind="note"),
    place=_place,
    usual_place=lambda name: join(FOLDER, name),
    own_folders=(FOLDER,),
    warnings=_warnings,
)
