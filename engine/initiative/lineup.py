"""The input of `compute_turn_order`: evaluates dice, encodes the tie rule as priorities, expands copies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.estimates import estimate_min_cost
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Node
from oddsmith.engine.initiative.order import TurnOrderOdds, compute_turn_order
from oddsmith.engine.initiative.totals import InitiativeRoll, check_face_count
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.distribution import MAX_VALUE, Distribution


class Contender(NamedTuple):
    """A group of `copies` identical creatures on `side`, each rolling `die` plus `bonus`."""

    die: Node
    bonus: int
    copies: int = 1
    side: int = 0


class Lineup:
    """The contenders of one initiative roll.

    `ties` is "bonus", "coin", "left" or "right". With `is_grouped`, copies share one roll.
    """

    def __init__(self, contenders: Sequence[Contender], ties: str, is_grouped: bool, budget: Budget) -> None:
        self._ties, self._is_grouped, self._budget = ties, is_grouped, budget
        self._evaluator = Evaluator(budget)
        # The node is retained, so that its id cannot be reused.
        self._dice: dict[int, tuple[Node, Distribution]] = {}
        self._face_count = 0
        self._copies = [contender.copies for contender in contenders]
        budget.require(
            estimate_min_cost({id(contender.die): contender.die for contender in contenders}.values())
        )
        self._rolls = list(map(self._build_roll, contenders))

    def compute_order(self) -> tuple[Floats, TurnOrderOdds]:
        """Return each copy's probability of each rank, and the odds for the sides."""
        order = compute_turn_order(self._rolls, sum(self._copies), self._budget)
        rank_probabilities = order.ahead.repeat(self._copies, axis=0)
        if self._is_grouped:
            for row, offset in enumerate(copy_index for count in self._copies for copy_index in range(count)):
                rank_probabilities[row] = np.roll(rank_probabilities[row], offset)
        return rank_probabilities, order

    def compute_hypothetical_ranks(self, replacements: Sequence[Contender]) -> Floats:
        """Return the first creature's rank probabilities with each of `replacements` substituted.

        If its copies share a roll, the whole group is substituted.
        """
        first, *others = self._rolls
        if first.copies > 1:
            others.append(first._replace(copies=first.copies - 1))
        hypothetical_rolls = [self._build_roll(contender)._replace(copies=0) for contender in replacements]
        rolls = [*hypothetical_rolls, *(roll._replace(side=0) for roll in others)]
        return compute_turn_order(rolls, sum(self._copies), self._budget).ahead[: len(hypothetical_rolls)]

    def _build_roll(self, contender: Contender) -> InitiativeRoll:
        die, bonus, copies, side = contender
        if id(die) not in self._dice:
            self._dice[id(die)] = die, self._evaluator.compute_distribution(die)
            # Checked incrementally, so that many large dice are rejected before they exhaust memory.
            self._face_count += len(self._dice[id(die)][1].outcomes)
            check_face_count(self._face_count)
        tie_priority = 0 if self._ties == "coin" else bonus
        if self._ties == ("left", "right")[side]:
            tie_priority += MAX_VALUE
        roll_count, turn_count = (1, copies) if self._is_grouped else (copies, 1)
        return InitiativeRoll(self._dice[id(die)][1], bonus, tie_priority, roll_count, turn_count, side)


def compute_mean_ranks(rank_probabilities: Floats) -> list[float]:
    """Return the mean rank, counted from 1, for each row of `rank_probabilities`."""
    means: list[float] = (rank_probabilities @ np.arange(1, rank_probabilities.shape[1] + 1)).tolist()
    return means
