import itertools
import os
import shutil
import subprocess
import time

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from support import AGENTS, MEM, Repo

from memcli.search.meaning import models

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_AMBIENT = (
    "MEM_",
    "GIT_",
    "GITHUB_",
    "GITLAB_",
    "CI_",
    "XDG_",
    "CLAUDE",
    "CURSOR_",
    "CODEX_",
    "GEMINI_",
    "COPILOT_",
    "OPENCODE",
)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the real home folder, git's configuration, or the CI job that runs it."""
    return _isolate(tmp_path_factory.mktemp("home"), monkeypatch)


@pytest.fixture(scope="module")
def module_home(tmp_path_factory):
    """The same, for a process that a module's tests share."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield _isolate(tmp_path_factory.mktemp("home"), monkeypatch)


def _isolate(home, monkeypatch):
    for name in list(os.environ):
        if (name.startswith(_AMBIENT) and name != "GIT_SSL_CAINFO") or name in ("CI", "VISUAL"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("MEM_HOME", str(home / "mem"))
    monkeypatch.setenv("HF_HOME", str(home / "hub"))
    monkeypatch.setenv("MEM_MODEL", "off")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (home / ".gitconfig").write_text(
        "[user]\nname = tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    return home


@pytest.fixture
def repo(tmp_path):
    """A git repo with a store and no commit."""
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def adopted(tmp_path):
    """A repo on main with an AGENTS.md, adopted and committed."""
    (tmp_path / "shop").mkdir()
    repo = Repo(tmp_path / "shop").put({"AGENTS.md": AGENTS})
    repo.git("init", "-q")
    repo.commit()
    repo.adopt().commit()
    return repo


@pytest.fixture
def folder(tmp_path):
    """An empty folder outside git."""
    (tmp_path / "plain").mkdir()
    return Repo(tmp_path / "plain")


@pytest.fixture
def mem_on_path(monkeypatch):
    """For git hooks and shell scripts, which find `mem` by name."""
    monkeypatch.setenv("PATH", f"{os.path.dirname(MEM)}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def model_cache(request, tmp_path_factory):
    """Kept between runs. `pytest --cache-clear` has the models fetched and prepared again."""
    cache = getattr(request.config, "cache", None)
    return cache.mkdir("models") if cache else tmp_path_factory.getbasetemp()


def _use_model(name, cache, monkeypatch):
    prepared = cache / "mem" / "models" / models.folder_for(name).name
    with FileLock(cache / "lock"):
        if not (prepared / models.MANIFEST).exists():
            places = {"MEM_HOME": str(cache / "mem"), "HF_HOME": str(cache / "hub")}
            done = subprocess.run(
                [MEM, "model", "pull", name], env=os.environ | places, capture_output=True, text=True
            )
            if "the hub cannot be reached" in done.stderr:
                pytest.skip(done.stderr)
            assert done.returncode == 0, done.stderr
    shutil.copytree(prepared, models.folder_for(name), copy_function=_link_or_copy)
    monkeypatch.setenv("MEM_MODEL", name)
    return models.installed(name)


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


@pytest.fixture
def static_model(isolated, model_cache, monkeypatch):
    """A real static model is in use. Its files are shared: replace them, never write into them."""
    return _use_model(models.FALLBACK_MODEL, model_cache, monkeypatch)


@pytest.fixture
def deep_model(isolated, model_cache, monkeypatch):
    """A real sentence encoder is in use."""
    pytest.importorskip("onnxruntime")
    return _use_model(models.DEEP_MODEL, model_cache, monkeypatch)


class Calendar:
    """Moves the clock, for mem and for git."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self.go_to(0)

    def go_to(self, day):
        self.day, ticks = day, itertools.count()
        noon = 1_767_268_800 + day * 86_400  # day 0 is 2026-01-01
        self._monkeypatch.setattr(time, "time", lambda: noon + next(ticks) / 100)
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            self._monkeypatch.setenv(name, f"{noon} +0000")

    def work(self, repo, days):
        """A commit on each of the next days."""
        for _ in range(days):
            self.go_to(self.day + 1)
            repo.git("commit", "-q", "--allow-empty", "-m", "Work")


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch)


@pytest.fixture
def node_tools(request, tmp_path_factory):
    """The folder of Prettier's, markdownlint's and Biome's programs. It is kept between runs."""
    cache = getattr(request.config, "cache", None)
    folder = cache.mkdir("node-tools") if cache else tmp_path_factory.getbasetemp()
    with FileLock(folder / "lock"):
        if not (folder / "node_modules/.bin/biome").exists():
            tools = ["prettier@3", "markdownlint-cli", "@biomejs/biome@2"]
            subprocess.run(
                ["npm", "install", "--prefix", folder, "--no-audit", *tools], check=True, capture_output=True
            )
    return folder / "node_modules/.bin"
