"""Parameter sweeps: a query evaluated over one range, or over the Cartesian product of two."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, product
from string import ascii_uppercase
from typing import Any, NamedTuple, Protocol

import numpy as np

from oddsmith.engine.limits import Budget, LimitExceededError, check_limit
from oddsmith.engine.probability.arrays import Floats
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import Chart, HeatMap, Mark, Plot, Series, Tone
from oddsmith.queries.responses.comparison import Comparison, Scale, find_best_indices
from oddsmith.queries.responses.formatting import (
    choose_round_step,
    format_number,
    format_whole_percent,
    join_footer,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Summary


class SweepResult(Protocol):
    """The result at one point of a sweep: a command's `Result`, or only its values."""

    def export_values(self) -> Mapping[str, Any]:
        """Return the values at this point, for `Answer.values`."""


# The maximum number of values computed for each range: with one range, and with two.
_MAX_VALUE_COUNTS = (201, 21)
# The overhead of one point in budget steps: parsing the line again, and other work that a query does not
# charge for.
_POINT_COST = 1_000_000
# The fraction of the remaining budget that the interior points may use.
_INTERIOR_BUDGET_FRACTION = 0.4
# The maximum count of numbers in the exported values of all points. Each takes up to 100 bytes.
_MAX_EXPORTED_NUMBERS = 1_500_000
# The endpoints cannot be omitted, so their limit is higher: a die of a million faces exports 2 million
# numbers.
_MAX_ENDPOINT_NUMBERS = 2_200_000


class SweepParameter(NamedTuple):
    """A swept parameter and its values."""

    name: str
    # In ascending order.
    values: Sequence[int]
    template: str = "{}"

    def format_value(self, value: int) -> str:
        """Return `value` formatted with the parameter's template."""
        return self.template.format(value)

    def format_assignment(self, value: int) -> str:
        """Return the text `name=value` for `value`."""
        return f"{self.name}={self.format_value(value)}"


class Sweep[R: SweepResult](NamedTuple):
    """The results of a sweep, one for each computed point."""

    # Each holds only the computed values, which are a subset for a long range.
    parameters: Sequence[SweepParameter]
    # In row-major order: the first parameter varies slowest.
    results: Sequence[R]
    is_subsampled: bool = False

    def export_values(self) -> dict[str, Any]:
        """Return the parameter names and the values of every point, for `Answer.values`."""
        points = product(*(parameter.values for parameter in self.parameters))
        names = [parameter.name for parameter in self.parameters]
        return {
            "parameter": names[0] if len(names) == 1 else names,
            "sweep": [
                {"value": point[0] if len(point) == 1 else list(point), **result.export_values()}
                for point, result in zip(points, self.results, strict=True)
            ],
        }


def run_sweep[R: SweepResult](
    parameters: Sequence[SweepParameter], compute: Callable[..., R], budget: Budget
) -> Sweep[R]:
    """Call `compute` at the corners of `parameters`, then at as many other points as `budget` allows."""
    computed: dict[tuple[int, ...], R] = {}
    costs: dict[tuple[int, ...], float] = {}
    number_counts: dict[tuple[int, ...], int] = {}
    for corner in dict.fromkeys(
        product(*((parameter.values[-1], parameter.values[0]) for parameter in parameters))
    ):
        spent_before = budget.spent
        computed[corner] = compute(*corner)
        costs[corner] = budget.spent - spent_before
        number_counts[corner] = _estimate_number_count(computed[corner].export_values())
        check_limit(sum(number_counts.values()), _MAX_ENDPOINT_NUMBERS, "figures at the ends of a range")
    costliest_corner = max(costs, key=costs.__getitem__)
    affordable_count = len(computed) + _INTERIOR_BUDGET_FRACTION * (budget.limit - budget.spent) / (
        costs[costliest_corner] + _POINT_COST
    )
    affordable_count = min(affordable_count, _MAX_EXPORTED_NUMBERS / (1 + number_counts[costliest_corner]))
    max_count = _MAX_VALUE_COUNTS[len(parameters) - 1]
    limits = [min(max_count, affordable_count)]
    if len(parameters) == 2:
        # A short range leaves more points for the other range.
        square_side = math.sqrt(affordable_count)
        limits = [
            min(max_count, affordable_count / min(len(other.values), square_side, max_count))
            for other in reversed(parameters)
        ]
    sampled_parameters = [
        parameter._replace(values=select_round_values(parameter.values, int(limit)))
        for parameter, limit in zip(parameters, limits, strict=True)
    ]
    points = product(*(parameter.values for parameter in sampled_parameters))
    results = [computed[point] if point in computed else compute(*point) for point in points]
    return Sweep(
        sampled_parameters,
        results,
        len(results) < math.prod(len(parameter.values) for parameter in parameters),
    )


