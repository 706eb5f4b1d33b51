"""The managed block: the part of a synced file that holds memories written through mem.

Cutting it out gives the owner's text exactly, down to a missing final newline.
"""

import re

from memcli.errors import BadInput
from memcli.formats import markdown
from memcli.formats.block import graph_syntax, list_syntax
from memcli.formats.block.items import Cut
from memcli.formats.model import Shape
from memcli.formats.shapes.graph import Graph

BEGIN = "<!-- mem:begin (safe to edit) -->"
END = "<!-- mem:end -->"
_EDGE = re.compile(r"^ {0,3}<!-- mem:(begin|end)\b[^\n]*-->[ \t]*$", re.MULTILINE)


def cut(text: str, shape: Shape) -> Cut:
    if "<!-- mem:" not in text:
        return Cut(text)
    return graph_syntax.read(text) if isinstance(shape, Graph) else _cut_markdown(text)


def paste(cut: Cut, shape: Shape, *, markers: bool = True) -> str:
    """The owner's text with a block: where it stood, or else at the end."""
    own, followed_by = cut.own, cut.followed_by
    if not cut.has_entries:
        return own
    if isinstance(shape, Graph):
        return _inserted(own, len(own), "\n", cut.unread or graph_syntax.write(cut.items, markers=markers))
    parts = list_syntax.write(cut, markers=markers)
    block = cut.unread or "\n\n".join([BEGIN, *parts, END] if markers else parts)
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
    result, done, begin = Cut(""), 0, None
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
            if begin[0].strip() == BEGIN or list_syntax.INDEX.search(inner):
                list_syntax.read(inner, result)
            else:
                result.unread += "\n\n" * bool(result.unread) + text[begin.start() : edge.end()]
            done, begin = edge.end() + at_top, None
        elif begin is None and line not in examples:
            raise BadInput(
                "this ends a managed block that has no beginning",
                f"Put back, on a line of its own, {BEGIN}",
                line=line + 1,
            )
    if begin is not None:
        raise BadInput("the managed block has lost its last line", f"Put back {END}", line=line + 1)
    result.followed_by = text[done:] if done else ""
    result.own += text[done:]
    return result
