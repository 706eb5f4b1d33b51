"""`mem brief`: what an agent needs to know before it starts."""

from collections.abc import Callable
from dataclasses import dataclass, field

from memcli.disk import clone_state
from memcli.formats.rules import Rule, rules_of
from memcli.record.globs import covers
from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.record.times import DAY, timestamp
from memcli.report import excerpt
from memcli.search import cure, recall_log
from memcli.search.budget import tokens_in
from memcli.search.notes import list_item
from memcli.store.decay import Health
from memcli.store.filters import from_root
from memcli.store.memory_store import MemoryStore
from memcli.store.origins import origin_of
from memcli.store.workspace import Entry, Workspace

DEFAULT_BUDGET = 1500
_FIRST_BRIEFING_DAYS = 7
_GROUPS = {"decision": "Decisions", "status": "Statuses", "fact": "Facts", "event": "Events"}
_COMING_BACK = "Mistakes that keep being made here"
_MOST_COMING_BACK = 3
_SEEN = 12  # characters by which an event is remembered


@dataclass
class Briefing:
    sections: list[Json] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    unshown: set[str] = field(default_factory=set)  # the ids that did not fit

    @property
    def left_out(self) -> int:
        return len(self.unshown)

    @property
    def text(self) -> str:
        more = f"\n{self.left_out:,} more did not fit; search for what you need.\n" * bool(self.left_out)
        return "".join(self.lines).lstrip() + more


def brief(
    workspace: Workspace,
    *,
    path: str | None = None,
    since: float | None = None,
    budget: int = DEFAULT_BUDGET,
    everything_new: bool = False,
    is_known: Callable[[Entry], bool] = lambda _: False,
) -> Briefing:
    """`everything_new` is for a reader who has lost what earlier briefings said."""
    workspace.refresh()
    here = (
        from_root(workspace.found_root, path)
        if path
        else (workspace.start.relative_to(workspace.root).as_posix() if workspace.found_root else ".")
    )
    health = Health(workspace)
    marked = workspace.in_force(
        workspace.entries("instr(json, '\"mem.pinned\"') OR instr(json, '\"mem.paths\"')")
    )
    # Lessons that are read in place are recalled when they apply: a folder may have hundreds.
    scoped = [e for e in marked if here != "." and covers(e.record.paths, here) and not e.in_lesson_file]
    news = {store: _News(workspace, store, since, everything_new) for store in workspace.stores}
    changed = [e for one in news.values() for e in one.by_others()]
    changed.sort(key=lambda entry: -entry.record.written)
    groups = {
        "Pinned": sorted(
            (entry for entry in marked if entry.record.pinned),
            key=lambda e: (-e.record.importance, e.record.key),
        ),
        f"About {here}": sorted(
            scoped, key=lambda e: ("mem.origin" in e.record.attributes, -health.strength(e))
        ),
        **{
            title: [entry for entry in changed if entry.record.kind == kind]
            for kind, title in _GROUPS.items()
        },
        "Lessons and more": [entry for entry in changed if entry.record.kind not in (*_GROUPS, *DATA_KINDS)],
    }
    groups = {title: [e for e in entries if not is_known(e)] for title, entries in groups.items()}
    # These lead even if the reader has loaded them, since that has not been enough.
    groups = {_COMING_BACK: recall_log.coming_back(workspace, _MOST_COMING_BACK), **groups}
    briefing = _within(groups, health, budget)
    for one in news.values() if since is None else []:
        one.mark_seen(but=briefing.unshown)
    return briefing


def _within(groups: dict[str, list[Entry]], health: Health, budget: int) -> Briefing:
    """The first three groups come first. The others then take turns, so that events cannot crowd out the rest."""
    order = sorted(
        (
            (min(rank, 3), at, rank, title, entry)
            for rank, (title, entries) in enumerate(groups.items())
            for at, entry in enumerate(entries)
        ),
        key=lambda item: item[:3],
    )
    briefing, chosen, seen = Briefing(), dict[str, dict[Entry, list[str]]](), set[tuple[str, str]]()
    budget -= 20  # for the last line
    for *_, title, entry in order:
        if (entry.store.name, entry.record.id) in seen:
            continue
        seen.add((entry.store.name, entry.record.id))
        for rule in rules_of(entry.record):
            line = _line_for(entry, rule, health) if budget > 0 else ""
            cost = tokens_in(line) + (0 if title in chosen else tokens_in(title))
            if cost > budget:
                briefing.unshown.add(entry.record.id)
                break
            budget -= cost
            chosen.setdefault(title, {}).setdefault(entry, []).append(line)
    for title in (title for title in groups if title in chosen):
        briefing.sections.append({"title": title, "results": [health.described(e) for e in chosen[title]]})
        briefing.lines += [f"\n## {title}\n", *(line for lines in chosen[title].values() for line in lines)]
    return briefing


def _line_for(entry: Entry, rule: Rule, health: Health) -> str:
    record, stale = entry.record, health.stale(entry)
    marks = [
        str(origin_of(entry, rule) or record.key),
        record.written_by.name if record.created else "",
        "" if entry.store.name == "repo" else entry.store.name,
    ]
    marks += [f"STALE: {', '.join(stale)} changed or gone"] * bool(stale)
    about = excerpt(", ".join(filter(None, marks)), 300)
    title, text = cure.shown(record, rule, set())
    return list_item(f"{excerpt(title, 300)}: {text}" if title and rule.text == record.body else text, about)


class _News:
    """The events that a reader has not seen. Dates would not do: a pull brings changes older than its last briefing."""

    def __init__(
        self, workspace: Workspace, store: MemoryStore, since: float | None, everything_new: bool
    ) -> None:
        self._workspace, self._store, self._me = workspace, store, workspace.writer.name
        self._marker = f"{store.folder.checkout} {digest(self._me, 12)}"
        self._names = store.log.names()
        seen = None if since is not None or everything_new else self._seen()
        first_briefing = workspace.now - _FIRST_BRIEFING_DAYS * DAY
        self._start = 0.0 if seen is not None else first_briefing if since is None else since
        unseen = store.log.read({name for name in self._names if name[:_SEEN] not in (seen or ())})[0]
        self._events = {name: event for name, event in unseen.items() if timestamp(event.time) >= self._start}

    def by_others(self) -> list[Entry]:
        changers = {
            touch.id: event.actor.get("agent") or event.actor.get("person")
            for event in self._events.values()
            for touch in event.records
            if touch.before != touch.after
        }
        return [
            entry
            for entry in self._workspace.in_force(self._workspace.having("id", changers, self._store))
            if "mem.origin" not in entry.record.attributes
            and (changers[entry.record.id], entry.record.written_by.name) != (self._me, self._me)
            and not 0 < entry.record.written < self._start
        ]

    def mark_seen(self, but: set[str]) -> None:
        """A change that did not fit comes next time. A whole import would never fit, so it does not."""
        single = (item for item in self._events.items() if len(item[1].records) == 1)
        waiting = {name for name, event in single if event.records[0].id in but}
        seen = " ".join(name[:_SEEN] for name in self._names - waiting)
        with clone_state.opened(self._store.folder.state) as db:
            db.execute("REPLACE INTO briefings VALUES (?, ?)", [self._marker, seen])

    def _seen(self) -> set[str] | None:
        sql = "SELECT seen FROM briefings WHERE reader = ?"
        found = clone_state.query(self._store.folder.state, sql, [self._marker])
        return set(found[0][0].split()) if found else None
