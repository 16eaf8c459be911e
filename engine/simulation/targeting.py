"""Target selection and reach.

Each side has a front and a back line. Melee reaches the back line only when the front is down or outnumbered,
or the attacker flies or has a long reach.
"""

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Floats32, Ints
from oddsmith.engine.rules.enums import Ending, Restriction, Stat, State, TargetKind
from oddsmith.engine.rules.predicates import PredicateKind, iter_predicates
from oddsmith.engine.simulation.action_estimates import ActionEstimator
from oddsmith.engine.simulation.compiled import CompiledAction, CompiledGroup
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, intersect_masks, is_any_set, merge_masks
from oddsmith.engine.simulation.modifiers import evaluate_guard_mask, get_source_cells, has_modifier
from oddsmith.engine.simulation.positions import LONG_REACH
from oddsmith.engine.simulation.sampling import TABLE_SIZE
from oddsmith.engine.simulation.state import DEAD, ActionContext, SimulationState

# Added to the rank of a foe that is attacked only when there is no other; and above every rank.
_LOW_PRIORITY_PENALTY, _RANK_UPPER_BOUND = 1 << 40, 1 << 50
_ROW_BITS = 10
_ROW_MASK = (1 << _ROW_BITS) - 1


class TargetSelector:
    """Selects the foe that each creature engages, and determines the valid targets of actions."""

    def __init__(self, state: SimulationState, estimator: ActionEstimator, monsters_focus: Bools) -> None:
        """`monsters_focus` says for each fight whether monsters target the weakest foe."""
        self._state, self._monsters_focus = state, monsters_focus
        rules = state.rules
        self._is_party = [bool(state.is_character[rows].any()) for rows in state.side_rows]
        self._has_back_line = [not state.in_front[rows].all() for rows in state.side_rows]
        self._charming_bits = rules.get_modifier_bits(Stat.CANNOT, Restriction.HARM_SOURCE)
        self._swallowing_bits = rules.get_modifier_bits(Stat.STATE, State.INSIDE)
        # A creature avoids a foe that damage would wake, or that is controlled.
        self._avoided_bits = state.incapacitating_bits & rules.ended_by[
            Ending.DAMAGED
        ] | rules.get_modifier_bits(Stat.STATE, State.CONTROLLED)
        # A creature prefers the foe that has grappled or swallowed it.
        self._holding_bits = self._swallowing_bits | rules.bits_by_name.get("grappled", 0)
        # By group: the foes that it cannot damage; those whose regeneration it stops; each foe's inverse
        # threat.
        self._invulnerable_foes: dict[CompiledGroup, Mask] = {}
        self._stops_regeneration, self._inverse_threat = {}, {}
        for group in rules.groups:
            estimates = [
                estimator.estimate_action(compiled_action)
                for compiled_action in group.actions
                if compiled_action.action.target is TargetKind.ENEMY
            ]
            zeros = np.zeros(state.creature_count)
            max_damage = np.max([zeros, *(estimate.damage for estimate in estimates)], axis=0)
            is_invulnerable = max_damage[state.side_rows[1 - group.side], None] <= 0
            self._invulnerable_foes[group] = is_invulnerable if is_invulnerable.any() else NEVER
            self._stops_regeneration[group] = (
                sum(
                    (
                        estimate.regeneration_denied
                        for estimate in estimates
                        if estimate.regeneration_denied is not None
                    ),
                    zeros,
                )
                > 0
            )
            threat = estimator.threat_by_row + 1
            self._inverse_threat[group] = (16 * threat.max() / threat).astype(np.int64)
        self._has_reviving_group = any(group.creature.regeneration.revives for group in rules.groups)

    def update_engaged_foe(
        self, group: CompiledGroup, context: ActionContext, is_new_turn: bool = False
    ) -> ActionContext:
        """Return `context` with `other` set to each actor's engaged foe, or to the actor if there is none.

        A creature that focuses fire selects again on each turn. Any other keeps its foe for as long as it
        can.
        """
        state = self._state
        foes = state.engaged_foe[context.actor]
        needs_selection: Mask = ALWAYS
        if not (is_new_turn and self._is_party[group.side]):
            needs_selection = ~state.is_targetable[foes] | (foes == context.actor)
            if is_new_turn:
                needs_selection |= self._monsters_focus[context.fights]
                if self._charming_bits or self._holding_bits:
                    needs_selection = merge_masks(
                        needs_selection, context.held.has_any(self._charming_bits | self._holding_bits)
                    )
            if self._avoided_bits & state.held.ever_set:
                needs_selection = merge_masks(
                    needs_selection, state.held.read(foes).has_any(self._avoided_bits)
                )
            if self._has_reviving_group:
                needs_selection |= state.hit_points[foes] == 0
        if is_any_set(needs_selection):
            selecting = context.filter(needs_selection)
            chosen = self._select_foe(group, selecting, group.reaches_back)
            if state.rules.has_charges:
                has_moved = chosen != state.engaged_foe[selecting.actor]
                state.last_move_turn[selecting.actor[has_moved]] = state.turn[selecting.fights[has_moved]]
            state.engaged_foe[selecting.actor] = chosen
            foes = chosen if selecting is context else state.engaged_foe[context.actor]
        return context.replace_other(foes)

    def select_attack_target(self, compiled_action: CompiledAction, context: ActionContext) -> ActionContext:
        """Return `context` with the target of a plain attack, without the fights in which there is none."""
        group = compiled_action.group
        context = self.update_engaged_foe(group, context)
        if group.reaches_back and self._is_blocked_by_front_line(compiled_action):
            is_out_of_reach = ~self._state.in_front[context.other // self._state.fight_count]
            if is_any_set(is_out_of_reach):
                foes = context.other.copy()
                foes[is_out_of_reach] = self._select_foe(group, context.filter(is_out_of_reach), False)
                context = context.replace_other(foes)
        return context.filter(context.other != context.actor)

    def filter_valid_targets(
        self, compiled_action: CompiledAction, candidates: ActionContext, within_reach: Bools
    ) -> Bools:
        """Return which `candidates` are `within_reach` and valid targets of `compiled_action`."""
        state = self._state
        if any(
            predicate.kind is PredicateKind.HIT_POINTS_AT_MOST and not predicate.number
            for predicate in iter_predicates(compiled_action.target_guard)
        ):
            within_reach = state.life_status[candidates.other] != DEAD
        allowed = intersect_masks(within_reach, evaluate_guard_mask(compiled_action.target_guard, candidates))
        if compiled_action.immunity_bits is not None:
            allowed = intersect_masks(
                allowed,
                compiled_action.immunity_bits[candidates.other] & get_member_bits(compiled_action, candidates)
                == 0,
            )
        is_hold = any(
            predicate.kind is PredicateKind.HAS_MY
            for predicate in iter_predicates(compiled_action.target_guard)
        )
        if (
            compiled_action.action.target is TargetKind.ENEMY
            and compiled_action.target_count == 1
            and self._is_blocked_by_front_line(compiled_action)
            and not is_hold
        ):
            allowed = intersect_masks(allowed, self._find_melee_reachable(compiled_action.group, candidates))
        return allowed if isinstance(allowed, np.ndarray) else np.zeros_like(within_reach)

    def find_reachable_foes(self, foes: ActionContext) -> Bools:
        """Return which of the candidates in `foes` the actor can harm with any action."""
        is_reachable: Bools = self._state.is_targetable[foes.other]
        if self._charming_bits or self._swallowing_bits:
            for effect in self._state.rules.get_effects(
                foes.held.present & (self._charming_bits | self._swallowing_bits)
            ):
                is_source = foes.other == get_source_cells(effect, foes)
                if effect.bit & self._charming_bits:
                    is_reachable &= ~is_source
                else:
                    is_reachable &= is_source | ~foes.held.has_any(effect.bit)
        return is_reachable

    def _is_blocked_by_front_line(self, compiled_action: CompiledAction) -> bool:
        is_short = (
            "melee" in compiled_action.tags
            and compiled_action.action.reach < LONG_REACH
            and not compiled_action.group.creature.flies
        )
        return is_short and self._has_back_line[1 - compiled_action.group.side]

    def _find_melee_reachable(self, group: CompiledGroup, foes: ActionContext) -> Mask:
        state, side = self._state, 1 - group.side
        if not self._has_back_line[side]:
            return ALWAYS
        in_front = state.in_front[state.side_rows[side], None]
        defenders = state.front_counts[side][foes.fights]
        if state.hiding_bits:
            defenders = (state.is_targetable[foes.other] & in_front).sum(axis=0)
        is_open = (defenders == 0) | (state.front_counts[group.side][foes.fights] > defenders)
        is_reachable: Mask = in_front | merge_masks(is_open, has_modifier(foes, Stat.STATE, State.FLYING))
        return is_reachable

    def _select_foe(self, group: CompiledGroup, context: ActionContext, reaches_back: bool) -> Ints:
        """Return the foe cell that each actor selects.

        A party selects the fewest hit points per unit of threat. Monsters select the weakest, or one at
        random.
        """
        state = self._state
        rows = state.side_rows[1 - group.side]
        foes = context.expand_candidates(rows)
        is_reachable: Mask = self.find_reachable_foes(foes)
        if len(rows) == 1:
            return np.where(np.ravel(is_reachable), foes.other[0], context.actor)
        hit_points = state.hit_points[foes.other]
        if self._is_party[group.side]:
            ranks = hit_points * self._inverse_threat[group][rows, None]
        else:
            random_ranks = state.random_source.draw_indices(hit_points.size).reshape(hit_points.shape)
            ranks = random_ranks + hit_points * (TABLE_SIZE * self._monsters_focus[context.fights])
        is_low_priority: Mask = self._invulnerable_foes[group]
        if self._avoided_bits & state.held.ever_set:
            is_low_priority = merge_masks(
                is_low_priority, state.held.read(foes.other).has_any(self._avoided_bits)
            )
        if self._has_reviving_group:
            is_low_priority = merge_masks(
                is_low_priority, (hit_points == 0) & ~self._stops_regeneration[group][rows, None]
            )
        if is_low_priority is not NEVER:
            ranks += _LOW_PRIORITY_PENALTY * is_low_priority
        if not reaches_back:
            is_reachable = intersect_masks(is_reachable, self._find_melee_reachable(group, foes))
        # The row is packed into the lowest bits of a score, so that one pass finds the maximum and its row.
        ranks *= -1 << _ROW_BITS
        ranks += (_RANK_UPPER_BOUND << _ROW_BITS) + _ROW_MASK - rows[:, None]
        ranks *= is_reachable
        best = np.maximum.reduce(ranks)
        chosen = np.where(
            best, (_ROW_MASK - (best & _ROW_MASK)) * state.fight_count + context.fights, context.actor
        )
        for effect in state.rules.get_effects(
            self._holding_bits and self._holding_bits & context.held.present
        ):
            sources = get_source_cells(effect, context)
            chosen = np.where((sources >= 0) & state.is_targetable[sources], sources, chosen)
        return chosen


def get_member_bits(compiled_action: CompiledAction, context: ActionContext) -> Ints:
    """Return the bit that identifies each actor in `CompiledAction.immunity_bits`."""
    return 1 << context.rows % 63


def select_best_targets(candidates: ActionContext, scores: Floats32, count: int) -> list[ActionContext]:
    """Select up to `count` distinct `candidates` in each fight, those with the highest positive `scores`."""
    if len(scores) == 1:
        return [candidates.replace_other(candidates.other[0]).filter(scores[0] > 0)]
    targets = []
    columns = np.arange(candidates.size)
    for _ in range(min(count, len(scores))):
        indices = scores.argmax(axis=0) * candidates.size + columns
        target = candidates.replace_other(candidates.other.take(indices)).filter(scores.take(indices) > 0)
        if not target.size:
            break
        targets.append(target)
        scores.put(indices, 0)
    return targets


def select_area_targets(candidates: ActionContext, allowed: Bools, count: int) -> list[ActionContext]:
    """Select up to `count` adjacent `allowed` candidates in each fight, starting from a random one."""
    if len(allowed) == 1:
        return [candidates.replace_other(candidates.other[0]).filter(allowed[0])]
    sizes = allowed.sum(axis=0)
    cells = candidates.other.T.compress(allowed.T.ravel())
    starts = sizes.cumsum() - sizes
    offsets = candidates.state.random_source.draw_indices(len(sizes)) * sizes // TABLE_SIZE
    targets = []
    for rank in range(min(count, int(sizes.max()))):
        indices = offsets + rank
        indices -= sizes * (indices >= sizes)
        targets.append(
            candidates.replace_other(cells.take(starts + indices, mode="clip")).filter(sizes > rank)
        )
    return targets
