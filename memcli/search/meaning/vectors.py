"""Comparing a query with the memories by meaning."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache

import numpy as np
from numpy.typing import NDArray

from memcli.record.model import Record
from memcli.record.names import digest
from memcli.report import Reporter
from memcli.search.keywords import Place
from memcli.search.meaning.models import VECTOR_CACHE, Encoder, Model
from memcli.store.index.database import Index, check_schema, check_side_files
from memcli.store.index.postings import label

_CHARACTERS_READ = 4000
_BATCH = 2000
_SLICE = 128


@cache
def load_encoder(model: Model) -> Encoder:
    if model.kind == "deep":
        from memcli.search.meaning.deep import DeepEncoder

        return DeepEncoder(model.folder)
    from memcli.search.meaning.static import StaticEncoder

    return StaticEncoder(model.folder)


class Gist:
    """How near each memory is to one query, as a whole."""

    def __init__(
        self, rows: list[NDArray[np.int64]], cosines: list[NDArray[np.float32]], noise: float
    ) -> None:
        self._rows, self._cosines, self._noise = rows, cosines, noise
        self._all = np.concatenate(cosines)
        # A small store has no telling average of its own, so a little of "nothing in common" is mixed in.
        self._usual = float(self._all.sum()) / (len(self._all) + 5)
        self._best = 1.0

    def descending(self) -> Iterator[Place]:
        which = np.repeat(np.arange(len(self._rows)), [len(rows) for rows in self._rows])
        rows = np.concatenate(self._rows)
        return ((int(which[at]), int(rows[at])) for at in np.argsort(-self._all))

    def measure_against(self, places: Iterable[Place]) -> None:
        self._best = max([self._noise, *map(self._cosine, places)])

    def of(self, place: Place) -> float:
        """0 for the average memory, 1 for the nearest."""
        return min(max(self._cosine(place) - self._usual, 0) / max(self._best - self._usual, 1e-6), 1)

    def stands_out(self, place: Place) -> bool:
        return self._cosine(place) > self._noise

    def _cosine(self, place: Place) -> float:
        rows = self._rows[place[0]]
        at = int(rows.searchsorted(place[1]))
        return float(self._cosines[place[0]][at]) if at < len(rows) and rows[at] == place[1] else 0.0


class Meaning:
    def __init__(self, model: Model, indexes: Sequence[Index], reporter: Reporter) -> None:
        self.kind, self.model = model.kind, model
        self.encoder = load_encoder(model)
        self._indexes, self._reporter = indexes, reporter

    def gist(self, text: str) -> Gist:
        query = self.encoder.encode([text])[0]
        rows, cosines = [], []
        for index in self._indexes:
            self.catch_up(index)
            found = index.query(
                "SELECT row, vector FROM vectors WHERE length(vector) = ? ORDER BY row", [len(query)]
            )
            table = np.frombuffer(b"".join([vector for _, vector in found]), np.int8).reshape(
                len(found), len(query)
            )
            rows.append(np.array([row for row, _ in found], dtype=np.int64))
            # In slices, so that the floats stay in the processor's cache.
            slices = [
                table[at : at + _SLICE].astype(np.float32) @ query for at in range(0, len(table), _SLICE)
            ]
            cosines.append(np.concatenate([np.zeros(0, np.float32), *slices]) / _scale(len(query)))
        return Gist(rows, cosines, self.model.text_noise)

    def nearness(self, words: list[str], texts: list[list[str]]) -> list[list[float]]:
        """For each text and each of the words, how near the text's nearest word is: 0 for noise, 1 for the same."""
        if self.kind != "static" or not words:
            return [[0.0] * len(words) for _ in texts]
        vocabulary = {word: at for at, word in enumerate({"", *(word for text in texts for word in text)})}
        cosines = self.encoder.encode(list(vocabulary)) @ self.encoder.encode(words).T
        near = np.clip((cosines - self.model.word_noise) / (1 - self.model.word_noise), 0, 1)
        near[vocabulary[""]] = 0
        return [near[[vocabulary[word] for word in text or [""]]].max(axis=0).tolist() for text in texts]

    def catch_up(self, index: Index) -> None:
        """Give each record that lacks one its vector."""
        rows = index.rows_without_vectors(self.model.identity)
        step = _BATCH if self.kind == "static" else 1
        pending: list[tuple[int, bytes]] = []
        with closing(self._cache(index)) as cached:
            batches = [rows[at : at + step] for at in range(0, len(rows), step)]
            for batch in self._reporter.track(batches, "Reading for meaning"):
                records = index.records(f"row IN ({','.join(map(str, batch))})")
                texts = [text_to_encode(record) for _, _, record, _ in records]
                pending += zip((row for row, *_ in records), self._vectors(texts, cached), strict=True)
            cached.commit()
        index.store_vectors(pending, self.model.identity)

    def _cache(self, index: Index) -> sqlite3.Connection:
        """A deep model is slow, so its vectors are kept by content, and outlive a checkout or a rebuild."""
        schema = "CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB) WITHOUT ROWID"
        if self.kind == "deep":
            with suppress(OSError, sqlite3.Error):
                check_side_files(index.folder, VECTOR_CACHE)
                db = sqlite3.connect(index.folder.local(VECTOR_CACHE), timeout=60, isolation_level=None)
                check_schema(db)
                db.executescript(f"PRAGMA synchronous = OFF; PRAGMA trusted_schema = OFF; {schema}")
                return db
        db = sqlite3.connect(":memory:")
        db.execute(schema)
        return db

    def _vectors(self, texts: list[str], cached: sqlite3.Connection) -> list[bytes]:
        if self.kind == "static" or not texts:
            return _packed(self.encoder.encode(texts)) if texts else []
        name = digest(self.model.identity + texts[0], 32)
        with suppress(sqlite3.Error):
            for (vector,) in cached.execute("SELECT vector FROM vectors WHERE digest = ?", [name]):
                return [vector]
        vectors = _packed(self.encoder.encode(texts))
        with suppress(sqlite3.Error):
            cached.execute("REPLACE INTO vectors VALUES (?, ?)", [name, vectors[0]])
        return vectors


def text_to_encode(record: Record) -> str:
    """With its label, unless that is a serial number or an id, which would only blur the meaning."""
    about = [word for word in re.split(r"[\s/_-]+", label(record)) if record.title or word.isalpha()]
    return " ".join([*about[:60], record.body[:_CHARACTERS_READ]])


def _scale(dimensions: int) -> float:
    """A vector's parts are about 1/sqrt(dimensions) in size; five times that fills a byte."""
    return float(127 / min(5 / dimensions**0.5, 1))


def _packed(vectors: NDArray[np.float32]) -> list[bytes]:
    small = np.clip(np.rint(vectors * _scale(vectors.shape[1])), -127, 127).astype(np.int8)
    return [vector.tobytes() for vector in small]
