"""The part of the index that search reads: terms, the words behind them, names, links, symptoms and vectors.

What is matched is a unit: one rule of an imported section, or else a whole record.
"""

import re
import sqlite3
import time

from memcli.formats.rules import MOST_RULES, rules_of
from memcli.record.model import Record
from memcli.record.names import canonical
from memcli.store.index import analysis

VERSION = 4
SCHEMA = """
CREATE VIRTUAL TABLE postings USING fts5 (label, body, extra, tokenize = 'ascii');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (postings, row);
CREATE TABLE lengths (unit INTEGER PRIMARY KEY, terms INTEGER);
CREATE TABLE totals (units INTEGER, terms REAL);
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
CREATE TABLE symptoms (row INTEGER, anchor TEXT, words TEXT, symptom TEXT);
CREATE INDEX symptoms_row ON symptoms (row);
CREATE INDEX symptoms_anchor ON symptoms (anchor);
CREATE TABLE unread (row INTEGER PRIMARY KEY);
CREATE TABLE vectors (unit INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE passages (unit INTEGER PRIMARY KEY, vectors BLOB)
"""
_MONTHS = "january february march april may june july august september october november december"


def unit_of(row: int, rule: int = 0) -> int:
    return row * MOST_RULES + rule


def row_and_rule(unit: int) -> tuple[int, int]:
    return divmod(unit, MOST_RULES)


def label(record: Record) -> str:
    """The words that say what a record is about."""
    listed = [*record.strings("mem.tags"), *record.strings("mem.symptoms")]
    return " ".join([record.title or record.key, record.text("mem.description"), *listed])


def thread_of(record: Record) -> str | None:
    """The lines of a graph and the entries of a journal stand in no meaningful order, so they are not neighbours."""
    has_place = "mem.thread" in record.attributes and "mem.position" in record.attributes
    if not has_place or record.kind == "entity" or record.text("mem.origin") == "lessons":
        return None
    return record.text("mem.outside") + record.text("mem.thread")


def opening_of(name: str) -> str:
    """A name's first two words, by which it is looked up."""
    return " ".join(name.split(" ", 2)[:2])


def remove(db: sqlite3.Connection, rows: list[int]) -> None:
    spans = [(unit_of(row), unit_of(row + 1) - 1) for row in rows]
    for table in ("postings", "lengths", "vectors", "passages"):
        db.executemany(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", spans)
    for table in ("threads", "names", "links", "symptoms", "unread"):
        db.executemany(f"DELETE FROM {table} WHERE row = ?", [(row,) for row in rows])


class Writer:
    """Adds records within one transaction, and each new word once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._terms: dict[str, dict[str, str]] = {}

    def add(self, row: int, record: Record) -> None:
        db = self._db
        about, context = analysis.tokens(label(record)), _context(record)
        texts = [analysis.tokens(_unescaped(record, rule.text)) for rule in rules_of(record)]
        language = analysis.language_of(
            [part for text in texts for token in text[:200] for part in token.parts]
        )
        for number, text in enumerate(texts):
            columns = [[part for token in found for part in token.parts] for found in (about, text)]
            columns.append([word for token in (*about, *text) for word in token.extras] + context)
            self._add_unit(unit_of(row, number), columns, language)
        db.execute("INSERT INTO unread VALUES (?)", [row])
        if (thread := thread_of(record)) is not None:
            db.execute("INSERT INTO threads VALUES (?, ?, ?)", [row, thread, record.position])
        for said, is_title in ((record.title, True), (record.key, False)):
            if name := said and analysis.name_of(said):
                db.execute("INSERT INTO names VALUES (?, ?, ?, ?)", [row, name, is_title, opening_of(name)])
        for link in record.links:
            fields = [row, canonical(link["to"]), str(link.get("type", ""))]
            db.execute("INSERT INTO links VALUES (?, ?, ?)", fields)
        for symptom in record.symptoms:
            from memcli.failures.symptoms import needed_words

            if words := needed_words(symptom):
                db.execute(
                    "INSERT INTO symptoms VALUES (?, ?, ?, ?)", [row, words[0], " ".join(words), symptom]
                )

    def _add_unit(self, unit: int, columns: list[list[str]], language: str) -> None:
        terms = self._terms.setdefault(language, {})
        for word in set().union(*columns).difference(terms):
            terms[word] = analysis.term(word, language)
        texts = [" ".join(map(terms.__getitem__, column)) for column in columns]
        self._db.execute(
            "INSERT INTO postings (rowid, label, body, extra) VALUES (?, ?, ?, ?)", [unit, *texts]
        )
        self._db.execute("INSERT INTO lengths VALUES (?, ?)", [unit, len(columns[0]) + len(columns[1])])

    def finish(self) -> None:
        for language, terms in self._terms.items():
            rows = sorted((analysis.folded(word), term, language) for word, term in terms.items())
            self._db.executemany("INSERT OR IGNORE INTO words VALUES (?, ?, ?)", rows)
            self._db.execute("INSERT OR IGNORE INTO languages VALUES (?)", [language])
        self._db.execute(
            "REPLACE INTO totals (rowid, units, terms) SELECT 1, count(*), total(terms) FROM lengths"
        )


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


def _unescaped(record: Record, text: str) -> str:
    """In JSON, the letter of an escaped line end would join the next word."""
    return re.sub(r"\\[\\nrt]", " ", text) if record.content_type == "application/json" else text
