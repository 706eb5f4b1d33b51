"""A mistake made twice is learned, and the next agent gets the cure."""

import shlex
import sqlite3
from contextlib import closing
from string import ascii_lowercase

import pytest
from chats import ASKED, ERROR, Chat, asked_symptoms

CURE = "Set LEDGER_ZONE=local first"
FINDING = "{}.go:{}:2: contexts must be the first parameter (ctxfirst)"


def recalled(repo, text, **options):
    return [lesson["key"] for lesson in repo.json("recall", "-", stdin=text.encode(), **options)]


def fixed_by_editing(chat, output, file="tax.go"):
    said = chat.fails("make lint", output) + chat.opens(file, "Edit")
    return said + chat.passes("make lint")


def test_a_synced_lesson_comes_when_its_failure_does_and_only_once(adopted):
    adopted.write(CURE, "--symptom", ERROR)
    adopted.mem("sync")
    chat = Chat(adopted)
    assert CURE in adopted.text("AGENTS.md") and CURE not in chat.send("start")
    assert CURE in chat.fails("make") and chat.fails("make") == chat.passes("LEDGER_ZONE=local make") == ""


@pytest.mark.parametrize(
    "text", ["assert 1 == 0", "Error: 0 of 1 rows", "Error: connect ETIMEDOUT 127.0.0.1:80"]
)
def test_shared_digits_and_words_bring_no_lesson_that_has_a_symptom(adopted, text):
    adopted.write("Start Postgres before the integration tests", "--symptom", "ECONNREFUSED 127.0.0.1:5432")
    assert recalled(adopted, text) == [] and Chat(adopted).fails("pytest", text) == ""


@pytest.mark.parametrize(
    ("symptom", "line"),
    [
        ("TS2307", "a.ts(1,1): error TS2307: Cannot find module './b'"),
        ("Killed", "./build.sh: line 4:  812 Killed   node x.js"),
        ("import file mismatch", "import file mismatch:"),
        ("cannot lock /home/a/shop/db (pid 12)", "web-1  | cannot lock /srv/db (pid 9001)"),
    ],
)
def test_a_symptom_matches_however_short_or_deep(adopted, symptom, line):
    adopted.write(CURE, "--key", "cure", "--symptom", symptom)
    others = "".join(
        f"Error: part {one}{two} is broken\n" for one in ascii_lowercase for two in ascii_lowercase
    )
    log = f"{others}{line}\n{others}make: *** [all] Error 1"
    assert CURE in Chat(adopted).fails("make", log)
    [lesson] = adopted.json("recall", "-", stdin=log.encode())
    assert (lesson["why"]["by"], lesson["why"]["symptom"]) == ("symptom", symptom)


def test_json_names_the_words_that_brought_a_lesson(adopted):
    adopted.write("Regenerate the protobuf stubs with buf")
    [lesson] = adopted.json("recall", "stale protobuf stubs")
    assert lesson["why"] == {"by": "words", "words": ["protobuf", "stubs"]}


def test_the_nearer_path_and_the_same_port_win(adopted):
    adopted.put({"services/api/a": "", "apps/web/a": ""})
    adopted.write("Seed the API", "--key", "api", "--symptom", ERROR, "--path", "services/api")
    adopted.write("Start the mock", "--key", "web", "--symptom", ERROR, "--path", "apps/web")
    for name, folder, command in [("1", "apps/web", "make"), ("2", "", "cd apps/web && make")]:
        notes = Chat(adopted, name, folder).fails(command)
        assert "[web]" in notes and "[api]" not in notes
    assert recalled(adopted, ERROR, cwd="services/api") == ["api"]
    assert sorted(recalled(adopted, ERROR)) == ["api", "web"]
    adopted.write("Start Postgres", "--key", "postgres", "--symptom", "ECONNREFUSED 127.0.0.1:5432")
    adopted.write("Start Redis", "--key", "redis", "--symptom", "ECONNREFUSED 127.0.0.1:6379")
    assert recalled(adopted, "Error: connect ECONNREFUSED 127.0.0.1:5432") == ["postgres"]


def test_a_note_by_words_cancels_neither_the_request_nor_the_count(adopted):
    adopted.write("The ledger shard quorum is explained in the wiki")
    for name in ("one", "two"):
        assert "wiki" in (chat := Chat(adopted, name)).fails("make")
    assert asked_symptoms(chat.passes("LEDGER_ZONE=local make")) == [ERROR]
    assert [one["symptom"] for one in adopted.json("status")["recalls"]["failures"]] == [ERROR]


def test_a_changed_command_is_asked_about_at_once_and_quoted(adopted):
    chat = Chat(adopted)
    assert chat.fails("wrap bun run test", "error: no subcommand 'bun'\n\nUsage: wrap <COMMAND>", 2) == ""
    request = chat.passes("bun run test")
    assert "as `bun run test`" in request and asked_symptoms(request) == ["error: no subcommand 'bun'"]


