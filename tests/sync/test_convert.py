import json
from itertools import permutations

import pytest
from samples import MORE_SAMPLES, SAMPLES
from support import EXAMPLE, Repo, tree

ALL = SAMPLES | MORE_SAMPLES


def convert(folder, files, to, *flags, code=0):
    """Convert `files`, and give the run and the text of the output's files."""
    Repo(folder / "in").put(files)
    run = folder.mem("convert", "in", "--to", to, "--out", "out", *flags, code=code)
    return run, {
        path: data if isinstance(data, str) else data.decode() for path, data in tree(folder / "out").items()
    }


def rule(header, body="x\n"):
    return {".cursor/rules/r.mdc": f"---\n{header}\n---\n{body}"}


@pytest.mark.parametrize(("a", "b"), list(permutations(ALL, 2)))
def test_lossless_gives_the_same_bytes_back(folder, a, b):
    Repo(folder / "a").put(ALL[a])
    folder.mem("convert", "a", "--from", a, "--to", b, "--out", "b", "--lossless", "--strict")
    assert folder.json("convert", "a", "--from", a, "--to", b, "--out", "b", "--lossless")["written"] == []
    folder.mem("convert", "b", "--from", b, "--to", a, "--out", "back", "--lossless")
    assert tree(folder / "back") == tree(folder / "a")


@pytest.mark.parametrize("b", ["agents-md", "claude-md", "memories", "mcp-jsonl"])
def test_an_edit_on_the_way_comes_back_and_the_side_file_holds_no_copy(folder, b):
    files = rule("description:  odd\nglobs: ['*.ts']", "First line.\n\nSecond [line](mdc:a.ts).\nThird.\n")
    _, out = convert(folder, files, b, "--lossless")
    [path] = [path for path, text in out.items() if "First line." in text]
    Repo(folder / "out").replace(path, "First line.", "Changed.")
    folder.mem("convert", "out", "--to", "cursor", "--out", "back")
    assert tree(folder / "back") == {
        path: text.replace("First line.", "Changed.").encode() for path, text in files.items()
    }


def test_what_was_added_on_the_way_is_not_dropped(folder):
    convert(folder, {"AGENTS.md": "# A\n\none\n"}, "mcp-jsonl", "--lossless")
    with (folder / "out/memory.jsonl").open("a") as graph:
        graph.write('{"type":"entity","name":"New","entityType":"t","observations":["zebra"]}')
    folder.mem("convert", "out/memory.jsonl", "--to", "agents-md", "--out", "back")
    back = tree(folder / "back")
    assert back["AGENTS.md"].startswith(b"# A\n\none\n") and any(b"zebra" in data for data in back.values())


def test_a_cursor_rule_becomes_a_claude_rule_and_back(folder):
    files = rule("description: d\nglobs: **/*.yml,**/*.yaml\nalwaysApply: false")
    _, out = convert(folder, files, "claude-md", "--strict")
    assert out == {
        ".claude/rules/r.md": '---\ndescription: d\npaths:\n  - "**/*.yml"\n  - "**/*.yaml"\n---\nx\n'
    }
    assert folder.mem("convert", "out", "--to", "cursor").out == files[".cursor/rules/r.mdc"]


@pytest.mark.parametrize(
    ("files", "to", "expected"),
    [
        (rule('globs: "**/*.yml, **/*.yaml"'), "claude-md", '  - "**/*.yml"\n  - "**/*.yaml"\n'),
        (rule("globs: **/*.{java,kt}"), "copilot", 'applyTo: "**/*.java,**/*.kt"\n'),
        ({".claude/rules/r.md": '---\npaths: ["*.{ts,tsx}"]\n---\nx\n'}, "cursor", "\nglobs: *.ts,*.tsx\n"),
        ({"AGENTS.md": "x\n"}, "cursor", "---\ndescription:\nglobs:\nalwaysApply: true\n---\nx\n"),
        ({"pkg/AGENTS.md": "x\n"}, "cursor", "globs: pkg/**\nalwaysApply: false"),
        ({"web/.cursor/rules/r.mdc": "---\nglobs: *.ts\n---\nx\n"}, "claude-md", '"web/*.ts"'),
        (rule("alwaysApply: true", "[a](mdc:src/a.ts)\n"), "agents-md", "[a](src/a.ts)"),
        ({"web/.cursor/rules/r.mdc": "---\nglobs: *.ts\n---\n[a](mdc:a.ts)\n"}, "claude-md", "[a](web/a.ts)"),
        ({"AGENTS.md": "only this\n", "CLAUDE.md": "@AGENTS.md\n"}, "cursor", "only this"),
        (rule("description: When asked"), "windsurf", "trigger: model_decision\ndescription: When asked\n"),
        (
            {".github/instructions/a.instructions.md": '---\napplyTo: "**"\n---\nx\n'},
            "copilot",
            'applyTo: "**"\n',
        ),
    ],
)
def test_the_targets_idiom(folder, files, to, expected):
    [text] = convert(folder, files, to)[1].values()
    assert expected in text


