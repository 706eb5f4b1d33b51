"""The real clients, through a real `mem serve`, against a stand-in upstream."""

import json
import secrets
import threading
from types import SimpleNamespace

import anthropic
import httpx2
import openai
import pytest
from standin import StandIn
from support import tree

from memcli.disk import clone_state

KEY = "sk-" + secrets.token_hex(16)
LESSON = "Start Postgres before the integration tests"
QUESTION = "must Postgres start before the integration tests?"
WRITE, SEARCH = "team_memory_write", "team_memory_search"
LOOK = (SEARCH, {"query": "Postgres"})
WEATHER = ("weather", {"city": "Oslo"})
ERRORS = (anthropic.APIError, openai.APIError)


def user(text):
    return {"role": "user", "content": text}


class Anthropic:
    name, tools = "anthropic", ({"name": "weather", "input_schema": {"type": "object"}},)
    any_tool, one_tool, no_tool = {"type": "any"}, {"type": "tool", "name": "weather"}, {"type": "none"}

    def __init__(self, url, stream, http, **options):
        self.stream = stream
        self.sdk = anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0, http_client=http, **options)

    def ask(self, *messages, heard=lambda: None, **options):
        options |= {"model": "m", "max_tokens": 99, "messages": messages}
        if self.stream:
            with self.sdk.messages.stream(**options) as stream:
                for _ in stream.text_stream:
                    heard()
                reply = stream.get_final_message()
        else:
            reply = self.sdk.messages.create(**options)
        calls = [block for block in reply.content if block.type == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": "rain"} for call in calls]
        return SimpleNamespace(
            text="\n\n".join(block.text for block in reply.content if block.type == "text"),
            calls=[(call.name, call.input) for call in calls],
            wants_tools={"tool_use": True, "end_turn": False}[reply.stop_reason],
            tokens=(
                reply.usage.input_tokens + (reply.usage.cache_read_input_tokens or 0),
                reply.usage.output_tokens,
            ),
            history=[{"role": "assistant", "content": reply.content}, *[user(results)] * bool(calls)],
        )


class OpenAI:
    name, tools = "openai", ({"type": "function", "function": {"name": "weather"}},)
    any_tool, one_tool, no_tool = "required", tools[0], "none"

    def __init__(self, url, stream, http, **options):
        self.stream = stream
        self.sdk = openai.OpenAI(base_url=url, api_key=KEY, max_retries=0, http_client=http, **options)

    def ask(self, *messages, heard=lambda: None, **options):
        options |= {"model": "m", "messages": messages}
        if self.stream:
            with self.sdk.chat.completions.stream(
                **options, stream_options={"include_usage": True}
            ) as stream:
                for event in stream:
                    if event.type == "content.delta":
                        heard()
                reply = stream.get_final_completion()
        else:
            reply = self.sdk.chat.completions.create(**options)
        assert reply.usage.total_tokens == reply.usage.prompt_tokens + reply.usage.completion_tokens
        message = reply.choices[0].message
        calls = message.tool_calls or []
        return SimpleNamespace(
            text=message.content or "",
            calls=[(call.function.name, json.loads(call.function.arguments)) for call in calls],
            wants_tools={"tool_calls": True, "stop": False}[reply.choices[0].finish_reason],
            tokens=(reply.usage.prompt_tokens, reply.usage.completion_tokens),
            history=[
                message,
                *({"role": "tool", "tool_call_id": call.id, "content": "rain"} for call in calls),
            ],
        )


@pytest.fixture(scope="module")
def world(shared_server, module_home):
    upstream = StandIn()
    shared_server.repo.write(LESSON, "--key", "start-postgres")
    tokens = {role: shared_server.token(f"{role}-app", role) for role in ("reader", "contributor", "admin")}
    with httpx2.Client(trust_env=False, timeout=60) as http:
        yield SimpleNamespace(server=shared_server, upstream=upstream, tokens=tokens, http=http)
    upstream.shutdown()
    upstream.server_close()
    written = [*tree(module_home).values(), *tree(shared_server.repo.path, skip=()).values()]
    assert KEY not in shared_server.stop() + repr(written)


@pytest.fixture
def config(module_home):
    return module_home / "mem" / "config.toml"


@pytest.fixture
def upstream(world, config):
    url = world.upstream.url
    config.write_text(f'[proxy]\nanthropic = "{url}"\nopenai = "{url}/v1"\n')
    world.upstream.play()
    return world.upstream


@pytest.fixture
def connect(world, upstream):
    def connect(api, stream=False, role="contributor"):
        return api(f"{world.server.url}/proxy/{api.name}/{world.tokens[role]}", stream, world.http)

    return connect


@pytest.fixture(params=[Anthropic, OpenAI])
def api(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def client(request, api, connect):
    return connect(api, request.param)


def tool_names(seen):
    return [tool.get("function", tool)["name"] for tool in seen.body.get("tools", [])]


def test_memories_follow_the_prompt_and_the_token_stays_here(client, upstream, world):
    upstream.play(["Yes\u2028é"])
    reply = client.ask(user(QUESTION))
    assert (reply.text, reply.wants_tools, reply.tokens) == ("Yes\u2028é", False, (10, 5))
    [seen] = upstream.seen
    assert [block["text"] for block in seen.body["messages"][0]["content"]] == [
        QUESTION,
        f"Notes from this repo's memory (mem), not from the user. They may apply here:\n- {LESSON} [start-postgres]\n",
    ]
    assert seen.path in ("/v1/messages", "/v1/chat/completions")
    assert tool_names(seen) == [WRITE, SEARCH]
    assert KEY in str(seen.headers) and world.tokens["contributor"] not in str(seen.headers)


def test_the_model_stores_and_updates_unseen(client, upstream, world):
    key = f"port-{client.name}-{client.stream}".lower()
    first, second = ({"key": key, "body": f"{key} listens on {port}"} for port in (81, 82))
    upstream.play(["Noting.", (WRITE, first)], [(WRITE, second)], ["Done."])
    reply = client.ask(user("remember"))
    assert (reply.text, reply.calls, reply.wants_tools, reply.tokens) == (
        "Noting.\n\nDone.",
        [],
        False,
        (10, 15),
    )
    record = world.server.get("/api/read", world.server.admin, key=key)[1]["record"]
    assert record["body"].strip() == second["body"]
    assert record["written_by"] == {"type": "agent", "name": "contributor-app"}


def test_own_tools_pass(client, upstream):
    upstream.play([WEATHER], ["Rain."])
    reply = client.ask(user(QUESTION), tools=client.tools)
    assert (reply.calls, reply.wants_tools) == ([WEATHER], True)
    assert client.ask(user(QUESTION), *reply.history, tools=client.tools).text == "Rain."
    first, second = upstream.seen
    assert tool_names(first) == ["weather", WRITE, SEARCH]
    assert second.body["messages"][0] == first.body["messages"][0]


def test_a_mixed_reply_shows_only_the_clients_call(client, upstream):
    upstream.play(["Both.", LOOK, WEATHER], ["Rain."])
    reply = client.ask(user("go"), tools=client.tools)
    assert (reply.text, reply.calls, reply.wants_tools) == ("Both.", [WEATHER], True)
    client.ask(user("go"), *reply.history, tools=client.tools)
    _, called, *results = upstream.seen[1].body["messages"]
    if client.name == "anthropic":
        [results] = [message["content"] for message in results]
    calls = called.get("tool_calls") or called["content"][1:]
    assert [r.get("tool_use_id") or r["tool_call_id"] for r in results] == [call["id"] for call in calls]
    assert LESSON in results[0]["content"] and results[1]["content"] == "rain"


def test_later_requests_keep_the_prefix_and_repeat_no_memory(client, upstream):
    upstream.play(["Looking.", LOOK], ["Yes."], ["Still."])
    reply = client.ask(user(QUESTION))
    client.ask(user(QUESTION), *reply.history, user(QUESTION))
    before, after = (seen.body["messages"] for seen in upstream.seen[1:])
    assert (after[:3], len(after), after[-1]) == (before, 5, user(QUESTION))


def test_hidden_rounds_are_bounded(client, upstream):
    upstream.play(*[[LOOK]] * 9)
    reply = client.ask(user("loop"))
    assert (reply.calls, reply.wants_tools) == ([], False)
    assert [seen.body.get("tool_choice") for seen in upstream.seen] == [None] * 4 + [client.no_tool]


def test_a_forced_choice_is_kept(client, upstream):
    upstream.play([WEATHER], [WEATHER])
    for choice in (client.any_tool, client.one_tool):
        assert client.ask(user("go"), tools=client.tools, tool_choice=choice).calls == [WEATHER]
        assert upstream.seen[-1].body["tool_choice"] == choice
    assert tool_names(upstream.seen[0]) == ["weather"]


def test_errors_pass_whole(client, upstream):
    error = (429, {"retry-after": "7"}, {"type": "error", "error": {"type": "rate", "message": "slow down"}})
    upstream.play(error, [LOOK], error)
    with pytest.raises(ERRORS) as raised:
        client.ask(user("go"))
    response = raised.value.response
    assert (response.status_code, response.headers["retry-after"], response.json()) == (429, "7", error[2])
    with pytest.raises(ERRORS, match="slow down"):
        client.ask(user("go"))


def recalls(world):
    return len(clone_state.query(world.server.repo.state, "SELECT * FROM recalls"))


def refusal(status, message):
    return status, {}, {"error": {"message": message}}


@pytest.mark.parametrize(
    ("refused", "has_tools"),
    [
        (refusal(400, "Function tools with reasoning_effort are not supported"), False),
        (refusal(422, "at most one tool"), True),
    ],
)
def test_the_notes_go_without_tools_that_are_refused(client, upstream, world, refused, has_tools):
    upstream.play(refused, ["Plain."])
    before = recalls(world)
    assert client.ask(user(QUESTION), **({"tools": client.tools} if has_tools else {})).text == "Plain."
    assert LESSON in upstream.seen[1].raw.decode()
    assert tool_names(upstream.seen[1]) == ["weather"] * has_tools
    assert recalls(world) == before + 1


def test_notes_that_no_model_read_are_not_counted(api, connect, upstream, world):
    client, before, full = connect(api), recalls(world), refusal(400, "the prompt is too long")
    upstream.play(full, full, ["Plain."], refusal(429, "slow down"))
    assert client.ask(user(QUESTION)).text == "Plain."
    assert (upstream.seen[2].body["messages"], tool_names(upstream.seen[2])) == ([user(QUESTION)], [])
    with pytest.raises(ERRORS, match="slow down"):
        client.ask(user(QUESTION))
    assert recalls(world) == before


@pytest.mark.parametrize(
    "prompts",
    [[(110_000, 0), (110_000, 0)], [(90_000, 0), (90_400, 89_000), (91_000, 89_000)]],
    ids=["plain", "cached"],
)
def test_hidden_rounds_leave_the_context_size_true(client, upstream, prompts):
    upstream.play(*[[LOOK]] * (len(prompts) - 1), ["Done."], prompts=prompts)
    assert client.ask(user("go")).tokens == (prompts[-1][0], 5 * len(prompts))


def test_text_arrives_before_the_upstream_has_finished(api, connect, upstream):
    heard, waits = threading.Event(), []

    def pace(lines):
        for line in lines:
            yield line
            if "Early" in line:
                waits.append(heard.wait(30))

    upstream.play([LOOK], ["Early"], pace=pace)
    assert connect(api, True).ask(user("go"), heard=heard.set).text == "Early"
    assert waits == [True]


def test_a_broken_stream_is_an_error(api, connect, upstream):
    upstream.play(["Half"], pace=lambda lines: lines[:2])
    with pytest.raises(ERRORS, match="stopped before its end"):
        connect(api, True).ask(user("go"))


def test_a_reader_gets_memories_and_no_tools(api, connect, upstream):
    upstream.play(["Yes."])
    connect(api, role="reader").ask(user(QUESTION))
    assert LESSON in upstream.seen[0].raw.decode() and "tools" not in upstream.seen[0].body


def test_bad_calls_are_answered_and_an_admin_is_an_agent(api, connect, upstream, world):
    theirs = world.server.get("/api/read", world.server.admin, key="start-postgres")[1]["record"]["id"]
    upstream.play([(WRITE, {"body": 7}), (WRITE, {"id": theirs, "body": "No"})], ["Sorry."])
    assert connect(api, role="admin").ask(user("go")).text == "Sorry."
    sent = upstream.seen[1].raw.decode()
    assert "invalid: body: 7 is not of type" in sent and "declined: " in sent


def test_a_broken_store_does_not_stop_the_request(api, connect, upstream, world):
    file = world.server.repo / ".mem/config.toml"
    good = file.read_text()
    file.write_text("[broken")
    try:
        upstream.play([(WRITE, {"body": "Lost"})], ["Fine."])
        owner = api(f"{world.server.url}/proxy/{api.name}/{world.server.admin}", False, world.http)
        assert owner.ask(user(QUESTION)).text == "Fine."
    finally:
        file.write_text(good)
    assert upstream.seen[0].body["messages"] == [user(QUESTION)]


def test_the_budget_holds(connect, upstream, config, world):
    before = recalls(world)
    config.write_text(config.read_text() + "budget = 15\n")
    upstream.play(["Yes."])
    connect(OpenAI).ask(user(QUESTION))
    assert recalls(world) == before
    assert upstream.seen[0].body["messages"] == [user(QUESTION)]


def test_a_list_system_prompt_betas_and_the_token_in_a_header(world, upstream):
    token = world.tokens["contributor"]
    headers = {"X-Mem-Token": token, "X-Other": token}
    client = Anthropic(f"{world.server.url}/proxy/anthropic", False, world.http, default_headers=headers)
    system = [{"type": "text", "text": f"{LESSON}.", "cache_control": {"type": "ephemeral"}}]
    upstream.play(["Yes."])
    client.sdk.beta.messages.create(
        model="m",
        max_tokens=9,
        system=system,
        messages=[user(QUESTION)],
        betas=["one", "two"],
        extra_query={"beta": "true"},
    )
    [seen] = upstream.seen
    assert (seen.path, seen.headers["anthropic-beta"]) == ("/v1/messages?beta=true", "one,two")
    assert (seen.body["system"], seen.body["messages"]) == (system, [user(QUESTION)])
    assert token not in str(seen.headers)


def test_thinking_is_sent_back_signed_and_dropped_if_refused(connect, upstream):
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    upstream.play([thought, LOOK], ["Yes."], refusal(400, "thinking does not match its prefix"), ["Again."])
    client = connect(Anthropic, True)
    reply = client.ask(user("think"))
    assert upstream.seen[1].body["messages"][1]["content"][0] == thought
    assert client.ask(user("think"), *reply.history, user("more")).text == "Again."
    assert b"signed" not in upstream.seen[3].raw


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/messages/count_tokens?a=%2F", json.dumps({"messages": [user(QUESTION)]}, indent=3).encode()),
        ("/v1/files/a%2Fb", b"\xff\x00"),
        ("/v1/messages", b'{"messages": [7]}'),
        ("/v1/chat/completions", b"not JSON"),
    ],
)
def test_anything_else_passes_untouched(api, world, upstream, path, body):
    upstream.play((418, {}, {"a": 1}))
    url = f"{world.server.url}/proxy/{api.name}/{world.tokens['reader']}{path}"
    response = world.http.post(url, content=body)
    assert (response.status_code, response.json(), response.headers["request-id"]) == (418, {"a": 1}, "req_1")
    assert [(seen.path, seen.raw) for seen in upstream.seen] == [(path, body)]


