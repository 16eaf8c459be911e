from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.engine.limits import Budget
from oddsmith.queries.responses.sweep import SweepParameter, run_sweep, select_round_values


@settings(derandomize=True, database=None, max_examples=300)
@given(st.integers(-500, 500), st.integers(0, 10**6), st.integers(2, 201))
def test_thinning_keeps_both_ends_and_a_fair_number_between(low, length, max_count):
    values = range(low, low + length + 1)
    kept = select_round_values(values, max_count)
    assert (kept[0], kept[-1]) == (values[0], values[-1])
    assert kept == sorted(set(kept))
    assert min(len(values), max_count / 3) <= len(kept) <= max_count


def test_expensive_points_are_thinned_to_fit_the_budget():
    budget = Budget()

    def compute(value):
        budget.spend(budget.limit / 20)
        return SimpleNamespace(export_values=dict)

    sweep = run_sweep([SweepParameter("N", range(1, 101))], compute, budget)
    assert sweep.is_subsampled and 3 <= len(sweep.results) <= 10
