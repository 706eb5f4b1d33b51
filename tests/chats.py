"""Talking to the hooks as Claude Code does."""

import json
import re
import shlex

ERROR = "Error: ledger shard quorum is unreachable (LDG-4417)"
ASKED = "record its cause and cure"


def hook(repo, event, given, *flags, **options):
    run = repo.mem("hook", event, *flags, stdin=json.dumps(given).encode(), **options)
    assert run.err == ""
    return run.out


def asked_symptoms(answer):
    """Those of the answer's one request, or none."""
    words = [word for line in re.findall(r"(?m)^mem write .*", answer) for word in shlex.split(line)]
    return [word.removeprefix("--symptom=") for word in words if word.startswith("--symptom=")]


class Chat:
    def __init__(self, repo, name="one", folder=""):
        self.repo, self.common = repo, {"session_id": name, "cwd": str(repo / folder)}

    def send(self, event, **given):
        return hook(self.repo, event, self.common | given)

    def tool(self, name, inputs, **given):
        out = self.send("tool", tool_name=name, tool_input=inputs, **given)
        return out and json.loads(out)["hookSpecificOutput"]["additionalContext"]

    def fails(self, command, output=ERROR, code=1, **given):
        return self.tool("Bash", {"command": command}, error=f"Exit code {code}\n{output}", **given)

    def passes(self, command, output=""):
        return self.tool("Bash", {"command": command}, tool_response={"stdout": output})

    def opens(self, name, tool="Read"):
        return self.tool(tool, {"file_path": str(self.repo / name)})
