"""The `odds` command."""

from collections import Counter
from itertools import product

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.render.message import render_answer


def test_odds_summarises_a_roll():
    answer = ask("odds 2d6")
    assert answer.values["most_likely"] == [7]
    assert answer.values["range_90"] == [3, 11]
    assert "  10     16.7%     8.3%" in render_answer(answer).content


def test_the_table_stays_short():
    assert 4 <= len(ask("odds 100d100").tables[0].rows) <= 13


def test_nearby_targets_keep_their_size_as_far_as_it_is_known():
    assert ask("odds d6! >= 31").tables[0].rows[2] == [">= 31", "1 in 7,776"]
    assert ask("odds d6! >= 601").tables[0].rows[2] == [">= 601", "<0.1%"]


def test_the_chart_marks_what_was_asked():
    exactly, at_most = ask("odds d6 <= 2").chart.panels
    assert exactly.series[0].marked.tolist() == [True, True, False, False, False, False]
    assert at_most.series[0].y.tolist() == pytest.approx([n / 6 for n in range(1, 7)])
    assert len(ask("odds d6 view=all").chart.panels) == 3


def test_each_kind_of_question_can_be_swept():
    assert [point["mean"] for point in ask("odds (1..3)d6").values["sweep"]] == pytest.approx([3.5, 7, 10.5])
    assert "50.0% at N=1 and 87.5% at N=3" in ask("odds (1..3) ability").headline
    assert "d4 is better at N 1 to 2" in ask("compare d4, 1..4").headline
    assert ask("compare adv vs +5 dc 10..20").headline == "d20+5 is better or ties at dc 10 to 20."


@pytest.mark.parametrize(
    "line", ["compare " + "d6," * 1000, "roll " + "d6 and " * 500, "odds " + "a=d6, " * 500]
)
def test_a_long_list_is_refused_before_it_is_cut_up(line):
    with pytest.raises(Refusal, match="too long"):
        ask(line)


@pytest.mark.parametrize(
    ("phrase", "dice_count", "select"),
    [("adv", 2, max), ("2d20kh1", 2, max), ("dis", 2, min), ("elven accuracy", 3, max), ("adv dis", 1, max)],
)
def test_halfling_luck_rerolls_one_die(phrase, dice_count, select):
    counts = Counter()
    for *faces, reroll in product(range(1, 21), repeat=dice_count + 1):
        if 1 in faces:
            faces[faces.index(1)] = reroll
        counts[select(faces)] += 1
    expected = sum(count for face, count in counts.items() if face + 5 >= 15) / counts.total()
    assert ask(f"odds {phrase} halfling luck +5 dc 15").values["chance"] == pytest.approx(expected)
    assert ask(f"odds nat 20 halfling luck {phrase}").values["chance"] == pytest.approx(
        counts[20] / counts.total()
    )


def test_the_number_that_the_die_has_to_show():
    assert list(ask("odds what do i need to roll +5 dc 18").notes) == ["You need 13 or more on the die."]
    assert not ask("odds d20+d4+5 >= 18").notes
    assert "You need 13 or more on the die." in ask("attack what do i need to hit ac 19 with +6").notes
    assert not ask("attack +0 ac=20 crit=19").notes


def test_a_saved_die_wins_over_a_whole_line(gm):
    gm.ask("dice import", "dice: {stats: 3d6}")
    assert gm.get_mean("stats") == pytest.approx(10.5)
