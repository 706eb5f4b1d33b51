import pytest

pytestmark = pytest.mark.clients
CURE = "Set LEDGER_ZONE=local before running check.sh"


def test_the_variable_reaches_the_hooks(client, shop):
    client.adopt(shop)
    shop.write(CURE, "--symptom", "Error: ledger shard quorum is unreachable (LDG-4417)")
    client.env["MEM_HOOKS"] = "off"
    requests = client.run(shop, "run the check", client.shell("sh check.sh"))
    assert "LDG-4417" in requests[-1].text and CURE not in requests[-1].text
    assert not list(shop.state.glob("conversations/*"))
