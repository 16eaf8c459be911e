"""Cached estimates of each action's value against each creature, for action selection.

The unit is hit points: damage dealt, or damage that an effect adds or prevents. The estimates determine only
which action a creature selects. Its resolution follows the rules.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.engine.combat.creatures import iter_best_rounds
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats32
from oddsmith.engine.rules.actions import Modifier, Plan, Save
from oddsmith.engine.rules.enums import TURN_ENDINGS, Ending, Event, Stat, TargetKind
from oddsmith.engine.rules.predicates import Predicate, PredicateKind, RuleContext, evaluate_guard
from oddsmith.engine.simulation.compiled import CompiledAction, CompiledGroup, TrackedEffect
from oddsmith.engine.simulation.state import SimulationState
from oddsmith.engine.simulation.static_estimates import (
    MODIFIER_WEIGHTS,
    MODIFIER_WEIGHTS_PER_POINT,
    estimate_damage_taken,
    get_mean_roll,
    is_immune,
    is_satisfiable,
)

# The planning horizon.
MAX_LOOKAHEAD_ROUNDS = 4
# The minimum gain per level that justifies spending a spell slot.
SLOT_PRICE = 3.0
_IMMEDIATE_ENDINGS = frozenset(
    {Ending.ATTACKS, Ending.ATTACKED, Ending.ATTACKED_BY_SOURCE, Ending.SAVES, Ending.USED, Ending.STANDS}
)
_ESTIMATE_STEPS = 25_000


class ActionEstimate(NamedTuple):
    """The estimated result of one use of an action on each row."""

    # The expected damage, and its ratio to the damage of a success.
    damage: Floats32
    reliability: Floats32
    # The value of its effects: in total for short-term ones, and per round for the others.
    short_term: Floats32
    per_round: Floats32
    has_effects: bool
    # The regeneration that it stops, if any.
    regeneration_denied: Floats32 | None
    # The same as `short_term` and `per_round`, for the effects on its user.
    self_short_term: float
    self_per_round: float


class ActionEstimator:
    """Computes and caches the estimates of actions and effects for one simulation."""

    def __init__(self, state: SimulationState, budget: Budget) -> None:
        self._state, self._budget, self._groups = state, budget, state.rules.groups
        self._estimates: dict[CompiledAction, ActionEstimate] = {}
        self._wasted: dict[CompiledAction, bool] = {}
        self._cheaper: dict[CompiledAction, list[CompiledAction]] = {}
        self._hit_estimates: dict[tuple[CompiledAction, CompiledGroup], tuple[float, float]] = {}
        # By group: the damage that a member deals per round, and the hits that it lands.
        self.threat, self._hits = {}, {}
        for group in self._groups:
            damages = [self._estimate_damage_to_foes(compiled_action) for compiled_action in group.actions]
            steps = [index for plan in iter_best_rounds(group.creature, damages) for index in plan]
            self.threat[group] = sum(damages[index] for index in steps) / 3
            self._hits[group] = 0.65 * sum(bool(group.actions[index].attack_bonus) for index in steps) / 3
        self.threat_by_row: Floats32 = state.map_rows(self.threat.__getitem__).astype(np.float32)
        self.side_threat = [max(float(self.threat_by_row[rows].sum()), 1.0) for rows in state.side_rows]
        # The rounds that the weaker side would last if no creature dropped or healed meanwhile.
        self.expected_rounds = min(
            float(state.base_hit_points[rows].sum()) / self.side_threat[1 - side]
            for side, rows in enumerate(state.side_rows)
        )
        self._incoming_damage = [self.side_threat[1 - side] / len(state.side_rows[side]) for side in range(2)]

    def estimate_action(self, compiled_action: CompiledAction) -> ActionEstimate:
        """Return the cached estimate of one use of `compiled_action` on each row."""
        if compiled_action not in self._estimates:
            target = compiled_action.action.target
            side = (
                compiled_action.group.side
                if target in (TargetKind.ALLY, TargetKind.SELF)
                else 1 - compiled_action.group.side
            )
            components = [
                self._estimate_components(compiled_action, group) if group.side == side else (0.0,) * 5
                for group in self._groups
            ]
            success_probability, damage, short_term, per_round, regeneration_denied = np.array(
                components, np.float32
            ).T[:, self._state.group_by_row]
            self_short_term, self_per_round = self._estimate_effects(
                compiled_action.effects_on_self, compiled_action.group
            )
            delivery = compiled_action.action.delivery
            self._estimates[compiled_action] = ActionEstimate(
                damage=damage,
                reliability=(success_probability + 1) / 2
                if isinstance(delivery, Save) and delivery.half
                else success_probability,
                short_term=short_term,
                per_round=per_round,
                has_effects=bool(short_term.any() or per_round.any()),
                regeneration_denied=regeneration_denied if regeneration_denied.any() else None,
                self_short_term=self_short_term,
                self_per_round=self_per_round,
            )
        return self._estimates[compiled_action]

    def is_wasted(self, compiled_action: CompiledAction) -> bool:
        """Return whether `compiled_action` would spend a slot or daily use on foes that it cannot affect."""
        if compiled_action not in self._wasted:
            action, estimate = compiled_action.action, self.estimate_action(compiled_action)
            has_side_effects = compiled_action.effects_on_self or action.does or action.extra_action
            has_impact = (
                estimate.damage.any() or estimate.has_effects or estimate.regeneration_denied is not None
            )
            self._wasted[compiled_action] = (
                compiled_action.uses_rest_resource
                and action.target is TargetKind.ENEMY
                and not (has_side_effects or has_impact)
            )
        return self._wasted[compiled_action]

    def list_cheaper_castings(self, compiled_action: CompiledAction) -> list[CompiledAction]:
        """Return the lower-level castings of `compiled_action` whose net value is at least as high."""
        if compiled_action not in self._cheaper:
            lower = (
                other
                for other in compiled_action.group.actions
                if other.action.name == compiled_action.action.name
                and 0 < other.action.slot < compiled_action.action.slot
            )
            self._cheaper[compiled_action] = [
                other
                for other in lower
                if self._estimate_net_value(other) >= self._estimate_net_value(compiled_action)
            ]
        return self._cheaper[compiled_action]

    def _estimate_net_value(self, compiled_action: CompiledAction) -> float:
        """Estimate the value of a spell early in the fight, less the price of its slot."""
        estimate, side = self.estimate_action(compiled_action), compiled_action.group.side
        rows = self._state.side_rows[1 - side if compiled_action.action.target is TargetKind.ENEMY else side]
        damage = (
            np.minimum(estimate.damage, self._state.base_hit_points * estimate.reliability)
            * compiled_action.action.times
        )
        per_target = (damage + estimate.short_term + estimate.per_round * 2)[rows].mean() + get_mean_roll(
            compiled_action.heal
        ) / 4
        self_value = estimate.self_short_term + estimate.self_per_round * 2
        return float(
            per_target * min(compiled_action.target_count, len(rows))
            + self_value
            - SLOT_PRICE * compiled_action.action.slot
        )

    def estimate_effect_value(self, effect: TrackedEffect, holder: CompiledGroup) -> float:
        """Estimate the value per round of `effect` to `holder`. It is negative for a harmful effect."""
        if is_immune(holder, effect):
            return 0.0
        total = sum(
            self._estimate_modifier_value(modifier, holder) for modifier in effect.lasting.trait.modifiers
        )
        for trigger in effect.triggers:
            assert trigger.action.response
            if trigger.action.target is TargetKind.SELF:
                total += (
                    get_mean_roll(trigger.heal)
                    + get_mean_roll(trigger.temporary_hit_points)
                    - get_mean_roll(trigger.damage)
                )
                total += (
                    sum(
                        self.estimate_effect_value(triggered_effect, holder)
                        for triggered_effect in trigger.effects
                    )
                    * trigger.action.probability
                )
            else:
                total += self._estimate_damage_to_foes(trigger)
            if trigger.action.response.extra:
                total += get_mean_roll(trigger.amount) * min(self._hits[holder], 1)
            elif not trigger.affects_target:
                total += 0.2 * self._incoming_damage[holder.side]
        for compiled_action in holder.actions:
            if (
                Predicate(PredicateKind.HAS, effect.lasting.trait.name.lower()),
            ) in compiled_action.guard and not compiled_action.costs:
                total += self._estimate_damage_to_foes(compiled_action) / 3
        if effect.worsens:
            total += self.estimate_effect_value(effect.worsens, holder) / 2
        return total

    def _estimate_components(
        self, compiled_action: CompiledAction, target: CompiledGroup
    ) -> tuple[float, ...]:
        """Return the entry of `target` in each array of an `ActionEstimate`."""
        success_probability, damage = self._estimate_hit(compiled_action, target)
        short_term, per_round = self._estimate_effects(compiled_action.effects, target)
        sign = 1 if target.side == compiled_action.group.side else -1
        short_term, per_round = (
            sign * success_probability * short_term,
            sign * success_probability * per_round,
        )
        if isinstance(compiled_action.action.delivery, Save) and target.creature.legendary_resistance:
            short_term, per_round = short_term / 4, per_round / 4
        for rider in (rider for riders in compiled_action.riders.values() for rider in riders):
            if rider.action.target is TargetKind.OTHER and is_satisfiable(
                rider.guard, compiled_action, target
            ):
                _, _, rider_short_term, rider_per_round, _ = self._estimate_components(rider, target)
                short_term, per_round = (
                    short_term + success_probability * rider_short_term,
                    per_round + success_probability * rider_per_round,
                )
        regeneration = target.creature.regeneration
        stops_regeneration = compiled_action.damage is not None and not regeneration.stopped_by.isdisjoint(
            compiled_action.damage.means
        )
        return (
            success_probability,
            damage,
            short_term,
            per_round,
            success_probability * regeneration.hit_points if stops_regeneration else 0.0,
        )

    def _estimate_damage_to_foes(self, compiled_action: CompiledAction) -> float:
        foes = [group for group in self._groups if group.side != compiled_action.group.side]
        count = sum(len(group.rows) for group in foes)
        damage = (
            sum(self._estimate_hit(compiled_action, group)[1] * len(group.rows) for group in foes) / count
        )
        return (
            damage * min(compiled_action.target_count, count)
            if compiled_action.action.target is not TargetKind.SELF
            else 0.0
        )

    def _estimate_hit(self, compiled_action: CompiledAction, target: CompiledGroup) -> tuple[float, float]:
        """Estimate the success probability and damage of `compiled_action` on a member of `target`."""
        if (compiled_action, target) not in self._hit_estimates:
            self._budget.spend(_ESTIMATE_STEPS)
            delivery, creature = compiled_action.action.delivery, target.creature
            success_probability = (
                compiled_action.action.probability
                if is_satisfiable(compiled_action.target_guard, compiled_action, target)
                else 0.0
            )
            damage_fraction = success_probability
            on_hit = estimate_damage_taken(compiled_action.damage, target) + (
                creature.hit_points if compiled_action.action.kills else 0
            )
            if compiled_action.attack_bonus:
                needed = creature.armor_class - compiled_action.attack_bonus.mean
                damage_fraction = success_probability = success_probability * min(
                    max((21 - needed) / 20, 0.05), 0.95
                )
                on_hit += self._estimate_extra_damage(compiled_action, target) if on_hit else 0.0
            elif isinstance(delivery, Save):
                failure_probability = min(
                    max((delivery.dc - creature.saves[delivery.ability] - 1) / 20, 0), 1
                )
                success_probability, damage_fraction = (
                    success_probability * failure_probability,
                    success_probability
                    * (
                        failure_probability + (1 - failure_probability) / 2
                        if delivery.half
                        else failure_probability
                    ),
                )
            damage = damage_fraction * on_hit
            for (event, _), riders in compiled_action.riders.items():
                for rider in riders:
                    if rider.action.target is TargetKind.OTHER and is_satisfiable(
                        rider.guard, compiled_action, target
                    ):
                        extra = self._estimate_hit(rider, target)[1] + estimate_damage_taken(
                            rider.amount, target
                        )
                        damage += (
                            extra
                            * (success_probability if event is Event.HITS else 1 - success_probability)
                            / (1 + len(rider.guard))
                        )
            self._hit_estimates[compiled_action, target] = success_probability, damage
        return self._hit_estimates[compiled_action, target]

    def _estimate_extra_damage(self, compiled_action: CompiledAction, target: CompiledGroup) -> float:
        """Estimate the damage that the attacker's traits add to a hit at no cost."""
        rules, group = self._state.rules, compiled_action.group
        extras = [
            (rule.amount, rule.guard)
            for rule in rules.modifiers.get((Stat.DAMAGE, ""), ())
            if rule.bits == group.bit
        ]
        for trigger in group.triggers:
            if trigger.action.response and trigger.action.response.extra and not trigger.costs:
                extras.append((trigger.amount, trigger.guard))
        return sum(
            estimate_damage_taken(amount, target)
            for amount, guard in extras
            if is_satisfiable(guard, compiled_action, target)
        )

    def _estimate_effects(self, effects: list[TrackedEffect], holder: CompiledGroup) -> tuple[float, float]:
        """Estimate the value of `effects` to `holder`: the total if short-term, and otherwise per round."""
        short_term = per_round = 0.0
        for effect in effects:
            gain, until = self.estimate_effect_value(effect, holder), effect.until
            if until & _IMMEDIATE_ENDINGS:
                short_term += gain / 2
            elif until & TURN_ENDINGS or effect.lasting.rounds == 1:
                short_term += gain
            elif (
                effect.lasting.repeats
                or effect.lasting.escape_dc is not None
                or effect.lasting.breaks
                or Ending.DAMAGED in until
            ):
                per_round += gain * 0.6
            else:
                per_round += gain
        return short_term, per_round

    def _estimate_modifier_value(self, modifier: Modifier, holder: CompiledGroup) -> float:
        stat, word, amount, guard = modifier
        points = get_mean_roll(self._state.rules.get_roll_table(amount))
        if stat is Stat.DAMAGE:
            return points * self._hits[holder]
        contexts = (
            RuleContext(holder.creature.static_facts, group.creature.static_facts)
            for group in self._groups
            if group.side != holder.side
        )
        if guard and all(evaluate_guard(guard, context) is False for context in contexts):
            return 0.0
        offence_weight, defence_weight = (
            MODIFIER_WEIGHTS.get((stat, word), (0, 0))
            if word
            else MODIFIER_WEIGHTS_PER_POINT.get(stat, (0, 0))
        )
        gain = offence_weight * self.threat[holder] + defence_weight * self._incoming_damage[holder.side]
        return gain * (1 if word else points) / (2 if guard else 1)


def expand_plan(plan: Plan, group: CompiledGroup) -> list[CompiledAction]:
    """Return the actions of `plan` for `group`, each followed by those in its `does`."""
    compiled_actions = [group.actions[index] for index in plan]
    return [
        step
        for compiled_action in compiled_actions
        for step in (compiled_action, *expand_plan(compiled_action.action.does, group))
    ]
