"""The queries of `roll`: roll the dice, and compute the result's percentile."""

from collections.abc import Sequence
from random import SystemRandom
from typing import Any, NamedTuple

from oddsmith.engine.dice.evaluate import evaluate_expression, get_true_probability
from oddsmith.engine.dice.nodes import Binary, Node, is_condition
from oddsmith.engine.dice.rolled_dice import RolledPool
from oddsmith.engine.dice.roller import DiceRoller, validate_subexpressions
from oddsmith.engine.limits import Budget, LimitExceededError
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.operators import RELATIONS
from oddsmith.queries.commands.roll.presenter import (
    export_pool_values,
    format_legend,
    format_pool_dice,
    format_pool_line,
)
from oddsmith.queries.parsing.notation.parser import Expression
from oddsmith.queries.parsing.notation.presenter import describe_with_hints, format_title
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.formatting import (
    format_percent,
    format_probability,
    format_whole_percent,
    join_footer,
)
from oddsmith.queries.responses.result import Presentable, Query

# The step limit for a roll's distribution. It is a small share of the budget, to keep latency low.
_MAX_DISTRIBUTION_STEPS = 200_000_000


class _RollOutcome(NamedTuple):
    total: int
    pools: list[RolledPool]
    # For a comparison, the totals of its two sides.
    operand_totals: tuple[int, int] | None = None


class NumericRollQuery(NamedTuple):
    """A query that rolls the numeric `expression` `repeat_count` times."""

    expression: Expression
    repeat_count: int

    def compute(self, budget: Budget) -> _NumericRollResult:
        """Roll the dice, and evaluate their distribution unless it exceeds `_MAX_DISTRIBUTION_STEPS`."""
        node = self.expression.node
        try:
            distribution = evaluate_expression(node, budget.create_child(_MAX_DISTRIBUTION_STEPS))
        except LimitExceededError:
            distribution = None
            validate_subexpressions(node, budget.create_child(_MAX_DISTRIBUTION_STEPS))
        roller = DiceRoller(SystemRandom(), budget)
        return _NumericRollResult(
            self.expression, [_roll_expression(roller, node) for _ in range(self.repeat_count)], distribution
        )


class _NumericRollResult(NamedTuple):
    expression: Expression
    rolls: Sequence[_RollOutcome]
    # None if the distribution exceeded its step limit.
    distribution: Distribution | None

    def export_values(self) -> dict[str, Any]:
        """Return the totals and dice, and a single total's tail probabilities, as `Answer.values`."""
        totals = [roll.total for roll in self.rolls]
        rolls = [
            {"total": roll.total, "throws": list(map(export_pool_values, roll.pools))} for roll in self.rolls
        ]
        values = {"total": sum(totals), "totals": totals, "rolls": rolls}
        if self.distribution and len(totals) == 1 and not is_condition(self.expression.node):
            values["at_least"], values["at_most"] = map(
                export_probability, _compute_tail_probabilities(totals[0], self.distribution)
            )
        return values

    def present(self) -> Answer:
        """Return the answer: each roll's dice, and its percentile or its success."""
        expression, rolls, distribution = self
        name, totals = format_title(expression), [roll.total for roll in rolls]
        is_boolean = is_condition(expression.node)
        results = [
            _describe_success(roll) if is_boolean else describe_percentile(roll.total, distribution)
            for roll in rolls
        ]
        if len(rolls) == 1:
            headline, notes = f"{name}: {results[0]}.", list(map(format_pool_line, rolls[0].pools))
        else:
            overview = f"{sum(totals)} of {len(rolls)} succeed" if is_boolean else ", ".join(map(str, totals))
            headline = f"{len(rolls)} × {name}: {overview}."
            notes = [
                join_footer(result, *map(format_pool_dice, roll.pools))
                for result, roll in zip(results, rolls, strict=True)
            ]
            if not is_boolean:
                notes.append(f"They add up to {sum(totals):,}.")
        if distribution is None:
            notes.append("This is too big to work out how lucky it was.")
        elif is_boolean:
            notes.append(f"The chance of success was {format_percent(get_true_probability(distribution))}.")
        symbol_legend = format_legend([pool for roll in rolls for pool in roll.pools])
        footer = join_footer(describe_with_hints(expression), symbol_legend)
        return Answer(headline, footer, self.export_values(), notes=notes, once=True)


class RollSequenceQuery(NamedTuple):
    """A sequence of roll queries of any kind."""

    queries: Sequence[Query]

    def compute(self, budget: Budget) -> _RollSequenceResult:
        """Compute the queries in order within `budget`, and return their results."""
        return _RollSequenceResult([query.compute(budget) for query in self.queries])


class _RollSequenceResult(NamedTuple):
    results: Sequence[Presentable]

    def present(self) -> Answer:
        """Return one answer that lists the numbered answers of all the rolls."""
        answers = [result.present() for result in self.results]
        notes = [
            line
            for number, answer in enumerate(answers, 1)
            for line in (f"#{number} {answer.headline}", *answer.notes)
        ]
        footer = join_footer(*dict.fromkeys(answer.reading for answer in answers))
        values = {"rolls": [answer.values for answer in answers]}
        return Answer(f"{len(answers)} rolls:", footer, values, notes=notes, once=True)


def _roll_expression(roller: DiceRoller, node: Node) -> _RollOutcome:
    roller.rolled_pools = []
    if isinstance(node, Binary) and node.operator in RELATIONS:
        operand_totals = roller.roll(node.left), roller.roll(node.right)
        return _RollOutcome(
            int(RELATIONS[node.operator](*operand_totals)), roller.rolled_pools, operand_totals
        )
    return _RollOutcome(roller.roll(node), roller.rolled_pools)


def _describe_success(roll: _RollOutcome) -> str:
    outcome = "success" if roll.total else "failure"
    return (
        f"{outcome}, {roll.operand_totals[0]:,} against {roll.operand_totals[1]:,}"
        if roll.operand_totals
        else outcome
    )


def _compute_tail_probabilities(total: int, distribution: Distribution) -> tuple[float, float]:
    """Return the probabilities of at least `total` and of at most `total` in `distribution`."""
    return distribution.compute_upper_tail(total), distribution.negate().compute_upper_tail(-total)


def describe_percentile(total: int, distribution: Distribution | None) -> str:
    """Return `total` with its smaller tail in `distribution`, as in "19, in the top 10%"."""
    if distribution is None or distribution.low == distribution.high:
        return f"{total:,}"
    upper_tail, lower_tail = _compute_tail_probabilities(total, distribution)
    tail_probability, tail_name = min((upper_tail, "top"), (lower_tail, "bottom"))
    if tail_probability > 0.5 + 1e-9:
        return f"{total:,}, right in the middle"
    is_rare = tail_probability < 0.01
    share = format_probability(tail_probability) if is_rare else f"{format_whole_percent(tail_probability)}%"
    return f"{total:,}, in the {tail_name} {share}"
