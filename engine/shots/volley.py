"""The distribution of hits and damage from a sequence of shots.

Under the justice rule, a missed shot displayed at or above the threshold adds a bonus to later shots, until
one hits. The state is therefore the number of stacked bonuses and the damage dealt. A miss keeps the damage;
a hit clears the stack and convolves the damage. Without justice the stack is always empty. Every term is
positive, and the same steps on indicator arrays determine what is possible.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import MIN_PROBABILITY, clamp_probabilities, clamp_probability
from oddsmith.engine.probability.distribution import MAX_OUTCOMES, Distribution, build_constant
from oddsmith.engine.probability.sums import add, repeat

# In floats 0.7 + 0.1 is less than 0.8.
_TOLERANCE = 1e-12
_CALL_COST = 25_000


class Shot(NamedTuple):
    """One shot: its hit probability, critical probability and weapon index."""

    probability: float
    crit: float = 0.0
    # An index into the volley's weapons.
    weapon: int = 0


class HitDamage(NamedTuple):
    """The probabilities of 0, 1, 2... damage from a normal hit and from a critical hit."""

    normal: Floats
    critical: Floats


class Justice(NamedTuple):
    """A rule that stacks `bonus` after each miss displayed at or above `threshold`, until a hit."""

    bonus: float = 0.0
    threshold: float = 0.0

    @property
    def max_stack_count(self) -> int:
        """The number of stacked bonuses at which every shot hits."""
        return math.ceil(1 / self.bonus) if self.bonus else 0

    def apply_bonuses(self, probability: float, stack_count: int) -> float:
        """Return the displayed value of `probability` with `stack_count` bonuses."""
        displayed = probability + stack_count * self.bonus
        return 1.0 if stack_count and displayed >= 1 - _TOLERANCE else displayed

    def count_stacks_after_miss(self, probability: float, stack_count: int) -> int:
        """Return the new `stack_count` after a shot with base `probability` misses."""
        earns_bonus = (
            self.bonus > 0 and self.apply_bonuses(probability, stack_count) >= self.threshold - _TOLERANCE
        )
        return stack_count + 1 if earns_bonus else stack_count


class ShotProbabilities(NamedTuple):
    """The result probabilities of one shot, indexed by the number of stacked bonuses."""

    miss: Floats
    normal: Floats
    critical: Floats
    stacks_after_miss: Ints

    def apply_miss(self, state: Floats) -> Floats:
        """Return the part of `state` that misses, moved to its new row. Rows are stack counts."""
        miss_mass = state * self.miss[:, None]
        if len(state) == 1:
            return miss_mass
        grows = (self.stacks_after_miss > np.arange(len(state)))[:, None]
        moved = miss_mass * ~grows
        moved[1:] += (miss_mass * grows)[:-1]
        return moved


def compute_damage_pmf(roll: Distribution, hp: int | None, budget: Budget) -> Floats:
    """Return the probabilities of 0, 1, 2... damage from `roll`, clipped to the range 0 to `hp`."""
    max_damage = hp if hp is not None and roll.high >= hp else max(int(roll.outcomes[-1]), 0)
    check_limit(max_damage, MAX_OUTCOMES, "points of damage")
    budget.spend(_CALL_COST + 50 * max_damage)
    probabilities = np.bincount(
        roll.outcomes.clip(0, max_damage), np.maximum(roll.probabilities, MIN_PROBABILITY), max_damage + 1
    )
    # An unbounded roll can reach any `hp`, even if it was truncated below it.
    probabilities[-1] = max(probabilities[-1], MIN_PROBABILITY)
    return probabilities.astype(np.float64)


def _to_dense_pmf(roll: Distribution, max_value: int) -> Floats:
    """Return the clamped probabilities that `roll` equals 0 to `max_value`."""
    probabilities = np.zeros(max_value + 1)
    probabilities[roll.outcomes] = clamp_probabilities(roll.probabilities, certain=len(roll.outcomes) == 1)
    return probabilities


def sum_probability_range(probabilities: Floats, low: int, high: int) -> float:
    """Return the clamped sum of `probabilities` from index `low` to `high`, inclusive."""
    inside = probabilities[low : high + 1]
    is_certain = np.count_nonzero(inside) == np.count_nonzero(probabilities)
    return clamp_probability(
        np.add.reduce(inside), possible=bool(np.count_nonzero(inside)), certain=is_certain
    )


class DamageTotals(NamedTuple):
    """The distribution of a volley's total damage, up to a cap."""

    # The probability of each damage total. The last is that of the cap or more.
    probabilities: Floats
    # The probability of having reached the cap after each shot.
    reached: Floats

    @property
    def shots_spent(self) -> float:
        """The mean number of shots fired, if firing stops at the cap."""
        return float(1 + (1 - self.reached[:-1]).sum())


