"""What the dashboard shows. Looking is not recalling, so nothing here logs a read or a search.

These routes change with the pages, so they are no part of the API.
"""

from typing import TypeVar

from memcli.formats.rules import Rule
from memcli.operations import form
from memcli.operations.connection import Connection
from memcli.operations.possible import ON_A_CARD, Possible
from memcli.operations.read import filter_of
from memcli.record.kinds import KINDS
from memcli.record.model import Json
from memcli.record.names import caseless
from memcli.search import recall_log, search, snippets
from memcli.search.query import while_typing
from memcli.store import lookup, origins, versions
from memcli.store.decay import Health
from memcli.store.filters import Filter
from memcli.store.workspace import Entry, Workspace
from memcli.web import dashboard_cache, rendering
from memcli.web.api import filters_in
from memcli.web.endpoints import COUNT, TEXT, Endpoint

Item = TypeVar("Item")
PAGE_SIZE = 24
_CARD_CHARACTERS = 400
_MOST_HITS = 5 * PAGE_SIZE
_DAYS_AHEAD = 60


def state(connection: Connection, given: Json) -> Json:
    """A revision that changes when the memory does, and what there is to filter by."""
    with connection.workspace() as workspace:
        now = dashboard_cache.current(workspace)
        return {
            "revision": dashboard_cache.revision(workspace),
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
        page, paging = paged(shown, given)
        return {
            "results": [card(health, entry, terms) | _offers(possible, entry, ON_A_CARD) for entry in page],
            "counts": now.counts(passing),
            **paging,
        }


def memory(connection: Connection, given: Json) -> Json:
    """One memory in any state, with its history and its decay curve."""
    with connection.workspace() as workspace:
        steps = versions.steps(workspace, given["id"])
        entry, health = lookup.winner(workspace, given["id"], any_state=True), Health(workspace)
        return {
            **card(health, entry),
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


def paged(items: list[Item], given: Json) -> tuple[list[Item], Json]:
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


def named(entry: Entry) -> Json:
    record = entry.record
    return {"id": record.id, "key": record.key, "name": record.title or record.key, "kind": record.kind}


def card(health: Health, entry: Entry, terms: set[str] | None = None) -> Json:
    record, text = entry.record, entry.record.body.strip()
    heading, _, rest = text.partition("\n")
    if heading.startswith("#") and heading.lstrip("# ") == record.title and rest:
        text = rest.strip()
    if len(text) > _CARD_CHARACTERS:
        text = snippets.around(text, terms) if terms else f"{text[:_CARD_CHARACTERS]}…"
    return {
        **named(entry),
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
]
