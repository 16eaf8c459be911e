"""The `roll` command."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.render.message import render_answer


def test_a_roll_shows_the_dice_that_make_its_total():
    assert len(ask("roll 2#d20+5").values["totals"]) == 2
    answer = ask("roll 6x 4d6kh3+1")
    assert answer.once
    assert len(answer.values["totals"]) == 6
    for roll in answer.values["rolls"]:
        (throw,) = roll["throws"]
        assert roll["total"] == sum(throw["kept"]) + 1
        assert throw["dropped"][0] <= min(throw["kept"])


def test_a_roll_says_how_lucky_it_was():
    answer = ask("roll d100")
    total = answer.values["total"]
    assert answer.headline.endswith(f"top {101 - total}%." if total > 50 else f"bottom {total}%.")


def test_a_roll_too_big_for_odds_still_rolls():
    answer = ask("roll 20000d1000000")
    assert 9e9 < answer.values["total"] < 11e9
    assert len(render_answer(answer).content) <= 2000


@pytest.mark.parametrize(
    "dice", ["9999999d999999999", "1d1!", "20000d1000000/(d100-1)", "100x 50000d6", "101x d6"]
)
def test_rolls_that_are_refused(dice):
    with pytest.raises(Refusal):
        ask(f"roll {dice}")


def test_a_range_is_refused_before_anything_is_rolled(monkeypatch):
    monkeypatch.delattr("oddsmith.queries.commands.roll.query.DiceRoller")
    with pytest.raises(Refusal, match="not the range"):
        ask("roll (1..3)d6")


@pytest.mark.parametrize(
    ("source_text", "opening"),
    [
        ("1d20+5 adv", "`2d20kh1+5`"),
        ("1d20+5adv", "`2d20kh1+5`"),
        ("stealth +7", "stealth (`d20+7`)"),
        ("attack: 1d20+5 dis", "attack (`2d20kl1+5`)"),
        ("d20+5 sleight of hand", "sleight of hand (`d20+5`)"),
        ("3d8 + 4 damage", "damage (`3d8+4`)"),
        ("d20+3 wis save", "wis save (`d20+3`)"),
        ("d20+5 adv # 2nd try", "2nd try (`2d20kh1+5`)"),
        ("4d6 drop lowest 6 times", "6 × `4d6dl1`"),
        ("3 d20s", "`3d20`"),
        ("2*d6", "`2*d6`"),
        ("2* d6", "2 × `d6`"),
        ("20", "`d20`"),
        ("1-100", "`d100`"),
        ("d66", "`d6*10+d6`"),
        ("d20+5 vs ac 15", "`d20+5 >= 15`"),
        ("d20+5 to hit, 1d8+3 damage", "2 rolls"),
        ("2x blades 3", "2 rolls"),
    ],
)
def test_roll_rolls_what_was_meant(source_text, opening):
    assert ask(f"roll {source_text}").headline.startswith(f"{opening}:")


@pytest.mark.parametrize(
    ("source_text", "opening"),
    [("stats", "6 × `4d6kh3`"), ("death save", "death save (`d20 >= 10`)"), ("2d6+3 rage", "rage (`2d6+3`)")],
)
def test_whole_line_phrases_and_labels(source_text, opening):
    assert ask(f"roll {source_text}").headline.startswith(opening)