def _estimate_number_count(values: object) -> int:
    """Estimate the count of numbers in `values`, extrapolating a long collection from its first item."""
    if not isinstance(values, dict | list) or not values:
        return 1
    items = values.values() if isinstance(values, dict) else values
    if len(items) > _MAX_VALUE_COUNTS[1]:
        return len(items) * _estimate_number_count(next(iter(items)))
    return sum(map(_estimate_number_count, items))


def run_bisecting_sweep[R: SweepResult](
    parameter: SweepParameter, compute: Callable[[int], R], budget: Budget
) -> Sweep[R]:
    """Call `compute` at the ends of `parameter`, then bisect the widest gap while `budget` lasts.

    This suits expensive points, of which few fit in the budget and any may be the most expensive.
    """
    values = select_round_values(parameter.values, _MAX_VALUE_COUNTS[1])
    computed = {index: compute(values[index]) for index in {0, len(values) - 1}}
    max_cost = budget.spent / len(computed)
    while len(computed) < len(values) and max_cost < budget.remaining:
        low, high = max(pairwise(sorted(computed)), key=lambda gap: gap[1] - gap[0])
        spent_before, middle = budget.spent, (low + high) // 2
        try:
            computed[middle] = compute(values[middle])
        except LimitExceededError:
            break
        max_cost = max(max_cost, budget.spent - spent_before)
    indices = sorted(computed)
    sampled_parameter = parameter._replace(values=[values[index] for index in indices])
    return Sweep(
        [sampled_parameter], [computed[index] for index in indices], len(computed) < len(parameter.values)
    )


def select_round_values(values: Sequence[int], max_count: int) -> list[int]:
    """Return at most `max_count` of the ascending `values`: both ends, and round numbers between them."""
    if len(values) <= max(max_count, 2):
        return list(values)
    low, high = values[0], values[-1]
    if max_count <= 2:
        return [low, high]
    step = int(choose_round_step((high - low) / (max_count - 1), is_integer=True))
    interior_values = [value for value in range(low - low % step + step, high, step) if value in values]
    if not interior_values:
        return [*values[: -1 : math.ceil((len(values) - 1) / (max_count - 1))], high]
    if len(interior_values) + 2 > max_count:
        interior_values.remove(
            interior_values[0]
            if interior_values[0] - low < high - interior_values[-1]
            else interior_values[-1]
        )
    return [low, *interior_values, high]


_MAX_NARROW_ROWS = 12
_MAX_GRID_ROWS, _MAX_GRID_COLUMNS = 8, 7
_MAX_GRID_WIDTH = 29
_MAX_HEAT_MAPS = 3
_MAX_HEADING_LENGTH = 8
_NUMBER = re.compile(r"([0-9]+)")


