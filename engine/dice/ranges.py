"""Bounds on the result of an expression, by interval arithmetic on its tree."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce

from oddsmith.engine.dice.errors import NonconstantValueError
from oddsmith.engine.dice.faces import clamp_bounds, compute_score_bounds
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    Drawn,
    Faces,
    Given,
    If,
    Labelled,
    Let,
    Named,
    Node,
    Number,
    Pool,
    PoolView,
    Select,
    Sum,
    Unary,
    Variable,
)
from oddsmith.engine.dice.views import CANCEL_OPERATIONS, SELECT_OPERATIONS, is_dice_valued
from oddsmith.engine.probability.bounds import (
    add_bounds,
    compare_bounds,
    compute_absolute_bounds,
    compute_max_bounds,
    compute_min_bounds,
    multiply_bounds,
)
from oddsmith.engine.probability.distribution import UNBOUNDED, Bounds, check_size, compute_hull
from oddsmith.engine.probability.operators import DIVISIONS, OPERATOR_BOUNDS, DivisionByZeroError


def find_constant_value(node: Node) -> int | None:
    """Return the only possible value of `node`, or None if its bounds allow several."""
    low, high = BoundsEvaluator({}, strict=True).compute_bounds(node)
    return int(low) if low == high else None


class BoundsEvaluator:
    """An evaluator of conservative bounds. `variables` holds the bounds of the named rolls.

    If `strict`, a certain division by zero or a constant beyond the size limit raises an error.
    """

    def __init__(self, variables: Mapping[str, Bounds], *, strict: bool = False) -> None:
        self._variables, self._strict = variables, strict
        # Cached, since saved dice can be nested to a depth at which repeated evaluation is exponential.
        self._definition_cache: dict[int, Bounds] = {}
        # For each roll of a `Let`: the bounds of its dice count and of each die's face.
        self._pool_bounds: dict[str, tuple[Bounds, Bounds]] = {}

    def compute_bounds(self, node: Node) -> Bounds:
        """Return bounds that contain every result of `node`."""
        low, high = self._compute_node_bounds(node)
        if self._strict and low == high:
            check_size(0, int(low), int(high))
        return (low, high) if low > -1e18 and high < 1e18 else _widen_to_infinity(low, high)

    def _compute_node_bounds(self, node: Node) -> Bounds:
        match node:
            case Number(value):
                return value, value
            case Variable(name, symbol):
                if name not in self._variables:
                    raise NonconstantValueError
                return (0, math.inf) if symbol else self._variables[name]
            case Binary(operator, left, right):
                operands = self.compute_bounds(left), self.compute_bounds(right)
                if self._strict and operator in DIVISIONS and operands[1] == (0, 0):
                    raise DivisionByZeroError
                return OPERATOR_BOUNDS[operator](*operands)
            case Sum(terms):
                return reduce(add_bounds, map(self.compute_bounds, terms))
            case Unary("abs", operand):
                return compute_absolute_bounds(self.compute_bounds(operand))
            case Unary(operator, operand):
                low, high = self.compute_bounds(operand)
                return (-high, -low) if operator == "-" else (1 - high, 1 - low)
            case If(condition, then, otherwise):
                is_certain, is_possible = self.compute_bounds(condition)
                if is_certain == is_possible:
                    return self.compute_bounds(then if is_certain else otherwise)
                return compute_hull(map(self.compute_bounds, (then, otherwise))) or UNBOUNDED
            case Die(low, high):
                return low, high
            case Faces(faces):
                return compute_hull(map(self.compute_bounds, faces)) or UNBOUNDED
            case Labelled(_, operand) | Given(operand):
                return self.compute_bounds(operand)
            case Named(definition=definition):
                if id(definition) not in self._definition_cache:
                    self._definition_cache[id(definition)] = self.compute_bounds(definition)
                return self._definition_cache[id(definition)]
            case Pool():
                return self._compute_pool_bounds(node)
            case PoolView() if not is_dice_valued(node):
                return self._compute_statistic_bounds(node)
            case PoolView() | Drawn():
                return multiply_bounds(*self._compute_count_and_face_bounds(node))
            case Let():
                return self._compute_let_bounds(node)
        return UNBOUNDED

    def _compute_let_bounds(self, node: Let) -> Bounds:
        ranges = dict(self._variables)
        inner = BoundsEvaluator(ranges)
        inner._definition_cache, inner._pool_bounds = self._definition_cache, dict(self._pool_bounds)
        for name, roll in node.rolls:
            inner._pool_bounds[name], ranges[name] = (
                inner._compute_count_and_face_bounds(roll),
                inner.compute_bounds(roll),
            )
        return inner.compute_bounds(node.body)

    def _compute_statistic_bounds(self, view: PoolView) -> Bounds:
        """Return the bounds of a `view` that yields a number."""
        count, faces = self._compute_count_and_face_bounds(view.pools[0])
        numbers = list(map(self.compute_bounds, view.numbers))
        distinct_face_count = faces[1] - faces[0] + 1
        match view.operation:
            case "count":
                return count
            case "match":
                return min(count[0], 1), count[1]
            case "run":
                return min(count[0], 1), min(count[1], distinct_face_count)
            case "sets":
                return 0, distinct_face_count if math.isinf(count[1]) else min(
                    count[1] // numbers[0][0], distinct_face_count
                )
            case "beats":
                return 0, min(count[1], self._compute_count_and_face_bounds(view.pools[1])[0][1])
            case "slay":
                return 0, count[1]
        tests = [
            (test.is_success, compare_bounds(test.relation, faces, number))
            for test, number in zip(view.tests, numbers, strict=True)
        ]
        low, high = reduce(add_bounds, (truth_bounds for is_success, truth_bounds in tests if is_success))
        can_fail = any(truth_bounds[1] for is_success, truth_bounds in tests if not is_success)
        return multiply_bounds(count, (low - 1 if can_fail else low, high))

    def _compute_count_and_face_bounds(self, node: Node) -> tuple[Bounds, Bounds]:
        """Return the bounds of the dice count and of each face, when `node` is the operand of a view."""
        match node:
            case Labelled(_, operand):
                return self._compute_count_and_face_bounds(operand)
            case Variable(name, "") if name in self._pool_bounds:
                return self._pool_bounds[name]
            case Pool(groups, selects, None):
                count, faces = _merge_group_bounds(list(map(self._compute_group_bounds, groups)))
                return _apply_selects(count, selects), faces
            case Drawn(drawn, deck):
                return self.compute_bounds(drawn), compute_hull(
                    self.compute_bounds(item) for _, item in deck.items
                ) or UNBOUNDED
            case PoolView(operation, pools, numbers) if is_dice_valued(node):
                pool_bounds, amounts = (
                    list(map(self._compute_count_and_face_bounds, pools)),
                    list(map(self.compute_bounds, numbers)),
                )
                count, faces = _merge_group_bounds(pool_bounds) if operation == "join" else pool_bounds[0]
                if operation in SELECT_OPERATIONS:
                    count = _compute_remaining_bounds(
                        count, SELECT_OPERATIONS[operation][0], compute_max_bounds(amounts[0], (0, 0))
                    )
                elif operation in CANCEL_OPERATIONS:
                    count = (
                        0 if operation == "cancel all" else max(count[0] - pool_bounds[1][0][1], 0),
                        count[1],
                    )
                elif operation == "unique":
                    count = min(count[0], 1), min(count[1], faces[1] - faces[0] + 1)
                return count, faces
        return (1, 1), self.compute_bounds(node)

    def _compute_pool_bounds(self, pool: Pool) -> Bounds:
        groups = list(map(self._compute_group_bounds, pool.groups))
        if pool.selects:
            count, faces = _merge_group_bounds(groups)
            groups = [(_apply_selects(count, pool.selects), faces)]
        totals = (
            multiply_bounds(count, compute_score_bounds(pool.scoring, faces)) for count, faces in groups
        )
        return reduce(add_bounds, totals)

    def _compute_group_bounds(self, dice: Dice) -> tuple[Bounds, Bounds]:
        """Return the bounds of the count of `dice`, including extra dice, and of each face."""
        count, (low, high) = self.compute_bounds(dice.count), self.compute_bounds(dice.die)
        style = dice.explode.style if dice.explode else None
        faces = clamp_bounds(dice, (low - 1 if style == "penetrate" else low, high))
        if style == "compound":
            return count, multiply_bounds((1, math.inf), faces)
        if style:
            return multiply_bounds(count, (1, 2 if style == "once" else math.inf)), faces
        return count, faces


def _merge_group_bounds(groups: Sequence[tuple[Bounds, Bounds]]) -> tuple[Bounds, Bounds]:
    return reduce(add_bounds, (count for count, _ in groups)), compute_hull(
        faces for _, faces in groups
    ) or UNBOUNDED


def _apply_selects(count: Bounds, selects: Sequence[Select]) -> Bounds:
    for action, _, amount in selects:
        count = _compute_remaining_bounds(count, action, (amount, amount))
    return count


def _compute_remaining_bounds(count: Bounds, action: str, amount: Bounds) -> Bounds:
    """Return the bounds of the dice count after a keep or drop of `amount` from `count` dice."""
    if action == "keep":
        return compute_min_bounds(count, amount)
    return max(count[0] - amount[1], 0), max(count[1] - amount[0], 0)


def _widen_to_infinity(low: float, high: float) -> Bounds:
    """Replace bounds far beyond any allowed value with infinities, so that products stay small."""
    return (-math.inf if low <= -1e18 else min(low, 1e18), math.inf if high >= 1e18 else max(high, -1e18))
