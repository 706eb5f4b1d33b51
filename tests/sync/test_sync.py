import json

import pytest
from samples import MORE_SAMPLES, SAMPLES
from support import AGENTS, record_json, tree

from memcli.formats import markdown
from memcli.formats.block.block import END
from memcli.formats.passages import MARKER_LINE

LESSON = "Flush the zebra cache after a deploy"


@pytest.fixture
def synced(repo):
    repo.put({"AGENTS.md": AGENTS}).mem("import")
    repo.write(LESSON, "--key", "cache")
    repo.mem("sync")
    repo.commit()
    return repo


def holders(repo, text="zebra"):
    return sorted(
        path for path, data in tree(repo.path).items() if isinstance(data, bytes) and text.encode() in data
    )


def test_import_sync_and_eject_leave_the_original_bytes(repo):
    for files in (SAMPLES | MORE_SAMPLES).values():
        repo.put(files)
    before = tree(repo.path)
    repo.mem("import")
    repo.commit()
    repo.settle()
    assert repo.dirty() == []
    repo.mem("eject")
    assert tree(repo.path, skip=[".git"]) == before


def test_a_block_comes_and_goes_without_a_trace_in_any_file(repo):
    for files in SAMPLES.values():
        repo.put(files)
    before = tree(repo.path)
    repo.mem("import")
    for folder in ["", "bom", "powershell", "ansi", "mixed", "empty", "blank", "open fence"]:
        repo.write(
            f"The zebra of {folder or 'root'} is café-coloured", *(["--path", folder] if folder else [])
        )
    repo.settle()
    assert "zebra of powershell" in (repo / "powershell/AGENTS.md").read_text("utf-16")
    for key in repo.keys("--kind", "lesson"):
        repo.mem("archive", key)
    repo.settle()
    assert tree(repo.path) == before


@pytest.mark.parametrize(
    ("files", "scope", "expected"),
    [
        (["AGENTS.md", ".cursor/rules/a.mdc", ".claude/rules/a.md", ".windsurfrules"], None, ["AGENTS.md"]),
        (["AGENTS.md", "CLAUDE.md", "GEMINI.md"], None, ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]),
        (["AGENTS.md", "stub"], None, ["AGENTS.md"]),
        (["AGENTS.md", "symlink"], None, ["AGENTS.md"]),
        (
            [".cursor/rules/a.mdc", ".claude/rules/a.md"],
            None,
            [".claude/rules/mem.md", ".cursor/rules/mem.mdc"],
        ),
        (["AGENTS.md", "app/AGENTS.md", "apple/AGENTS.md"], "app/src/*.py", ["app/AGENTS.md"]),
        (["AGENTS.md", "app/AGENTS.md"], "apple/**", ["AGENTS.md"]),
        (["AGENTS.md", "stub", "app/AGENTS.md"], "app/**", [".claude/rules/mem-app.md", "app/AGENTS.md"]),
        (["CLAUDE.md", "app/CLAUDE.md", ".claude/memory/MEMORY.md"], "app/**", ["app/CLAUDE.md"]),
        (["memories/a.md", "memory-bank/MEMORY.md"], None, ["memories/mem.md", "memory-bank/MEMORY.md"]),
    ],
)
def test_a_lesson_reaches_each_agent_once(repo, files, scope, expected):
    for name in files:
        if name == "symlink":
            (repo / "CLAUDE.md").symlink_to("AGENTS.md")
        else:
            repo.put({"CLAUDE.md": "@AGENTS.md\n"} if name == "stub" else {name: f"Own text of {name}\n"})
    repo.mem("import")
    repo.write(LESSON, *(["--path", scope] if scope else []))
    repo.settle()
    assert holders(repo) == expected and all(repo.text(path).count("zebra") == 1 for path in expected)
    assert (repo / "CLAUDE.md").is_symlink() == ("symlink" in files)
    assert (repo / "CLAUDE.md").exists() == bool({"CLAUDE.md", "stub", "symlink"} & set(files))
    assert repo.json("import")["created"] == 0


