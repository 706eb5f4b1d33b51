"""Telling what a formatter does to Markdown from an edit."""

import re
from functools import cache, lru_cache
from typing import Any

# Prettier also formats code in these languages: its spacing, quotes, brackets and separators.
_FORMATTED_CODE = re.compile(
    r"[cm]?[jt]sx?|(java|type)script|json[c5]?|s?css|less|graphql|html|vue|mdx?|markdown"
)
_SPACE_ONLY = ("paragraph_open", "paragraph_close", "softbreak", "hardbreak")
_LONGEST_PARSED = 50_000


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


@lru_cache(maxsize=4096)
def without_formatting(text: str) -> str:
    """The same for two texts that differ only in markers, escapes, padding and where their lines break."""
    if len(text) > _LONGEST_PARSED:
        return " ".join(text.split())
    found: dict[str, Any] = {}
    parts = [_said(part) for token in _parser().parse(text, found) for part in token.children or [token]]
    links = sorted(f" {name} {link['href']}" for name, link in found.get("references", {}).items())
    return " ".join("".join([*parts, *links]).split())


def _said(token: Any) -> str:
    if token.type in _SPACE_ONLY:
        return " "
    if token.type in ("text", "html_inline", "html_block"):
        return str(token.content)
    content = token.content
    if token.type in ("fence", "code_block"):
        if _FORMATTED_CODE.fullmatch(token.info.strip()):
            content = re.sub(r"""[\s"'();,]""", "", content)
        elif token.info.strip() in ("yaml", "yml"):
            content = re.sub(r"""["']""", "", content)
        else:  # indentation can be a value
            content = "¶".join(line.rstrip() for line in content.strip("\n").split("\n")).replace(" ", "·")
    return f" ⟨{token.tag}{token.nesting} {token.info.strip() * (token.type == 'fence')} {token.attrs} {content}⟩ "


def is_reformatted(one: str, other: str) -> bool:
    return one.strip() == other.strip() or without_formatting(one) == without_formatting(other)
