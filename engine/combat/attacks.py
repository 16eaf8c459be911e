"""The probabilities that an attack misses, hits or is critical, and the damage that each outcome rolls.

For each face of the d20, the bonus must reach AC minus that face. The probabilities are those tails, weighted
by the faces. An outcome that no face allows has probability exactly 0.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Dice, Die, Number, Pool
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.rules.actions import DEFAULT_ATTACK_OPTIONS, Attack, AttackOptions, AttackRoll
from oddsmith.engine.rules.damage import (
    Damage,
    DamagePart,
    apply_savage_attacker,
    clamp_to_one,
    double_dice,
    double_total,
    get_weapon_dice,
    replace_weapon_dice,
)

MISS, HIT, CRITICAL = range(3)
# The part of MISS that is no critical failure, for an attack with splash damage.
SPLASH_ONLY = 3
_FACES = np.arange(1, 21)


@cache
def get_d20_pmf(dice: int = 1, lucky: bool = False) -> Floats:
    """Return the probabilities of the faces 1 to 20, for the best of `dice` d20, or the worst if negative."""
    count = abs(dice)
    faces = np.arange(21)
    # The ways, out of 20 ** (count + 1), in which every die lies among the top or bottom `faces` faces.
    cumulative_counts = 20 * faces**count
    if lucky and dice > 0:
        without_ones = np.maximum(faces - 1, 0) ** count
        cumulative_counts = 20 * without_ones + (faces**count - without_ones) * faces
    elif lucky:
        cumulative_counts[:-1] += count * faces[:-1] ** count
    probabilities: Floats = np.diff(cumulative_counts) / 20 ** (count + 1)
    return probabilities if dice > 0 else probabilities[::-1]


def compute_attack_probabilities(roll: AttackRoll, bonus: Distribution, armor_classes: Ints) -> Floats:
    """Return a row for each of `armor_classes`: the probabilities of MISS, HIT and CRITICAL."""
    needed = armor_classes[:, None] - _FACES
    cumulative = np.zeros(len(bonus.probabilities) + 1)
    np.add.accumulate(bonus.probabilities, out=cumulative[1:])
    cumulative /= cumulative[-1]

    def get_probability_below(margin: int) -> Floats:
        """Return, by AC and face, the probability that the total is below AC plus `margin`."""
        return cumulative[bonus.outcomes.searchsorted(needed + margin)]

    # For each face, the probability of at most a miss, and of at most a normal hit.
    missed = get_probability_below(0)
    if roll.degrees:
        at_most_hit = get_probability_below(10)
        missed[:, 0], at_most_hit[:, 0] = at_most_hit[:, 0], 1
        missed[:, -1], at_most_hit[:, -1] = get_probability_below(-9)[:, -1], get_probability_below(0)[:, -1]
    else:
        at_most_hit = np.zeros(missed.shape)
        missed[:, 0] = at_most_hit[:, : roll.critical - 1] = 1
        missed[:, roll.critical - 1 :] = 0
    if roll.hits_are_critical:
        at_most_hit = missed
    probabilities: Floats = (
        np.array((missed, at_most_hit - missed, 1 - at_most_hit)) @ get_d20_pmf(roll.dice, roll.lucky)
    ).T
    return probabilities


class Routine(NamedTuple):
    """The attacks of one round, and their default options."""

    # Each attack, and how many times in a row it is made.
    attacks: tuple[tuple[Attack, int], ...]
    options: AttackOptions = DEFAULT_ATTACK_OPTIONS

    def get_options(self, attack: Attack) -> AttackOptions:
        """Return the options of `attack`, or the routine's if it has none."""
        return attack.options or self.options


def build_outcome_damage(
    outcome: int, attack: Attack, options: AttackOptions, evaluator: Evaluator
) -> Damage:
    """Return the damage that `attack` rolls on `outcome`, including `once` and `savage` of `options`."""

    def apply_weapon_type(damage: Damage) -> Damage:
        """Return `damage` with the weapon's type on its untyped parts."""
        if not damage or not (weapon_type := attack.damage[0].type):
            return damage
        return tuple(DamagePart(roll, part_type or weapon_type) for roll, part_type in damage)

    if outcome == MISS:
        return apply_weapon_type((DamagePart(Number(options.graze)), *options.on_miss))
    if outcome == SPLASH_ONLY:
        return apply_weapon_type(options.splash)
    weapon, extra = attack.damage, apply_weapon_type(options.once)
    if options.roll.degrees and outcome == CRITICAL:
        weapon, after_doubling = _split_pathfinder_critical(weapon, options)
        return double_total(clamp_to_one(weapon + extra, evaluator)) + apply_weapon_type(
            after_doubling + options.splash
        )
    if options.roll.degrees:
        return clamp_to_one(weapon + extra, evaluator) + apply_weapon_type(options.splash)
    if outcome == CRITICAL:
        doubled = double_dice(weapon + extra)
        weapon, extra = (
            doubled[: len(weapon)],
            doubled[len(weapon) :] + apply_weapon_type(options.on_critical),
        )
    return (apply_savage_attacker(weapon) if options.savage else weapon) + extra


def _split_pathfinder_critical(weapon: Damage, options: AttackOptions) -> tuple[Damage, Damage]:
    """Return what a critical Strike doubles, and what it adds afterwards."""
    added = options.on_critical
    dice = get_weapon_dice(weapon)
    if options.deadly:
        count = dice.count.value if dice and isinstance(dice.count, Number) else 1
        deadly_dice = Dice(Number(min(max(count - 1, 1), 3)), Die(1, options.deadly))
        added += (DamagePart(Pool((deadly_dice,))),)
    if options.fatal and dice:
        weapon = replace_weapon_dice(weapon, replace(dice, die=Die(1, options.fatal)))
        added += (DamagePart(Die(1, options.fatal)),)
    return weapon, added


def get_multiple_attack_penalty(earlier_attacks: int, is_agile: bool) -> int:
    """Return Pathfinder's penalty on a Strike that follows `earlier_attacks` others in its turn."""
    return min(earlier_attacks, 2) * (4 if is_agile else 5)


def compute_hit_count_pmf(probabilities: Iterable[Floats], counts: Iterable[int]) -> Floats:
    """Return the pmf of the number of hits, from each attack's outcome `probabilities` and its count."""
    hits = np.ones(1)
    for outcome_probabilities, count in zip(probabilities, counts, strict=True):
        for _ in range(count):
            hits = np.convolve(
                hits,
                [outcome_probabilities[MISS], outcome_probabilities[HIT] + outcome_probabilities[CRITICAL]],
            )
    return hits