def test_a_graph_takes_lessons_and_gives_edits_back(repo):
    repo.put_example().mem("import")
    repo.write(LESSON, "--key", "cache")
    repo.settle()
    lines = [json.loads(line) for line in repo.text("memory.jsonl").split("\n")]
    lines[-1]["observations"].append("And after a rollback")
    repo.put(
        {
            "memory.jsonl": "\n".join(
                json.dumps(line, separators=(",", ":"))
                for line in sorted(lines, key=lambda line: line["type"])
            )
        }
    )
    repo.settle()
    assert repo.read("cache")["body"] == f"{LESSON}\n\nAnd after a rollback" and "rollback" in repo.text(
        "AGENTS.md"
    )


@pytest.mark.parametrize(
    ("key", "old", "new", "body"),
    [
        ("agents/build", "pnpm build", "make", "## Build\n\nRun make from the root.\n"),
        ("agents/build", "## Build", "## Compile", "## Compile\n\nRun pnpm build from the root.\n"),
        (
            "agents/build",
            "## Build\n\nRun pnpm",
            "## Compile\n\nRun npm",
            "## Compile\n\nRun npm build from the root.\n",
        ),
        ("cache", "a deploy", "each release", "Flush the zebra cache after each release"),
        ("cache", "## cache", "## Caching", LESSON),
    ],
)
def test_a_hand_edit_keeps_the_id(synced, key, old, new, body):
    before = synced.read(key)["id"]
    synced.replace("AGENTS.md", old, new)
    synced.mem("sync", "--check", code=1)
    assert len(synced.dirty()) == 1
    synced.settle()
    assert (synced.read(key)["id"], synced.read(key)["body"]) == (before, body)
    assert new in synced.text("AGENTS.md") and len(synced.records()) == 4


def test_moving_a_section_keeps_its_id(synced):
    section, ids = "## Build\n\nRun pnpm build from the root.\n\n", sorted(r["id"] for r in synced.records())
    synced.put({"app/AGENTS.md": ""}).mem("import")
    synced.replace("AGENTS.md", section, "")
    synced.put({"app/AGENTS.md": section})
    synced.settle()
    assert synced.read("agents/build")["attributes"]["mem.paths"] == ["app/**"]
    synced.put({"app/AGENTS.md": ""}).replace("AGENTS.md", END, section + END)
    synced.settle()
    synced.replace("AGENTS.md", f"## cache\n\n{LESSON}\n", "")
    synced.replace("AGENTS.md", "## Test", f"## Cache\n\n{LESSON}\n\n## Test")
    synced.settle()
    assert sorted(r["id"] for r in synced.records()) == ids
    assert synced.text("AGENTS.md").count("zebra") == 1 and len(holders(synced, "pnpm build")) == 1


@pytest.mark.parametrize("anchor", ["## Test", END])
def test_adding_a_section_touches_few_files_and_two_branches_agree(synced, anchor):
    for branch in ("one", "two"):
        synced.git("switch", "-c", branch, "main")
        synced.replace("AGENTS.md", anchor, f"## Lint\n\nRun the okapi linter.\n\n{anchor}")
        synced.settle()
        assert (
            len(synced.dirty()) <= 4
            and len(synced.found("okapi")) == 1
            and synced.read("cache")["body"] == LESSON
        )
        synced.commit()
    synced.git("merge", "one")
    synced.mem("sync", "--check")


@pytest.mark.parametrize(
    ("key", "text"),
    [("agents/build", "## Build\n\nRun pnpm build from the root.\n\n"), ("cache", f"## cache\n\n{LESSON}\n")],
)
def test_deleting_archives_and_restoring_brings_back(synced, key, text):
    before = synced.text("AGENTS.md")
    synced.replace("AGENTS.md", text, "")
    synced.settle()
    assert synced.keys("--archived") == [key]
    synced.mem("restore", key)
    synced.settle()
    assert synced.text("AGENTS.md") == before
    synced.mem("archive", key)
    synced.settle()
    assert text not in synced.text("AGENTS.md")


