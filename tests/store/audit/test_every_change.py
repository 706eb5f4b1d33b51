"""Each change is in the log, and each step of a history has its own text and writer."""

import pytest


def operations(repo):
    return [event["operation"] for event in repo.json("audit", "log")]


def history(repo, key):
    return [
        (step["record"]["body"].strip(), step.get("operation"), step.get("actor", {}).get("agent"))
        for step in repo.json("history", key)
    ]


def test_settings_dismissals_and_distinctions_are_logged(repo):
    repo.put({"run.sh": "run\n", "AGENTS.md": "# Shop\n\nStart it with ./run.sh.\n"}).commit()
    repo.write("Staging resets on Mondays", "--key", "one")
    repo.write("Logs rotate every night", "--key", "other")
    repo.git("rm", "-q", "run.sh")
    for operation, folder, command in (
        ("target", "config.toml", ["target", "add", "GEMINI.md"]),
        ("target", "config.toml", ["target", "remove", "GEMINI.md"]),
        ("dismiss", "dismissed", ["stale", "--dismiss", "AGENTS.md"]),
        ("dedup", "distinct", ["dedup", "--differ", "one", "other"]),
        ("adopt", "config.toml", ["adopt", "--yes", "--no-model"]),
    ):
        known = {event["hash"] for event in repo.json("audit", "log")}
        repo.mem(*command)
        new = [event for event in repo.json("audit", "log") if event["hash"] not in known]
        assert {event["operation"] for event in new} == {operation}
        assert folder in {path.split("/")[0] for event in new for path in event["files"]}
    assert repo.json("audit", "verify")["problems"] == []


def test_a_change_that_changes_nothing_is_not_logged(repo):
    for _ in range(2):
        repo.mem("target", "add", "GEMINI.md")
    assert operations(repo) == ["target"]


@pytest.mark.parametrize("where", [[], ["--private"]])
def test_a_pin_does_not_take_over_the_edit_before_it(repo, where):
    bot = {"MEM_AGENT": "bot"}
    record = repo.write("Use Node 20", "--key", "node", *where, env=bot)
    repo.write("Use Node 22", "--id", record["id"], env=bot)
    repo.mem("pin", "node")
    assert history(repo, "node") == [
        ("Use Node 20", "write", "bot"),
        ("Use Node 22", "write", "bot"),
        ("Use Node 22", "pin", None),
    ]
    assert "pinned" in repo.mem("history", "node").out


def test_a_hand_edit_before_a_pin_is_its_own_step(repo):
    repo.write("Use Node 20", "--key", "node")
    repo.replace(repo.record_file("node"), "Node 20", "Node 22")
    repo.mem("pin", "node")
    assert [step[:2] for step in history(repo, "node")] == [
        ("Use Node 20", "write"),
        ("Use Node 22", None),
        ("Use Node 22", "pin"),
    ]


def test_whoever_pins_an_owners_rule_did_not_write_it(adopted):
    [rule] = [record for record in adopted.records() if "pnpm build" in record["body"]]
    adopted.mem("pin", rule["id"])
    adopted.write(rule["body"].replace("pnpm", "yarn"), "--id", rule["id"])
    steps = [("yarn" in text, operation) for text, operation, _ in history(adopted, rule["id"])]
    assert steps[:2] == [(False, None), (False, "pin")] and [is_new for is_new, _ in steps[2:]] == [True]
