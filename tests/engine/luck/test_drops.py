"""Featured drops, against an enumeration of every try."""

from collections import Counter

import pytest

from oddsmith.engine.limits import Budget
from oddsmith.engine.luck.drops import ConstantRateWait, DropGoal, DropTimer, TimedWait


def enumerate_survival(probability_on, goal, since, tries):
    """Return the probability that `goal` is not yet reached after 0, 1, 2... tries."""
    states, dry = {(0, since, goal.guaranteed): 1.0}, []
    for _ in range(tries):
        dry.append(sum(states.values()))
        after = Counter()
        for (obtained, waited, guaranteed), probability in states.items():
            drops, featured_probability = probability_on(waited + 1), 1 if guaranteed else goal.featured
            after[obtained, waited + 1, guaranteed] += probability * (1 - drops)
            after[obtained + 1, 0, False] += probability * drops * featured_probability
            after[obtained, 0, True] += probability * drops * (1 - featured_probability)
        states = {
            state: probability
            for state, probability in after.items()
            if state[0] < goal.required_count and probability
        }
    return dry


def assert_matches(wait, dry):
    for tries, probability in enumerate(dry[:60]):
        assert wait.compute_tails(tries) == pytest.approx(
            (probability, 1 - probability), rel=1e-10, abs=1e-13
        )
    mean = sum(dry)
    variance = sum((2 * tries + 1) * probability for tries, probability in enumerate(dry)) - mean**2
    assert (wait.mean, wait.sd**2) == pytest.approx((mean, variance), rel=1e-9, abs=1e-9)
    for share in (0.5, 0.95, 0.9999):
        assert wait.compute_quantile(share) == next(
            at for at, probability in enumerate(dry) if probability <= 1 - share + 1e-12
        )


GOALS = [
    DropGoal(need, featured, guaranteed)
    for need in (1, 3)
    for featured in (0, 0.5, 0.75, 1)
    for guaranteed in (False, True)
]


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("probability", [0.4, 1])
def test_a_plain_drop(goal, probability):
    assert_matches(
        ConstantRateWait(probability, goal, Budget()), enumerate_survival(lambda _: probability, goal, 0, 110)
    )


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("since", [0, 6])
def test_a_timer(goal, since):
    wait = TimedWait(DropTimer(0.05, pity=9, soft=6, step=0.2).compute_probabilities(), goal, since, Budget())
    dry = enumerate_survival(lambda turn: 1 if turn == 9 else 0.05 + 0.2 * max(turn - 5, 0), goal, since, 60)
    assert_matches(wait, dry)
    assert wait.max_trials == dry.index(0)
    assert goal.required_count > 1 or wait.next_probability == pytest.approx(1 - dry[1])