def test_rule_files_come_and_go(repo):
    repo.put_example().mem("import")
    (repo / ".cursor/rules/react.mdc").unlink()
    repo.put({".cursor/rules/new.mdc": "---\nglobs: *.go\n---\nokapi\n"}).mem(
        "archive", "cursor/rules/release"
    )
    repo.write("The provider retries for a week.\n", "--key", "memories/webhooks")
    repo.settle()
    assert repo.keys("--archived") == ["cursor/rules/react", "cursor/rules/release"]
    assert list(tree(repo / ".cursor/rules")) == ["new.mdc"] and repo.found("okapi") == ["cursor/rules/new"]
    assert repo.text("memories/webhooks.md").endswith(
        "type: project\n---\n\nThe provider retries for a week.\n"
    )


@pytest.mark.parametrize(("key", "old"), [("agents/build", "pnpm build"), ("cache", "a deploy")])
@pytest.mark.parametrize("keep", ["file", "store"])
def test_when_both_changed_neither_is_overwritten(synced, key, old, keep):
    synced.write(synced.read(key)["body"].replace(old, "store-side"), "--id", key)
    synced.replace("AGENTS.md", old, "file-side")
    before = tree(synced.path, skip=(".git", "local"))
    shown = synced.mem("sync", code=1).err
    assert (
        "store-side" in shown and "file-side" in shown and tree(synced.path, skip=(".git", "local")) == before
    )
    synced.mem("resolve", "--keep", keep)
    synced.settle()
    lost = "store-side" if keep == "file" else "file-side"
    assert f"{keep}-side" in synced.read(key)["body"] and f"{keep}-side" in synced.text("AGENTS.md")
    assert lost not in synced.text("AGENTS.md") and lost in synced.records("--archived")[0]["body"]


def test_dry_run_shows_the_diff_and_a_crlf_checkout_is_no_drift(synced):
    clone = synced.clone("windows", "-c", "core.autocrlf=true")
    clone.mem("sync", "--check")
    clone.write("Feed the okapi", "--key", "okapi")
    assert "+Feed the okapi" in clone.mem("sync", "--dry-run").out and "okapi" not in clone.text("AGENTS.md")
    clone.settle()
    assert "Feed the okapi\r\n" in clone.text("AGENTS.md") and not any(
        "sources" in line for line in clone.dirty()
    )


def test_only_live_shared_memories_reach_a_file(synced):
    synced.write("okapi one", "--private")
    synced.write("okapi two", "--level", "branch")
    synced.write("okapi three", "--level", "global")
    synced.write("Never flush it", "--key", "cache")
    synced.settle()
    assert holders(synced, "okapi") == holders(synced) == [] and "Never flush" in synced.text("AGENTS.md")


def test_claude_local_md_syncs_with_the_private_store(synced):
    synced.put({"CLAUDE.local.md": "# Mine\n\nokapi\n", ".gitignore": "CLAUDE.local.md"}).mem("import")
    synced.replace("CLAUDE.local.md", "okapi", "okapi and ibex")
    synced.mem("sync")
    assert synced.found("ibex") and not any(b"okapi" in data for data in tree(synced / ".mem").values())


@pytest.mark.parametrize(
    "text",
    [
        f"a\n{END}\nb",
        "a\n<!-- mem:entry 0123456789ab 01234567 -->\n## forged\nb",
        f"```\n{END}\n```\nb",
        "```py\nopen b",
        "<!-- open b",
        "<pre>\nopen b",
        "read @secrets.md and **@other.md** or ` @third.md b",
        "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs",
        "# Title\n\n## Inner\n\nb\r\nc",
    ],
)
def test_a_memorys_text_stays_text(synced, text):
    synced.load(record_json(id="0-sorts-first", key="odd", body=f"{text}\nlast word"))
    synced.settle()
    shown = synced.text("AGENTS.md")
    assert (
        shown.count(END) == 1 and shown.count("\n<!-- mem:entry") == 2 and not list(markdown.imports(shown))
    )
    assert "cache" in [heading.title for heading in markdown.headings(shown)]
    synced.replace("AGENTS.md", "last word", "final word")
    synced.settle()
    assert (
        synced.read("odd")["body"] == text.replace("\r", "") + "\nfinal word" and len(synced.records()) == 5
    )


