from collections import Counter
from fractions import Fraction
from itertools import groupby, product

import pytest

from tests.engine.luck.test_streaks import compute_by_recurrence
from tests.queries.commands.luck_helpers import (
    approximate,
    assert_alternative,
    assert_equivalent,
    assert_refused,
    assert_sweep_matches_points,
    get_values,
)


@pytest.mark.parametrize("probability", [Fraction(1, 6), Fraction(11, 20), Fraction(19, 20)])
def test_against_every_sequence(probability):
    longest = Counter()
    for tries in product((True, False), repeat=9):
        length = max((len(list(run)) for hit, run in groupby(tries) if hit), default=0)
        longest[length] += probability ** sum(tries) * (1 - probability) ** (9 - sum(tries))
    for run in range(1, 11):
        actual = get_values(f"streak {probability} run={run} in=9")
        assert actual["chance"] == approximate(
            sum(share for length, share in longest.items() if length >= run)
        )
    assert actual["longest_mean"] == approximate(sum(length * share for length, share in longest.items()))


def test_the_longest_run_among_many_tries():
    mean = sum(compute_by_recurrence(0.6, run, 5000) for run in range(1, 90))
    assert get_values("streak 60 in=5000")["longest_mean"] == approximate(mean)
    # The longest run of heads is about log2(n) - 2/3.
    assert get_values(f"streak 50 in={2**36}")["longest_mean"] == pytest.approx(36 - 0.6673, abs=1e-3)


def test_misses_and_the_wait():
    assert get_values("streak 85 misses run=3 in=50")["chance"] == approximate(
        get_values("streak 15 run=3 in=50")["chance"]
    )
    assert get_values("streak 50 run=3")["mean_wait"] == approximate(14)
    assert [get_values(f"streak {aim} run=3 in=9")["chance"] for aim in (0, 100)] == [0, 1]
    assert get_values("streak 50 run=2 in=1000000")["chance"] < 1


@pytest.mark.parametrize(
    ("rule", "limited"), [("hits", {True}), ("misses", {False}), ("both", {True, False})]
)
def test_a_cap_against_its_chain(rule, limited):
    states = {(True, 1): 1.0}
    for _ in range(300):
        after = Counter()
        for (hit, length), probability in states.items():
            goes_on = 0 if length == 3 and hit in limited else 0.55 if hit else 0.45
            after[hit, min(length + 1, 3)] += probability * goes_on
            after[not hit, 1] += probability * (1 - goes_on)
        states = after
    rate = sum(probability for (hit, _), probability in states.items() if hit)
    forced = sum(states[hit, 3] for hit in limited)
    assert get_values("streak 55 cap=3")["caps"][rule] == approximate(
        {"true_rate": rate, "predictable": forced}
    )


def test_a_cap_with_a_run():
    assert get_values("streak 55 cap=3 run=4 in=20")["capped_chance"] == 0
    assert get_values("streak 55 cap=3 run=3 in=20")["capped_chance"] == approximate(
        compute_by_recurrence(0.55, 3, 20)
    )
    assert get_values("streak 100 cap=3")["true_rate"] == approximate(0.75)


@pytest.mark.parametrize(
    ("line", "canonical_line"),
    [
        ("streak losing 5 50/50s in a row", "streak 50 run=5 misses=yes"),
        ("streak 55% winrate 8 losses in a row in 300 games", "streak 55 misses=yes run=8 in=300"),
        ("streak five heads in a row in 100 flips", "streak 50 run=5 in=100"),
        ("streak 3 nat 20s in a row", "streak 5 run=3"),
        ("streak miss three 95% shots in a row", "streak 95 misses=yes run=3"),
        ("streak 50% 5 game losing streak in 100 games", "streak 50 misses=yes run=5 in=100"),
        ("streak 60% 10 wins in a row out of 500", "streak 60 run=10 in=500"),
        ("streak 25% fail rate 3 in a row", "streak 75 misses=yes run=3"),
        ("streak 50 5 100", "streak 50 run=5 in=100"),
        ("streak 55 tries=100 run=4", "streak 55 in=100 run=4"),
        ("streak miss chance 30% 3 in a row", "streak 70 misses=yes run=3"),
        ("streak 30% chance to miss 3 in a row", "streak 70 misses=yes run=3"),
        ("streak 4 ones in a row d6", "streak 1/6 run=4"),
    ],
)
def test_line_equals_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(
    ("line", "expected_line"),
    [
        ("streak 0.5 run=4", "streak 50% run=4"),
        ("streak 45% run=7 misses", "streak miss_rate=45% run=7 misses=yes"),
    ],
)
def test_ambiguous_line_offers_its_alternative(line, expected_line):
    assert_alternative(line, expected_line)


@pytest.mark.parametrize(
    ("line", "expected_suggestions"),
    [
        ("streak 55% not lose 5 in a row", []),
        ("streak 5 reds in a row roulette", []),
        ("streak 3 crits in a row", []),
    ],
)
def test_unclear_line_is_refused(line, expected_suggestions):
    assert_refused(line, expected_suggestions)


@pytest.mark.parametrize(
    "template",
    [
        "streak 55 run={} in=50",
    ],
)
def test_range_gives_each_of_its_points(template):
    assert_sweep_matches_points(template)
