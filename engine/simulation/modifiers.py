"""Vectorized evaluation of guards, and of the modifiers that apply in an `ActionContext`."""

from collections.abc import Iterator
from typing import Any, assert_never, cast

import numpy as np

from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.enums import Stat
from oddsmith.engine.rules.predicates import (
    Guard,
    Predicate,
    PredicateKind,
    iter_predicates,
    requires_critical,
)
from oddsmith.engine.simulation.compiled import ModifierRule, TrackedEffect
from oddsmith.engine.simulation.masks import (
    ALWAYS,
    NEVER,
    Mask,
    find_indices,
    intersect_masks,
    merge_masks,
    subtract_mask,
)
from oddsmith.engine.simulation.state import ActionContext


def evaluate_guard_mask(guard: Guard, context: ActionContext, effect: TrackedEffect | None = None) -> Mask:
    """Return the mask of the fights in which `guard` holds. `effect` is the effect that contains it."""
    result: Mask = ALWAYS
    for clause in guard:
        clause_mask: Mask = NEVER
        for predicate in clause:
            predicate_mask = _evaluate_predicate_mask(predicate, context, effect)
            clause_mask = merge_masks(
                clause_mask, subtract_mask(ALWAYS, predicate_mask) if predicate.negated else predicate_mask
            )
        result = intersect_masks(result, clause_mask)
        if result is NEVER:
            break
    return result


def find_active_modifiers(
    context: ActionContext, stat: Stat, word: str = ""
) -> list[tuple[ModifierRule, Mask]]:
    """Return each modifier of `stat` and `word` that applies to the actor in some fight, with its mask."""
    rules = context.state.rules
    present = context.filter_held_bits(rules.modifier_bits.get((stat, word), 0))
    if not present:
        return []
    return [
        (
            rule,
            intersect_masks(
                intersect_masks(context.held.has_any(rule.bits), guard_mask),
                _has_enough_stacks(rule, context),
            ),
        )
        for rule in rules.modifiers[stat, word]
        if rule.bits & present
        and (guard_mask := evaluate_guard_mask(rule.guard, context, rule.effect)) is not NEVER
    ]


def has_modifier(context: ActionContext, stat: Stat, word: str) -> Mask:
    """Return the mask of the fights in which a modifier of `stat` and `word` applies to the actor."""
    matches: Mask = NEVER
    if context.state.rules.modifier_bits.get((stat, word), 0) & context.state.held.ever_set:
        for _, mask in find_active_modifiers(context, stat, word):
            matches = merge_masks(matches, mask)
    return matches


def roll_modifier_total(context: ActionContext, stat: Stat) -> Ints | int:
    """Roll the actor's modifiers to `stat`, and return their sum in each fight."""
    total: Any = 0
    for rule, mask in find_active_modifiers(context, stat):
        assert rule.amount
        amounts = _scale_by_stacks(
            rule, context.actor, rule.amount.sample_total(context.state.random_source, context.size) * mask
        )
        total = amounts if isinstance(total, int) else total + amounts
    return cast("Ints | int", total)


def iter_damage_bonuses(context: ActionContext, is_attack: bool) -> Iterator[tuple[Ints, dict[str, Ints]]]:
    """Roll each damage modifier of the actor, and yield the indices that it applies to and its amounts."""
    for rule, mask in find_active_modifiers(context, Stat.DAMAGE):
        assert rule.amount
        is_for_spells = Predicate(PredicateKind.TAG, "spell") in iter_predicates(rule.guard)
        if is_attack or is_for_spells:
            indices = find_indices(mask, context.size)
            # Neither a penalty nor what only a critical adds is doubled.
            is_doubled = is_attack and rule.amount.mean > 0 and not requires_critical(rule.guard)
            critical = context.facts["critical"][indices] if is_doubled else NEVER
            rolled = rule.amount.sample_by_type(context.state.random_source, len(indices), critical)
            cells = context.actor[indices]
            yield indices, {name: _scale_by_stacks(rule, cells, amounts) for name, amounts in rolled.items()}


def get_source_cells(effect: TrackedEffect, context: ActionContext) -> Ints:
    """Return the cell that applied `effect` to the actor in each fight, or -1 where the actor lacks it."""
    sources: Ints = np.subtract(effect.source[context.actor], 1, dtype=np.int64)
    return sources


def _has_enough_stacks(rule: ModifierRule, context: ActionContext) -> Mask:
    """Return where the actor has the `per` stacks that `rule` needs, if its effect stacks."""
    if rule.effect is None or rule.effect.lasting.stacks_per_amount == 1:
        return ALWAYS
    return np.greater_equal(rule.effect.stacks[context.actor], rule.effect.lasting.stacks_per_amount)


