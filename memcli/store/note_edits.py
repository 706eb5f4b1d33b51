"""A change to a note of Claude Code's own. Its file is never written, and its text is never stored."""

from memcli.agent_files.annotations import as_annotation
from memcli.errors import Declined
from memcli.formats.matching import ANNOTATES, print_of
from memcli.record.model import Record
from memcli.store.change import Change
from memcli.store.index.database import Index


def refusal(note: Record, path: str) -> Declined:
    return Declined(
        f"{note.key} is read from {path}, and mem never changes Claude Code's files",
        "Change it there, or supersede or archive it.",
    )


def keep_to_the_store(index: Index, change: Change, notes: dict[str, tuple[str, Record]]) -> None:
    """`notes` are those that the change touches, by id, each with its file."""
    copied = {one.id for _, _, one, _ in index.with_ids(notes) if ANNOTATES not in one.attributes}
    for path, note in notes.values():
        new = change.records.get(note.id, note)
        if note.id in change.erase or print_of(new) != print_of(note):
            raise refusal(note, path)
        # For an archived note this says which text it had, so that it comes back once that changes.
        change.put(new if note.id in copied else as_annotation(new))
