"""`character add`, `monster set` and their like."""

import pytest
import yaml

from oddsmith.queries.responses.errors import PermissionDeniedError, Refusal


def load_saved_section(gm, section):
    return yaml.load(gm.export_homebrew(), yaml.BaseLoader).get(section, {})


@pytest.mark.parametrize(
    ("line", "name", "data"),
    [
        ("Thorin level=5 ac=18 hp=49", "Thorin", {"level": "5", "ac": "18", "hp": "49"}),
        ("Big Bob level 4, AC 18, hp = 49", "Big Bob", {"level": "4", "ac": "18", "hp": "49"}),
        ("Pip 3 init +4", "Pip", {"level": "3", "initiative": "+4"}),
        ("Bo, bard 2, AC 13, 15 HP", "Bo", {"class": "Bard", "level": "2", "ac": "13", "hp": "15"}),
        ('"Lia artificer" 5', "Lia artificer", {"level": "5"}),
        ("Unit 7 level=3", "Unit 7", {"level": "3"}),
        (
            "Pip lvl 3 attacks=+7 1d8+4 resist=fire, cold",
            "Pip",
            {"level": "3", "attacks": "+7 1d8+4", "resist": "fire, cold"},
        ),
        ('Pip level=3 attacks="+7 1d8 once=2d6"', "Pip", {"level": "3", "attacks": "+7 1d8 once=2d6"}),
        ("Pip {level: 3, saves: {dex: 5}}", "Pip", {"level": "3", "saves": {"dex": "5"}}),
        ("Pip {level: 3, hp: 20}", "Pip", {"level": "3", "hp": "20"}),
        ("Pip\n```yaml\nlevel: 3\nhp: 20\n```", "Pip", {"level": "3", "hp": "20"}),
    ],
)
def test_a_character_is_saved_in_one_line(gm, line, name, data):
    assert gm.ask(f"character add {line}").values["added"] == [name]
    assert load_saved_section(gm, "characters") == {name: data}


def test_set_keeps_the_rest_and_can_be_undone(gm):
    gm.ask('character add Thorin level 5 ac=18 hp=49 attacks="+7 2d6+4"')
    assert gm.ask("character set thorin level=6 hp=58").values["changed"] == ["Thorin"]
    assert load_saved_section(gm, "characters") == {
        "Thorin": {"level": "6", "ac": "18", "hp": "58", "attacks": "+7 2d6+4"}
    }
    assert gm.ask("character set Thorin ac= hp=60").values["dropped"] == {"Thorin": ["ac"]}
    gm.ask("dice undo")
    shown = gm.ask("character Thorin").values
    assert (shown["level"], shown["ac"], shown["hp"]) == (6, 18, 58)
    assert gm.ask("monster Thorin").values == shown
    assert gm.ask("character remove Thorin").values["removed"] == ["Thorin"]


def test_a_monster_is_saved_and_an_srd_one_is_copied(gm):
    gm.ask("monster add Fire Ogre cr=5 hp=90")
    gm.ask("monster set fire ogre ac 17")
    assert load_saved_section(gm, "monsters") == {"Fire Ogre": {"cr": "5", "hp": "90", "ac": "17"}}
    before = gm.ask("monster ogre").values
    gm.ask("monster set ogre hp=90")
    assert gm.ask("monster ogre").values["hp"] == 90
    assert gm.ask("monster ogre").values["actions"] == before["actions"]
    assert gm.copy_with(server=222).ask("monster ogre").values == before


def test_a_replacement_says_what_it_dropped(gm):
    actions = "{Bite: {hit: +4, damage: 1d6}, Claw: {hit: +4, damage: 1d4}}"
    gm.ask(f"dice add monster Imp2 {{cr: 1, hp: 20, actions: {actions}}}")
    answer = gm.ask("dice add monster Imp2 {CR: 2, actions: {Bite: {hit: +5, damage: 1d8}}}")
    assert answer.values["dropped"] == {"Imp2": ["hp", "actions.Claw"]}
    assert "`Imp2` no longer has `hp` and `actions.Claw`." in answer.notes
    assert gm.ask("dice import", "monsters: {Imp2: {cr: 2}}").values["dropped"] == {"Imp2": ["actions"]}


def test_saving_takes_the_same_rights_as_dice_add(gm):
    gm.ask("character add Thorin level 5")
    player = gm.copy_with(user=7, manager=False)
    for line in ("add Pip level 2", "set Thorin hp=1", "remove Thorin"):
        player.get_refusal_message(f"character {line}", kind=PermissionDeniedError)
    player.ask("character add mine Pip level 2")
    player.ask("character set Pip hp=9 mine")
    assert player.ask("character Pip").values["hp"] == 9
    assert "`mine`" in gm.copy_with(user=7).get_refusal_message("character set Pip hp=10")
    assert list(load_saved_section(gm, "characters")) == ["Thorin"]


@pytest.mark.parametrize("line", ["charcter add Pip level 2", "character set Thorn hp=1"])
def test_an_offered_line_saves_nothing(gm, line):
    gm.ask("character add Thorin level 5")
    with pytest.raises(Refusal) as refusal:
        gm.ask(line)
    assert refusal.value.suggestions
    assert load_saved_section(gm, "characters") == {"Thorin": {"level": "5"}}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("monster add Boss", "name and then its numbers"),
        ("character add", "class and level"),
        ("character add Thorin fighter hp=4", "class and level"),
        ("character add fighter 5 ac=18", "name before"),
        ("character add Lia fighter 3 wizard 2", "one class"),
        ("character add Lia rouge 5", "`Rogue`"),
        ("character add Thorin level=5 hp=4 hp=5", "twice"),
        ("character add Thorin level=5 hpp=4", "`hp`"),
        ("character add Thorin level 21", "20"),
        ("character set level 5 hp=3", "no character"),
        ("monster set Nobody hp=3", "no monster"),
    ],
)
def test_bad_lines_are_refused(gm, line, message):
    assert message in gm.get_refusal_message(line)


def test_a_saved_name_that_starts_with_a_verb_is_still_shown(gm):
    gm.ask("dice add monster Set Guardian cr=3")
    assert gm.ask("monster set guardian").values["cr"] == "3"
