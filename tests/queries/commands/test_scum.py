import math
from itertools import combinations, product

import pytest

from tests.queries.commands.luck_helpers import (
    approximate,
    assert_alternative,
    assert_equivalent,
    assert_sweep_matches_points,
    get_refusal_message,
    get_values,
)

SIDES = range(1, 6)
AIMS = (2, 3, 1)


def compute_fraction(results):
    results = list(results)
    return sum(results) / len(results)


@pytest.mark.parametrize("reloads", range(4))
def test_the_schemes_against_every_roll_of_a_d5(reloads):
    loads = reloads + 1
    squads = list(combinations(range(3), min(loads, 3)))
    sets = list(product(*(combinations(SIDES, aim) for aim in AIMS)))
    expected = {
        "reseeded": compute_fraction(min(rolls) <= 3 for rolls in product(SIDES, repeat=loads)),
        "saved": compute_fraction(any(roll <= aim for aim in AIMS) for roll in SIDES),
        "per_soldier": max(
            compute_fraction(
                any(rolls[who] <= AIMS[who] for who in squad) for rolls in product(SIDES, repeat=3)
            )
            for squad in squads
        ),
        "hashed": max(
            compute_fraction(any(roll in aim_set[who] for who in squad) for aim_set in sets for roll in SIDES)
            for squad in squads
        ),
        "burn": compute_fraction(min(rolls[:loads]) <= 3 for rolls in product(SIDES, repeat=2)),
    }
    assert get_values(f"scum 2/5 3/5 1/5 reloads={reloads}")["schemes"] == approximate(expected)


def test_more_spare_shots_reach_more_rolls():
    assert get_values("scum 50 reloads=9 spares=2")["burn"] == approximate(7 / 8)


def test_a_clean_split_against_every_result():
    aims = (25, 25, 40, 42, 45, 45, 60)
    clean = 0
    for results in product((True, False), repeat=len(aims)):
        if any(
            all((roll <= aim) == hit for aim, hit in zip(aims, results, strict=True))
            for roll in range(1, 101)
        ):
            clean += math.prod(
                aim / 100 if hit else 1 - aim / 100 for aim, hit in zip(aims, results, strict=True)
            )
    actual = get_values("scum hit=42,2x45,60 miss=25,25,40")
    assert actual["clean_split"] == approximate(clean)
    assert actual["pattern"] == approximate(0.42 * 0.45**2 * 0.6 * 0.75**2 * 0.6)


@pytest.mark.parametrize(
    ("text", "roll"),
    [
        ("hit=29 miss=28", [29, 29]),
        ("hit=57", [1, 57]),
        ("miss=57", [58, 100]),
        ("hit=40 miss=40", None),
        ("miss=100", None),
        ("hit=42.5 miss=42.2", [42.2, 42.5]),
    ],
)
def test_the_hidden_roll(text, roll):
    assert get_values(f"scum {text}")["roll"] == roll


def test_the_two_forms_do_not_mix():
    assert "hit or missed" in get_refusal_message("scum 50 hit=42 miss=40")
    assert "reloads" in get_refusal_message("scum hit=42 reloads=2")


@pytest.mark.parametrize(
    ("line", "canonical_line"),
    [
        ("scum 15% x10 reloads", "scum 15 reloads=10"),
        ("scum hits=50 misses=30", "scum hit=50 miss=30"),
        ("scum 65 reloads 2", "scum 65 reloads=2"),
        ("scum 42 hit 45 hit 40 miss", "scum hit=42,45 miss=40"),
        ("scum hit at 42% and 45%, missed at 40%", "scum hit=42,45 miss=40"),
        ("scum 30% reload 5 times", "scum 30 reloads=5"),
        ("scum 45% 10 tries", "scum 45 reloads=9"),
        ("scum hit=42%, 45% miss=40, 2x38", "scum hit=42,45 miss=40,38,38"),
        ("scum 30% miss chance 3 reloads", "scum 70 reloads=3"),
    ],
)
def test_line_equals_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(
    ("line", "expected_line"),
    [
        ("scum 25% x4", "scum 25% loads=4"),
    ],
)
def test_ambiguous_line_offers_its_alternative(line, expected_line):
    assert_alternative(line, expected_line)


@pytest.mark.parametrize(
    "template",
    [
        "scum 40 reloads={}",
    ],
)
def test_range_gives_each_of_its_points(template):
    assert_sweep_matches_points(template)
