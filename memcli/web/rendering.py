"""A memory's text as the dashboard shows it: rendered, or with its differences from another marked."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

from memcli.formats.line_diff import common_lines
from memcli.record.model import Json

_FIRST_HEADING = 4  # the page's own headings stand above a memory's
_CONTEXT_CHARACTERS = 160


def as_html(text: str, content_type: str = "text/markdown") -> str:
    """HTML that is safe to insert: raw HTML stays text, and nothing is loaded."""
    if content_type != "text/markdown":
        return f"<pre>{escape(text)}</pre>"
    return str(_markdown().render(text))


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link to a file of the repo would lead nowhere, so it stays as it was written."""
        return url.lower().startswith(("http://", "https://", "mailto:"))


@cache
def _markdown() -> MarkdownIt:
    markdown = _Markdown("js-default", {"html": False, "breaks": True})
    markdown.disable("image")
    markdown.core.ruler.push("fit_the_page", _fit_the_page)
    return markdown


def _fit_the_page(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + _FIRST_HEADING - 1, 6)}"
        # The page's content security policy forbids inline styles.
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).removeprefix("text-align:")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}


def differences(texts: Sequence[str], *, whole: bool = False) -> list[list[Json]]:
    """Each text as runs that differ or not: the first from the second, and every other from the first.

    Unless `whole`, the middle of a long run that is the same is left out.
    """
    words = [re.findall(r"\w+\s*|\W\s*", text) for text in texts]
    marked = []
    for at, own in enumerate(words):
        other = words[0] if at else words[min(1, len(words) - 1)]
        pairs = common_lines([word.strip() for word in own], [word.strip() for word in other])
        same = {place for place, _ in pairs}
        runs = groupby(enumerate(own), key=lambda item: item[0] not in same)
        joined = [(differs, "".join(word for _, word in run)) for differs, run in runs]
        marked.append(
            [
                {"text": text if differs or whole else _ends_of(text), "differs": differs}
                for differs, text in joined
            ]
        )
    return marked


def _ends_of(text: str) -> str:
    if len(text) <= 3 * _CONTEXT_CHARACTERS:
        return text
    return f"{text[:_CONTEXT_CHARACTERS]} […] {text[-_CONTEXT_CHARACTERS:]}"
