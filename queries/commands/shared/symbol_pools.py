"""Queries about a pool of symbol dice: the distribution of each symbol, and a single roll."""

from collections.abc import Mapping
from random import SystemRandom
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.dice.nodes import SymbolDice, is_condition
from oddsmith.engine.dice.rolled_dice import NamedRoll
from oddsmith.engine.dice.roller import DiceRoller
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.queries.catalog.dice import UNNAMED, DiceScope, SymbolQuery, SymbolRoll
from oddsmith.queries.commands.roll.presenter import format_legend, format_pool_line
from oddsmith.queries.parsing.notation.formatter import format_symbol_face
from oddsmith.queries.parsing.tokenizer import split_comment
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import Chart, HeatMap
from oddsmith.queries.responses.distributions import export_distribution_values
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_number,
    format_percent,
    join_footer,
    join_with_conjunction,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Summary

_MAX_HEADLINE_SYMBOLS = 3
_MAX_COLUMNS = 12


class SymbolMarginalsQuery(NamedTuple):
    """A query for the marginal distribution of each symbol of a pool."""

    roll: SymbolRoll

    def compute(self, budget: Budget) -> SymbolMarginalsResult:
        """Return the distribution of each symbol's count, charging the work to `budget`."""
        roll = self.roll
        if not roll.symbols:
            raise Refusal("Those dice are blank on every face.")
        counts = {
            symbol: evaluate_expression(roll.bind_expression(node), budget)
            for symbol, node in roll.symbols.items()
        }
        return SymbolMarginalsResult(roll, counts)


class SymbolMarginalsResult(NamedTuple):
    """The marginal distribution of each symbol of a pool."""

    roll: SymbolRoll
    counts: Mapping[str, Distribution]

    def export_values(self) -> dict[str, Any]:
        """Return the distribution values of each symbol, under `symbols`."""
        return {
            "symbols": {
                symbol: {
                    **export_distribution_values(count),
                    "at_least_one": export_probability(count.compute_upper_tail(1)),
                }
                for symbol, count in self.counts.items()
            }
        }

    def summarize(self) -> Summary:
        """Return the probability of at least one of each symbol."""
        measures = [Measure(symbol, count.compute_upper_tail(1)) for symbol, count in self.counts.items()]
        return Summary(f"The chance of any {measures[0].label}", measures)

    def present(self) -> Answer:
        """Return the reply, with tables and a heat map of each symbol's tail probabilities."""
        roll, counts = self
        name = roll.name
        max_count = max(count.compute_quantiles([0.995])[0] for count in counts.values())
        thresholds = np.arange(1, max(max_count, 2) + 1, max_count // _MAX_COLUMNS + 1)
        tail_probabilities = np.array([count.compute_at_least(thresholds) for count in counts.values()])
        narrow_probabilities = np.array(
            [count.compute_at_least(np.array([1, 2])) for count in counts.values()]
        )
        ranked_symbols = sorted(
            zip(counts, narrow_probabilities[:, 0].tolist(), strict=True), key=lambda pair: -pair[1]
        )
        descriptions = [
            f"{symbol} {format_percent(probability)}"
            for symbol, probability in ranked_symbols[:_MAX_HEADLINE_SYMBOLS]
        ]
        headline = f"{format_inline_code(name)} shows {join_with_conjunction(descriptions)} of the time."
        rows = [[symbol, format_number(count.mean, 1)] for symbol, count in counts.items()]
        columns = [f"{threshold}+" for threshold in thresholds]
        heat_map = HeatMap(name, "At least this many", "", columns, list(counts), tail_probabilities)
        return Answer(
            headline=headline,
            reading=join_footer(
                "each symbol, after cancelling" if roll.dice.cancelling_pairs else "each symbol",
                *roll.list_footer_notes(),
            ),
            tables=[Table(["Symbol", "Avg", "1+", "2+"], rows, probabilities=narrow_probabilities)],
            wide_tables=[Table(["Symbol", "Avg", *columns], rows, probabilities=tail_probabilities)],
            notes=[
                f"For joint odds, ask after a colon: "
                f"{format_inline_code(f'{name}: {next(iter(counts))} >= 2')}."
            ],
            chart=Chart(f"The chance of at least so many of each symbol. {headline}", [heat_map]),
            values=self.export_values(),
        )


class SymbolPoolRollQuery(NamedTuple):
    """A query that rolls a pool of symbol dice once."""

    roll: SymbolRoll
    # The expression after the colon, if any.
    symbol_query: SymbolQuery | None
    label: str

    def compute(self, budget: Budget) -> _SymbolPoolRollResult:
        """Roll the pool, evaluate the expression after the colon, and return the result."""
        roller = DiceRoller(SystemRandom(), budget)
        (rolled,) = roller.roll_bindings([(UNNAMED, self.roll.dice)]).values()
        return _SymbolPoolRollResult(
            self, rolled, roller.roll(self.symbol_query.expression) if self.symbol_query else 0
        )


class _SymbolPoolRollResult(NamedTuple):
    """The faces and symbols of one roll of a pool."""

    query: SymbolPoolRollQuery
    rolled: NamedRoll
    # The value of the expression after the colon.
    total: int

    def export_values(self) -> dict[str, Any]:
        """Return the symbols, the faces and any total for `Answer.values`."""
        faces = [
            [format_symbol_face(rolled_face.face) for rolled_face in pool.faces]
            for pool in self.rolled.pools
            if isinstance(pool.node, SymbolDice)
        ]
        total = {"total": self.total} if self.query.symbol_query else {}
        return {"symbols": self.rolled.symbols, "faces": faces, **total}

    def present(self) -> Answer:
        """Return the reply, with the net symbols and the faces of each pool."""
        (roll, symbol_query, label), net_symbols = self.query, self.rolled.symbols
        name, result = roll.name, format_symbol_face(net_symbols) if any(net_symbols.values()) else "nothing"
        if symbol_query:
            value_text = (
                ("no", "yes")[self.total] if is_condition(symbol_query.expression) else str(self.total)
            )
            name, result = symbol_query.name, f"{value_text}, with {result}"
        return Answer(
            headline=f"{truncate_text(label, 80)} ({format_inline_code(name)}): {result}."
            if label
            else f"{format_inline_code(name)}: {result}.",
            reading=join_footer(
                "one roll of the pool", *roll.list_footer_notes(), format_legend(self.rolled.pools)
            ),
            notes=[format_pool_line(pool) for pool in self.rolled.pools if pool.faces],
            values=self.export_values(),
            once=True,
        )


def parse_symbol_pool_roll(text: str, scope: DiceScope) -> SymbolPoolRollQuery:
    """Parse `text` as a pool to roll, optionally followed by a colon and an expression."""
    symbol_query = scope.parse_symbol_query(text)
    roll = symbol_query.roll if symbol_query else SymbolRoll(scope.parse_symbol_pool(text))
    return SymbolPoolRollQuery(roll, symbol_query, split_comment(text)[1])
