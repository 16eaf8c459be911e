"""Resolution of an action on one target: its attack roll or saving throw, its damage and its effects."""

import math
from functools import reduce

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.rules.actions import Save
from oddsmith.engine.rules.enums import Ending, Event, Lethality, RollEffect, Stat, TargetLimit
from oddsmith.engine.simulation.compiled import AFTER, AT_DAMAGE, AT_ROLL, CompiledAction
from oddsmith.engine.simulation.damage_resolution import apply_damage, get_damage_multiplier
from oddsmith.engine.simulation.effects import end_held_effects, find_held_effects, remove_effect
from oddsmith.engine.simulation.hit_points import drain_max_hit_points, drop_to_zero, heal, kill, mark_stable
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, intersect_masks, merge_masks, subtract_mask
from oddsmith.engine.simulation.modifiers import (
    evaluate_guard_mask,
    get_source_cells,
    has_modifier,
    iter_damage_bonuses,
    roll_modifier_total,
)
from oddsmith.engine.simulation.repeated_saves import apply_effect_with_lethality
from oddsmith.engine.simulation.sampling import add_damage
from oddsmith.engine.simulation.saving_throws import resolve_save
from oddsmith.engine.simulation.state import DEAD, DYING, ActionContext
from oddsmith.engine.simulation.targeting import get_member_bits
from oddsmith.engine.simulation.triggers import (
    can_trigger,
    dispatch_event,
    has_trigger,
    iter_responses,
    iter_riders,
)


def _roll_attack(context: ActionContext) -> Bools:
    """Roll the actor's attack on the other creature, and return where it hits. Update `context.facts`."""
    state, compiled_action, count = context.state, context.compiled_action, context.size
    assert compiled_action and compiled_action.attack_bonus
    defender, roll = context.swap_creatures(), compiled_action.group.creature.attack_options.roll

    def has_roll_effect(word: RollEffect) -> Mask:
        """Return where the attacker's or the defender's modifiers give the attack the effect `word`."""
        return merge_masks(
            has_modifier(context, Stat.ATTACK, word), has_modifier(defender, Stat.ATTACKED, word)
        )

    has_advantage = subtract_mask(
        has_roll_effect(RollEffect.ADVANTAGE), has_modifier(defender, Stat.ATTACKED, RollEffect.NO_ADVANTAGE)
    )
    has_disadvantage = has_roll_effect(RollEffect.DISADVANTAGE)
    modes = {
        "advantage": subtract_mask(has_advantage, has_disadvantage),
        "disadvantage": subtract_mask(has_disadvantage, has_advantage),
    }
    for name, mode in modes.items():
        if isinstance(mode, np.ndarray):
            context.facts[name] = mode
    faces = state.random_source.roll_d20(count, has_advantage, has_disadvantage, roll)
    bonus = compiled_action.attack_bonus.sample_total(state.random_source, count) + roll_modifier_total(
        context, Stat.ATTACK
    )
    totals = faces + (bonus + roll_modifier_total(defender, Stat.ATTACKED))
    armor_classes = state.armor_class[defender.rows] + roll_modifier_total(defender, Stat.AC)
    critical = faces >= roll.critical
    hit: Bools = critical | ((totals >= armor_classes) & (faces > 1))
    if (auto_hits := has_modifier(defender, Stat.ATTACKED, RollEffect.HIT)) is not NEVER:
        hit |= auto_hits
        critical &= ~auto_hits
    if (auto_misses := has_modifier(defender, Stat.ATTACKED, RollEffect.MISS)) is not NEVER:
        hit &= ~auto_misses
    context.record_event(
        "attacks",
        compiled_action.action.name,
        total=totals,
        ac=armor_classes,
        hit=hit,
        critical=critical,
        **modes,
    )

    def can_cause_hit(response: CompiledAction) -> Mask:
        """Return where `response` can turn a miss into a hit."""
        assert response.action.response
        if response.amount and not response.action.response.reroll:
            return subtract_mask(
                ~hit & (faces > 1) & (totals + response.amount.maximum >= armor_classes), auto_misses
            )
        return subtract_mask(~hit, auto_misses)

    def can_cause_miss(response: CompiledAction) -> Mask:
        """Return where `response` can turn a hit into a miss."""
        if response.amount:
            return intersect_masks(hit & ~critical, totals < armor_classes + response.amount.maximum)
        return hit

    for response, indices in iter_responses(Event.MISSES, AT_ROLL, context, can_cause_hit):
        assert response.action.response
        if response.action.response.reroll:
            rerolled = state.random_source.roll_d20(len(indices), roll=roll)
            totals[indices] += rerolled - faces[indices]
            faces[indices], critical[indices] = rerolled, rerolled >= roll.critical
        if response.amount:
            totals[indices] += response.amount.sample_total(state.random_source, len(indices))
        hits = critical | ((totals >= armor_classes) & (faces > 1))
        hit[indices] = hits[indices] | response.action.response.negates
        context.select_indices(indices).record_event("hits after all", hit=hit[indices], did=False)
    if can_trigger(defender, Event.IS_HIT, AT_ROLL):
        for response, indices in iter_responses(Event.IS_HIT, AT_ROLL, defender, can_cause_miss):
            if response.amount:
                armor_classes[indices] += response.amount.sample_total(state.random_source, len(indices))
            hit[indices] = (totals >= armor_classes)[indices] if response.amount else False
            context.select_indices(indices).record_event("hits after all", hit=hit[indices], did=True)
    context.facts["critical"] = (
        merge_masks(critical, has_modifier(defender, Stat.ATTACKED, RollEffect.CRITICAL)) & hit
    )
    end_held_effects(context, state.rules.ended_by[Ending.ATTACKS], should_record=False)
    end_held_effects(defender, state.rules.ended_by[Ending.ATTACKED], should_record=False)
    for effect, held in find_held_effects(defender, state.rules.ended_by[Ending.ATTACKED_BY_SOURCE]):
        remove_effect(
            effect, state, held.actor[get_source_cells(effect, held) == held.other], should_record=False
        )
    return hit


