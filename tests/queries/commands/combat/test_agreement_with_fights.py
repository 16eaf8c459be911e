"""The exact commands and the sampled fight read the same rules, so they must give the same figures."""

import numpy as np
import pytest

from oddsmith.config.entries import Entry
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.actions import Attack
from oddsmith.engine.simulation.compiled import CreatureGroup
from oddsmith.engine.simulation.fight import FightSetup, replay_fight, simulate_fights
from oddsmith.queries import ask
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureMatch
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.commands.shared.targets import find_creature

FIGHT_COUNT, TARGET_HIT_POINTS = 40_000, 5_000


def load_creature(name):
    catalog = Catalog(Context())
    return decode_creature(find_creature(name, catalog)[0], DiceScope(catalog)).creature


def remove_costly_triggers(fighter, paid_for=""):
    """Drop the triggers that cost something, which the exact commands count only when they are named."""

    def is_kept(trigger):
        return trigger.name == paid_for or not (trigger.charges or trigger.when == "reaction")

    features = (
        feature._replace(triggers=tuple(filter(is_kept, feature.triggers))) for feature in fighter.features
    )
    return fighter._replace(features=tuple(features))


def build_idle_creature(name):
    """Make a creature that does nothing and outlasts a round. It goes first, so it regains nothing."""
    return remove_costly_triggers(load_creature(name))._replace(
        hit_points=TARGET_HIT_POINTS, turns=(), bonus=(), legendary=(), initiative=100
    )


def simulate_first_round(attacker, target, allies=()):
    party = [CreatureGroup(member, 1) for member in (attacker, *allies)]
    setup = FightSetup(party, [CreatureGroup(build_idle_creature(target), 1)], max_rounds=1)
    return TARGET_HIT_POINTS - simulate_fights(setup, Budget(), FIGHT_COUNT).foes_hit_points[0]


def assert_same_mean(sampled, exact):
    assert sampled.mean() == pytest.approx(exact, abs=4 * sampled.std() / np.sqrt(len(sampled)))


def restrict_to_attacks(name, paid_for=""):
    fighter = remove_costly_triggers(load_creature(name), paid_for)

    def are_free_attacks(plan):
        actions = [fighter.actions[index] for index in plan]
        return all(isinstance(action.delivery, Attack) and not action.charges for action in actions)

    def is_stance(plan):
        return fighter.actions[plan[0]].name in ("Rage", "Sacred Weapon", "Innate Sorcery")

    return fighter._replace(
        turns=tuple(filter(are_free_attacks, fighter.turns)),
        bonus=tuple(plan for plan in fighter.bonus if are_free_attacks(plan) or is_stance(plan)),
        legendary=(),
        free=tuple(filter(is_stance, fighter.free)),
    )


@pytest.mark.parametrize(
    ("attacker", "target"),
    [
        ("fighter 5", "ogre"),
        ("fighter 7", "ogre"),
        ("fighter 11", "stone golem"),
        ("fighter 17", "knight"),
        ("rogue 5", "ogre"),
        ("rogue 11", "knight"),
        ("paladin 11", "skeleton"),
        ("ranger 2", "knight"),
        ("monk 4", "ogre"),
        ("barbarian 1", "knight"),
        ("barbarian 5", "owlbear"),
        ("sorcerer 5", "knight"),
        ("wizard 5", "knight"),
        ("warlock 11", "knight"),
        ("owlbear", "fighter 5"),
        ("ghoul", "ghost"),
        ("fire giant", "knight"),
        ("hell hound", "fire giant"),
        ("goblin boss", "knight"),
        ("adult red dragon", "knight"),
        ("brown bear", "knight"),
    ],
)
def test_attack_gives_the_damage_of_a_fights_first_round(attacker, target):
    fighter = restrict_to_attacks(attacker)
    # `attack` takes a character to fight beside an ally.
    allies = [build_idle_creature("fighter 1")] if fighter.is_character else []
    exact = ask(f"attack {attacker} target={target}").values["mean"]
    assert_same_mean(simulate_first_round(fighter, target, allies), exact)


@pytest.mark.parametrize(
    "trait",
    [
        {"critical_dice": {"count": "2", "tags": "melee"}},
        {"damage": "2d12", "if": "critical"},
        {"actions": {"Brutal": {"trigger": "hits", "if": "critical", "extra": "2d12"}}},
    ],
)
def test_a_fight_rolls_the_dice_that_only_a_critical_adds_once(trait):
    definition = {"cr": "1", "attacks": "+5 1d12 crit=11", "traits": {"Brutal": trait}}
    match = CreatureMatch(MONSTERS, Entry("Brute", definition, "test"))
    brute = decode_creature(match, DiceScope(Catalog(Context()))).creature
    # Against AC 11, a 6 to 10 deals 1d12, and an 11 to 20 deals 2d12 and 2d12 more.
    assert_same_mean(simulate_first_round(brute, "ogre"), 0.25 * 6.5 + 0.5 * 26)


def test_a_critical_doubles_all_of_a_smite_on_the_undead():
    paladin = restrict_to_attacks("paladin 3", paid_for="Divine Smite")
    paladin = paladin._replace(
        attack_options=paladin.attack_options._replace(roll=paladin.attack_options.roll._replace(critical=11))
    )
    exact = ask("attack paladin 3 divine smite crit=11 target=skeleton").values["mean"]
    assert_same_mean(simulate_first_round(paladin, "skeleton"), exact)


@pytest.mark.parametrize(
    ("caster", "spell", "target"),
    [
        ("wizard 5", "Fireball", "ogre"),
        ("wizard 5", "Fireball", "rogue 7"),
        ("wizard 5", "Fireball", "monk 7"),
        ("wizard 5", "Fireball", "assassin"),
        ("wizard 5", "Fireball", "paladin 6"),
        ("wizard 5", "Fireball", "barbarian 5"),
        ("wizard 5", "Fireball", "vrock"),
        ("wizard 5", "Fireball", "mummy"),
        ("wizard 9", "Cone of Cold", "stone golem"),
        ("cleric 4", "Sacred Flame", "knight"),
        ("bard 5", "Vicious Mockery", "archmage"),
    ],
)
def test_save_gives_the_damage_of_a_spell_in_a_fight(caster, spell, target):
    fighter = remove_costly_triggers(load_creature(caster))
    index, action = next(
        (index, candidate) for index, candidate in enumerate(fighter.actions) if candidate.name == spell
    )
    level = action.spell_level or caster.split()[1]
    exact = ask(f"save {spell} level={level} dc={action.delivery.dc} target={target}").values["mean"]
    # Without traits, which may add to its spells.
    fighter = fighter._replace(turns=((index,),), bonus=(), free=(), features=())
    assert_same_mean(simulate_first_round(fighter, target), exact)


def test_an_incapacitated_monster_has_no_evasion():
    values = [ask(f"save fireball dc=15 vs {prefix}assassin").values for prefix in ("", "incapacitated ")]
    assert values[0]["min"] == 0
    assert values[1]["mean"] == ask("save fireball dc=15 +7").values["mean"]


def test_a_swallowed_creature_comes_out_prone():
    worm = load_creature("purple worm")._replace(hit_points=TARGET_HIT_POINTS)
    setup = FightSetup(
        [CreatureGroup(build_idle_creature("fighter 1"), 1)], [CreatureGroup(worm, 1)], max_rounds=6
    )
    gained = [event.name for event in replay_fight(setup, Budget())[1] if event.kind == "gains"]
    assert "prone" in gained
