"""Each kind of decision, settled and undone in a real browser, by mouse and by keyboard."""

import pytest
from playwright.sync_api import expect
from support import tree

pytestmark = pytest.mark.browser
REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"
RULES = "# Shop\r\n\r\n## Code\r\n\r\n- Keep commits small.\r\n- Prices are in `src/prices.py`.\r\n- Use tabs.\r\n"


class User:
    def __init__(self, page, server, has_a_mouse):
        self.page, self.server, self.has_a_mouse = page, server, has_a_mouse
        self.problems = page.locator(".problem")

    def opens(self, *problems):
        self.page.goto(self.server.dashboard)
        expect(self.problems.locator("> header .badge")).to_have_text(list(problems))

    def presses(self, label, within=None):
        button = (within or self.page).get_by_role("button", name=label, exact=True)
        expect(button).to_be_enabled()
        if self.has_a_mouse:
            return button.click()
        for _ in range(60):
            if button.evaluate("button => button === document.activeElement"):
                return self.page.keyboard.press("Enter")
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {label}")

    def decides(self, label, within=None):
        self._before = self.problems.count()
        self.presses(label, within)
        expect(self.page.get_by_role("button", name="Undo")).to_be_visible()
        expect(self.problems).to_have_count(self._before - 1)

    def undoes(self):
        if self.has_a_mouse:
            self.presses("Undo")
        else:
            self.page.keyboard.press("u")
        expect(self.page.locator(".toast")).to_have_text("Undone.")
        expect(self.problems).to_have_count(self._before)

    def side(self, text):
        return self.page.locator(".card", has_text=text)


@pytest.fixture(params=["mouse", "keyboard"])
def user(request, page, server):
    return User(page, server, request.param == "mouse")


def fail(repo, error, times):
    for _ in range(times):
        repo.mem("recall", error, code=None)


def conflict(repo, subject="API"):
    repo.write(f"The {subject} listens on port 8080", "--key", f"{subject}-old".lower())
    repo.write(f"The {subject} listens on port 9090", "--key", f"{subject}-new".lower())


def move_the_prices(repo):
    repo.put({"src/prices.py": "PRICES = {'tea': 3}\n"}).commit()
    repo.git("mv", "src/prices.py", "src/costs.py")
    repo.commit()


def test_it_opens_on_the_costliest_and_follows_the_terminal(repo, server, page):
    repo.put({"AGENTS.md": RULES, "CLAUDE.md": "# Notes\n\n- Use tabs.\n"})
    move_the_prices(repo)
    repo.replace("CLAUDE.md", "tabs", "spaces")
    conflict(repo)
    for key in ("one", "two"):
        repo.write("Seed the database before a demo", "--key", key)
    repo.mem("learn", "Never deploy on a Friday.")
    fail(repo, "ModuleNotFoundError: No module named 'yaml'", 2)
    fail(repo, REFUSED, 3)
    user = User(page, server, True)
    user.opens("failure", "failure", "proposal", "conflict", "parted", "stale", "duplicate")
    expect(user.problems.first).to_contain_text(f"3 conversationsSymptom: {REFUSED}")

    page.get_by_label("Lesson").fill("Never deploy on a Friday afternoon.")
    repo.mem("stale", "--dismiss", "src/prices.py")
    expect(user.problems).to_have_count(6)
    repo.replace("CLAUDE.md", "spaces", "tabs")
    expect(user.problems).to_have_count(5)
    expect(page.get_by_label("Lesson")).to_be_focused()
    expect(page.get_by_label("Lesson")).to_have_value("Never deploy on a Friday afternoon.")
    repo.mem("review", "--reject")
    expect(user.problems).to_have_count(4)
    user.presses("Failures 2")
    expect(user.problems).to_have_count(2)


def test_a_failure_gets_its_lesson_or_is_noise(repo, user, page):
    fail(repo, REFUSED, 2)
    user.opens("failure")
    user.decides("It is noise")
    assert repo.json("status")["recalls"]["failures"] == []
    user.undoes()
    user.presses("Write the lesson")
    expect(page.locator("#editor").get_by_label("Symptoms")).to_have_value(REFUSED)
    page.keyboard.type("Start Postgres with make db")
    page.keyboard.press("Control+Enter")
    expect(user.problems).to_have_count(0)
    assert "make db" in repo.mem("recall", REFUSED).out
    user.undoes()
    assert repo.keys() == []


