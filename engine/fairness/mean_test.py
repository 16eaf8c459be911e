"""An exact test of the mean of a die's rolls.

The total S of n rolls has the n-fold convolution of the die's pmf p. An FFT computes that only to an absolute
error, so the die is first tilted to q(x) = p(x) e^(t x) / M(t), with t chosen to centre the total on the
observed s. Then P(S >= s) = M(t)^n e^(-t s) sum_k q_n(s + k) e^(-t k), whose largest terms are the most
accurate ones. By Hoeffding's inequality, less than 1e-17 of q_n lies outside a window of 9 sqrt(n) times
the die's range, so the FFT need be no longer than that.
"""

import math
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import clamp_probability
from oddsmith.engine.probability.roots import find_root

# The total FFT length for all the dice of one query.
MAX_FFT_LENGTH = 2**22
_WINDOW_FACTOR = 9
_STEPS_PER_POINT = 100


class MeanTest(NamedTuple):
    """The `observed` and `expected` mean, and twice the probability of the observed tail."""

    observed: float
    expected: float
    p_value: float


def compute_mean_test(
    values: Ints, pmf: Floats, counts: Ints, budget: Budget, die_count: int = 1
) -> MeanTest | None:
    """Test the mean of a die whose ascending `values` have the `pmf` and came up `counts` times.

    Returns None if the FFT would exceed this die's share, among `die_count` dice, of `MAX_FFT_LENGTH`.
    """
    roll_count = int(counts.sum())
    offsets = values - values[0]
    offsets //= np.gcd.reduce(offsets)
    span = int(offsets[-1])
    window = min(roll_count * span, int(_WINDOW_FACTOR * math.sqrt(roll_count) * span))
    fft_length = 1 << window.bit_length()
    if fft_length * die_count > MAX_FFT_LENGTH:
        return None
    budget.spend(_STEPS_PER_POINT * fft_length)
    if counts @ offsets < roll_count * (pmf @ offsets):
        offsets = span - offsets
    tail = _compute_upper_tail(offsets, pmf, roll_count, int(counts @ offsets), fft_length)
    observed = float(counts @ values.astype(np.float64)) / roll_count
    return MeanTest(observed, float(pmf @ values), 1.0 if 2 * tail >= 1 else clamp_probability(2 * tail))


def _compute_upper_tail(offsets: Ints, pmf: Floats, roll_count: int, total: int, fft_length: int) -> float:
    """Return the probability that `roll_count` rolls sum to at least `total`, which is not below the mean."""
    span = int(offsets.max())
    log_pmf = np.log(np.maximum(pmf, 1e-300))
    # No finite tilt centres the sum on its maximum.
    target_mean = min(total, roll_count * span - 0.5) / roll_count

    def compute_tilted_pmf(tilt: float) -> tuple[Floats, float]:
        """Return the pmf exponentially tilted by `tilt`, and the logarithm of its normalizer."""
        exponents = log_pmf + tilt * (offsets - total / roll_count)
        weights = np.exp(exponents - exponents.max())
        return weights / weights.sum(), float(exponents.max()) + math.log(weights.sum())

    def get_mean_deficit(tilt: float) -> float:
        """Return the target mean minus the mean of the pmf tilted by `tilt`."""
        return target_mean - float(compute_tilted_pmf(tilt)[0] @ offsets)

    tilt = 0.0
    if get_mean_deficit(0.0) > 0:
        upper = 1 / span
        while get_mean_deficit(upper) > 0:
            upper *= 2
        tilt = find_root(get_mean_deficit, 0.0, upper, upper * 1e-9)
    tilted, log_normalizer = compute_tilted_pmf(tilt)
    spectrum = np.fft.rfft(np.bincount(offsets, tilted), fft_length)
    wrapped_pmf = np.fft.irfft(spectrum**roll_count, fft_length)
    is_wrapped = roll_count * span >= fft_length
    excess = np.arange(min(roll_count * span - total + 1, fft_length // 2 if is_wrapped else fft_length))
    tilted_tail = float(wrapped_pmf[(total + excess) % fft_length] @ np.exp(-tilt * excess))
    return math.exp(roll_count * log_normalizer) * tilted_tail
