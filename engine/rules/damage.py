"""The damage of one hit: its types, what a critical does to its dice, and what the target takes of it.

Modifiers come first, then resistance (halve, round down), then vulnerability (double). Each type that
the target treats specially is a total of its own; all other types are added up together.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    Drawn,
    Faces,
    FaceTest,
    If,
    Labelled,
    Let,
    Named,
    Node,
    Number,
    Pool,
    Reroll,
    Sum,
    Unary,
    get_children,
    is_condition,
)
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.probability.distribution import Distribution, Remainder, build_distribution
from oddsmith.engine.probability.sums import add, add_all

MAX_DAMAGE = 1_000_000
DAMAGE_TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic"),
    *("piercing", "poison", "psychic", "radiant", "slashing", "thunder"),
)
UNTYPED = ""
EVERY_TYPE = frozenset((*DAMAGE_TYPES, UNTYPED))


class DamagePart(NamedTuple):
    """One term of a damage roll, with its damage type."""

    roll: Node
    type: str = UNTYPED


type Damage = tuple[DamagePart, ...]


class Defences(NamedTuple):
    """The damage types that a creature resists, is immune to and is vulnerable to."""

    resist: frozenset[str] = frozenset()
    immune: frozenset[str] = frozenset()
    vulnerable: frozenset[str] = frozenset()

    @property
    def affected_types(self) -> frozenset[str]:
        """The damage types that any of these defences modifies."""
        return self.resist | self.immune | self.vulnerable

    def merge(self, other: Defences) -> Defences:
        """Return the union of these defences and `other`."""
        return Defences(
            self.resist | other.resist, self.immune | other.immune, self.vulnerable | other.vulnerable
        )

    def apply(self, damage_type: str | None, rolled: Ints) -> Ints:
        """Return the damage taken from the amounts `rolled` of `damage_type`."""
        if damage_type in self.immune:
            return np.zeros_like(rolled)
        taken: Ints = np.maximum(rolled, 0)
        taken = taken // 2 if damage_type in self.resist else taken
        return taken * 2 if damage_type in self.vulnerable else taken


NO_DEFENCES = Defences()


class DamageEvaluator(Evaluator):
    """An evaluator that caches pools, since a weapon's dice recur in a hit, a critical and a first hit."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        # By the ids of their dice, since each critical makes a new pool of the same ones.
        self._pools: dict[tuple[int, ...], list[tuple[Pool, Distribution]]] = {}

    def compute_distribution(self, node: Node) -> Distribution:
        """Return the distribution of `node`."""
        if not isinstance(node, Pool):
            return super().compute_distribution(node)
        cached = self._pools.setdefault(tuple([id(dice.die) for dice in node.groups]), [])
        for pool, roll in cached:
            if pool is node or pool == node:
                return roll
        roll = super().compute_distribution(node)
        cached.append((node, roll))
        return roll


def double_dice(damage: Damage) -> Damage:
    """Return `damage` for a 5e critical hit: every die is rolled twice, and flat bonuses count once."""
    doubled: dict[int, Node] = {}

    def double(node: Node) -> Node:
        """Return `node` with its dice doubled, memoized by identity. A condition is unchanged."""
        if id(node) not in doubled:
            doubled[id(node)] = node if is_condition(node) else rebuild(node)
        return doubled[id(node)]

    def rebuild(node: Node) -> Node:
        """Return a copy of `node` with its dice doubled."""
        match node:
            case Number():
                return node
            case Sum(terms):
                return Sum(tuple(map(double, terms)))
            case Binary(operator, left, right):
                return Binary(operator, double(left), double(right))
            case Unary(operator, operand):
                return Unary(operator, double(operand))
            case Labelled(_, operand):
                return double(operand)
            case Named(name, origin, definition):
                return Named(name, origin, double(definition))
            case If(condition, then, otherwise):
                return If(condition, double(then), double(otherwise))
            case Let(rolls, Sum(terms)) if flat := [term for term in terms if isinstance(term, Number)]:
                rolled = [term for term in terms if term not in flat] or [Number(0)]
                return Sum((Pool((Dice(Number(2), Let(rolls, Sum(tuple(rolled)))),)), *flat))
            case Pool(groups, selects, None) if all(map(_has_expression_members, groups)):
                return Pool(tuple(Dice(dice.count, double(dice.die)) for dice in groups), selects)
        return Pool((Dice(Number(2), node),))

    return tuple(DamagePart(double(roll), damage_type) for roll, damage_type in damage)


