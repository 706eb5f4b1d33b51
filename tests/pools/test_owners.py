"""A contributor changes only their own records, by whatever way."""

import pytest

TEXT = "Staging resets on Mondays"


@pytest.fixture
def bo(ana):
    """A contributor, in a pool where the admin has written `staging` and archived `old`."""
    ana.write(TEXT, "--key", "staging", "--pool", "team")
    ana.write("Deploys go through Jenkins", "--key", "old", "--pool", "team")
    ana.mem("archive", "old")
    return ana.join("bo", "contributor")


def texts(member):
    return {record["key"]: record["body"].strip() for record in member.records()}


def commit_as_bo(clone):
    clone.git("add", "-A")
    clone.git("commit", "-qm", "Change", "--author", "Bo <bo@example.invalid>")


def test_commands_decline_anothers_record_and_take_ones_own(ana, bo):
    def changes(key):
        return [
            ("write", "It never resets", "--id", key),
            ("write", "It resets daily", "--key", key, "--pool", "team"),
            ("write", "It resets hourly", "--key", key, "--pool", "team", "--force"),
            ("pin", key),
            ("archive", key),
        ]

    replace = ("write", "Staging is gone", "--key", "gone", "--pool", "team", "--supersedes")
    bo.write("Ours resets on Fridays", "--key", "staging")
    assert "only their own" in bo.mem("share", "staging", code=1).err
    bo.mem("erase", "staging", "--yes")
    for command in [*changes("staging"), (*replace, "staging"), ("restore", "old")]:
        assert "ana@example.invalid added" in bo.mem(*command, code=1).err
    assert bo.json("write", TEXT, "--pool", "team")["outcome"] == "duplicate"
    bo.write("Previews reset at noon", "--key", "mine", "--pool", "team")
    bo.sync()
    for command in [*changes("mine"), ("restore", "mine"), (*replace, "mine")]:
        bo.mem(*command)
    bo.write("Deploys go through Argo", "--key", "old", "--pool", "team")
    assert bo.sync()["conflicts"] == [] and ana.sync()["undone"] == []
    ana.write("Deploys are manual", "--id", "old")
    assert texts(ana) == {"staging": TEXT, "gone": "Staging is gone", "old": "Deploys are manual"}


def test_what_plain_git_pushes_beyond_a_role_is_undone(ana, bo):
    ids = {}
    for key in ("edited", "deleted", "archived", "superseded", "same-key", "copied", "case"):
        ids[key] = ana.write(f"About {key}", "--key", key, "--pool", "team")["id"]
    reader = ana.join("cy", "reader")
    before, clone = texts(ana), ana.plain_clone()
    old = {key: clone.record_file(key).read_text() for key in ids}
    new = {key: text.replace("About", "Wrong about") for key, text in old.items()}
    name = {key: f".mem/records/{clone.record_file(key).name}" for key in ids}
    (clone / name["deleted"]).unlink()
    next((clone / ".mem/archived").iterdir()).unlink()
    clone.put(
        {
            name["edited"]: new["edited"],
            f".mem/archived/{ids['archived']}": "",
            f".mem/archived/{ids['edited']}/folder": "",
            ".mem/records/a.md": new["superseded"]
            .replace("key: superseded", f"key: a\nsupersedes: {ids['superseded']}")
            .replace(f"id: {ids['superseded']}", "id: record-a"),
            ".mem/records/b.md": new["same-key"].replace(ids["same-key"], "record-b"),
            ".mem/records/c.md": new["copied"].replace("key: copied", "key: c\nversion: 9"),
            ".mem/records/own.md": old["case"].replace(ids["case"], "record-own").replace("case", "own"),
            ".mem/members/bo.json": '{"email": "bo@example.invalid", "role": "admin", "n": 99}',
        }
    )
    commit_as_bo(clone)
    blob = clone.git("rev-parse", "HEAD:.mem/records/own.md")
    clone.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{name['case'].replace('case', 'CASE')}")
    clone.git("commit", "-qm", "Change", "--author", "Bo <bo@example.invalid>")
    clone.git("push", "-q")
    breaches = [
        one["path"] for one in clone.json("check", code=1)["problems"] if one["code"] == "beyond_role"
    ]
    assert len(breaches) == 10
    assert reader.sync()["undone"] == bo.sync()["undone"] == sorted(breaches)
    assert ana.sync()["undone"] == reader.sync()["undone"] == []
    assert texts(ana) == texts(bo) == texts(reader) == before | {"own": "About own"}
    assert bo.json("pool", "list")[0]["role"] == "contributor"


def test_a_merge_cannot_drop_anothers_work_unseen(ana, bo):
    clone = ana.plain_clone()
    clone.git("commit", "-q", "--allow-empty", "-m", "Start")
    ana.write("Staging resets on Tuesdays", "--id", "staging")
    ana.sync()
    clone.git("-c", "user.email=bo@example.invalid", "pull", "-q", "--no-rebase", "-s", "ours")
    clone.git("push", "-q")
    assert ana.sync()["undone"] and texts(ana) == {"staging": "Staging resets on Tuesdays"}


