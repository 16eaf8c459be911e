"""The games of `game_rules.py`: against enumeration, against what is published, and as players type them."""

import random
from collections import Counter

import pytest

from oddsmith.queries import ask
from oddsmith.queries.responses.errors import Refusal
from tests.queries.catalog.checks.game_rules import GAMES_WITH_FIGURES


def get_check_values(line):
    return ask(f"check {line}").values


@pytest.mark.parametrize("game", GAMES_WITH_FIGURES)
def test_the_odds_and_figures_agree_with_enumeration(game):
    rules, ranges = GAMES_WITH_FIGURES[game]
    rng = random.Random(1)
    for _ in range(25):
        setting = {name: rng.choice(values) for name, values in ranges.items()}
        outcomes, flags, means = Counter(), Counter(), Counter()
        for probability, outcome, shown, figures in rules(**setting):
            outcomes[outcome] += probability
            flags.update(dict.fromkeys(shown, probability))
            means.update({name: probability * figure for name, figure in figures.items()})
        values = get_check_values(f"{game} " + " ".join(f"{name}={value}" for name, value in setting.items()))
        for actual, expected in ((values["outcomes"], outcomes), (values["flags"], flags)):
            possible = {name: probability for name, probability in actual.items() if probability}
            assert possible == pytest.approx(dict(+expected), abs=1e-11), setting
        actual = {name: figure["mean"] for name, figure in values.get("figures", {}).items()}
        assert actual == pytest.approx(dict(means), abs=1e-9), setting


def test_gurps_matches_the_table_of_success_rolls():
    # gurps.fandom.com/wiki/Success_Roll, which follows the Basic Set, pages 343 to 348.
    percents = [1.9, 4.6, 9.3, 16.2, 25.9, 37.5, 50.0, 62.5, 74.1, 83.8, 90.7, 95.4, 98.1]
    assert [
        round(100 * point["success"], 1) for point in get_check_values("gurps 4..16")["sweep"]
    ] == percents
    # Of 216 rolls, 4 make 3 or 4, 10 make up to 5, and 20 up to 6; the same from the top.
    for skill, best, worst in ((6, 4, 10), (14, 4, 4), (15, 10, 4), (16, 20, 1)):
        outcomes = get_check_values(f"gurps {skill}")["outcomes"]
        assert (outcomes["critical success"], outcomes["critical failure"]) == pytest.approx(
            (best / 216, worst / 216)
        )


def test_traveller_matches_the_worked_example():
    # Mongoose's forum, "Interaction of Boon/Bane and Task Difficulty": 42% at 8+, with an Effect of -6 to 4.
    values = get_check_values("traveller average")
    assert round(values["success"], 2) == 0.42
    assert (values["figures"]["effect"]["min"], values["figures"]["effect"]["max"]) == (-6, 4)


def test_shadowrun_4_glitches_on_exactly_half_and_5_does_not():
    # Half or more of the dice show 1, by the rules notes of Pixelated-Raptor/Shadowdice.
    assert get_check_values("sr4 2")["flags"]["glitch"] == pytest.approx(11 / 36)
    assert get_check_values("sr5 2")["flags"]["glitch"] == pytest.approx(1 / 36)


def test_cortex_leaves_out_ones_and_must_beat_the_difficulty():
    # The handbook's rules, as r/CortexRPG, "Doubts about the Effect dice", gives them: 1s never join a total.
    assert get_check_values("cortex d4 d4 vs 4")["success"] == pytest.approx(8 / 16)
    assert get_check_values("cortex d4 d4 vs 4")["outcomes"]["botch"] == pytest.approx(1 / 16)


def test_the_one_roll_engine_finds_a_set_as_in_the_birthday_problem():
    # The rule is from Wordman, "Chance of Reign" (asteroid.divnull.com, 2008): any two d10 that match.
    percents = [10, 28, 50, 70, 85, 94, 98]
    assert [round(100 * point["success"]) for point in get_check_values("ore 2..8")["sweep"]] == percents


@pytest.mark.parametrize(
    ("source_text", "rolled"),
    [("12k4", "10d10!!kh5"), ("13k9", "10d10!!+2"), ("10k12", "10d10!!+4"), ("14k12", "10d10!!+12")],
)
def test_l5r_follows_the_examples_of_the_ten_dice_rule(source_text, rolled):
    # The fourth edition's core book, page 77, as the README of tharak/LegendOfTheFiveRingsRoller gives it.
    assert get_check_values(f"l5r {source_text} tn 55")["success"] == pytest.approx(
        ask(f"odds {rolled} >= 55").values["chance"]
    )


