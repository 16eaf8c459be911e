"""`Let`, `If`, `Given` and dice with symbols: odds against enumeration, and rolls against odds."""

import random
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product

import pytest
from scipy import stats

from oddsmith.engine.dice.errors import ImpossibleConditionError, NonconstantValueError
from oddsmith.engine.dice.evaluate import compute_condition_probability, evaluate_expression
from oddsmith.engine.dice.nodes import Binary, Given, If, Let, Number, Sum, SymbolDice, SymbolGroup, Variable
from oddsmith.engine.dice.roller import DiceRoller
from oddsmith.engine.dice.symbols import SymbolDie
from oddsmith.engine.limits import Budget
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.parser import parse_dice
from oddsmith.queries.parsing.notation.presenter import describe_expression


class Names:
    def __init__(self, *names):
        self.names = names

    def lookup(self, name):
        return Variable(name) if name in self.names else None

    def list_names(self):
        return self.names


def parse_node(text):
    return parse_dice(text, Names(), Names("n", "p", "q", "r")).node if isinstance(text, str) else text


def build_let(body, **rolls):
    return Let(tuple((name, parse_node(roll)) for name, roll in rolls.items()), parse_node(body))


def build_if(condition, then, otherwise):
    return If(parse_node(condition), parse_node(then), parse_node(otherwise))


def build_given(operand, condition):
    return Given(parse_node(operand), parse_node(condition))


def enumerate_pmf(result, *sides):
    """Return the pmf of the function `result` of some dice, excluding rolls for which it returns None."""
    ways = Counter(result(*roll) for roll in product(*(range(1, size + 1) for size in sides)))
    del ways[None]
    return {value: count / ways.total() for value, count in ways.items()}


def compute_pmf(node):
    roll = evaluate_expression(node, Budget())
    return dict(zip(roll.outcomes.tolist(), roll.probabilities.tolist(), strict=True))


FIGHT = SymbolDice(
    (
        SymbolGroup(
            Number(3), SymbolDie("fight", "", ({"hit": 2}, {"hit": 1, "star": 1}, {"block": 1}), (1, 1, 1))
        ),
    ),
    (("hit", "block"),),
)
HITS, STARS = Variable("a", "hit"), Variable("a", "star")

