"""The imported files that a store knows of: `sources/`, one small JSON file each."""

import json
from dataclasses import asdict

from memcli.disk.files import read_bytes
from memcli.disk.store_folder import source_file_name
from memcli.errors import BadInput, Problem
from memcli.formats.model import Document, Source, home_of, in_file_order, present
from memcli.formats.registry import FORMATS
from memcli.formats.source_json import source_from_json
from memcli.record.encoding import decode
from memcli.record.model import Record
from memcli.record.validate import load_json
from memcli.store.memory_store import Change, MemoryStore
from memcli.store.workspace import Workspace

Identity = tuple[str, str]


class Sources:
    """The sources of one repo in one store. The user's store holds those of many repos."""

    def __init__(self, workspace: Workspace, store: MemoryStore) -> None:
        self.known: dict[Identity, Source] = {}
        self.problems: list[Problem] = []
        self._repo = workspace.address().value if store.is_private else None
        for name in sorted(store.folder.names("sources")):
            try:
                data = load_json(decode(read_bytes(store.folder.part(f"sources/{name}")))[0])
                source = source_from_json(data)
                if data.get("repo") == self._repo:
                    self.known[source.identity] = source
            except BadInput as error:
                self.problems.append(error.at(store.shown_path(name, "sources")))

    def save(self, source: Source, change: Change) -> None:
        if self.known.get(source.identity) != source:
            text = json.dumps(present({**asdict(source), "repo": self._repo}), indent=1)
            change.files[self._file(source)] = f"{text}\n".encode()
            self.known[source.identity] = source

    def forget(self, source: Source, change: Change) -> None:
        change.files[self._file(source)] = None

    def _file(self, source: Source) -> str:
        return f"sources/{source_file_name(self._repo, *source.identity)}"


def as_documents(
    records: list[Record], sources: dict[Identity, Source]
) -> tuple[list[Document], list[Record]]:
    """Records sorted back into the files that they came from, and the rest, which were written through mem."""
    grouped: dict[Identity, list[Record]] = {}
    written = []
    for record in records:
        if (home := home_of(record)) and record.text("mem.origin") in FORMATS:
            grouped.setdefault(home, []).append(record)
        else:
            written.append(record)
    documents = [
        Document(
            sources.get(home) or Source(group[0].text("mem.origin"), home[1], home[0]), in_file_order(group)
        )
        for home, group in grouped.items()
    ]
    return documents, sorted(written, key=lambda record: (record.created, record.key, record.id))
