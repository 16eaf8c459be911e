"""The simulation's vectorized predicates against `evaluate_predicate`, on random states."""

import numpy as np
import pytest

from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.predicates import (
    CreatureFacts,
    PartialSet,
    Predicate,
    PredicateKind,
    RuleContext,
    evaluate_predicate,
)
from oddsmith.engine.simulation.compiled import NO_RESERVE
from oddsmith.engine.simulation.compiler import RuleIndex
from oddsmith.engine.simulation.modifiers import evaluate_guard_mask
from oddsmith.engine.simulation.state import ActionContext, SimulationState

FIGHT_COUNT = 200
# The (word, number) arguments to try for each kind that takes one.
ARGUMENTS = {
    PredicateKind.TAG: [("melee", 0), ("ranged", 0)],
    PredicateKind.SPELL_LEVEL_AT_MOST: [("", 1), ("", 2)],
    PredicateKind.DAMAGE_AT_LEAST: [("", 5)],
    PredicateKind.DAMAGE_TYPE: [("fire", 0), ("cold", 0)],
    PredicateKind.ABILITY: [("dex", 0), ("con", 0)],
    PredicateKind.AGAINST: [("poisoned", 0), ("charmed", 0)],
    PredicateKind.FAILED_BY_AT_LEAST: [("", 5)],
    PredicateKind.HIT_POINTS_AT_MOST: [("", 0), ("", 5)],
    PredicateKind.SIZE_AT_MOST: [("", 2)],
    PredicateKind.CREATURE_TYPE: [("undead", 0)],
    PredicateKind.HAS: [("poisoned", 0)],
    PredicateKind.HAS_MY: [("poisoned", 0)],
    PredicateKind.ROUND_AT_MOST: [("", 1)],
    PredicateKind.USED: [("light", 0)],
}
SAVE_LABELS = [{"ability dex", "against poisoned"}, {"concentration"}, {"death save"}]
ACTIONS = "actions: {Sting: {spell: acid arrow, range: 0, reach: 5, if: used light, effect: poisoned}}"


def build_random_context(band, save_labels):
    """Return an `ActionContext` of row 0 against row 2, its one effect, and each fight's `RuleContext`."""
    ally_group = band(f"hp: 10, type: undead, size: large, {ACTIONS}", 2)
    foe_group = band(f"hp: 11, type: beast, size: small, {ACTIONS}")
    rules = RuleIndex([[ally_group], [foe_group]], FIGHT_COUNT, None, NO_RESERVE, Evaluator(Budget()))
    state, random = SimulationState(rules, FIGHT_COUNT, seed=0), np.random.default_rng(0)
    compiled_action = rules.groups[0].actions[0]
    effect = compiled_action.effects[0]
    fights, cell_count = np.arange(FIGHT_COUNT), 3 * FIGHT_COUNT

    def draw_cells(count):
        return random.integers(3, size=count) * FIGHT_COUNT + np.arange(count) % FIGHT_COUNT

    state.hit_points[:] = random.integers(state.max_hit_points + 1)
    state.is_active[:] = state.hit_points > 0
    is_up = state.is_active.reshape(3, FIGHT_COUNT)
    state.active_counts[:] = is_up[:2].sum(axis=0), is_up[2]
    round_numbers = random.integers(1, 4, FIGHT_COUNT)
    state.turn[:] = round_numbers * 3 + random.integers(3, size=FIGHT_COUNT)
    state.acting_cell[:], state.engaged_foe[:] = draw_cells(FIGHT_COUNT), draw_cells(cell_count)
    is_charging, has_used, is_poisoned = random.integers(2, size=(3, cell_count)).astype(bool)
    state.last_move_turn[:] = np.tile(state.turn, 3) * is_charging
    rules.last_use_turns["light"][:] = np.tile(state.turn, 3) * has_used
    sources = draw_cells(cell_count)
    effect.source[:] = (sources + 1) * is_poisoned
    state.held.set_bit(effect.bit, np.flatnonzero(is_poisoned), True)
    facts = {name: random.random(FIGHT_COUNT) < 0.5 for name in ("advantage", "disadvantage", "critical")}
    facts |= {name: random.integers(10, size=FIGHT_COUNT) for name in ("damage", "failed by")}
    facts["damage fire"] = random.random(FIGHT_COUNT) < 0.5

    def build_facts(creature_group, cell, other_cell, has_ally):
        effects = ["poisoned"] if is_poisoned[cell] else []
        return CreatureFacts(
            creature_group.creature.type,
            creature_group.creature.size,
            int(state.hit_points[cell]),
            creature_group.creature.hit_points,
            PartialSet.from_complete(effects),
            PartialSet.from_complete(effects if sources[cell] == other_cell else []),
            has_ally_near=has_ally,
            is_own_turn=bool(state.acting_cell[cell % FIGHT_COUNT] == cell),
            is_charging=bool(is_charging[cell]),
            used_tags=PartialSet.from_complete(["light"] if has_used[cell] else []),
        )

    foe_cells = fights + 2 * FIGHT_COUNT
    contexts = [
        RuleContext(
            actor=build_facts(ally_group, fight, foe_cell, bool(is_up[1, fight])),
            target=build_facts(foe_group, foe_cell, fight, False),
            tags=PartialSet.from_complete({"melee", "spell"}),
            spell_level=2,
            damage_types=PartialSet.from_complete(["fire"] if facts["damage fire"][fight] else []),
            damage_total=int(facts["damage"][fight]),
            has_advantage=bool(facts["advantage"][fight]),
            has_disadvantage=bool(facts["disadvantage"][fight]),
            is_critical=bool(facts["critical"][fight]),
            save_labels=PartialSet.from_complete(save_labels),
            failed_by=int(facts["failed by"][fight]),
            round_number=int(round_numbers[fight]),
            is_target_source=bool(is_poisoned[fight] and sources[fight] == foe_cell),
            is_target_engaged=bool(state.engaged_foe[fight] == foe_cell),
        )
        for fight, foe_cell in enumerate(foe_cells.tolist())
    ]
    return (
        ActionContext(state, fights, fights, foe_cells, compiled_action, facts, frozenset(save_labels)),
        effect,
        contexts,
    )


@pytest.mark.parametrize("kind", PredicateKind)
def test_vectorized_evaluation_agrees_with_scalar_evaluation(band, kind):
    unnegated_results = set()
    for save_labels in SAVE_LABELS:
        action_context, effect, contexts = build_random_context(band, save_labels)
        for word, number in ARGUMENTS.get(kind, [("", 0)]):
            for of_target, negated in ((False, False), (False, True), (True, False), (True, True)):
                predicate = Predicate(kind, word, number, of_target, negated)
                expected = [evaluate_predicate(predicate, context) for context in contexts]
                actual = np.broadcast_to(
                    evaluate_guard_mask(((predicate,),), action_context, effect), FIGHT_COUNT
                )
                assert actual.tolist() == expected, predicate
                unnegated_results |= set() if negated else set(expected)
    assert unnegated_results == {False, True}
