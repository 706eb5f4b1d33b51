"""The hook inputs that tests/agents/test_hooks.py replays are those that the clients send."""

import json
import os
import re

import pytest
from support import MEM, PROJECT

pytestmark = pytest.mark.clients


def shape(value):
    if isinstance(value, dict):
        return {name: shape(part) for name, part in value.items()}
    return [shape(part) for part in value] if isinstance(value, list) else type(value).__name__


def test_the_recorded_inputs_are_current(client, shop, tmp_path):
    client.adopt(shop)
    program, tap, log = f"{MEM}cli", tmp_path / "tap/memcli", tmp_path / "inputs"
    tap.parent.mkdir()
    tap.write_text(
        f'#!/bin/sh\ntest "$1" = hook || exec {program} "$@"\n'
        f'printf "\\n%s " "$2" >> {log}\ntee -a {log} | {program} "$@"\n'
    )
    tap.chmod(0o755)
    for file in (*client.home.path.rglob("*.js*"), *shop.path.glob(".claude/*.json")):
        file.write_text(file.read_text().replace(program, str(tap)))
    steps = client.shell("sh check.sh"), client.shell("LEDGER_ZONE=local sh check.sh")
    client.run(shop, "when does the staging webhook signer rotate", *steps, client.read(shop / "src/tax.ts"))

    calls = [line.split(" ", 1) for line in log.read_text().splitlines() if line]
    recorded = {"calls": [{"event": event, "input": json.loads(given)} for event, given in calls]}
    if client.name == "codex":
        with open(recorded["calls"][0]["input"]["transcript_path"]) as transcript:
            recorded["transcript"] = [json.loads(line) for line in transcript if "CommandExecution" in line]
    text = json.dumps(recorded, indent=1).replace(str(shop.path), "/shop")
    text = re.sub(r'(?<="transcript_path": ")[^"]+', "/shop/.git/transcript.jsonl", text)
    file = PROJECT / f"tests/agents/recorded/{client.name}.json"
    assert str(tmp_path) not in text
    if os.environ.get("RECORD"):
        file.write_text(f"{text}\n")
    assert shape(json.loads(text)) == shape(json.loads(file.read_text()))
