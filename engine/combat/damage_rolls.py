"""The joint distribution of one damage roll over the damage types that must be tracked separately."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.distribution import MAX_OUTCOMES
from oddsmith.engine.probability.sums import PAIR_COST
from oddsmith.engine.rules.damage import MAX_DAMAGE, Damage, Defences, compute_totals_by_type

# The multiple of the roll that is taken, in halves.
NO_DAMAGE, HALF, FULL, DOUBLE = 0, 1, 2, 4


class DamageRolls(NamedTuple):
    """Arrays with an entry for each joint outcome. The type None stands for all untracked types."""

    rolled: Mapping[str | None, Ints]
    probabilities: Floats
    # The types whose dice explode, so that they can exceed the listed outcomes.
    unbounded_types: tuple[str | None, ...] = ()
    # Added to any damage that is taken: a Pathfinder weakness, less a resistance.
    adjustment: int = 0
    # The minimum of any positive damage after halving: 1 in Pathfinder.
    minimum_half: int = 0

    def compute_taken(self, defences: Defences, halves: int = FULL) -> Ints:
        """Return the damage taken in each outcome, after scaling by `halves` and applying `defences`."""
        if halves == NO_DAMAGE:
            return np.zeros(len(self.probabilities), np.int64)
        affected_types = defences.affected_types
        parts: list[tuple[str | None, Ints]] = [
            (name, rolled) for name, rolled in self.rolled.items() if name in affected_types
        ]
        if ordinary := [rolled for name, rolled in self.rolled.items() if name not in affected_types]:
            parts.append((None, sum(ordinary[1:], ordinary[0])))
        amounts = [defences.apply(name, self._scale_roll(rolled, halves)) for name, rolled in parts]
        total: Ints = sum(amounts[1:], amounts[0]) if amounts else np.zeros(len(self.probabilities), np.int64)
        return np.where(total > 0, np.maximum(total + self.adjustment, 0), 0) if self.adjustment else total

    def _scale_roll(self, rolled: Ints, halves: int) -> Ints:
        """Return `rolled` times `halves` / 2, rounded down, and at least `minimum_half` if it is positive."""
        if halves == FULL:
            return rolled
        return np.maximum(rolled * halves // FULL, np.minimum(rolled, self.minimum_half))

    def has_damage_of(self, types: Collection[str], defences: Defences, halves: int = FULL) -> Bools:
        """Return for each outcome whether a target with `defences` takes any damage of `types`."""
        selected = {name: rolled for name, rolled in self.rolled.items() if name in types}
        selected_damage = self._replace(rolled=selected).compute_taken(defences, halves)
        return (selected_damage > 0) & (self.compute_taken(defences, halves) > 0)

    def is_unbounded(self, defences: Defences) -> bool:
        """Return whether exploding dice leave the damage after `defences` with no maximum."""
        return any(damage_type not in defences.immune for damage_type in self.unbounded_types)

    def add_tail_outcome(self) -> DamageRolls:
        """Return the rolls with an outcome of probability 0.0 that represents the unlisted explosions."""
        if not self.unbounded_types:
            return self
        rolled = {
            name: np.append(amounts, MAX_DAMAGE if name in self.unbounded_types else amounts.max())
            for name, amounts in self.rolled.items()
        }
        return self._replace(
            rolled=rolled, probabilities=np.append(self.probabilities, 0.0), unbounded_types=()
        )


def compute_damage_rolls(
    damage: Damage, separate_types: Collection[str], evaluator: Evaluator
) -> DamageRolls:
    """Return the joint distribution of `damage`, with a separate total for each of `separate_types`."""
    totals = compute_totals_by_type(damage, separate_types, evaluator)
    combination_count = math.prod(len(total.outcomes) for total in totals.values())
    check_limit(combination_count, MAX_OUTCOMES, "different results")
    evaluator.budget.spend(PAIR_COST * combination_count)
    rolled: dict[str | None, Ints] = {}
    probabilities = np.ones(1)
    for damage_type, total in totals.items():
        earlier = {name: amounts.repeat(len(total.outcomes)) for name, amounts in rolled.items()}
        rolled = earlier | {
            damage_type: np.tile(total.outcomes, len(probabilities)) if earlier else total.outcomes
        }
        probabilities = (probabilities[:, None] * total.probabilities).ravel()
    return DamageRolls(
        rolled,
        probabilities,
        tuple([damage_type for damage_type, total in totals.items() if total.high == math.inf]),
    )