class Volley:
    """A sequence of shots under a justice rule, starting with `stack_count` bonuses."""

    def __init__(
        self,
        shots: Sequence[Shot],
        justice: Justice,
        budget: Budget,
        *,
        stack_count: int = 0,
        crit_of_hits: bool = True,
    ) -> None:
        """With `crit_of_hits`, a shot's critical probability is conditional on a hit."""
        self.shots, self.justice, self.budget = shots, justice, budget
        self.crit_of_hits = crit_of_hits
        self.depth = min(stack_count + len(shots), justice.max_stack_count) + 1
        self.stack_count = min(stack_count, self.depth - 1)
        budget.spend(len(set(shots)) * (_CALL_COST + 1000 * self.depth))

    @cached_property
    def odds(self) -> dict[Shot, ShotProbabilities]:
        """The result probabilities of each distinct shot."""
        return {
            shot: compute_shot_probabilities(shot, self.justice, self.depth, self.crit_of_hits)
            for shot in set(self.shots)
        }

    def build_initial_state(self, cap: int) -> Floats:
        """Return the initial state, indexed by stack count and by damage from 0 to `cap`."""
        check_limit(self.depth * cap, 5 * MAX_OUTCOMES, "combinations of damage and bonus")
        state = np.zeros((self.depth, cap + 1))
        state[self.stack_count, 0] = 1
        return state

    def estimate_step_cost(self, weapons: Sequence[HitDamage], cap: int) -> float:
        """Estimate the steps needed to apply one shot with `weapons` to a state of damage up to `cap`."""
        max_width = max(len(weapon.normal) + len(weapon.critical) for weapon in weapons)
        return _CALL_COST + cap * (10 + 6 * self.depth + 0.3 * max_width)

    def compute_damage_totals(
        self, weapons: Sequence[HitDamage], cap: int, order: Sequence[Shot] = ()
    ) -> DamageTotals:
        """Return the damage up to `cap` from `weapons`, firing in `order` or else in the listed order."""
        shots = order or self.shots
        self.budget.spend(2 * len(shots) * self.estimate_step_cost(weapons, cap))
        state = possible = self.build_initial_state(cap)
        weapon_indicators = [HitDamage(*map(np.sign, weapon)) for weapon in weapons]
        reached = []
        for shot in shots:
            odds = self.odds[shot]
            state = apply_shot(state, odds, weapons[shot.weapon])
            shot_indicators = ShotProbabilities(
                np.sign(odds.miss), np.sign(odds.normal), np.sign(odds.critical), odds.stacks_after_miss
            )
            possible = np.sign(apply_shot(possible, shot_indicators, weapon_indicators[shot.weapon]))
            can_reach, is_certain = (
                bool(np.count_nonzero(possible[:, -1])),
                not np.count_nonzero(possible[:, :-1]),
            )
            reached.append(
                clamp_probability(np.add.reduce(state[:, -1]), possible=can_reach, certain=is_certain)
            )
        outcomes = np.flatnonzero(possible.sum(axis=0))
        return DamageTotals(
            _to_dense_pmf(Distribution(outcomes, state.sum(axis=0)[outcomes]), cap), np.array(reached)
        )

    def compute_hit_count_pmf(self) -> Floats:
        """Return the probabilities of exactly 0, 1, 2... hits."""
        if self.depth > 1:
            return self._count_hits(normal=1, cap=len(self.shots))
        counts = Counter(shot.probability for shot in self.shots)
        rolls = (
            repeat(_build_bernoulli(probability), count, self.budget) for probability, count in counts.items()
        )
        return _to_dense_pmf(reduce(partial(add, budget=self.budget), rolls), len(self.shots))

    def compute_any_crit_probability(self) -> float:
        """Return the probability of at least one critical hit."""
        return float(self._count_hits(normal=0, cap=1)[1])

    @cached_property
    def hit_and_crit_probabilities(self) -> list[tuple[float, float]]:
        """Each shot's marginal probabilities of a hit and of a critical hit."""
        if self.depth == 1:
            return [
                (hit, _compute_crit_probability(hit, crit, self.crit_of_hits)) for hit, crit, _ in self.shots
            ]
        stack_pmf = self.build_initial_state(0)
        self.budget.spend(_CALL_COST * len(self.shots))
        probabilities = []
        for shot in self.shots:
            odds = self.odds[shot]
            hit = (
                float(stack_pmf[:, 0] @ (odds.normal + odds.critical)) if odds.miss @ stack_pmf[:, 0] else 1.0
            )
            probabilities.append((hit, min(float(stack_pmf[:, 0] @ odds.critical), hit)))
            stack_pmf = odds.apply_miss(stack_pmf)
            stack_pmf[0] += hit
        return probabilities

    def _count_hits(self, normal: int, cap: int) -> Floats:
        """Return the pmf of the critical hit count up to `cap`, plus normal hits if `normal` is 1."""
        counter = HitDamage(np.eye(2)[normal], np.eye(2)[1])
        return self.compute_damage_totals(
            [counter] * (max(shot.weapon for shot in self.shots) + 1), cap
        ).probabilities


