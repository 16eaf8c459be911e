"""Parsing of a shot log, whose rows hold a displayed hit probability and the outcomes observed at it."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.queries.importers.roll_logs.hints import (
    AmbiguousLogError,
    LogChoice,
    LogHints,
    build_column_choice,
    format_column_name,
)
from oddsmith.queries.importers.roll_logs.sheets import MAX_ROWS, Sheet, is_comment, normalize_cell
from oddsmith.queries.importers.roll_logs.shot_columns import (
    ProbabilityCell,
    ShotColumns,
    find_shot_columns,
    parse_probability_cell,
    parse_result,
)
from oddsmith.queries.importers.roll_logs.skipped import SkippedRows
from oddsmith.queries.importers.roll_logs.words import get_log_words, is_miss_heading, is_summary_row
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_number,
    join_with_conjunction,
    join_with_limit,
)

_COUNT = re.compile(r"([0-9]{1,9}|[1-9][0-9]{0,2}(?:[, ][0-9]{3}){1,2})(?:[.,]0{1,2})?")


class ShotLog(NamedTuple):
    """A parsed shot log. Each array has one entry for each row, in the log's order."""

    probabilities: Floats
    shots: Ints
    hits: Ints
    # Which columns were used, and how they were interpreted.
    description: str
    notes: Sequence[str] = ()
    choices: Sequence[LogChoice] = ()


def parse_count_cell(text: str) -> int | None:
    """Return the non-negative integer in `text`, which may have thousands separators, or None."""
    match = _COUNT.fullmatch(text)
    return int(re.sub("[, ]", "", match[1])) if match else None


def parse_shot_log(sheets: Sequence[Sheet], hints: LogHints) -> ShotLog | None:
    """Parse the `sheets` that hold shots, in order, as one log. Return None if there are none."""
    skipped = SkippedRows(hints)
    logs = {}
    row_count = 0
    for sheet in sheets:
        columns = find_shot_columns(sheet.sample, hints)
        if columns is None:
            skipped.add_sheet(sheet)
            continue
        logs[sheet.name] = _ShotSheetParser(sheet, columns, hints, skipped).parse_rows()
        row_count += len(logs[sheet.name].hits)
        check_limit(row_count, MAX_ROWS, "rows")
    if not logs:
        return None
    skipped.check_typo_limit(row_count)
    probabilities, shots, hits, descriptions, _, choices = zip(*logs.values(), strict=True)
    if not any(map(np.any, shots)):
        raise Refusal(" ".join(["That log has no shots that I can read.", *skipped.format_notes()]))
    notes = skipped.format_notes()
    if len(logs) > 1:
        notes.insert(
            0,
            f"Read as one log: "
            f"the sheets {join_with_limit(6, [format_inline_code(name, 31) for name in logs])}.",
        )
    description = "; ".join(list(dict.fromkeys(descriptions))[:3])
    return ShotLog(
        np.concatenate(probabilities),
        np.concatenate(shots),
        np.concatenate(hits),
        description,
        notes,
        choices[0],
    )


