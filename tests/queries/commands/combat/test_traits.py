"""A target's traits are counted or named, and damage types land on their own dice."""

import pytest

from oddsmith.queries import Refusal, ask

HOMEBREW = """
characters:
  Paladin: {level: 5, attacks: +5 1d8+3 slashing once=2d8 radiant}
monsters:
  Slime: {cr: 1, ac: 15, hp: 94, regeneration: 15}
  Moss: {cr: 1, ac: 15, hp: 94, regeneration: {hp: 15, stopped_by: cold, revives: yes}}
  Fencer: {cr: 1, other_traits: {attacked: Parry}, unmodelled: Mirror Image}
"""


@pytest.mark.parametrize(
    ("line", "mean"),
    [
        ("+5 1d8+3 slashing once=2d8 radiant target=shadow", 18.975),
        ("+5 1d8+3 once=2d8 [radiant] target=shadow", 18.975),
        ("+5 1d8+3 once=2d8 lucky=no radiant target=shadow", 18.975),
        ("once=1d8 radiant + 1d8 radiant +5 1d8+3 target=shadow", 18.975),
        ("+5 1d8+3 slashing once=1d6 fire target=hell hound", 4.35),
        ("+5 1d8+3 once=1d6 + 2 fire vs hell hound", 4.35),
        ("+5 1d6[fire] + 1d8+3 target=hell hound", 4.35),
        ("+5 1d8+3 + 1d6[fire] target=hell hound", 4.35),
        ("+5 (1d8+3 + 1d6) fire target=hell hound", 0),
        ("+5 3-5 fire + 1d8+3 target=hell hound", 4.35),
        ("+5 3-5 ac=10", 3.4),
    ],
)
def test_a_type_covers_its_own_dice(line, mean):
    assert ask(f"attack {line}").values["mean"] == pytest.approx(mean)


def test_a_name_after_a_rider_is_no_type():
    assert ask("attack +5 1d8 once=1d6 vs fire giant").values["hp"] == 162


def test_a_save_reads_types_alike():
    assert ask("save 2d6 + 8d6 fire dc=30 target=hell hound").values["mean"] == pytest.approx(7)


@pytest.mark.parametrize(
    ("line", "rounds", "probability", "counted"),
    [
        ("+5 1d6+3 slashing target=zombie", 3, 0.40490426432291665, "Undead Fortitude"),
        ("+5 1d8+3 radiant target=zombie", 2, 0.486910400390625, "Undead Fortitude"),
        ("2x +7 2d6+4 fire target=troll", 6, 0.3754550376640881, "Regeneration"),
        ("9x +15 9d6 slashing target=troll", 100, 0, "Regeneration"),
    ],
)
def test_kill_odds_count_traits_alone_and_in_a_comparison(line, rounds, probability, counted):
    answer = ask(f"attack {line}")
    assert answer.values["kill_by"][rounds - 1] == pytest.approx(probability, rel=1e-12, abs=0)
    assert f"counts {counted}" in answer.reading
    compared = ask(f"attack +0 1 vs {line}").values["builds"][1]
    assert compared["kill_by"][rounds - 1] == answer.values["kill_by"][rounds - 1]
    assert compared["mean_rounds"] == answer.values["mean_rounds"]


def test_a_save_counts_traits():
    assert ask("save 100 fire dc=30 target=troll").values["kill"] == 1
    assert "Regeneration keeps it alive" in ask("save 100 cold dc=30 target=troll").headline
    assert ask("save 15 fire dc=30 target=zombie").values["kill"] == pytest.approx(16 / 20)


def test_exploding_damage_can_outrun_regeneration():
    assert "unlikely" in ask("attack +5 1d4! target=oni").headline


def test_saved_creatures(server):
    asked = server(HOMEBREW)
    assert asked("attack Paladin target=shadow").values["mean"] == pytest.approx(18.975)
    troll = asked("attack 2x +7 2d6+4 fire target=troll").values["kill_by"]
    assert asked("attack 2x +7 2d6+4 cold target=moss").values["kill_by"] == troll
    assert asked("attack +30 94 fire target=slime").values["kill_by"][0] == pytest.approx(0.95)
    assert "Not counted for Fencer: Parry and Mirror Image." in asked("attack +5 1d8 target=fencer").notes


@pytest.mark.parametrize(
    ("line", "trait"),
    [
        ("attack +5 1d8 target=knight", "Parry"),
        ("attack +5 1d8 target=steam mephit", "Blurred Form"),
        ("attack wolf ac=15", "Pack Tactics"),
        ("attack goblin ac=15", "Scimitar special cases"),
        ("save 8d6 dc=15 half target=fighter 9", "Indomitable"),
        ("save 8d6 dc=15 half vs lich, ogre", "Legendary Resistance"),
    ],
)
def test_other_traits_are_named(line, trait):
    assert any(note.startswith("Not counted") and trait in note for note in ask(line).notes)


def test_a_pathfinder_hit_deals_at_least_one():
    assert ask("attack +10 1d4-4 ac=15 game=pf2e").values["pmf"] == pytest.approx({0: 0.2, 1: 0.5, 2: 0.3})


def test_a_huge_regenerator_is_refused():
    with pytest.raises(Refusal, match="2,000"):
        ask("attack +5 1d8 target=troll hp=5000")
