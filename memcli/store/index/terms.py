"""What the postings say about terms: how common each is, and which units and records hold the most of them."""

import json
from collections.abc import Iterable

from memcli.store.index.database import Index
from memcli.store.index.postings import row_and_rule
from memcli.store.index.rows import IN_LIST


def any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in sorted(terms)) or '""'


def totals(index: Index) -> tuple[int, float]:
    """How many units there are, and how many terms they have together."""
    return next(iter(index.query("SELECT * FROM totals")), (0, 0.0))


def frequencies(index: Index, terms: Iterable[str]) -> dict[str, int]:
    """How many units hold each term. One that none holds is left out."""
    return dict(
        index.query(f"SELECT term, doc FROM vocabulary WHERE term {IN_LIST}", [json.dumps(list(terms))])
    )


def best_units(index: Index, terms: Iterable[str], limit: int) -> list[int]:
    """Of records in any state, by BM25."""
    sql = """SELECT rowid FROM postings WHERE postings MATCH ?
             ORDER BY bm25(postings, 2.0, 1.0, 1.0), rowid DESC LIMIT ?"""
    return [unit for (unit,) in index.query(sql, [any_of(terms), limit])]


def best_rows(index: Index, terms: Iterable[str], limit: int) -> list[int]:
    return list(dict.fromkeys(row_and_rule(unit)[0] for unit in best_units(index, terms, limit)))
