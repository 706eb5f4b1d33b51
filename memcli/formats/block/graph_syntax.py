"""A block in a JSONL graph. Each entry is an entity with a marker as an observation, which the server keeps.

One more entity holds the index, as a list's does.
"""

from memcli.errors import BadInput
from memcli.formats.block import list_syntax
from memcli.formats.block.items import ENTRY, SHORT, Cut, Item
from memcli.formats.shapes.graph_lines import Line, read_line, write_line


def read(text: str) -> Cut:
    own, unread, items, index = [], [], [], ""
    for raw in text.split("\n"):
        line = entity_in(raw)
        marker = next(filter(None, map(ENTRY.fullmatch, line.texts)), None)
        if marker and len(marker[1]) > SHORT:
            unread.append(raw)
        elif marker:
            texts = [text for text in line.texts if text != marker[0]]
            group = texts.pop(0) if texts and list_syntax.SCOPE.fullmatch(texts[0]) else ""
            items.append(Item("", "", "\n\n".join(texts), group, line.name))
        elif found := next(filter(list_syntax.INDEX.fullmatch, line.texts), None):
            index += f"{found}\n"
            items += [Item("", "", text) for text in line.texts if text != found]  # an agent added these
        else:
            own.append(raw)
    return Cut("\n".join(own), list_syntax.tagged(items, index), unread="\n".join(unread))


def entity_in(raw: str) -> Line:
    """One that holds a marker."""
    try:
        line = read_line(raw)[0] if "<!-- mem:" in raw else Line("other")
    except BadInput:
        return Line("other")
    return line if line.what == "entity" else Line("other")


def write(items: list[Item], *, markers: bool) -> str:
    lines = [_entity(item, markers) for item in items if item.text]
    lines += [Line("entity", "mem:index", "memory", (list_syntax.index_of(items),))] * markers
    return "\n".join(write_line(line, {}) for line in lines)


def _entity(item: Item, with_marker: bool) -> Line:
    scope = [item.group] if list_syntax.SCOPE.fullmatch(item.group) else []
    marker = [item._replace(tag=item.tag or "0", base=item.base or "0").marker] * with_marker
    return Line("entity", item.name or item.text[:60], "memory", (*scope, *item.text.split("\n\n"), *marker))
