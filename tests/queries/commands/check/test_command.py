"""`check`: ranges, choices, charts and agreement with `odds`."""

import pytest

from oddsmith.engine.limits import MAX_STEPS, Budget
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context
from oddsmith.render.drawing.series import assign_styles


@pytest.mark.parametrize(
    ("check", "odds"),
    [
        ("5e +5 dc=17 adv", "2d20kh1+5 >= 17"),
        ("5e +5+1d4 dc=20 dis", "2d20kl1+5+1d4 >= 20"),
        ("5e +5 dc=d20+3", "d20+5 >= d20+3"),
        ("pf2e +7-1d4 dc=18", "d20+7-1d4 >= 18"),
        ("blades 3", "3d6kh1 >= 4"),
        ("pbta -1 adv", "3d6kh2-1 >= 7"),
        ("fate +2 dc=3", "4dF+2 > 3"),
        ("savage d8 +1 tn=9", "max(d8!!, d6!!)+1 >= 9"),
        ("sr5 9 threshold=4", "9d6cs>=5 >= 4"),
        ("sr5 dice=2d4 threshold=2", "(2d4)d6cs>=5 >= 2"),
        ("cofd 4", "4d10cs>=8 >= 1"),
        ("coc7 63", "d100 <= 63"),
        ("coc7 63 hard", "d100 <= 31"),
        ("coc7 63 extreme", "d100 <= 12"),
        ("genesys 3 difficulty=2", "3 ability + 2 difficulty: success >= 1"),
    ],
)
def test_check_agrees_with_odds(check, odds):
    expected = ask(f"odds {odds}").values["chance"]
    assert ask(f"check {check}").values["success"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("line", "parameter", "points", "last"),
    [
        ("blades 0..6", "dice", range(7), "blades 6"),
        ("savage d4..d12 +1", "trait", [4, 6, 8, 10, 12], "savage d12 +1"),
        ("savage trait=4..12", "trait", [4, 6, 8, 10, 12], "savage d12"),
        ("savage -2..2", "bonus", range(-2, 3), "savage +2"),
        ("+5 vs 10..12", "dc", [10, 11, 12], "5e +5 dc=12"),
        ("v5 6 dice 1..3 hunger", "hunger", [1, 2, 3], "v5 6 hunger=3"),
        ("5e 1..2 dc=8..9", ["bonus", "dc"], [[1, 8], [1, 9], [2, 8], [2, 9]], "5e +2 dc=9"),
    ],
)
def test_a_range_is_named_by_its_parameter(line, parameter, points, last):
    values = ask(f"check {line}").values
    assert values["parameter"] == parameter
    assert [point.pop("value") for point in values["sweep"]] == list(points)
    assert values["sweep"][-1] == ask(f"check {last}").values


@pytest.mark.parametrize("line", ["5e +5 adv vs +8 dc=5..30", "5e +5 adv dc=5..30 vs +8 dc=5..30"])
def test_two_choices_over_a_range(line):
    answer = ask(f"check {line}")
    first, second = answer.values["choices"]
    assert (answer.values["parameter"], first["name"], second["name"]) == ("dc", "bonus=5 adv", "bonus=8")
    assert [series["sweep"][20]["success"] for series in (first, second)] == pytest.approx([0.0975, 0.2])
    assert "bonus=5 adv at dc 10 to 22" in answer.headline


@pytest.mark.parametrize(
    ("line", "headline"),
    [
        ("5e +5 adv vs +8 dc=25", "bonus=8 is better: it succeeds 20.0% of the time, against 9.8%."),
        ("5e +5 vs adv", "adv is better: it succeeds 79.8% of the time, against 55.0%."),
        (
            "pf2e +9 vs +12 dc=10",
            "bonus=12 is better: it gives critical success 65.0% of the time, against 50.0%.",
        ),
        ("pf2e +9 vs +12 dc=10..11", "bonus=12 is better at dc 10 to 11."),
        ("savage d4 vs d6 tn=6", "But trait=d6 gives"),
        ("blades 2 vs 2", "They tie: each succeeds 75.0% of the time."),
    ],
)
def test_choices_are_compared_tier_by_tier(line, headline):
    assert headline in ask(f"check {line}").headline


@pytest.mark.parametrize(
    "line", ["pf2e +10 dc=10..30", "v5 2..6 hunger=2", "coc7 10..20", "daggerheart 0..3"]
)
def test_good_outcomes_are_blue_and_bad_ones_orange(line):
    answer = ask(f"check {line}")
    colours = {
        series.series.label: bytes.fromhex(series.color[1:])
        for series in assign_styles(answer.chart.panels[0])
    }
    assert len(set(colours.values())) == len(colours)
    for outcome, (red, _, blue) in colours.items():
        assert (red > blue) == ("failure" in outcome or outcome == "fumble")


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("pf2e +10 dc=20", "Pathfinder, bonus=10, dc=20"),
        ("pf2e 0..10", "Pathfinder, dc=15"),
        ("pf2e +10 vs +8 fortune dc=20", "Pathfinder, dc=20"),
    ],
)
def test_a_chart_names_its_game_and_settings(line, title):
    assert ask(f"check {line}").chart.panels[0].title == title


@pytest.mark.parametrize(
    "line",
    ["blades 4 5", "blades 101", "v5 hunger=2", "blades 0..101", "blades 1 vs 2 vs 3", "blades dice=d4"],
)
def test_bad_questions_are_refused(line):
    with pytest.raises(Refusal):
        ask(f"check {line}")


def test_oversized_pool_is_refused_before_its_steps_are_spent():
    budget = Budget()
    with pytest.raises(Refusal, match="too big"):
        ask("check cortex 2d50 vs 2d9999", Context(parent_budget=budget))
    assert 0 < budget.spent < MAX_STEPS / 5
