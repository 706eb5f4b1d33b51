"""The dashboard at 10,000 generated memories, in the Chromium on PATH. One run, with search by keywords."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import MEM
from playwright.sync_api import Page, sync_playwright
from speed import Bench


def timed(name: str, work: Callable[[], object]) -> None:
    start = time.perf_counter()
    work()
    print(f"{name}: {time.perf_counter() - start:.2f} s", flush=True)


def measure(page: Page, served: dict[str, str]) -> None:
    def until_drawn(action: Callable[[], object], endpoint: str) -> None:
        with page.expect_response(lambda reply: endpoint in reply.url):
            action()
        page.wait_for_selector("main[aria-busy=false]")

    def visit(fragment: str, endpoint: str) -> None:
        until_drawn(lambda: page.goto(f"{served['url']}/#/{fragment}"), endpoint)

    page.set_default_timeout(120_000)
    timed("first visit", lambda: until_drawn(lambda: page.goto(served["dashboard"]), "dashboard/review"))
    for name in ("memories", "graph", "audit", "pools", "recalls", "review"):
        timed(name, partial(visit, name, "api/pool/list" if name == "pools" else f"dashboard/{name}"))
    for name, query in (("first search", "socket+timeout"), ("second search", "thread+lock")):
        timed(name, partial(visit, f"memories?query={query}", "dashboard/memories"))
    headers = {"Authorization": f"Bearer {served['token']}"}
    timed("poll", lambda: page.request.get(f"{served['url']}/dashboard/state", headers=headers))
    visit("review", "dashboard/review")
    decide = page.get_by_role("button", name="These differ").first.click
    timed("a decision", lambda: until_drawn(decide, "dashboard/review"))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        bench = Bench(Path(scratch), 10_000)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        command, env = [MEM, "serve", "--port", "0", "--json"], bench.env | {"MEM_MODEL": "off"}
        with subprocess.Popen(command, cwd=bench.repo, env=env, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                measure(page, json.loads(server.stdout.readline()))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
