from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from oddsmith.queries import Refusal, ask

D20 = range(1, 21)


def get_save_values(line):
    return ask(f"save pf2e {line}").values


def approximate(expected):
    return pytest.approx(expected, rel=1e-12, abs=0)


def compute_degree(die, bonus, dc):
    total = die + bonus
    result = 3 if total >= dc + 10 else 2 if total >= dc else 0 if total <= dc - 10 else 1
    return min(result + 1, 3) if die == 20 else max(result - 1, 0) if die == 1 else result


def compute_basic_save_damage(roll, result, adjustment=0):
    taken = [2 * roll, roll, max(roll // 2, min(roll, 1)), 0][result]
    return max(taken + adjustment, 0) if taken else 0


@pytest.mark.parametrize("dc", [0, 6, 15, 16, 25, 26, 35, 36, 50])
@pytest.mark.parametrize(
    ("words", "result", "adjustment"),
    [
        ("basic", lambda dice, dc: compute_degree(dice[0], 5, dc), 0),
        ("half adv weakness 3", lambda dice, dc: compute_degree(max(dice), 5, dc), 3),
        ("frightened 2 resistance 3", lambda dice, dc: compute_degree(dice[0], 3, dc), -3),
        ("incapacitation", lambda dice, dc: min(compute_degree(dice[0], 5, dc) + 1, 3), 0),
        ("evasion", lambda dice, dc: [0, 1, 3, 3][compute_degree(dice[0], 5, dc)], 0),
    ],
)
def test_a_basic_save_agrees_with_enumeration(dc, words, result, adjustment):
    results = Counter(result(dice, dc) for dice in product(D20, D20))
    pmf, kills = Counter(), Counter()
    for roll in map(sum, product(range(1, 5), repeat=2)):
        for first, second in product(results, repeat=2):
            probability = Fraction(results[first] * results[second], 400 * 400 * 16)
            taken = [
                compute_basic_save_damage(roll, target_result, adjustment)
                for target_result in (first, second)
            ]
            pmf[taken[0]] += probability
            kills[sum(target_result >= 6 for target_result in taken)] += probability
    actual = get_save_values(f"2d4 dc={dc} bonus=5 hp=6 targets=2 {words}")
    assert actual["pmf"] == approximate(dict(pmf))
    assert actual["kills"] == approximate([kills[count] for count in range(3)])
    assert actual["fail"] == approximate(Fraction(results[0] + results[1], 400))


@pytest.mark.parametrize(
    ("damage", "rolls"), [("1d4", [1, 2, 3, 4]), ("1d4-2", [0, 0, 1, 2]), ("dmg=1", [1])]
)
def test_halving_one_damage_leaves_one(damage, rolls):
    taken = [compute_basic_save_damage(roll, compute_degree(die, 7, 17)) for roll in rolls for die in D20]
    assert get_save_values(f"{damage} dc=17 +7 basic")["mean"] == approximate(sum(taken) / len(taken))


@pytest.mark.parametrize("label", ["splash", "persistent"])
def test_a_label_that_a_save_would_ignore_is_refused(label):
    with pytest.raises(Refusal, match=label):
        get_save_values(f"2d6+1d4[{label}] dc=17 +7")


def enumerate_persistent_damage(states, rolls, flat_dc, hit_points):
    """Return the mean total of persistent damage, and the probability that it reaches `hit_points`."""
    mean, kill = sum(probability * taken for taken, probability in states.items()), 0.0
    for _ in range(150):
        after = Counter()
        for (taken, probability), roll in product(states.items(), rolls):
            mean += probability * roll / len(rolls)
            after[min(taken + roll, hit_points)] += probability / len(rolls)
        ends = sum(die >= flat_dc for die in D20) / 20
        kill += after[hit_points] * ends
        states = {taken: probability * (1 - ends) for taken, probability in after.items()}
    return mean, kill


@pytest.mark.parametrize(
    ("words", "rolls", "flat_dc"),
    [
        ("persistent 1d4", [1, 2, 3, 4], 15),
        ("1d4 bleed assisted", [1, 2, 3, 4], 10),
        ("persistent=1d4 resistance=2", [0, 0, 1, 2], 15),
        ("3 persistent fire dc 1", [3], 1),
    ],
)
def test_persistent_damage_agrees_with_following_each_round(words, rolls, flat_dc):
    actual = get_save_values(f"{words} hp=9")
    assert (actual["mean"], actual["kill"]) == approximate(
        enumerate_persistent_damage({0: 1.0}, rolls, flat_dc, 9)
    )


@pytest.mark.parametrize("has_first_damage", [True, False])
def test_persistent_damage_with_a_save(has_first_damage):
    mean = kill = 0
    for result, count in Counter(compute_degree(die, 5, 18) for die in D20).items():
        first = Counter(
            compute_basic_save_damage(roll, result) if has_first_damage else 0 for roll in range(1, 7)
        )
        rolls = [
            0 if has_first_damage and result > 1 else compute_basic_save_damage(roll, result)
            for roll in range(1, 5)
        ]
        outcome = enumerate_persistent_damage(
            {taken: ways / 6 for taken, ways in first.items()}, rolls, 15, 9
        )
        mean, kill = mean + outcome[0] * count / 20, kill + outcome[1] * count / 20
    actual = get_save_values(f"{'1d6 + ' if has_first_damage else ''}1d4 persistent dc=18 bonus=5 hp=9")
    assert (actual["mean"], actual["kill"]) == approximate((mean, kill))


@pytest.mark.parametrize(
    ("words", "dying", "fatal", "base_dc"),
    [
        ("death", 1, 4, 10),
        ("dying 2", 2, 4, 10),
        ("dying=3 diehard toughness", 3, 5, 9),
        ("wounded 1 doomed 1", 2, 3, 10),
        ("dying 2 wounded 1", 2, 4, 10),
        ("dying 1 doomed 2", 1, 2, 10),
    ],
)
def test_recovery_agrees_with_following_each_check(words, dying, fatal, base_dc):
    states, dead, stable = {dying: 1.0}, [0.0], 0.0
    for _ in range(200):
        after = Counter()
        for (value, probability), die in product(states.items(), D20):
            after[value + [2, 1, -1, -2][compute_degree(die, 0, base_dc + value)]] += probability / 20
        dead.append(dead[-1] + sum(probability for value, probability in after.items() if value >= fatal))
        stable += sum(probability for value, probability in after.items() if value <= 0)
        states = {value: probability for value, probability in after.items() if 0 < value < fatal}
    actual = get_save_values(words)
    assert (actual["dies"], actual["stable"]) == approximate((dead[-1], stable))
    assert actual["dies_by"] == approximate(dead[1:6])


def test_a_pathfinder_server_can_still_ask_about_5e(gm):
    gm.ask("settings game=pf2e")
    assert gm.ask("save 6d6 dc=21 +11 half").values["mean"] == approximate(15.625)
    for line in (
        "5e 6d6 dc=21 +11 half",
        "5e death",
        "5e fireball dc=15",
        "concentration +2",
        "death 2 failures",
    ):
        assert gm.ask(f"save {line}").values == ask(f"save {line}").values
    with pytest.raises(Refusal) as exc_info:
        gm.ask("save fireball dc=21 +11")
    assert [suggestion.line for suggestion in exc_info.value.suggestions] == [
        "save fireball bonus=+11 dc=21 game=5e"
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("6d6 dc=21 vs ogre", "only 5e's"),
        ("6d6 dc=21 resist", "has a value"),
        ("dc=21 legendary=3", "no place"),
        ("dying 3 doomed 1", "dead already"),
        ("dying 2 +3", "is flat"),
        ("dc=21 +11 weakness=5", "need the damage"),
        ("persistent 1d6 targets=3", "one target"),
    ],
)
def test_refusals(line, words):
    with pytest.raises(Refusal, match=words):
        get_save_values(line)


def test_a_lone_signed_number_is_the_bonus_wherever_it_stands():
    expected = ask("save pf2e 6d6 bonus=11 dc=21").values
    assert ask("save pf2e 6d6 +11 dc=21").values == expected
    assert ask("save pf2e 6d6 +4 dc=21 +11").values == ask("save pf2e 6d6+4 bonus=11 dc=21").values
