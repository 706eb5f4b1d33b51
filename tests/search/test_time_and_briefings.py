def test_what_was_known_and_what_was_true(repo, calendar):
    repo.write("Node 16", "--key", "node", "--kind", "fact")
    repo.write("Use tabs", "--key", "style", "--kind", "rule")
    repo.write("A zebra", "--key", "gone")
    calendar.go_to(20)
    repo.write("Node 20", "--key", "node", "--valid-from", "2026-01-10")
    repo.write("Use spaces", "--key", "style")
    repo.mem("archive", "gone")

    def bodies(*flags):
        return sorted(record["body"] for record in repo.records(*flags))

    assert bodies("--as-of", "2025-12-31") == []
    assert bodies("--as-of", "2026-01-15") == ["A zebra", "Node 16", "Use tabs"]
    assert bodies("--as-of", "2026-01-21") == bodies() == ["Node 20", "Use spaces"]
    assert [repo.read("node", "--valid-at", day)["body"] for day in ("2026-01-05", "2026-01-15")] == [
        "Node 16",
        "Node 20",
    ]
    assert repo.read("node", "--valid-at", "2026-01-15", "--as-of", "2026-01-16")["body"] == "Node 16"
    assert repo.found("zebra", "--as-of", "2026-01-15") == ["gone"]
    assert [repo.found(word, "--as-of", "2026-01-15") for word in ("tabs", "spaces")] == [["style"], []]
    assert repo.found("spaces") == ["style"]


def sections(repo, *flags, **options):
    found = repo.json("brief", *flags, env={"MEM_AGENT": "me"}, **options)["sections"]
    found = {section["title"]: section["results"] for section in found}
    return {title: [one["record"]["key"] for one in results] for title, results in found.items()}


def test_a_briefing_has_pins_this_path_and_what_others_changed(repo, calendar):
    repo.put({"app/x": ""}).write("Always this", "--key", "pin", "--attr", "mem.pinned=true")
    repo.write("Only in app", "--key", "scoped", "--path", "app", env={"MEM_AGENT": "me"})
    repo.commit()
    other = repo.clone("other")
    for kind in ("event", "fact", "status", "decision"):
        other.write(f"Something about the {kind}", "--key", kind, "--kind", kind)
    other.commit()
    calendar.go_to(1)
    assert sections(repo, cwd="app") == {"Pinned": ["pin"], "About app": ["scoped"]}
    repo.git("pull", "-q", other.path)
    changed = {
        "Pinned": ["pin"],
        "Decisions": ["decision"],
        "Statuses": ["status"],
        "Facts": ["fact"],
        "Events": ["event"],
    }
    assert sections(repo) == changed
    assert sections(repo) == {"Pinned": ["pin"]}
    assert sections(repo, "--since", "2d") == changed


def test_a_briefing_keeps_its_budget_and_events_do_not_crowd_out_the_rest(repo):
    repo.write("We chose the zebra", "--kind", "decision")
    for number in range(15):
        repo.write(f"Build {number} passed\n## Pinned", "--kind", "event")
    text = repo.mem("brief", "--budget", "150", env={"MEM_AGENT": "me"}).out
    assert len(text) <= 150 * 3 and "zebra" in text and "did not fit" in text and "\n## Pinned" not in text


def test_status(repo):
    repo.put_example().mem("import")
    repo.write("Nearly worthless", "--importance", "0.06")
    found = repo.json("status")
    assert (found["live"], found["strength"]["nearly_archived"], found["log"]) == (
        14,
        1,
        {"verdict": "verified", "events": 2},
    )
    assert "AGENTS.md" in found["drift"] and "mem sync" in repo.mem("status").out


def test_what_did_not_fit_comes_next_time(repo):
    repo.write("New thing", "--key", "new")
    assert [sections(repo, *flags) for flags in (["--budget", "3"], [], [])] == [
        {},
        {"Lessons and more": ["new"]},
        {},
    ]
