"""Writing an output's files into a folder: all of them, or none."""

import os
from collections.abc import Callable
from itertools import dropwhile
from pathlib import Path
from posixpath import dirname, join, normpath

from memcli.disk.files import inside, read_bytes, write_files
from memcli.disk.links import link_target
from memcli.errors import BadInput, Problem
from memcli.formats.compose import Output

# Given a path and the bytes that stand there: why they must not be replaced, if they must not.
Guard = Callable[[str, bytes], Problem | None]


def refuse(path: str, data: bytes) -> Problem:
    """The guard that lets nothing be replaced."""
    return Problem(path, "another file of this name is there; --force replaces it")


def objections(out: Path, output: Output, guard: Guard | None) -> list[Problem]:
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is not a folder", "--out names the folder that stands for the repo's root.")
    if not out.exists() and out.suffix in (".md", ".mdc", ".json", ".jsonl"):
        raise BadInput(f"--out takes a folder, and {out} looks like a file", f"For one file, use > {out}")
    found = []
    for path in [*output.files, *output.links]:
        try:
            found.append(_objection(out, path, output, guard))
        except BadInput as error:
            found.append(error.at(path))
    return [problem for problem in found if problem]


def _objection(out: Path, path: str, output: Output, guard: Guard | None) -> Problem | None:
    file = inside(out, path)
    for parent in Path(path).parents[:-1]:
        is_ours = parent.as_posix() in output.files or parent.as_posix() in output.links
        if is_ours or (os.path.lexists(out / parent) and not (out / parent).is_dir()):
            raise BadInput(f"{parent} is not a folder")
    if path in output.links:
        # A step back out of another link, which may be yet to come, could end anywhere.
        if ".." in dropwhile(lambda step: step in (".", ".."), output.links[path].split("/")):
            raise BadInput("a symlink may go up only at its start")
        inside(out, normpath(join(dirname(path), output.links[path])))
        if not Path(os.path.realpath(file.parent / output.links[path])).is_relative_to(os.path.realpath(out)):
            raise BadInput("a symlink leads outside the folder")
    if not os.path.lexists(file) or _is_written(file, path, output):
        return None
    if link := link_target(file):
        raise BadInput(f"this is a symlink to {link}, and stays one")
    data = read_bytes(file)
    return guard(path, data) if guard else None


def _is_written(file: Path, path: str, output: Output) -> bool:
    if path in output.links:
        return link_target(file) == output.links[path]
    return (
        file.is_file()
        and file.stat().st_size == len(output.files[path])
        and file.read_bytes() == output.files[path]
    )


def pending(out: Path, output: Output) -> list[str]:
    """The paths that writing would change."""
    return sorted(
        path for path in [*output.files, *output.links] if not _is_written(out / path, path, output)
    )


def write(out: Path, output: Output) -> list[str]:
    changed = pending(out, output)
    write_files((out / path, output.files[path]) for path in changed if path in output.files)
    for path in changed:
        if path in output.links:
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            # Aside first: Windows may refuse a link, and the file that is there must then stay.
            aside = (out / path).with_name(f".mem-{os.urandom(8).hex()}.tmp")
            aside.symlink_to(output.links[path].replace("/", os.sep))
            aside.replace(out / path)
    return changed


def single_file(output: Output) -> bytes:
    """The output for standard output, which can take only one file."""
    linked = {normpath(join(dirname(path), link)) for path, link in output.links.items()}
    paths = [path for path in output.files if path not in output.companions or path in linked]
    if len(paths) > 1:
        names = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
        raise BadInput(f"this gives {len(paths)} files ({names})", "Name a folder for them with --out.")
    return output.files[paths[0]] if paths else b""
