"""Products, quotients, extremes and comparisons of independent rolls."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from oddsmith.engine.limits import Budget, EngineError
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.bounds import (
    compare_bounds,
    compute_absolute_bounds,
    compute_max_bounds,
    compute_min_bounds,
    divide_bounds,
    multiply_bounds,
)
from oddsmith.engine.probability.distribution import (
    Bounds,
    Distribution,
    build_distribution,
    check_size,
    combine_remainders,
    compute_cumulative_sum,
    compute_hull,
    intersect_bounds,
)
from oddsmith.engine.probability.sums import CALL_COST, PAIR_COST, apply_pairwise

RELATIONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
DIVISIONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "/": operator.floordiv,
    "ceil": lambda a, b: -(-a // b),
    "round": lambda a, b: (2 * a + b) // (2 * b),
}
# The function of each operator, on two numbers or two arrays.
OPERATORS: Mapping[str, Callable[[Any, Any], Any]] = {
    **RELATIONS,
    **DIVISIONS,
    "*": operator.mul,
    "min": np.minimum,
    "and": np.minimum,
    "max": np.maximum,
    "or": np.maximum,
}
# The function of each operator on the bounds of its operands.
OPERATOR_BOUNDS: Mapping[str, Callable[[Bounds, Bounds], Bounds]] = {
    **{name: partial(compare_bounds, name) for name in RELATIONS},
    **{name: partial(divide_bounds, divide=divide) for name, divide in DIVISIONS.items()},
    "*": multiply_bounds,
    "min": compute_min_bounds,
    "and": compute_min_bounds,
    "max": compute_max_bounds,
    "or": compute_max_bounds,
}


class DivisionByZeroError(EngineError):
    """An error raised when a divisor can be zero."""


def combine(name: str, left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    """Return the result of the operator `name` on the independent rolls `left` and `right`."""
    budget.spend(CALL_COST + PAIR_COST * (len(left.outcomes) + len(right.outcomes)))
    if name in RELATIONS:
        return _compare(name, left, right)
    if name in ("max", "or"):
        return _compute_maximum(left, right)
    if name in ("min", "and"):
        return _compute_maximum(left.negate(), right.negate()).negate()
    if name in DIVISIONS:
        check_divisor(right)
    else:
        check_size(0, *map(int, multiply_bounds(_get_listed_bounds(left), _get_listed_bounds(right))))
    result = apply_pairwise(OPERATORS[name], left, right, budget)
    return result._replace(remainder=combine_remainders(left, right, OPERATOR_BOUNDS[name]))


def check_divisor(roll: Distribution) -> None:
    """Raise `DivisionByZeroError` if `roll` can be zero."""
    if 0 in roll.outcomes or (roll.unlisted_bounds and intersect_bounds(roll.unlisted_bounds, (0, 0))):
        raise DivisionByZeroError


def compute_absolute(roll: Distribution) -> Distribution:
    """Return the distribution of the absolute value of `roll`."""
    remainder = roll.remainder and roll.remainder.map_bounds(compute_absolute_bounds)
    return build_distribution(np.abs(roll.outcomes), roll.probabilities, remainder)


def _get_listed_bounds(roll: Distribution) -> Bounds:
    return int(roll.outcomes[0]), int(roll.outcomes[-1])


def _compute_lower_tails(roll: Distribution, targets: Ints, *, or_equal: bool = False) -> Floats:
    cdf = np.zeros(len(roll.probabilities) + 1)
    cdf[1:] = compute_cumulative_sum(roll.probabilities)
    return cdf[roll.outcomes.searchsorted(targets, "right" if or_equal else "left")]


def _compute_maximum(left: Distribution, right: Distribution) -> Distribution:
    """Return the distribution of the maximum of `left` and `right`, counting ties for `left`."""
    values = np.concatenate((left.outcomes, right.outcomes))
    left_wins = left.probabilities * _compute_lower_tails(right, left.outcomes, or_equal=True)
    probabilities = np.concatenate(
        (left_wins, right.probabilities * _compute_lower_tails(left, right.outcomes))
    )
    possible = values >= max(left.outcomes.item(0), right.outcomes.item(0))
    remainder = combine_remainders(left, right, compute_max_bounds)
    if remainder:
        unlisted = compute_hull(
            [*_compute_unlisted_max_bounds(left, right), *_compute_unlisted_max_bounds(right, left)]
        )
        remainder = remainder._replace(unlisted_within=unlisted)
    return build_distribution(values[possible], probabilities[possible] / probabilities.sum(), remainder)


def _compute_unlisted_max_bounds(roll: Distribution, other: Distribution) -> list[Bounds | None]:
    """Bound the unlisted maxima: an unlisted value of `roll`, or a value of `other` that exceeds one."""
    if roll.unlisted_bounds is None:
        return []
    below_listed = (roll.unlisted_bounds[0], roll.outcomes.item(0) - 1)
    return [
        intersect_bounds(roll.unlisted_bounds, (other.low, math.inf)),
        intersect_bounds(below_listed, _get_listed_bounds(other)),
    ]


def _compare(relation: str, left: Distribution, right: Distribution) -> Distribution:
    """Return the distribution of `relation` as 1 or 0. Neither probability is computed by subtraction."""
    # For each outcome of the right, the left's outcomes from `start` up to `stop` equal it.
    start, stop = (left.outcomes.searchsorted(right.outcomes, side) for side in ("left", "right"))
    equal_counts = stop - start
    below, above = np.zeros((2, len(left.outcomes) + 1))
    below[1:], above[-2::-1] = (
        compute_cumulative_sum(left.probabilities),
        compute_cumulative_sum(left.probabilities[::-1]),
    )
    # An unbounded roll can exceed any number, wherever it was truncated.
    can_be_lower = start.item(-1) > 0 or math.inf in (-left.low, right.high)
    can_be_higher = stop.item(0) < len(left.outcomes) or math.inf in (left.high, -right.low)
    # For each sign of left minus right: whether it is possible, and its probability.
    cases = (
        (-1, can_be_lower, below[start]),
        (0, np.count_nonzero(equal_counts) > 0, left.probabilities.take(start, mode="clip") * equal_counts),
        (1, can_be_higher, above[stop]),
    )
    probabilities: dict[int, float] = {}
    for sign, is_possible, given_right in cases:
        if is_possible:
            holds = int(RELATIONS[relation](sign, 0))
            probabilities[holds] = probabilities.get(holds, 0.0) + right.probabilities.dot(given_right)
    outcomes = sorted(probabilities)
    return Distribution(
        np.array(outcomes),
        np.array([probabilities[holds] for holds in outcomes]),
        combine_remainders(left, right, OPERATOR_BOUNDS[relation]),
    )
