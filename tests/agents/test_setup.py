import json
import os
import subprocess
import tomllib

import pytest
from support import Repo, tree

from memcli.agents import clients, jsonc

WITH_USER_HOOKS = ["codex", "gemini-cli", "opencode", "copilot-cli", "cursor"]
ALL = ["claude-code", "claude-desktop", "vscode", "windsurf", "cline", *WITH_USER_HOOKS]
WINDSURF = ".codeium/windsurf/mcp_config.json"
RULE = "Integration tests need postgres running on port 5433."
ASKED = {"prompt": "which postgres port do the integration tests need?"}


@pytest.fixture
def home(isolated, monkeypatch):
    monkeypatch.delenv("CLINE_MCP_SETTINGS_PATH", raising=False)
    return Repo(isolated)


def hook(repo, event, given, *flags):
    return repo.mem("hook", event, *flags, stdin=json.dumps(given).encode()).out


@pytest.mark.parametrize("undo", [["setup", "--remove", "--yes"], ["eject"]])
def test_setup_is_unseen_by_git_repeatable_and_undone(repo, home, undo):
    repo.put({".cursor/mcp.json": "{}", ".codex/config.toml": "# team\n"}).commit()
    home.put({".claude.json": '{\n  "projects": {}\n}', ".codex/config.toml": '# mine\nmodel = "x"'})
    before = tree(home.path), tree(repo.path), repo.text(".git/info/exclude")
    assert "--repo" in repo.mem("setup", *ALL, "--dry-run").out
    assert "--yes" in repo.mem("setup", *ALL, code=1).err
    assert len(repo.json("setup", *ALL, "--learn", "--yes")["files"]) == 19
    assert repo.dirty() == [] and repo.json("setup", "--learn")["files"] == []
    [server] = tomllib.loads(home.text(".codex/config.toml"))["mcp_servers"].values()
    assert server["args"] == ["mcp", "--agent", "codex", "--if-set-up"]
    assert json.loads(home.text(WINDSURF))["mcpServers"].popitem()[1]["args"] == [
        "mcp",
        "--repo",
        str(repo.path),
    ]
    repo.mem("hook", "start", "--client", "codex", stdin=b'{"session_id": "trusted"}')
    repo.mem("hook", "install")
    assert {finding["state"] for finding in repo.json("doctor")} == {"ok"}
    repo.mem(*undo)
    assert (tree(home.path, ["setup.json"]), tree(repo.path), repo.text(".git/info/exclude")) == before


@pytest.mark.parametrize(
    "text",
    [
        "",
        "// only a comment",
        "{ }",
        '{"mcpServers":{}}',
        '{"mcpServers": { // none yet\n}}',
        '\ufeff{\r\n\t// mine\r\n\t"mcpServers": {\r\n\t\t"a": {"url": "x://y"}, /* é */\r\n\t},\r\n}\r\n',
    ],
)
def test_a_config_gets_its_bytes_back(repo, home, text):
    home.put({WINDSURF: text})
    repo.mem("setup", "windsurf", "--yes")
    assert any(name.startswith("mem-shop-") for name in jsonc.get(home.text(WINDSURF), ("mcpServers",)))
    repo.mem("setup", "--remove", "--yes")
    assert home.text(WINDSURF) == text


@pytest.mark.parametrize("data", [b'{"a": ', b"[]", b'{"mcpServers": 3}', b"\xff\xfe", b"[" * 5000])
def test_a_broken_config_costs_only_itself(repo, home, data):
    home.put({WINDSURF: data})
    repo.put({".codex/config.toml": "[oops", ".git/info/exclude": ".codex\n"})
    run = repo.mem("setup", "windsurf", "codex", "cursor", "--yes", code=1)
    assert WINDSURF in run.err and "config.toml: not valid TOML" in run.err
    assert (home / WINDSURF).read_bytes() == data and "memcli" in repo.text(".cursor/mcp.json")
    assert WINDSURF in repo.mem("doctor", code=1).out


def test_shared_config_names_no_path_and_is_silent_without_mem(repo, home):
    theirs = '{"hooks": {"SessionStart": [{"hooks": [{"command": "true"}]}]}}'
    repo.put({".claude/settings.json": theirs}).commit()
    repo.mem("setup", "claude-code", "cursor", "--yes")
    repo.mem("setup", "claude-code", "cursor", "--shared", "--yes")
    assert len(repo.dirty()) == 4 and "SessionStart" in repo.text(".claude/settings.local.json")
    assert json.loads(repo.text(".mcp.json")) == {
        "mcpServers": {"mem": {"command": "memcli", "args": ["mcp"]}}
    }
    assert str(repo.path) not in repo.text(".cursor/mcp.json")
    command = json.loads(repo.text(".claude/settings.json"))["hooks"]["SessionStart"][0]["hooks"][0][
        "command"
    ]
    done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": str(home.path)}, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    repo.commit()
    assert repo.json("setup", "claude-code", "cursor")["files"] == []
    assert "--shared" in repo.mem("setup", "--remove", "--yes").err
    repo.mem("setup", "--remove", "--shared", "--yes")
    assert tree(repo.path) == {".claude/settings.json": theirs.encode()}


