"""Bundles after an editor, git or Windows has handled them."""

import zipfile

import pytest
from support import Repo, tree

MEMORY = '{"id": "a", "external_id": "a", "content": "Some text"}'


@pytest.fixture
def bundle(repo, tmp_path):
    repo.write("Some text", "--key", "k")
    repo.mem("export", "--to", "portable-memory", "--out", tmp_path / "bundle")
    return Repo(tmp_path / "bundle")


@pytest.mark.parametrize("items", ["memories/a.json", "memories.jsonl"])
def test_a_broken_manifest_does_not_make_loose_notes(repo, folder, items):
    folder.put({"manifest.json": '{\n"omp_version": "2.0",\n// note\n}', items: MEMORY})
    assert "manifest.json is broken in line 3" in repo.mem("import", folder.path, code=2).err
    assert repo.keys() == []


def test_changed_line_ends_are_named_as_the_cause(repo, bundle):
    bundle.replace("items/episode.jsonl", "\n", "\r\n")
    assert "changed its line ends from LF to CRLF" in repo.mem("import", bundle.path, code=2).err


def test_a_zip_made_on_windows(folder, bundle):
    files = {"items/": b"", "items/Thumbs.db": b"x", **tree(bundle.path)}
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(f"team/{name}".replace("/", "\\"), data)
    assert "imported" not in folder.mem("convert", "a.zip", "--to", "agents-md", "--out", "out").err
    assert "Some text" in folder.text("out/AGENTS.md")


def test_lines_that_end_in_cr(repo, folder):
    rows = MEMORY + "\r" + MEMORY.replace('"a"', '"b"').replace("Some", "More")
    folder.put({"manifest.json": '{"cogx_version": "0.2"}', "memories.jsonl": rows})
    repo.mem("import", folder.path)
    assert sorted(record["body"] for record in repo.records()) == ["More text", "Some text"]
