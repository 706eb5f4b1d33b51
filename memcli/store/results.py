"""What the operations return: a record, with computed values beside it."""

from dataclasses import dataclass, field, fields
from typing import Literal

from memcli.record.model import Json, Record

Outcome = Literal["created", "updated", "superseded", "duplicate"]


@dataclass(frozen=True)
class Result:
    record: Record

    def to_json(self) -> Json:
        beside = {item.name: getattr(self, item.name) for item in fields(self)}
        return {**beside, "record": self.record.to_json(), "version": self.record.version or 1}


@dataclass(frozen=True)
class Written(Result):
    outcome: Outcome
    conflicts: list[str] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)  # the kinds of secret
    similar: list[str] = field(default_factory=list)  # ids, like `conflicts`
    corroborated_by: list[str] = field(default_factory=list)  # other writers who repeated it
    stands_in: str = ""  # FILE:LINE of the rule that says it already
    related: list[Json] = field(default_factory=list)  # those of `conflicts` and `similar`, with their texts


@dataclass(frozen=True, kw_only=True)
class Placed(Result):
    """A result that may stand in an agent file or a lesson file."""

    path: str | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or ""


@dataclass(frozen=True)
class Hit(Placed):
    score: float
    store: str
    strength: float
    stale: bool
    snippet: str
    via: str | None  # the key of the hit that brought this one in, if the query did not
    why: dict[str, float]  # the parts of the score