def test_doctor_finds_a_program_that_is_gone(repo, home):
    repo.mem("setup", "windsurf", "--yes")
    home.replace(WINDSURF, "/memcli", "/gone/memcli")
    assert "Run `mem setup windsurf`" in repo.mem("doctor", code=1).out
    repo.mem("setup", "windsurf", "--yes")
    repo.mem("doctor")


def test_the_installed_prompt_hook_gives_only_what_is_relevant_and_new(repo):
    repo.write(RULE)
    repo.write("Integration tests use postgres port 9999 for me.", "--private", env={"MEM_AGENT": "cursor"})
    repo.mem("setup", "claude-code", "--yes")
    [group] = json.loads(repo.text(".claude/settings.local.json"))["hooks"]["UserPromptSubmit"]
    command, given = group["hooks"][0]["command"], json.dumps(ASKED | {"cwd": os.fspath(repo.path)})
    out = subprocess.run(command, shell=True, input=given, capture_output=True, text=True).stdout
    assert RULE in out and "port 9999" not in out
    assert hook(repo, "prompt", {"prompt": "make the logo bigger"}) == ""
    repo.put({"AGENTS.md": f"- {RULE}\n"})
    assert hook(repo, "prompt", ASKED) == ""
    repo.put({"CLAUDE.md": "Be brief.\n"})
    assert RULE in hook(repo, "prompt", ASKED)
    repo.put({"CLAUDE.md": "@AGENTS.md\n"})
    assert hook(repo, "prompt", ASKED) == ""


def test_user_wiring_stays_until_the_last_clone_leaves(repo, home, tmp_path):
    theirs = {"hooks": {"PostToolUse": [{"hooks": [{"command": "true"}]}]}}
    home.put({".codex/hooks.json": json.dumps(theirs), ".gemini/settings.json": '{"context": {}} // mine\n'})
    before, other = tree(home.path, ["mem"]), Repo.create(tmp_path / "other")
    assert "/hooks" in repo.mem("setup", *WITH_USER_HOOKS, "--yes").err
    # Codex trusts a hook by its place in the list.
    assert (
        json.loads(home.text(".codex/hooks.json"))["hooks"]["PostToolUse"][0]
        == theirs["hooks"]["PostToolUse"][0]
    )
    assert "AGENTS.md" in home.text(".gemini/settings.json") and "trust" not in home.text(
        ".codex/config.toml"
    )
    wired = tree(home.path, ["mem"])
    other.mem("setup", *WITH_USER_HOOKS, "--yes")
    moved = Repo(other.path.rename(tmp_path / "moved"))
    moved.mem("setup", *WITH_USER_HOOKS, "--yes")
    repo.mem("eject")
    assert tree(home.path, ["mem"]) == wired and not (repo / ".git/mem").exists()
    moved.mem("eject")
    assert tree(home.path, ["mem"]) == before


def test_what_a_person_set_is_kept(repo, home):
    own = {"context": {"fileName": "MINE.md"}, "mcpServers": {"mem": {"command": "memcli", "args": ["mcp"]}}}
    files = {".gemini/settings.json": json.dumps(own), ".config/opencode/plugins/mem.js": "// mine\n"}
    home.put(files)
    run = repo.put({"AGENTS.md": "Be brief.\n"}).mem("setup", "gemini-cli", "opencode", "--yes", code=1)
    assert (
        "did not write this" in run.err
        and own.items() < json.loads(home.text(".gemini/settings.json")).items()
    )
    assert "context.fileName" in repo.mem("doctor", code=1).out
    repo.mem("setup", "--remove", "--yes")
    assert {name: home.text(name) for name in files} == files


def test_entries_of_an_earlier_release_are_removed(repo, home):
    entry = f'command = "memcli"\nargs = ["mcp", "--repo", "{repo.path}"]\n'
    name = clients.named("codex").user_keys(repo.path)[-1]
    home.put({".codex/config.toml": f"# mine\n\n[mcp_servers.{name}]\n{entry}"})
    repo.put({".codex/config.toml": f"[mcp_servers.mem]\n{entry}"}).mem("setup", "codex", "--yes")
    assert "--if-set-up" in home.text(".codex/config.toml")
    repo.mem("setup", "--remove", "--yes")
    assert "memcli" not in repo.text(".codex/config.toml") and home.text(".codex/config.toml") == "# mine\n"


def test_each_client_has_its_own_module_and_name():
    assert sorted(client.name for client in clients.every()) == sorted(ALL) == sorted(clients.NAMES)
    assert tuple(client.name for client in clients.every() if client.hooks_file_name) == clients.WITH_HOOKS