def test_the_budget_goes_by_pin_importance_and_newness(repo):
    repo.put({"AGENTS.md": AGENTS}).mem("import")
    marks = {"pinned": {"mem.pinned": True}, "important": {"mem.importance": 0.9}, "old": {}, "new": {}}
    repo.load(
        *(
            record_json(
                id=key,
                key=key,
                body=f"{key} " + "x" * 2200,
                attributes={"mem.created_at": f"2026-01-0{day}", **marks[key]},
            )
            for day, key in enumerate(marks, 1)
        )
    )
    assert "left out 1 to keep within sync.budget, 8,000 bytes: old" in repo.settle().err


@pytest.mark.parametrize(
    ("path", "own"),
    [("AGENTS.md", "x" * 32_000 + "\n"), ("memories/MEMORY.md", "- x\n" * 180)],
    ids=["codex", "index"],
)
def test_a_block_keeps_within_what_the_agent_loads(repo, path, own):
    repo.put({path: own}).mem("import")
    repo.load(*(record_json(id=f"note-{n}", key=f"k{n}", body=f"lesson number {n}") for n in range(20)))
    assert "left out" in repo.settle().err
    text = repo.text(path)
    assert (
        text.startswith(own) and "lesson number" in text and len(text) <= 32_768 and text.count("\n") <= 200
    )


def test_sharing_rules_is_previewed_and_flows_back(repo):
    repo.put_example().put({".cursor/rules/tone.mdc": "---\nalwaysApply: true\n---\nBe brief, okapi.\n"}).mem(
        "import"
    )
    before = tree(repo.path, skip=(".git", "local"))
    assert "+Be brief" in repo.mem("target", "add", "AGENTS.md", "--include", "cursor", code=1).out
    assert tree(repo.path, skip=(".git", "local")) == before
    repo.mem("target", "add", "AGENTS.md", "--include", "cursor", "--yes")
    assert "`.cursor/rules/release.mdc`" in repo.text("AGENTS.md") and "promote staging" not in repo.text(
        "AGENTS.md"
    )
    repo.replace("AGENTS.md", "Be brief", "Be kind")
    repo.settle()
    assert repo.text(".cursor/rules/tone.mdc") == "---\nalwaysApply: true\n---\nBe kind, okapi.\n"


def test_targets_can_be_added_and_removed(synced):
    assert "switch that off" in synced.mem("target", "add", "CLAUDE.md", code=1).err
    synced.mem("target", "add", "GEMINI.md")
    synced.mem("target", "remove", "AGENTS.md")
    synced.settle()
    assert holders(synced) == ["GEMINI.md"] and synced.text("AGENTS.md") == AGENTS
    assert [target["path"] for target in synced.json("target", "list")] == ["GEMINI.md"]
    synced.mem("target", "add", "AGENTS.md")
    assert holders(synced) == ["AGENTS.md", "GEMINI.md"]


def test_a_near_copy_is_offered_the_stub(synced):
    synced.put({"CLAUDE.md": AGENTS + "\n## Claude\n\nUse plan mode.\n"}).mem("import")
    offer = synced.mem("sync").err
    assert "mem target stub CLAUDE.md" in offer and "+Use plan mode." in offer
    synced.mem("target", "stub", "CLAUDE.md", "--yes")
    assert synced.text("CLAUDE.md") == "@AGENTS.md\n\n## Claude\n\nUse plan mode.\n" and holders(synced) == [
        "AGENTS.md"
    ]


def test_resolve_settles_a_merge(synced):
    for branch in ("one", "two"):
        synced.git("switch", "-c", branch, "main")
        synced.write(f"Flush it as {branch} does", "--id", "cache")
        synced.write(f"The port is that of {branch}", "--key", "port")
        synced.load(record_json(id=f"z-{branch}", key=branch, body=f"Only in {branch}"))
        synced.mem("sync")
        synced.commit()
    assert synced.git("merge", "one", check=False).returncode
    synced.mem("sync", code=1)
    synced.mem("resolve", "--keep", "theirs")
    synced.settle()
    synced.mem("check")
    text = synced.text("AGENTS.md")
    assert (
        all(part in text for part in ("as one does", "that of two", "Only in one", "Only in two"))
        and "<<<" not in text
    )
    assert sorted(r["body"].strip() for r in synced.records("--archived")) == [
        "Flush it as two does",
        "The port is that of one",
    ]


