"""The `compare` command: several rolls side by side, and the best one for each target."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.dice.estimates import estimate_min_cost
from oddsmith.engine.dice.evaluate import Evaluator, compute_condition_probability, get_true_probability
from oddsmith.engine.dice.nodes import Binary, Number, is_condition
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.clamping import export_probabilities, export_probability
from oddsmith.engine.probability.contest import compute_reach_probabilities
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.operators import combine
from oddsmith.engine.probability.sums import PAIR_COST
from oddsmith.queries.catalog.dice import BASE_DIE, list_dice_names
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.shared.dice_sentences.ambiguities import OR_MORE_DESCRIPTION
from oddsmith.queries.commands.shared.dice_sentences.parser import DC, ParsedRoll, RollParser
from oddsmith.queries.commands.shared.dice_sentences.reserved_words import DICE_NAMES
from oddsmith.queries.commands.shared.dice_sentences.roll_lists import split_compared_rolls
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.parsing.notation.parser import Expression
from oddsmith.queries.parsing.notation.presenter import describe_expression
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import BarPanel, Chart, Plot, Series
from oddsmith.queries.responses.comparison import Comparison, Scale, find_best_indices, format_verdict
from oddsmith.queries.responses.distributions import export_summary_statistics, select_table_outcomes
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_number,
    format_percent,
    format_probability,
    format_range,
    format_whole_percent,
    join_footer,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Summary

_MAX_UNCOMPACTED_ROLLS = 4
_MAX_PLOTTED_TARGETS = 400


class CompareQuery(NamedTuple):
    """A query that compares several rolls, or several conditions."""

    # Either all of them are conditions or none is.
    expressions: Sequence[Expression]

    def compute(self, budget: Budget) -> _ConditionComparisonResult | _RollComparisonResult:
        """Return each condition's probability, or the rolls' distributions and pairwise win probabilities."""
        nodes = [expression.node for expression in self.expressions]
        names = [truncate_text(format_expression(node), 40) for node in nodes]
        if is_condition(nodes[0]):
            budget.require(estimate_min_cost(nodes))
            return _ConditionComparisonResult(
                self, names, [compute_condition_probability(node, budget) for node in nodes]
            )
        distributions = Evaluator(budget).compute_distributions(nodes)
        # Every ordered pair of rolls is compared.
        budget.require(2 * PAIR_COST * len(distributions) * sum(len(roll.outcomes) for roll in distributions))
        targets, at_least_probabilities, below_probabilities = compute_reach_probabilities(
            distributions, budget
        )
        scale = Scale(targets, "if you need {}", "{:,}".format)
        comparison = Comparison(
            list(map(format_inline_code, names)),
            at_least_probabilities,
            scale,
            are_probabilities=True,
            shortfalls=below_probabilities,
        )
        win_matrix = [
            [get_true_probability(combine(">", first, second, budget)) for second in distributions]
            for first in distributions
        ]
        return _RollComparisonResult(self, names, distributions, np.array(win_matrix), comparison)

    def format_footer(self) -> str:
        """Return the footer: each expression's description, origins, hints and comment."""
        nodes = [expression.node for expression in self.expressions]
        return join_footer(
            "; ".join(truncate_text(describe_expression(node, with_origins=False), 80) for node in nodes),
            *describe_origins(*nodes),
            *dict.fromkeys(hint for expression in self.expressions for hint in expression.hints),
            *(
                format_inline_code(expression.comment)
                for expression in self.expressions
                if expression.comment
            ),
        )


