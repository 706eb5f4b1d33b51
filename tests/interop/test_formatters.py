"""The real formatters and linters, with their default settings."""

import subprocess
from pathlib import Path

import pytest
from support import AGENTS, MEM, tree

pytestmark = pytest.mark.interop
BIN = Path(MEM).parent
LESSONS = [
    "To release:\n* bump __init__.py\n* tag",
    "Globs such as src/**/*.ts need *quotes*; see https://example.com/globs",
    "Pass <name> to the script:\n```js\nrun( 'name' )\n```\nThen wait.",
    "# Ports\n\n| name | port |\n| ---- | ---- |\n| api  | 8080 |",
    "Flush the zebra cache after a deploy",
]


def run(repo, *command, check=True):
    done = subprocess.run(list(map(str, command)), cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stdout + done.stderr


def taught(repo):
    for text in LESSONS:
        repo.write(text, "--tag", "a", "--title", 'Say "it": now' * (text is LESSONS[0]))
    repo.mem("sync")
    repo.commit()
    return repo


@pytest.mark.parametrize("uses", ["mdformat", "biome"])
def test_they_pass_after_adoption(folder, node_tools, uses):
    folder.git("init", "-q")
    folder.put(
        {"AGENTS.md": AGENTS, "tox.ini": f"[testenv]\ndeps = {uses}\n", "a.js": "export const a = 1;\n"}
    )
    taught(folder.adopt())
    run(folder, node_tools / "prettier", "--check", ".")
    run(folder, node_tools / "markdownlint", "--disable", "MD013", "--", "AGENTS.md")
    run(folder, *([node_tools / uses, "ci"] if uses == "biome" else [BIN / uses, "--check"]), ".")
    for fixer in ("end-of-file-fixer", "trailing-whitespace-fixer"):
        run(folder, BIN / fixer, *folder.git("ls-files").split("\n"))


def test_long_lines_pass_where_the_repo_limits_them(folder, node_tools):
    folder.put(
        {"AGENTS.md": AGENTS, ".prettierrc": '{ "proseWrap": "always" }\n', ".markdownlint.json": "{}\n"}
    )
    folder.adopt().write("A long lesson goes on and on " * 6)
    folder.mem("sync")
    run(folder, node_tools / "prettier", "--check", ".")
    run(folder, node_tools / "markdownlint", "--dot", ".")


@pytest.mark.parametrize("tool", ["prettier", "biome", "mdformat"])
@pytest.mark.parametrize("start", [["init"], ["adopt", "--yes"]], ids=["init", "adopt"])
def test_a_rewrite_spares_the_store_and_is_no_edit(folder, node_tools, tool, start):
    repo = folder.put({"AGENTS.md": AGENTS + "\n* one\n* two\n", "tox.ini": f"[testenv]\ndeps = {tool}\n"})
    repo.put({"a.js": "export const a  =  1\n"}).git("init", "-q")
    repo.mem(*start, "--no-model")
    taught(repo)
    commands = {
        "prettier": [node_tools / tool, "--write", "--prose-wrap=always", "--print-width=30", "."],
        "biome": [node_tools / tool, "format", "--write", "."],
        "mdformat": [BIN / tool, "."],
    }
    run(repo, *commands[tool])
    assert repo.dirty() and not [line for line in repo.dirty() if ".mem/" in line]
    formatted = tree(repo.path, skip=(".git", "local"))
    repo.mem("audit", "verify", "--strict")
    repo.mem("sync")
    repo.mem("check", "--strict")
    assert tree(repo.path, skip=(".git", "local")) == formatted

    repo.replace("AGENTS.md", "pnpm test", "make test")
    repo.replace("AGENTS.md", "zebra", "okapi")
    repo.settle()
    assert repo.found("okapi") and repo.found('"make test"') and not repo.keys("--archived")
    file = next(file for file in (repo / ".mem/records").iterdir() if "8080" in file.read_text())
    file.write_text(file.read_text().replace("8080", "9090"))
    assert "matches no event" in repo.mem("audit", "verify").err
    event = next((repo / ".mem/audit").iterdir())
    event.write_text(event.read_text().replace("tester", "intruder"))
    assert "does not match its name" in repo.mem("audit", "verify", code=1).err
