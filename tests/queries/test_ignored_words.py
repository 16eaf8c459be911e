"""No word, number or option that carries a question is ignored, in an answer or in an offered line."""

import math
from itertools import product

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.parsing.argument_types import Flag, Integer
from oddsmith.queries.parsing.options import Arguments, Option

# Model-written questions that no command can answer, each with text that its refusal must hold.
UNANSWERABLE_LINES = """
check +5 target=65% | 65%
check blades 65% | 65%
check sr5 50% threshold 3 | 50%
check coc 60 bonus=1% | 1%
odds d20+5 dc 65% | %
odds 65% dice at least one six | %
check sr5 15 threshold=7 second chance | second
check savage d8 joker | joker
check 5e +5 dc 15 indomitable | indomitable
check pf2e +10 dc 20 sure strike | sure
check pf2e +12 dc 20 hero point | hero
check sr5 8 edge | edge
odds d20+5 >= 15 with a hero point | hero
odds 2d6+1 >= 10 with a benny | benny
odds of rolling a farkle with 6d6 | farkle
odds 3d6 sum is prime | prime
odds 6 before 7 on 2d6 | before
odds d6 wild 4+ | wild
streak 50% 5 in a row twice in 100 flips | 2
attack +6 1d8+3 ac 16 lucky feat | Lucky
save dc 15 +2 with a reroll | rerolled
save dc 15 +2 three in a row | run
drop 3 items each 1/128 400 kills | set
attack +7 2d6+4 ac 15 mirror image | Mirror Image
attack +7 2d6+4 vs zzyzx | zzyzx
odds 8d6 kills troll | troll
odds 2d6 higher die is 5 | 5
compare 4d6 drop lowest vs 3d6 reroll 1s for 6 stats | stats
drop 1/256 100 kills on 3 accounts | 100
odds 5d10 highest pair | highest
odds rolls of d6 to reach 20 | how many rolls
odds expected rolls of d20 to get a 20 | how many rolls
odds how many d6 for a six | how many rolls
odds 2d6+3 crit at least 20 | critical
odds 4d6k>=4 match | kept by value
odds p=4d6k>=4: p count | kept by value
compare greatsword vs greataxe ac 15 | no d20
compare 2 attacks 2d6+4 gwf vs 3 attacks 1d6+4, +7 to hit ac 15 | no d20
compare greatsword 2d6 vs greataxe 1d12 on a crit | critical
compare d20+5 vs d20+3 best of 3 | series
roll 2d6 second chance | second
roll d20 with a benny | benny
attack +7 1d8+4 ac 15 with a hero point | hero point
attack +7 2d6+4 ac 15 precision attack | Precision
attack +7 2d6+4 ac 15 3 rounds | rounds
save dc 15 +3 indomitable | indomitable
save dc 15 +3 3 turns | turns
init +3 vs +1 who goes last | last
duel +3 vs +1 best of three | series
duel +3 vs +1 twice | twice
drop 1/5000 with ring of wealth 2000 kills | ring
drop 1/512 2 rolls per kill | number of kills
streak 5 heads before 2 tails | two runs
shot 75% 75% second hits | second
rapid 70% with holo targeting | holo
"""


@pytest.mark.parametrize(
    ("line", "expected"), [row.split(" | ") for row in UNANSWERABLE_LINES.strip().splitlines()]
)
def test_unanswerable_line_is_refused_without_suggestions(line, expected):
    with pytest.raises(Refusal) as exc_info:
        ask(line)
    assert expected in exc_info.value.message
    assert not exc_info.value.suggestions


def compute_binomial_cdf(count, trials, probability):
    return sum(
        math.comb(trials, hits) * probability**hits * (1 - probability) ** (trials - hits)
        for hits in range(count + 1)
    )


