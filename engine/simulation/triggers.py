"""Availability and costs of actions, and the triggers and riders that an event fires."""

from collections.abc import Callable, Iterator

import numpy as np

from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.enums import Ending, Event, Restriction, Stat, TargetKind, Timing
from oddsmith.engine.simulation.compiled import AFTER, CompiledAction, TrackedEffect, TriggerRule
from oddsmith.engine.simulation.effects import is_concentrating, remove_effect
from oddsmith.engine.simulation.masks import (
    ALWAYS,
    NEVER,
    Mask,
    find_indices,
    intersect_masks,
    is_any_set,
    subtract_mask,
)
from oddsmith.engine.simulation.modifiers import evaluate_guard_mask, get_source_cells, has_modifier
from oddsmith.engine.simulation.state import ActionContext

# Triggers can fire each other indefinitely, as with two creatures that both retaliate.
_MAX_DEPTH = 3
_FORBIDDEN_BY = {Timing.REACTION: Restriction.REACT, Timing.BONUS: Restriction.BONUS}


def can_take(
    compiled_action: CompiledAction, context: ActionContext, effect: TrackedEffect | None = None
) -> Mask:
    """Return where the guard of `compiled_action` holds and the actor can pay its costs.

    An action that needs concentration is unavailable while the actor is concentrating.
    """
    is_available = evaluate_guard_mask(compiled_action.guard, context, effect)
    if is_available is NEVER:
        return NEVER
    for resource, amount in compiled_action.costs:
        is_available = intersect_masks(
            is_available, resource.spent[context.actor] <= context.get_spending_limit(resource) - amount
        )
    for last_turn in compiled_action.last_use_turns:
        is_available = intersect_masks(
            is_available, last_turn[context.actor] != context.state.turn[context.fights]
        )
    if "spell" in compiled_action.tags:
        is_available = subtract_mask(is_available, has_modifier(context, Stat.CANNOT, Restriction.CAST))
    return (
        subtract_mask(is_available, is_concentrating(context))
        if compiled_action.action.concentration
        else is_available
    )


def spend_costs(compiled_action: CompiledAction, context: ActionContext) -> None:
    """Spend the actor's resources for `compiled_action`, and record the turn of its use."""
    for resource, amount in compiled_action.costs:
        resource.spent[context.actor] += amount
    for last_turn in compiled_action.last_use_turns:
        last_turn[context.actor] = context.state.turn[context.fights]
    for tag, last_turn in context.state.rules.last_use_turns.items():
        if tag in compiled_action.tags:
            last_turn[context.actor] = context.state.turn[context.fights]


def has_trigger(context: ActionContext, event: Event, phase: str = AFTER) -> bool:
    """Return whether any creature in the simulation has a trigger for `event` in `phase`."""
    return (event, phase) in context.state.rules.trigger_bits


def can_trigger(context: ActionContext, event: Event, phase: str = AFTER) -> bool:
    """Return whether `event` can fire a trigger in `phase` when it happens to the actor."""
    bits = context.state.rules.trigger_bits.get((event, phase), 0)
    return bool(bits and context.filter_held_bits(bits))


def dispatch_event(event: Event, context: ActionContext) -> None:
    """Execute the triggers that follow `event`, which has happened to the actor."""
    if context.size and can_trigger(context, event):
        for _ in iter_responses(event, AFTER, context):
            pass


def iter_responses(
    event: Event,
    phase: str,
    context: ActionContext,
    is_useful: Callable[[CompiledAction], Mask] = lambda _: ALWAYS,
) -> Iterator[tuple[CompiledAction, Ints]]:
    """Execute each trigger for `event` in `phase`, and yield it with the indices at which it succeeded."""
    if not has_trigger(context, event, phase) or context.depth >= _MAX_DEPTH or not context.size:
        return
    state = context.state
    for bit, compiled_action, effect in state.rules.triggers.get((None, event, phase), ()):
        if context.filter_held_bits(bit):
            mask = intersect_masks(context.held.has_any(bit), is_useful(compiled_action))
            yield from _execute_response(compiled_action, context, mask, effect)
    for watches in (TargetKind.ALLY, TargetKind.ENEMY):
        for rule in state.rules.triggers.get((watches, event, phase), ()):
            yield from _iter_watcher_responses(rule, context, is_useful)