class _ConditionComparisonResult(NamedTuple):
    query: CompareQuery
    names: Sequence[str]
    probabilities: Sequence[float]

    def export_values(self) -> dict[str, Any]:
        """Return each condition's probability as `Answer.values`."""
        pairs = zip(self.names, self.probabilities, strict=True)
        return {
            "options": [
                {"dice": name, "chance": export_probability(probability)} for name, probability in pairs
            ]
        }

    def summarize(self) -> Summary:
        """Return each condition's probability as one point of a sweep.

        If all have the same target, which may be the swept value, each is labelled by its roll alone.
        """
        names, nodes = self.names, [expression.node for expression in self.query.expressions]
        conditions = [node for node in nodes if isinstance(node, Binary)]
        if len(conditions) == len(nodes) and all(
            replace(condition, left=conditions[0].left) == conditions[0] for condition in conditions
        ):
            names = [truncate_text(format_expression(condition.left), 40) for condition in conditions]
        return Summary(
            "The chance", list(map(Measure, names, self.probabilities, strict=False)), is_comparison=True
        )

    def present(self) -> Answer:
        """Return the answer: the most probable condition, with a table and chart of all."""
        query, names, probabilities = self
        headline = format_verdict(
            list(map(format_inline_code, names)), probabilities, "has a chance of {}", format_probability
        )
        return Answer(
            headline=headline,
            reading=query.format_footer(),
            tables=[
                Table(
                    ["Roll", "Chance"], list(zip(names, map(format_probability, probabilities), strict=True))
                )
            ],
            chart=Chart(
                headline,
                [
                    BarPanel(
                        "Which is likeliest", names, {"": probabilities}, find_best_indices(probabilities)
                    )
                ],
            ),
            values=self.export_values(),
        )


