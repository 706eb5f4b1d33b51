import pytest
from support import record_json

TEXTS = {
    "a": "The automobile needs new tyres before winter.",
    "b": "Invoices are rounded to the nearest cent.",
    "c": "Restart the queue worker after each deploy.",
    "d": "Physicians must sign every prescription.",
}


@pytest.mark.parametrize("model", ["static_model", "deep_model"])
def test_a_reworded_query_is_found_and_vectors_follow_the_files(repo, request, model):
    repo.load(*(record_json(id=key, key=key, body=body) for key, body in TEXTS.items()))
    assert repo.found("car") == []
    request.getfixturevalue(model)
    assert repo.found("car")[0] == "a" and repo.found("doctor")[0] == "d"
    repo.write("Surgeons and doctors wash their hands.", "--key", "a")
    assert "a" not in repo.found("car vehicle")[:1] and repo.found("surgery")[0] == "a"
    assert repo.found("invoice rounding")[0] == "b"


@pytest.mark.parametrize("path", ["AGENTS.md", "docs/solutions/parking.md"])
def test_what_is_read_in_place_is_found_by_meaning(adopted, static_model, path):
    adopted.put({path: "# Parking\n\nLeave the automobile in the garage.\n"}).commit()
    adopted.load(*(record_json(id=key, key=key, body=TEXTS[key]) for key in "bd"))
    adopted.adopt()
    assert "automobile" in adopted.json("search", "car")[0]["record"]["body"]
