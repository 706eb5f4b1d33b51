"""The part of the index that search reads: terms, the words behind them, names, links and vectors."""

import re
import sqlite3
import time

from memcli.record.model import Record
from memcli.store.index import analysis

SCHEMA = """
CREATE VIRTUAL TABLE postings USING fts5 (label, body, extra, tokenize = 'ascii');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (postings, row);
CREATE TABLE words (word TEXT, term TEXT, language TEXT, PRIMARY KEY (word, term)) WITHOUT ROWID;
CREATE TABLE languages (language TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE threads (row INTEGER PRIMARY KEY, thread TEXT, position REAL);
CREATE INDEX threads_order ON threads (thread, position);
CREATE TABLE names (row INTEGER, name TEXT, is_title INTEGER, opening TEXT);
CREATE INDEX names_row ON names (row);
CREATE INDEX names_opening ON names (opening);
CREATE TABLE links (row INTEGER, target TEXT, type TEXT);
CREATE INDEX links_row ON links (row);
CREATE INDEX links_target ON links (target);
CREATE TABLE vectors (row INTEGER PRIMARY KEY, vector BLOB)
"""
VERSION = 2
_MONTHS = "january february march april may june july august september october november december"


def label(record: Record) -> str:
    """The words that say what a record is about."""
    return " ".join([record.title or record.key, record.text("mem.description"), *record.strings("mem.tags")])


def thread_of(record: Record) -> str | None:
    """The lines of a graph stand in no meaningful order, so they are not neighbours."""
    has_place = (
        "mem.thread" in record.attributes and "mem.position" in record.attributes and record.kind != "entity"
    )
    return record.text("mem.outside") + record.text("mem.thread") if has_place else None


def opening_of(name: str) -> str:
    """A name's first two words, by which it is looked up."""
    return " ".join(name.split(" ", 2)[:2])


def remove(db: sqlite3.Connection, rows: list[int]) -> None:
    each = [(row,) for row in rows]
    db.executemany("DELETE FROM postings WHERE rowid = ?", each)
    for table in ("threads", "names", "links"):
        db.executemany(f"DELETE FROM {table} WHERE row = ?", each)


class Writer:
    """Adds records within one transaction, and each new word once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._terms: dict[str, dict[str, str]] = {}

    def add(self, row: int, record: Record) -> None:
        db = self._db
        label_tokens, body_tokens = analysis.tokens(label(record)), analysis.tokens(_text(record))
        columns = [[part for token in found for part in token.parts] for found in (label_tokens, body_tokens)]
        extra = [word for token in (*label_tokens, *body_tokens) for word in token.extras] + _context(record)
        language = analysis.language_of(columns[1])
        terms = self._terms.setdefault(language, {})
        for word in {*columns[0], *columns[1], *extra}.difference(terms):
            terms[word] = analysis.term(word, language)
        texts = [" ".join(map(terms.__getitem__, column)) for column in (*columns, extra)]
        db.execute("INSERT INTO postings (rowid, label, body, extra) VALUES (?, ?, ?, ?)", [row, *texts])
        if (thread := thread_of(record)) is not None:
            db.execute("INSERT INTO threads VALUES (?, ?, ?)", [row, thread, record.position])
        for text, is_title in ((record.title, True), (record.key, False)):
            if name := text and analysis.name_of(text):
                db.execute("INSERT INTO names VALUES (?, ?, ?, ?)", [row, name, is_title, opening_of(name)])
        for link in record.links:
            db.execute("INSERT INTO links VALUES (?, ?, ?)", [row, link["to"], str(link.get("type", ""))])

    def finish(self) -> None:
        for language, terms in self._terms.items():
            rows = sorted((analysis.folded(word), term, language) for word, term in terms.items())
            self._db.executemany("INSERT OR IGNORE INTO words VALUES (?, ?, ?)", rows)
            self._db.execute("INSERT OR IGNORE INTO languages VALUES (?)", [language])


def _context(record: Record) -> list[str]:
    """What a query may name that the text does not: the date in words, a titled record's key, its relations."""
    names = [
        record.key if record.title else "",
        record.text("mem.entity_type"),
        *(link["to"] for link in record.links),
    ]
    found = analysis.words(" ".join(names))
    if 0 < (created := record.created) < 2**33:
        date = time.gmtime(created)
        found += [_MONTHS.split()[date.tm_mon - 1], str(date.tm_year), str(date.tm_mday)]
    return found


def _text(record: Record) -> str:
    """In JSON, the letter of an escaped line end would join the next word."""
    is_json = record.content_type == "application/json"
    return re.sub(r"\\[\\nrt]", " ", record.body) if is_json else record.body
