import json
import re
import sys
from xml.etree import ElementTree

import planted_faults
import pytest
from support import MEM, PROJECT, tree

from memcli.agents.conformance import data, runner

FAULTS = {
    "drops unknown attributes": {
        "unknown attributes are kept",
        "unknown attributes survive a correction",
        "plain values follow YAML 1.2, and dates are text",
    },
    "trims the body": {"white space around a body is kept", "the body is everything after the closing line"},
    "ignores expiry": {
        "an expired record is not read, listed or found",
        "a search hit is not a read",
        "a read is not a use",
    },
    "loses a concurrent write": {"writes in flight all land"},
    "ignores the expected version": {"a correction of another version is declined"},
    "lets the newest level win": {
        "the narrowest level wins, whatever the order",
        "repo beats project, and project beats global",
    },
    "archives nothing": {
        "an archived record is not read, listed or found",
        "an archived record is kept",
        "archiving does not revive a superseded record",
    },
}


@pytest.mark.parametrize("command", [[], [MEM, "mcp"]], ids=["in-process", "mcp"])
def test_mem_passes_its_whole_suite_and_leaves_no_trace(repo, isolated, command):
    before = tree(repo.path, skip=[".git"])
    report = repo.spawn("conformance", "--json", "--", *command).json
    assert (report["passed"], report["failed"]) == (len(data.cases()), 0)
    assert tree(repo.path, skip=[".git"]) == before and not (isolated / "mem").exists()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_exactly_its_cases(folder, fault, monkeypatch):
    monkeypatch.setattr(runner, "_MARGINS", (0.5, *runner._MARGINS))  # a case that is late is played again
    # Starting a server costs more than all the cases. This fault needs one, to show that calls overlap there.
    server = [sys.executable, planted_faults.__file__, fault] if fault == "loses a concurrent write" else []
    if not server:
        planted_faults.plant(fault, monkeypatch.setattr)
    report = folder.mem("conformance", "--json", "--junit", "report.xml", "--", *server, code=1).json
    assert {case["name"] for case in report["cases"] if not case["passed"]} == FAULTS[fault]
    suite = ElementTree.parse(folder / "report.xml").getroot()
    assert {case.get("name") for case in suite if len(case)} == FAULTS[fault]


@pytest.mark.parametrize("command", [["no-such-program"], [sys.executable, "-c", "exit('out of order')"]])
def test_a_server_that_does_not_start_is_named(folder, command):
    assert "cannot talk MCP" in folder.mem("conformance", "--", *command, code=2).err


def test_the_cases_and_the_profile_name_the_same_rules():
    stated = set(re.findall(r"\*\*([RFOL]\d)\*\*", (PROJECT / "docs/reference/spec.md").read_text()))
    assert {case["rule"] for case in data.cases()} == stated
    for step in (step for case in data.cases() for step in case["steps"] if "op" in step):
        data.validator(f"operations#/$defs/{step['op']}_input").validate(step["args"])


def test_real_events_fit_their_schema(repo):
    repo.write("zebra", "--key", "k")
    repo.read("k")
    repo.mem("archive", "k")
    repo.mem("erase", "k", "--yes")
    events = [json.loads(event) for event in tree(repo / ".mem/audit").values()]
    assert len(events) == 3 and all(data.validator("audit-event").is_valid(event) for event in events)
    assert not data.validator("audit-event").is_valid(events[0] | {"parents": ["short"]})
