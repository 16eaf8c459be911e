"""The distribution of a view or draw that uses no named roll, by the cheapest applicable algorithm."""

from oddsmith.engine.dice.by_face.odds import compute_distribution_by_face
from oddsmith.engine.dice.damage_allocation import compute_slain_distribution
from oddsmith.engine.dice.independent import IndependentEvaluator
from oddsmith.engine.dice.nodes import Drawn, Labelled, Node, PoolView, Sum
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.dice.views import convert_view_to_pool, find_rolled_argument, replace_rolled_argument
from oddsmith.engine.probability.distribution import Distribution, Remainder, merge_remainders
from oddsmith.engine.probability.sums import mix

# The steps to set up a view for one value of a rolled argument.
_VALUE_COST = 50_000


def compute_view_distribution(node: PoolView | Drawn, evaluator: IndependentEvaluator) -> Distribution:
    """Return the distribution of `node`, using `evaluator` for its independent subexpressions."""
    if isinstance(node, Drawn):
        return compute_distribution_by_face(node, evaluator)
    node = _remove_labels(node)
    if node.operation == "join":
        return evaluator.compute_distribution(Sum(node.pools))
    if number := find_rolled_argument(node):
        return _mix_over_argument(node, number, evaluator)
    if pool := convert_view_to_pool(node):
        return evaluator.compute_distribution(pool)
    if node.operation == "slay":
        return compute_slain_distribution(node, evaluator)
    return compute_distribution_by_face(node, evaluator)


def _remove_labels(view: PoolView) -> PoolView:
    pools = []
    for pool in view.pools:
        while isinstance(pool, Labelled):
            pool = pool.operand
        pools.append(_remove_labels(pool) if isinstance(pool, PoolView) else pool)
    return PoolView(view.operation, tuple(pools), view.numbers, view.tests)


def _mix_over_argument(view: PoolView, argument: Node, evaluator: IndependentEvaluator) -> Distribution:
    """Return the mixture of the distributions of `view` over the values of its rolled `argument`."""
    (values, probabilities, remainder), budget = evaluator.compute_distribution(argument), evaluator.budget
    budget.require(_VALUE_COST * len(values))
    parts = []
    for value, probability in budget.iter_scattered(
        list(zip(values.tolist(), probabilities.tolist(), strict=True))
    ):
        budget.spend(_VALUE_COST)
        parts.append((probability, evaluator.compute_distribution(replace_rolled_argument(view, value))))
    result = mix(parts, budget)
    if remainder is None:
        return result
    view_remainder = Remainder(remainder.probability, *BoundsEvaluator({}).compute_bounds(view))
    return result._replace(remainder=merge_remainders((result.remainder, view_remainder)))