def iter_riders(event: Event, phase: str, context: ActionContext) -> Iterator[tuple[CompiledAction, Ints]]:
    """Execute each of the current action's riders for `event`, and yield it with its success indices."""
    assert context.compiled_action
    for compiled_action in context.compiled_action.riders.get((event, phase), ()):
        yield from _execute_response(compiled_action, context, ALWAYS, None)


def _iter_watcher_responses(
    rule: TriggerRule, context: ActionContext, is_useful: Callable[[CompiledAction], Mask]
) -> Iterator[tuple[CompiledAction, Ints]]:
    """Execute `rule` for each creature that holds it, in response to an ally's or an enemy's event."""
    state, (bit, compiled_action, effect) = context.state, rule
    assert compiled_action.action.response
    sides = state.side_by_row[context.rows]
    for row in sorted(effect.rows) if effect else compiled_action.group.rows:
        watcher = row * state.fight_count + context.fights
        is_ally = sides == state.side_by_row[row]
        observes = (
            is_ally & (watcher != context.actor)
            if compiled_action.action.response.watches is TargetKind.ALLY
            else ~is_ally
        )
        if not is_any_set(observes):
            continue
        watching = context.replace_creatures(watcher, context.actor)
        observes &= (
            state.is_targetable[watcher] & state.is_targetable[context.actor] & watching.held.has_any(bit)
        )
        if compiled_action.action.area_target_count:
            side_counts = state.active_counts[sides, context.fights]
            observes &= state.random_source.sample_bernoulli(
                compiled_action.target_count / np.maximum(side_counts, 1), context.size
            )
        yield from _execute_response(
            compiled_action, watching, intersect_masks(observes, is_useful(compiled_action)), effect
        )


def _execute_response(
    compiled_action: CompiledAction, context: ActionContext, mask: Mask, effect: TrackedEffect | None
) -> Iterator[tuple[CompiledAction, Ints]]:
    state, action = context.state, compiled_action.action
    assert action.response
    if not is_any_set(mask):
        return
    if state.is_simultaneous and not compiled_action.is_self_contained:
        yield from _execute_response_sequentially(compiled_action, context, mask, effect)
        return
    mask = intersect_masks(mask, can_take(compiled_action, context, effect))
    if not is_any_set(mask):
        return
    if action.when in _FORBIDDEN_BY:
        mask = subtract_mask(
            intersect_masks(mask, context.can_act()),
            has_modifier(context, Stat.CANNOT, _FORBIDDEN_BY[action.when]),
        )
        if action.when is Timing.BONUS:
            mask = intersect_masks(mask, state.acting_cell[context.fights] == context.actor)
    elif action.target not in (TargetKind.SELF, TargetKind.SOURCE) and action.response.event not in (
        Event.DROPS,
        Event.DIES,
        Event.IS_HIT,
    ):
        mask = intersect_masks(mask, state.hit_points[context.actor] > 0)
    if action.probability < 1:
        mask = intersect_masks(mask, state.random_source.sample_bernoulli(action.probability, context.size))
    indices = find_indices(mask, context.size)
    if not len(indices):
        return
    chosen = context.select_indices(indices)
    other = (
        get_source_cells(effect, chosen) if effect and action.target is TargetKind.SOURCE else chosen.other
    )
    facts = {"damage": chosen.facts["damage"]} if "damage" in chosen.facts else None
    response = ActionContext(
        state, chosen.fights, chosen.actor, other, context.compiled_action, facts, depth=context.depth + 1
    )
    succeeded = state.execute_action(compiled_action, response)
    if effect and Ending.USED in effect.until:
        remove_effect(effect, state, chosen.actor[effect.source[chosen.actor] > 0], should_record=False)
    yield compiled_action, indices if succeeded is ALWAYS else indices[find_indices(succeeded, len(indices))]


def _execute_response_sequentially(
    compiled_action: CompiledAction, context: ActionContext, mask: Mask, effect: TrackedEffect | None
) -> Iterator[tuple[CompiledAction, Ints]]:
    """Respond for each fight's first target, then its second, since a response may spend a reaction."""
    state, indices = context.state, find_indices(mask, context.size)
    fights = context.fights[indices]
    for run in np.split(indices, (fights[1:] <= fights[:-1]).nonzero()[0] + 1):
        state.is_simultaneous = False
        results = list(_execute_response(compiled_action, context.select_indices(run), ALWAYS, effect))
        state.is_simultaneous = True
        for _, succeeded in results:
            yield compiled_action, run[succeeded]
