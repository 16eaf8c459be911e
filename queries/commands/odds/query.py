"""The queries of `odds` for numeric dice: a distribution, a condition, or an array of rolls."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.dice.evaluate import (
    Evaluator,
    compute_condition_probability,
    evaluate_expression,
    get_true_probability,
)
from oddsmith.engine.dice.nodes import Binary, is_condition
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.engine.probability.distribution import PRECISION, Distribution
from oddsmith.engine.probability.operators import RELATIONS, combine
from oddsmith.engine.probability.order_statistics import compute_order_statistic_means
from oddsmith.engine.probability.sums import add, repeat
from oddsmith.queries.commands.shared.dice_sentences.parser import RollParser, parse_leading_count
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.parser import Expression
from oddsmith.queries.parsing.notation.presenter import describe_with_hints, format_title
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import BarPanel, Chart
from oddsmith.queries.responses.distributions import (
    DEFAULT_VIEWS,
    build_distribution_answer,
    build_distribution_chart,
    export_distribution_values,
    export_summary_statistics,
    summarize_distribution,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    describe_required_roll,
    format_number,
    format_ordinal,
    format_percent,
    format_probability,
    join_footer,
)
from oddsmith.queries.responses.result import Measure, Summary

_MAX_PLOTTED_PAIRS = 1_000_000
# A summary shows no probability below 0.05%, so exploding dice can be truncated earlier than for a condition.
_TOLERANCE = 1e-20
_D20_AND_BONUS = re.compile(r"(?:d20|2d20k[hl]1)([+-][0-9]+)")
_TARGET_OFFSETS = np.arange(-2, 3)
_ORDERING_OPERATORS = {"Higher": ">", "Equal": "=", "Lower": "<"}


class DistributionQuery(NamedTuple):
    """A query for the distribution of `expression`."""

    expression: Expression
    # The requested chart views, if any.
    views: Sequence[str]

    def compute(self, budget: Budget) -> _DistributionResult:
        """Return the distribution of the expression, evaluated within `budget`."""
        return _DistributionResult(self, evaluate_expression(self.expression.node, budget, _TOLERANCE))


class _DistributionResult(NamedTuple):
    query: DistributionQuery
    distribution: Distribution

    def export_values(self) -> Mapping[str, Any]:
        """Return the distribution and its statistics as `Answer.values`."""
        return export_distribution_values(self.distribution)

    def summarize(self) -> Summary:
        """Return the distribution's statistics as one point of a sweep."""
        return summarize_distribution(self.distribution)

    def present(self) -> Answer:
        """Return the answer for the distribution, with its chart shown if a view was requested."""
        expression, views = self.query
        name, footer = format_title(expression), describe_with_hints(expression)
        return build_distribution_answer(
            name, self.distribution, footer, views or DEFAULT_VIEWS, show_chart=bool(views)
        )


class _TargetComparison(NamedTuple):
    """A condition that compares a roll with a constant."""

    relation: str
    # The roll in canonical notation.
    name: str
    distribution: Distribution
    target: int

    def build_table(self) -> Table:
        """Return the table of the condition's probability at `target` and at the adjacent targets."""
        relation, distribution, targets = self.relation, self.distribution, self.target + _TARGET_OFFSETS
        if ">" in relation:
            probabilities = distribution.compute_at_least(targets + (relation == ">"))
        elif "<" in relation:
            probabilities = distribution.compute_at_most(targets - (relation == "<"))
        else:
            probabilities, relation = distribution.compute_pmf(targets), "="
        # The tail of an unbounded roll is precise only at the queried target, so smaller values are shown in
        # percent.
        min_precise_probability = (
            distribution.remainder.probability / PRECISION if distribution.remainder else 0
        )
        rows = [
            [
                f"{relation} {target}",
                format_probability(probability)
                if probability >= min_precise_probability
                else format_percent(probability),
            ]
            for target, probability in zip(targets.tolist(), probabilities.tolist(), strict=True)
            if 0 < probability < 1 or target == self.target
        ]
        return Table(["Roll", "Chance"], rows)

    def build_notes(self) -> list[str]:
        """Return a note on the natural roll required, if this is a d20 with a flat bonus."""
        match = _D20_AND_BONUS.fullmatch(self.name) if self.relation == ">=" else None
        return describe_required_roll(self.target - int(match[1])) if match else []

    def build_chart(self, views: Sequence[str], headline: str, probability: float) -> Chart | None:
        """Return a chart of the roll in `views`, with the target and its `probability` marked."""
        views = views or ("exactly", "atmost" if "<" in self.relation else "atleast")
        highlight = self.relation, self.target, probability
        return build_distribution_chart(self.name, self.distribution, views, headline, highlight=highlight)


class _RollComparison(NamedTuple):
    """A condition that compares two rolls."""

    node: Binary
    # The probabilities that the first roll is higher, equal and lower.
    ordering_probabilities: Sequence[float]
    # The distribution of the first roll minus the second, or None if it is too large to plot.
    difference: Distribution | None

    def build_table(self) -> Table:
        """Return the table of the probabilities that the first roll is higher, equal and lower."""
        return Table(
            ["The first is", "Chance"],
            list(zip(_ORDERING_OPERATORS, map(format_percent, self.ordering_probabilities), strict=True)),
        )

    def build_chart(self, views: Sequence[str], headline: str, probability: float) -> Chart | None:
        """Return a chart of the difference with `probability` marked, or None if it was not computed."""
        if self.difference is None:
            return None
        name = f"{format_expression(self.node.left)} minus ({format_expression(self.node.right)})"
        highlight = self.node.operator, 0, probability
        return build_distribution_chart(
            name, self.difference, views or ["exactly"], headline, highlight=highlight
        )


