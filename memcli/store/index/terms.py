"""What the postings say about terms: how common each is, and which records hold the most of them."""

import json
from collections.abc import Iterable

from memcli.store.index.database import IN_LIST, Index


def any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in sorted(terms)) or '""'


def frequencies(index: Index, terms: Iterable[str]) -> dict[str, int]:
    """How many texts hold each term. One that none holds is left out."""
    return dict(
        index.query(f"SELECT term, doc FROM vocabulary WHERE term {IN_LIST}", [json.dumps(list(terms))])
    )


def best_rows(index: Index, terms: Iterable[str], limit: int) -> list[int]:
    """Rows of records in any state, by BM25."""
    sql = "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rank, rowid DESC LIMIT ?"
    return [row for (row,) in index.query(sql, [any_of(terms), limit])]
