import pytest

CODE = "import os\n\n\ndef retry():\n    limit = 3\n    return limit\n\n\nprint(1)\n"
CITED = "def retry():\n    limit = 3\n    return limit\n"


@pytest.fixture
def citing(repo):
    repo.put({"src/a.py": CODE}).commit()
    repo.write(
        "The zebra job retries three times",
        "--key",
        "k",
        "--cite",
        "a.py:4-6",
        "--attr",
        "mem.pinned=true",
        cwd="src",
    )
    repo.commit()
    return repo


def is_stale(repo):
    marks = [
        repo.json("search", "zebra")[0]["stale"],
        "STALE" in repo.mem("brief").out,
        "k is stale" in repo.mem("check").err,
    ]
    assert len(set(marks)) == 1
    return marks[0]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/a.py": "# new\n" * 5 + CODE}, False),
        ({"src/a.py": CODE.replace("print(1)", "print(2)").replace("\n", "\r\n")}, False),
        ({"src/a.py": None, "lib/b.py": CODE}, False),
        ({"src/a.py": CODE.replace(CITED, ""), "src/retry.py": CITED}, False),
        ({"src/a.py": CODE.replace("3", "5")}, True),
        ({"src/a.py": CODE.replace(CITED, "")}, True),
        ({"src/a.py": None}, True),
    ],
)
@pytest.mark.parametrize("committed", [False, True])
def test_only_a_change_makes_it_stale(citing, files, expected, committed):
    (citing / "src/a.py").unlink()
    citing.put({path: text for path, text in files.items() if text})
    if committed:
        citing.commit()
    assert is_stale(citing) is expected


def test_confirming_follows_lines_that_changed_and_moved(citing):
    citing.put({"src/a.py": "# new\n" * 5 + CODE.replace("3", "5")})
    assert citing.json("status")["stale"] == ["k"]
    assert "src/a.py:9-11" in citing.mem("confirm", "k").err and not is_stale(citing)
    (citing / "src/a.py").unlink()
    assert "--cite" in citing.mem("confirm", "k", code=1).err


@pytest.mark.parametrize(
    ("cite", "cause"),
    [("src/a.py:90", "has 9 lines"), ("absent.py", "not a text file"), ("../x", "not a text file")],
)
def test_a_bad_citation_is_refused(citing, cite, cause):
    assert cause in citing.mem("write", "text", "--cite", cite, code=2).err


def test_a_twin_of_the_cited_line_does_not_stand_in_for_it(repo):
    code = "def f():\n    tries = 3\ndef g():\n    tries = 3\n"
    repo.put({"r.py": code}).write(
        "The zebra tries three times", "--key", "k", "--cite", "r.py:2", "--attr", "mem.pinned=true"
    )
    assert not is_stale(repo.put({"r.py": f"import os\n{code}"}))
    assert is_stale(repo.put({"r.py": code.replace("3", "9", 1)}))
    assert "[k, stale]" in repo.mem("ask", "zebra tries").out
