"""Hands in words, against counting every roll. The lines are model-written."""

import math
from collections import Counter
from itertools import product

import pytest

from oddsmith.queries import Refusal, ask


def count_multiplicities(roll):
    return sorted(Counter(roll).values(), reverse=True)


def has_run(roll, length):
    return any(set(range(low, low + length)) <= set(roll) for low in roll)


@pytest.mark.parametrize(
    ("line", "dice", "holds"),
    [
        ("doubles on 2d6", 2, lambda roll: roll[0] == roll[1]),
        ("of rolling doubles", 2, lambda roll: roll[0] == roll[1]),
        ("a double with three dice", 3, lambda roll: count_multiplicities(roll)[0] > 1),
        ("not rolling doubles on 2d6", 2, lambda roll: roll[0] != roll[1]),
        ("no doubles on 3d6", 3, lambda roll: count_multiplicities(roll)[0] == 1),
        ("no triples on 4d6", 4, lambda roll: count_multiplicities(roll)[0] < 3),
        ("doubles twice in a row", 4, lambda roll: roll[0] == roll[1] and roll[2] == roll[3]),
        ("doubles in 2 rolls", 4, lambda roll: roll[0] == roll[1] or roll[2] == roll[3]),
        ("doubles on 4d6 drop lowest", 4, lambda roll: count_multiplicities(sorted(roll)[1:])[0] > 1),
        ("4d6 triples", 4, lambda roll: count_multiplicities(roll)[0] > 2),
        ("at least a pair on 5d6", 5, lambda roll: count_multiplicities(roll)[0] > 1),
        ("a pair of sixes on 4d6", 4, lambda roll: roll.count(6) > 1),
        ("7 on a pair of dice", 2, lambda roll: sum(roll) == 7),
        ("two pair on 5d6", 5, lambda roll: count_multiplicities(roll)[:2] in ([2, 2], [3, 2])),
        ("three of a kind on 5d6", 5, lambda roll: count_multiplicities(roll)[0] > 2),
        ("exactly three of a kind on 5d6", 5, lambda roll: count_multiplicities(roll)[0] == 3),
        ("4-of-a-kind or better with 5 dice", 5, lambda roll: count_multiplicities(roll)[0] > 3),
        ("yahtzee", 5, lambda roll: count_multiplicities(roll) == [5]),
        ("a full house", 5, lambda roll: count_multiplicities(roll) == [3, 2]),
        ("a straight", 5, lambda roll: has_run(roll, 5)),
        ("a straight on 3d6", 3, lambda roll: has_run(roll, 3)),
        ("a small straight", 5, lambda roll: has_run(roll, 4)),
        ("a straight of 3 on 4d6", 4, lambda roll: has_run(roll, 3)),
        ("all different on 4d6", 4, lambda roll: len(set(roll)) == 4),
        ("3d6 all the same", 3, lambda roll: len(set(roll)) == 1),
        ("5d6 at most 2 different numbers", 5, lambda roll: len(set(roll)) <= 2),
        ("4d6 highest minus lowest at least 3", 4, lambda roll: max(roll) - min(roll) >= 3),
    ],
)
def test_a_hand_has_the_chance_that_counting_gives(line, dice, holds):
    rolls = list(product(range(1, 7), repeat=dice))
    assert ask(f"odds {line}").values["chance"] == pytest.approx(sum(map(holds, rolls)) / len(rolls))


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("draw 7 from 60 with 24 lands, at least 3", range(3, 8)),
        ("drawing 7 cards from a 60 card deck with 24 lands, 3 or more lands", range(3, 8)),
        ("exactly 2 lands in 7 cards from 60 with 24", [2]),
        ("draw 7 from 60 with 24, between 2 and 4", [2, 3, 4]),
    ],
)
def test_a_draw_is_hypergeometric(line, counts):
    hands = sum(math.comb(24, lands) * math.comb(36, 7 - lands) for lands in counts)
    assert ask(f"odds {line}").values["chance"] == pytest.approx(hands / math.comb(60, 7))


@pytest.mark.parametrize(
    ("line", "canonical"),
    [
        ("odds stat array", "odds 6x 4d6kh3"),
        ("odds 3d6 stat array", "odds 6x 3d6"),
        ("odds highest minus lowest of 4d6", "odds p=4d6: p kh1 - p kl1"),
        ("odds 6k3+2", "odds 6d10!!kh3+2"),
        ("compare doubles on 2d6 vs triples on 4d6", "compare 2d6 match >= 2 vs 4d6 match >= 3"),
        ("compare adv vs a straight roll", "compare adv vs d20"),
    ],
)
def test_a_line_is_its_canonical_form(line, canonical):
    assert ask(line).values == ask(canonical).values


def test_hands_are_rolled():
    assert len(ask("roll stat array").values["rolls"]) == 6
    values = ask("roll 4d6 highest minus lowest").values
    dice = values["rolls"][0]["throws"][0]["kept"]
    assert values["total"] == max(dice) - min(dice)


@pytest.mark.parametrize(
    "line",
    [
        "odds triples",
        "odds yahtzee in 3 rolls",
        "odds full house in poker",
        "odds full house with 5 cards",
        "odds doubles on 2d6+3",
        "odds doubles on d20",
        "odds doubles or 7 on 2d6",
        "odds doubles on 2d6 dc 8",
        "odds a straight and a full house",
        "odds at least 3 elves in 7 cards from 60 with 24 lands",
        "roll 3d6 straight",
    ],
)
def test_a_line_in_doubt_is_refused(line):
    with pytest.raises(Refusal):
        ask(line)