def test_2d20_scores_as_in_star_trek_adventures():
    # Its rules' "Attempting a Task": a 1 or a face within the focus scores two, and a 20 complicates.
    values = get_check_values("2d20 tn=17 focus=5")
    assert values["figures"]["successes"]["mean"] == pytest.approx(2 * (17 + 5) / 20)
    assert values["flags"]["complication"] == pytest.approx(1 - 0.95**2)


def test_lancer_succeeds_on_10_and_an_accuracy_is_worth_17_and_a_half_points():
    # The free core rules, page 13; r/LancerRPG, "How does Accuracy affect your attacks", for the 17.5.
    assert get_check_values("lancer +0")["success"] == pytest.approx(0.55)
    assert get_check_values("lancer +0 with accuracy")["success"] == pytest.approx(0.55 + 0.175)


def test_draw_steel_cancels_edges_as_its_rules_do():
    # Draw Steel: Heroes, "Rolling With Edges and Banes"; the 3% is from forgeandfable.games.
    assert get_check_values("drawsteel +2 edges=3 bane") == get_check_values("drawsteel +4")
    assert get_check_values("drawsteel +2 edges=3 banes=2") == get_check_values("drawsteel +2")
    assert get_check_values("drawsteel +2 double bane")["flags"]["critical"] == pytest.approx(0.03)


def test_risk_matches_the_table_of_one_throw():
    # The fractions on which several public Risk calculators agree.
    assert list(get_check_values("risk 3 vs 2")["outcomes"].values()) == pytest.approx(
        [2890 / 7776, 2611 / 7776, 2275 / 7776]
    )
    wins = [15 / 36, 55 / 216, 125 / 216, 295 / 1296, 855 / 1296, 2890 / 7776]
    assert [point["success"] for point in get_check_values("risk 1..3 vs 1..2")["sweep"]] == pytest.approx(
        wins
    )


@pytest.mark.parametrize(
    ("strength", "toughness", "needed"),
    [(8, 4, 2), (7, 4, 3), (5, 4, 3), (4, 4, 4), (4, 5, 5), (4, 7, 5), (4, 8, 6)],
)
def test_40k_wounds_by_the_core_rules_table(strength, toughness, needed):
    # The core rules' "Wound Roll", page 21: twice or more, more, equal, less, and half or less.
    assert get_check_values(f"40k 6 3+ s{strength} t{toughness}") == get_check_values(f"40k 6 3+ {needed}+")


def test_40k_takes_hundreds_of_attacks_with_every_rule():
    values = get_check_values(
        "40k 300 3+ 4+ 3+ sustained d3 lethal devastating twin-linked damage d6+1 4++ 5+++ w3"
    )
    # Five hits in six attacks roll to wound, a quarter of them critically, and one is lethal.
    unsaved = 5 / 6 * (1 / 4 + 1 / 2 / 3) + 1 / 6 / 3
    assert values["figures"]["damage"]["mean"] == pytest.approx(300 * unsaved * 4.5 * 2 / 3)


