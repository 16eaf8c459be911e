import pytest

from oddsmith.engine.luck.streaks import compute_run_probability


def compute_by_recurrence(probability, run, tries):
    """A first run ends at try n if none came by n - run - 1, and a miss and `run` hits follow."""
    seen = [0.0] * run + [probability**run]
    for count in range(run + 1, tries + 1):
        seen.append(seen[-1] + (1 - seen[count - run - 1]) * (1 - probability) * probability**run)
    return seen[tries]


@pytest.mark.parametrize("probability", [0.001, 0.3, 0.55, 0.9, 0.99])
@pytest.mark.parametrize("tries", [100, 3000])
def test_against_the_recurrence(probability, tries):
    for run in (1, 2, 3, 5, 8, 13, 20, 34, 55, 89):
        assert compute_run_probability(probability, run, tries) == pytest.approx(
            compute_by_recurrence(probability, run, tries), rel=1e-11, abs=0
        )
