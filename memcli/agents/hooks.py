"""What Claude Code's hooks add to its context."""

import os
import sys
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from memcli.agents.known_clients import CLAUDE_CODE
from memcli.record.model import Json, Writer
from memcli.report import Reporter, visible
from memcli.store.workspace import Workspace

_MOST_CHARACTERS = 9500  # at 10,000 Claude Code shows the model only a preview
_POOL_SYNC_SECONDS = 8


def answer(event: str, given: Json, *, pool_sync: bool = False) -> str:
    places = (given.get("cwd"), os.environ.get("CLAUDE_PROJECT_DIR"))
    for place in [place for place in places if isinstance(place, str) and os.path.isdir(place)] or ["."]:
        workspace = Workspace(Path(place), Reporter(), Writer("agent", CLAUDE_CODE), "hook")
        if workspace.found_root:
            break
    else:
        return ""
    with closing(workspace):
        if event == "start":
            if pool_sync:
                _sync_pools(workspace.root)
            return _fitted(_start(workspace, given.get("source")))
        if event == "prompt" and isinstance(prompt := given.get("prompt"), str):
            return _fitted(_relevant(workspace, prompt.encode(errors="replace").decode()))
        if event == "end" and isinstance(transcript := given.get("transcript_path"), str):
            from memcli.upkeep import learn

            learn.queue_transcript(workspace, Path(transcript).expanduser())
    return ""


def _fitted(text: str) -> str:
    """Whole lines, counted in UTF-16 units as JavaScript counts them."""
    lines = visible(text).splitlines(keepends=True)
    while len("".join(lines).encode("utf-16-le", errors="replace")) > 2 * _MOST_CHARACTERS:
        lines.pop()
    return "".join(lines)


def _sync_pools(root: Path) -> None:
    import subprocess

    # -P keeps the repo's own files off the import path. Offline, the briefing has the last sync's state.
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(
            [sys.executable, "-P", "-m", "memcli", "pool", "sync"],
            cwd=root,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_POOL_SYNC_SECONDS,
            check=False,
        )


def _start(workspace: Workspace, source: object) -> str:
    from memcli.search import brief

    text = brief.brief(workspace, everything_new=source in ("compact", "clear")).text
    return text and f"From the team's memory (mem):\n\n{text}"


def _relevant(workspace: Workspace, prompt: str) -> str:
    from memcli.agents.loaded_files import Loaded
    from memcli.search import recall

    loaded = cache(lambda: Loaded(workspace.start))  # most prompts match nothing, and need no file read
    return recall.as_notes(recall.recall(workspace, prompt, lambda one: loaded().holds(one.record.body)))
