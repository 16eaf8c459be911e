"""A challenge rating from a monster's numbers, by the 2014 table.

Defence is the row that holds the hit points, moved one row for each full 2 points of AC away from
that row's. Offence is the row that holds the damage, moved likewise by attack bonus or save DC.
The rating is the mean of the two, to the nearest; a half goes up.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.engine.combat.creatures import (
    AREA_TARGETS,
    MAGIC_RESISTANCE,
    PACK_TACTICS,
    UNDEAD_FORTITUDE,
    Creature,
    iter_best_rounds,
)
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.rules.actions import Attack, Save
from oddsmith.engine.rules.damage import NO_DEFENCES, Damage, compute_damage_taken


class Rating(NamedTuple):
    """One row of the table of monster statistics by challenge rating."""

    name: str
    xp: int
    proficiency: int
    armor_class: int
    hit_points: tuple[int, int]
    attack_bonus: int
    damage: tuple[int, int]
    save_dc: int

    @property
    def value(self) -> float:
        """Its name as a number. Eighths, quarters and halves are exact as floats."""
        numerator, _, denominator = self.name.partition("/")
        return int(numerator) / int(denominator or 1)


class Adjustments(NamedTuple):
    """The adjustments that traits make to a monster of `from_cr` or higher."""

    from_cr: int
    # Factors on its hit points.
    resistant: float
    immune: float
    # A further share of its hit points.
    frightful: float
    # Further hit points: for each use, once, and for each hit point regained a round.
    legendary_resistance: int
    fortitude: int
    regeneration: int
    # Further AC.
    flies: int
    magic_resistance: int
    # Further attack bonus.
    pack_tactics: int


class RatingTable(NamedTuple):
    """The rows of the challenge rating table, and the adjustments for traits."""

    # Both in ascending order.
    ratings: tuple[Rating, ...]
    adjustments: tuple[Adjustments, ...]


# Rounding in a computed mean must not carry a whole number down to the one below.
_ROUNDING_TOLERANCE = 1e-9
_RATED_ROUNDS = 3


class RatedTraits(NamedTuple):
    """What makes a monster more dangerous than its plain numbers say."""

    resistant: bool = False
    immune: bool = False
    legendary_resistance: int = 0
    fortitude: bool = False
    flies: bool = False
    frightful: bool = False
    regeneration: int = 0
    magic_resistance: bool = False
    pack_tactics: bool = False


class Offence(NamedTuple):
    """A monster's damage per round, with its attack bonus or save DC."""

    damage: float
    attack_bonus: int | None = None
    save_dc: int | None = None


class RatedNumbers(NamedTuple):
    """The statistics from which a challenge rating is computed."""

    hit_points: int
    armor_class: int
    offence: Offence


class RatingResult(NamedTuple):
    """A challenge rating, with its defensive and offensive components."""

    rating: Rating
    defensive: Rating
    offensive: Rating
    # The statistics after the adjustments for traits.
    effective: RatedNumbers


def compute_midpoint(bounds: tuple[int, int]) -> float:
    """Return the mean of the two `bounds`."""
    return sum(bounds) / 2


def round_mean_down(mean: float) -> int:
    """Return `mean` rounded down, as in a stat block."""
    return math.floor(mean + _ROUNDING_TOLERANCE)


def collect_rated_traits(creature: Creature) -> RatedTraits:
    """Return the traits of `creature` that always count. The requester decides whether resistances do."""
    return RatedTraits(
        legendary_resistance=creature.legendary_resistance,
        fortitude=UNDEAD_FORTITUDE in creature.traits,
        regeneration=creature.regeneration.hit_points,
        magic_resistance=MAGIC_RESISTANCE in creature.traits,
        pack_tactics=PACK_TACTICS in creature.traits,
    )