def test_an_honest_merge_is_taken_in(ana, bo):
    clone = ana.plain_clone()
    clone.git("config", "user.email", "bo@example.invalid")
    clone.write("Previews reset at noon", "--key", "mine", "--level", "repo")
    clone.commit()
    ana.write("Staging resets on Tuesdays", "--id", "staging")
    ana.sync()
    clone.git("pull", "-q", "--no-rebase")
    clone.git("push", "-q")
    assert "only their own" in clone.mem("archive", "staging", code=1).err
    assert ana.sync()["undone"] == [] and sorted(texts(ana)) == ["mine", "staging"]


def test_a_key_taken_meanwhile_and_a_hand_edit_keep_both_texts(ana, bo, tmp_path):
    ana.write("The cache holds 1 GB", "--key", "cache", "--pool", "team")
    bo.write("The cache holds 2 GB", "--key", "cache", "--pool", "team")
    [file] = (tmp_path / "bo-home/pools/team/.mem/records").glob("staging.*")
    file.write_bytes(file.read_bytes().replace(b"Mondays", b"Fridays"))
    ana.sync()
    cache, staging = bo.sync()["conflicts"]
    assert ana.sync()["undone"] == []
    assert texts(ana) == {
        "cache": "The cache holds 1 GB",
        cache: "The cache holds 2 GB",
        "staging": TEXT,
        staging: "Staging resets on Fridays",
    }
    assert ana.plain_clone().json("audit", "verify")["verdict"] != "failed"


def as_format_1(ana, files=()):
    """A plain clone whose history starts anew, as a pool of an earlier release."""
    clone = ana.plain_clone()
    clone.git("checkout", "-q", "--orphan", "earlier")
    clone.put({".mem/config.toml": "format = 1\n", **dict.fromkeys(files, "")}).git("add", "-A")
    clone.git("commit", "-qm", "Create the pool", "--author", "Ana <ana@example.invalid>")
    clone.git("push", "-qf", "origin", "earlier:main")
    return clone


def edit_as_bo(clone, old, new):
    clone.git("pull", "-q", "origin", "main")
    file = f".mem/records/{clone.record_file('staging').name}"
    clone.replace(file, old, new)
    commit_as_bo(clone)
    clone.git("push", "-q", "origin", "earlier:main")
    return file


def test_edits_from_before_a_pool_had_owners_stand(ana, bo):
    clone = as_format_1(ana)
    edit_as_bo(clone, "Mondays", "Fridays")
    assert ana.sync()["undone"] == []
    ana.mem("pool", "member", "team", "cy@example.invalid", "reader")
    assert ana.sync()["undone"] == []
    file = edit_as_bo(clone, "Fridays", "Sundays")
    assert ana.sync()["undone"] == [file] and texts(ana) == {"staging": "Staging resets on Fridays"}


def test_an_old_pool_that_had_owners_keeps_them(ana, bo):
    file = edit_as_bo(as_format_1(ana, [".mem/members/own-records"]), "Mondays", "Fridays")
    assert bo.sync()["undone"] == [file] and ana.sync()["undone"] == [] and texts(ana) == {"staging": TEXT}


def test_an_admins_first_change_upgrades_an_old_pool_for_everyone(ana, bo, tmp_path):
    def published():
        clone.git("pull", "-q", "--no-rebase", "origin", "main")
        return clone.text(".mem/config.toml")

    clone = as_format_1(ana)
    ana.sync()
    bo.sync()
    bo.write("Previews reset at noon", "--key", "previews", "--pool", "team")
    assert bo.sync()["pushed"] == ana.sync()["pulled"] == 1 and published() == "format = 1\n"
    clone.git("config", "user.email", "bo@example.invalid")
    clone.write("The cache holds 1 GB", "--key", "cache", "--level", "repo")
    assert clone.text(".mem/config.toml") == "format = 1\n"
    clone.commit()
    clone.git("push", "-q", "origin", "earlier:main")

    ana.write("Deploys go through Argo", "--key", "deploys", "--pool", "team")
    bo.write("Logs are kept for a week", "--key", "logs", "--pool", "team")
    assert ana.sync()["undone"] == bo.sync()["undone"] == ana.sync()["undone"] == []
    assert published() == (tmp_path / "bo-home/pools/team/.mem/config.toml").read_text() == "format = 3\n"
    assert sorted(texts(ana)) == sorted(texts(bo)) == ["cache", "deploys", "logs", "previews", "staging"]
    assert clone.json("check")["problems"] == [] and clone.json("audit", "verify")["verdict"] != "failed"


def test_an_upgrade_does_not_hold_up_someone_who_is_no_longer_an_admin(ana, bo):
    ana.mem("pool", "member", "team", "bo@example.invalid", "admin")
    ana.sync()
    clone = as_format_1(ana)
    bo.sync()
    clone.put({".mem/members/z.json": '{"email": "bo@example.invalid", "role": "contributor", "n": 99}'})
    clone.git("add", "-A")
    clone.git("commit", "-qm", "Demote", "--author", "Ana <ana@example.invalid>")
    clone.git("push", "-q", "origin", "earlier:main")
    bo.write("Previews reset at noon", "--key", "previews", "--pool", "team")
    assert bo.sync()["pushed"] == 1 and ana.sync()["undone"] == [] and "previews" in texts(ana)
