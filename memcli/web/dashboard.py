"""What the dashboard shows. Looking is not recalling, so nothing here logs a read or a search.

These routes change with the pages, so they are no part of the API.
"""

from typing import TypeVar

from memcli.formats.rules import Rule
from memcli.operations import audit, form
from memcli.operations.connection import Connection
from memcli.operations.possible import ON_A_CARD, Possible
from memcli.operations.read import filter_of
from memcli.record.kinds import KINDS
from memcli.record.model import Json
from memcli.record.names import caseless
from memcli.search import graph, recall_log, search, snippets
from memcli.search.query import while_typing
from memcli.store import lookup, origins, versions
from memcli.store.decay import Health
from memcli.store.filters import Filter, several
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup import distinct, whole_store
from memcli.upkeep.dedup.whole_store import Group
from memcli.web import dashboard_cache, rendering
from memcli.web.api import filters_in
from memcli.web.endpoints import COUNT, FLAG, TEXT, TEXTS, Endpoint

Item = TypeVar("Item")
PAGE_SIZE = 24
_CARD_CHARACTERS = 400
_MOST_HITS = 5 * PAGE_SIZE
_DAYS_AHEAD = 60
_MOST_NAMED = 4  # of the memories that one event touched


def state(connection: Connection, given: Json) -> Json:
    """A revision that changes when the memory does, and what there is to filter by."""
    with connection.workspace() as workspace:
        now = dashboard_cache.current(workspace)
        return {
            "revision": now.revision,
            "repo": workspace.found_root and workspace.address().value,
            "facets": now.facets,
            "kinds": list(KINDS),
            "pools": [store.name for store in workspace.stores if store.is_pool],
        }


def memories(connection: Connection, given: Json) -> Json:
    """A page of cards, newest or best first, and how many that pass the filters are in each band."""
    with connection.workspace() as workspace:
        now, wanted, band = (
            dashboard_cache.current(workspace),
            filter_of(workspace, **filters_in(given)),
            given.get("band"),
        )
        passing = [
            entry
            for entry in now.bands
            if given.get("store") in (None, entry.store.name) and wanted.matches(entry.record)
        ]
        shown = [e for e in passing if (now.bands[e] == band if band else e.state == "live")]
        terms: set[str] = set()
        if query := given.get("query", "").strip():
            if band == "archived":  # search leaves these out
                shown = [entry for entry in shown if _holds_words(entry, query)]
            else:
                shown, terms = _found(workspace, query, wanted, shown)
        health, possible = Health(workspace), Possible(workspace)
        page, paging = _paged(shown, given)
        return {
            "results": [_card(health, entry, terms) | _offers(possible, entry, ON_A_CARD) for entry in page],
            "counts": now.counts(passing),
            **paging,
        }


def memory(connection: Connection, given: Json) -> Json:
    """One memory in any state, with its history and its decay curve."""
    with connection.workspace() as workspace:
        steps = versions.steps(workspace, given["id"])
        entry, health = lookup.winner(workspace, given["id"], any_state=True), Health(workspace)
        return {
            **_card(health, entry),
            "record": entry.record.to_json(),
            "html": rendering.as_html(entry.record.body, entry.record.content_type),
            "tags": entry.record.strings("mem.tags"),
            "paths": entry.record.paths,
            "importance": entry.record.importance,
            **_offers(Possible(workspace), entry),
            "fields": form.fields_of(entry.record),
            "home": _home(entry),
            "recalls": recall_log.of_memory(workspace, {step.id for step in steps}),
            "history": [step.to_json() for step in reversed(steps)],
            "decay": _decay(health, entry),
        }


def review(connection: Connection, given: Json) -> Json:
    """A page of the memories whose cited code has changed, and of the groups that `mem dedup` lists."""
    with connection.workspace() as workspace:
        workspace.refresh()
        health = Health(workspace)
        items: list[Entry | Group] = [
            *health.stale_entries(),
            *whole_store.groups_of(whole_store.find(workspace)),
        ]
        page, paging = _paged(items, given)
        return {"results": [_problem(health, item) for item in page], **paging}


def _problem(health: Health, item: Entry | Group) -> Json:
    if isinstance(item, Entry):
        return {"problem": "stale", "memories": [_card(health, item)]}
    cards = [
        _card(health, one.entry)
        | {"mark": one.mark, "is_part": one.is_part, "place": one.origin and str(one.origin)}
        | ({"text": one.to_json()["text"]} if one.is_part else {})
        for one in item.members
    ]
    texts = [one.to_json()["text"] if one.is_part else one.entry.record.body.strip() for one in item.members]
    for card, difference in zip(cards, rendering.differences(texts), strict=True):
        card["difference"] = difference
    return {"problem": item.relation, "memories": cards, "may_differ": not item.shares_a_key}


def differ(connection: Connection, given: Json) -> Json:
    """Remember that these are no repeats, or with `undo` forget it."""
    with connection.workspace() as workspace:
        workspace.refresh()
        members = whole_store.named(workspace, list(several(given["marks"])))
        distinct.remember(workspace, members, differ=not given.get("undo"))
        return {}


def recalls(connection: Connection, given: Json) -> Json:
    """The lessons that agents were given in this clone, and the failures that met none."""
    with connection.workspace() as workspace:
        workspace.refresh()
        return recall_log.summary(workspace)


