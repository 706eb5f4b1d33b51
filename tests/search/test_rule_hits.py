"""The unit of recall is the rule, and a hit shows what to do."""

import pytest

from memcli.formats.rules import split

RULES = """\
# Rules

- Read CONTRIBUTING.md first.
- Prefer integration tests to unit tests.
- Never update every dependency at once;
  use `cargo update --precise`.
  - Also for lock files.

Releases are cut on Mondays:

```sh
make release
```
"""
STORY = "The importer walks over every row and keeps what it saw. " * 12


@pytest.fixture
def imported(repo):
    repo.put({"AGENTS.md": RULES}).mem("import")
    return repo


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (RULES, [(2, 1), (3, 1), (4, 3), (8, 5)]),
        ("Before pushing:\n\n- lint\n- test\n\nThen rest.", [(0, 4), (5, 1)]),
        ("```\n- not a bullet\n\n# nor a heading\n```\nAfter.", [(0, 5), (5, 1)]),
        ("# Only a heading\n\n<!-- and a comment -->\n---\n", []),
        ("1. One\r\n2. Two\r\n", [(0, 1), (1, 1)]),
    ],
)
def test_a_text_splits_into_rules_at_their_lines(text, expected):
    assert [(rule.line, rule.text.count("\n") + 1) for rule in split(text)] == expected


def test_search_gives_the_bullet_with_its_file_and_line(imported):
    hit = imported.json("search", "update a dependency")[0]
    assert (hit["path"], hit["line"], hit["record"]["body"].strip()) == ("AGENTS.md", 5, RULES.strip())
    assert "cargo update" in hit["snippet"] and "CONTRIBUTING" not in hit["snippet"]
    assert "AGENTS.md:5" in imported.mem("search", "update a dependency").out


def test_the_line_follows_the_file(imported):
    imported.put({"AGENTS.md": f"Hello.\n\n{RULES}"})
    assert imported.json("search", "integration tests")[0]["line"] == 6


def test_ask_answers_with_the_rule_alone(imported):
    assert imported.mem("ask", "which tests to prefer?").out == (
        "- Prefer integration tests to unit tests. [agents/rules, AGENTS.md:4]\n"
    )


def test_a_briefing_names_each_rule_about_the_path(repo):
    rule = "---\nglobs: api/**\n---\n- Amounts are cents.\n- Times are UTC.\n"
    repo.put({".cursor/rules/api.mdc": rule, "api/app.py": ""}).mem("import")
    assert repo.mem("brief", "--path", "api/app.py").out.splitlines()[1:] == [
        "- Amounts are cents. [.cursor/rules/api.mdc:4]",
        "- Times are UTC. [.cursor/rules/api.mdc:5]",
    ]


@pytest.mark.parametrize(
    "cure",
    [
        "## Solution\n\nStream the rows. Keep no list.",
        "## Attempted fixes\n\nMore swap.\n\n## The fix\n\nStream the rows. Keep no list.",
        "**Action:** Stream the rows. Keep no list.",
        "```md\n## Fix\nNot this.\n```\n\n## Prevention\n\nStream the rows. Keep no list.",
    ],
)
def test_a_hit_shows_the_title_and_the_cure(repo, cure):
    repo.write(f"# Imports run out of memory\n\n## Problem\n\n{STORY}\n\n{cure}\n\n## See also\n\nNothing.")
    [hit] = repo.json("search", "importer memory")
    assert hit["snippet"] == "Imports run out of memory: Stream the rows. Keep no list."


def test_long_lessons_share_a_budget_by_their_cures(repo):
    for name in ("rows", "files", "pages"):
        repo.write(f"# Too many {name}\n\n{STORY * 8}\n\n## Fix\n\nStream the {name}.", "--force")
    hits = repo.json("search", "importer", "--budget", 1500)
    assert sorted(hit["snippet"][-6:] for hit in hits if hit["truncated"]) == [" rows.", "files.", "pages."]
