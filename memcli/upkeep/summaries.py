"""The built-in summary, and the check that another one has kept the specifics."""

import re
from collections.abc import Sequence

_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?]) (?=[A-Z])")
_CODE = re.compile(r"`([^`\n]+)`")
_WORD = re.compile(r"[^\s`\"'()\[\]<>,;*]+(?:,\d+)*")
_SPECIFIC = re.compile(r"\d|\w/|/\w|^--?[a-zA-Z]|\w_\w|\w\w\.[a-zA-Z]|^\.\w")
_TOOLS = "git|npm|npx|pnpm|yarn|pip|uv|poetry|cargo|docker compose|docker|kubectl|helm|terraform|alembic|make"
_BARE_COMMAND = re.compile(
    rf"(?<![\w-])(?:{_TOOLS}) (?:run )?(?!(?:sure|an?|the|it|is|to|and|or|for|in|with)\b)[a-z][\w:-]*\b"
)


def summary(texts: Sequence[str]) -> str:
    """A list of every distinct statement. Only one that is repeated word for word is left out."""
    seen: set[str] = set()
    items: list[str] = []
    for text in map(str.strip, texts):
        # A later sentence may lean on those before it, so only a repeated opening counts as a repeat.
        parts = [text] if "\n" in text or "`" in text else _SENTENCE_END.split(text)
        claims = [" ".join(parts[: at + 1]).rstrip(".") for at in range(len(parts))]
        if claims[-1] not in seen:
            items = [item for item in items if item.rstrip(".") not in claims] + [text]
        seen.update(claims)
    return "".join("- " + item.replace("\n", "\n  ") + "\n" for item in items)


def dropped(sources: Sequence[str], rewritten: str) -> list[str]:
    """The numbers, paths and commands of the sources that a rewritten summary lacks."""
    words, flat = set(_words(rewritten)), " ".join(rewritten.split())
    missing = []
    for text in sources:
        fenced = [line for block in text.split("```")[1::2] for line in block.splitlines()[1:]]
        for command in (*_CODE.findall(text), *fenced, *_BARE_COMMAND.findall(text)):
            command = " ".join(command.split())
            if command and not re.search(rf"(?<![\w-]){re.escape(command)}(?![\w-])", flat):
                missing.append(command)
        missing += [word for word in _words(text) if _SPECIFIC.search(word) and word not in words]
    return list(dict.fromkeys(missing))


def _words(text: str) -> list[str]:
    return [word.rstrip(".:!?") for word in _WORD.findall(text)]
