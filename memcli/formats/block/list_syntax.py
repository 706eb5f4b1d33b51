"""A block as a list, which reads as a person would write it.

Its one index says which entries mem put there: for each, four characters of the record's id and four of a
digest of its text. So the file itself tells a deleted entry from one that it never had, in any state that
git gives it.
"""

import re
from itertools import groupby

from memcli.formats import markdown
from memcli.formats.block.items import ENTRY, SHORT, Cut, Item
from memcli.formats.formatting import without_formatting
from memcli.record.names import digest

INDEX = re.compile(r"^ {0,3}<!-- mem:index ([0-9a-f\s]*)-->[ \t]*$", re.MULTILINE)
SCOPE = re.compile(r"For `[^`]+`(?:, *`[^`]+`)*")
TOPIC = "About "
GUARDS = {
    "prettier": ("<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->"),
    "markdownlint": ("<!-- markdownlint-disable MD013 MD040 -->", "<!-- markdownlint-enable MD013 MD040 -->"),
}
_MARKER = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?! )| |$)")


def base_of(text: str, group: str, length: int = SHORT) -> str:
    return digest((group if SCOPE.fullmatch(group) else "") + without_formatting(text), length)


def read(inner: str, cut: Cut) -> None:
    """Add what stands between a block's markers to `cut`."""
    index = INDEX.search(inner)
    cut.guards = tuple(tool for tool, (start, _) in GUARDS.items() if start in inner)
    heading_ends = inner.count("\n", 0, index.start()) if index else 3
    comments = {comment for guard in GUARDS.values() for comment in guard}
    said = ENTRY.sub("", INDEX.sub("", inner))  # a merge can leave an entry's marker in a list
    lines = ["" if line.strip() in comments else line for line in said.split("\n")]
    group, follows_prose = "", False
    for kind, start, end in markdown.pieces("\n".join(lines)):
        text = "\n".join(lines[start:end]).rstrip()
        if kind == "heading" and start < heading_ends and not cut.heading:
            cut.heading = text
        elif kind == "heading":
            group = markdown.headings(text)[0].title
        elif follows_prose and (kind == "other" or cut.items[-1].text.endswith(":")):
            cut.items[-1] = cut.items[-1]._replace(text=f"{cut.items[-1].text}\n\n{text}")
        else:
            cut.items.append(Item("", "", _unmarked(text) if kind == "item" else text, group))
        follows_prose = kind in ("paragraph", "other")
    cut.items = tagged(cut.items, inner)


def tagged(items: list[Item], index: str) -> list[Item]:
    """Each entry that the index knows gets its tag. What only the index has comes last, with no text."""
    listed = "".join("".join(INDEX.findall(index)).split())
    pairs = [
        (listed[at : at + SHORT], listed[at + SHORT : at + 2 * SHORT])
        for at in range(0, len(listed), 2 * SHORT)
    ]
    found = []
    for item in items:
        base = base_of(item.text, item.group)
        if not item.tag and (pair := next((pair for pair in pairs if pair[1] == base), None)):
            pairs.remove(pair)
            item = item._replace(tag=pair[0], base=base)
        found.append(item)
    return [item for item in found if item.text] + [Item(*pair, "") for pair in pairs]


def index_of(items: list[Item]) -> str:
    return f"<!-- mem:index {''.join(item.tag + item.base for item in items)} -->"


def _unmarked(item: str) -> str:
    width = found.end() if (found := _MARKER.match(item)) else 0
    return re.sub(rf"(?m)^(?: {{1,{width}}}|\t)", "", item[width:]).strip("\n") if width else item


def write(cut: Cut, *, markers: bool) -> list[str]:
    """The block's paragraphs. With a blank line after each entry, git merges changes to two neighbours."""
    heading = cut.heading or _heading_below(cut.own)
    bullet = (
        found[1]
        if (found := re.search(r"^([-*+]) \S", markdown.without_code(cut.own), re.MULTILINE))
        else "-"
    )
    level = "#" * (len(heading) - len(heading.lstrip("#")) + 1 if heading.startswith("#") else 3)
    # New entries go first, right below the index, which changes with them: git sees one change there.
    index = [index_of(cut.items)]
    guards = [GUARDS[tool] for tool in cut.guards]
    parts = [heading, *([*(start for start, _ in guards), *index] if markers else [])]
    shown = [item for item in cut.items if item.text]
    order = list(dict.fromkeys(["", *(item.group for item in shown)]))
    for group, items in groupby(
        sorted(shown, key=lambda item: order.index(item.group)), lambda item: item.group
    ):
        parts += [f"{level} {group}"] * bool(group) + [_marked(item.text, bullet) for item in items]
    return parts + [end for _, end in reversed(guards) if markers]


def _heading_below(own: str) -> str:
    if not own[len(markdown.front_matter(own)) :].strip():
        return "# Team memory"
    is_taken = any(heading.title == "Team memory" for heading in markdown.headings(own))
    return "## More team memory" if is_taken else "## Team memory"


def _marked(text: str, bullet: str) -> str:
    code = markdown.code_lines(text)
    lines = [
        line if at in code else re.sub(r"^( *)- ", rf"\1{bullet} ", line)
        for at, line in enumerate(text.split("\n"))
    ]
    return f"{bullet} " + "\n".join(line and f"  {line}" for line in lines).removeprefix("  ")


def merged(ours: list[Item], theirs: list[Item], base: list[Item]) -> list[Item]:
    """Both sides' entries, but for those that either took out. Of two edits of one entry, both stay."""

    def name(item: Item) -> str:
        return base_of(item.text, item.group, 16) if item.text else item.marker

    dropped = set(map(name, base)) - (set(map(name, ours)) & set(map(name, theirs)))
    deleted = {item.marker for item in [*ours, *theirs] if not item.text}
    known = set(map(name, ours))
    found: dict[str, Item] = {}
    for item in [*(item for item in theirs if name(item) not in known), *ours, *theirs]:
        is_gone = name(item) in dropped or (item.text and item.marker in deleted)
        if not is_gone and not found.get(name(item), Item("", "", "")).tag:
            found[name(item)] = item
    return list(found.values())
