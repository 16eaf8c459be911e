from dataclasses import replace

import pytest

from oddsmith.engine.dice.nodes import Dice, Die, Number, Pool
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.damage import DamageEvaluator, DamagePart, double_dice


def test_two_criticals_of_one_weapon_are_worked_out_once():
    weapon, evaluator = (DamagePart(Pool((Dice(Number(2), Die(1, 6)),))),), DamageEvaluator(Budget())
    first, second = (evaluator.compute_distribution(double_dice(weapon)[0].roll) for _ in range(2))
    assert first is second
    assert first.mean == pytest.approx(14)


def test_pools_of_the_same_die_keep_their_own_counts_and_modifiers():
    two, evaluator = Dice(Number(2), Die(1, 6)), DamageEvaluator(Budget())
    pools = [Pool((dice,)) for dice in (two, replace(two, count=Number(3)), replace(two, minimum=3), two)]
    assert [evaluator.compute_distribution(pool).mean for pool in pools] == pytest.approx([7, 10.5, 8, 7])
