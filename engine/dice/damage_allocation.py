"""The number of targets slain by damage dice that are dealt in sequence, with excess damage lost.

The state is the number of slain targets and the damage on the current target. Each die is one multiplication
by a transition matrix.
"""

from collections.abc import Iterable

import numpy as np

from oddsmith.engine.dice.errors import SharedDiceError
from oddsmith.engine.dice.faces import check_dice_count
from oddsmith.engine.dice.independent import IndependentEvaluator
from oddsmith.engine.dice.nodes import Dice, Node, Number, Pool, PoolView
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.dice.trees import get_plain_groups
from oddsmith.engine.dice.views import get_constant_arguments
from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.distribution import Distribution, Remainder
from oddsmith.engine.probability.sums import CALL_COST

_MAX_HIT_POINTS = 1_000


def _get_damage_dice(pool: Node) -> Dice:
    """Return the dice of a `slay` pool, which must be independent and identically distributed."""
    groups = get_plain_groups(pool)
    if len(groups) != 1 or (groups[0].explode and groups[0].explode.style != "compound"):
        raise SharedDiceError
    return groups[0]


def mark_killing_blows(damage: Iterable[int], hit_points: int) -> list[bool]:
    """Return whether each amount in `damage`, dealt in order, slays a target with `hit_points`."""
    kill_flags, damage_taken = [], 0
    for amount in damage:
        damage_taken += max(amount, 0)
        kill_flags.append(damage_taken >= hit_points)
        if kill_flags[-1]:
            damage_taken = 0
    return kill_flags


def compute_slain_distribution(view: PoolView, evaluator: IndependentEvaluator) -> Distribution:
    """Return the distribution of the number of targets slain in a `slay` `view`."""
    dice, (hit_points,) = _get_damage_dice(view.pools[0]), get_constant_arguments(view)
    check_limit(hit_points, _MAX_HIT_POINTS, "points in a target")
    count = evaluator.compute_distribution(dice.count)
    check_dice_count(count)
    single_die = Dice(Number(1), dice.die, dice.rerolls, dice.explode, dice.minimum, dice.maximum)
    die, max_count = evaluator.compute_distribution(Pool((single_die,))), count.outcomes.item(-1)
    evaluator.budget.spend(2 * max_count * (CALL_COST + max_count * hit_points * (5 + hit_points / 10)))
    probabilities = _compute_slain_weights(count, die, hit_points, np.inf)
    indicators = [roll._replace(probabilities=np.ones(len(roll.probabilities))) for roll in (count, die)]
    (possible,) = _compute_slain_weights(indicators[0], indicators[1], hit_points, 1).nonzero()
    omitted_probability = sum(
        max_count * roll.remainder.probability for roll in (count, die) if roll.remainder
    )
    if not omitted_probability:
        return Distribution(possible, probabilities[possible])
    low, high = BoundsEvaluator({}).compute_bounds(view)
    unlisted = (possible.item(0), high) if count.remainder or die.outcomes.item(-1) < hit_points else None
    return Distribution(
        possible, probabilities[possible], Remainder(omitted_probability, low, high, unlisted)
    )


def _compute_slain_weights(count: Distribution, die: Distribution, hit_points: int, ceiling: float) -> Floats:
    """Return the weight of each number slain. Unit weights and a `ceiling` of 1 give the support."""
    damage = np.bincount(die.outcomes.clip(0, hit_points), die.probabilities, hit_points + 1)
    increments = np.arange(hit_points) - np.arange(hit_points)[:, None]
    wound_matrix, kill_weights = np.where(increments >= 0, damage[increments], 0), damage[:0:-1].cumsum()
    weights = dict(zip(count.outcomes.tolist(), count.probabilities.tolist(), strict=True))
    states, total = np.zeros((max(weights) + 1, hit_points)), np.zeros(max(weights) + 1)
    states[0, 0] = 1
    for dealt_count in range(len(total)):
        total += weights.get(dealt_count, 0) * states.sum(axis=1)
        slain = states[:-1] @ kill_weights
        states = states @ wound_matrix
        states[1:, 0] += slain
        np.minimum(states, ceiling, out=states)
    return total
