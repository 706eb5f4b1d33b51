"""CLAUDE.md, CLAUDE.local.md and .claude/rules."""

from posixpath import basename, dirname, join

from memcli.disk.personal import PERSONAL_NAME
from memcli.formats import front_matter
from memcli.formats.format import Format, above
from memcli.formats.layout import ON_REQUEST, Layout, is_on_request_file
from memcli.formats.model import Shape
from memcli.formats.passages import Passage
from memcli.formats.shapes.note import Activation, Note, yaml_fields
from memcli.formats.shapes.sections import Sections
from memcli.record.globs import folder_glob, rebase, unbase, whole_folder
from memcli.record.model import Json

RULES = ".claude/rules"
PRIVATE_NAME = PERSONAL_NAME
NAMES = ("CLAUDE.md", PRIVATE_NAME)
IMPORT_HOPS = 4  # as far as Claude Code follows `@` imports


def _is_rule(path: str) -> bool:
    return above(path, RULES) is not None and path.endswith(".md")


def _scope(path: str) -> str:
    """A file that is only imported has no scope of its own: it takes that of the importing file."""
    folder = dirname(path) if basename(path) in NAMES else ""
    return dirname(folder) if basename(folder) == ".claude" else folder


def _understand(fields: Json, path: str) -> Activation:
    folder = above(path, RULES) or ""
    # Many real rule files use Cursor's name for the field.
    globs = front_matter.as_globs(fields.get("paths")) or front_matter.as_globs(fields.get("globs"))
    paths = [rebase(glob, folder) for glob in globs] or folder_glob(folder)
    return Activation(front_matter.as_text(fields.get("description")), tuple(paths))


def _express(activation: Activation, path: str) -> dict[str, str]:
    return yaml_fields(activation._replace(paths=unbase(activation.paths, above(path, RULES) or "")), path)


def _shape_of(path: str) -> Shape:
    if is_on_request_file(path):
        return ON_REQUEST
    return Note(_understand, _express) if _is_rule(path) else Sections(_scope)


def _place(passages: list[Passage], layout: Layout) -> None:
    def main_file(folder: str) -> str:
        hidden = join(folder, ".claude/CLAUDE.md")
        return hidden if hidden in layout.documents else join(folder, "CLAUDE.md")

    for passage in passages:
        needs_paths = whole_folder(list(passage.activation.paths)) is None
        if not passage.activation.load and (passage.is_whole_file or needs_paths):
            layout.new_file(passage, RULES, ".md")
        else:
            layout.by_folder(passage, main_file)


FORMAT = Format(
    name="claude-md",
    claims=lambda path: basename(path) in NAMES or _is_rule(path) or is_on_request_file(path),
    shape_of=_shape_of,
    place=_place,
    usual_place=lambda name: name if name.upper().startswith(("CLAUDE", "AGENTS")) else f"{RULES}/{name}",
    own_folders=(RULES, ".claude"),
    follows_imports=True,
)
