def test_among_many_sections_of_one_title_each_replaces_its_own_earlier_version(folder):
    def sections(word, numbers):
        return "".join(f"## Note\n\nRestart service{n} {word} a change to queue{n}.\n\n" for n in numbers)

    folder.put({"source/CLAUDE.md": sections("after", range(30))})
    folder.put({"out/AGENTS.md": sections("before", reversed(range(30)))})
    folder.mem("convert", "source", "--to", "agents-md", "--out", "out", "--force")
    assert folder.text("out/AGENTS.md").split() == sections("after", reversed(range(30))).split()
