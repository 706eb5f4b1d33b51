"""How much fits in a budget of tokens."""

import json
from collections.abc import Callable, Iterable
from typing import TypeVar

from memcli.record.model import Json

Item = TypeVar("Item")
_OPENING = 200


def tokens_in(text: str) -> int:
    """An estimate on the high side: three bytes a token."""
    return len(text.encode(errors="replace")) // 3 + 4


def within(items: Iterable[Item], text_of: Callable[[Item], str], budget: int) -> list[Item]:
    """The items, in order, that fit in so many tokens. One that is too large leaves its room to the next."""
    kept = []
    for item in items:
        if (cost := tokens_in(text_of(item))) <= budget:
            kept.append(item)
            budget -= cost
    return kept


def page_of_hits(hits: list[Json], budget: int) -> list[Json]:
    """A long memory comes with its snippet. Its body gives way, if other hits would not fit beside it."""
    long = [len(hit["record"]["body"]) > len(hit["snippet"]) + _OPENING for hit in hits]
    whole = [hit if is_long else hit | {"snippet": ""} for hit, is_long in zip(hits, long, strict=True)]
    if sum(map(_cost, whole)) <= budget:
        return whole
    cut = (_cut(hit, _OPENING) if is_long else hit for hit, is_long in zip(whole, long, strict=True))
    return page_within(list(cut), budget)


def page_within(results: list[Json], budget: int) -> list[Json]:
    """A page is never empty: a first result that is too large has its body cut, and says so."""
    page: list[Json] = []
    for result in results:
        cost = _cost(result)
        if cost > budget:
            if not page:
                page.append(_cut(result, len(result["record"]["body"].encode()) - (cost - budget) * 3 - 30))
            break
        page.append(result)
        budget -= cost
    return page


def _cost(result: Json) -> int:
    return tokens_in(json.dumps(result, ensure_ascii=False))


def _cut(result: Json, size: int) -> Json:
    kept = result["record"]["body"].encode()[: max(size, 0)].decode(errors="ignore")
    return {**result, "record": {**result["record"], "body": kept}, "truncated": True}
