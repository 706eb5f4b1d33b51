"""A cloned repo is not trusted."""

import contextlib
import difflib
import json
import os
import sqlite3
import struct
import subprocess

import pytest
from support import MEM, record_json, tree

import memcli
from memcli.cli.diffs import difference
from memcli.disk.file_listing import list_files
from memcli.record import limits

NASTY = "\x1b]0;title\x07\x9b31m\u202e"


def on_a_terminal(repo, *arguments):
    import pty

    ours, theirs = pty.openpty()
    with subprocess.Popen([MEM, *arguments], cwd=repo.path, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while data := os.read(ours, 65536):
                shown += data
    os.close(ours)
    return shown.decode()


def is_harmless(text):
    return not any(part in text for part in ("\x1b]", "\x07", "\x9b", "\u202e"))


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "read nasty-1",
        "read nasty-1 --json",
        "export --to json",
        "sync --dry-run",
        f"list x{NASTY}",
        f"list --x{NASTY}",
        f"x{NASTY}",
    ],
)
def test_control_characters_never_reach_a_terminal(repo, command):
    repo.load(record_json(id="nasty-1", key=f"k{NASTY}", kind=NASTY, body=f"Text {NASTY}"))
    repo.mem("target", "add", "AGENTS.md")
    repo.write(f"More {NASTY}")
    shown = on_a_terminal(repo, *command.split(" "))
    assert "title" in shown
    assert is_harmless(shown)


def test_the_librarys_log_is_harmless(repo, caplog):
    repo.put({f".mem/records/{NASTY}.md": "no record"})
    memcli.Store.open(repo.path).close()
    assert "title" in caplog.text
    assert is_harmless(caplog.text)


def test_completion_offers_nothing_that_a_shell_would_run(repo):
    repo.load(
        *(record_json(id=f"id-{at}", key=key) for at, key in enumerate(["k-1", "k);id;(", f"k{NASTY}"]))
    )
    environment = {"_MEM_COMPLETE": "complete_bash", "COMP_WORDS": "mem read k", "COMP_CWORD": "2"}
    assert repo.spawn(env=environment).out.split() == ["k-1"]


@pytest.mark.parametrize("name", ["config.toml", "records", "archived", "allowed", "sources"])
def test_no_symlink_in_the_store_is_followed(repo, folder, name):
    folder.put({"file": "format = 1\n"})
    link = repo / ".mem" / name
    link.parent.mkdir(exist_ok=True)
    if link.exists():
        link.rename(repo / "aside")
    link.symlink_to(folder / "file" if "." in name else folder.path)
    assert "is a symlink" in repo.put({"AGENTS.md": "Text\n"}).mem("import", code=2).err
    assert tree(folder.path) == {"file": b"format = 1\n"}


def test_a_committed_journal_deletes_no_file(repo, folder):
    repo.write("Some text", "--key", "k")
    repo.keys()
    victim = os.fsencode(folder.put({"file": "Keep me"}) / "file")
    magic = bytes.fromhex("d9d505f920a163d7")
    header = (magic + struct.pack(">5I", 0, 0, 0, 512, 4096)).ljust(512, b"\0")
    ending = struct.pack(">I", 262145) + victim + struct.pack(">2I", len(victim), sum(victim)) + magic
    repo.put({".mem/local/index.sqlite-journal": header + ending})
    assert repo.keys() == ["k"]
    assert folder.text("file") == "Keep me"


def test_a_committed_local_folder_is_not_obeyed(repo):
    repo.load(record_json(attributes={"mem.ttl": "1d"}, lifecycle={"extended_by": "read"}))
    (repo / ".mem/local").mkdir()
    with contextlib.closing(sqlite3.connect(repo / ".mem/local/index.sqlite")) as db:
        endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)"
        db.execute(f"CREATE VIEW meta AS {endless} SELECT x AS name, x AS value FROM n")
    bad_time = json.dumps({"operation": "read", "ids": ["record-1"], "time": "soon"})
    files = {"reads.jsonl": f"{'[' * 5000}\n{bad_time}", "exported.json": "[" * 5000, "tmp/a/b": ""}
    repo.put({f".mem/local/{name}": text for name, text in files.items()})
    repo.write("More", "--key", "more")
    repo.mem("sync")
    assert repo.keys() == ["a-key", "more"]


