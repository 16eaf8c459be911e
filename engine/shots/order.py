"""The firing order at one target that maximizes the kill probability, then minimizes the shots fired.

The mean number of shots is the sum, over the shots, of the probability that the target is still alive.
Without justice that probability depends only on the set of shots fired, so the best order is a shortest path
through the subsets; and if the shots are ordered by stochastic dominance, it is that order. With justice the
order itself matters, and all permutations are searched.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.shots.volley import HitDamage, Shot, Volley, apply_shot

_MAX_SEARCH_STEPS = 800_000_000


class FiringOrder(NamedTuple):
    """An order of shots, and whether it is proven optimal."""

    shots: Sequence[Shot]
    # False if there were too many orders to search, and this is only the better of two heuristic ones.
    is_optimal: bool


class _PartialOrder(NamedTuple):
    fired: tuple[Shot, ...]
    state: Floats
    spent: float


def find_best_order(volley: Volley, weapons: Sequence[HitDamage], hp: int) -> FiringOrder:
    """Return the best order in which to fire `volley` at a target with `hp` hit points."""
    counts = Counter(volley.shots)
    volley.budget.spend(len(counts) * volley.estimate_step_cost(weapons, hp))
    tails = {shot: _compute_damage_tail(volley, shot, weapons, hp) for shot in counts}
    kinds = sorted(counts, key=lambda shot: -tails[shot].sum())
    strongest_first = [shot for shot in kinds for _ in range(counts[shot])]
    is_dominance_order = all(
        (tails[first] >= tails[second] - 1e-15).all() for first, second in pairwise(kinds)
    )
    if len(kinds) == 1 or (is_dominance_order and volley.depth == 1):
        return FiringOrder(strongest_first, is_optimal=True)
    if _estimate_log_steps(volley, counts) + math.log(volley.estimate_step_cost(weapons, hp)) < math.log(
        _MAX_SEARCH_STEPS
    ):
        return FiringOrder(
            _search_orders(volley, {shot: counts[shot] for shot in kinds}, weapons, hp), is_optimal=True
        )

    def score_order(order: Sequence[Shot]) -> tuple[float, float]:
        """Return the sort key of `order`."""
        totals = volley.compute_damage_totals(weapons, hp, order)
        return _build_sort_key(totals.probabilities[-1], totals.shots_spent)

    return FiringOrder(max(strongest_first, volley.shots, key=score_order), is_optimal=False)


def _compute_damage_tail(volley: Volley, shot: Shot, weapons: Sequence[HitDamage], hp: int) -> Floats:
    dealt: Floats = apply_shot(volley.build_initial_state(hp), volley.odds[shot], weapons[shot.weapon]).sum(
        axis=0
    )
    return np.cumsum(dealt[::-1])


def _estimate_log_steps(volley: Volley, counts: Counter[Shot]) -> float:
    if volley.depth == 1:
        return math.log(len(counts) / 2) + sum(math.log(count + 1) for count in counts.values())
    log_repeats = sum(math.lgamma(count + 1) for count in counts.values())
    return math.log(len(volley.shots) / 2) + math.lgamma(len(volley.shots) + 1) - log_repeats


def _build_sort_key(kill_probability: float, mean_shots: float) -> tuple[float, float]:
    """Rank by `kill_probability` and then `mean_shots`, rounded so that float error breaks no tie."""
    return float(f"{kill_probability:.10e}"), -round(mean_shots, 11)


def _search_orders(
    volley: Volley, counts: dict[Shot, int], weapons: Sequence[HitDamage], hp: int
) -> Sequence[Shot]:
    prefixes = [_PartialOrder((), volley.build_initial_state(hp), 0.0)]
    for _ in volley.shots:
        extended: dict[tuple[Shot, ...], _PartialOrder] = {}
        for fired, state, spent in prefixes:
            spent += float(state[:, :-1].sum())
            for shot, count in counts.items():
                if fired.count(shot) == count:
                    continue
                order = (*fired, shot)
                key = order if volley.depth > 1 else tuple(sorted(order))
                if key not in extended or spent < extended[key].spent - 1e-12:
                    extended[key] = _PartialOrder(
                        order, apply_shot(state, volley.odds[shot], weapons[shot.weapon]), spent
                    )
        prefixes = list(extended.values())
    return max(prefixes, key=lambda prefix: _build_sort_key(prefix.state[:, -1].sum(), prefix.spent)).fired
