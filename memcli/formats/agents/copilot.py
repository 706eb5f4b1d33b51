"""GitHub Copilot: .github/copilot-instructions.md and .github/instructions/*.instructions.md."""

from memcli.formats import front_matter
from memcli.formats.format import Format, above
from memcli.formats.layout import Layout
from memcli.formats.passages import Passage
from memcli.formats.shapes.note import Activation, Note
from memcli.formats.shapes.sections import Sections
from memcli.record.globs import comma_list
from memcli.record.model import Json
from memcli.record.yaml_write import flow, quoted

MAIN_FILE = ".github/copilot-instructions.md"
RULES, SUFFIX = ".github/instructions", ".instructions.md"


def _understand(fields: Json, path: str) -> Activation:
    description, globs = (
        front_matter.as_text(fields.get("description")),
        front_matter.as_globs(fields.get("applyTo")),
    )
    if not globs:
        return Activation(description, load="auto" if description else "manual")
    return Activation(description, () if globs == ["**"] else tuple(globs))


def _express(activation: Activation, path: str) -> dict[str, str]:
    lines = (
        {"description": f"description: {flow(activation.description)}\n"} if activation.description else {}
    )
    if activation.paths or not activation.load:
        lines["applyTo"] = f"applyTo: {quoted(comma_list(activation.paths) or '**')}\n"
    return lines


def _place(passages: list[Passage], layout: Layout) -> None:
    for passage in passages:
        if passage.is_whole_file or passage.activation.paths or passage.activation.load:
            layout.new_file(passage, RULES, SUFFIX, passage.described())
        else:
            layout.inline(passage, MAIN_FILE)


FORMAT = Format(
    name="copilot",
    claims=lambda path: (
        f"/{path}".endswith(f"/{MAIN_FILE}") or (above(path, RULES) is not None and path.endswith(SUFFIX))
    ),
    shape_of=lambda path: (
        Note(_understand, _express)
        if path.endswith(SUFFIX)
        else Sections(lambda path: above(path, ".github") or "")
    ),
    place=_place,
    usual_place=lambda name: f"{RULES}/{name}" if name.endswith(SUFFIX) else f".github/{name}",
    own_folders=(RULES, ".github"),
)
