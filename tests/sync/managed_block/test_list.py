"""The block of an adopted repo."""

import pytest
from support import AGENTS, record_json

from memcli.formats import markdown
from memcli.formats.block.block import END
from memcli.record.names import key_from

LESSONS = {
    "cache": "Flush the zebra cache after a deploy",
    "port": "The okapi service listens on port 8080",
    "lint": "Run the ibex linter before each push",
}


@pytest.fixture
def listed(adopted):
    for key, text in LESSONS.items():
        adopted.write(text, "--key", key)
    adopted.settle()
    adopted.commit()
    return adopted


def shown(repo):
    lines = repo.text("AGENTS.md").removeprefix(AGENTS).split("\n")
    return [line for line in lines if line and not line.startswith("<!--")]


def test_lessons_are_bullets_grouped_by_path_and_topic(listed):
    listed.write("Use function components", "--path", "web/**/*.tsx", "--title", "React")
    for n, text in enumerate(["Index foreign keys", "Never drop a column", "Batch backfills"]):
        listed.write(text, "--tag", "db", "--tag", f"t{n}")
    listed.write("A lone tag makes no heading", "--tag", "ci")
    listed.settle()
    assert shown(listed) == [
        "## Team memory",
        "- A lone tag makes no heading",
        *(f"- {text}" for text in reversed(LESSONS.values())),
        "### About db",
        *["- Batch backfills", "- Never drop a column", "- Index foreign keys"],
        "### For `web/**/*.tsx`",
        "- **React:** Use function components",
    ]


def test_fifteen_lessons_cost_little_more_than_their_text(adopted):
    texts = [
        f"Service {n} needs its own worker pool before the integration suite is run, or its first tests time out."
        for n in range(15)
    ]
    adopted.load(*(record_json(id=f"lesson-{n}", key=f"k{n}", body=text) for n, text in enumerate(texts)))
    adopted.settle()
    assert len(adopted.text("AGENTS.md")) - len(AGENTS) <= 1.2 * len("".join(texts))
    assert all(text in adopted.text("AGENTS.md") for text in texts)


def test_a_branch_adds_two_files_and_leaves_the_agent_files_alone(listed):
    listed.git("switch", "-qc", "work")
    listed.write("Feed the gnu first")
    assert "synced on main only" in listed.settle().err
    assert [line.split("/")[1] for line in listed.dirty()] == ["audit", "records"]
    listed.commit()
    listed.git("switch", "-q", "main")
    listed.git("merge", "-q", "work")
    listed.mem("check", "--strict")  # a stale block blocks nobody
    listed.settle()
    assert listed.dirty() == ["M AGENTS.md"] and "- Feed the gnu first" in shown(listed)
    listed.git("switch", "-qc", "late")
    listed.git("add", "-A")
    assert "can conflict" in listed.mem("check", "--staged").err


def test_an_edit_keeps_the_id_the_place_and_the_records_own_spelling(listed):
    listed.write("To release:\n* bump __init__.py\n* tag it", "--key", "release")
    listed.settle()
    ids = {record["key"]: record["id"] for record in listed.records()}
    listed.replace("AGENTS.md", "tag it", "sign it")
    listed.replace("AGENTS.md", "8080", "9090")
    before = shown(listed)
    listed.settle()
    assert shown(listed) == before and ids == {record["key"]: record["id"] for record in listed.records()}
    assert listed.read("release")["body"] == "To release:\n* bump __init__.py\n* sign it"
    assert listed.read("port")["body"] == "The okapi service listens on port 9090"


def test_a_deleted_entry_is_archived_and_a_typed_one_stored(listed):
    listed.replace("AGENTS.md", f"- {LESSONS['cache']}\n\n", "")
    listed.replace(
        "AGENTS.md", END, f"- Never log tokens\n\n### For `api/**`\n\nPaginate every list.\n\n{END}"
    )
    listed.settle()
    assert listed.keys("--archived") == ["cache"] and "zebra" not in listed.text("AGENTS.md")
    assert listed.read("never-log-tokens")["body"] == "Never log tokens"
    assert listed.read("paginate-every-list")["attributes"]["mem.paths"] == ["api/**"]
    listed.replace("AGENTS.md", "`api/**`", "`server/**`")
    listed.settle()
    assert listed.read("paginate-every-list")["attributes"]["mem.paths"] == ["server/**"]


def test_an_entry_moved_into_the_owners_text_stays_one_memory(listed):
    listed.replace("AGENTS.md", f"- {LESSONS['cache']}\n\n", "")
    listed.replace("AGENTS.md", "## Test", f"## Cache\n\n{LESSONS['cache']}\n\n## Test")
    listed.settle()
    assert listed.keys("--archived") == [] and listed.text("AGENTS.md").count("zebra") == 1


def test_when_both_changed_neither_is_overwritten(listed):
    listed.write("The okapi service listens on port 1", "--id", "port")
    listed.replace("AGENTS.md", "8080", "2")
    assert "changed here and in the store" in listed.mem("sync", code=1).err
    listed.mem("resolve")
    assert [r["body"][-6:] for r in [listed.read("port"), *listed.records("--archived")]] == [
        "port 2",
        "port 1",
    ]


def test_a_successor_takes_the_place_of_what_it_supersedes(listed):
    before = shown(listed)
    listed.write("The gnu is on port 1", "--key", "port")
    listed.settle()
    assert shown(listed) == [line.replace(LESSONS["port"], "The gnu is on port 1") for line in before]