# Model-written.
@pytest.mark.parametrize(
    ("source_text", "canonical"),
    [
        ("gurps skill 14 -2", "gurps 12"),
        ("gurps 12 or less", "gurps 12"),
        ("traveller +2 10+ with a boon", "traveller bonus=2 dc=10 boon"),
        ("traveller unskilled routine", "traveller bonus=-3 dc=6"),
        ("shadowrun 4e 8 dice 3 hits", "sr4 dice=8 threshold=3"),
        ("cortex d8 d8 d6 vs 11", "cortex dice=2d8+d6 difficulty=11"),
        ("cortex d8, d8 + d6 vs 2d8 d6", "cortex dice=2d8+d6 difficulty=2d8+d6"),
        ("cortex 3d8 hard", "cortex dice=3d8 difficulty=2d10"),
        ("cortex 3d8 vs 2d10 dc 11", "cortex dice=3d8 difficulty=11 vs dice=2d10 difficulty=11"),
        ("ore 4d+2hd+1wd difficulty 3", "ore dice=4 hard=2 wiggle=1 difficulty=3"),
        ("l5r 6k3 tn 20", "l5r dice=6 keep=3 tn=20"),
        ("l5r 6k3+5 vs 20", "l5r dice=6 keep=3 bonus=5 tn=20"),
        ("l5r roll 6 keep 3 tn20 with 2 raises", "l5r dice=6 keep=3 tn=30"),
        ("l5r 6k3 vs 7k2 tn 20", "l5r dice=6 keep=3 tn=20 vs dice=7 keep=2 tn=20"),
        ("star trek 3d20 target 14 difficulty 3", "2d20 tn=14 dc=3 dice=3"),
        ("lancer +3 +2 accuracy 1 difficulty vs evasion 12", "lancer bonus=3 accuracy=1 dc=12"),
        ("lancer +2 accuracy 1 vs +4", "lancer bonus=2 accuracy=1 vs bonus=4"),
        ("draw steel +2 with an edge", "drawsteel bonus=2 edges=1"),
        ("drawsteel +2 edge vs bane", "drawsteel bonus=2 edges=1 vs bonus=2 banes=1"),
        ("risk 3 vs 1", "risk attackers=3 defenders=1"),
        ("risk 2v1", "risk attackers=2 defenders=1"),
        ("risk 3 vs 2 vs 2 vs 1", "risk attackers=3 defenders=2 vs attackers=2 defenders=1"),
        ("40k 20 attacks hitting on 3+ wounding on 4+ 5+ save", "40k attacks=20 hit=3 wound=4 save=5"),
        ("40k 20 attacks, hitting on 3s, wounding on 4s, saving on 5s", "40k 20 3 4 5"),
        ("40k 20 3+/4+/5+ reroll hits and wounds", "40k 20 3 4 5 reroll_hits reroll_wounds"),
        ("40k 20 shots BS3+ S5 AP-1 D2 into T4 Sv3+ W2", "40k 20 3 3 4 damage=2 wounds=2"),
        ("40k 2d6 attacks 4+ to hit +1 to hit 4+ to wound 5++", "40k attacks=2d6 hit=3 wound=4 save=5"),
        ("40k 9 3+ 4+ sustained vs lethal", "40k 9 3 4 sustained=1 vs 9 3 4 lethal"),
        ("+5 15+", "5e bonus=5 dc=15"),
    ],
)
def test_a_line_as_players_type_it_is_its_canonical_form(source_text, canonical):
    assert get_check_values(source_text) == get_check_values(canonical)


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        ("40k 20 3+ s4", "both strength"),
        ("40k 20 3+ 4+ s4 t4", "either wound"),
        ("40k 20 hit=3+ wound=4+ cover", "no rule for `cover`"),
        ("40k 20 3+ 4+ 5+ 2", "nothing left"),
        ("40k 20 3+ 4+ damage 0", "from 1 to 100"),
        ("risk 10 vs 5", "not whole armies"),
        ("ore 9 2hd", "ten dice"),
        ("l5r 3k5", "No more dice"),
        ("cortex dice=3", "plain dice"),
        ("cortex dice=2d8kh1", "plain dice"),
        ("lancer +2 heroic", "no rule for `heroic`"),
        ("drawsteel +2 edge edges=2", "twice"),
        ("5e +5 dc 10 or less", "no rule"),
    ],
)
def test_what_would_be_dropped_or_misread_is_refused(line, expected_text):
    with pytest.raises(Refusal, match=expected_text):
        get_check_values(line)


def test_where_a_figure_is_the_answer_it_decides_ranges_and_choices():
    assert "averages 9 damage, against 6." in ask("check 40k 18 3+ 4+ vs 9 3+ 4+ damage 3").headline
    assert ask("check 40k 6..12 3+ 4+").headline.startswith("The average damage is 2 at attacks=6")


def test_figures_that_differ_each_have_a_table():
    assert [table.header[0] for table in ask("check 40k 9 3+ 4+").tables] == ["Outcome", "damage"]
    assert ask("check 40k 9 3+ 4+ w2").tables[-1].header[0] == "models slain"


def test_a_roll_shows_each_die_once():
    notes = ask("roll 40k 12 2+ 2+").notes
    assert notes[0].startswith("`hitting`")
    assert not any(";" in note or "extra_hits" in note for note in notes)
