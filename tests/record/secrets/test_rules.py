import base64
import json

import pytest
from fakes import fake
from support import PROJECT

from memcli.record.secrets.masking import Masker
from memcli.record.secrets.rules import RULES
from memcli.record.secrets.scan import find, masked

TOKEN = fake("ghp_«a36»")


def kinds(text):
    return [finding.kind for finding in find(text)]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.kind)
def test_each_rule_holds_for_its_samples(rule):
    assert rule.matches and rule.misses
    for sample in map(fake, rule.matches):
        assert kinds(f"Use {sample}\n") == [rule.kind], sample
        assert kinds(masked(sample)) == [], sample
        encoded = base64.b64encode(f"Use {sample}\n".encode()).decode()
        assert masked(f"got {encoded} back") == f"got [masked:base64-{rule.kind}] back", sample
    for sample in map(fake, rule.misses):
        assert kinds(f"Use {sample}\n") == [], sample


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("(ghp_«a36»), then", "([masked:github-token]), then"),
        ("a\\nghp_«a36»", "a\\n[masked:github-token]"),
        ("sshpass\xa0-p\xa0«a12»", "sshpass\xa0-p\xa0[masked:password]"),
        ("GH_TOKEN=ghp_«a36»", "GH_TOKEN=[masked:github-token]"),
        ("mysql://root:«a5»@«a5»@db:3306/x", "mysql://root:[masked:password]@db:3306/x"),
        ("?api_key=«h32»&page=2", "?api_key=[masked:credential]&page=2"),
        ("password«»=«a4»1;«a4».«a4» next", "password=[masked:password] next"),
        (
            "-----BEGIN EC «»PRIVATE KEY-----\n«a64»\n«a20»\nKeep it safe",
            "[masked:private-key]\nKeep it safe",
        ),
    ],
)
def test_all_of_the_secret_goes_and_nothing_else(text, left):
    assert masked(fake(text)) == left


def test_hashes_ids_and_variables_stay():
    text = fake(
        "Commit «h40» («h7»), id «h8»-«h4»-«h4»-«h4»-«h12», sha512-«a86»==, $API_KEY, token=${{ secrets.X }}"
    )
    assert masked(text) == text


def test_base64_that_is_wrapped_doubled_or_behind_a_path():
    data = f"{'some text ' * 5}{TOKEN} and more".encode()
    assert (
        masked(base64.encodebytes(data).decode() + "Next line") == "[masked:base64-github-token]\nNext line"
    )
    assert kinds(base64.b64encode(base64.b64encode(data)).decode()) == ["base64-github-token"]
    assert kinds("v1/" + base64.urlsafe_b64encode(data).decode()) == ["base64-github-token"]


def test_json_stays_valid_and_escapes_hide_nothing():
    assert Masker().json_text(f'{{ "a":"{TOKEN}" }}\n') == '{ "a":"[masked:github-token]" }\n'
    hidden = fake(f'{{"a": "\\u0067{TOKEN[1:]}", "password«»": 123456}}')
    assert list(json.loads(Masker().json_text(hidden)).values()) == [
        "[masked:github-token]",
        "[masked:password]",
    ]
    assert Masker().json_text(f'{{"a": "{TOKEN}", "a": 1}}') == '{"a": "[masked:github-token]", "a": 1}'


def test_the_project_holds_no_secret():
    folders = [PROJECT / name for name in ("memcli", "tests", "docs", "examples")]
    files = [*PROJECT.glob("*.md"), *(file for folder in folders for file in folder.rglob("*.[pm][yd]"))]
    texts = {file.name: file.read_text() for file in files}
    # A sample with a gap in it is a template, and no secret.
    found = [(name, text[start:end]) for name, text in texts.items() for start, end, _ in find(text)]
    # The sample store has one false alarm, so that it has an allowance.
    assert {one[1] for one in found if "«" not in one[1]} == {"12-64"}
