import json

import pytest
from samples import MORE_SAMPLES, SAMPLES
from support import AGENTS, record_json, tree

from memcli.formats.block.block import END
from memcli.formats.passages import MARKER_LINE

LESSON = "Flush the zebra cache after a deploy"


@pytest.fixture
def synced(adopted):
    adopted.write(LESSON, "--key", "cache", "--symptom", "stale entry in bucket 7")
    adopted.mem("sync")
    adopted.commit()
    return adopted


@pytest.fixture
def on_any_branch(synced):
    synced.replace(".mem/config.toml", 'branch = "main"', 'branch = ""')
    synced.commit()
    return synced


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
    for folder in ["", "bom", "powershell", "ansi", "mixed", "empty", "blank", "open fence"]:
        repo.write(
            f"The zebra of {folder or 'root'} is café-coloured", *(["--path", folder] if folder else [])
        )
    repo.settle()
    assert "zebra of powershell" in (repo / "powershell/AGENTS.md").read_text("utf-16")
    utf16 = repo / "powershell/AGENTS.md"
    utf16.write_bytes(utf16.read_bytes().decode("utf-16").replace("café", "thé").encode("utf-16"))
    repo.settle()
    assert "The zebra of powershell is thé-coloured" in [one["body"] for one in repo.records()]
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
    repo.write(LESSON, *(["--path", scope] if scope else []))
    repo.settle()
    assert holders(repo) == expected and all(repo.text(path).count("zebra") == 1 for path in expected)
    assert (repo / "CLAUDE.md").is_symlink() == ("symlink" in files)
    assert (repo / "CLAUDE.md").exists() == bool({"CLAUDE.md", "stub", "symlink"} & set(files))
    assert len(list((repo / ".mem/records").iterdir())) == 1


def change_graph(repo, change):
    """As the server does, which saves entities before relations."""
    lines = [json.loads(line) for line in repo.text("memory.jsonl").splitlines()]
    change({line.get("name"): line for line in lines}, lines)
    lines.sort(key=lambda line: line["type"])
    repo.put({"memory.jsonl": "\n".join(json.dumps(line, separators=(",", ":")) for line in lines)})
    repo.settle()


def test_a_graph_takes_lessons_and_gives_edits_back(repo):
    repo.put_example().adopt().write(LESSON, "--key", "cache")
    repo.settle()
    more = "Rollbacks, restores, failovers, migrations, imports, restarts, resizes and key rotations "
    more += "in staging, canary or production count too"
    change_graph(repo, lambda named, _: named["cache"]["observations"].append(more))
    assert repo.read("cache")["body"] == f"{LESSON}\n\n{more}" and more in repo.text("AGENTS.md")
    change_graph(repo, lambda named, _: named["mem:index"]["observations"].append("Feed the okapi first"))
    assert repo.found("okapi") == ["feed-okapi-first"]
    change_graph(repo, lambda named, lines: lines.remove(named["cache"]))
    assert repo.keys("--archived") == ["cache"] and holders(repo) == []
    repo.mem("eject")
    repo.settle()
    assert repo.text("memory.jsonl").count("Feed the okapi") == 1


@pytest.mark.parametrize("new", ["## Build\n\nRun make", "## Compile\n\nRun make"])
def test_an_edit_of_the_owners_text_needs_no_sync(synced, new):
    synced.replace("AGENTS.md", "## Build\n\nRun pnpm build", new)
    synced.mem("sync", "--check")
    assert len(synced.found("make")) == 1 and len(synced.records()) == 4
    synced.settle()
    assert synced.dirty() == ["M AGENTS.md"]


@pytest.mark.parametrize("title", ["", "Caching"])
def test_a_bullet_moved_into_the_owners_text_keeps_its_symptom(adopted, title):
    adopted.write(LESSON, "--key", "cache", "--symptom", "stale entry in bucket 7", "--title", title)
    adopted.mem("sync")
    [bullet] = [line for line in adopted.text("AGENTS.md").splitlines(True) if "zebra" in line]
    adopted.replace("AGENTS.md", bullet, "")
    adopted.replace("AGENTS.md", "## Test", f"{bullet}\n## Test")
    adopted.settle()
    assert adopted.text("AGENTS.md").count("zebra") == 1 and adopted.keys("--archived") == []
    assert LESSON in adopted.mem("recall", "-", stdin=b"Error: stale entry in bucket 7").out


