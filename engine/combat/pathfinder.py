"""Pathfinder 2e's degrees of success, recovery from dying, and persistent damage.

Dying is a random walk on the dying values, absorbed at 0 and at death. Persistent damage is dealt, and then
continues with the probability q of failing a flat check. So it is dealt 1 / (1 - q) times on average, and its
probability K(h) of removing h hit points is P(D >= h) + q * sum of P(D = d) * K(h - d) over d < h.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from oddsmith.engine.combat.attacks import get_d20_pmf
from oddsmith.engine.combat.damage_rolls import DamageRolls
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.clamping import clamp_probabilities, clamp_probability
from oddsmith.engine.probability.distribution import Distribution, build_constant, build_distribution
from oddsmith.engine.rules.damage import NO_DEFENCES

CRITICAL_FAILURE, FAILURE, SUCCESS, CRITICAL_SUCCESS = range(4)
_FACES = np.arange(1, 21)
# What each degree of a recovery check adds to the dying value.
_DYING_CHANGES = (2, 1, -1, -2)
_STEP_COST = 3_000


def compute_degree_probabilities(bonus: Distribution, dc: int, faces: Floats, improvement: int = 0) -> Floats:
    """Return the probability of each degree of `bonus` against `dc`, worst first. `faces` is the d20's pmf.

    As the last step, each result is raised by `improvement` degrees.
    """
    # Beyond this window a larger or smaller bonus changes no face's degree.
    bonus = build_distribution(bonus.outcomes.clip(dc - 30, dc + 9), bonus.probabilities)
    margins = bonus.outcomes[:, None] + _FACES - dc
    degrees = np.digitize(margins, (-9, 0, 10)) + (_FACES == 20) - (_FACES == 1)
    degrees = np.minimum(np.maximum(degrees, CRITICAL_FAILURE) + improvement, CRITICAL_SUCCESS).ravel()
    probabilities = np.bincount(degrees, np.outer(bonus.probabilities, faces).ravel(), 4).astype(float)
    possible = np.bincount(degrees, minlength=4) > 0
    return clamp_probabilities(probabilities, possible=possible, certain=possible & (possible.sum() == 1))


def compute_flat_check_probability(dc: int, dice: int = 1) -> float:
    """Return the probability of passing a flat check against `dc`."""
    return float(dc <= 1 or get_d20_pmf(dice)[dc - 1 :].sum())


class DyingOutcome(NamedTuple):
    """The probabilities of being dead and of being stable: after each further check, and in the limit."""

    by_check: list[tuple[float, float]]
    dies: float
    stable: float


def compute_dying_outcome(dying: int, fatal: int, base_dc: int, dice: int, check_count: int) -> DyingOutcome:
    """Return the outcome of recovery checks, against `base_dc` plus `dying`, until that is 0 or `fatal`."""
    transitions = np.zeros((fatal + 1, fatal + 1))
    transitions[0, 0] = transitions[fatal, fatal] = 1
    for value in range(1, fatal):
        probabilities = compute_degree_probabilities(build_constant(0), base_dc + value, get_d20_pmf(dice))
        np.add.at(transitions[value], (value + np.array(_DYING_CHANGES)).clip(0, fatal), probabilities)
    absorbing_states = [fatal, 0]
    by_check = [
        np.linalg.matrix_power(transitions, count + 1)[dying, absorbing_states].tolist()
        for count in range(check_count)
    ]
    final = np.linalg.solve(np.eye(fatal - 1) - transitions[1:-1, 1:-1], transitions[1:-1, absorbing_states])
    return DyingOutcome([(dead, stable) for dead, stable in by_check], *final[dying - 1].tolist())


def _compute_persistent_kill_probabilities(
    damage: Distribution, continue_probability: float, hit_points: int, budget: Budget
) -> Floats:
    """Return the probability that persistent `damage` totals at least 0, 1… `hit_points` before it ends."""
    width = min(int(damage.outcomes[-1]), hit_points)
    budget.spend(hit_points * (_STEP_COST + width))
    exactly = damage.compute_pmf(np.arange(width + 1))
    at_once = damage.compute_at_least(np.arange(hit_points + 1))
    kills = np.ones(hit_points + 1)
    for remaining in range(1, hit_points + 1):
        reach = min(width, remaining - 1)
        later = exactly[reach:0:-1] @ kills[remaining - reach : remaining]
        # A roll of 0 leaves it where it was.
        kills[remaining] = (at_once[remaining] + continue_probability * later) / (
            1 - continue_probability * exactly[0]
        )
    amounts = np.arange(hit_points + 1)
    possible = (amounts <= damage.high) | bool(continue_probability and damage.high > 0)
    return clamp_probabilities(kills, possible=possible, certain=amounts <= damage.low)


def compute_persistent_damage(
    rolls: DamageRolls | None,
    persistent: DamageRolls,
    results: Iterable[tuple[int, int, float]],
    continue_probability: float,
    hit_points: int | None,
    budget: Budget,
) -> tuple[float, float | None]:
    """Return the mean of `rolls` plus all the `persistent` damage, and their probability of a kill.

    For each result of the save, `results` has the halves taken of each of the two, and its probability.
    """
    mean, weights, kills = 0.0, [], []
    for halves, persistent_halves, probability in results:
        if not probability:
            continue
        initial = (
            build_distribution(rolls.compute_taken(NO_DEFENCES, halves), rolls.probabilities)
            if rolls
            else build_constant(0)
        )
        per_turn = build_distribution(
            persistent.compute_taken(NO_DEFENCES, persistent_halves), persistent.probabilities
        )
        mean += probability * (initial.mean + per_turn.mean / (1 - continue_probability))
        if hit_points:
            remaining = np.maximum(hit_points - initial.outcomes, 0)
            kills.append(
                _compute_persistent_kill_probabilities(per_turn, continue_probability, hit_points, budget)[
                    remaining
                ]
            )
            weights.append(probability * initial.probabilities)
    if not hit_points:
        return mean, None
    kill = np.concatenate(kills)
    return mean, clamp_probability(
        float(np.concatenate(weights) @ kill), possible=bool(kill.any()), certain=(kill == 1).all()
    )
