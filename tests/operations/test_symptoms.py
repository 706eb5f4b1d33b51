"""A symptom outlasts every way of rewriting, merging, exporting and leaving, and reviewers see it."""

import json

import pytest
from support import AGENTS, Repo, record_json, tree

from memcli.formats.names import AGENT_FORMATS, BUNDLE_FORMATS

LESSON = "Start Postgres before the integration tests"
OTHER_WORDS = "The integration tests fail unless Postgres is started"
REFUSED, TIMEOUT = "ECONNREFUSED 127.0.0.1:5432", "pg: connection timed out"


def symptoms(record):
    return record["attributes"].get("mem.symptoms", [])


def recalled(repo, error):
    return repo.mem("recall", error, code=None).out


@pytest.fixture
def taught(adopted):
    adopted.write(LESSON, "--key", "db", "--symptom", REFUSED, "--tag", "db")
    return adopted


@pytest.mark.parametrize(
    "second",
    [
        [LESSON],
        [LESSON, "--key", "db"],
        [LESSON, "--key", "db", "--force"],
        [OTHER_WORDS, "--key", "db"],
        [OTHER_WORDS, "--key", "other", "--supersedes", "db"],
    ],
)
def test_a_second_write_adds_to_the_symptoms_and_tags(taught, second):
    record = taught.write(*second, "--symptom", TIMEOUT, "--tag", "tests")
    assert (symptoms(record), record["attributes"]["mem.tags"]) == ([REFUSED, TIMEOUT], ["db", "tests"])
    assert [one["id"] for one in taught.records("--kind", "lesson")] == [record["id"]]
    assert second[0] in recalled(taught, REFUSED) and second[0] in recalled(taught, TIMEOUT)
    assert taught.json("write", f"{second[0]}.", "--symptom", REFUSED)["record"] == record


@pytest.mark.parametrize("kind", ["rule", "decision"])
def test_kinds_that_do_not_supersede_keep_the_symptom_too(adopted, kind):
    adopted.write(LESSON, "--key", "db", "--kind", kind, "--symptom", REFUSED)
    adopted.write(OTHER_WORDS, "--key", "db", "--symptom", TIMEOUT)
    assert symptoms(adopted.read("db")) == [REFUSED, TIMEOUT]


def test_a_write_states_its_own_paths(adopted):
    adopted.write(LESSON, "--key", "db", "--path", "api/**")
    for text, path in ((LESSON, "web/**"), (OTHER_WORDS, "e2e/**")):
        assert adopted.write(text, "--key", "db", "--path", path)["attributes"]["mem.paths"] == [path]


def test_a_wrong_symptom_can_be_replaced_or_removed(taught):
    assert symptoms(taught.write(OTHER_WORDS, "--id", "db")) == [REFUSED]
    assert symptoms(taught.write(LESSON, "--id", "db", "--symptom", TIMEOUT)) == [TIMEOUT]
    assert symptoms(taught.write(OTHER_WORDS, "--key", "db", "--symptom", "")) == []


def test_a_repeat_hands_over_its_symptom_tag_and_pin(taught):
    taught.write(OTHER_WORDS, "--key", "again", "--symptom", TIMEOUT, "--tag", "tests")
    taught.mem("pin", "again")
    taught.mem("archive", "again", "--repeats", "db")
    kept = taught.read("db")["attributes"]
    assert (kept["mem.symptoms"], kept["mem.tags"], kept["mem.pinned"]) == (
        [REFUSED, TIMEOUT],
        ["db", "tests"],
        True,
    )
    taught.mem("audit", "verify")


def test_a_repeat_of_a_lesson_file_stays_while_only_it_has_the_symptom(adopted):
    adopted.put({"tasks/lessons.md": f"# Lessons\n\n- {LESSON}\n"}).mem("import", "--from", "lessons")
    [original] = adopted.records("--kind", "lesson")
    written = adopted.json("write", LESSON, "--key", "mine", "--symptom", REFUSED)
    assert [one["confirm"] for one in written["related"] if one["id"] == original["id"]] == [None]
    assert "tasks/lessons.md" in adopted.mem("archive", "mine", "--repeats", original["id"], code=1).err
    assert symptoms(adopted.read("mine")) == [REFUSED]


