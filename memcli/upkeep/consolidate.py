"""Replacing a pile of memories by one summary, and taking that back.

A summary links to its sources and does not supersede them: a superseded record could never be live again.
"""

import uuid
from dataclasses import dataclass, field

from memcli.errors import BadInput, Declined, notice
from memcli.record.model import Json, Lifecycle, Record
from memcli.record.names import slug
from memcli.record.times import instant
from memcli.store import allowed_secrets, lookup
from memcli.store.lookup import numbered
from memcli.store.memory_store import Change
from memcli.store.workspace import Catalog, Entry
from memcli.upkeep import clusters, llm, llm_prompts, proposals, related_groups, summaries

_SOURCE = "summarises"


@dataclass
class Plan:
    sources: list[Entry]
    topic: str
    summary: str
    by_llm: bool = False
    pairs: list[tuple[str, str, str]] = field(default_factory=list)  # a relation, and two keys
    insights: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return [entry.record.id for entry in self.sources]


def plans(catalog: Catalog, *, use_llm: bool = True) -> list[Plan]:
    catalog.refresh()
    endpoint = llm.configured(catalog) if use_llm else None
    # A pile that is live though it has a summary was taken apart on purpose.
    undone = {frozenset(_source_ids(e.record)) for e in catalog.entries("instr(json, ?)", [_SOURCE])}
    found = []
    for pile in related_groups.piles(catalog):
        if {entry.record.id for entry in pile} in undone:
            continue
        scrubber = allowed_secrets.scrubber_for(pile[0].shelf)
        texts = [scrubber.text(_text_of(entry.record)) for entry in pile]
        plan = Plan(pile, clusters.topic(texts), summaries.summary(texts))
        found.append(plan)
        if endpoint and not pile[0].shelf.is_private:
            try:
                _rewrite(plan, texts, endpoint)
            except Declined as error:
                catalog.reporter.warn(notice(plan.topic, f"{error}; the built-in summary is used"))
                endpoint = None if isinstance(error, llm.NoAnswer) else endpoint
    return found


def _text_of(record: Record) -> str:
    """An assumption must not read as a fact once it stands in a list."""
    labels = [record.kind.capitalize() * (record.kind in ("assumption", "failure")), record.title]
    return ": ".join([*filter(None, labels), record.body])


def _rewrite(plan: Plan, texts: list[str], endpoint: llm.Endpoint) -> None:
    if sum(map(len, texts)) > llm.LONGEST_INPUT:
        raise Declined("these memories are too long to send to the LLM")
    advice = llm_prompts.advice(endpoint.ask(llm_prompts.CONSOLIDATE, llm_prompts.numbered(texts)), texts)
    scrubber = allowed_secrets.scrubber_for(plan.sources[0].shelf)
    keys = [entry.record.key for entry in plan.sources]
    plan.summary, plan.by_llm = scrubber.text(advice.summary), True
    plan.pairs = [(relation, keys[one], keys[other]) for relation, one, other in advice.pairs]
    plan.insights = [scrubber.text(insight) for insight in advice.insights]


def apply(catalog: Catalog, chosen: list[Plan]) -> list[Record]:
    """The summaries, in the order of their plans. Each store takes its own in one change."""
    summaries_of: dict[int, Record] = {}
    for shelf in dict.fromkeys(plan.sources[0].shelf for plan in chosen):
        with catalog.changing(shelf):
            change = Change("consolidate")
            taken = {entry.record.key for entry in catalog.entries("key GLOB 'summary*'")}
            for at, plan in enumerate(chosen):
                if plan.sources[0].shelf is shelf:
                    _require_unchanged(catalog, plan)
                    taken.add(
                        key := next(
                            key for key in numbered(slug(f"summary {plan.topic}")) if key not in taken
                        )
                    )
                    summaries_of[at] = _summary(catalog, plan, key)
                    change.put(summaries_of[at]).archive.update(plan.ids)
            catalog.commit(shelf, change)
    records = [summaries_of[at] for at in range(len(chosen))]
    insights = [
        proposals.Proposal(text, "lesson", record.key, [record.id, *plan.ids])
        for plan, record in zip(chosen, records, strict=True)
        for text in plan.insights
    ]
    if insights:
        proposals.add(catalog, insights)
    return records


def _require_unchanged(catalog: Catalog, plan: Plan) -> None:
    found = catalog.having("id", plan.ids, plan.sources[0].shelf)
    now = {entry.record.id: entry.record for entry in found if entry.state == "live"}
    if any(now.get(entry.record.id) != entry.record for entry in plan.sources):
        raise Declined(f"the memories about {plan.topic} changed meanwhile", "Run the command again.")


def _summary(catalog: Catalog, plan: Plan, key: str) -> Record:
    return Record(
        id=str(uuid.uuid4()),
        address=plan.sources[0].record.address,
        key=key,
        kind="summary",
        written_by=catalog.writer,
        lifecycle=Lifecycle(None, "write"),
        attributes={"mem.created_at": instant(catalog.now), **_attributes(plan)},
        body=plan.summary,
    )


def _attributes(plan: Plan) -> Json:
    records = [entry.record for entry in plan.sources]
    importance = max(record.importance for record in records)
    is_scoped = all(record.paths for record in records)
    found = {
        "mem.importance": importance != 0.5 and importance,
        "mem.tags": sorted({tag for record in records for tag in record.strings("mem.tags")}),
        "mem.paths": is_scoped and sorted({path for record in records for path in record.paths}),
        "mem.links": [{"to": record.id, "type": _SOURCE} for record in records],
    }
    return {name: value for name, value in found.items() if value}


def _source_ids(record: Record) -> list[str]:
    return [link["to"] for link in record.links if link.get("type") == _SOURCE]


def undo(catalog: Catalog, reference: str) -> list[Entry]:
    """Archive a summary, and give its sources, which are live again."""
    states = ("live", "expired", "elsewhere", "archived")
    catalog.refresh()
    shelf = lookup.only(catalog, reference, states).shelf
    with catalog.changing(shelf):
        summary = lookup.only(catalog, reference, states)
        if not (ids := _source_ids(summary.record)):
            raise BadInput(f"{summary.record.key} is not a summary that `mem consolidate` wrote")
        archived = {e.record.id for e in catalog.having("id", ids, shelf) if e.state == "archived"}
        retired = set() if summary.state == "archived" else {summary.record.id}
        catalog.commit(shelf, Change("restore", archive=retired, restore=archived))
        catalog.refresh()
        return [entry for entry in catalog.having("id", ids, shelf) if entry.state == "live"]
