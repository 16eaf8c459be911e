from itertools import product

import pytest

from tests.queries.commands.luck_helpers import (
    approximate,
    assert_equivalent,
    assert_sweep_matches_points,
    get_answer,
    get_refusal_message,
    get_values,
)


def enumerate_rapid_fire(aim, shots, rolls, hp):
    """Return the kill probability and the mean number of shots fired."""
    kill = spent = 0
    results = [(1 - aim, 0), *((aim / len(rolls), roll) for roll in rolls)]
    for course in product(results, repeat=shots):
        probability, dealt, fired = 1, 0, 0
        for share, damage in course:
            probability, fired, dealt = probability * share, fired + (dealt < hp), dealt + damage
        kill, spent = kill + probability * (dealt >= hp), spent + probability * fired
    return kill, spent


@pytest.mark.parametrize(
    ("aim", "penalty", "shots", "hp"), list(product([10, 70, 100], [0, 15], [2, 4], [1, 5, 9, 30]))
)
def test_kills_and_ammunition(aim, penalty, shots, hp):
    actual = get_values(f"rapid {aim} penalty={penalty} shots={shots} dmg=3-5 hp={hp}")
    assert actual["single"] == approximate(enumerate_rapid_fire(aim / 100, 1, [3, 4, 5], hp)[0])
    worse = max(aim - penalty, 0) / 100
    assert (actual["rapid"], actual["rapid_ammo"]) == approximate(
        enumerate_rapid_fire(worse, shots, [3, 4, 5], hp)
    )
    assert actual["rapid_damage"] == approximate(4 * shots * worse)


@pytest.mark.parametrize("penalty", [1, 10, 15, 24])
def test_the_crossovers_solve_the_quadratic(penalty):
    reach = (0.25 - penalty / 100) ** 0.5
    middle = 0.5 + penalty / 100
    assert get_values(f"rapid penalty={penalty}")["kill_range"] == pytest.approx(
        [middle - reach, middle + reach], abs=2e-12
    )


def test_the_crossover_with_hit_points():
    low, high = get_values("rapid shots=3 dmg=3-5 hp=5")["kill_range"]
    assert enumerate_rapid_fire(low - 0.15, 3, [3, 4, 5], 5)[0] == approximate(low / 3)
    assert high == 1


def test_the_edges():
    assert get_values("rapid penalty=25")["kill_range"] is None
    assert get_values("rapid penalty=0")["whole_percents"] == [1, 99]
    assert get_values("rapid dmg=3 hp=6")["kill_range"] == approximate([0.15, 1])
    assert get_values("rapid penalty=60")["damage_from"] is None
    assert get_values("rapid 75 penalty=25")["verdict"] == "either"
    assert "cannot kill" in get_answer("rapid dmg=1 hp=3").headline
    assert "dmg" in get_refusal_message("rapid 70 hp=5")


def test_the_verdict_follows_the_goal():
    assert get_values("rapid 32")["verdict"] == "single"
    assert get_values("rapid 32 dmg=3-5")["verdict"] == "rapid"


@pytest.mark.parametrize(
    ("line", "canonical_line"),
    [
        ("rapid 80 aim -20 x3", "rapid 80 penalty=20 shots=3"),
        ("rapid fire 75", "rapid 75"),
        ("rapid 75% or two at 55%", "rapid 75 penalty=20"),
        ("rapid 80 vs 3x65", "rapid 80 shots=3"),
        ("rapid 70 -20", "rapid 70 penalty=20"),
        ("rapid 70 20", "rapid 70 penalty=20"),
        ("rapid 3 shots 70", "rapid 70 shots=3"),
        ("rapid 70 dmg=3 - 5 hp=5 penalty=-20", "rapid 70 dmg=3-5 hp=5 penalty=20"),
        ("rapid 70 hp=1", "rapid 70"),
        ("rapid 30% miss chance", "rapid 70"),
    ],
)
def test_line_equals_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(
    "template",
    [
        "rapid 70 penalty={}",
    ],
)
def test_range_gives_each_of_its_points(template):
    assert_sweep_matches_points(template)
