"""Application and removal of lasting effects."""

import numpy as np

from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.enums import Ending, Stat
from oddsmith.engine.simulation.compiled import TrackedEffect
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, find_indices, subtract_mask
from oddsmith.engine.simulation.modifiers import has_modifier
from oddsmith.engine.simulation.state import ActionContext, SimulationState

# It has the dtype of the counts, which the fast path of `ufunc.at` requires.
_ONE = np.int32(1)


def apply_effect(effect: TrackedEffect, context: ActionContext) -> ActionContext:
    """Apply `effect` to the actor, from the other creature, and return the subset in which it applied."""
    state, lasting = context.state, effect.lasting
    applies: Mask = ALWAYS
    for condition in sorted(lasting.conditions):
        applies = subtract_mask(applies, has_modifier(context, Stat.CONDITION_IMMUNE, condition))
    if lasting.limit and effect.holder_counts is not None:
        applies = subtract_mask(applies, effect.holder_counts[context.other] >= lasting.limit)
    context = context.filter(applies)
    if not context.size:
        return context
    cells = context.actor
    stacks = effect.stacks[cells] if effect.stack_roll else 0
    for earlier in state.rules.get_effects(state.rules.bits_by_name[lasting.trait.name.lower()]):
        is_replaced = (
            effect.holder_counts is not None if earlier is effect else _is_replaced_by(earlier, effect)
        )
        if is_replaced and context.filter_held_bits(earlier.bit):
            remove_effect(
                earlier, state, context.filter(context.held.has_any(earlier.bit)).actor, should_record=False
            )
    state.held.set_bit(effect.bit, cells, True)
    effect.source[cells] = context.other + 1
    if effect.is_timed:
        effect.start_turns[cells] = state.turn[context.fights]
    if effect.stack_roll:
        effect.stacks[cells] = stacks + effect.stack_roll.sample_total(state.random_source, context.size)
    if effect.holder_counts is not None:
        np.add.at(effect.holder_counts, context.other, _ONE)
        state.given.set_bit(effect.bit, context.other, True)
    for trigger in effect.triggers:
        if trigger.action.uses:
            trigger.costs[0][0].spent[cells] = 0
    context.record_event("gains", lasting.trait.name, stacks=effect.stacks[cells] if effect.stack_roll else 0)
    if effect.bit & (state.removing_bits | state.hiding_bits):
        state.update_activity(cells)
    if effect.bit & state.incapacitating_bits:
        handle_incapacitation(context, effect.bit)
    return context


def remove_effect(
    effect: TrackedEffect, state: SimulationState, cells: Ints, should_record: bool = True
) -> None:
    """Remove `effect` from `cells`, which must hold it. Several cells may be in one fight."""
    if not len(cells):
        return
    if effect.holder_counts is not None:
        sources = np.subtract(effect.source[cells], 1, dtype=np.int64)
        np.subtract.at(effect.holder_counts, sources, _ONE)
        state.given.set_bit(effect.bit, sources[effect.holder_counts[sources] == 0], False)
    _clear_effect(effect, state, cells, should_record)


def _clear_effect(effect: TrackedEffect, state: SimulationState, cells: Ints, should_record: bool) -> None:
    state.held.set_bit(effect.bit, cells, False)
    effect.source[cells] = 0
    if effect.stack_roll or effect.lasting.breaks:
        effect.stacks[cells] = 0
    if effect.bit & (state.removing_bits | state.hiding_bits):
        state.update_activity(cells)
    if should_record and state.events is not None:
        for cell in cells[:, None]:
            ActionContext(state, np.zeros(1, np.int64), cell, cell).record_event(
                "loses", effect.lasting.trait.name
            )


def find_held_effects(context: ActionContext, bits: int) -> list[tuple[TrackedEffect, ActionContext]]:
    """Return each effect in `bits` that the actor holds, with the subset of `context` in which it does."""
    if not context.size or not (bits := context.filter_held_bits(bits)):
        return []
    held, effects = context.held, context.state.rules.get_effects(bits)
    return [(effect, context.filter(held.has_any(effect.bit))) for effect in effects]


def end_held_effects(
    context: ActionContext, bits: int, *, from_earlier_turns: bool = False, should_record: bool = True
) -> None:
    """Remove the effects in `bits` from the actor; with `from_earlier_turns`, not those of this turn."""
    if not context.size or not (bits := context.filter_held_bits(bits)):
        return
    state, held = context.state, context.held
    for effect in state.rules.get_effects(bits):
        ends = held.has_any(effect.bit)
        if from_earlier_turns:
            ends = ends & (effect.start_turns[context.actor] < state.turn[context.fights])
        remove_effect(effect, state, context.actor[ends], should_record)


def find_given_effects(context: ActionContext, bits: int) -> list[tuple[TrackedEffect, Ints, Ints]]:
    """Return each effect in `bits` that the actor has applied, with its source cells and holder cells."""
    state = context.state
    if not context.size or not _can_have_given(context, bits):
        return []
    given = state.given.read(context.actor)
    matches = []
    for effect in state.rules.get_effects(bits & given.present):
        indices = find_indices(given.has_any(effect.bit), context.size)
        sources = holders = context.actor[indices]
        if not effect.is_only_on_source:
            candidates = effect.possible_rows * state.fight_count + context.fights[indices]
            holders = candidates[effect.source[candidates] == sources + 1]
            state.cell_count += candidates.size
        matches.append((effect, sources, holders))
    state.step_count += len(matches)
    return matches


def end_given_effects(context: ActionContext, bits: int, *, from_earlier_turns: bool = False) -> None:
    """Remove the effects in `bits` that the actor has applied from all their holders."""
    state = context.state
    if not bits & state.given.ever_set:
        return
    for effect, sources, cells in find_given_effects(context, bits):
        if from_earlier_turns:
            remove_effect(
                effect, state, cells[effect.start_turns[cells] < state.turn[cells % state.fight_count]]
            )
        else:
            assert effect.holder_counts is not None
            effect.holder_counts[sources] = 0
            state.given.set_bit(effect.bit, sources, False)
            _clear_effect(effect, state, cells, should_record=True)


def handle_incapacitation(context: ActionContext, cause: int = 0, *, has_dropped: bool = False) -> None:
    """End the effects that require the actor to be able to act, except the one whose bit is `cause`."""
    ended_by = context.state.rules.ended_by
    given = ended_by[Ending.CONCENTRATION] | ended_by[Ending.SOURCE_INCAPACITATED]
    end_given_effects(context, (given | ended_by[Ending.SOURCE_DROPS] if has_dropped else given) & ~cause)
    end_held_effects(context, ended_by[Ending.INCAPACITATED] & ~cause)


def is_concentrating(context: ActionContext) -> Mask:
    """Return the mask of the fights in which the actor is concentrating."""
    return has_given(context, context.state.rules.ended_by[Ending.CONCENTRATION])


def has_given(context: ActionContext, bits: int) -> Mask:
    """Return where any creature still holds an effect in `bits` that the actor applied."""
    return context.state.given.read(context.actor).has_any(bits) if _can_have_given(context, bits) else NEVER


def _can_have_given(context: ActionContext, bits: int) -> bool:
    bits &= context.state.given.ever_set
    return bool(bits and context.filter_group_bits(context.state.rules.get_source_group_bits(bits)))


def _is_replaced_by(first: TrackedEffect, second: TrackedEffect) -> bool:
    """Return whether `second` replaces `first`. Plain conditions from two causes are independent."""
    name = first.lasting.trait.name
    return name == second.lasting.trait.name and name not in first.lasting.conditions
