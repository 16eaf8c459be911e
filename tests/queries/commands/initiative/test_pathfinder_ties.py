from itertools import product

import pytest

from oddsmith.queries import ask


def test_the_enemy_wins_a_tie_whatever_the_bonuses():
    first = sum(mine + 5 > theirs + 2 for mine, theirs in product(range(1, 21), repeat=2)) / 400
    for line in ("init pf2e 5 vs 2", "duel pathfinder 5 2"):
        assert f"{first:.1%}" in ask(line).headline


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("init pf2e 5 3 vs 4 4", "init 5 3 vs 4 4 ties=right"),
        ("init pf2e 2 goblins vs 5 3", "init 2 goblins vs 5 3 ties=left"),
        ("init pf2e 5 3 4", "init 5 3 4 ties=coin"),
        ("init pf2e 5 vs 4 ties=bonus", "init 5 vs 4"),
        ("duel pf2e rolltwice", "duel rolltwice ties=right"),
    ],
)
def test_the_game_chooses_the_rule(line, plain):
    assert ask(line).values == ask(plain).values


def test_the_line_comes_before_the_server_and_ties_before_the_game(gm):
    def identify_tie_rule(words):
        actual = gm.ask(f"init 5 vs 2 {words}").values
        return [
            name for name in ("bonus", "coin", "right") if ask(f"init 5 vs 2 ties={name}").values == actual
        ]

    gm.ask("settings game=pf2e")
    assert (identify_tie_rule(""), identify_tie_rule("5e")) == (["right"], ["bonus"])
    gm.ask("settings ties=coin")
    assert (identify_tie_rule(""), identify_tie_rule("pf2e")) == (["coin"], ["right"])
