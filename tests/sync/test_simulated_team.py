"""Five clones work on branches that a forge merges, with no merge driver. BRANCHES=200 is the long run."""

import os
import random
import re
import subprocess

import pytest
from support import Repo

from memcli.formats.block.block import END

OPEN_AT_ONCE = 4
RULES = "# Shop\n\n## Rules\n\n" + "".join(f"- Rule {n} holds.\n- Spacer {n} stays.\n" for n in range(8))


class Team:
    def __init__(self, folder, seed, prettier):
        self.random, self.prettier = random.Random(seed), prettier
        first = Repo(folder / "first").put({"AGENTS.md": RULES})
        first.git("init", "-q")
        first.adopt()
        self.live, self.gone, self.words = set(), set(), (f"word{n}x" for n in range(10**6))
        for _ in range(6):
            self.write(first)
        first.mem("sync")
        first.commit()
        first.git("clone", "-q", "--bare", ".", folder / "origin.git")
        origin = Repo(folder / "origin.git")
        self.forge = origin.clone("forge")
        self.clones = [origin.clone(f"clone-{n}") for n in range(5)]
        for clone in self.clones[1:]:  # the first has no mem
            clone.adopt()
        self.open, self.busy = [], set()

    def word(self):
        self.live.add(word := next(self.words))
        return word

    def write(self, repo):
        word, scope = self.word(), self.random.choice([[], [], ["--path", "app/**"], ["--tag", "db"]])
        repo.write(
            f"Mind {word}:\n* it *matters*" if self.random.random() < 0.2 else f"Mind {word}",
            "--key",
            word,
            *scope,
        )

    def claim(self, places):
        """Two people who change one place, or two neighbours, conflict with or without mem."""
        free = [place for place in places if not self.busy & set(place)]
        chosen = self.random.choice(free) if free else ()
        self.claimed |= set(chosen)
        self.busy |= set(chosen)
        return chosen

    def entry(self, repo):
        """A one-line entry of the list that is not the first below a heading, where sync adds."""
        text = repo.text("AGENTS.md")
        found = re.findall(
            r"(?=(word\d+x|index)[^\n]*\n\n- Mind (word\d+x)\n\n(?:- Mind )?(word\d+x|<!--|#))", text
        )
        chosen = self.claim([(word, above, below) for above, word, below in found if word in self.live])
        return chosen[0] if chosen else None

    def supersede(self, repo):
        if old := self.entry(repo):
            repo.write(f"Mind {self.word()}", "--supersedes", repo.json("search", old)[0]["record"]["id"])
            self.retire(old)

    def retire(self, word):
        self.live.remove(word)
        self.gone.add(word)

    def edit_a_rule(self, repo):
        for rule in self.claim([(f"Rule {n} holds",) for n in range(8)]):
            repo.replace("AGENTS.md", rule, f"{rule} {self.word()}")

    def edit_an_entry(self, repo):
        if old := self.entry(repo):
            repo.replace("AGENTS.md", f"Mind {old}", f"Mind {old} and {self.word()}")

    def delete_an_entry(self, repo):
        if old := self.entry(repo):
            repo.replace("AGENTS.md", f"- Mind {old}\n\n", "")
            self.retire(old)

    def type_an_entry(self, repo):
        end = next(mark for mark in ("<!-- prettier-ignore-end -->", END) if mark in repo.text("AGENTS.md"))
        if self.claim([("<!--",)]):
            repo.replace("AGENTS.md", end, f"- Heed {self.word()}\n\n{end}")

    def branch(self, name):
        clone = repo = self.random.choice(self.clones)
        clone.git("fetch", "-q")
        if self.random.random() < 0.3:
            clone.git("worktree", "add", "-q", "-b", name, f"../{name}", "origin/main")
            repo = Repo(clone.path.with_name(name))
        else:
            clone.git("switch", "-qc", name, "origin/main")
        self.claimed = set()
        by_hand = [self.edit_a_rule, self.edit_an_entry, self.delete_an_entry, self.type_an_entry]
        if clone is self.clones[0]:
            self.random.choice(by_hand)(repo)
        else:
            for step in self.random.choices([self.write] * 6 + [self.supersede, *by_hand], k=3):
                step(repo)
            repo.mem("sync")
        if self.prettier:
            subprocess.run([self.prettier, "--write", "."], cwd=repo.path, check=True, capture_output=True)
        repo.commit()
        repo.git("push", "-q", "origin", name)
        if repo is not clone:
            clone.git("worktree", "remove", "--force", repo.path)
        self.open.append((name, self.claimed))

    def merge(self):
        name, claimed = self.open.pop(self.random.randrange(len(self.open)))
        forge = self.forge
        forge.git("fetch", "-q")
        way = self.random.choice(
            [["merge", "--no-ff", "--no-commit"], ["merge", "--squash"], ["cherry-pick", "-n"]]
        )
        done = forge.git(*way, f"origin/{name}", check=False)
        assert done.returncode == 0, forge.git("diff")
        forge.commit()
        forge.mem("sync")
        forge.commit()
        forge.git("push", "-q")
        self.busy -= claimed


def simulate(folder, seed, branches, prettier=None):
    team = Team(folder, int(os.environ.get("SEED", seed)), prettier)
    branches = int(os.environ.get("BRANCHES", branches))
    for number in range(branches):
        team.branch(f"branch-{number}")
        while len(team.open) > team.random.randrange(OPEN_AT_ONCE + 1) or (
            team.open and number == branches - 1
        ):
            team.merge()
    last = team.forge.clone("last")
    stored = set(re.findall(r"word\d+x", " ".join(record["body"] for record in last.records())))
    assert team.live == stored and not team.gone & set(re.findall(r"word\d+x", last.text("AGENTS.md")))
    assert last.json("audit", "verify")["verdict"] == "verified"
    last.mem("sync", "--check")
    last.mem("check", "--strict")
    assert all(clone.json("status")["lost"] == [] for clone in team.clones[1:])


def test_a_team_meets_no_conflict_and_loses_nothing(tmp_path):
    simulate(tmp_path, seed=1, branches=20)


@pytest.mark.interop
def test_the_same_with_prettier_on_each_commit(tmp_path, node_tools):
    simulate(tmp_path, seed=2, branches=20, prettier=node_tools / "prettier")
