"""Repeated mistakes, from transcripts laid out as Claude Code keeps them."""

import itertools
import json
import re

import pytest
from chats import ERROR, Chat, asked_symptoms
from support import Repo, tree

from memcli.agents import history

FAILS, CURED = ("sh check.sh", 3, ERROR), ("LEDGER_ZONE=local sh check.sh", 0, "")
OTHER = "error: the signing key for invoices has expired"
STUCK = ("make sign", 2, OTHER)
_minutes = itertools.count()


@pytest.fixture
def talk(isolated):
    def write(folder, *runs):
        minute, rows = next(_minutes), []
        for at, (command, code, output) in enumerate(runs):
            call = {"type": "tool_use", "id": str(at), "name": "Bash", "input": {"command": command}}
            said = f"Exit code {code}\n{output}" if code else output
            result = {"type": "tool_result", "tool_use_id": str(at), "content": said, "is_error": bool(code)}
            time = f"2026-03-02T{minute // 60 % 24:02}:{minute % 60:02}:00Z"
            rows += [
                {"type": role, "cwd": str(folder), "timestamp": time, "message": {"content": [part]}}
                for role, part in (("assistant", call), ("user", result))
            ]
        file = isolated / ".claude/projects" / re.sub(r"\W|_", "-", str(folder)) / f"talk-{minute}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return file

    return write


@pytest.fixture
def shop(adopted, talk):
    """One mistake with a cure in two conversations, and one with none in three."""
    for runs in ([FAILS, CURED, STUCK], [STUCK, STUCK], [FAILS, FAILS, CURED], [STUCK]):
        talk(adopted.path, *runs)
    return adopted


def found(repo, *command):
    return [(one["symptoms"], one["conversations"], one["cure"]) for one in repo.json(*command)]


def test_each_repeated_mistake_is_proposed_once_and_the_costliest_first(shop, talk):
    talk(shop.path, ("make docs", 2, "error: met only once in the manual"))
    expected = [([OTHER], 3, ""), ([ERROR], 2, "as `LEDGER_ZONE=local sh check.sh`")]
    assert found(shop, "learn", "--history") == found(shop, "review") == expected
    assert shop.dirty() == []
    for _ in range(2):
        talk(shop.path, FAILS)
    assert [count for _, count, _ in found(shop, "learn", "--history")] == [4, 3]


def test_an_accepted_cure_reaches_a_clone_and_a_failure_with_none_is_never_stored(shop):
    uncured, _ = shop.json("learn", "--history")
    assert "no cure is known" in shop.mem("review", uncured["id"], "--yes", code=1).err
    assert [one["outcome"] == "waiting" for one in shop.json("review", "--yes")] == [True, False]
    shop.commit()
    clone = shop.clone("clone").adopt()
    assert "LEDGER_ZONE=local" in Chat(clone).fails("sh check.sh")
    assert len(clone.records("--kind", "lesson")) == 1


def test_a_person_gives_or_corrects_the_cure(shop):
    for one, cure in zip(shop.json("learn", "--history"), ("Renew the key", "Set the zone"), strict=True):
        record = shop.json("review", one["id"], "--cure", cure)[0]["record"]
        assert (record["body"].strip(), record["attributes"]["mem.symptoms"]) == (cure, one["symptoms"])
    shop.mem("review", "--cure", "For which?", code=2)
    assert shop.json("learn", "--history") == []


def test_the_next_agent_past_it_is_asked_at_once_and_its_lesson_ends_the_proposal(shop):
    shop.mem("learn", "--history")
    chat = Chat(shop)
    chat.fails("make sign", OTHER)
    chat.opens("keys.toml", "Edit")
    assert asked_symptoms(chat.passes("make sign")) == [OTHER]
    shop.write("Renew the key in keys.toml", "--symptom", OTHER)
    assert [symptoms for symptoms, _, _ in found(shop, "review")] == [[ERROR]]


def test_a_rejected_mistake_does_not_come_back(shop, talk):
    shop.mem("learn", "--history")
    shop.mem("review", "--reject")
    talk(shop.path, FAILS, CURED, STUCK)
    assert shop.json("learn", "--history") == []


def test_nothing_unread_reaches_git(shop):
    shop.mem("learn", "--history", "--yes")
    assert "LEDGER_ZONE" in shop.mem("recall", ERROR).out
    assert shop.dirty() == []


def test_secrets_and_this_machines_paths_are_not_kept(adopted, talk):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    for _ in range(2):
        failing = ("sh check.sh", 1, f"Error: {adopted.path}/keys refused the token {token}")
        talk(adopted.path, failing, (f"TOKEN={token} sh check.sh", 0, ""))
    [proposal] = adopted.json("learn", "--history")
    assert "./keys refused" in proposal["body"] and str(adopted.path) not in proposal["body"]
    assert not any(token.encode() in data for data in tree(adopted.state, skip=()).values())


