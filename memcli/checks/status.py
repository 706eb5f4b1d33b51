"""`mem status`: the state of the memory at a glance."""

from collections import Counter

from memcli.operations import audit
from memcli.operations.lost import lost_writes
from memcli.record.model import Json
from memcli.store.decay import Health
from memcli.store.merge_conflicts import contested_keys
from memcli.store.workspace import Workspace
from memcli.sync.sync_plan import drift, is_unmerged
from memcli.upkeep import recall_log
from memcli.upkeep.dedup import whole_store
from memcli.upkeep.proposals import count_waiting


def status(workspace: Workspace) -> Json:
    workspace.refresh(warn=False)
    entries = [entry for entry in workspace.entries() if entry.state != "erased"]
    live = [entry for entry in entries if entry.state == "live"]
    health = Health(workspace, reads_history=True)
    pairs = whole_store.find(workspace)
    verdict = audit.verify(workspace, workspace.repo)
    behind = drift(workspace)
    return {
        "live": len(live),
        "kinds": dict(Counter(entry.record.kind for entry in live).most_common()),
        "stores": dict(Counter(entry.store.name for entry in live)),
        "retired": dict(Counter(entry.state for entry in entries if entry.state != "live")),
        "pinned": sum(entry.record.pinned for entry in live),
        "strength": dict.fromkeys(("strong", "fading", "nearly_archived"), 0)
        | Counter(health.band(entry).replace(" ", "_") for entry in live),
        "stale": [entry.record.key for entry in live if health.stale(entry)],
        "conflicts": [[entry.record.key for entry in rivals] for rivals in contested_keys(live)]
        + _keys(pairs, "conflict"),
        "duplicates": _keys(pairs, "duplicate"),
        "lost": [copy.record.key for copy in lost_writes(workspace)],
        "proposals": count_waiting(workspace),
        "broken": len(workspace.problems()),
        "unmerged": sorted({problem.path for problem in behind if is_unmerged(problem)}),
        "drift": sorted({problem.path for problem in behind if problem.path and not is_unmerged(problem)}),
        "recalls": recall_log.summary(workspace),
        "log": {"verdict": verdict.word, "events": verdict.events},
    }


def _keys(pairs: list[whole_store.Pair], relation: str) -> list[list[str]]:
    keys = ([pair.older.record.key, pair.newer.record.key] for pair in pairs if pair.relation == relation)
    return [both for both in keys if both[0] != both[1]]
