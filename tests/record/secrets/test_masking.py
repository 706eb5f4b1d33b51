import json
import sys

import pytest
from chats import Chat, asked_symptoms
from fakes import fake
from support import record_json, tree

import memcli

TOKEN = fake("ghp_«a36»")
MASK = "[masked:github-token]"
FIELD = "password"
AGENT = {"MEM_AGENT": "bot"}


@pytest.fixture
def assert_clean(repo, isolated):
    """No name and no byte of either store holds the token, nor does what the given runs printed."""

    def check(*runs):
        repo.mem("list")
        files = {**tree(repo / ".mem", skip=()), **tree(isolated, skip=())}
        held = [
            *(name.encode() + data for name, data in files.items()),
            *(r.data + r.err.encode() for r in runs),
        ]
        assert not [data for data in held if TOKEN[4:20].lower().encode() in data.lower()]

    return check


def editor(folder, old, new):
    script = folder.parent / "editor.py"
    script.write_text(
        f"import sys, pathlib\nf = pathlib.Path(sys.argv[1])\nf.write_text(f.read_text().replace({old!r}, {new!r}, 1))"
    )
    return {"EDITOR": f"{sys.executable} {script}"}


def test_a_write_is_masked_everywhere(repo, assert_clean):
    nested = {"db": [{FIELD: "x"}], TOKEN: 1, "env": {"name": "DB_PASSWORD", "value": "abc"}}
    run = repo.mem("write", f"{TOKEN} deploys", "--attr", f"n={json.dumps(nested)}", "--json")
    record = run.json["record"]
    assert (record["body"], record["key"]) == (f"{MASK} deploys", "masked-github-token-deploys")
    assert record["attributes"]["n"] == {
        "db": [{"password": "[masked:password]"}],
        MASK: 1,
        "env": {"name": "DB_PASSWORD", "value": "[masked:password]"},
    }
    assert run.json["masked"] == ["github-token", "password"]
    assert "masked github-token, password" in run.err
    corrected = repo.mem("write", f"Now {TOKEN}", "--id", record["id"], "--key", f"k-{TOKEN}")
    assert repo.read(f"k-{MASK}")["body"] == f"Now {MASK}"
    refused = repo.mem("write", "text", "--attr", TOKEN, code=2)
    assert_clean(run, corrected, refused, repo.mem("write", TOKEN, "--private"))
    repo.commit()
    repo.mem("check", "--strict")


def test_the_python_store_masks(repo, assert_clean):
    with memcli.Store.open(repo.path) as store:
        written = store.write(json.dumps({FIELD: 123456, "t": TOKEN}), content_type="application/json")
    assert json.loads(written.record.body) == {"password": "[masked:password]", "t": MASK}
    assert written.masked == ["github-token", "password"]
    assert_clean()


def test_an_edit_is_masked_even_when_it_is_refused(repo, assert_clean):
    repo.write("Some text", "--key", "k")
    runs = [
        repo.mem("edit", "k", env=editor(repo.path, "Some text", TOKEN)),
        repo.mem("edit", "k", env=editor(repo.path, "key: k", f"key: k # see {TOKEN}")),
        repo.mem("edit", "k", env=editor(repo.path, "kind:", f"version {TOKEN}\nkind:"), code=2),
    ]
    assert repo.read("k")["body"] == MASK
    assert f"# see {MASK}" in next((repo / ".mem/records").glob("k.*")).read_text()
    assert_clean(*runs)


def test_a_person_can_allow_a_false_alarm_and_an_agent_cannot(repo):
    assert "only a person" in repo.mem("write", TOKEN, "--allow-secret", env=AGENT, code=1).err
    assert repo.keys() == []
    assert repo.write(TOKEN, "--key", "k", "--allow-secret")["body"] == TOKEN
    other = fake("ghp_«a36»", seed=1)
    assert repo.write(f"{TOKEN} {other}", "--key", "more", env=AGENT)["body"] == f"{TOKEN} {MASK}"
    repo.mem("edit", "k", "--allow-secret", env=editor(repo.path, TOKEN, other))
    assert repo.read("k")["body"] == other
    repo.commit()
    repo.clone("second").mem("check", "--strict")


