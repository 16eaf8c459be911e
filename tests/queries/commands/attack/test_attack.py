from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icepool import Die, d, d4, d6, d8

from oddsmith.queries import Refusal, ask
from tests.engine.combat.oracle import AttackSpec, compute_kill_probabilities, compute_round_damage, to_pmf

ROLLS = {"": 1, "adv": 2, "elven": 3, "dis": -2, "adv dis": 1, "elven dis": 1}
attacks = st.tuples(
    st.integers(-2, 12), st.booleans(), st.integers(1, 2), st.sampled_from([2, 4, 6]), st.integers(-3, 4)
)


def get_attack_values(line):
    return ask(f"attack {line}").values


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 2), attacks), min_size=1, max_size=2),
    st.integers(2, 30),
    st.sampled_from(list(ROLLS)),
    st.sampled_from([20, 19, 15]),
    st.sets(st.sampled_from(["lucky", "once=1d4", "savage", "graze=3", "resist"])),
    st.integers(1, 30),
)
def test_a_round_agrees_with_icepool(routine, ac, roll, crit, options, hp):
    source_text = ", ".join(
        f"{times}x {bonus:+}{'+1d4' if blessed else ''} {count}d{sides}{flat:+}"
        for times, (bonus, blessed, count, sides, flat) in routine
    )
    attack_specs = [
        AttackSpec(d4 + bonus if blessed else bonus, count @ d(sides), flat)
        for times, (bonus, blessed, count, sides, flat) in routine
        for _ in range(times)
    ]
    expected = compute_round_damage(
        attack_specs,
        ac,
        dice=ROLLS[roll],
        crit=crit,
        lucky="lucky" in options,
        once=d4 if "once=1d4" in options else None,
        savage="savage" in options,
        graze=3 if "graze=3" in options else 0,
        resist="resist" in options,
    )
    line = f"{source_text} {roll} crit={crit} {' '.join(sorted(options))}"
    actual = get_attack_values(f"{line} ac={ac} hp={hp}")
    assert actual["pmf"] == pytest.approx(to_pmf(expected), rel=1e-11, abs=0)
    assert actual["kill_by"][:3] == pytest.approx(
        compute_kill_probabilities(expected, hp, 3), rel=1e-11, abs=0
    )
    curve = get_attack_values(f"{line} vs +0 2 ac={ac}")
    on_curve = next(point for point in curve["builds"][0]["by_ac"] if point["ac"] == ac)
    assert on_curve["mean"] == pytest.approx(float(expected.mean()))


@pytest.mark.parametrize(("options", "probability"), [("lucky", 21 / 400), ("lucky adv", 817 / 8000)])
def test_halfling_luck_rerolls_only_one_die(options, probability):
    assert get_attack_values(f"+0 1 ac=10 {options}")["crit"] == pytest.approx(probability, rel=1e-14)


def test_savage_attacker_rerolls_the_weapon_and_not_its_rider():
    expected = compute_round_damage([AttackSpec(5, 2 @ d6, 3, d8)] * 2, 15, savage=True)
    assert get_attack_values("2x +5 2d6+1d8+3 ac=15 savage")["pmf"] == pytest.approx(to_pmf(expected))


@pytest.mark.parametrize(
    ("source_text", "dice", "flat"),
    [
        ("2d6ro<=2+4", 2 @ d6.reroll([1, 2], depth=1), 4),
        ("2d6mi3+4", 2 @ d6.clip(3), 4),
        ("3d4kh2+1", d4.highest(3, 2), 1),
        ("smite+1", 2 @ d4, 3),
        ("2 smite", 4 @ d4, 4),
        ("2 loaded", 2 @ Die([1, 4, 4]), 0),
    ],
)
def test_a_critical_doubles_dice_but_never_a_flat_bonus(server, source_text, dice, flat):
    asked = server("dice: {smite: 2d4+2, loaded: [1, 4, 4]}")
    expected = compute_round_damage([AttackSpec(5, dice, flat)], 15)
    assert asked(f"attack +5 {source_text} ac=15").values["pmf"] == pytest.approx(to_pmf(expected))


