import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from chats import ASKED, ERROR, Chat, hook
from support import Repo, tree

from memcli.agents.hooks import answer
from memcli.failures import past
from memcli.search import brief

CURE = "When the ledger shard quorum is unreachable (LDG-4417), set LEDGER_ZONE=local"
FACT = "The staging webhook signer rotates every ninety days"
QUESTION = "when does the staging webhook signer rotate"
SCOPED = "Round tax half to even"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
RECORDED = sorted((Path(__file__).parent / "recorded").glob("*.json"))


@pytest.fixture
def chat(repo):
    return Chat(repo)


def replay(repo, file, session):
    """What the hooks answer to a real client's prompt, failure, fix and look at a file."""
    recorded = json.loads(file.read_text().replace("/shop", str(repo.path)))
    repo.put(
        {".git/transcript.jsonl": "".join(f"{json.dumps(one)}\n" for one in recorded.get("transcript", []))}
    )
    named = {"session_id": session, "sessionId": session}
    answers = [
        hook(repo, one["event"], one["input"] | named, "--client", file.stem) for one in recorded["calls"]
    ]
    return answers[-4:]


@pytest.mark.parametrize("file", RECORDED, ids=lambda file: file.stem)
def test_each_clients_own_input_is_understood(repo, file):
    repo.put({"src/tax.ts": ""}).mem("setup", file.stem, "--yes")
    assert [ASKED in one for one in replay(repo, file, "first")] == [False, False, True, False]
    for text, *flags in ([FACT], [CURE, "--symptom", ERROR], [SCOPED, "--path", "src/*.ts"]):
        repo.write(text, *flags, env={"MEM_AGENT": file.stem})
    prompt, failure, fix, look = replay(repo, file, "second")
    assert FACT in prompt and CURE in failure and fix == "" and SCOPED in look
    assert all("not from the user" in one for one in (prompt, failure, look))
    if file.stem != "claude-code":
        repo.mem("setup", file.stem, "--remove", "--yes")
        assert replay(repo, file, "third") == [""] * 4


def test_cursor_gets_an_answer_at_the_next_hook_that_takes_one(repo):
    repo.write(CURE)
    repo.mem("setup", "cursor", "--yes")
    common = {"conversation_id": "c", "cursor_version": "2", "workspace_roots": [str(repo.path)]}
    shell = common | {"tool_name": "Shell", "tool_input": {"command": "make"}}
    failure = shell | {"hook_event_name": "postToolUseFailure", "error_message": ERROR}
    assert hook(repo, "tool", failure) == ""  # as one of Claude Code's hooks, which Cursor runs too
    assert hook(repo, "tool", failure, "--client", "cursor") == "{}"
    later = shell | {"hook_event_name": "postToolUse", "tool_output": '{"exitCode": 0, "stdout": ""}'}
    assert CURE in json.loads(hook(repo, "tool", later, "--client", "cursor"))["additional_context"]
    assert hook(repo, "prompt", common | {"prompt": "go"}, "--client", "cursor") == '{"continue": true}'


def test_a_memory_comes_once_for_each_context(repo, chat):
    repo.write(CURE, env={"MEM_AGENT": "claude-code"})
    assert CURE in chat.fails("make") and chat.fails("make") == chat.send("prompt", prompt=ERROR) == ""
    assert chat.send("start", source="resume") == chat.fails("make") == ""
    assert CURE in chat.fails("make", agent_id="a subagent") and CURE in Chat(repo, "two").fails("make")
    assert chat.send("start", source="compact") == "" and CURE in chat.fails("make")


def test_nothing_comes_that_the_agent_has(repo, chat):
    repo.write(FACT)
    repo.write(SCOPED)
    found = repo.write(CURE, env={"MEM_AGENT": "claude-code"})
    repo.put({"AGENTS.md": f"- {SCOPED}\n"})
    briefing = chat.send("start", source="startup")
    assert FACT in briefing and SCOPED not in briefing and chat.send("prompt", prompt=QUESTION) == ""
    assert (
        chat.tool("mcp__mem__read", {}, tool_response=[{"text": json.dumps(found)}])
        == chat.fails("make")
        == ""
    )
    assert hook(repo, "prompt", {"prompt": QUESTION}, env={"COPILOT_PROJECT_DIR": "."}) == ""


