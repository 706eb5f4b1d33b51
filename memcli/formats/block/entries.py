"""A record as an entry of a managed block: its own text, or a pointer to its file."""

from typing import NamedTuple

from memcli.formats import markdown
from memcli.formats.block import bullets
from memcli.formats.block.items import Item
from memcli.formats.contained_text import Texts
from memcli.formats.layout import code_list, scope_line
from memcli.formats.model import home_of
from memcli.formats.shapes.note import Activation
from memcli.record.globs import whole_folder
from memcli.record.model import Record


class Context(NamedTuple):
    """Where an entry stands."""

    folder: str = ""  # what the file is about
    in_graph: bool = False


def is_written(record: Record) -> bool:
    """True for a memory written through mem, and not for an owner's rule, note or entity."""
    return home_of(record) is None or record.kind not in ("rule", "note", "entity")


def is_pointer(record: Record, context: Context) -> bool:
    """Another tool's rule is only pointed to where it would load more often than it does there."""
    if is_written(record):
        return False
    on_request = record.kind != "rule" or Activation.of(record).load
    return bool(on_request) or whole_folder(record.paths) not in ("", context.folder)


def item_for(record: Record, context: Context) -> Item:
    item = bullets.item_for(
        record, context.folder, _pointer(record, context) if is_pointer(record, context) else ""
    )
    return item._replace(name=record.key) if context.in_graph else item


def stands_in(texts: Texts, record: Record, context: Context) -> bool:
    """In the record's own words, or as a list shows them."""
    return record.body in texts or item_for(record, context).text in texts


def _pointer(record: Record, context: Context) -> str:
    scope = scope_line(record.paths) if record.paths and whole_folder(record.paths) != context.folder else ""
    reason = markdown.one_line(record.text("mem.description"))[:160].rstrip(".")
    parts = [f"Read {code_list([record.text('mem.thread')])} when relevant:", reason and f"{reason}.", scope]
    return " ".join(filter(None, parts)).rstrip(":")
