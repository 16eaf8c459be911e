"""Model-written `odds` lines, each with an independently computed probability."""

from itertools import product

import pytest

from oddsmith.queries import ask


def compute_probability(sides, predicate):
    rolls = list(product(*(range(1, size + 1) for size in sides)))
    return sum(predicate(*roll) for roll in rolls) / len(rolls)


@pytest.mark.parametrize(
    ("source_text", "probability"),
    [
        ("need a 14 on the die with adv", 1 - 0.65**2),
        ("of rolling max on 2d6", 1 / 36),
        ("2d8+3 max damage", 1 / 64),
        ("minimum on 4d6kh3", 1 / 6**4),
        ("stealth +9 disadv vs passive 14", 0.8**2),
        ("persuasion +5 DC 20 w/ bardic d8", compute_probability([20, 8], lambda a, b: a + b >= 15)),
        ("d20+5 dc 20 d6 bardic inspiration", compute_probability([20, 6], lambda a, b: a + b >= 15)),
        ("+3 dc 15 plus a d4", compute_probability([20, 4], lambda a, b: a + b >= 12)),
        ("my +6 vs his +3 grapple", compute_probability([20, 20], lambda a, b: a + 6 > b + 3)),
        ("+4 contested by -1", compute_probability([20, 20], lambda a, b: a + 4 > b - 1)),
        ("4dF+1 vs +2", compute_probability([3] * 4, lambda *dice: sum(dice) - 8 >= 1)),
        ("1d8 beats 1d6", 27 / 48),
        ("5d8 sleep gets 22 hp", compute_probability([8] * 5, lambda *dice: sum(dice) >= 22)),
        ("9 inch charge on 2d6", 10 / 36),
        ("2d6 9+ with a reroll", 1 - (26 / 36) ** 2),
        ("d20+d4+2 >= 22 halfling luck", 1.05 * compute_probability([20, 4], lambda a, b: a + b >= 20)),
        ("+5 dc 15 reliable talent", 1),
        ("+5 dc 15 with inspiration", 1 - 0.45**2),
        ("stealth +4 pass without trace dc 18", 0.85),
        ("lockpick +7 dc 20", 0.4),
        ("flat check dc 11", 0.5),
        ("recharge 5-6 in 3 rounds", 1 - (2 / 3) ** 3),
        ("all 4 of us pass dc 12 with +2", 0.55**4),
        ("2 of 4 pass dc 11 +0", 11 / 16),
        ("6d10 difficulty 6 need 3 successes", 42 / 64),
        ("no 7 in 10 rolls of 2d6", (5 / 6) ** 10),
        ("1d4+1 three times total 14+", 4 / 64),
        ("concentration +3 dc 10 war caster", 1 - 0.3**2),
        ("nat 1 on any of 4 attacks", 1 - 0.95**4),
        ("two nat 20s", 1 / 400),
        ("at least one 18 rolling stats", 1 - (1 - 21 / 1296) ** 6),
        ("8d6 max", 1 / 6**8),
        ("double nat 20 on disadvantage", 1 / 400),
        ("double nat 1s with adv", 1 / 400),
        ("flip a coin >= 2", 1 / 2),
        ("yahtzee in one roll", 1 / 6**4),
        ("9 inch charge 2d6 with reroll", 1 - (26 / 36) ** 2),
    ],
)
def test_sentence_has_the_expected_probability(source_text, probability):
    assert ask(f"odds {source_text}").values["chance"] == pytest.approx(probability, abs=1e-12)
