"""Scores of actions and targets in the current state of each fight, in hit points."""

from functools import cached_property, partial

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Floats32, Ints
from oddsmith.engine.rules.enums import Ending, TargetKind
from oddsmith.engine.simulation.action_estimates import MAX_LOOKAHEAD_ROUNDS, SLOT_PRICE, ActionEstimator
from oddsmith.engine.simulation.compiled import CompiledAction, CompiledGroup, TrackedEffect
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, is_any_set, subtract_mask
from oddsmith.engine.simulation.state import DEAD, ActionContext, BitSnapshot
from oddsmith.engine.simulation.targeting import TargetSelector
from oddsmith.engine.simulation.triggers import can_take

# In hit points: the minimum gain that justifies spending a daily use.
_USE_PRICE = 1.0
# The score bonuses for reviving an ally or stopping a downed foe's regeneration, and for `eager` actions.
_URGENCY_BONUS, _EAGER_BONUS = 40.0, 1_000.0
# The fractions of maximum hit points at which a creature qualifies for a healing spell, and other healing.
_SPELL_HEALING_THRESHOLD, _HEALING_THRESHOLD = 0.25, 0.5


class Candidates:
    """The candidate targets of an action: one in each fight, or a row for each creature of a side."""

    def __init__(self, context: ActionContext, rows: Ints) -> None:
        self.context, self.rows = context, rows
        self.hit_points = context.state.hit_points[context.other].astype(np.float32)

    def has_any_effect(self, effects: list[TrackedEffect]) -> Mask:
        """Return which candidates already hold one of `effects`, or an equivalent effect."""
        state = self.context.state
        bits = 0
        for effect in effects:
            if not effect.stack_roll:
                bits |= state.rules.bits_by_name[effect.lasting.trait.name.lower()]
            if effect.bit & state.incapacitating_bits:
                bits |= state.incapacitating_bits
        return self.has_any_bit(bits)

    def has_any_bit(self, bits: int) -> Mask:
        """Return which candidates hold any of `bits`."""
        return self.held.has_any(bits) if bits & self.context.state.held.ever_set else NEVER

    @cached_property
    def regeneration_denial_value(self) -> Floats32:
        """The value of preventing one point of each candidate's regeneration, highest at 0 hit points."""
        regenerates = ~self.context.state.regeneration_stopped[self.context.other]
        value: Floats32 = (1 + np.float32(_URGENCY_BONUS - 1) * (self.hit_points == 0)) * regenerates
        return value

    @cached_property
    def is_living(self) -> Bools:
        """Whether each candidate is not dead."""
        living: Bools = self.context.state.life_status[self.context.other] != DEAD
        return living

    @cached_property
    def max_hit_points(self) -> Floats32:
        """The hit point maximum of each candidate."""
        maximum: Floats32 = self.context.state.max_hit_points[self.context.other].astype(np.float32)
        return maximum

    @cached_property
    def held(self) -> BitSnapshot:
        """The trait and effect bits of the candidates."""
        return self.context.state.held.read(self.context.other)