def _compute_crit_probability(hit: float, crit: float, crit_of_hits: bool) -> float:
    return hit * crit if crit_of_hits else min(hit, crit)


def compute_shot_probabilities(
    shot: Shot, justice: Justice, depth: int, crit_of_hits: bool = True
) -> ShotProbabilities:
    """Return the result probabilities of `shot` under `justice` for stack counts below `depth`."""
    displayed = [justice.apply_bonuses(shot.probability, stack_count) for stack_count in range(depth)]
    hit, critical = (
        np.array(displayed),
        np.array(
            [
                _compute_crit_probability(hit_probability, shot.crit, crit_of_hits)
                for hit_probability in displayed
            ]
        ),
    )
    after_miss = np.array(
        [
            min(justice.count_stacks_after_miss(shot.probability, stack_count), depth - 1)
            for stack_count in range(depth)
        ]
    )
    return ShotProbabilities(1 - hit, hit - critical, critical, after_miss)


def apply_shot(state: Floats, odds: ShotProbabilities, weapon: HitDamage) -> Floats:
    """Return `state` after one shot with the probabilities `odds` and the damage `weapon`."""
    next_state = odds.apply_miss(state)
    cap = state.shape[1] - 1
    for probabilities, damage in ((odds.normal, weapon.normal), (odds.critical, weapon.critical)):
        if np.count_nonzero(probabilities):
            dealt = np.correlate(probabilities.dot(state), damage[::-1], "full")
            next_state[0, :cap] += dealt[:cap]
            next_state[0, cap] += np.add.reduce(dealt[cap:])
    return next_state


def apply_earlier_misses(probabilities: Sequence[float], justice: Justice) -> tuple[list[float], int]:
    """Return the displayed value of each of the missed `probabilities`, and the resulting stack count."""
    displayed, stack_count = [], 0
    for probability in probabilities:
        displayed.append(justice.apply_bonuses(probability, stack_count))
        stack_count = justice.count_stacks_after_miss(probability, stack_count)
    return displayed, stack_count


def _build_bernoulli(probability: float) -> Distribution:
    if probability in (0, 1):
        return build_constant(int(probability))
    return Distribution(np.arange(2), np.array([1 - probability, probability]))
