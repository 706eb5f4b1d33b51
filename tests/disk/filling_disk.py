"""Runs commands on a real disk with no room, then with one block more, and so on until they have enough.

Usage: filling_disk.py FOLDER blocks|files COMMAND... It mounts a tmpfs, so start it under `unshare -m`.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import AGENTS, Repo, tree

LONG = "Start Postgres before the tests. " * 300  # more than one block
COMMANDS = {
    "write": ["write", LONG, "--key", "new"],
    "private": ["write", LONG, "--key", "new", "--private"],
    "correct": ["write", LONG, "--id", "kept"],
    "edit": ["edit", "kept"],
    "import": ["import", "GEMINI.md"],
    "sync": ["sync"],
    "adopt": ["adopt", "--yes", "--no-model"],
    "archive": ["archive", "kept"],
    "search": ["search", "ibex"],
    "erase": ["erase", "kept", "--yes"],
}


def prepare(path, name):
    path.mkdir()
    repo = Repo(path).put({"AGENTS.md": AGENTS})
    repo.git("init", "-q", "--template=")
    repo.commit()
    if name != "adopt":
        repo.adopt().write("An ibex lives in the Alps", "--key", "kept")
        repo.mem("sync")
        repo.commit()
        repo.put({"GEMINI.md": f"# Gemini\n\n{LONG}\n\n## Style\n\nUse tabs.\n"})
    if name == "sync":
        repo.replace("AGENTS.md", "pnpm build", "pnpm compile")
        repo.write("An okapi lives in the forest")
    return repo


def fill(disk, unit, room):
    (disk / "filler").mkdir()
    if unit == "files":
        for number in range(os.statvfs(disk).f_favail - room):
            (disk / f"filler/{number}").touch()
    else:
        free = os.statvfs(disk)
        (disk / "filler/blocks").write_bytes(bytes((free.f_bavail - room) * free.f_frsize))


def state(repo):
    memories = [(one["record"]["body"], one["state"]) for one in repo.json("list", "--all")]
    agent_files = {name: len(data) for name, data in tree(repo.path).items()}  # ids differ between runs
    return sorted(memories), agent_files


def attempt(prepared, disk, unit, command, room):
    """Gives the run, and the state once there is room again and a failed command has been repeated."""
    repo = Repo(shutil.copytree(prepared.path, disk / "shop"))
    if prepared.path.joinpath(".mem").exists():
        repo.mem("list")  # a copy's index is rebuilt, and this one should be in use
    fill(disk, unit, room)
    run = repo.mem(*command, "--json", code=None)
    shutil.rmtree(disk / "filler")
    files = tree(disk, skip=())
    assert not [name for name in files if name.endswith(".tmp")]
    left = tree(repo.path)
    if drafts := [name for name in files if "/edit-" in name]:
        assert [b"Urals" in files[name] and name in run.err for name in drafts] == [True]
    if run.code:
        assert "No space left on device" in run.err, run.err
        assert json.loads(run.err.splitlines()[-1])["error"] in ("system", "problems")
        repo.mem(*command, code=None if command[0] == "erase" else 0)
    elif command[0] == "search":
        assert run.json[0]["record"]["key"] == "kept"
    for name, data in left.items():
        assert data in ((prepared / name).read_bytes(), (repo / name).read_bytes()), (
            f"{name} was half written"
        )
    if command[0] == "erase":
        assert not [name for name, data in tree(disk, skip=()).items() if b"ibex" in data]
    repo.mem("audit", "verify", "--strict")
    repo.mem("sync")
    repo.mem("check")
    found = state(repo)
    for entry in disk.iterdir():
        shutil.rmtree(entry)
    return run, found


def main(folder, unit, *names):
    disk = Path(folder, "disk")
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m,nr_inodes=500", "tmpfs", disk], check=True)
    # The editor's own write is not mem's: this one needs no room.
    edit = "import sys; f = open(sys.argv[1], 'r+b'); t = f.read(); f.seek(0); f.write(t.replace(b'Alps', b'Urals'))"
    os.environ |= {"MEM_HOME": str(disk / "home"), "EDITOR": f'{sys.executable} -c "{edit}"'}
    for name in names:
        prepared = prepare(Path(folder, name), name)
        _, expected = attempt(prepared, disk, unit, COMMANDS[name], 200)
        for room in itertools.count():
            run, found = attempt(prepared, disk, unit, COMMANDS[name], room)
            print(name, room, run.code, run.err.partition("\n")[0], flush=True)
            assert found == expected, (found, expected)
            if run.code == 0 and "No space" not in run.err:
                break


if __name__ == "__main__":
    main(*sys.argv[1:])
