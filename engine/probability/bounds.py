"""Interval arithmetic on bounds that may be infinite."""

import math
from collections.abc import Callable

from oddsmith.engine.probability.distribution import UNBOUNDED, Bounds


def add_bounds(left: Bounds, right: Bounds) -> Bounds:
    """Return the bounds of a sum of values within `left` and `right`."""
    return left[0] + right[0], left[1] + right[1]


def compute_absolute_bounds(bounds: Bounds) -> Bounds:
    """Return the bounds of the absolute value of a value within `bounds`."""
    return max(bounds[0], -bounds[1], 0), max(-bounds[0], bounds[1])


def compute_max_bounds(left: Bounds, right: Bounds) -> Bounds:
    """Return the bounds of the maximum of values within `left` and `right`."""
    return max(left[0], right[0]), max(left[1], right[1])


def compute_min_bounds(left: Bounds, right: Bounds) -> Bounds:
    """Return the bounds of the minimum of values within `left` and `right`."""
    return min(left[0], right[0]), min(left[1], right[1])


def multiply_bounds(left: Bounds, right: Bounds) -> Bounds:
    """Return the bounds of a product of values within `left` and `right`."""
    corners = [a * b if a and b else 0 for a in left for b in right]
    return min(corners), max(corners)


def divide_bounds(left: Bounds, right: Bounds, divide: Callable[[int, int], int]) -> Bounds:
    """Return the bounds of `divide` applied to values within `left` and nonzero values within `right`."""

    def divide_endpoints(dividend: float, divisor: float) -> float:
        """Return the quotient of `dividend` and `divisor`, either of which may be infinite."""
        if math.isinf(dividend):
            return dividend * divisor
        # Any divisor past twice the dividend rounds the same way.
        return divide(
            int(dividend),
            int(math.copysign(2 * abs(dividend) + 1, divisor) if math.isinf(divisor) else divisor),
        )

    divisors = [b for b in (*right, -1, 1) if b and right[0] <= b <= right[1]]
    corners = [divide_endpoints(a, b) for a in left for b in divisors]
    return (min(corners), max(corners)) if corners else UNBOUNDED


def compare_bounds(relation: str, left: Bounds, right: Bounds) -> Bounds:
    """Return (1, 1) if `relation` always holds, (0, 0) if it never does, and otherwise (0, 1)."""
    is_possible_by_sign = {
        "<": left[0] < right[1],
        "=": left[0] <= right[1] and right[0] <= left[1],
        ">": left[1] > right[0],
    }
    accepted_signs = "<>" if relation == "!=" else relation
    results = [int(sign in accepted_signs) for sign, possible in is_possible_by_sign.items() if possible]
    return min(results), max(results)
