import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ENTITY, RELATION, SAMPLES
from support import record_json, tree

from memcli.errors import BadInput
from memcli.formats.documents import read_document, write_document
from memcli.formats.model import Source
from memcli.record.model import Address


@pytest.mark.parametrize("name", SAMPLES)
def test_files_come_back_from_a_clone_of_the_store_alone(repo, tmp_path, name):
    for files in SAMPLES.values():
        repo.put(files)
    repo.mem("import")
    repo.git("add", ".mem")
    repo.git("commit", "-m", "Import")
    clone = repo.clone("clone", "-c", "core.autocrlf=true")
    clone.mem("export", "--to", name, "--origin", name, "--out", tmp_path / "out")
    assert tree(tmp_path / "out") == {path: (repo / path).read_bytes() for path in SAMPLES[name]}


@pytest.mark.parametrize("name", SAMPLES)
def test_importing_and_exporting_again_changes_nothing(repo, name):
    repo.put(SAMPLES[name]).mem("import")
    repo.commit()
    repo.mem("import")
    repo.mem("export", "--to", name, "--out", ".")
    assert repo.dirty() == []


PIECES = [
    "\n",
    "\r\n",
    "\r",
    "# a",
    "## a",
    "---",
    "===",
    "```",
    "<!--",
    "> ",
    "- ",
    " ",
    "x",
    "é",
    "globs: *",
    "\ufeff",
]
PIECES += [ENTITY, RELATION, "{}", '{"text":"t"}', "\u2028", "\x0c", "a: b"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@settings(max_examples=300)
@pytest.mark.parametrize(
    ("name", "path"), [("agents-md", "AGENTS.md"), ("cursor", "a.mdc"), ("mcp-jsonl", "m.jsonl")]
)
def test_any_text_comes_back(name, path, text):
    document, _ = read_document(Source(name, path), text.encode(), Address("repo", "r"))
    assert write_document(document) == text.encode()


def test_a_binary_file_is_refused():
    with pytest.raises(BadInput, match="binary"):
        read_document(Source("memories", "a.png"), b"\x89PNG\0\0\0\xff\xfe" * 9, Address("repo", "r"))


@pytest.mark.parametrize(
    ("name", "path", "old", "new"),
    [
        ("agents-md", "AGENTS.md", "again", "once more"),
        ("agents-md", "mixed/AGENTS.md", "three", "3"),
        ("cursor", ".cursor/rules/space.mdc", "space x", "space y"),
        ("memories", "memories/one.md", "See ", "Read "),
        ("mcp-jsonl", ".aim/memory-work.jsonl", "old", "new"),
        ("mcp-jsonl", "memory.jsonl", "two", "three"),
    ],
)
def test_editing_a_record_changes_only_that_part(repo, tmp_path, name, path, old, new):
    repo.put({path: SAMPLES[name][path]}).mem("import")
    [record] = [record for record in repo.records() if old in record["body"]]
    assert record["key"] in repo.found(old)
    repo.write(record["body"].replace(old, new), "--key", record["key"])
    repo.mem("export", "--to", name, "--out", tmp_path / "out")
    assert tree(tmp_path / "out") == {path: SAMPLES[name][path].replace(old, new).encode()}


def test_a_section_rewritten_without_its_heading_keeps_it(repo):
    repo.put({"AGENTS.md": "# A\none\n\n### B\n\ntwo\n"}).mem("import")
    repo.write("2", "--key", "agents/b")
    assert repo.mem("export", "--to", "agents-md").out == "# A\none\n\n### B\n\n2\n"


def test_a_changed_scope_changes_only_its_header_line(repo):
    repo.put({".cursor/rules/a.mdc": "---\ndescription:   odd \nglobs: ['a']\nmine: 1\n---\nx\n"}).mem(
        "import"
    )
    repo.write("x\n", "--key", "cursor/rules/a", "--path", "*.{ts,tsx}")
    expected = "---\ndescription:   odd \nglobs: *.ts,*.tsx\nmine: 1\n---\nx\n"
    assert repo.mem("export", "--to", "cursor").out == expected


def test_what_cursor_headers_mean(repo):
    repo.put(SAMPLES["cursor"]).mem("import")
    meaning = {
        record["key"].split("/")[-1]: [
            record["attributes"].get(f"mem.{name}") for name in ("description", "paths", "load")
        ]
        for record in repo.records()
    }
    assert meaning["always"] == [None, None, None]
    assert meaning["both"] == ["d: e #f", ["*.cs"], None]
    assert meaning["flow"] == [None, ["**/*.{java,kt}", "b"], None]
    assert meaning["block"] == [None, ["a/*", "b/*"], None]
    assert meaning["asked"] == ['a "b" c', None, "auto"]
    assert meaning["none"] == [None, None, "manual"]
    assert meaning["nested"] == [None, ["web/**/*.yml", "web/**/*.yaml"], None]


@pytest.mark.parametrize("name", ["json", "records"])
def test_records_travel_whole(repo, tmp_path, name):
    repo.load(
        record_json(id="Odd/Id ✓", mine={"a": [1]}), record_json(id="gone", key="gone", body="Archived.")
    )
    repo.put_example().mem("import")
    repo.mem("archive", "gone")
    repo.write("personal", "--private")
    repo.mem("export", "--to", name, "--all", "--private", "--out", tmp_path / "out")
    other, elsewhere = type(repo).create(tmp_path / "other" / "shop"), {"MEM_HOME": str(tmp_path / "home")}
    other.mem("import", tmp_path / "out", env=elsewhere)
    expected = repo.json("list", "--all")
    arrived = other.json("list", "--all", env=elsewhere)
    # With no remote the two are different repos, and a private record names its own.
    [private] = [one["record"] for one in expected if one["record"]["key"] == "personal"]
    private["address"] = other.write("mine", "--private", env=elsewhere)["address"]
    assert arrived == expected