@pytest.mark.parametrize(
    ("line", "key", "expected"),
    [
        ("odds 4d6k>=4 count", "mean", 4 * 3 / 6),
        ("odds 4d6d<3 count >= 2", "chance", 1 - compute_binomial_cdf(1, 4, 4 / 6)),
        ("odds 5d10>=8 successes", "mean", 5 * 3 / 10),
        ("odds 5d10 >= 8 successes", "mean", 5 * 3 / 10),
        ("odds 8d10>7 successes at least 3", "chance", 1 - compute_binomial_cdf(2, 8, 0.3)),
        ("odds total of 30 in 5 rolls of d6", "chance", 1 / 6**5),
        (
            "odds 2d4 damage over 2 rounds at least 7",
            "chance",
            sum(sum(faces) >= 7 for faces in product(range(1, 5), repeat=4)) / 4**4,
        ),
        ("odds d20+5 >= 15 to climb the wall", "chance", 11 / 20),
        ("odds Thorin: d20+5 >= 15", "chance", 11 / 20),
        ("odds inflict wounds 3d10", "mean", 16.5),
        ("odds 3d6+5 ac 23", "chance", 1 / 216),
    ],
)
def test_every_word_is_used(line, key, expected):
    assert ask(line).values[key] == pytest.approx(expected)


def test_option_that_is_never_accessed_is_refused():
    width, wrap = Option("width", Integer(1, 9), "", 1), Option("wrap", Flag(), "", False)
    arguments = Arguments("width=3 wrap", [width, wrap])
    assert width in arguments
    assert wrap in arguments
    with pytest.raises(Refusal, match="`width` has no effect"):
        arguments.refuse_unused_options()
    assert arguments[width] == 3
    arguments.refuse_unused_options()


def test_equal_ranges_on_both_sides_vary_together():
    answer = ask("compare (1..6)d6, (1..6)d8")
    means = [[option["mean"] for option in point["options"]] for point in answer.values["sweep"]]
    assert means == [pytest.approx([3.5 * count, 4.5 * count]) for count in range(1, 7)]
    assert answer.headline.startswith("Nd8 is better")


def test_level_ranges_name_both_builds():
    headings = ask("attack paladin 1..3 vs rogue 1..3 ac=16").wide_tables[0].header
    assert "Paladin" in headings[1]
    assert "Rogue" in headings[2]


def test_unequal_ranges_give_the_best_choice_in_each_cell():
    wins = sum(3.5 * first > 4.5 * second for first in range(1, 7) for second in range(1, 5))
    answer = ask("compare (1..6)d6 vs (1..4)d8")
    assert answer.headline == f"Of 24 cases, Nd6 is best in {wins}, Md8 is best in {24 - wins}."
    assert [panel.title for panel in answer.chart.panels] == ["Nd6", "Md8"]


def test_equal_ranges_in_one_contest_stay_a_grid():
    assert len(ask("odds (1..3)d6 > (1..3)d6").values["sweep"]) == 9


def test_damage_against_a_save_is_offered_to_save():
    with pytest.raises(Refusal, match="no d20") as exc_info:
        ask("odds 8d6 save dc 15")
    assert [suggestion.line for suggestion in exc_info.value.suggestions] == ["save 8d6 save dc 15"]


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("encounter 4x5 vs 2 ogres", "danger=hard"),
        ("encounter 4x5 vs 2 ogres then troll", "danger=hard"),
        ("encounter pf2e 4x4 vs 2 level 4", "danger=hard"),
        ("encounter 4x5 vs 1..2 ogres", "replay=yes"),
        ("encounter 4x5 hard", "replay=yes"),
        ("fair d20 3 17 20 8", "ignore=20"),
        ("fair d6 counts=18,22,15,19,17,39", "column=2"),
        ("fair 85=25/25 65=20/41", "by=2"),
        ("monster cr 5 undead", "items=2"),
        ("odds 3 ability + 2 difficulty", "view=all"),
    ],
)
def test_option_without_effect_is_refused(line, option):
    with pytest.raises(Refusal) as exc_info:
        ask(f"{line} {option}")
    assert f"`{option.partition('=')[0]}`" in exc_info.value.message


def test_unknown_word_labels_a_rolled_check():
    assert ask("roll coc 65 anthropology").headline.startswith("anthropology: ")


def test_attack_under_compare_is_offered_only_to_attack():
    text = "+10 1d10+13 vs +5 1d10+23 against ac 16"
    with pytest.raises(Refusal) as exc_info:
        ask(f"compare {text}")
    assert [suggestion.line for suggestion in exc_info.value.suggestions] == [f"attack {text}"]
