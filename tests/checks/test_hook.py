"""The hook, under real `git commit`."""

import os
import shutil
import sys

import pytest
from support import Repo, tree

from memcli.record.yaml_read import load_yaml

BROKEN = {".mem/records/broken.md": "no header\n"}
HOOK = ".git/hooks/pre-commit"
EARLIER_HOOKS = {
    "sh": '#!/bin/sh -eu\nbasename "$0" > ran\ntest ! -e refuse\nexit',
    "bash": "#!/usr/bin/env bash\nset -e\necho pre-commit > ran\nexec test ! -e refuse\n",
    "no shebang": "echo pre-commit > ran\ntest ! -e refuse\n",
    "python": f"#!{sys.executable}\nimport os\nopen('ran', 'w').write('pre-commit\\n')\n"
    "raise SystemExit(os.path.exists('refuse'))\n",
}


def attempt(repo, *arguments):
    return repo.git("commit", "-m", "Try", *arguments, check=False)


def attempt_all(repo):
    repo.git("add", "-A")
    return attempt(repo, "--allow-empty")


def put_program(repo, name, text):
    repo.put({name: text})
    (repo / name).chmod(0o755)


@pytest.fixture
def hooked(repo):
    repo.write("Start Postgres first", "--key", "postgres")
    repo.put({"app.py": "1\n"}).commit()
    repo.mem("hook", "install")
    return repo


def test_an_invalid_record_blocks_and_a_valid_one_passes_in_silence(hooked):
    hooked.write("Another")
    done = attempt_all(hooked)
    assert (done.returncode, done.stderr) == (0, "")
    done = attempt_all(hooked.put(BROKEN))
    assert done.returncode == 1 and ".mem/records/broken.md:1: the file does not start" in done.stderr


@pytest.mark.parametrize("how", ["-a", ".mem"])
def test_it_reads_the_index_that_git_made_for_this_commit(hooked, how):
    hooked.record_file("postgres").write_text("broken")
    assert attempt(hooked, how).returncode == 1
    hooked.git("add", "-A")
    assert attempt(hooked.put({"app.py": "2\n"}), "app.py").returncode == 0


def test_new_files_left_out_are_a_notice_even_if_strict(hooked):
    hooked.write("Forgotten", "--key", "forgotten")
    done = attempt(hooked.put({"app.py": "2\n"}), "-a")
    assert done.returncode == 0 and "notice: .mem/records/forgotten." in done.stderr
    assert hooked.json("hook", "install", "--strict")["changed"]
    done = attempt(hooked.put({"app.py": "3\n"}), "-a")
    assert done.returncode == 0 and "notice: .mem/records/forgotten." in done.stderr
    assert hooked.text(HOOK).count("# mem: begin") == 1


@pytest.mark.parametrize("language", [*EARLIER_HOOKS, "symlink"])
def test_an_earlier_hook_still_runs_and_comes_back_whole(repo, language):
    if language == "symlink":
        put_program(repo, "scripts/hook", EARLIER_HOOKS["bash"])
        (repo / HOOK).symlink_to("../../scripts/hook")
    else:
        put_program(repo, HOOK, EARLIER_HOOKS[language])
    before = tree(repo / ".git/hooks"), tree(repo / "scripts")
    assert [repo.json("hook", "install")["changed"] for _ in range(2)] == [True, False]
    assert attempt_all(repo).returncode == 0 and repo.text("ran") == "pre-commit\n"
    assert attempt_all(repo.put({"refuse": ""})).returncode == 1
    (repo / "refuse").unlink()
    assert "broken.md" in attempt_all(repo.put(BROKEN)).stderr
    assert [repo.json("hook", "uninstall")["changed"] for _ in range(2)] == [True, False]
    assert (tree(repo / ".git/hooks"), tree(repo / "scripts")) == before and os.access(repo / HOOK, os.X_OK)


def test_a_disabled_hook_stays_disabled(repo):
    repo.put({HOOK: "#!/bin/sh\nexit 1\n"}).mem("hook", "install")
    assert attempt_all(repo).returncode == 0
    repo.mem("hook", "uninstall")
    assert repo.text(HOOK) == "#!/bin/sh\nexit 1\n" and not os.access(repo / HOOK, os.X_OK)


