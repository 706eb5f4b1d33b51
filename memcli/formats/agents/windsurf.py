"""Windsurf: .windsurf/rules/*.md (or .devin/rules), and the older .windsurfrules."""

from posixpath import basename

from memcli.errors import Problem, notice
from memcli.formats import front_matter, line_endings, markdown
from memcli.formats.format import Format, above
from memcli.formats.layout import Layout
from memcli.formats.passages import Passage
from memcli.formats.shapes.note import Activation, Note
from memcli.formats.shapes.sections import Sections
from memcli.record.globs import comma_list, folder_glob, rebase, unbase
from memcli.record.model import Json
from memcli.record.yaml_write import flow

RULES, NEWER_RULES, LEGACY_NAME = ".windsurf/rules", ".devin/rules", ".windsurfrules"
FILE_CHARACTERS = 12_000
_TRIGGERS = {"auto": "model_decision", "manual": "manual", "": "always_on"}


def _base(path: str) -> str | None:
    return next(
        (folder for rules in (RULES, NEWER_RULES) if (folder := above(path, rules)) is not None), None
    )


def _understand(fields: Json, path: str) -> Activation:
    folder, trigger = _base(path) or "", front_matter.as_word(fields.get("trigger"))
    description, globs = (
        front_matter.as_text(fields.get("description")),
        front_matter.as_globs(fields.get("globs")),
    )
    if trigger in ("model_decision", "manual"):
        return Activation(description, load="manual" if trigger == "manual" else "auto")
    paths = [] if trigger == "always_on" else [rebase(glob, folder) for glob in globs]
    return Activation(description, tuple(paths or folder_glob(folder)))


def _express(activation: Activation, path: str) -> dict[str, str]:
    globs = comma_list(unbase(activation.paths, _base(path) or ""))
    values = {
        "trigger": "glob" if globs else _TRIGGERS.get(activation.load, "manual"),
        "description": activation.description and flow(markdown.one_line(activation.description)),
        "globs": globs,
    }
    return {name: f"{name}: {value}\n" for name, value in values.items() if value}


def _place(passages: list[Passage], layout: Layout) -> None:
    for passage in passages:
        layout.new_file(passage, RULES, ".md", passage.described())


def _warnings(files: dict[str, bytes]) -> list[Problem]:
    too_long = (path for path, data in files.items() if len(line_endings.to_text(data)[0]) > FILE_CHARACTERS)
    return [
        notice(path, f"Windsurf loads only {FILE_CHARACTERS:,} characters of a rule file")
        for path in too_long
    ]


FORMAT = Format(
    name="windsurf",
    claims=lambda path: basename(path) == LEGACY_NAME or (_base(path) is not None and path.endswith(".md")),
    shape_of=lambda path: Sections() if basename(path) == LEGACY_NAME else Note(_understand, _express),
    place=_place,
    usual_place=lambda name: name if name == LEGACY_NAME else f"{RULES}/{name}",
    own_folders=(RULES, NEWER_RULES),
    warnings=_warnings,
)
