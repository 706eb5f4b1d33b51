"""`mem stale`, the hook's notice, and the mark on a recalled memory."""

import json
import shutil

import pytest
from support import Repo, tree

from memcli.disk import git

FILES = {
    "scripts/logs.sh": "tail the logs\n",
    "docs/deploy.md": "how to deploy\n",
    "docs/Run book.md": "what to do at night\n",
    "web/(shop)/[id]/page.tsx": "a page\n",
    "lib/jobs/queue.py": "a queue\n",
    "lib/jobs/worker.py": "a worker\n",
}


@pytest.fixture
def shop(folder):
    """A repo with no store."""
    folder.git("init", "-q")
    folder.put(FILES).commit()
    return folder


def stale(repo, *options, **more):
    run = repo.mem("stale", "--json", *options, code=None, **more)
    assert run.code == bool(run.json), run.err
    return [(one["path"], one["line"], one["reference"], one["moved_to"]) for one in run.json]


def named(repo):
    return [reference for _, _, reference, _ in stale(repo)]


def move(repo, old, new):
    (repo / new).parent.mkdir(parents=True, exist_ok=True)
    repo.git("mv", old, new)


def test_what_was_deleted_or_renamed_is_named_and_what_never_was_is_not(shop):
    shop.put(
        {"AGENTS.md": "# Shop\n\nRun `./scripts/logs.sh`.\nSee docs/deploy.md, not src/example.ts.\n"}
    ).commit()
    assert stale(shop) == []
    shop.git("rm", "-q", "scripts/logs.sh")
    move(shop, "docs/deploy.md", "docs/ship.md")
    expected = [
        ("AGENTS.md", 3, "./scripts/logs.sh", None),
        ("AGENTS.md", 4, "docs/deploy.md", "docs/ship.md"),
    ]
    assert stale(shop) == expected, "before the commit"
    shop.commit()
    assert stale(shop) == stale(shop, cwd="lib") == expected and shop.dirty() == []
    move(shop, "docs/ship.md", "guide/ship.md")
    shop.commit()
    assert "AGENTS.md:4: docs/deploy.md has moved to guide/ship.md\n" in shop.mem("stale", code=1).out
    shop.mem("init", "--no-model")
    shop.commit()
    problems = shop.json("check")["problems"]
    assert [(one["line"], one["notice"], one["code"]) for one in problems] == [
        (line, True, "stale-reference") for line in (3, 4)
    ]
    assert "guide/ship.md" in problems[1]["message"]


