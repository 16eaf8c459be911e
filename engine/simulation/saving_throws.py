"""Sampled saving throws, and the responses that can change their result."""

import math

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.rules.enums import Ending, Event, RollEffect, Stat
from oddsmith.engine.simulation.compiled import AT_ROLL, CompiledAction
from oddsmith.engine.simulation.effects import end_held_effects
from oddsmith.engine.simulation.masks import NEVER, Mask, intersect_masks, subtract_mask
from oddsmith.engine.simulation.modifiers import has_modifier, roll_modifier_total
from oddsmith.engine.simulation.state import ActionContext
from oddsmith.engine.simulation.triggers import can_trigger, dispatch_event, iter_responses

# The price of the last use of a resource such as Legendary Resistance, as a fraction of current hit points.
_LAST_USE_PRICE = 0.25


def roll_save(context: ActionContext) -> tuple[Ints, Ints | int]:
    """Return the actor's d20 faces for a save, and the sum of its modifiers."""
    advantage = has_modifier(context, Stat.SAVE, RollEffect.ADVANTAGE)
    disadvantage = has_modifier(context, Stat.SAVE, RollEffect.DISADVANTAGE)
    return context.state.random_source.roll_d20(context.size, advantage, disadvantage), roll_modifier_total(
        context, Stat.SAVE
    )


def resolve_save(
    context: ActionContext, ability: str, dc: Ints | int, stakes: Floats | float = math.inf
) -> Bools:
    """Roll the actor's `ability` save against `dc`, and return where it fails.

    `stakes` is the fraction of its remaining hit points that a failure costs. The actor spends a limited
    resource on a failure only if `stakes` reaches the price of one use, which falls with the number of uses
    left.
    """
    state = context.state
    facts, context = (
        context.facts,
        context.replace_action(context.compiled_action, context.save_labels | {f"ability {ability}"}),
    )
    bonus = state.saves[ability][context.rows]
    faces, modifier_total = roll_save(context)
    totals = faces + bonus + modifier_total
    auto_fails = has_modifier(context, Stat.SAVE, RollEffect.FAIL)
    failed: Bools = totals < dc
    if auto_fails is not NEVER:
        failed |= auto_fails
    if (auto_succeeds := has_modifier(context, Stat.SAVE, RollEffect.SUCCEED)) is not NEVER:
        failed &= ~auto_succeeds
    context.record_event("saves", ability, total=totals, dc=dc, failed=failed, doomed=auto_fails)

    def is_useful(compiled_action: CompiledAction) -> Mask:
        """Return where `compiled_action` can reverse the failure and justifies its cost."""
        assert compiled_action.action.response
        is_justified: Mask = (
            failed & (stakes >= _compute_use_price(compiled_action, context))
            if compiled_action.costs
            else failed
        )
        if compiled_action.action.response.negates:
            return is_justified
        if compiled_action.amount and not compiled_action.action.response.reroll:
            is_justified = intersect_masks(is_justified, totals + compiled_action.amount.maximum >= dc)
        return subtract_mask(is_justified, auto_fails)

    if can_trigger(context, Event.FAILS_SAVE, AT_ROLL):
        for compiled_action, indices in iter_responses(Event.FAILS_SAVE, AT_ROLL, context, is_useful):
            assert compiled_action.action.response
            if compiled_action.action.response.reroll:
                totals[indices] += roll_save(context.select_indices(indices))[0] - faces[indices]
            if compiled_action.amount:
                totals[indices] += compiled_action.amount.sample_total(state.random_source, len(indices))
            failed[indices] = False if compiled_action.action.response.negates else (totals < dc)[indices]
            context.select_indices(indices).record_event("saves after all", failed=failed[indices])
    facts["failed by"] = dc - totals
    end_held_effects(context, state.rules.ended_by[Ending.SAVES], should_record=False)
    if can_trigger(context, Event.FAILS_SAVE):
        dispatch_event(Event.FAILS_SAVE, context.filter(failed))
    return failed


def _compute_use_price(compiled_action: CompiledAction, context: ActionContext) -> Floats:
    """Return the minimum stakes at which the actor spends one use of `compiled_action`."""
    uses_left = [
        (context.get_spending_limit(resource) - resource.spent[context.actor]) // amount
        for resource, amount in compiled_action.costs
    ]
    price: Floats = _LAST_USE_PRICE / np.maximum(np.min(uses_left, axis=0), 1)
    return price
