"""Driving `mem` and git in real folders."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from memcli.cli.main import main
from memcli.disk import clone_folder

PROJECT = Path(__file__).parent.parent
EXAMPLE = PROJECT / "examples" / "shop"
MEM = str(Path(sys.executable).with_name("mem"))
AGENTS = "# Shop\n\n## Build\n\nRun pnpm build from the root.\n\n## Test\n\nRun pnpm test with Postgres up.\n"


@dataclass
class Run:
    code: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.data)


def record_json(**fields):
    return {
        "spec": "agent-memory/0.1",
        "id": "record-1",
        "address": {"level": "repo", "value": "shop"},
        "key": "a-key",
        "kind": "lesson",
        "written_by": {"type": "agent", "name": "bot"},
        "content_type": "text/markdown",
        "lifecycle": {"expires_at": None, "extended_by": None},
        "attributes": {},
        "body": "Some text.\n",
        **fields,
    }


def tree(path, skip=(".git", ".mem")):
    """Each file's bytes, and each symlink's target as text."""
    return {
        file.relative_to(path).as_posix(): os.readlink(file) if file.is_symlink() else file.read_bytes()
        for file in sorted(Path(path).rglob("*"))
        if (file.is_symlink() or file.is_file()) and not set(skip) & set(file.relative_to(path).parts)
    }


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q")
        repo.mem("init", "--no-model")
        return repo

    def __truediv__(self, name):
        return self.path / name

    def mem(self, *arguments, code=0, stdin=b"", cwd="", env=None):
        """Run the real entry point in this process, which is ten times as fast as `spawn`."""
        streams = [io.TextIOWrapper(io.BytesIO(data), encoding="utf-8") for data in (stdin, b"", b"")]
        with (
            contextlib.chdir(self.path / cwd),
            mock.patch.dict(os.environ, env or {}),
            mock.patch.multiple(
                sys,
                argv=["mem", *map(str, arguments)],
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
            ),
        ):
            try:
                main()
            except SystemExit as done:
                status = done.code or 0
        for stream in streams[1:]:
            stream.flush()
        return _checked(
            Run(status, streams[1].buffer.getvalue(), streams[2].buffer.getvalue().decode()), code
        )

    def spawn(self, *arguments, code=0, stdin=b"", env=None):
        command = [MEM, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.path, input=stdin, capture_output=True, env=os.environ | (env or {})
        )
        return _checked(Run(done.returncode, done.stdout, done.stderr.decode()), code)

    def adopt(self):
        self.mem("adopt", "--yes", "--no-model")
        return self

    def settle(self):
        """Sync, and require that a second sync has nothing left to do."""
        run = self.mem("sync")
        before = tree(self.path, skip=(".git", "local"))
        self.mem("sync", "--check")
        self.mem("sync")
        assert tree(self.path, skip=(".git", "local")) == before
        return run

    def json(self, *arguments, **options):
        return self.mem(*arguments, "--json", **options).json

    def write(self, text, *arguments, **options):
        return self.json("write", text, *arguments, **options)["record"]

    def read(self, reference, *arguments):
        return self.json("read", reference, *arguments)["record"]

    def records(self, *arguments):
        return [result["record"] for result in self.json("list", *arguments)]

    def keys(self, *arguments):
        return sorted(record["key"] for record in self.records(*arguments))

    def found(self, query, *arguments, **options):
        """The keys that the query itself finds, without those that the second round brings in."""
        hits = self.json("search", query, *arguments, **options)
        return [hit["record"]["key"] for hit in hits if not hit["via"]]

    def load(self, *records, **options):
        file = self.path.parent / "load.jsonl"
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        return self.mem("import", file, "--from", "json", **options)

    @property
    def state(self):
        """The folder of this checkout's index and, in the main one, of the clone's database."""
        return clone_folder.for_checkout(self.path)

    def record_file(self, key):
        [file] = [file for file in (self / ".mem/records").iterdir() if f"\nkey: {key}\n" in file.read_text()]
        return file

    def put(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def put_example(self):
        shutil.copytree(EXAMPLE, self.path, dirs_exist_ok=True)
        return self

    def text(self, name):
        return (self / name).read_bytes().decode()

    def put_project(self):
        """A copy of mem's own source, without the caches that other tests are writing."""
        made = shutil.ignore_patterns(".git", ".venv", ".*_cache", ".hypothesis", "__pycache__", "dist")
        shutil.copytree(PROJECT, self.path, ignore=made)
        return self

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.put({name: self.text(name).replace(old, new, 1)})

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.stdout.strip() if check else done

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), self.path.parent / name)
        return Repo(self.path.parent / name)

    def dirty(self):
        return self.git("status", "--porcelain", "-uall").splitlines()


def _checked(run, code):
    assert "bug in mem" not in run.err, Path(run.err.split()[-1]).read_text()
    assert code is None or run.code == code, (
        f"exit {run.code}\n{run.data.decode(errors='replace')}\n{run.err}"
    )
    return run
