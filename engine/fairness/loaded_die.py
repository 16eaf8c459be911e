"""Tests of whether a die's face counts match its probabilities.

Pearson's chi-square tests all faces together, with 3% of the 5% significance level. Its asymptotic
distribution holds when every expected count is large enough; otherwise fair rolls are simulated. Another 1%
goes to an exact binomial test of each face, which is better at finding one loaded face and whose power is
known exactly. A die of two faces needs only that test. The last 1% goes to the test of the mean, which finds
a die that rolls low or high; without that test, it goes to the chi-square.

Several dice share the significance level equally (Bonferroni), so that the family-wise rate stays at 5%.

When only one face was counted, its count is binomial. Users count the face that stood out, so the p-value is
multiplied by the number of faces (Bonferroni), which keeps the nominal rate whichever face is chosen.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.engine.fairness.mean_test import MeanTest
from oddsmith.engine.fairness.significance import (
    SIGNIFICANCE_LEVEL,
    TIE_TOLERANCE,
    FairnessVerdict,
    PValue,
    compute_all_two_sided_p,
    compute_detectable_effect,
    compute_one_sided_p,
    compute_two_sided_p,
    create_seeded_generator,
    estimate_p_value,
)
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.binomial import compute_binomial_pmf
from oddsmith.engine.probability.clamping import clamp_probability

MAX_ROLLS = 1_000_000
MAX_FACES = 1_000
MAX_DICE = 200
FACE_LEVEL = 0.01
MEAN_LEVEL = 0.01
_MIN_EXPECTED_COUNT = 5
_MIN_EXPECTED_COUNT_IN_TAIL = 50
_MIN_DRAWS, _MAX_DRAWS = 199, 9_999
_MAX_SIMULATED_COUNTS = 1_000_000
# Faces below this fraction of the highest probability are pooled for testing.
_RARE_FACE_RATIO = 1e-3
_SMALLER_DIE_LEVEL = 1e-4


class DieTest(NamedTuple):
    """The results of all the tests on one die."""

    chi_square: float
    p: PValue
    # The exact two-sided p-value of each face.
    face_p_values: Floats
    is_unfair: bool
    # The highest face probability, and the value to which it must rise to be detected with 80% power, if any.
    fair_probability: float
    detectable_probability: float | None
    mean: MeanTest | None
    # Whether the test of the mean rejects the die, and no single face is more significant.
    has_biased_mean: bool

    @property
    def verdict(self) -> FairnessVerdict:
        """The verdict: "too_few" if a face could double, or gain 10 points, without being detected."""
        if self.is_unfair:
            return "unfair"
        has_power = (
            self.detectable_probability
            and self.detectable_probability - self.fair_probability <= min(self.fair_probability, 0.1)
        )
        return "no_sign" if has_power else "too_few"


def compute_die_test(
    probabilities: Floats, counts: Ints, budget: Budget, die_count: int = 1, mean: MeanTest | None = None
) -> DieTest:
    """Test `counts` against `probabilities`, as one of `die_count` dice that are tested together.

    `mean` is the test of the mean of the same rolls, if the faces are numeric.
    """
    probabilities = np.maximum(probabilities, 1e-200)
    roll_count = int(counts.sum())
    check_limit(roll_count, MAX_ROLLS, "rolls")
    check_limit(len(probabilities), MAX_FACES, "faces")
    weights, kinds = np.unique(probabilities.round(15), return_inverse=True)
    budget.spend(roll_count * 60 * len(weights))
    face_p_values = np.empty(len(probabilities))
    for kind in range(len(weights)):
        probability = float(probabilities[kinds == kind][0])
        complement = float(np.delete(probabilities, (kinds == kind).argmax()).sum())
        null_pmf = compute_binomial_pmf(roll_count, probability, complement, roll_count)
        face_p_values[kinds == kind] = compute_all_two_sided_p(null_pmf)[counts[kinds == kind]]
    statistic = float(_compute_chi_square(counts, probabilities * roll_count))
    level = (SIGNIFICANCE_LEVEL - FACE_LEVEL - (MEAN_LEVEL if mean else 0)) / die_count
    if len(probabilities) == 2:
        p, face_level, mean = PValue(float(face_p_values[0])), SIGNIFICANCE_LEVEL / die_count, None
    else:
        p = _compute_chi_square_p(statistic, probabilities, counts, die_count, level, budget)
        face_level = FACE_LEVEL / len(probabilities) / die_count
    # After the loop, `null_pmf` and `probability` are those of the most probable face.
    increase = compute_detectable_effect(null_pmf, face_level, 1)
    mean_p_value, face_p_value = mean.p_value if mean else 1.0, float(face_p_values.min())
    has_biased_face = face_p_value <= min(face_level, mean_p_value)
    has_biased_mean = mean_p_value <= MEAN_LEVEL / die_count and not has_biased_face
    is_unfair = p.value <= level or face_p_value <= face_level or has_biased_mean
    return DieTest(
        statistic,
        p,
        face_p_values,
        is_unfair,
        probability,
        increase and probability + increase / roll_count,
        mean,
        has_biased_mean,
    )


def compute_chi_square_tail(statistic: float, degrees_of_freedom: int) -> float:
    """Return the chi-square upper tail at `statistic`.

    It is a sum of Poisson terms, plus a normal tail if `degrees_of_freedom` is odd.
    """
    half = statistic / 2
    if not half:
        return 1.0
    powers = (degrees_of_freedom / 2 - step for step in range(1, degrees_of_freedom // 2 + 1))
    terms = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return clamp_probability(terms + degrees_of_freedom % 2 * math.erfc(math.sqrt(half)))


def _compute_chi_square(counts: Ints, expected: Floats) -> Floats:
    statistics: Floats = np.square(counts - expected) @ (1 / expected)
    return statistics


def _compute_chi_square_p(
    statistic: float, probabilities: Floats, counts: Ints, die_count: int, level: float, budget: Budget
) -> PValue:
    roll_count = int(counts.sum())
    min_expected = probabilities.min() * roll_count
    if min_expected >= _MIN_EXPECTED_COUNT - 1e-9:
        p_value = compute_chi_square_tail(statistic, len(probabilities) - 1)
        # With several dice each is tested far in the tail, where the asymptotic distribution needs more
        # rolls.
        if (
            die_count == 1
            or min_expected >= _MIN_EXPECTED_COUNT_IN_TAIL
            or not level / 1000 < p_value <= level
        ):
            return PValue(p_value)

    def simulate(draws: int) -> PValue:
        """Return the p-value estimated from `draws` simulated fair samples."""
        budget.spend(draws * len(probabilities) * 50)
        null_samples = _compute_chi_square(
            create_seeded_generator(counts).multinomial(roll_count, probabilities, draws),
            probabilities * roll_count,
        )
        return estimate_p_value(int((null_samples >= statistic * (1 - TIE_TOLERANCE)).sum()), draws)

    max_draws = min(_MAX_SIMULATED_COUNTS // len(probabilities), _MAX_DRAWS)
    if die_count > 1:
        # Most dice are far from significant, which a short simulation shows.
        pilot = simulate(max(max_draws // die_count, _MIN_DRAWS))
        if pilot.value - pilot.margin > level and pilot.value > 5 / pilot.draws:
            return pilot
    return simulate(max_draws)


def find_common_faces(probabilities: Floats) -> Bools:
    """Return a mask of the faces to test individually. Many rare faces would reduce the test's power."""
    common: Bools = probabilities >= _RARE_FACE_RATIO * probabilities.max()
    return common if (~common).sum() > 1 else np.ones(len(probabilities), dtype=np.bool_)


