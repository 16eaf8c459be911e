import pytest

from oddsmith.queries import Refusal


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("Pip vs ogre hp=30", "Pip vs Ogre (30 of 68 HP)"),
        ("Pip vs ogre with 30 hp left", "Pip vs Ogre (30 of 68 HP)"),
        ("Pip vs an ogre, 30 hit points", "Pip vs Ogre (30 of 68 HP)"),
        ("Pip vs wolf, a 100 hp ogre", "Pip vs Wolf, Ogre (100 HP)"),
        ("Pip vs ogre 30 hp 2 wolves", "Pip vs Ogre (30 of 68 HP), 2× Wolf"),
        ("Pip vs ogre 30 hp 15 ac", "Pip vs Ogre (AC 15, 30 of 68 HP)"),
        ("Pip vs ogre hp 30 ac 15 x2", "Pip vs 2× Ogre (AC 15, 30 of 68 HP)"),
        ("Pip vs ogre, ogre at half hp", "Pip vs Ogre, Ogre (34 of 68 HP)"),
        ("Pip vs ogre ac=+2 hp=-8", "Pip vs Ogre (AC 13, 60 of 68 HP)"),
        ("Pip vs ogre hp=200 to=5", "Pip vs Ogre (CR 5, 200 HP)"),
        ("Pip vs ogre at cr 1/2", "Pip vs Ogre (CR 1/2)"),
        ("Pip vs ogre scaled up to CR 5, cr 1", "Pip vs Ogre (CR 5), CR 1"),
        ("party with Thorin at 12 hp and Lia down vs ogre", "Thorin (12 of 49 HP), Pip, Lia (dying) vs Ogre"),
        ("scouts ac=20 vs ogre", "Pip (AC 20), Lia (AC 20) vs Ogre"),
        ("party without Pip vs horde without 4 goblins", "Thorin, Lia vs 2× Goblin Warrior, Ogre"),
        ("party minus Pip and Lia vs horde except goblins", "Thorin vs Ogre"),
        ("party without the cleric, 2 wolves vs ogre", "Thorin, Pip, 2× Wolf vs Ogre"),
        ("party without Pip, Lia hp=0 vs ogre", "Thorin, Lia (dying) vs Ogre"),
    ],
)
def test_how_changes_are_read(sides, line, read):
    assert sides(line) == read


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Pip vs ogre hp=0", "is dead"),
        ("Pip to=5 vs ogre", "is a character"),
        ("Pip vs ogre to=31", "challenge rating"),
        ("Pip vs ogre hp=3 hp=4", "twice"),
        ("Pip vs hp=3", "after a creature"),
        ("Pip vs ogre ac=-50", "ac"),
        ("scouts without Thorin vs ogre", "I have Pip and Lia"),
        ("Pip without Pip vs ogre", "nobody is left"),
        ("Pip vs horde without 7 goblins", "can't leave out"),
    ],
)
def test_what_is_refused(table, line, message):
    with pytest.raises(Refusal, match=message):
        table(f"encounter {line}")


def test_a_change_fights_as_a_monster_saved_with_it_does(table):
    table("monster set Ogre hp=120 ac=15")
    saved = table("encounter party vs ogre").values
    table("dice undo")
    assert table("encounter party vs ogre").values != saved
    assert table("encounter party vs ogre hp=120 ac=15").values == saved


def test_a_range_of_ratings(table):
    sweep = table("encounter Pip vs goblin boss to=1..3").values["sweep"]
    assert [point["xp"] for point in sweep] == [200, 450, 700]
    assert sweep[0]["party_wins"] > sweep[1]["party_wins"] > sweep[2]["party_wins"]


def test_a_dying_character_keeps_its_maximum_and_can_be_healed(table):
    values = table("encounter Lia, Thorin hp=0 vs ogre").values
    assert values["hp_total"] - values["hp_start"] == 49
    assert 0 < values["party"][1]["drops"] < 0.5
    assert values["party"][1]["hp_left"] > 3


def test_labels_stay_labels_in_init_and_in_a_group(table):
    plain = table("init ogre, 3, 1").values["places"]
    assert table("init ogre hp=3 ac=1").values["places"] == plain
    assert table("init labels").values["places"] == plain
    with pytest.raises(Refusal, match="only an initiative"):
        table("encounter party vs labels")


def test_init_leaves_out_labels(table):
    assert table("init order without Aria and Cato, 5").values["places"] == table("init 1 5").values["places"]


@pytest.mark.parametrize("monster", ["goblin boss", "mage rules=2014", "young green dragon", "cr 2"])
def test_a_saved_rescaling_fights_as_the_rescaled_monster_does(table, sides, monster):
    name, _, rules = monster.partition(" rules=")
    edition = f"rules={rules}" if rules else ""
    rated = table(f"cr {monster} to=5")
    table(rated.actions[0].line)
    saved = rated.actions[0].line.split('"')[1]
    assert table(f'cr "{saved}"').values["damage_per_round"] == rated.values["damage_per_round"]
    asked = [table(f"encounter party vs {foe} {edition}").values for foe in (f'"{saved}"', f"{name} to=5")]
    assert asked[0] == asked[1]


@pytest.mark.parametrize("targets", ["target=party without Pip", "vs party without Pip"])
def test_save_leaves_out_a_target(table, targets):
    assert table(f"save 8d6 dc=15 dex {targets}").values == table("save 8d6 dc=15 dex vs Thorin, Lia").values
