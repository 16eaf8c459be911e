"""Exact tests of a count against its null distribution, and their statistical power.

The two-sided p-value sums every count that is no more probable than the observed one. A bias multiplies the
odds of every trial by one factor e^b, which multiplies the probability of a count h by e^(b h); so the power
against any bias follows from the null distribution alone.
"""

import math
import zlib
from typing import Literal, NamedTuple

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.clamping import clamp_probabilities
from oddsmith.engine.probability.roots import find_root

SIGNIFICANCE_LEVEL = 0.05
POWER = 0.8
# Probabilities within this relative tolerance count as equal.
TIE_TOLERANCE = 1e-7

FairnessVerdict = Literal["unfair", "no_sign", "too_few"]


class PValue(NamedTuple):
    """A p-value, with its sample count and margin of error if it was simulated."""

    value: float
    # The number of simulated samples, or 0 if the value was computed exactly.
    draws: int = 0
    # Two standard errors of the simulation.
    margin: float = 0.0


def estimate_p_value(extreme_count: int, draws: int, sides: int = 1) -> PValue:
    """Return the Monte Carlo p-value for `extreme_count` of `draws` samples.

    The observed data count as one more sample, which keeps the false positive rate at the nominal level.
    """
    fraction = (extreme_count + 1) / (draws + 1)
    return PValue(min(sides * fraction, 1.0), draws, 2 * sides * math.sqrt(fraction * (1 - fraction) / draws))


def create_seeded_generator(*data: Floats | Ints) -> np.random.Generator:
    """Return a generator seeded from `data`, so that results repeat but no seed is shared by all data."""
    return np.random.default_rng([zlib.crc32(array.tobytes()) for array in data])


def compute_two_sided_p(probabilities: Floats, observed: Ints) -> Floats:
    """Return the p-value of the `observed` count in each row of `probabilities`.

    Every count must be possible.
    """
    return _sum_masked(
        probabilities,
        probabilities <= np.take_along_axis(probabilities, observed[:, None], 1) * (1 + TIE_TOLERANCE),
    )


def compute_all_two_sided_p(probabilities: Floats) -> Floats:
    """Return the two-sided p-value of each count under the pmf `probabilities`."""
    ascending = np.sort(probabilities)
    extreme_counts = ascending.searchsorted(probabilities * (1 + TIE_TOLERANCE), "right")
    return clamp_probabilities(
        ascending.cumsum()[extreme_counts - 1], certain=extreme_counts == len(probabilities)
    )


def compute_one_sided_p(probabilities: Floats, observed: Ints, expected: Floats) -> Floats:
    """Return the tail probability of each `observed` count, on its side of `expected`."""
    offsets = np.arange(probabilities.shape[1]) - observed[:, None]
    return _sum_masked(
        probabilities, np.where((observed >= expected - 1e-9)[:, None], offsets >= 0, offsets <= 0)
    )


def _sum_masked(probabilities: Floats, mask: Bools) -> Floats:
    return clamp_probabilities((probabilities * mask).sum(axis=1), certain=np.asarray(mask.all(axis=1)))


def adjust_p_values(p_values: Floats) -> Floats:
    """Return the Benjamini-Hochberg q-values of `p_values`."""
    order = p_values.argsort()[::-1]
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return q_values


def compute_detectable_effect(probabilities: Floats, level: float, direction: int) -> float | None:
    """Return the smallest shift of the mean count that a test at `level` detects with `POWER`.

    `direction` is 1 for an increase and -1 for a decrease. Return None if no count is rejected on that side.
    """
    (counts,) = probabilities.nonzero()
    null_pmf = probabilities[counts]
    offsets = direction * (counts - counts @ null_pmf)
    is_rejected = (compute_all_two_sided_p(null_pmf) <= level) & (offsets > 0)
    if not is_rejected.any():
        return None
    log_pmf = np.log(null_pmf)

    def compute_biased_pmf(bias: float) -> Floats:
        """Return the null pmf, exponentially tilted by `bias`."""
        weights = log_pmf + bias * offsets
        weights = np.exp(weights - weights.max())
        tilted_pmf: Floats = weights / weights.sum()
        return tilted_pmf

    def compute_power_deficit(bias: float) -> float:
        """Return `POWER` minus the power of the test against `bias`."""
        return POWER - float(compute_biased_pmf(bias)[is_rejected].sum())

    upper = 1 / max(math.sqrt(offsets**2 @ null_pmf), 1.0)
    while compute_power_deficit(upper) > 0:
        upper *= 2
    return float(offsets @ compute_biased_pmf(find_root(compute_power_deficit, 0.0, upper, upper * 1e-10)))
