"""Runs of successes in n trials.

With q = 1 - p and c = q p^r, inclusion-exclusion over the indices where a run of r can start gives

    P(a run of r) = p^r × the sum over k ≥ 0 of (-c)^k C(m, k) (1 + q (m - k) / (k + 1)),
    where m = n - (k + 1) r.

The terms shrink like (n c)^k / k!, so their number does not grow with n. They alternate, and so are summed in
50-digit decimals. The probability of no run is below exp(-(n - r) c), which is negligible past exponent 40.
"""

import math
from bisect import bisect_left
from decimal import Context, Decimal, localcontext
from typing import NamedTuple

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import clamp_probability

_DECIMAL_CONTEXT = Context(prec=50, Emin=-(10**15), Emax=10**15)
_CERTAINTY_EXPONENT = 40
_NEGLIGIBLE = Decimal("1e-20")
_MAX_RUN_LENGTH_COUNT = 10_000
_RUN_COST = 40_000


class CappedRates(NamedTuple):
    """The long-run success rate of a generator that caps streaks, and its fraction of forced results."""

    rate: float
    # The fraction of trials whose result is forced.
    forced: float


def compute_run_probability(probability: float, run_length: int, trials: int) -> float:
    """Return the probability of at least `run_length` consecutive successes in `trials`."""
    if run_length > trials or probability in (0, 1):
        return float(run_length <= trials and probability == 1)
    if _is_run_almost_certain(probability, run_length, trials):
        return clamp_probability(1.0)
    with localcontext(_DECIMAL_CONTEXT):
        hit = +Decimal(probability)
        miss, full_run_probability = 1 - hit, hit**run_length
        total, power = Decimal(0), full_run_probability
        for other_run_count in range((trials - run_length) // (run_length + 1) + 1):
            free_trials = trials - (other_run_count + 1) * run_length
            term = (
                power
                * math.comb(free_trials, other_run_count)
                * (1 + miss * (free_trials - other_run_count) / (other_run_count + 1))
            )
            total += term
            if abs(term) < _NEGLIGIBLE * min(abs(total), Decimal(1)):
                break
            power *= -miss * full_run_probability
    return clamp_probability(float(total))


def compute_longest_run_quantile(probability: float, trials: int, level: float) -> int:
    """Return the quantile at `level` of the longest run in `trials`."""
    run_lengths = _find_uncertain_lengths(probability, trials)
    offset = bisect_left(
        run_lengths,
        True,
        key=lambda run_length: compute_run_probability(probability, run_length, trials) <= 1 - level + 1e-12,
    )
    return run_lengths.start - 1 + offset


def compute_longest_run_mean(probability: float, trials: int, budget: Budget) -> float | None:
    """Return the mean longest run in `trials`, or None if too many lengths are uncertain.

    That only happens for a `probability` above 99.5%.
    """
    run_lengths = _find_uncertain_lengths(probability, trials)
    if len(run_lengths) > _MAX_RUN_LENGTH_COUNT:
        return None
    budget.spend(_RUN_COST * len(run_lengths))
    return (
        run_lengths.start
        - 1
        + math.fsum(compute_run_probability(probability, run_length, trials) for run_length in run_lengths)
    )


def _find_uncertain_lengths(probability: float, trials: int) -> range:
    """Return the run lengths that are neither almost certain nor almost impossible in `trials`."""
    if probability in (0, 1):
        return range(1 + trials * int(probability), 0)
    decay_rate = -math.log(probability)
    max_length = min(trials, math.ceil((math.log(trials) + 32) / decay_rate))
    min_length = min(
        max(int(math.log(trials * (1 - probability) / _CERTAINTY_EXPONENT) / decay_rate), 0), max_length
    )
    while min_length and not _is_run_almost_certain(probability, min_length, trials):
        min_length -= 1 + min_length // 100
    return range(min_length + 1, max_length + 1)


def compute_mean_wait(probability: float, run_length: int) -> float | None:
    """Return the mean trials to complete a run of `run_length`, or None if infinite or too large."""
    if probability == 0 or -run_length * math.log(probability) > 650:
        return None
    return _compute_mean_run_length(probability, run_length) / probability**run_length


def compute_capped_rates(probability: float, cap: int, *, hits: bool, misses: bool) -> CappedRates:
    """Return the rates when the opposite result is forced after `cap` consecutive `hits` or `misses`.

    Runs of hits and of misses alternate, so the rate is the hits' fraction of the two mean lengths.
    """
    lengths, forced = [], 0.0
    for continue_probability, end_probability, is_capped in (
        (probability, 1 - probability, hits),
        (1 - probability, probability, misses),
    ):
        if not is_capped and not end_probability:
            return CappedRates(probability, 0.0)
        lengths.append(
            _compute_mean_run_length(continue_probability, cap) if is_capped else 1 / end_probability
        )
        if is_capped:
            forced += continue_probability ** (cap - 1)
    return CappedRates(lengths[0] / sum(lengths), forced / sum(lengths))


def _compute_mean_run_length(continue_probability: float, cap: int) -> float:
    """Return the mean length of a run truncated at `cap`: 1 + p + ... + p^(cap - 1)."""
    if continue_probability in (0, 1):
        return float(cap if continue_probability else 1)
    return -math.expm1(cap * math.log(continue_probability)) / (1 - continue_probability)


def _is_run_almost_certain(probability: float, run_length: int, trials: int) -> bool:
    return (trials - run_length) * (1 - probability) * probability**run_length > _CERTAINTY_EXPONENT
