"""The distribution of an integer-valued roll.

`outcomes` lists exactly the possible values, so a probability that underflows to 0.0 is still known to be
possible. An unbounded roll, such as an exploding die, is truncated: its `remainder` bounds the omitted
probability, the range in which it lies, and the part of that range that may contain values missing from
`outcomes`.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.clamping import MAYBE_IMPOSSIBLE, clamp_probabilities, clamp_probability

MAX_OUTCOMES = 1_000_000
MAX_VALUE = 10**15
# A probability counts as accurate when the remainder is at most this fraction of it.
PRECISION = 1e-12
# Up to this many terms, the rounding error of a naive sum stays within `PRECISION`.
_MAX_NAIVE_SUM_TERMS = 10_000
_BLOCK_SIZE = 1024
# Uniform dice with at most this many faces are cached.
_MAX_CACHED_FACES = 100

# An inclusive lower and upper bound. Either may be infinite.
Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-math.inf, math.inf)


class Remainder(NamedTuple):
    """The truncated part of an unbounded roll: at most `probability`, on values from `low` to `high`."""

    probability: float
    low: float
    high: float
    # The subrange that may contain unlisted values. None if the remainder only repeats listed outcomes.
    unlisted_within: Bounds | None = UNBOUNDED

    @property
    def bounds(self) -> Bounds:
        """The pair (`low`, `high`)."""
        return self.low, self.high

    @property
    def unlisted_bounds(self) -> Bounds | None:
        """The range that may contain unlisted values, or None if there is none."""
        return (self.low, self.high) if self.unlisted_within is UNBOUNDED else self.unlisted_within

    def map_bounds(self, transform: Callable[[Bounds], Bounds]) -> Remainder:
        """Return the remainder of a function of the roll, whose effect on a range is `transform`."""
        low, high = transform((self.low, self.high))
        unlisted = self.unlisted_within
        return Remainder(
            self.probability,
            low,
            high,
            unlisted if unlisted is None or unlisted is UNBOUNDED else transform(unlisted),
        )


class Distribution(NamedTuple):
    """A probability mass function over integers, with an optional truncated `remainder`."""

    # In ascending order.
    outcomes: Ints
    probabilities: Floats
    remainder: Remainder | None = None

    @property
    def unlisted_bounds(self) -> Bounds | None:
        """The range that may contain values missing from `outcomes`, or None."""
        return self.remainder and self.remainder.unlisted_bounds

    @property
    def low(self) -> float:
        """The minimum possible value: an integer, or negative infinity."""
        first: int = self.outcomes.item(0)
        return (
            min(first, unlisted[0])
            if self.remainder and (unlisted := self.remainder.unlisted_bounds)
            else first
        )

    @property
    def high(self) -> float:
        """The maximum possible value: an integer, or infinity."""
        last: int = self.outcomes.item(-1)
        return (
            max(last, unlisted[1])
            if self.remainder and (unlisted := self.remainder.unlisted_bounds)
            else last
        )

    @property
    def constant_value(self) -> int | None:
        """The only possible value, or None if there are several."""
        if self.remainder is None:
            return self.outcomes.item(0) if len(self.outcomes) == 1 else None
        return int(self.low) if self.low == self.high else None

    @property
    def span(self) -> int:
        """The number of integers from the first outcome to the last, inclusive."""
        return int(self.outcomes.item(-1) - self.outcomes.item(0)) + 1

    def compute_mean_and_sd(self) -> tuple[float, float]:
        """Return the mean and the standard deviation."""
        center, offsets, shift = self._center_on_mode()
        offsets -= shift
        return center + shift, math.sqrt((offsets * offsets).dot(self.probabilities))

    @property
    def mean(self) -> float:
        """The expected value."""
        center, _, shift = self._center_on_mode()
        return center + shift

    def _center_on_mode(self) -> tuple[int, Floats, float]:
        """Return the mode, and the outcomes and mean relative to it, which avoids cancellation."""
        center: int = self.outcomes.item(self.probabilities.argmax())
        offsets = self.outcomes.astype(np.float64)
        offsets -= center
        return center, offsets, float(offsets.dot(self.probabilities))

    def find_modes(self) -> list[int]:
        """Return the outcomes that share the highest probability."""
        threshold = self.probabilities.item(self.probabilities.argmax()) * (1 - PRECISION)
        outcomes: list[int] = self.outcomes[self.probabilities >= threshold].tolist()
        return outcomes

    def to_dict(self) -> dict[int, float]:
        """Return the probability of each outcome, as built-in numbers."""
        if self.span == len(self.outcomes):
            return dict(enumerate(self.probabilities.data, self.outcomes.item(0)))
        return dict(zip(self.outcomes.data, self.probabilities.data, strict=True))

    def compute_at_least(self, targets: Ints) -> Floats:
        """Return P(X >= t) for each t in `targets`, summed from the top to keep small tails accurate."""
        tails = np.zeros(len(self.probabilities) + 1)
        tails[-2::-1] = clamp_probabilities(compute_cumulative_sum(self.probabilities[::-1]))
        if self.remainder is None:
            tails[0] = 1
            return tails[self.outcomes.searchsorted(targets)]
        probabilities = tails[self.outcomes.searchsorted(targets)]
        return clamp_probabilities(probabilities, possible=targets <= self.high, certain=targets <= self.low)

    def compute_at_most(self, targets: Ints) -> Floats:
        """Return P(X <= t) for each t in `targets`."""
        return self.negate().compute_at_least(-targets)

    def compute_upper_tail(self, target: int) -> float:
        """Return P(X >= `target`) for a single target."""
        tail = np.add.reduce(self.probabilities[self.outcomes.searchsorted(target) :])
        return clamp_probability(tail, possible=target <= self.high, certain=target <= self.low)

    def compute_pmf(self, targets: Ints) -> Floats:
        """Return P(X = t) for each t in `targets`."""
        indices = self.outcomes.searchsorted(targets)
        is_listed = self.outcomes.take(indices, mode="clip") == targets
        probabilities = self.probabilities.take(indices, mode="clip")
        probabilities = clamp_probabilities(
            probabilities, possible=is_listed, certain=self.low == self.high and is_listed
        )
        if unlisted := self.unlisted_bounds:
            probabilities[~is_listed & (unlisted[0] <= targets) & (targets <= unlisted[1])] = MAYBE_IMPOSSIBLE
        return probabilities

    def compute_quantiles(self, levels: Iterable[float]) -> list[int]:
        """Return, for each of `levels`, the lowest outcome whose cumulative probability reaches it."""
        cdf, last_index = compute_cumulative_sum(self.probabilities).data, len(self.outcomes) - 1
        return [self.outcomes.item(bisect_left(cdf, level - PRECISION, 0, last_index)) for level in levels]

    def compute_central_interval(self, coverage: float) -> tuple[int, int]:
        """Return the interval left after cutting at most (1 - `coverage`) / 2 from each tail."""
        tail_probability = (1 - coverage) / 2
        low, high = self.compute_quantiles([tail_probability + 2 * PRECISION, 1 - tail_probability])
        return low, high

    def trim_tails(self) -> Distribution:
        """Return the distribution without the tail outcomes that are too improbable to see in a chart."""
        visible = self.probabilities >= self.probabilities.item(self.probabilities.argmax()) / 2000
        visible_slice = slice(int(visible.argmax()), len(visible) - int(visible[::-1].argmax()))
        return Distribution(self.outcomes[visible_slice], self.probabilities[visible_slice])

    def negate(self) -> Distribution:
        """Return the distribution of -X."""
        remainder = self.remainder and self.remainder.map_bounds(lambda bounds: (-bounds[1], -bounds[0]))
        return Distribution(-self.outcomes[::-1], self.probabilities[::-1], remainder)

    def filter_outcomes(self, mask: Bools) -> Distribution:
        """Return the distribution conditional on the outcomes in `mask` and the remainder."""
        probabilities = np.maximum(self.probabilities[mask], math.ulp(0.0))
        total = float(np.add.reduce(probabilities))
        remainder = self.remainder and self.remainder._replace(probability=self.remainder.probability / total)
        return Distribution(self.outcomes[mask], probabilities / total, remainder)

    def drop_imprecise_outcomes(self, tolerance: float = PRECISION) -> Distribution:
        """Drop the outcomes whose relative error from the remainder could exceed `tolerance`."""
        if self.remainder is None:
            return self
        probability, low, high, _ = self.remainder
        is_precise = (
            (self.probabilities * tolerance >= probability) | (self.outcomes < low) | (self.outcomes > high)
        )
        return Distribution(self.outcomes[is_precise], self.probabilities[is_precise], self.remainder)


def compute_cumulative_sum(probabilities: Floats) -> Floats:
    """Return the cumulative sum of `probabilities`, blockwise if long so that no sum rounds 2,000 times."""
    if len(probabilities) <= _MAX_NAIVE_SUM_TERMS:
        return np.add.accumulate(probabilities)
    blocks = np.zeros((-(-len(probabilities) // _BLOCK_SIZE), _BLOCK_SIZE))
    blocks.ravel()[: len(probabilities)] = probabilities
    blocks.cumsum(axis=1, out=blocks)
    blocks[1:] += blocks[:-1, -1].cumsum()[:, None]
    return blocks.ravel()[: len(probabilities)]


@lru_cache(maxsize=256)
def build_constant(value: int) -> Distribution:
    """Return the cached, read-only distribution that always equals `value`."""
    return _make_read_only(_create_uniform(value, value))


def build_uniform(low: int, high: int) -> Distribution:
    """Return the uniform distribution on the integers from `low` to `high`."""
    return _get_cached_uniform(low, high) if high - low < _MAX_CACHED_FACES else _create_uniform(low, high)


def is_standard_die(roll: Distribution) -> bool:
    """Return whether `roll` is the cached instance of a small fair die numbered from 1."""
    return len(roll.outcomes) <= _MAX_CACHED_FACES and roll is _get_cached_uniform(1, len(roll.outcomes))


@lru_cache(maxsize=256)
def _get_cached_uniform(low: int, high: int) -> Distribution:
    return _make_read_only(_create_uniform(low, high))


def _create_uniform(low: int, high: int) -> Distribution:
    check_size(high - low + 1, low, high)
    return Distribution(np.arange(low, high + 1), np.full(high - low + 1, 1 / (high - low + 1)))


def _make_read_only(roll: Distribution) -> Distribution:
    roll.outcomes.flags.writeable = roll.probabilities.flags.writeable = False
    return roll


def build_distribution(
    values: Ints, probabilities: Floats, remainder: Remainder | None = None
) -> Distribution:
    """Build a distribution from unordered `values`, summing the `probabilities` of duplicates."""
    low, high = values.item(values.argmin()), values.item(values.argmax())
    if high - low < 4 * len(values) + 1000:
        bin_indices = values - low
        bin_counts = np.bincount(bin_indices)
        (occupied_bins,) = bin_counts.nonzero()
        outcomes, totals = (
            occupied_bins + low,
            _sum_by_bin(bin_indices, probabilities, bin_counts)[occupied_bins],
        )
    else:
        outcomes, bin_indices, bin_counts = np.unique(values, return_inverse=True, return_counts=True)
        totals = _sum_by_bin(bin_indices, probabilities, bin_counts)
    check_size(len(outcomes), low, high)
    return Distribution(outcomes, totals, remainder)


def merge_equal_rows(rows: Ints, probabilities: Floats) -> tuple[Ints, Floats]:
    """Return the distinct `rows`, and the sum of the `probabilities` of each."""
    if rows.shape[1] == 1:
        values, totals, _ = build_distribution(rows[:, 0], probabilities)
        return values[:, None], totals
    columns = np.ascontiguousarray(rows.T)
    low = columns.min(axis=1)
    sizes = (columns.max(axis=1) - low + 1).tolist()
    if math.prod(sizes) > MAX_VALUE:
        order = np.lexsort(columns)
        starts = np.flatnonzero(np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1)))
        check_limit(len(starts), MAX_OUTCOMES, "different results")
        return rows[order[starts]], np.add.reduceat(probabilities[order], starts)
    keys, totals, _ = build_distribution(
        np.ravel_multi_index(tuple(columns - low[:, None]), sizes), probabilities
    )
    return np.array(np.unravel_index(keys, sizes)).T + low, totals


def _sum_by_bin(bin_indices: Ints, probabilities: Floats, bin_counts: Ints) -> Floats:
    if len(bin_indices) <= _MAX_NAIVE_SUM_TERMS or bin_counts.max() <= _MAX_NAIVE_SUM_TERMS:
        return np.bincount(bin_indices, probabilities).astype(np.float64, copy=False)
    # Multiples of 2**-52 sum exactly, and the residuals are too small for their rounding error to matter.
    coarse = (probabilities + 1) - 1
    return (np.bincount(bin_indices, coarse) + np.bincount(bin_indices, probabilities - coarse)).astype(
        np.float64, copy=False
    )


def intersect_bounds(first: Bounds, second: Bounds) -> Bounds | None:
    """Return the intersection of `first` and `second`, or None if it is empty."""
    low, high = max(first[0], second[0]), min(first[1], second[1])
    return (low, high) if low <= high else None


def compute_hull(ranges: Iterable[Bounds | None]) -> Bounds | None:
    """Return the smallest range that contains all `ranges`, or None if there are none."""
    present_ranges = [bounds for bounds in ranges if bounds]
    return (
        (min(low for low, _ in present_ranges), max(high for _, high in present_ranges))
        if present_ranges
        else None
    )


def merge_remainders(remainders: Iterable[Remainder | None]) -> Remainder | None:
    """Return one remainder that covers all `remainders`, or None if there are none."""
    parts = [part for part in remainders if part]
    if len(parts) < 2:
        return parts[0] if parts else None
    probabilities, lows, highs, unlisted_ranges = zip(*parts, strict=True)
    unlisted = (
        UNBOUNDED
        if all(bounds is UNBOUNDED for bounds in unlisted_ranges)
        else compute_hull(part.unlisted_bounds for part in parts)
    )
    return Remainder(sum(probabilities), min(lows), max(highs), unlisted)


def check_size(outcome_count: int, low: int, high: int) -> None:
    """Raise `LimitExceededError` if `outcome_count`, `low` or `high` is beyond its limit."""
    if outcome_count > MAX_OUTCOMES or low < -MAX_VALUE or high > MAX_VALUE:
        check_limit(outcome_count, MAX_OUTCOMES, "different results")
        check_limit(max(-low, high), MAX_VALUE, "for any number")


def combine_remainders(
    left: Distribution, right: Distribution, combine_bounds: Callable[[Bounds, Bounds], Bounds]
) -> Remainder | None:
    """Return the remainder of an operation on `left` and `right` that maps ranges by `combine_bounds`."""
    if left.remainder is None and right.remainder is None:
        return None
    left_bounds, right_bounds = (left.low, left.high), (right.low, right.high)
    return merge_remainders(
        (
            left.remainder
            and left.remainder.map_bounds(lambda tail_bounds: combine_bounds(tail_bounds, right_bounds)),
            right.remainder
            and right.remainder.map_bounds(lambda tail_bounds: combine_bounds(left_bounds, tail_bounds)),
        )
    )
