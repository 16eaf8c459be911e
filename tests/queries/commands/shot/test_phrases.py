"""Lines for `shot`, as someone who has seen only `help` might type them."""

from math import comb

import pytest

from oddsmith.queries import ask
from tests.queries.commands.luck_helpers import (
    approximate,
    assert_alternative,
    assert_equivalent,
    assert_refused,
    assert_sweep_matches_points,
    get_answer,
    get_values,
)


@pytest.mark.parametrize(
    ("line", "canonical_line"),
    [
        ("shot 10 shots at 50% less than 3", "shot 10x50 at_most=2"),
        ("shot chance that all three 80% shots hit", "shot 3x80 all=yes"),
        ("shot odds to land at least one of 45 and 50", "shot 45 50 need=1"),
        ("shot 85 75 misses", "shot 85 75 misses=yes"),
        ("shot 100x70 40 misses", "shot 100x70 need=40 misses=yes"),
        ("shot 5x70 2 misses", "shot 5x70 need=2 misses=yes"),
        ("shot 85x2", "shot 85% 85%"),
        ("shot 3 x85", "shot 3x85%"),
        ("shot 20x5", "shot 20x5%"),
        ("shot 90/75/60", "shot 90 75 60"),
        ("shot 90%/75%", "shot 90 75"),
        ("shot 72,5%", "shot 72.5"),
        ("shot 50% twice", "shot 50 50"),
        ("shot 2 85%", "shot 85 85"),
        ("shot two 85s", "shot 85 85"),
        ("shot 3 shots 85 75 65", "shot 85 75 65"),
        ("shot 85% 3 shots 70% 2 shots", "shot 3x85 2x70"),
        ("shot 3 at 65 and 1 at 90", "shot 3x65 90"),
        ("shot 4x 60% need 2 hits", "shot 4x60 need=2"),
        ("shot chance to miss two 85% shots", "shot 2x85 misses=yes"),
        ("shot missed 3 shots at 90", "shot 3x90 misses=yes"),
        ("shot 99% miss twice in a row", "shot 2x99 misses=yes"),
        ("shot 85 and 75 both hit", "shot 85 75 all=yes"),
        ("shot hit 2x85 in a row", "shot 2x85 all=yes"),
        ("shot at least 2 of 3 at 70%", "shot 3x70 need=2"),
        ("shot what's the chance at least one of 3 70% shots hits", "shot 3x70 need=1"),
        ("shot 45% chance to hit, 4 shots, need 2", "shot 4x45 need=2"),
        ("shot exactly 2 hits 5x60", "shot 5x60 exactly=2"),
        ("shot 10 shots 50% at most 3", "shot 10x50 at_most=3"),
        ("shot 4 x 75% at least one miss", "shot 4x75 need=1 misses=yes"),
        ("shot 85 75 65 first two missed", "shot 85 75 65 missed=2"),
        ("shot 85% missed 2", "shot 3x85 missed=2"),
        ("shot 85 75 4 dmg 6 hp", "shot 85 75 dmg=4 hp=6"),
        ("shot 85 75 hp 6 4 dmg", "shot 85 75 dmg=4 hp=6"),
        ("shot 85 75 dmg 3-5 hp 4 6", "shot 85 75 dmg=3-5 hp=4,6"),
        ("shot 85 75 dmg=3..5 hp=6", "shot 85 75 dmg=3-5 hp=6"),
        ("shot 75% to hit 10% crit 4-6 damage 5 hp", "shot 75 crit=10 dmg=4-6 hp=5"),
        ("shot xcom 2 80% crit 40", "shot 80 crit=40 game=xcom2"),
        ("shot 80 crit=40 game=wotc", "shot 80 crit=40 game=xcom2"),
        ("shot 90 90 90 justice 10 at 80", "shot 3x90 justice=10 at=80"),
        ("shot 80 70 crit=25, 10", "shot 80 70 crit=25,10"),
        ("shot 85 75 dmg=1d6 + 2 hp=6", "shot 85 75 dmg=1d6+2 hp=6"),
        ("shot dmg=3 - 5, 1d4 + 1 85 75", "shot 85 75 dmg=3-5,1d4+1"),
        ("shot 85 dmg=2d6 +3", "shot 85 dmg=2d6+3"),
        ("shot 85 75 hp=1,1", "shot 85 75 dmg=1 hp=1,1"),
        ("shot 30% miss chance missed 12 of 20", "shot 20x70 need=12 misses=yes"),
        ("shot 60% miss chance missed 12 of 20", "shot 20x40 need=12 misses=yes"),
        ("shot 20% miss rate 5 shots all hit", "shot 5x80 all=yes"),
        ("shot miss chance 30% 4 shots", "shot 4x70"),
        ("shot 3 shots with a 30% chance to miss", "shot 3x70"),
        ("shot 30% chance to miss twice", "shot 2x70 misses=yes"),
        ("shot 30% chance of missing x3", "shot 3x70 misses=yes"),
        ("shot 85% chance to miss twice", "shot 2x85 misses=yes"),
        ("shot 85 75 miss chance", "shot 85 75 misses=yes"),
        ("shot 4 shots 25% to miss, need 2 hits", "shot 4x75 need=2"),
        ("shot 75% with 20% crit dmg=4-6 hp=7", "shot 75 crit=20 dmg=4-6 hp=7"),
        ("shot 75%, 20% crit chance damage 4-6 hp 7", "shot 75 crit=20 dmg=4-6 hp=7"),
        ("shot 75 20% crit dmg 4-6 crit dmg 9 hp 7", "shot 75 crit=20 dmg=4-6 critdmg=9 hp=7"),
        ("shot 75 crit dmg 9 crit 20 dmg 4-6 hp 7", "shot 75 crit=20 dmg=4-6 critdmg=9 hp=7"),
        ("shot 3 shots at 30% miss chance", "shot 3x70"),
        ("shot at least 2 hits, 3 shots at 30% to miss", "shot 3x70 need=2"),
        ("shot 30% chance to miss 2 of 3", "shot 3x70 need=2 misses=yes"),
        ("shot 30% chance to miss at least once in 4 shots", "shot 4x70 need=1 misses=yes"),
        ("shot 2x85,3x70", "shot 85 85 70 70 70"),
        ("shot 2 of 3 65", "shot 3x65 need=2"),
        ("shot 1 of 80 70", "shot 80 70 need=1"),
        ("shot at least one of 45 55 65", "shot 45 55 65 need=1"),
        ("shot 2 of 3 65", "shot 3x65 need=2"),
        ("shot 40 of 50 at 70", "shot 50x70 need=40"),
        ("shot more than 2 hits 5x70", "shot 5x70 need=3"),
        ("shot 6 shots 40% under 3 hits", "shot 6x40 at_most=2"),
    ],
)
def test_line_equals_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(
    ("line", "expected_line"),
    [
        ("shot 20x5", "shot 5x20%"),
        ("shot 50x5", "shot 50x5%"),
        ("shot 72,5%", "shot 72% 5%"),
        ("shot 60/75", "shot 60% 75%"),
        ("shot 85 3", "shot 3x85%"),
        ("shot 0.85 0.75", "shot 85% 75%"),
        ("shot 5% miss chance", "shot 5% misses=yes"),
        ("shot 95% miss chance", "shot 5% misses=yes"),
    ],
)
def test_ambiguous_line_offers_its_alternative(line, expected_line):
    assert_alternative(line, expected_line)


