"""The names of the formats, for help and completion, which load none of them."""

AGENT_FORMATS = (
    "agents-md",
    "claude-md",
    "cursor",
    "memories",
    "mcp-jsonl",
    "copilot",
    "gemini",
    "windsurf",
    "cline",
)
RECORD_FORMATS = ("records", "json")
BUNDLE_FORMATS = ("portable-memory", "cogx", "omp")
FORMAT_NAMES = (*AGENT_FORMATS, "lessons", *RECORD_FORMATS, *BUNDLE_FORMATS)
