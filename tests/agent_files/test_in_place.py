"""The owner's agent files are the only home of their rules."""

import json
import sys

import pytest
from support import AGENTS, Repo, tree

GRAPH = (
    '{"type":"entity","name":"Orders","entityType":"service","observations":["Runs on port 8080"]}\n'
    '{"type":"entity","name":"Billing","entityType":"service","observations":["Sends invoices"]}\n'
)
FILES = {
    ".gitignore": "CLAUDE.local.md\n",
    "AGENTS.md": AGENTS.replace("\n", "\r\n"),
    ".cursor/rules/web.mdc": "---\r\nglobs: web/**  \r\nalwaysApply: false\r\n---\r\nKeep components small.\r\n",
    "memory.jsonl": GRAPH,
    "CLAUDE.local.md": "## Sandbox\n\nMy sandbox is called heron.\n\n## Editor\n\nI type in vim.\n",
}
RULES = [
    ("agents/build", "AGENTS.md", "pnpm build"),
    ("cursor/rules/web", ".cursor/rules/web.mdc", "components small"),
    ("memory/orders", "memory.jsonl", "port 8080"),
    ("claude-local/sandbox", "CLAUDE.local.md", "called heron"),
]
each_rule = pytest.mark.parametrize(("key", "path", "words"), RULES, ids=[path for _, path, _ in RULES])


@pytest.fixture
def shop(repo):
    repo.put(FILES).commit()
    return repo


def with_words(files, path, old, new):
    return files | {path: files[path].replace(old.encode(), new.encode())}


def stored(repo):
    return b"".join(tree(repo / ".mem", skip=["local"]).values()).decode()


