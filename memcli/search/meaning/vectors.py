"""Comparing a query with the memories by meaning."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from memcli.formats.rules import rules_of
from memcli.record.model import Record
from memcli.record.names import digest
from memcli.report import Reporter
from memcli.search.keywords import Unit
from memcli.search.meaning.models import VECTOR_CACHE, Encoder, Model
from memcli.store.index.database import Index
from memcli.store.index.postings import label, unit_of

_CHARACTERS_READ = 4000
_BATCH = 2000
_SLICE = 128
# Their least length in characters, and how many. A static model's mean blurs quickly; a deep one is slow.
_PASSAGES = {"static": (100, 120), "deep": (400, 8)}
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n\s*\n|\n(?=[ \t]*[-*#])")


@cache
def load_encoder(model: Model) -> Encoder:
    if model.kind == "deep":
        from memcli.search.meaning.deep import DeepEncoder

        return DeepEncoder(model.folder)
    from memcli.search.meaning.static import StaticEncoder

    return StaticEncoder(model.folder)


class Gist:
    """How near each unit is to one query: as a whole, and in its nearest passage."""

    def __init__(self, indexes: Sequence[Index], query: NDArray[np.float32], noise: float) -> None:
        self._indexes, self._query, self._noise = indexes, query / _scale(len(query)), noise
        self._numbers, self._cosines = [], []
        for index in indexes:
            found = index.query("SELECT * FROM vectors WHERE length(vector) = ? ORDER BY unit", [len(query)])
            self._numbers.append(np.array([number for number, _ in found], dtype=np.int64))
            self._cosines.append(self._against(b"".join([vector for _, vector in found])))
        self._all = np.concatenate(self._cosines)
        # A small store has no telling average of its own, so a little of "nothing in common" is mixed in.
        self._usual = float(self._all.sum()) / (len(self._all) + 5)
        self._best = 1.0

    def _against(self, vectors: bytes) -> NDArray[np.float32]:
        table = np.frombuffer(vectors, np.int8).reshape(-1, len(self._query))
        # In slices, so that the floats stay in the processor's cache.
        slices = [
            table[at : at + _SLICE].astype(np.float32) @ self._query for at in range(0, len(table), _SLICE)
        ]
        return np.concatenate([np.zeros(0, np.float32), *slices])

    def descending(self) -> Iterator[Unit]:
        which = np.repeat(np.arange(len(self._numbers)), [len(numbers) for numbers in self._numbers])
        numbers = np.concatenate(self._numbers)
        return (Unit.at(int(which[at]), int(numbers[at])) for at in np.argsort(-self._all))

    def measure_against(self, units: Iterable[Unit]) -> None:
        self._best = max([self._noise, *map(self._cosine, units)])

    def of(self, unit: Unit) -> float:
        """0 for the average memory, 1 for the nearest."""
        return min(max(self._cosine(unit) - self._usual, 0) / max(self._best - self._usual, 1e-6), 1)

    def of_passage(self, unit: Unit) -> float:
        """0 for unrelated text, 1 for the same."""
        sql = "SELECT vectors FROM passages WHERE unit = ? AND length(vectors) % ? = 0"
        stored = self._indexes[unit.which].query(sql, [unit.number, len(self._query)])
        cosine = float(self._against(stored[0][0]).max(initial=0)) if stored else 0.0
        return max(max(cosine, self._cosine(unit)) - self._noise, 0) / (1 - self._noise)

    def _cosine(self, unit: Unit) -> float:
        numbers = self._numbers[unit.which]
        at = int(numbers.searchsorted(unit.number))
        return (
            float(self._cosines[unit.which][at]) if at < len(numbers) and numbers[at] == unit.number else 0.0
        )


class Meaning:
    def __init__(self, model: Model, indexes: Sequence[Index], reporter: Reporter) -> None:
        self.kind, self.model = model.kind, model
        self.encoder = load_encoder(model)
        self._indexes, self._reporter = indexes, reporter

    def gist(self, text: str) -> Gist:
        for index in self._indexes:
            self.catch_up(index)
        return Gist(self._indexes, self.encoder.encode([text])[0], self.model.text_noise)

    def catch_up(self, index: Index) -> None:
        """Give each record that lacks them its vectors."""
        identity = self.model.identity
        is_known = index.query("SELECT 1 FROM meta WHERE name = 'model' AND value = ?", [identity])
        rows = [row for (row,) in index.query(f"SELECT row FROM {'unread' if is_known else 'records'}")]
        if not rows:
            return
        step, vectors = _BATCH if self.kind == "static" else 1, dict[int, list[bytes]]()
        with closing(self._cache(index)) as cached:
            batches = [rows[at : at + step] for at in range(0, len(rows), step)]
            for batch in self._reporter.track(batches, "Reading for meaning"):
                texts = {
                    unit_of(row, number): self._texts(record, rule.text)
                    for row, _, record, _ in index.records(
                        f"row IN ({','.join(map(str, batch))})", in_place=True
                    )
                    for number, rule in enumerate(rules_of(record))
                }
                encoded = iter(self._vectors([text for some in texts.values() for text in some], cached))
                vectors |= {unit: list(islice(encoded, len(some))) for unit, some in texts.items()}
            cached.commit()

        def store(db: sqlite3.Connection) -> None:
            for table in () if is_known else ("vectors", "passages"):
                db.execute(f"DELETE FROM {table}")
            db.execute("REPLACE INTO meta VALUES ('model', ?)", [identity])
            db.executemany("DELETE FROM unread WHERE row = ?", [(row,) for row in rows])
            # Another process may have erased a record meanwhile.
            sql = "REPLACE INTO {} SELECT unit, ?2 FROM lengths WHERE unit = ?1"
            db.executemany(sql.format("vectors"), [(unit, some[0]) for unit, some in vectors.items()])
            parts = [(unit, b"".join(some[1:])) for unit, some in vectors.items() if some[1:]]
            db.executemany(sql.format("passages"), parts)

        index.write(store)

    def _texts(self, record: Record, text: str) -> list[str]:
        """The whole, then its passages if it has several. A label that is a serial number would only blur it."""
        about = [word for word in re.split(r"[\s/_-]+", label(record)) if record.title or word.isalpha()]
        length, most = _PASSAGES[self.kind]
        parts = [*record.strings("mem.symptoms"), *_passages(text[: length * most], length)][:most]
        return [" ".join([*about[:60], text[:_CHARACTERS_READ]]), *(parts if len(parts) > 1 else ())]

    def _cache(self, index: Index) -> sqlite3.Connection:
        """A deep model is slow, so its vectors are kept by content, and outlive a checkout or a rebuild."""
        schema = "CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB) WITHOUT ROWID"
        if self.kind == "deep":
            with suppress(OSError, sqlite3.Error):
                db = sqlite3.connect(index.folder.local(VECTOR_CACHE), timeout=60, isolation_level=None)
                db.executescript(f"PRAGMA synchronous = OFF; {schema}")
                return db
        db = sqlite3.connect(":memory:")
        db.execute(schema)
        return db

    def _vectors(self, texts: list[str], cached: sqlite3.Connection) -> list[bytes]:
        if self.kind == "static":
            return _packed(self.encoder.encode(texts)) if texts else []
        return [self._cached_vector(text, cached) for text in texts]

    def _cached_vector(self, text: str, cached: sqlite3.Connection) -> bytes:
        name = digest(self.model.identity + text, 32)
        with suppress(sqlite3.Error):
            for (vector,) in cached.execute("SELECT vector FROM vectors WHERE digest = ?", [name]):
                return bytes(vector)
        [vector] = _packed(self.encoder.encode([text]))
        with suppress(sqlite3.Error):
            cached.execute("REPLACE INTO vectors VALUES (?, ?)", [name, vector])
        return bytes(vector)


def _passages(text: str, length: int) -> list[str]:
    """Whole sentences, joined until they are this long."""
    passages = [""]
    for sentence in _SENTENCE_END.split(text):
        if len(passages[-1]) >= length:
            passages.append("")
        passages[-1] += " ".join([*sentence.split(), ""])
    return [passage for passage in passages if passage]


def _scale(dimensions: int) -> float:
    """A vector's parts are about 1/sqrt(dimensions) in size; five times that fills a byte."""
    return float(127 / min(5 / dimensions**0.5, 1))


def _packed(vectors: NDArray[np.float32]) -> list[bytes]:
    small = np.clip(np.rint(vectors * _scale(vectors.shape[1])), -127, 127).astype(np.int8)
    return [vector.tobytes() for vector in small]
