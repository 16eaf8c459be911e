import math
import tracemalloc
from itertools import groupby, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.queries import Refusal, ask

# With die=3.
DICE = {
    "fair": {1: 1 / 3, 2: 1 / 3, 3: 1 / 3},
    "adv": {1: 1 / 9, 2: 3 / 9, 3: 5 / 9},
    "cheat": {2: 1 / 3, 3: 2 / 3},
    "max": {3: 1},
    "min": {1: 1},
    "d{0,4}": {0: 0.5, 4: 0.5},
}
creatures = st.tuples(st.integers(1, 2), st.integers(-1, 3), st.sampled_from(list(DICE)))


def enumerate_rank_probabilities(sides, ties, grouped):
    """Return the rank probabilities by enumerating every roll and every order of tied creatures."""
    rolls, size = [], 0
    for side, members in enumerate(sides):
        for copies, bonus, die in members:
            indices = list(range(size, size + copies))
            rolls += [
                (member_indices, side, bonus, die)
                for member_indices in ([indices] if grouped else [[member_index] for member_index in indices])
            ]
            size += copies
    places, first, sweep = np.zeros((size, size)), [0, 0], [0, 0]
    for faces in product(*(DICE[die].items() for *_, die in rolls)):

        def rank(index, faces=faces):
            _, side, bonus, _ = rolls[index]
            return faces[index][0] + bonus, ties == ("left", "right")[side], bonus * (ties != "coin")

        tied = [list(group) for _, group in groupby(sorted(range(len(rolls)), key=rank, reverse=True), rank)]
        orders = [sum(order, ()) for order in product(*map(permutations, tied))]
        probability = math.prod(share for _, share in faces) / len(orders)
        for order in orders:
            places[[member_index for index in order for member_index in rolls[index][0]], range(size)] += (
                probability
            )
            turns = [side for side, _ in groupby(rolls[index][1] for index in order)]
            first[turns[0]] += probability
            sweep[turns[0]] += probability * (len(turns) == 2)
    return places, first, sweep


def format_init_line(sides, ties, grouped):
    source_text = (" ".join(f"{copies}x{bonus}:{die}" for copies, bonus, die in side) for side in sides)
    return f"init {' vs '.join(source_text)} die=3 ties={ties} group={'yes' if grouped else 'no'}"


def assert_same(actual, expected):
    actual, expected = np.array(actual), np.array(expected)
    assert actual == pytest.approx(expected, abs=1e-13)
    assert ((actual == 0) == (expected == 0)).all()
    assert ((actual == 1) == (expected > 1 - 1e-13)).all()


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(creatures, min_size=1, max_size=2),
    st.lists(creatures, min_size=1, max_size=1),
    st.sampled_from(["bonus", "coin", "left", "right"]),
    st.booleans(),
    creatures,
)
def test_the_engine_agrees_with_enumeration(left, right, ties, grouped, tried):
    values = ask(f"{format_init_line([left, right], ties, grouped)} try={tried[1]}:{tried[2]}").values
    places, first, sweep = enumerate_rank_probabilities([left, right], ties, grouped)
    assert_same(values["places"], places)
    assert_same(values["side_first"], first)
    assert_same(values["side_sweep"], sweep)
    copies = left[0][0]
    changed = [(copies, *tried[1:])] if grouped else [(1, *tried[1:]), (copies - 1, *left[0][1:])]
    assert_same(
        values["variants"][0]["places"],
        enumerate_rank_probabilities([changed + left[1:], right], ties, grouped)[0][0],
    )


def compute_reference_row(bonuses, creature_index):
    """Return one creature's rank probabilities with coin ties, tracking how many others beat or tie it."""
    row = np.zeros(len(bonuses))
    for total in range(bonuses[creature_index] + 1, bonuses[creature_index] + 21):
        table = np.zeros((len(bonuses), len(bonuses)))
        table[0, 0] = 1
        for bonus in bonuses[:creature_index] + bonuses[creature_index + 1 :]:
            above, equal = min(max(bonus + 20 - total, 0), 20) / 20, (1 <= total - bonus <= 20) / 20
            table = table * (1 - above - equal) + np.roll(table, 1, 0) * above + np.roll(table, 1, 1) * equal
        for ties in range(len(bonuses)):
            row += np.convolve(table[:, ties], np.full(ties + 1, 1 / (ties + 1)))[: len(row)] / 20
    return row


def test_many_ties_agree_with_a_slow_method():
    bonuses = [index * 7 % 11 for index in range(110)]
    places = ask(f"init {' '.join(map(str, bonuses))} ties=coin").values["places"]
    assert places[3] == pytest.approx(compute_reference_row(bonuses, 3), abs=1e-13)