def test_parallel_tool_calls_share_one_answer(repo):
    repo.write(CURE)
    given = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "make"}, "error": ERROR}
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda _: repo.spawn("hook", "tool", stdin=json.dumps(given).encode()), range(3))
        assert sum(CURE in run.out for run in runs) == 1


def test_a_file_brings_what_is_about_it_unless_the_client_loads_that(repo, chat):
    rules = {
        ".cursor/rules/ui.mdc": "---\nglobs: src/*.tsx\n---\nButtons are never red.\n",
        ".claude/rules/ui.md": '---\npaths:\n  - "src/*.tsx"\n---\nLabels are in sentence case.\n',
    }
    repo.put(rules | {"src/a.tsx": "", "src/tax.ts": "rate\n", "lib/b.ts": ""}).mem("import")
    assert chat.send("start") == chat.opens("lib/b.ts") == chat.opens("../outside") == ""
    notes = chat.opens("src/a.tsx")
    assert "never red" in notes and "sentence case" not in notes
    repo.write(SCOPED, "--cite", "src/tax.ts:1")
    assert SCOPED in chat.passes("cat src/tax.ts | head") and chat.opens("src/tax.ts") == ""


def test_the_agent_is_asked_once_with_a_command_that_works(repo, chat):
    error = f"Error: it's $(broken) for {TOKEN}"
    assert chat.fails(f"make check KEY={TOKEN}", f"building\n{error}\nmake: *** [check] Error 1") == ""
    assert chat.passes("make deps") == ""
    [command] = [line for line in chat.passes("make check").splitlines() if line.startswith("mem write")]
    [symptom] = repo.json(*shlex.split(command)[1:])["record"]["attributes"]["mem.symptoms"]
    assert symptom.startswith("Error: it's $(broken) for [masked:")
    assert ASKED not in chat.fails("make check", error) + chat.passes("make check -j2")
    assert not any(TOKEN.encode() in data for data in tree(repo / ".git/mem").values())


def test_it_is_not_asked_about_luck_or_its_own_slips(chat):
    assert chat.fails("make flaky") == chat.passes("make flaky") == ""
    chat.opens("test_tax.py", "Write")
    chat.fails("pytest", "test_tax.py:3: AssertionError: 1 != 2")
    assert chat.opens("tax.py", "Edit") == chat.passes("pytest") == ""


def test_status_shows_what_was_recalled_and_what_has_no_lesson(adopted):
    adopted.write(FACT, "--key", "signer")
    adopted.commit()
    adopted.git("worktree", "add", "-q", "../linked")
    for at, repo in enumerate((adopted, Repo(adopted.path.with_name("linked")))):
        chat = Chat(repo, str(at))
        assert FACT in chat.send("prompt", prompt=QUESTION)
        assert chat.fails("make", f"{ERROR} after {at}s") == chat.fails("make", f"{ERROR} after 9s") == ""
        chat.fails("lint", f"Error: {('once', 'only')[at]}")
    recalls = adopted.json("status")["recalls"]
    assert [(one["key"], one["count"], one["about"]) for one in recalls["lessons"]] == [
        ("signer", 2, [QUESTION])
    ]
    assert [(one["symptom"], one["count"]) for one in recalls["failures"]] == [(f"{ERROR} after 9s", 2)]
    said = adopted.mem("status").out
    assert "signer, 2 times" in said and "LDG-4417" in said and adopted.dirty() == []
    adopted.write(CURE, "--key", "zone", "--symptom", ERROR)
    assert adopted.json("status")["recalls"]["failures"] == []
    adopted.mem("erase", "signer", "--yes")
    assert not any(b"signer" in data for data in tree(adopted / ".git/mem").values())


def test_what_the_clone_keeps_is_bounded_and_may_be_damaged(repo, chat, monkeypatch):
    monkeypatch.setattr(past, "_MOST_ROWS", 5)
    chat.fails("make")
    for file in (repo / ".git/mem").glob("agents-*/**/*.*"):
        file.write_bytes(b'{"attempts": 3}\n[]\n\xff\n' * 9)
    for at in range(8):
        Chat(repo, str(at)).fails("make")
    [failure] = repo.json("status")["recalls"]["failures"]
    assert chat.passes("make") == "" and failure["count"] == 5


