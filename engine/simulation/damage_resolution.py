"""Application of damage, and the events that it triggers."""

from functools import reduce

import numpy as np

from oddsmith.engine.combat.saves import MAX_CONCENTRATION_DC, MIN_CONCENTRATION_DC
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.rules.enums import Ending, Event, SaveRepeat, Stat
from oddsmith.engine.simulation.compiled import AT_ROLL
from oddsmith.engine.simulation.effects import end_given_effects, end_held_effects, is_concentrating
from oddsmith.engine.simulation.hit_points import drop_to_zero, heal, kill
from oddsmith.engine.simulation.masks import NEVER, Mask, find_indices, is_any_set, merge_masks
from oddsmith.engine.simulation.modifiers import has_modifier
from oddsmith.engine.simulation.repeated_saves import repeat_saves
from oddsmith.engine.simulation.saving_throws import resolve_save
from oddsmith.engine.simulation.state import DEAD, DYING, ActionContext, split_by_group
from oddsmith.engine.simulation.triggers import dispatch_event, has_trigger, iter_responses

_CONCENTRATION = frozenset({"concentration"})


def apply_damage(context: ActionContext, damage: dict[str, Ints]) -> dict[str, Ints]:
    """Apply `damage` to the actor, from the other creature, and return the amount taken of each type."""
    state = context.state
    taken = {name: _apply_defences(context, name, amounts) for name, amounts in damage.items()}
    total = context.facts["damage"] = reduce(np.add, taken.values())
    for damage_type in state.rules.watched_types.intersection(taken):
        context.facts[f"damage {damage_type}"] = taken[damage_type] > 0
    hurt = context.filter((total > 0) & (state.life_status[context.actor] != DEAD))
    if hurt.size < context.size:
        context.record_event("is unharmed")
    if hurt.size:
        _subtract_hit_points(hurt, taken)
    return taken


def get_damage_multiplier(context: ActionContext, damage_type: str) -> Floats:
    """Return the factor by which the actor's defences scale damage of `damage_type`."""
    absorbs, immune, resists, vulnerable = (
        has_modifier(context, stat, damage_type)
        for stat in (Stat.ABSORBS, Stat.IMMUNE, Stat.RESIST, Stat.VULNERABLE)
    )
    return np.where(absorbs | immune, 0.0, (1 + vulnerable) / (1 + resists))


def _apply_defences(context: ActionContext, damage_type: str, rolled: Ints) -> Ints:
    taken = np.maximum(rolled, 0)
    if not context.filter_held_bits(context.state.rules.defence_bits.get(damage_type, 0)):
        return taken
    if (absorbs := has_modifier(context, Stat.ABSORBS, damage_type)) is not NEVER:
        heal(context, taken * absorbs)
    if (immune := merge_masks(absorbs, has_modifier(context, Stat.IMMUNE, damage_type))) is not NEVER:
        taken *= ~immune
    if (resists := has_modifier(context, Stat.RESIST, damage_type)) is not NEVER:
        taken >>= resists
    if (vulnerable := has_modifier(context, Stat.VULNERABLE, damage_type)) is not NEVER:
        taken <<= vulnerable
    return taken


