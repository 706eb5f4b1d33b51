"""From a command and its output to causes, signatures and cures."""

import pytest
from chats import ERROR
from hypothesis import given
from hypothesis import strategies as st

from memcli.failures import symptoms
from memcli.failures.attempts import Attempts, Failure
from memcli.failures.outcome import outcome_of
from memcli.failures.signatures import signature


def first_cause(output, command="make"):
    return next((cause.line for cause in outcome_of(command, 1, output).causes), "")


@pytest.mark.parametrize(
    ("command", "code", "output", "has_failed"),
    [
        ("make 2>&1 | tail", 0, "make: *** [all] Error 2", True),
        ("make 2>&1 | tail", 0, "12 passed, 0 failed", False),
        ("make", None, ERROR, True),
        ("cat log 2>&1 | tail", 0, ERROR, False),
        ("cat a; grep x b", 1, ERROR, False),
        ("grep x nope", 2, "", True),
        ("npm test 2>&1 | tail", 0, "error: the mock refused\n 40 pass\n 0 fail", False),
        ("npm test", 0, "error: the mock refused\ndone", False),
        ("sed -z p a | head", 0, "sed: illegal option -- z\nusage: sed script", True),
        ("ls *.nope | head", 0, "zsh: no matches found: *.nope", True),
        ("gh run view 1 --log | tail", 0, f"{ERROR}\n1 failed", False),
        ("ruff check . | head", 0, "a.py:1:80: E501 Line too long (120 > 100)", True),
        ("wrap npm test", 0, f"{ERROR}\n2 failed, 9 passed", True),
    ],
)
def test_what_counts_as_a_failure(command, code, output, has_failed):
    assert outcome_of(command, code, output).has_failed == has_failed


@pytest.mark.parametrize(
    ("output", "symptom"),
    [
        ("Traceback (most recent call last):\nKeyError: 'a'\n\nOSError: no disk\n", "OSError: no disk"),
        ("\x1b[31merror[E0432]: bad import\x1b[0m\nerror: could not compile", "error[E0432]: bad import"),
        ("Error: unsupported\n  at x\n  code: 'ERR_OSSL_EVP'\n", "Error: unsupported (ERR_OSSL_EVP)"),
        ("a\nsh: 1: jest: not found\nnpm error Lifecycle failed", "sh: 1: jest: not found"),
        ("[vet] ERROR task failed\n[vet] a/b.go:3:1: shadows err (shadow)\n", "shadows err (shadow)"),
        ("web:build: Error: no API_URL\nweb:build: ERROR: command finished with error", "Error: no API_URL"),
        ("bad flag --x\nUsage: tool [flags]\n", "bad flag --x"),
        ("Error:\n  the registry is sealed\n", "Error: the registry is sealed"),
        ("FAIL\nFAIL\tshop/tax\t0.4s\nmake: *** [test] Error 1", ""),
        ("\n", ""),
    ],
)
def test_the_symptom_is_the_line_that_names_the_cause(output, symptom):
    assert first_cause(output) == symptom


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED ::1:6000", True),
        ("a/b.ts(3,1): error TS2835: needs an ending", "c.ts(90,12): error TS2835: needs an ending", True),
        ("cannot lock /home/a/x/db after 3.5s", "cannot lock /Users/b/db2 after 120ms", True),
        ("job 9f3c2a71b0 was evicted at 10:31:07", "job 00ab77e1c4 was evicted at 23:00:00", True),
        ("bash: line 1: just: command not found", "/bin/bash: just: command not found", True),
        ("No such file or directory: '/a/env.toml'", "No such file or directory: '/b/c/env.toml'", True),
        ("No such file or directory: '/a/env.toml'", "No such file or directory: '/a/key.pem'", False),
        ("error TS2307: broken", "error TS2304: broken", False),
        ("KeyError: 'DATABASE_URL'", "KeyError: 'user_id'", False),
        ("KeyError: 'a'", "OSError: 'a'", False),
        ("Cannot find module '@shop/tax'", "Cannot find module '@shop/cart'", False),
        ("refused (HTTP 401)", "refused (HTTP 403)", False),
    ],
)
def test_a_signature_keeps_codes_and_names_and_nothing_that_varies(one, other, is_same):
    assert (signature(one) == signature(other)) == is_same
    assert bool(symptoms.Output(f"start\n[job] {other}\nend").sightings(one)) == is_same


@pytest.mark.parametrize(
    "symptom",
    [
        "FAIL",
        "error",
        "[lint] ERROR task failed",
        "Build failed",
        "exit code 1",
        "3 failed",
        "Usage: x [flags]",
    ],
)
def test_a_verdict_is_too_general(symptom):
    assert symptoms.is_too_general(symptom) and not symptoms.Output(symptom).sightings(symptom)


@pytest.mark.parametrize("symptom", ["Killed", "TS2307", "exit code 137", "Segmentation fault", "内存不足"])
def test_a_short_cause_is_not(symptom):
    assert not symptoms.is_too_general(symptom)
    assert {*symptoms.needed_words(symptom)} <= symptoms.Output(f"worker: {symptom}.").words()


@pytest.mark.parametrize(
    ("symptom", "line"),
    [
        ("Killed", "killed 3 mutants"),
        ("undefined: time", "undefined: timeout"),
        ("ENOSPC", "✓ reports ENOSPC"),
    ],
)
def test_a_symptom_is_not_seen_in_other_words(symptom, line):
    assert not symptoms.Output(line).sightings(symptom)


@given(st.lists(st.text("aE1 /:.'[(-\\é…*", min_size=1, max_size=12), max_size=30).map(" ".join))
def test_a_proposed_symptom_is_found_in_its_own_output(text):
    output = f"Error: quorum lost {text}"
    for cause in symptoms.safe_to_keep(outcome_of("make", 1, output).causes, str):
        assert symptoms.Output(output).sightings(cause.line)
        assert {*symptoms.needed_words(cause.line)} <= symptoms.Output(output).words()


@pytest.mark.parametrize(
    ("failed", "passed", "is_fixed"),
    [
        ("npm test", "NODE_OPTIONS=--x npm test 2>&1 | tail -5", True),
        ("npm run build", "cd web && pnpm build", True),
        ("pytest -q", "uv run pytest -q", True),
        ("python a.py", "python3.12 a.py", True),
        ("pip install x", "uv pip install x", True),
        ("cargo test", "cargo test --features db", True),
        ("make", "export CC=clang\nmake > log", True),
        ("wrap npm run test", "npm run test", True),
        ("curl a.test/?b=1", "curl 'a.test/?b=1'", True),
        ("pytest", "pip install pytest", False),
        ("pytest", "pytest --version", False),
        ("pytest a.py", "pytest b.py", False),
        ("pytest -k tax", "pytest -k cart", False),
        ("pytest", "pytest -k tax", False),
        ("python -c 'a = 1 / 0'", "python -c 'a = 1 / 2'", False),
        ("pytest", "pytest -v", False),
        ("pytest", "pytest -x | grep tax", False),
        ("pytest", "git stash && pytest", False),
        ("make", "echo 'make", False),
    ],
)
def test_a_cure_is_the_same_work_passing_in_another_way(failed, passed, is_fixed):
    tried = Attempts()
    tried.failed(Failure(failed, outcome_of(failed, 1, ERROR).causes, {}))
    endings = tried.ran(passed, "", outcome_of(passed, 0, ""), str)
    assert any(ending.cure for ending in endings) == is_fixed
