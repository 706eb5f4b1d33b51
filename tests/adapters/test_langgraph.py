import asyncio
import random
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from memcli.adapters.langgraph import MemStore
from memcli.errors import BadInput, Declined

DAY = 24 * 60


@pytest.fixture
def store(repo, monkeypatch):
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    return MemStore(repo.path)


def keys(items):
    return [item.key for item in items]


def test_a_compiled_graph_remembers(repo, store):
    class State(TypedDict):
        said: str
        recalled: list[str]

    def remember(state: State, *, store: BaseStore):
        store.put(("users", "ann"), state["said"].split()[-1], {"text": state["said"]})

    async def recall(state: State, *, store: BaseStore):
        return {"recalled": [hit.value["text"] for hit in await store.asearch(("users",), query="drinking")]}

    graph = (
        StateGraph(State).add_sequence([remember, recall]).add_edge(START, "remember").compile(store=store)
    )
    assert asyncio.run(graph.ainvoke({"said": "Ann drinks tea"}))["recalled"] == ["Ann drinks tea"]
    assert asyncio.run(graph.ainvoke({"said": "Ann owns a cat"}))["recalled"] == ["Ann drinks tea"]
    assert repo.read("langgraph/users/ann/cat")["written_by"] == {"type": "agent", "name": "langgraph"}


def test_it_agrees_with_the_in_memory_store(store):
    pick, model = random.Random(7).choice, InMemoryStore()
    spaces = [("a",), ("a", "b"), ("a/b",), ("c", "é f", "b")]
    filters = [None, {"n": 1}, {"n": {"$gte": 1, "$ne": 2}}, {"in": {"tags": ["x"]}}, {"absent": None}]

    def plain(items):
        return sorted((item.namespace, item.key, item.value) for item in items if item)

    for _ in range(80):
        space, key, wanted = pick(spaces), pick(["k", "K", "b/k", "", "long " * 120]), pick(filters)
        value = pick([None, *({"n": n, "in": {"tags": [pick("xy")]}} for n in range(3))])
        ops = [PutOp(space, key, value), GetOp(space, key)]
        assert plain(store.batch(ops)) == plain(model.batch(ops))
        expected = plain(model.search(space[:1], filter=wanted, limit=99))
        assert plain(store.search(space[:1], filter=wanted, limit=99)) == expected
        assert plain(store.search(space[:1], filter=wanted, limit=2, offset=1)) == expected[1:3]
    for space in spaces:  # the model also lists a namespace that has become empty
        for one in (store, model):
            one.put(space, "last", {})
    for asked in (
        {},
        {"prefix": ("*", "b")},
        {"suffix": ("b",)},
        {"max_depth": 1},
        {"offset": 1, "limit": 2},
    ):
        assert store.list_namespaces(**asked) == model.list_namespaces(**asked)


def test_a_query_finds_equal_items_and_pages(store):
    for key in "abc":
        store.put(("n",), key, {"text": "First:\nrestart Postgres"}, index=False if key == "c" else None)
    store.put(("other",), "d", {"text": "restart Postgres"})
    assert keys(store.search(("n",), query="restart")) == ["a", "b"]
    assert keys(store.search(("n",), query="postgres", offset=1)) == ["b"]
    store.put(("n",), "c", {"text": "kafka"})
    [hit] = store.search(("n",), query="kafka")
    assert (hit.key, hit.score > 0) == ("c", True)


def test_a_query_matches_only_the_chosen_fields(store):
    value = {"text": "restart Postgres", "notes": [{"by": "Kafka team"}]}
    for key, fields in {"a": ["text"], "b": ["notes[*].by"], "c": ["absent"]}.items():
        store.put(("n",), key, value, index=fields)
    assert [keys(store.search(("n",), query=word)) for word in ("restarting", "kafka")] == [["a"], ["b"]]
    store.put(("n",), "a", value)
    store.put(("n",), "b", value, index=["text"])
    assert keys(store.search(("n",), query="kafka")) == ["a"]


def test_ttl(store, calendar):
    for key in ("read", "peeked", "kept"):
        store.put(("n",), key, {"v": 1}, ttl=3 * DAY)
    store.put(("n",), "kept", {"v": 1})
    calendar.go_to(2)
    assert store.get(("n",), "read").value == store.get(("n",), "peeked", refresh_ttl=False).value == {"v": 1}
    calendar.go_to(4)
    assert keys(store.search(("n",), refresh_ttl=False)) == ["kept", "read"]
    calendar.go_to(6)
    store.put(("n",), "peeked", {"v": 2})
    assert keys(store.search(("n",))) == ["kept", "peeked"]


def test_limits_and_scrubbing(repo, store, caplog):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    store.put(("n",), "k", {"text": f"Use {token}"})
    assert token not in store.get(("n",), "k").value["text"]
    assert "langgraph/n/k: masked" in caplog.text
    with pytest.raises(BadInput, match="looks like a secret"):
        store.put(("n",), token, {})
    with pytest.raises(BadInput, match="is not JSON"):
        store.put(("n",), "set", {"v": {1}})
    with pytest.raises(Declined, match="what langgraph wrote"):
        MemStore(repo.path, agent="other").delete(("n",), "k")
    store.delete(("n",), "k")
    assert (store.get(("n",), "k"), repo.keys("--archived")) == (None, ["langgraph/n/k"])