CASES = [
    (build_let("p kh1 - p kl1", p="4d6"), lambda *p: max(p) - min(p), [6] * 4),
    (build_let("p dl1 + p cs>=3", p="3d4"), lambda *p: sum(p) - min(p) + sum(die > 2 for die in p), [4] * 3),
    (build_let("p + n", n="d3", p="(n)d4"), lambda n, *p: n + sum(p[:n]), [3, 4, 4, 4]),
    (build_let("r * d4 + r", r="d4"), lambda r, other: r * other + r, [4, 4]),
    (
        build_let(build_if("r = 6", "2d4", build_if("r >= 3", "d4", "0")), r="d6"),
        lambda r, a, b: a + b if r == 6 else a if r >= 3 else 0,
        [6, 4, 4],
    ),
    (build_if("d6 > 4", "2d4", "-1"), lambda r, a, b: a + b if r > 4 else -1, [6, 4, 4]),
    (build_let(build_if("r = 1", "0", "6 / (r - 1)"), r="d4"), lambda r: 0 if r == 1 else 6 // (r - 1), [4]),
    (
        build_let(build_if("r = 1", "d4", "6 / (r - 1)"), r="d4"),
        lambda r, a: a if r == 1 else 6 // (r - 1),
        [4, 4],
    ),
    (build_let(build_given("r", "r >= 10"), r="3d6"), lambda *r: sum(r) if sum(r) >= 10 else None, [6] * 3),
    (build_let(build_given("r + d4", "r > d6"), r="d6"), lambda r, a, b: r + a if r > b else None, [6, 4, 6]),
    (build_let(build_given("6 / r", "r != 0"), r="dF"), lambda r: 6 // (r - 2) if r != 2 else None, [3]),
    (build_given("d4", "d6 > 3"), lambda a: a, [4]),
    (build_let(build_let("q * q + r", q="(r)d2"), r="d2"), lambda r, *q: sum(q[:r]) ** 2 + r, [2, 2, 2]),
    (
        build_let(Sum((build_let("r * r", r="d3 + r"), parse_node("r"))), r="d4"),
        lambda r, a: (a + r) ** 2 + r,
        [4, 3],
    ),
    (Sum((build_let("r * r", r="d3"), build_let("r * r", r="d3"))), lambda a, b: a * a + b * b, [3, 3]),
    (
        build_let(Sum((Binary("*", HITS, Number(10)), STARS)), a=FIGHT),
        lambda *a: 10 * max(2 * a.count(1) + a.count(2) - a.count(3), 0) + a.count(2),
        [3] * 3,
    ),
]
every_case = pytest.mark.parametrize(
    ("node", "result", "sides"), CASES, ids=[format_expression(case[0]) for case in CASES]
)


@every_case
def test_odds_agree_with_enumeration(node, result, sides):
    assert compute_pmf(node) == pytest.approx(enumerate_pmf(result, *sides), rel=1e-12)


@every_case
def test_rolls_fit_the_odds(node, result, sides):
    source, size, probabilities = random.Random(3), 600, defaultdict(float, compute_pmf(node))
    seen = Counter(DiceRoller(source, Budget()).roll(node) for _ in range(size))
    for value in {*seen, *probabilities}:
        low, high = stats.binom.interval(1 - 1e-6, size, probabilities[value])
        assert low <= seen[value] <= high, value


@pytest.mark.parametrize(
    ("node", "probability"),
    [
        (build_let("r >= 601", r="d6!"), Fraction(1, 6**100)),
        (build_let("p cs=6 >= 60 and p cs=1 = 1", p="d6!"), Fraction(1, 5 * 6**60)),
        (build_let("r + d1 >= 302", r="d6!"), Fraction(1, 6**50)),
        (build_let("q >= 301", r="d6!", q="(r)d1"), Fraction(1, 6**50)),
        (build_let(build_given("r >= 607", "r >= 601"), r="d6!"), Fraction(1, 6)),
        (build_if("d6! >= 601", "d2 = 1", "1 = 0"), Fraction(1, 2 * 6**100)),
        (build_let("r = 600", r="d6!"), 0),
        (build_let("r > 5 and r < 3", r="d6!"), 0),
        (build_let("r = 6", r="d6!kh2"), 0),
    ],
)
def test_endless_rolls_are_followed_as_far_as_the_answer_needs(node, probability):
    assert compute_condition_probability(node, Budget()) == pytest.approx(
        float(probability), rel=1e-12, abs=0
    )


def test_the_range_of_an_endless_named_roll_is_kept():
    roll = evaluate_expression(build_let("r + d4", r="d6!"), Budget())
    assert (roll.low, roll.high) == (2, float("inf"))
    roll = evaluate_expression(build_let("min(r, 9)", r="d6!"), Budget())
    assert (roll.low, roll.high) == (1, 9)


@pytest.mark.parametrize(
    "node",
    [
        build_let(build_given("r", "r > 6"), r="d6"),
        build_let(build_given("r", "r = 6"), r="d6!"),
        build_given("d4", "d6 > 6"),
    ],
)
def test_what_is_given_must_be_possible(node):
    with pytest.raises(ImpossibleConditionError):
        evaluate_expression(node, Budget())


def test_a_name_must_have_a_roll():
    with pytest.raises(NonconstantValueError):
        evaluate_expression(build_let("r + q", r="d6"), Budget())


@pytest.mark.parametrize(
    ("node", "formatted", "description"),
    [
        (
            build_let("p kh1 - p kl1", p="4d6"),
            "p=4d6: p kh1-p kl1",
            "p is one roll of 4d6: (the dice of p, keep the highest) minus (the dice of p, keep the lowest)",
        ),
        (
            build_let(build_if("r = 20", "4d6", "0"), r="d20"),
            "r=d20: if r = 20 then 4d6 else 0",
            "r is one roll of d20: 4d6 if r is exactly 20, or else 0",
        ),
        (
            build_let(build_given("r", "r >= 10"), r="3d6"),
            "r=3d6: r given r >= 10",
            "r is one roll of 3d6: r, knowing that r is at least 10",
        ),
        (
            build_let(HITS, a=FIGHT),
            "a=3 fight: a hit",
            "a is one roll of 3 fight (hit and block cancel): a hit",
        ),
        (
            Sum((build_let("r", r="d4"), Number(1))),
            "(r=d4: r)+1",
            "(r is one roll of d4: r) plus 1",
        ),
    ],
)
def test_formatting_and_description(node, formatted, description):
    assert (format_expression(node), describe_expression(node)) == (formatted, description)