@pytest.mark.parametrize("path", ["../plain/AGENTS.md", "link/AGENTS.md", ".git/hooks/AGENTS.md"])
def test_config_and_sources_name_no_file_outside(repo, folder, path):
    folder.put({"AGENTS.md": "Outside\n"})
    (repo / "link").symlink_to(folder.path)
    repo.load(record_json(attributes={"mem.origin": "agents-md", "mem.thread": path, "mem.base": "0"}))
    source = json.dumps({"format": "agents-md", "path": path})
    repo.put({".mem/sources/a.json": source, ".mem/config.toml": f'[sync]\nadd = ["{path}"]\n'})
    repo.mem("sync", code=1)
    repo.mem("export", "--to", "agents-md", "--out", ".", "--force", "--all", code=1)
    assert tree(folder.path) == {"AGENTS.md": b"Outside\n"}
    assert not (repo / ".git/hooks/AGENTS.md").exists()
    assert [record["body"] for record in repo.records("--all")] == ["Some text.\n"]


def test_exported_links_cannot_be_chained_to_lead_outside(repo):
    links = {"d/e/AGENTS.md": "..", "AGENTS.md": "d/e/AGENTS.md/../../x"}
    for at, (path, link) in enumerate(links.items()):
        repo.put({f".mem/sources/{at}.json": json.dumps({"format": "agents-md", "path": path, "link": link})})
    assert "only at its start" in repo.mem("export", "--to", "agents-md", "--out", ".", code=1).err
    assert tree(repo.path) == {}


ALIASES = ", ".join(f"&a{at} {'[' * 20}{f'*a{at - 1}' * bool(at)}{']' * 20}" for at in range(25))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".mem/config.toml", "a." * 50 + "a = 1", "nested more than 32"),
        (".mem/config.toml", "#" * (limits.CONFIG_BYTES + 1), "larger than 1 MiB"),
        (".mem/records/" + "a/" * 102 + "a.md", "", "nested more than 100"),
        (".mem/records/a.md", f"---\nkey: [{ALIASES}]\n---\n", "nested more than 32"),
        ("AGENTS.md", "# a\n" + "> # a\nb\n" * 1000, "too many quotes"),
    ],
    ids=["dotted name", "config size", "folders", "aliases", "quotes"],
)
def test_input_beyond_a_limit_is_refused(repo, name, text, cause):
    assert cause in repo.put({"CLAUDE.md": "Text\n", name: text}).mem("import", code=None).err


def test_standard_input_is_refused_and_not_cut(repo):
    data = ("a" * (limits.RECORD_BYTES // 2)).encode("utf-32")
    assert "larger than 8 MiB" in repo.mem("write", "-", stdin=data, code=2).err


def test_a_blob_beyond_the_limit_is_not_read(repo, monkeypatch):
    repo.write("Long " * 500, "--key", "k")
    repo.commit()
    repo.record_file("k").unlink()
    monkeypatch.setattr(limits, "INPUT_FILE_BYTES", 2000)
    assert "a file in git is larger" in repo.mem("diff", "HEAD", code=2).err


def test_ignore_rules_outside_git_agree_with_git(folder):
    rules = [
        "*.log",
        "!keep.log",
        "/top",
        "build/",
        "a/**/z",
        "d/**",
        "!d/in",
        r"\#x",
        r"s\*",
        "[^k]q",
        "# c",
    ]
    names = "x.log keep.log top a/top build/f a/build a/z a/b/c/z d/in d/out #x s* st kq jq a/x.log".split()  # noqa: SIM905
    folder.put({".gitignore": "\n".join([*rules, "*a" * 30 + "b"]), "a/.gitignore": "!x.log"})
    folder.put(dict.fromkeys([*names, "a" * 100], ""))
    ours = list_files(folder.path)
    folder.git("init", "-q")
    assert ours == list_files(folder.path)


@pytest.mark.parametrize("context", [0, 3])
@pytest.mark.parametrize(
    "after", ["", "abcdefghijklmno", "Xabcdefghijklmn", "aXcdefghijklYno", "abXdeYghijklmnoZ"]
)
def test_a_diff_reads_like_difflibs(after, context):
    before = "abcdefghijklmno"
    wanted = difflib.unified_diff(list(before), list(after), "a", "b", lineterm="", n=context)
    assert difference("\n".join(before), "\n".join(after), ("a", "b"), context) == list(wanted)
