"""The memories whose symptom stands in a text."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from memcli.failures.symptoms import Output, Sighting
from memcli.record.globs import covers, fixed_folder
from memcli.store.index.rows import IN_LIST
from memcli.store.workspace import Entry, Workspace


class Match(NamedTuple):
    entry: Entry
    symptom: str
    sighting: Sighting


def matches(workspace: Workspace, text: str, places: Sequence[str] = ()) -> list[Match]:
    """The best first, and each memory once. `places` are where it happened, from the repo's root."""
    output, found = Output(text), list[Match]()
    words = output.words()
    sql, anchors = f"SELECT row, symptom, words FROM symptoms WHERE anchor {IN_LIST}", [json.dumps([*words])]
    for store in workspace.stores:
        candidates = store.index.query(sql, anchors)
        rows = [(row, symptom) for row, symptom, needed in candidates if words.issuperset(needed.split())]
        seen = {symptom: output.sightings(symptom) for symptom in {symptom for _, symptom in rows}}
        rows = [(row, symptom) for row, symptom in rows if seen[symptom]]
        live = workspace.in_force(workspace.having("row", [row for row, _ in rows], store)) if rows else []
        entries = {entry.row: entry for entry in live}
        found += [Match(entries[row], one, at) for row, one in rows if row in entries for at in seen[one]]
    return _best(found, places)


def _best(found: list[Match], places: Sequence[str]) -> list[Match]:
    """Where several explain one line, a lesson for this folder or this very port beats one for another."""
    fits = {match: (_nearness(match.entry, places), match.sighting.is_exact) for match in found}
    best: dict[str, tuple[bool, bool]] = {}
    for match, (nearness, is_exact) in fits.items():
        best[match.sighting.line] = max(
            best.get(match.sighting.line, (False, False)), (nearness >= 0, is_exact)
        )
    ranked = sorted(found, key=lambda it: (fits[it], len(it.symptom), it.entry.precedence), reverse=True)
    kept: dict[Entry, Match] = {}
    for match in ranked:
        nearness, is_exact = fits[match]
        if nearness > 0 or (nearness >= 0, is_exact) == best[match.sighting.line]:
            kept.setdefault(match.entry, match)
    return list(kept.values())


def _nearness(entry: Entry, places: Sequence[str]) -> int:
    """0 for a lesson about the whole repo, more the deeper its folder, and -1 for one about somewhere else."""
    globs = entry.record.paths
    near = [glob for glob in globs if any(covers([glob], place) for place in places)]
    return max((1 + len(fixed_folder(glob)) for glob in near), default=-1 if globs else 0)