class _RollComparisonResult(NamedTuple):
    query: CompareQuery
    names: Sequence[str]
    distributions: Sequence[Distribution]
    win_matrix: Floats
    comparison: Comparison

    def export_values(self) -> dict[str, Any]:
        """Return each roll's statistics, the win matrix and the best roll by target as `Answer.values`."""
        pairs = zip(self.names, self.distributions, strict=True)
        return {
            "options": [{"dice": name, **export_summary_statistics(roll)} for name, roll in pairs],
            "beats": export_probabilities(self.win_matrix),
            "leads": self.comparison.export_leads("option"),
        }

    def summarize(self) -> Summary:
        """Return each roll's mean as one point of a sweep."""
        pairs = zip(self.names, self.distributions, strict=True)
        return Summary(
            "The average", [Measure(name, roll.mean, "number") for name, roll in pairs], is_comparison=True
        )

    def present(self) -> Answer:
        """Return the answer: the best roll for each target, with tables of statistics and pairwise wins."""
        values = self.export_values()
        headline = self.comparison.format_verdict() if values["leads"] else "They have the same odds."
        rows = [
            [
                f"{letter} {option['dice']}",
                format_number(option["mean"], 1),
                f"{option['sd']:.1f}",
                format_range(*option["range_90"]),
            ]
            for letter, option in zip(ascii_uppercase, values["options"], strict=False)
        ]
        averages_table = Table(["Roll", "Avg", "±", "90%"], rows, optional_columns=[2, 3])
        targets = select_table_outcomes(self.distributions)
        at_least_probabilities = np.array([roll.compute_at_least(targets) for roll in self.distributions]).T
        targets_table = Table(
            ["Need", *self.names], [[str(target)] for target in targets], 0, at_least_probabilities
        )
        is_compact = len(self.distributions) > _MAX_UNCOMPACTED_ROLLS
        return Answer(
            headline=headline,
            reading=join_footer(self.query.format_footer(), "beats: rolls strictly higher"),
            tables=[averages_table, _build_win_table(self.win_matrix, compact=is_compact)],
            wide_tables=[averages_table, _build_win_table(self.win_matrix, compact=False), targets_table],
            notes=self.comparison.build_notes(),
            narrow_notes=["The grid is in percent."] if is_compact else [],
            chart=self._build_chart(headline),
            show_chart=True,
            values=values,
        )

    def _build_chart(self, headline: str) -> Chart:
        description = f"Each roll's chance to reach each number, and to land on it. {headline}"
        return Chart(description, LazySequence(self._build_panels))

    def _build_panels(self) -> list[Plot]:
        bulks = [roll.trim_tails() for roll in self.distributions]
        low, high = min(bulk.outcomes[0] for bulk in bulks), max(bulk.outcomes[-1] for bulk in bulks)
        targets = np.arange(low, high + 2, (high - low) // _MAX_PLOTTED_TARGETS + 1)
        at_least_series, exact_series = [], []
        for name, roll, bulk in zip(self.names, self.distributions, bulks, strict=True):
            at_least_series.append(Series(targets, roll.compute_at_least(targets), name))
            exact_series.append(Series(bulk.outcomes, bulk.probabilities, name))
        return [
            Plot(
                "The chance to roll what you need",
                "Need at least",
                "Chance",
                at_least_series,
                self.comparison.build_marks(),
            ),
            Plot("The chance of each result", "Result", "Chance", exact_series),
        ]


def _build_win_table(win_matrix: Floats, *, compact: bool) -> Table:
    letters = ascii_uppercase[: len(win_matrix)]
    format_cell = format_whole_percent if compact else format_percent
    rows = [
        [
            letter,
            *(
                "-" if row == column else format_cell(probability)
                for column, probability in enumerate(win_matrix[row])
            ),
        ]
        for row, letter in enumerate(letters)
    ]
    return Table([">" if compact else "Beats", *letters], rows)


MAX_ROLLS = 8


def parse_comparison(request: Request) -> CompareQuery:
    """Parse `request` as 2 to `MAX_ROLLS` rolls or conditions to compare."""
    try:
        parser = RollParser(request, [DC])
    except Refusal:
        # More than one roll has its own `dc`.
        parser = RollParser(request)
    rolls = split_compared_rolls(parser)
    if not 2 <= len(rolls) <= MAX_ROLLS:
        raise Refusal(
            f"Give from 2 to {MAX_ROLLS} rolls, with commas or `vs` between them; I see {len(rolls)}."
        )
    sides = (Arguments(tokens, [DC], request.vocabulary, keep_stop_words=True) for tokens in rolls)
    expressions = _apply_shared_target([_parse_side(parser, side) for side in sides])
    request.query_builder = lambda: parser.build_query(
        ", ".join(format_expression(expression.node) for expression in expressions),
        ", ".join(expression.comment for expression in expressions if expression.comment),
    )
    return CompareQuery(expressions)


def _parse_side(parser: RollParser, side: Arguments) -> Expression:
    """Parse one compared roll from `side`, with its own `dc` or else the line's."""
    dc = side[DC] if DC in side else parser.arguments[DC]
    return _resolve_bare_target(parser.parse(parser.trim_tokens(side.tokens), dc, is_compared=True))


def _resolve_bare_target(parsed_roll: ParsedRoll) -> Expression:
    """Return the expression of `parsed_roll`, with an ambiguous bare target interpreted as a minimum."""
    for node, description in parsed_roll.alternatives:
        if description == OR_MORE_DESCRIPTION:
            return Expression(
                node,
                parsed_roll.expression.comment,
                (f"read as {format_inline_code(format_expression(node))}",),
            )
    return parsed_roll.expression


def _apply_shared_target(expressions: Sequence[Expression]) -> Sequence[Expression]:
    """Apply the target of the first or last of `expressions` to all of them, if it is the only target."""
    conditions = [expression.node for expression in expressions if is_condition(expression.node)]
    if len(conditions) in (0, len(expressions)):
        return expressions
    match conditions:
        case [Binary(right=Number()) as condition] if condition in (
            expressions[0].node,
            expressions[-1].node,
        ):
            return [
                expression
                if expression.node is condition
                else expression._replace(node=replace(condition, left=expression.node))
                for expression in expressions
            ]
    raise Refusal("Give every roll a target, as in `d20+5 >= 15, adv >= 15`, or one `dc` for all.")


COMMAND = Command(
    name="compare",
    topic=Topic.DICE,
    summary="Which roll is better, and for what target",
    usage="DICE, DICE…",
    parse=parse_comparison,
    parses_label=True,
    binds_own_options=True,
    names=DICE_NAMES,
    options=[DC, BASE_DIE],
    examples=[
        Example("compare 2d6 vs d12", "greatsword or greataxe?"),
        Example("compare 6d10, 13d4, 10d6", f"up to {MAX_ROLLS} side by side"),
        Example("compare d20 adv vs d20+5 dc 15", "two ways to make one target"),
    ],
    list_completions=list_dice_names,
)
