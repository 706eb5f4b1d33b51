"""How much fits in a budget of tokens."""

import json
from collections.abc import Callable, Iterable
from typing import TypeVar

from memcli.record.model import Json

Item = TypeVar("Item")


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


def page_within(results: list[Json], budget: int) -> list[Json]:
    """A page is never empty: a first result that is too large has its body cut, and says so."""
    page: list[Json] = []
    for result in results:
        cost = tokens_in(json.dumps(result, ensure_ascii=False))
        if cost > budget:
            if not page:
                body = result["record"]["body"].encode()
                kept = body[: max(len(body) - (cost - budget) * 3 - 30, 0)].decode(errors="ignore")
                page.append({**result, "record": {**result["record"], "body": kept}, "truncated": True})
            break
        page.append(result)
        budget -= cost
    return page
