"""Properties and conversions of pool views that are independent of the evaluation algorithm."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal

from oddsmith.engine.dice.errors import NonconstantValueError
from oddsmith.engine.dice.nodes import (
    Drawn,
    FaceTest,
    Labelled,
    Node,
    Number,
    Pool,
    PoolView,
    Scoring,
    Select,
    Variable,
    ViewOperation,
    ViewTest,
)
from oddsmith.engine.probability.distribution import MAX_VALUE

SELECT_OPERATIONS: Mapping[
    ViewOperation, tuple[Literal["keep", "drop"], Literal["high", "low", "middle"]]
] = {
    "kh": ("keep", "high"),
    "kl": ("keep", "low"),
    "km": ("keep", "middle"),
    "dh": ("drop", "high"),
    "dl": ("drop", "low"),
}
CANCEL_OPERATIONS = ("cancel", "cancel all", "cancel below")
_DICE_VALUED_OPERATIONS = frozenset((*SELECT_OPERATIONS, *CANCEL_OPERATIONS, "unique", "join"))
_COUNT_ALL_SCORING = Scoring((FaceTest(">=", -MAX_VALUE),))


def is_dice_valued(node: Node) -> bool:
    """Return whether `node` yields individual dice. A view treats any other node as one die."""
    match node:
        case Pool():
            return node.scoring is None
        case PoolView():
            return node.operation in _DICE_VALUED_OPERATIONS
        case Variable():
            return not node.symbol
        case Labelled():
            return is_dice_valued(node.operand)
    return isinstance(node, Drawn)


def list_source_pools(node: Node) -> list[Node]:
    """Return the pools on which `node` operates, through nested dice-valued views; `[node]` if no view."""
    if isinstance(node, Labelled):
        return list_source_pools(node.operand)
    if not isinstance(node, PoolView):
        return [node]
    return [
        source
        for pool in node.pools
        for source in (list_source_pools(pool) if is_dice_valued(pool) else [pool])
    ]


def get_constant_arguments(view: PoolView) -> list[int]:
    """Return the values of `view.numbers`. Raise `NonconstantValueError` if one is not a constant."""
    numbers = [number.value for number in view.numbers if isinstance(number, Number)]
    if len(numbers) < len(view.numbers):
        raise NonconstantValueError
    return numbers


def find_rolled_argument(view: PoolView) -> Node | None:
    """Return the first non-constant argument of `view` or its nested dice-valued views, or None."""
    direct_arguments = (number for number in view.numbers if not isinstance(number, Number))
    nested_arguments = (
        find_rolled_argument(pool)
        for pool in view.pools
        if isinstance(pool, PoolView) and is_dice_valued(pool)
    )
    return next(chain(direct_arguments, filter(None, nested_arguments)), None)


def replace_rolled_argument(view: PoolView, value: int) -> PoolView:
    """Return `view` with `value` in place of the argument that `find_rolled_argument` returns."""
    for index, number in enumerate(view.numbers):
        if not isinstance(number, Number):
            return replace(view, numbers=(*view.numbers[:index], Number(value), *view.numbers[index + 1 :]))
    for index, pool in enumerate(view.pools):
        if isinstance(pool, PoolView) and is_dice_valued(pool) and find_rolled_argument(pool):
            updated_pool = replace_rolled_argument(pool, value)
            return replace(view, pools=(*view.pools[:index], updated_pool, *view.pools[index + 1 :]))
    return view


def build_select(view: PoolView, numbers: Sequence[int]) -> Select | None:
    """Return the `Select` for `view` with arguments `numbers`, or None. A negative amount counts as 0."""
    return (
        Select(*SELECT_OPERATIONS[view.operation], max(numbers[0], 0))
        if view.operation in SELECT_OPERATIONS
        else None
    )


def build_scoring(view: PoolView, numbers: Sequence[int]) -> Scoring:
    """Return the `Scoring` of a `score` or `count` view whose thresholds are `numbers`."""
    if view.operation == "count":
        return _COUNT_ALL_SCORING
    successes: list[FaceTest] = []
    failures: list[FaceTest] = []
    for (relation, is_success), face in zip(view.tests, numbers, strict=True):
        (successes if is_success else failures).append(FaceTest(relation, face))
    return Scoring(tuple(successes), tuple(failures))


def convert_view_to_pool(view: PoolView) -> Pool | None:
    """Return `view` as a `Pool` if it only joins, selects and scores by constants, else None."""
    numbers = [number.value for number in view.numbers if isinstance(number, Number)]
    if len(numbers) < len(view.numbers):
        return None
    pools = []
    for operand in view.pools:
        pool = convert_view_to_pool(operand) if isinstance(operand, PoolView) else operand
        if not isinstance(pool, Pool) or pool.scoring:
            return None
        pools.append(pool)
    if select := build_select(view, numbers):
        return Pool(pools[0].groups, (*pools[0].selects, select))
    if view.operation in ("score", "count"):
        return Pool(pools[0].groups, pools[0].selects, build_scoring(view, numbers))
    if view.operation == "join" and not any(pool.selects for pool in pools):
        return Pool(tuple(dice for pool in pools for dice in pool.groups))
    return None


def convert_modifiers_to_views(pool: Pool, dice: Node) -> Node:
    """Return `dice` wrapped in views that apply the selections and scoring of `pool`."""
    operations = {select: operation for operation, select in SELECT_OPERATIONS.items()}
    for action, end, amount in pool.selects:
        dice = PoolView(operations[action, end], (dice,), (Number(amount),))
    if pool.scoring is None:
        return dice
    successes, failures = pool.scoring
    tests = (
        *(ViewTest(test.relation) for test in successes),
        *(ViewTest(test.relation, False) for test in failures),
    )
    return PoolView("score", (dice,), tuple(Number(test.face) for test in (*successes, *failures)), tests)
