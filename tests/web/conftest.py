import json
import shutil
import signal
import subprocess
import urllib.error
import urllib.parse
import urllib.request

import pytest
from support import MEM, Repo


class Server:
    """A real `mem serve`, on a free loopback port."""

    def __init__(self, repo, *flags):
        self.repo = repo
        command = [MEM, "serve", "--port", "0", "--json", *flags]
        self.process = subprocess.Popen(
            command, cwd=repo.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        announced = json.loads(self.process.stdout.readline() or pytest.fail(self.process.stderr.read()))
        self.url, self.admin, self.dashboard = announced["url"], announced["token"], announced["dashboard"]

    def token(self, name, role="contributor"):
        return self.repo.json("token", "issue", name, "--role", role)["token"]

    def request(self, method, path, token=None, data=None, headers=None):
        """The status, and the body: parsed if it is JSON."""
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            reply = opener.open(
                urllib.request.Request(self.url + path, data, headers, method=method), timeout=60
            )
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            body = reply.read()
            return reply.status, json.loads(
                body
            ) if reply.headers.get_content_type() == "application/json" else body

    def get(self, path, token, /, **inputs):
        return self.request("GET", f"{path}?{urllib.parse.urlencode(inputs)}", token)

    def post(self, path, token, /, **inputs):
        return self.request(
            "POST", path, token, json.dumps(inputs).encode(), {"Content-Type": "application/json"}
        )

    def stop(self):
        """All that it printed after its link."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGINT)
            self.log = "".join(self.process.communicate(timeout=30))
        return self.log


@pytest.fixture
def start_server(repo):
    started = []
    yield lambda *flags: started.append(Server(repo, *flags)) or started[-1]
    for server in started:
        assert "Traceback" not in server.stop() and server.process.returncode == 0


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture(scope="module")
def shared_server(module_home, tmp_path_factory):
    """One for a whole module, with its user's store in `module_home`."""
    server = Server(Repo.create(tmp_path_factory.mktemp("shared") / "shop"))
    yield server
    assert "Traceback" not in server.stop()


@pytest.fixture
def page(server):
    """Fails the test on a script error, a breach of the CSP, or a request to anywhere else."""
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.fail("install Chromium")
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        page = browser.new_page()
        page.set_default_timeout(15_000)
        expect.set_options(timeout=15_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
        yield page
        browser.close()
    assert faults == []
