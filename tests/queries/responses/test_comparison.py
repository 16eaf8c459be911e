import numpy as np
import pytest

from oddsmith.queries.responses.comparison import Comparison, Scale, format_verdict


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0.5, 0.25], "A is better: it wins 50.0%, against 25.0%."),
        ([0.1 + 0.2, 0.3], "They tie: each wins 30.0%."),
        ([0.3, 0.30001], "B is better by a hair: each wins 30.0%."),
        ([0.1, 0.3, 0.3], "B and C tie for best: each wins 30.0%."),
        ([0.1, 0.2, 0.3], "C is best: it wins 30.0%."),
    ],
)
def test_a_verdict_calls_a_tie_a_tie(scores, expected):
    assert format_verdict("ABC"[: len(scores)], scores, "wins {}") == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([9, 8, 5, 1], [7, 6, 5, 4], "A is better at AC 1 to 2, and B at AC 4; they tie at AC 3."),
        ([9, 8, 7, 6], [1, 1, 1, 1], "A is better at AC 1 to 4."),
        ([9, 8, 7, 6], [1, 8, 1, 1], "A is better or ties at AC 1 to 4."),
        ([1, 2, 3, 4], [1, 2, 3, 4], "They tie at AC 1 to 4."),
    ],
)
def test_a_crossover_claims_only_what_was_examined(first, second, expected):
    assert (
        Comparison("AB", np.array([first, second], float), Scale(range(1, 5), "at AC {}")).format_verdict()
        == expected
    )


def test_the_headline_passes_over_a_lead_among_negligible_chances():
    scores = np.array([[0.9, 0.5, 1e-6], [0.8, 0.4, 2e-6]])
    comparison = Comparison("AB", scores, Scale([1, 2, 3], "for {}"), are_probabilities=True)
    assert comparison.format_verdict() == "A is better for 1 to 2."
    assert comparison.build_notes() == ["B leads for 3, where it is all but impossible for each."]
