import math
import random
from collections import Counter
from fractions import Fraction

import icepool
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from icepool import Pool, d
from scipy import stats

from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.dice.roller import DiceRoller
from oddsmith.engine.limits import Budget
from oddsmith.queries import ask
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.parsing.notation.formatter import format_expression
from tests.engine.dice.oracle import draw_pool, expressions

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def parse_node(text):
    return DiceScope(Catalog(Context())).parse(text).node


def compute_pmf(text):
    roll = evaluate_expression(parse_node(text), Budget())
    return dict(zip(roll.outcomes.tolist(), roll.probabilities.tolist(), strict=True))


def assert_matches(case):
    actual = compute_pmf(case.text)
    for outcome in actual.keys() | case.probabilities.keys():
        assert actual.get(outcome, 0) == pytest.approx(case.probabilities.get(outcome, 0), abs=1e-12), (
            case.text
        )
    if case.endless:
        roll = evaluate_expression(parse_node(case.text), Budget())
        assert roll.low <= min(case.probabilities) and max(case.probabilities) <= roll.high
    else:
        assert actual.keys() == case.probabilities.keys(), case.text


@settings(seeded, max_examples=400)
@given(draw_pool())
def test_pools_agree_with_enumeration(case):
    assert_matches(case)


@settings(seeded, max_examples=150)
@given(expressions)
def test_arithmetic_agrees_with_enumeration(case):
    assert_matches(case)


@settings(seeded, max_examples=150)
@given(expressions)
def test_the_canonical_form_means_the_same(case):
    assert_matches(case._replace(text=format_expression(parse_node(case.text))))


@settings(seeded, max_examples=60)
@given(expressions)
def test_rolls_fit_the_enumerated_distribution(case):
    node, source, size = parse_node(case.text), random.Random(7), 400
    seen = Counter(DiceRoller(source, Budget()).roll(node) for _ in range(size))
    assert seen.keys() <= case.probabilities.keys()
    for outcome, probability in case.probabilities.items():
        low, high = (
            stats.binom.interval(1 - 1e-7, size, min(probability, 1)) if probability > 0.01 else (0, 25)
        )
        assert low <= seen[outcome] <= high, (case.text, outcome)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("150d6", lambda: 150 @ d(6)),
        ("40d8kh17", lambda: d(8).highest(40, 17)),
        ("40d8kl17", lambda: d(8).lowest(40, 17)),
        ("60d6dl1", lambda: d(6).highest(60, 59)),
        ("21d10km5", lambda: d(10).middle(21, 5)),
        ("300d20kh2", lambda: d(20).highest(300, 2)),
        ("{5d12,4d10,6d8,3d4}kh7", lambda: Pool({d(12): 5, d(10): 4, d(8): 6, d(4): 3}).highest(7).sum()),
        ("{4d12,3d8,3d4}kl5", lambda: Pool({d(12): 4, d(8): 3, d(4): 3}).lowest(5).sum()),
        ("{3d{2d6},3d12}kh3", lambda: Pool({2 @ d(6): 3, d(12): 3}).highest(3).sum()),
        ("(2d4)d8kh3", lambda: (2 @ d(4)).map(lambda count: d(8).highest(count, 3))),
        ("(3d6)d{0,5,7}", lambda: (3 @ d(6)) @ icepool.Die([0, 5, 7])),
        ("30d{1,1000}+d6*100000", lambda: 30 @ icepool.Die([1, 1000]) + d(6) * 100000),
        ("(2d6,3d4,d12)kh2", lambda: icepool.highest(2 @ d(6), 3 @ d(4), d(12), keep=2)),
    ],
)
def test_large_pools_agree_with_icepool_in_relative_terms(text, exact):
    die = exact()
    expected = {outcome: float(die.probability(outcome)) for outcome in die}
    assert compute_pmf(text) == pytest.approx(expected, rel=1e-11, abs=1e-305)


