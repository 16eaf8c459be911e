"""The optimal assignment of shots to targets, when each shot is chosen after the previous result.

Solved by backward induction. A state is the remaining shots, the stacked justice bonuses and every target's
hit points. For one set of remaining shots, the other components index one array, which holds the probability
of each number of kills and the expected shots still to be fired. Only reachable hit point values are stored.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.clamping import clamp_probabilities
from oddsmith.engine.shots.volley import HitDamage, Shot, Volley

MAX_STATES = 2_000_000
_ACTION_COST = 70_000
_ELEMENT_COST = 7
_TOLERANCE = 1e-12
# Nonzero probabilities are raised to this floor, so that they never underflow to zero.
_PROBABILITY_FLOOR = 1e-150


class AimedShot(NamedTuple):
    """A shot and the index of its target."""

    shot: Shot
    target: int


class FiringState(NamedTuple):
    """The remaining shots, the number of stacked justice bonuses, and each target's hit points."""

    # The number of remaining shots of each kind.
    remaining: tuple[int, ...]
    stack_count: int
    hp: tuple[int, ...]


class ShotOutcome(NamedTuple):
    """One result of a shot, with its probability and the next state."""

    probability: float
    hit: bool
    state: FiringState


class FiringPlan:
    """The optimal shot in every state.

    It maximizes the probability of killing all targets and then the mean kills, or the reverse without
    `prefers_all_kills`. Remaining ties go to the fewest shots.
    """

    def __init__(
        self, volley: Volley, weapons: Sequence[HitDamage], hp: Sequence[int], prefers_all_kills: bool
    ) -> None:
        self._volley, self._weapons, self._prefers_all_kills = volley, weapons, prefers_all_kills
        counts = Counter(volley.shots)
        self._kinds = sorted(counts, reverse=True)
        self.initial_state = FiringState(
            tuple(counts[shot] for shot in self._kinds), volley.stack_count, tuple(hp)
        )
        self._hp_levels = [self._find_reachable_hp(target_hp) for target_hp in hp]
        self._charge_budget()
        self._transitions = [
            [[_build_hp_transition(levels, damage) for damage in weapon] for weapon in weapons]
            for levels in self._hp_levels
        ]
        self._actions: dict[tuple[int, ...], NDArray[np.int16]] = {}
        statistics = np.array([figure[self._get_array_index(self.initial_state)] for figure in self._solve()])
        possible = statistics[:-1] > 0
        # The probabilities of exactly 0, 1, 2... kills.
        self.kill_probabilities = clamp_probabilities(
            statistics[:-1], possible=possible, certain=possible & (possible.sum() == 1)
        )
        self.shots_spent = float(statistics[-1])

    def get_best_shot(self, state: FiringState) -> AimedShot | None:
        """Return the optimal shot in `state`, or None if no shot or no target remains."""
        if not any(state.remaining) or not any(state.hp):
            return None
        kind, target = divmod(
            int(self._actions[state.remaining][self._get_array_index(state)]), len(state.hp)
        )
        return AimedShot(self._kinds[kind], target)

    def iter_outcomes(self, state: FiringState, action: AimedShot) -> Iterator[ShotOutcome]:
        """Yield the results of `action` in `state`: a miss, then hits in ascending order of damage."""
        remaining = _remove_shot(state.remaining, self._kinds.index(action.shot))
        odds, stack_count = self._volley.odds[action.shot], state.stack_count
        if odds.miss[stack_count]:
            yield ShotOutcome(
                odds.miss[stack_count],
                False,
                FiringState(remaining, int(odds.stacks_after_miss[stack_count]), state.hp),
            )
        normal, critical = self._transitions[action.target][action.shot.weapon]
        level = self._get_array_index(state)[1 + action.target]
        probabilities = (
            odds.normal[stack_count] * normal[level] + odds.critical[stack_count] * critical[level]
        )
        for index in np.flatnonzero(probabilities)[::-1]:
            hp = list(state.hp)
            hp[action.target] = int(self._hp_levels[action.target][index])
            yield ShotOutcome(probabilities[index], True, FiringState(remaining, 0, tuple(hp)))

    def iter_likeliest_shots(self) -> Iterator[AimedShot]:
        """Yield the shots on the likeliest path, choosing first hit or miss and then the damage."""
        state = self.initial_state
        while action := self.get_best_shot(state):
            yield action
            outcomes = list(self.iter_outcomes(state, action))
            is_hit_likelier = sum(outcome.probability for outcome in outcomes if outcome.hit) >= 0.5
            state = max(
                outcomes, key=lambda outcome: (outcome.hit == is_hit_likelier, outcome.probability)
            ).state

    def _get_array_index(self, state: FiringState) -> tuple[int, ...]:
        indices = (int(levels.searchsorted(hp)) for levels, hp in zip(self._hp_levels, state.hp, strict=True))
        return state.stack_count, *indices

    def _find_reachable_hp(self, hp: int) -> Ints:
        amounts = np.zeros(max(len(damage) for weapon in self._weapons for damage in weapon))
        amounts[0] = 1
        for weapon in self._weapons:
            for damage in weapon:
                amounts[: len(damage)] += damage > 0
        dealt: Bools = np.ones(1, dtype=np.bool_)
        for _ in range(min(len(self._volley.shots), hp)):
            self._volley.budget.spend(10_000 + 0.3 * len(dealt) * len(amounts))
            dealt = np.convolve(dealt, amounts)[:hp] > 0
        return np.append(0, hp - np.flatnonzero(dealt)[::-1])

    def _charge_budget(self) -> None:
        sizes = [len(levels) for levels in self._hp_levels]
        element_count = (len(sizes) + 2) * self._volley.depth * math.prod(sizes)
        transition_count = 2 * len(self._weapons) * sum(size**2 for size in sizes)
        check_limit(max(element_count, transition_count), MAX_STATES, "combinations of hit points")
        subset_count = math.prod(count + 1 for count in self.initial_state.remaining)
        check_limit(subset_count, MAX_STATES, "combinations of shots")
        action_count = (
            subset_count * sum(count / (count + 1) for count in self.initial_state.remaining) * len(sizes)
        )
        self._volley.budget.spend(
            action_count * (_ACTION_COST + element_count * (_ELEMENT_COST + 0.05 * max(sizes)))
        )

    def _solve(self) -> Floats:
        shape = (self._volley.depth, *map(len, self._hp_levels))
        target_count = len(self._hp_levels)
        kill_counts = (np.indices(shape)[1:] == 0).sum(axis=0)
        terminal_values = np.array(
            [*(kill_counts == kills for kills in range(target_count + 1)), np.zeros(shape)]
        )
        layers: list[list[tuple[int, ...]]] = [[] for _ in range(len(self._volley.shots) + 1)]
        for remaining in product(*(range(count + 1) for count in self.initial_state.remaining)):
            layers[sum(remaining)].append(remaining)
        values = {layers[0][0]: terminal_values}
        for layer in layers[1:]:
            values = {
                remaining: self._optimize_actions(remaining, values, terminal_values) for remaining in layer
            }
        return values[self.initial_state.remaining]

    def _optimize_actions(
        self, remaining: tuple[int, ...], next_values: dict[tuple[int, ...], Floats], terminal_values: Floats
    ) -> Floats:
        best = terminal_values.copy()
        scores = np.full((3, *best.shape[1:]), -np.inf)
        actions = self._actions[remaining] = np.zeros(best.shape[1:], dtype=np.int16)
        for kind in np.flatnonzero(remaining).tolist():
            for target, statistics in enumerate(
                self._iter_action_values(self._kinds[kind], next_values[_remove_shot(remaining, kind)])
            ):
                score = self._compute_scores(statistics)
                better = _is_lexicographically_greater(score, scores)
                # A dead target cannot be selected.
                better[(slice(None),) * (1 + target) + (0,)] = False
                np.copyto(best, statistics, where=better)
                np.copyto(scores, score, where=better)
                actions[better] = kind * len(self._hp_levels) + target
        best[(best > 0) & (best < _PROBABILITY_FLOOR)] = _PROBABILITY_FLOOR
        return best

    def _iter_action_values(self, shot: Shot, next_values: Floats) -> Iterator[Floats]:
        """Yield the value array of firing `shot` at each target."""
        odds = self._volley.odds[shot]
        stack_shape = (-1,) + (1,) * len(self._hp_levels)
        missed = next_values[:, odds.stacks_after_miss] * odds.miss.reshape(stack_shape)
        missed[-1] += 1
        for target, transitions in enumerate(self._transitions):
            statistics = missed
            for probabilities, transition in zip(
                (odds.normal, odds.critical), transitions[shot.weapon], strict=True
            ):
                if probabilities.any():
                    hit = np.moveaxis(
                        np.tensordot(transition, next_values[:, :1], (1, 2 + target)), 0, 2 + target
                    )
                    statistics = statistics + hit * probabilities.reshape(stack_shape)
            yield statistics

    def _compute_scores(self, statistics: Floats) -> Floats:
        kills = (np.arange(len(statistics) - 1.0) @ statistics[:-1].reshape(len(statistics) - 1, -1)).reshape(
            statistics.shape[1:]
        )
        objectives = (statistics[-2], kills) if self._prefers_all_kills else (kills, statistics[-2])
        return np.array([*objectives, -statistics[-1]])


def _is_lexicographically_greater(scores: Floats, other_scores: Floats) -> Bools:
    """Return where `scores` exceed `other_scores`, by the first score that differs beyond tolerance."""
    difference, tolerance = scores - other_scores, _TOLERANCE * np.abs(scores)
    above, not_below = difference > tolerance, difference >= -tolerance
    is_greater: Bools = above[0] | (not_below[0] & (above[1] | (not_below[1] & above[2])))
    return is_greater


def _remove_shot(remaining: tuple[int, ...], kind: int) -> tuple[int, ...]:
    return (*remaining[:kind], remaining[kind] - 1, *remaining[kind + 1 :])


def _build_hp_transition(levels: Ints, damage: Floats) -> Floats:
    """Return the matrix of probabilities that a hit with `damage` moves between the hit point `levels`."""
    padded = np.append(damage, 0.0)
    needed = levels[:, None] - levels
    probabilities: Floats = np.where(needed >= 0, padded[needed.clip(0, len(damage))], 0.0)
    probabilities[:, 0] = padded[::-1].cumsum()[::-1][levels.clip(0, len(damage))]
    return probabilities
