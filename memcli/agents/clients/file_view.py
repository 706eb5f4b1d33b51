"""The agent files within a client's reach, and the ways in which clients read them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.record.encoding import text_of
from memcli.record.globs import covers

_IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?<!\S)@([^\s`]+)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_HEADER = re.compile(r"---\r?\n(?:(?!---).*\n)*")


class FileView:
    def __init__(
        self, root: Path, start: Path, opened: list[str], *, loads_at_the_start: bool = True
    ) -> None:
        """`opened` are the files that the agent has read with its file tools, from the root."""
        self.start, self._opened = start, opened
        self.loads_at_the_start = loads_at_the_start
        self.top = next((one for one in (root, *root.parents) if (one / ".git").exists()), root)
        self.chain = [one for one in (start, *start.parents) if one.is_relative_to(self.top)][::-1]
        self.visited = {one for file in opened for one in (root / file).parents if start in one.parents}

    @staticmethod
    def read(path: Path) -> str:
        try:
            return text_of(read_bytes(path))
        except (BadInput, ValueError):
            return ""

    @staticmethod
    def first(*files: Path) -> list[Path]:
        return [file for file in files if os.path.exists(file)][:1]

    def named(self, *names: str) -> list[Path]:
        """From the repo's top down to the start, and below that where the agent has opened a file."""
        return [folder / name for folder in (*self.chain, *self.visited) for name in names]

    def rules(
        self, folder: Path, pattern: str, field: str, *, unscoped: bool = False, always: str = ""
    ) -> Iterator[str]:
        """`field` holds a rule's globs, and `always` overrides them. `unscoped` loads a rule without any."""
        for text in map(self.read, folder.rglob(pattern)):
            header = found[0] if (found := _HEADER.match(text)) else ""
            if always and re.search(rf"(?m)^{always}: *true", header):
                yield text
            elif field not in header:
                yield text if unscoped else ""
            elif self._opened or "**" in header:
                from memcli.formats import front_matter

                globs = front_matter.as_globs(front_matter.fields(header).get(field))
                if ("**" in globs and self.loads_at_the_start) or any(
                    covers(globs, file) for file in self._opened
                ):
                    yield text

    def with_imports(self, files: list[Path], within: Path | None = None) -> Iterator[str]:
        texts: dict[Path, str] = {}
        for _ in range(_IMPORT_HOPS + 1):
            new = {file: self.read(file) for file in files if file not in texts}
            texts |= new
            imported = (
                Path(os.path.normpath(file.parent / os.path.expanduser(name.rstrip(".,;:)"))))
                for file, text in new.items()
                for name in _IMPORT.findall(_CODE.sub("", text))
            )
            files = [file for file in imported if within is None or file.is_relative_to(within)]
        return iter(texts.values())