@pytest.mark.parametrize(
    ("query", "probability"),
    [
        ("300d6 = 1800", Fraction(1, 6**300)),
        ("300d6 <= 301", Fraction(301, 6**300)),
        ("100d20kh50 = 50", Fraction(1, 20**100)),
        ("d1000000 > 250000", Fraction(3, 4)),
        ("1000000d6kh1 >= 6", 1),
        ("300d6dl1 = 299", Fraction(1, 6**300)),
        ("d6! >= 601", Fraction(1, 6**100)),
        ("d6! = 2003", Fraction(1, 6**334)),
        ("-d6! <= -601", Fraction(1, 6**100)),
        ("d10!cs=10 >= 200", Fraction(1, 10**200)),
        ("2d6!!kl1 >= 301", Fraction(1, 6**100)),
        ("d6!kh60 >= 360", Fraction(1, 6**60)),
        ("d6!dl1 >= 240", Fraction(1, 6**40)),
        ("d6! >= 121 and d6! >= 121", Fraction(1, 6**40)),
    ],
)
def test_tiny_chances_are_right_in_relative_terms(query, probability):
    actual = ask(f"odds {query}").values["chance"]
    assert actual == pytest.approx(float(probability), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("1000d6 = 6000", "<1e-300"),
        ("1000d6 = 6001", "impossible"),
        ("1000d6 >= 1001", ">99.9%"),
        ("1000d6 >= 1000", "certain"),
        ("1000d{0,2,5} = 4997", "<1e-300"),
        ("1000d{0,2,5} = 4999", "impossible"),
        ("500d{1,3,20}kh3 = 5", "1 time in"),
        ("900d{1,3,20}kh3 = 5", "<1e-300"),
        ("900d{1,3,20}kh3 = 4", "impossible"),
        ("{900d{1,3,20},d{1,3}}kh3 = 5", "<1e-300"),
        ("{900d{1,3,20},d{1,3}}kh3 = 4", "impossible"),
        ("d6! >= 9000", "<1e-300"),
        ("d6! = 12", "impossible"),
        ("2d6!!kh1 = 6", "impossible"),
        ("4d6!kh3 > 18", "impossible"),
        ("d6! >= 1", "certain"),
        ("2d80 = 2", "1 time in 6,400"),
    ],
)
def test_the_possible_is_told_from_the_impossible(query, shown):
    assert shown in ask(f"odds {query}").headline


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("4d6!kh3", 3, 18),
        ("2d6!kl1", 1, 5),
        ("4d6!dl1", 3, None),
        ("min(d6!, 10)", 1, 10),
        ("-d6!", None, -1),
        ("d6!-d6!", None, None),
        ("5d10!cs>=8", 0, None),
        ("3d6!!cs>=8", 0, 3),
        ("(d4!)d6", 1, None),
        ("100/d6!", 0, 100),
        ("d{d6!}rr>8", 1, 8),
        ("3d6xo", 3, 36),
        ("6d10!dh2cs<=3", 0, 6),
        ("2dF!pdh3", -4, 0),
        ("d{d6!}!>3kh1", 1, None),
        ("(d6!cs=6/99)d4dl1", 0, None),
    ],
)
def test_the_range_of_endless_dice(text, low, high):
    values = ask(f"odds {text}").values
    assert (values["min"], values["max"]) == (low, high)
    assert math.fsum(values["pmf"].values()) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("faces", [[1, 2, 3, 4, 5, 6], [1, 2, 2, 3, 4, 4, 4]])
def test_long_sums_agree_with_whole_number_arithmetic(faces):
    count, ways = 701, np.array([1], dtype=object)
    for _ in range(count):
        ways = sum(np.array([0] * face + list(ways) + [0] * (6 - face), dtype=object) for face in faces)
    total = len(faces) ** count
    expected = {outcome: float(Fraction(int(way), total)) for outcome, way in enumerate(ways) if way}
    actual = compute_pmf(f"{count}d{{{','.join(map(str, faces))}}}")
    assert actual == pytest.approx(expected, rel=1e-11, abs=1e-305)