@pytest.mark.parametrize(
    "lineup",
    [
        " ".join(map(str, range(500))),
        " ".join(
            f"{index // 5}:{('fair', 'adv', 'dis', 'cheat', '2d10')[index % 5]}" for index in range(500)
        ),
        "400x0:max 300x19:d2 300x5 ties=coin",
    ],
    ids=["bonuses", "dice", "copies"],
)
def test_every_place_is_taken_once_in_a_crowd(lineup):
    places = np.array(ask(f"init {lineup}").values["places"])
    assert places.sum(axis=0) == pytest.approx(1, abs=1e-11)
    assert places.sum(axis=1) == pytest.approx(1, abs=1e-11)


def test_an_exploding_die_can_beat_anything():
    assert "<0.1%" in ask("init 0:d20! 5000").headline
    assert "0% of" in ask("init 0 5000").headline


@pytest.mark.parametrize(
    "name", ["Tia", "tia", "D4", "Troy", "trey", "Dee", "Tyr", "Dio", "Hart", '"die"', "'Big Bob'", "Zoë"]
)
def test_real_names_pass(name):
    assert ask(f"init {name}=6 1").values["names"][0] == name.strip("\"'")


@pytest.mark.parametrize(
    "typo", ["dei=6", "DEI=6", "Dice=6", "di=6", "tie=coin", "grop=yes", "tyr=10", "2xdie=6"]
)
def test_typos_of_options_are_refused(typo):
    with pytest.raises(Refusal, match="Did you mean"):
        ask(f"init 8 1 {typo}")


@pytest.mark.parametrize(
    "source_text",
    [
        "3 x Goblin = +2, Aria=1",
        "3×Goblin=2 Aria=1",
        "3xGoblin=d20+2 Aria=1d20+1 die=d20",
        "`3XGoblin=2` `Aria=1`",
        "3x Goblin=2\nAria=1:d20",
    ],
)
def test_ways_to_type_a_lineup(source_text):
    assert ask(f"init {source_text}").values == ask("init 3xGoblin=2 Aria=1").values


@pytest.mark.parametrize(
    "source_text",
    [
        "0x2 1",
        "1.5 2",
        "1 vs",
        "1 vs 2 vs 3",
        "1 2 ties=left",
        "adv 1",
        "1:",
        "1:20",
        "Aria",
        "1 2 try=2x3",
        "1001x1",
        "=3",
    ],
)
def test_bad_lineups_are_refused(source_text):
    with pytest.raises(Refusal):
        ask(f"init {source_text}")


def test_a_known_name_and_a_number_are_one_creature_or_two_and_the_other_reading_is_given():
    apart, paired = ask("init mage 3 ogre"), ask("init mage +3, ogre -1")
    assert (len(apart.values["names"]), paired.values["names"]) == (3, ["mage", "ogre"])
    assert len(ask(apart.suggestions[0].line).values["names"]) == 2
    assert len(ask(paired.suggestions[0].line).values["names"]) == 4
    assert paired.describe_alternatives()[0].startswith("With numbers as more creatures, ")


def test_many_large_dice_are_refused_before_they_are_all_worked_out():
    tracemalloc.start()
    with pytest.raises(Refusal, match="200,000 faces"):
        ask("init " + " ".join(f"1:d{999_999 - index}" for index in range(80)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_a_replacement_is_not_one_creature_more():
    assert len(ask("init 500x1 500x2 try=3").values["variants"][0]["places"]) == 1000


def test_try_gives_a_verdict():
    assert (
        ask("init 8 1 0 2 3 4 try=10, 12, adv").headline == "+8 adv is best: it goes first 70.5% of the time."
    )


@pytest.mark.parametrize(
    ("informal_line", "canonical"),
    [
        ("who goes first: me +3, goblin +2", "me=3 goblin=2"),
        ("+3 Aria +1 Bram", "Aria=3 Bram=1"),
        ("rogue +5 (adv), Big Bob minus 1", 'rogue=5:adv "Big Bob"=-1'),
        ("Ash+3 wolf+2 ranger: 4 Sera (+3)", "Ash=3 wolf=2 ranger=4 Sera=3"),
        ("3 goblins +2, Lyra +4?", "3xgoblins=2 Lyra=4"),
        ("Aria=d20 +3 Bram=d20 + 1", "Aria=3 Bram=1"),
        ("I have +5 with advantage against two ogres", "5:adv vs 2xogre"),
        ("3 3 ties random", "3 3 ties=coin"),
    ],
)
def test_a_lineup_as_people_say_it(informal_line, canonical):
    assert ask(f"init {informal_line}").values == ask(f"init {canonical}").values