class Curve:
    """The presenter of a sweep over one parameter, with a summary for each value."""

    def __init__(self, parameter: SweepParameter, summaries: Sequence[Summary]) -> None:
        self._parameter, self._summaries = parameter, summaries
        self._first_summary = summaries[0]
        self._column_count = min(len(summary.measures) for summary in summaries)
        self._labels = _build_column_names(summaries, [parameter.name] * self._column_count)
        self._scores = _build_measure_matrix(summaries, self._column_count).T

    def get_comparison(self) -> Comparison:
        """Return the comparison of the choices over the range."""
        return self._comparison

    @cached_property
    def _comparison(self) -> Comparison:
        scale = Scale(self._parameter.values, f"at {self._parameter.name} {{}}", self._parameter.format_value)
        are_probabilities = self._first_summary.measures[0].unit == "chance"
        tie_breakers = (
            np.array([summary.tie_breakers for summary in self._summaries]).T
            if self._first_summary.tie_breakers
            else None
        )
        return Comparison(
            self._labels,
            _fill_missing(self._scores, 0.0),
            scale,
            are_probabilities=are_probabilities,
            tie_breakers=tie_breakers,
        )

    def format_headline(self) -> str:
        """Return a sentence with the best choices, or with the values at both ends and any peak."""
        if self._first_summary.is_comparison:
            return self.get_comparison().format_verdict()
        subject, scores = self._first_summary.subject, self._scores[0]
        if not np.isnan(scores).any() and len(find_best_indices(scores)) == len(scores):
            ends = dict.fromkeys(
                map(self._parameter.format_value, (self._parameter.values[0], self._parameter.values[-1]))
            )
            value_text = self._first_summary.measures[0].sentence_text
            return f"{subject} is {value_text} at {self._parameter.name} {' to '.join(ends)}."
        peak = "".join(
            f", and peaks at {self._describe_point(index)}" for index in self._select_marked_indices()[2:]
        )
        return f"{subject} is {self._describe_point(0)} and {self._describe_point(-1)}{peak}."

    def build_table(self, max_rows: int | None = _MAX_NARROW_ROWS) -> Table:
        """Return a narrow table of at most `max_rows` rows, or if None, one of every value and outcome."""
        values, headings = self._parameter.values, self._labels
        row_indices = range(len(values)) if max_rows is None else self._select_narrow_rows(max_rows)
        rows = [
            [self._parameter.format_value(values[index])]
            + [measure.table_text for measure in self._summaries[index].measures[: self._column_count]]
            for index in row_indices
        ]
        if max_rows is None and self._first_summary.outcome_probabilities:
            outcome_columns = {
                name: probabilities
                for name, probabilities in self._collect_outcome_probabilities().items()
                if name not in headings
            }
            return Table(
                [self._parameter.name, *headings, *outcome_columns],
                rows,
                0,
                np.array(list(outcome_columns.values())).T,
            )
        if max_rows is not None and self._uses_letter_headings:
            headings = list(ascii_uppercase[: self._column_count])
        return Table(
            [truncate_text(self._parameter.name, 12), *headings],
            rows,
            0,
            optional_columns=range(self._column_count, 1, -1),
        )

    def build_plot(self, title: str, x_label: str = "") -> Plot:
        """Return the plot of the sweep with `title`. `x_label` defaults to the parameter's name."""
        values, main_measure = self._parameter.values, self._first_summary.measures[0]
        x_label, y_label = x_label or self._parameter.name, self._first_summary.subject
        if self._first_summary.is_comparison:
            lines = [self._build_line(row, label) for row, label in enumerate(self._labels)]
            return Plot(
                title,
                x_label,
                y_label,
                lines,
                self.get_comparison().build_marks(),
                y_unit=main_measure.axis_unit,
            )
        if self._first_summary.outcome_probabilities:
            positions = range(len(values))
            bars = [
                Series(positions, probabilities, name, "bars", tone=self._get_tone(name))
                for name, probabilities in self._collect_outcome_probabilities().items()
            ]
            marks = [
                self._build_mark(index, positions[index], main_measure.label)
                for index in self._select_marked_indices()
            ]
            names = list(map(self._parameter.format_value, values))
            return Plot(title, x_label, "Chance", bars, marks, categories=names, stacked=True)
        defined_indices = [
            index for index in self._select_marked_indices() if not np.isnan(self._scores[0, index])
        ]
        marks = [self._build_mark(index, values[index]) for index in defined_indices]
        if self._first_summary.plotted_count > 1:
            lines = [
                self._build_line(row, label)
                for row, label in enumerate(self._labels[: self._first_summary.plotted_count])
            ]
            return Plot(title, x_label, "Chance", lines, marks, y_unit=main_measure.axis_unit)
        return Plot(title, x_label, y_label, [self._build_line(0)], marks, y_unit=main_measure.axis_unit)

    def build_answer(self, title: str, footer: str, values: dict[str, object]) -> Answer:
        """Return the complete answer, with `footer`, `values` and a chart titled `title`."""
        headline = _append_caveats(self.format_headline(), self._summaries)
        notes = []
        if self._first_summary.is_comparison:
            notes = [f"{self._first_summary.subject} is in the table.", *self.get_comparison().build_notes()]
        legend = "; ".join(
            f"{letter} is {label}" for letter, label in zip(ascii_uppercase, self._labels, strict=False)
        )
        return Answer(
            headline=headline,
            reading=footer,
            values=values,
            tables=[self.build_table()],
            wide_tables=LazySequence(lambda: [self.build_table(None)]),
            notes=notes,
            narrow_notes=[f"{legend}."] if self._uses_letter_headings else [],
            chart=Chart(
                f"{self._first_summary.subject}, by {self._parameter.name}. {headline}",
                LazySequence(lambda: [self.build_plot(title)]),
            ),
            show_chart=True,
        )

    @property
    def _uses_letter_headings(self) -> bool:
        return self._first_summary.is_comparison and max(map(len, self._labels)) > _MAX_HEADING_LENGTH

    def _select_narrow_rows(self, max_rows: int) -> list[int]:
        """Return the indices of both ends, and of interior rows that are not all impossible or certain."""
        values = list(self._parameter.values)
        informative_values = [
            value
            for value, summary in zip(values, self._summaries, strict=True)
            if any(measure.unit != "chance" or measure.value not in (0, 1) for measure in summary.measures)
        ]
        ends = {values[0], values[-1]}
        selected_values = ends.union(
            select_round_values(informative_values, max_rows - len(ends.difference(informative_values)))
        )
        return [index for index, value in enumerate(values) if value in selected_values]

    def _collect_outcome_probabilities(self) -> dict[str, list[float]]:
        outcome_pmfs = [summary.outcome_probabilities or {} for summary in self._summaries]
        return {name: [pmf.get(name, 0.0) for pmf in outcome_pmfs] for name in outcome_pmfs[0]}

    def _get_tone(self, outcome: str) -> Tone | None:
        if not self._first_summary.favorable_outcomes:
            return None
        return "good" if outcome in self._first_summary.favorable_outcomes else "bad"

    def _select_marked_indices(self) -> list[int]:
        """Return the indices of both ends, then that of the maximum if it is interior."""
        best = find_best_indices(_fill_missing(self._scores[0], -np.inf if self._has_values else 0.0))
        last = len(self._summaries) - 1
        return [0, last] if {0, last}.intersection(best) else [0, last, best[0]]

    @property
    def _has_values(self) -> bool:
        return not np.isnan(self._scores[0]).all()

    def _describe_point(self, index: int) -> str:
        assignment = self._parameter.format_assignment(self._parameter.values[index])
        return f"{self._summaries[index].measures[0].sentence_text} at {assignment}"

    def _build_mark(self, index: int, x: float, label: str = "") -> Mark:
        measure = self._summaries[index].measures[0]
        return Mark(f"{label} {measure.sentence_text}".strip(), x, measure.value)

    def _build_line(self, row: int, label: str = "") -> Series:
        is_defined = ~np.isnan(self._scores[row])
        return Series(
            np.array(self._parameter.values)[is_defined],
            self._scores[row, is_defined],
            label.replace("`", ""),
        )


