import numpy as np
import pytest

from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.limits import MAX_STEPS, Budget, LimitExceededError
from tests.engine.dice.test_distributions import parse_node


def test_a_lent_share_is_bounded_and_charged_to_the_lender():
    budget = Budget(100)
    share = budget.create_child(30)
    share.spend(20)
    with pytest.raises(LimitExceededError):
        share.spend(20)
    assert budget.spent == 20
    assert budget.create_child(1000).limit == 80


def test_an_array_counts_once_against_the_memory_limit_until_it_is_freed():
    budget = Budget()
    first_array, second_array = np.empty(10_000_000), np.empty(10_000_000)
    budget.track_memory(first_array, first_array)
    with pytest.raises(LimitExceededError, match="MB"):
        budget.create_child(1).track_memory(second_array)
    del first_array
    budget.track_memory(second_array)


def test_paced_jobs_are_all_given_out_or_refused_early():
    assert sorted(Budget().iter_scattered(range(50))) == list(range(50))
    budget = Budget()
    with pytest.raises(LimitExceededError):
        for job in budget.iter_scattered(range(1000)):
            budget.spend(job * 10_000)
    assert budget.spent < MAX_STEPS / 10


@pytest.mark.parametrize("text", ["10000d6", "1000d100", "200d100kh100", "100d20kh50"])
def test_the_documented_sizes_fit(text):
    assert evaluate_expression(parse_node(text), Budget()).probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["+".join(["1000d100"] * 20), "(10d21)d100dl1", "{3d394,2d5,4d85!,7d92!}kl4", "(2d164)d159!!kh3"]
)
def test_work_that_comes_in_pieces_is_refused_before_half_of_it_is_done(text):
    budget = Budget()
    with pytest.raises(LimitExceededError):
        evaluate_expression(parse_node(text), budget)
    assert budget.spent < 0.6 * MAX_STEPS


@pytest.mark.parametrize(
    "expression",
    ["99999d{0,1,8,27,64,125,216,343}", "-".join(f"2d{999 - index}!!" for index in range(90))],
    ids=["squarings", "addends"],
)
def test_a_long_sum_is_refused_well_before_the_budget_is_spent(expression):
    budget = Budget()
    with pytest.raises(LimitExceededError):
        evaluate_expression(parse_node(expression), budget)
    assert budget.spent < 0.6 * MAX_STEPS


def test_an_exhausted_share_names_the_limit_of_its_lender():
    with pytest.raises(LimitExceededError) as exc_info:
        Budget(100).create_child(30).spend(40)
    assert exc_info.value.limit == 100
