"""A writer is killed, or the disk fills, at each step that changes a file."""

import errno
import itertools
import os
import shutil

import pytest
from support import Repo
from writers import run_side_by_side

COMMANDS = {
    "write": ["write", "A new okapi", "--key", "new"],
    "supersede": ["write", "A newer ibex", "--key", "kept"],
    "archive": ["archive", "spare"],
    "import": ["import", "GEMINI.md"],
    "sync": ["sync"],
}


@pytest.fixture(scope="module")
def prepared(module_home, tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("prepared") / "shop")
    shutil.rmtree(repo / ".git/hooks")  # samples, which every step would copy
    repo.put({"AGENTS.md": "# A\n\none\n\n## B\n\ntwo\n"}).mem("import")
    for key, text in {"kept": "An ibex", "spare": "A spare tyre", "leaving": "Soon gone"}.items():
        repo.write(text, "--key", key)
    repo.mem("sync")
    repo.commit()
    repo.put({"GEMINI.md": "# G\n\nthree\n\n## H\n\nfour\n"}).replace("AGENTS.md", "one", "by hand")
    repo.write("## B\n\nin the store\n", "--key", "agents/b")
    repo.write("Not yet synced", "--key", "late")
    repo.mem("archive", "leaving")
    return repo


def interrupted(repo, command, step, fault):
    """Run the command in a child that fails at its nth change to the disk. Gives whether it got that far."""
    if (child := os.fork()) == 0:
        calls, reached = itertools.count(), []

        def failing(real):
            def call(*arguments, **options):
                changes_nothing = real.__name__ == "unlink" and not os.path.lexists(arguments[0])
                if not changes_nothing and next(calls) >= step:
                    reached.append(True)
                    if fault == "killed":
                        os.kill(os.getpid(), 9)
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                return real(*arguments, **options)

            return call

        try:
            for name in ("replace", "unlink") if fault == "killed" else ("replace", "fsync"):
                setattr(os, name, failing(getattr(os, name)))
            run = repo.mem(*command, code=None)
            os._exit(0 if not reached else 10 if run.code == 0 else 11)
        finally:
            os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the fault is planted in a forked process")
@pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")
@pytest.mark.parametrize("fault", ["killed", "full"])
@pytest.mark.parametrize("name", COMMANDS)
def test_the_next_command_finds_a_sound_store(prepared, tmp_path, name, fault):
    def outcome(repo):
        return sorted((one["record"]["body"], one["state"]) for one in repo.json("list", "--all")), repo.text(
            "AGENTS.md"
        ).count("mem:entry")

    results = []
    for step in itertools.count():
        repo = Repo(shutil.copytree(prepared.path, tmp_path / str(step) / "shop"))
        status = interrupted(repo, COMMANDS[name], step, fault)
        assert status in (0, 10, 11, -9)
        repo.mem("audit", "verify", "--strict")
        assert repo.read("kept")["body"] in ("An ibex", "A newer ibex")
        if status not in (0, 10):  # not acknowledged, so the user tries again
            repo.mem(*COMMANDS[name])
        repo.mem("sync")
        results.append(outcome(repo))
        if status == 0:
            break
    assert len(results) > 3 and all(result == results[-1] for result in results)


def test_eight_writers_on_one_key(repo):
    options = ["--key", "build", "--kind", "status"]
    run_side_by_side(
        repo, [[["write", f"Build {n}.{turn} is out", *options] for turn in range(4)] for n in range(8)]
    )
    assert (len(repo.records()), len(repo.records("--all"))) == (1, 32)
    assert [event["n"] for event in repo.json("audit", "log")] == list(range(32, 0, -1))
    repo.mem("audit", "verify", "--strict")
