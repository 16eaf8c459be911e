"""The long-run effect of the justice rule on a list of shots that repeats indefinitely.

One pass through the list is a Markov chain on the number of stacked bonuses. Its limiting distribution comes
from squaring the transition matrix, made lazy so that a periodic chain converges too. One more pass then
gives the rates.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.roots import find_root
from oddsmith.engine.shots.volley import Justice, Shot, ShotProbabilities, compute_shot_probabilities

_MAX_SQUARINGS = 64
# The number of rate evaluations in the search for the balancing penalty, including the two reported.
_SEARCH_EVALUATION_COUNT = 14


class LongRunRates(NamedTuple):
    """The long-run hit rate, and the probabilities of runs of misses."""

    rate: float
    # The probability that 1, 2, 3... consecutive shots all miss, starting from a random shot.
    miss_runs: list[float]


def compute_long_run_rates(
    probabilities: Sequence[float], justice: Justice, max_run_length: int, budget: Budget
) -> LongRunRates:
    """Return the rates of repeating `probabilities` under `justice`, with runs up to `max_run_length`."""
    cycle = _find_shortest_cycle(probabilities)
    depth = justice.max_stack_count + 1
    budget.spend(_estimate_cost(len(cycle), depth))
    odds_by_probability = {
        probability: compute_shot_probabilities(Shot(probability), justice, depth)
        for probability in set(cycle)
    }
    odds = [odds_by_probability[probability] for probability in cycle]
    # Column k holds the states in which the last k shots missed.
    state = np.zeros((depth, max_run_length + 1))
    state[:, 0] = _compute_limiting_stacks(odds)
    hits, runs = 0.0, np.zeros(max_run_length)
    warm_up_count = -(-max_run_length // len(odds)) * len(odds)
    for turn in range(warm_up_count + len(odds)):
        shot = odds[turn % len(odds)]
        hit = float(shot.normal @ state[:, 0])
        missed = shot.apply_miss(state)
        state = np.column_stack([missed[:, 0], missed[:, :-1]])
        state[0, 0] += hit
        if turn >= warm_up_count:
            hits += hit
            runs += state[:, 1:].sum(axis=0)
    return LongRunRates(min(hits / len(odds), 1.0), (runs / len(odds)).clip(0, 1).tolist())


def find_balancing_penalty(probabilities: Sequence[float], justice: Justice, budget: Budget) -> float | None:
    """Return the aim penalty that cancels the long-run gain from `justice`, or None if none does.

    The threshold is lowered equally, so the same shots earn the bonus. Otherwise any penalty would remove the
    bonus from a shot at the threshold, and no root would exist.
    """
    cycle = _find_shortest_cycle(probabilities)
    budget.require(_SEARCH_EVALUATION_COUNT * _estimate_cost(len(cycle), justice.max_stack_count + 1))
    base_rate = sum(cycle) / len(cycle)

    @cache
    def compute_gain(penalty: float) -> float:
        """Return the long-run hit rate with `penalty`, minus the base rate."""
        lowered = [max(probability - penalty, 0.0) for probability in cycle]
        return (
            compute_long_run_rates(
                lowered, justice._replace(threshold=justice.threshold - penalty), 1, budget
            ).rate
            - base_rate
        )

    if compute_gain(0.0) < 1e-14:
        return 0.0
    return find_root(compute_gain, 0.0, max(cycle)) if compute_gain(max(cycle)) <= 0 else None


def _estimate_cost(shot_count: int, depth: int) -> float:
    return shot_count * (50_000 + 1000 * depth + 5 * depth**2) + depth**3


def _find_shortest_cycle(probabilities: Sequence[float]) -> Sequence[float]:
    count = len(probabilities)
    lengths = (length for length in range(1, count + 1) if count % length == 0)
    return probabilities[
        : next(length for length in lengths if probabilities[length:] == probabilities[: count - length])
    ]


def _compute_limiting_stacks(odds: Sequence[ShotProbabilities]) -> Floats:
    """Return the limiting distribution of the stack count at the start of a pass, starting from 0."""
    identity = transition = np.eye(len(odds[0].miss))
    for shot in odds:
        hit = shot.normal @ transition
        transition = shot.apply_miss(transition)
        transition[0] += hit
    transition = (transition + identity) / 2
    for _ in range(_MAX_SQUARINGS):
        previous, transition = transition, transition @ transition
        transition /= transition.sum(axis=0)
        if np.allclose(previous[:, 0], transition[:, 0], rtol=1e-14, atol=1e-300):
            break
    return transition[:, 0]
