"""Reading and listing."""

from memcli.core import lookup
from memcli.core.catalog import Catalog, Entry
from memcli.core.vitality import Vitality
from memcli.record.model import Json
from memcli.search.filters import Filter


def read(catalog: Catalog, reference: str, *, any_state: bool = False) -> tuple[Entry, Json]:
    """The entry, and its description from just before this read strengthened it."""
    catalog.refresh()
    entry = lookup.winner(catalog, reference, any_state=any_state)
    described = Vitality(catalog).described(entry)
    if entry.state == "live":
        catalog.note("read", [entry])
    return entry, described


def listing(
    catalog: Catalog, wanted: Filter, *, archived: bool = False, any_state: bool = False
) -> list[Entry]:
    """Written memories newest first, then imported ones in the order of their files."""
    catalog.refresh()
    entries = [entry for entry in catalog.entries() if entry.state != "erased"]
    if not any_state:
        in_archive = [entry for entry in entries if entry.state == "archived"]
        entries = in_archive if archived else catalog.in_force(entries, complete=True)
    return sorted((entry for entry in entries if wanted.matches(entry.record)), key=listing_order)


def listing_order(entry: Entry) -> tuple[float, str, float, str, str]:
    record = entry.record
    return -record.created, record.text("mem.thread"), record.position, record.key, record.id