def test_a_kill_between_the_store_and_the_files_loses_and_doubles_nothing(synced):
    synced.write("Shear the yak last", "--key", "yak")
    synced.write("We keep the ibex in Postgres", "--key", "ibex", "--kind", "decision")
    synced.mem("sync")
    synced.replace("AGENTS.md", "a deploy", "each deploy")
    synced.replace("AGENTS.md", "ibex in Postgres", "ibex in Postgres 16")
    synced.replace("AGENTS.md", "- Shear the yak last", "- Never log tokens")
    by_hand = synced.text("AGENTS.md")
    synced.mem("sync")
    whole = tree(synced.path, skip=(".git", "local"))
    synced.put({"AGENTS.md": by_hand}).settle()
    assert tree(synced.path, skip=(".git", "local")) == whole


def test_two_branches_that_type_the_same_bullet_agree(on_any_branch):
    repo = on_any_branch
    for branch in ("one", "two"):
        repo.git("switch", "-c", branch, "main")
        repo.replace("AGENTS.md", END, f"- Run the okapi linter.\n\n{END}")
        repo.settle()
        assert len(repo.dirty()) == 3 and len(repo.found("okapi")) == 1
        repo.commit()
    repo.git("merge", "one")
    repo.mem("sync", "--check")


def test_deleting_archives_and_restoring_brings_back(synced):
    before = synced.text("AGENTS.md")
    synced.replace("AGENTS.md", f"- {LESSON}\n", "")
    assert "is archived with it" in synced.settle().err
    assert synced.keys("--archived") == ["cache"] and synced.text("AGENTS.md") == AGENTS
    synced.mem("restore", "cache")
    synced.settle()
    assert synced.text("AGENTS.md") == before


def test_rule_files_come_and_go(repo):
    repo.put_example().adopt()
    (repo / ".cursor/rules/react.mdc").unlink()
    repo.put({".cursor/rules/new.mdc": "---\nglobs: *.go\n---\nokapi\n"}).mem(
        "archive", "cursor/rules/release"
    )
    repo.write("The provider retries for a week.\n", "--key", "memories/webhooks")
    repo.settle()
    assert repo.keys("--archived") == ["cursor/rules/release"]
    assert list(tree(repo / ".cursor/rules")) == ["new.mdc"] and repo.found("okapi") == ["cursor/rules/new"]
    assert repo.text("memories/webhooks.md").endswith(
        "type: project\n---\n\nThe provider retries for a week.\n"
    )


@pytest.mark.parametrize("keep", ["file", "store"])
def test_when_both_changed_neither_is_overwritten(synced, keep):
    key, old = "cache", "a deploy"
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
    assert "+- Feed the okapi" in clone.mem("sync", "--dry-run").out and "okapi" not in clone.text(
        "AGENTS.md"
    )
    clone.settle()
    assert "Feed the okapi\r\n" in clone.text("AGENTS.md")
    clone.replace("AGENTS.md", "the okapi", "the okapi twice")
    clone.settle()
    assert clone.read("okapi")["body"] == "Feed the okapi twice"
    assert "\n" not in clone.text("AGENTS.md").replace("\r\n", "")


def test_only_live_shared_memories_reach_a_file(synced):
    synced.write("okapi one", "--private")
    synced.write("okapi two", "--level", "branch")
    synced.write("okapi three", "--level", "global")
    synced.write("Never flush it", "--key", "cache")
    synced.settle()
    assert holders(synced, "okapi") == holders(synced) == [] and "Never flush" in synced.text("AGENTS.md")


def test_claude_local_md_stays_out_of_the_teams_store(synced):
    synced.put({"CLAUDE.local.md": "# Mine\n\nokapi\n", ".gitignore": "CLAUDE.local.md"})
    synced.replace("CLAUDE.local.md", "okapi", "okapi and ibex")
    synced.mem("sync")
    assert synced.found("ibex") and not any(b"okapi" in data for data in tree(synced / ".mem").values())