@pytest.mark.parametrize(("bonus", "ac"), list(product([0, 7, 25], [5, 18, 30, 45])))
def test_pathfinder_degrees(bonus, ac):
    def get_damage_multiplier(face, extra):
        margin = face + bonus + extra - ac
        degree = (margin > -10) + (margin >= 0) + (margin >= 10) + (face == 20) - (face == 1)
        return min(max(degree - 1, 0), 2)

    rolls = list(product(range(1, 21), range(1, 5), range(1, 7)))
    damage = Die([get_damage_multiplier(face, extra) * (rolled + 2) for face, extra, rolled in rolls])
    assert get_attack_values(f"+{bonus}+1d4 1d6+2 ac={ac} game=pf2e")["pmf"] == pytest.approx(to_pmf(damage))


def test_mean_rounds_agrees_with_summing_the_chances_of_survival():
    actual = get_attack_values("+9 2d6+3 ac=12 hp=40")
    survival = [
        1 - probability
        for probability in compute_kill_probabilities(
            compute_round_damage([AttackSpec(9, 2 @ d6, 3)], 12), 40, 40
        )
    ]
    assert actual["mean_rounds"] == pytest.approx(1 + sum(survival), rel=1e-12)


def test_only_the_impossible_is_0_and_only_the_certain_is_1():
    kills = get_attack_values("+5 1d8+3 ac=15 hp=20 graze=5")["kill_by"]
    assert kills[0] == 0
    assert 0 < kills[1] < kills[3] < 1
    assert kills[4] == 1
    assert get_attack_values("+0 20d6 ac=30 hp=240")["kill_by"][0] == pytest.approx(
        0.05 / 6**40, rel=1e-9, abs=0
    )


def test_each_type_meets_the_targets_own_defences():
    # A skeleton has AC 14, is vulnerable to bludgeoning and is immune to poison.
    assert get_attack_values("+3 3 bludgeoning + 5[poison] + 1 fire target=skeleton")["pmf"] == pytest.approx(
        {0: 0.5, 7: 0.5}
    )
    assert "give the damage a type" in ask("attack +3 1d6 target=skeleton").notes[-1]


@pytest.mark.parametrize(
    "line",
    [
        "+5 1d8+3, +5 1d8+3 ac=14 hp=22",
        "5 1d8+3 5 1d8+3 ac=14 hp=22",
        "+5 1d8 +3 +5 1d8 + 3 AC 14, HP 22",
        "2×+5 1d8+3 vs ac14 hp=22",
        "2 x d20+5, 1d8+3 ac=14 hp=22 # longsword",
        "+5 1d8+3 x2 target=dire wolf",
        "2x +5 1d8 +3 slashing vs dire wolves",
    ],
)
def test_notations_of_one_routine(line):
    assert get_attack_values(line)["kill_by"] == pytest.approx(
        get_attack_values("2x +5 1d8+3 ac=14 hp=22")["kill_by"]
    )


def test_characters_are_compared_and_a_monster_is_a_target():
    assert len(get_attack_values("level 4 vs level 5")["builds"]) == 2
    assert get_attack_values("level 4 vs ogre")["hp"] == 68


def test_a_monster_attacks_with_its_multiattack():
    assert get_attack_values("owlbear ac=15")["pmf"] == get_attack_values("2x +7 2d8+5 ac=15")["pmf"]


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ("+5 1d8 vs +3 1d12 ac=15 adv", "+5 1d8 adv", "+3 1d12 adv"),
        ("ac=15 +5 1d8 vs +3 1d12 adv", "+5 1d8 adv", "+3 1d12 adv"),
        ("2x +5 1d8 vs +5 1d8 once=3d6 ac=15", "2x +5 1d8", "+5 1d8 once=3d6"),
        ("+5 1d8 adv vs +7 1d8 ac=15", "+5 1d8 adv", "+7 1d8"),
        ("+5 1d8 vs +5 1d8 adv ac=15", "+5 1d8", "+5 1d8 adv"),
        ("+5 1d8 vs +5 1d8 ac=15 adv", "+5 1d8", "+5 1d8 adv"),
        ("+5 1d8 adv vs +7 1d8 savage ac=15 crit=19", "+5 1d8 adv crit=19", "+7 1d8 savage crit=19"),
    ],
)
def test_whose_option_it_is(line, first, second):
    assert [build["mean"] for build in get_attack_values(line)["builds"]] == [
        get_attack_values(f"{b} ac=15")["mean"] for b in (first, second)
    ]


