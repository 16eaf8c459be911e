"""Root finding for continuous functions, by false position with the Illinois rule."""

from collections.abc import Callable

_MAX_STEP_COUNT = 200


def find_root(
    function: Callable[[float], float], lower: float, upper: float, tolerance: float = 1e-13
) -> float:
    """Find a zero of `function` in [`lower`, `upper`] by the Illinois method.

    If `function` has the same sign at both endpoints, return the endpoint where it is nearer to zero.
    """
    previous, current = lower, upper
    previous_value, current_value = function(previous), function(current)
    if (previous_value > 0) == (current_value > 0) or not previous_value:
        return previous if abs(previous_value) <= abs(current_value) else current
    for _ in range(_MAX_STEP_COUNT):
        if not current_value or abs(current - previous) <= tolerance:
            break
        estimate = current - current_value * (current - previous) / (current_value - previous_value)
        estimate_value = function(estimate)
        if (estimate_value > 0) == (current_value > 0):
            previous_value /= 2
        else:
            previous, previous_value = current, current_value
        current, current_value = estimate, estimate_value
    return current
