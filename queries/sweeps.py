"""Parameter sweeps: parsing and computing any command's line at each value of its ranges."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, cast

from oddsmith.engine.limits import Budget, EngineError
from oddsmith.queries.command import Command, Request
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.normalizer import NormalizedLine
from oddsmith.queries.parsing.query_templates import QueryTemplate, build_query_template
from oddsmith.queries.parsing.ranges import RangedLine, find_ranges
from oddsmith.queries.parsing.terms import parse_terms
from oddsmith.queries.parsing.tokenizer import join_tokens
from oddsmith.queries.responses.answer import Answer, Suggestion
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_footer, truncate_text
from oddsmith.queries.responses.result import Query, Result, Summary, summarize_result
from oddsmith.queries.responses.sweep import (
    Curve,
    Sweep,
    build_grid_answer,
    format_constant_parts,
    run_bisecting_sweep,
    run_sweep,
)

type _RequestBuilder = Callable[[str | BoundQuery], Request]


def parse_sweep(
    command: Command, line: NormalizedLine, label: str, build_request: _RequestBuilder
) -> tuple[Query, Request, Callable[[], BoundQuery]] | None:
    """Parse `line`, which ended with `label`, as a sweep of `command`. Return None if it has no range.

    The result is the sweep's query, the request of its first point, and a builder of the bound query.
    """
    if (ranged_line := find_ranges(line, command.options)) is None:
        return None
    if not command.takes_ranges:
        raise _build_range_error(ranged_line)
    point_parser = _SweepPointParser(command, ranged_line, build_request)
    query = _SweepQuery(command, point_parser.label_ranges(ranged_line), point_parser)
    return query, point_parser.first_request, partial(point_parser.build_ranged_query, line, label)


class _SweepPointParser:
    """A caching parser of the points of a sweep. A point is identified by the texts that replace the ranges.

    The line is bound at the ends of its ranges, and every other point is an edit of that bound query. If no
    edit reproduces the ends, each point is bound from the line's text.
    """

    def __init__(self, command: Command, line: RangedLine, build_request: _RequestBuilder) -> None:
        self._command, self._line, self._build_request = command, line, build_request
        self._queries: dict[tuple[str, ...], Query] = {}
        self._bind_point = cache(lambda texts: self._parse_point(texts, line.replace_ranges(texts)))
        self._first_texts, self._last_texts = (
            line.format_values([parameter.values[index] for parameter in line.parameters])
            for index in (0, -1)
        )
        # Parsing the first point records which options the command uses.
        self.first_request = self._bind_point(self._first_texts)

    def parse_query(self, texts: tuple[str, ...]) -> Query:
        """Return the query with `texts` in place of the ranges, parsing it at most once."""
        template = self._template
        if texts not in self._queries:
            source = template.substitute(texts) if template else self._line.replace_ranges(texts)
            self._parse_point(texts, source)
        return self._queries[texts]

    def build_ranged_query(self, line: NormalizedLine, label: str) -> BoundQuery:
        """Return the bound query of `line` with its ranges in place, and with `label`."""
        if self._template:
            query = replace(self._template.substitute(self._line.range_texts), label=label)
            # A range can change its meaning when it moves: `dmg=3..5` is one value.
            ranged_line = find_ranges(line._replace(tokens=query.to_tokens()), self._command.options)
            if ranged_line and sorted(ranged_line.range_texts) == sorted(self._line.range_texts):
                return query
        # The `in` of `need 3 in 25` may lead to an option, so no term is respelt.
        terms = (term._replace(text=join_tokens(term.tokens)) for term in parse_terms(line.tokens))
        return BoundQuery(self._command.name, tuple(terms), label, needs_rewriting=True)

    def _parse_point(self, texts: tuple[str, ...], source: str | BoundQuery) -> Request:
        try:
            request = self._build_request(source)
            self._queries[texts] = self._command.parse(request)
        except Refusal as refusal:
            # An edited query of one point has lost the ranges. A text edit is mapped back to the line.
            refusal.edits = [edit for edit in refusal.edits if not isinstance(edit, Suggestion)]
            raise
        return request

    @cached_property
    def _template(self) -> QueryTemplate | None:
        if self._command.has_literal_text:
            return None
        # An invalid end of a range is refused when its point is computed.
        with suppress(Refusal, EngineError):
            template = build_query_template(
                self._first_texts, self._last_texts, lambda texts: self._bind_point(texts).build_query()
            )
            # `odds` passes some lines to another command.
            if template and template.query.command == self._command.name:
                return template
        return None

    def label_ranges(self, ranged_line: RangedLine) -> RangedLine:
        """Return `ranged_line` with its ranges named by the command. Equal names vary together."""
        if (describe := self._command.describe_range) is None:
            return ranged_line
        first_values = [parameter.values[0] for parameter in ranged_line.parameters]
        first_query = self.parse_query(ranged_line.format_values(first_values))
        named_ranges = []
        for index, parsed_range in enumerate(ranged_line.ranges):
            values = [
                *first_values[:index],
                parsed_range.parameter.values[:2][-1],
                *first_values[index + 1 :],
            ]
            named_ranges.append(
                describe(parsed_range, first_query, self.parse_query(ranged_line.format_values(values)))
            )
        first_parameter, last_parameter = named_ranges[0].parameter, named_ranges[-1].parameter
        if first_parameter.name == last_parameter.name and first_parameter.values != last_parameter.values:
            named_ranges[-1] = named_ranges[-1]._replace(
                parameter=last_parameter._replace(name=f"second {last_parameter.name}")
            )
        return ranged_line._replace(ranges=named_ranges)


def _build_range_error(line: RangedLine) -> Refusal:
    source_text = line.range_texts[0]
    return Refusal(f"This takes one number, not the range {format_inline_code(source_text)}.", source_text)


class _SweepQuery(NamedTuple):
    command: Command
    line: RangedLine
    point_parser: _SweepPointParser

    def compute(self, budget: Budget) -> Result:
        """Compute the query at each point of the sweep, charging `budget`."""
        line, build_sweep_point = self._link_compared_ranges(budget), self.command.build_sweep_point
        parameters = line.parameters

        def compute_point(*values: int) -> Result:
            """Return the result with `values` substituted for the ranges."""
            query = self.point_parser.parse_query(line.format_values(values))
            if build_sweep_point:
                query = build_sweep_point(query, math.prod(len(parameter.values) for parameter in parameters))
            result = query.compute(budget)
            if summarize_result(result) is None:
                raise _build_range_error(self.line)
            return cast("Result", result)

        if build_sweep_point and len(parameters) == 1:
            sweep = run_bisecting_sweep(parameters[0], compute_point, budget)
        else:
            sweep = run_sweep(parameters, compute_point, budget)
        return _SweepResult(self.command, line, sweep)

    def _link_compared_ranges(self, budget: Budget) -> RangedLine:
        """Return the line, with equal ranges linked if it compares choices. `budget` pays for one point."""
        linked = self.line.link_ranges()
        # A command that samples simulates its sides as opponents, and does not compare them as choices.
        if len(linked.parameters) == len(self.line.parameters) or self.command.build_sweep_point:
            return self.line
        query = self.point_parser.parse_query(linked.format_values([linked.parameters[0].values[0]]))
        summary = summarize_result(query.compute(budget))
        return linked if summary and summary.is_comparison else self.line


class _SweepResult(NamedTuple):
    command: Command
    line: RangedLine
    sweep: Sweep[Result]

    def export_values(self) -> Mapping[str, Any]:
        """Return the values of the sweep, merged with the command's additional entries."""
        command_values = (
            self.command.export_sweep_values(self.sweep) if self.command.export_sweep_values else {}
        )
        return self.sweep.export_values() | command_values

    def summarize(self) -> Summary | None:
        """Return None, since a sweep has no single summary."""
        return None

    def present(self) -> Answer:
        """Return the answer as a curve for one swept parameter, or as a grid for two."""
        parameters, results, is_subsampled = self.sweep
        summaries = [summary for result in results if (summary := result.summarize())]
        title = f"{self.command.name} {self.line.placeholder_text}"
        first_assignments = ", ".join(
            parameter.format_assignment(parameter.values[0]) for parameter in parameters
        )
        footer = join_footer(
            format_inline_code(title),
            f"worked out at {len(results):,} points of the range" if is_subsampled else "",
            f"at {first_assignments}: {results[0].present().reading}",
        )
        title = format_constant_parts(summaries) or title
        if len(parameters) == 1:
            return Curve(parameters[0], summaries).build_answer(
                truncate_text(title, 80), footer, dict(self.export_values())
            )
        return build_grid_answer(
            parameters, summaries, truncate_text(title, 80), footer, dict(self.export_values())
        )
