"""The evidence for a hit, and how much each kind of it counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memcli.formats.rules import Rule, rules_of
from memcli.record.model import Record


class Weights(NamedTuple):
    """Every signal runs from 0 to 1. A word counts by its rarity."""

    words: float  # BM25
    coverage: float  # how much of the query it holds
    opening: float  # how much of it in its title and first lines
    together: float  # how much of it within a few lines
    phrase: float  # words of the query side by side
    passage: float  # the meaning of its nearest passage
    reworded: float  # the meaning of the whole, as far as no memory has the query's own words
    named: float  # the query holds its title or key
    linked: float  # a top hit links to it or mentions it
    substance: float  # it is not a bare heading, a mere remark or a question
    subject: float  # an event opens with a word of the query
    context: float  # how much of the rest of the query an event's neighbours hold
    thread: float  # the same for its whole thread
    path: float = 0.3  # it is about the current folder
    strength: float = 0.02  # breaks near-ties only


# Fitted for each kind of model: see docs/reference/benchmarks.md.
WEIGHTS = {
    "keywords": Weights(1.43, 0.76, 0.61, 0.84, 0.81, 0.0, 0.0, 1.13, 1.26, 0.78, 0.65, 1.25, 0.85),
    "static": Weights(1.14, 0.62, 0.34, 0.58, 0.61, 0.57, 0.81, 1.01, 1.11, 0.98, 0.64, 1.12, 0.74),
    "deep": Weights(1.14, 0.62, 0.34, 0.58, 0.61, 0.9, 1.4, 1.01, 1.11, 0.98, 0.64, 1.12, 0.74),
}


@dataclass(eq=False, repr=False)
class Candidate:
    record: Record
    rule_number: int
    is_in_text: bool  # a word of the query stands in its own text, and not just in the title
    held: list[float]  # for each word of the query, whether it holds it
    signals: dict[str, float]
    via: str = ""  # the key of the hit that brought it in, if the query did not
    is_relevant: bool = False  # on its own evidence

    @cached_property
    def rule(self) -> Rule:
        rules = rules_of(self.record)
        return rules[min(self.rule_number, len(rules) - 1)]

    def score(self, weights: Weights) -> float:
        return sum(getattr(weights, name) * value for name, value in self.signals.items())

    def raise_to(self, name: str, value: float) -> None:
        if value > self.signals.get(name, 0):
            self.signals[name] = value

    def came_by(self, other: "Candidate") -> None:
        self.via = "" if self.is_relevant else self.via or other.record.key
