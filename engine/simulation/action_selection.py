"""Selection of a creature's action, bonus action and legendary actions."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from oddsmith.engine.probability.arrays import Floats, Floats32, Ints
from oddsmith.engine.rules.actions import LEGENDARY, Plan
from oddsmith.engine.rules.enums import Restriction, Stat, State, TargetKind
from oddsmith.engine.simulation.action_estimates import ActionEstimator, expand_plan
from oddsmith.engine.simulation.action_execution import ActionExecutor
from oddsmith.engine.simulation.action_resolution import resolve_action
from oddsmith.engine.simulation.action_scoring import ActionScorer
from oddsmith.engine.simulation.compiled import CompiledAction, CompiledGroup, TrackedEffect
from oddsmith.engine.simulation.effects import remove_effect
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, intersect_masks, merge_masks, subtract_mask
from oddsmith.engine.simulation.modifiers import has_modifier
from oddsmith.engine.simulation.state import ActionContext, SimulationState
from oddsmith.engine.simulation.targeting import TargetSelector, select_area_targets
from oddsmith.engine.simulation.triggers import can_take


class PlanOption(NamedTuple):
    """A plan that a creature can select, with the properties that selection depends on."""

    plan: Plan
    action_counts: Counter[CompiledAction]
    uses_slot: bool
    # Whether it is always available and damages the engaged foe.
    is_at_will: bool

    @property
    def needs_reevaluation(self) -> bool:
        """Whether a bonus action can make it redundant or impossible: it heals, or needs concentration."""
        return any(
            compiled_action.only_heals or compiled_action.action.concentration
            for compiled_action in self.action_counts
        )


def _build_plan_option(plan: Plan, group: CompiledGroup) -> PlanOption:
    compiled_actions = [group.actions[index] for index in plan]
    return PlanOption(
        plan,
        Counter(compiled_actions),
        any(compiled_action.action.slot for compiled_action in compiled_actions),
        any(map(_is_at_will_attack, compiled_actions)),
    )


def _partition_supportive(
    options: Sequence[PlanOption], group: CompiledGroup
) -> tuple[list[PlanOption], list[PlanOption]]:
    """Partition `options` into the purely supportive ones and the rest."""

    def is_supportive(option: PlanOption) -> bool:
        """Return whether `option` neither damages an enemy nor grants an extra action."""
        return not any(
            compiled_action.action.extra_action
            or (compiled_action.action.target is TargetKind.ENEMY and compiled_action.damage)
            for compiled_action in expand_plan(option.plan, group)
        )

    return [option for option in options if is_supportive(option)], [
        option for option in options if not is_supportive(option)
    ]


def _remove_dominated_plans(
    plans: Sequence[Plan], group: CompiledGroup, state: SimulationState, estimator: ActionEstimator
) -> list[PlanOption]:
    """Return options for `plans`, without plain attacks that an at-will plan equals or beats on every foe."""
    foes = state.side_rows[1 - group.side]

    def sum_estimates(compiled_actions: list[CompiledAction]) -> Floats:
        """Return the summed estimates of `compiled_actions`, with a column for each foe."""
        total = np.zeros((4, len(foes)))
        for compiled_action in compiled_actions:
            estimate = estimator.estimate_action(compiled_action)
            regeneration_denied = (
                np.zeros(state.creature_count)
                if estimate.regeneration_denied is None
                else estimate.regeneration_denied
            )
            components = (
                estimate.damage * compiled_action.action.times,
                estimate.short_term,
                estimate.per_round,
                regeneration_denied,
            )
            total += np.array(components)[:, foes]
        return total

    def is_out_of_position(plan: Plan) -> bool:
        """Return whether `plan` has a melee action from the back line, or a ranged one from the front."""
        return any(("melee" in group.actions[index].tags) != group.in_front for index in plan)

    steps = {plan: expand_plan(plan, group) for plan in plans}
    upper_bounds = {plan: sum_estimates(compiled_actions) for plan, compiled_actions in steps.items()}
    kept: list[Plan] = []
    lower_bounds: list[Floats] = []
    for plan in sorted(
        steps, key=lambda plan: (-round(upper_bounds[plan].sum(), 3), is_out_of_position(plan))
    ):
        is_plain = all(
            compiled_action.action.target is TargetKind.ENEMY
            and compiled_action.target_count == 1
            and not compiled_action.effects_on_self
            and not compiled_action.action.eager
            for compiled_action in steps[plan]
        )
        is_futile = not upper_bounds[plan].any() and all(
            compiled_action.target_guard and compiled_action.action.target is TargetKind.ENEMY
            for compiled_action in steps[plan]
        )
        if not is_futile and not (
            is_plain and any((lower_bound >= upper_bounds[plan] - 1e-4).all() for lower_bound in lower_bounds)
        ):
            kept.append(plan)
            at_will_steps = [index for index in plan if _is_at_will_attack(group.actions[index])]
            if at_will_steps:
                lower_bounds.append(sum_estimates([group.actions[index] for index in at_will_steps]))
    return [_build_plan_option(plan, group) for plan in kept]


def _is_at_will_attack(compiled_action: CompiledAction) -> bool:
    is_limited = (
        compiled_action.costs
        or compiled_action.guard
        or compiled_action.last_use_turns
        or compiled_action.action.concentration
    )
    return (
        bool(compiled_action.damage)
        and compiled_action.action.target is TargetKind.ENEMY
        and not (is_limited or compiled_action.scores_all_targets)
    )


_NO_CHOICE = -1
# The expected rounds of benefit from an escape, and the minimum probability that justifies an action.
_ESCAPE_BENEFIT_ROUNDS, _MIN_ESCAPE_PROBABILITY = 1.5, 0.25


class ActionSelector:
    """Selects and executes the actions of one group's members."""

    def __init__(
        self,
        group: CompiledGroup,
        state: SimulationState,
        estimator: ActionEstimator,
        targeting: TargetSelector,
        executor: ActionExecutor,
    ) -> None:
        self._group, self._state = group, state
        self._estimator, self._targeting, self._executor = estimator, targeting, executor
        creature = group.creature
        build_options = partial(_remove_dominated_plans, group=group, state=state, estimator=estimator)
        self._action_options, self.legendary_options = (
            build_options(creature.turns),
            build_options(creature.legendary),
        )
        self._non_spell_options = build_options(
            [
                plan
                for plan in creature.turns
                if all("spell" not in group.actions[index].tags for index in plan)
            ]
        )
        # Supportive options come before the action, and offensive ones after it.
        self._early_bonus, self._late_bonus = _partition_supportive(build_options(creature.bonus), group)
        self._early_free, self._late_free = _partition_supportive(
            [_build_plan_option(plan, group) for plan in creature.free], group
        )
        self._has_slot_conflict = all(
            any(option.uses_slot for option in candidates)
            for candidates in (self._early_bonus, self._action_options)
        )
        # The effects that it spends its action to escape from, and its bonus to that check.
        self._escape_bonus = (max(creature.scores["str"], creature.scores["dex"]) - 10) // 2
        at_will_plans = (option.plan for option in self._action_options if option.is_at_will)
        self._default_attacks = [
            compiled_action
            for compiled_action in expand_plan(next(at_will_plans, ()), group)
            if compiled_action.attack_bonus and not compiled_action.costs
        ]
        self._escapable_bits = sum(
            effect.bit
            for effect in state.rules.effects
            if (probability := self._estimate_escape_probability(effect)) >= _MIN_ESCAPE_PROBABILITY
            and probability * -estimator.estimate_effect_value(effect, group) * _ESCAPE_BENEFIT_ROUNDS
            > estimator.threat[group]
        )

    def take_turn(self, context: ActionContext) -> None:
        """Select and execute the actions of a turn for the actors of `context`, which must be able to act."""
        if (controlled := has_modifier(context, Stat.STATE, State.CONTROLLED)) is not NEVER:
            self._attack_allies(context.filter(controlled))
            context = context.filter(~controlled)
        if not context.size:
            return
        context = self._targeting.update_engaged_foe(self._group, context, is_new_turn=True)
        bonus_action = self._state.rules.bonus_action
        if (
            cannot_use_bonus := merge_masks(
                *(has_modifier(context, Stat.CANNOT, word) for word in (Restriction.BONUS, Restriction.BOTH))
            )
        ) is not NEVER:
            bonus_action.spent[context.filter(cannot_use_bonus).actor] = 1
        for option in self._early_free:
            self._execute_best_option([option], context)
        has_action = ~merge_masks(
            has_modifier(context, Stat.CANNOT, Restriction.ACTION), self._try_escape(context)
        )
        scorer = self._executor.create_scorer(self._group, context)
        if self._early_bonus:
            choices = self._take_bonus_and_select_action(context, scorer)
        else:
            choices = self._select_option(self._action_options, context, scorer)
        self._execute_choices(
            self._action_options,
            choices if has_action is ALWAYS else np.where(has_action, choices, _NO_CHOICE),
            context,
        )
        for option in self._late_free:
            first = self._group.actions[option.plan[0]]
            taken = self._execute_best_option(
                [option],
                self._filter_able_to_fight(context.filter(can_take(first, context.replace_action(first)))),
            )
            if any(compiled_action.action.extra_action for compiled_action in option.action_counts):
                self._execute_best_option(self._non_spell_options, self._filter_able_to_fight(taken))
        if self._late_bonus:
            bonus_context = self._filter_able_to_fight(context.filter(bonus_action.spent[context.actor] == 0))
            if bonus_context.size:
                scorer = self._executor.create_scorer(self._group, bonus_context)
                self._take_bonus(
                    self._late_bonus,
                    self._select_option(self._late_bonus, bonus_context, scorer),
                    bonus_context,
                )

    def take_legendary_action(self, context: ActionContext) -> None:
        """Select and execute one legendary action where the actor of `context` has a use left."""
        uses = self._group.resources[LEGENDARY]
        context = self._filter_able_to_fight(context.filter(uses.spent[context.actor] < uses.spending_limit))
        if not context.size:
            return
        spent_before = uses.spent[context.actor]
        choices = self._select_option(
            self.legendary_options, context, self._executor.create_scorer(self._group, context)
        )
        context.filter(choices != _NO_CHOICE).record_event("legendary")
        self._execute_choices(self.legendary_options, choices, context)
        # An action that costs several uses has already been charged.
        uses.spent[context.actor] = np.maximum(
            uses.spent[context.actor], spent_before + (choices != _NO_CHOICE)
        )

    def _take_bonus_and_select_action(self, context: ActionContext, scorer: ActionScorer) -> Ints:
        """Take a supportive bonus action and select the action. Only one of the two may spend a slot."""
        if self._has_slot_conflict:
            (with_slot, slot_score), (without_slot, no_slot_score) = (
                self._find_best_option(self._action_options, context, scorer, uses_slot)
                for uses_slot in (True, False)
            )
            loss = np.maximum(slot_score - no_slot_score, 0)
            bonus = self._find_best_option(self._early_bonus, context, scorer, slot_price=loss)[0]
            uses_slot = np.array([*(option.uses_slot for option in self._early_bonus), False])[bonus]
            choices = np.where(uses_slot | (loss == 0), without_slot, with_slot)
        else:
            bonus, choices = (
                self._select_option(options, context, scorer)
                for options in (self._early_bonus, self._action_options)
            )
        self._take_bonus(self._early_bonus, bonus, context)
        needs_reevaluation = np.array(
            [*(option.needs_reevaluation for option in self._action_options), False]
        )[choices]
        if len(indices := (needs_reevaluation & (bonus != _NO_CHOICE)).nonzero()[0]):
            subset = context.select_indices(indices)
            choices[indices] = self._select_option(
                self._action_options, subset, self._executor.create_scorer(self._group, subset)
            )
        return choices

    def _take_bonus(self, options: Sequence[PlanOption], choices: Ints, context: ActionContext) -> None:
        if options:
            spent = self._state.rules.bonus_action.spent
            choices[spent[context.actor] > 0] = _NO_CHOICE
            spent[context.actor[choices != _NO_CHOICE]] = 1
            self._execute_choices(options, choices, context)

    def _execute_best_option(self, options: Sequence[PlanOption], context: ActionContext) -> ActionContext:
        """Execute the best of `options`, and return the subset of `context` in which one was selected."""
        if not context.size:
            return context
        choices = self._select_option(options, context, self._executor.create_scorer(self._group, context))
        self._execute_choices(options, choices, context)
        return context.filter(choices != _NO_CHOICE)

    def _select_option(
        self, options: Sequence[PlanOption], context: ActionContext, scorer: ActionScorer
    ) -> Ints:
        if not options or (len(options) == 1 and options[0].is_at_will):
            return np.zeros(context.size, np.int64) if options else np.full(context.size, _NO_CHOICE)
        return self._find_best_option(options, context, scorer)[0]

    def _find_best_option(
        self,
        options: Sequence[PlanOption],
        context: ActionContext,
        scorer: ActionScorer,
        uses_slot: bool | None = None,
        slot_price: Floats32 | None = None,
    ) -> tuple[Ints, Floats32]:
        """Return the index and score of the best of `options` in each fight. Ties go to the first."""
        choices = np.full(context.size, _NO_CHOICE)
        best_scores: Floats32 = np.zeros(context.size, np.float32)
        for index, option in enumerate(options):
            if uses_slot is not None and option.uses_slot != uses_slot:
                continue
            scores = [
                score if count == 1 or compiled_action.costs else score * count
                for compiled_action, count in option.action_counts.items()
                if (score := scorer.score_action(compiled_action)) is not None
            ]
            if scores:
                total = sum(scores[1:], scores[0])
                if option.uses_slot and slot_price is not None:
                    total = total - slot_price
                np.putmask(choices, total > best_scores, index)
                best_scores = np.maximum(best_scores, total)
        return choices, best_scores

    def _execute_choices(self, options: Sequence[PlanOption], choices: Ints, context: ActionContext) -> None:
        for index in [0] if len(options) == 1 else np.bincount(choices + 1)[1:].nonzero()[0].tolist():
            plan, chosen = options[index].plan, context.filter(choices == index)
            if not chosen.size:
                continue
            if (
                len(plan) > 1
                and (slowed := has_modifier(chosen, Stat.CANNOT, Restriction.MULTIATTACK)) is not NEVER
            ):
                self._executor.execute_plan(plan[:1], self._group, chosen.filter(slowed))
                chosen = chosen.filter(~slowed)
            self._executor.execute_plan(plan, self._group, chosen)

    def _filter_able_to_fight(self, context: ActionContext) -> ActionContext:
        if not context.size:
            return context
        has_foes = self._state.active_counts[1 - self._group.side][context.fights] > 0
        context = context.filter(intersect_masks(has_foes, context.can_act()))
        return self._targeting.update_engaged_foe(self._group, context) if context.size else context

    def _try_escape(self, context: ActionContext) -> Mask:
        """Attempt the escapes that justify an action, and return the mask of fights in which it was spent."""
        random_source = self._state.random_source
        has_attempted: Mask = NEVER
        for effect in self._state.rules.get_effects(
            self._escapable_bits and self._escapable_bits & context.held.present
        ):
            is_held = subtract_mask(context.held.has_any(effect.bit), has_attempted)
            held, has_attempted = context.filter(is_held), merge_masks(has_attempted, is_held)
            if effect.lasting.breaks:
                armor_class, hit_points = effect.lasting.breaks
                for compiled_action in self._default_attacks:
                    if compiled_action.attack_bonus and compiled_action.damage:
                        hits = (
                            random_source.roll_d20(held.size)
                            + compiled_action.attack_bonus.sample_total(random_source, held.size)
                            >= armor_class
                        )
                        effect.stacks[held.actor] += hits * compiled_action.damage.sample_total(
                            random_source, held.size
                        )
                is_free = effect.stacks[held.actor] >= hit_points
            else:
                is_free = random_source.roll_d20(held.size) + self._escape_bonus >= (
                    effect.lasting.escape_dc or 0
                )
            held.record_event("tries to escape", effect.lasting.trait.name, is_free=is_free)
            remove_effect(effect, self._state, held.actor[is_free], should_record=False)
        return has_attempted

    def _estimate_escape_probability(self, effect: TrackedEffect) -> float:
        """Estimate the probability that one action ends `effect`."""
        if effect.lasting.breaks:
            return min(self._estimator.threat[self._group] / effect.lasting.breaks[1], 0.9)
        dc = effect.lasting.escape_dc
        return 0.0 if dc is None else min(max((21 - dc + self._escape_bonus) / 20, 0), 1)

    def _attack_allies(self, context: ActionContext) -> None:
        """Make controlled creatures use their default attacks on their own side."""
        for compiled_action in self._default_attacks if context.size else ():
            allies = context.replace_action(compiled_action).expand_candidates(
                self._state.side_rows[self._group.side]
            )
            allowed = self._state.is_targetable[allies.other] & (allies.other != context.actor)
            for target in select_area_targets(allies, allowed, 1):
                resolve_action(compiled_action, target, {})
