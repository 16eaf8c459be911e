"""Exploding dice.

A chain consists of one stopping face and a geometric number of exploding faces, all independent. Its total is
therefore a sum with a random term count, and a pool of n chains is n stopping dice plus a negative binomial
number of exploding dice.
"""

import math
from collections.abc import Iterator

import numpy as np

from oddsmith.engine.dice.faces import (
    apply_rerolls,
    clamp_distribution,
    exclude_matched_faces,
    get_explosion_tests,
    match_faces,
    score_distribution,
    select_matched_faces,
)
from oddsmith.engine.dice.hazards import IdenticalDice
from oddsmith.engine.dice.nodes import Dice, Scoring
from oddsmith.engine.limits import Budget, LimitExceededError, check_limit
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.binomial import compute_binomial_pmf
from oddsmith.engine.probability.distribution import Distribution, Remainder
from oddsmith.engine.probability.sums import CALL_COST, add, mix, repeat, repeat_randomly

MAX_EXPLOSIONS = 100_000
# With more chains, the probability that none explodes might underflow.
_MAX_CHAIN_COUNT = 500

# A probability, and the groups of identical dice that the pool then contains.
Configuration = tuple[float, tuple[IdenticalDice, ...]]


class ModifiedDie:
    """One die with its rerolls, explosions and clamps. Chains less probable than `tolerance` are omitted."""

    def __init__(self, dice: Dice, plain_die: Distribution, tolerance: float, budget: Budget) -> None:
        self._tolerance, self._budget = tolerance, budget
        die = apply_rerolls(plain_die, dice.rerolls, budget)
        self._single_die = clamp_distribution(dice, die)
        budget.track_memory(self._single_die.outcomes, self._single_die.probabilities)
        self._style: str | None = None
        if dice.explode is None:
            return
        matches = get_explosion_tests(dice.explode, plain_die.high)
        is_exploding = match_faces(matches, die.outcomes)
        if not (exploding_count := np.count_nonzero(is_exploding)):
            return
        self._style, self._always_explodes = dice.explode.style, bool(exploding_count == len(is_exploding))
        exploded = select_matched_faces(die, matches, is_exploding)
        stopped = (
            die
            if self._style == "once" and self._always_explodes
            else exclude_matched_faces(die, matches, is_exploding)
        )
        self._explode_probability, self._stop_probability = (
            float(die.probabilities.dot(is_exploding)),
            float(die.probabilities.dot(~is_exploding)),
        )
        self._exploded, self._stopped = clamp_distribution(dice, exploded), clamp_distribution(dice, stopped)
        # The faces of extra dice, which penetration reduces by 1.
        self._extra_exploded, self._extra_stopped = self._exploded, self._stopped
        if self._style == "penetrate":
            self._extra_exploded, self._extra_stopped = (
                clamp_distribution(dice, exploded, -1),
                clamp_distribution(dice, stopped, -1),
            )
        if self._style == "compound":
            self._single_die, self._style = self._compute_chain_total(None), None
        for distribution in (
            self._single_die,
            self._exploded,
            self._stopped,
            self._extra_exploded,
            self._extra_stopped,
        ):
            budget.track_memory(distribution.outcomes, distribution.probabilities)

    @property
    def is_unbounded(self) -> bool:
        """Whether the die can add an unlimited number of dice to its pool."""
        return self._style in ("chain", "penetrate")

    @property
    def repeating_faces(self) -> Distribution:
        """The distribution of the faces that an unbounded die can show any number of times."""
        return self._extra_exploded

    @property
    def truncation_depth(self) -> int:
        """The minimum number of repeating faces in an omitted configuration of an unbounded die."""
        return len(self._compute_explosion_pmf(1, 0))

    @property
    def is_single_die(self) -> bool:
        """Whether the die adds no extra dice to its pool."""
        return self._style is None

    def compute_total(self, scoring: Scoring | None) -> Distribution:
        """Return the distribution of the score under `scoring` of the die and all its extra dice."""
        if self._style is None:
            return score_distribution(scoring, self._single_die)
        if self._style == "chain":
            return self._compute_chain_total(scoring)
        extra_total = (
            score_distribution(scoring, self._single_die)
            if self._style == "once"
            else self._compute_chain_total(scoring)
        )
        exploded = add(score_distribution(scoring, self._exploded), extra_total, self._budget)
        if self._always_explodes:
            return exploded
        return mix(
            [
                (self._stop_probability, score_distribution(scoring, self._stopped)),
                (self._explode_probability, exploded),
            ],
            self._budget,
        )

    def compute_pool_total(self, copies: int, scoring: Scoring | None) -> Distribution:
        """Return the distribution of the score under `scoring` of `copies` dice and their extra dice."""
        is_few_chains = (
            self._style == "chain" and 1 < copies <= _MAX_CHAIN_COUNT and self._stop_probability >= 0.5
        )
        if is_few_chains and score_distribution(scoring, self._exploded).constant_value is not None:
            return self._compute_chain_total(scoring, copies)
        return repeat(self.compute_total(scoring), copies, self._budget)

    def iter_configurations(self, size: int, min_explosion_count: int) -> Iterator[Configuration]:
        """Yield each configuration of `size` such dice.

        Chains are followed to at least `min_explosion_count` explosions, and further if the tolerance
        requires it.
        """
        if self._style is None or size == 0:
            yield 1.0, (IdenticalDice(self._single_die, size),)
        elif self._style == "chain":
            for extra_count, probability in enumerate(
                self._compute_explosion_pmf(size, min_explosion_count).tolist()
            ):
                yield (
                    probability,
                    (IdenticalDice(self._stopped, size), IdenticalDice(self._exploded, extra_count)),
                )
        else:
            check_limit(size, MAX_EXPLOSIONS, "exploding dice")
            self._budget.require(
                CALL_COST * size * self._estimate_configuration_count(size, min_explosion_count)
            )
            for exploded_count, probability in enumerate(
                compute_binomial_pmf(size, self._explode_probability, self._stop_probability, size).tolist()
            ):
                if exploded_count == size or not self._always_explodes:
                    first_dice = (
                        IdenticalDice(self._stopped, size - exploded_count),
                        IdenticalDice(self._exploded, exploded_count),
                    )
                    for extra_probability, extra_dice in self._iter_extra_configurations(
                        exploded_count, min_explosion_count
                    ):
                        yield probability * extra_probability, (*first_dice, *extra_dice)

    def _estimate_configuration_count(self, size: int, min_explosion_count: int) -> int:
        """Estimate the number of configurations for each number of initial dice that explode."""
        return (
            1
            if self._style == "once"
            else len(self._compute_explosion_pmf(max(size // 2, 1), min_explosion_count))
        )

    def _iter_extra_configurations(self, size: int, min_explosion_count: int) -> Iterator[Configuration]:
        if self._style == "once" or size == 0:
            yield 1.0, (IdenticalDice(self._single_die, size),)
            return
        for extra_count, probability in enumerate(
            self._compute_explosion_pmf(size, min_explosion_count).tolist()
        ):
            yield (
                probability,
                (IdenticalDice(self._extra_stopped, size), IdenticalDice(self._extra_exploded, extra_count)),
            )

    def _compute_chain_total(self, scoring: Scoring | None, copies: int = 1) -> Distribution:
        probabilities = self._compute_explosion_pmf(copies, 0)
        count = Distribution(
            np.arange(len(probabilities)),
            probabilities,
            Remainder(self._tolerance, len(probabilities), math.inf),
        )
        exploded = repeat_randomly(score_distribution(scoring, self._extra_exploded), count, self._budget)
        return add(
            exploded,
            repeat(score_distribution(scoring, self._extra_stopped), copies, self._budget),
            self._budget,
        )

    def _compute_explosion_pmf(self, chain_count: int, min_explosion_count: int) -> Floats:
        """Return the probabilities of 0, 1, 2... explosions, until the tail is below the tolerance."""
        probability = self._stop_probability**chain_count
        check_limit(min_explosion_count, MAX_EXPLOSIONS, "dice kept from a pool that explodes")
        check_limit(
            chain_count * self._explode_probability,
            MAX_EXPLOSIONS * self._stop_probability,
            "explosions in one roll",
        )
        check_limit(
            -chain_count * math.log10(self._stop_probability),
            300,
            "powers of ten in the odds of a pool that explodes",
        )
        if chain_count == 1 and self._explode_probability > 0:
            required_count = math.log(self._tolerance) / math.log(self._explode_probability) - 1
            check_limit(required_count, MAX_EXPLOSIONS, "explosions in one roll")
            return probability * self._explode_probability ** np.arange(
                max(math.ceil(required_count), min_explosion_count) + 1
            )
        probabilities = [probability]
        for count in range(1, MAX_EXPLOSIONS + 1):
            ratio = self._explode_probability * (chain_count + count - 1) / count
            probability *= ratio
            # The ratios decrease from here, so a geometric series bounds the tail.
            if probability <= self._tolerance * (1 - ratio) and ratio < 1 and count > min_explosion_count:
                return np.array(probabilities)
            probabilities.append(probability)
        raise LimitExceededError("explosions in one roll", MAX_EXPLOSIONS)
