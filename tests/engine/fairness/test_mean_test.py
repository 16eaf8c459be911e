"""The test of the mean, against convolution in exact integers."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from oddsmith.engine.fairness.mean_test import compute_mean_test
from oddsmith.engine.limits import Budget


def compute_exact_p_value(weights, counts):
    """Double the observed tail of the total, for a die with the integer `weights` by face."""
    roll_count = sum(counts)
    ways = {0: 1}
    for _ in range(roll_count):
        previous, ways = ways, {}
        for subtotal, count in previous.items():
            for face, weight in weights.items():
                ways[subtotal + face] = ways.get(subtotal + face, 0) + count * weight
    total = sum(face * count for face, count in zip(weights, counts, strict=True))
    mean = Fraction(sum(face * weight for face, weight in weights.items()), sum(weights.values()))
    sign = 1 if total >= mean * roll_count else -1
    tail = sum(count for outcome, count in ways.items() if sign * outcome >= sign * total)
    return min(float(Fraction(2 * tail, sum(ways.values()))), 1)


@pytest.mark.parametrize(
    "weights",
    [
        dict.fromkeys(range(1, 7), 1),
        dict.fromkeys(range(0, 100, 10), 1),
        {-1: 1, 0: 2, 1: 1},
        {1: 500, 2: 499, 30: 1},
    ],
)
@pytest.mark.parametrize("roll_count", [1, 2, 12, 150])
def test_p_value_matches_exact_convolution(weights, roll_count):
    rng = np.random.default_rng(roll_count)
    pmf = np.array(list(weights.values())) / sum(weights.values())
    extremes = np.eye(len(pmf))[[0, -1]]
    for true_pmf in (pmf, rng.dirichlet(np.ones(len(pmf))), *extremes):
        counts = rng.multinomial(roll_count, true_pmf)
        result = compute_mean_test(np.array(list(weights)), pmf, counts, Budget())
        expected = compute_exact_p_value(weights, counts.tolist())
        assert result.p_value == pytest.approx(expected, rel=1e-8, abs=1e-300)


def test_million_rolls_match_normal_limit():
    counts = np.full(20, 50_000) + np.eye(20, dtype=np.int64)[19] * 600 - np.eye(20, dtype=np.int64)[0] * 600
    result = compute_mean_test(np.arange(1, 21), np.full(20, 0.05), counts, Budget())
    z_score = (600 * 19 - 0.5) / math.sqrt(1e6 * 399 / 12)
    assert result.p_value == pytest.approx(2 * stats.norm.sf(z_score), rel=1e-5)


def test_die_with_huge_range_is_not_tested():
    assert (
        compute_mean_test(np.array([1, 2, 10**9]), np.full(3, 1 / 3), np.array([1, 1, 1]), Budget()) is None
    )
