import random

import pytest

from memcli.store.decay import Rates


@pytest.mark.parametrize(
    ("kind", "importance", "days", "recalls", "expected"),
    [
        ("lesson", 0.5, 0, 0, 0.5),
        ("lesson", 0.5, 10, 0, 0.2744),  # 0.5 * e^-0.6
        ("fact", 0.5, 10, 2, 0.2680),  # 0.5 * e^-0.96 * 1.4
        ("failure", 0.2, 5, 0, 0.0460),  # 0.2 * e^-1.47
        ("assumption", 1.0, 30, 0, 0.3012),  # e^-1.2
        ("made-up", 0.9, 1, 5, 1.0),
        ("rule", 0.5, 500, 0, 0.5),
    ],
)
def test_the_formula(kind, importance, days, recalls, expected):
    assert Rates().strength(kind, importance, days, recalls) == pytest.approx(expected, abs=1e-4)


def health(repo):
    return {one["record"]["key"]: (one["strength"], one.get("confidence")) for one in repo.json("list")}


def test_only_active_days_count_and_a_recall_restarts_them(repo, calendar):
    repo.write("zebra", "--key", "k", "--kind", "fact")
    calendar.work(repo, 4)
    calendar.go_to(200)
    calendar.work(repo, 6)
    assert health(repo) == {"k": (0.1914, 0.8171)}
    repo.found("zebra")
    assert health(repo) == {"k": (0.6, 0.8171)}
    repo.mem("use", "k")
    assert health(repo) == {"k": (0.7, 1.0)} and "strength" not in repo.record_file("k").read_text()


def test_the_rates_are_configurable(repo, calendar):
    repo.write("zebra", "--key", "k")
    repo.put(
        {
            ".mem/config.toml": repo.text(".mem/config.toml")
            + "[decay]\nimportance_damping = 0\nkinds.lesson = 0.5\n"
        }
    )
    calendar.work(repo, 2)
    assert health(repo) == {"k": (0.1839, None)}
    repo.replace(".mem/config.toml", "0.5", "'fast'")
    assert "decay.kinds.lesson" in repo.mem("list", code=2).err


def test_what_maintain_archives_and_what_it_spares(repo, calendar):
    repo.put({"AGENTS.md": "# A\n"}).mem("import")
    repo.write("In the block", "--key", "synced")
    repo.mem("sync")
    flags = {
        "faded": [],
        "pinned": [],
        "linked": [],
        "decision": ["--kind", "decision", "--attr", 'mem.links=["linked"]'],
        "important": ["--importance", "1"],
        "expired": ["--kind", "event", "--ttl", "5d"],
        "later": ["--kind", "event", "--ttl", "99d"],
    }
    for key, extra in flags.items():
        repo.write(f"About {key}", "--key", key, *extra)
    repo.mem("pin", "pinned")
    repo.commit()
    calendar.work(repo, 40)

    def verdict(repo, *flags):
        return {
            name: [one["record"]["key"] for one in found]
            for name, found in repo.json("maintain", *flags).items()
        }

    expected = {"archived": ["expired", "faded"], "review": ["synced"]}
    assert (
        verdict(repo, "--dry-run") == verdict(repo.clone("clone"), "--dry-run") == expected
        and repo.dirty() == []
    )
    assert verdict(repo, "--dry-run", "--as-of", "2026-01-20") == {"archived": ["expired"], "review": []}
    assert verdict(repo) == expected and repo.keys("--archived") == ["expired", "faded"]
    repo.mem("restore", "faded")
    assert verdict(repo)["archived"] == []


def test_maintain_sends_the_reads_that_wait(repo, calendar):
    repo.write("zebra", "--key", "k")
    calendar.work(repo, 30)
    repo.read("k")
    repo.mem("maintain")
    repo.commit()
    assert health(repo.clone("clone")) == health(repo) == {"k": (0.6, None)}


def test_a_year_of_a_teams_use(repo, calendar):
    chance = random.Random(1)
    syllables = ["ka", "lo", "mi", "ru", "te", "zo", "ne", "pa"]

    def claim():
        return " ".join("".join(chance.choices(syllables, k=4)) for _ in range(6))

    important = {f"important-{n}": claim() for n in range(6)}
    for number, (key, text) in enumerate(important.items()):
        repo.write(
            text, "--key", key, "--importance", "0.9", *(["--attr", "mem.pinned=true"] if number < 2 else [])
        )
    repo.commit()
    written = set(important.values())
    for week in range(52):
        if 28 <= week < 34:  # a holiday
            calendar.go_to(calendar.day + 7)
            continue
        calendar.work(repo, 4)
        for member in ("one", "two"):
            repo.git("switch", "-q", "-C", member, "main")
            agent = {"env": {"MEM_AGENT": member}}
            written.add(text := claim())
            repo.write(text, "--kind", chance.choice(["lesson", "failure", "assumption"]), **agent)
            if member == "one":
                written.add(port := f"The gateway listens on port {8000 + week}")
                repo.write(port, "--key", "port", "--kind", "fact", **agent)
            else:
                assert (
                    repo.json("write", important[f"important-{2 + week % 4}"], **agent)["outcome"]
                    == "duplicate"
                )
            repo.commit()
        repo.git("switch", "-q", "main")
        repo.git("merge", "-q", "one", "two")
        if week % 4 == 3:
            repo.mem("maintain")
            repo.commit()
        calendar.go_to(calendar.day + 3)
    assert len(repo.records()) <= 30 and len(written) == 144
    assert all(repo.found(text)[0] == key for key, text in important.items())
    assert repo.read("port")["body"].endswith("8051")
    assert {record["body"] for record in repo.records("--all")} == written
    for record in repo.records("--archived"):
        assert repo.json("restore", record["id"])["state"] == "live"
    repo.mem("audit", "verify", "--strict")