def test_a_summary_has_its_sources_symptoms(adopted):
    for n, step in enumerate(["migrations", "seeds", "fixtures", "backups", "replicas", "indexes"]):
        adopted.write(
            f"Postgres database tests need the {step} loaded first", "--symptom", f"missing {step} {n}"
        )
    assert "Symptom: missing seeds 1" in adopted.mem("consolidate", "--yes").out
    [summary] = adopted.records("--kind", "summary")
    assert len(symptoms(summary)) == 6 and "seeds" in recalled(adopted, "missing seeds 1")
    adopted.write(summary["body"], "--key", summary["key"], "--symptom", TIMEOUT)
    assert TIMEOUT in adopted.mem("consolidate", "--undo", summary["key"]).err
    assert [len(symptoms(one)) for one in adopted.records("--kind", "lesson")] == [1] * 6


def test_an_import_unites_the_symptoms_of_repeats(repo):
    jobs = [
        record_json(id=f"job-{n}", body=LESSON, attributes={"mem.symptoms": [symptom]})
        for n, symptom in enumerate([REFUSED, TIMEOUT, "role does not exist"])
    ]
    repo.put({"jobs.jsonl": "".join(json.dumps(job) + "\n" for job in jobs)})
    for _ in range(2):
        repo.mem("import", "jobs.jsonl", "--from", "json", "--dedup")
        [record] = repo.records()
        assert (symptoms(record), record["version"]) == ([REFUSED, TIMEOUT, "role does not exist"], 3)


@pytest.mark.parametrize("texts", [[LESSON, LESSON], [OTHER_WORDS, "Run the database first"]])
def test_resolve_keeps_the_symptoms_of_both_branches(taught, texts):
    taught.commit()
    taught.git("branch", "side")
    for branch, text, symptom in zip(["side", "main"], texts, [TIMEOUT, "role does not exist"], strict=True):
        taught.git("switch", "-q", branch)
        taught.write(text, "--key", "db", "--symptom", symptom)
        taught.commit()
    taught.git("merge", "side", check=False)
    taught.mem("resolve")
    [record] = taught.records("--kind", "lesson")
    assert sorted(symptoms(record)) == [REFUSED, TIMEOUT, "role does not exist"]


def test_the_list_stays_short_and_a_hand_edit_keeps_the_symptom(taught):
    taught.settle()
    assert REFUSED not in taught.text("AGENTS.md")
    taught.replace("AGENTS.md", "Start Postgres", "Always start Postgres 16")
    taught.settle()
    assert symptoms(taught.read("db")) == [REFUSED]
    taught.replace("AGENTS.md", "Always start Postgres 16 before the integration tests", "Run `make up`")
    assert REFUSED in taught.mem("sync").err


def test_age_alone_archives_no_lesson_with_a_symptom(adopted, calendar):
    adopted.write(LESSON, "--key", "db", "--symptom", REFUSED)
    adopted.write(
        "Retry the upload", "--key", "minor", "--symptom", "upload was reset", "--importance", "0.01"
    )
    adopted.write("Use the mirror", "--key", "mirror", "--symptom", "registry is down", "--ttl", "7d")
    adopted.write("Flush the zebra cache", "--key", "plain")
    calendar.work(adopted, 46)
    adopted.mem("maintain")
    assert adopted.keys("--archived") == ["mirror", "plain"]
    assert adopted.json("read", "db")["strength"] == 0.5 and LESSON in recalled(adopted, REFUSED)


@pytest.mark.parametrize("to", AGENT_FORMATS)
def test_every_agent_format_states_the_symptom(taught, to, tmp_path):
    taught.mem("export", "--to", to, "--out", tmp_path / "out")
    assert any(
        LESSON.encode() in data and REFUSED.encode() in data for data in tree(tmp_path / "out").values()
    )


