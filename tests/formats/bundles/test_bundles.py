import hashlib
import json
import shutil
import tarfile
import zipfile

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from support import Repo, record_json, tree

from memcli.record import limits

FORMATS = ["portable-memory", "cogx", "omp"]
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL3oR5"


def export(repo, name, out, *options):
    repo.mem("export", "--to", name, "--out", out, *options)
    return out / "memories.omp.zip" if name == "omp" else out


def everything(repo):
    return repo.mem("export", "--to", "json", "--all", "--private").out


def cogx(folder, **streams):
    files = {f"{name}.jsonl": "\n".join(map(json.dumps, rows)) for name, rows in streams.items()}
    return Repo(folder).put({"manifest.json": '{"cogx_version": "0.2"}', **files}).path


@pytest.fixture
def other(tmp_path):
    return Repo.create(tmp_path / "other" / "shop")


@pytest.mark.parametrize("name", FORMATS)
def test_a_round_trip_gives_equal_records_and_equal_bytes(repo, other, tmp_path, name):
    repo.put_example().mem("import")
    repo.load(
        record_json(id="Odd id", body="Zebra \u2028 é\r\n", attributes={"x.y": [1e-7, None]}, unknown=1),
        record_json(id="record-2", key="empty", body="", supersedes="Odd id"),
        record_json(id="record-3", key="old", attributes={"mem.archived": True}),
    )
    repo.write("My own quokka", "--private")
    export(repo, name, tmp_path / "a", "--all")
    assert b"quokka" not in b"".join(tree(tmp_path / "a").values())
    bundle = export(repo, name, tmp_path / "a", "--all", "--private")
    assert b"".join(tree(tmp_path / "a").values()).count(b"Zebra") == 1
    home = {"MEM_HOME": str(tmp_path / "home")}
    count = other.json("import", bundle, env=home)["created"]
    assert other.mem("export", "--to", "json", "--all", "--private", env=home).out == everything(repo)
    assert other.json("import", bundle, env=home)["unchanged"] == count
    other.mem("export", "--to", name, "--out", tmp_path / "b", "--all", "--private", env=home)
    assert tree(tmp_path / "a") == tree(tmp_path / "b")


@pytest.mark.parametrize("name", FORMATS)
def test_a_failed_checksum_changes_nothing(repo, other, tmp_path, name):
    repo.load(record_json(), record_json(id="record-2", key="b", body="Zebra"))
    bundle = export(repo, name, tmp_path / "out")
    if name == "omp":
        shutil.unpack_archive(bundle, bundle := tmp_path / "unzipped")
    Repo(bundle).put({path: data.replace(b"Zebra", b"Horse") for path, data in tree(bundle).items()})
    assert "checksum" in other.mem("import", bundle, code=2).err and other.keys() == []


def test_a_signature_must_match(repo, other, tmp_path):
    repo.load(record_json())
    bundle, key = export(repo, "portable-memory", tmp_path / "out"), Ed25519PrivateKey.generate()
    for signed, code, keys in ((b"other", 2, []), ((bundle / "manifest.json").read_bytes(), 0, ["a-key"])):
        token = f"ed25519:{key.public_key().public_bytes_raw().hex()}:{key.sign(signed).hex()}\n"
        (bundle / "manifest.sig").write_text(token)
        assert ("signature" in other.mem("import", bundle, code=code).err) == bool(code)
        assert other.keys() == keys


def test_an_edit_wins_over_the_envelope_and_is_not_overwritten(repo, tmp_path):
    repo.load(record_json())
    bundle = export(repo, "cogx", tmp_path / "out")
    row = json.loads((bundle / "memories.jsonl").read_text()) | {"content": "Edited"}
    del row["checksum"]
    checksum = hashlib.sha256(json.dumps(row, separators=(",", ":")).encode()).hexdigest()
    (bundle / "memories.jsonl").write_text(json.dumps(row | {"checksum": f"sha256:{checksum}"}))
    assert "not an unchanged" in repo.mem("export", "--to", "cogx", "--out", bundle, code=1).err
    assert repo.json("import", bundle)["updated"] == 1
    assert (repo.read("a-key")["body"], repo.read("a-key")["version"]) == ("Edited", 2)


