"""Pools, the log and the plot, in a real browser."""

import socket
import time

import pytest
from playwright.sync_api import expect
from support import Repo

pytestmark = pytest.mark.browser
DAY = 86400


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def visit(page, server, name):
    page.goto(server.dashboard)
    page.get_by_role("link", name=name).click()


def bare(repo, name):
    repo.git("init", "-q", "--bare", path := repo.path.parent / f"{name}.git")
    return path


class Teammate(Repo):
    def mem(self, *arguments, **options):
        own = {"MEM_HOME": f"{self.path}-home", "GIT_AUTHOR_EMAIL": "bo@example.invalid"}
        return super().mem(*arguments, env=own, **options)


@pytest.fixture
def teammate(repo, tmp_path):
    """An admin of the pool team, as the user is. It holds the memory deploys."""
    repo.mem("pool", "create", "team", bare(repo, "team"), "--shared")
    repo.mem("pool", "member", "team", "bo@example.invalid", "admin")
    repo.write("Deploy on Mondays", "--key", "deploys", "--pool", "team")
    repo.mem("pool", "sync")
    other = Teammate.create(tmp_path / "bo")
    other.mem("pool", "add", "team", tmp_path / "team.git")
    return other


@pytest.mark.parametrize("is_an_edit", [True, False])
def test_a_conflict_in_a_pool_is_told_and_settled(repo, server, page, teammate, is_an_edit):
    named = ("--id", repo.read("deploys")["id"]) if is_an_edit else ("--key", "deploys", "--pool", "team")
    teammate.write("Deploy on Tuesdays", *named)
    teammate.mem("pool", "sync")
    repo.write("Deploy on Fridays", *named)
    visit(page, server, "Pools")
    press(page, "Sync now")
    expect(page.locator(".pool .banner.notices")).to_contain_text("Two members changed deploys")
    page.get_by_role("link", name="Review").click()
    press(page.locator(".card", has_text="Fridays"), "Keep this one")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert [(one["key"], one["body"].strip()) for one in repo.records()] == [("deploys", "Deploy on Fridays")]
    press(page, "Undo")
    expect(page.locator(".problem .card")).to_have_count(2)
    assert len(repo.records()) == 2


def test_a_sync_tells_of_an_undone_edit_and_the_page_follows_the_terminal(repo, server, page, teammate):
    repo.mem("pool", "member", "team", "bo@example.invalid", "reader")
    visit(page, server, "Pools")
    expect(page.locator(".pool .badge")).to_have_text("unpushed")
    repo.mem("pool", "sync")
    expect(page.locator(".pool .badge")).to_have_text("pushed")
    plain = Repo(repo.path.parent / "team.git").clone("plain")
    plain.replace(plain.record_file("deploys"), "Mondays", "Sundays")
    plain.git("commit", "-qam", "Edit", "--author", "Bo <bo@example.invalid>")
    plain.git("push", "-q")
    press(page, "Sync now")
    expect(page.locator(".pool .banner.notices")).to_contain_text("It was left out")
    assert "Mondays" in repo.read("deploys")["body"]


def test_a_pool_is_joined_created_and_given_a_memory(repo, server, page, teammate):
    repo.mem("pool", "remove", "team")
    repo.write("Staging resets at night", "--key", "staging")
    visit(page, server, "Pools")
    team = page.get_by_role("region", name="Pool team")
    expect(team.locator(".badge")).to_have_text("not added")
    expect(team.get_by_role("button")).to_have_text(["Join"])
    press(team, "Join")
    expect(team).to_contain_text("1 memory · Your role: admin")

    another = page.get_by_role("form", name="Another pool")
    another.get_by_label("Name", exact=True).fill("ops")
    another.get_by_label("Git URL").fill(str(bare(repo, "ops")))
    page.keyboard.press("Enter")
    expect(another.locator(".banner.failed")).to_be_visible()
    another.get_by_label("Name it in this repo").check()
    press(another, "Create in an empty repository")
    expect(another).to_contain_text("The pool ops is ready. Your role is admin.")
    assert "ops.git" in repo.text(".mem/config.toml")

    give = page.get_by_role("form", name="Give a pool a memory")
    expect(give.locator("select option")).to_have_text(["ops", "team"])
    give.get_by_role("combobox", name="To").select_option("team")
    give.get_by_role("combobox", name="Memory").fill("staging")
    page.keyboard.press("Enter")
    expect(team).to_contain_text("2 memories, 1 not pushed")
    team.get_by_role("button", name="Sync now").press("Enter")
    expect(team.locator(".banner.verified")).to_have_text("team: pulled 0, pushed 1.")
    teammate.mem("pool", "sync")
    assert teammate.keys() == ["deploys", "staging"]


