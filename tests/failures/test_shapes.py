"""The shapes in which tools of many kinds report a failure."""

import pytest

from memcli.failures.outcome import outcome_of
from memcli.failures.symptoms import Output


def causes(output, command="make"):
    return [(cause.kind, cause.line) for cause in outcome_of(command, 1, output).causes]


@pytest.mark.parametrize(
    "output", ["Error: no 'tax'\n  at x\n  code: 'MODULE_NOT_FOUND',\n", "Lint couldn't find a config"]
)
def test_a_symptom_matches_the_output_that_it_came_from(output):
    [(_, symptom)] = causes(output)
    assert Output(output).sightings(symptom)


def test_a_symptom_needs_more_than_a_runners_word_beside_its_wildcards():
    assert not Output("npm run build").sightings("RUN v4.1.2 /srv/shop")


@pytest.mark.parametrize(
    ("output", "found"),
    [
        (
            "E722 Do not use bare `except`\n --> a.py:4:1\n  |\nFound 1 error.",
            ("finding", "E722 Do not use bare `except`"),
        ),
        (
            "thread 'tax' (7) panicked at a.rs:2:5:\nset DB_URL\nerror: test failed, to rerun pass `--lib`",
            ("error", "set DB_URL"),
        ),
        ("thread 'tax' panicked at a.rs:2:5:\nassertion failed: paid", ("slip", "assertion failed: paid")),
        (
            "E   fixture 'db' not found\nERROR a.py::test_tax\n1 error in 1s",
            ("hint", "fixture 'db' not found"),
        ),
        ("FAILED a.py::test_tax - KeyError: 'DB_URL'\n1 failed", ("error", "KeyError: 'DB_URL'")),
        (" × fails on invalid input 20ms\nAssertionError: not paid", ("slip", "AssertionError: not paid")),
        (
            "    raise NotSet('missing')\nshop.errors.NotSet: no zone\n",
            ("error", "shop.errors.NotSet: no zone"),
        ),
        ("/usr/bin/make: No module named tax", ("complaint", "/usr/bin/make: No module named tax")),
        ("[ERROR] /a/B.java:[3,5] cannot find symbol", ("slip", "cannot find symbol")),
    ],
)
def test_the_cause_is_the_message_and_not_the_test_or_place_beside_it(output, found):
    assert causes(output) == [found]
    assert Output(output).sightings(found[1])


def test_a_scripts_name_and_line_are_no_part_of_the_shells_complaint():
    [(kind, symptom)] = causes("up.sh: line 3: ZONE: unbound variable")
    assert kind == "complaint" and Output("ci/down.sh: line 9: ZONE: unbound variable").sightings(symptom)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("  3:9  error  Unexpected any. Specify a different type  @ts/no-explicit-any", "finding"),
        ("  3:9  error  Expected '===' and instead saw '=='  eqeqeq", "finding"),
        ("  3:9  error  Parsing error: ',' expected", "slip"),
        ("a.py:1: error: Function is missing a type annotation  [no-untyped-def]", "finding"),
        ("a.ts(1,1): error TS2322: Type 'string' is not assignable to type 'number'.", "slip"),
        ("a.ts(1,1): error TS2554: Expected 2 arguments, but got 1.", "slip"),
        ("error[E0382]: borrow of moved value: `a`\n --> a.rs:2:5", "slip"),
        ('npm error Missing script: "typecheck"', "error"),
        ("AttributeError: 'NoneType' object has no attribute 'get'", "slip"),
    ],
)
def test_a_rule_about_types_is_told_from_half_written_code(line, kind):
    assert causes(line)[0][0] == kind


def test_of_a_message_with_a_label_on_every_line_only_one_is_the_cause():
    lines = ["code ENOENT", "syscall open", "Could not read package.json", "To see the scripts, run:"]
    found = causes("".join(f"npm error {line}\n" for line in lines))
    assert [line for kind, line in found if kind != "hint"] == ["npm error Could not read package.json"]


def test_a_banner_gives_way_to_a_line_that_says_no():
    assert causes("On branch main\nnothing to commit") == [("hint", "nothing to commit")]


@pytest.mark.parametrize(
    ("output", "has_failed"), [("Cannot connect to the daemon", True), ("Added 2 missing rows", False)]
)
def test_a_short_refusal_is_a_failure_behind_a_pipe(output, has_failed):
    assert outcome_of("engine ps 2>&1 | tail", 0, output).has_failed == has_failed


def test_a_count_of_failed_tests_is_a_failure_and_names_no_cause():
    output = "failures:\n    tax\n\ntest result: FAILED. 3 passed; 1 failed; 0 ignored"
    assert outcome_of("make 2>&1 | tail", 0, output) == ("failed", [])


def test_a_failure_behind_a_pipe_has_its_last_words_too():
    output = "Checking...\n[warn] Style issues found. Run with --write.\nCommand failed with exit code 1."
    [cause] = outcome_of("make 2>&1 | tail", 0, output).causes
    assert cause.line == "[warn] Style issues found. Run with --write."


@pytest.mark.parametrize(
    "log", ["Gerät überfüllt\r\n".encode("utf-16"), "Gera\u0308t u\u0308berfu\u0308llt".encode()]
)
def test_a_log_is_read_however_its_accents_are_saved(adopted, log):
    adopted.write("Free some space", "--symptom", "Gerät überfüllt")
    assert [lesson["why"]["by"] for lesson in adopted.json("recall", "-", stdin=log)] == ["symptom"]
