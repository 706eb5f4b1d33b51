import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from support import PROJECT, record_json

from memcli.errors import BadInput
from memcli.formats import record_formats
from memcli.record import file
from memcli.record.encoding import decode, encode
from memcli.record.globs import covers
from memcli.record.validate import from_json

AWKWARD = [
    "no",
    "NO",
    "010",
    "1:30",
    "1.10",
    "1e3",
    "~",
    "null",
    "---",
    "\n---\n",
    "a: b",
    "a #b",
    "*x",
    "\r\n",
    " ",
]
AWKWARD += [
    "\ufeff",
    "\x85",
    "\u2028",
    "\0",
    "2026-01-02",
    "content",
    "é",
    "日本",
    "😀",
    "k" * 1100,
    "<<",
    "=",
    "_1",
]
text = st.text() | st.sampled_from(AWKWARD) | st.lists(st.sampled_from(AWKWARD), max_size=3).map("".join)
names = text.filter(bool)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | text
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
    max_leaves=5,
)
unknown = st.dictionaries(text, values, max_size=3)
SCHEMA = Draft202012Validator(json.loads((PROJECT / "schemas/record.schema.json").read_text()))


@st.composite
def records(draw):
    known = record_json(
        id=draw(names), key=draw(names), kind=draw(names), body=draw(text), attributes=draw(unknown)
    )
    known["address"] = {**draw(unknown), "level": "repo", "value": draw(text)}
    known["written_by"] = {**draw(unknown), "type": "human", "name": draw(names)}
    return from_json({**draw(unknown), **known})


@given(records())
@settings(max_examples=200)
def test_a_record_survives_its_file_and_its_json(record):
    data = file.dump(record)
    assert json.dumps(file.parse(data).to_json()) == json.dumps(record.to_json())
    assert record_formats.read_json(record_formats.write_json([record]).decode(), "x") == ([record], [])
    # Readers of YAML 1.1 must see the same values.
    assert {**yaml.safe_load(file.split(data)[0]), "body": record.body} == record.to_json()


FIELDS = [
    "spec",
    "id",
    "key",
    "kind",
    "version",
    "supersedes",
    "content_type",
    "body",
    "address",
    "lifecycle",
]
FIELDS += ["attributes", "written_by", "address/level", "address/value", "written_by/type", "written_by/name"]
FIELDS += ["lifecycle/expires_at", "lifecycle/extended_by"]
FIELDS += [f"attributes/mem.{name}" for name in ("ttl", "importance", "pinned", "created_at", "position")]
CANDIDATES = [
    None,
    "",
    "x",
    0,
    1,
    2.0,
    0.5,
    -1,
    True,
    [],
    ["a"],
    [1],
    {},
    "2026-01-02",
    "30d",
    "P1DT2H",
    "P",
    "read",
]
CANDIDATES += ["2026-01-02T03:04:05+01:00", "global", "agent", "text/plain", ...]


@pytest.mark.parametrize("field", FIELDS)
def test_the_validator_and_the_schema_agree(field):
    for value in CANDIDATES:
        data = holder = record_json()
        *sections, name = field.split("/")
        holder = data[sections[0]] if sections else data
        holder.pop(name, None) if value is ... else holder.update({name: value})
        try:
            accepted = bool(from_json(data))
        except BadInput:
            accepted = False
        assert accepted == SCHEMA.is_valid(data), value


HAND_WRITTEN = """---
# reviewed in March
spec: agent-memory/0.1
id: r1
address: {level: repo, value: shop}
key: k  # the name
kind: rule
content: mine
written_by: {type: human, name: 'me'}
attributes:
  country: NO
  release: 1.10
  seen: 2026-01-02T03:04:05Z
  gone: 1 # about gone
---
text
"""


def test_a_rewrite_keeps_comments_and_spelling():
    record = file.parse(HAND_WRITTEN.encode()).with_attributes({"added": "no", "gone": None})
    rewritten = file.dump(record, HAND_WRITTEN.encode())
    assert file.parse(rewritten) == record
    for line in [*HAND_WRITTEN.splitlines()[:13], "# about gone", 'added: "no"']:
        assert line in rewritten.decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_record_reads_the_same_however_it_was_saved(encoding, line_end):
    clean = HAND_WRITTEN + "café – “x”\n"
    assert file.parse(clean.replace("\n", line_end).encode(encoding)) == file.parse(clean.encode())


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("kind: rule", "kind: a: b", 7, "not valid YAML"),
        ("level: repo", "level: team", 5, "address.level must be one of"),
        ("content: mine", "id: again", 8, "stands twice"),
        ("id: r1\n", "", 1, "id is missing"),
        ("content: mine", "content: " + "[" * 100_000, 8, "nest"),
        ("---\ntext", "text", 1, "no closing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_names_the_line_and_the_cause(old, new, line, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        file.parse(HAND_WRITTEN.replace(old, new).encode())
    assert caught.value.line == line


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_refused_by_name_and_a_stored_one_comes_back(encoding):
    with pytest.raises(BadInput, match="UTF-16 with no byte order mark"):
        decode("# Rules".encode(encoding))
    assert encode("# Règles", encoding) == "# Règles".encode(encoding)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@settings(max_examples=500)
def test_unicode_is_never_taken_for_something_else(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert decode(text.encode(encoding))[0] == text


@pytest.mark.parametrize("text", ["é", "€5", "“x” – y", "# coding: utf-8\nÜ", "x" * 300_000 + "…"], ids=len)
def test_windows_1252_is_read_however_little_shows_it(text):
    assert decode(text.encode("cp1252")) == (text, "windows-1252")


@pytest.mark.parametrize(
    ("name", "value"),
    [("mem.created_at", "2026-02-30"), ("mem.position", 10**400), ("mem.ttl", 10**400), ("mem.ttl", "3d\n")],
    ids=["day", "position", "seconds", "duration"],
)
def test_a_value_that_only_looks_right_is_refused_by_name(name, value):
    with pytest.raises(BadInput, match=name):
        from_json(record_json(attributes={name: value}))


@given(
    st.tuples(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"]), st.binary()).map(b"".join)
)
@settings(max_examples=500)
def test_whatever_decodes_encodes_to_the_same_bytes(data):
    try:
        decoded = decode(data)
    except BadInput:
        return
    assert encode(*decoded) == data


@pytest.mark.parametrize(
    ("globs", "path", "expected"),
    [
        (["app/**"], "app/x.py", True),
        (["app/**"], "apple/x.py", False),
        (["app"], "app/deep/x.py", True),
        (["app/api/**"], "app", True),
        (["*.ts"], "src/a.ts", False),
        (["**/*.{ts,tsx}"], "src/a.tsx", True),
        (["**/*.ts", "!**/dist/**"], "x/dist/a.ts", False),
        ([], "a", False),
    ],
)
def test_paths_match_by_component(globs, path, expected):
    assert covers(globs, path) is expected
