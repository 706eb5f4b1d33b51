"""Replacing a group of memories by one summary, and taking that back.

A summary links to its sources and does not supersede them: a superseded record could never be live again.
"""

import uuid
from dataclasses import dataclass, field

from memcli.errors import BadInput, Declined, notice
from memcli.record.carry_over import carried_over
from memcli.record.model import Json, Lifecycle, Record
from memcli.record.names import slug
from memcli.record.times import instant
from memcli.store import allowed_secrets, lookup
from memcli.store.change import Change
from memcli.store.lookup import numbered
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep import clusters, llm, llm_prompts, proposals, summaries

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


def plans(workspace: Workspace, *, use_llm: bool = True) -> list[Plan]:
    workspace.refresh()
    endpoint = llm.configured(workspace) if use_llm else None
    # A group that is live though it has a summary was taken apart on purpose.
    undone = {frozenset(_source_ids(e.record)) for e in workspace.entries("instr(json, ?)", [_SOURCE])}
    found = []
    for group in clusters.groups(workspace):
        if {entry.record.id for entry in group} in undone:
            continue
        masker = allowed_secrets.masker_for(group[0].store)
        texts = [masker.text(_text_of(entry.record)) for entry in group]
        plan = Plan(group, clusters.topic(texts), summaries.summary(texts))
        found.append(plan)
        if endpoint and not group[0].store.is_private:
            try:
                _rewrite(plan, texts, endpoint)
            except Declined as error:
                workspace.reporter.warn(notice(plan.topic, f"{error}; the built-in summary is used"))
                endpoint = None if isinstance(error, llm.NoAnswer) else endpoint
    return found


def _text_of(record: Record) -> str:
    """An assumption must not read as a fact once it stands in a list."""
    labels = [record.kind.capitalize() * (record.kind in ("assumption", "failure")), record.title]
    return ": ".join([*filter(None, labels), record.body])


def _rewrite(plan: Plan, texts: list[str], endpoint: llm.Endpoint) -> None:
    advice = llm_prompts.advice(endpoint.ask(llm_prompts.CONSOLIDATE, llm_prompts.numbered(texts)), texts)
    masker = allowed_secrets.masker_for(plan.sources[0].store)
    keys = [entry.record.key for entry in plan.sources]
    plan.summary, plan.by_llm = masker.text(advice.summary), True
    plan.pairs = [(relation, keys[one], keys[other]) for relation, one, other in advice.pairs]
    plan.insights = [masker.text(insight) for insight in advice.insights]


def apply(workspace: Workspace, chosen: list[Plan]) -> list[Record]:
    """The summaries, in the order of their plans. Each store takes its own in one change."""
    summaries_of: dict[int, Record] = {}
    for store in dict.fromkeys(plan.sources[0].store for plan in chosen):
        with workspace.changing(store):
            change = Change("consolidate")
            taken = {entry.record.key for entry in workspace.entries("key GLOB 'summary*'")}
            for at, plan in enumerate(chosen):
                if plan.sources[0].store is store:
                    _require_unchanged(workspace, plan)
                    taken.add(
                        key := next(
                            key for key in numbered(slug(f"summary {plan.topic}")) if key not in taken
                        )
                    )
                    summaries_of[at] = _summary(workspace, plan, key)
                    change.put(summaries_of[at]).archive.update(plan.ids)
            workspace.commit(store, change)
    records = [summaries_of[at] for at in range(len(chosen))]
    insights = [
        proposals.Proposal(
            text, "lesson", record.key, [record.id, *plan.ids], private=plan.sources[0].store.is_private
        )
        for plan, record in zip(chosen, records, strict=True)
        for text in plan.insights
    ]
    if insights:
        proposals.add(workspace, insights)
    return records


def _require_unchanged(workspace: Workspace, plan: Plan) -> None:
    found = workspace.having("id", plan.ids, plan.sources[0].store)
    now = {entry.record.id: entry.record for entry in found if entry.state == "live"}
    if any(now.get(entry.record.id) != entry.record for entry in plan.sources):
        raise Declined(f"the memories about {plan.topic} changed meanwhile", "Run the command again.")


def _summary(workspace: Workspace, plan: Plan, key: str) -> Record:
    return Record(
        id=str(uuid.uuid4()),
        address=plan.sources[0].record.address,
        key=key,
        kind="summary",
        written_by=workspace.writer,
        lifecycle=Lifecycle(None, "write"),
        attributes={"mem.created_at": instant(workspace.now), **_attributes(plan)},
        body=plan.summary,
    )


def _attributes(plan: Plan) -> Json:
    records = [entry.record for entry in plan.sources]
    importance = max(record.importance for record in records)
    found = {
        "mem.importance": importance != 0.5 and importance,
        **carried_over(records),
        "mem.links": [{"to": record.id, "type": _SOURCE} for record in records],
    }
    return {name: value for name, value in found.items() if value}


def _source_ids(record: Record) -> list[str]:
    return [link["to"] for link in record.links if link.get("type") == _SOURCE]


def undo(workspace: Workspace, reference: str) -> list[Entry]:
    """Archive a summary, and give its sources, which are live again."""
    states = ("live", "expired", "elsewhere", "archived")
    with lookup.locked(workspace, reference, states) as summary:
        store = summary.store
        if not (ids := _source_ids(summary.record)):
            raise BadInput(f"{summary.record.key} is not a summary that `mem consolidate` wrote")
        archived = {e.record.id for e in workspace.having("id", ids, store) if e.state == "archived"}
        retired = set() if summary.state == "archived" else {summary.record.id}
        workspace.commit(store, Change("restore", archive=retired, restore=archived))
        workspace.refresh()
        sources = [entry for entry in workspace.having("id", ids, store) if entry.state == "live"]
        # Only a person knows which source a symptom is for that the summary gained later.
        for symptom in summary.record.symptoms:
            if all(symptom not in entry.record.symptoms for entry in sources):
                told = f"no source has its symptom {symptom!r}; `mem edit` can give it to one"
                workspace.reporter.warn(notice(summary.record.key, told))
        return sources
