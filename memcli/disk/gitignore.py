"""A .gitignore, for folders that git knows nothing of. Libraries make patterns of it that backtrack."""

from typing import NamedTuple

from memcli.record.globs import reached_by


class IgnoreRule(NamedTuple):
    steps: list[str]
    ignores: bool
    folders_only: bool


def parse_rules(text: str) -> list[IgnoreRule]:
    rules = []
    for raw in text.splitlines():
        line = raw.rstrip(" ")
        line += " " * (line.endswith("\\") and line != raw)
        pattern = line.removeprefix("!").rstrip("/")
        if not pattern or line.startswith("#"):
            continue
        steps = [_as_fnmatch(step) for step in pattern.removeprefix("/").split("/")]
        steps = steps if "/" in pattern else ["**", *steps]
        steps += ["*"] * (steps[-1] == "**")  # all that is in a folder, but not the folder
        rules.append(IgnoreRule(steps, not line.startswith("!"), line.endswith("/")))
    return rules


def verdict(rules: list[IgnoreRule], path: str) -> bool | None:
    """Whether the last rule that is about `path` ignores it. A folder's path ends in a slash."""
    parts = path.removesuffix("/").split("/")
    for rule in reversed(rules):
        if (path.endswith("/") or not rule.folders_only) and len(parts) in reached_by(rule.steps, parts):
            return rule.ignores
    return None


def _as_fnmatch(step: str) -> str:
    first, *escaped = step.replace("[^", "[!").split("\\")
    return first + "".join(
        f"[{rest[0]}]{rest[1:]}" if rest[:1] in ("*", "?", "[") else rest for rest in escaped
    )