def graph_page(connection: Connection, given: Json) -> Json:
    """The memories around one; or, with no centre, as many as fit, those with links first."""
    with connection.workspace() as workspace:
        live = dashboard_cache.current(workspace).live
        if centre := given.get("centre"):
            found = graph.grown_from(
                workspace, [lookup.winner(workspace, centre)], int(given.get("depth", 2))
            )
        else:
            # With too many to show, leave room for what the first ones link to.
            room = graph.MOST_NODES if len(live) <= graph.MOST_NODES else graph.MOST_NODES // 2
            starts = sorted(live, key=lambda entry: not entry.record.links)[:room]
            found = graph.grown_from(workspace, starts, 1)._replace(truncated=len(live) > room)
        return {
            "nodes": [_named(node.entry) for node in found.nodes],
            "edges": [edge._asdict() for edge in found.edges],
            "truncated": found.truncated,
        }


def audit_page(connection: Connection, given: Json) -> Json:
    """A page of the repo's events, latest first, with the names of the memories that they touched."""
    with connection.workspace() as workspace:
        page, paging = _paged(audit.log(workspace, workspace.repo, audit.LogFilter()), given)
        results = []
        for event in page:
            ids = [touch["id"] for touch in event["records"]]
            entries = workspace.having("id", ids[:_MOST_NAMED], workspace.repo)
            results.append(
                {name: event[name] for name in ("hash", "time", "actor", "source", "operation")}
                | {"touched": len(ids), "memories": [_named(e) for e in entries if e.state != "erased"]}
            )
        return {"results": results, **paging}


def _paged(items: list[Item], given: Json) -> tuple[list[Item], Json]:
    """An offset past the end, as archiving a page's last card leaves it, gives the last page."""
    offset = min(int(given.get("offset", 0)), max(len(items) - 1, 0) // PAGE_SIZE * PAGE_SIZE)
    return items[offset : offset + PAGE_SIZE], {"total": len(items), "offset": offset, "page_size": PAGE_SIZE}


def _found(
    workspace: Workspace, query: str, wanted: Filter, among: list[Entry]
) -> tuple[list[Entry], set[str]]:
    """The best of these entries for a query, and the terms that matched."""
    places = {(entry.store, entry.row) for entry in among}
    wanted = wanted._replace(ids=frozenset(entry.record.id for entry in among))
    result = search.find(workspace, while_typing(query), wanted, _MOST_HITS)
    return [entry for entry in result.entries if (entry.store, entry.row) in places], result.terms


def _holds_words(entry: Entry, query: str) -> bool:
    text = caseless(f"{entry.record.key} {entry.record.title} {entry.record.body}")
    return all(word in text for word in caseless(query).split())


def _named(entry: Entry) -> Json:
    record = entry.record
    return {"id": record.id, "key": record.key, "name": record.title or record.key, "kind": record.kind}


def _card(health: Health, entry: Entry, terms: set[str] | None = None) -> Json:
    record, text = entry.record, entry.record.body.strip()
    heading, _, rest = text.partition("\n")
    if heading.startswith("#") and heading.lstrip("# ") == record.title and rest:
        text = rest.strip()
    if len(text) > _CARD_CHARACTERS:
        text = snippets.around(text, terms) if terms else f"{text[:_CARD_CHARACTERS]}…"
    return {
        **_named(entry),
        "text": text,
        "html": rendering.as_html(text, record.content_type),
        "symptoms": record.symptoms,
        "writer": record.written_by.name,
        "place": entry.path if entry.in_place else None,
        "written": record.written or None,
        "store": entry.store.name,
        "state": entry.state,
        "pinned": record.pinned,
        "strength": round(health.strength(entry), 4),
        "band": health.band(entry) if entry.state == "live" else entry.state,
        "stale": health.stale(entry),
    }


def _offers(possible: Possible, entry: Entry, among: tuple[str, ...] | None = None) -> Json:
    found = possible.obstacles(entry, among)
    return {
        "actions": [action for action, obstacle in found.items() if not obstacle],
        "obstacles": [
            obstacle[0].upper() + obstacle[1:] for obstacle in dict.fromkeys(found.values()) if obstacle
        ],
    }


def _home(entry: Entry) -> str:
    origin = origins.origin_of(entry, Rule(0, entry.record.body)) if entry.in_place else None
    return str(origin or entry.path)


def _decay(health: Health, entry: Entry) -> Json | None:
    """Strength by active day from now: back to the last recall, and ahead as if none followed."""
    if not health.rates.per_day(entry.record.kind) or entry.record.symptoms:
        return None
    days = range(-min(health.days_since_recall(entry), _DAYS_AHEAD), _DAYS_AHEAD + 1)
    return {
        "points": [[day, round(health.strength(entry, day), 4)] for day in days],
        "archive_below": health.rates.archive_below,
    }


_PAGE = {"offset": COUNT}
_FILTERS = {
    **dict.fromkeys(("query", "kind", "writer", "store"), TEXT),
    "band": {**TEXT, "enum": list(dashboard_cache.BANDS)},
}
ENDPOINTS = [
    Endpoint("GET", "/dashboard/state", "admin", state),
    Endpoint("GET", "/dashboard/memories", "admin", memories, _FILTERS | _PAGE),
    Endpoint("GET", "/dashboard/memory", "admin", memory, {"id": TEXT}, ("id",)),
    Endpoint("GET", "/dashboard/review", "admin", review, _PAGE),
    Endpoint("POST", "/dashboard/differ", "admin", differ, {"marks": TEXTS, "undo": FLAG}, ("marks",)),
    Endpoint("GET", "/dashboard/recalls", "admin", recalls),
    Endpoint("GET", "/dashboard/graph", "admin", graph_page, {"centre": TEXT, "depth": COUNT}),
    Endpoint("GET", "/dashboard/audit", "admin", audit_page, _PAGE),
]
