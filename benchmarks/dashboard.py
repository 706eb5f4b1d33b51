"""The dashboard at 10,000 generated memories, in the Chromium on PATH. One run, with search by keywords."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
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
        with page.expect_response(lambda reply: f"/dashboard/{endpoint}" in reply.url):
            action()
        page.wait_for_selector("main[aria-busy=false]")

    def visit(fragment: str, endpoint: str) -> None:
        until_drawn(lambda: page.goto(f"{served['url']}/#{fragment}"), endpoint)

    page.set_default_timeout(120_000)
    timed("first page", lambda: until_drawn(lambda: page.goto(served["dashboard"]), "memories"))
    timed("first page again", lambda: until_drawn(page.reload, "memories"))
    timed("first search", lambda: visit("memories?query=socket+timeout", "memories"))
    timed("second search", lambda: visit("memories?query=thread+lock", "memories"))
    headers = {"Authorization": f"Bearer {served['token']}"}
    timed("poll", lambda: page.request.get(f"{served['url']}/dashboard/state", headers=headers))
    timed("graph", lambda: visit("graph", "graph"))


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