def test_the_budget_goes_by_pin_importance_and_newness(repo):
    repo.put({"AGENTS.md": AGENTS})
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
    repo.put({path: own})
    repo.load(*(record_json(id=f"note-{n}", key=f"k{n}", body=f"lesson number {n}") for n in range(20)))
    assert "left out" in repo.settle().err
    text = repo.text(path)
    assert (
        text.startswith(own) and "lesson number" in text and len(text) <= 32_768 and text.count("\n") <= 200
    )


def test_sharing_rules_is_previewed_and_flows_back(repo):
    repo.put_example().put(
        {".cursor/rules/tone.mdc": "---\nalwaysApply: true\n---\nBe brief, okapi.\n"}
    ).adopt()
    before = tree(repo.path, skip=(".git", "local"))
    assert "+- Be brief" in repo.mem("target", "add", "AGENTS.md", "--include", "cursor", code=1).out
    assert tree(repo.path, skip=(".git", "local")) == before
    repo.mem("target", "add", "AGENTS.md", "--include", "cursor", "--yes")
    assert "`.cursor/rules/release.mdc`" in repo.text("AGENTS.md") and "promote staging" not in repo.text(
        "AGENTS.md"
    )
    repo.replace("AGENTS.md", "Be brief", "Be kind")
    assert "edited in .cursor/rules/tone.mdc" in repo.settle().out
    assert repo.text(".cursor/rules/tone.mdc") == "---\nalwaysApply: true\n---\nBe kind, okapi.\n"
    repo.replace(".cursor/rules/tone.mdc", "Be kind", "Be exact")
    repo.settle()
    assert "- Be exact, okapi." in repo.text("AGENTS.md") and "Be kind" not in repo.text("AGENTS.md")
    (repo / ".cursor/rules/tone.mdc").unlink()
    repo.settle()
    assert holders(repo, "okapi") == [] and not repo.found("okapi")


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
    synced.put({"CLAUDE.md": AGENTS + "\n## Claude\n\nUse plan mode.\n"})
    offer = synced.mem("sync").err
    assert "mem target stub CLAUDE.md" in offer and "+Use plan mode." in offer
    synced.mem("target", "stub", "CLAUDE.md", "--yes")
    assert synced.text("CLAUDE.md") == "@AGENTS.md\n\n## Claude\n\nUse plan mode.\n" and holders(synced) == [
        "AGENTS.md"
    ]


def test_resolve_settles_a_merge(on_any_branch):
    synced = on_any_branch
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
    assert ".mem/: 1 record" in synced.mem("eject").err and not (synced / ".git/hooks/pre-commit").exists()
    assert (
        synced.text("AGENTS.md")
        == f"{AGENTS}\n## Team memory\n\n- {LESSON}\n\n  Symptom: `stale entry in bucket 7`\n"
    )


def test_an_export_in_place_leaves_the_block_alone(synced):
    synced.mem("export", "--to", "agents-md", "--out", ".")
    assert synced.dirty() == []


def test_deleting_a_shared_rule_only_stops_sharing_it(synced):
    synced.put(
        {".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nUse tabs.\n", "CLAUDE.md": "@AGENTS.md\n"}
    )
    for target in ("AGENTS.md", "CLAUDE.md"):
        synced.mem("target", "add", target, "--include", "cursor", "--yes")
    assert holders(synced, "Use tabs") == [".cursor/rules/a.mdc", "AGENTS.md"]
    synced.replace("AGENTS.md", "- Use tabs.\n", "")
    synced.settle()
    assert holders(synced, "Use tabs") == [".cursor/rules/a.mdc"] and synced.keys("--archived") == []


def test_another_bullet_in_the_place_of_a_deleted_one_is_another_memory(adopted):
    adopted.write("Use pnpm for installs", "--key", "pnpm", "--symptom", "ERR_PNPM_OUTDATED_LOCKFILE")
    adopted.mem("sync")
    adopted.replace("AGENTS.md", "Use pnpm for installs", "Use ruff for linting")
    adopted.settle()
    [new] = adopted.records("--kind", "lesson")
    assert new["body"] == "Use ruff for linting" and adopted.keys("--archived") == ["pnpm"]
    assert "ruff" not in adopted.mem("recall", "-", stdin=b"ERR_PNPM_OUTDATED_LOCKFILE", code=None).out


