import pytest
from drivers import Codex, Gemini
from web.conftest import Server

pytestmark = pytest.mark.clients
FACT = "The staging webhook signer rotates every ninety days"
LOADED = "Webhook signer keys for staging rotate from the vault"


def test_a_prompt_gets_its_memory_once(client, shop, model, isolated):
    if isinstance(client, Gemini):
        pytest.skip("the proxy does not speak Gemini's API")
    shop.put({"AGENTS.md": f"{LOADED}\n"}).adopt().write(FACT)
    (isolated / "mem").mkdir(exist_ok=True)
    (isolated / "mem/config.toml").write_text(f'[proxy]\nanthropic = "{model.url}"\nopenai = "{model.url}"\n')
    shop.mem("setup", "--remove", "--yes")
    server = Server(shop)
    try:
        api = "anthropic" if client.name in ("claude-code", "opencode") else "openai"
        client.url = f"{server.url}/proxy/{api}/{server.token('app')}"
        wait = client.shell("echo waiting")
        requests = client.run(shop, "when does the staging webhook signer rotate", wait, wait)
    finally:
        server.stop()
    # Codex speaks the Responses API, which passes through unchanged.
    assert [request.text.count(FACT) for request in requests] == [0 if isinstance(client, Codex) else 1] * 3
    assert [request.text.count(LOADED) for request in requests] == [1] * 3
