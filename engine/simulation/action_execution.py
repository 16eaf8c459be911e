"""Execution of an action: target selection, payment of costs, and resolution on each target."""

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Ints
from oddsmith.engine.rules.actions import Plan, Save
from oddsmith.engine.rules.enums import Event, TargetKind
from oddsmith.engine.simulation.action_estimates import ActionEstimator
from oddsmith.engine.simulation.action_resolution import resolve_action
from oddsmith.engine.simulation.action_scoring import ActionScorer
from oddsmith.engine.simulation.compiled import AT_ROLL, CompiledAction, CompiledGroup
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, intersect_masks
from oddsmith.engine.simulation.modifiers import iter_damage_bonuses
from oddsmith.engine.simulation.repeated_saves import apply_effect_with_lethality
from oddsmith.engine.simulation.sampling import add_damage
from oddsmith.engine.simulation.state import DEAD, ActionContext, SimulationState
from oddsmith.engine.simulation.targeting import (
    TargetSelector,
    get_member_bits,
    select_area_targets,
    select_best_targets,
)
from oddsmith.engine.simulation.triggers import (
    can_take,
    dispatch_event,
    has_trigger,
    iter_responses,
    spend_costs,
)


class ActionExecutor:
    """Executes plans and actions on a `SimulationState`."""

    def __init__(self, state: SimulationState, estimator: ActionEstimator, targeting: TargetSelector) -> None:
        self._state, self._estimator, self._targeting = state, estimator, targeting

    def create_scorer(self, group: CompiledGroup, context: ActionContext) -> ActionScorer:
        """Return a scorer for the actions of `group` in `context`."""
        return ActionScorer(group, context, self._estimator, self._targeting)

    def execute_plan(self, plan: Plan, group: CompiledGroup, context: ActionContext) -> None:
        """Execute each action of `plan` for `group`, in the fights of `context` where it is available."""
        for step_index, index in enumerate(plan):
            compiled_action = group.actions[index]
            if step_index:
                context = context.filter(context.can_act())
            step = context.replace_action(compiled_action)
            step = step.filter(can_take(compiled_action, step))
            if step.size:
                self.execute_action(compiled_action, step)

    def execute_action(self, compiled_action: CompiledAction, context: ActionContext) -> Mask:
        """Execute the affordable `compiled_action`, and return its success mask.

        Where it has no target, nothing is spent.
        """
        action, original = compiled_action.action, context
        # A rider's damage may have no type of its own.
        default_damage_type = (
            next(iter(context.compiled_action.damage.means))
            if context.compiled_action and context.compiled_action.damage
            else ""
        )
        if context.compiled_action is not compiled_action:
            context = context.replace_action(compiled_action)
            if action.drains and not compiled_action.damage:
                context.facts = original.facts
        is_targeted = compiled_action.affects_target or isinstance(action.delivery, Save)
        targets = self._select_targets(compiled_action, context) if is_targeted else [context]
        if not targets or not targets[0].size:
            return NEVER
        context = targets[0]
        spend_costs(compiled_action, context)
        if (
            original.compiled_action is compiled_action
            or not original.compiled_action
            or original.compiled_action.action.name != action.name
        ):
            context.record_event(
                "uses", action.name, slot=action.slot, is_attack=bool(compiled_action.attack_bonus)
            )
        if action.spell_level and not action.response:
            context = self._cast_spell(context, action.spell_level)
        if action.probability < 1 and not action.response:
            context = context.filter(
                self._state.random_source.sample_bernoulli(action.probability, context.size)
            )
        if context.size < targets[0].size:
            targets = [target.filter(_is_in_subset(target, context)) for target in targets]
        succeeded = context
        if is_targeted and context.size:
            succeeded = self._resolve_on_targets(targets, compiled_action, default_damage_type)
            for _ in range(action.times - 1):
                next_targets = self._select_targets(
                    compiled_action, context.replace_action(compiled_action).filter(context.can_act())
                )
                if next_targets and next_targets[0].size:
                    self._resolve_on_targets(next_targets, compiled_action, default_damage_type)
        for effect in compiled_action.effects_on_self:
            apply_effect_with_lethality(
                effect, context.replace_other(context.actor).filter(context.can_act())
            )
        if action.does and context.size:
            if action.response and action.target is TargetKind.OTHER:
                self._state.engaged_foe[context.actor] = np.where(
                    self._state.side_by_row[context.rows]
                    != self._state.side_by_row[context.swap_creatures().rows],
                    context.other,
                    self._state.engaged_foe[context.actor],
                )
            self.execute_plan(action.does, compiled_action.group, context.filter(context.can_act()))
        if not action.response or succeeded.size == original.size:
            return ALWAYS
        return _is_in_subset(original, succeeded)

    def _cast_spell(self, context: ActionContext, level: int) -> ActionContext:
        """Fire the responses to a spell of `level`, and return the subset in which it is not countered."""
        if has_trigger(context, Event.CASTS, AT_ROLL):
            is_uncountered = np.ones(context.size, bool)
            for counter, attempts in iter_responses(Event.CASTS, AT_ROLL, context, lambda _: is_uncountered):
                indices = attempts[self._roll_counter_check(counter, level, len(attempts))]
                is_uncountered[indices] = False
                context.select_indices(indices).record_event("is countered")
            context = context.filter(is_uncountered)
        dispatch_event(Event.CASTS, context)
        return context

    def _roll_counter_check(self, counter: CompiledAction, level: int, count: int) -> Bools:
        """Return which of `count` uses of `counter` stop a spell of `level`.

        One with an `add` needs d20 plus that to reach 10 plus `level`, unless it is cast at least as high.
        """
        if counter.amount is None or level <= counter.action.spell_level:
            return np.ones(count, bool)
        random_source = self._state.random_source
        return (
            random_source.roll_d20(count, NEVER, NEVER) + counter.amount.sample_total(random_source, count)
            >= 10 + level
        )

    def _select_targets(self, compiled_action: CompiledAction, context: ActionContext) -> list[ActionContext]:
        """Return a context for the first target in each fight, another for the second, and so on."""
        state, action = self._state, compiled_action.action
        if not context.size:
            return []
        if action.target is TargetKind.SELF:
            return [context.replace_other(context.actor)]
        if action.target in (TargetKind.OTHER, TargetKind.SOURCE):
            allowed: Mask = state.life_status[context.other] != DEAD
            if compiled_action.immunity_bits is not None:
                allowed = intersect_masks(
                    allowed,
                    compiled_action.immunity_bits[context.other] & get_member_bits(compiled_action, context)
                    == 0,
                )
            return [context.filter(allowed)]
        if action.target is TargetKind.ENEMY and not compiled_action.scores_all_targets:
            return [self._targeting.select_attack_target(compiled_action, context)]
        candidates, allowed, scores = self.create_scorer(compiled_action.group, context).score_targets(
            compiled_action
        )
        if action.area_target_count and action.target is TargetKind.ENEMY:
            return select_area_targets(
                candidates, allowed if compiled_action.damage else scores > 0, compiled_action.target_count
            )
        if action.target is TargetKind.ENEMY:
            # An attack prefers the engaged foe, if that is a valid target.
            is_foe = candidates.other == state.engaged_foe[context.actor]
            scores = (scores + 0.001 * allowed) * (1 + is_foe * (100 if compiled_action.damage else 0.01))
        return select_best_targets(candidates, scores, compiled_action.target_count)

    def _resolve_on_targets(
        self, targets: list[ActionContext], compiled_action: CompiledAction, default_damage_type: str
    ) -> ActionContext:
        """Resolve the action on `targets`, and return the subset of the first in which it succeeded."""
        succeeded = first = targets[0]
        rolled: dict[str, Ints] = {}
        if compiled_action.damage and not compiled_action.attack_bonus:
            drawn = compiled_action.damage.sample_by_type(self._state.random_source, first.size)
            rolled = {name or default_damage_type: amounts for name, amounts in drawn.items()}
            for bonus_indices, bonus in iter_damage_bonuses(first, is_attack=False):
                add_damage(rolled, bonus.items(), bonus_indices)
        if len(targets) > 1 and compiled_action.is_simultaneous and self._state.events is None:
            self._resolve_simultaneously(targets, compiled_action, rolled)
            return succeeded
        for target in targets:
            if target.size:
                indices = (
                    slice(None) if target.size == first.size else first.fights.searchsorted(target.fights)
                )
                succeeds = resolve_action(
                    compiled_action, target, {name: amounts[indices] for name, amounts in rolled.items()}
                )
                if target is first and compiled_action.action.response:
                    # A save by the user itself counts as a success when it is passed.
                    is_own_save = (
                        isinstance(compiled_action.action.delivery, Save)
                        and compiled_action.action.target is TargetKind.SELF
                    )
                    succeeded = first.filter(~succeeds if is_own_save else succeeds)
        return succeeded

    def _resolve_simultaneously(
        self, targets: list[ActionContext], compiled_action: CompiledAction, rolled: dict[str, Ints]
    ) -> None:
        """Resolve the action on all `targets` in one context, which is much faster than one at a time."""
        state, first = self._state, targets[0]
        fights = np.concatenate([target.fights for target in targets])
        index_by_fight = np.empty(state.fight_count, np.int64)
        index_by_fight[first.fights] = np.arange(first.size)
        indices, others = index_by_fight[fights], np.concatenate([target.other for target in targets])
        facts = {name: fact[indices] for name, fact in first.facts.items()}
        combined = ActionContext(
            state,
            fights,
            first.actor[indices],
            others,
            compiled_action,
            facts,
            first.save_labels,
            first.depth,
        )
        state.is_simultaneous = True
        resolve_action(
            compiled_action, combined, {name: amounts[indices] for name, amounts in rolled.items()}
        )
        state.is_simultaneous = False


def _is_in_subset(context: ActionContext, subset: ActionContext) -> Mask:
    is_in_subset = np.zeros(context.state.fight_count, bool)
    is_in_subset[subset.fights] = True
    return is_in_subset[context.fights]
