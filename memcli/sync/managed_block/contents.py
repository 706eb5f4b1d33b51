"""What goes into each block. It depends on tracked files only, so that every clone decides alike."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from posixpath import basename, dirname
from typing import NamedTuple

from memcli.disk import claude_memory
from memcli.formats import line_endings
from memcli.formats.agents import agents_md, windsurf
from memcli.formats.block.entries import Context, is_pointer, is_written, item_for
from memcli.formats.block.items import Item
from memcli.formats.contained_text import Texts
from memcli.formats.lesson_files import LESSONS
from memcli.formats.model import home_of
from memcli.record.globs import whole_folder
from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Record
from memcli.record.names import canonical, digest, id_as_name
from memcli.store.index.outlines import Outline
from memcli.sync.managed_block.routes import BlockFile, Router, folder_of
from memcli.sync.settings import Settings

Candidate = Record | Outline
_FRAME, _FRAME_LINES = 400, 5  # what a list takes at most beside its entries, with guards and a few headings


class Memories(NamedTuple):
    live: list[Record]
    candidates: list[Candidate]  # for blocks, the most wanted first
    loaded: Callable[[Candidate], Record]
    declined: set[str]  # the names of markers


@dataclass
class BlockContents:
    file: BlockFile
    entries: list[tuple[Record, Item]] = field(default_factory=list)
    left_out: list[Candidate] = field(default_factory=list)
    limit: str = ""  # what kept them out


def declined_mark(rule: Record, path: str) -> str:
    """The name of an empty file in `synced/`, which says that someone deleted an included rule from a list."""
    return f"{id_as_name(rule.id)}.{digest(path, 6)}.off"


def context_of(file: BlockFile) -> Context:
    return Context(file.folder, file.format == "mcp-jsonl")


def fill(
    stored: Memories, router: Router, settings: Settings, own: dict[str, str]
) -> dict[str, BlockContents]:
    """The blocks, by path. `own` is the owner's text of each file."""
    wanted: dict[str, tuple[BlockFile, list[Candidate]]] = {}
    files = cache(router.files)
    for record in stored.candidates:
        for file in files(folder_of(paths) if (paths := record.paths) else ""):
            wanted.setdefault(file.path, (file, []))[1].append(record)
    for target, formats in settings.shares.items():
        if target in router.targets and (path := router.behind(target)) in router.targets:
            file = wanted[path][0] if path in wanted else file_at(path, router)
            others = (other for other in settings.shares if other != target and other in router.targets)
            imported = [
                other
                for other in others
                if router.behind(other) != path and router.reads(file, file_at(other, router))
            ]
            formats = [
                name for name in formats if all(name not in settings.shares[other] for other in imported)
            ]
            records = wanted.setdefault(path, (file, []))[1]
            there = {record.id for record in records}
            records += [
                r
                for r in _shared(stored.live, formats, file)
                if declined_mark(r, path) not in stored.declined and r.id not in there
            ]
    blocks = {}
    sizes = {path: _size(text) for path, text in own.items() if basename(path) in agents_md.NAMES}
    below = _by_folder_above(sizes)
    for path in sorted(wanted, key=lambda path: (path.count("/"), path)):
        file, records = wanted[path]
        blocks[path] = _filled(
            file,
            records,
            stored.loaded,
            own.get(path, ""),
            _room(file, own.get(path, ""), sizes, below),
            settings,
        )
        if path in sizes and blocks[path].entries:
            sizes[path] += _FRAME + sum(_cost(item) for _, item in blocks[path].entries)
    return blocks


def file_at(path: str, router: Router) -> BlockFile:
    document = router.targets[path]
    folder = whole_folder(document.records[0].paths) if document.records else dirname(path)
    return BlockFile(document.source.format, path, folder or "")


def is_for_blocks(record: Record) -> bool:
    """Data is not advice, a branch's memories differ between checkouts, and a lesson file's are recalled."""
    return (
        is_written(record)
        and record.kind not in DATA_KINDS
        and record.address.level != "branch"
        and record.text("mem.origin") != LESSONS
        and bool(record.body.strip())
    )


def candidates(live: list[Record], outlines: list[Outline]) -> list[Candidate]:
    more = (one for one in outlines if one.size and one.kind not in DATA_KINDS)
    return sorted(_current([*filter(is_for_blocks, live), *more]), key=_priority)


