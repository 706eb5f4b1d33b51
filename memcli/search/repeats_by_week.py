"""Whether lessons pay: how often failures came back each week, and whether a lesson was there by then."""

from collections import Counter
from functools import cache, partial

from memcli.disk import clone_state
from memcli.failures.past import Past
from memcli.record.model import Json
from memcli.record.times import DAY, instant
from memcli.search import by_symptom
from memcli.store.workspace import Workspace

_WEEKS = 12
_WEEK = 7 * DAY
_FIRST_MONDAY = 4 * DAY


def counted(workspace: Workspace) -> list[Json]:
    """The oldest first. A week starts on Monday, in UTC."""
    this_week = _monday(workspace.now)
    weeks = range(this_week - (_WEEKS - 1) * _WEEK, this_week + 1, _WEEK)
    returns = []
    if workspace.found_root and clone_state.exists(workspace.repo.folder.state):
        with clone_state.opened(workspace.repo.folder.state) as db:
            returns = Past(db).returns(since=weeks[0])
    taught = cache(partial(_first_taught, workspace))
    counts = Counter((_monday(when), taught(line) <= when) for line, when in returns)
    return [
        {"week": instant(week)[:10], "with_lesson": counts[week, True], "without": counts[week, False]}
        for week in weeks
    ]


def _monday(when: float) -> int:
    return int(when - (when - _FIRST_MONDAY) % _WEEK)


def _first_taught(workspace: Workspace, line: str) -> float:
    """A lesson dates from its key's first record, or else, as in a lesson file, from its first recall."""
    keys = {match.entry.record.key for match in by_symptom.matches(workspace, line)}
    dates = []
    for entry in workspace.having("key", keys):
        sql = "SELECT time FROM recalls WHERE id = ? ORDER BY time LIMIT 1"
        if entry.record.created:
            dates.append(int(entry.record.created))
        else:
            dates += [
                when for (when,) in clone_state.query(workspace.repo.folder.state, sql, [entry.record.id])
            ]
    return min(dates, default=float("inf"))
