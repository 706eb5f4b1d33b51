"""A clone's past: the failures that its conversations met, the noise, and what was asked about.

Signatures are kept as digests, and lines with their secrets masked.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memcli.disk import clone_folder, clone_state
from memcli.failures.causes import Cause

_MOST_ROWS = 20_000  # of each table; then the oldest go
_AMONG = "signature IN (SELECT value FROM json_each(?))"


class Repeat(NamedTuple):
    symptom: str
    conversations: int
    last: int
    signature: str


class Past:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def noise(self, signatures: Collection[str]) -> set[str]:
        return self._among("noise", signatures)

    def asked(self, signatures: Collection[str]) -> set[str]:
        return self._among("asked", signatures)

    def add_noise(self, signatures: Collection[str]) -> None:
        self._add("noise", signatures)

    def add_asked(self, signatures: Collection[str]) -> None:
        self._add("asked", signatures)

    def add_failure(self, causes: list[Cause], conversation: str) -> dict[str, int]:
        """Give the number of conversations that have met each signature, this one included."""
        self.add_sightings(conversation, [(one, one is causes[0], int(time.time())) for one in causes])
        counts = f"SELECT signature, count(*) FROM sightings WHERE {_AMONG} GROUP BY signature"
        return dict(self._db.execute(counts, [json.dumps([one.signature for one in causes])]))

    def add_sightings(self, conversation: str, seen: Iterable[tuple[Cause, bool, int]]) -> None:
        """Each with whether it was its failure's likeliest cause, and when it was seen."""
        self._db.executemany(
            """INSERT INTO sightings VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
               SET line = excluded.line, time = excluded.time, is_first = max(is_first, excluded.is_first)""",
            [(cause.signature, conversation, cause.line, is_first, when) for cause, is_first, when in seen],
        )
        clone_state.keep_the_last(self._db, "sightings", _MOST_ROWS)

    def summaries(self) -> Iterator[str]:
        """Of past conversations, as JSON."""
        return (
            text for (text,) in self._db.execute("SELECT summary FROM transcripts WHERE summary NOT NULL")
        )

    def repeats(self, since: float = 0) -> list[Repeat]:
        """The failures of two conversations or more, the most frequent first. Each goes by its likeliest cause."""
        rows = self._db.execute(
            """SELECT line, count(*) AS met, max(time) AS last, signature FROM sightings
               WHERE time >= ? AND signature NOT IN (SELECT signature FROM noise)
               GROUP BY signature HAVING met > 1 AND total(is_first) ORDER BY met DESC, last DESC""",
            [since],
        )
        return [Repeat(*row) for row in rows]

    def returns(self, since: float) -> list[tuple[str, int]]:
        """The line and time of each failure that an earlier conversation had met, by its likeliest cause."""
        return self._db.execute(
            """SELECT line, time FROM (
                   SELECT *, row_number() OVER (PARTITION BY signature ORDER BY time, rowid) AS nth FROM sightings
               ) WHERE nth > 1 AND is_first AND time >= ? AND signature NOT IN (SELECT signature FROM noise)""",
            [since],
        ).fetchall()

    def drop_noise(self, signature: str) -> None:
        self._db.execute("DELETE FROM noise WHERE signature = ?", [signature])

    def forget(self, is_unwanted: Callable[[str], bool]) -> None:
        lines = [
            line for (line,) in self._db.execute("SELECT DISTINCT line FROM sightings") if is_unwanted(line)
        ]
        sql = "DELETE FROM sightings WHERE line IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, [json.dumps(lines)])
        quoted = [[json.dumps(line)[1:-1]] for line in lines]
        self._db.executemany("UPDATE transcripts SET summary = NULL WHERE instr(summary, ?)", quoted)

    def _among(self, table: str, signatures: Collection[str]) -> set[str]:
        rows = self._db.execute(f"SELECT signature FROM {table} WHERE {_AMONG}", [json.dumps([*signatures])])
        return {signature for (signature,) in rows}

    def _add(self, table: str, signatures: Collection[str]) -> None:
        if new := set(signatures) - self._among(table, signatures):
            self._db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?)", [(one,) for one in new])
            clone_state.keep_the_last(self._db, table, _MOST_ROWS)


def conversation_name(client: str, conversation: str) -> str:
    return f"{client}-{clone_folder.short_name(conversation)}"


@contextmanager
def of_clone(root: Path) -> Iterator[Past]:
    with clone_state.opened(clone_folder.for_agents(root)) as db:
        yield Past(db)