def test_a_tombstone_archives_and_an_erased_id_stays_out(repo, other, tmp_path):
    for store in (repo, other):
        store.load(record_json(id="Odd id"))
    before = export(repo, "portable-memory", tmp_path / "before")
    repo.mem("erase", "a-key", "--yes")
    after = export(repo, "portable-memory", tmp_path / "after")
    assert "was erased" in repo.mem("import", before, code=1).err
    assert "archived here" in other.mem("import", after).err
    other.mem("import", before)
    assert other.keys() == [] and "Some text." in everything(other)


def test_foreign_items_are_masked_and_stable_and_the_rest_is_reported(repo, tmp_path):
    bundle = cogx(
        tmp_path / "in",
        memories=[{"external_id": "1", "content": f"Use {TOKEN}", "metadata": {"t": TOKEN}}, {"content": 1}],
        entities=[{"external_id": "e", "name": "Redis"}],
        facts=[{"external_id": "f", "subject_ref": "e", "predicate": "fronts", "object_ref": "Postgres"}],
        nodes=[{"id": "n"}],
    )
    packed = shutil.make_archive(tmp_path / "in.cogx", "gztar", tmp_path, "in")
    run = repo.mem("import", packed, code=1)
    assert "nodes.jsonl" in run.err and "memories.jsonl:2" in run.err
    assert TOKEN[4:20].lower() not in everything(repo).lower()
    assert "Redis fronts Postgres" in [record["body"] for record in repo.records()]
    assert repo.json("import", bundle, code=1)["unchanged"] == 3


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
@pytest.mark.parametrize(
    ("name", "size", "cause"), [("../x", 1, "outside"), ("/x", 1, "outside"), ("x", 2**21, "more than 1 MiB")]
)
def test_an_escaping_or_oversized_archive_is_refused(repo, tmp_path, monkeypatch, kind, name, size, cause):
    monkeypatch.setattr(limits, "BUNDLE_BYTES", limits.MIB)
    packed = tmp_path / f"in.{kind}"
    if kind == "zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, bytes(size))
    else:
        (tmp_path / "zeros").write_bytes(bytes(size))
        with tarfile.open(packed, "w:gz") as archive:
            archive.add(tmp_path / "zeros", filter=lambda info: setattr(info, "name", name) or info)
    assert cause in repo.mem("import", packed, code=2).err


def test_links_and_damaged_archives_are_refused(repo, tmp_path):
    (cogx(tmp_path / "in") / "memories.jsonl").symlink_to("manifest.json")
    for bundle in (tmp_path / "in", shutil.make_archive(tmp_path / "in", "gztar", tmp_path / "in")):
        assert "is a link" in repo.mem("import", bundle, code=2).err
    assert "damaged" in repo.put({"x.zip": b"PK\3\4"}).mem("import", "x.zip", code=2).err


@pytest.mark.parametrize("name", FORMATS)
def test_other_files_at_the_destination_stay(repo, tmp_path, name):
    out = Repo(tmp_path / "out").put({"manifest.json": "{}", "memories.omp.zip": "mine"}).path
    repo.mem("export", "--to", name, "--out", out, "--force", code=1)
    assert tree(out) == {"manifest.json": b"{}", "memories.omp.zip": b"mine"}


def test_convert_passes_through_every_bundle_and_leaves_private_files_out(folder):
    folder.put({"in/CLAUDE.md": "# Tests\n\nRun them.\n", "in/CLAUDE.local.md": "My quokka\n"})
    assert "private" in folder.mem("convert", "in", "--to", "cogx", "--out", "a").err
    folder.mem("convert", "a", "--to", "portable-memory", "--out", "b")
    folder.mem("convert", "b", "--to", "omp", "--out", "c")
    assert folder.mem("convert", "c/memories.omp.zip", "--to", "claude-md").out == "# Tests\n\nRun them.\n"