def test_a_graph_becomes_readable_notes(folder):
    _, out = convert(folder, {"memory.jsonl": (EXAMPLE / "memory.jsonl").read_text()}, "memories")
    assert out["memories/orders-api.md"] == (
        "# Orders API\n\nType: service\n\n- Listens on port 8080\n- Owns the orders table\n\n"
        "Relations:\n\n- stores data in: Postgres\n"
    )


@pytest.mark.parametrize(
    ("to", "main"), [("agents-md", "AGENTS.md"), ("claude-md", "CLAUDE.md"), ("gemini", "GEMINI.md")]
)
def test_a_rule_on_request_does_not_become_always_loaded(folder, to, main):
    run, out = convert(folder, rule("description: Releasing", "Long steps.\n" * 50), to, "--json")
    assert (
        out[main] == "## Read when relevant\n\n- [docs/agent-rules/r.md](docs/agent-rules/r.md): Releasing\n"
    )
    assert out["docs/agent-rules/r.md"].count("Long steps.") == 50
    assert run.json["always_loaded"] == {"before": 0, "after": len(out[main])}
    assert (
        "description: Releasing\nglobs:\nalwaysApply: false"
        in folder.mem("convert", "out", "--to", "cursor").out
    )


@pytest.mark.parametrize(("flag", "code"), [("--strict", 1), ("--dry-run", 0)])
def test_strict_and_dry_run_write_nothing(folder, flag, code):
    run, out = convert(folder, rule("globs: *.ts\nowner: me"), "agents-md", flag, code=code)
    assert out == {} and "no place for the fields owner" in run.err and "for matching files" in run.err


def test_a_repos_own_text_is_kept_and_a_second_run_changes_nothing(folder):
    Repo(folder / "out").put({"AGENTS.md": "# Ours\n\nKeep this.\n"})
    files = rule("alwaysApply: true", "Use tabs for all of the Go code.\n")
    _, out = convert(folder, files, "agents-md")
    assert out == {"AGENTS.md": "# Ours\n\nKeep this.\n\n## r\n\nUse tabs for all of the Go code.\n"}
    assert convert(folder, files, "agents-md")[1] == out
    changed = rule("alwaysApply: true", "Use spaces for all of the Go code.\n")
    run, after = convert(folder, changed, "agents-md", code=1)
    assert after == out and "--force" in run.err
    assert convert(folder, changed, "agents-md", "--force")[1] == {
        "AGENTS.md": out["AGENTS.md"].replace("tabs", "spaces")
    }


def test_a_hand_written_file_of_the_same_name_is_kept(folder):
    Repo(folder / "out").put({".claude/rules/r.md": "Mine.\n"})
    assert convert(folder, rule("globs: *.ts"), "claude-md", code=1)[1] == {".claude/rules/r.md": "Mine.\n"}


def test_a_new_claude_md_does_not_switch_agents_md_off(folder):
    folder.put({"AGENTS.md": "# A\n\none\n", "pkg/AGENTS.md": "two\n", **rule("description: d")})
    folder.mem("convert", ".", "--to", "claude-md", "--out", ".")
    assert folder.text("CLAUDE.md").startswith("@AGENTS.md\n") and "one" not in folder.text("CLAUDE.md")
    assert folder.text("pkg/CLAUDE.md") == "@AGENTS.md\n"
    assert folder.json("convert", ".", "--to", "claude-md", "--out", ".")["written"] == []


def test_a_symlink_at_the_destination_stays_one(folder):
    Repo(folder / "out").put({"AGENTS.md": "# A\n"})
    (folder / "out/CLAUDE.md").symlink_to("AGENTS.md")
    _, out = convert(folder, {"GEMINI.md": "# G\n"}, "claude-md")
    assert out == {"AGENTS.md": "# A\n\n# G\n", "CLAUDE.md": "AGENTS.md"}


def test_a_private_file_does_not_reach_a_shared_one(folder):
    run, out = convert(folder, {"CLAUDE.md": "shared\n", "CLAUDE.local.md": "personal\n"}, "agents-md")
    assert out == {"AGENTS.md": "shared\n"} and "CLAUDE.local.md: this file is private" in run.err


def test_records_convert_both_ways(folder):
    _, out = convert(folder, SAMPLES["cursor"], "json")
    assert len([json.loads(line) for line in out["records.jsonl"].splitlines()]) == 11
    folder.mem("convert", "out/records.jsonl", "--to", "cursor", "--out", "back")
    assert (
        tree(folder / "back")[".cursor/rules/flow.mdc"]
        == SAMPLES["cursor"][".cursor/rules/flow.mdc"].encode()
    )


