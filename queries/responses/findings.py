"""Answers that are composed of several findings, and the tables and plots that findings share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import clamp_probabilities
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import Chart, Plot, Series
from oddsmith.queries.responses.formatting import format_percent
from oddsmith.queries.responses.result import Summary

MAX_TABLE_ROWS = 13
_MAX_WIDE_TABLE_ROWS = 101
_MAX_BAR_COUNT = 200
_TAIL_CUTOFF = 1e-4


class Finding(NamedTuple):
    """The presentation of one part of a result."""

    sentence: str
    table: Table | None = None
    wide_table: Table | None = None
    notes: Sequence[str] = ()
    panel: Plot | None = None


class ResultPart(Protocol):
    """The computed result of one part of a query."""

    def export_values(self) -> Mapping[str, Any]:
        """Return this part's entries for `Answer.values`."""

    def summarize(self) -> Summary:
        """Return this part's main measures."""

    def build_finding(self) -> Finding:
        """Return this part's sentence, tables, notes and chart panel."""


class CombinedResult(NamedTuple):
    """A result of several parts. The first gives the headline; the others give notes and wide tables."""

    parts: Sequence[ResultPart]
    footer: str

    def export_values(self) -> dict[str, Any]:
        """Return the merged values of all parts."""
        return {key: value for part in self.parts for key, value in part.export_values().items()}

    def summarize(self) -> Summary:
        """Return the summary of the first part."""
        return self.parts[0].summarize()

    def present(self) -> Answer:
        """Return the answer that combines the findings of all parts."""
        first, *others = findings = [part.build_finding() for part in self.parts]
        tables = [finding.table for finding in findings if finding.table]
        wide_tables = [table for finding in findings if (table := finding.wide_table or finding.table)]
        panels = [finding.panel for finding in findings if finding.panel][:3]
        later_notes = (note for other in others for note in (other.sentence, *other.notes) if note)
        return Answer(
            headline=first.sentence,
            reading=self.footer,
            values=self.export_values(),
            tables=tables[:1],
            wide_tables=wide_tables if wide_tables != tables[:1] else (),
            notes=[*first.notes, *later_notes],
            chart=Chart(f"{'. '.join(panel.title for panel in panels)}. {first.sentence}", panels),
        )


def select_spaced_indexes(count: int, max_count: int) -> list[int]:
    """Return at most `max_count` evenly spaced indexes below `count`, ending with the last."""
    step = -(-count // max_count)
    return list(range((count - 1) % step, count, step))


def build_count_tables(name: str, probabilities: Floats) -> tuple[Table, Table]:
    """Return the narrow and wide tables of `probabilities`, the clamped pmf of the counts 0, 1, 2..."""
    (possible,) = probabilities.nonzero()
    counts = np.arange(len(probabilities))
    at_least = clamp_probabilities(
        probabilities[::-1].cumsum()[::-1], possible=counts <= possible[-1], certain=counts <= possible[0]
    )

    def build_table(max_rows: int) -> Table:
        """Return the table with at most `max_rows` rows."""
        row_counts = possible if len(possible) <= max_rows else _select_likely_counts(probabilities)
        row_counts = row_counts[select_spaced_indexes(len(row_counts), max_rows)].tolist()
        cells = [
            (f"{count:,}", format_percent(probabilities[count]), format_percent(at_least[count]))
            for count in row_counts
        ]
        return Table((name, "Exactly", "At least"), cells)

    narrow_table = build_table(MAX_TABLE_ROWS)
    return narrow_table, narrow_table if len(possible) <= MAX_TABLE_ROWS else build_table(
        _MAX_WIDE_TABLE_ROWS
    )


def build_count_plot(
    title: str, name: str, probabilities: Floats, highlighted_counts: range | None = None
) -> Plot:
    """Return a plot of `probabilities`, the pmf of the counts 0, 1, 2..., marking `highlighted_counts`."""
    counts = (
        np.arange(len(probabilities)) if len(probabilities) <= 30 else _select_likely_counts(probabilities)
    )
    marked = (
        None
        if highlighted_counts is None
        else (counts >= highlighted_counts.start) & (counts < highlighted_counts.stop)
    )
    bars = Series(
        counts,
        probabilities[counts],
        style="bars" if len(counts) <= _MAX_BAR_COUNT else "steps",
        marked=marked,
    )
    return Plot(title, name, "Chance", [bars])


def _select_likely_counts(probabilities: Floats) -> Ints:
    cdf, survival = probabilities.cumsum(), probabilities[::-1].cumsum()[::-1]
    return np.flatnonzero((cdf > _TAIL_CUTOFF) & (survival > _TAIL_CUTOFF) & (probabilities > 0))
