"""Lower bounds on the cost of the plain pools in an expression, computed without evaluating them.

Each pool is charged when it is evaluated. These bounds allow several pools that exceed the budget only in
total to be refused before the first is evaluated.
"""

from collections.abc import Iterable
from itertools import groupby

from oddsmith.engine.dice.faces import compute_kept_range
from oddsmith.engine.dice.keep import count_transition_cells, estimate_keep_cost
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    Labelled,
    Node,
    Number,
    Pool,
    Sum,
    Unary,
    get_children,
)
from oddsmith.engine.probability.distribution import check_size
from oddsmith.engine.probability.sums import estimate_fair_sum_cost

# The cost of a pool with fewer faces in total is negligible.
_MIN_CHARGED_FACES = 1_000
_EAGER_NODE_TYPES = (Binary, Unary, Labelled)


def estimate_min_cost(nodes: Iterable[Node]) -> float:
    """Return a lower bound on the steps needed to evaluate all `nodes`."""
    steps = 0.0
    for node in nodes:
        if isinstance(node, Pool):
            steps += _estimate_pool_cost(node)
        elif isinstance(node, Sum):
            # Consecutive equal terms are evaluated once.
            steps += estimate_min_cost(term for term, _ in groupby(node.terms))
        elif isinstance(node, _EAGER_NODE_TYPES):
            steps += estimate_min_cost(get_children(node))
    return steps


def _estimate_pool_cost(pool: Pool) -> float:
    dice = pool.groups[0]
    if not (isinstance(dice.count, Number) and isinstance(dice.die, Die)):
        return 0
    size, face_count = dice.count.value, dice.die.high - dice.die.low + 1
    # This must precede the estimate, which searches for a factor of `face_count`.
    check_size(face_count, 0, 0)
    if size * face_count < _MIN_CHARGED_FACES or pool != Pool((Dice(dice.count, dice.die),), pool.selects):
        return 0
    start, stop = compute_kept_range(pool.selects, size)
    kept_count, depth = stop - start, min(size - start, stop)
    if kept_count < size:
        return (
            estimate_keep_cost(
                face_count,
                depth,
                kept_count,
                face_count - 1,
                cell_count=count_transition_cells(depth, depth, size),
            )
            if kept_count > 1
            else 0
        )
    return estimate_fair_sum_cost(face_count, size)
