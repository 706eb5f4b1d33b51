"""How many repeated mistakes get their cure, when a team's real conversations go through the hooks in one clone.

Usage: python benchmarks/conversations.py DATA

A scripted writer answers each request about a labelled pitfall with its lesson, and syncs.
"""

import json
import os
import re
import shlex
import sys
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path

from common import mem
from failures import rows_of, store
from retrieval import report

from memcli.agents.hooks.answer import answer
from memcli.record.model import Json

RECENT = 60  # commands, among which the one that a request is about is looked for


class Team:
    def __init__(self, labels: Json, root: Path) -> None:
        self.root, self.fair = root, labels["fair"]
        self.pitfalls = {one["name"]: one for one in labels["pitfalls"]}
        self.written: set[str] = set()
        self.runs: dict[int, list[Json]] = defaultdict(list)
        self.cured: dict[int, set[str]] = defaultdict(set)
        self.was_helped: dict[str, dict[int, bool]] = defaultdict(dict)  # by pitfall and conversation
        self.figures: dict[str, list[bool]] = defaultdict(list)

    def play(self, event: Json) -> None:
        given: Json = {"session_id": str(number := event["conversation"]), "cwd": str(self.root)}
        if event["kind"] == "prompt":
            said = answer("claude-code", "prompt", given | {"prompt": "continue"})
        else:
            spoken = answer("claude-code", "tool", given | tool_call(event))
            said = spoken and json.loads(spoken)["hookSpecificOutput"]["additionalContext"]
        if event["kind"] == "command":
            self.score_notes(event, said)
        for request in re.findall(r"(?m)^mem write .*", said):
            self.answer(number, shlex.split(request)[3:])

    def score_notes(self, run: Json, said: str) -> None:
        number, run["output"] = run["conversation"], re.sub(r"\x1b\[[\d;]*m", "", run["output"])
        run["shows"] = {
            name
            for name, one in self.pitfalls.items()
            if re.search(one["output"], run["output"]) and re.search(one.get("command", ""), run["command"])
        }
        self.runs[number].append(run)
        for name in (name for name in self.written if f"[{name}]" in said):
            self.cured[number].add(name)
            self.figures["notes that are wrong"].append(name not in run["shows"])
        for name in run["shows"]:
            self.was_helped[name].setdefault(number, name in self.cured[number])

    def answer(self, number: int, options: list[str]) -> None:
        words = {word for option in options for word in re.findall(r"\w+", option.partition("=")[2])}
        run = max(
            self.runs[number][: -RECENT - 1 : -1],
            key=lambda it: (
                len(words & {*re.findall(r"\w+", it["output"])}),
                bool(it["shows"]),
                it["exit"] > 0,
            ),
        )
        self.figures["requests that are needless"].append(
            not (run["shows"] or re.search(self.fair, run["output"]))
        )
        if name := min(run["shows"] - self.written, default=None):
            mem(self.root, "write", self.pitfalls[name]["lesson"], "--key", name, *options)
            mem(self.root, "sync")
            self.written.add(name)
            self.cured[number].add(name)


def tool_call(event: Json) -> Json:
    if event["kind"] == "edit":
        return {"tool_name": "Edit", "tool_input": {"file_path": event["file"]}}
    failed = {"error": f"Exit code {event['exit']}\n{event['output']}"}
    result = failed if event["exit"] else {"tool_response": {"stdout": event["output"]}}
    return {"tool_name": "Bash", "tool_input": {"command": event["command"]}} | result


def main(folder: Path, scratch: Path) -> None:
    for name, labels in tomllib.loads((folder / "pitfalls.toml").read_text()).items():
        team = Team(labels, store(scratch, []).root)
        for event in rows_of(folder / f"{name}.jsonl.gz"):
            team.play(json.loads(re.sub(r"(?<![\w/.-])/repo\b", str(team.root), json.dumps(event))))
        later = {pitfall: [*met.values()][2:] for pitfall, met in team.was_helped.items() if len(met) > 2}
        share = sum(sum(helped) / len(helped) for helped in later.values()) / len(later)
        print(f"\n{name}: {share:.0%} helped, over {len(later)} pitfalls")
        report(team.figures | {f"helped with {pitfall}": helped for pitfall, helped in later.items()})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        os.environ.update(MEM_HOME=f"{temporary}/home", HOME=temporary, MEM_MODEL="off")
        main(Path(sys.argv[1], "conversations").resolve(), Path(temporary).resolve())
