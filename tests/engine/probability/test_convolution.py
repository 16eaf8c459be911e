import math
import random
from fractions import Fraction

import numpy as np
import pytest

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.binomial import compute_binomial_tables
from oddsmith.engine.probability.sums import compute_convolution_power, convolve


def generate_probabilities(rng, length, symmetric):
    probabilities = np.array([rng.random() for _ in range(length)])
    # Ends that have underflowed.
    if length > 20 and rng.random() < 0.3:
        probabilities[:3] = probabilities[-3:] = 0
    return probabilities + probabilities[::-1] if symmetric else probabilities


@pytest.mark.parametrize("seed", range(60))
def test_any_lengths_and_stride_agree_with_numpy(seed):
    source = random.Random(seed)
    symmetric, stride = source.random() < 0.5, source.choice([1, 1, 2, 7])
    left, right = (
        generate_probabilities(
            source, source.choice([7, 11, 12, 255, 257, 599, 601, 2047, 2049, 4500]), symmetric
        )
        for _ in range(2)
    )
    right = left if seed % 5 == 0 else right
    spaced = np.zeros(stride * (len(right) - 1) + 1)
    spaced[::stride] = right
    actual = convolve(left, right, Budget(), symmetric=symmetric, stride=stride)
    assert actual == pytest.approx(np.convolve(left, spaced), rel=1e-12, abs=0)


def count_ways_to_roll(faces, times, total):
    """Count the ways that `times` dice with faces numbered from 0 sum to `total`, by inclusion-exclusion."""
    return sum(
        (-1) ** over * math.comb(times, over) * math.comb(total - over * faces + times - 1, times - 1)
        for over in range(total // faces + 1)
    )


@pytest.mark.parametrize(
    ("faces", "times"), [(100, 100), (6, 1000), (4, 777), (20, 90), (9000, 2), (1001, 3), (202, 9), (101, 30)]
)
def test_sums_of_fair_dice_are_right_in_relative_terms(faces, times):
    actual = compute_convolution_power(np.full(faces, 1 / faces), times, Budget())
    assert len(actual) == times * (faces - 1) + 1
    totals = {0, 1, faces, len(actual) - 1, *random.Random(0).sample(range(len(actual)), 25)}
    for total in totals:
        exact = float(Fraction(count_ways_to_roll(faces, times, total), faces**times))
        assert actual[total] == pytest.approx(exact, rel=1e-12, abs=1e-305)


@pytest.mark.parametrize(
    ("max_tries", "hit"), [(0, 0.5), (9, 1 / 6), (40, 0.95), (40, 1e-9), (5, 1.0), (300, 0.25)]
)
def test_binomial_triangles_agree_with_the_formula(max_tries, hit):
    (table,) = compute_binomial_tables(max_tries, np.array([hit]), np.array([1 - hit]))
    for tries in {0, max_tries // 2, max_tries}:
        exact = [
            math.comb(tries, n) * Fraction(hit) ** n * Fraction(1 - hit) ** (tries - n)
            for n in range(tries + 1)
        ]
        expected = [*map(float, exact), *[0] * (max_tries - tries)]
        assert table[tries] == pytest.approx(expected, rel=1e-12, abs=1e-305)
