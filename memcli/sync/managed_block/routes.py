"""Which files a memory goes to, so that every agent reads it and none reads it twice."""

from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, commonpath, dirname, join
from typing import NamedTuple

from memcli.disk import claude_memory
from memcli.formats import front_matter
from memcli.formats.agents import agents_md, claude_md, cline, copilot, cursor, gemini, memories, windsurf
from memcli.formats.compose import references, resolved
from memcli.formats.format import above
from memcli.formats.model import Document, Source
from memcli.formats.registry import shape_of
from memcli.formats.shapes.note import Activation, Note
from memcli.record.globs import fixed_folder, folder_glob
from memcli.record.names import digest, file_stem

# For tools that read AGENTS.md, in a repo that has none: their single file, or else a rule of our own.
_RULE_FILES = {
    "cursor": (cursor.LEGACY_NAME, cursor.RULES, ".mdc"),
    "copilot": (copilot.MAIN_FILE, copilot.RULES, copilot.SUFFIX),
    "windsurf": (windsurf.LEGACY_NAME, windsurf.RULES, ".md"),
    "cline": (cline.RULES, cline.RULES, ".md"),
}


class BlockFile(NamedTuple):
    """A file that gets a block, and the folder that the file is about."""

    format: str
    path: str
    folder: str = ""

    def empty_text(self) -> str:
        """What the file holds besides the block, if sync has to make it."""
        shape = shape_of(Source(self.format, self.path))
        activation = Activation(paths=tuple(folder_glob(self.folder)))
        return front_matter.written(shape.express(activation, self.path)) if isinstance(shape, Note) else ""


def folder_of(paths: list[str]) -> str:
    """The deepest folder that holds all that a record is about."""
    folders = [fixed_folder(glob) for glob in paths if not glob.startswith("!")]
    return commonpath(folders) if folders and not any(".." in folder.split("/") for folder in folders) else ""


@dataclass
class Router:
    targets: dict[str, Document]  # those that exist or were added, by path
    has_claude_file: bool  # at the root, whether it is a target or not

    def files(self, folder: str) -> list[BlockFile]:
        """Where a memory about `folder` goes."""
        steps = folder.split("/") if folder else []
        folders = ["/".join(steps[:depth]) for depth in range(len(steps), -1, -1)]
        agents = self._nearest(folders, ["AGENTS.md"])
        override = self._nearest(folders, [agents_md.NAMES[1]])
        files = [
            agents,
            override if override and (not agents or len(override.folder) >= len(agents.folder)) else None,
        ]
        claude = self._for_claude(folders, agents)
        main = self._nearest(folders, [gemini.NAME, f".gemini/{gemini.NAME}"])
        files += [
            claude,
            main if main and not self.reads(main, agents) and not self.reads(main, claude) else None,
        ]
        files += [] if agents else [self._rule_file(name) for name in _RULE_FILES if name in self._formats]
        claude_has_it = claude or agents
        files += [
            file for file in self._stores if not (claude_has_it and above(file.path, ".claude") is not None)
        ]
        return list({file.path: file for file in reversed(files) if file}.values())

    def behind(self, path: str) -> str:
        source = self.targets[path].source
        return resolved(path, source.link) if source.link else path

    @cached_property
    def _formats(self) -> set[str]:
        return {document.source.format for document in self.targets.values()}

    def _nearest(self, folders: list[str], names: list[str]) -> BlockFile | None:
        for folder in folders:
            for path in (join(folder, name) for name in names):
                if path in self.targets and (real := self.targets.get(self.behind(path))):
                    return BlockFile(real.source.format, real.source.path, folder)
        return None

    def reads(self, reader: BlockFile, other: BlockFile | None) -> bool:
        seen, waiting = set(), [reader.path]
        while other and waiting:
            if (path := waiting.pop()) not in seen and path in self.targets:
                seen.add(path)
                waiting += references(self.targets[path])
        return other is not None and other.path in seen

    def _for_claude(self, folders: list[str], agents: BlockFile | None) -> BlockFile | None:
        names = ["CLAUDE.md", ".claude/CLAUDE.md"]
        mains = [main for folder in folders for name in names if (main := self._nearest([folder], [name]))]
        if agents and any(self.reads(main, agents) for main in mains):
            return None
        if "claude-md" not in self._formats or (not mains and agents and not self.has_claude_file):
            return None  # with no CLAUDE.md, Claude Code reads AGENTS.md itself
        folder = max(file.folder if file else "" for file in (agents, *mains[:1]))
        if mains and mains[0].folder == folder and basename(mains[0].path) != "AGENTS.md":
            return mains[0]
        if (
            self.has_claude_file
            and not mains
            and not any(above(path, claude_md.RULES) == "" for path in self.targets)
        ):
            return None
        # A rule file, unlike a new CLAUDE.md, does not switch AGENTS.md off.
        return BlockFile("claude-md", f"{claude_md.RULES}/{_our_stem(folder)}.md", folder)

    def _rule_file(self, name: str) -> BlockFile:
        single, rules, suffix = _RULE_FILES[name]
        if single in self.targets and (
            name != "cursor" or not any(path.endswith(suffix) for path in self.targets)
        ):
            return self._nearest([""], [single]) or BlockFile(name, single)
        return BlockFile(name, f"{rules}/mem{suffix}")

    @cached_property
    def _stores(self) -> list[BlockFile]:
        """One file for each folder of notes, and for each folder of graphs."""
        found: dict[str, BlockFile] = {}
        for path in sorted(self.targets, key=lambda path: (path.count("/"), len(path), path)):
            source, folder = self.targets[path].source, dirname(path)
            if source.link or source.format not in ("memories", "mcp-jsonl"):
                continue
            if source.format == "mcp-jsonl":
                found.setdefault(f"graph in {folder}", BlockFile(source.format, path))
            elif memories.FORMAT.claims(path) and not any(path.startswith(f"{other}/") for other in found):
                index = join(folder, claude_memory.INDEX_NAME)
                found[folder] = BlockFile(
                    source.format, index if index in self.targets else join(folder, "mem.md")
                )
        return list(found.values())


def _our_stem(folder: str) -> str:
    """A digest keeps `a/b` and `a-b` apart."""
    if not folder:
        return "mem"
    stem = file_stem(folder)
    is_plain = stem == folder.replace("/", "-") and "-" not in folder and folder.isascii()
    return f"mem-{stem}" if is_plain else f"mem-{stem}-{digest(folder, 4)}"