def _subtract_hit_points(context: ActionContext, by_type: dict[str, Ints]) -> None:
    state, cells, rules = context.state, context.actor, context.state.rules
    lost = damage = context.facts["damage"]
    if state.has_temporary_hit_points:
        absorbed = np.minimum(state.temporary_hit_points[cells], damage)
        state.temporary_hit_points[cells] -= absorbed
        lost = damage - absorbed
    before = state.hit_points[cells]
    remaining = before - lost
    state.hit_points[cells] = np.maximum(remaining, 0)
    if state.events is not None:
        context.record_event(
            "takes", " and ".join(filter(None, by_type)), damage=damage, left=state.hit_points[cells]
        )
    if rules.regurgitation_bits:
        np.add.at(state.turn_damage, context.other, damage)
    for group, regenerating in split_by_group(context, rules.regenerating_groups):
        stopped_cells = regenerating.actor[
            find_indices(
                _has_taken_damage_type(regenerating, group.creature.regeneration.stopped_by),
                regenerating.size,
            )
        ]
        state.regeneration_stopped[stopped_cells] = True
    if len(indices := (remaining <= 0).nonzero()[0]):
        dropped = context.select_indices(indices)
        if dropped.filter_group_bits(state.survives_zero_bits):
            dropped = _resolve_lethal_damage(dropped, before[indices] == 0, remaining[indices])
        _handle_zero_hit_points(dropped)
    if is_any_set(concentrates := is_concentrating(context)):
        casters = context.filter(concentrates)
        dc = np.minimum(np.maximum(casters.facts["damage"] >> 1, MIN_CONCENTRATION_DC), MAX_CONCENTRATION_DC)
        casters.record_event("tries to concentrate")
        failed = resolve_save(casters.replace_action(None, _CONCENTRATION), "con", dc, stakes=0.0)
        if is_any_set(failed):
            end_given_effects(casters.filter(failed), rules.ended_by[Ending.CONCENTRATION])
    end_held_effects(context, rules.ended_by[Ending.DAMAGED])
    repeat_saves(context, SaveRepeat.DAMAGED)
    dispatch_event(Event.TAKES_DAMAGE, context)
    if has_trigger(context, Event.DEALS_DAMAGE):
        dispatch_event(Event.DEALS_DAMAGE, context.swap_creatures().filter(context.actor != context.other))


def _resolve_lethal_damage(context: ActionContext, was_down: Bools, remaining: Ints) -> ActionContext:
    """Resolve damage at 0 hit points and massive damage, and return the subset in which the actor drops."""
    state = context.state
    is_character = state.is_character[context.rows]
    is_massive = (remaining + state.max_hit_points[context.actor] <= 0) & is_character
    if is_any_set(was_down):
        dying = context.filter(was_down & is_character)
        state.life_status[dying.actor] = DYING
        state.death_failures[dying.actor] += np.add(dying.facts.get("critical", NEVER), 1, dtype=np.int8)
        is_regeneration_stopped = state.regeneration_stopped[context.actor] & ~is_character
        kill(
            context.filter(was_down & (is_regeneration_stopped | (state.death_failures[context.actor] >= 3)))
        )
    if is_any_set(is_massive):
        context.filter(is_massive).record_event("takes massive damage")
        kill(context.filter(is_massive))
    return context.filter(~(was_down | is_massive))


def _handle_zero_hit_points(context: ActionContext) -> None:
    """Drop the actor to 0 hit points, unless a trait or trigger prevents it."""
    state = context.state
    if not (state.rules.fortitude_groups or has_trigger(context, Event.DROPS, AT_ROLL)):
        drop_to_zero(context)
        return
    for group, fortitude_context in split_by_group(context, state.rules.fortitude_groups):
        fortitude = group.creature.survival.fortitude
        assert fortitude
        saving = fortitude_context.filter(
            ~merge_masks(
                fortitude_context.facts.get("critical", NEVER),
                _has_taken_damage_type(fortitude_context, fortitude.bypassed_by),
            )
        )
        if saving.size:
            failed = resolve_save(
                saving.replace_action(None), "con", fortitude.base_dc + saving.facts["damage"]
            )
            _keep_conscious(saving.filter(~failed))
    for _, indices in iter_responses(
        Event.DROPS, AT_ROLL, context, lambda _: state.hit_points[context.actor] == 0
    ):
        _keep_conscious(context.select_indices(indices))
    drop_to_zero(context.filter(state.hit_points[context.actor] == 0))


def _keep_conscious(context: ActionContext) -> None:
    hit_points = context.state.hit_points
    remaining = np.maximum(hit_points[context.actor], 1)
    hit_points[context.actor] = remaining
    context.record_event("stays up", left=remaining)


def _has_taken_damage_type(context: ActionContext, damage_types: frozenset[str]) -> Mask:
    mask: Mask = NEVER
    for damage_type in damage_types:
        mask = merge_masks(mask, context.facts.get(f"damage {damage_type}", NEVER))
    return mask