def _roll_hit_damage(context: ActionContext, defender: ActionContext) -> dict[str, Ints]:
    """Roll the damage of hits by type, with the attacker's additions and the reductions of `defender`."""
    state, compiled_action, count = context.state, context.compiled_action, context.size
    assert compiled_action and compiled_action.damage
    random_source, critical = state.random_source, context.facts["critical"]
    damage = compiled_action.damage.sample_by_type(random_source, count, critical)
    if compiled_action.savage_damage:
        turns = state.turn[context.fights]
        is_first = state.last_savage_turn[context.actor] != turns
        state.last_savage_turn[context.actor] = turns
        savage_damage = compiled_action.savage_damage.sample_by_type(random_source, count, critical)
        damage = {name: np.where(is_first, savage_damage[name], amounts) for name, amounts in damage.items()}
    for indices, rolled in iter_damage_bonuses(context, is_attack=True):
        add_damage(damage, rolled.items(), indices)
    for extras in (
        iter_riders(Event.HITS, AT_DAMAGE, context),
        iter_responses(Event.HITS, AT_DAMAGE, context),
    ):
        for extra, indices in extras:
            assert extra.amount
            is_doubled = critical[indices] if extra.action.is_extra_doubled else NEVER
            add_damage(
                damage, extra.amount.sample_by_type(random_source, len(indices), is_doubled).items(), indices
            )
            for rider, rider_indices in iter_riders(
                Event.HITS, AT_DAMAGE, context.select_indices(indices).replace_action(extra)
            ):
                assert rider.amount
                is_doubled = critical[indices[rider_indices]] if rider.action.is_extra_doubled else NEVER
                add_damage(
                    damage,
                    rider.amount.sample_by_type(random_source, len(rider_indices), is_doubled).items(),
                    indices[rider_indices],
                )
    if can_trigger(defender, Event.IS_HIT, AT_DAMAGE):
        defender.facts["damage"] = reduce(np.add, damage.values())
        defender.facts |= {f"damage {name}": amounts > 0 for name, amounts in damage.items()}
        for response, indices in iter_responses(Event.IS_HIT, AT_DAMAGE, defender):
            _reduce_damage(damage, response, indices, context)
    return damage


