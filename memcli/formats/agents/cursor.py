"""Cursor: .cursor/rules/*.mdc, and the older .cursorrules."""

from posixpath import basename

from memcli.formats import front_matter, markdown
from memcli.formats.format import Format, above
from memcli.formats.layout import Layout
from memcli.formats.passages import Passage
from memcli.formats.shapes.note import Activation, Note
from memcli.formats.shapes.sections import Sections
from memcli.record.globs import comma_list, folder_glob, rebase, unbase
from memcli.record.model import Json

RULES = ".cursor/rules"
LEGACY_NAME = ".cursorrules"


def _understand(fields: Json, path: str) -> Activation:
    folder = above(path, ".cursor") or ""
    description = front_matter.as_text(fields.get("description"))
    if front_matter.as_word(fields.get("alwaysApply")) == "true":
        return Activation(description, tuple(folder_glob(folder)))
    if globs := front_matter.as_globs(fields.get("globs")):
        return Activation(description, tuple(rebase(glob, folder) for glob in globs))
    return Activation(description, load="auto" if description else "manual")


def _express(activation: Activation, path: str) -> dict[str, str]:
    # Not YAML, on purpose: Cursor takes quotes, brackets and spaces for part of a glob.
    globs = comma_list(unbase(activation.paths, above(path, ".cursor") or ""))
    values = {
        "description": markdown.one_line(activation.description),
        "globs": globs,
        "alwaysApply": "false" if globs or activation.load else "true",
    }
    return {name: f"{name}: {value}".rstrip() + "\n" for name, value in values.items()}


def _place(passages: list[Passage], layout: Layout) -> None:
    for passage in passages:
        layout.new_file(passage, RULES, ".mdc", passage.described())


FORMAT = Format(
    name="cursor",
    claims=lambda path: path.endswith(".mdc") or basename(path) == LEGACY_NAME,
    shape_of=lambda path: Sections() if basename(path) == LEGACY_NAME else Note(_understand, _express),
    place=_place,
    usual_place=lambda name: name if name == LEGACY_NAME else f"{RULES}/{name}",
    own_folders=(RULES, ".cursor"),
)
