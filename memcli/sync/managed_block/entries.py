"""A record as an entry of a managed block, and a hand edit of that entry as a record."""

import re
from dataclasses import replace
from typing import NamedTuple

from memcli.formats import markdown
from memcli.formats.layout import code_list, scope_line
from memcli.formats.line_diff import stretches
from memcli.formats.line_endings import with_lf
from memcli.formats.model import home_of
from memcli.formats.passages import heading_of
from memcli.formats.shapes.note import Activation
from memcli.record.globs import whole_folder
from memcli.record.model import Record
from memcli.record.names import digest
from memcli.sync.managed_block import bullets
from memcli.sync.managed_block.items import Item, tag_of

_SCOPE_LINE = re.compile(r"Applies to `[^`]+`(?:, *`[^`]+`)*\.?\s*$")


class Context(NamedTuple):
    """Where an entry stands."""

    folder: str = ""  # what the file is about
    in_graph: bool = False
    in_list: bool = False


def is_written(record: Record) -> bool:
    """True for a memory written through mem, even if someone has since moved it into their own text."""
    return home_of(record) is None or record.kind not in ("rule", "note", "entity")


def base_of(text: str) -> str:
    """Formatters change blank lines and trailing spaces, and that is no edit."""
    return digest("\n".join(line.rstrip() for line in text.split("\n") if line.strip()), 8)


def is_pointer(record: Record, context: Context) -> bool:
    """Another tool's rule is only pointed to where it would load more often than it does there."""
    if is_written(record):
        return False
    on_request = record.kind != "rule" or Activation.of(record).load
    return bool(on_request) or whole_folder(record.paths) not in ("", context.folder)


def item_for(record: Record, context: Context) -> Item:
    if context.in_list and not is_pointer(record, context):
        return bullets.item_for(record, context.folder)
    text = "\n".join(shown for shown, _ in _lines(record, context)).rstrip()
    if context.in_list:
        return bullets.item_for(record, context.folder, pointer=text)
    return Item(tag_of(record.id), base_of(text), text)


def _lines(record: Record, context: Context) -> list[tuple[str, str | None]]:
    """Each line as it is shown, and as the body has it; None for a line that is not from the body."""
    scope = scope_line(record.paths) if record.paths and whole_folder(record.paths) != context.folder else ""
    if is_pointer(record, context):
        reason = markdown.one_line(record.text("mem.description"))[:160].rstrip(".")
        reason += "." * bool(reason)
        text = " ".join(
            filter(None, [f"Read {code_list([record.text('mem.thread')])} when relevant:", reason, scope])
        )
        return [
            (line, None)
            for line in _escaped([*(["## " + record.key, ""] if context.in_graph else []), text.rstrip(":")])
        ]
    body = with_lf(record.body).strip("\n").split("\n")
    has_heading = not context.in_graph and not scope and re.match(r"#{1,6} \S", body[0])
    title = record.key if context.in_graph else heading_of(record)
    above = [] if has_heading else [f"## {markdown.one_line(title)}", "", *([scope, ""] if scope else [])]
    is_json = record.content_type == "application/json"
    above += ["~~~json"] if is_json else []
    shown = _escaped([*above, *body])
    closing = markdown.left_open("\n".join(shown))
    originals = [*(None for _ in above), *body]
    return [*zip(shown, originals, strict=True), *([(closing[1], None)] if closing else [])]


def _escaped(lines: list[str]) -> list[str]:
    """Line for line, so that no text can be a marker, a hidden comment, a git conflict or an import."""
    text = "\n".join(lines).replace("\r", " ").replace("\0", "\ufffd").replace("](mdc:", "](")
    text = re.sub(
        r"^(?=<{7}|>{7}|={7}$|\|{7})", " ", text.replace("<!-- mem:", "<\\!-- mem:"), flags=re.MULTILINE
    )
    code = markdown.code_lines(text)
    visible = (
        line if at in code else line.replace("<!--", "<\\!--") for at, line in enumerate(text.split("\n"))
    )
    return markdown.without_imports("\n".join(visible)).split("\n")