def test_eject_leaves_the_live_text_once_and_so_does_coming_back(synced):
    synced.write("Never flush the okapi cache", "--key", "cache")
    synced.mem("eject")
    assert holders(synced) == [] and synced.text("AGENTS.md").count("okapi") == 1
    synced.adopt().settle()
    text = synced.text("AGENTS.md")
    assert (text.count("okapi"), text.count("Team memory"), text.count(END)) == (1, 1, 1)
    assert synced.found("okapi") == synced.keys("--kind", "lesson") == ["cache"]


def test_a_lesson_superseded_after_an_eject_does_not_come_back(synced):
    synced.mem("eject")
    synced.write("Never flush the okapi cache", "--key", "cache")
    synced.settle()
    assert holders(synced) == [] and synced.keys("--kind", "lesson") == ["cache"]


def test_a_key_corrected_on_two_branches_is_named_and_not_listed(synced):
    for branch in ("ibex", "okapi"):
        synced.git("switch", "-c", branch, "main")
        synced.write(f"Flush the {branch} cache instead", "--key", "cache")
        synced.commit()
    synced.git("switch", "main")
    synced.git("merge", "--no-edit", "ibex", "okapi")
    assert "2 live memories have the key cache" in synced.mem("sync", code=1).err
    assert holders(synced, "instead") == []
    synced.mem("resolve")
    assert synced.text("AGENTS.md").count("instead") == 1


@pytest.mark.parametrize("driver", [True, False])
def test_a_branch_that_synced_before_adoption_merges_as_lessons(repo, driver):
    repo.put({"AGENTS.md": AGENTS}).commit()
    repo.git("switch", "-c", "side")
    repo.write("Feed the gnu first")
    repo.mem("sync")
    repo.commit()
    repo.git("switch", "main")
    repo.adopt().write(LESSON)
    repo.mem("sync")
    repo.commit()
    if not driver:
        repo.git("config", "--remove-section", "merge.mem")
    assert (repo.git("merge", "--no-edit", "side", check=False).returncode == 0) == driver
    repo.mem("resolve")
    repo.settle()
    assert sorted(one["body"] for one in repo.records("--kind", "lesson")) == ["Feed the gnu first", LESSON]
    assert [repo.text("AGENTS.md").count(text) for text in ("gnu", "zebra", END)] == [1, 1, 1]


@pytest.mark.parametrize("how", ["rename the file", "drop the markers", "eject", "convert"])
def test_the_same_memories_stay_the_same_records(synced, how):
    synced.write(f"{LESSON} of @types/node", "--id", "cache")
    synced.mem("sync")
    ids = [record["id"] for record in synced.records("--kind", "lesson")]
    if how == "rename the file":
        synced.git("mv", "AGENTS.md", "CLAUDE.md")
    elif how == "drop the markers":
        synced.put({"AGENTS.md": MARKER_LINE.sub("", synced.text("AGENTS.md"))})
    elif how == "convert":
        synced.mem("convert", ".", "--to", "gemini", "--out", ".")
        assert "zebra" not in synced.text("GEMINI.md")
    else:
        synced.mem("eject")
    synced.settle()
    assert ids == [record["id"] for record in synced.records("--kind", "lesson")]
    assert synced.found("zebra") == ["cache"]
    synced.mem("archive", "cache")
    synced.settle()
    assert holders(synced) == []


def test_two_hand_edits_of_one_bullet_both_survive(synced):
    for branch in ("ibex", "okapi"):
        synced.git("switch", "-c", branch, "main")
        synced.replace("AGENTS.md", "a deploy", branch)
        synced.commit()
    synced.git("switch", "-C", "main")
    synced.git("merge", "--no-edit", "ibex", check=False)
    synced.mem("resolve")
    assert len(synced.found("ibex")) == len(synced.found("okapi")) == 1
    assert "deploy" not in synced.text("AGENTS.md")


def test_the_files_that_sync_made_are_listed_as_targets(repo):
    repo.put({".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nA\n", ".claude/rules/b.md": "B\n"})
    repo.write("Start Postgres first.")
    made = repo.json("sync")["files"]
    assert made == [".claude/rules/mem.md", ".cursor/rules/mem.mdc"]
    listed = [target["path"] for target in repo.json("target", "list")]
    assert listed == sorted([*made, ".cursor/rules/a.mdc", ".claude/rules/b.md"])
    repo.mem("target", "remove", made[0])
    assert made[0] not in repo.mem("target", "list").out