def test_a_remote_that_never_answers_holds_up_only_its_button(repo, server, page, teammate):
    from memcli.disk.locations import pools_home

    repo.mem("pool", "create", "slow", bare(repo, "slow"))
    slow, team = (page.get_by_role("region", name=f"Pool {name}") for name in ("slow", "team"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        url = f"git://127.0.0.1:{silent.getsockname()[1]}/slow.git"
        Repo(pools_home() / "slow").git("config", "remote.origin.url", url)
        visit(page, server, "Pools")
        press(slow, "Sync now")
        with silent.accept()[0]:
            press(team, "Sync now")
            expect(team).to_contain_text("pulled 0, pushed 0")
            page.get_by_role("link", name="Memories", exact=True).click()
            press(page, "Pin")
            expect(page.locator(".card")).to_contain_text("pinned")
            page.get_by_role("link", name="Pools").click()
            expect(slow.get_by_role("button")).to_be_disabled()
    expect(slow.locator(".banner.failed")).to_contain_text("`git fetch` failed")
    expect(slow.get_by_role("button")).to_be_enabled()


def test_the_log_is_filtered_and_its_verdict_follows_the_files(repo, server, page):
    repo.write("Postgres listens on 5433", "--key", "port")
    repo.write("Seed the database first", "--key", "seed", env={"MEM_AGENT": "codex"})
    repo.mem("pin", "port")
    repo.mem("read", "seed")
    visit(page, server, "Audit")
    rows = page.locator("tbody .badge, tbody .link")
    expect(rows).to_have_text(["pin", "port", "write", "seed", "write", "port"])
    by, operation = (page.get_by_role("combobox", name=name) for name in ("By", "Operation"))
    by.select_option("codex")
    expect(rows).to_have_text(["write", "seed"])
    by.select_option("")
    operation.select_option("read")
    expect(rows).to_have_text(["read", "seed"])
    operation.select_option("write")
    page.get_by_role("searchbox", name="Memory").fill("port")
    page.keyboard.press("Enter")
    expect(rows).to_have_text(["write", "port"])
    page.reload()
    for label, excluding, including in (
        ("Since", "2999-01-01", "2001-01-01"),
        ("Until", "2001-01-01", "2999-01-01"),
    ):
        page.get_by_label(label).fill(excluding)
        expect(page.get_by_text("None passes these filters")).to_be_visible()
        page.get_by_label(label).fill(including)
        expect(rows).to_have_text(["write", "port"])

    expect(page.locator("main .banner strong")).to_have_text("Verified")
    event = next(file for file in (repo / ".mem/audit").iterdir() if '"pin"' in file.read_text())
    repo.replace(event, '"pin"', '"pun"')
    expect(page.locator("main .banner strong")).to_have_text("Failed")


def test_the_plot_counts_a_lesson_from_when_it_was_written(repo, server, page):
    refused, missing = (
        "Error: connect ECONNREFUSED 127.0.0.1:5432",
        "ModuleNotFoundError: No module named 'yaml'",
    )
    now = time.time()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: now - 14 * DAY)
        for error in (refused, refused, refused, missing):
            repo.mem("recall", error, code=None)
        patch.setattr(time, "time", lambda: now - 7 * DAY)
        repo.write("Start Postgres", "--key", "db", "--symptom", refused)
        repo.mem("recall", refused)
    repo.write("Start Postgres with make db", "--key", "db")
    visit(page, server, "Recalls")
    weeks = page.locator(".week")
    expect(weeks).to_have_count(12)
    repo.mem("recall", missing, code=None)
    expect(weeks.last.locator(".without")).to_have_text("1")
    counts = [week.get_attribute("aria-label").partition(": ")[2] for week in weeks.all()[-4:]]
    assert counts == [
        "0 repeats with no lesson, 0 with one",
        "2 repeats with no lesson, 0 with one",
        "0 repeats with no lesson, 1 with one",
        "1 repeat with no lesson, 0 with one",
    ]
