"""A JSONL graph: one record per entity, with its observations as the body and its relations as links."""

import re
from collections import deque
from dataclasses import dataclass
from itertools import groupby

from memcli.errors import BadInput, Problem
from memcli.formats.model import Parsed, Unit, present
from memcli.formats.shapes.graph_lines import Line, read_line, write_line
from memcli.formats.shapes.observations import as_list_items, observations_of
from memcli.record.model import Json, Record
from memcli.record.validate import load_json


@dataclass(frozen=True)
class Graph:
    holds: tuple[str, ...] = ("mem.title", "mem.entity_type", "mem.links")

    def read(self, text: str, path: str) -> Parsed:
        if not text.strip():
            return Parsed([], {"empty": text})
        _refuse_one_document(text)
        units: list[Unit] = []
        relations: list[tuple[Line, Json]] = []
        order, kept, problems = [], [], []
        # Not splitlines(): a JSON string may hold U+2028 as it is.
        for number, raw in enumerate(text.removesuffix("\n").split("\n")):
            try:
                line, spelling = read_line(raw) if raw.strip() else (Line("other"), {})
            except BadInput as error:
                problems.append(Problem(path, f"{error}; this line was skipped", number + 1))
                line, spelling = Line("other"), {}
            if line.what == "other":
                kept.append([number, raw])
                continue
            order.append("r" if line.what == "relation" else "e")
            if line.what == "relation":
                relations.append((line, spelling))
            else:
                units.append(_unit(line, spelling))
        _attach(relations, units)
        runs = "".join(f"{what}{len(list(run))}" for what, run in groupby(order))
        file_spelling = present({"other_lines": kept, "order": "" if order == sorted(order) else runs})
        if not text.endswith("\n"):
            file_spelling["ending"] = ""
        return Parsed(units, file_spelling if units else {**file_spelling, "empty": ""}, tuple(problems))

    def render(self, records: list[Record], spelling: Json, path: str) -> str:
        links = [(record, link) for record in records for link in record.links]
        waiting = {
            "e": deque(_entity_line(record) for record in records if not _is_only_named(record)),
            "r": deque(
                write_line(
                    Line("relation", record.title, str(link.get("type", "")), (), link["to"]), link.get("raw")
                )
                for record, link in sorted(links, key=lambda pair: _place_of(pair[1]))
            ),
        }
        lines = []
        for what, count in re.findall(r"([er])(\d{1,9})", spelling.get("order", "")):
            lines += [waiting[what].popleft() for _ in range(min(int(count), len(waiting[what])))]
        lines += [*waiting["e"], *waiting["r"]]
        rest, lines = deque(lines), []
        for number, raw in spelling.get("other_lines", []):
            lines += [*(rest.popleft() for _ in range(min(number - len(lines), len(rest)))), raw]
        lines += rest
        return (
            "\n".join(lines) + str(spelling.get("ending", "\n")) if lines else str(spelling.get("empty", ""))
        )


def _refuse_one_document(text: str) -> None:
    """The server could not read it, and a sync could not write it back as it is."""
    try:
        whole = load_json(text)
    except BadInput:
        return
    if isinstance(whole, list):
        what, lines = "one JSON array", ".[]"
    elif isinstance(whole, dict) and isinstance(whole.get("entities"), list):
        what = "one JSON object with a list of entities"
        lines = '(.entities[] | .type = "entity"), (.relations[]? | .type = "relation")'
    elif isinstance(whole, dict) and "\n" in text.strip():
        what, lines = "JSON that is spread over several lines", "."
    else:
        return
    raise BadInput(
        f"this graph is {what}, and mcp-jsonl has one entity or relation a line",
        f"`jq -c '{lines}' FILE` prints it that way.",
    )


def _unit(line: Line, spelling: Json) -> Unit:
    if line.what == "text":
        return Unit(("note",), "note", line.texts[0], {"mem.raw.json": {"loose": True, **spelling}})
    attributes = {"mem.title": line.name, "mem.entity_type": line.label, "mem.raw.json": spelling}
    return Unit((line.name,), "entity", as_list_items(list(line.texts)), present(attributes))


def _attach(relations: list[tuple[Line, Json]], units: list[Unit]) -> None:
    """Make each relation a link of the first entity with that name, as the server would."""
    named = {unit.name[0]: unit for unit in reversed(units) if unit.kind == "entity"}
    for place, (line, spelling) in enumerate(relations, 1):
        if line.name not in named:
            named[line.name] = _unit(Line("entity", line.name), {"absent": True})
            units.append(named[line.name])
        link = {"to": line.target, **present({"type": line.label, "at": place, "raw": spelling})}
        named[line.name].attributes.setdefault("mem.links", []).append(link)


def _spelling_of(record: Record) -> Json:
    spelling = record.attributes.get("mem.raw.json")
    return spelling if isinstance(spelling, dict) else {}


def _is_only_named(record: Record) -> bool:
    """True for the start of a dangling relation, which had no line of its own."""
    return bool(_spelling_of(record).get("absent")) and not record.body.strip()


def _entity_line(record: Record) -> str:
    spelling = _spelling_of(record)
    if spelling.get("loose"):
        return write_line(Line("text", texts=(record.body,)), spelling)
    texts = tuple(observations_of(record.body))
    return write_line(Line("entity", record.title, record.text("mem.entity_type"), texts), spelling)


def _place_of(link: Json) -> float:
    place = link.get("at")
    return place if isinstance(place, int | float) else float("inf")
