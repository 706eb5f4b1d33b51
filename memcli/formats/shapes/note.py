"""A file that is one record: an optional header, then the text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from memcli.formats import front_matter, markdown
from memcli.formats.model import Parsed, Unit, present
from memcli.record.globs import strict
from memcli.record.model import Json, Record
from memcli.record.yaml_write import flow, quoted

_MARKDOWN = (".md", ".mdc", ".markdown", ".mdx")


class Activation(NamedTuple):
    """When a rule is loaded: always, for `paths`, when the agent finds it relevant (`auto`), or `manual`ly."""

    description: str = ""
    paths: tuple[str, ...] = ()
    load: str = ""

    @classmethod
    def of(cls, record: Record) -> "Activation":
        return cls(record.text("mem.description"), tuple(record.paths), record.text("mem.load"))

    def attributes(self) -> Json:
        return {"mem.description": self.description, "mem.paths": list(self.paths), "mem.load": self.load}


@dataclass(frozen=True)
class Note:
    """`understand` reads a tool's header fields, and `express` writes them. Both are given the file's path."""

    understand: Callable[[Json, str], Activation]
    express: Callable[[Activation, str], dict[str, str]]
    kind: str = "rule"
    holds: tuple[str, ...] = ("mem.description", "mem.paths", "mem.load")

    def read(self, text: str, path: str) -> Parsed:
        if not text.strip():
            return Parsed([], {"empty": text})
        raw = markdown.front_matter(text)
        body = text[len(raw) :].lstrip("\n") if raw else text
        fields, heading = front_matter.fields(raw), markdown.opening_heading(body)
        attributes = {
            "mem.title": front_matter.as_text(fields.get("name")) or (heading.title if heading else ""),
            **self.understand(fields, path).attributes(),
            "mem.raw.header": text[: len(text) - len(body)],
        }
        content_type = "text/markdown" if path.lower().endswith(_MARKDOWN) else "text/plain"
        return Parsed([Unit((), self.kind, body, present(attributes), content_type)], {})

    def render(self, records: list[Record], spelling: Json, path: str) -> str:
        if not records:
            return str(spelling.get("empty", ""))
        first = records[0]
        raw, wanted = first.text("mem.raw.header"), self.express(Activation.of(first), path)
        if not raw and not first.text("mem.origin"):
            raw = front_matter.written(wanted)
        elif raw == "" or markdown.front_matter(raw):
            raw = front_matter.patched(
                raw, self.express(self.understand(front_matter.fields(raw), path), path), wanted
            )
        body = "".join([*(record.body.rstrip("\n") + "\n\n" for record in records[:-1]), records[-1].body])
        return raw + ("\n" if body and raw and not raw.endswith("\n") else "") + body


def description_and_paths(fields: Json, path: str) -> Activation:
    """The valid-YAML header that Claude Code and Cline read."""
    return Activation(
        front_matter.as_text(fields.get("description")), tuple(front_matter.as_globs(fields.get("paths")))
    )


def yaml_fields(activation: Activation, path: str) -> dict[str, str]:
    lines = {}
    if activation.description:
        lines["description"] = f"description: {flow(activation.description)}\n"
    if activation.paths:
        lines["paths"] = "paths:\n" + "".join(f"  - {quoted(strict(glob))}\n" for glob in activation.paths)
    return lines
