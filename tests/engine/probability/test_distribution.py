import numpy as np
import pytest

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.distribution import build_distribution, build_uniform, compute_cumulative_sum
from oddsmith.engine.probability.operators import combine


@pytest.mark.parametrize("size", [9_999, 49_999, 1_000_000])
def test_long_running_totals_keep_their_digits(size):
    totals = compute_cumulative_sum(np.full(size, 1 / size))
    assert np.abs(totals * size / np.arange(1, size + 1) - 1).max() < 5e-13


def test_many_chances_of_one_value_keep_their_digits():
    roll = build_distribution(np.minimum(np.arange(1_000_000), 1), np.full(1_000_000, 1e-6))
    assert roll.probabilities[1] == pytest.approx(0.999999, abs=1e-14)


def test_pairs_taken_in_batches_give_the_whole_distribution():
    roll = combine("/", build_uniform(1, 2000), build_uniform(1, 2000), Budget())
    ways = np.bincount((np.arange(1, 2001)[:, None] // np.arange(1, 2001)).ravel())
    assert roll.probabilities == pytest.approx(ways / 2000**2, rel=1e-12)
