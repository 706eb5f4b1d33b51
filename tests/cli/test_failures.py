"""With --json, a failure ends standard error with a line of JSON."""

import errno
import json

import pytest

from memcli.cli import main
from memcli.store.workspace import Workspace

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def failure(run):
    return json.loads(run.err.splitlines()[-1])


@pytest.mark.parametrize(
    ("arguments", "exit_code", "code", "says"),
    [
        (["read", "nothing"], 1, "not_found", "nothing"),
        (["write", "Text", "--expires-at", "soon"], 2, "invalid", "soon"),
        (["pool", "create", "team", "."], 1, "declined", "not empty"),
        (["list", "--no-such-option"], 2, "usage", "No such option: --no-such-option"),
        (["read"], 2, "usage", "Missing argument"),
        (["lost-and-found"], 2, "usage", "No such command"),
        (["import", "broken.jsonl", "--from", "json"], 1, "problems", "broken.jsonl"),
    ],
)
def test_a_failure_has_a_code_and_keeps_its_text_and_exit(repo, arguments, exit_code, code, says):
    repo.put({"broken.jsonl": "{]\n"}).commit()
    plain, run = repo.mem(*arguments, code=exit_code), repo.mem(*arguments, "--json", code=exit_code)
    assert failure(run)["error"] == code and says in failure(run)["message"]
    assert run.err.splitlines()[-2] == plain.err.splitlines()[-1] and '"error"' not in plain.err


def test_the_problems_that_failed_a_command_are_listed(repo):
    repo.put({"broken.jsonl": "{]\n"})
    [problem] = failure(repo.mem("import", "broken.jsonl", "--from", "json", "--json", code=1))["problems"]
    assert (problem["path"], problem["line"], problem["notice"]) == ("broken.jsonl", 1, False)


def test_an_error_of_the_system_has_its_errno(repo):
    (repo.state / "tmp").rmdir()
    repo.put({repo.state / "tmp": "A file where a folder belongs"})
    found = failure(repo.mem("write", "Start Postgres first", "--json", code=2))
    assert (found["error"], found["errno"]) == ("system", errno.errorcode[errno.EEXIST])


def test_a_bug_has_a_code_and_quotes_no_secret(repo, monkeypatch, capsys):
    def fail(*arguments, **options):
        raise KeyError(TOKEN)

    monkeypatch.setattr(Workspace, "refresh", fail)
    monkeypatch.setattr(main, "_log_bug", lambda: "")
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr("sys.argv", ["mem", "list", "--json"])
    with pytest.raises(SystemExit, match="2"):
        main.main()
    said = capsys.readouterr().err
    assert json.loads(said.splitlines()[-1])["error"] == "bug" and TOKEN not in said


def test_success_and_a_text_that_reads_json_add_no_line(repo):
    assert repo.mem("list", "--json").err == ""
    assert '"error"' not in repo.mem("read", "--", "--json", code=1).err
