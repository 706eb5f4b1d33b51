"""The shapes of the tools' results. Each may hold more than it names here."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Memory(_Open):
    record: dict[str, Any]
    store: str
    strength: float
    stale: bool


class Written(_Open):
    record: dict[str, Any]
    outcome: Literal["created", "updated", "superseded", "duplicate"]
    conflicts: list[str]
    related: list[dict[str, Any]]


class Hit(Memory):
    score: float


class Listed(_Open):
    results: list[Memory]
    total: int
    next_cursor: str | None


class Hits(_Open):
    results: list[Hit]
    next_offset: int | None


class Briefing(_Open):
    text: str
    left_out: int
