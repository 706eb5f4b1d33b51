"""Real processes in odd folders and locales, with closed streams, and under Ctrl-C."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import unicodedata

import pytest
from support import MEM, Repo, tree


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_paths_with_spaces_and_accents(tmp_path, monkeypatch, form):
    name = unicodedata.normalize(form, "dépôt d'été #1 100%?")
    monkeypatch.setenv("MEM_HOME", str(tmp_path / f"home {name}"))
    repo = Repo.create(tmp_path / name).put({f"{name}/AGENTS.md": "# Build\n\nUse the quokka.\n"})
    repo.spawn("import")
    repo.spawn("write", "My own quokka", "--private")
    repo.commit()
    assert len(repo.spawn("search", "quokka", "--json").json) == 2
    repo.spawn("export", "--to", "agents-md", "--out", tmp_path / f"out {name}")
    assert tree(tmp_path / f"out {name}") == tree(repo.path)
    repo.mem("check")
    repo.mem("audit", "verify")
    assert repo.dirty() == []


@pytest.fixture(scope="module")
def latin_1(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-i", "C", "-f", "ISO-8859-1", folder / "xx"], capture_output=True)
    locale = {"LOCPATH": str(folder), "LC_ALL": "xx", "PYTHONUTF8": "0"}
    probe = [sys.executable, "-c", "import sys; print(sys.getfilesystemencoding())"]
    if subprocess.check_output(probe, env=os.environ | locale).strip() != b"iso8859-1":
        pytest.skip("no Latin-1 locale can be built here")
    return locale


def typed(text):
    """An argument with the bytes that a Latin-1 terminal sends."""
    return os.fsdecode(text.encode("latin-1"))


def test_a_latin_1_locale_gives_the_same_store(repo, latin_1):
    repo.put({"memories/日本é.md": "A note\n", typed("é.txt"): "From a file"})
    repo.spawn("import", env=latin_1)
    agent = {"MEM_AGENT": "générique"}
    repo.spawn("write", typed("café"), "--key", "straße", env=latin_1 | agent)
    repo.spawn("write", "--file", typed("é.txt"), "--key", "日本", env=latin_1)
    assert repo.keys() == ["memories/日本e", "straße", "日本"]
    assert repo.record_file("straße").name.startswith("straße.")
    record = repo.read("straße")
    assert (record["body"].strip(), record["written_by"]["name"]) == ("café", "générique")


def test_a_terminal_and_a_pipe_get_utf_8_in_any_locale(repo, latin_1):
    repo.write("café 日", "--key", "k")
    assert repo.spawn("read", "k", env=latin_1).out == "café 日\n"
    ours, theirs = pty.openpty()
    subprocess.run([MEM, "read", "k"], cwd=repo.path, stdout=theirs, env=os.environ | latin_1, check=True)
    assert "café 日".encode() in os.read(ours, 10_000)


@pytest.mark.parametrize("command", [["list"], ["export", "--to", "json"], ["--help"]])
def test_a_pipe_that_nobody_reads_is_quiet(repo, command):
    repo.write("text")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([MEM, *command], cwd=repo.path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_closed_streams_count_as_empty(repo):
    script = '"$0" write text --key k <&- >&- 2>&- && "$0" list >&- && "$0" review <&-'
    subprocess.run(["sh", "-c", script, MEM], cwd=repo.path, check=True, capture_output=True)
    assert repo.keys() == ["k"]


def interrupted(repo, event, ending, count, *arguments):
    """Run mem, with a real SIGINT at the `count`th audit event that names something with this ending."""
    script = f"""
import itertools, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
seen = itertools.count(1)
def hook(event, values):
    if event == {event!r} and any(str(value).endswith({ending!r}) for value in values[:2]):
        if next(seen) == {count}:
            signal.raise_signal(signal.SIGINT)
sys.addaudithook(hook)
from memcli.cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, *arguments], cwd=repo.path, capture_output=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("module", ["json", "memcli.errors", "typer", "sqlite3"])
def test_ctrl_c_at_start_up(repo, module):
    assert interrupted(repo, "import", module, 1, "list") == (130, b"")


def test_ctrl_c_in_the_middle_of_an_import(repo):
    text = "".join(f"## Part {number}\n\nText {number}.\n\n" for number in range(20))
    repo.put({"AGENTS.md": text})
    assert interrupted(repo, "os.rename", ".md", 8, "import") == (130, b"")
    assert len(list((repo / ".mem/records").iterdir())) == 7
    repo.mem("audit", "verify")
    repo.mem("import")
    repo.mem("audit", "verify")
    assert repo.mem("export", "--to", "agents-md").out == text


def test_ctrl_c_at_a_prompt(repo):
    repo.write("text", "--key", "k")
    _, terminal = pty.openpty()
    with subprocess.Popen(
        [MEM, "erase", "k"],
        cwd=repo.path,
        stdin=terminal,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        shown = b""
        while b"[y/N]" not in shown:
            shown += (more := process.stderr.read1())
            assert more, shown
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert repo.keys() == ["k"]