def _current(records: list[Candidate]) -> list[Candidate]:
    """Without the decisions that a later one under their key follows: an agent could not tell which holds."""
    decisions = sorted(
        (one for one in records if one.kind == "decision"), key=lambda one: (one.created, one.id)
    )
    latest = {(canonical(one.key), one.key_origin): one for one in decisions}
    return [
        one for one in records if one.kind != "decision" or latest[canonical(one.key), one.key_origin] is one
    ]


def _priority(record: Candidate) -> tuple[bool, float, float, str]:
    # One with no date was typed into a block by hand, and must not be the first to leave it.
    return not record.pinned, -record.importance, -(record.created or math.inf), record.id


def _shared(live: list[Record], formats: list[str], file: BlockFile) -> list[Record]:
    shared, pointed_to = [], set[object]()
    for record in sorted(live, key=lambda record: (record.text("mem.thread"), record.position, record.id)):
        home = home_of(record)
        if (
            is_written(record)
            or record.text("mem.origin") not in formats
            or home == ("", file.path)
            or home in pointed_to
        ):
            continue
        if is_pointer(record, context_of(file)):
            if record.text("mem.outside"):
                continue
            pointed_to.add(home)
        if not record.body.strip().startswith("@") or len(record.body.split()) > 1:
            shared.append(record)
    return shared


def _size(text: str) -> int:
    """As on Windows, where each line end takes two bytes."""
    return len(line_endings.to_bytes(text, {"line_end": "\r\n"}))


def _cost(item: Item) -> int:
    indents = 2 * item.text.count("\n") + 8 * bool(item.group)
    return _size(f"{item.tag}{item.base}- {item.text}\n\n{item.group}") + indents


def _by_folder_above(paths: Iterable[str]) -> dict[str, list[str]]:
    below: dict[str, list[str]] = {}
    for path in paths:
        steps = path.split("/")
        for depth in range(len(steps)):
            below.setdefault("/".join(steps[:depth]), []).append(path)
    return below


def _room(
    file: BlockFile, own: str, sizes: dict[str, int], below: dict[str, list[str]]
) -> tuple[float, float, str]:
    """The bytes and lines that the agent would still load, and what sets that limit."""
    if file.path in sizes:
        chains = [agents_md.chain_size(path, sizes) for path in below[dirname(file.path)]]
        fitting = (size for size in chains if size <= agents_md.CODEX_BYTES)
        used = max([agents_md.chain_size(file.path, sizes), *fitting])
        return agents_md.CODEX_BYTES - used - 2, math.inf, "the 32 KiB that Codex loads"
    if basename(file.path) == claude_memory.INDEX_NAME:
        return (
            claude_memory.INDEX_BYTES - _size(own),
            claude_memory.INDEX_LINES - own.count("\n"),
            "what Claude Code loads of an index",
        )
    if file.format == "windsurf":
        return (
            windsurf.FILE_CHARACTERS - _size(own or file.empty_text()),
            math.inf,
            "what Windsurf loads of a file",
        )
    return math.inf, math.inf, ""


def _filled(
    file: BlockFile,
    wanted: list[Candidate],
    loaded: Callable[[Candidate], Record],
    own: str,
    room: tuple[float, float, str],
    settings: Settings,
) -> BlockContents:
    filled, said = BlockContents(file), Texts([own])
    spare = budget = settings.budget
    bytes_left, lines_left = room[0] - _FRAME, room[1] - _FRAME_LINES
    our_limit = f"sync.budget, {budget:,} bytes"
    for candidate in wanted:
        if isinstance(candidate, Outline) and candidate.size >= min(bytes_left, spare):
            filled.left_out.append(candidate)
            filled.limit = our_limit if spare <= bytes_left else room[2]
            continue
        record = loaded(candidate)
        if home_of(record) == ("", file.path) or (len(record.body.split()) > 2 and record.body in said):
            continue
        # Sharing a tool's rules was asked for by name, so the budget does not apply to them.
        allowed = min(bytes_left, spare) if is_written(record) else bytes_left
        item = (
            item_for(record, context_of(file))
            if len(record.body.strip()) < allowed or not is_written(record)
            else None
        )
        if item and len(item.text.split()) > 2 and item.text in said:
            continue
        if item is None or _cost(item) > allowed or item.text.count("\n") + 3 > lines_left:
            filled.left_out.append(record)
            by_budget = is_written(record) and spare <= bytes_left and (item is None or _cost(item) > spare)
            filled.limit = our_limit if by_budget else room[2]
            continue
        filled.entries.append((record, item))
        bytes_left, spare = bytes_left - _cost(item), spare - _cost(item)
        lines_left -= item.text.count("\n") + 3
    return filled
