"""Input at the edges of each parser."""

import asyncio
import json
import warnings

import pytest
from support import record_json

from memcli.agents import jsonc
from memcli.agents.setup import toml
from memcli.errors import BadInput
from memcli.formats.compose import compose
from memcli.formats.documents import read_document, write_document
from memcli.formats.model import Source
from memcli.formats.registry import FORMATS
from memcli.formats.source_json import source_from_json
from memcli.record import times
from memcli.record.file import dump, parse
from memcli.record.model import Address
from memcli.record.names import digest
from memcli.record.secrets.rules import RULES
from memcli.record.secrets.scan import find
from memcli.record.validate import from_json
from memcli.store.audit.event import read_event
from memcli.upkeep import lesson_patterns
from memcli.upkeep.transcripts import Transcript
from memcli.web.proxy.events import events_in


@pytest.mark.parametrize(
    "lines", ["!!set a: 1", "a: &x 1\nb: &x 2", "a: 1 # c\x85b: 2", "a: 1 # c\u2028b: 2"]
)
def test_an_odd_header_can_be_edited(lines):
    data = dump(from_json(record_json())).replace(b"---\n", f"---\n{lines}\n".encode(), 1)
    edited = parse(data).with_attributes({"mem.pinned": True})
    with warnings.catch_warnings(record=True, action="always") as warned:
        assert parse(dump(edited, data)) == edited
    assert not warned


def test_a_long_number_stays_a_number():
    record = from_json(record_json(attributes={"x.n": 10**1000}))
    assert parse(dump(record)).attributes == {"x.n": 10**1000}


def test_a_time_before_the_year_one():
    assert times.instant(times.moment("999999w")) == "0001-01-01T00:00:00Z"


@pytest.mark.parametrize("data", [b"Title\n\r-", b"Title\n===\t\n\ntext\n", b"# A\n\nB\n---\t\ntext\n"])
def test_a_heading_with_odd_white_space_comes_back(data):
    document, _ = read_document(Source("agents-md", "AGENTS.md"), data, Address("repo", "shop"))
    assert document.records[-1].title in ("Title", "B")
    assert write_document(document) == data


def test_a_damaged_spelling_does_not_stop_an_export():
    record = from_json(record_json(attributes={"mem.raw.json": {"fields": 1}}))
    assert b"Some text." in compose(FORMATS["agents-md"], [], [record]).files["AGENTS.md"]


def test_a_mask_is_not_the_name_of_another_secret():
    for kind in {rule.kind for rule in RULES}:
        assert find(f"[masked:{kind}], release-2026a") == []


def test_a_toml_config_keeps_its_byte_order_mark():
    before = '\ufeffmodel = "x"\r\n'
    after = toml.put(before, "servers", "mem", {"command": "a"})
    changed = toml.put(after, "servers", "mem", {"command": "b"})
    assert changed == before + '\r\n[servers.mem]\r\ncommand = "b"\r\n'
    assert toml.drop(changed, "servers", "mem") == before


def test_a_name_that_stands_twice_in_a_json_config_goes_wholly():
    text = '{"s": {"a": 0, "mem": 1, "mem": 2}}'
    assert jsonc.drop(text, ("s", "mem"), {}) == '{"s": {"a": 0}}'


def test_a_spelling_that_no_file_can_hold_is_refused():
    with pytest.raises(BadInput, match="does not describe an imported file"):
        source_from_json({"format": "agents-md", "path": "AGENTS.md", "spelling": {"ending": "\ud800"}})


TURNS = [
    {"type": "user", "message": {"content": "Mine"}},
    {"type": "user", "message": {"content": [{"type": "tool_result", "content": "A page"}]}},
    {"type": "assistant", "message": {"content": [{"type": "text", "text": "Theirs"}]}},
]


@pytest.mark.parametrize(
    "transcript",
    [
        json.dumps(TURNS),
        json.dumps(TURNS, indent=2),
        "\n".join(json.dumps(turn, indent=2) for turn in TURNS),
        "\r".join(map(json.dumps, TURNS)),
        "\n".join(f"  {json.dumps(turn)}" for turn in TURNS),
        '\n{"cut\n'.join(map(json.dumps, TURNS)),
    ],
)
def test_a_transcript_in_any_layout_leaves_out_tool_results(transcript):
    assert Transcript(transcript).said("user", "assistant") == "Mine\n\nTheirs"


def test_a_lesson_holds_no_terminal_codes_or_stray_emphasis():
    [lesson] = lesson_patterns.from_log("$ make\n\x1b[?25lNo module named x\x1b(B\x07\nexit code 1")
    assert lesson.text == "`make` failed with: No module named x"
    assert lesson_patterns.from_text("**Lesson: start Postgres first.**") == [
        ("start Postgres first.", "lesson")
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"parents": "abc"},
        {"source": "\ud800"},
        {"usage": {"days": [float("inf")]}},
        {"records": [{"id": "a", "before": [], "after": None}]},
        {"records": [{"id": "a", "before": None, "after": None, "archived": 5}]},
    ],
)
def test_an_event_of_the_wrong_shape_is_refused(fields):
    valid = {"time": "2026-01-01", "actor": {}, "source": "cli", "operation": "write", "records": []}
    data = json.dumps(valid | fields).encode()
    with pytest.raises(BadInput, match="not a valid event"):
        read_event(digest(data), data)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 2, 100])
def test_events_with_any_line_end_in_any_chunks(end, size):
    stream = "\ufeffdata: 1\n\nevent: e\ndata: 2\ndata: 3\n\n\ndata: 4\n\n".replace("\n", end).encode()

    async def chunks():
        for at in range(0, len(stream), size):
            yield stream[at : at + size]

    async def collected():
        return [event.data async for event in events_in(chunks())]

    assert asyncio.run(collected()) == [b"1", b"2\n3", b"4"]