def merge_rare_faces[Number: (np.float64, np.int64)](
    values: NDArray[Number], common: Bools
) -> NDArray[Number]:
    """Return the `common` entries of `values`, followed by the sum of the others if there are any."""
    return values if common.all() else np.append(values[common], values[~common].sum())


def detect_smaller_die(counts: Ints, sizes: Sequence[int]) -> int | None:
    """Return the smallest of `sizes` that explains a uniform die's improbably low `counts`, or None."""
    roll_count = int(counts.sum())
    highest = int(np.flatnonzero(counts).max(initial=0)) + 1
    sides = next((size for size in sizes if highest <= size < len(counts)), None)
    if sides is None or (sides / len(counts)) ** roll_count > _SMALLER_DIE_LEVEL:
        return None
    statistic = float(_compute_chi_square(counts[:sides], np.full(sides, roll_count / sides)))
    # The smaller die may itself be loaded, so it is enough that all its faces came up.
    return sides if counts[:sides].all() or compute_chi_square_tail(statistic, sides - 1) > 0.01 else None


_ROLL_COST = 100


class FaceCountTest(NamedTuple):
    """The result of the binomial test of one face's count."""

    expected: float
    # The tail probability of the count, on its side of `expected`.
    tail: float
    # Two-sided, and adjusted for the choice of face.
    p_value: float


def compute_face_test(
    probabilities: Floats, face: int, count: int, roll_count: int, budget: Budget
) -> FaceCountTest:
    """Test whether `count` in `roll_count` rolls fits the face at index `face` of `probabilities`."""
    budget.spend(_ROLL_COST * roll_count)
    probability, complement = float(probabilities[face]), float(np.delete(probabilities, face).sum())
    null_pmf, observed = (
        compute_binomial_pmf(roll_count, probability, complement, roll_count)[None],
        np.array([count]),
    )
    tail = compute_one_sided_p(null_pmf, observed, np.array([probability * roll_count]))
    # On a die of two faces, one count fixes the other.
    comparison_count = len(probabilities) if len(probabilities) > 2 else 1
    return FaceCountTest(
        probability * roll_count,
        float(tail[0]),
        min(float(compute_two_sided_p(null_pmf, observed)[0]) * comparison_count, 1.0),
    )