class _ShotSheetParser:
    def __init__(self, sheet: Sheet, columns: ShotColumns, hints: LogHints, skipped: SkippedRows) -> None:
        self._sheet = sheet
        self._columns = columns
        self._hints = hints
        self._skipped = skipped
        self._header_row = (
            sheet.leading_rows[columns.header_index][0] if columns.header_index is not None else 0
        )
        result_column = columns.outcome_columns.get("result")
        self._yes_is_hit = result_column is None or not is_miss_heading(columns.headings[result_column])
        self._first_blank_result_row = 0

    def parse_rows(self) -> ShotLog:
        """Return the shots of the sheet, and record every other row as skipped."""
        sheet, columns = self._sheet, self._columns
        parse_probability = cache(_parse_raw_probability)
        parse_outcome, get_outcome_cells = (
            cache(self._parse_outcome),
            itemgetter(*columns.outcome_columns.values()),
        )
        last_column = max(
            columns.probability_column, *columns.outcome_columns.values(), *columns.modifier_columns
        )
        width = max((column + 1 for column, name in enumerate(columns.headings) if name), default=0)
        is_probability_last = width == columns.probability_column + 1
        probability_cells: list[ProbabilityCell] = []
        outcomes: list[int] = []
        row_numbers: list[int] = []
        probability_column, modifier_columns = columns.probability_column, columns.modifier_columns
        # Rows above the header are read too, so that a shot among them is not lost.
        for row_number, raw_cells in sheet.iter_rows():
            cells = raw_cells if len(raw_cells) > last_column else [*raw_cells, *[""] * last_column]
            probability, outcome = (
                parse_probability(cells[probability_column]),
                parse_outcome(get_outcome_cells(cells)),
            )
            if probability is None or outcome is None:
                if row_number != self._header_row and not is_comment(cells):
                    self._skip_row(row_number, sheet.normalize_row(cells))
                continue
            if (
                is_probability_last
                and len(cells) > width
                and normalize_cell(cells[width]).rstrip("%").isdigit()
            ):
                text = f"{normalize_cell(cells[probability_column])},{normalize_cell(cells[width])}"
                message = "a comma seems to cut its chance in two. Use a decimal point."
                self._skipped.add_unknown(sheet, [row_number], text, message)
                continue
            if outcome[0] > 1 and is_summary_row(sheet.normalize_row(cells)):
                self._skipped.add(sheet, [row_number], "no shot there")
                continue
            for column in modifier_columns:
                if normalize_cell(cells[column]) not in get_log_words("plain"):
                    raise self._build_modifier_error(column)
            probability_cells.append(probability)
            outcomes += outcome
            row_numbers.append(row_number)
        shots, hits = np.array(outcomes, dtype=np.int64).reshape(-1, 2).T
        # A column that is blank for misses would otherwise be parsed as a series of only hits.
        if self._first_blank_result_row and hits.sum() in (0, shots.sum()):
            raise sheet.build_row_error(
                self._first_blank_result_row, "it has a chance but no result. Fill in both hits and misses."
            )
        is_valid = self._skip_mixed_scales(probability_cells, row_numbers)
        probability_cells, row_numbers = (
            list(compress(probability_cells, is_valid)),
            list(compress(row_numbers, is_valid)),
        )
        return self._build_log(
            *_normalize_probabilities(sheet, probability_cells, row_numbers), shots[is_valid], hits[is_valid]
        )

    def _skip_mixed_scales(
        self, probabilities: Sequence[ProbabilityCell], row_numbers: Sequence[int]
    ) -> Bools:
        """Skip the rows whose unitless `probabilities` use the rarer scale, 85 or 0.85. Mask the rest.

        `row_numbers` is parallel to `probabilities`. The returned mask is True for each row to keep.
        """
        values = np.array(
            [probability.value if probability.is_unitless else 0 for probability in probabilities]
        )
        is_outlier = min((values > 0) & (values < 1), values > 1, key=np.sum)
        for index in np.flatnonzero(is_outlier).tolist():
            text = format_number(values[index], 6)
            message = (
                f"I can't tell what {format_inline_code(text)} means, "
                "as the log has chances like 85 and like 0.85. Write them one way, or with a `%`."
            )
            self._skipped.add_unknown(self._sheet, [row_numbers[index]], text, message)
        return ~is_outlier

    def _build_log(self, probabilities: Floats, scale_description: str, shots: Ints, hits: Ints) -> ShotLog:
        """Return the log, with any miss probabilities converted to hit probabilities."""
        headings, probability_column = self._columns.headings, self._columns.probability_column
        is_miss_probability = (
            self._hints.probability_kind == "miss"
            if self._hints.probability_kind
            else is_miss_heading(headings[probability_column])
        )
        kind = "chances to miss" if is_miss_probability else "chances"
        parts = [f"{kind} from {format_column_name(probability_column, headings)}{scale_description}"]
        for role, column in self._columns.outcome_columns.items():
            plural = role if role.endswith("s") else f"{role}s"
            parts.append(f"{plural} from {format_column_name(column, headings)}")
            if role == "result" and not self._yes_is_hit:
                parts[-1] += " (yes is a miss)"
        choices = []
        if not (self._yes_is_hit or is_miss_probability or self._hints.probability_kind):
            choices.append(LogChoice("They are chances to miss", "chances", "miss"))
        return ShotLog(
            1 - probabilities if is_miss_probability else probabilities,
            shots,
            hits,
            ", ".join(parts),
            (),
            choices,
        )

    def _parse_outcome(self, cells: object) -> tuple[int, int] | None:
        """Return (shots, hits) from `cells`, a row's outcome cell or a tuple of them, or None if invalid."""
        texts = map(normalize_cell, cells if isinstance(cells, tuple) else [cells])
        texts_by_role = dict(zip(self._columns.outcome_columns, texts, strict=True))
        if "result" in texts_by_role:
            is_hit = parse_result(texts_by_role["result"], yes_is_hit=self._yes_is_hit)
            count = parse_count_cell(texts_by_role.get("count", "1"))
            return None if is_hit is None or count is None else (count, count if is_hit else 0)
        counts = {
            role: count
            for role, text in texts_by_role.items()
            if (count := _parse_outcome_count(text)) is not None
        }
        if len(counts) < len(texts_by_role) or not any(texts_by_role.values()):
            return None
        shots = (
            counts["shots"] if texts_by_role.get("shots") else counts.get("hits", 0) + counts.get("misses", 0)
        )
        hits = counts.get("hits", shots - counts.get("misses", 0))
        is_consistent = 0 <= hits <= shots and counts.get("misses", shots - hits) == shots - hits
        has_shots = texts_by_role.get("shots") or {"hits", "misses"} <= texts_by_role.keys()
        return (shots, hits) if is_consistent and has_shots else None

    def _skip_row(self, row_number: int, texts: Sequence[str]) -> None:
        """Record the row `texts` as skipped, either as a row without a shot or as an invalid one."""
        sheet, columns = self._sheet, self._columns
        probability_text = texts[columns.probability_column]
        texts_by_role = {role: texts[column] for role, column in columns.outcome_columns.items()}
        shot_count = parse_count_cell(texts_by_role.get("count", texts_by_role.get("shots", ""))) or 1
        is_title = not any(texts_by_role.values()) and not probability_text[:1].isdigit()
        is_header = self._header_row and probability_text == columns.headings[columns.probability_column]
        if row_number < self._header_row or is_title or is_header or is_summary_row(texts):
            if any(texts):
                self._skipped.add(sheet, [row_number], "no shot there")
        elif parse_probability_cell(probability_text) is None:
            message = (
                f"{format_inline_code(probability_text, 30)} is not "
                f"a chance from 0 to 100%, such as 85, 85% or 0.85."
            )
            self._skipped.add_unknown(sheet, [row_number], probability_text, message, shot_count)
        elif "result" in texts_by_role and parse_result(texts_by_role["result"]) is None:
            message = (
                f"{format_inline_code(texts_by_role['result'], 30)} is not a result: "
                f"hit or miss, yes or no, 1 or 0."
            )
            self._skipped.add_unknown(sheet, [row_number], texts_by_role["result"], message, shot_count)
            if texts_by_role["result"] in ("", "-"):
                self._first_blank_result_row = self._first_blank_result_row or row_number
        else:
            count_texts = [text for role, text in texts_by_role.items() if role != "result"]
            invalid_texts = [text for text in count_texts if _parse_outcome_count(text) is None]
            if not invalid_texts and all(count_texts):
                self._skipped.add_unknown(
                    sheet,
                    [row_number],
                    ", ".join(count_texts),
                    f"its {join_with_conjunction(texts_by_role)} don't add up.",
                )
                return
            text = invalid_texts[0] if invalid_texts else ""
            self._skipped.add_unknown(
                sheet, [row_number], text, f"{format_inline_code(text, 30)} is not a whole number of shots."
            )

    def _build_modifier_error(self, column: int) -> AmbiguousLogError:
        headings = self._columns.headings
        return AmbiguousLogError(
            f"Do the chances already allow for {format_column_name(column, headings)}? "
            "If so, leave it out with `ignore=`. If not, log the final chance of each shot.",
            [build_column_choice("The chances allow for {}", "ignore", column, headings)],
        )


