"""A test for serial correlation between consecutive shots.

A shot's residual is its result (1 or 0) minus its displayed probability, so a run of easy shots is not a
streak. The statistic is the lag-1 autocorrelation of the residuals about their mean, so a constant bias is
not one either. With v = p (1 - p), its null standard deviation is sqrt(sum of v v') / sum of v. It is close
to normal once the first sum is large; below that, fair logs with the same probabilities are simulated.
"""

import math
from typing import NamedTuple

import numpy as np

from oddsmith.engine.fairness.significance import PValue, create_seeded_generator, estimate_p_value
from oddsmith.engine.probability.arrays import Bools, Floats
from oddsmith.engine.probability.clamping import clamp_probability

MIN_SHOTS = 20
_NORMAL_APPROXIMATION_THRESHOLD = 50
_MIN_DRAWS, _MAX_DRAWS = 199, 1999
_MAX_SIMULATED_SHOTS = 20_000_000
_BATCH_SHOT_COUNT = 100_000


class SerialCorrelationTest(NamedTuple):
    """The lag-1 autocorrelation of the residuals, and its p-value."""

    # Positive if results come in streaks, negative if they alternate.
    correlation: float
    p: PValue


def compute_serial_correlation_test(probabilities: Floats, hits: Bools) -> SerialCorrelationTest | None:
    """Test `hits`, in firing order, for streaks. Return None for fewer than `MIN_SHOTS` uncertain shots."""
    uncertain = (probabilities > 0) & (probabilities < 1)
    probabilities, hits = probabilities[uncertain], hits[uncertain]
    if len(probabilities) < MIN_SHOTS:
        return None
    observed = float(_compute_autocorrelations((hits - probabilities)[None])[0])
    variances = probabilities * (1 - probabilities)
    variance_product_sum = float(variances[1:] @ variances[:-1])
    if variance_product_sum >= _NORMAL_APPROXIMATION_THRESHOLD:
        z_score = (observed + 1 / len(probabilities)) * variances.sum() / math.sqrt(variance_product_sum)
        return SerialCorrelationTest(
            observed, PValue(clamp_probability(math.erfc(abs(z_score) / math.sqrt(2))))
        )
    draws = min(max(_MAX_SIMULATED_SHOTS // len(probabilities), _MIN_DRAWS), _MAX_DRAWS)
    generator = create_seeded_generator(probabilities, hits.astype(np.int64))
    batch_size = max(_BATCH_SHOT_COUNT // len(probabilities), 1)
    shapes = ((min(batch_size, draws - start), len(probabilities)) for start in range(0, draws, batch_size))
    null_samples = np.concatenate(
        [
            _compute_autocorrelations((generator.random(shape) < probabilities) - probabilities)
            for shape in shapes
        ]
    )
    extreme_count = min(
        int((null_samples >= observed - 1e-12).sum()), int((null_samples <= observed + 1e-12).sum())
    )
    return SerialCorrelationTest(observed, estimate_p_value(extreme_count, draws, sides=2))


def _compute_autocorrelations(residuals: Floats) -> Floats:
    residuals -= residuals.mean(axis=1, keepdims=True)
    # When all residuals are equal, the sum of squares is only rounding error.
    sum_of_squares = np.maximum(np.vecdot(residuals, residuals), 1e-9)
    correlations: Floats = np.vecdot(residuals[:, 1:], residuals[:, :-1]) / sum_of_squares
    return correlations