@pytest.mark.parametrize(
    ("line", "expected_suggestions"),
    [
        ("shot 85 75 3-5 hp=6", ["shot 85 75 dmg=3-5 hp=6"]),
        ("shot 85% high cover", []),
        ("shot 85% not 75%", []),
        ("shot 85% 75% 2 3 dmg=4", []),
        ("shot 80% and 30% to miss", []),
        ("shot 80 crit=20 dmg=4-6 crit dmg 2", ["shot 80 crit=20 dmg=4-6 crit dmg +2"]),
    ],
)
def test_unclear_line_is_refused(line, expected_suggestions):
    assert_refused(line, expected_suggestions)


@pytest.mark.parametrize(
    "template",
    [
        "shot 5x60 need={}",
        "shot ({})x70",
        "shot 85 75 dmg=3..5 hp={}",
        "shot 85 75 dmg=3 hp={},4",
    ],
)
def test_range_gives_each_of_its_points(template):
    assert_sweep_matches_points(template)


@pytest.mark.parametrize(
    ("line", "has_bare_number"),
    [
        ("shot 85%x3", False),
        ("shot 15,60%", True),
    ],
)
def test_footer_notes_only_a_bare_number(line, has_bare_number):
    assert ("bare number" in get_answer(line).reading) == has_bare_number


@pytest.mark.parametrize(
    ("line", "headline", "probability"),
    [
        ("shot chance to miss two 80% shots", "Both shots miss 4.0%", 0.04),
        ("shot 4x 60% need 2 hits", "At least 2 of the 4 shots hit 82.1%", 0.8208),
        ("shot 3x50 exactly 1 miss", "Exactly 1 of the 3 shots misses 37.5%", 0.375),
        ("shot 50 80 none hit", "None of the 2 shots hits 10.0%", 0.1),
        ("shot 95% miss chance?", "The shot misses 5.0%", 0.05),
    ],
)
def test_the_headline_answers_what_was_asked(line, headline, probability):
    reply = get_answer(line)
    assert reply.headline.startswith(headline)
    assert reply.values["chance"] == approximate(probability)


def test_any_hit_kills_one_hit_point():
    assert get_values("shot 85 75 hp=1")["kill"] == approximate(1 - 0.15 * 0.25)


def test_a_sure_hit_is_explained():
    assert "is sure to hit, as justice" in " ".join(get_answer("shot 70 90 95 justice=10 at=90").notes)
    assert get_answer("shot 50 100").headline.endswith("is sure to hit.")


def test_stated_miss_chance_is_binomial():
    expected = sum(comb(20, misses) * 0.3**misses * 0.7 ** (20 - misses) for misses in range(12, 21))
    assert get_values("shot 30% miss chance missed 12 of 20")["chance"] == approximate(expected)


def test_critical_chance_before_damage():
    # Only a critical hit on a 5 or a 6 deals 7 or more.
    assert get_values("shot 75% with 20% crit dmg=4-6 hp=7")["kill"] == approximate(0.75 * 0.2 * 2 / 3)


def test_less_than_leaves_the_number_out():
    probability = sum(comb(5, hits) * 0.6**hits * 0.4 ** (5 - hits) for hits in range(3))
    assert f"{probability:.1%}" in ask("shot 5 shots 60% less than 3 hits").headline
