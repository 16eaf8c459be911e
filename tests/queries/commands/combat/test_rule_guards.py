"""A rule that a line names applies only where its guard can hold. Each expected value is worked by hand."""

import pytest

from oddsmith.queries import ask
from oddsmith.queries.responses.errors import Refusal

HOMEBREW = """
dice: {sword: 1d12}
traits:
  Finisher: {damage: +2, if: target hp <= 100}
  Opportunist: {damage: +3, if: target has prone}
  Bane Blade: {damage: +1, also: {damage: 2d6, if: target type undead}}
  Vicious: {damage: 2d6, if: critical}
  Dragon Fist: {actions: {Dragon Fist: {trigger: hits, cost: "2 dragon's ki", extra: 1d6 fire}}}
  Brave: {save: advantage, if: against frightened}
characters:
  Pal: {level: 5, class: paladin, attacks: 2x +7 1d8+4}
  Rob: {level: 5, class: ranger, attacks: 2x +9 1d8+4 ranged}
  Mix: {level: 1, class: none, attacks: "+7 1d8+4 slashing magical, +7 1d6+4 slashing"}
  Old: {level: 1, class: none, attacks: +7 sword}
"""


def compute_mean(hit_probability, dice_mean, flat_damage, critical_extra=0.0, critical_probability=0.05):
    """Return the mean damage of one attack. A critical adds `dice_mean` again, and `critical_extra`."""
    return hit_probability * (dice_mean + flat_damage) + critical_probability * (dice_mean + critical_extra)


@pytest.mark.parametrize(
    ("attack", "rule", "requirement"),
    [
        ("heavy crossbow+4", "gwf", "is melee"),
        ("rapier+4", "gwf", "two hands"),
        ("fire bolt", "gwf", "is melee"),
        ("greatsword+4", "sneak attack level=5", "finesse"),
        ("greatsword+4", "sneak=3d6", "finesse"),
        ("rapier+4 dis", "sneak=3d6", "disadvantage"),
        ("javelin+4 thrown", "sneak attack level=5", "finesse"),
        ("longbow+4", "rage", "Dexterity"),
        ("1d8+4 bow", "rage", "Dexterity"),
        ("1d8+4 ranged", "rage", "is melee"),
        ("javelin+4 thrown rules=2014", "rage", "is melee"),
        ("longbow+4", "reckless attack", "Dexterity"),
        ("longbow+4", "frenzy level=5", "Dexterity"),
        ("longbow+4", "divine smite", "is melee"),
        ("longbow+4", "smite=2d8", "is melee"),
        ("longbow+4", "savage attacks", "is melee"),
        ("1d8+4 melee", "archery", "is ranged"),
        ("javelin+4 thrown", "archery", "not thrown"),
        ("longsword+4 versatile", "dueling", "two hands"),
        ("1d4+4 unarmed", "gwf", "two hands"),
        ("2d10 spell attack", "sneak attack level=5", "not a spell"),
        ("fire bolt", "savage attacker", "weapon"),
        ("scorching ray", "agonizing blast mod=4", "cantrip"),
        ("greatsword+4", "vex", "Graze"),
    ],
)
def test_an_inapplicable_rule_changes_nothing_and_the_reply_says_why(attack, rule, requirement):
    answer = ask(f"attack +7 {attack} {rule} ac=15")
    assert answer.values["mean"] == pytest.approx(ask(f"attack +7 {attack} ac=15").values["mean"])
    assert any("does not apply" in note and requirement in note for note in answer.notes)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("+7 1d8+4 rage ac=15", compute_mean(0.65, 4.5, 6)),
        ("+7 rapier+4 rage ac=15", compute_mean(0.65, 4.5, 6)),
        ("+7 javelin+4 thrown rage ac=15", compute_mean(0.65, 3.5, 6)),
        ("+7 longbow+4 sneak attack level=5 ac=15", compute_mean(0.65, 15, 4)),
        # Naming the feat asserts two hands, so the die is a d10, which averages 5.8 with it.
        ("+7 longsword+4 gwf ac=15", compute_mean(0.65, 5.8, 4)),
        # Naming Archery asserts a ranged attack, which has disadvantage against a prone target.
        ("+5 1d8+3 archery vs prone ogre", compute_mean(0.85**2, 4.5, 3, 0, 0.05**2)),
        ("+5 1d8+3 bow vs prone ogre", compute_mean(0.75**2, 4.5, 3, 0, 0.05**2)),
        # The dagger has Sneak Attack, and the greatsword has not.
        (
            "+7 greatsword+4, +7 dagger+4 sneak=1d6 ac=15",
            compute_mean(0.65, 7, 4) + compute_mean(0.65, 6, 4),
        ),
        ("+7 1d8+4 sword, +7 1d8+4 bow rage ac=15", compute_mean(0.65, 4.5, 6) + compute_mean(0.65, 4.5, 4)),
        ("+9 1d12+5 ac=17 oncrit=1d12", compute_mean(0.65, 6.5, 5, 6.5)),
        ("+7 1d8+4 smite 2d8 on a crit ac 15", compute_mean(0.65, 4.5, 4, 18)),
        ("+7 greataxe+4 savage attacks ac=15", compute_mean(0.65, 6.5, 4, 6.5)),
        ("+7 greatsword+4 brutal critical level=13 ac=15", compute_mean(0.65, 7, 4, 7)),
        ("+5 longsword+3 vs werewolf rules=2014", 0),
        ("+5 1d8+3 sword vs werewolf rules=2014", 0),
        ("+5 longsword+3 + 1d6 fire vs werewolf rules=2014", compute_mean(0.7, 3.5, 0)),
        ("+5 longsword+3 magical vs werewolf rules=2014", compute_mean(0.7, 4.5, 3)),
        ("+5 longsword+3 magic weapon vs werewolf rules=2014", compute_mean(0.75, 4.5, 4)),
        ("+5 1d8 fire target=iron golem", 0),
    ],
)
def test_mean_damage_under_bundled_rules(line, expected):
    assert ask(f"attack {line}").values["mean"] == pytest.approx(expected)


