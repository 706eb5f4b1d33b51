"""Every name that mem makes can be checked out on Windows and macOS."""

import json
import re
import unicodedata

import pytest
from support import record_json, tree

from memcli.formats.names import FORMAT_NAMES

ALIKE = ["Notes", "notes", "caf\u00e9", "cafe\u0301", "straße", "STRASSE", "οδος", "οδοσ", "kır", "kir"]
RESERVED = ["CON", "nul.md", "COM1", "com¹", "aux .x", "dot.", "space ", "a:b", "what?", "𠀀" * 70]
NAMES = ALIKE + RESERVED


def assert_portable(paths):
    seen = {}
    for path in paths:
        for name in path.split("/"):
            assert not re.match(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)", name), (
                path
            )
            assert not re.search(r'[<>:"\\|?*]|[. ]$', name) and len(name.encode()) <= 255, path
        assert seen.setdefault(unicodedata.normalize("NFC", path.upper()), path) == path


def records():
    for at, name in enumerate(NAMES):
        yield record_json(id=name, key=name, body=f"keyed{at}x\n")
        yield record_json(id=f"file {name}", key=f"/memories/{name}", kind="file", body=f"filed{at}x\n")
        scope = {"mem.paths": [f"{name}/**"]}
        yield record_json(id=f"rule {name}", key=f"rule {at}", attributes=scope, body=f"scoped{at}x\n")


def graph():
    rows = (
        {"type": "entity", "name": name, "entityType": "t", "observations": [f"seen{at}x"]}
        for at, name in enumerate(NAMES)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_exports(repo, tmp_path):
    repo.put({"memory.jsonl": graph()}).mem("import")
    repo.load(*records())
    for format_ in FORMAT_NAMES:
        repo.mem("export", "--to", format_, "--out", tmp_path / format_)
        files = tree(tmp_path / format_)
        assert_portable(files)
        found = set(re.findall(rb"(?:keyed|filed|scoped|seen)\d+x", b"\n".join(files.values())))
        assert len(found) == 4 * len(NAMES), format_


@pytest.mark.parametrize("format_", ["cursor", "copilot", "claude-md", "agents-md"])
def test_notes_that_move_to_another_format(folder, format_):
    names = [*NAMES[:-1], "𠀀" * 61]
    folder.put({f"memories/{at}/{name}.md": f"note{at}x\n" for at, name in enumerate(names)})
    folder.mem("convert", "memories", "--to", format_, "--out", "out")
    files = tree(folder / "out")
    assert_portable(files)
    assert len(set(re.findall(rb"note\d+x", b"\n".join(files.values())))) == len(names)


def test_the_store_and_synced_files(repo):
    own = {"AGENTS.md": "# Shop\n", ".cursor/rules/own.mdc": "Own\n", "memory.jsonl": graph()}
    notes = {f"memories/{name}.md": f"note {at}\n" for at, name in enumerate(NAMES[:-1])}
    repo.put(own | notes).mem("import")
    repo.load(*records())
    assert "2 live memories have the key" in repo.mem("sync", code=1).err
    for id_ in ("Notes", "notes", "CON", "dot."):
        repo.mem("archive", id_)
    for id_ in ("caf\u00e9", "cafe\u0301", "nul.md", "a:b"):
        repo.mem("erase", id_, "--yes")
    made = tree(repo.path, skip=(".git", "local")).keys() - notes.keys()
    assert {"records", "archived", "erased", "sources"} <= {p.split("/")[1] for p in made if "/" in p}
    assert_portable(made)


def test_an_owners_own_names_stay_with_a_warning(repo, tmp_path):
    notes = {"memories/A.md": b"one\n", "memories/a.md": b"two\n", "memories/nul.md": b"three\n"}
    repo.put(notes).mem("import")
    said = repo.mem("export", "--to", "memories", "--out", tmp_path / "out").err
    assert tree(tmp_path / "out") == notes
    assert "memories/a.md: Windows or macOS takes this and memories/A.md for one file" in said
    assert "memories/nul.md: Windows cannot use this name" in said


def test_a_real_folder_keeps_its_instructions(folder):
    folder.put({"in/aux/CLAUDE.md": "Only here.\n"})
    folder.mem("convert", "in", "--to", "agents-md", "--out", "out")
    assert tree(folder / "out") == {"aux/AGENTS.md": b"Only here.\n"}