def test_eject_leaves_memories_as_plain_markdown(synced):
    synced.mem("hook", "install")
    assert ".mem/: 4 records" in synced.mem("eject").err and not (synced / ".git/hooks/pre-commit").exists()
    assert synced.text("AGENTS.md") == f"{AGENTS}\n## cache\n\n{LESSON}\n"


def test_an_export_in_place_leaves_the_block_alone(synced):
    synced.mem("export", "--to", "agents-md", "--out", ".")
    assert synced.dirty() == []


def test_deleting_a_shared_rule_only_stops_sharing_it(synced):
    synced.put(
        {".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nUse tabs.\n", "CLAUDE.md": "@AGENTS.md\n"}
    ).mem("import")
    for target in ("AGENTS.md", "CLAUDE.md"):
        synced.mem("target", "add", target, "--include", "cursor", "--yes")
    assert holders(synced, "Use tabs") == [".cursor/rules/a.mdc", "AGENTS.md"]
    synced.replace("AGENTS.md", "Use tabs.\n", "")
    synced.settle()
    assert holders(synced, "Use tabs") == [".cursor/rules/a.mdc"] and synced.keys("--archived") == []


def test_other_words_below_an_old_marker_are_another_memory(synced):
    synced.replace("AGENTS.md", f"## cache\n\n{LESSON}", "## Node\n\nUse node 20.")
    synced.settle()
    assert synced.read("node")["body"] == "Use node 20." and synced.records("--archived")[0]["body"] == LESSON


@pytest.mark.parametrize(
    "how", ["rename the file", "drop the markers", "eject", "rename a heading", "convert"]
)
def test_the_same_memories_stay_the_same_records(synced, how):
    details = "\n\n## Details\n\nmore" if how == "rename a heading" else ""
    synced.write(f"{LESSON} of @types/node{details}", "--id", "cache")
    synced.mem("sync")
    ids = sorted(record["id"] for record in synced.records())
    if how == "rename the file":
        synced.git("mv", "AGENTS.md", "CLAUDE.md")
    elif how == "drop the markers":
        synced.put({"AGENTS.md": MARKER_LINE.sub("", synced.text("AGENTS.md"))})
    elif how == "rename a heading":
        synced.replace("AGENTS.md", "## Details", "## Detail")
        synced.replace("AGENTS.md", "Flush", "Clear")
    elif how == "convert":
        synced.mem("convert", ".", "--to", "gemini", "--out", ".")
        assert "zebra" not in synced.text("GEMINI.md")
    else:
        synced.mem("eject")
    synced.settle()
    assert set(ids) <= {record["id"] for record in synced.records()} and synced.found("zebra") == ["cache"]
    assert how != "rename a heading" or " of @types/node\n\n## Detail\n" in synced.read("cache")["body"]
    synced.mem("archive", "cache")
    synced.settle()
    assert holders(synced) == []


@pytest.mark.parametrize("old", ["a deploy", "pnpm build"], ids=["in the block", "in the owner's text"])
def test_two_hand_edits_of_one_line_leave_one_live_and_one_archived(synced, old):
    for branch in ("ibex", "okapi"):
        synced.git("switch", "-c", branch, "main")
        synced.replace("AGENTS.md", old, branch)
        if old == "pnpm build":
            synced.mem("sync")
        synced.commit()
    synced.git("merge", "ibex", check=False)
    if synced.mem("resolve", "--keep", "ours", code=None).code:
        synced.git("checkout", "--theirs", "AGENTS.md")
        synced.mem("resolve")
    live, archived = (
        " ".join(record["body"] for record in synced.records(*flags)) for flags in ([], ["--archived"])
    )
    [loser] = [word for word in ("ibex", "okapi") if word not in live]
    assert loser in archived


def test_the_files_that_sync_made_are_listed_as_targets(repo):
    repo.put({".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nA\n", ".claude/rules/b.md": "B\n"})
    repo.mem("import")
    repo.write("Start Postgres first.")
    made = repo.json("sync")["files"]
    assert made == [".claude/rules/mem.md", ".cursor/rules/mem.mdc"]
    listed = [target["path"] for target in repo.json("target", "list")]
    assert listed == sorted([*made, ".cursor/rules/a.mdc", ".claude/rules/b.md"])
    repo.mem("target", "remove", made[0])
    assert made[0] not in repo.mem("target", "list").out