@pytest.mark.parametrize("to", [*BUNDLE_FORMATS, "json", "records", "lessons", "cursor --lossless"])
def test_the_symptom_comes_back_as_a_symptom(taught, to, tmp_path):
    taught.mem("export", "--to", *to.split(), "--out", tmp_path / "out")
    other = Repo.create(tmp_path / "other")
    source = next((tmp_path / "out").iterdir()) if to in ("omp", "json") else tmp_path / "out"
    other.mem("import", source, *(["--from", to] if to in ("lessons", "records") else []))
    assert [symptoms(record) for record in other.records() if LESSON in record["body"]] == [[REFUSED]]


def give_the_owners_rule_a_symptom(repo):
    repo.write(LESSON, "--key", "mine", "--symptom", TIMEOUT)
    repo.mem("archive", "mine", "--repeats", "agents/test")


def test_a_file_that_is_given_back_as_it_was_reports_the_symptom_as_lost(adopted):
    give_the_owners_rule_a_symptom(adopted)
    run = adopted.mem("export", "--to", "agents-md")
    assert run.out == AGENTS and TIMEOUT in run.err


def test_eject_puts_each_symptom_below_its_lesson(taught):
    give_the_owners_rule_a_symptom(taught)
    taught.write(LESSON, "--key", "db", "--symptom", "no `@db` in\n<!-- mem:end -->")
    taught.settle()
    taught.replace("AGENTS.md", "Start Postgres", "Always start Postgres")
    assert "the agent files hold every live one" in taught.mem("eject").err
    assert taught.text("AGENTS.md") == (
        f"{AGENTS}\nSymptom: `{TIMEOUT}`\n\n## Team memory\n\n- Always s{LESSON[1:]}\n\n"
        f"  Symptom: `{REFUSED}`\n\n  Symptom: `` no `@db` in <!-- mem:end --> ``\n"
    )


def test_eject_counts_what_no_file_holds(taught):
    taught.put(
        {"memory.jsonl": '{"type":"entity","name":"Redis","entityType":"tool","observations":["Is up"]}\n'}
    )
    taught.mem("import")
    taught.settle()
    [entity] = taught.records("--kind", "entity")
    taught.write(entity["body"], "--id", entity["id"], "--symptom", TIMEOUT)
    taught.write(OTHER_WORDS, "--id", "db")
    taught.write("The first release shipped", "--kind", "event")
    assert "the only copy of 1 memory and 1 symptom" in taught.mem("eject").err


def test_reviewers_see_the_symptom(taught):
    line = f"Symptom: {REFUSED}"
    assert f"```text\n{line}\n{LESSON}\n```" in taught.mem("diff", "HEAD").out
    assert [symptoms(one["record"]) for one in taught.json("diff", "HEAD")] == [[REFUSED]]
    assert taught.mem("read", "db").out == f"{LESSON}\n{line}\n"
    assert line in taught.mem("history", "db").out
    taught.commit()
    taught.write(LESSON, "--symptom", TIMEOUT)
    assert f"```diff\n {line}\n+Symptom: {TIMEOUT}\n```" in taught.mem("diff", "HEAD").out
    taught.write(LESSON, "--force")
    assert line in taught.mem("dedup").out
    members = [one for group in taught.json("dedup")["groups"] for one in group["members"]]
    assert [REFUSED, TIMEOUT] in [one["symptoms"] for one in members]


def test_a_sync_conflict_shows_the_symptom(taught):
    taught.settle()
    taught.replace("AGENTS.md", "Start Postgres", "Always start Postgres")
    taught.write(OTHER_WORDS, "--id", "db")
    assert f"Symptom: {REFUSED}" in taught.mem("sync", code=1).err
    taught.mem("resolve")
    assert symptoms(taught.read("db")) == [REFUSED]
