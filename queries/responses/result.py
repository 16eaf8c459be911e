"""The protocols of a command's three stages: parse a line into a `Query`, compute a `Result`, present it.

A sweep or an alternative interpretation stops after the second stage, and calls the result's `summarize`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, cast

from oddsmith.engine.limits import Budget
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.formatting import (
    format_fixed,
    format_number,
    format_percent,
    format_probability,
)

Unit = Literal["chance", "number", "bonus"]


class Measure(NamedTuple):
    """One number of a result. `label` is a column heading: a short word, or the name of a compared choice."""

    label: str
    # None if the value is undefined, such as the rounds to a kill that is impossible.
    value: float | None
    unit: Unit = "chance"
    # Text that is displayed in place of the number, such as `1/8` for a rating.
    display_text: str = ""

    @property
    def axis_unit(self) -> Literal["chance", "number"]:
        """The unit of a chart axis for this measure."""
        return "chance" if self.unit == "chance" else "number"

    @property
    def table_text(self) -> str:
        """The value, formatted for a table cell."""
        if self.value is None:
            return "-"
        if self.display_text:
            return self.display_text
        if self.unit == "chance":
            return format_percent(self.value)
        return f"{self.value:+,.1f}" if self.unit == "bonus" else format_fixed(self.value, 1)

    @property
    def sentence_text(self) -> str:
        """The value, formatted for a sentence."""
        if self.value is None:
            return "none"
        if self.display_text:
            return self.display_text
        return format_probability(self.value) if self.unit == "chance" else format_number(self.value)


class Summary(NamedTuple):
    """The main measures of a result, of which the first answers the query."""

    # The name of the first measure, to start a sentence: "The chance to succeed". It contains no number from
    # the query.
    subject: str
    measures: Sequence[Measure]
    # Whether each measure is the `subject` for one of several choices, of which the highest is best.
    is_comparison: bool = False
    # The probabilities of outcomes that sum to 1, best outcome first.
    outcome_probabilities: Mapping[str, float] | None = None
    # The keys of `outcome_probabilities` that are favorable, if known.
    favorable_outcomes: Sequence[str] = ()
    # The parts of the query as text. Those that are constant in a sweep form its chart title.
    query_parts: Sequence[str] = ()
    # The number of leading measures that a curve plots. If more than one, all are probabilities.
    plotted_count: int = 1
    # For each compared choice, a secondary score that breaks ties between equal measures.
    tie_breakers: Sequence[float] = ()
    # A sentence that qualifies the measures, appended to any headline that quotes them.
    caveat: str = ""


class Presentable(Protocol):
    """The output of any query. One that has numeric values is also a `Result`."""

    def present(self) -> Answer:
        """Return the answer to display."""


class Result(Presentable, Protocol):
    """The output of a query that has numeric values."""

    def export_values(self) -> Mapping[str, Any]:
        """Return every value at full precision, for `Answer.values`."""

    def summarize(self) -> Summary | None:
        """Return the main measures, or None if the result is not comparable, as for a random roll."""


class Query(Protocol):
    """A parsed query."""

    def compute(self, budget: Budget) -> Presentable:
        """Compute the result, charging the work to `budget`."""


def summarize_result(result: Presentable | None) -> Summary | None:
    """Return the summary of `result`, or None if it has none."""
    return cast("Result", result).summarize() if hasattr(result, "summarize") else None


class PrecomputedResult(NamedTuple):
    """The query and result of a command that needs no computation, such as `help`."""

    answer: Answer

    def compute(self, budget: Budget) -> Result:
        """Return this object, without charging `budget`."""
        return self

    def export_values(self) -> Mapping[str, Any]:
        """Return the values of the stored answer."""
        return self.answer.values

    def summarize(self) -> None:
        """Return None, since there are no measures to compare."""
        return

    def present(self) -> Answer:
        """Return the stored answer."""
        return self.answer