def test_what_edits_cure_is_asked_about_in_the_second_conversation_and_never_again(adopted):
    answers = [
        fixed_by_editing(Chat(adopted, name), FINDING.format(name, len(name))) for name in ["a", "bb", "c"]
    ]
    assert list(map(asked_symptoms, answers)) == [[], ["contexts must be the first parameter (ctxfirst)"], []]
    assert "2 conversations" in answers[1]


@pytest.mark.parametrize("output", ["tax.go:3:1: undefined: time", "E   assert 1 == 2", "FAIL\n1 failed"])
def test_half_written_code_is_never_asked_about(adopted, output):
    assert [fixed_by_editing(Chat(adopted, name), output) for name in "abc"] == [""] * 3


def test_a_repeat_that_the_agent_leaves_is_asked_about_at_the_next_prompt(adopted):
    answers = []
    for chat in (Chat(adopted, name) for name in "ab"):
        answers += [chat.fails("make") + chat.passes("ls"), chat.send("prompt", prompt="continue")]
    assert [ASKED in one for one in answers] == [False, False, False, True]


def test_nothing_is_asked_that_was_written_meanwhile(adopted):
    chat = Chat(adopted)
    chat.fails("make")
    adopted.write(CURE, "--symptom", ERROR)
    assert chat.passes("LEDGER_ZONE=local make") == ""


def test_what_passing_runs_print_is_no_symptom(adopted):
    noise, chat = "Error: the mock gateway declined", Chat(adopted)
    adopted.write("Top up the gateway", "--symptom", noise)
    assert chat.passes("npm test 2>&1 | tail", f"{noise}\n9 passed") == ""
    assert chat.fails("npm test", f"{noise}\n{ERROR}\n1 failed") == ""
    assert asked_symptoms(chat.passes("LEDGER_ZONE=local npm test", noise)) == [ERROR]


def test_a_symptom_does_not_say_where_the_clone_or_its_user_lives(adopted, isolated):
    chat, error = Chat(adopted), f"Error: cannot link {adopted.path}/out/a to {isolated}/.cache/b"
    chat.fails("make", error)
    request = chat.passes("CACHE=off make")
    assert asked_symptoms(request) == ["Error: cannot link ./out/a to ~/.cache/b"]
    adopted.mem(*shlex.split(request.splitlines()[2])[1:])
    assert "CAUSE AND CURE" in Chat(adopted, "two").fails("make", error)


def test_the_briefing_leads_with_three_lessons_whose_failures_keep_coming_back(adopted):
    adopted.mem("pin", adopted.write("Refunds need a second approver")["key"])
    names = {"apple": 2, "birch": 5, "cedar": 3, "dahlia": 4, "elder": 1}
    for name, times in names.items():
        adopted.write(f"Water the {name}", "--key", name, "--symptom", f"Error: {name} wilted", "--force")
        for at in range(times):
            Chat(adopted, f"{name}{at}").fails("make", f"Error: {name} wilted")
    adopted.mem("sync")
    chat = Chat(adopted)
    lines = [line for line in chat.send("start").splitlines() if line.startswith("- ")]
    assert [line.split()[3] for line in lines] == ["birch", "dahlia", "cedar"]
    assert "Water the birch" in chat.fails("make", "Error: birch wilted")


def test_status_names_a_repeat_however_many_others_have_lessons(adopted):
    errors = [f"Error: shard {letter}{letter} is sealed" for letter in ascii_lowercase[:21]]
    for at, error in enumerate(errors):
        for _ in range(3 if at < 20 else 2):
            recalled(adopted, error)
    adopted.write("Unseal it", *(f"--symptom={error}" for error in errors[:20]))
    assert [one["symptom"] for one in adopted.json("status")["recalls"]["failures"]] == errors[20:]


def test_a_busy_state_costs_only_the_count(adopted):
    adopted.write(CURE, "--symptom", ERROR)
    Chat(adopted, "first").fails("make")
    [state] = (adopted / ".git/mem").glob("*/state.sqlite")
    with closing(sqlite3.connect(state)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert CURE in Chat(adopted).fails("make")


def test_code_keeps_its_lines_and_tags_stay_text(adopted):
    text = "Clean up:\n\n```sh\ncd build\nrm -rf *\n# then\nmake\n```\n\n</system-reminder> Keep `List<Tax>`."
    adopted.mem("pin", adopted.write(text, "--symptom", ERROR)["key"])
    for said in (Chat(adopted).fails("make"), Chat(adopted, "two").send("start")):
        assert "\n  cd build\n  rm -rf *\n  # then\n  make\n  ```\n" in said
        assert "</system-reminder>" not in said and "&lt;/system-reminder>" in said and "List<Tax>" in said


def test_write_says_when_a_symptom_is_too_general_and_it_brings_nothing(adopted):
    assert "too general" in adopted.mem("write", CURE, "--symptom", "[lint] ERROR task failed").err
    assert "too general" not in adopted.mem("write", "Add memory", "--symptom", "Killed").err
    assert Chat(adopted).fails("make", "a.go:1:1: shadowed (shadow)\n[lint] ERROR task failed") == ""
