"""A record as an entry of a list, and a hand edit of that entry as a record."""

import re
from dataclasses import replace
from functools import lru_cache

from memcli.formats import markdown
from memcli.formats.block import list_syntax
from memcli.formats.block.items import Item, tag_of
from memcli.formats.formatting import is_reformatted
from memcli.formats.layout import code_list
from memcli.formats.line_diff import common_lines, stretches
from memcli.formats.line_endings import with_lf
from memcli.record.globs import folder_glob, whole_folder
from memcli.record.model import Record

# Markdown would take these for emphasis, a tag or an escape, and an agent the last for an import.
_CODE_LIKE = re.compile(r"\*\*?/|/\*|\*\.\w|__[^\W_]\w*__|<[!/]?[\w-][^:]*$|\w\\\w|(?:^|(?<=[\s*_~\[>]))@\S")
_WORD = re.compile(r"""(?<![^\s("'])[^\s`("'][^\s`]{0,300}?(?=[.,:;!?)"']{0,5}(?:\s|$))""")
_EMPHASIS = re.compile(r"(?<![\w*\\])\*[^\s*_][^*_\n]{0,200}?(?<![\s\\])\*(?![\w*])")
_TABLE = re.compile(r"^\|.*\n\|[-:| ]+(?:\n\|.*)*$", re.MULTILINE)
_TOKEN = re.compile(r"\w+|\s+|\S")


def item_for(record: Record, folder: str, pointer: str = "") -> Item:
    """In a file that is about `folder`."""
    is_scoped = record.paths and whole_folder(record.paths) != folder and not pointer
    group = f"For {code_list(record.paths)}" if is_scoped else ""
    text = _tidy(pointer or _text_of(record))
    return Item(tag_of(record.id), list_syntax.base_of(text, group), text, group)


def paths_under(group: str, folder: str) -> list[str]:
    return re.findall("`([^`]+)`", group) if list_syntax.SCOPE.fullmatch(group) else folder_glob(folder)


def _text_of(record: Record) -> str:
    body = with_lf(record.body).strip("\n")
    if record.content_type == "application/json":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
        body = f"{fence}json\n{body}\n{fence}"
    lines = body.split("\n")
    for heading in markdown.headings(body):  # a list has no place for one
        is_underlined = not lines[heading.line].lstrip().startswith("#")
        lines[heading.line : heading.line + 1 + is_underlined] = [
            f"**{heading.title.replace('**', '').rstrip(':')}:**\n" * bool(heading.title),
            *[""] * is_underlined,
        ]
    body = "\n".join(lines)
    if "|" in body and "```" not in body:  # each formatter pads a table in its own way
        body = _TABLE.sub(r"\n```text\n\g<0>\n```\n", body).strip("\n")
    kinds = [kind for kind, _, _ in markdown.pieces(body)]
    if kinds == ["item"]:
        return re.sub(r"\A\s*\S+ +", "", body)
    opens_with_prose = kinds[:1] == ["paragraph"]
    # A value or a piece of code means nothing without its name.
    title = record.title or ("" if opens_with_prose and len(body.split()) > 1 else record.key)
    if not title or (record.title and body.startswith(f"**{record.title.rstrip(':')}:**")):
        return body
    return f"**{markdown.one_line(title).rstrip(':')}:**" + (" " if opens_with_prose else "\n\n") + body


@lru_cache(maxsize=4096)
def _tidy(text: str) -> str:
    """As formatters and linters want it, and so that no text can be a marker, a conflict or an import."""
    import mdformat

    text = (
        text.replace("\r", " ")
        .replace("\0", "\ufffd")
        .replace("](mdc:", "](")
        .replace("<!-- mem:", "<\\!-- mem:")
    )
    text = re.sub(r"(?m)^(?=<{7}|>{7}|={7}$)", "\\\\", markdown.closed(text))
    for found in reversed(list(_WORD.finditer(markdown.without_code(text)))):
        word, is_link = found[0], re.match(r"https?://[^<>]+$", found[0])
        if is_link or (_CODE_LIKE.search(word) and "](" not in word):
            text = text[: found.start()] + (f"<{word}>" if is_link else f"`{word}`") + text[found.end() :]
    text = markdown.without_imports(mdformat.text(text)).strip("\n")
    for found in _EMPHASIS.finditer(prose := markdown.without_code(text)):
        text = f"{text[: found.start()]}_{text[found.start() + 1 : found.end() - 1]}_{text[found.end() :]}"
    return re.sub("<!--", lambda found: "<\\!--" if prose[found.start()] == "<" else found[0], text)


def edited(record: Record, folder: str, item: Item) -> Record:
    """The record that an edited entry stands for. Words that were not touched keep their own spelling."""
    shown = item_for(record, folder)
    if list_syntax.SCOPE.fullmatch(item.group) or shown.group:
        paths = record.paths if item.group == shown.group else paths_under(item.group, folder)
        record = record.with_attributes({"mem.paths": paths or None})
    if is_reformatted(shown.text, item.text):
        return record
    carried = replace(record, body=_carried(record.body, shown.text, item.text))
    if is_reformatted(item_for(carried, folder).text, _tidy(item.text)):
        return carried
    if record.title and not item.text.startswith(f"**{record.title}"):
        record = record.with_attributes({"mem.title": None})
    ending = record.body[len(record.body.rstrip("\r\n")) :]
    return replace(record, body=item.text.removeprefix(f"**{record.title}:**").strip() + ending)


def _carried(body: str, shown: str, typed: str) -> str:
    """`body`, with the changes that made `typed` of `shown`."""
    own, before, after = map(_TOKEN.findall, (body, shown, typed))
    said = [
        token if token.strip() else f" {at}" for at, token in enumerate(before)
    ]  # only words line up surely
    place = dict(common_lines(said, own))
    for same, old, new in reversed(list(stretches(before, after))):
        if not same:
            start = max((place[at] + 1 for at in place if at < old.start), default=0)
            end = min((place[at] for at in place if at >= old.stop), default=len(own))
            # White space between the change and the words beside it stays the record's own.
            start += (
                old.start > 0 and before[old.start - 1].isspace() and start < end and own[start].isspace()
            )
            end -= (
                start < end
                and own[end - 1].isspace()
                and (old.stop == len(before) or before[old.stop].isspace())
            )
            start = place.get(old.start, start) if old else start
            end = place.get(old.stop - 1, end - 1) + 1 if old else end
            own[start:end] = [after[at] for at in new]
    return "".join(own)