def _parse_raw_probability(cell: object) -> ProbabilityCell | None:
    # Try the raw cell first: normalization is slow when every probability is distinct and misses the cache.
    return (isinstance(cell, str) and parse_probability_cell(cell)) or parse_probability_cell(
        normalize_cell(cell)
    )


def _parse_outcome_count(text: str) -> int | None:
    """Return the number of hits or misses in `text`, or None. A blank or a dash is 0, and a tick is 1."""
    if text in ("", "-") or text in get_log_words("no"):
        return 0
    return 1 if text == "x" or text in get_log_words("yes") else parse_count_cell(text)


def _normalize_probabilities(
    sheet: Sheet, probability_cells: Sequence[ProbabilityCell], row_numbers: Sequence[int]
) -> tuple[Floats, str]:
    """Return `probability_cells` as fractions of 1, and a description of their scale.

    Unitless values are either all percentages or all fractions. Raise `Refusal` if they could be either.
    """
    values = np.array([cell.value for cell in probability_cells])
    is_unitless = np.array([cell.is_unitless for cell in probability_cells], dtype=np.bool_)
    is_percentage, is_fraction = is_unitless & (values > 1), is_unitless & (values > 0) & (values < 1)
    if is_percentage.any():
        return np.where(is_unitless, values / 100, values), " as percentages"
    is_one = is_unitless & (values == 1)
    if is_one.any() and not is_fraction.any():
        raise sheet.build_row_error(
            row_numbers[int(is_one.argmax())], "a chance of `1` could be 1% or 100%. Write it with a `%`."
        )
    return values, " as shares of 1" if is_fraction.any() else ""
