"""The imported files that a store knows of: `sources/`, one small JSON file each."""

import json
from dataclasses import asdict

from memcli.disk.files import read_bytes
from memcli.disk.repo_identity import without_id
from memcli.disk.store_folder import STORE_NAME, Folder, source_file_name
from memcli.errors import BadInput, Problem
from memcli.formats.model import Document, Source, home_of, in_file_order, present
from memcli.formats.registry import FORMATS
from memcli.formats.source_json import source_from_json
from memcli.record.encoding import decode
from memcli.record.model import Json, Record
from memcli.record.validate import load_json

Identity = tuple[str, str]


class Sources:
    """The user's store holds those of many repos, so there `repo` names one."""

    def __init__(self, store: Folder, repo: str | None = None) -> None:
        self.known: dict[Identity, Source] = {}
        self.problems: list[Problem] = []
        self._repo = repo
        self._filed_under: dict[Identity, str | None] = {}
        shown = store.path if repo else STORE_NAME
        for name in sorted(store.names("sources")):
            try:
                data = load_json(decode(read_bytes(store.part(f"sources/{name}")))[0])
                source = source_from_json(data)
                is_older = repo and data.get("repo") == without_id(repo) and source.identity not in self.known
                if data.get("repo") == repo or is_older:
                    self.known[source.identity] = source
                    self._filed_under[source.identity] = data.get("repo")
            except BadInput as error:
                self.problems.append(error.at(f"{shown}/sources/{name}"))

    @property
    def in_the_repo(self) -> dict[str, Source]:
        return {path: source for (outside, path), source in self.known.items() if not outside}

    def with_those_in_place(self, fields: list[Json]) -> dict[Identity, Source]:
        """Given what an index knows of the files as they stand."""
        return self.known | {source.identity: source for source in map(source_from_json, fields)}

    def saved(self, source: Source) -> dict[str, bytes | None]:
        """The store's files that must change for it."""
        if self.known.get(source.identity) == source:
            return {}
        text = json.dumps(present({**asdict(source), "repo": self._repo_of(source)}), indent=1)
        return {self.file_of(source): f"{text}\n".encode()}

    def file_of(self, source: Source) -> str:
        return f"sources/{source_file_name(self._repo_of(source), *source.identity)}"

    def _repo_of(self, source: Source) -> str | None:
        return self._filed_under.get(source.identity, self._repo)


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
