"""A bonus before the name of a die is not parsed as a number of dice."""

import pytest

from oddsmith.queries import Refusal, ask


@pytest.fixture
def player(gm):
    gm.ask("dice import", "dice: {sneaky: 3d6, red: d4, combo: d8+4 sneaky}")
    return gm


@pytest.mark.parametrize(
    "line",
    [
        "odds d8+4 sneaky",
        "odds (d8+4 sneaky)*2",
        "odds d8[fire]+1+4 sneaky",
        "odds red+4 sneaky",
        "roll 2d6kh1+4 sneaky",
        "compare d8+4 sneaky, d6",
        "lucky d8+4 sneaky rolled 20",
        "attack +7 1d8+4 sneaky ac 15",
        "attack +7 rapier+4 sneaky ac 15",
        "attack +7 red+4 sneaky ac 15",
        "attack +7 ac 15 red+4 sneaky",
        "save dc 15 +2 2d6+4 sneaky",
        "dmg d8+4 sneaky",
        "dice add blade d8+4 sneaky",
    ],
)
def test_bonus_before_saved_die_is_refused_with_the_sum_suggested(player, line):
    with pytest.raises(Refusal) as exc_info:
        player.ask(line)
    assert exc_info.value.suggestions[0].line == line.replace("4 sneaky", "4+sneaky")


@pytest.mark.parametrize(
    ("dice", "expected_mean"),
    [
        ("d8+4+sneaky", 4.5 + 4 + 10.5),
        ("combo", 4.5 + 4 * 10.5),
        ("2 red + 4 sneaky", 5 + 42),
        ("2 red+4 sneaky+2 red", 5 + 42 + 5),
        ("10 - 2 red", 5),
        ("d8 # d8+4 sneaky", 4.5),
    ],
)
def test_counts_and_stored_definitions_keep_their_meaning(player, dice, expected_mean):
    assert player.get_mean(dice) == pytest.approx(expected_mean)


def test_a_number_apart_from_its_sign_is_a_count_with_the_bonus_as_an_alternative(player):
    answer = player.ask("odds 1d8 + 4 sneaky")
    assert answer.values["mean"] == pytest.approx(4.5 + 4 * 10.5)
    assert [suggestion.line for suggestion in answer.suggestions] == ["odds 1d8 + 4+sneaky"]


@pytest.mark.parametrize("line", ["odds d20+3 reroll dc 15", "odds 2d6+3 reroll", "dmg 2d6+3 cheat"])
def test_refusal_does_not_suggest_a_bonus_as_a_count(line):
    with pytest.raises(Refusal) as exc_info:
        ask(line)
    assert "3d{" not in str(exc_info.value)


@pytest.mark.parametrize("phrase", ["reroll on a fail", "with a reroll if I fail", "rerolling after a miss"])
def test_reroll_on_failure_is_a_second_try(phrase):
    assert ask(f"odds d20+3 dc 15 {phrase}").values["chance"] == pytest.approx(1 - 0.55**2)
