"""Pools of unbounded dice truncate more probability than their dice do. It must stay within the bound."""

import math

import pytest
from icepool import Die, d

from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.limits import Budget
from oddsmith.queries import ask
from tests.engine.dice.test_distributions import parse_node

TOLERANCE = 1e-12


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("6d10!!kh3", lambda: d(10).explode(depth=19).highest(6, 3)),
        ("5d6!!dl1", lambda: d(6).explode(depth=24).highest(5, 4)),
        ("12d4!!kh2", lambda: d(4).explode(depth=32).highest(12, 2)),
        ("4d8!!1kh2", lambda: d(8).explode([1], depth=24).highest(4, 2)),
        ("4d6!!>=5kh3", lambda: d(6).explode([5, 6], depth=40).highest(4, 3)),
        ("8d6!", lambda: 8 @ d(6).explode(depth=24)),
        ("5d4!1", lambda: 5 @ d(4).explode([1], depth=32)),
        ("3d2!", lambda: 3 @ d(2).explode(depth=64)),
        ("9d10!cs>=8", lambda: 9 @ compute_icepool_hits(10, 8)),
    ],
)
def test_listed_chances_fall_short_by_no_more_than_the_remainder(text, exact):
    roll, die = evaluate_expression(parse_node(text), Budget(), TOLERANCE), exact()
    listed = dict(zip(roll.outcomes.tolist(), roll.probabilities.tolist(), strict=True))
    probabilities = {outcome: float(die.probability(outcome)) for outcome in die}
    assert roll.remainder.probability < 100 * TOLERANCE
    assert roll.high == math.inf
    for outcome, probability in listed.items():
        assert probability == pytest.approx(
            probabilities.get(outcome, 0), rel=1e-10, abs=roll.remainder.probability
        )
    unlisted = probabilities.keys() - listed.keys()
    assert sum(probabilities[outcome] for outcome in unlisted) <= roll.remainder.probability
    assert min(unlisted) >= roll.unlisted_bounds[0]


def compute_icepool_hits(sides, target, depth=19):
    hits = Die([0])
    for _ in range(depth):
        hits = Die([*(int(face >= target) for face in range(1, sides)), hits + 1])
    return hits


@pytest.mark.parametrize("target", [40, 150, 400])
def test_a_rare_total_of_kept_dice_is_right_in_relative_terms(target):
    die = d(10).explode(depth=60).highest(3, 2)
    actual = ask(f"odds 3d10!!kh2 >= {target}").values["chance"]
    assert actual == pytest.approx(float(die.probability(">=", target)), rel=1e-11, abs=0)
