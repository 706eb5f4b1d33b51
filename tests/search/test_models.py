import json
import os
import pty
import shutil
import socket
import subprocess
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from support import MEM, PROJECT

from memcli.errors import Declined
from memcli.record.names import digest
from memcli.search.meaning import models, pull
from memcli.search.meaning.static import StaticEncoder, trimmed

UNSET = {"MEM_MODEL": ""}


def finds_by_meaning(repo, **options):
    repo.write("The automobile needs new tyres.", "--key", "k1")
    repo.write("Whisk the eggs with sugar.", "--key", "k2")
    return repo.found("car", **options)[:1] == ["k1"]


@pytest.fixture
def hub():
    """A hub that serves one large file as every file, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(403 if "minishlab" in self.path else 200)
            for header in {"ETag": '"e"', "X-Repo-Commit": "a" * 40, "Content-Length": "100000"}.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"x" * 100000)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (
            UNSET | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"},
            asked,
        )
        server.shutdown()


def test_a_static_model_finds_by_meaning(repo, static_model):
    assert finds_by_meaning(repo)
    assert repo.mem("model", "list").out == f"{models.FALLBACK_MODEL}\tstatic\tin use\n"


def test_a_deep_model_finds_by_meaning(repo, deep_model):
    assert deep_model.kind == "deep" and finds_by_meaning(repo)


def test_keywords_only_is_said_once(repo):
    repo.write("text")
    assert "keywords only" not in repo.mem("search", "text").err
    assert ["keywords only" in repo.mem("search", "text", env=UNSET).err for _ in range(2)] == [True, False]


def test_a_model2vec_folder_serves_with_or_without_a_pull(repo, static_model, tmp_path):
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(static_model.folder / "tokenizer.json"))
    StaticModel(np.load(static_model.folder / "table.npy"), tokenizer).save_pretrained(tmp_path / "own")
    assert finds_by_meaning(repo, env={"MEM_MODEL": str(tmp_path / "own")})
    assert repo.json("model", "pull", "../own", env=UNSET)["name"] == str(tmp_path / "own")
    assert repo.found("car", env=UNSET)[0] == "k1"
    pytest.importorskip("onnxruntime")
    assert "has no ONNX weights" in repo.mem("model", "pull", "../own", "--deep", code=1).err


@pytest.mark.parametrize("module", ["", "0_StaticEmbedding"])
@pytest.mark.parametrize("source", ["folder", "hub"])
def test_a_static_model_in_the_layout_of_sentence_transformers(repo, static_model, tmp_path, module, source):
    from model2vec import StaticModel
    from safetensors.numpy import save_file

    own = tmp_path / "hub/acme/static/resolve/main"
    (own / module).mkdir(parents=True)
    (own / "config_sentence_transformers.json").write_text("{}")
    shutil.copy(static_model.folder / "tokenizer.json", own / module)
    table = np.ascontiguousarray(np.load(static_model.folder / "table.npy")[:, -64:])
    save_file({"embedding.weight": table}, own / module / "model.safetensors")

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("ETag", f'"{digest(self.path, 12)}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            super().end_headers()

    name = "acme/static" if source == "hub" else str(own)
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "hub")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        repo.spawn("model", "pull", name, env=UNSET | env)
        server.shutdown()
    texts = ["car", "The automobile needs new tyres."]
    expected = StaticModel.from_pretrained(own, normalize=True).encode(texts)
    assert np.allclose(StaticEncoder(models.installed(name).folder).encode(texts), expected, atol=1e-5)


def test_init_falls_back_when_the_default_is_refused(folder, static_model, monkeypatch):
    def prepare(name, **_):
        if name == models.DEFAULT_MODEL:
            raise Declined("the hub answered 403")
        return models.installed(name)

    monkeypatch.setattr(pull, "prepare", prepare)
    assert f"403; building a static model from {models.FALLBACK_MODEL}" in folder.mem("init", env=UNSET).err
    assert finds_by_meaning(folder, env=UNSET)
    assert "meaning" not in folder.mem("init", env=UNSET).err


@pytest.mark.parametrize(
    ("flags", "env"), [(["--no-model"], {}), ([], {"CI": "true"}), ([], {"MEM_MODEL": "off"})]
)
def test_init_fetches_nothing_when_told(folder, hub, flags, env):
    folder.spawn("init", *flags, env=hub[0] | env)
    assert hub[1] == []


def test_init_works_offline(folder):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        said = folder.spawn("init", env=UNSET | env).err
    assert "the hub cannot be reached; search uses keywords" in said and "instead" not in said


def test_a_terminal_gets_a_bar_and_a_damaged_model_is_refused(folder, hub):
    termios = pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    assert subprocess.run([MEM, "model", "pull"], stderr=theirs, env=os.environ | hub[0]).returncode == 2
    shown = os.read(ours, 10_000).decode()
    assert "the hub answered 403" in shown and "100%" in shown and "cannot be read as a model" in shown
    assert folder.json("model", "list") == []


def test_a_trimmed_tokenizer_gives_the_same_vectors(static_model):
    whole = StaticEncoder(static_model.folder)
    whole.encode(["\0"])
    lines = (PROJECT / "docs/reference/store.md").read_text().splitlines()
    texts = [*lines, "", "x" * 200, "ECONNRESET in getUserById(a_b)!", "a\tb\nc"]
    texts += [
        "Größe—«café» İstanbul’s ΟΔΟΣ",
        "数据库连接 失败、テスト 한국어",
        "привет ﬁn 🎉x ½ e\u0301 नमस्ते",
    ]
    assert trimmed(json.loads((static_model.folder / "tokenizer.json").read_bytes()), texts)
    assert np.array_equal(StaticEncoder(static_model.folder).encode(texts), whole.encode(texts))
