"""Random writes, hand edits, syncs, commits and merges on two branches. Every word must survive."""

import itertools
import os
import random
import re
from dataclasses import replace

import pytest
from support import tree

from memcli.formats.block import block
from memcli.formats.block.block import END
from memcli.formats.shapes.sections import Sections

FILES = ["AGENTS.md", "CLAUDE.md", "app/AGENTS.md"]


class Team:
    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.words = (f"word{n}x" for n in itertools.count())
        self.branch, self.other = "main", "side"
        self.expected = {"main": set(), "side": set()}
        repo.put({path: f"# {path}\n\nAbout {path}.\n\n## Notes\n\nNotes on {path}.\n" for path in FILES})
        repo.commit()
        repo.git("branch", "side")

    def word(self):
        self.expected[self.branch].add(word := next(self.words))
        return word

    def key(self):
        return self.random.choice(self.repo.records())

    def write(self):
        scope = self.random.choice([[], ["--path", "app"]])
        self.repo.write(f"Lesson {self.word()}", "--key", f"key{self.random.randrange(6)}", *scope)

    def correct(self):
        record = self.key()
        self.repo.write(f"{record['body'].rstrip()} {self.word()}\n", "--id", record["id"])

    def archive(self):
        if len(self.repo.records()) > 3:
            self.repo.mem("archive", self.key()["id"])

    def _edit(self, change):
        path = self.random.choice(FILES)
        lines = self.repo.text(path).split("\n")
        change(lines)
        self.repo.put({path: "\n".join(lines)})

    def edit_by_hand(self):
        def change(lines):
            if prose := [at for at, line in enumerate(lines) if re.match(r"(- )?[A-Za-z]", line)]:
                lines[self.random.choice(prose)] += f" {self.word()}"

        self._edit(change)

    def add_by_hand(self):
        def change(lines):
            places = [at for at, line in enumerate(lines) if line.startswith(("## Notes", "- ", END))]
            lines.insert(
                self.random.choice([*places, len(lines)]), f"## Topic {self.word()}\n\nText {self.word()}\n"
            )

        self._edit(change)

    def delete_by_hand(self):
        self.settle()

        def change(lines):
            if bullets := [at for at, line in enumerate(lines) if line.startswith("- ")]:
                del lines[self.random.choice(bullets)]

        self._edit(change)

    def sync(self):
        self.repo.mem("sync", code=None)

    def switch(self):
        self.repo.commit()
        self.repo.git("switch", self.other)
        self.branch, self.other = self.other, self.branch

    def merge(self):
        self.repo.commit()
        self.repo.git("merge", "--no-commit", self.other, check=False)
        self.expected[self.branch] |= self.expected[self.other]
        conflicted = self.repo.git("diff", "--name-only", "--diff-filter=U").split("\n")
        assert not [
            path for path in conflicted if path.startswith(".mem/") and not path.startswith(".mem/records/")
        ]
        self.settle()
        self.repo.commit()

    def settle(self):
        run = self.repo.mem("resolve", "--keep", self.random.choice(["file", "store"]), code=None)
        for path in re.findall(r"error: (\S+): the conflict is in your own text", run.err):
            self._keep_both_sides_of_own_text(path)
        if run.code:
            self.repo.mem("resolve")
        self.repo.mem("sync", "--check")
        self.repo.mem("check")
        stored = " ".join(str(record) for record in self.repo.records("--all"))
        # A rule that one branch archived and the other kept reads as its file has it. Its record has the rest.
        stored += str(tree(self.repo / ".mem/records"))
        assert {word for word in self.expected[self.branch] if word not in stored} == set()
        assert not any(b"<<<<<<<" in data for data in tree(self.repo.path).values())

    def _keep_both_sides_of_own_text(self, path):
        """The conflict in the list is left to mem."""
        cuts = [block.cut(self.repo.git("show", f":{stage}:{path}") + "\n", Sections()) for stage in (2, 3)]
        lines = cuts[0].own.split("\n")
        own = "\n".join([*lines, *(line for line in cuts[1].own.split("\n") if line not in lines)]) + "\n"
        ours, theirs = (block.paste(replace(cut, own=own, followed_by=""), Sections()) for cut in cuts)
        text = f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"
        self.repo.put({path: text})


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 6))))
def test_no_text_is_lost_and_everything_settles(repo, seed):
    team = Team(repo, seed)
    steps = [team.write] * 3 + [team.sync] * 4 + [team.edit_by_hand, team.add_by_hand, team.switch] * 2
    steps += [team.correct, team.archive, team.delete_by_hand, team.merge]
    for _ in range(35):
        team.random.choice(steps)()
    team.merge()
