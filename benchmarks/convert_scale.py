"""How the time of `mem convert` into a folder that has files grows with the number of rules.

Usage: python benchmarks/convert_scale.py [RULES]...
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import mem

USUAL_AND_TENFOLD = (200, 2000)


def sections(count: int, title: Callable[[int], str], text: Callable[[int], str]) -> str:
    return "".join(f"## {title(n)}\n\n{text(n)}\n\n" for n in range(count))


def own_title(n: int) -> str:
    return f"Service {n}"


def rule(n: int) -> str:
    return f"Restart service{n} after a change to queue{n} or table{n}."


def other_rule(n: int) -> str:
    return f"Ask owner{n} about budget{n}."


def reworded(n: int) -> str:
    return rule(n).replace("after", "before")


# The title of each section, and the text that the destination has under it.
SHAPES = {
    "other rules": (own_title, other_rule),
    "earlier versions": (own_title, reworded),
    "one title, other rules": (lambda _: "Note", other_rule),
    "one title, earlier versions": (lambda _: "Note", reworded),
}


def seconds(count: int, title: Callable[[int], str], present: Callable[[int], str]) -> float:
    """Of processor time."""
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "source"), Path(scratch, "out")
        source.mkdir()
        out.mkdir()
        (source / "CLAUDE.md").write_text(sections(count, title, rule))
        (out / "AGENTS.md").write_text(sections(count, title, present))
        before = os.times()
        done = mem(source, "convert", ".", "--to", "agents-md", "--out", out, "--force")
        after = os.times()
        if rule(count - 1) not in (out / "AGENTS.md").read_text():
            sys.exit(done.stderr)
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    counts = [int(count) for count in sys.argv[1:]] or USUAL_AND_TENFOLD
    for name, shape in SHAPES.items():
        print(name, *(f"{count:,}: {seconds(count, *shape):.1f} s" for count in counts), sep="\t", flush=True)
