"""Whether the best hits apply, or are only the nearest that the store has."""

import math
import re

from memcli.failures.verdicts import OUTCOME_WORDS
from memcli.search.ranking import Ranking
from memcli.search.search import Found

_OWN_SIGNALS = ("words", "coverage", "opening", "together", "phrase")
_NEAR_THE_BEST = 0.65
_LEAST_ODDS = -0.1
_KNOWS_ITS_WORDS = 40  # memories


def applying(found: list[Found], ranking: Ranking, question: str) -> list[tuple[float, Found]]:
    """Each with its log-odds of being right."""
    scored = sorted(((_own_score(one, ranking), one) for one in found), key=lambda it: -it[0])
    if not scored or not _shares_enough(scored[0][1], ranking, question):
        return []
    best, hit = scored[0]
    third = scored[2][0] if len(scored) > 2 else 0.0
    if (odds := log_odds(hit, best, third, ranking)) < _LEAST_ODDS:
        return []
    return [(odds - best + score, one) for score, one in scored if score >= _NEAR_THE_BEST * best]


def log_odds(hit: Found, score: float, third: float, ranking: Ranking) -> float:
    """A logistic fit: docs/reference/benchmarks.md has the method."""
    # How many of the store's rarest words the query's matches are worth, counting those that stand close together.
    rare_words = sum(word.weight for word in ranking.words) / ranking.keywords.rarity(1)
    evidence = hit.candidate.signals["together"] * rare_words
    length = len(hit.rule.text.split())  # a long text holds a few of any query's words
    return (
        1.48
        + 0.74 * score
        + 1.11 * (score - third)
        + 1.9 * math.log(evidence + 0.2)
        - 0.78 * math.log(length + 5)
        - 3.8 / sum(hit.candidate.held)
    )


def shared_words(hit: Found, ranking: Ranking) -> list[str]:
    return [word.text for word, held in zip(ranking.words, hit.candidate.held, strict=True) if held]


def _shares_enough(hit: Found, ranking: Ranking, question: str) -> bool:
    """Two words, or one that is written as a name or a code. In a small store even "error" and "test" seem rare."""
    shared = [word for word in shared_words(hit, ranking) if not word.isdigit()]
    plain = {word.lower() for word in re.findall(r"\b[A-Za-z][a-z]*\b", question)}
    is_small = ranking.keywords.size < _KNOWS_ITS_WORDS
    telling = [word for word in shared if not (is_small and word in OUTCOME_WORDS)]
    return len(telling) > 1 or not plain.issuperset(telling)


def _own_score(found: Found, ranking: Ranking) -> float:
    return sum(getattr(ranking.weights, name) * found.candidate.signals[name] for name in _OWN_SIGNALS)