@pytest.mark.parametrize(
    "encoding, end", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_fix_keeps_each_spelling_and_every_other_byte(shop, encoding, end):
    lines = {
        "Café: [docs/deploy.md](../../docs/deploy.md#steps)": "Café: [guide/ship.md](../../guide/ship.md#steps)",
        "@docs/deploy.md and `/docs/deploy.md:12`.": "@guide/ship.md and `/guide/ship.md:12`.",
        "[a](<docs/Run book.md>) [b](docs/Run%20book.md)": "[a](<guide/At night.md>) [b](guide/At%20night.md)",
        "`docs/Run book.md`": "`guide/At night.md`",
        "[ref]: ./docs/deploy.md": "[ref]: ./guide/ship.md",
        "In web/(shop)/[id]/page.tsx.": "In site/(shop)/[id]/page.tsx.",
        "All of lib/jobs/**/*.py": "All of lib/tasks/**/*.py",
        "Start at `jobs/queue.py`": "Start at `tasks/queue.py`",
        "https://example.com/docs/deploy.md $HOME/docs/deploy.md": None,
    }
    path = "docs/solutions/a.md"
    shop.put({path: end.join(lines).encode(encoding)}).commit()
    for old, new in [
        ("docs/deploy.md", "guide/ship.md"),
        ("docs/Run book.md", "guide/At night.md"),
        ("web", "site"),
    ]:
        move(shop, old, new)
    move(shop, "lib/jobs", "lib/tasks")
    shop.commit()
    assert [line for _, line, _, _ in stale(shop)] == [1, 2, 3, 4, 5, 6, 7, 8]
    preview = shop.mem("stale", "--fix", code=1)
    assert "+[ref]: ./guide/ship.md" in preview.err and "--yes" in preview.err and shop.dirty() == []
    assert stale(shop, "--fix", "--yes") == []
    assert (shop / path).read_bytes() == end.join(new or old for old, new in lines.items()).encode(encoding)


def test_targets_and_scripts(shop):
    def package(*scripts, **more):
        return json.dumps({"scripts": dict.fromkeys(scripts, "true"), **more})

    gone = [
        "make seed",
        "just fmt",
        "npm run lint",
        "pnpm lint",
        "make -C api migrate",
        "make serve",
        "make db-up",
    ]
    kept = ["make test", "make test-unit", "make docs", "make never", "pnpm tsc", "yarn install", "just f"]
    text = "\n".join(f"- `{command}`" for command in [*gone[:5], *kept])
    text += "\n```sh\ncd api\nmake serve  # and make seed data\n```\nThen make db-up. We make seed cake.\n"
    shop.put(
        {
            "AGENTS.md": text,
            "justfile": "fmt:\n  x\nf:\n  x\n",
            "package.json": package("lint", "tsc", "install"),
        }
    )
    shop.put(
        {"Makefile": "seed test test-unit docs db-up:\n\tx\n", "api/Makefile": "migrate serve:\n\tx\n"}
    ).commit()
    shop.put(
        {
            "Makefile": "seed := 1\ntest:\n\tx\ntest-%:\n\tx\n",
            "mk/docs.mk": "docs:\n",
            "api/Makefile": "all:\n",
        }
    )
    shop.put({"web/Makefile": "migrate:\n", "justfile": "alias f := format\nformat *paths='.':\n  x\n"})
    shop.put({"package.json": package("check", devDependencies={"tsc": "1"})}).commit()
    assert named(shop) == gone
    assert "`make serve` is no longer in api/Makefile" in shop.mem("stale", code=1).out


def test_what_is_right_as_it_stands_is_not_reported(shop, calendar):
    calendar.go_to(400)
    shop.put(
        {".env": "A=1\n", "src/index.ts": "old\n", "pkg/src/index.ts": "other\n", "old/lerna.json": "{}"}
    ).commit()
    shop.git("rm", "-rq", "old")
    shop.commit()
    calendar.go_to(600)
    text = (
        "Fill in `.env`. Each package has src/index.ts. Their repo has old/lerna.json.\n"
        "`scripts/logs.sh` was removed.\ndocs/deploy.md is now docs/ship.md.\n\n"
        "Files deleted:\n\n- lib/jobs/queue.py\n\nFiles changed:\n\n- lib/jobs/worker.py: removed a loop\n"
    )
    shop.git("rm", "-rq", ".env", "src", "scripts", "lib")
    move(shop, "docs/deploy.md", "docs/ship.md")
    shop.put(
        {
            "AGENTS.md": text,
            ".gitignore": ".env\n",
            "examples/AGENTS.md": "scripts/logs.sh",
            "README.md": text,
        }
    )
    shop.commit()
    assert named(shop) == ["lib/jobs/worker.py"]


def test_each_kind_of_file_is_checked_once(shop):
    paths = [".claude/skills/a/SKILL.md", ".cursor/rules/a.mdc", ".jules/bolt.md", ".learnings/ERRORS.md"]
    paths += ["docs/solutions/x/a.md", "lib/AGENTS.md", "tasks/lessons.md"]
    shop.put(dict.fromkeys(paths, "Run scripts/logs.sh\n") | {".jules/binary.md": b"\xff\0\1"})
    (shop / "CLAUDE.md").symlink_to("lib/AGENTS.md")
    (shop / "scripts/logs.sh").unlink()
    assert [path for path, *_ in stale(shop)] == paths
    assert ".jules/binary.md: not checked" in shop.mem("stale", code=1).err


def test_dismissals_from_two_branches_merge_and_need_no_store(shop):
    shop.put({"AGENTS.md": "scripts/logs.sh\ndocs/deploy.md\n", "GEMINI.md": "docs/deploy.md\n"})
    shop.git("rm", "-rq", "scripts", "docs")
    shop.commit()
    for branch, what in [("one", "scripts/logs.sh"), ("two", "AGENTS.md:2")]:
        shop.git("switch", "-qc", branch, "main")
        assert len(stale(shop, "--dismiss", what)) == 2
        shop.commit()
    shop.git("merge", "-q", "one")
    assert stale(shop.clone("teammate")) == [("GEMINI.md", 1, "docs/deploy.md", None)]
    assert "no finding is about 'nope'" in shop.mem("stale", "--dismiss", "nope", code=1).err


def test_clones_that_lack_history_or_files(shop, tmp_path):
    shop.put({"AGENTS.md": "scripts/logs.sh, lib/jobs/queue.py and docs/deploy.md\n"}).git(
        "rm", "-rq", "scripts"
    )
    move(shop, "docs/deploy.md", "docs/ship.md")
    shop.commit()
    shallow = shop.clone("shallow", "--depth=1")
    run = shallow.mem("stale", "--json")
    assert run.json == [] and "shallow" in run.err and "2 (docs/deploy.md, scripts/logs.sh)" in run.err
    shop.git("config", "uploadpack.allowFilter", "true")
    sparse = shop.clone("sparse", "--sparse", "--filter=blob:none")
    before = tree(sparse / ".git/objects", skip=())
    assert stale(sparse)[0][2:] == ("scripts/logs.sh", None)
    assert "lib/jobs/queue.py" not in named(sparse) and tree(sparse / ".git/objects", skip=()) == before
    (tmp_path / "no-git").mkdir()
    assert "not in a git repo" in Repo(tmp_path / "no-git").mem("stale", code=2).err


def test_a_memory_is_reported_once_and_mended_on_the_log(adopted):
    adopted.put(FILES)
    adopted.write("Before a release,\nread docs/deploy.md", "--key", "release")
    adopted.write("We wrote docs/deploy.md", "--kind", "event")
    adopted.write("We keep the steps in docs/deploy.md", "--key", "steps", "--kind", "decision")
    adopted.mem("sync")
    move(adopted.put({"x": adopted.commit()}), "docs/deploy.md", "docs/ship.md")
    adopted.commit()
    (path, line, *_), decision = stale(adopted)
    assert adopted.text(path).split("\n")[line - 1] == "read docs/deploy.md"
    assert stale(adopted, "--fix", "--yes") == [decision] and stale(adopted, "--dismiss", "steps") == []
    assert (
        adopted.read("release")["version"] == 2 and adopted.json("audit", "verify")["verdict"] == "verified"
    )
    adopted.settle()
    assert "read docs/ship.md" in adopted.text("AGENTS.md") and adopted.json("status")["stale"] == []


def test_the_hook_gives_a_notice_for_this_commit_and_never_blocks(repo):
    repo.put(FILES | {"Makefile": "seed:\n", "AGENTS.md": "Run `make seed` and scripts/logs.sh\n"})
    repo.write("Read docs/deploy.md first", "--key", "deploy")
    repo.commit()
    repo.mem("hook", "install", "--strict")
    move(repo, "docs/deploy.md", "docs/ship.md")
    done = repo.git("commit", "-m", "Move", check=False)
    assert done.returncode == 0 and "docs/deploy.md has moved to docs/ship.md (deploy)" in done.stderr
    (repo / "scripts/logs.sh").unlink()
    done = repo.put({"Makefile": "all:\n"}).git("commit", "-m", "Drop", "Makefile", check=False)
    assert done.returncode == 0
    assert done.stderr == "notice: AGENTS.md:1: `make seed` is no longer in Makefile; see `mem stale`\n"


@pytest.mark.parametrize("was_checked", [False, True])
def test_search_marks_a_memory_without_reading_the_history(repo, monkeypatch, was_checked):
    def marked():
        asked.clear()
        keys = sorted(hit["record"]["key"] for hit in repo.json("search", "zebra") if hit["stale"])
        assert not any("--name-status" in command and "log" in command for command in asked)
        return keys

    asked, ask = [], git.ask
    monkeypatch.setattr(
        git, "ask", lambda folder, *words, **more: asked.append(words) or ask(folder, *words, **more)
    )
    repo.put(FILES | {"Makefile": "seed:\n"}).commit()
    for key, text in {"logs": "scripts/logs.sh", "seed": "`make seed`", "never": "a/b.py"}.items():
        repo.write(f"Zebra {key}: run {text}", "--key", key, "--force")
    if was_checked:
        repo.mem("check")
    assert marked() == []
    shutil.rmtree(repo / "scripts")
    repo.put({"Makefile": "all:\n"}).commit()
    assert marked() == marked() == ["logs", "seed"] and repo.dirty() == []
    assert not any("diff" in command for command in asked), "the second search compares nothing"
    repo.mem("stale", "--dismiss", "seed", code=1)
    assert marked() == ["logs"]
    repo.put(FILES)
    assert marked() == []


def test_the_kept_history_follows_the_branch_and_survives_damage(repo):
    repo.put(
        {"AGENTS.md": "See a/one.py, a/two.py and `make x`\n", "a/one.py": "1", "Makefile": "all:\n"}
    ).commit()
    assert named(repo) == []
    repo.git("switch", "-qc", "side")
    repo.put({"a/two.py": "2", "Makefile": "x:\n"}).commit()
    shutil.rmtree(repo / "a")
    repo.put({"Makefile": "all:\n"}).commit()
    assert named(repo) == ["a/one.py", "a/two.py", "make x"]
    repo.replace(repo.state / "past-paths.cache", "two.py", "owt.py")
    assert named(repo) == ["a/one.py", "a/two.py", "make x"]
    repo.git("switch", "-q", "main")
    assert named(repo) == []