def compute_rating(
    table: RatingTable, numbers: RatedNumbers, traits: RatedTraits | None = None
) -> RatingResult:
    """Return the rating for `numbers`. `traits` are valued at the rating computed without them."""
    ratings = table.ratings
    if traits:
        expected = compute_rating(table, numbers).rating.value
        *_, adjustments = (tier for tier in table.adjustments if tier.from_cr <= expected)
        numbers = _apply_adjustments(numbers, traits, adjustments)
    hit_points, armor_class, offence = numbers
    row = _find_row(hit_points, [rating.hit_points[1] for rating in ratings])
    defensive = _shift_rating(ratings, row, armor_class - ratings[row].armor_class)
    row = _find_row(round_mean_down(offence.damage), [rating.damage[1] for rating in ratings])
    pairs = ((offence.attack_bonus, ratings[row].attack_bonus), (offence.save_dc, ratings[row].save_dc))
    offensive = _shift_rating(
        ratings, row, max((actual - baseline for actual, baseline in pairs if actual is not None), default=0)
    )
    mean = (defensive.value + offensive.value) / 2
    final = min(reversed(ratings), key=lambda rating: abs(rating.value - mean))
    return RatingResult(final, defensive, offensive, numbers)


def _find_row(amount: int, upper_bounds: Sequence[int]) -> int:
    return next(
        (row for row, upper_bound in enumerate(upper_bounds) if amount <= upper_bound), len(upper_bounds) - 1
    )


def _shift_rating(ratings: Sequence[Rating], row: int, difference: int) -> Rating:
    return ratings[min(max(row + math.trunc(difference / 2), 0), len(ratings) - 1)]


def _apply_adjustments(numbers: RatedNumbers, traits: RatedTraits, adjustments: Adjustments) -> RatedNumbers:
    hit_points, armor_class, offence = numbers
    factor = adjustments.immune if traits.immune else adjustments.resistant if traits.resistant else 1
    if traits.frightful:
        factor += adjustments.frightful
    extra = (
        adjustments.legendary_resistance * traits.legendary_resistance
        + adjustments.regeneration * traits.regeneration
    )
    if traits.fortitude:
        extra += adjustments.fortitude
    if traits.flies:
        armor_class += adjustments.flies
    if traits.magic_resistance:
        armor_class += adjustments.magic_resistance
    if traits.pack_tactics and offence.attack_bonus is not None:
        offence = offence._replace(attack_bonus=offence.attack_bonus + adjustments.pack_tactics)
    return RatedNumbers(int(hit_points * factor) + extra, armor_class, offence)


def compute_mean_damage(damage: Damage, evaluator: Evaluator) -> float:
    """Return the mean of `damage` against no defences, or 0 if it is empty."""
    return compute_damage_taken(damage, NO_DEFENCES, evaluator).mean if damage else 0.0


def compute_action_weights(creature: Creature, means: Sequence[float]) -> dict[int, float]:
    """Return the uses per round of each action index, over three rounds and with two targets in an area."""
    targets = [
        AREA_TARGETS if isinstance(action.delivery, Save) and action.delivery.area else 1
        for action in creature.actions
    ]
    values = [mean * count for mean, count in zip(means, targets, strict=True)]
    use_counts = Counter(
        index for plan in iter_best_rounds(creature, values, _RATED_ROUNDS) for index in plan
    )
    return {index: times * targets[index] / _RATED_ROUNDS for index, times in use_counts.items()}


def compute_offence(creature: Creature, evaluator: Evaluator) -> Offence:
    """Return the damage per round of `creature` if all hits, and the bonus or DC of its main action."""
    means = [compute_mean_damage(action.delivery.damage, evaluator) for action in creature.actions]
    contributions = {
        index: weight * means[index] for index, weight in compute_action_weights(creature, means).items()
    }
    if not any(contributions.values()):
        return Offence(0.0)
    main = creature.actions[max(contributions, key=contributions.__getitem__)].delivery
    damage = sum(contributions.values()) + (
        compute_mean_damage(creature.attack_options.once, evaluator) if creature.attack_options.once else 0
    )
    if isinstance(main, Attack):
        return Offence(damage, attack_bonus=round_mean_down(evaluator.compute_distribution(main.bonus).mean))
    return Offence(damage, save_dc=main.dc if isinstance(main, Save) else None)
