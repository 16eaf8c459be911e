"""Dice whose average meets a target. N dice of S sides average N(S+1)/2, so the counts follow by division."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations
from typing import Literal, NamedTuple

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.distribution import Distribution, build_constant, build_uniform
from oddsmith.engine.probability.operators import combine
from oddsmith.engine.probability.sums import add, repeat

STANDARD_SIDES = (4, 6, 8, 10, 12, 20)
# A near match is off by at most this share of the target, or by half a point.
NEAR_MATCH_TOLERANCE = 0.1
_MAX_MIXED_FORMULAS = 4


class Formula(NamedTuple):
    """A sum of dice and a flat bonus."""

    # Pairs of count and sides, larger dice first.
    dice: tuple[tuple[int, int], ...]
    bonus: int = 0

    @property
    def mean(self) -> float:
        """The mean of the total."""
        return sum(count * (sides + 1) for count, sides in self.dice) / 2 + self.bonus

    @property
    def variance(self) -> float:
        """The variance of the total."""
        return sum(count * (sides**2 - 1) for count, sides in self.dice) / 12

    @property
    def low(self) -> int:
        """The minimum total."""
        return sum(count for count, _ in self.dice) + self.bonus

    @property
    def high(self) -> int:
        """The maximum total."""
        return sum(count * sides for count, sides in self.dice) + self.bonus

    def compute_distribution(self, budget: Budget) -> Distribution:
        """Return the distribution of the total, clamped at 0."""
        parts = [repeat(build_uniform(1, sides), count, budget) for count, sides in self.dice]
        if self.bonus:
            parts.append(build_constant(self.bonus))
        total = reduce(partial(add, budget=budget), parts)
        return combine("max", total, build_constant(0), budget) if self.low < 0 else total


class DamageSpecification(NamedTuple):
    """A target mean, and the constraints on the formulas that may match it."""

    target: float
    sides: Sequence[int] = STANDARD_SIDES
    # A fixed flat bonus. With None, there is a formula with none and one with the least that is exact.
    bonus: int | None = None
    # The counts on both sides of the target, and not just the nearer.
    both_counts: bool = False
    mixed: bool = False
    low: float = -math.inf
    high: float = math.inf
    spread: Literal["low", "high"] | None = None

    def is_within_bounds(self, formula: Formula) -> bool:
        """Return whether every total of `formula` lies between `low` and `high`."""
        return self.low <= max(formula.low, 0) and formula.high <= self.high

    def get_sort_key(self, formula: Formula) -> tuple[float, bool, int]:
        """Return the sort key of `formula`: nearest mean, then no flat bonus, then fewer dice."""
        return round(abs(formula.mean - self.target), 9), bool(formula.bonus), formula.low - formula.bonus


def find_formulas(specification: DamageSpecification) -> list[Formula]:
    """Return formulas for `specification`, best first. The list is empty only if its bounds exclude all."""
    formulas: list[Formula] = []
    for sides in specification.sides:
        plain = _rank_formulas(_iter_nearest_counts(specification, (), sides), specification)
        formulas += plain if specification.both_counts else plain[:1]
        if specification.bonus is None:
            # If the bounds exclude all plain dice, try the multiples of 0.5 next to the target.
            halves = (
                [] if plain else [math.floor(2 * specification.target) / 2 + step for step in (0, 0.5, -0.5)]
            )
            exact = (
                _find_exact_formula(specification, sides, target)
                for target in (specification.target, *halves)
            )
            formulas += next(filter(None, exact), [])
    if specification.mixed:
        pairs = (
            _rank_formulas(_iter_mixed_formulas(specification, *pair), specification)[:1]
            for pair in combinations(sorted(specification.sides), 2)
        )
        formulas += _rank_formulas((best for pair in pairs for best in pair), specification)[
            :_MAX_MIXED_FORMULAS
        ]
    formulas = _rank_formulas(formulas, specification)
    if specification.spread is None:
        return formulas
    near = filter_near_matches(formulas, specification.target)
    sign = 1 if specification.spread == "low" else -1
    return sorted(near, key=lambda formula: sign * formula.variance) + [
        formula for formula in formulas if formula not in near
    ]


def filter_near_matches(formulas: Sequence[Formula], target: float) -> list[Formula]:
    """Return the `formulas` whose mean is near `target`, which always include the nearest."""
    errors = [abs(formula.mean - target) for formula in formulas]
    tolerance = max(NEAR_MATCH_TOLERANCE * target, 0.5, min(errors, default=0)) + 1e-9
    return [formula for formula, error in zip(formulas, errors, strict=True) if error <= tolerance]


def _rank_formulas(formulas: Iterable[Formula], specification: DamageSpecification) -> list[Formula]:
    return sorted(
        filter(specification.is_within_bounds, dict.fromkeys(formulas)), key=specification.get_sort_key
    )


def _iter_nearest_counts(
    specification: DamageSpecification, others: tuple[tuple[int, int], ...], sides: int
) -> Iterator[Formula]:
    bonus = specification.bonus or 0
    ideal = (specification.target - Formula(others, bonus).mean) / ((sides + 1) / 2)
    for count in (math.floor(ideal), math.ceil(ideal)):
        yield Formula((*others, (max(count, 1), sides)), bonus)


def _find_exact_formula(specification: DamageSpecification, sides: int, target: float) -> list[Formula]:
    for count in range(int((target - 1) / ((sides + 1) / 2)), 0, -1):
        bonus = target - count * (sides + 1) / 2
        if bonus.is_integer() and specification.is_within_bounds(
            formula := Formula(((count, sides),), int(bonus))
        ):
            return [formula]
    return []


def _iter_mixed_formulas(
    specification: DamageSpecification, small_sides: int, large_sides: int
) -> Iterator[Formula]:
    max_count = max(int((specification.target - (specification.bonus or 0)) / ((large_sides + 1) / 2)), 1)
    # Past this many, trading large dice for small ones only repeats a mean with more dice.
    min_count = (
        1
        if math.isfinite(specification.low) or math.isfinite(specification.high)
        else max(max_count - small_sides - 1, 1)
    )
    for count in range(min_count, max_count + 1):
        yield from _iter_nearest_counts(specification, ((count, large_sides),), small_sides)