def _build_column_names(summaries: Sequence[Summary], range_names: Sequence[str]) -> list[str]:
    """Return a name for each of the first measures that holds for all `summaries`.

    `range_names` has the name of the range that varies each measure. It replaces a number that varies in
    the label. A label that varies in another way becomes a letter.
    """
    names = []
    for column, range_name in enumerate(range_names):
        labels = [_NUMBER.split(summary.measures[column].label) for summary in summaries]
        # `1d6` is formatted as `d6`, so the label with the most parts is the template.
        template = max(labels, key=len)
        comparable = [label for label in labels if label[::2] == template[::2]]
        parts = [
            variants[0] if len(set(variants)) == 1 else range_name
            for variants in zip(*comparable, strict=True)
        ]
        is_named = parts != template or all(label == template for label in labels)
        name = "".join(parts).replace(f"{range_name}={range_name}", range_name)
        names.append(name if is_named else ascii_uppercase[column])
    return names if len(set(names)) == len(names) else list(ascii_uppercase[: len(names)])


def format_constant_parts(summaries: Sequence[Summary]) -> str:
    """Return the query parts that all `summaries` share, joined with commas."""
    return ", ".join(
        part for part in summaries[0].query_parts if all(part in summary.query_parts for summary in summaries)
    )


def build_grid_answer(
    parameters: Sequence[SweepParameter],
    summaries: Sequence[Summary],
    title: str,
    footer: str,
    values: dict[str, object],
) -> Answer:
    """Return a grid of the first measure of `summaries` over two `parameters`: rows, then columns."""
    row_parameter, column_parameter = parameters
    if summaries[0].is_comparison:
        return _build_comparison_grid(parameters, summaries, title, footer, values)
    first = summaries[0]
    subject = first.subject
    unit = first.measures[0].axis_unit
    cells = _build_measure_matrix(summaries, 1).reshape(
        len(row_parameter.values), len(column_parameter.values)
    )
    filled = _fill_missing(cells, 0.0)
    lowest, highest = (
        divmod(int(index), len(column_parameter.values)) for index in (filled.argmin(), filled.argmax())
    )

    def describe_cell(row: int, column: int) -> str:
        """Return the value at `row` and `column`, with its parameter values."""
        assignments = (
            f"{row_parameter.format_assignment(row_parameter.values[row])}, "
            f"{column_parameter.format_assignment(column_parameter.values[column])}"
        )
        return (
            f"{summaries[row * len(column_parameter.values) + column].measures[0].sentence_text} "
            f"({assignments})"
        )

    headline = f"{subject} runs from {describe_cell(*lowest)} to {describe_cell(*highest)}."
    if len(find_best_indices(filled.ravel())) == filled.size:
        headline = f"{subject} is {first.measures[0].sentence_text} all through the grid."
    headline = _append_caveats(headline, summaries)
    exact_cells = [summary.measures[0].table_text for summary in summaries]
    brief_cells = [_format_brief(summary.measures[0]) for summary in summaries]
    cell_width = max(map(len, [*brief_cells, *map(column_parameter.format_value, column_parameter.values)]))
    column_count = min(_MAX_GRID_COLUMNS, _MAX_GRID_WIDTH // (cell_width + 1))
    labels = [
        list(map(parameter.format_value, parameter.values)) for parameter in (column_parameter, row_parameter)
    ]
    heat_map = HeatMap(
        title, column_parameter.name, row_parameter.name, labels[0], labels[1], filled, highest, unit
    )
    narrow_table, wide_table = _build_grid_tables(parameters, brief_cells, exact_cells, column_count)
    return Answer(
        headline=headline,
        reading=join_footer(f"{row_parameter.name} down, {column_parameter.name} across", footer),
        values=values,
        tables=[narrow_table],
        wide_tables=[wide_table],
        narrow_notes=["The grid is in percent."] if unit == "chance" else [],
        chart=Chart(f"Heat map by {row_parameter.name} and {column_parameter.name}. {headline}", [heat_map]),
        show_chart=True,
    )


def _build_comparison_grid(
    parameters: Sequence[SweepParameter],
    summaries: Sequence[Summary],
    title: str,
    footer: str,
    values: dict[str, object],
) -> Answer:
    """Return a grid over `parameters` with the best choice of each of `summaries`, and every measure."""
    row_parameter, column_parameter = parameters
    choice_count = len(summaries[0].measures)
    letters = ascii_uppercase[:choice_count]
    scores = _fill_missing(_build_measure_matrix(summaries, choice_count), 0.0)
    leaders = [find_best_indices(row) for row in scores]
    marks = [letters[best[0]] if len(best) == 1 else "=" for best in leaders]
    first_row = summaries[: len(column_parameter.values)]
    varies_across = [
        len({row_summary.measures[index].label for row_summary in first_row}) > 1
        for index in range(choice_count)
    ]
    names = _build_column_names(
        summaries, [column_parameter.name if varies else row_parameter.name for varies in varies_across]
    )
    counts = [f"{name} is best in {marks.count(letter)}" for letter, name in zip(letters, names, strict=True)]
    ties = f", and they tie in {marks.count('=')}" if "=" in marks else ""
    headline = f"Of {len(marks)} cases, {', '.join(counts)}{ties}."
    brief_cells = [
        mark + _format_brief(summary.measures[best[0]])
        for mark, best, summary in zip(marks, leaders, summaries, strict=True)
    ]
    exact_cells = [" / ".join(measure.table_text for measure in summary.measures) for summary in summaries]
    column_count = min(_MAX_GRID_COLUMNS, _MAX_GRID_WIDTH // (max(map(len, brief_cells)) + 1))
    x_labels, y_labels = (
        list(map(axis.format_value, axis.values)) for axis in (column_parameter, row_parameter)
    )
    unit = summaries[0].measures[0].axis_unit
    heat_maps = []
    for name, column in zip(names, scores.T, strict=True):
        peak = divmod(int(column.argmax()), len(column_parameter.values))
        cells = column.reshape(len(row_parameter.values), len(column_parameter.values))
        heat_maps.append(
            HeatMap(name, column_parameter.name, row_parameter.name, x_labels, y_labels, cells, peak, unit)
        )
    legend = "; ".join(
        f"{letter} is {name}" for letter, name in zip(letters, names, strict=True) if letter != name
    )
    measure_name = "chance, in percent" if unit == "chance" else "figure"
    narrow_table, wide_table = _build_grid_tables(parameters, brief_cells, exact_cells, column_count)
    return Answer(
        headline=headline,
        reading=join_footer(f"{row_parameter.name} down, {column_parameter.name} across", footer),
        values=values,
        tables=[narrow_table],
        wide_tables=[wide_table],
        notes=[f"{summaries[0].subject} is in the grid.", *([f"{legend}."] if legend else [])],
        narrow_notes=[f"Each cell has the best choice and its {measure_name}."],
        chart=Chart(f"{title}: a heat map of each choice. {headline}", heat_maps[:_MAX_HEAT_MAPS]),
        show_chart=True,
    )


def _append_caveats(headline: str, summaries: Sequence[Summary]) -> str:
    """Append to `headline` each distinct caveat of `summaries`."""
    return " ".join([headline, *dict.fromkeys(summary.caveat for summary in summaries if summary.caveat)])


def _format_brief(measure: Measure) -> str:
    if measure.value is None:
        return measure.table_text
    return (
        format_whole_percent(measure.value) if measure.unit == "chance" else format_number(measure.value, 1)
    )


def _build_grid_tables(
    parameters: Sequence[SweepParameter],
    brief_cells: Sequence[str],
    exact_cells: Sequence[str],
    column_count: int,
) -> tuple[Table, Table]:
    """Return a phone's grid of `brief_cells` in at most `column_count` columns, and all of `exact_cells`."""
    rows, columns = (parameter.values for parameter in parameters)
    shown_rows = select_round_values(rows, _MAX_GRID_ROWS)
    shown_columns = select_round_values(columns, column_count)
    return (
        _build_grid_table(parameters, brief_cells, shown_rows, shown_columns),
        _build_grid_table(parameters, exact_cells, rows, columns),
    )


def _build_grid_table(
    parameters: Sequence[SweepParameter], cells: Sequence[str], rows: Sequence[int], columns: Sequence[int]
) -> Table:
    row_parameter, column_parameter = parameters
    column_indices = [column_parameter.values.index(value) for value in columns]
    starts = [row_parameter.values.index(value) * len(column_parameter.values) for value in rows]
    body = [
        [row_parameter.format_value(value), *(cells[start + index] for index in column_indices)]
        for value, start in zip(rows, starts, strict=True)
    ]
    return Table(
        ["", *map(column_parameter.format_value, columns)],
        body,
        optional_columns=range(len(columns) - 1, 1, -1),
    )


def _fill_missing(values: Floats, fill_value: float) -> Floats:
    return np.where(np.isnan(values), fill_value, values)


def _build_measure_matrix(summaries: Sequence[Summary], column_count: int) -> Floats:
    """Return the first `column_count` measures of each of `summaries` as a row, with NaN for None."""
    return np.array(
        [[measure.value for measure in summary.measures[:column_count]] for summary in summaries], np.float64
    )
