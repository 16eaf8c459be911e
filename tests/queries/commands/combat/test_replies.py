"""The replies of `attack`, `save` and `character` say each thing once, and their charts stand alone."""

import pytest

from oddsmith.queries import ask

PARTY = """version: 1
characters:
  Thorin: {class: fighter, level: 5}
  Pip: {class: rogue, level: 7, unmodelled: Lucky Coin}
groups: {party: "Thorin, Pip"}"""


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("attack fighter 5 vs ogre", ["Fighter 5", "Ogre"]),
        ("attack +5 1d8+3 ac=15", ["+5 1d8+3", "AC 15"]),
        ("attack +5 1d10 vs +5 1d4+3 target=zombie", ["Zombie"]),
        ("save fireball dc=15 vs 6 goblins", ["Fireball", "DC 15", "6× Goblin"]),
        ("save hold person dc=15 +1", ["Hold Person", "+1"]),
        ("save pf2e 6d6 dc=21 +11", ["6d6", "DC 21", "+11"]),
    ],
)
def test_a_chart_names_its_sides(line, names):
    title = ask(line).chart.panels[0].title
    assert [name for name in names if name not in title] == []


def test_hit_points_beyond_the_damage_are_not_marked_among_it():
    (mark,) = ask("save fireball dc=15 vs ogre").chart.panels[0].marks
    assert mark.label.startswith("average")


@pytest.mark.parametrize(
    "line", ["attack fighter 5 vs ogre", "attack +5 1d6+3 graze hp=9 ac=15", "save fireball dc=15 vs 6 rats"]
)
def test_no_row_is_spent_on_what_is_impossible_or_certain(line):
    (table,) = ask(line).tables
    assert all(0 < probability < 1 for probability in table.probabilities[:, 0])


def test_what_several_attackers_share_is_said_once(server):
    ask_here = server(PARTY)
    assert ask_here("attack party vs ogre").reading.count("this server's") == 1
    assert sum("usual attacks" in note for note in ask_here("attack fighter 5 vs paladin 5").notes) == 1


def test_a_targets_own_gaps_are_named_and_its_class_threats_are_not(server):
    notes = server(PARTY)("save fireball dc=15 vs Pip").notes
    assert "Not counted for Pip: Lucky Coin." in notes


def test_a_class_feature_counts_and_is_said_once():
    rogue = ask("attack rogue 5 ac=15")
    assert rogue.reading.count("3d6") == 1
    assert "Sneak Attack" in rogue.reading
    evading = ask("save fireball dc=15 target=rogue 7")
    assert evading.values["mean"] == ask("save 8d6 dc=15 +7 evasion").values["mean"]
    assert evading.reading.lower().count("evasion") == 1


@pytest.mark.parametrize(
    ("who", "feature"),
    [("monk 20", "Quivering Palm"), ("druid 11", "Moonbeam"), ("cleric 11", "Divine Intervention")],
)
def test_a_character_lists_a_feature_once(who, feature):
    assert " ".join(ask(f"character {who}").notes).count(feature) == 1
