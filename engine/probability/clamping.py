"""Clamping that distinguishes impossible and certain events from rounded probabilities.

Throughout the project, 0.0 means impossible and 1.0 means certain. A probability that would round or
underflow to either is clamped to the nearest float inside the interval.
"""

import math
from typing import Any, SupportsFloat

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Floats

# A sentinel for a probability that is too small to compute and may be zero. It is the float after
# `MIN_PROBABILITY`, which means possible but tiny.
MAYBE_IMPOSSIBLE = 2 * math.ulp(0.0)


MIN_PROBABILITY = math.ulp(0.0)
MAX_UNCERTAIN_PROBABILITY = math.nextafter(1.0, 0.0)


def clamp_probability(
    probability: SupportsFloat, *, possible: bool | np.bool_ = True, certain: bool | np.bool_ = False
) -> float:
    """Return 1.0 if `certain`, 0.0 if not `possible`, and otherwise `probability` clamped to (0, 1)."""
    if certain or not possible:
        return float(certain)
    return min(max(float(probability), MIN_PROBABILITY), MAX_UNCERTAIN_PROBABILITY)


def clamp_probabilities(
    probabilities: Floats, *, possible: Bools | bool = True, certain: Bools | bool = False
) -> Floats:
    """Apply `clamp_probability` elementwise, with `possible` and `certain` as masks or scalars."""
    clamped: Floats = np.minimum(np.maximum(probabilities, MIN_PROBABILITY), MAX_UNCERTAIN_PROBABILITY)
    if possible is not True:
        clamped *= possible
    return clamped if certain is False else np.maximum(clamped, certain, out=clamped)


def export_probability(probability: float) -> float:
    """Return `probability` for `Answer.values`, with the underflow sentinels replaced by 0.0."""
    return 0.0 if probability <= MAYBE_IMPOSSIBLE else float(probability)


def export_probabilities(probabilities: Floats) -> list[Any]:
    """Apply `export_probability` to `probabilities`, and return nested lists of the same shape."""
    exported: list[Any] = np.where(probabilities <= MAYBE_IMPOSSIBLE, 0.0, probabilities).tolist()
    return exported
