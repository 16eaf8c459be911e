"""`rules=2014` selects the SRD 5.1's form of each rule. Expected values follow from its text."""

import pytest

from oddsmith.config.entries import load_bundled_section, load_srd_monsters
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.creature_cache import load_creature
from oddsmith.queries.catalog.creatures.creature_index import CreatureIndex
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.sources import open_catalog


def resolve_creature(name, edition, context=None):
    catalog = open_catalog(context or Context()).override_setting("rules", edition)
    return load_creature(CreatureIndex(catalog).require(name), DiceScope(catalog)).creature


def compute_mean(parts):
    return sum(Evaluator(Budget()).compute_distribution(part.roll).mean for part in parts)


def find_action(creature, name):
    return next(action for action in creature.actions if action.name == name)


@pytest.mark.parametrize(
    ("line", "dice_mean", "flat_bonus", "attack_count"),
    [
        ("chill touch", 4.5, 0, 1),
        ("inflict wounds", 16.5, 0, 1),
        ("flame blade slot=3", 10.5, 0, 1),
        ("flame blade slot=4", 14, 0, 1),
        ("spiritual weapon slot=3 mod=3", 4.5, 3, 1),
        ("spiritual weapon slot=4 mod=3", 9, 3, 1),
        ("arcane hand slot=6", 27, 0, 1),
        ("arcane sword", 16.5, 0, 1),
        ("scorching ray hunter's mark", 7, 0, 3),
        ("longbow+3 hunter's mark", 8, 3, 1),
        ("2x longsword+3 divine smite", 13.5, 3, 2),
        ("longsword+3 divine smite slot=5", 27, 3, 1),
        ("lance+3", 6.5, 3, 1),
        ("trident+3", 3.5, 3, 1),
    ],
)
def test_attack_uses_the_2014_damage(line, dice_mean, flat_bonus, attack_count):
    # +5 hits AC 15 on 11 faces, one of which doubles the dice.
    expected = attack_count * (0.6 * dice_mean + 0.55 * flat_bonus)
    assert ask(f"attack +5 {line} ac=15 rules=2014").values["mean"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spell", "mean"),
    [
        ("vicious mockery", 2.5),
        ("poison spray", 6.5),
        ("wind wall", 13.5),
        ("ice storm", 23),
        ("flame strike slot=6", 31.5),
        ("circle of death", 28),
    ],
)
def test_a_failed_save_takes_the_2014_damage(spell, mean):
    assert ask(f"save {spell} dc=30 +0 rules=2014").values["mean"] == pytest.approx(mean)


@pytest.mark.parametrize(("edition", "bonus"), [("2014", -1), ("2024", 4)])
def test_black_tentacles_forces_the_save_of_the_edition(edition, bonus):
    values = ask(f"save black tentacles dc=15 vs ogre rules={edition}").values
    assert values["fail"] == pytest.approx((14 - bonus) / 20)


@pytest.mark.parametrize(
    ("character", "spell", "mean_2024", "mean_2014"),
    [
        ("druid 1", "Cure Wounds", 9 + 3, 4.5 + 3),
        ("bard 1", "Healing Word", 5 + 3, 2.5 + 3),
        ("bard 9", "Mass Cure Wounds", 22.5 + 5, 13.5 + 5),
        # Disciple of Life adds 2 plus the slot's level, and from level 17 the dice are at their maximum.
        ("cleric 3", "Cure Wounds", 9 + 3 + 3, 4.5 + 3 + 3),
        ("cleric 5", "Mass Healing Word", 5 + 4 + 5, 2.5 + 4 + 5),
        ("cleric 17", "Healing Word", 8 + 5 + 3, 4 + 5 + 3),
        ("cleric 17", "Mass Healing Word", 8 + 5 + 5, 4 + 5 + 5),
        ("cleric 17", "Mass Cure Wounds", 40 + 5 + 7, 24 + 5 + 7),
    ],
)
def test_cached_characters_heal_by_the_edition(character, spell, mean_2024, mean_2014):
    for edition, expected in (("2024", mean_2024), ("2014", mean_2014), ("2024", mean_2024)):
        action = find_action(resolve_creature(character, edition), spell)
        assert compute_mean(action.heal) == pytest.approx(expected)


@pytest.mark.parametrize(("level", "die_size"), [(1, 4), (4, 4), (5, 6), (10, 6), (11, 8), (16, 8), (17, 10)])
def test_the_2014_martial_arts_die_follows_the_table(level, die_size):
    strike = find_action(resolve_creature(f"monk {level}", "2014"), "Unarmed Strike")
    assert compute_mean(strike.delivery.damage[:1]) == pytest.approx((die_size + 1) / 2)


@pytest.mark.parametrize(("level", "fail"), [(2, 11 / 20), (3, 1 - (9 / 20) ** 2)])
def test_2014_exhaustion_gives_disadvantage_from_level_3(level, fail):
    assert ask(f"save dc=15 +3 exhaustion {level} rules=2014").values["fail"] == pytest.approx(fail)


def test_a_reply_under_2014_labels_no_rule_as_2024():
    assert "2024" not in ask("save fireball dc=15 +2 rules=2014").reading


def test_a_monster_casts_the_2014_spell():
    assert compute_mean(find_action(resolve_creature("mage", "2014"), "Ice Storm").delivery.damage) == 23


def test_a_saved_spell_hides_both_forms_and_the_server_setting_selects_the_edition(gm):
    gm.ask("settings rules=2014")
    assert gm.ask("attack +5 chill touch ac=15").values["mean"] == pytest.approx(0.6 * 4.5)
    assert gm.ask("attack +5 chill touch ac=15 rules=2024").values["mean"] == pytest.approx(0.6 * 5.5)
    gm.ask("dice import", "spells: {Chill Touch: {level: 0, hit: yes, damage: 1d4}}")
    assert gm.ask("attack +5 chill touch ac=15").values["mean"] == pytest.approx(0.6 * 2.5)


def test_a_saved_monster_written_for_the_2024_roll_still_opens(gm):
    gm.ask("dice import", "monsters: {Zealot: {cr: 1, spells: {inflict wounds: {dc: 17, uses: 1}}}}")
    assert find_action(resolve_creature("Zealot", "2014", gm.context), "Inflict Wounds").delivery.dc == 17


def test_every_bundled_caster_and_class_resolves_under_2014():
    monsters = [entry for edition in ("2014", "2024") for entry in load_srd_monsters(edition).values()]
    names = [entry.name for entry in monsters if "spell" in str(entry.data)]
    names += [f"{name} {level}" for name in load_bundled_section("classes") for level in (1, 6, 14, 20)]
    assert all(resolve_creature(name, "2014").actions for name in names)
