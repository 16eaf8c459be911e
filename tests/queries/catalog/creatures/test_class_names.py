"""Naming a class and a level, in every command that takes a creature."""

import pytest

from oddsmith.queries import ask
from oddsmith.queries.responses.errors import Refusal


@pytest.mark.parametrize(
    "name",
    [
        "wizard 5",
        "Level 5 Wizard",
        "5th level wizard",
        "5th-level wizard",
        "wizard lvl 5",
        "l5 wizard",
        "wizard5",
    ],
)
def test_each_notation_is_the_same_character(name):
    assert ask(f"monster {name}").values["name"] == "Wizard 5"
    assert ask(f"attack +5 1d8 target={name}").values["hit"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("source_text", "canonical"),
    [
        ("2 level 3 rogues", "rogue 3, rogue 3"),
        ("2x rogue 3", "rogue 3, rogue 3"),
        ("two 3rd level rogues and a level 2 bard", "rogue 3, rogue 3, bard 2"),
        ("fighter 2 and druid 3", "level 2 fighter, level 3 druid"),
        ("druid 2 fighter 2", "level 2 druid, level 2 fighter"),
        ("level 2 fighter, druid, 2 rogues and a wizard", "fighter 2, druid 2, 2x rogue 2, wizard 2"),
        ("bard, monk level 2", "bard 2, monk 2"),
        ("4x2", "fighter 2, cleric 2, rogue 2, wizard 2"),
        ("2, 3, 1", "fighter 2, cleric 3, rogue 1"),
        ("cleric 2, 2 level 2's", "cleric 2, fighter 2, rogue 2"),
    ],
)
def test_a_party_is_read_and_dealt(source_text, canonical):
    answer = ask(f"encounter {source_text} vs ogre")
    assert answer.values == ask(f"encounter {canonical} vs ogre").values


def test_the_reply_names_the_classes_that_were_dealt():
    reading = ask("encounter 4x5 vs ogre").reading
    assert all(f"{name} 5" in reading for name in ("Fighter", "Cleric", "Rogue", "Wizard"))


def test_the_srd_druid_keeps_its_wolves():
    assert ask("encounter 4x5 vs druid 2 wolves").values["xp"] == 450 + 2 * 50


@pytest.mark.parametrize(
    "line", ["init wizard 3, rogue 4", "init wizard:3 rogue:4", "init wizard +3 rogue +4"]
)
def test_in_init_a_bare_number_is_a_bonus(line):
    answer = ask(line)
    assert answer.values["mean_place"] == ask("init 3 4").values["mean_place"]
    offered = [suggestion.line for suggestion in answer.suggestions]
    assert offered == (["init level 3 wizard, level 4 rogue"] if "," in line else [])


def test_a_level_in_words_is_the_class_in_init_and_duel():
    assert ask("duel level 5 rogue vs level 5 cleric").values["win"] == ask("duel 4 -1").values["win"]
    assert ask("duel level 5 vs 0").values["win"] == ask("duel 2 0").values["win"]


def test_a_group_holds_classes(gm):
    gm.ask("group add party rogue 5, cleric 5")
    assert gm.ask("init party").values["mean_place"] == ask("init 4 -1").values["mean_place"]


def test_a_saved_name_wins(gm):
    gm.ask("dice import", "characters: {Fighter 5: {level: 2, ac: 11}, Wizard: {level: 1}}")
    assert gm.ask("monster fighter 5").values["ac"] == 11
    assert (
        gm.ask("encounter wizard 5 vs ogre").values["budget"]
        == ask("encounter 1, 5 vs ogre").values["budget"]
    )


@pytest.mark.parametrize("line", ["monster fighter 21", "encounter level 0 bard vs ogre", "monster level 25"])
def test_a_level_out_of_range_is_refused(line):
    with pytest.raises(Refusal, match="20"):
        ask(line)


def test_a_class_without_a_level_is_offered_one():
    with pytest.raises(Refusal) as refusal:
        ask("monster paladin")
    assert [suggestion.line for suggestion in refusal.value.suggestions] == ["monster level 5 paladin"]
