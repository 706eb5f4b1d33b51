"""The dashboard's main flows, in a real browser."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_browsing_shows_text_as_text_and_logs_nothing(repo, server, page):
    repo.write("Postgres listens on 5433", "--key", "port", "--kind", "fact")
    repo.write("Seed the database first", "--key", "seed", "--attr", 'mem.links=["port"]')
    repo.write(MARKUP, "--key", "markup", "--title", MARKUP)
    titles, drawer, nodes = page.locator(".card h2"), page.locator("#detail"), page.locator(".node")

    page.goto(server.url)
    expect(page.get_by_role("alert")).to_contain_text("Open the link")
    page.goto(server.dashboard)
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert page.url == f"{server.url}/"
    page.keyboard.press("2")
    expect(titles).to_have_text([MARKUP, "seed", "port"])
    page.reload()
    press(page, MARKUP)
    expect(drawer.locator(".markdown, .prose")).to_have_text([MARKUP, MARKUP])
    expect(drawer.get_by_role("img", name="Decay curve")).to_be_visible()
    assert page.locator("main img, dialog img, b").count() == 0
    page.keyboard.press("Escape")

    page.keyboard.press("/")
    page.keyboard.type("postgres")
    expect(titles.first).to_have_text("port")
    page.get_by_label("Kind").select_option("fact")
    expect(titles).to_have_text(["port"])

    page.get_by_role("link", name="Graph").click()
    expect(nodes).to_have_count(3)
    dot = page.get_by_role("button", name="seed, lesson").locator("circle")
    start = dot.bounding_box()
    dot.hover()
    page.mouse.down()
    page.mouse.move(start["x"] + start["width"] / 2 + 30, start["y"] + start["height"] / 2, steps=3)
    page.mouse.up()
    assert dot.bounding_box()["x"] == pytest.approx(start["x"] + 30, abs=2)
    press(page, "Zoom out")
    assert dot.bounding_box()["x"] != pytest.approx(start["x"] + 30, abs=2)
    dot.click()
    expect(drawer.locator("h2")).to_have_text("seed")
    drawer.get_by_role("link", name="Show in graph").click()
    expect(nodes).to_have_text(["seed", "port"])

    page.keyboard.press("4")
    expect(page.locator("main .banner")).to_have_text("Verified · 3 events checked")
    assert page.locator("main img, b").count() == 0
    for operation in ("read", "search", "use"):
        assert repo.json("audit", "log", "--operation", operation) == []


def test_curating(repo, server, page, tmp_path):
    (repo / "tax.py").write_text("RATE = 19\n")
    repo.write("Tax is one flat rate", "--key", "tax", "--cite", "tax.py:1")
    (repo / "tax.py").write_text("RATE = 21\n")
    repo.write("The API listens on port 8080", "--key", "port-old", "--symptom", "ECONNREFUSED")
    repo.write("The API listens on port 9090", "--key", "port-new")
    repo.git("init", "-q", "--bare", str(tmp_path / "team.git"))
    repo.mem("pool", "create", "team", tmp_path / "team.git")
    drawer, editor, titles = page.locator("#detail"), page.locator("#editor"), page.locator(".card h2")

    page.goto(server.dashboard)
    page.get_by_role("link", name="Memories", exact=True).click()
    expect(titles).to_have_count(3)
    page.keyboard.press("n")
    editor.get_by_label("Text").fill("Deploy on Tuesdays")
    editor.get_by_label("Key").fill("deploys")
    editor.get_by_label("Store").select_option("team")
    page.keyboard.press("Control+Enter")
    press(page, "deploys")
    press(drawer, "Edit")
    editor.get_by_label("Text").fill("Deploy on Wednesdays")
    editor.get_by_label("Tags").fill("release, ops")
    press(editor, "Save")
    expect(drawer.locator(".history .prose")).to_have_text(["Deploy on Wednesdays", "Deploy on Tuesdays"])
    for label in ("Pin", "Archive", "Restore"):
        press(drawer, label)
    expect(drawer.locator(".badge")).to_have_text(["pinned", "pool team"])
    press(drawer, "Close")
    attributes = repo.read("deploys")["attributes"]
    assert (attributes["mem.pinned"], attributes["mem.tags"]) == (True, ["release", "ops"])

    page.get_by_role("link", name="Pools").click()
    expect(page.locator(".pool .badge")).to_have_text("unpushed")
    press(page, "Sync now")
    expect(page.locator(".pool .badge")).to_have_text("pushed")

    page.get_by_role("link", name="Review").click()
    press(page, "Still true")
    expect(page.locator(".problem")).to_have_count(1)
    expect(page.locator(".problem")).to_contain_text("Symptom: ECONNREFUSED")
    press(page.locator(".card", has_text="9090"), "Keep this one")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert repo.keys("--archived") == ["port-old"]
    assert "9090" in repo.mem("recall", "connect ECONNREFUSED").out

    page.get_by_role("link", name="Memories", exact=True).click()
    expect(titles).to_have_count(3)
    repo.write("Written while the page is open", "--key", "meanwhile")
    expect(titles.first).to_have_text("meanwhile")
