"""Scaling of a creature's damage to a challenge rating.

Every action is multiplied by one factor and given new dice of its original size. The most damaging action is
scaled last, and absorbs the rounding error of the others.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.combat.damage_dice import DamageSpecification, Formula, find_formulas
from oddsmith.engine.combat.rating import (
    Rating,
    compute_action_weights,
    compute_mean_damage,
    compute_midpoint,
    round_mean_down,
)
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Dice, Die, Node, Number, Pool, walk_tree
from oddsmith.engine.rules.actions import Attack, Automatic, CombatAction, Save
from oddsmith.engine.rules.damage import Damage, DamagePart

_TYPICAL_SIDES = (6, 8, 10)
# A round's damage from which a typical monster makes one more attack.
_EXTRA_ATTACK_THRESHOLDS = (10, 30, 90, 200)


class RescaledCreature(NamedTuple):
    """A creature scaled to a rating, with the damage formula of each action."""

    creature: Creature
    # For each action.
    formulas: list[Formula]
    # The action that deals most of its damage.
    main_index: int


def choose_typical_attacks(damage: float) -> tuple[Formula, int]:
    """Return the formula of one attack, and the number of such attacks that deal about `damage` a round."""
    count = 1 + sum(damage >= start for start in _EXTRA_ATTACK_THRESHOLDS)
    return _find_nearest_formula(damage / count, _TYPICAL_SIDES), count


def choose_typical_dice(rating: Rating) -> tuple[Formula, Formula]:
    """Return formulas for the damage of `rating`, with no flat bonus if that fits, and for its hit dice."""
    damage, hit_points = compute_midpoint(rating.damage), compute_midpoint(rating.hit_points)
    damage_formula = find_formulas(DamageSpecification(damage, _TYPICAL_SIDES, bonus=0))[0]
    if round_mean_down(damage_formula.mean) > rating.damage[1]:
        damage_formula = _find_nearest_formula(damage, _TYPICAL_SIDES)
    sides, constitution = (6, 0) if hit_points < 30 else (10, rating.proficiency)
    count = round(hit_points / ((sides + 1) / 2 + constitution))
    return damage_formula, Formula(((count, sides),), count * constitution)


def rescale_creature(creature: Creature, rating: Rating, evaluator: Evaluator) -> RescaledCreature | None:
    """Return `creature` with the statistics of `rating`, or None if it deals no damage to scale."""
    means = [compute_mean_damage(action.delivery.damage, evaluator) for action in creature.actions]
    weights = compute_action_weights(creature, means)
    total = sum(weight * means[index] for index, weight in weights.items())
    if not total:
        return None
    main_index = max(weights, key=lambda index: weights[index] * means[index])
    target = compute_midpoint(rating.damage)
    formulas = [
        _find_similar_formula(action.delivery.damage, mean * target / total)
        for action, mean in zip(creature.actions, means, strict=True)
    ]
    other_damage = sum(
        weight * formulas[index].mean for index, weight in weights.items() if index != main_index
    )
    main_mean = (target - other_damage) / weights[main_index]
    formulas[main_index] = _find_similar_formula(creature.actions[main_index].delivery.damage, main_mean)
    if (
        not rating.damage[0]
        <= round_mean_down(other_damage + weights[main_index] * formulas[main_index].mean)
        <= rating.damage[1]
    ):
        formulas[main_index] = _find_nearest_formula(main_mean, (4, *_TYPICAL_SIDES))
    for index, mean in enumerate(means):
        # An unused action, such as a bow beside a sword, must not become the better choice.
        if (
            index not in weights
            and mean <= means[main_index]
            and formulas[index].mean > formulas[main_index].mean
        ):
            formulas[index] = formulas[main_index]
    creature = creature._replace(
        armor_class=rating.armor_class, hit_points=int(compute_midpoint(rating.hit_points))
    )
    damages = [_convert_to_damage(formula) for formula in formulas]
    return RescaledCreature(
        replace_offence(creature, damages, rating.attack_bonus, rating.save_dc), formulas, main_index
    )


def replace_offence(
    creature: Creature, damages: Sequence[Damage], attack_bonus: int, save_dc: int
) -> Creature:
    """Return `creature` with one `attack_bonus` and `save_dc`, and `damages` in each action's first type."""
    actions = tuple(
        _replace_action_offence(action, damage, attack_bonus, save_dc)
        for action, damage in zip(creature.actions, damages, strict=True)
    )
    return creature._replace(actions=actions, attack_options=creature.attack_options._replace(once=()))


def _find_nearest_formula(mean: float, sides: tuple[int, ...]) -> Formula:
    if mean < 3.5:
        return min(
            Formula((), max(round(mean), 1)), Formula(((1, 4),)), key=lambda formula: abs(formula.mean - mean)
        )
    return find_formulas(DamageSpecification(round(2 * mean) / 2, sides))[0]


def _find_similar_formula(damage: Damage, mean: float) -> Formula:
    """Find a formula with this mean, on the size of die that `damage` starts with."""
    dice = (
        node for part in damage for node in walk_tree(part.roll) if isinstance(node, Die) and node.high > 1
    )
    sides = next(dice, Die(1, 6)).high
    if mean < (sides + 1) / 2:
        return _find_nearest_formula(mean, (4, *_TYPICAL_SIDES))
    candidates = (
        find_formulas(DamageSpecification(half / 2, (sides,)))[0]
        for half in (math.floor(2 * mean), math.ceil(2 * mean))
    )
    return min(candidates, key=lambda formula: (abs(formula.mean - mean), formula.bonus))


def _convert_to_damage(formula: Formula) -> Damage:
    rolls: list[Node] = [Pool((Dice(Number(count), Die(1, sides)),)) for count, sides in formula.dice]
    if formula.bonus:
        rolls.append(Number(formula.bonus))
    return tuple(DamagePart(roll) for roll in rolls)


def _replace_action_offence(
    action: CombatAction, dice: Damage, attack_bonus: int, save_dc: int
) -> CombatAction:
    delivery = action.delivery
    damage = tuple(part._replace(type=delivery.damage[0].type) for part in dice) if delivery.damage else ()
    if isinstance(delivery, Attack):
        return action._replace(delivery=Attack(Number(attack_bonus), damage))
    if isinstance(delivery, Save):
        return action._replace(delivery=delivery._replace(dc=save_dc, damage=damage))
    return action._replace(delivery=Automatic(damage))
