"""Keys and file names made from free text."""

import hashlib
import re
import unicodedata

_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
_FILLER = frozenset(["a", "an", "the", "is", "are", "be", "to", "of", "and", "that", "it", "we"])
_CLAUSE_END = re.compile(r"[.,:;!?](?:\s|$)|\s[-–—(]\s|\s\(|\n")
_OPENS_A_PHRASE = frozenset(
    "about after as at because before between but by for from if in instead into on or over since so than through to "  # noqa: SIM905
    "under unless until via when where whether which while with without".split()
)
_LONGEST_KEY = 56


def canonical(name: str) -> str:
    """One spelling for an accent typed as one character or as two. Names are compared so, and stored as typed."""
    return unicodedata.normalize("NFC", name)


def caseless(name: str) -> str:
    return canonical(unicodedata.normalize("NFD", name).casefold())


def slug(text: str, limit: int = 60) -> str:
    """Lower-case words joined by hyphens. Latin accents are folded; other scripts are kept."""
    plain = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text[:1000]).lower())
    joined = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain)))
    return joined if len(joined) <= limit else joined[: limit + 1].rsplit("-", 1)[0][:limit]


def file_stem(text: str, fallback: str = "memory") -> str:
    """A slug that every file system accepts."""
    stem = slug(text).encode()[:100].decode(errors="ignore") or fallback
    return f"{stem}-" if _WINDOWS_DEVICES.fullmatch(stem) else stem


def key_from(text: str) -> str:
    """A key made of the text's first clause, or of as many of its phrases as fit."""
    words: list[str] = []
    for clause in _CLAUSE_END.split(text[:1000].replace("'", "")):
        more = slug(clause, 400).split("-")
        if len(_telling(words)) >= 3:
            break
        words += filter(None, more)
    ends = [
        at
        for at, word in enumerate(words)
        if word in _OPENS_A_PHRASE and words[at - 1] not in _OPENS_A_PHRASE
    ]
    choices = [_telling(words[:end]) for end in (len(words), *reversed(ends))]
    fitting = (
        one for one in choices if len("-".join(one)) <= _LONGEST_KEY and (len(one) >= 3 or one is choices[0])
    )
    chosen = next(fitting, None) or slug(" ".join(choices[0]), _LONGEST_KEY).split("-")
    while len(chosen) > 1 and chosen is not choices[0] and chosen[-1] in _OPENS_A_PHRASE:
        chosen.pop()
    return "-".join(chosen) or "memory"


def is_made_from(key: str, text: str, record_id: str) -> bool:
    """Whether this or an earlier release makes that key for the text, perhaps with an ending that keeps it free."""
    stem, _, ending = key.rpartition("-")
    keys = {key, stem} if ending.isdigit() or ending == record_id[:4] else {key}
    first_words = _telling(slug(text.replace("'", ""), 200).split("-"))[:6]
    return not keys.isdisjoint([key_from(text), slug(" ".join(first_words), 48)])


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in _FILLER]


def digest(data: str | bytes, length: int = 64) -> str:
    raw = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return hashlib.sha256(raw).hexdigest()[:length]


def id_as_name(record_id: str) -> str:
    """A file name that stands for one id on every file system: the id itself, where that is safe."""
    safe = re.fullmatch(r"[a-z0-9][a-z0-9_-]{4,79}", record_id)
    return record_id if safe else f"_{digest(record_id, 32)}"
