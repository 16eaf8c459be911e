"""Refusals and their suggested lines, across commands. The lines are model-written."""

import pytest

from oddsmith.queries import Refusal, ask


def get_suggestions(line):
    with pytest.raises(Refusal) as exc_info:
        ask(line)
    return {suggestion.line: suggestion.meaning for suggestion in exc_info.value.suggestions}


@pytest.mark.parametrize(
    ("source_text", "first"),
    [
        ("2d6+3", "odds 2d6+3"),
        ("+5 dc 15 adv", "odds +5 dc 15 adv"),
        ("1/128 300 kills", "drop 1/128 300 kills"),
        ("85 75 65", "shot 85 75 65"),
        ("blades 3", "check blades 3"),
        ("ogre", "monster ogre"),
        ("4 level 5 vs troll", "encounter 4 level 5 vs troll"),
        ("odds goblin vs ogre initiative", "init goblin vs ogre initiative"),
        ("streak 15+ on d20 4 in a row", "odds 15+ on d20 4 in a row"),
        ("monster 120 hp ac 15 30 dmg", "cr 120 hp ac 15 30 dmg"),
        ("roll 1d8+3 crit", "roll 2d8+3"),
        ("roll d20+5 poisoned", "roll d20+5 dis"),
        ("odds +5 dc 15 bardic inspiration", "odds +5 dc 15 +d6"),
    ],
)
def test_the_line_that_was_meant_is_offered(source_text, first):
    assert next(iter(get_suggestions(source_text))) == first


@pytest.mark.parametrize(
    "source_text",
    [
        "odds 14 on the die +5",
        "odds +5 dc 15 dis with inspiration",
        "odds 2d6 halfling luck",
        "odds 10d6 4+ with a reroll",
        "odds max on 3d6!",
        "roll 2d6+4 gwm",
        "lucky d20 dc 15 got 19",
        "shot 5x70 less than 2.5",
    ],
)
def test_a_rule_that_cannot_be_applied_is_refused(source_text):
    with pytest.raises(Refusal):
        ask(source_text)


@pytest.mark.parametrize("line", ["drop 1% 100 kills never", "attack +5 1d8+3 ac 15 not"])
def test_a_word_that_changes_the_question_is_never_left_out(line):
    assert line.rpartition(" ")[0] not in get_suggestions(line)


@pytest.mark.parametrize(
    "line",
    [
        "attack rogue 5 +7 1d8+4 ac 15",
        "attack rogue +1d4 ac 15",
        "attack 3 wolves 2x +4 1d6+2 ac 15",
    ],
)
def test_a_line_with_two_meanings_is_refused(line):
    with pytest.raises(Refusal):
        ask(line)


def test_help_with_a_word_that_is_no_command():
    assert "help check" in get_suggestions("help pf2e")
    assert "help attack" in get_suggestions("help advantage")
