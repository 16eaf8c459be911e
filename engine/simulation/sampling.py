"""Vectorized sampling of dice.

A roll's exact distribution is converted once to a table of equally likely results, and a sample is the entry
at a random index. The table represents up to three d20 exactly, and any other probability to within 1 in
8,000.
"""

from collections.abc import Iterable
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsmith.engine.combat.attacks import get_d20_pmf
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.rules.actions import AttackRoll
from oddsmith.engine.rules.damage import Damage, compute_totals_by_type, double_dice
from oddsmith.engine.simulation.masks import NEVER, Mask, is_any_set

TABLE_SIZE = 20**3
_QUANTILES = (np.arange(TABLE_SIZE) + 0.5) / TABLE_SIZE
_BATCH_SIZE = 1 << 14
_MAX_MAGNITUDE = 10**8
_TABLE_STEPS = 100_000


class RandomSource:
    """A seeded source of random table indices, generated in batches."""

    def __init__(self, seed: int) -> None:
        self.generator = np.random.default_rng(seed)
        self._buffer: Ints = np.zeros(0, np.int64)

    def draw_indices(self, count: int) -> Ints:
        """Return `count` uniform random indices below `TABLE_SIZE`."""
        if count > len(self._buffer):
            drawn = self.generator.integers(0, TABLE_SIZE, max(count, _BATCH_SIZE), np.uint16)
            self._buffer = drawn.astype(np.int64)
        indices, self._buffer = self._buffer[:count], self._buffer[count:]
        return indices

    def sample_bernoulli(self, probability: float | Floats, count: int) -> Bools:
        """Return `count` booleans, each true with `probability`."""
        return self.draw_indices(count) < probability * TABLE_SIZE - 0.5

    def roll_d20(
        self, count: int, advantage: Mask = NEVER, disadvantage: Mask = NEVER, roll: AttackRoll | None = None
    ) -> Ints:
        """Return `count` d20 faces, rolled by the rules of `roll`. `advantage` and `disadvantage` cancel."""
        faces = _build_d20_tables(max(roll.dice, 2), roll.lucky) if roll else _build_d20_tables(2, False)
        if advantage is NEVER and disadvantage is NEVER:
            return faces[TABLE_SIZE:].take(self.draw_indices(count))
        if disadvantage is NEVER:
            return faces[TABLE_SIZE:].take(self.draw_indices(count) + TABLE_SIZE * advantage)
        return faces.take(
            self.draw_indices(count) + TABLE_SIZE * (advantage.astype(np.int64) + ~disadvantage)
        )


class RollTable:
    """Lookup tables for sampling `dice`, one for each damage type."""

    def __init__(self, dice: Damage, evaluator: Evaluator) -> None:
        self.dice, self._evaluator = dice, evaluator
        self._types = {part.type for part in dice}
        self._totals = compute_totals_by_type(dice, self._types, evaluator)
        self.means = {str(damage_type): total.mean for damage_type, total in self._totals.items()}
        self.mean = sum(self.means.values())
        self.maximum = sum(int(total.outcomes[-1]) for total in self._totals.values())
        self._is_fixed = all(len(total.outcomes) == 1 for total in self._totals.values())

    def sample_total(self, random_source: RandomSource, count: int) -> Ints | int:
        """Return `count` samples of the total, or one integer if the total is constant."""
        if self._is_fixed:
            return self.maximum
        return reduce(np.add, self.sample_by_type(random_source, count).values())

    def sample_by_type(
        self, random_source: RandomSource, count: int, is_critical: Mask = NEVER
    ) -> dict[str, Ints]:
        """Return `count` samples for each damage type, with the dice doubled where `is_critical`."""
        if self._is_fixed and is_critical is NEVER:
            return {name: table[:1].repeat(count) for name, table in self._normal_tables.items()}
        if not is_any_set(is_critical):
            return {
                name: table.take(random_source.draw_indices(count))
                for name, table in self._normal_tables.items()
            }
        offsets = TABLE_SIZE * is_critical
        return {
            name: table.take(random_source.draw_indices(count) + offsets)
            for name, table in self._critical_tables.items()
        }

    @cached_property
    def _normal_tables(self) -> dict[str, Ints]:
        self._evaluator.budget.spend(_TABLE_STEPS * len(self._totals))
        return {
            str(name): _build_table(total.outcomes, total.probabilities)
            for name, total in self._totals.items()
        }

    @cached_property
    def _critical_tables(self) -> dict[str, Ints]:
        doubled = RollTable(double_dice(self.dice), self._evaluator)._normal_tables
        return {name: np.concatenate((table, doubled[name])) for name, table in self._normal_tables.items()}


def add_damage(damage: dict[str, Ints], extra: Iterable[tuple[str, Ints]], indices: Ints | slice) -> None:
    """Add `extra` to `damage` in place at `indices`. Untyped damage takes the first type of `damage`."""
    first_type, first = next(iter(damage.items()))
    for damage_type, amounts in extra:
        name = damage_type or first_type
        if name not in damage:
            damage[name] = np.zeros_like(first)
        damage[name][indices] += amounts


def _build_table(outcomes: Ints, probabilities: Floats) -> Ints:
    cumulative = probabilities.cumsum()
    counts = np.diff(_QUANTILES.searchsorted(cumulative / cumulative[-1]), prepend=0)
    # 32-bit entries keep the tables in the CPU cache.
    table: NDArray[Any] = outcomes.clip(-_MAX_MAGNITUDE, _MAX_MAGNITUDE).astype(np.int32).repeat(counts)
    return table


@cache
def _build_d20_tables(best_of: int, lucky: bool) -> Ints:
    """Return the concatenated tables for disadvantage, a normal roll and advantage."""
    return np.concatenate(
        [_build_table(np.arange(1, 21), get_d20_pmf(dice, lucky)) for dice in (-2, 1, best_of)]
    )
