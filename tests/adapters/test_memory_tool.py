import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from anthropic import Anthropic
from anthropic.lib.tools import ToolError
from support import tree

from memcli.adapters.anthropic import MemoryTool

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TEXTS = {
    "empty.md": "",
    "blank.txt": " \n\n",
    "crlf.md": "one\r\ntwo\r\n",
    "mixed": "one\r\ntwo\nthree\rfour",
    "deep/er/front.md": "---\nname: x\ndescription: y\n---\n\n# Title\n",
    "twin.md": "\n\nSame text  \n\n",
    "Twin two.md": "\n\nSame text  \n\n",
    "bom.xml": "\ufeff<é/>\u2028",
}


def run(tool, command, path=None, **fields):
    return tool.call({"command": command, **({"path": path} if path else {}), **fields})


def refusal(tool, command, path=None, **fields):
    with pytest.raises(ToolError) as caught:
        run(tool, command, path, **fields)
    return caught.value.content


def content(tool, path):
    return "\n".join(row.partition("\t")[2] for row in run(tool, "view", path).split("\n")[1:])


@pytest.fixture
def tool(repo):
    return MemoryTool(repo.path)


def test_view_and_export_give_back_what_was_created(repo, tool, tmp_path):
    for name, text in TEXTS.items():
        run(tool, "create", f"/memories/{name}", file_text=text)
    repo.commit()
    clone = MemoryTool(repo.clone("clone").path)
    assert {name: content(clone, f"/memories/{name}") for name in TEXTS} == TEXTS
    repo.mem("export", "--to", "memories", "--out", tmp_path / "out")
    assert tree(tmp_path / "out") == {f"memories/{name}": text.encode() for name, text in TEXTS.items()}
    repo.mem("check")
    repo.mem("export", "--to", "memories", "--lossless", "--out", tmp_path / "sealed")
    assert tree(tmp_path / "out").items() <= tree(tmp_path / "sealed").items()


def test_a_file_stays_the_agents_after_export_and_import(repo, tool):
    run(tool, "create", "/memories/a.md", file_text="Use pnpm\n")
    repo.mem("export", "--to", "memories", "--out", repo.path)
    repo.mem("import")
    run(tool, "str_replace", "/memories/a.md", old_str="pnpm", new_str="yarn")
    assert content(tool, "/memories/a.md") == "Use yarn\n"


def test_files_do_not_reach_instruction_files(repo, tool):
    repo.put({"AGENTS.md": "# Shop\n\nBe brief.\n"}).mem("import")
    run(tool, "create", "/memories/a.md", file_text="Scratch pad\n")
    repo.mem("sync")
    assert "Scratch" not in repo.text("AGENTS.md")


def test_dedup_leaves_equal_files(repo, tool):
    for name in "ab":
        run(tool, "create", f"/memories/{name}.md", file_text="Start Postgres before the tests\n")
    assert "/memories" not in repo.mem("dedup", "--json").out


def test_edits(repo, tool):
    path = "/memories/d/a.md"
    run(tool, "create", path, file_text="")
    run(tool, "create", path, file_text="a\r\nb\r\na")
    assert run(tool, "insert", path, insert_line=3, insert_text="c") == f"The file {path} has been edited."
    assert content(tool, path) == "a\r\nb\r\na\r\nc\r\n"
    assert "`a` in lines: 1, 3. Please" in refusal(tool, "str_replace", path, old_str="a", new_str="z")
    assert "did not appear verbatim" in refusal(tool, "str_replace", path, old_str="q")
    assert refusal(tool, "insert", path, insert_line=5, insert_text="c").endswith("file: [0, 4]")
    assert run(tool, "str_replace", path, old_str="b\r\n") == (
        "The memory file has been edited.\n     1\ta\r\n     2\ta\r\n     3\tc\r\n     4\t"
    )
    assert run(tool, "view", path, view_range=[3, 3]).endswith("numbers:\n     3\tc\r")
    assert "Invalid `view_range`" in refusal(tool, "view", path, view_range=[9, -1])
    assert refusal(tool, "create", f"{path}/b", file_text="x") == f"Error: {path} is a file, not a directory"
    assert refusal(tool, "create", path) == "Error: `file_text` must be a string"
    [before] = repo.records()
    run(tool, "rename", old_path="/memories/d", new_path="/memories/e/f")
    assert repo.read("/memories/e/f/a.md")["id"] == before["id"]
    assert run(tool, "view", "/memories/").split("\n")[1:] == [
        "9B\t/memories",
        "9B\t/memories/e/",
        "9B\t/memories/e/f/",
    ]
    assert run(tool, "delete", "/memories/e") == "Successfully deleted /memories/e"
    assert refusal(tool, "delete", "/memories/e") == "Error: The path /memories/e does not exist"
    assert repo.keys("--archived") == ["/memories/e/f/a.md"]