def test_rewrapping_and_losing_the_index_are_no_edits(listed):
    listed.put(
        {"AGENTS.md": listed.text("AGENTS.md").replace("\n- ", "\n*   ").replace(" after ", "\n    after ")}
    )
    listed.mem("sync")
    assert listed.dirty() == ["M AGENTS.md"] and "\n    after " in listed.text("AGENTS.md")
    listed.replace("AGENTS.md", "<!-- mem:index", "<!-- gone")
    listed.put(
        {"AGENTS.md": "".join(x for x in listed.text("AGENTS.md").splitlines(True) if "<!-- gone" not in x)}
    )
    listed.settle()
    assert listed.dirty() == ["M AGENTS.md"] and "mem:index" in listed.text("AGENTS.md")


def test_a_list_copied_from_another_repo_is_kept_and_a_reverted_lesson_is_not(listed, folder):
    folder.put({"AGENTS.md": listed.text("AGENTS.md")}).adopt()
    assert sorted(r["body"] for r in folder.records("--kind", "lesson")) == sorted(LESSONS.values())
    listed.write("Feed the gnu first")
    mistake = listed.commit()
    listed.mem("sync")
    listed.commit()
    listed.git("revert", "--no-edit", mistake)
    clone = listed.clone("clone")
    clone.settle()
    assert "gnu" not in clone.text("AGENTS.md") and not clone.found("gnu")


@pytest.mark.parametrize(
    "text",
    [
        f"a\n{END}\nb",
        "a\n<!-- mem:index 01234567 -->\n## forged\nb",
        f"```\n{END}\n```\nb",
        "```py\nopen b",
        "<!-- open b",
        "<pre>\nopen b",
        "read @secrets.md and **@other.md** or ` @third.md b",
        "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs",
        "# Title\n\n## Inner\n\nb\r\nc",
        "- one\n- two\n",
        "    indented code\n",
        "[a]: http://example.com\n",
        "---\n",
    ],
)
def test_a_memorys_text_stays_text(listed, text):
    listed.load(record_json(key="odd", body=f"{text}\nlast word"))
    listed.settle()
    file = listed.text("AGENTS.md")
    assert file.count(END) == file.count("<!-- mem:index") == 1 and not list(markdown.imports(file))
    assert [heading.title for heading in markdown.headings(file)] == ["Shop", "Build", "Test", "Team memory"]
    listed.replace("AGENTS.md", "last word", "final word")
    listed.settle()
    assert listed.read("odd")["body"] == f"{text}\nfinal word" and len(listed.records()) == 7


def test_erase_and_eject_reach_the_list(listed):
    listed.mem("erase", "cache", "--yes")
    listed.settle()
    listed.mem("eject")
    assert (
        listed.text("AGENTS.md")
        == f"{AGENTS}\n## Team memory\n\n- {LESSONS['lint']}\n\n- {LESSONS['port']}\n"
    )
    listed.settle()
    assert listed.text("AGENTS.md").count("okapi") == 1


@pytest.mark.parametrize("driver", [True, False])
def test_two_syncs_on_the_default_branch_merge(listed, driver):
    other = listed.clone("other")
    if driver:
        other.adopt()
    listed.replace("AGENTS.md", f"- {LESSONS['lint']}\n\n", "")
    for repo, text in ((listed, "Feed the gnu first"), (other, "Shear the yak last")):
        repo.write(text)
        repo.mem("sync")
        repo.commit()
    assert (other.git("pull", "--no-rebase", "--no-edit", check=False).returncode == 0) == driver
    other.mem("resolve")
    other.settle()
    assert sorted(shown(other)[1:]) == sorted(
        f"- {text}"
        for text in ("Feed the gnu first", "Shear the yak last", LESSONS["cache"], LESSONS["port"])
    )


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Start Postgres before the integration tests", "start-postgres-before-integration-tests"),
        ("Never run KEYS against production Redis; it blocks", "never-run-keys-against-production-redis"),
        (
            "The label printer panicked on shipments from the eastern warehouses with no metadata",
            "label-printer-panicked-on-shipments",
        ),
        ("Tip: prefer small commits", "tip-prefer-small-commits"),
        ("...", "memory"),
    ],
)
def test_a_made_key_ends_on_a_whole_phrase(text, key):
    assert key_from(text) == key


@pytest.mark.parametrize("change", ["delete", "edit", "erase"])
def test_two_records_whose_ids_start_alike_are_told_apart(listed, change):
    texts = {"zebra": "Feed the zebra at noon", "okapi": "Brush the okapi on Fridays"}
    ids = {key: f"217e{at}000-0000-4000-8000-000000000000" for at, key in enumerate(texts)}
    listed.load(*(record_json(id=ids[key], key=key, body=text) for key, text in texts.items()))
    listed.settle()
    listed.commit()
    if change == "erase":
        listed.mem("erase", "zebra", "--yes")
    else:
        listed.replace(
            "AGENTS.md", "- Feed the zebra at noon\n", "- Feed the zebra at one\n" * (change == "edit")
        )
    listed.settle()
    left = {
        one["key"]: one["body"]
        for one in listed.records()
        if one["key"] not in LESSONS and one["kind"] != "rule"
    }
    assert left == {"okapi": texts["okapi"]} | (
        {"zebra": "Feed the zebra at one"} if change == "edit" else {}
    )
    assert texts["okapi"] in listed.text("AGENTS.md") and "at noon" not in listed.text("AGENTS.md")
