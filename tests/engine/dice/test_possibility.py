"""Which outcomes of unbounded dice are possible."""

import pytest
from hypothesis import given, settings

from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.limits import Budget
from oddsmith.queries import ask
from tests.engine.dice.oracle import draw_pool, expressions
from tests.engine.dice.test_distributions import parse_node, seeded


@pytest.mark.parametrize(
    "query",
    [
        "d6!kh2 = 6",
        "d6!dl1 = 1",
        "d6!pdl1 = -1",
        "2d6!dh1 = 0",
        "2d6!!kl1cs=6 >= 1",
        "3d6!!kl2cs=6 >= 1",
        "3d6!!kl2 = 1",
        "2d6!!kl1 = 12",
        "min(d6!, d6!) = 6",
        "max(-d6!, -d6!) = -6",
        "abs(-d6!kh2) = 6",
        "d6!kh2*2 = 12",
        "d6!kh2+d{0,100} = 106",
        "(d6! > 3)*2 = 1",
        "(d4!)d{2,4}kh2 = 5",
        "d6! = 600",
    ],
)
def test_the_impossible_is_called_impossible(query):
    assert "is impossible: 0%" in ask(f"odds {query}").headline


@pytest.mark.parametrize("query", ["d6! = 6000", "abs(2*d6!-2*d6!) = 1"])
def test_what_cannot_be_decided_is_not_called_possible(query):
    answer = ask(f"odds {query}")
    assert "may be impossible" in answer.headline
    assert answer.values["chance"] == 0


@settings(seeded, max_examples=250)
@given(draw_pool() | expressions)
def test_whatever_a_deeper_look_finds_was_listed_or_left_open(case):
    node = parse_node(case.text)
    shallow, deep = evaluate_expression(node, Budget(), 1e-2), evaluate_expression(node, Budget(), 1e-12)
    low, high = shallow.unlisted_bounds or (1, 0)
    assert all(low <= value <= high for value in {*deep.outcomes.tolist()} - {*shallow.outcomes.tolist()}), (
        case.text
    )
    low, high = BoundsEvaluator({}).compute_bounds(node)
    assert low <= min(case.probabilities) and max(case.probabilities) <= high, case.text


def test_a_rolled_number_of_dice_can_fill_a_keep_past_where_it_was_followed():
    assert evaluate_expression(parse_node("(d6!)d2kh40"), Budget(), 1e-2).high == 80


@pytest.mark.parametrize(
    "sides", ["2*3", "13/2", "max(d4,6)", "6d1", "0*d6+6", "6*(d6>=1)", "7d1dl1", "d6mi6"]
)
def test_a_size_may_be_anything_that_is_fixed(sides):
    assert ask(f"odds d({sides})").values["max"] == 6


def test_a_clamp_on_compounding_dice_is_worded_for_each_roll():
    answer = ask("odds d6!!ma8")
    assert "each roll counts at most 8 before it is added" in answer.reading
    assert answer.values["max"] is None
