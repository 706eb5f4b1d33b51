"""Reading, editing and archiving one memory, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
RULES = "# Shop\n\n## Tests\n\nStart Postgres first.\n\n## Style\n\nUse tabs.\n"


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


@pytest.fixture(params=["mouse", "keyboard"])
def press(request):
    def press(within, name):
        expect(button(within, name)).to_be_enabled()
        if request.param == "mouse":
            button(within, name).click()
        else:
            button(within, name).press("Enter")

    return press


def go(page, server, address):
    """As in a tab that has its token already."""
    page.add_init_script(f"sessionStorage.setItem('token', '{server.admin}')")
    page.goto(f"{server.url}/#/{address}")
    page.wait_for_selector("main[aria-busy=false]")


def visit(page, server, record):
    go(page, server, f"memories/{record['id']}")
    return page.locator("#detail"), page.locator("#editor")


def test_an_edit_by_hand_is_shown_beside_the_draft_and_not_overwritten(repo, server, page, press):
    drawer, editor = visit(page, server, repo.write("Retry twice", "--key", "retries"))
    press(drawer, "Edit")
    editor.get_by_label("Text").fill("Retry three times")
    file = repo.record_file("retries")
    file.write_text(file.read_text().replace("Retry twice", "Retry never"))
    press(editor, "Save")
    expect(editor.locator(".versus .prose")).to_have_text(["Retry never", "Retry three times"])
    expect(editor.locator("mark")).to_have_text(["never", "three times"])
    assert repo.read("retries")["body"].strip() == "Retry never"

    press(editor, "Save mine")
    expect(drawer.locator(".markdown")).to_have_text("Retry three times")
    press(page, "Undo")
    expect(drawer.locator(".markdown")).to_have_text("Retry never")


def test_a_draft_outlives_escape_a_reload_a_discard_and_its_memory(repo, server, page, press):
    page.on("dialog", lambda question: question.accept())
    drawer, editor = visit(page, server, repo.write("Retry twice", "--key", "retries"))
    text = editor.get_by_label("Text")
    press(drawer, "Edit")
    text.fill("Back off between tries")
    page.keyboard.press("Escape")
    expect(editor).to_be_hidden()
    page.reload()
    press(drawer, "Edit")
    expect(text).to_have_value("Back off between tries")
    press(editor, "Discard")
    press(page, "Undo")
    expect(text).to_have_value("Back off between tries")

    press(editor, "Close")
    press(drawer, "Close")
    repo.mem("archive", "retries")
    press(page, "Continue")
    press(editor, "Save")
    expect(editor.get_by_role("alert")).to_contain_text("archived, replaced or removed")
    press(editor, "Save")
    expect(page.locator(".card .markdown")).to_have_text(["Back off between tries"])
    expect(button(page, "Continue")).to_have_count(0)


def test_a_key_in_use_is_asked_about_before_a_write_or_a_restore(repo, server, page, press):
    def texts():
        return [record["body"].strip() for record in repo.records()]

    old = repo.write("Deploy on Mondays", "--key", "deploys")
    repo.mem("archive", "deploys")
    repo.write("Deploy on Tuesdays", "--key", "deploys")
    drawer, editor = visit(page, server, old)
    press(drawer, "Restore")
    expect(page.locator(".question .prose")).to_have_text(["Deploy on Mondays", "Deploy on Tuesdays"])
    press(page, "Cancel")
    assert texts() == ["Deploy on Tuesdays"]
    press(drawer, "Restore")
    press(page, "Restore, and archive the other")
    expect(page.locator(".toast")).to_contain_text("Restored")
    assert texts() == ["Deploy on Mondays"]
    press(page, "Undo")
    expect(page.locator(".toast")).to_have_text("Undone.")
    assert texts() == ["Deploy on Tuesdays"]

    press(drawer, "Close")
    press(page, "New memory")
    editor.get_by_label("Text").fill("Deploy on Fridays")
    editor.get_by_label("Key").fill("deploys")
    press(editor, "Save")
    expect(editor.locator(".versus .prose")).to_have_text(["Deploy on Tuesdays", "Deploy on Fridays"])
    assert texts() == ["Deploy on Tuesdays"]
    press(editor, "Save under this key")
    expect(page.locator(".card .markdown")).to_have_text(["Deploy on Fridays"])
    press(page, "Undo")
    expect(page.locator(".card .markdown")).to_have_text(["Deploy on Tuesdays"])
    repo.mem("audit", "verify")


@pytest.mark.parametrize("event", ["click", "Enter"])
def test_a_second_press_does_not_archive_the_next_card_and_a_key_undoes_the_first(repo, server, page, event):
    for key in ("apples", "bread", "cheese"):
        repo.write(f"Buy {key}", "--key", key, "--force")
    page.clock.install()
    go(page, server, "memories")
    titles, archive = page.locator(".card h2"), button(page, "Archive").nth(1)
    expect(titles).to_have_text(["cheese", "bread", "apples"])
    box = archive.bounding_box()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    archive.focus()
    for _ in range(2):
        if event == "click":
            page.mouse.click(box["x"] + 5, box["y"] + 5)
        else:
            page.keyboard.press("Enter")
        expect(titles).to_have_text(["cheese", "apples"])
        page.clock.run_for(300)
    page.clock.fast_forward(60_000)
    page.clock.resume()
    expect(archive).to_be_enabled()
    expect(archive).to_be_focused()
    assert repo.keys("--archived") == ["bread"]
    page.keyboard.press("u")
    expect(titles).to_have_text(["cheese", "bread", "apples"])


def test_markdown_keeps_code_and_aligns_tables_and_loads_nothing(repo, server, page):
    code = "echo `date` **now** <b>\n  ls ``\n"
    table = "| Port | Use |\n|--:|:-:|\n| 5433 | db |"
    rest = f"![logo]({server.url}/logo.png) [run](javascript:void(0)) <b>raw</b>"
    drawer, _ = visit(page, server, repo.write(f"Run:\n\n```sh\n{code}```\n\n{table}\n\n{rest}"))
    text = drawer.locator(".markdown")
    assert text.locator("pre").text_content() == page.locator(".card pre").text_content() == code
    expect(text.get_by_role("cell", name="5433")).to_have_css("text-align", "right")
    expect(text).to_contain_text("[run](javascript:void(0)) <b>raw</b>")
    expect(text.locator("a")).to_have_text(["logo"])
    expect(text.locator("img, b")).to_have_count(0)


def test_a_prefix_finds_a_memory_whose_address_survives_back_and_reload(repo, server, page, press):
    record = repo.write("Restart pgbouncer after a failover", "--key", "pooler")
    repo.write("Use tabs", "--key", "style")
    drawer, titles = page.locator("#detail"), page.locator(".card h2")
    go(page, server, "memories")
    page.get_by_label("Search").fill("pgboun")
    expect(titles).to_have_text(["pooler"])
    press(page, "pooler")
    expect(page).to_have_url(f"{server.url}/#/memories/{record['id']}?query=pgboun")
    page.reload()
    expect(drawer.locator("h2")).to_have_text("pooler")
    expect(titles).to_have_text(["pooler"])
    page.go_back()
    expect(drawer).to_be_hidden()
    expect(page.get_by_label("Search")).to_have_value("pgboun")
    page.go_forward()
    expect(drawer).to_be_visible()
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{server.url}/#/memories?query=pgboun")
    expect(button(page, "pooler")).to_be_focused()
    page.goto(f"{server.url}/#/memories/no%such")
    expect(drawer.get_by_role("alert")).to_contain_text("no memory has")


def test_two_long_texts_show_where_they_differ(repo, server, page):
    start = "The gateway forwards each request to the API, and waits for its answer. " * 12
    for port in (8080, 9090):
        repo.write(f"{start}The API listens on port {port}", "--key", f"port-{port}")
    go(page, server, "review")
    expect(page.locator("mark")).to_have_text(["8080", "9090"])
    expect(page.locator("mark").first).to_be_in_viewport()


def test_a_rule_shows_its_home_and_recalls_and_takes_symptoms_and_paths(repo, server, page, press):
    repo.put({"AGENTS.md": RULES, "api/db.py": ""}).commit()
    [rule] = [record for record in repo.records() if "Postgres" in record["body"]]
    symptom = "psycopg.OperationalError: connection refused"
    drawer, editor = visit(page, server, rule)
    expect(drawer.locator("dl")).to_contain_text(re.compile(r"Lives in\s*AGENTS\.md:3"))
    press(drawer, "Edit")
    editor.get_by_label("Text").fill(rule["body"].replace("first", "before the tests"))
    editor.get_by_label("Symptoms").fill(symptom)
    editor.get_by_label("Paths").fill("api")
    press(editor, "Save")
    expect(drawer.locator("dd li")).to_have_text([symptom, "api/**"])
    assert "Start Postgres before the tests.\n" in repo.text("AGENTS.md")
    assert "Start Postgres" in repo.mem("recall", symptom).out
    page.reload()
    expect(drawer.locator(".recalled code")).to_have_text([symptom])

    press(drawer, "Edit")
    editor.get_by_label("Symptoms").fill("")
    repo.replace("AGENTS.md", "Postgres", "Postgres 17")
    press(editor, "Save")
    press(editor, "Save mine")
    expect(drawer.locator("dd li")).to_have_text(["api/**"])
    assert "Start Postgres 17 before the tests.\n" in repo.text("AGENTS.md")


def test_a_lesson_file_offers_no_edit_or_pin_and_says_why(repo, server, page):
    repo.put({"tasks/lessons.md": "# Lessons\n\n## Close the cursor\n\nThe pool runs dry otherwise.\n"})
    drawer, _ = visit(page, server, repo.records()[0])
    expect(drawer.locator(".buttons button")).to_have_text(["Archive"])
    expect(drawer.locator(".obstacle")).to_contain_text("tasks/lessons.md:3")
    expect(page.locator(".card footer button")).to_have_text(["Archive"])
