"""A sync parses only the records that bear on its files, and plans what it would with all of them."""

import random
import uuid

import pytest
from support import AGENTS, record_json

from memcli.report import Reporter
from memcli.store.index import database
from memcli.store.workspace import Workspace
from memcli.sync.managed_block import lists
from memcli.sync.sync_plan import plan
from memcli.sync.transaction import Transaction


def some_records(pick, count):
    records = []
    for number in range(count):
        attributes = {
            "mem.created_at": f"2026-01-{pick.randint(1, 28):02}",
            **pick.choice([{}, {}, {"mem.importance": 0.9}, {"mem.paths": ["api/**"]}]),
            **pick.choice([{}] * 30 + [{"mem.pinned": True}] + [{"mem.archived": True}] * 4),
        }
        records.append(
            record_json(
                id=pick.choice([str(uuid.UUID(int=pick.getrandbits(128))), f"Odd id {number}"]),
                key=f"choice-{number % 7}" if number % 5 == 0 else f"key-{number}",
                kind="decision" if number % 5 == 0 else pick.choice(["lesson", "fact", "event"]),
                address={"level": pick.choice(["repo"] * 9 + ["branch"]), "value": "shop"},
                attributes=attributes,
                body=f"Number {number} is " + "very " * pick.randrange(2, 40) + "good.\n",
                **({"supersedes": records[-1]["id"]} if number % 9 == 8 else {}),
            )
        )
    return records


@pytest.mark.parametrize("is_adopted", [False, True])
def test_the_plan_is_the_same_with_few_records_parsed(repo, monkeypatch, is_adopted):
    repo.put({"AGENTS.md": AGENTS, "api/AGENTS.md": "# API\n"})
    repo.put({".mem/config.toml": repo.text(".mem/config.toml") + "\n[sync]\nbudget = 1500\n"})
    if is_adopted:
        repo.adopt()
    records = some_records(random.Random(is_adopted), 150)
    parsed, parse = [], database.from_valid_json
    monkeypatch.setattr(database, "from_valid_json", lambda data: parsed.append(data["id"]) or parse(data))
    for batch in (records[:140], records[140:]):
        repo.load(*batch)
        workspace = Workspace(repo.path, Reporter())
        workspace.refresh()
        parsed.clear()
        quick = plan(workspace)
        assert len(set(parsed)) < 60
        with monkeypatch.context() as patch:
            patch.setattr(lists, "Transaction", lambda *arguments, partly: Transaction(*arguments))
            whole = plan(workspace)
        assert len(set(parsed)) > 140
        assert quick.files
        assert quick == whole
        workspace.close()
        repo.mem("sync")