def test_a_proposal_is_rejected_or_accepted(repo, user):
    repo.mem("learn", "Never deploy on a Friday.")
    waiting = repo.json("review")
    user.opens("proposal")
    for label, stored in (("Reject", []), ("Accept", [waiting[0]["body"]])):
        user.decides(label)
        assert (repo.json("review"), [one["body"].strip() for one in repo.records()]) == ([], stored)
        user.undoes()
        assert (repo.json("review"), repo.keys("--all")) == (waiting, [])
    status = repo.json("status")
    assert (status["lost"], status["log"]["verdict"]) == ([], "verified")


def test_a_mistake_with_no_cure_needs_one(repo, user, page):
    from memcli.report import Reporter
    from memcli.store.workspace import Workspace
    from memcli.upkeep import proposals

    fail(repo, REFUSED, 4)
    mistake = proposals.Proposal("", "lesson", "past conversations", symptoms=[REFUSED], conversations=4)
    proposals.add(Workspace(repo.path, Reporter()), [mistake])
    user.opens("proposal")
    user.presses("Accept")
    expect(page.get_by_role("alert")).to_contain_text("Give the text first")
    page.get_by_label("Lesson").fill("Start Postgres with make db")
    page.reload()
    expect(page.get_by_label("Lesson")).to_have_value("Start Postgres with make db")
    user.decides("Accept")
    assert "make db" in repo.mem("recall", REFUSED).out
    user.undoes()
    assert [one["body"] for one in repo.json("review")] == [""]
    user.decides("Reject")
    expect(page.get_by_text("Nothing to review")).to_be_visible()


def test_a_conflict_is_settled_and_undo_takes_back_the_symptom_and_pin(repo, user):
    repo.write("The API listens on port 8080", "--key", "old", "--symptom", "ECONNREFUSED")
    repo.write("The API listens on port 9090", "--key", "new")
    repo.mem("pin", "old")
    before = repo.records()
    user.opens("conflict")
    user.decides("Keep this one", user.side("9090"))
    assert repo.keys("--archived") == ["old"] and "9090" in repo.mem("recall", "connect ECONNREFUSED").out
    user.undoes()
    assert repo.records() == before
    user.decides("These differ")
    assert repo.json("dedup")["groups"] == []
    user.undoes()
    assert repo.json("audit", "verify")["problems"] == []


def test_a_rule_that_loses_a_conflict_leaves_its_section_alone(repo, user):
    repo.put({"AGENTS.md": RULES + "- The API listens on port 8080\r\n"}).commit()
    repo.write("The API listens on port 9090", "--key", "new")
    before = repo.text("AGENTS.md")
    user.opens("conflict")
    user.decides("Keep this one", user.side("9090"))
    assert repo.text("AGENTS.md") == RULES
    user.undoes()
    assert repo.text("AGENTS.md") == before


def test_one_of_three_copies_is_archived(repo, user):
    for key in ("first", "second", "third"):
        repo.write("Seed the database before a demo", "--key", key)
    user.opens("duplicate")
    user.presses("Archive", user.side("third"))
    expect(user.page.locator(".card h2")).to_have_text(["first", "second"])
    user.decides("Keep this one", user.side("second"))
    assert repo.keys() == ["second"]
    user.undoes()
    assert repo.keys() == ["first", "second"]


def test_parted_copies_are_brought_together_or_kept_apart(repo, user):
    repo.put({"AGENTS.md": "# Shop\n\n- Use pnpm.\n", "CLAUDE.md": "# Notes\r\n\r\n* Use pnpm.\r\n"}).commit()
    repo.replace("AGENTS.md", "pnpm", "bun")
    user.opens("parted")
    for label, tool in (("Carry the edit over", "bun"), ("These differ", "pnpm")):
        user.decides(label)
        assert (repo.text("CLAUDE.md"), repo.json("status")["parted"]) == (
            f"# Notes\r\n\r\n* Use {tool}.\r\n",
            [],
        )
        user.undoes()
        assert repo.text("CLAUDE.md") == "# Notes\r\n\r\n* Use pnpm.\r\n"


