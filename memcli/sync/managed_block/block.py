"""The managed block: the part of a synced file that holds memories written through mem.

Cutting it out gives the owner's text exactly, down to a missing final newline.
"""

import re

from memcli.errors import BadInput
from memcli.formats import markdown
from memcli.formats.model import Shape
from memcli.formats.shapes.graph import Graph
from memcli.formats.shapes.graph_lines import Line, read_line, write_line
from memcli.sync.managed_block import list_syntax
from memcli.sync.managed_block.items import Cut, Item

BEGIN = "<!-- mem:begin Team memory. It is safe to edit, add or delete sections: `mem sync` keeps your changes. -->"
_LIST_BEGIN = "<!-- mem:begin (safe to edit) -->"
END = "<!-- mem:end -->"
_EDGE = re.compile(r"^ {0,3}<!-- mem:(begin|end)\b[^\n]*-->[ \t]*$", re.MULTILINE)
_ENTRY = re.compile(r"^ {0,3}<!-- mem:entry ([0-9a-f]+) ([0-9a-f]+) -->[ \t]*$", re.MULTILINE)


def cut(text: str, shape: Shape) -> Cut:
    if "<!-- mem:" not in text:
        return Cut(text, has_block=isinstance(shape, Graph))
    return _cut_graph(text) if isinstance(shape, Graph) else _cut_markdown(text)


def paste(cut: Cut, shape: Shape, *, markers: bool = True) -> str:
    """The owner's text with a block: where it stood, or else at the end."""
    own, items, followed_by = cut.own, cut.items, cut.followed_by
    if not items:
        return own
    if isinstance(shape, Graph):
        return _inserted(own, len(own), "\n", "\n".join(_entity(item, markers) for item in items))
    if cut.is_list:
        begin, parts = _LIST_BEGIN, list_syntax.write(cut, markers=markers)
    else:
        begin, parts = BEGIN, [f"{i.marker}\n{i.text}" if i.tag and markers else i.text for i in items]
    block = "\n\n".join([begin, *parts, END] if markers else parts)
    next_line = followed_by.strip("\n").partition("\n")[0]
    if followed_by.strip() and own.endswith(followed_by):
        place = len(own) - len(followed_by)
    else:
        place = own.rfind(f"\n{next_line}\n") if next_line.strip() else -1
        place = len(own) if place < 0 else place
    if open_at := markdown.left_open(own[:place]):
        # An open fence would swallow the block, so it goes above the fence.
        place = len("\n".join(own.split("\n")[: open_at[0]]))
    return _inserted(own, place, "\n\n", block)


def _inserted(own: str, place: int, separator: str, block: str) -> str:
    above = own[:place].rstrip("\n")
    below = own[len(above) :]
    return f"{above}{separator}{block}{below}" if above else f"{block}\n{below}"


def _cut_markdown(text: str) -> Cut:
    result, done, begin = Cut("", has_block=False), 0, None
    open_at = markdown.left_open(text)
    examples = {line for line in markdown.code_lines(text) if not open_at or line < open_at[0]}
    line, counted = 0, 0
    for edge in _EDGE.finditer(text):
        line, counted = line + text.count("\n", counted, edge.start()), edge.start()
        if edge[1] == "begin" and begin is None and line not in examples:
            begin = edge
        elif edge[1] == "end" and begin is not None:
            above = text[done : begin.start()]
            at_top = not (result.own + above)
            result.own += above.removesuffix("\n").removesuffix("\n")
            inner = _EDGE.sub("", text[begin.end() : edge.start()])
            if begin[0].strip() == _LIST_BEGIN or list_syntax.INDEX.search(inner):
                list_syntax.read(inner, result)
            else:
                result.items += _items(inner)
            done, begin, result.has_block = edge.end() + at_top, None, True
        elif begin is None and line not in examples:
            raise BadInput(
                "this ends a managed block that has no beginning",
                f"Put back, on a line of its own, {_LIST_BEGIN if list_syntax.INDEX.search(text) else BEGIN}",
                line=line + 1,
            )
    if begin is not None:
        raise BadInput("the managed block has lost its last line", f"Put back {END}", line=line + 1)
    result.followed_by = text[done:] if result.has_block else ""
    result.own += text[done:]
    if "<!-- mem:entry" in result.own:  # moved out of a block along with its entry
        code, own = markdown.code_lines(result.own), enumerate(result.own.split("\n"))
        result.own = "\n".join(line for at, line in own if at in code or not _ENTRY.fullmatch(line))
    return result


def _items(inner: str) -> list[Item]:
    first, *rest = _ENTRY.split(inner)
    items = [Item("", "", first), *(Item(*rest[at : at + 3]) for at in range(0, len(rest), 3))]
    return [
        item._replace(text=item.text.lstrip("\n").rstrip()) for item in items if item.tag or item.text.strip()
    ]


def _cut_graph(text: str) -> Cut:
    """In a graph an entry is an entity with its marker as an observation, which the server keeps."""
    own, items = [], []
    for raw in text.split("\n"):
        try:
            line = read_line(raw)[0] if "<!-- mem:entry" in raw else Line("other")
        except BadInput:
            line = Line("other")
        marker = (
            next(filter(None, map(_ENTRY.fullmatch, line.texts)), None) if line.what == "entity" else None
        )
        if marker:
            paragraphs = [f"## {line.name}", *(text for text in line.texts if text != marker[0])]
            items.append(Item(marker[1], marker[2], "\n\n".join(paragraphs).rstrip()))
        else:
            own.append(raw)
    return Cut("\n".join(own), items, has_block=True)


def _entity(item: Item, with_marker: bool) -> str:
    heading, *paragraphs = item.text.split("\n\n")
    texts = (*paragraphs, item.marker) if with_marker and item.tag else tuple(paragraphs)
    return write_line(Line("entity", heading.removeprefix("## "), "memory", texts), {})
