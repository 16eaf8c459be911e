"""Healing, dropping to 0 hit points, death saves and death."""

import numpy as np

from oddsmith.engine.combat.saves import DEATH_SAVE_DC
from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.enums import Ending, Event, Restriction, Stat
from oddsmith.engine.simulation.effects import (
    apply_effect,
    end_held_effects,
    handle_incapacitation,
    has_given,
)
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, is_any_set, subtract_mask
from oddsmith.engine.simulation.modifiers import has_modifier
from oddsmith.engine.simulation.saving_throws import roll_save
from oddsmith.engine.simulation.state import ALIVE, DEAD, DYING, STABLE, ActionContext
from oddsmith.engine.simulation.triggers import dispatch_event, has_trigger

_DEATH_SAVE = frozenset({"death save"})


def heal(context: ActionContext, amounts: Ints | int) -> None:
    """Restore `amounts` hit points to the actor, which wakes it if it is dying."""
    state, cells = context.state, context.actor
    before = state.hit_points[cells]
    can_heal = subtract_mask(
        state.life_status[cells] != DEAD, has_modifier(context, Stat.CANNOT, Restriction.HEAL)
    )
    healed_to = before + amounts * can_heal
    capped = np.minimum(healed_to, state.max_hit_points[cells])
    after = np.maximum(capped, before)
    state.hit_points[cells] = after
    if state.events is not None or context.filter_held_bits(state.rules.ended_by[Ending.HEALED]):
        healed = context.filter(after > before)
        healed.record_event("heals", amount=after - before, left=after)
        end_held_effects(healed, state.rules.ended_by[Ending.HEALED])
    if is_any_set(wakes := (before == 0) & (after > 0)):
        woken = context.filter(wakes)
        state.life_status[woken.actor] = ALIVE
        state.death_successes[woken.actor] = state.death_failures[woken.actor] = 0
        state.update_activity(woken.actor)
        for fallen, bits in state.rules.when_fallen.items():
            if woken.filter_held_bits(bits):
                apply_effect(fallen, woken.replace_other(woken.actor).filter(woken.held.has_any(bits)))


def drain_max_hit_points(context: ActionContext, amounts: Ints) -> None:
    """Reduce the actor's hit point maximum by `amounts`. At 0 it dies."""
    state, cells = context.state, context.actor
    maximum = np.maximum(state.max_hit_points[cells] - amounts, 0)
    hit_points = np.minimum(state.hit_points[cells], maximum)
    state.max_hit_points[cells], state.hit_points[cells] = maximum, hit_points
    context.filter((amounts > 0) & (state.life_status[cells] != DEAD)).record_event(
        "is drained", maximum=maximum
    )
    kill(context.filter(maximum == 0))


def mark_stable(context: ActionContext) -> None:
    """Make the actor stable, and reset its death saves."""
    state = context.state
    state.life_status[context.actor] = STABLE
    state.death_successes[context.actor] = state.death_failures[context.actor] = 0
    context.record_event("is stable")


def drop_to_zero(context: ActionContext) -> None:
    """Set the actor's hit points to 0: a character is dying, and most monsters are dead."""
    state = context.state
    if not context.size:
        return
    state.hit_points[context.actor] = 0
    state.has_dropped[context.actor] = True
    if has_trigger(context, Event.KILLS):
        dispatch_event(Event.KILLS, context.swap_creatures().filter(context.actor != context.other))
    survives: Mask = NEVER
    if context.filter_group_bits(state.survives_zero_bits):
        survives = is_character = state.is_character[context.rows]
        if context.filter_group_bits(state.reviving_bits):
            survives = is_character | (
                state.revives[context.rows] & ~state.regeneration_stopped[context.actor]
            )
        if (fallen := context.filter(survives)).size:
            fallen.record_event("drops")
            dying = context.actor[is_character]
            state.life_status[dying] = np.maximum(state.life_status[dying], DYING)
            state.update_activity(fallen.actor)
            handle_incapacitation(fallen, has_dropped=True)
    dispatch_event(Event.DROPS, context)
    if survives is NEVER or fallen.size < context.size:
        kill(context.filter(subtract_mask(ALWAYS, survives)))


def kill(context: ActionContext) -> None:
    """Kill the actor, fire its death triggers, and end the effects that depend on it."""
    state = context.state
    context = context.filter(state.life_status[context.actor] != DEAD) if context.size else context
    if not context.size:
        return
    cells = context.actor
    state.has_dropped[cells] |= state.life_status[cells] == ALIVE
    state.life_status[cells], state.hit_points[cells] = DEAD, 0
    state.update_activity(cells)
    context.record_event("dies")
    handle_incapacitation(context, has_dropped=True)
    dispatch_event(Event.DIES, context)
    end_held_effects(context, state.rules.source_dependent_bits, should_record=False)
    # An effect that lasts until its next turn needs that turn to come.
    state.takes_turn[cells] = has_given(context, state.rules.source_dependent_bits)


def roll_death_saves(context: ActionContext) -> None:
    """Roll a death save where the actor is dying, and apply the result."""
    state = context.state
    if not is_any_set(is_dying := state.life_status[context.actor] == DYING):
        return
    context = context.filter(is_dying).replace_action(None, _DEATH_SAVE)
    cells = context.actor
    faces, modifier_total = roll_save(context)
    succeeds = (faces + modifier_total >= DEATH_SAVE_DC) & (faces > 1)
    successes = state.death_successes[cells] = state.death_successes[cells] + succeeds
    failures = state.death_failures[cells] = state.death_failures[cells] + ~succeeds + (faces == 1)
    context.record_event("death save", face=faces, successes=successes, failures=failures)
    if is_any_set(is_stable := (successes >= 3) & (faces < 20)):
        mark_stable(context.filter(is_stable))
    if is_any_set(wakes := faces == 20):
        heal(context.filter(wakes), 1)
    if is_any_set(dies := failures >= 3):
        kill(context.filter(dies))
