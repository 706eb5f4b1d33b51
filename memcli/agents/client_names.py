"""The clients that have hooks. Each is also the name under which its agent reads and writes."""

CLAUDE_CODE = "claude-code"
CODEX = "codex"
COPILOT = "copilot-cli"
CURSOR = "cursor"
GEMINI = "gemini-cli"
OPENCODE = "opencode"
WITH_HOOKS = (CLAUDE_CODE, CODEX, COPILOT, CURSOR, GEMINI, OPENCODE)
