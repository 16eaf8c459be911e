import pytest

from oddsmith.engine.dice.estimates import estimate_min_cost
from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.dice.nodes import Binary, Dice, Die, Number, Pool, Select, Sum
from oddsmith.engine.limits import Budget, LimitExceededError


def build_pool(count, sides, *selects):
    return Pool((Dice(Number(count), Die(1, sides)),), tuple(Select(*arguments) for arguments in selects))


LARGE = [
    build_pool(300, 100),
    build_pool(5000, 6),
    build_pool(7, 3000),
    build_pool(2, 9000),
    build_pool(4000, 3),
    build_pool(120, 20, ("keep", "high", 60)),
    build_pool(150, 12, ("drop", "low", 20)),
    build_pool(90, 30, ("keep", "middle", 30)),
]
CHEAP = [
    build_pool(9000, 2),
    build_pool(1, 90_000),
    build_pool(900, 20, ("keep", "high", 1)),
    Sum((build_pool(60, 50),) * 3),
]


@pytest.mark.parametrize("node", LARGE + CHEAP)
def test_an_estimate_is_never_above_the_cost_and_near_it_for_large_pools(node):
    budget = Budget()
    evaluate_expression(node, budget)
    assert estimate_min_cost([node]) <= budget.spent
    if node in LARGE:
        assert estimate_min_cost([node]) > budget.spent / 3


@pytest.mark.parametrize("large", [build_pool(300, 100), build_pool(120, 20, ("keep", "high", 60))])
def test_operands_that_fit_only_alone_are_refused_before_any_work(large):
    alone = Budget()
    evaluate_expression(large, alone)
    for node in (Binary(">", large, large), Sum((large, Number(1), large))):
        budget = Budget(1.2 * alone.spent)
        with pytest.raises(LimitExceededError):
            evaluate_expression(node, budget)
        assert budget.spent == 0
