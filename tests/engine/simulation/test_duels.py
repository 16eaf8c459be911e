"""One rule at a time, against its exact Markov chain."""

import math

import pytest

from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.fight import FightSetup, simulate_fights
from tests.engine.simulation.duel_oracle import (
    HIT_POINTS,
    apply_damage,
    attack_side_a,
    attack_side_b,
    compute_failure_probability,
    compute_win_probability,
    enumerate_attack_outcomes,
    enumerate_rolls,
    make_certain,
    resolve_attack,
)

FIGHTS = 40_000
PARALYSES = "riders: {save: con, dc: 13, effect: {condition: paralyzed, %s}}"
UNTIL_ITS_TURN = PARALYSES % "until: end of its next turn"


def format_claw_monster(more="", others="", keys=""):
    return f"ac: 12, hp: 14, {keys} actions: {{Claw: {{hit: 4, damage: 1d6+1 slashing, {more}}}, {others}}}"


def mark_on_failed_save(state, damage, critical):
    return [
        (compute_failure_probability(13), state._replace(mark=1)),
        (1 - compute_failure_probability(13), state),
    ]


def attack_with_paralysis(state, on_hit=mark_on_failed_save):
    return resolve_attack(state, "b", on_hit, mode=state.mark, all_critical=bool(state.mark))


def attack_unless_marked(state):
    return make_certain(state) if state.mark else attack_side_a(state)


def clear_mark(state):
    return make_certain(state._replace(mark=0))


def repeat_save(state):
    return [
        (compute_failure_probability(13), state),
        (1 - compute_failure_probability(13), state._replace(mark=0)),
    ]


def apply_legendary_resistance(state, damage, critical):
    failed = state._replace(used=state.used + 1) if state.used < 2 else state._replace(mark=1)
    return [(compute_failure_probability(13), failed), (1 - compute_failure_probability(13), state)]


def set_mark(state, damage, critical):
    return make_certain(state._replace(mark=1))


def apply_regeneration(state):
    return make_certain(state._replace(a=state.a if state.mark else min(state.a + 2, HIT_POINTS), mark=0))


def apply_undead_fortitude(state, damage, critical):
    falls = 1 if critical or state.a else compute_failure_probability(5 + damage)
    return [(falls, state), (1 - falls, state._replace(a=1))]


def attack_against_parry(state):
    """Yield the successors when one of two attacks a round can be parried, if +3 AC makes it miss."""
    if state.used:
        yield from attack_side_a(state)
        return
    turned = 3 / 20
    for probability, _, damage in enumerate_attack_outcomes(armor_class=15):
        yield (
            (probability - turned, state)
            if damage is None
            else (probability, apply_damage(state, "a", damage))
        )
    yield turned, state._replace(used=1)


def resolve_petrification(state):
    return (
        [
            (compute_failure_probability(13), state._replace(b=0)),
            (1 - compute_failure_probability(13), state._replace(mark=0)),
        ]
        if state.mark
        else make_certain(state)
    )


def apply_retaliation_damage(state, damage, critical):
    return [(probability, apply_damage(state, "b", burn)) for probability, burn in enumerate_rolls(1, 4)]


def attack_with_hex(state):
    def add_hex_damage(after, damage, critical):
        return [
            (probability, apply_damage(after, "b", more))
            for probability, more in enumerate_rolls(2 if critical else 1, 8)
        ]

    state = state if state.used else state._replace(mark=1, used=1)
    return resolve_attack(state, "b", add_hex_damage) if state.mark else attack_side_b(state)


def check_concentration(state, damage, critical):
    return [
        (compute_failure_probability(10), state._replace(mark=0)),
        (1 - compute_failure_probability(10), state),
    ]


def use_second_wind(state):
    if state.used or state.a > HIT_POINTS / 2:
        return make_certain(state)
    return [
        (probability, state._replace(a=state.a + healed, used=1))
        for probability, healed in enumerate_rolls(1, 4, 3)
    ]


def drain_hit_points(state, damage, critical):
    return make_certain(state._replace(a=min(state.a + damage, HIT_POINTS)))


def increment_mark(state, damage, critical):
    return make_certain(state._replace(mark=state.mark + 1, b=state.b if state.mark < 1 else 0))


def apply_acid_damage(state):
    return (
        [(probability, apply_damage(state, "b", acid)) for probability, acid in enumerate_rolls(1, 4)]
        if state.mark
        else make_certain(state)
    )


