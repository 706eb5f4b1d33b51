from concurrent.futures import ThreadPoolExecutor

import pytest

from memcli.pools import urls


def test_eight_clones_at_once_lose_nothing(ana):
    team = [ana, *(ana.join(f"m{n}", "contributor") for n in range(7))]

    def work(member):
        name = member.path.name
        member.spawn("write", f"Note of {name}", "--key", name, "--pool", "team", env=member.env)
        member.spawn("pool", "sync", env=member.env)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, team))
    for member in team:
        member.sync()
        assert {r["key"]: r["body"].strip() for r in member.records()} == {
            m.path.name: f"Note of {m.path.name}" for m in team
        }
    clone = ana.plain_clone()
    assert clone.json("audit", "verify")["problems"] == []
    assert clone.json("check")["problems"] == []


def test_hits_name_the_pool_and_the_repo_wins_a_key(ana):
    ana.write("Staging resets on Mondays", "--key", "staging", "--pool", "team")
    assert [hit["store"] for hit in ana.json("search", "staging")] == ["team"]
    ana.mem("target", "add", "AGENTS.md")
    ana.write("Use tabs")
    ana.mem("sync")
    assert "Mondays" not in ana.text("AGENTS.md") + ana.mem("export", "--to", "json").out
    ana.write("Ours never resets", "--key", "staging")
    assert ana.json("read", "staging")["store"] == "repo"


def test_a_pool_and_the_repo_do_not_swallow_each_others_writes(ana):
    for text, order in (("Deploys need two approvals", 1), ("Logs rotate every night", -1)):
        for where in ([], ["--pool", "team"])[::order]:
            ana.write(text, *where)
    assert ana.json("pool", "list")[0]["memories"] == 2
    assert len(list((ana / ".mem/records").iterdir())) == 2


def test_two_edits_keep_both_texts(ana):
    record = ana.write("Original", "--key", "k", "--pool", "team")
    bo = ana.join("bo", "admin")
    ana.write("By Ana", "--id", record["id"])
    bo.write("By Bo", "--id", record["id"])
    ana.sync()
    [key] = bo.sync()["conflicts"]
    ana.sync()
    assert {r["key"]: r["body"].strip() for r in ana.records()} == {"k": "By Ana", key: "By Bo"}
    assert ana.plain_clone().json("audit", "verify")["problems"] == []


def test_roles_hold_for_every_command(ana):
    ana.write("Keep this text", "--key", "k", "--pool", "team")
    reader, bo = ana.join("cy", "reader"), ana.join("bo", "contributor")
    assert "role contributor" in reader.mem("write", "Hi", "--pool", "team", code=1).err
    assert "role contributor" in reader.mem("archive", "k", code=1).err
    assert "role admin" in bo.mem("erase", "k", "--yes", code=1).err
    assert "role admin" in bo.mem("pool", "member", "team", "bo@example.invalid", "admin", code=1).err
    bo.write("Late", "--pool", "team")
    ana.mem("pool", "member", "team", "bo@example.invalid", "none")
    ana.mem("erase", "k", "--yes")
    ana.sync()
    assert "not pushed" in bo.sync(code=1)["error"]
    assert bo.keys() == ["late"]


def test_check_catches_a_commit_beyond_its_role(ana):
    clone = ana.plain_clone()
    clone.put({".mem/members/me.json": '{"email": "tester@example.invalid", "role": "admin", "n": 9}'})
    clone.commit()
    [problem] = clone.json("check", code=1)["problems"]
    assert problem["path"] == ".mem/members/me.json"
    clone.git("rm", "-q", problem["path"])
    clone.git("commit", "-qm", "Revert", "--author", "Ana <ana@example.invalid>")
    clone.mem("check")


def test_offline_writes_survive_and_private_ones_must_be_named(ana, tmp_path):
    ana.write("My own trick", "--key", "trick", "--private")
    assert "--private" in ana.mem("share", "trick", code=1).err
    (tmp_path / "pool.git").rename(tmp_path / "away")
    assert ana.json("share", "trick", "--private")["outcome"] == "created"
    assert "git fetch" in ana.sync(code=1)["error"]
    assert "never pushed" in ana.mem("pool", "remove", "team", code=1).err
    (tmp_path / "away").rename(tmp_path / "pool.git")
    assert ana.sync()["pushed"] == 1
    ana.mem("pool", "remove", "team")
    assert [one["state"] for one in ana.json("pool", "list")] == ["not added"]
    assert ana.json("pool", "sync") == []


@pytest.mark.parametrize("url", ["ext::true", "-x", "ssh://-x/y", "helper://x"])
def test_urls_that_run_a_program_are_refused(repo, url):
    assert "not a URL for a pool" in repo.mem("pool", "add", "--", "team", url, code=2).err


def test_credentials_are_left_out():
    assert urls.public("https://me:pw@example.invalid/p.git?t=1") == "https://example.invalid/p.git"
    assert urls.public("ssh://git:pw@example.invalid/p.git") == "ssh://git@example.invalid/p.git"


@pytest.mark.parametrize("how", ["--key", "--id"])
def test_sync_names_a_key_that_two_members_changed(ana, how):
    ana.write("The cache holds 1 GB", "--key", "cache", "--pool", "team")
    other = ana.join("bot", "admin")
    ana.write("The cache holds 2 GB", "--key", "cache", "--pool", "team")
    other.write("The cache holds 3 GB", how, "cache", "--pool", "team")
    assert [ana.sync()["conflicts"], other.sync()["conflicts"]] == [[], ["cache"]]
    other.write("The cache holds 4 GB", "--key", "cache", "--pool", "team")
    assert [other.sync()["conflicts"], ana.sync()["conflicts"]] == [[], []]


def test_a_shared_lesson_takes_its_symptoms_along(ana):
    for symptom in ("ECONNREFUSED 5432", "connection timed out"):
        mine = ana.write("Start Postgres first", "--key", "db", "--symptom", symptom)
        shared = ana.json("share", mine["id"])["record"]
    assert shared["attributes"]["mem.symptoms"] == ["ECONNREFUSED 5432", "connection timed out"]
    assert ana.json("share", mine["id"])["outcome"] == "duplicate"
