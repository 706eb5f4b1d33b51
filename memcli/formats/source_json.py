"""Reading a `Source` that was stored, and that anyone may have changed since."""

from memcli.errors import BadInput
from memcli.formats.model import Source
from memcli.formats.registry import FORMATS
from memcli.record.encoding import ENCODINGS
from memcli.record.model import Json
from memcli.record.validate import check_storable

_TEXT_SPELLINGS = ("empty", "beginning", "ending", "order", "line_end", "cut_line_end")


def source_from_json(data: Json) -> Source:
    try:
        source = Source(**{name: value for name, value in data.items() if name != "repo"})
        texts = [source.path, source.outside, source.link]
        check_storable(source.spelling)
        is_valid = (
            source.format in FORMATS
            and all(isinstance(text, str) for text in texts)
            and is_spelling(source.spelling)
        )
    except (AttributeError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise BadInput("this does not describe an imported file", "Delete it, and import that file again.")
    return source


def is_spelling(spelling: Json) -> bool:
    try:
        line_ends = [spelling.get("line_end", "\n"), *spelling.get("other_line_ends", {}).values()]
        return (
            all(isinstance(spelling.get(name, ""), str) for name in _TEXT_SPELLINGS)
            and all(end and not end.strip("\r\n") for end in line_ends)
            and spelling.get("encoding", "utf-8") in ENCODINGS
            and all(type(at) is int and isinstance(text, str) for at, text in spelling.get("other_lines", []))
        )
    except (AttributeError, TypeError, ValueError):
        return False