def test_check_and_the_hook_find_a_hand_edit(repo):
    repo.write("One\nTwo\n", "--key", "k")
    repo.mem("hook", "install")
    file = repo.record_file("k")
    file.write_text(file.read_text().replace("Two", TOKEN).replace("key: k", f"key: k # {fake('npm_«a36»')}"))
    lines = file.read_text().split("\n")
    repo.git("add", "-A")
    run = repo.mem("check", "--json", code=1)
    assert [(one["path"], one["line"]) for one in run.json["problems"]] == [
        (f".mem/records/{file.name}", at)
        for at, line in enumerate(lines, 1)
        if "npm_" in line or TOKEN in line
    ]
    assert TOKEN not in run.out + run.err
    assert "github-token" in repo.git("commit", "-m", "Leak", check=False).stderr
    repo.mem("confirm", "k", "--allow-secret", env=AGENT, code=1)
    assert "Allowed github-token, npm-token." in repo.mem("confirm", "k", "--allow-secret").err
    repo.mem("check", "--staged", code=1)  # the commit would not hold the allowance
    repo.commit()


OUTSIDE = {
    "AGENTS.md": f"# Use {TOKEN}\r\n\r\nText\r\n",
    ".cursor/rules/a.mdc": f'---\ndescription: "\\x67{TOKEN[1:]}"\nodd: {TOKEN}\n---\nText\n',
    "memories/wide.md": f"Has {TOKEN}\n".encode("utf-16"),
    "memory.jsonl": f'{{"name": "e",  "observations": ["a\\n{TOKEN}"], "x": "\\u0067{TOKEN[1:]}"}}\n'
    f'{{"other": "{TOKEN}"}}\n{{"from": "e", "to": "{TOKEN}"}}\nbroken {TOKEN}\n',
}


def test_files_from_outside_are_masked(repo, folder, assert_clean):
    before = tree(folder.put(OUTSIDE).path)
    run = repo.mem("import", folder.path, code=1)  # for the broken line
    assert "AGENTS.md:1: masked github-token" in run.err
    assert repo.read("agents/use-masked-github-token")["body"] == f"# Use {MASK}\n\nText\n"
    assert tree(folder.path) == before
    assert repo.json("import", folder.path, code=1)["unchanged"] == 4
    assert_clean(run)


def test_convert_only_warns_and_its_side_file_is_masked_on_import(repo, folder, assert_clean):
    folder.put(
        {"AGENTS.md": f"# Use {TOKEN}\n\nText\n", ".cursor/rules/a.mdc": f"---\nodd: {TOKEN}\n---\nA\n"}
    )
    out = folder.path.parent / "out"
    run = folder.mem("convert", ".", "--to", "claude-md", "--lossless", "--out", out)
    assert "AGENTS.md:1: this looks like a secret (github-token)" in run.err
    assert TOKEN in (out / "CLAUDE.md").read_text()
    assert_clean(run, repo.mem("import", out))
    assert f"# Use {MASK}\n\nText\n" in [record["body"] for record in repo.records()]


def test_records_are_masked_in_every_field(repo, folder, assert_clean):
    first = record_json(id=TOKEN, key=f"use-ghp-{TOKEN[4:].lower()}", body=TOKEN, unknown={"a": [TOKEN]})
    second = record_json(id="second", supersedes=TOKEN, written_by={"type": "human", "name": TOKEN})
    run = repo.load(first, second)
    assert repo.keys() == ["a-key"]
    assert repo.read("use-ghp-masked", "--all")["unknown"] == {"a": [MASK]}
    header = {
        name: value for name, value in record_json(id="third", key="k", x=TOKEN).items() if name != "body"
    }
    fields = "".join(f"{name}: {json.dumps(value)}\n" for name, value in header.items())
    folder.put({"r.md": f"---\n# from {TOKEN}\n{fields}---\nText\n"})
    assert_clean(run, repo.mem("import", folder.path, "--from", "records"))
    assert f"# from {MASK}\n" in next((repo / ".mem/records").glob("k.*")).read_text()


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.local.md"])
def test_a_masked_file_is_never_written(repo, assert_clean, name):
    repo.put({".gitignore": name, name: f"# A\n\n{TOKEN}\n\n# B\n\nOld\n"}).mem("import", name)
    [key] = [record["key"] for record in repo.records() if record["key"].endswith("/b")]
    repo.mem("write", "# B\n\nNew\n", "--id", repo.read(key)["id"])
    repo.replace(name, "# A\n\n", "# A\n\nUse ")
    text = repo.text(name)
    assert_clean(repo.mem("sync"), repo.mem("resolve", "--keep", "store"))
    repo.mem("export", "--to", "claude-md", "--private", "--out", ".", code=None)
    assert repo.text(name) == text
    if name == "CLAUDE.local.md":
        assert repo.read(key[:-1] + "a")["body"] == f"# A\n\nUse {MASK}\n"


