"""`mem learn --history` on what each client really wrote, before mem was there."""

import json

import pytest
from chats import ERROR

pytestmark = pytest.mark.clients


def test_a_mistake_of_two_conversations_is_proposed_with_its_cure(client, shop):
    client.run(shop, "check", client.shell("sh check.sh"), client.shell("LEDGER_ZONE=local sh check.sh"))
    client.run(shop, "check again", client.shell("sh check.sh"))
    assert f"2 conversations: {ERROR}" in client.adopt(shop)
    said = client.mem(shop, "learn", "--history", "--json")
    [proposal], _ = json.JSONDecoder().raw_decode(said, said.index("["))
    assert (proposal["symptoms"], proposal["cure"]) == ([ERROR], "as `LEDGER_ZONE=local sh check.sh`")
