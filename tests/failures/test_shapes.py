"""The shapes in which tools of many kinds report a failure."""

import pytest

from memcli.failures.outcome import outcome_of
from memcli.failures.symptoms import Output


def causes(output, command="make"):
    return [(cause.kind, cause.line) for cause in outcome_of(command, 1, output).causes]


@pytest.mark.parametrize(
    "output", ["Error: no 'tax'\n  at x\n  code: 'MODULE_NOT_FOUND',\n", "Lint couldn't find a config"]
)
def test_a_symptom_matches_the_output_that_it_came_from(output):
    [(_, symptom)] = causes(output)
    assert Output(output).sightings(symptom)


def test_a_symptom_needs_more_than_a_runners_word_beside_its_wildcards():
    assert not Output("npm run build").sightings("RUN v4.1.2 /srv/shop")