def _reduce_damage(
    damage: dict[str, Ints], response: CompiledAction, indices: Ints, context: ActionContext
) -> None:
    if not response.amount:
        for amounts in damage.values():
            amounts[indices] //= 2
        return
    remaining = response.amount.sample_total(context.state.random_source, len(indices))
    for amounts in damage.values():
        dealt = np.maximum(amounts[indices], 0)
        prevented = np.minimum(dealt, remaining)
        amounts[indices] -= prevented
        remaining = remaining - prevented


def resolve_action(compiled_action: CompiledAction, context: ActionContext, damage: dict[str, Ints]) -> Mask:
    """Resolve `compiled_action` on the other creature, and return where it hit or the save failed.

    `damage` is the roll that all its targets share. An attack rolls its own.
    """
    delivery, target = compiled_action.action.delivery, None
    succeeds: Mask = ALWAYS
    if compiled_action.attack_bonus:
        succeeds = _roll_attack(context)
    elif isinstance(delivery, Save):
        target = context.swap_creatures()
        succeeds = _force_save(compiled_action, delivery, target, damage)
        context.facts["failed by"] = target.facts["failed by"]
    if compiled_action.immunity_bits is not None:
        immunized = context.filter(
            ~succeeds if compiled_action.action.once_per_target is TargetLimit.AFTER_SUCCESS else ALWAYS
        )
        compiled_action.immunity_bits[immunized.other] |= get_member_bits(compiled_action, immunized)
    if damage:
        context.facts["damage"] = _deal_action_damage(
            compiled_action, context.swap_creatures() if target is None else target, damage
        )
    if (compiled_action.attack_bonus or compiled_action.has_follow_up) and (
        landed := context.filter(succeeds)
    ).size:
        if compiled_action.attack_bonus and compiled_action.damage:
            defender = landed.swap_creatures()
            landed.facts["damage"] = _deal_action_damage(
                compiled_action, defender, _roll_hit_damage(landed, defender)
            )
        _apply_follow_up(compiled_action, landed)
    follows_miss = (Event.MISSES, AFTER) in compiled_action.riders or (
        compiled_action.attack_bonus and can_trigger(context, Event.MISSES)
    )
    if follows_miss and (missed := context.filter(~succeeds)).size:
        list(iter_riders(Event.MISSES, AFTER, missed))
        if compiled_action.attack_bonus:
            dispatch_event(Event.MISSES, missed)
    return succeeds


def _force_save(
    compiled_action: CompiledAction, save: Save, target: ActionContext, damage: dict[str, Ints]
) -> Bools:
    """Roll `save` for `target`, scale `damage` in place by the result, and return where it failed."""
    state = target.state
    dc = save.dc
    if (Stat.DC, "") in state.rules.modifiers:
        dc += roll_modifier_total(target.swap_creatures(), Stat.DC)  # type: ignore[assignment]
    names = (name for effect in compiled_action.effects for name in effect.lasting.names)
    target.save_labels = frozenset((f"ability {save.ability}", *(f"against {name}" for name in names)))
    can_resist = can_trigger(target, Event.FAILS_SAVE, AT_ROLL)
    failed = resolve_save(
        target, save.ability, dc, _estimate_stakes(compiled_action, save, target) if can_resist else 0.0
    )
    # In halves of the damage.
    halves = np.add(failed, True if save.half else failed, dtype=np.int32)
    if save.half and (evades := has_modifier(target, Stat.SAVE, RollEffect.EVASION)) is not NEVER:
        halves -= evades & (state.hit_points[target.actor] > 0)
    for damage_type, amounts in damage.items():
        damage[damage_type] = amounts * halves >> 1
    return failed


