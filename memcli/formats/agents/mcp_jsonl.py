"""The JSONL graph of the MCP reference memory server, and its dialects."""

import re
from itertools import count

from memcli.formats import markdown, symptom_text
from memcli.formats.format import Format
from memcli.formats.layout import Layout, Placement, scope_line
from memcli.formats.passages import Passage, text_of
from memcli.formats.shapes.graph import Graph
from memcli.formats.shapes.observations import as_list_items, observations_of
from memcli.record.model import Record

FILE_NAME = "memory.jsonl"
_NAMES = re.compile(
    r"(^|/)(\.?(mcp[-_])?memory([-_.][^/]*)?|knowledge[-_]graph)\.jsonl?$|(^|/)\.aim/[^/]*\.jsonl$"
)
_GRAPH_LINE = re.compile(
    r'"(entityType|relationType|observations)"\s*:|"_?type"\s*:\s*"(entity|relation|_aim)"'
)


def looks_like_graph(text: str) -> bool:
    """The names of these files are common ones, so the content decides."""
    return any(
        line.lstrip().startswith("{") and _GRAPH_LINE.search(line) for line in text.split("\n", 50)[:50]
    )


def _place(passages: list[Passage], layout: Layout) -> None:
    graphs = [path for path, document in layout.documents.items() if document.source.format == FORMAT.name]
    path = graphs[0] if len(graphs) == 1 else FILE_NAME
    taken = {record.title for record in layout.documents[path].records} if path in layout.documents else set()
    names: dict[str, str] = {}
    for record in (record for passage in passages for record in passage.records):
        base = record.title if record.title and record.title not in taken else record.key
        name = next(
            name for name in (base if n == 1 else f"{base} ({n})" for n in count(1)) if name not in taken
        )
        taken.add(name)
        names[record.id] = names[record.key] = name
    for passage in passages:
        if passage.activation.paths:
            layout.lose(passage, "an entity is not loaded for matching files: its paths are only stated")
        elif not passage.activation.load and not passage.is_written:
            layout.lose(passage, "an entity is looked up on request, no longer always loaded")
        for record in passage.records:
            links = [
                {"to": names.get(link["to"], link["to"]), "type": link.get("type") or "links to"}
                for link in record.links
            ]
            attributes = {
                "mem.title": names[record.id],
                "mem.entity_type": record.text("mem.entity_type") or record.kind,
                "mem.links": links,
            }
            layout.add(path, record, as_list_items(_observations(record, names[record.id])), attributes)
            layout.placements.append(Placement(record, path, names[record.id]))


def _observations(record: Record, name: str) -> list[str]:
    if record.kind == "entity":
        return [*observations_of(record.body), *symptom_text.paragraphs(record, record.body)]
    text = text_of(record) if record.text("mem.origin") else record.body
    remarks = [
        record.title if record.title != name and record.title not in text else "",
        record.text("mem.description"),
        scope_line(record.paths) if record.paths else "",
    ]
    return [*filter(None, remarks), *markdown.paragraphs(text), *symptom_text.paragraphs(record, text)]


FORMAT = Format(
    name="mcp-jsonl",
    claims=lambda path: _NAMES.search(path) is not None,
    shape_of=lambda path: Graph(),
    place=_place,
)