def test_only_the_stale_line_of_a_section_is_at_stake(repo, user, page):
    repo.put({"AGENTS.md": RULES})
    move_the_prices(repo)
    user.opens("stale")
    page.get_by_label("Line").fill("- Ask about prices.")
    for label, after in {
        "Still true": RULES,
        "Change to src/costs.py": RULES.replace("prices.py", "costs.py"),
        "Save the line": RULES.replace("Prices are in `src/prices.py`", "Ask about prices"),
        "Remove the line": RULES.replace("- Prices are in `src/prices.py`.\r\n", ""),
    }.items():
        user.decides(label)
        assert (repo.text("AGENTS.md"), repo.json("stale")) == (after, [])
        user.undoes()
        assert repo.text("AGENTS.md") == RULES and len(repo.json("stale", code=1)) == 1


def test_stale_memories_are_mended_confirmed_or_archived(repo, user):
    repo.put({"tax.py": "RATE = 19\n", "src/prices.py": "PRICES = {'tea': 3}\n"}).commit()
    repo.write("Prices are in `src/prices.py`", "--key", "prices")
    repo.write("Tax is one flat rate", "--key", "tax", "--cite", "tax.py:1")
    repo.put({"tax.py": "RATE = 21\n"})
    move_the_prices(repo)
    user.opens("stale", "stale")
    for label, key, other in (
        ("Change to src/costs.py", "prices", "tax"),
        ("Still true", "tax", "prices"),
        ("Archive", "tax", "prices"),
    ):
        user.decides(label, user.problems.filter(has_text=key))
        assert repo.json("status")["stale"] == [other]
        user.undoes()
        assert repo.json("status")["stale"] == ["prices", "tax"]


def test_a_second_click_or_enter_decides_nothing(repo, user, page):
    conflict(repo)
    repo.write("Backups are kept for 30 days", "--key", "backups-old")
    repo.write("Backups are kept for 90 days", "--key", "backups-new")
    user.opens("conflict", "conflict")
    keep = page.get_by_role("button", name="Keep this one").first
    box = keep.bounding_box()
    keep.focus()
    for _ in range(2):
        if user.has_a_mouse:
            page.mouse.click(box["x"] + 10, box["y"] + 10)
        else:
            page.keyboard.press("Enter")
        page.wait_for_timeout(300)
    expect(user.problems).to_have_count(1)
    expect(keep).to_be_enabled()
    assert len(repo.keys("--archived")) == 1
    if not user.has_a_mouse:
        expect(user.problems).to_be_focused()


def test_two_tabs_cannot_keep_opposite_sides(repo, server, page):
    conflict(repo)
    here, there = User(page, server, True), User(page.context.browser.new_page(), server, True)
    here.opens("conflict")
    there.opens("conflict")
    there.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # a tab in the background
    here.decides("Keep this one", here.side("9090"))
    there.presses("Keep this one", there.side("8080"))
    expect(there.page.get_by_role("alert")).to_contain_text("settled or changed meanwhile")
    expect(there.problems).to_have_count(0)
    assert repo.keys() == ["api-new"]


def test_undo_never_overwrites_a_later_edit(repo, server, page):
    repo.put({"AGENTS.md": RULES})
    move_the_prices(repo)
    repo.write("The API listens on port 8080", "--key", "old", "--symptom", "ECONNREFUSED")
    new = repo.write("The API listens on port 9090", "--key", "new")
    user = User(page, server, True)
    user.opens("conflict", "stale")
    for label, within, edit in (
        ("Keep this one", user.side("9090"), lambda: repo.write("The API is on 7070", "--id", new["id"])),
        ("Remove the line", None, lambda: repo.replace("AGENTS.md", "tabs", "spaces")),
    ):
        user.decides(label, within)
        edit()
        edited = tree(repo.path, skip=(".git",))
        user.presses("Undo")
        expect(page.get_by_role("alert")).to_contain_text("changed since")
        assert tree(repo.path, skip=(".git",)) == edited
