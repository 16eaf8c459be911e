"""Parsing of a shot log's cells, and detection of its probability, result and count columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from oddsmith.queries.importers.roll_logs.hints import (
    AmbiguousLogError,
    LogHints,
    build_column_choice,
    build_column_error,
    format_column_name,
    resolve_columns,
)
from oddsmith.queries.importers.roll_logs.words import (
    contains_log_word,
    get_exact_role,
    get_log_words,
    infer_role,
    is_miss_heading,
)

_DECIMAL = r"(?:[0-9]{1,9}(?:[.,][0-9]{0,30})?|[.,][0-9]{1,30})(?:e[+-]?[0-9]{1,2})?"
_PROBABILITY = re.compile(rf"\+?({_DECIMAL})[ \ufffd]?(%|/ ?([1-9][0-9]{{0,8}}))?")
_ONE_OR_ZERO = re.compile(r"([01])[.,]0+")
_PROBABILITY_ROLES = ("chance", "likely chance")
_RESULT_ROLES = ("result", "hits", "misses")

TextRows = Sequence[Sequence[str]]


class ProbabilityCell(NamedTuple):
    """A probability as it is written in a log."""

    value: float
    # A unitless `value` may be a percentage or a fraction of 1. Any other is a fraction of 1.
    is_unitless: bool


class ShotColumns(NamedTuple):
    """The layout of a shot log."""

    # The index of the header row in the sample, or None.
    header_index: int | None
    headings: Sequence[str]
    probability_column: int
    # Keyed by role: "result" and optionally "count", or two or more of "hits", "misses" and "shots".
    outcome_columns: dict[str, int]
    # The columns, such as advantage, whose effect the probability may or may not include.
    modifier_columns: Sequence[int]


def parse_probability_cell(text: str) -> ProbabilityCell | None:
    """Return the probability in `text`, such as `85`, `85%`, `0.85` or `17/20`, or None."""
    match = _PROBABILITY.fullmatch(text)
    if match is None:
        return None
    value = float(match[1].replace(",", ".")) / (int(match[3]) if match[3] else 100 if match[2] else 1)
    return ProbabilityCell(value, not match[2]) if value <= (1 if match[2] else 100) else None


def parse_result(text: str, *, yes_is_hit: bool = True) -> bool | None:
    """Return whether `text` denotes a hit, or None if it is not a result.

    `yes_is_hit` gives the meaning of yes and no. It does not affect `hit` and `miss`.
    """
    number = _ONE_OR_ZERO.fullmatch(text)
    word = number[1] if number else text.rstrip("!.\ufe0f")
    results_by_list = {"hit": True, "miss": False, "yes": yes_is_hit, "no": not yes_is_hit}
    return next((hit for name, hit in results_by_list.items() if word in get_log_words(name)), None)


def is_shot_row(cells: Sequence[str]) -> bool:
    """Return whether one of `cells` could be a probability and another a result."""
    result_columns = {column for column, text in enumerate(cells) if parse_result(text) is not None}
    probability_columns = (
        {column for column, text in enumerate(cells) if parse_probability_cell(text)}
        if result_columns
        else set()
    )
    return bool(probability_columns) and len(probability_columns | result_columns) > 1


def find_shot_columns(sample: TextRows, hints: LogHints) -> ShotColumns | None:
    """Return the layout of `sample`, inferred from `hints`, headings and contents, or None for no shots."""
    if not sample:
        return None
    header_index = _find_header(sample)
    headings = sample[header_index] if header_index is not None else [""] * len(sample[0])
    body = sample[header_index + 1 :] if header_index is not None else sample
    ignored_columns = resolve_columns(hints.ignored, headings)
    roles = {
        column: infer_role(heading)
        for column, heading in enumerate(headings)
        if column not in ignored_columns
    }
    roles |= dict.fromkeys(resolve_columns([hints.weight], headings), "count")
    finder = _ShotColumnFinder(headings, roles, body, resolve_columns(hints.columns, headings))
    layout = finder.find_count_layout() or finder.find_result_layout()
    if layout is None:
        return None
    modifier_columns = [
        column for column in finder.find_columns("advantage", "modifier") if column != layout[0]
    ]
    return ShotColumns(header_index, headings, *layout, modifier_columns)


def _find_header(sample: TextRows) -> int | None:
    """Return the index of the first row that names the columns.

    Fall back to the last row of several cells above the shots, unless it looks like a malformed shot.
    """
    shot_rows = [cells for cells in sample if is_shot_row(cells)]
    preceding_rows = sample[: sample.index(shot_rows[0])] if shot_rows else sample
    for index, cells in enumerate(preceding_rows):
        roles = set(map(infer_role, cells))
        if roles.intersection(_PROBABILITY_ROLES) and roles.intersection(_RESULT_ROLES):
            return index
        if len(roles & {"hits", "misses", "shots"}) > 1:
            return index
    wide_row_index = next(
        (
            index
            for index in reversed(range(len(preceding_rows)))
            if sum(map(bool, preceding_rows[index])) > 1
        ),
        None,
    )
    if wide_row_index is None or not shot_rows:
        return None
    for column, text in enumerate(preceding_rows[wide_row_index]):
        if parse_probability_cell(text) or (
            _is_result(text) and any(cells[column] == text for cells in shot_rows)
        ):
            return None
    return wide_row_index


def _is_result(text: str) -> bool:
    return parse_result(text) is not None


class _ShotColumnFinder:
    def __init__(
        self, headings: Sequence[str], roles: dict[int, str], body: TextRows, selected_columns: list[int]
    ):
        self._headings = headings
        self._roles = roles
        self._body = body
        self._selected_columns = selected_columns
        self._shot_rows = [cells for cells in body if is_shot_row(cells)]

    def find_columns(self, *roles: str) -> list[int]:
        """Return the columns that have one of `roles`."""
        return [column for column, role in self._roles.items() if role in roles]

    def find_count_layout(self) -> tuple[int, dict[str, int]] | None:
        """Return the probability and outcome columns if each row counts hits and misses, or else None."""
        count_columns = {
            role: self._select_single_column(columns, role)
            for role in ("hits", "misses", "shots")
            if (columns := self.find_columns(role)) and any(row[columns[0]] for row in self._body)
        }
        total_columns = self.find_columns("count", "total")
        if (
            len(count_columns) == 1
            and total_columns
            and not self._filter_hit_miss_columns(list(count_columns.values()))
        ):
            (column,) = count_columns.values()
            # Beside a count column, ones and zeros are results under `hit` but counts under `hits`.
            if self._has_counts(column) or self._headings[column].endswith("s"):
                count_columns.setdefault("shots", self._select_single_column(total_columns, "shots"))
        if len(count_columns) < 2 or self._filter_by_majority(
            self.find_columns("result"), _is_result, self._shot_rows
        ):
            return None
        probability_columns = self._find_probability_columns([*count_columns.values()], self._body)
        return (
            (self._select_single_column(probability_columns, "chance"), count_columns)
            if probability_columns
            else None
        )

    def find_result_layout(self) -> tuple[int, dict[str, int]] | None:
        """Return the probability and outcome columns if each row has one result, or else None."""
        result_columns = self._find_result_columns()
        probability_columns = self._find_probability_columns(
            result_columns if len(result_columns) == 1 else [], self._shot_rows
        )
        # A column of ones and zeros could hold either probabilities or results.
        if len(result_columns) > 1 and len(probability_columns) == 1:
            result_columns = [column for column in result_columns if column not in probability_columns]
        if not result_columns or not probability_columns:
            return None
        could_be_rolls = self.find_columns("natural", "sides", "die") or all(
            map(self._has_counts, result_columns)
        )
        if (
            could_be_rolls
            and not self.find_columns(*_PROBABILITY_ROLES)
            and not self._filter_hit_miss_columns(result_columns)
        ):
            return None
        result_column, probability_column = (
            self._select_single_column(result_columns, "result"),
            self._select_single_column(probability_columns, "chance"),
        )
        self._check_probability_event(probability_column, result_column)
        count_columns = [
            column
            for column in self.find_columns("count", "shots")
            if column not in (probability_column, result_column)
        ]
        if count_columns:
            return probability_column, {
                "result": result_column,
                "count": self._select_single_column(count_columns, "count"),
            }
        self._check_count_ambiguity(probability_column, result_column)
        return probability_column, {"result": result_column}

    def _find_result_columns(self) -> list[int]:
        matching_columns = self._filter_by_majority(list(self._roles), _is_result, self._shot_rows)
        selected_columns = [column for column in matching_columns if column in self._selected_columns]
        for columns in (
            selected_columns,
            self.find_columns("result"),
            self.find_columns("hits"),
            self.find_columns("misses"),
        ):
            if named_columns := [
                column for column in columns if any(_is_result(row[column]) for row in self._shot_rows)
            ]:
                return named_columns
        unnamed_columns = [
            column
            for column in matching_columns
            if self._roles[column] not in ("count", "advantage", "modifier")
        ]
        return (
            self.find_columns("result")
            or self._filter_hit_miss_columns(unnamed_columns)
            or unnamed_columns
            or self.find_columns(*_RESULT_ROLES)[:1]
        )

    def _find_probability_columns(self, excluded_columns: Sequence[int], rows: TextRows) -> list[int]:
        dice_columns = self.find_columns("natural", "total", "sides", "die")
        dice_columns += [column for column in self.find_columns("roll") if "roll" in self._headings[column]]
        excluded_columns = [
            *excluded_columns,
            *self.find_columns("count"),
            *(column for column in dice_columns if column not in self._selected_columns),
        ]
        available_columns = [column for column in self._roles if column not in excluded_columns]
        matching_columns = self._filter_by_majority(
            available_columns, lambda text: parse_probability_cell(text) is not None, rows
        )
        named_columns = [
            column for column in self.find_columns(*_PROBABILITY_ROLES) if column in available_columns
        ]
        populated_columns = [
            column for column in named_columns if any(parse_probability_cell(row[column]) for row in rows)
        ]
        exact_matches = [
            column for column in populated_columns if get_exact_role(self._headings[column]) == "chance"
        ]
        primary_columns = [
            column
            for column in populated_columns
            if not contains_log_word(self._headings[column], "side chances")
        ]
        hit_columns = [column for column in primary_columns if not is_miss_heading(self._headings[column])]
        selected_columns = [column for column in matching_columns if column in self._selected_columns]
        return (
            selected_columns
            or exact_matches
            or hit_columns
            or primary_columns
            or matching_columns
            or named_columns
        )

    def _filter_by_majority(
        self, columns: Sequence[int], predicate: Callable[[str], bool], rows: TextRows
    ) -> list[int]:
        return [column for column in columns if sum(predicate(row[column]) for row in rows) > len(rows) / 2]

    def _filter_hit_miss_columns(self, columns: Sequence[int]) -> list[int]:
        return [
            column for column in columns if any(row[column] in ("hit", "miss") for row in self._shot_rows)
        ]

    def _has_counts(self, column: int) -> bool:
        return any(row[column].isdigit() and not _is_result(row[column]) for row in self._body)

    def _select_single_column(self, columns: Sequence[int], content_name: str) -> int:
        columns = [column for column in columns if column in self._selected_columns] or columns
        if len(columns) > 1:
            raise build_column_error(content_name, columns, self._headings)
        return columns[0]

    def _check_probability_event(self, probability_column: int, result_column: int) -> None:
        """Raise if `probability_column` seems to refer to another event, such as a critical hit."""
        heading = self._headings[probability_column]
        is_other_event = contains_log_word(heading, "side chances") and not is_miss_heading(heading)
        if (
            is_other_event
            and probability_column not in self._selected_columns
            and not contains_log_word(self._headings[result_column], "side chances")
        ):
            raise AmbiguousLogError(
                f"Is {format_column_name(probability_column, self._headings)} the chance of those results? "
                f"I found no other.",
                [build_column_choice("Read {}", "column", probability_column, self._headings)],
            )

    def _check_count_ambiguity(self, probability_column: int, result_column: int) -> None:
        """Raise if a numeric column may hold counts, as each probability has one hit row and one miss row."""
        pair_counts = Counter(
            (row[probability_column], parse_result(row[result_column])) for row in self._shot_rows
        )
        if set(pair_counts.values()) != {1} or len(pair_counts) < 1.5 * len(
            {probability_text for probability_text, _ in pair_counts}
        ):
            return
        number_columns = [
            column for column in self.find_columns("label") if self._headings[column] == "number"
        ]
        for column in self.find_columns("", "total") + number_columns:
            if any(self._headings) and not self._headings[column]:
                continue
            if column not in (probability_column, result_column) and self._has_counts(column):
                choices = [
                    build_column_choice("{} counts shots", "weight", column, self._headings),
                    build_column_choice("Ignore {}", "ignore", column, self._headings),
                ]
                name = format_column_name(column, self._headings)
                raise AmbiguousLogError(f"Does {name} say how many shots each row stands for?", choices)
