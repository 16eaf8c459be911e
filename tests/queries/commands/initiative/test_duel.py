import pytest

from oddsmith.queries import Refusal, ask


@pytest.mark.parametrize("ties", ["bonus", "coin", "left", "right"])
@pytest.mark.parametrize(
    "pair", ["2:adv vs 5", "0:2d10 vs 0:dis", "-3:cheat vs 4:reroll", "25 vs 0", "0 vs 19"]
)
def test_a_duel_is_an_init_of_two(pair, ties):
    values = ask(f"duel {pair} ties={ties}").values
    places = ask(f"init {pair} ties={ties}").values["places"]
    assert [values["win"], values["lose"]] == pytest.approx(places[0], abs=1e-13)


def test_worth_is_the_bonus_that_gives_the_same_chance():
    assert ask("duel 0:d20+3 0 ties=coin").values["worth"] == pytest.approx(3)
    assert ask("duel 0:dis 0").values["worth"] == pytest.approx(-3.15625)
    assert ask("duel 4 1").values["worth"] == 0
    assert ask("duel 40:adv 0").values["worth"] == 0
    assert ask("duel 5:max 0").values["worth"] == 14


def test_feats_are_overlaid():
    answer = ask("duel rolltwice try=4,2:rolltwice")
    canonical, (flat, both) = answer.values["plain"], answer.values["variants"]
    assert flat["win"][:-4] == pytest.approx(canonical[4:])
    assert both["win"][:-2] == pytest.approx(answer.values["win"][2:])
    assert [len(panel.series) for panel in answer.chart.panels] == [3, 3]
    assert len(answer.wide_tables[-1].rows) == 41


@pytest.mark.parametrize("source_text", ["1 2 3", "1 2 vs 3", "2x1 3", "nonsense", "die=6"])
def test_bad_duels_are_refused(source_text):
    with pytest.raises(Refusal):
        ask(f"duel {source_text}")