def _has_expression_members(dice: Dice) -> bool:
    """Return whether the members of `dice` may hold flat bonuses, as in `3 smite` or `(2d6+3, d12)kh1`."""
    die = dice.die
    while isinstance(die, Named):
        die = die.definition
    return dice == Dice(dice.count, dice.die) and not isinstance(die, Die | Faces)


def double_total(damage: Damage) -> Damage:
    """Return `damage` doubled, flat bonuses included, as for a Pathfinder critical hit."""
    return tuple(DamagePart(Binary("*", Number(2), roll), damage_type) for roll, damage_type in damage)


def split_by_label(damage: Damage, word: str) -> tuple[Damage, Damage]:
    """Return the parts of `damage` whose label lacks `word`, and those that have it, without their labels."""
    others, labelled = [], []
    for part in damage:
        if isinstance(part.roll, Labelled) and word in part.roll.label.lower().replace(",", " ").split():
            labelled.append(part._replace(roll=part.roll.operand))
        else:
            others.append(part)
    return tuple(others), tuple(labelled)


def clamp_to_one(damage: Damage, evaluator: Evaluator) -> Damage:
    """Return `damage` with a minimum total of 1, as in Pathfinder. A clamped total takes the first type."""
    if sum(evaluator.compute_distribution(part.roll).low for part in damage) >= 1:
        return damage
    total = Sum(tuple(part.roll for part in damage))
    return (DamagePart(Binary("max", total, Number(1)), damage[0].type),)


def has_dice(roll: Node) -> bool:
    """Return whether `roll` contains dice, including inside a named die."""
    if isinstance(roll, Named):
        return has_dice(roll.definition)
    return isinstance(roll, Die | Faces | Drawn) or any(map(has_dice, get_children(roll)))


def apply_savage_attacker(damage: Damage) -> Damage:
    """Return `damage` with its first dice rolled twice and the higher total kept."""
    for index, (roll, damage_type) in enumerate(damage):
        if has_dice(roll):
            return (*damage[:index], DamagePart(Binary("max", roll, roll), damage_type), *damage[index + 1 :])
    return damage


def get_weapon_dice(damage: Damage) -> Dice | None:
    """Return the first dice of `damage` if they are an ordinary set such as `2d6`, and otherwise None."""
    roll = next((part.roll for part in damage if has_dice(part.roll)), None)
    while isinstance(roll, Named | Labelled):
        roll = roll.definition if isinstance(roll, Named) else roll.operand
    match roll:
        case Die():
            return Dice(Number(1), roll)
        case Pool((Dice(Number(), Die()) as dice,), (), None):
            return dice
    return None


def replace_weapon_dice(damage: Damage, dice: Dice) -> Damage:
    """Return `damage` with its first dice replaced by `dice`."""
    index = next(index for index, part in enumerate(damage) if has_dice(part.roll))
    return (*damage[:index], damage[index]._replace(roll=Pool((dice,))), *damage[index + 1 :])


class LowFaceRule(NamedTuple):
    """A minimum or a reroll for the low faces of a weapon's dice, as with Great Weapon Fighting."""

    at_least: int = 0
    # This face or a lower one is rerolled once.
    reroll: int = 0
    # The tags that the attack must have.
    tags: frozenset[str] = frozenset()

    def apply(self, damage: Damage) -> Damage:
        """Return `damage` with this rule applied to its weapon dice."""
        dice = get_weapon_dice(damage)
        if dice is None:
            return damage
        if self.reroll:
            dice = replace(dice, rerolls=(Reroll((FaceTest("<=", self.reroll),), once=True),))
        return replace_weapon_dice(damage, replace(dice, minimum=self.at_least or dice.minimum))


class CriticalDiceRule(NamedTuple):
    """More of a weapon's dice on a critical hit, as with Brutal Critical. They are not doubled."""

    die_count: int
    # The tags that the attack must have.
    tags: frozenset[str] = frozenset()

    def compute_extra(self, damage: Damage) -> Damage:
        """Return `die_count` of the first dice of `damage`, or no damage if it has no plain dice."""
        dice = get_weapon_dice(damage)
        return (DamagePart(Pool((replace(dice, count=Number(self.die_count)),))),) if dice else ()


