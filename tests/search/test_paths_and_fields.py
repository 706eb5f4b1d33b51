"""What a memory is about: its paths, its fields and its status."""

import pytest
from support import record_json

from memcli.record.globs import covers, fixed_folder, literal


@pytest.mark.parametrize(
    ("folder", "lookalike", "escaped"),
    [
        ("app/[slug]", "app/s", "app/[[]slug[]]"),
        ("app/[[...sign-in]]", "app/s]", "app/[[][[]...sign-in[]][]]"),
        ("data/run[12]", "data/run1", "data/run[[]12[]]"),
    ],
)
def test_a_path_with_brackets_means_itself_everywhere(adopted, tmp_path, folder, lookalike, escaped):
    adopted.put({f"{folder}/page.tsx": "a\n", f"{lookalike}/page.tsx": "b\n"})
    paths = adopted.write("Await the params", "--key", "params", "--path", folder)["attributes"]["mem.paths"]
    adopted.settle()
    adopted.replace("AGENTS.md", "Await the params", "Await all params")
    adopted.settle()
    assert adopted.read("params")["attributes"]["mem.paths"] == paths
    assert adopted.found("params", "--path", f"{folder}/page.tsx") == ["params"]
    assert adopted.found("params", "--path", f"{lookalike}/page.tsx") == []
    assert "Await all" in adopted.mem("brief", cwd=folder).out
    for target in ("cursor", "copilot", "windsurf"):
        out = tmp_path / target
        adopted.mem("export", "--to", target, "--out", out)
        assert any(f"{escaped}/**" in file.read_text() for file in out.rglob("*.md*"))
        adopted.mem("convert", out, "--to", "agents-md", "--out", tmp_path / f"{target}-back")
        assert "Await all" in (tmp_path / f"{target}-back" / folder / "AGENTS.md").read_text()


@pytest.mark.parametrize("path", ["a/[x]/b", "{a,b}/c", "what?/*", "pages/[id].tsx", "[[lang]]/[a-z]"])
def test_a_literal_glob_names_its_path(path):
    assert covers([literal(path)], f"{path}/file") and fixed_folder(f"{literal(path)}/**") == path
    assert not any(covers([literal(path)], other) for other in ("a/x/b", "a/c", "whats/x", "pages/i.tsx"))


def test_character_classes_are_still_globs():
    assert covers(["src/*.[ch]"], "src/a.c") and covers(["[Mm]akefile"], "makefile")
    assert covers(["db/[0-9].sql"], "db/1.sql") and covers(["[a-z]/**"], "q/file")


def test_a_nested_agent_file_under_a_route_is_about_that_folder(adopted):
    adopted.put({"app/[id]/AGENTS.md": "## Params\n\nAwait the params.\n"})
    assert len(adopted.found("params", "--path", "app/[id]/page.tsx")) == 1
    assert adopted.found("params", "--path", "app/i/page.tsx") == []


@pytest.mark.parametrize(
    ("old", "given", "new", "glob"),
    [
        ("services/api", "services/api", "services/core", "services/core/**"),
        ("services/api", "services/api/*.py", "services/[name]", "services/[name]/*.py"),
        ("services/api/main.py", "services/api/main.py", "main.py", "main.py"),
    ],
)
@pytest.mark.parametrize("kind", ["lesson", "decision"])
def test_a_memorys_paths_follow_a_move(repo, old, given, new, glob, kind):
    repo.put({"services/api/main.py": "serve()\n"}).commit()
    repo.write("Restart after a change", "--key", "restart", "--kind", kind, "--path", given)
    repo.commit()
    repo.git("mv", old, new)
    if kind == "decision":
        repo.commit()
    [finding] = repo.json("stale", code=1)
    assert (finding["reference"], finding["moved_to"]) == (old, new)
    assert given in repo.text(finding["path"]).split("\n")[finding["line"] - 1]
    assert repo.json("read", "restart")["stale"]
    repo.mem("stale", "--fix", "--yes")
    record = repo.read("restart")
    assert (record["attributes"]["mem.paths"], record["body"].strip()) == ([glob], "Restart after a change")


@pytest.mark.parametrize("query", ["kind:failure", "writer:bot", "tag:deploy"])
def test_a_field_alone_finds_all_that_fit_though_a_text_holds_its_word(repo, query):
    fields = {"kind": "failure", "attributes": {"mem.tags": ["deploy"]}}
    repo.load(*(record_json(id=f"r{n}", key=f"k{n}", body=f"Job{n} broke.\n", **fields) for n in range(33)))
    repo.write("A failure of the bot stops the deploy", "--key", "words")
    assert sorted(repo.found(query, "--limit", "100")) == sorted(f"k{n}" for n in range(33))


@pytest.mark.parametrize(
    ("path", "text", "is_stale"),
    [
        ("docs/solutions/pool.md", "---\ntitle: Pool\nstatus: stale\n---\n{}\n", True),
        (".learnings/ERRORS.md", "## [ERR-20260102-001] Pool\n\n**Status**: Superseded by 002\n\n{}\n", True),
        ("docs/solutions/pool.md", "---\ntitle: Pool\nstatus: resolved\n---\n{}\n", False),
    ],
)
def test_a_lesson_that_calls_itself_stale_is_marked(adopted, path, text, is_stale):
    adopted.put({path: text.format("On QueuePool limit reached, raise the pool size.")})
    assert [hit["stale"] for hit in adopted.json("search", "QueuePool limit")] == [is_stale]
    recalled = adopted.mem("recall", "QueuePool limit reached").out
    assert "raise the pool size" in recalled and ("STALE" in recalled) == is_stale
