"""Sums and mixtures of independent rolls. A sum is a convolution.

Convolution is direct, not by FFT, so every term is positive and small tails keep their relative accuracy.

A sum of n rolls takes about log n convolutions, by repeated squaring. A fair die of a * b faces equals a fair
die of a faces plus a times one of b faces, as a d100 is two d10, and the sums of those two are far shorter.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.binomial import compute_binomial_row
from oddsmith.engine.probability.bounds import add_bounds, multiply_bounds
from oddsmith.engine.probability.distribution import (
    MAX_OUTCOMES,
    Distribution,
    Remainder,
    build_constant,
    build_distribution,
    check_size,
    combine_remainders,
    merge_remainders,
)

MULTIPLY_COST = 0.1
# Up to this many products, selecting a faster method costs more than it saves.
_MAX_DIRECT_PRODUCTS = 10_000
_SUBNORMAL_SCALE = 2.0**500
# Matrix products are faster than `np.correlate` once the two arrays reach these lengths.
_MIN_LONGER_LENGTH, _MIN_SHORTER_LENGTH = 600, 12
# The maximum length of each operand in one matrix product, so that it stays in cache.
_SPACED_CHUNK_SIZE, _DENSE_CHUNK_SIZE = 2_048, 256
_BLOCK_SIZE = 32
_SYMMETRY_THRESHOLD = 600


def convolve(
    left: Floats, right: Floats, budget: Budget, *, symmetric: bool = False, stride: int = 1
) -> Floats:
    """Return the convolution of `left` and `right`, where the outcomes of `right` are `stride` apart.

    `symmetric` asserts that both arrays are palindromes, which halves the work.
    """
    if len(left) * len(right) <= _MAX_DIRECT_PRODUCTS and stride == 1:
        budget.spend(MULTIPLY_COST * _MAX_DIRECT_PRODUCTS)
        return np.correlate(left, right[::-1], "full")
    if min(left.item(0), left.item(-1)) * min(right.item(0), right.item(-1)) > 1e-300:
        return _convolve(left, right, budget, symmetric, stride)
    # Trim the underflowed ends, and scale the rest out of the subnormal range, where arithmetic is slow.
    result = np.zeros(len(left) + stride * (len(right) - 1))
    left_start, scaled_left = _trim_and_scale(left, symmetric)
    right_start, scaled_right = (
        (left_start, scaled_left) if right is left else _trim_and_scale(right, symmetric)
    )
    scaled_result = _convolve(scaled_left, scaled_right, budget, symmetric, stride)
    np.multiply(
        scaled_result,
        1 / (_SUBNORMAL_SCALE * _SUBNORMAL_SCALE),
        out=result[left_start + stride * right_start :][: len(scaled_result)],
    )
    return result


def _trim_and_scale(probabilities: Floats, symmetric: bool) -> tuple[int, Floats]:
    nonzero = probabilities > 0
    start = int(nonzero.argmax())
    stop = len(probabilities) - (start if symmetric else int(nonzero[::-1].argmax()))
    return start, probabilities[start:stop] * _SUBNORMAL_SCALE


def _convolve(left: Floats, right: Floats, budget: Budget, symmetric: bool, stride: int) -> Floats:
    budget.spend(MULTIPLY_COST * len(left) * len(right))
    size = len(left) + stride * (len(right) - 1)
    term_count = (size + 1) // 2 if symmetric and size > _SYMMETRY_THRESHOLD else size
    if stride > 1:
        terms = _convolve_in_chunks(right, left, term_count, stride)
    elif left is right and term_count < size:
        # The first half of (low + high) squared is that of (low + 2 high) times low.
        low = left[: (len(left) + 1) // 2]
        terms = _convolve_prefix(np.concatenate((low, 2 * left[len(low) :])), low, term_count)
    else:
        terms = _convolve_prefix(left, right, term_count)
    return terms if term_count == size else np.concatenate((terms, terms[: size // 2][::-1]))


def _convolve_prefix(left: Floats, right: Floats, term_count: int) -> Floats:
    """Return the first `term_count` terms of the convolution of `left` and `right`."""
    longer, shorter = (left, right) if len(left) >= len(right) else (right, left)
    if len(longer) < _MIN_LONGER_LENGTH or len(shorter) < _MIN_SHORTER_LENGTH:
        return np.correlate(longer, shorter[::-1], "full")[:term_count]
    return _convolve_in_chunks(longer, shorter, term_count)


def _convolve_in_chunks(spaced: Floats, dense: Floats, term_count: int, stride: int = 1) -> Floats:
    """Compute `_convolve_prefix` by matrix products. The outcomes of `spaced` are `stride` apart."""
    result = np.zeros(term_count)
    for spaced_start, dense_start in product(
        range(0, len(spaced), _SPACED_CHUNK_SIZE), range(0, len(dense), _DENSE_CHUNK_SIZE * stride)
    ):
        spaced_chunk, dense_chunk = (
            spaced[spaced_start : spaced_start + _SPACED_CHUNK_SIZE],
            dense[dense_start : dense_start + _DENSE_CHUNK_SIZE * stride],
        )
        output = result[spaced_start * stride + dense_start :][
            : (len(spaced_chunk) - 1) * stride + len(dense_chunk)
        ]
        if len(output):
            output += _convolve_by_toeplitz(spaced_chunk, dense_chunk, len(output), stride)
    return result


def _convolve_by_toeplitz(row: Floats, kernel: Floats, term_count: int, stride: int) -> Floats:
    """Convolve blockwise: each block is a window of `row` times the Toeplitz matrix of `kernel`."""
    advance, last = max(_BLOCK_SIZE // stride, 1), (len(kernel) - 1) // stride
    block_size, window_size = advance * stride, last + advance
    block_count, row = -(-term_count // block_size), row[: -(-term_count // stride)]
    padded_row, padded_kernel = (
        np.zeros(block_count * advance + last),
        np.zeros(window_size * stride + block_size),
    )
    padded_row[last : last + len(row)] = row
    padded_kernel[block_size - stride :][: len(kernel)] = kernel
    windows = np.ndarray((block_count, window_size), np.float64, padded_row, 0, (8 * advance, 8))
    toeplitz = np.ndarray(
        (window_size, block_size), np.float64, padded_kernel, 8 * (window_size - 1) * stride, (-8 * stride, 8)
    )
    sums: Floats = windows.copy() @ toeplitz.copy()
    return sums.ravel()[:term_count]


# Sums with no more terms than this use neither symmetry nor factorization.
_OPTIMIZATION_THRESHOLD = 1_500
_POWER_COST_CHECK_THRESHOLD = 10_000
# The total width, in standard deviations, outside which the probabilities of a sum underflow.
_UNDERFLOW_WIDTH_SD = 70


def combine_copies[T](roll: T, count: int, combine: Callable[[T, T], T]) -> T:
    """Fold `count` >= 1 independent copies of `roll` with `combine`, by repeated squaring."""
    result = roll
    for bit in bin(count)[3:]:
        result = combine(result, result)
        if bit == "1":
            result = combine(result, roll)
    return result


def compute_convolution_power(probabilities: Floats, count: int, budget: Budget) -> Floats:
    """Return the pmf of the sum of `count` >= 1 rolls of a die with evenly spaced faces."""
    face_count = len(probabilities)
    if face_count == 2 and count > 2:
        return compute_binomial_row(count, probabilities.item(1), probabilities.item(0))
    is_symmetric = count * face_count > _OPTIMIZATION_THRESHOLD and bool(
        (probabilities == probabilities[::-1]).all()
    )
    if (
        is_symmetric
        and (low_factor := _find_split_factor(face_count, count))
        and (probabilities == probabilities[0]).all()
    ):
        if count * face_count > _POWER_COST_CHECK_THRESHOLD:
            budget.require(_estimate_fair_power_cost(face_count, count))
        rows = {
            size: compute_convolution_power(np.full(size, 1 / size), count, budget)
            for size in {low_factor, face_count // low_factor}
        }
        return convolve(
            rows[low_factor], rows[face_count // low_factor], budget, symmetric=True, stride=low_factor
        )
    if count * face_count > _POWER_COST_CHECK_THRESHOLD:
        budget.require(_estimate_last_squaring_cost(face_count, _compute_sd(probabilities), count))
    return combine_copies(probabilities, count, partial(convolve, budget=budget, symmetric=is_symmetric))


def _estimate_fair_power_cost(face_count: int, count: int) -> float:
    """Return a lower bound on the steps of `compute_convolution_power` for a fair die."""
    if face_count <= 2:
        return 0
    if low_factor := _find_split_factor(face_count, count):
        sizes = low_factor, face_count // low_factor
        first, second = (_estimate_nonzero_length(size - 1, _compute_fair_sd(size), count) for size in sizes)
        return MULTIPLY_COST * first * second + sum(
            _estimate_fair_power_cost(size, count) for size in set(sizes)
        )
    halvings = range(count.bit_length())
    return sum(
        _estimate_last_squaring_cost(face_count - 1, _compute_fair_sd(face_count), count >> shift)
        for shift in halvings
    )


def _estimate_last_squaring_cost(face_count: int, sd: float, count: int) -> float:
    """Estimate the steps of the last squaring in a sum of `count` dice with standard deviation `sd`."""
    return MULTIPLY_COST * _estimate_nonzero_length(face_count, sd, count // 2) ** 2


def _estimate_nonzero_length(face_count: int, sd: float, count: int) -> float:
    return min(count * face_count, _UNDERFLOW_WIDTH_SD * sd * math.sqrt(count))


def _find_split_factor(face_count: int, count: int) -> int | None:
    """Return the smaller factor of the best split of `face_count`, or None if splitting saves no work."""
    if count < 2 or count * face_count <= _OPTIMIZATION_THRESHOLD:
        return None
    return next((size for size in range(math.isqrt(face_count), 1, -1) if face_count % size == 0), None)


def _compute_fair_sd(face_count: int) -> float:
    return math.sqrt((face_count**2 - 1) / 12)


def _compute_sd(probabilities: Floats) -> float:
    faces = np.arange(len(probabilities))
    return math.sqrt(((faces - faces.dot(probabilities)) ** 2).dot(probabilities))


# Costs in steps: of any call, of one outcome of a result, and of one pair of outcomes when they are sorted.
CALL_COST = 20_000
OUTCOME_COST = 25
PAIR_COST = 150
_SUM_OUTCOME_COST = 3 * OUTCOME_COST
MAX_MIXTURE_OUTCOMES = 4 * MAX_OUTCOMES
# The cost of a sum with at most this many outcomes is not estimated in advance.
_COST_CHECK_THRESHOLD = 2_000
_PAIR_BATCH_SIZE = 1_500_000


def add(left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    """Return the distribution of the sum of the independent rolls `left` and `right`."""
    remainder = combine_remainders(left, right, add_bounds)
    sizes = len(left.outcomes), len(right.outcomes)
    low = left.outcomes.item(0) + right.outcomes.item(0)
    high = left.outcomes.item(-1) + right.outcomes.item(-1)
    check_size(sum(sizes) - 1, low, high)
    budget.spend(CALL_COST + OUTCOME_COST * sum(sizes))
    if 1 in sizes:
        return Distribution(
            left.outcomes + right.outcomes, left.probabilities * right.probabilities, remainder
        )
    if high - low + 2 == sum(sizes):
        outcomes, probabilities = (
            np.arange(low, high + 1),
            convolve(left.probabilities, right.probabilities, budget),
        )
    else:
        outcomes, probabilities, _ = _add_with_gaps(left, right, budget)
    return _trim_upper_tail(Distribution(outcomes, probabilities, remainder))


def add_all(rolls: Iterable[Distribution], budget: Budget) -> Distribution:
    """Return the sum of one or more independent `rolls`, checking the total cost before any addition."""
    terms: list[Distribution] = []
    size, width, cost = 1, 0.0, 0.0
    for roll in rolls:
        terms.append(roll)
        size += len(roll.outcomes) - 1
        if size > _COST_CHECK_THRESHOLD:
            check_size(size, 0, 0)
            # Only probabilities that have not underflowed are multiplied. Their width grows like a standard
            # deviation.
            roll_width = float(np.count_nonzero(roll.probabilities))
            cost += MULTIPLY_COST * width * roll_width
            width = max(width, roll_width) if roll.remainder else math.hypot(width, roll_width)
            if len(terms) > 1:
                cost += OUTCOME_COST * (width if roll.remainder else size)
            budget.require(cost)
    total, *addends = terms
    remaining_width = sum(np.count_nonzero(addend.probabilities) for addend in addends)
    for addend in addends:
        # Each remaining addend is convolved with a total that is at least as wide as this one.
        budget.require(MULTIPLY_COST * float(np.count_nonzero(total.probabilities)) * float(remaining_width))
        remaining_width -= np.count_nonzero(addend.probabilities)
        total = add(total, addend, budget)
    return total


def apply_pairwise(
    operation: Callable[[Ints, Ints], Ints], left: Distribution, right: Distribution, budget: Budget
) -> Distribution:
    """Apply `operation` to every pair of outcomes, in batches to bound memory. Ignore remainders."""
    budget.spend(PAIR_COST * len(left.outcomes) * len(right.outcomes))
    batch_size = max(_PAIR_BATCH_SIZE // len(right.outcomes), 1)
    total: Distribution | None = None
    for batch in (slice(start, start + batch_size) for start in range(0, len(left.outcomes), batch_size)):
        results = operation(left.outcomes[batch, None], right.outcomes).ravel()
        probabilities = (left.probabilities[batch, None] * right.probabilities).ravel()
        if total:
            results, probabilities = (
                np.append(total.outcomes, results),
                np.append(total.probabilities, probabilities),
            )
        total = build_distribution(results, probabilities)
    assert total is not None
    return total


def _add_with_gaps(left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    pairwise_cost = PAIR_COST * len(left.outcomes) * len(right.outcomes)
    spans = [left.span, right.span]
    has_adjacent_outcomes = spans[0] < 2 * len(left.outcomes) - 1 or spans[1] < 2 * len(right.outcomes) - 1
    if (step := 1 if has_adjacent_outcomes else _find_common_step(left, right)) > 1:
        spans = [(span - 1) // step + 1 for span in spans]
    if sum(spans) > 2 * MAX_OUTCOMES or pairwise_cost < CALL_COST + MULTIPLY_COST * math.prod(spans) + sum(
        spans
    ):
        return apply_pairwise(np.add, left, right, budget)

    def to_dense(roll: Distribution, span: int, weights: Floats) -> Floats:
        """Return `weights` on a grid of `span` points, with zeros in the gaps of `roll`."""
        if span == len(weights):
            return weights
        row, offsets = np.zeros(span), roll.outcomes - roll.outcomes.item(0)
        row[offsets // step if step > 1 else offsets] = weights
        return row

    budget.spend(OUTCOME_COST * sum(spans))
    support = probabilities = convolve(
        to_dense(left, spans[0], left.probabilities), to_dense(right, spans[1], right.probabilities), budget
    )
    if (
        left.probabilities.item(left.probabilities.argmin())
        * right.probabilities.item(right.probabilities.argmin())
        < 1e-300
    ):
        indicators = np.ones_like(left.probabilities), np.ones_like(right.probabilities)
        support = convolve(
            to_dense(left, spans[0], indicators[0]), to_dense(right, spans[1], indicators[1]), budget
        )
    (possible,) = support.nonzero()
    check_size(len(possible), 0, 0)
    offsets = possible * step if step > 1 else possible
    return Distribution(offsets + (left.outcomes.item(0) + right.outcomes.item(0)), probabilities[possible])


def _find_common_step(*rolls: Distribution) -> int:
    return math.gcd(*(int(np.gcd.reduce(roll.outcomes - roll.outcomes.item(0))) for roll in rolls))


def _trim_upper_tail(roll: Distribution) -> Distribution:
    """Move the top outcomes of `roll` into its unbounded remainder if they are far less probable."""
    if roll.remainder is None or roll.high < math.inf:
        return roll
    probability = roll.remainder.probability
    tolerance = probability / 100
    kept_count = len(roll.outcomes) - int(
        np.add.accumulate(roll.probabilities[::-1]).searchsorted(tolerance, "right")
    )
    if not 0 < kept_count < len(roll.outcomes):
        return roll
    remainder = merge_remainders(
        (roll.remainder, Remainder(tolerance, roll.outcomes.item(kept_count), math.inf))
    )
    return Distribution(roll.outcomes[:kept_count], roll.probabilities[:kept_count], remainder)


def repeat(roll: Distribution, count: int, budget: Budget) -> Distribution:
    """Return the distribution of the sum of `count` independent copies of `roll`."""
    if count <= 1:
        return roll if count else build_constant(0)
    size, low, high = len(roll.outcomes), roll.outcomes.item(0), roll.outcomes.item(-1)
    if roll.remainder is None:
        check_size(count * (size - 1) + 1, count * low, count * high)
    has_gaps = size > 2 and size <= high - low
    if has_gaps and not roll.remainder and _can_fill_gaps(roll, count):
        filled = Distribution(
            np.arange(low, high + 1),
            np.bincount(roll.outcomes - low, roll.probabilities).astype(np.float64, copy=False),
        )
        outcomes, probabilities, _ = repeat(filled, count, budget)
        (possible,) = probabilities.nonzero()
        return Distribution(outcomes[possible], probabilities[possible])
    if roll.remainder or has_gaps:
        if count * size > _COST_CHECK_THRESHOLD:
            # The upper tail of an unbounded sum is trimmed, which leaves about half of the width.
            budget.require(_estimate_squaring_cost(roll, count) / (4 if roll.remainder else 1))
        outcomes, probabilities, remainder = _add_copies(roll, count, budget)
    else:
        budget.spend(CALL_COST + _SUM_OUTCOME_COST * count * (size - 1))
        outcomes, remainder = np.arange(count * low, count * high + 1, high - low if size == 2 else 1), None
        probabilities = compute_convolution_power(roll.probabilities, count, budget)
    # The rounding error of the die's probabilities is multiplied by `count`; normalizing removes it.
    return Distribution(outcomes, probabilities / np.add.reduce(probabilities), remainder)


def _add_copies(roll: Distribution, count: int, budget: Budget) -> Distribution:
    """Sum `count` copies of `roll` by repeated squaring, failing once the rest would exceed `budget`.

    A squaring costs at least about twice the previous one, except while an exploding die's tail dominates.
    """
    squaring_costs: list[float] = []

    def add_with_forecast(left: Distribution, right: Distribution) -> Distribution:
        """Add `left` and `right`, first checking the extrapolated cost if this is a squaring."""
        if left is not right:
            return add(left, right, budget)
        if len(squaring_costs) > 1:
            growth = min(squaring_costs[-1] / squaring_costs[-2], 2)
            exponents = range(1, count.bit_length() - len(squaring_costs))
            budget.require(squaring_costs[-1] * sum(growth**exponent for exponent in exponents))
        spent_before = budget.spent
        total = add(left, right, budget)
        squaring_costs.append(budget.spent - spent_before)
        return total

    return combine_copies(roll, count, add_with_forecast)


def _can_fill_gaps(roll: Distribution, count: int) -> bool:
    """Return whether `roll` has few gaps and no possible total of `count` copies underflows to 0.0."""
    min_probability: float = roll.probabilities.item(roll.probabilities.argmin())
    return roll.span < min(2 * len(roll.outcomes), MAX_OUTCOMES / count) and min_probability**count > 1e-300


def estimate_fair_sum_cost(face_count: int, count: int) -> float:
    """Return a lower bound on the steps of `repeat` for `count` fair dice of `face_count` faces."""
    return (
        _SUM_OUTCOME_COST * count * (face_count - 1) + _estimate_fair_power_cost(face_count, count)
        if count > 1
        else 0
    )


def _estimate_squaring_cost(roll: Distribution, count: int) -> float:
    step = max((roll.span - 1) / max(len(roll.outcomes) - 1, 1), 1)
    return _estimate_last_squaring_cost(len(roll.outcomes), roll.compute_mean_and_sd()[1] / step, count)


def mix(parts: Sequence[tuple[float, Distribution]], budget: Budget) -> Distribution:
    """Return the mixture of `parts`, given as (weight, distribution). Every part counts as possible."""
    if len(parts) == 1 and parts[0][0] == 1:
        return parts[0][1]
    size = sum(len(roll.outcomes) for _, roll in parts)
    check_limit(size, MAX_MIXTURE_OUTCOMES, "results on all the faces of a die")
    budget.spend(CALL_COST / 4 * len(parts) + OUTCOME_COST * size)
    probabilities = [
        roll.probabilities if weight == 1 else roll.probabilities * weight for weight, roll in parts
    ]
    remainder = merge_remainders(
        [
            part_remainder._replace(probability=part_remainder.probability * weight)
            for weight, (_, _, part_remainder) in parts
            if part_remainder
        ]
    )
    if len(parts) == 1:
        return Distribution(parts[0][1].outcomes, probabilities[0], remainder)
    return build_distribution(
        np.concatenate([roll.outcomes for _, roll in parts]), np.concatenate(probabilities), remainder
    )


def repeat_randomly(roll: Distribution, count_distribution: Distribution, budget: Budget) -> Distribution:
    """Return the sum of N copies of `roll`, with N from `count_distribution`, by Horner's rule."""
    counts: list[int] = count_distribution.outcomes.tolist()
    if roll.low == roll.high:
        check_size(0, counts[-1] * int(roll.low), counts[-1] * int(roll.low))
        outcomes = count_distribution.outcomes * int(roll.low)
        total = (
            Distribution(outcomes, count_distribution.probabilities)
            if roll.low > 0
            else build_distribution(outcomes, count_distribution.probabilities)
        )
    else:
        face_count = len(roll.outcomes)
        budget.require(
            len(counts)
            * (counts[-1] - counts[0])
            * (face_count - 1)
            * (OUTCOME_COST + MULTIPLY_COST * face_count / 2)
        )
        zero = build_constant(0)
        total = zero._replace(probabilities=count_distribution.probabilities[-1:])
        steps = range(len(counts) - 2, -1, -1)
        # If the counts have gaps, the cost of one step does not predict the next.
        for index in budget.iter_sequential(steps) if len(counts) == count_distribution.span else steps:
            partial_sum = add(total, repeat(roll, counts[index + 1] - counts[index], budget), budget)
            total = mix([(1, partial_sum), (float(count_distribution.probabilities[index]), zero)], budget)
        total = add(total, repeat(roll, counts[0], budget), budget)
    if (count_remainder := count_distribution.remainder) is None:
        return total
    sum_remainder = count_remainder.map_bounds(partial(multiply_bounds, (roll.low, roll.high)))
    return total._replace(remainder=merge_remainders((sum_remainder, total.remainder)))