def test_uninstall_leaves_no_trace_but_keeps_later_edits(repo):
    before = tree(repo / ".git", skip=())
    repo.mem("hook", "install")
    repo.mem("hook", "uninstall")
    assert tree(repo / ".git", skip=()) == before
    repo.mem("hook", "install")
    repo.put({HOOK: repo.text(HOOK) + "touch ran\n"}).mem("hook", "uninstall")
    assert attempt_all(repo.put(BROKEN)).returncode == 0 and (repo / "ran").exists()


def test_a_worktree_is_judged_by_its_own_files(hooked):
    hooked.git("worktree", "add", "-q", "../other")
    other = Repo(hooked.path.parent / "other")
    assert other.json("hook", "install") == {"path": str(hooked / HOOK), "changed": False}
    file = other.record_file("postgres")
    good = file.read_bytes()
    file.write_text("broken")
    other.git("add", "-A")
    file.write_bytes(good)
    assert "does not start with" in attempt(other).stderr
    assert attempt_all(hooked).returncode == 0


def test_a_shared_hook_never_blocks_a_teammate_without_our_mem(repo, folder, monkeypatch, request):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.put({"src/app.py": ""}).mem("hook", "install", cwd="src")
    repo.commit()
    teammate = repo.clone("teammate")
    teammate.git("config", "core.hooksPath", ".githooks")
    for program in ("git", "dirname"):
        (folder / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(folder.path))
    done = attempt_all(teammate.put(BROKEN))
    assert (done.returncode, done.stderr) == (0, "")
    put_program(folder, "mem", "#!/bin/sh\necho mem 1.0; : > stranger-ran; exit 1\n")
    put_program(folder, "memcli", "#!/bin/sh\necho a memcached client; exit 1\n")
    assert attempt_all(teammate).returncode == 0 and not (teammate / "stranger-ran").exists()
    assert attempt_all(repo.put(BROKEN)).returncode == 1, "the clone that installed it needs no PATH"
    request.getfixturevalue("mem_on_path")
    assert attempt_all(teammate.put({".mem/records/broken.md": "still\n"})).returncode == 1


def test_a_branch_with_no_store_commits_freely(hooked):
    hooked.git("switch", "-q", "--orphan", "pages")
    assert not (hooked / ".mem").exists()
    done = attempt_all(hooked.put({"AGENTS.md": "# Pages\n"}))
    assert (done.returncode, done.stderr) == (0, "")


def test_a_store_in_a_subfolder_is_checked_from_the_top(repo):
    (repo / "app").mkdir()
    (repo / ".mem").rename(repo / "app/.mem")
    repo.mem("hook", "install", cwd="app")
    assert "error: app/.mem/records/x.md:1" in attempt_all(repo.put({"app/.mem/records/x.md": "x"})).stderr


def test_install_names_what_stops_it(repo, folder):
    folder.mem("init", "--no-model")
    assert "not in a git repo" in folder.mem("hook", "install", code=2).err
    repo.put({HOOK: "one", f"{HOOK}.before-mem": "two"})
    assert "pre-commit.before-mem exists" in repo.mem("hook", "install", code=1).err
    repo.git("config", "core.hooksPath", "/dev/null")
    assert "core.hooksPath" in repo.mem("hook", "install", code=2).err


def hook_finding(repo):
    [finding] = [one for one in repo.json("doctor", code=None) if one["part"] == "git hook"]
    return finding


@pytest.mark.parametrize(
    ("script", "link"),
    [
        ("scripts/hooks", "../../scripts/hooks"),
        (".git/hooks/hooks", "hooks"),
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        '#!/bin/sh\ncase "$(basename "$0")" in pre-commit) echo team says no >&2; exit 1 ;; esac\n',
        '#!/bin/sh\nfor part in "$0".d/*; do "$part" || exit; done\n',
        '#!/bin/sh\nexec "$(dirname "$0")/../../.git/hooks/pre-commit.d/lint"\n',
    ],
)
def test_a_linked_hook_keeps_its_name_and_its_neighbours(repo, script, link, text):
    put_program(repo, script, text)
    put_program(repo, f"{HOOK}.d/lint", "#!/bin/sh\necho team says no >&2; exit 1\n")
    (repo / HOOK).symlink_to(link)
    done = attempt_all(repo.adopt())
    assert (done.returncode, done.stderr) == (1, "team says no\n")
    assert not list((repo / ".git").glob("hooks.*")) and (repo / f"{HOOK}.d/lint").exists()


