"""A reply names each homebrew rule that a creature in it uses."""

import pytest

FIREBALL = "spells: {Fireball: {level: 3, save: dex, damage: 30d6 fire, half: yes, area: 20 sphere}}"
GREATSWORD = "weapons: {Greatsword: {dice: 4d6, type: slashing}}"
PACK_TACTICS = "traits: {Pack Tactics: {attack: +5}}"
PARALYZED = "conditions: {Paralyzed: {attack: -1}}"
SECOND_WIND = "features: {Second Wind: {ac: +5}}"
FIGHTER = "classes: {Fighter: {hit_die: 20, abilities: {str: 20}, actions: {Axe: {weapon: greataxe}}}}"


@pytest.mark.parametrize(
    ("document", "name", "lines"),
    [
        (FIREBALL, "Fireball", ["monster mage", "cr mage", "character wizard 5"]),
        (
            FIREBALL,
            "Fireball",
            ["encounter wizard 5 vs ogre", "encounter 4x5 vs ogre", "encounter fighter 9 vs mage"],
        ),
        (FIREBALL, "Fireball", ["encounter wizard 5 vs ogre, then ogre", "encounter 4x5 hard orcs"]),
        (GREATSWORD, "Greatsword", ["encounter fighter 1 vs wolf", "attack fighter 1 ac=15"]),
        (PACK_TACTICS, "Pack Tactics", ["monster wolf", "cr wolf", "encounter fighter 1 vs 2 wolves"]),
        (PARALYZED, "Paralyzed", ["monster ghoul", "encounter fighter 1 vs ghoul"]),
        (SECOND_WIND, "Second Wind", ["encounter fighter 1 vs wolf"]),
        (FIGHTER, "Fighter", ["encounter fighter 1 vs wolf", "encounter 1x1 vs wolf", "character fighter 1"]),
    ],
)
def test_a_homebrew_rule_is_named(gm, document, name, lines):
    gm.ask("dice import", document)
    assert [line for line in lines if f"{name}: this server's" not in gm.ask(line).reading] == []


def test_a_homebrew_rule_that_nobody_uses_is_not_named(gm):
    gm.ask("dice import", FIREBALL)
    assert "Fireball" not in gm.ask("encounter fighter 1 vs wolf").reading
