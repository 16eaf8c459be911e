"""The query of `lucky`: the tail probabilities of a rolled total."""

from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.dice.evaluate import compute_condition_probability, evaluate_expression
from oddsmith.engine.dice.nodes import Binary, Number
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.queries.commands.roll.query import describe_percentile
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.parser import Expression
from oddsmith.queries.parsing.notation.presenter import describe_with_hints, format_title
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.distributions import (
    build_distribution_chart,
    describe_range,
    export_summary_statistics,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import describe_frequency, format_inline_code, format_number
from oddsmith.queries.responses.result import Measure, Summary


class LuckQuery(NamedTuple):
    """A query for the percentile of `total` in the distribution of `expression`."""

    expression: Expression
    total: int

    def compute(self, budget: Budget) -> _LuckResult:
        """Return both tail probabilities of the total. Raise `Refusal` if the total is impossible."""
        node, total = self.expression.node, self.total
        distribution = evaluate_expression(node, budget)
        if not distribution.compute_pmf(np.array([total]))[0]:
            raise Refusal(
                f"{format_inline_code(format_expression(node))} can't come to {total:,}: "
                f"it rolls {describe_range(distribution)}."
            )
        at_least = compute_condition_probability(Binary(">=", node, Number(total)), budget)
        at_most = compute_condition_probability(Binary("<=", node, Number(total)), budget)
        return _LuckResult(self, distribution, at_least, at_most)


class _LuckResult(NamedTuple):
    query: LuckQuery
    distribution: Distribution
    at_least: float
    at_most: float

    def export_values(self) -> dict[str, Any]:
        """Return the total, its tail probabilities and the roll's statistics as `Answer.values`."""
        tails = {"at_least": export_probability(self.at_least), "at_most": export_probability(self.at_most)}
        return {"total": self.query.total, **tails, **export_summary_statistics(self.distribution)}

    def summarize(self) -> Summary:
        """Return both tail probabilities as one point of a sweep."""
        measures = [Measure("As high", self.at_least), Measure("As low", self.at_most)]
        return Summary("The chance to roll as high", measures)

    def present(self) -> Answer:
        """Return the answer: the total's percentile, and a chart with the smaller tail marked."""
        expression, total = self.query
        headline = f"{format_title(expression)}: {describe_percentile(total, self.distribution)}."
        highlight = (
            (">=", total, self.at_least) if self.at_least <= self.at_most else ("<=", total, self.at_most)
        )
        return Answer(
            headline=headline,
            reading=describe_with_hints(expression),
            values=self.export_values(),
            notes=[
                f"It rolls that high or higher {describe_frequency(self.at_least)}, "
                f"and that low or lower {describe_frequency(self.at_most)}. "
                f"The average is {format_number(self.distribution.mean)}."
            ],
            chart=build_distribution_chart(
                format_expression(expression.node),
                self.distribution,
                ["exactly"],
                headline,
                highlight=highlight,
            ),
        )
