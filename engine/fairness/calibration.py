"""Calibration tests: whether shots hit as often as their displayed probabilities.

There are three tests: each probability with enough shots, by exact binomial tests under Benjamini-Hochberg;
the total hits, against their exact distribution; and serial correlation. The applicable tests share the
significance level equally. A certain shot that misses, or an impossible one that hits, needs no test.

The size of the bias is a Bayesian estimate. A biased generator multiplies the odds of every shot by e^b, with
a normal prior on b centered at 0. Relative to a fair generator, h hits are then e^(b h) / product(1 - p + p
e^b) times as likely. The posterior is log-concave, so a grid around its mode covers it. The bias is reported
as the change that b makes to the mean probability.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oddsmith.engine.fairness.serial_correlation import SerialCorrelationTest
from oddsmith.engine.fairness.significance import (
    POWER,
    SIGNIFICANCE_LEVEL,
    FairnessVerdict,
    adjust_p_values,
    compute_detectable_effect,
    compute_one_sided_p,
    compute_two_sided_p,
)
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.binomial import compute_binomial_pmf
from oddsmith.engine.probability.clamping import clamp_probability
from oddsmith.engine.probability.roots import find_root
from oddsmith.engine.probability.sums import convolve

# One standard deviation turns a 50% shot into a 62% shot.
PRIOR_SD = 0.5
_GRID = np.linspace(-8, 8, 161)
_MAX_LOG_ODDS_BIAS = 60.0


class Bias(NamedTuple):
    """The posterior of the change in the mean hit probability."""

    mean: float
    # The central 95% interval of the posterior.
    low: float
    high: float
    # The log Bayes factor of a biased generator against a fair one.
    log_evidence: float

    def compute_fair_posterior(self, prior: float) -> float:
        """Return the posterior probability of no bias, given its `prior`."""
        log_odds_against = self.log_evidence + math.log1p(-prior) - math.log(prior)
        return clamp_probability(math.exp(-np.logaddexp(0.0, log_odds_against)))


def _estimate_bias(probabilities: Floats, shots: Ints, hits: int) -> Bias:
    """Estimate the bias from the total `hits`. No element of `probabilities` may be 0 or 1."""
    weights = shots.astype(np.float64)

    def compute_normalizers(bias: float) -> Floats:
        """Return 1 - p + p e^`bias` for each probability p."""
        return 1 - probabilities + probabilities * math.exp(bias)

    def apply_bias(bias: float) -> Floats:
        """Return the probabilities with their odds multiplied by e^`bias`."""
        return probabilities * math.exp(bias) / compute_normalizers(bias)

    def compute_gradient(bias: float) -> float:
        """Return the derivative of the log posterior at `bias`."""
        return hits - float(weights @ apply_bias(bias)) - bias / PRIOR_SD**2

    mode = find_root(compute_gradient, -_MAX_LOG_ODDS_BIAS, _MAX_LOG_ODDS_BIAS, 1e-7)
    mode_probabilities = apply_bias(mode)
    grid = mode + _GRID / math.sqrt(weights @ (mode_probabilities * (1 - mode_probabilities)) + PRIOR_SD**-2)
    log_density = (
        grid * hits
        - (grid / PRIOR_SD) ** 2 / 2
        - [weights @ np.log(compute_normalizers(bias)) for bias in grid]
    )
    density = np.exp(log_density - log_density.max())
    area = density.sum() * (grid[1] - grid[0]) / (PRIOR_SD * math.sqrt(math.tau))
    density /= density.sum()
    changes = np.array([weights @ (apply_bias(bias) - probabilities) for bias in grid]) / weights.sum()
    low, high = np.interp([0.025, 0.975], density.cumsum() - density / 2, changes).tolist()
    return Bias(float(density @ changes), low, high, float(log_density.max()) + math.log(area))


MAX_SHOTS = 1_000_000
MIN_GROUP_SHOTS = 20
# Below 5%, to allow for the approximation in the serial correlation test.
_SHARED_SIGNIFICANCE_LEVEL = 0.045
# If a larger bias than this could go undetected, the verdict is "too_few".
_MAX_UNDETECTED_BIAS = 0.1
_BIN_COUNT = 20
_BLOCK_SIZE = 64
_Z_95 = 1.959963984540054


class ShotTally(NamedTuple):
    """The shot and hit counts for each displayed probability, in ascending order."""

    probabilities: Floats
    shots: Ints
    hits: Ints

    @property
    def expected_hits(self) -> float:
        """The expected number of hits from a fair generator."""
        return float(self.probabilities @ self.shots)

    def filter_rows(self, mask: Bools) -> ShotTally:
        """Return the rows selected by `mask`."""
        return ShotTally(self.probabilities[mask], self.shots[mask], self.hits[mask])

    def merge_into_bins(self) -> ShotTally:
        """Return the tally in bins of 5 percentage points, each at the mean probability of its shots."""
        bins = (self.probabilities * _BIN_COUNT + 1e-9).astype(np.int64)
        shots = np.maximum(np.bincount(bins, self.shots), 1)
        return build_tally(
            (np.bincount(bins, self.probabilities * self.shots) / shots)[bins], self.shots, self.hits
        )


class ProbabilityGroup(NamedTuple):
    """The counts and test results for the shots with one displayed probability."""

    probability: float
    shots: int
    hits: int
    tail: float
    p_value: float
    # None if the group has too few shots to count towards the verdict.
    q_value: float | None = None


class Calibration(NamedTuple):
    """The results of all the calibration tests on a shot log."""

    groups: list[ProbabilityGroup]
    # The p-value of each test that applies: "groups", "overall", "streaks", and "impossible" if it happened.
    tests: dict[str, float]
    overall: float
    # The verdict is "unfair" if any test's p-value is at most this.
    level: float
    # The increase and the decrease in the hit rate that would be detected with `POWER`, if any.
    detectable: tuple[float | None, float | None]
    bias: Bias | None

    @property
    def is_unfair(self) -> bool:
        """Whether any test rejects fairness."""
        return min(self.tests.values()) <= self.level

    @property
    def p_value(self) -> float:
        """The smallest p-value, adjusted for the number of tests."""
        return min(min(self.tests.values()) * (SIGNIFICANCE_LEVEL / self.level), 1.0)

    @property
    def largest_detectable(self) -> float | None:
        """The larger of the detectable increase and decrease, or None if there is neither."""
        return max(change or 0.0 for change in self.detectable) or None

    @property
    def verdict(self) -> FairnessVerdict:
        """The overall verdict, which is "too_few" if the tests lack power."""
        if self.is_unfair:
            return "unfair"
        return "no_sign" if (self.largest_detectable or 1) <= _MAX_UNDETECTED_BIAS else "too_few"

    @property
    def most_significant_group(self) -> ProbabilityGroup:
        """The group with the smallest p-value, among those with enough shots to be tested."""
        tested = (group for group in self.groups if group.q_value is not None)
        return min(tested, key=lambda group: group.p_value)

    def compute_fair_posterior(self, prior: float) -> float | None:
        """Return the posterior of no bias from `prior`, or None if every result was a certainty."""
        if "impossible" in self.tests:
            return 0.0
        return self.bias.compute_fair_posterior(prior) if self.bias else None


def build_tally(probabilities: Floats, shots: Ints, hits: Ints) -> ShotTally:
    """Return the totals of `shots` and `hits` for each distinct value of `probabilities`."""
    check_limit(int(shots.sum()), MAX_SHOTS, "shots")
    distinct, indices = np.unique(probabilities.round(12), return_inverse=True)
    return ShotTally(
        distinct, np.bincount(indices, shots).astype(np.int64), np.bincount(indices, hits).astype(np.int64)
    )


def compute_wilson_interval(hits: Ints, trials: Ints | int) -> tuple[Floats, Floats]:
    """Return the 95% Wilson score interval of the rate, for `hits` in `trials`."""
    center = (hits + _Z_95**2 / 2) / (trials + _Z_95**2)
    half_width = _Z_95 * np.sqrt(hits * (trials - hits) / trials + _Z_95**2 / 4) / (trials + _Z_95**2)
    return (center - half_width).clip(0, hits / trials), (center + half_width).clip(hits / trials, 1)


def compute_calibration(
    tally: ShotTally, streaks: SerialCorrelationTest | None, budget: Budget
) -> Calibration:
    """Run every applicable test on `tally`, including the result `streaks` if there is one."""
    uncertain = (tally.probabilities > 0) & (tally.probabilities < 1)
    uncertain_shots = tally.filter_rows(uncertain)
    shot_count, hits = int(uncertain_shots.shots.sum()), int(uncertain_shots.hits.sum())
    groups = _build_groups(tally, budget)
    totals = _compute_total_hits_pmf(uncertain_shots, budget)
    tests = {"overall": float(compute_two_sided_p(totals[None], np.array([hits]))[0])}
    q_values = [group.q_value for group in groups if group.q_value is not None]
    # With a single probability, the group test equals the overall test.
    if q_values and len(uncertain_shots.probabilities) > 1:
        tests["groups"] = min(q_values)
    if streaks:
        tests["streaks"] = streaks.p.value
    level = SIGNIFICANCE_LEVEL if len(tests) == 1 else _SHARED_SIGNIFICANCE_LEVEL / len(tests)
    if any(group.p_value == 0 for group in groups):
        tests["impossible"] = 0.0
    if not shot_count:
        return Calibration(groups, tests, 1.0, level, _compute_detectable_when_certain(tally), None)
    increase, decrease = (compute_detectable_effect(totals, level, direction) for direction in (1, -1))
    bias = _estimate_bias(uncertain_shots.probabilities, uncertain_shots.shots, hits)
    return Calibration(
        groups,
        tests,
        tests["overall"],
        level,
        (increase and increase / shot_count, decrease and decrease / shot_count),
        bias,
    )


def _compute_detectable_when_certain(tally: ShotTally) -> tuple[float | None, float | None]:
    """Return the detectable increase and decrease for certain shots, where one wrong result suffices."""
    counts = (int(tally.shots[tally.probabilities == probability].sum()) for probability in (0, 1))
    increase, decrease = (1 - (1 - POWER) ** (1 / count) if count else None for count in counts)
    return increase, decrease


def _build_groups(tally: ShotTally, budget: Budget) -> list[ProbabilityGroup]:
    budget.spend(50 * int(tally.shots.sum()))
    tails, p_values = np.empty((2, len(tally.probabilities)))
    for shots in set(tally.shots.tolist()):
        has_same_count = tally.shots == shots
        probabilities, hits = tally.probabilities[has_same_count], tally.hits[has_same_count]
        null_pmf = compute_binomial_pmf(shots, probabilities, 1 - probabilities, shots)
        tails[has_same_count], p_values[has_same_count] = (
            compute_one_sided_p(null_pmf, hits, probabilities * shots),
            compute_two_sided_p(null_pmf, hits),
        )
    certain = (tally.probabilities == 0) | (tally.probabilities == 1)
    tails[certain] = p_values[certain] = (tally.hits == tally.probabilities * tally.shots)[certain]
    tested = tally.shots >= MIN_GROUP_SHOTS
    q_values = np.full(len(tested), None)
    q_values[tested] = adjust_p_values(p_values[tested])
    columns = (*tally, tails, p_values, q_values)
    return [ProbabilityGroup(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _compute_total_hits_pmf(tally: ShotTally, budget: Budget) -> Floats:
    parts = list(_iter_partial_pmfs(tally))
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [*(convolve(left, right, budget) for left, right in pairs), *parts[len(parts) // 2 * 2 :]]
    return parts[0][: int(tally.shots.sum()) + 1]


def _iter_partial_pmfs(tally: ShotTally) -> Iterator[Floats]:
    """Yield a binomial pmf for each frequent probability, then a pmf for each block of the other shots."""
    common = tally.shots >= _BLOCK_SIZE
    for probability, shots in zip(
        tally.probabilities[common].tolist(), tally.shots[common].tolist(), strict=True
    ):
        yield compute_binomial_pmf(shots, probability, 1 - probability, shots)
    singles = tally.probabilities[~common].repeat(tally.shots[~common])
    blocks = np.append(singles, np.zeros(_BLOCK_SIZE - len(singles) % _BLOCK_SIZE)).reshape(_BLOCK_SIZE, -1)
    totals = np.zeros((_BLOCK_SIZE + 1, blocks.shape[1]))
    totals[0] = 1
    for probabilities in blocks:
        hit_mass = totals[:-1] * probabilities
        totals *= 1 - probabilities
        totals[1:] += hit_mass
    yield from totals.T
