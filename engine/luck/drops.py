"""The number of trials needed to collect a number of drops.

A constant-rate drop is memoryless: the probability of too few drops after t trials is a binomial tail, summed
in logarithms so that t can be huge. Any other drop has a probability for each trial since the last drop, the
last of which is 1. That gives the distribution of one waiting time, and several are a convolution.

If only featured drops count, each takes one drop or two. The number of drops is then itself a distribution,
which weights the terms of the binomial tail, or mixes one waiting time with two.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import clamp_probability
from oddsmith.engine.probability.distribution import MAX_OUTCOMES, PRECISION, Distribution, build_constant
from oddsmith.engine.probability.sums import add, mix, repeat

# In steps: one binomial tail, each of its terms, and each trial of a timer.
_TAIL_COST, _TERM_COST, _TRIAL_COST = 15_000, 30, 150


class DropTimer(NamedTuple):
    """The rules of a drop. Trials are counted from the last drop, starting at 1."""

    probability: float
    # Replaces `probability`: the drop occurs on a trial drawn uniformly from this range.
    between: tuple[int, int] | None = None
    pity: int | None = None
    # From trial `soft` on, each trial adds `step` to the probability.
    soft: int = 1
    step: float = 0.0

    def compute_probabilities(self) -> Floats:
        """Return the drop probability of each trial, up to the first that is certain."""
        ends = [self.pity, self.between and self.between[1]]
        if self.step:
            ends.append(self.soft + math.ceil(min((1 - self.probability) / self.step, 2 * MAX_OUTCOMES)))
        last = min(end for end in ends if end)
        check_limit(last, MAX_OUTCOMES, "tries before a drop is certain")
        trials = np.arange(1, last + 1)
        probabilities = self.probability + self.step * np.maximum(trials - self.soft + 1, 0)
        if self.between:
            probabilities += np.where(trials >= self.between[0], 1 / (self.between[1] - trials + 1), 0)
        probabilities[-1] = 1
        certain_index = int((probabilities >= 1 - PRECISION).argmax())
        return np.append(probabilities[:certain_index], 1.0)


class DropGoal(NamedTuple):
    """The number of featured drops required, and the probability that a drop is featured."""

    required_count: int = 1
    # The probability that a drop is the featured one. After any other drop, the next is certain to be.
    featured: float = 1.0
    # Whether the last drop was not the featured one.
    guaranteed: bool = False

    @property
    def next_featured_probability(self) -> float:
        """The probability that the next drop is the featured one."""
        return 1.0 if self.guaranteed else self.featured

    def compute_total_cost(self, first: Distribution, later: Distribution, budget: Budget) -> Distribution:
        """Return the cost of the goal, if the next drop costs `first` and each subsequent one `later`."""

        def compute_featured_cost(drop: Distribution, featured: float) -> Distribution:
            """Return the cost of one featured drop: `drop`, plus `later` unless it is `featured`."""
            if featured == 1:
                return drop
            both = add(drop, later, budget)
            return mix([(featured, drop), (1 - featured, both)], budget) if featured else both

        total = compute_featured_cost(first, self.next_featured_probability)
        if self.required_count == 1:
            return total
        return add(
            total,
            repeat(compute_featured_cost(later, self.featured), self.required_count - 1, budget),
            budget,
        )


class ConstantRateWait:
    """The number of trials to reach a goal when every trial has the same probability."""

    def __init__(self, probability: float, goal: DropGoal, budget: Budget) -> None:
        self._probability, self._budget = probability, budget
        drops = goal.compute_total_cost(build_constant(1), build_constant(1), budget)
        self._min_drops, self._max_drops = int(drops.low), int(drops.high)
        # Far enough past the goal for the upper tail, which is only used when the mode lies below the goal.
        counts = np.arange(self._max_drops + 41 + 10 * math.isqrt(self._max_drops))
        self._too_few, self._enough = drops.compute_at_least(counts + 1), drops.compute_at_most(counts)
        mean, sd = drops.compute_mean_and_sd()
        self.next_probability = probability * goal.next_featured_probability
        self.mean, self.sd = mean / probability, math.sqrt(mean * (1 - probability) + sd**2) / probability
        self.max_trials = self._max_drops if probability == 1 else None

    def compute_tails(self, trials: int) -> tuple[float, float]:
        """Return the probabilities that the goal is incomplete and complete after `trials`."""
        probability = self._probability
        if trials < self._min_drops or probability == 1:
            count = min(trials, self._max_drops)
            return float(self._too_few[count]), float(self._enough[count])
        drops = np.arange(min(trials, len(self._enough) - 1), dtype=np.float64)
        log_ratios = np.log((trials - drops) / (drops + 1) * (probability / (1 - probability)))
        pmf = np.exp(np.append(0.0, log_ratios.cumsum()) + trials * math.log1p(-probability))
        incomplete = float(pmf @ self._too_few[: len(pmf)])
        complete = 1 - incomplete if incomplete < 0.5 else float(pmf @ self._enough[: len(pmf)])
        return clamp_probability(incomplete if incomplete < 0.5 else 1 - complete), clamp_probability(
            complete
        )

    def compute_cdf(self, trials: Ints) -> Floats:
        """Return the probability that the goal is complete after each of `trials`."""
        return np.array([self.compute_tails(count)[1] for count in trials.tolist()])

    def compute_quantile(self, level: float) -> int:
        """Return the fewest trials that complete the goal with probability `level`, which is below 1."""
        # Cantelli's inequality bounds the quantile's distance above the mean.
        trials = range(math.ceil(self.mean + math.sqrt(level / (1 - level)) * self.sd) + 1)
        self._budget.spend(len(trials).bit_length() * (_TAIL_COST + _TERM_COST * len(self._enough)))
        tolerance = min(PRECISION, self._probability / 1e6)
        return bisect_left(trials, level - tolerance, key=lambda count: self.compute_tails(count)[1])


class TimedWait:
    """The number of trials to reach a goal under a `DropTimer`."""

    def __init__(self, probabilities: Floats, goal: DropGoal, trials_since_drop: int, budget: Budget) -> None:
        """Build the distribution. `trials_since_drop` indexes the timer's `probabilities`."""
        budget.spend(_TRIAL_COST * len(probabilities))
        self.next_probability = float(probabilities[trials_since_drop]) * goal.next_featured_probability
        later = _compute_waiting_time(probabilities)
        self._trials = goal.compute_total_cost(
            _compute_waiting_time(probabilities[trials_since_drop:]) if trials_since_drop else later,
            later,
            budget,
        )
        self.mean, self.sd = self._trials.compute_mean_and_sd()
        self.max_trials: int | None = int(self._trials.high)

    def compute_tails(self, trials: int) -> tuple[float, float]:
        """Return the probabilities that the goal is incomplete and complete after `trials`."""
        return self._trials.compute_upper_tail(trials + 1), float(self.compute_cdf(np.array([trials]))[0])

    def compute_cdf(self, trials: Ints) -> Floats:
        """Return the probability that the goal is complete after each of `trials`."""
        return self._trials.compute_at_most(trials)

    def compute_quantile(self, level: float) -> int:
        """Return the fewest trials that complete the goal with probability `level`."""
        return self._trials.compute_quantiles([level])[0]


def _compute_waiting_time(probabilities: Floats) -> Distribution:
    survival = np.append(1.0, (1 - probabilities[:-1]).cumprod())
    (possible,) = probabilities.nonzero()
    return Distribution(possible + 1, (survival * probabilities)[possible])


def compute_no_drop_probability(probability: float, trials: int) -> float:
    """Return the probability of no drop in `trials` independent trials of `probability` each."""
    if not trials or probability == 1:
        return float(not trials)
    return clamp_probability(math.exp(trials * math.log1p(-probability)))
