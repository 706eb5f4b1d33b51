"""What each client loads by itself, against what the hooks take it to have loaded."""

import re

import pytest
from drivers import ClaudeCode
from support import Repo

from memcli.agents.hooks.loaded_files import Loaded

pytestmark = pytest.mark.clients
RULES = {
    ".claude/rules/always.md": "description: x",
    ".claude/rules/ts.md": 'paths:\n  - "src/**/*.ts"',
    ".claude/rules/py.md": 'paths:\n  - "**/*.py"',
    ".claude/rules/as-for-cursor.md": 'globs: "**/*.py"',
    ".cursor/rules/always.mdc": "alwaysApply: true",
    ".github/instructions/always.instructions.md": 'applyTo: "**"',
    ".github/instructions/ts.instructions.md": 'applyTo: "src/**/*.ts"',
    ".github/instructions/py.instructions.md": 'applyTo: "**/*.py"',
}
USERS = [".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".copilot/copilot-instructions.md"]
ONLY_AGENTS = ["AGENTS.md", "src/AGENTS.md", ".github/copilot-instructions.md", ".cursorrules"]
EVERY = [*ONLY_AGENTS, "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "src/CLAUDE.md", "src/GEMINI.md"]


def word(name):
    return "zz" + re.sub(r"\W", "_", name) + "zz"


@pytest.mark.parametrize(
    ("names", "started_in"),
    [(ONLY_AGENTS, ""), ([*EVERY, "AGENTS.override.md"], ""), (EVERY, "src")],
    ids=["only-agents", "every-file", "from-a-subfolder"],
)
def test_the_hooks_know_what_is_loaded(client, folder, monkeypatch, names, started_in):
    files = {name: f"{word(name)}\n" for name in names}
    files |= {name: f"---\n{header}\n---\n{word(name)}\n" for name, header in RULES.items()}
    for name in {"AGENTS.md", "CLAUDE.md", "GEMINI.md"}.intersection(names):
        files[name] += f"\n<!-- a marker -->\n\n@./docs/by-{name}\n"
        files[f"docs/by-{name}"] = f"{word(f'by-{name}')}\n"
    own = {name: f"{word(f'own-{name}')}\n" for name in USERS}
    client.home.put(own)
    folder.put(files | {"src/tax.ts": "//\n"}).git("init", "-q")
    words = set(re.findall(r"zz\w+zz", "".join([*files.values(), *own.values()])))
    requests = client.run(Repo(folder / started_in), "hello", client.read(folder / "src/tax.ts"))

    monkeypatch.setenv("HOME", str(client.home.path))
    for request, opened in zip(requests, ([], ["src/tax.ts"]), strict=True):
        loaded = Loaded(client.name, folder.path, folder / started_in, opened)
        assert {one for one in words if loaded.holds(one)} == {one for one in words if one in request.text}
    is_unread = client.name == "gemini-cli" and "GEMINI.md" not in names
    is_overridden = client.name == "codex" and "AGENTS.override.md" in names
    assert ("a marker" in requests[0].text) != (client.name == "claude-code" or is_unread or is_overridden)


def test_claude_code_has_each_rule_once_for_a_new_file_and_in_a_subagent(start, shop):
    client = start(ClaudeCode)
    shop.put({".claude/rules/ts.md": '---\npaths:\n  - "lib/*.ts"\n---\nzzcreatedzz is the rule.\n'})
    client.adopt(shop)
    shop.write("zzlistedzz is the lesson.", "--path", "src/*.ts", env={"MEM_AGENT": client.name})
    shop.put({"CLAUDE.md": "- zzlistedzz is the lesson.\n"})
    script = [("Write", {"file_path": str(shop / "lib/new.ts"), "content": "//\n"})]
    for kind in ("Explore", "Plan", "general-purpose"):
        task = {"subagent_type": kind, "description": "Look", "prompt": "look", "run_in_background": False}
        script += [("Agent", task), client.read(shop / "src/tax.ts"), "Seen."]
    requests = client.run(shop, "hello", *script, flags=["--allowedTools", "Write", "Agent"])
    assert [request.text.count("zzcreatedzz") for request in requests[:2]] == [0, 1]
    before_and_after = [
        [one.text.count("zzlistedzz is") for one in requests[at : at + 2]] for at in (2, 5, 8)
    ]
    assert before_and_after == [[0, 1], [0, 1], [1, 1]]