class ConditionQuery(NamedTuple):
    """A query for the probability that `expression` is true."""

    expression: Expression
    views: Sequence[str]

    def compute(self, budget: Budget) -> _ConditionResult:
        """Return the condition's probability and, for a single comparison, the details of its operands."""
        node = self.expression.node
        if not (isinstance(node, Binary) and node.operator in RELATIONS):
            return _ConditionResult(self, compute_condition_probability(node, budget), None)
        left, right = Evaluator(budget).compute_distributions((node.left, node.right))
        probability = compute_condition_probability(node, budget, combine(node.operator, left, right, budget))
        if right.low == right.high:
            comparison = _TargetComparison(node.operator, format_expression(node.left), left, int(right.low))
            return _ConditionResult(self, probability, comparison)
        ordering_probabilities = [
            get_true_probability(combine(operator, left, right, budget))
            for operator in _ORDERING_OPERATORS.values()
        ]
        can_plot = len(left.outcomes) * len(right.outcomes) <= _MAX_PLOTTED_PAIRS
        difference = add(left, right.negate(), budget) if can_plot else None
        return _ConditionResult(self, probability, _RollComparison(node, ordering_probabilities, difference))


class _ConditionResult(NamedTuple):
    query: ConditionQuery
    probability: float
    # None for a condition that is more than one comparison.
    comparison: _TargetComparison | _RollComparison | None

    def export_values(self) -> dict[str, Any]:
        """Return the probability, and the statistics of a roll against a constant, as `Answer.values`."""
        roll_values = (
            export_summary_statistics(self.comparison.distribution)
            if isinstance(self.comparison, _TargetComparison)
            else {}
        )
        return {"chance": export_probability(self.probability), **roll_values}

    def summarize(self) -> Summary:
        """Return the probability as one point of a sweep."""
        return Summary("The chance", [Measure("Chance", self.probability)])

    def present(self) -> Answer:
        """Return the answer: the probability, and the comparison's table and chart if there is one."""
        (expression, views), probability, comparison = self
        name = format_title(expression)
        headline = f"{name} happens {describe_frequency(probability)}."
        if probability in (0, 1):
            headline = f"{name} is {'certain: 100%' if probability else 'impossible: 0%'}."
        chart = comparison and comparison.build_chart(views, headline, probability)
        return Answer(
            headline=headline,
            reading=describe_with_hints(expression),
            values=self.export_values(),
            notes=comparison.build_notes() if isinstance(comparison, _TargetComparison) else [],
            tables=[comparison.build_table()] if comparison else [],
            chart=chart or _build_yes_no_chart(name, headline, probability),
            show_chart=bool(views),
        )


def _build_yes_no_chart(name: str, headline: str, probability: float) -> Chart:
    return Chart(
        headline, [BarPanel(name.replace("`", ""), ["Yes", "No"], {"": [probability, 1 - probability]}, [0])]
    )


_ARRAY_SIZE = Integer(1, 100)
_MAX_ROWS = 12


def parse_array_query(parser: RollParser, views: Sequence[str]) -> ArrayQuery | None:
    """Parse the tokens of `parser` as `6x DICE`, or return None.

    A repeated condition is not an array: it asks for the probability over several attempts.
    """
    tokens = parser.tokens
    count = parse_leading_count(tokens)
    if count is None or "*" in count.text:
        return None
    try:
        expression = parser.parse(tokens[len(count.tokens) :], None).expression
    except Refusal:
        return None
    if is_condition(expression.node):
        return None
    return ArrayQuery(expression, _ARRAY_SIZE.parse(tokens[0].text, "repeats"), views)


class ArrayQuery(NamedTuple):
    """A query for the total and the order statistics of `size` independent rolls of `expression`."""

    expression: Expression
    size: int
    # The requested chart views, if any.
    views: Sequence[str]

    def compute(self, budget: Budget) -> _ArrayResult:
        """Return the distribution of the total and the mean at each rank, evaluated within `budget`."""
        roll = evaluate_expression(self.expression.node, budget)
        return _ArrayResult(
            self, repeat(roll, self.size, budget), compute_order_statistic_means(roll, self.size, budget)
        )


class _ArrayResult(NamedTuple):
    query: ArrayQuery
    total: Distribution
    # The mean of the highest roll, the second highest and so on.
    means_by_rank: Sequence[float]

    def export_values(self) -> dict[str, Any]:
        """Return the total's distribution and the mean at each rank as `Answer.values`."""
        return {**export_distribution_values(self.total), "ranks": list(self.means_by_rank)}

    def summarize(self) -> Summary:
        """Return the total's statistics as one point of a sweep."""
        return summarize_distribution(self.total)

    def present(self) -> Answer:
        """Return the answer for the total, with a table of the mean at each rank."""
        expression, size, views = self.query
        footer = join_footer(f"{size} separate rolls, added up and ranked", describe_with_hints(expression))
        name = f"The total of {size} × {format_title(expression)}"
        answer = build_distribution_answer(
            name, self.total, footer, views or DEFAULT_VIEWS, show_chart=bool(views)
        )
        rows = [
            [self._format_rank(rank), format_number(mean)] for rank, mean in enumerate(self.means_by_rank, 1)
        ]
        narrow_rows = (
            rows if size <= _MAX_ROWS else [*rows[: _MAX_ROWS // 2], ["…", ""], *rows[-_MAX_ROWS // 2 :]]
        )
        header = ["Roll", "Average"]
        return replace(
            answer,
            tables=[Table(header, narrow_rows)],
            wide_tables=[Table(header, rows)],
            values=self.export_values(),
        )

    def _format_rank(self, rank: int) -> str:
        if rank == 1:
            return "Highest"
        return "Lowest" if rank == len(self.means_by_rank) else format_ordinal(rank)
