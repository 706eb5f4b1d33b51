import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import record_json

import memcli

TEXTS = {
    "retry": "Failed deployments are retried twice.",
    "french": "La préproduction est réinitialisée chaque dimanche par les équipes.",
    "german": "Die Datenbanken werden in der Nacht gesichert und nicht am Tag.",
    "camel": "ShipmentJob panics in labels.Printer when max_retry_count is nil.",
    "japanese": "テストを実行する前にデータベースを起動",
    "race": "Run go test -race before merging, then SET NOT NULL.",
    "pool": "The connection pool is small.",
    "swim": "A pool has no connection to the kubernetes cluster.",
}


@pytest.fixture
def filled(repo):
    repo.load(
        *(
            record_json(id=key, key=key, body=body, kind="fact" if key == "swim" else "lesson")
            for key, body in TEXTS.items()
        )
    )
    return repo


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("deployment failing", ["retry"]),
        ("reinitialisee", ["french"]),
        ("réinitialiser une équipe", ["french"]),
        ("Datenbank", ["german"]),
        ("shipment", ["camel"]),
        ("shipmentjob", ["camel"]),
        ("printer", ["camel"]),
        ("データベース", ["japanese"]),
        ("kuberentes", ["swim"]),
        ("kube*", ["swim"]),
        ('"connection pool"', ["pool"]),
        ('"small connection"', []),
        ("pool -kubernetes", ["pool"]),
        ("pool NOT kubernetes", ["pool"]),
        ("pool kind:fact", ["swim"]),
        ("kind:fact", ["swim"]),
        ("key:pool connection", ["pool"]),
        ("go -race", ["race"]),
        ("SET NOT NULL", ["race"]),
        ('panic: "unknown thing" in ShipmentJob', ["camel"]),
        ("xylophone", []),
    ],
)
def test_a_query_finds(filled, query, expected):
    assert filled.found(query) == expected


def test_any_text_is_a_query(filled):
    pieces = st.sampled_from(
        ['"', "-", "*", "NOT ", "kind:", "path:", " ", "(", "pool", "a", "~", "\0", "é", "日"]
    )
    with memcli.Store.open(filled.path) as store:

        @given(st.lists(pieces | st.text(max_size=3), max_size=8).map("".join))
        @settings(max_examples=150)
        def search(query):
            assert len(store.search(query, limit=2)) <= 2

        search()


def test_a_snippet_shows_the_match_and_a_budget_cuts_the_output(repo):
    for number in range(5):
        repo.load(
            record_json(
                id=f"long-{number}",
                key=f"k{number}",
                body=f"filler {number} " * 200 + "the zebra is here " + "more " * 200,
            )
        )
    assert all("the zebra is here" in hit["snippet"] for hit in repo.json("search", "zebra"))
    assert repo.json("search", "zebra", "--budget", 300)[0]["truncated"]
    for budget in (60, 250):
        assert 0 < len(repo.mem("search", "zebra", "--budget", budget).out) <= budget * 4


def test_explain_adds_up_to_the_score(filled):
    [hit, _] = filled.json("search", "connection pool", "--explain")
    assert sum(hit["why"].values()) == pytest.approx(hit["score"], abs=0.001) and hit["why"]["phrase"] > 0
    assert "words 0." in filled.mem("search", "pool", "--explain").out


def test_ask_cites_or_declines(filled):
    long = "Intro. " * 80 + "The ledger closes at midnight UTC. Late entries roll over. " + "Outro. " * 80
    filled.write(long, "--key", "ledger")
    assert (
        filled.mem("ask", "when does the ledger close?").out
        == "The ledger closes at midnight UTC. Late entries roll over. [ledger]\n"
    )
    assert filled.mem("ask", "who audits the ledger for tax fraud?", code=1).out == ""


def test_ask_answers_in_a_store_where_every_memory_shares_its_words(repo):
    repo.write("The zebra job runs nightly", "--key", "shared")
    repo.write("My zebra job is slow", "--private", env={"MEM_AGENT": "other"})
    assert "[shared]" in repo.mem("ask", "when does the zebra job start?", env={"MEM_AGENT": "me"}).out


FILLER = "".join(f"Paragraph {number} is about nothing much at all.\n\n" for number in range(8))


def test_an_answer_has_the_list_that_it_introduces_and_no_comment(repo):
    steps = "1. Run the linter. Fix what it finds.\n2. Run the tests."
    repo.write(f"{FILLER}<!-- lint: off -->\nAlways take these steps before pushing.\n\n{steps}\n\n{FILLER}")
    assert repo.json("ask", "steps before pushing")[0]["sentences"] == [
        "Always take these steps before pushing.",
        *steps.split("\n"),
    ]


def test_words_strewn_over_a_long_text_answer_nothing(repo):
    repo.write(f"Samples are in Python.\n\n{FILLER}Each version has a note.\n\n{FILLER}A title is required.")
    assert repo.json("ask", "which Python version is required", code=1) == []


def test_a_bare_heading_ranks_below_a_section_with_text(repo):
    repo.put({"AGENTS.md": "# Testing\n\n## Database\n\nThe tests need Postgres.\n"}).mem("import")
    assert repo.found("postgres needed for tests")[0] == "agents/database"