def test_a_lossless_export_imports_with_its_ids(repo, tmp_path):
    written = repo.write("Start Postgres first", "--attr", "vcs.pr=4")
    repo.mem("export", "--to", "agents-md", "--lossless", "--out", tmp_path / "out")
    other = Repo.create(tmp_path / "other")
    other.mem("import", tmp_path / "out")
    assert other.records() == [written]


def test_pointers_join_one_list_and_converting_back_adds_nothing(folder):
    folder.put(
        rule("description: First") | {".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nUse tabs.\n"}
    )
    folder.put({".github/instructions/b.instructions.md": "---\ndescription: Second\n---\ny\n"})
    folder.mem("convert", ".", "--from", "cursor", "--to", "agents-md", "--out", ".")
    assert folder.json("convert", ".", "--from", "agents-md", "--to", "cursor", "--out", ".")["written"] == []
    folder.mem("convert", ".", "--from", "copilot", "--to", "agents-md", "--out", ".")
    assert [folder.text("AGENTS.md").count(part) for part in ("Read when", "First", "Second")] == [1, 1, 1]


def test_a_short_rule_that_changed_is_not_added_beside_its_old_self(folder):
    convert(folder, rule("alwaysApply: true", "# Style\n\nUse npm.\n"), "agents-md")
    convert(folder, rule("alwaysApply: true", "# Style\n\nUse pnpm.\n"), "agents-md", code=1)


@pytest.mark.parametrize(
    ("link", "moved"),
    [
        ("[a](../../docs/a.md#top)", "[a](docs/a.md#top)"),
        ('![a](<../../my docs/a.png> "Title")', '![a](<my docs/a.png> "Title")'),
        ("[a]: ../../my%20docs/", "[a]: my%20docs/"),
        ('<img src="./a(1).png">', '<img src=".cursor/rules/a(1).png">'),
        ("[a](../../../other/a.md)", "[a](../other/a.md)"),
        ("[a](docs/a.md) [b](mdc:docs/b.md)", "[a](docs/a.md) [b](docs/b.md)"),
        *((same, same) for same in ["[a](https://example.com/a) [b](#top) [c](/a.md)", "`[a](../a.md)`"]),
        ("```\nrows[0](../a)\n```", "```\nrows[0](../a)\n```"),
    ],
)
def test_a_relative_link_still_leads_to_its_file(folder, link, moved):
    files = convert(folder, rule("alwaysApply: true", f"See:\n\n{link}\n"), "agents-md")[1]
    assert files["AGENTS.md"].endswith(f"See:\n\n{moved}\n")


def test_links_follow_a_text_down_and_a_file_that_moves_too(folder):
    source = {
        "api/AGENTS.md": "## Db\n\nRead [the schema](db/schema.sql).\n",
        ".claude/rules/a.md": "See [b](b.md).\n",
        ".claude/rules/b.md": "Text.\n",
    }
    files = convert(folder, source, "cursor")[1]
    assert "[the schema](../../api/db/schema.sql)" in files[".cursor/rules/api-agents.mdc"]
    assert "[b](b.mdc)" in files[".cursor/rules/a.mdc"]


def test_a_text_whose_links_were_moved_is_not_added_again(folder):
    source = {
        "AGENTS.md": "## Db\n\nRead [the schema](db/schema.sql).\n",
        ".claude/rules/a.md": "[b](b.md)\n",
    }
    folder.put(source | {".claude/rules/b.md": "Text.\n"})
    folder.mem("convert", ".", "--to", "cursor", "--out", ".")
    assert folder.json("convert", ".", "--to", "cursor", "--out", ".")["written"] == []
    folder.mem("convert", ".", "--to", "agents-md", "--out", ".")
    assert [folder.text("AGENTS.md").count(text) for text in ("[the schema]", "[b]")] == [1, 1]


ENTITY = {"type": "entity", "name": "Db", "entityType": "service", "observations": ["Port 5432"]}


@pytest.mark.parametrize("name", ["memory.json", "saved.json"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("graph", "cause"), [([ENTITY], "one JSON array"), ({"entities": [ENTITY]}, "one JSON object")]
)
def test_a_graph_in_one_json_document_is_named_as_that(folder, name, indent, graph, cause):
    run = folder.put({name: json.dumps(graph, indent=indent)}).mem("convert", name, "--to", "cursor", code=1)
    assert f"this graph is {cause}" in run.err


@pytest.mark.parametrize("to", ["agents-md", "cursor", "memories"])
@pytest.mark.parametrize(
    ("text", "said"),
    [("\n", "holds nothing"), ('{"type":"entity","name":"A","observations":[]}\n', "left out")],
)
def test_an_empty_graph_gives_no_file(folder, to, text, said):
    run, files = convert(folder, {"memory.jsonl": text}, to)
    assert (files, said in run.err) == ({}, True)