@pytest.mark.parametrize(("erased", "left"), [("B", f"# A\r\n\r\n{TOKEN}\r\n"), ("A", "# B\r\n\r\nOld\r\n")])
def test_erase_takes_the_text_out_of_a_masked_file_and_keeps_the_rest(repo, erased, left):
    repo.put({"CLAUDE.local.md": f"# A\r\n\r\n{TOKEN}\r\n\r\n# B\r\n\r\nOld\r\n"}).mem("import")
    assert repo.json("erase", erased, "--yes")["files"] == ["CLAUDE.local.md"]
    assert (len(repo.keys()), repo.text("CLAUDE.local.md")) == (1, left)


def test_a_target_that_git_ignores_is_masked_by_sync(repo, assert_clean):
    repo.put({"AGENTS.md": "# A\n\nText\n"}).mem("import")
    repo.write("A lesson for the block")
    repo.mem("sync")
    repo.put({".gitignore": "AGENTS.md"}).replace("AGENTS.md", "Text", TOKEN)
    assert_clean(repo.mem("sync"))
    assert repo.read("agents/a")["body"] == f"# A\n\n{MASK}\n"
    repo.mem("eject")
    assert repo.text("AGENTS.md") == f"# A\n\n{TOKEN}\n\n## Team memory\n\n- A lesson for the block\n"


@pytest.mark.parametrize("name", ["AGENTS.md", ".cursor/rules/a.mdc"])
def test_the_copy_of_the_repos_own_file_is_masked(repo, assert_clean, name):
    repo.put({name: OUTSIDE[name]})
    run = repo.mem("import")
    assert "masked github-token" in run.err
    assert repo.text(name) == OUTSIDE[name]
    assert_clean(run)
    repo.commit()
    assert repo.json("import")["unchanged"] == 1 and repo.dirty() == []
    repo.mem("check", "--strict")


def test_a_secret_that_a_person_allowed_is_copied(repo):
    repo.write(f"The docs use {TOKEN}", "--allow-secret")
    repo.put({"AGENTS.md": f"# A\n\n{TOKEN}\n"}).mem("import")
    assert TOKEN in repo.record_file("agents/a").read_text()
    assert "secret" not in repo.mem("check").err


def test_an_unmasked_copy_blocks_the_commit_unless_it_is_committed_already(repo):
    repo.put({"AGENTS.md": f"# A\n\n{TOKEN}\n"}).commit()
    repo.write(TOKEN, "--allow-secret", "--key", "k")
    repo.mem("import")
    for file in (repo.record_file("k"), *(repo / ".mem/allowed").iterdir()):
        file.unlink()
    repo.git("add", "-A")
    assert "`mem import AGENTS.md` masks it" in repo.mem("check", "--staged", code=1).err
    repo.commit()
    assert "looks like a secret" in repo.mem("check").err
    repo.mem("import", "AGENTS.md")
    assert TOKEN not in repo.record_file("agents/a").read_text()


PASSWORD = fake("X«a11»7")


@pytest.mark.parametrize(
    "command",
    [
        "mysql -uroot -p{}",
        "redis-cli -a {}",
        "docker login -u ci -p {} registry.test",
        "sshpass -p {} ssh db",
        "sqlcmd -U sa -P '{}'",
    ],
)
def test_a_password_in_an_option_reaches_no_file(repo, isolated, command):
    typed = command.format(PASSWORD)
    assert repo.write(f"{typed} works")["body"] == command.format("[masked:password]") + " works"
    chat = Chat(repo)
    said = chat.fails(f"{typed} && ./ledger", f"Error: the ledger rejected {PASSWORD} for this shard")
    said += chat.passes(f"{typed} && SHARD=2 ./ledger")
    assert asked_symptoms(said) == ["Error: the ledger rejected [masked:password] for this shard"]
    files = tree(repo.path, skip=()) | tree(isolated, skip=())
    for data in (said.encode(), *map(str.encode, files), *files.values()):
        assert PASSWORD.lower().encode() not in data.lower()


@pytest.mark.parametrize(
    "text", ["glpat tokens expire after thirty days", "sk-ant keys rotate every quarter here"]
)
def test_a_key_that_starts_like_a_token_blocks_no_commit(repo, text):
    assert len(repo.write(text)["key"]) > 27
    repo.git("add", "-A")
    repo.mem("check", "--staged", "--strict")
