"""Questions about Markdown structure, answered by a CommonMark parser. Text is cut, never re-rendered."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from memcli.errors import BadInput

_AT_TOKEN = re.compile(r"(?<!\S)@((?:\\ |[^\s`])+)")
_POSSIBLE_IMPORT = re.compile(r"(?<![^\s*_~\[>`])@[^\s`*\]]+")
_FRONT_MATTER_OPENING = re.compile(r"\n*---[ \t]*\n")
_FRONT_MATTER_CLOSING = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)
_FIELD_START = re.compile(r"\s*(?:#[^\n]*\n\s*){0,50}(?:[\w\"'$][\w\"'$. -]{0,80}:|\Z)")
# What ends each kind of HTML block that a blank line does not end.
_HTML_ENDS = {"<!--": "-->", "<![cdata[": "]]>", "<?": "?>", "<!": ">"} | {
    f"<{tag}": f"</{tag}>" for tag in ("script", "pre", "style", "textarea")
}


class Heading(NamedTuple):
    line: int
    level: int
    title: str


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
    parser.block.ruler.before("code", "budget", _within_budget, {"alt": ["blockquote"]})
    return parser


def _within_budget(state: Any, line: int, end: int, silent: bool) -> bool:
    """Each quote looks ahead over all the unquoted lines that might continue it, which can be quadratic."""
    looks = state.env["looks"] = state.env.get("looks", 0) + silent
    if looks > 20_000 + 20 * len(state.bMarks):
        raise BadInput(
            "too many quotes run into the text below them", "Put a blank line after each.", line=line + 1
        )
    return False


def _tokens(text: str) -> list[Any]:
    header = front_matter(text)
    # To the parser a lone CR is a line end, and front matter a heading. To us they are neither.
    return _parser().parse("\n" * header.count("\n") + text[len(header) :].replace("\r", " "))  # type: ignore[no-any-return]


def front_matter(text: str) -> str:
    """The header that `text` starts with, fences included. A horizontal rule above prose is none."""
    opening = _FRONT_MATTER_OPENING.match(text)
    closing = opening and _FRONT_MATTER_CLOSING.search(text, opening.end())
    if opening and closing and _FIELD_START.match(text[opening.end() : closing.start()][:2000]):
        return text[: closing.end()]
    return ""


def headings(text: str) -> list[Heading]:
    """The headings that stand outside any list, quote or code."""
    if not re.search(r"^ {0,3}(#|=+ *$|-+ *$)", text.replace("\r", " ").replace("\t", " "), re.MULTILINE):
        return []
    tokens = _tokens(text)
    return [
        Heading(token.map[0], int(token.tag[1]), " ".join(tokens[at + 1].content.split()))
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


def opening_heading(text: str) -> Heading | None:
    found = headings(text.lstrip("\n")[:2000])
    return found[0] if found and found[0].line == 0 else None


def code_lines(text: str) -> set[int]:
    """The numbers, from 0, of the lines in code blocks."""
    if not any(sign in text for sign in ("```", "~~~", "    ", "\t")):
        return set()
    return {
        line for token in _tokens(text) if token.type in ("fence", "code_block") for line in range(*token.map)
    }


def left_open(text: str) -> tuple[int, str] | None:
    """A fence or HTML block that would swallow whatever follows `text`: its line, and what closes it."""
    if not any(sign in text for sign in ("```", "~~~", "<")):
        return None
    last = [token for token in _tokens(f"{text}\n\n# probe\n") if token.level == 0 and token.map][-1]
    if last.type == "fence":
        return last.map[0], last.markup
    if last.type == "html_block":
        start = last.content.lstrip().lower()
        return last.map[0], next(end for opening, end in _HTML_ENDS.items() if start.startswith(opening))
    return None


def closed(text: str) -> str:
    """`text`, made safe to put more Markdown after."""
    found = left_open(text)
    return text.rstrip("\n") + f"\n{found[1]}\n" if found else text


def paragraphs(text: str) -> list[str]:
    """The runs of lines between blank ones. A code block stays whole."""
    code, found = code_lines(text), [list[str]()]
    for number, line in enumerate(text.split("\n")):
        if line.strip() or number in code:
            found[-1].append(line)
        else:
            found.append([])
    return [joined for lines in found if (joined := "\n".join(lines).rstrip("\n"))]


def imports(text: str) -> Iterator[tuple[int, str]]:
    """The line, from 1, and the path of each `@path` that stands outside code."""
    code = code_lines(text) if "@" in text else set()
    for number, line in enumerate(text.split("\n")):
        if "@" in line and number not in code:
            for found in _AT_TOKEN.finditer(_without_code_spans(line)):
                yield number + 1, found[1].replace("\\ ", " ")


def without_imports(text: str) -> str:
    """`text` with each `@path` in a code span or escaped, so that no agent takes it for an import."""
    if "@" not in text:
        return text
    code, lines = code_lines(text), text.split("\n")
    for number, line in enumerate(lines):
        if "@" in line and number not in code:
            parts, done = [], 0
            prose = _without_code_spans(line)
            for found in _POSSIBLE_IMPORT.finditer(prose):
                # Beside another backtick, a new code span could pair up wrongly.
                parts += [line[done : found.start()], f"\\{found[0]}" if "`" in line else f"`{found[0]}`"]
                done = found.end()
            lines[number] = "".join(parts) + line[done:]
    return "\n".join(lines)


def _without_code_spans(line: str) -> str:
    """The line at the same length, with code spans filled with backticks."""
    runs = list(re.finditer(r"`+", line))
    closer: dict[int, int] = {}
    next_of_length: dict[int, int] = {}
    for at in reversed(range(len(runs))):
        if len(runs[at][0]) in next_of_length:
            closer[at] = next_of_length[len(runs[at][0])]
        next_of_length[len(runs[at][0])] = at
    parts, done = [], 0
    for at, run in enumerate(runs):
        if run.start() >= done and at in closer:
            end = runs[closer[at]].end()
            parts += [line[done : run.start()], "`" * (end - run.start())]
            done = end
    return "".join(parts) + line[done:]


def one_line(text: str) -> str:
    return " ".join(text.split())


def pieces(text: str) -> list[tuple[str, int, int]]:
    """Each top-level heading, list item, paragraph or other block, with its first line and the one after it."""
    kinds = {"heading_open": "heading", "list_item_open": "item", "paragraph_open": "paragraph"}
    starts = [
        (kinds.get(token.type, "other"), token.map[0])
        for token in _tokens(text)
        if token.map
        and token.level == (token.type == "list_item_open")
        and not token.type.endswith("list_open")
    ]
    ends = [*(start for _, start in starts[1:]), text.count("\n") + 1]
    return [(kind, start, end) for (kind, start), end in zip(starts, ends, strict=False)]


def without_code(text: str) -> str:
    """The same lines at the same length, with code blocks and spans filled with backticks."""
    code = code_lines(text)
    lines = enumerate(text.split("\n"))
    return "\n".join("`" * len(line) if at in code else _without_code_spans(line) for at, line in lines)