def get_constant_value(roll: Node) -> int | None:
    """Return the value of `roll` if it is a number, possibly negated, and otherwise None."""
    match roll:
        case Number(value):
            return value
        case Unary("-", Number(value)):
            return -value
    return None


def sum_constant_terms(bonus: Node) -> int:
    """Return the sum of the constant terms of `bonus`, such as 7 for `7+1d4`."""
    return (
        sum(map(sum_constant_terms, bonus.terms))
        if isinstance(bonus, Sum)
        else get_constant_value(bonus) or 0
    )


def find_flat_bonus(damage: Damage) -> int | None:
    """Return the first constant that `damage` adds to its dice, or None."""
    return next((value for part in damage[1:] if (value := get_constant_value(part.roll)) is not None), None)


def _build_number(value: int) -> Node:
    return Number(value) if value >= 0 else Unary("-", Number(-value))


def add_attack_bonus(bonus: Node, addend: Node, *, is_penalty: bool = False) -> Node:
    """Return `bonus` plus `addend`, or minus it if `is_penalty`. Constants are merged."""
    terms = list(bonus.terms if isinstance(bonus, Sum) else (bonus,))
    first, added = get_constant_value(terms[0]), get_constant_value(addend)
    if first is not None and added is not None:
        terms[0] = _build_number(first - added if is_penalty else first + added)
    elif added != 0:
        terms.append(Unary("-", addend) if is_penalty else addend)
    return Sum(tuple(terms)) if len(terms) > 1 else terms[0]


def add_hit_damage(damage: Damage, extra: Damage) -> Damage:
    """Return `damage` plus `extra`. Untyped parts take the weapon's type, and its constants are merged."""
    if not damage:
        return damage
    parts, weapon_type = list(damage), damage[0].type
    for roll, part_type in extra:
        added = get_constant_value(roll)
        if added is None or part_type not in (UNTYPED, weapon_type):
            parts.append(DamagePart(roll, part_type or weapon_type))
            continue
        if len(parts) > 1 and parts[1].type == weapon_type and get_constant_value(parts[1].roll) is not None:
            added += sum_constant_terms(parts.pop(1).roll)
        if added:
            parts.insert(1, DamagePart(_build_number(added), weapon_type))
    return tuple(parts)


def compute_totals_by_type(
    damage: Iterable[DamagePart], separate_types: Collection[str], evaluator: Evaluator
) -> dict[str | None, Distribution]:
    """Return the distribution of each of `separate_types` in `damage`, and under None, of all the others."""
    rolls_by_type: dict[str | None, list[Node]] = {}
    for roll, damage_type in damage:
        rolls_by_type.setdefault(damage_type if damage_type in separate_types else None, []).append(roll)
    totals = {
        damage_type: add_all(map(evaluator.compute_distribution, rolls), evaluator.budget)
        for damage_type, rolls in rolls_by_type.items()
    }
    for total in totals.values():
        check_limit(total.outcomes.item(-1), MAX_DAMAGE, "damage in one roll")
    return totals


def compute_damage_taken(damage: Damage, defences: Defences, evaluator: Evaluator) -> Distribution:
    """Return the distribution of the total of `damage` after `defences`."""
    totals = compute_totals_by_type(damage, defences.affected_types, evaluator)
    parts = (_apply_defences(rolled, damage_type, defences) for damage_type, rolled in totals.items())
    return reduce(partial(add, budget=evaluator.budget), parts)


def _apply_defences(rolled: Distribution, damage_type: str | None, defences: Defences) -> Distribution:
    if damage_type is None and rolled.low >= 0:
        return rolled
    remainder = None
    if rolled.remainder and damage_type not in defences.immune:
        probability, bounds = rolled.remainder.probability, rolled.remainder.bounds
        low, high = (
            bound if bound == np.inf else int(defences.apply(damage_type, np.array(max(bound, 0), np.int64)))
            for bound in bounds
        )
        remainder = Remainder(probability, low, high)
    return build_distribution(defences.apply(damage_type, rolled.outcomes), rolled.probabilities, remainder)