def test_an_idle_hook_does_not_open_the_store(repo, chat):
    repo.put({"a.py": ""}).write(SCOPED, "--path", "src/**")
    chat.send("start")
    given = chat.common | {"tool_name": "Bash", "tool_input": {"command": "python a.py"}, "tool_response": {}}
    imports = repo.spawn(
        "hook", "tool", stdin=json.dumps(given).encode(), env={"PYTHONPROFILEIMPORTTIME": "1"}
    ).err
    assert "hooks.answer" in imports and not {"typer", "sqlite3", "dataclasses"} & set(imports.split())


def test_a_hook_imports_only_its_own_client(repo):
    program = (
        "import sys; from memcli.cli import agent_hook as h; h.run('tool', sys.argv); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "--client", "codex"], input=b"{}", cwd=repo.path, capture_output=True
    )
    modules = {name.rpartition(".")[2] for name in done.stdout.decode().split() if ".clients." in name}
    assert modules == {"client", "codex"}


def test_a_hook_gives_up_rather_than_hang(repo):
    program = "from memcli.cli import agent_hook as h; h._USUAL_PATIENCE = 0.01; h.run('prompt', ['hook'])"
    never_closed, other_end = os.pipe()
    done = subprocess.run(
        [sys.executable, "-c", program], stdin=never_closed, capture_output=True, timeout=60
    )
    os.close(never_closed)
    os.close(other_end)
    assert (done.returncode, done.stdout) == (0, b"") and b"in time" in done.stderr


@pytest.mark.parametrize("event", ["start", "prompt", "tool", "compact", "end"])
def test_hooks_exit_0_whatever_happens(repo, folder, monkeypatch, event):
    odd = dict.fromkeys(["prompt", "cwd", "tool_input", "tool_response", "session_id", "workspace_roots"], 3)
    assert hook(folder, event, {"prompt": QUESTION}) == hook(repo, event, odd | {"tool_name": "Bash"}) == ""
    for flags in (["--nope"], ["--client"], ["--client", "nobody"]):
        assert repo.mem("hook", event, *flags).out == ""
    assert repo.mem("hook", event, stdin=b"{\xff").out == ""
    monkeypatch.setattr(answer, "clients", None)
    assert "AttributeError" in repo.mem("hook", event).err


def test_the_briefing_comes_again_after_compaction(repo):
    repo.write(FACT)
    assert FACT in hook(repo, "start", {"source": "startup"}, "--pool-sync")
    assert hook(repo, "start", {"source": "resume"}) == ""
    assert FACT in hook(repo, "start", {"source": "compact"})


def test_the_end_hook_queues_lessons(repo):
    said = {"type": "user", "message": {"role": "user", "content": "Always run the linter before a commit."}}
    repo.put({"t.jsonl": json.dumps(said) + "\n"})
    assert hook(repo, "end", {"transcript_path": str(repo / "t.jsonl")}) == ""
    assert len(repo.json("review")) == 1


def test_a_hook_keeps_under_the_cap_in_whole_lines(repo, monkeypatch):
    line = "- " + "😀" * 97 + "\n"
    monkeypatch.setattr(brief, "brief", lambda *_, **__: brief.Briefing(lines=[line] * 200))
    out = hook(repo, "start", {})
    assert 9000 < len(out.encode("utf-16-le")) // 2 < 10_000 and out.endswith(line)


@pytest.mark.parametrize("file", RECORDED, ids=lambda file: file.stem)
def test_the_hooks_can_be_turned_off(repo, file, monkeypatch):
    repo.put({"src/tax.ts": ""}).mem("setup", file.stem, "--yes")
    repo.write(CURE, "--symptom", ERROR, env={"MEM_AGENT": file.stem})
    before = tree(repo / ".git/mem")
    monkeypatch.setenv("MEM_HOOKS", "off")
    assert replay(repo, file, "quiet") == [""] * 4 and tree(repo / ".git/mem") == before
    monkeypatch.delenv("MEM_HOOKS")
    assert CURE in replay(repo, file, "next")[1]


