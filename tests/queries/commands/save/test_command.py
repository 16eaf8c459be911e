from collections import Counter
from itertools import product

import pytest

from oddsmith.queries import Refusal, ask


@pytest.mark.parametrize(
    ("dc", "option", "roll", "hp"),
    list(product([2, 14, 30], ["", "half", "evasion", "half resist"], ["", "adv"], [3, 8])),
)
def test_kills_agree_with_enumeration(dc, option, roll, hp):
    naturals = [max(pair) if roll else pair[0] for pair in product(range(1, 21), repeat=2)]
    succeed = sum(natural + 2 >= dc for natural in naturals) / len(naturals)
    kills, mean = [0.0] * 4, 0.0
    for dice in product(range(1, 5), repeat=3):
        total = sum(dice)
        failed, saved = (total // 2, 0) if option == "evasion" else (total, total // 2 * ("half" in option))
        for saves in product((False, True), repeat=3):
            probability = succeed ** sum(saves) * (1 - succeed) ** (3 - sum(saves)) / 64
            taken = [(saved if made else failed) // (1 + ("resist" in option)) for made in saves]
            kills[sum(amount >= hp for amount in taken)] += probability
            mean += probability * taken[0]
    actual = ask(f"save 3d4 dc={dc} bonus=2 {option} {roll} hp={hp} targets=3").values
    assert actual["kills"] == pytest.approx(kills, rel=1e-12, abs=0)
    assert actual["mean"] == pytest.approx(mean)


def test_a_named_target_brings_its_save_hit_points_and_defences():
    # An imp has Dex +3 and Con +1, resists cold and is immune to fire.
    named = ask("save 8d10 cold + 4d6 fire dc=15 half target=imp ability=con").values
    source_text = ask("save 8d10 dc=15 half resist bonus=1 hp=21").values
    assert named["pmf"] == pytest.approx(source_text["pmf"])
    assert named["kill"] == pytest.approx(source_text["kill"])


def test_exploding_damage_can_always_kill():
    assert "<0.1%" in ask("save 1d6! dc=15 hp=900").headline


def enumerate_save_outcomes(good, bad, bonus):
    if bad >= 3 or good >= 3:
        return Counter({"dies" if bad >= 3 else "stable": 1.0})
    total = Counter({"wakes": 1 / 20})
    steps = Counter(
        (0, 2) if face == 1 else (1, 0) if face + bonus >= 10 else (0, 1) for face in range(1, 20)
    )
    for (more_good, more_bad), faces in steps.items():
        total.update(
            {
                fate: probability * faces / 20
                for fate, probability in enumerate_save_outcomes(
                    good + more_good, bad + more_bad, bonus
                ).items()
            }
        )
    return total


@pytest.mark.parametrize(("good", "bad", "bonus"), list(product(range(3), range(3), [0, 3])))
def test_death_saves_agree_with_enumeration(good, bad, bonus):
    actual = ask(f"save death successes={good} failures={bad} bonus={bonus}").values
    assert {fate: actual[fate] for fate in ("dies", "stable", "wakes")} == pytest.approx(
        dict(enumerate_save_outcomes(good, bad, bonus))
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("8d6", "DC"),
        ("death dc=10", "no place"),
        ("8d6 dc=9 failures=1", "save death"),
        ("+2 dc=9 half", "need the damage"),
    ],
)
def test_refusals(line, words):
    with pytest.raises(Refusal) as refusal:
        ask(f"save {line}")
    assert words in refusal.value.message


def test_with_no_damage_it_is_the_chance_to_save():
    assert ask("save +5 dc 14").values == pytest.approx({"succeed": 0.6, "fail": 0.4})
    assert ask("save +5 dc 14 targets=2").values["failures"] == pytest.approx([0.36, 0.48, 0.16])