def test_a_monsters_ranged_attack_gets_no_rage():
    assert ask("attack goblin shortbow rage ac=15").values["mean"] == pytest.approx(compute_mean(0.5, 3.5, 2))


def test_bow_does_not_relabel_a_creatures_melee_attack():
    with pytest.raises(Refusal, match="usual attack is Greatsword"):
        ask("attack fighter 5 bow vs prone ogre")


def test_a_nonmagical_weapon_never_kills_an_immune_target():
    mixed = ask("attack +5 longsword+3 magical, +5 dagger+3 magical=no vs werewolf rules=2014")
    assert mixed.values["kill_by"] == pytest.approx(
        ask("attack +5 longsword+3 ac=12 hp=58").values["kill_by"]
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("+5 1d8+3 finisher vs ogre", compute_mean(0.75, 4.5, 5)),
        ("+5 1d8+3 finisher vs stone giant", compute_mean(0.45, 4.5, 3)),
        ("+5 1d8+3 finisher vs stone giant hp=90", compute_mean(0.45, 4.5, 5)),
        ("+5 1d8+3 finisher ac=15 hp=101", compute_mean(0.55, 4.5, 3)),
        ("+5 1d8+3 finisher ac=15", compute_mean(0.55, 4.5, 5)),
        ("+5 1d8+3 opportunist vs ogre", compute_mean(0.75, 4.5, 3)),
        ("+5 1d8+3 opportunist vs prone ogre", compute_mean(1 - 0.25**2, 4.5, 6, 0, 1 - 0.95**2)),
        ("+5 1d8+3 bane blade ac=15", compute_mean(0.55, 4.5, 4)),
        ("+5 1d8+3 bane blade vs zombie", compute_mean(0.9, 11.5, 4)),
        ("+5 1d8+3 vicious ac=15", compute_mean(0.55, 4.5, 3, 7)),
        ("+5 1d8+3 dragon fist ac=15", compute_mean(0.55, 8, 3)),
        ("+5 sword ac=15", compute_mean(0.55, 6.5, 0)),
        ("Old ac=15", compute_mean(0.65, 6.5, 0)),
        ("Pal ac=15", 2 * compute_mean(0.65, 4.5, 4)),
        ("Rob vs prone ogre", 2 * compute_mean(0.95**2, 4.5, 4, 0, 0.05**2)),
        ("Mix vs werewolf rules=2014", compute_mean(0.8, 4.5, 4)),
    ],
)
def test_mean_damage_under_homebrew_rules(server, line, expected):
    assert server(HOMEBREW)(f"attack {line}").values["mean"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "key", "expected"),
    [
        # Half of 3d8, rounded down, averages 6.5, and half of 8d6 13.75.
        ("shatter dc=15 +1 evasion", "mean", 0.65 * 13.5 + 0.35 * 6.5),
        ("8d6 dc=15 con +1 evasion", "mean", 0.65 * 28 + 0.35 * 13.75),
        ("8d6 dc=15 con +1 half damage on a fail", "mean", 0.65 * 13.75),
        ("fireball dc=15 +1 evasion", "mean", 0.65 * 13.75),
        ("fireball dc=15 +7 evasion paralyzed", "mean", 28),
        ("fireball dc=15 +7 evasion paralyzed rules=2014", "mean", 13.75),
        ("sacred flame dc=15 +1 evasion", "mean", 0.65 * 4.5),
        ("sacred flame dc=15 +1 half cover", "fail", 0.65),
        ("fireball dc=15 +1 half cover", "fail", 0.55),
        ("fireball dc=15 +1 danger sense incapacitated", "fail", 0.65),
        ("fireball dc=15 +1 petrified", "mean", 13.75),
        ("dc=15 +1 brave", "fail", 0.65**2),
        ("fear dc=15 +1 brave", "fail", 0.65**2),
        ("fireball dc=15 +1 brave", "fail", 0.65),
    ],
)
def test_saves_under_named_rules(server, line, key, expected):
    assert server(HOMEBREW)(f"save {line}").values[key] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("homebrew", "line", "name"),
    [
        ("weapons: {Greatsword: {dice: 3d6}}", "attack fighter 5 ac=15", "Greatsword"),
        ("weapons: {Rapier: {dice: 1d8, type: fire}}", "attack rapier +5 1d8+3 ac=15", "Rapier"),
        ("traits: {Magic Resistance: {save: +5}}", "save fireball dc=15 vs imp", "Magic Resistance"),
        ("conditions: {Paralyzed: {save: disadvantage}}", "save hold person dc=15 +1", "Paralyzed"),
    ],
)
def test_homebrew_that_changes_an_answer_is_named(server, homebrew, line, name):
    footer = server(homebrew)(line).reading
    assert f"{name}: this server's" in footer or f"{name} (this server's)" in footer