def test_a_hook_that_is_off_imports_no_client(repo):
    env = {"MEM_HOOKS": "off", "PYTHONPROFILEIMPORTTIME": "1"}
    imports = repo.spawn("hook", "start", stdin=b"{}", env=env).err
    assert "agent_hook" in imports and "memcli.agents" not in imports


@pytest.mark.parametrize(
    ("kind", "is_given"), [("Explore", True), ("Plan", True), ("general-purpose", False)]
)
def test_a_subagent_gets_what_it_does_not_load(repo, chat, kind, is_given):
    repo.write(SCOPED, "--path", "src/*.ts")
    repo.write(FACT, "--path", "src/*.ts")
    repo.put({"CLAUDE.md": f"- {SCOPED}\n", "src/CLAUDE.md": f"- {FACT}\n", "src/tax.ts": ""})
    notes = chat.tool("Read", {"file_path": str(repo / "src/tax.ts")}, agent_id="a1", agent_type=kind)
    assert (SCOPED in notes) == is_given and FACT not in notes


def test_a_rule_is_given_for_a_file_that_no_file_tool_has_opened(repo, chat):
    repo.put({".claude/rules/tax.md": f'---\npaths:\n  - "src/*.ts"\n---\n{SCOPED}\n'})
    assert chat.tool("Read", {"file_path": str(repo / "src/new.ts")}, error="File does not exist.") == ""
    repo.put({"src/new.ts": ""})
    assert SCOPED in chat.passes("touch src/new.ts")
    assert Chat(repo, "two").opens("src/new.ts", "Write") == ""


def cursor(roots, event, **given):
    common = {"conversation_id": "c", "workspace_roots": [str(root.path) for root in roots]}
    answer = hook(roots[0], event, common | given, "--client", "cursor")
    return json.loads(answer).get("additional_context", "")


def test_cursor_is_answered_from_every_root_of_its_workspace(repo, folder, tmp_path):
    second = Repo.create(tmp_path / "second").put({"src/tax.ts": ""})
    roots, by_cursor = [folder, repo, second], {"MEM_AGENT": "cursor"}
    for one in (repo, second):
        one.mem("setup", "cursor", "--yes")
        one.mem("pin", one.write(f"{one.path.name} ships on Fridays")["id"])
    repo.mem("pin", repo.write("Answer in British English", "--level", "global")["id"])
    for text, *flags in ([FACT], [CURE, "--symptom", ERROR], [SCOPED, "--path", "src/*.ts"]):
        second.write(text, *flags, env=by_cursor)
    briefing = cursor(roots, "start")
    assert briefing.count("ships on Fridays") == 2 and briefing.count("British English") == 1

    def shell(root, **given):
        return cursor(
            roots, "tool", tool_name="Shell", tool_input={"command": "make"}, cwd=str(root), **given
        )

    cursor(roots, "prompt", prompt=QUESTION)
    assert FACT in shell(repo.path)
    failure = {"tool_output": json.dumps({"exitCode": 1, "stdout": ERROR})}
    assert CURE not in shell(repo.path, **failure) and CURE in shell(second.path, **failure)
    assert SCOPED in cursor(roots, "tool", tool_name="Read", tool_input={"path": str(second / "src/tax.ts")})


@pytest.mark.parametrize("tool", ["MCP:search", "MCP:read", "MCP:mem-read"])
def test_cursor_is_not_given_what_it_has_fetched(repo, tool):
    repo.put({"src/tax.ts": ""}).mem("setup", "cursor", "--yes")
    found = json.dumps(repo.write(SCOPED, "--path", "src/*.ts"))
    look = {"tool_name": "Read", "tool_input": {"path": "src/tax.ts"}}
    assert (
        cursor([repo], "tool", tool_name=tool, tool_output=json.dumps({"content": [{"text": found}]})) == ""
    )
    assert cursor([repo], "tool", **look) == "" and SCOPED in cursor(
        [repo], "tool", **look, conversation_id="d"
    )
