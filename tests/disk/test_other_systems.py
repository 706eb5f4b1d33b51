"""What Windows and macOS do differently, as far as it can be brought about on any system."""

import ntpath
import os

import pytest

from memcli.disk import files
from memcli.errors import BadInput
from memcli.record import portable_paths
from memcli.record.times import instant


def windows_clone(repo):
    """Git's defaults there: CRLF, and a plain file for each symlink."""
    return repo.clone("windows", "-c", "core.autocrlf=true", "-c", "core.symlinks=false")


def link_claude_md(repo):
    repo.put({"target": "AGENTS.md"})
    blob = repo.git("hash-object", "-w", "target")
    (repo / "target").unlink()
    repo.git("update-index", "--add", "--cacheinfo", f"120000,{blob},CLAUDE.md")
    repo.git("commit", "-q", "-m", "Link")


def test_a_symlink_that_git_checked_out_as_a_file_stays_a_link(repo):
    repo.put({"AGENTS.md": "# Shop\n\nRun pnpm build.\n"}).commit()
    link_claude_md(repo)
    clone = windows_clone(repo).adopt()
    clone.mem("pin", clone.write("Start Postgres before the tests")["key"])
    clone.settle()
    assert clone.text("CLAUDE.md") == "AGENTS.md"
    assert "Start Postgres before the tests" in clone.text("AGENTS.md")
    assert clone.text("AGENTS.md").count("\n") == clone.text("AGENTS.md").count("\r\n")
    assert "AGENTS.md" not in [record["body"].strip() for record in clone.records()]
    clone.git("add", "-A")
    clone.mem("check", "--staged")


def test_a_plain_file_that_names_another_is_no_link(repo):
    repo.put({"AGENTS.md": "Run pnpm build.\n", "CLAUDE.md": "AGENTS.md"}).commit()
    repo.mem("import", ".")
    assert "AGENTS.md" in [record["body"].strip() for record in repo.records()]


def refusing(monkeypatch, name, times):
    """As Windows does while another process has the file open."""
    real, refusals = getattr(os, name), iter(range(times))

    def call(*arguments):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return real(*arguments)

    monkeypatch.setattr(files, "_IS_WINDOWS", True)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    monkeypatch.setattr(os, name, call)


def test_a_write_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    refusing(monkeypatch, "replace", 3)
    files.write_file(tmp_path / "a.md", b"new")
    assert (tmp_path / "a.md").read_bytes() == b"new"


def test_a_file_that_stays_open_is_left_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "a.md").write_bytes(b"old")
    refusing(monkeypatch, "replace", 4)
    with pytest.raises(PermissionError):
        files.write_file(tmp_path / "a.md", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_an_open_index_is_emptied_where_it_cannot_be_deleted(tmp_path, monkeypatch):
    (tmp_path / "index.sqlite").write_bytes(b"erased text")
    refusing(monkeypatch, "unlink", 1)
    files.destroy(tmp_path / "index.sqlite")
    assert (tmp_path / "index.sqlite").read_bytes() == b""


@pytest.mark.parametrize("path", ["docs/nul.md", "AGENTS.md:stream", "rules./a.md"])
def test_no_device_or_stream_is_written_on_windows(tmp_path, monkeypatch, path):
    monkeypatch.setattr(files, "_IS_WINDOWS", True)
    with pytest.raises(BadInput, match="Windows allows no file"):
        files.inside(tmp_path, path)


def test_paths_and_commands_of_windows(monkeypatch):
    monkeypatch.setattr(portable_paths, "os", type("Windows", (), {"sep": "\\", "path": ntpath}))
    assert portable_paths.relative(r"C:\shop\src\a.py", r"c:\Shop") == "src/a.py"
    assert portable_paths.relative(r"D:\notes\a.md", r"C:\shop") == "D:/notes/a.md"
    command = r'"C:\Program Files\Editor\edit.exe" --wait C:\a#b'
    assert portable_paths.command_words(command) == [r"C:\Program Files\Editor\edit.exe", "--wait", r"C:\a#b"]


def test_instants_before_1970_and_after_3000():
    assert (instant(-86_400.5), instant(4e10)) == ("1969-12-30T23:59:59.500Z", "3237-07-19T23:06:40Z")
