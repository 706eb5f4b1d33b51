"""What a query asks for. Any text is valid; Whoosh's parser is loaded only for text that has syntax."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

FIELDS = ("kind", "tag", "path", "writer", "key", "title")
_SYNTAX = re.compile(rf'"[^"]+"|(?<!\S)(?:-[^\s-]|NOT\s+\S|(?:{"|".join(FIELDS)}):[^\s:])|\w\*(?!\S)')
_MOST_WORDS_WITH_SYNTAX = 12  # anything longer was pasted, and its quotes and dashes are text
_LONGEST_QUERY = 4000


@dataclass(eq=False, repr=False)
class Query:
    text: str  # the words to rank by
    phrases: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)
    may_have_typos: bool = True


def parse(text: str, stands_in_a_memory: Callable[[str], bool]) -> Query:
    """Syntax that a memory holds word for word is text: `go test -race` and `SET NOT NULL` exclude nothing."""
    text = text[:_LONGEST_QUERY].encode(errors="replace").decode()
    if not _SYNTAX.search(text) or len(text.split()) > _MOST_WORDS_WITH_SYNTAX:
        return Query(text)

    def as_text(found: re.Match[str]) -> str:
        return found[2] if stands_in_a_memory(found[0]) else f"NOT {found[2]}"

    protected = re.sub(r'(?<!\S)(-|NOT\s+)("[^"]+"|[^\s"-]\S*)', as_text, text)
    if not _SYNTAX.search(protected):
        return Query(text)
    query, said = Query(""), list[str]()
    try:
        _collect(_whoosh_tree(protected), query, said)
    except Exception:  # Whoosh fails in many ways on text that only looks like syntax
        return Query(text)
    query.text = " ".join(said)
    return query


def while_typing(text: str) -> str:
    """The query with its last word also as a prefix, since that may be unfinished."""
    last = re.search(r"(?<!\S)(?<!NOT )(?:\w[\w./-]*[./-])?(\w{2,40})$", text[:_LONGEST_QUERY])
    is_in_a_phrase = text.count('"') % 2
    return f"{text} {last[1]}*" if last and not is_in_a_phrase else text


def _whoosh_tree(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        from whoosh import qparser
    plugins = [
        qparser.WhitespacePlugin(),
        qparser.PhrasePlugin(),
        qparser.PrefixPlugin(),
        qparser.FieldsPlugin(expr=rf"(?<!\S)(?P<text>{'|'.join(FIELDS)}):(?=[^\s:])"),
        qparser.OperatorsPlugin(And=None, Or=None, AndNot=None, AndMaybe=None, Require=None),
    ]
    return qparser.QueryParser("", None, plugins=plugins).parse(text, normalize=False)


def _collect(node: Any, query: Query, said: list[str], *, negated: bool = False) -> None:
    kind = type(node).__name__
    if not node.is_leaf():
        for child in node.children():
            _collect(child, query, said, negated=negated or kind == "Not")
        return
    text = " ".join(node.words) if kind == "Phrase" else getattr(node, "text", "")
    if negated:
        query.excluded.append(text)
    elif getattr(node, "fieldname", "") in FIELDS:
        query.fields.setdefault(node.fieldname, []).append(text)
    elif kind == "Prefix":
        query.prefixes.append(text)
    else:
        said.append(text)
        query.phrases += [text] * (kind == "Phrase")
