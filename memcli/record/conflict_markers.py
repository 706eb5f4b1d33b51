"""The conflict markers that git leaves in a file."""

import re

CONFLICT_MARKER = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)


def has_conflict_markers(text: str) -> bool:
    """Markers inside a code fence are taken for an example."""
    if "\n=======" not in text or ">>>>>>>" not in text:
        return False
    fences, counted = 0, 0
    for opening in CONFLICT_MARKER.finditer(text):
        fences, counted = fences + text.count("```", counted, opening.start()), opening.start()
        if fences % 2 == 0:
            return True
    return False


def sides(text: str) -> tuple[str, str]:
    """The whole text as each side of the merge would have it."""
    ours, theirs, part = [], [], "both"
    for line in text.split("\n"):
        mark = line.rstrip("\r").partition(" ")[0]
        if following := _NEXT_PART.get((part, mark)):
            part = following
            continue
        if part in ("both", "ours"):
            ours.append(line)
        if part in ("both", "theirs"):
            theirs.append(line)
    return "\n".join(ours), "\n".join(theirs)


_NEXT_PART = {
    ("both", "<" * 7): "ours",
    ("ours", "|" * 7): "base",
    ("ours", "=" * 7): "theirs",
    ("base", "=" * 7): "theirs",
    ("theirs", ">" * 7): "both",
}