def hook(repo, name, **fields):
    message = {"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(repo.path), **fields}
    return repo.mem("hook", name, stdin=json.dumps(message).encode()).out


def test_rules_have_the_ids_and_keys_that_an_import_gives_them(shop):
    in_place = {record["key"]: record["id"] for record in shop.records()}
    assert {key for key, _, _ in RULES} < in_place.keys()
    assert shop.dirty() == []
    shop.mem("import")
    for path in FILES.keys() - {".gitignore"}:
        (shop / path).unlink()
    assert {record["key"]: record["id"] for record in shop.records()} == in_place


def test_every_reader_sees_the_file_as_it_stands_on_a_branch(shop):
    assert shop.found("pnpm build")[0] == "agents/build"
    shop.git("switch", "-qc", "other")
    shop.replace("AGENTS.md", "Run pnpm build", "Never run turbo")
    shop.replace(".cursor/rules/web.mdc", "Keep components small", "Never nest components")
    assert shop.found("turbo") == ["agents/build"]
    assert "Never run turbo" in shop.read("agents/build")["body"]
    assert "Never run turbo" in shop.mem("export", "--to", "agents-md", "--origin", "agents-md").out
    assert "Never run turbo" in shop.json("history", "agents/build")[-1]["record"]["body"]
    touched = hook(shop, "tool", tool_name="Read", tool_input={"file_path": str(shop / "web/app.tsx")})
    assert "Never nest components" in touched
    shop.commit()
    shop.git("switch", "-q", "main")
    assert shop.found("turbo") == []


def test_recall_brief_dedup_and_stale_know_the_rules(shop):
    shop.put({"scripts/db.sh": "true\n"}).commit()
    shop.git("rm", "-q", "scripts/db.sh")
    rule = "\n## Database\n\nOn `ECONNREFUSED 127.0.0.1:5433`, start Postgres with `scripts/db.sh`.\n"
    shop.put({"AGENTS.md": AGENTS + rule + "\n## Checks\n\nRun pnpm test with Postgres up.\n"})
    shop.commit()
    assert [one["key"] for one in shop.json("recall", "connect ECONNREFUSED 127.0.0.1:5433")] == [
        "agents/database"
    ]
    assert "Keep components small" in shop.mem("brief", "--path", "web/app.tsx").out
    assert "agents/checks" in shop.mem("dedup", "--json", code=None).out
    assert "scripts/db.sh" in shop.mem("stale", code=1).out


def test_new_renamed_and_deleted_files_are_seen_at_once(shop):
    (shop / "services/api").mkdir(parents=True)
    for _ in range(3):  # until the index trusts its stat data
        assert shop.found("alembic") == []
    shop.put({"services/api/AGENTS.md": "## Schema\n\nMigrate with alembic.\n"})
    assert shop.found("alembic") == ["services/api/agents/schema"]
    (shop / "services/api").rename(shop / "services/orders")
    assert shop.found("alembic") == ["services/orders/agents/schema"]
    (shop / "services/orders/AGENTS.md").unlink()
    assert shop.found("alembic") == []


@each_rule
@pytest.mark.parametrize("way", ["edit", "key", "id"])
def test_an_edit_changes_those_words_and_nothing_else(shop, tmp_path, key, path, words, way):
    before, rule = tree(shop.path, skip=[".git", "local"]), shop.read(key)
    text = rule["body"].replace(words, "other words")
    if way == "edit":
        script = "import sys, pathlib\nfile = pathlib.Path(sys.argv[1])\n"
        script += f"file.write_bytes(file.read_bytes().replace({words.encode()!r}, b'other words'))"
        (tmp_path / "editor.py").write_text(script)
        shop.mem("edit", key, env={"EDITOR": f"{sys.executable} {tmp_path / 'editor.py'}"})
    else:
        shop.write(text, f"--{way}", rule[way], *["--private"] * (path == "CLAUDE.local.md"))
    assert tree(shop.path, skip=[".git", "local"]) == with_words(before, path, words, "other words")
    assert [step["record"]["body"] for step in shop.json("history", key)] == [rule["body"], text]


def test_a_text_with_no_heading_keeps_the_sections(shop):
    before = tree(shop.path, skip=[".git", "local"])
    shop.write("Run make from the root.", "--key", "agents/build")
    assert tree(shop.path, skip=[".git", "local"]) == with_words(before, "AGENTS.md", "pnpm build", "make")


@each_rule
def test_the_version_of_an_edit_guards_the_next(shop, key, path, words):
    rule = shop.read(key)

    def edit(new, version, **options):
        text = rule["body"].replace(words, new)
        return shop.mem("write", text, "--id", rule["id"], "--expected-version", version, "--json", **options)

    second = edit("second", 1).json["record"]["version"]
    edit("too late", 1, code=1)
    assert edit("third", second).json["record"]["version"] == shop.read(key)["version"] == 3
    assert "third" in shop.text(path)


@each_rule
@pytest.mark.parametrize("is_imported", [False, True])
def test_archive_takes_it_out_and_restore_gives_the_same_bytes(shop, key, path, words, is_imported):
    if is_imported:
        shop.mem("import")
    before, keys = tree(shop.path), shop.keys()
    shop.mem("archive", key)
    assert words.encode() not in tree(shop.path).get(path, b"")
    assert shop.keys() == [other for other in keys if other != key]
    assert words in shop.read(key, "--all")["body"]
    assert "heron" not in stored(shop)
    shop.mem("restore", key)
    assert (tree(shop.path), shop.keys()) == (before, keys)
    assert (words in stored(shop)) == (is_imported and path != "CLAUDE.local.md")
    shop.mem("audit", "verify")


@each_rule
def test_supersede_takes_it_out(shop, key, path, words):
    shop.write("A better way", "--supersedes", key, *["--private"] * (path == "CLAUDE.local.md"))
    assert words.encode() not in tree(shop.path).get(path, b"")
    assert shop.read(key)["body"] == "A better way"
    assert words in shop.json("history", key)[0]["record"]["body"]
    assert "heron" not in stored(shop)
    shop.mem("check")


@each_rule
def test_erase_leaves_no_trace_and_the_heading_can_be_used_again(shop, isolated, key, path, words):
    shop.write(shop.read(key)["body"].replace(words, f"{words} today"), "--id", shop.read(key)["id"])
    shop.mem("erase", key, "--yes")
    everything = tree(shop.path, skip=[".git"]) | tree(isolated / "mem")
    assert [name for name, data in everything.items() if words.encode() in data] == []
    shop.put({path: FILES[path].replace(words, "something new")})
    shop.mem("archive", key)
    assert "something new" in shop.read(key, "--all")["body"]
    shop.mem("check")


@each_rule
def test_pins_tags_and_symptoms_store_no_text(shop, key, path, words):
    before, rule = tree(shop.path), shop.read(key)
    shop.mem("pin", key)
    shop.write(rule["body"], "--id", rule["id"], "--tag", "ops", "--symptom", "ERR_PNPM_NO_LOCKFILE missing")
    assert tree(shop.path) == before
    assert words not in stored(shop)
    shop.replace(path, words, "edited by hand")
    attributes = shop.read(key)["attributes"]
    assert (attributes["mem.pinned"], attributes["mem.tags"]) == (True, ["ops"])
    assert [one["key"] for one in shop.json("recall", "ERR_PNPM_NO_LOCKFILE missing")] == [key]
    shop.mem("pin", key, "--off")
    assert "mem.pinned" not in shop.read(key)["attributes"]
    shop.commit()
    shop.mem("check", "--strict")
    shop.mem("audit", "verify", "--strict")


def test_a_pin_follows_a_renamed_heading_and_goes_with_unpin(shop):
    shop.mem("pin", "agents/build")
    shop.replace("AGENTS.md", "## Build", "## Compile")
    [pinned] = [one for one in shop.records() if one["attributes"].get("mem.pinned")]
    assert pinned["body"].startswith("## Compile")
    shop.replace("AGENTS.md", "## Compile", "## Build")
    shop.mem("pin", "agents/build", "--off")
    assert tree(shop / ".mem/records", skip=[]) == {}


def test_one_of_two_sections_with_one_heading_is_archived_and_restored(repo):
    text = "## Notes\n\nDeploy on Mondays.\n\n## Notes\n\nRotate the keys yearly.\n"
    repo.put({"AGENTS.md": text})
    [first] = [one["id"] for one in repo.records() if "Mondays" in one["body"]]
    repo.mem("archive", first)
    assert "Mondays" in repo.read(first, "--all")["body"]
    repo.mem("restore", first)
    assert repo.text("AGENTS.md") == text


def test_text_that_is_kept_out_of_git_stays_out(adopted):
    adopted.put({"memory.jsonl": GRAPH}).adopt().settle()
    adopted.mem("pin", "memory/orders")
    for command in (["archive"], ["write", "A better way", "--supersedes"]):
        assert "git does not track" in adopted.mem(*command, "memory/orders", code=1).err
    adopted.git("rm", "-q", "--cached", "AGENTS.md")
    adopted.put({".gitignore": "AGENTS.md\n", "AGENTS.md": AGENTS + "\nMy sandbox is called heron.\n"})
    adopted.settle()
    assert "8080" not in stored(adopted)
    assert "heron" not in stored(adopted)


def test_adopt_status_and_sync_leave_the_same_files_alone(folder):
    generated = "<!-- Generated by a tool. Do not edit. -->\n\n## Lint\n\nRun biome.\n"
    repo = Repo(folder.path).put({"AGENTS.md": AGENTS, "GEMINI.md": generated})
    repo.put({"templates/app/AGENTS.md": "## App\n\nRun vite.\n"}).git("init", "-q")
    repo.commit()
    keys = repo.adopt().keys()
    repo.commit()
    repo.mem("status")
    repo.settle()
    assert repo.keys() == keys == ["agents/build", "agents/shop", "agents/test"]
    assert repo.dirty() == []


@pytest.mark.parametrize("inside", ["", "# Recent Activity\n\n| 12:01 | Fixed the cart |\n"])
def test_another_tools_notes_are_no_rule(repo, inside):
    notes = f"<claude-mem-context>\n{inside}</claude-mem-context>\n"
    assert repo.put({"CLAUDE.md": notes}).keys() == []
    repo.put({"CLAUDE.md": f"## Build\n\nRun make.\n\n## Test\n\nRun pytest.\n\n{notes}"})
    assert [one["body"].split()[-1] for one in repo.records()] == ["make.", "pytest."]
    repo.write("## Build\n\nRun just.\n", "--key", "claude/build")
    assert repo.text("CLAUDE.md") == f"## Build\n\nRun just.\n\n## Test\n\nRun pytest.\n\n{notes}"