def edited(record: Record, context: Context, text: str) -> Record:
    """The record that the entry `text` stands for. Lines that were not touched lose their escapes again."""
    lines, typed = _lines(record, context), text.split("\n")
    title, bare = None, set(record.body.split())

    def unescaped(line: str) -> str:
        return re.sub(
            r"`(@[^\s`]+)`|\\(@\S+)",
            lambda found: token if (token := found[1] or found[2]) in bare else found[0],
            line,
        )

    if lines[0][1] is None and re.match(r"#{1,6} \S", typed[0]) and typed[0].rstrip() != lines[0][0]:
        title, typed[0] = typed[0].lstrip("#").strip(), lines[0][0]
    shown_scope = next(
        (shown for shown, original in lines if original is None and _SCOPE_LINE.match(shown)), ""
    )
    for at, line in enumerate(typed[:4] if shown_scope and shown_scope not in typed else []):
        if _SCOPE_LINE.match(line):
            record, typed[at] = (
                record.with_attributes({"mem.paths": re.findall("`([^`]+)`", line)}),
                shown_scope,
            )
            break
    body: list[str] = []
    for same, old, new in stretches(
        [shown.rstrip() for shown, _ in lines], [line.rstrip() for line in typed]
    ):
        original = lines[old[0]][1] if same else None
        is_gap = same and not lines[old[0]][0] and original is None
        body += (
            [original or ""]
            if original is not None or is_gap
            else []
            if same
            else [unescaped(typed[at]) for at in new]
        )
    ending = record.body[len(record.body.rstrip("\r\n")) :]
    record = replace(record, body="\n".join(body).strip("\n") + ending)
    if title and context.in_graph:
        return replace(record, key=title)
    return record.with_attributes({"mem.title": title}) if title else record


def split_off(item: Item, known: str) -> list[Item]:
    """An edited entry, and the sections typed beside it. `known` is its text as the store has it."""
    lines, known_lines = item.text.split("\n"), known.split("\n")
    inner = {heading.title for heading in markdown.headings(known) if heading.line > 0}
    found = markdown.headings(f"\n\n{item.text}")
    # A deeper heading belongs to the section above it.
    top = found[0].level if found else 0
    starts = [
        heading.line for heading in found if heading.title not in inner and heading.level <= max(top, 2)
    ]
    if item.tag and len(found) <= len(markdown.headings(f"\n\n{known}")):
        return [item]  # a heading was renamed, and none added
    starts = sorted({0, *(start - 2 for start in starts if lines[start - 2].lstrip().startswith("#"))})
    parts = [
        "\n".join(lines[start:stop]).rstrip() for start, stop in zip(starts, [*starts[1:], None], strict=True)
    ]
    own = max(range(len(parts)), key=lambda at: len(set(parts[at].split("\n")) & set(known_lines) - {""}))
    return [
        item._replace(text=part) if at == own and item.tag else Item("", "", part)
        for at, part in enumerate(parts)
    ]


def with_list_apart(last: Item, known: str) -> list[Item]:
    """A list typed at the very end of a block, below an entry that has none, is about something else."""
    added = last.text.removeprefix(known)
    goes_on = re.search(r"^\s*(?:[-*+]|\d+[.)]) |:\s*\Z", known, re.MULTILINE)
    if last.tag and added != last.text and re.match(r"\n+[-*+] ", added) and not goes_on:
        return [last._replace(text=known), Item("", "", added.lstrip("\n"))]
    return [last]


def title_and_body(text: str) -> tuple[str, str]:
    first, _, rest = text.partition("\n")
    if re.match(r"#{1,6} \S", first) and rest.strip():
        return first.lstrip("#").strip(), rest.strip("\n")
    return "", text