def test_crossovers():
    by_round = get_attack_values("+5 1d10 vs +5 1d4+3 ac=15 hp=7")["leads_by_round"]
    assert [(lead["build"], lead["from"]) for lead in by_round] == [(0, 1), (1, 3)]
    assert "at AC 5 to 17, and A (+7 2d6+4) at AC 18 to 25" in ask("attack +7 2d6+4 vs +2 2d6+14").headline


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("+5 1d8 advv", "`adv`"),
        ("+5 1d8 hpp=3", "`hp=`"),
        ("+5 ac=15 hp=9", "comes the damage"),
        ("1d8+3 ac=15", "bonus to hit"),
        ("+5 1d8 target=orge adv", "mean `ogre`"),
        ("+5 1d8[fier] ac=15", "`fire`"),
        ("+5 1d8 game=pf2e savage", "5e rule"),
        ("+5 7 savage", "no dice"),
        ("+5 1d8 # sword ac=15", "label"),
        ("60x +5 1, 60x +5 1", "100 a round"),
        ("100x +5 100d100 ac=15", "too big"),
    ],
)
def test_refusals(line, words):
    with pytest.raises(Refusal) as refusal:
        get_attack_values(line)
    assert words in refusal.value.message


@pytest.mark.parametrize(
    ("first", "second"), list(product(["adv", "dis", "crit=18", "graze=2"], ["", "elven", "lucky"]))
)
def test_each_attack_has_its_own_options(first, second):
    rules = {"": {}, "adv": {"dice": 2}, "dis": {"dice": -2}, "elven": {"dice": 3}, "lucky": {"lucky": True}}
    rules |= {"crit=18": {"crit": 18}, "graze=2": {"graze": 2}}
    attack_specs = [AttackSpec(7, d6, 4, overrides=rules[first])] * 2 + [
        AttackSpec(3, d4, 1, overrides=rules[second])
    ]
    expected = compute_round_damage(attack_specs, 15, once=d4)
    line = f"2x +7 1d6+4 {first}, +3 {second} 1d4+1 ac=15 once=1d4"
    assert get_attack_values(line)["pmf"] == pytest.approx(to_pmf(expected), rel=1e-11, abs=0)
    on_curve = next(
        point for point in get_attack_values(line.replace("ac=15", ""))["by_ac"] if point["ac"] == 15
    )
    assert on_curve["mean"] == pytest.approx(float(expected.mean()))


def test_an_attacks_own_option_counts_against_a_target_that_regenerates():
    # Fire stops a troll's Regeneration, and 94 damage is out of reach of all but the second attack.
    kill = get_attack_values("+0 1 fire, +7 adv 94 fire target=troll")["kill_by"][0]
    assert kill == pytest.approx(1 - (7 / 20) ** 2)


def test_the_footer_says_whose_option_it_is():
    assert "advantage on every attack" in ask("attack +7 1d6, +5 1d4 ac=15 adv").reading
    assert "1d6 (advantage), then" in ask("attack +7 1d6 adv, +5 1d4 ac=15").reading


def test_a_saved_creatures_options_are_every_attacks(server):
    asked = server("characters: {Zed: {level: 3, attacks: '+7 1d6 adv, +5 1d4'}, Lucky: {level: 1}}")
    assert asked("attack Zed ac=15").values == get_attack_values("+7 1d6, +5 1d4 ac=15 adv")
    assert asked("attack +5 1d4 lucky vs ogre").values == get_attack_values("+5 1d4 lucky vs ogre")


def test_with_no_damage_it_is_the_chance_to_hit():
    assert get_attack_values("+11 vs AC 20")["hit"] == pytest.approx(0.6)
    actual = get_attack_values("2x +5 adv, +0 ac=15")
    first, last = Die({1: 400 - 81, 0: 81}), Die({1: 6, 0: 14})
    assert dict(enumerate(actual["hits"])) == pytest.approx(to_pmf(2 @ first + last))
    assert actual["any_crit"] == pytest.approx(1 - 0.95**5)
    assert [
        point["hit"] for point in get_attack_values("+5")["by_ac"] if point["ac"] in (7, 25)
    ] == pytest.approx([0.95, 0.05])
    assert ask("attack +5 vs +6 ac=15").headline.startswith("B (+6) is better")


def test_the_damage_table_starts_at_the_least_hit():
    (table,) = ask("attack +5 1d8+3 ac=15").tables
    assert [row[0] for row in table.rows][:2] == ["4", "6"]