class ActionScorer:
    """Scores one group's actions at one moment. The context's `other` is each actor's engaged foe."""

    def __init__(
        self,
        group: CompiledGroup,
        context: ActionContext,
        estimator: ActionEstimator,
        targeting: TargetSelector,
    ) -> None:
        self._group, self._context, self._state = group, context, context.state
        self._estimator, self._targeting = estimator, targeting
        self._scores: dict[CompiledAction, Floats32 | None] = {}
        self._availability: dict[tuple[object, ...], Mask] = {}
        self._healing_targets: dict[float, tuple[Candidates, Ints]] = {}

    def score_action(self, compiled_action: CompiledAction) -> Floats32 | None:
        """Return the gain of `compiled_action` less its price in each fight, or None if it is unavailable."""
        if compiled_action not in self._scores:
            is_available = (
                NEVER if self._estimator.is_wasted(compiled_action) else self._can_take(compiled_action)
            )
            for cheaper in self._estimator.list_cheaper_castings(compiled_action):
                is_available = subtract_mask(is_available, self._can_take(cheaper))
            gain = self._compute_gain(compiled_action) if is_any_set(is_available) else None
            self._scores[compiled_action] = (
                gain if gain is None or is_available is ALWAYS else gain * is_available
            )
        return self._scores[compiled_action]

    def score_targets(self, compiled_action: CompiledAction) -> tuple[ActionContext, Bools, Floats32]:
        """Return the candidates for `compiled_action`, which of them are valid, and its score on each."""
        if compiled_action.action.target is TargetKind.ALLY:
            candidates, is_reachable = self._allies, self._allies.is_living
            scores = self._score_on_allies(compiled_action, candidates)
        else:
            candidates, is_reachable = self._foes, self._reachable_foes
            scores = self._score_on_foes(compiled_action, candidates)
        allowed = self._targeting.filter_valid_targets(compiled_action, candidates.context, is_reachable)
        self._state.cell_count += allowed.size
        return candidates.context, allowed, scores * allowed

    def _can_take(self, compiled_action: CompiledAction) -> Mask:
        """Return where `compiled_action` is available. Most spells of one level share a cached result."""
        if compiled_action.guard:
            return can_take(compiled_action, self._context.replace_action(compiled_action))
        key = (
            *compiled_action.costs,
            *map(id, compiled_action.last_use_turns),
            "spell" in compiled_action.tags,
            compiled_action.action.concentration,
        )
        if key not in self._availability:
            self._availability[key] = can_take(compiled_action, self._context)
        return self._availability[key]

    def _compute_gain(self, compiled_action: CompiledAction) -> Floats32 | None:
        action, context = compiled_action.action, self._context
        self._state.step_count += 1
        gain: Floats32
        if not compiled_action.affects_target:
            gain = np.zeros(context.size, np.float32)
        elif action.target is TargetKind.ALLY and compiled_action.only_heals:
            healing_targets, indices = self._find_healing_targets(
                _SPELL_HEALING_THRESHOLD if action.slot else _HEALING_THRESHOLD
            )
            if not len(indices):
                return None
            scores, gain = (
                self._score_on_allies(compiled_action, healing_targets),
                np.zeros(context.size, np.float32),
            )
            gain[indices] = scores.sum(axis=0) if compiled_action.target_count > 1 else scores.max(axis=0)
        elif action.target is TargetKind.SELF:
            gain = self._score_on_allies(compiled_action, self._actors)
        elif action.target is TargetKind.ENEMY and not compiled_action.scores_all_targets:
            gain = self._score_on_foes(compiled_action, self._engaged_foe) * (context.other != context.actor)
        else:
            _, allowed, scores = self.score_targets(compiled_action)
            if compiled_action.target_count == 1 or len(scores) == 1:
                gain = scores[0] if len(scores) == 1 else np.maximum.reduce(scores)
            else:
                target_counts = (allowed if action.area_target_count else scores > 0).sum(
                    axis=0, dtype=np.float32
                )
                gain = scores.sum(axis=0) * (
                    compiled_action.target_count / np.maximum(target_counts, compiled_action.target_count)
                )
        if action.times > 1:
            gain = gain * action.times
            if compiled_action.uses_rest_resource:
                gain = np.minimum(gain, self._foes_hit_points)
        if compiled_action.effects_on_self:
            estimate = self._estimator.estimate_action(compiled_action)
            self_value = estimate.self_short_term + estimate.self_per_round * (self._remaining_rounds - 0.5)
            gain = gain + self_value * ~self._actors.has_any_effect(compiled_action.effects_on_self)
        for index in action.does:
            if (step := self.score_action(self._group.actions[index])) is not None:
                gain = gain + step
        if action.extra_action:
            gain = gain + np.minimum(self._estimator.threat[self._group], self._foes_hit_points)
        if action.eager:
            return (gain + _EAGER_BONUS) * (gain > 0)
        return gain - (SLOT_PRICE * action.slot or _USE_PRICE) if compiled_action.uses_rest_resource else gain

    def _score_on_foes(self, compiled_action: CompiledAction, foes: Candidates) -> Floats32:
        estimate, rows = self._estimator.estimate_action(compiled_action), foes.rows
        scores: Floats32 = estimate.damage[rows]
        if compiled_action.uses_rest_resource:
            # Damage beyond a foe's hit points would waste the resource.
            scores = np.minimum(scores, foes.hit_points * estimate.reliability[rows])
        if estimate.has_effects:
            effects = estimate.short_term[rows] + estimate.per_round[rows] * self._remaining_rounds
            if any(Ending.DAMAGED in effect.until for effect in compiled_action.effects):
                effects = effects * self._undamaged_fraction
            scores = scores + effects * ~foes.has_any_effect(compiled_action.effects)
        if estimate.regeneration_denied is not None:
            scores = scores + estimate.regeneration_denied[rows] * foes.regeneration_denial_value
        # A foe that it cannot damage still scores above no target.
        return scores + 0.01 if compiled_action.damage and not compiled_action.uses_rest_resource else scores

    def _score_on_allies(self, compiled_action: CompiledAction, allies: Candidates) -> Floats32:
        state, action, cells = self._state, compiled_action.action, allies.context.other
        hit_points = allies.hit_points
        gain: Floats32 = np.zeros(hit_points.shape, np.float32)
        if compiled_action.heal or action.heals_from_pool:
            maximum = allies.max_hit_points
            is_low = hit_points <= maximum * (_SPELL_HEALING_THRESHOLD if action.slot else _HEALING_THRESHOLD)
            if is_any_set(is_low):
                healed = np.minimum(
                    compiled_action.heal.mean if compiled_action.heal else maximum / 2, maximum - hit_points
                )
                revival_value = _URGENCY_BONUS + self._estimator.threat_by_row[allies.rows]
                gain = healed / 2 * is_low + revival_value * (hit_points == 0)
                gain *= subtract_mask(allies.is_living, allies.has_any_bit(state.rules.no_healing_bits))
        if compiled_action.temporary_hit_points:
            lacks = (state.temporary_hit_points[cells] == 0) & (hit_points > 0)
            gain = gain + compiled_action.temporary_hit_points.mean / 2 * lacks
        if compiled_action.effects:
            estimate = self._estimator.estimate_action(compiled_action)
            effects = (
                estimate.short_term[allies.rows] + estimate.per_round[allies.rows] * self._remaining_rounds
            )
            if action.eager or action.response:
                effects = np.maximum(effects, 1)
            gain = gain + effects * ~allies.has_any_effect(compiled_action.effects) * (hit_points > 0)
        for name in sorted(action.cures):
            for effect in state.rules.get_effects(state.rules.cured_by.get(name, 0)):
                cure_values = -state.map_rows(partial(self._estimator.estimate_effect_value, effect))
                gain = gain + cure_values[allies.rows] * (effect.source[cells] > 0)
        return gain

    def _find_healing_targets(self, threshold: float) -> tuple[Candidates, Ints]:
        """Return the allies and indices of the fights where one has at most `threshold` of its hit points."""
        if threshold not in self._healing_targets:
            allies = self._allies
            is_low = (allies.hit_points <= allies.max_hit_points * threshold) & allies.is_living
            indices = np.flatnonzero(is_low.any(axis=0))
            self._healing_targets[threshold] = (
                Candidates(
                    self._context.select_indices(indices).expand_candidates(allies.rows[:, 0]), allies.rows
                ),
                indices,
            )
        return self._healing_targets[threshold]

    @cached_property
    def _engaged_foe(self) -> Candidates:
        return Candidates(self._context, self._context.other // self._state.fight_count)

    @cached_property
    def _actors(self) -> Candidates:
        return Candidates(self._context.replace_other(self._context.actor), self._context.rows)

    @cached_property
    def _foes(self) -> Candidates:
        rows = self._state.side_rows[1 - self._group.side]
        return Candidates(self._context.expand_candidates(rows), rows[:, None])

    @cached_property
    def _allies(self) -> Candidates:
        rows = self._state.side_rows[self._group.side]
        return Candidates(self._context.expand_candidates(rows), rows[:, None])

    @cached_property
    def _reachable_foes(self) -> Bools:
        return self._targeting.find_reachable_foes(self._foes.context)

    @cached_property
    def _foes_hit_points(self) -> Floats32:
        total: Floats32 = self._foes.hit_points.sum(axis=0)
        return total

    @cached_property
    def _remaining_rounds(self) -> Floats32:
        rounds = self._foes_hit_points / self._estimator.side_threat[self._group.side]
        return np.minimum(np.maximum(rounds + 0.5, 1), MAX_LOOKAHEAD_ROUNDS)

    @cached_property
    def _undamaged_fraction(self) -> Floats32:
        """The fraction of the fight for which a foe can expect not to be attacked; 0 for the last foe."""
        standing = self._state.active_counts[1 - self._group.side][self._context.fights]
        share: Floats32 = 1 - 1 / np.maximum(standing, 1).astype(np.float32)
        return share
