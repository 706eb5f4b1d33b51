"""What a managed block holds."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from memcli.disk.store_folder import id_in_name

SHORT = 4  # the characters of a tag and of a base
ENTRY = re.compile(r"^ {0,3}<!-- mem:entry ([0-9a-f]+) ([0-9a-f]+) -->[ \t]*$", re.MULTILINE)


class Item(NamedTuple):
    """An entry. One that was typed by hand has no tag and no base, and one that was deleted no text."""

    tag: str  # stands for the record's id
    base: str  # a digest of the text as mem wrote it
    text: str
    group: str = ""  # the heading above it
    name: str = ""  # in a graph, its entity's

    @property
    def marker(self) -> str:
        return f"<!-- mem:entry {self.tag} {self.base} -->"


@dataclass
class Cut:
    """A file, apart from its block."""

    own: str
    items: list[Item] = field(default_factory=list)
    followed_by: str = ""  # the owner's text below the block
    heading: str = ""
    guards: tuple[str, ...] = ()  # the tools that the list tells to leave it alone
    unread: str = ""  # a block of store format 1 as it stands, which `store/upgrade.py` turns into items

    @property
    def tags(self) -> set[str]:
        return {item.tag for item in self.items}

    @property
    def has_entries(self) -> bool:
        return bool(self.items or self.unread)


def tag_of(record_id: str) -> str:
    """It also stands in the name of the record's file."""
    return id_in_name(record_id)[:SHORT]