def _scale_by_stacks(rule: ModifierRule, cells: Ints, amounts: Any) -> Any:
    """Multiply amounts by the stacks that each cell has, if the rule's effect stacks."""
    if rule.effect and rule.effect.stack_roll:
        return amounts * (rule.effect.stacks[cells] // rule.effect.lasting.stacks_per_amount)
    return amounts


def _evaluate_predicate_mask(
    predicate: Predicate, context: ActionContext, effect: TrackedEffect | None
) -> Mask:
    kind, word, number, of_target, _ = predicate
    state = context.state
    cells = context.other if of_target else context.actor
    match kind:
        case PredicateKind.TAG:
            return np.bool_(context.compiled_action is not None and word in context.compiled_action.tags)
        case PredicateKind.SPELL_LEVEL_AT_MOST:
            return np.bool_(
                context.compiled_action is None or context.compiled_action.action.spell_level <= number
            )
        case (
            PredicateKind.ABILITY
            | PredicateKind.AGAINST
            | PredicateKind.CONCENTRATION
            | PredicateKind.DEATH_SAVE
        ):
            return np.bool_(predicate.save_label in context.save_labels)
        case PredicateKind.ADVANTAGE | PredicateKind.DISADVANTAGE | PredicateKind.CRITICAL:
            return context.facts.get(kind, NEVER)
        case PredicateKind.DAMAGE_AT_LEAST | PredicateKind.FAILED_BY_AT_LEAST:
            fact = "damage" if kind is PredicateKind.DAMAGE_AT_LEAST else "failed by"
            return context.facts[fact] >= number if fact in context.facts else NEVER
        case PredicateKind.DAMAGE_TYPE:
            if "damage" in context.facts:
                return context.facts.get(f"damage {word}", NEVER)
            return np.bool_(
                bool(
                    context.compiled_action
                    and context.compiled_action.damage
                    and word in context.compiled_action.damage.means
                )
            )
        case PredicateKind.ENGAGED:
            is_foe: Mask = state.engaged_foe[context.actor] == context.other
            return is_foe
        case PredicateKind.BLOODIED:
            is_bloodied: Mask = state.hit_points[cells] * 2 <= state.max_hit_points[cells]
            return is_bloodied
        case PredicateKind.HURT:
            is_hurt: Mask = state.hit_points[cells] < state.max_hit_points[cells]
            return is_hurt
        case PredicateKind.HIT_POINTS_AT_MOST:
            is_at_most: Mask = state.hit_points[cells] <= number
            return is_at_most
        case PredicateKind.SIZE_AT_MOST:
            return _broadcast_group_values(
                [group.creature.size <= number for group in state.rules.groups], context, cells
            )
        case PredicateKind.CREATURE_TYPE:
            return _broadcast_group_values(
                [group.creature.type == word for group in state.rules.groups], context, cells
            )
        case PredicateKind.HAS:
            bits = state.rules.bits_by_name.get(word, 0) & state.held.ever_set
            return (state.held.read(cells) if of_target else context.held).has_any(bits) if bits else NEVER
        case PredicateKind.HAS_MY:
            sources = context.actor if of_target else context.other
            matches: Mask = NEVER
            for candidate in state.rules.get_effects(
                state.rules.bits_by_name.get(word, 0) & state.held.ever_set
            ):
                matches = merge_masks(matches, candidate.source[cells] == sources + 1)
            return matches
        case PredicateKind.IS_SOURCE:
            return get_source_cells(effect, context) == context.other if effect else NEVER
        case PredicateKind.ALLY_NEAR:
            return _has_ally(context, cells)
        case PredicateKind.ROUND_AT_MOST:
            return state.turn[context.fights] < (number + 1) * state.creature_count
        case PredicateKind.OWN_TURN:
            is_acting: Mask = state.acting_cell[context.fights] == cells
            return is_acting
        case PredicateKind.CHARGING | PredicateKind.USED:
            last_turns = (
                state.last_move_turn if kind is PredicateKind.CHARGING else state.rules.last_use_turns[word]
            )
            is_this_turn: Mask = last_turns[cells] == state.turn[context.fights]
            return is_this_turn
        case _:
            assert_never(kind)


def _broadcast_group_values(group_values: list[bool], context: ActionContext, cells: Ints) -> Mask:
    if len(set(group_values)) == 1:
        return np.bool_(group_values[0])
    by_cell: Mask = np.array(group_values)[context.state.group_by_row][cells // context.state.fight_count]
    return by_cell


def _has_ally(context: ActionContext, cells: Ints) -> Mask:
    """Return where another creature on the side of `cells` is active and can act."""
    state = context.state
    sides = state.side_by_row[cells // state.fight_count]
    ally_counts: Ints = (
        state.active_counts.reshape(-1)[sides * state.fight_count + context.fights] - state.is_active[cells]
    )
    if state.incapacitating_bits & state.held.ever_set:
        rows = np.flatnonzero(np.bincount(sides, minlength=2)[state.side_by_row])
        candidates = context.expand_candidates(rows).other
        incapacitated = state.held.read(candidates).has_any(state.incapacitating_bits)
        if incapacitated is not NEVER:
            incapacitated = incapacitated & state.is_active[candidates] & (candidates != context.actor)
            by_side = [incapacitated[state.side_by_row[rows] == side].sum(axis=0) for side in range(2)]
            ally_counts = ally_counts - np.where(sides, by_side[1], by_side[0])
    return ally_counts > 0
