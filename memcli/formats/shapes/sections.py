"""An instruction file: one `rule` record per heading."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from posixpath import dirname

from memcli.formats import markdown
from memcli.formats.line_endings import with_lf
from memcli.formats.model import Parsed, Unit, present
from memcli.record.globs import folder_glob
from memcli.record.model import Json, Record

_BLANK = " \t\r"  # as the parser sees it; other white space is text


@dataclass(frozen=True)
class Sections:
    scope: Callable[[str], str] = dirname  # the folder that a file at this path is about
    holds: tuple[str, ...] = ()

    def read(self, text: str, path: str) -> Parsed:
        lines = text.split("\n")
        first = next((at for at, line in enumerate(lines) if line.strip(_BLANK)), None)
        if first is None:
            return Parsed([], {"empty": text})
        headings = {heading.line: heading for heading in markdown.headings(text)}
        units, parents, gap = [], list[markdown.Heading](), ""
        for start, end in pairwise([*sorted({first, *headings}), len(lines)]):
            stop = next(at for at in range(end, start, -1) if lines[at - 1].strip(_BLANK))
            gap = "".join(f"{line}\n" for line in lines[stop:end])
            attributes: Json = {"mem.paths": folder_glob(self.scope(path))}
            if heading := headings.get(start):
                parents = [*(parent for parent in parents if parent.level < heading.level), heading]
                level = None if heading.level == 2 else heading.level
                attributes = {"mem.title": heading.title, **attributes, "mem.raw.level": level}
            attributes = present(attributes)
            if end < len(lines) and gap != "\n":
                attributes["mem.raw.gap"] = gap
            name = tuple(parent.title for parent in parents)
            units.append(Unit(name, "rule", "\n".join(lines[start:stop]) + "\n", attributes))
        ending = f"\n{gap}"[:-1]
        spelling = present({"beginning": "".join(f"{line}\n" for line in lines[:first])})
        return Parsed(units, spelling if ending == "\n" else {**spelling, "ending": ending})

    def render(self, records: list[Record], spelling: Json, path: str) -> str:
        if not records:
            return str(spelling.get("empty", ""))
        pieces = [spelling.get("beginning", "")]
        for record in records[:-1]:
            gap = record.attributes.get("mem.raw.gap")
            pieces += [markdown.closed(_headed(record)), gap if isinstance(gap, str) else "\n"]
        return "".join([*pieces, _headed(records[-1])[:-1], spelling.get("ending", "\n")])


def _headed(record: Record) -> str:
    """The section's text. One that was rewritten without its heading gets it back."""
    body = with_lf(record.body).rstrip("\n") + "\n"
    if not record.title or body.lstrip().startswith("#") or markdown.headings(body):
        return body
    level = record.attributes.get("mem.raw.level")
    marks = "#" * (level if isinstance(level, int) and 0 < level < 7 else 2)
    return f"{marks} {markdown.one_line(record.title)}\n\n{body}"
