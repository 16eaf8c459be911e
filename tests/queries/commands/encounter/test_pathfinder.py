import pytest

from oddsmith.queries import Refusal, ask


@pytest.mark.parametrize(
    ("line", "xp", "threat"),
    [
        ("4x4 vs 2 level 4", 80, "moderate"),
        ("4x4 vs 2x4", 80, "moderate"),
        ("four level 3 players vs one level 6 boss", 120, "severe"),
        ("4x4 vs level 3 x4", 120, "severe"),
        ("4x4 vs level 4, level 0", 50, "low"),
        ("5x3 vs level 5, 3 level -1, 2x1", 150, "severe"),
        ("3,3,4,4 vs 2 pl+1 and 4 lvl0", 160, "extreme"),
        ("4x1 vs 6 level 0s", 180, "beyond extreme"),
        ("4x20 vs level 24", 160, "extreme"),
        ("4x9 vs 12 level 4", 0, "trivial"),
        ("1x5 vs level 1", 10, "trivial"),
    ],
)
def test_xp_and_threat(line, xp, threat):
    values = ask(f"encounter pf2e {line}").values
    assert (values["xp"], values["difficulty"]) == (xp, threat)


def test_the_tables_are_the_books():
    actual = [ask(f"encounter pf2e 4x10 vs level {level}").values["xp"] for level in range(6, 15)]
    assert actual == [10, 15, 20, 30, 40, 60, 80, 120, 160]
    assert ask("encounter pf2e 4x1").values["budget"] == [40, 60, 80, 120, 160]
    assert ask("encounter pf2e 6x1").values["budget"] == [60, 100, 120, 180, 240]


def test_a_pathfinder_server_has_no_fight_unless_it_asks_for_5e(gm):
    gm.ask("settings game=pf2e")
    assert "no fight" in gm.ask("encounter 4x4 vs 2 level 4").notes[0]
    with pytest.raises(Refusal) as exc_info:
        gm.ask("encounter 1x1 vs rat")
    (offered,) = exc_info.value.suggestions
    assert gm.ask(offered.line).values == ask("encounter 1x1 vs rat").values


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("4x4 vs level 9", "more than 4 levels"),
        ("4x4 vs 2 4", "count and a level"),
        ("4x4 vs 2 level 4 replay", "for a fight"),
        ("ogre vs level 4", "no level"),
        ("4x4 vs 2x", "don't understand"),
    ],
)
def test_refusals(line, words):
    with pytest.raises(Refusal, match=words):
        ask(f"encounter pf2e {line}")
