"""`mem status`: the state of the memory at a glance."""

from collections import Counter

from memcli.operations import audit
from memcli.operations.lost import lost_writes
from memcli.operations.parted_copies import find_parted
from memcli.record.model import Json
from memcli.search import recall_log
from memcli.store.audit import pending
from memcli.store.audit.ledger import Ledger
from memcli.store.audit.verify import Verdict, verify
from memcli.store.census import Census
from memcli.store.decay import Health
from memcli.store.hand_edits import indexed_states
from memcli.store.merge_conflicts import contested_keys, sharing_a_key
from memcli.store.workspace import Workspace
from memcli.sync.sync_plan import drift, is_unmerged
from memcli.upkeep.dedup import whole_store
from memcli.upkeep.proposals import count_waiting


def status(workspace: Workspace) -> Json:
    workspace.refresh(warn=False)
    health, census = Health(workspace), Census(workspace)
    bands = sum((health.bands(store, live.values()) for store, live in census.live.items()), Counter[str]())
    pairs = whole_store.find(workspace, census, with_similar=False)
    verdict = log_verdict(workspace)
    behind = drift(workspace)
    return {
        "live": sum(map(len, census.live.values())),
        "kinds": dict(
            Counter(one.kind for live in census.live.values() for one in live.values()).most_common()
        ),
        "stores": {store.name: len(live) for store, live in census.live.items() if live},
        "retired": dict(census.retired),
        "pinned": sum(one.pinned for live in census.live.values() for one in live.values()),
        "strength": {band.replace(" ", "_"): bands[band] for band in ("strong", "fading", "nearly archived")},
        "stale": [entry.record.key for entry in health.stale_entries()],
        "conflicts": [
            [one.record.key for one in rivals] for rivals in contested_keys(sharing_a_key(workspace))
        ]
        + _keys(pairs, "conflict"),
        "duplicates": _keys(pairs, "duplicate"),
        "lost": [copy.record.key for copy in lost_writes(workspace)],
        "proposals": count_waiting(workspace),
        "broken": len(workspace.problems()),
        "unmerged": sorted({problem.path for problem in behind if is_unmerged(problem)}),
        "drift": sorted({problem.path for problem in behind if problem.path and not is_unmerged(problem)}),
        "parted": [one.to_json() for one in find_parted(workspace)],
        "recalls": recall_log.summary(workspace),
        "log": {"verdict": verdict.word, "events": verdict.events},
    }


def log_verdict(workspace: Workspace) -> Verdict:
    """As `mem audit verify` would give it, from what has changed since the last time."""
    store = workspace.repo
    if pending.waiting(store.log):  # a writer was killed, and the audit finishes its work
        return audit.verify(workspace, store)
    ledger = Ledger.kept(store.log)
    return verify(store.log, indexed_states(store), store.shown_folder, kept=ledger)


def _keys(pairs: list[whole_store.Pair], relation: str) -> list[list[str]]:
    keys = ([pair.older.record.key, pair.newer.record.key] for pair in pairs if pair.relation == relation)
    return [both for both in keys if both[0] != both[1]]
