"""How each real client is pointed at the scripted model, and made to call its tools."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import Repo

PROGRAMS = Path(os.environ.get("CLIENTS", "")).absolute() / "node_modules/.bin"
KEY = "not-a-real-key"


class Driver:
    """One person's client, in a home folder of its own."""

    name = program = ""
    full_at = 0  # tokens

    def __init__(self, home, model):
        self.home, self.model, self.url = Repo(home), model, model.url
        self.home.put({".gitconfig": "[user]\nname = tester\nemail = tester@example.invalid\n"})
        # Only this client is on the PATH, so that it is the only one that mem finds.
        (home / "bin").mkdir()
        for program in (PROGRAMS / self.program, Path(shutil.which("node"))):
            (home / "bin" / program.name).symlink_to(program)
        folders = [home / "bin", Path(sys.executable).parent, "/usr/bin", "/bin"]
        self.env = {"HOME": str(home), "PATH": os.pathsep.join(map(str, folders)), "LANG": "C.UTF-8"}
        self.configure()

    def configure(self):
        pass

    def trust(self, repo):
        """As a user or a CI job does, so that the client runs the repo's committed hooks."""

    def adopt(self, repo):
        return self.mem(repo, "adopt", "--yes", "--no-model")

    def mem(self, repo, *arguments):
        return self._run(repo, ["mem", *arguments], {})

    def run(self, repo, prompt, *script, flags=()):
        """The requests of one conversation: the first, then one after each step."""
        self.model.play(*script, is_turn=self.is_turn)
        self.said = self._run(repo, [self.program, *self.arguments(prompt), *flags], self.variables())
        assert len(self.model.turns) > len(script), self.said
        return self.model.turns

    def _run(self, repo, command, variables):
        done = subprocess.run(
            command,
            cwd=repo.path,
            env=self.env | variables | {"PWD": str(repo.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=240,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    def is_turn(self, request):
        return bool(request.body.get("tools"))


class ClaudeCode(Driver):
    name, program, full_at = "claude-code", "claude", 990_000

    def variables(self):
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY, **quiet}

    def arguments(self, prompt):
        return ["-p", prompt, "--allowedTools", "Bash", "Read", "mcp__mem"]

    def shell(self, command):
        return "Bash", {"command": command}

    def read(self, path):
        return "Read", {"file_path": str(path)}

    def write(self, **inputs):
        return "mcp__mem__write", inputs

    def is_turn(self, request):
        return super().is_turn(request) and "create a detailed summary" not in request.text


class Codex(Driver):
    name, program, full_at = "codex", "codex", 900_000
    trusts_hooks = True

    def trust(self, repo):
        self.home.put({".codex/config.toml": f'[projects."{repo.path}"]\ntrust_level = "trusted"\n'})

    def variables(self):
        return {"STAND_IN_KEY": KEY}

    def arguments(self, prompt):
        provider = (
            f'{{name="stand-in", base_url="{self.url}/v1", env_key="STAND_IN_KEY", wire_api="responses"}}'
        )
        settings = ["model_provider=stand-in", f"model_providers.stand-in={provider}"]
        config = self.home / ".codex/config.toml"
        if config.exists() and "mcp_servers" in config.read_text():
            # As the others are told to allow mem's tools. Nor does Codex wait for a server by itself.
            settings += [
                "mcp_servers.mem.default_tools_approval_mode=approve",
                "mcp_optional_startup_grace_ms=30000",
            ]
        trust = ["--dangerously-bypass-hook-trust"] * self.trusts_hooks
        flags = [word for setting in settings for word in ("-c", setting)]
        return ["exec", *flags, *trust, "--sandbox", "workspace-write", prompt]

    def shell(self, command):
        return self.call("exec_command", {"cmd": command})

    def call(self, tool, inputs):
        """Its default model calls tools from JavaScript."""
        return "exec", f"text(await tools.{tool}({json.dumps(inputs)}))"

    def is_turn(self, request):
        return "CONTEXT CHECKPOINT COMPACTION" not in json.dumps(request.body["input"][-1])

    def read(self, path):
        return self.shell(f"sed -n 1,200p {path}")

    def write(self, **inputs):
        return self.call("mcp__mem__write", inputs)


class Gemini(Driver):
    name, program, full_at = "gemini-cli", "gemini", 700_000

    def configure(self):
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        self.home.put({".gemini/settings.json": json.dumps(settings)})

    def variables(self):
        return {
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, prompt):
        return ["-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command,mcp_mem_write", "-p", prompt]

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def read(self, path):
        return "read_file", {"file_path": str(path)}

    def write(self, **inputs):
        return "mcp_mem_write", inputs


class Opencode(Driver):
    name, program, full_at = "opencode", "opencode", 990_000

    def variables(self):
        config = {"provider": {"anthropic": {"options": {"baseURL": f"{self.url}/v1", "apiKey": KEY}}}}
        offline = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        return {"OPENCODE_CONFIG_CONTENT": json.dumps(config), **offline}

    def arguments(self, prompt):
        return ["run", "-m", "anthropic/claude-sonnet-4-5", *prompt.split()]

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def read(self, path):
        return "read", {"filePath": str(path)}

    def write(self, **inputs):
        return "mem_write", inputs


class Copilot(Driver):
    name, program, full_at = "copilot-cli", "copilot", 900_000

    def trust(self, repo):
        self.env["GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"] = "true"

    def variables(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_MODEL": "gpt-4.1",
        }

    def arguments(self, prompt):
        return ["-p", prompt, "--allow-tool", "shell", "--allow-tool", "mem"]

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def read(self, path):
        return "view", {"path": str(path)}

    def write(self, **inputs):
        return "mem-write", inputs

    def is_turn(self, request):
        return super().is_turn(request) and request.body.get("tool_choice") != "none"


DRIVERS = [ClaudeCode, Codex, Gemini, Opencode, Copilot]
