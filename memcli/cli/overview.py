"""`mem --help`: every command on two small screens, those of a first week on top."""

import typer

_GROUPS = {
    "Your first week": {
        "adopt": "Set up this repo, or your clone of it",
        "write": "Remember something",
        "search": "Find memories",
        "recall": "The lessons that apply to a prompt or an error log",
        "sync": "Bring the store and the agent files in step, both ways",
        "status": "The store at a glance",
    },
    "Memories": {
        "read, list": "Show one memory, or all",
        "ask, brief": "The sentences that answer a question; what to know today",
        "edit": "Correct a memory",
        "archive, restore": "Put a memory away, and bring it back",
    },
    "Setting up by hand": {
        "init, import": "Create the store, and read your agent files into it",
        "setup, doctor": "Connect your coding agents, and check that they are",
        "hook, target, model": "Choose the git hook, the synced files, the search model",
        "eject": "Stop using mem, and keep every memory",
    },
    "Formats, git and CI": {
        "export, convert": "Write memories in a format; turn one format into another",
        "check, resolve": "Name what is broken; settle what a merge left open",
        "diff": "Summarise the changed memories for a pull request",
        "history, audit": "A memory's versions; the log of every change",
    },
    "Upkeep": {
        "pin, use, confirm": "Say that a memory must stay, helped, or still holds",
        "stale": "Find memories that name a file or command that is gone",
        "maintain": "Archive what has expired or faded",
        "dedup, consolidate": "Find copies and conflicts; summarise what has piled up",
        "learn, review": "Propose memories from logs and commits, and judge them",
        "graph": "Show what a memory is tied to",
        "erase": "Destroy a memory's text for good",
    },
    "Agents and teams": {
        "mcp": "Serve the memory to an agent",
        "serve, token": "Serve the dashboard, HTTP API and proxy; admit an agent",
        "pool, share": "Share memory across repos and machines",
        "conformance": "Test an implementation of agent-memory/0.1",
    },
}
COMMANDS = {
    name: purpose
    for group in _GROUPS.values()
    for names, purpose in group.items()
    for name in names.split(", ")
}


def overview(program: str, *, styled: bool) -> str:
    def style(text: str, colour: str | None = None) -> str:
        return typer.style(text, colour, bold=colour is None) if styled else text

    width = max(len(names) for group in _GROUPS.values() for names in group)
    lines = [
        "One memory for your team's coding agents, as plain Markdown files in the repo.",
        "",
        f"{style('Usage:')}   {program} COMMAND [--json] [--help]",
        f"         {program} --version | --install-completion | --show-completion",
        f'{style("Example:")} mem adopt && mem search "how do I run the tests"',
    ]
    for title, group in _GROUPS.items():
        lines += ["", style(title)]
        lines += [f"  {style(names.ljust(width), 'cyan')}  {purpose}" for names, purpose in group.items()]
    return "\n".join(lines)