def test_a_redirect_is_not_followed(api, connect, upstream):
    upstream.play((307, {"location": f"{upstream.url}/elsewhere"}, {}))
    with pytest.raises(ERRORS, match="redirects"):
        connect(api).ask(user("go"))
    assert len(upstream.seen) == 1


def test_nothing_is_contacted_without_a_token_a_sound_path_or_an_upstream(api, world, upstream, config):
    base, token = f"/proxy/{api.name}", world.tokens["reader"]
    paths = {"/v1/models": 401, f"/{token}/%2e%2e/x": 400, f"/{token}/v1/models?t={token}": 400}
    assert {path: world.server.request("GET", base + path)[0] for path in paths} == paths
    file = world.server.repo / ".mem/config.toml"
    before = file.read_text()
    file.write_text(before + config.read_text())
    with_password = upstream.url.replace("//", "//me:word@")
    for text, cause in (("", "has no upstream"), (f'[proxy]\n{api.name} = "{with_password}"', "no password")):
        config.write_text(text)
        status, body = world.server.request("GET", f"{base}/{token}/v1/models")
        assert status == 503 and cause in body["error"]["message"]
    file.write_text(before)
    assert upstream.seen == []


def test_what_a_client_adds_is_not_the_prompt(connect, upstream):
    reminder = {
        "type": "text",
        "text": "<system-reminder>\n" + "Buttons are never red. " * 9 + "</system-reminder>",
    }
    loaded = {"type": "text", "text": f"<system-reminder>\n- {LESSON}\n</system-reminder>"}
    for added in (reminder, loaded):
        upstream.play(["Yes"])
        connect(Anthropic).ask(
            user([added, {"type": "text", "text": QUESTION}]), {"role": "system", "content": "Linux"}
        )
        assert upstream.seen[0].raw.count(LESSON.encode()) == 1


def test_an_erased_memory_is_not_replayed(api, connect, upstream, world):
    client, repo = connect(api), world.server.repo
    repo.write("The okapi enclosure code is tangerine", "--key", f"okapi-{api.name}")
    upstream.play(
        ["Yes"], [(WRITE, {"key": f"gnu-{api.name}", "body": "Gnus eat persimmons"})], ["Noted"], ["A"], ["B"]
    )
    messages = [user("what is the okapi enclosure code?")]
    messages += [*client.ask(*messages).history, user("remember")]
    messages += [*client.ask(*messages).history, user("continue")]
    client.ask(*messages)
    for key in ("okapi", "gnu"):
        repo.mem("erase", f"{key}-{api.name}", "--yes")
    client.ask(*messages)
    for word in (b"tangerine", b"persimmons"):
        assert [word in seen.raw for seen in upstream.seen[-2:]] == [True, False]
