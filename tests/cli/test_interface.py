import os
import pty
import re
import subprocess
import sys

import generate
import pytest
import typer
from support import MEM, PROJECT

import memcli
from memcli.cli.app import build


@pytest.mark.parametrize(
    ("name", "command"),
    list(generate.commands(typer.main.get_command(build([])))),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_command_has_an_example_json_and_a_place_in_the_docs(repo, name, command):
    assert "Example:" in repo.mem(*name.split(), "--help").out
    assert name == "mcp" or any("--json" in parameter.opts for parameter in command.params)
    assert any(
        f"mem {name}" in page.read_text()
        for page in [PROJECT / "README.md", *(PROJECT / "docs").rglob("*.md")]
        if page != generate.PAGE
    )


def test_version(repo):
    assert repo.spawn("--version").out == f"mem {memcli.__version__}\n"


def test_a_mistyped_key_or_command_gets_a_suggestion(repo):
    repo.write("text", "--key", "tests-need-postgres")
    assert "Did you mean 'tests-need-postgres'?" in repo.mem("read", "test-need-postgress", code=1).err
    assert "search" in repo.mem("serach", code=2).err


def test_the_shell_completes_keys(repo):
    repo.write("text", "--key", "tests-need-postgres")
    asked = {"_MEM_COMPLETE": "complete_bash", "COMP_WORDS": "mem read tes", "COMP_CWORD": "2"}
    assert repo.spawn(env=asked).out.split() == ["tests-need-postgres"]


def test_a_terminal_gets_a_table_and_a_pipe_gets_lines(repo):
    repo.write("Use list[str] and [bold]no \x1b[31mcolour", "--key", "k")
    assert repo.mem("list").out.startswith("k\tlesson\t")
    ours, theirs = pty.openpty()
    subprocess.run(
        [MEM, "list"], cwd=repo.path, stdout=theirs, check=True, env=os.environ | {"COLUMNS": "120"}
    )
    shown = os.read(ours, 10_000).decode()
    assert "kind" in shown and "Use list[str] and [bold]no \\x1b[31mcolour" in shown


@pytest.mark.parametrize("command", [["read", "k"], ["search", "text", "--json"]])
def test_reading_loads_no_heavy_library(repo, command):
    repo.write("text", "--key", "k")
    for _ in range(2):
        arguments = [sys.executable, "-X", "importtime", "-m", "memcli", *command]
        log = subprocess.run(arguments, cwd=repo.path, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert not loaded & {
        "rich",
        "git",
        "jsonschema",
        "yaml",
        "ruamel.yaml",
        "markdown_it",
        "numpy",
        "filelock",
    }


def test_an_ascii_locale_takes_accents(repo):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    repo.spawn("write", "café", "--key", "clé 日本", env=locale)
    assert repo.spawn("read", "clé 日本", env=locale).out == "café\n"


def test_a_closed_pipe_is_quiet(repo):
    repo.write("text " * 50_000, "--key", "k")
    done = subprocess.run(
        f"'{MEM}' read k | true", shell=True, cwd=repo.path, capture_output=True, check=False
    )
    assert done.stderr == b""


def test_the_command_reference_is_current():
    assert generate.PAGE.read_text() == generate.page(), "run `make docs`"


def test_the_readmes_commands_run(folder, mem_on_path):
    blocks = re.findall(r"```sh\n((?:mem|make) .*?)```", (PROJECT / "README.md").read_text(), re.DOTALL)
    folder.put_example().git("init", "-q")
    folder.put({"Makefile": "test:\n\t@echo Error: connect ECONNREFUSED 127.0.0.1:5432; false\n"})
    script = "\n".join(blocks).replace("mem adopt", "mem adopt --yes", 1)
    done = subprocess.run(["sh", "-ec", script], cwd=folder.path, check=True, capture_output=True, text=True)
    assert "- Start Postgres before the integration tests [" in done.stdout
    assert "Start Postgres before the integration tests" in folder.text("AGENTS.md")
    assert (folder.path.parent / "for-claude/.claude/rules/react.md").exists()


def test_the_manuals_python_runs(repo, monkeypatch, capsys):
    [code] = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/interfaces.md").read_text(), re.DOTALL)
    monkeypatch.chdir(repo.path)
    exec(code)
    assert "Start Postgres first" in capsys.readouterr().out
    assert [getattr(memcli, name).__name__ for name in memcli.__all__] == memcli.__all__


def test_the_help_fits_two_small_screens_and_names_every_command(repo):
    lines = repo.mem("--help").out.splitlines()
    assert len(lines) <= 48 and max(map(len, lines)) <= 80
    modules = {file.stem.rstrip("_") for file in (PROJECT / "memcli/cli/commands").glob("[a-z]*.py")}
    assert modules - {"curate"} <= set(re.findall(r"\w+", "\n".join(line[:22] for line in lines)))


def test_the_links_of_the_docs_lead_somewhere():
    for page in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (
                page.name
            )