@pytest.mark.parametrize("own_hook", [{}, {"hooks/pre-commit": "#!/bin/sh\necho mine >&2\n"}])
def test_in_a_global_hooks_folder_each_repo_has_its_own_check(tmp_path, isolated, own_hook, mem_on_path):
    home = Repo(isolated)
    for name, text in own_hook.items():
        put_program(home, name, text)
    home.git("config", "--global", "core.hooksPath", home / "hooks")
    first, second, bystander = (Repo.create(tmp_path / name) for name in ("first", "second", "bystander"))
    assert str(home / "hooks/pre-commit") in first.mem("adopt", "--no-model", code=1).err
    first.adopt().mem("hook", "install", "--strict")
    second.adopt()
    assert home.text("hooks/pre-commit").count("--strict") == 1
    assert attempt_all(bystander.put(BROKEN)).returncode == 0
    first.mem("eject")
    assert hook_finding(second)["state"] == "ok"
    assert attempt_all(first.put(BROKEN)).returncode == 0 and attempt_all(second.put(BROKEN)).returncode == 1
    second.mem("hook", "uninstall")
    assert list(tree(home / "hooks").values()) == [text.encode() for text in own_hook.values()]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda repo: (repo / HOOK).chmod(0o644), "not executable"),
        (lambda repo: repo.put({HOOK: "#!/bin/sh\n"}), "does not run the check"),
        (lambda repo: repo.replace(HOOK, "\n", "\nexit 0\n"), "ends before it reaches"),
        (lambda repo: repo.git("config", "core.hooksPath", "elsewhere"), "elsewhere/pre-commit"),
        (lambda repo: repo.git("config", "mem.program", "/gone/memcli"), "finds no mem"),
    ],
)
def test_doctor_proves_that_the_hook_would_run(repo, harm, cause, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    put_program(repo, HOOK, EARLIER_HOOKS["sh"])
    assert hook_finding(repo)["state"] == "notice"
    assert hook_finding(repo.adopt())["state"] == "ok" and not (repo / "ran").exists()
    harm(repo)
    finding = hook_finding(repo)
    assert finding["state"] == "error" and cause in finding["message"]


@pytest.mark.parametrize(
    "config",
    [
        "",
        "# Ours\r\npre-push:\r\n  jobs:\r\n    - run: make\r\n",
        "pre-commit: # fast ones\n    jobs:\n    - run: make\npre-push:\n    commands:\n        a: {run: b}\n",
        "pre-commit:\n  commands:\n\n    # style\n    lint:\n      run: make\n",
    ],
)
def test_a_lefthook_config_comes_back_whole(repo, config):
    repo.put({"lefthook.yml": config})
    assert [repo.json("hook", "install")["changed"] for _ in range(2)] == [True, False]
    assert "--staged" in load_yaml(repo.text("lefthook.yml"))["pre-commit"]["commands"]["mem"]["run"]
    repo.mem("hook", "uninstall")
    assert repo.text("lefthook.yml") == config


def test_a_lefthook_command_added_beside_ours_stays(repo):
    repo.put({"lefthook.yml": ""}).mem("hook", "install")
    theirs = "    lint:\n      run: make\n"
    repo.put({"lefthook.yml": repo.text("lefthook.yml") + theirs}).mem("hook", "uninstall")
    assert repo.text("lefthook.yml") == "pre-commit:\n  commands:\n" + theirs


@pytest.mark.parametrize(
    "files", [{"lefthook.json": "{}\n"}, {"lefthook.yml": "pre-commit: {commands: {a: {run: b}}}\n"}]
)
def test_a_lefthook_config_that_cannot_be_edited_is_left_alone(repo, files):
    assert "memcli check --staged" in repo.put(files).mem("hook", "install", code=1).err
    assert tree(repo.path) == {name: text.encode() for name, text in files.items()}