def use_breath_weapon(state):
    ready = 1 / 3 if state.used else 1
    yield from ((probability * (1 - ready), after) for probability, after in attack_side_b(state))
    for probability, damage in enumerate_rolls(2, 6):
        for share, taken in (
            (compute_failure_probability(13), damage),
            (1 - compute_failure_probability(13), damage // 2),
        ):
            yield ready * probability * share, apply_damage(state, "b", taken)._replace(used=1)


def attack_with_half_damage(state):
    return [
        (probability, apply_damage(state, "a", (damage or 0) // 2))
        for probability, _, damage in enumerate_attack_outcomes()
    ]


DUELS = {
    "paralysis for a turn": (
        format_claw_monster(UNTIL_ITS_TURN),
        format_claw_monster(),
        [attack_with_paralysis],
        [attack_unless_marked, clear_mark],
    ),
    "a repeated save": (
        *(format_claw_monster(PARALYSES % "repeat_save: end of turn"), format_claw_monster()),
        *([attack_with_paralysis], [attack_unless_marked, repeat_save]),
    ),
    "immunity to a condition": (
        *(format_claw_monster(UNTIL_ITS_TURN), format_claw_monster(keys="condition_immune: paralyzed,")),
        *([attack_side_b], [attack_side_a]),
    ),
    "Legendary Resistance": (
        *(
            format_claw_monster(UNTIL_ITS_TURN, keys="multiattack: 2 Claw,"),
            format_claw_monster(keys="legendary_resistance: 2, multiattack: 2 Claw,"),
        ),
        *(
            [lambda state: attack_with_paralysis(state, apply_legendary_resistance)] * 2,
            [attack_unless_marked, attack_unless_marked, clear_mark],
        ),
    ),
    "prone until it stands": (
        *(
            format_claw_monster("effect: prone", keys="multiattack: 2 Claw,"),
            format_claw_monster(keys="multiattack: 2 Claw,"),
        ),
        *(
            [lambda state: resolve_attack(state, "b", set_mark, mode=state.mark)] * 2,
            [clear_mark, attack_side_a, attack_side_a],
        ),
    ),
    "poisoned until the source's turn": (
        *(
            format_claw_monster("effect: {condition: poisoned, until: start of source's next turn}"),
            format_claw_monster(),
        ),
        [clear_mark, lambda state: resolve_attack(state, "b", set_mark)],
        [lambda state: resolve_attack(state, "a", mode=-state.mark)],
    ),
    "petrification": (
        format_claw_monster(
            "riders: {save: con, dc: 13, effect: {condition: restrained, "
            "repeat_save: end of turn, worsens: petrified}}"
        ),
        format_claw_monster(),
        [lambda state: resolve_attack(state, "b", mark_on_failed_save)],
        [lambda state: resolve_attack(state, "a", mode=-state.mark), resolve_petrification],
    ),
    "regeneration": (
        format_claw_monster(keys="regeneration: {hp: 2, stopped_by: fire},"),
        format_claw_monster(),
        [apply_regeneration, attack_side_b],
        [attack_side_a],
    ),
    "what stops regeneration": (
        *(format_claw_monster(keys="regeneration: {hp: 2, stopped_by: slashing},"), format_claw_monster()),
        *([apply_regeneration, attack_side_b], [lambda state: resolve_attack(state, "a", set_mark)]),
    ),
    "Undead Fortitude": (
        *(format_claw_monster(keys="traits: undead fortitude,"), format_claw_monster()),
        *([attack_side_b], [lambda state: resolve_attack(state, "a", apply_undead_fortitude)]),
    ),
    "radiant against Undead Fortitude": (
        *(
            format_claw_monster(keys="traits: undead fortitude,"),
            format_claw_monster().replace("slashing", "radiant"),
        ),
        *([attack_side_b], [attack_side_a]),
    ),
    "one reaction a round": (
        *(
            format_claw_monster(others="Parry: {trigger: is hit, when: reaction, add: 3}"),
            format_claw_monster(keys="multiattack: 2 Claw,"),
        ),
        *(
            [lambda state: attack_side_b(state._replace(used=0))],
            [attack_against_parry, attack_against_parry],
        ),
    ),
    "striking back": (
        *(
            format_claw_monster(others="Heat: {trigger: is hit, if: [melee, not down], damage: 1d4 fire}"),
            format_claw_monster(),
        ),
        [attack_side_b],
        [
            lambda state: resolve_attack(
                state,
                "a",
                lambda after, *hit: apply_retaliation_damage(after, *hit) if after.a else make_certain(after),
            )
        ],
    ),
    "concentration": (
        format_claw_monster(
            others="Hex: {when: bonus, uses: 1, eager: yes, concentration: yes, "
            "target: self, effect: {damage: 1d8}}"
        ),
        *(
            format_claw_monster(),
            [attack_with_hex],
            [lambda state: resolve_attack(state, "a", check_concentration)],
        ),
    ),
    "healing": (
        *(
            format_claw_monster(others="Second Wind: {when: bonus, uses: 1, target: self, heal: 1d4+3}"),
            format_claw_monster(),
        ),
        *([use_second_wind, attack_side_b], [attack_side_a]),
    ),
    "leeching": (
        format_claw_monster("leeches: all"),
        format_claw_monster(),
        [lambda state: resolve_attack(state, "b", drain_hit_points)],
        [attack_side_a],
    ),
    "a fatal drain": (
        *(format_claw_monster("effect: {name: Drain, stacks: 5, fatal: str}"), format_claw_monster()),
        *([lambda state: resolve_attack(state, "b", increment_mark)], [attack_side_a]),
    ),
    "a swallow": (
        format_claw_monster(
            "effect: {condition: swallowed, "
            "actions: {Acid: {trigger: source starts turn, target: self, damage: 1d4}}}"
        ),
        format_claw_monster(),
        [
            apply_acid_damage,
            lambda state: make_certain(state) if state.mark else resolve_attack(state, "b", set_mark),
        ],
        [lambda state: resolve_attack(state, "a", mode=-state.mark)],
    ),
    "an aura": (
        *(
            format_claw_monster(
                others="Aura: {trigger: enemy starts turn, area: 5 emanation, damage: 1d4 fire}"
            ),
            format_claw_monster(),
        ),
        *([attack_side_b], [lambda state: apply_acid_damage(state._replace(mark=1)), attack_side_a]),
    ),
    "a recharge": (
        *(
            format_claw_monster(others="Breath: {dc: 13, save: dex, damage: 2d6, half: yes, recharge: 5}"),
            format_claw_monster(),
        ),
        *([use_breath_weapon], [attack_side_a]),
    ),
    "a legendary action": (
        format_claw_monster(keys="legendary: Claw,"),
        format_claw_monster(),
        [attack_side_b],
        [attack_side_a, attack_side_b],
    ),
    "resistance": (
        format_claw_monster(keys="resist: slashing,"),
        format_claw_monster(),
        [attack_side_b],
        [attack_with_half_damage],
    ),
}


@pytest.mark.parametrize("rule", DUELS)
def test_a_duel_agrees_with_its_markov_chain(band, rule):
    first, second, first_steps, second_steps = DUELS[rule]
    sampled = simulate_fights(FightSetup([band(first)], [band(second)]), Budget(), FIGHTS).won.mean()
    exact = compute_win_probability(first_steps, second_steps)
    assert 0.1 < exact < 0.95
    assert sampled == pytest.approx(exact, abs=4 * math.sqrt(exact * (1 - exact) / FIGHTS))


def test_death_saves_from_a_clean_start(band):
    """A friend who cannot be hurt keeps the fight going, and the foe strikes only once."""
    victim = band("ac: 1, hp: 1, attacks: none", is_character=True)
    friend = band("ac: 1, hp: 9, attacks: none, immune: fire, line: back", is_character=True)
    foe = band(
        "ac: 1, hp: 9, attacks: none, "
        "actions: {Ambush: {trigger: starts fight, area: yes, kills: drops, if: target hp <= 1}}"
    )
    party = simulate_fights(FightSetup([victim, friend], [foe], max_rounds=6), Budget(), FIGHTS).party
    assert party.dead[0].mean() == pytest.approx(3239 / 8000, abs=0.01)
    assert (party.hit_points[0] == 1).mean() == pytest.approx(1451 / 8000, abs=0.01)


@pytest.mark.parametrize(("damage", "dies"), [(19, False), (20, True)])
def test_massive_damage_kills_outright(band, damage, dies):
    foe = band(f"ac: 1, hp: 9, initiative: 99, actions: {{Crush: {{damage: {damage}}}}}")
    results = simulate_fights(
        FightSetup([band("ac: 1, hp: 10, attacks: none", is_character=True)], [foe]), Budget(), 10
    )
    assert results.lost.all()
    assert (results.party.dead == dies).all()


def test_a_troll_dies_only_by_what_stops_it(band):
    troll = band("ac: 1, hp: 5, attacks: none, regeneration: {hp: 1, stopped_by: fire, revives: yes}")
    for damage_type, wins in (("cold", False), ("fire", True)):
        hero = band(f"ac: 1, hp: 5, actions: {{Blast: {{damage: 9 {damage_type}}}}}")
        assert (simulate_fights(FightSetup([hero], [troll], max_rounds=5), Budget(), 10).won == wins).all()
