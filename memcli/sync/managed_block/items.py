"""What a managed block holds, in either style: a section for each memory in store format 1, a list in format 2."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memcli.disk.store_folder import id_in_name
from memcli.record.names import digest

SHORT = 4  # the characters of a tag and of a base in a list's index


class Item(NamedTuple):
    """An entry. One that was typed by hand has no tag and no base, and one that was deleted no text."""

    tag: str  # stands for the record's id
    base: str  # a digest of the text as mem wrote it
    text: str
    group: str = ""  # in a list, the heading above it

    @property
    def marker(self) -> str:
        return f"<!-- mem:entry {self.tag} {self.base} -->"


@dataclass
class Cut:
    """A file, apart from its block."""

    own: str
    items: list[Item] = field(default_factory=list)
    has_block: bool = False
    followed_by: str = ""  # the owner's text below the block
    is_list: bool = False
    heading: str = ""  # of a list
    guards: tuple[str, ...] = ()  # the tools that a list tells to leave it alone

    @property
    def tags(self) -> set[str]:
        return {item.tag for item in self.items}


def tag_of(record_id: str) -> str:
    return digest(record_id, 12)


def short_tag_of(record_id: str) -> str:
    """It also stands in the name of the record's file."""
    return id_in_name(record_id)[:SHORT]


def tags_of(record_id: str) -> set[str]:
    return {tag_of(record_id), short_tag_of(record_id)}
