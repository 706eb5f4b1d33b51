"""Where each entry of a list stands. What is there already keeps its place and its spelling."""

import re
from collections import Counter
from pathlib import Path

from memcli.formats import markdown
from memcli.formats.block.items import Cut, Item, tag_of
from memcli.formats.block.list_syntax import SCOPE, TOPIC, base_of
from memcli.record.model import Record
from memcli.sync import formatters

_FEWEST_IN_A_TOPIC = 3
# Prettier respells emphasis, pads tables and formats code.
_RESPELLED = re.compile(r"(?<![*\\])\*(?![* ])|__|^ *\||~|\\", re.MULTILINE)
_ABOVE_A_LIST = re.compile(r"\n\n(?= *(?:[-*+]|1\.) )")


def arranged(entries: list[tuple[Record, Item]], present: Cut, root: Path) -> list[Item]:
    """New entries go first. A successor takes the place of what it supersedes."""
    there = present.items
    by_text = {base_of(item.text, item.group, 16): at for at, item in enumerate(there) if item.text}
    by_tag = {item.tag: at for at, item in enumerate(there) if item.tag and item.text}
    topics = {item.group.removeprefix(TOPIC): item.group for item in there if not SCOPE.fullmatch(item.group)}
    tags = Counter(_topic(record) for record, item in entries if not item.group)
    topics = {tag: TOPIC + tag for tag, count in tags.items() if tag and count >= _FEWEST_IN_A_TOPIC} | topics
    placed, is_tight = [], "biome" in formatters.in_use(root)
    for record, item in entries:
        at = by_text.get(base_of(item.text, item.group, 16))
        if at is not None:
            item = item._replace(text=there[at].text, group=there[at].group)
        else:
            earlier = (by_tag[tag] for tag in map(tag_of, [record.id, *record.retires]) if tag in by_tag)
            at = next(earlier, -1)
            if (
                is_tight and "```" not in item.text
            ):  # Biome and mdformat disagree, and take no range to ignore
                item = item._replace(text=_ABOVE_A_LIST.sub("\n", item.text))
        placed.append((at, item._replace(group=item.group or topics.get(_topic(record), ""))))
    groups = list(
        dict.fromkeys(["", *(item.group for item in there), *sorted(item.group for _, item in placed)])
    )
    return [item for _, item in sorted(placed, key=lambda pair: (groups.index(pair[1].group), pair[0]))]


def guards_for(items: list[Item], root: Path) -> tuple[str, ...]:
    """The tools that would object to these entries, and are told to leave them alone."""
    text, used = "\n".join(item.text for item in items), formatters.in_use(root)
    needed = {
        "prettier": "proseWrap" in used
        or re.search(r"^ *```\w", text, re.MULTILINE)
        or _RESPELLED.search(markdown.without_code(text))
        or _ABOVE_A_LIST.search(text),
        "markdownlint": "markdownlint" in used,
    }
    return tuple(tool for tool, is_needed in needed.items() if is_needed)


def _topic(record: Record) -> str:
    return re.sub(r"[^\w ./+-]", "", markdown.one_line("".join(record.strings("mem.tags")[:1]))).strip(" .")