def test_worktrees_and_subfolders_count_and_a_neighbour_does_not(adopted, talk):
    adopted.git("worktree", "add", "-q", "../linked")
    for folder in (adopted / "src", adopted.path.with_name("linked"), adopted.path.with_name("shop-web")):
        talk(folder, FAILS)
    assert found(adopted, "learn", "--history") == [([ERROR], 2, "")]


@pytest.mark.parametrize(
    "damage",
    [
        b'{"type": "user", "mess',
        b"\0\xff\xfe" * 9,
        b'["user"]\n{"type": "user", "message": {"content": 3}}\n',
    ],
)
def test_a_damaged_transcript_costs_only_itself(adopted, talk, damage):
    first, second, third = (talk(adopted.path, FAILS, CURED) for _ in range(3))
    first.write_bytes(damage)
    second.write_bytes(damage + b"\n" + second.read_bytes())
    third.write_bytes(third.read_bytes().replace(b"\n", b"\r\n") + damage)
    (first.parent / "folder.jsonl").mkdir()
    assert found(adopted, "learn", "--history") == [([ERROR], 2, "as `LEDGER_ZONE=local sh check.sh`")]


def test_many_transcripts_are_read_by_several_processes_and_each_once(adopted, talk):
    files = [talk(adopted.path, FAILS) for _ in range(history._WORTH_PROCESSES)]
    assert adopted.spawn("learn", "--history", "--json").json[0]["conversations"] == len(files)
    files[0].unlink()  # clients delete old conversations
    talk(adopted.path, FAILS)
    assert found(adopted, "learn", "--history") == [([ERROR], len(files) + 1, "")]


def test_adopt_plans_it_and_ends_with_the_costliest(tmp_path, talk):
    repo = Repo(tmp_path).put({"AGENTS.md": "# Shop\n"})
    repo.git("init", "-q")
    for runs in ([FAILS, CURED], [FAILS], [STUCK], [STUCK], [STUCK]):
        talk(repo.path, *runs)
    said = repo.mem("adopt", "--yes", "--no-model").err
    assert "past conversations" in said.partition("Done")[0]
    assert said.endswith(
        f"  3 conversations: {OTHER}\n    no cure yet\n"
        f"  2 conversations: {ERROR}\n    it passed as `LEDGER_ZONE=local sh check.sh`\n"
    )
    assert not any(b"LDG-4417" in data for data in tree(repo.path, skip=(".git",)).values())


def test_transcripts_given_one_by_one_propose_a_mistake_once(adopted, talk):
    for zone in ("local", "test"):
        adopted.mem("learn", "--file", talk(adopted.path, FAILS, (f"LEDGER_ZONE={zone} sh check.sh", 0, "")))
    assert [symptoms for symptoms, _, _ in found(adopted, "review")] == [[ERROR]]


def test_a_cure_that_goes_to_the_root_does_so_in_any_clone(adopted, talk):
    for _ in range(2):
        talk(
            adopted / "web",
            ("npm run lint", 1, "error: no script is named lint:"),
            (f"cd {adopted.path} && npm run lint", 0, ""),
        )
    [proposal] = adopted.json("learn", "--history")
    assert proposal["body"].endswith(
        'lint. It passed as `cd "$(git rev-parse --show-toplevel)" && npm run lint`.'
    )


def test_cures_of_different_errors_are_not_called_repeats(adopted, talk):
    for _ in range(2):
        talk(
            adopted.path,
            ("wrap bun run test", 2, "error: unrecognized subcommand 'bun'"),
            ("bun run test", 0, ""),
        )
        linting = ("bun run lint", 1, "error: the formatter would have changed the content")
        talk(adopted.path, linting, ("bun run lint:fix", 0, ""), ("bun run lint", 0, ""))
    adopted.mem("learn", "--history")
    assert [one["outcome"] for one in adopted.json("review", "--yes")] == ["created", "created"]
    assert adopted.json("dedup")["groups"] == []


def test_a_fork_counts_once_and_conversations_in_one_second_count_each(adopted, talk):
    file = talk(adopted.path, FAILS)
    file.with_name("fork.jsonl").write_text(file.read_text())
    assert adopted.json("learn", "--history") == []
    file.with_name("beside.jsonl").write_text(file.read_text().replace(":00Z", ":00.400Z"))
    assert found(adopted, "learn", "--history") == [([ERROR], 2, "")]
