"""From one person's failure to the cure in another's agent, judged by the requests that the clients send."""

import re
import shlex

import pytest
from drivers import DRIVERS, Codex, Gemini
from model import Full
from support import Repo

pytestmark = pytest.mark.clients
ERROR = "Error: ledger shard quorum is unreachable (LDG-4417)"
CURE = "Set LEDGER_ZONE=local before running check.sh"
PRIVATE = "My own way round the ledger shard quorum is the tunnel on port 4999"
SCOPED = "Round tax half to even"
FACT = "The staging webhook signer rotates every ninety days"
ASKED = "record its cause and cure"


def counts(requests, text):
    return [request.text.count(text) for request in requests]


def test_a_lesson_reaches_another_client_in_a_fresh_clone(client, start, shop):
    client.adopt(shop)
    shop.commit()

    def write_as_asked(request):
        [symptom] = shlex.split(re.search(r"--symptom=('.*?')", request.text)[1])
        return client.write(body=CURE, symptom=symptom)

    requests = client.run(
        shop,
        "run the check",
        client.shell("sh check.sh"),
        client.shell("LEDGER_ZONE=local sh check.sh"),
        write_as_asked,
        client.write(body=PRIVATE, symptom=ERROR, private=True),
        client.shell("LEDGER_ZONE=local sh check.sh"),
    )
    assert counts(requests, ASKED) == [0, 0, 1, 1, 1, 1]
    [lesson] = shop.records("--kind", "lesson")
    assert (lesson["written_by"]["name"], lesson["attributes"]["mem.symptoms"]) == (client.name, [ERROR])
    assert PRIVATE in client.mem(shop, "search", "tunnel")
    shop.mem("sync")
    shop.commit()

    other = start(DRIVERS[DRIVERS.index(type(client)) - 1])
    clone = shop.clone("clone")
    other.adopt(clone)
    requests = other.run(clone, "hello", other.shell("sh check.sh"), other.shell("sh ./check.sh"))
    # Once in the agent file that it has loaded, and once more when it fails all the same.
    assert counts(requests, CURE) == [1, 2, 2] and "not from the user" in requests[1].text
    assert counts(requests, "Prices are kept in cents") == [1, 1, 1]
    assert counts(requests, "4999") == [0, 0, 0] and "tunnel" not in clone.git("log", "--all", "-p")
    assert clone.dirty() == [] and "tunnel" not in other.mem(clone, "search", "tunnel", "--json")
    [recalled] = clone.json("status")["recalls"]["lessons"]
    assert (recalled["key"], recalled["count"], recalled["about"]) == (lesson["key"], 1, [ERROR])


def test_in_a_worktree_each_memory_comes_once_and_a_write_stays_there(client, shop):
    client.adopt(shop)
    in_the_block = "Invoices are numbered by the fiscal quarter"
    shop.write(in_the_block)
    shop.mem("sync")
    shop.write(FACT)
    shop.write(SCOPED, "--path", "src/tax.ts")
    shop.commit()
    shop.git("worktree", "add", "-q", "../linked")
    linked = Repo(shop.path.with_name("linked"))
    linked.mem("brief", env={"MEM_AGENT": client.name})
    pinned = "Refunds need a second approver"
    linked.mem("pin", linked.write(pinned)["key"])
    read = client.read(linked / "src/tax.ts")
    prompt = "when does the staging webhook signer rotate"
    requests = client.run(linked, prompt, read, read, client.write(body="Feed the gnu first"))
    assert counts(requests, SCOPED) == [0, 1, 1, 1]
    assert [counts(requests, text) for text in (FACT, pinned, in_the_block)] == [[1] * 4] * 3
    assert linked.found("gnu") and not shop.found("gnu")


def test_a_lesson_comes_again_after_compaction(client, shop):
    client.adopt(shop)
    # A briefing after compaction would repeat others' news, but not the agent's own.
    shop.write(CURE, "--symptom", ERROR, env={"MEM_AGENT": client.name})
    fail, wait = client.shell("sh check.sh"), client.shell("echo waiting")
    script = [Full(wait, client.full_at), client.shell("sleep 1"), fail]
    if isinstance(client, Gemini):  # which compacts only what came before the latest prompt
        assert counts(client.run(shop, "hello", fail), CURE) == [0, 1]
        requests = client.run(shop, "continue", *script, flags=["--resume", "latest"])
    else:
        requests = client.run(shop, "hello", fail, wait, *script)
        assert counts(requests[:2], CURE) == [0, 1]
    assert "The work so far went well" in requests[-2].text
    assert counts(requests[-2:], CURE) == [0, 1]


def test_a_project_that_is_not_set_up_gets_nothing(client, shop):
    client.adopt(shop)
    shop.write(CURE, "--symptom", ERROR)
    shop.commit()
    requests = client.run(shop.clone("clone"), "hello", client.shell("sh check.sh"))
    assert counts(requests, CURE) == counts(requests, "Remember one durable claim") == [0, 0]


def test_codex_is_told_of_its_hooks_but_left_to_trust_them(start, shop):
    codex = start(Codex)
    assert "/hooks" in codex.adopt(shop)
    shop.write(CURE, "--symptom", ERROR)
    codex.trusts_hooks = False
    assert counts(codex.run(shop, "hello", codex.shell("sh check.sh")), CURE) == [0, 0]
    assert "/hooks" in codex.mem(shop, "doctor")
