"""Cures, counterspells, durations and Legendary Resistance, in duels whose result is certain."""

import pytest

from oddsmith.config.entries import load_srd_monsters
from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.fight import FightSetup, simulate_fights

FIGHT_COUNT = 20
HIT_POINTS = 1000
FIRST, LAST = "initiative: 99", "initiative: -99"


@pytest.fixture
def run_duel(band):
    """Provide a function that returns the set of damage totals that each of two creatures took."""

    def run(first_keys, second_keys, round_count):
        first, second = (band(f"ac: 1, hp: {HIT_POINTS}, {keys}") for keys in (first_keys, second_keys))
        results = simulate_fights(
            FightSetup([first], [second], max_rounds=round_count), Budget(), FIGHT_COUNT
        )
        remaining = results.party.hit_points[0], results.foes_hit_points
        return [set((HIT_POINTS - hit_points).ravel().tolist()) for hit_points in remaining]

    return run


@pytest.mark.parametrize(
    ("effect", "cure", "is_cured"),
    [
        ("condition: [swallowed, blinded, restrained]", "blinded", False),
        ("condition: [blinded, restrained, swallowed]", "blinded", False),
        ("condition: [grappled, poisoned]", "poisoned", False),
        ("condition: blinded, state: inside", "blinded", False),
        ("condition: [charmed, poisoned]", "poisoned", False),
        ("condition: [swallowed, blinded]", "swallowed", True),
        ("condition: [deafened, frightened]", "frightened", True),
        ("condition: [poisoned, blinded]", "poisoned", True),
        ("condition: blinded", "blinded", True),
        ("name: Hex, condition: blinded", "hex", True),
    ],
)
def test_a_cure_ends_an_effect_only_through_its_cause(run_duel, effect, cure, is_cured):
    acid = "actions: {Acid: {trigger: ends turn, target: self, damage: 1}}"
    monster = (
        f"{FIRST}, attacks: none, actions: {{Grab: {{uses: 1, eager: yes, effect: {{{effect}, {acid}}}}}}}"
    )
    cure_action = f"Cure: {{trigger: starts turn, target: self, cures: {cure}}}"
    victim = f"{LAST}, attacks: none, actions: {{{cure_action}}}"
    assert run_duel(victim, monster, 3)[0] == {0 if is_cured else 3}


@pytest.mark.parametrize(
    ("spell", "slots", "casting", "is_countered"),
    [
        ("counterspell", "0,0,1", "slot: 1", True),
        ("counterspell", "0,0,1", "slot: 1, tags: no components", False),
        ("counterspell (2014)", "0,0,1", "slot: 3", True),
        ("counterspell (2014)", "0,0,1", "slot: 3, tags: no components", False),
        ("counterspell (2014)", "0,0,0,0,1", "slot: 5", True),
    ],
)
def test_counterspell_stops_only_a_perceptible_casting(run_duel, spell, slots, casting, is_countered):
    wizard = f"{LAST}, attacks: none, spellcasting: {{dc: 99, slots: '{slots}'}}, spells: {spell}"
    caster = f"{FIRST}, attacks: none, spells: {{magic missile: {{{casting}, times: 1, damage: 7}}}}"
    assert run_duel(wizard, caster, 1)[0] == {0 if is_countered else 7}


def test_the_2014_counterspell_needs_a_check_against_a_higher_spell(band):
    casting = "spellcasting: {mod: 4, slots: '0,0,1'}, spells: counterspell (2014)"
    wizard = band(f"ac: 1, hp: 7, attacks: none, {casting}")
    caster = band("ac: 1, hp: 7, attacks: none, spells: {magic missile: {slot: 7, times: 1, damage: 7}}")
    results = simulate_fights(FightSetup([wizard], [caster], max_rounds=1), Budget(), 10_000)
    # d20 + 4 misses DC 17 on 12 faces.
    assert results.lost.mean() == pytest.approx(12 / 20, abs=0.02)


@pytest.mark.parametrize(("victim_order", "caster_order"), [(FIRST, LAST), (LAST, FIRST)])
@pytest.mark.parametrize(
    "spell", ["hold monster", "irresistible dance (2014)", "hideous laughter", "hold monster (2014)"]
)
def test_a_one_minute_spell_costs_its_target_ten_turns(run_duel, spell, victim_order, caster_order):
    spells = f"spells: {{{spell}: {{uses: 1, eager: yes}}}}"
    caster = f"{caster_order}, attacks: none, spellcasting: {{dc: 99}}, {spells}"
    victim = f"{victim_order}, actions: {{Poke: {{damage: 1}}}}"
    # A Constitution save of +99 keeps the caster's concentration.
    assert run_duel(f"{caster}, saves: 99", victim, 14)[0] == {4}


@pytest.mark.parametrize(("duration", "round_count"), [("1 minute", 10), ("3 rounds", 3), ("1 round", 1)])
def test_an_effect_on_its_user_ends_before_the_turn_after_its_duration(run_duel, duration, round_count):
    aura = "actions: {Burn: {trigger: ends turn, damage: 1}}"
    action = f"Aura: {{uses: 1, eager: yes, target: self, duration: {duration}, effect: {{{aura}}}}}"
    assert run_duel(f"attacks: none, actions: {{{action}}}", "attacks: none", 13)[1] == {round_count}


def test_a_repeated_spell_ends_after_its_minute(run_duel):
    spell = "flaming sphere: {uses: 1, eager: yes, when: bonus, damage: 2}"
    caster = f"attacks: none, spellcasting: {{dc: 99}}, spells: {{{spell}}}"
    assert run_duel(caster, "attacks: none", 13)[1] == {2 * 10}


@pytest.mark.parametrize(
    ("action", "defences", "use_count", "expected_damage"),
    [
        # The price of a use is 250 hit points divided by the uses left.
        ("damage: 75 force", "", 6, 0),
        ("damage: 75 force", "", 1, 75),
        ("damage: 250 force", "", 1, 0),
        ("damage: 28 fire, half: yes", "", 6, 28),
        ("damage: 100 fire, half: yes", "", 6, 50),
        ("damage: 60 cold", "resist: cold,", 6, 30),
        ("damage: 30 cold", "vulnerable: cold,", 6, 0),
        ("damage: 1, riders: {if: target hp <= 2000, kills: yes}", "", 1, 0),
        ("damage: 1, riders: {if: target down, kills: yes}", "", 1, 1),
    ],
)
def test_legendary_resistance_weighs_damage_against_the_uses_left(
    run_duel, action, defences, use_count, expected_damage
):
    caster = f"actions: {{Ray: {{dc: 99, save: dex, {action}}}}}"
    monster = f"{defences} attacks: none, legendary_resistance: {use_count}"
    assert run_duel(caster, monster, 1)[1] == {expected_damage}


@pytest.mark.parametrize(
    ("monster", "spell", "has_components"),
    [("Vampire", "charm person", False), ("Succubus", "dominate person", False), ("Mage", "fireball", True)],
)
def test_bundled_monsters_mark_castings_without_components(monster, spell, has_components):
    casting = load_srd_monsters()[monster].data["spells"][spell]
    assert (casting.get("tags") != "no components") == has_components


def test_a_keyword_modifier_waits_for_its_stacks(run_duel):
    effect = "{name: Weary, stacks: 1, per: 3, vulnerable: fire}"
    attacker = f"actions: {{Sear: {{damage: 1 fire, effect: {effect}}}}}"
    assert run_duel(attacker, "attacks: none", 5)[1] == {1 + 1 + 1 + 2 + 2}
