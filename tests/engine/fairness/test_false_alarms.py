"""How often the statistical tests reject fair and biased data, by enumeration and simulation."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from benchmarks.shots_verdicts import (
    XCOM_AIMS,
    is_die_rejected,
    measure_die_rejection_rate,
    measure_familywise_rejection_rate,
    measure_shot_rejection_rate,
)
from oddsmith.engine.fairness.loaded_die import compute_chi_square_tail
from oddsmith.engine.fairness.serial_correlation import compute_serial_correlation_test
from tests.queries.commands.luck_helpers import get_values


def test_streaks_are_told_from_easy_shots_and_from_bias():
    rng = np.random.default_rng(1)
    aims = np.tile(np.repeat([0.15, 0.9], 50), 4)
    assert compute_serial_correlation_test(aims, rng.random(400) < aims).p.value > 0.05
    assert compute_serial_correlation_test(np.full(400, 0.8), rng.random(400) < 0.4).p.value > 0.05
    for count in (200, 4000):
        repeated = compute_serial_correlation_test(
            np.full(count, 0.5), np.repeat(rng.random(count // 2) < 0.5, 2)
        )
        assert repeated.correlation > 0.3
        assert repeated.p.value < 0.01
    assert compute_serial_correlation_test(np.full(40, 0.5), np.arange(40) % 2 == 0).correlation < -0.9


def compute_false_positive_bound(logs):
    """Return the rejection rate over `logs` logs that a true rate of 5% exceeds with probability 1/40."""
    return stats.binom.ppf(0.975, logs, 0.05) / logs


def test_honest_shots_are_seldom_accused_and_rigged_ones_often():
    rng = np.random.default_rng(2)
    assert measure_shot_rejection_rate(rng, 500, XCOM_AIMS, 40) <= compute_false_positive_bound(500)
    assert measure_shot_rejection_rate(rng, 300, (0.4, 0.5, 0.6), 1000) <= compute_false_positive_bound(300)
    assert measure_shot_rejection_rate(rng, 30, XCOM_AIMS, 200, shift=-0.15) >= 0.8
    assert measure_shot_rejection_rate(rng, 30, (0.4, 0.5, 0.6), 1000, reuse_probability=0.15) >= 0.8


@pytest.mark.parametrize(
    ("probabilities", "rolls"),
    [((1 / 3,) * 3, 15), ((1 / 3,) * 3, 24), ((0.25, 0.25, 0.5), 20), ((0.5, 0.5), 16)],
)
def test_the_exact_false_alarms_of_a_small_die(probabilities, rolls):
    every = [
        (*some, rolls - sum(some))
        for some in product(range(rolls + 1), repeat=len(probabilities) - 1)
        if sum(some) <= rolls
    ]
    accused = [counts for counts in every if is_die_rejected(np.array(probabilities), np.array(counts))]
    assert 0.015 < stats.multinomial.pmf(accused, rolls, probabilities).sum() <= 0.05


def test_a_die_loaded_as_named_is_caught():
    rng = np.random.default_rng(3)
    rise = get_values("fair d20 counts=" + ",".join(["20"] * 20))["detectable"]
    assert measure_die_rejection_rate(rng, 300, 20, 400, rise) >= 0.8
    assert measure_die_rejection_rate(rng, 1000, 20, 400) <= compute_false_positive_bound(1000)


@pytest.mark.parametrize("freedom", [1, 2, 5, 19, 100, 999])
def test_the_chi_square_tail(freedom):
    for statistic in (0.01, freedom, 1.5 * freedom, freedom + 500):
        assert compute_chi_square_tail(statistic, freedom) == pytest.approx(
            stats.chi2.sf(statistic, freedom), rel=1e-9, abs=0
        )


def test_several_honest_dice_are_seldom_accused():
    assert measure_familywise_rejection_rate(
        np.random.default_rng(4), 400, 8, 6, 60
    ) <= compute_false_positive_bound(400)