def test_paths_stay_inside(repo, tool):
    for path in ("/memoriesb.md", "memories/a", "/memories/../a", "/memories/..\\a", "/memories/.git/config"):
        assert "not a valid path inside /memories" in refusal(tool, "create", path, file_text="x")
    assert refusal(tool, "delete", "/memories") == "Error: Cannot delete the /memories directory itself"
    assert repo.keys() == []


def test_secrets_are_masked_and_reported(repo, tool):
    assert "Masked in this file: " in run(tool, "create", "/memories/a.md", file_text=f"Use {TOKEN}\nnext")
    assert "looks like a secret" in refusal(tool, "create", f"/memories/{TOKEN}", file_text="x")
    assert content(tool, "/memories/a.md").endswith("\nnext")
    assert not any(TOKEN.encode() in data for data in tree(repo.path, skip=(".git",)).values())


def test_a_broken_call_is_refused(repo, tool):
    text = 'Mine</file_text>\n<parameter name="path">/memories/b.md'
    assert "tags of a tool call" in refusal(tool, "create", "/memories/a.md", file_text=text)
    assert repo.keys() == []


def test_what_others_wrote_is_visible_and_safe(repo, tool):
    note = "---\r\nname: Deploys\r\n---\r\n\r\nOn Fridays\r\n"
    repo.put({"memories/ops/deploy.md": note}).mem("import")
    assert content(tool, "/memories/ops/deploy.md") == note
    run(tool, "create", "/memories/ops/a.md", file_text="mine")
    assert "only a person" in refusal(tool, "delete", "/memories/ops")
    other = MemoryTool(repo.path, agent="reviewer")
    assert "what claude wrote" in refusal(other, "create", "/memories/ops/a.md", file_text="theirs")
    assert content(other, "/memories/ops/a.md") == "mine"


def test_the_real_tool_runner(repo, tool):
    commands = [
        {"command": "create", "path": "/memories/a.md", "file_text": "Likes tea\n"},
        {"command": "view", "path": "/memories/a.md"},
        {"command": "view", "path": "/memories/b.md"},
    ]
    requests = []

    class Api(BaseHTTPRequestHandler):
        def do_POST(self):
            turn = len(requests)
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            uses = [{"type": "tool_use", "id": f"t{turn}", "name": "memory", "input": c} for c in commands]
            reply = {
                "id": f"m{turn}",
                "type": "message",
                "role": "assistant",
                "model": "stand-in",
                "content": uses[turn : turn + 1] or [{"type": "text", "text": "Done"}],
                "stop_reason": "tool_use" if turn < len(commands) else "end_turn",
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            with Anthropic(api_key="none", base_url=f"http://127.0.0.1:{server.server_port}") as client:
                client.beta.messages.tool_runner(
                    model="stand-in", max_tokens=9, messages=[{"role": "user", "content": "Hi"}], tools=[tool]
                ).until_done()
        finally:
            server.shutdown()
    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    results = [request["messages"][-1]["content"][0] for request in requests[1:]]
    assert [(result["content"], result.get("is_error", False)) for result in results] == [
        ("File created successfully at: /memories/a.md", False),
        ("Here's the content of /memories/a.md with line numbers:\n     1\tLikes tea\n     2\t", False),
        ("The path /memories/b.md does not exist. Please provide a valid path.", True),
    ]
    assert repo.found("tea") == ["/memories/a.md"]
    assert "memory-tool" in repo.mem("audit", "log", "--json").out


@pytest.mark.parametrize("extra", ["anthropic", "langgraph"])
def test_a_missing_extra_is_named(extra):
    code = f"import sys; sys.modules['{extra}'] = None; import memcli.adapters.{extra}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith(f"In mem's source folder, run `pip install '.[{extra}]'`.\n")