def _estimate_stakes(compiled_action: CompiledAction, save: Save, target: ActionContext) -> Floats | float:
    """Return the fraction of its remaining hit points that `target` keeps by passing `save`.

    It is infinite where a failure kills or leaves a lasting effect.
    """
    if _is_disabling(compiled_action):
        return math.inf
    damage = np.zeros(target.size)
    for damage_type, mean in compiled_action.damage.means.items() if compiled_action.damage else ():
        damage += mean * get_damage_multiplier(target, damage_type)
    stakes: Floats = damage / (2 if save.half else 1) / np.maximum(target.state.hit_points[target.actor], 1)
    for rider in compiled_action.riders.get((Event.HITS, AFTER), ()):
        if _is_disabling(rider) and not isinstance(rider.action.delivery, Save):
            stakes = np.where(
                evaluate_guard_mask(rider.action.guard, target.swap_creatures()), math.inf, stakes
            )
    return stakes


def _is_disabling(compiled_action: CompiledAction) -> bool:
    return bool(compiled_action.action.kills) or any(
        Ending.STANDS not in effect.until for effect in compiled_action.effects
    )


def _deal_action_damage(
    compiled_action: CompiledAction, target: ActionContext, damage: dict[str, Ints]
) -> Ints:
    """Deal `damage` to `target`, apply the action's drain and leech, and return the total taken."""
    action, taken = compiled_action.action, apply_damage(target, damage)

    def get_damage_of_type(word: str) -> Ints:
        """Return the damage taken of the type `word`, or "all" or "half" of the total."""
        total: Ints = target.facts["damage"]
        if word in ("all", "half"):
            return total // 2 if word == "half" else total
        return taken.get(word, np.zeros_like(total))

    if action.drains:
        drain_max_hit_points(target, get_damage_of_type(action.drains))
    if action.leeches:
        heal(target.swap_creatures(), get_damage_of_type(action.leeches))
    return get_damage_of_type("all")


def _apply_follow_up(compiled_action: CompiledAction, context: ActionContext) -> None:
    """Apply everything but the damage of `compiled_action`, which has succeeded throughout `context`."""
    state, action, random_source = context.state, compiled_action.action, context.state.random_source
    if action.drains and not compiled_action.damage and "damage" in context.facts:
        drain_max_hit_points(context.swap_creatures(), context.facts["damage"])
    if action.stabilises:
        mark_stable(context.swap_creatures().filter(state.life_status[context.other] == DYING))
    if action.kills:
        victim = context.swap_creatures()
        if action.kills is Lethality.DROPS:
            drop_to_zero(victim.filter(state.hit_points[victim.actor] > 0))
        else:
            kill(victim)
    for name in sorted(action.cures):
        end_held_effects(context.swap_creatures(), state.rules.cured_by.get(name, 0))
    if compiled_action.heal:
        heal(context.swap_creatures(), compiled_action.heal.sample_total(random_source, context.size))
    if action.heals_from_pool:
        assert action.cost
        pool, paid = compiled_action.group.resources[action.cost[0]], action.cost[1]
        missing = state.max_hit_points[context.other] - state.hit_points[context.other]
        extra_healing = np.minimum(
            missing - paid, context.get_spending_limit(pool) - pool.spent[context.actor]
        ).clip(0)
        pool.spent[context.actor] += extra_healing
        heal(context.swap_creatures(), paid + extra_healing)
    if compiled_action.temporary_hit_points:
        amounts = compiled_action.temporary_hit_points.sample_total(random_source, context.size)
        state.temporary_hit_points[context.other] = np.maximum(
            state.temporary_hit_points[context.other], amounts
        )
        state.has_temporary_hit_points = True
        context.swap_creatures().record_event("is bolstered", amount=amounts)
    if compiled_action.effects:
        target = context.swap_creatures().filter(state.life_status[context.other] != DEAD)
        for effect in compiled_action.effects:
            apply_effect_with_lethality(effect, target)
    if compiled_action.riders:
        list(iter_riders(Event.HITS, AFTER, context))
    if compiled_action.attack_bonus:
        dispatch_event(Event.HITS, context)
        if has_trigger(context, Event.IS_HIT):
            dispatch_event(Event.IS_HIT, context.swap_creatures())
