"""What a client has read by itself, and so need not be told."""

import re
from pathlib import Path

from memcli.agents import clients
from memcli.agents.clients.file_view import FileView


def _words(text: str) -> str:
    """Only the words, since an agent file may hold a memory as a list item or under a deeper heading."""
    return " " + " ".join(re.findall(r"\w+", text)) + " "


class Loaded:
    def __init__(
        self, client: str, root: Path, start: Path, opened: list[str], *, at_the_start: bool = True
    ) -> None:
        files = FileView(root, start, opened, loads_at_the_start=at_the_start)
        self._text = _words("\n".join(clients.named(client).loads(files)))

    def holds(self, text: str) -> bool:
        return _words(text) in self._text
