"""Tracking and reporting of the log rows that are excluded from a verdict."""

import math
from collections import Counter
from collections.abc import Sequence

from oddsmith.queries.importers.roll_logs.hints import AmbiguousLogError, LogChoice, LogHints
from oddsmith.queries.importers.roll_logs.sheets import Sheet
from oddsmith.queries.importers.roll_logs.words import get_log_words, split_log_words
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction, join_with_limit

_MAX_LISTED_ROWS = 4


def get_typo_limit(valid_count: int) -> int:
    """Return how many typos may be skipped beside `valid_count` observations.

    That is half of the standard deviation of a count at even odds, which is sqrt(`valid_count`) / 2.
    """
    return math.isqrt(valid_count) // 4


class SkippedRows:
    """The rows that were skipped in all the sheets of a log, grouped by reason."""

    def __init__(self, hints: LogHints) -> None:
        self._ignored_values = [split_log_words(name.lower()) for name in hints.ignored]
        self._rows: dict[str, dict[Sheet, list[int]]] = {}
        self._texts: dict[str, Counter[str]] = {}
        self._sheet_names: list[str] = []
        self._invalid_count = 0
        self._first_error: AmbiguousLogError | None = None

    def add(self, sheet: Sheet, row_numbers: Sequence[int], reason: str, text: str | None = None) -> None:
        """Record `row_numbers` of `sheet` as skipped for `reason`. The note quotes `text`, if given."""
        self._rows.setdefault(reason, {}).setdefault(sheet, []).extend(row_numbers)
        if text is not None:
            self._texts.setdefault(reason, Counter())[text] += len(row_numbers)

    def add_sheet(self, sheet: Sheet) -> None:
        """Record all of `sheet` as skipped, unless it is empty or unnamed."""
        if sheet.sample and sheet.name:
            self._sheet_names.append(format_inline_code(sheet.name, 31))

    def add_unknown(
        self, sheet: Sheet, row_numbers: Sequence[int], text: str, message: str, weight: int = 1
    ) -> None:
        """Skip `row_numbers`, whose cell `text` is a missing value or a typo.

        Each row represents `weight` observations. `message` is reported if there are too many typos.
        """
        if self.is_missing_value(text):
            self.add(sheet, row_numbers, "unknown or empty", text)
            return
        is_number = any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
        self._invalid_count += len(row_numbers) * weight
        if self._first_error is None:
            choice = LogChoice("Skip such cells", "ignore", "_".join(split_log_words(text)) or "_")
            self._first_error = AmbiguousLogError(
                sheet.build_row_error(row_numbers[0], message).message, [] if is_number else [choice]
            )
        self.add(sheet, row_numbers, "invalid number" if is_number else "unknown or empty", text)

    def is_missing_value(self, text: str) -> bool:
        """Return whether the cell `text` marks a missing value, or is one that the requester ignores."""
        return not text or text in get_log_words("unknown") or split_log_words(text) in self._ignored_values

    def check_typo_limit(self, valid_count: int) -> None:
        """Raise `AmbiguousLogError` if the typos could change the verdict on `valid_count` observations."""
        if (error := self._first_error) and self._invalid_count > get_typo_limit(valid_count):
            if self._invalid_count > 1:
                error.message += f" {self._invalid_count:,} entries are invalid, too many to skip."
            raise error

    def format_notes(self) -> list[str]:
        """Return one note for each reason for skipping rows, and one for the skipped sheets."""
        notes = [self._format_note(reason) for reason in self._rows]
        if self._sheet_names:
            notes.append(
                f"Skipped, as I found nothing to test there: {join_with_limit(6, self._sheet_names)}."
            )
        return notes

    def _format_note(self, reason: str) -> str:
        rows_by_sheet = self._rows[reason]
        row_count = sum(map(len, rows_by_sheet.values()))
        sheet, row_numbers = next(iter(rows_by_sheet.items()))
        listed_rows = [str(row) for row in sorted(set(row_numbers))[:_MAX_LISTED_ROWS]]
        noun = "rows" if len(listed_rows) > 1 else "row"
        location = f"{noun} {join_with_conjunction(listed_rows)}{sheet.location_suffix}"
        if row_count > len(listed_rows):
            location = (
                f"{noun} {', '.join(listed_rows)}{sheet.location_suffix} and more, {row_count:,} in all"
            )
        texts = [
            f"{format_inline_code(text, 20) if text else 'empty'} ×{frequency:,}"
            for text, frequency in self._texts.get(reason, Counter()).most_common()
        ]
        detail = f" ({join_with_limit(4, texts)})" if texts else ""
        return f"Skipped {location}: {reason}{detail}."
