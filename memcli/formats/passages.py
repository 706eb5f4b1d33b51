"""Records from elsewhere, grouped and respelled so that any format can take them."""

import re
from dataclasses import dataclass
from posixpath import basename

from memcli.formats import front_matter, markdown
from memcli.formats.line_endings import with_lf
from memcli.formats.model import home_of
from memcli.formats.shapes.note import Activation
from memcli.formats.symptom_text import with_symptoms
from memcli.record.model import Record
from memcli.record.names import file_stem, key_from

MARKER_LINE = re.compile(
    r"^(?:- )?<!-- mem:(?:begin|end|entry|index)\b[^\n]*-->[ \t]*(?:\n|\Z)", re.MULTILINE
)
_CARRIED_FIELDS = frozenset(["name", "description", "paths", "globs", "alwaysApply", "applyTo", "trigger"])


@dataclass(frozen=True)
class Passage:
    """What belongs together in one place: a file's sections, a rule, a note, a graph, or a written memory."""

    records: list[Record]
    activation: Activation
    is_whole_file: bool  # it was a file by itself, as a Cursor rule is
    name: str = ""

    @property
    def is_written(self) -> bool:
        return home_of(self.records[0]) is None

    @property
    def is_graph(self) -> bool:
        return not self.is_written and any(record.kind == "entity" for record in self.records)

    @property
    def is_empty_graph(self) -> bool:
        """It would give nothing but headings."""
        return self.is_graph and not any(
            record.body.strip() or record.text("mem.entity_type") or any(link["to"] for link in record.links)
            for record in self.records
        )

    @property
    def label(self) -> str:
        """How a report names it."""
        return self.records[0].key if self.is_written else self.records[0].text("mem.thread")

    @property
    def stem(self) -> str:
        """A name for its file. A file that moves keeps its own, so that links to it still work."""
        if self.name:
            return file_stem(self.name)
        if self.is_written or not (self.is_whole_file or self.is_graph):
            return file_stem(re.sub(r"\.md$", "", self.label))
        own = re.sub(r"(\.instructions)?\.\w+$", "", basename(self.label))
        is_safe = (
            re.fullmatch(r"\w[\w-]{0,80}", own)
            and len(own.encode()) <= 200
            and not file_stem(own).endswith("-")
        )
        return (
            own if is_safe and own.upper() not in ("AGENTS", "CLAUDE", "GEMINI") else file_stem(own, "rule")
        )

    @property
    def title(self) -> str:
        first = self.records[0]
        if self.is_graph and not self.name:
            return f"Knowledge graph: {self.stem}"
        return heading_of(first) if self.is_written else markdown.one_line(first.title or self.stem)

    def described(self) -> Activation:
        """For tools that offer a rule to the agent by its description, and so need one."""
        needs_one = self.activation.load == "auto" and not self.activation.description
        return self.activation._replace(description=self.title) if needs_one else self.activation

    def by_entity(self) -> list["Passage"]:
        """A graph as one passage per entity, each named like a written memory."""
        return [
            Passage([record], self.activation, is_whole_file=False, name=record.title)
            for record in self.records
        ]

    def text(self) -> str:
        """As the body of a file of its own."""
        if self.name:
            return f"# {self.title}\n\n{text_of(self.records[0])}"
        if len(self.records) == 1 and not self.is_graph:
            first, body = self.records[0], text_of(self.records[0])
            named = first.title and markdown.one_line(first.title) not in markdown.one_line(body[:2000])
            return f"# {self.title}\n\n{body}" if named and first.title != self.stem else body
        return "\n".join(markdown.closed(section) for section in self.sections())

    def sections(self, *, opens_file: bool = True) -> list[str]:
        """Each record's text, under a heading wherever it would run into the text above."""
        texts = []
        for at, record in enumerate(self.records):
            text, heading = text_of(record).lstrip("\n"), markdown.one_line(record.title) or self.title
            is_preamble = (
                opens_file and at == 0 and not (self.is_written or self.is_whole_file or self.is_graph)
            )
            own = None if self.is_graph else markdown.opening_heading(text)
            if not is_preamble and not (own and (not record.title or own.title == heading)):
                text = f"## {markdown.without_imports(heading) if self.is_written else heading}\n\n{text}"
            texts.append(text.rstrip("\n") + "\n")
        return texts

    def uncarried(self) -> list[str]:
        """What its own format stated and no other can."""
        names: set[str] = set()
        for record in self.records:
            names |= front_matter.fields(record.text("mem.raw.header")).keys() - _CARRIED_FIELDS
            for spelling in (
                record.attributes.get("mem.raw.json"),
                *(link.get("raw") for link in record.links),
            ):
                if isinstance(spelling, dict):
                    fields = spelling["fields"] if isinstance(spelling.get("fields"), dict) else {}
                    names |= {name for name in fields if fields[name] is not None} - {"type", "_type"}
                    names |= {"of observations"} if "observations" in spelling else set()
        return sorted(names)


def passages(records: list[Record]) -> list[Passage]:
    groups: dict[object, list[Record]] = {}
    for record in records:
        scope = () if record.kind in ("entity", "note") else Activation.of(record)
        groups.setdefault((home_of(record) or record.id, scope), []).append(record)
    return [_passage(group) for group in groups.values()]


def _passage(records: list[Record]) -> Passage:
    first = records[0]
    activation, imported = Activation.of(first), home_of(first) is not None
    if imported and first.kind in ("entity", "note"):
        # Notes and graphs are looked up when needed, in their own tools too.
        activation = activation._replace(load="" if activation.paths else "auto")
    return Passage(records, activation, is_whole_file=imported and "mem.position" not in first.attributes)


def heading_of(record: Record) -> str:
    """For a written memory. A key that was made from the text would only say its first words twice."""
    is_echo = record.key.rstrip("0123456789-") == key_from(record.body).rstrip("0123456789-")
    return markdown.one_line(record.title or (record.kind.capitalize() if is_echo else record.key))


def text_of(record: Record) -> str:
    """A record's meaning as plain Markdown."""
    # Cursor resolves these links from the folder that holds .cursor.
    workspace = f"/{record.text('mem.thread')}".rpartition("/.cursor/")[0].lstrip("/")
    text = with_lf(record.body).replace("](mdc:", f"]({workspace}/" if workspace else "](")
    text = MARKER_LINE.sub("", text) if home_of(record) else text.replace("<!-- mem:", "<\\!-- mem:")
    if record.content_type == "application/json":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
        text = f"{fence}json\n{text.rstrip()}\n{fence}"
    if record.kind == "entity":
        type_ = record.text("mem.entity_type")
        relations = [f"- {link.get('type') or 'links to'}: {link['to']}\n" for link in record.links]
        parts = [
            f"Type: {type_}\n" if type_ else "",
            text,
            "Relations:\n\n" + "".join(relations) if relations else "",
        ]
        text = "\n".join(part if part.endswith("\n") else f"{part}\n" for part in parts if part)
    if home_of(record) is None:
        text = markdown.without_imports(text)
    text = with_symptoms(text, record)
    return text if text.endswith("\n") or not text else f"{text}\n"
