"""A pasted or attached table, as numbered rows of cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from oddsmith.engine.limits import check_limit
from oddsmith.queries.importers.roll_logs.words import get_exact_role, infer_role
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text

MAX_ROWS = 250_000
MAX_COLUMNS = 1_000
# The number of leading rows from which the layout is inferred.
SAMPLE_ROW_COUNT = 200
_MAX_LINE_LENGTH = 500_000
_SAMPLE_CHARACTERS = 50_000
_MAX_SEPARATOR_TYPO_RATE = 0.02
# Text pasted from a spreadsheet often has runs of spaces where the tabs were.
_SEPARATORS = ("\t", ";", "|", ",", "  ", " ")
_WHITESPACE_SEPARATORS = {"  ": re.compile(r"\s{2,}|\t"), " ": re.compile(r"\s++(?!%)")}
# Excludes the heading `#`, row numbers such as `#12` and spreadsheet errors such as `#N/A`.
COMMENT_START = re.compile(r'\s*"?#(?![0-9,;\t"]| +\||  +\S+  |(?:N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?))')
_BEFORE_COMMENT = re.compile(r'[^#"]*+(?<= )(?=#(?![0-9]|N/A))')

Row = tuple[int, Sequence[object]]


class Comment(str):
    """A line that starts with `#`. It is the only cell of its row."""


class Sheet:
    """One table. `name` is empty unless the file has several."""

    def __init__(self, name: str, rows: Iterator[Row]) -> None:
        self.name = name
        self.location_suffix = f" of {format_inline_code(name, 31)}" if name else ""
        self._remaining_rows = rows
        self.leading_rows = list(islice(rows, SAMPLE_ROW_COUNT))
        # `sample` holds the leading rows as text, each of `width` cells. A comment is a blank row there.
        self.width = min(max((len(cells) for _, cells in self.leading_rows), default=0), MAX_COLUMNS)
        self.sample = [self.normalize_row(cells) for _, cells in self.leading_rows]

    def iter_rows(self) -> Iterator[Row]:
        """Return a single-use iterator over the non-empty rows, with their 1-based spreadsheet numbers."""
        return chain(self.leading_rows, self._remaining_rows)

    def normalize_row(self, cells: Sequence[object]) -> list[str]:
        """Return `cells` as normalized text, truncated or padded to the sheet's width."""
        texts = [] if is_comment(cells) else [normalize_cell(cell) for cell in cells[: self.width]]
        return texts + [""] * (self.width - len(texts))

    def build_row_error(self, row_number: int, message: str) -> Refusal:
        """Return a `Refusal` with `message`, prefixed by `row_number` and the sheet's name."""
        return Refusal(f"Row {row_number:,}{self.location_suffix}: {message}")


def is_comment(cells: Sequence[object]) -> bool:
    """Return whether the row `cells` is a `Comment`."""
    return isinstance(cells[0], Comment)


@lru_cache(maxsize=4096, typed=True)
def normalize_cell(cell: object) -> str:
    """Return `cell` as normalized lower-case text. An integral float has no decimal point."""
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    return " ".join(
        normalize_text(unicodedata.normalize("NFKC", truncate_text(text, 200))).lower().split()
    ).strip("'\"")


def parse_comment_row(line: str, cells: Sequence[object]) -> Sequence[object]:
    """Return `cells` if the comment `line` is a header, as in `# chance,result`, or else a `Comment` row."""
    headings = [normalize_cell(cell).lstrip("# ") for cell in cells[:MAX_COLUMNS]]
    is_data = any(heading[:1].isdigit() for heading in headings)
    if len(headings) > 1 and any(map(get_exact_role, headings)) and not is_data:
        return cells if get_exact_role(normalize_cell(cells[0])) else [headings[0], *cells[1:]]
    return [Comment(line)]


def parse_text_sheet(text: str, score_row: Callable[[Sequence[str]], int]) -> Sheet:
    """Split `text` into a sheet, with the separator for which `score_row` rates the leading rows highest."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_limit(text.count("\n") - SAMPLE_ROW_COUNT, MAX_ROWS, "rows")
    sample_text = text.lstrip("\n")[:_SAMPLE_CHARACTERS]

    def score_separator(separator: str) -> int:
        """Return the total score of the leading rows when they are split at `separator`."""
        rows = islice(_iter_text_rows(sample_text, separator, strict=False), SAMPLE_ROW_COUNT)
        return sum(score_row([normalize_cell(cell) for cell in cells[:MAX_COLUMNS]]) for _, cells in rows)

    lines = [line for line in sample_text.splitlines() if not COMMENT_START.match(line)]
    used_separators = [separator for separator in _SEPARATORS if _is_separator_used(separator, lines)]
    return Sheet("", _iter_text_rows(text, max(used_separators or ["\t"], key=score_separator)))


def _is_separator_used(separator: str, lines: Sequence[str]) -> bool:
    """Return whether `separator` occurs in a heading, or in more of the `lines` than typos would explain."""
    matching_lines = [line for line in lines if separator in line]
    is_frequent = len(matching_lines) > _MAX_SEPARATOR_TYPO_RATE * len(lines)
    return is_frequent or any(line == lines[0] or not any(map(str.isdigit, line)) for line in matching_lines)


def _iter_text_rows(text: str, separator: str, *, strict: bool = True) -> Iterator[Row]:
    comments: list[str] = []
    lines = _iter_lines(text, comments)
    rows = (
        (_WHITESPACE_SEPARATORS[separator].split(line.strip()) for line in lines)
        if separator in _WHITESPACE_SEPARATORS
        else csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    )
    row_number = 0
    try:
        for row_number, cells in enumerate(rows, 1):
            if any(cells):
                yield row_number, cells
            elif comments:
                line = comments.pop()
                words = line.lstrip("# ").split(separator)
                is_prose = separator == " " and not all(map(infer_role, words))
                yield (
                    row_number,
                    [Comment(line)] if is_prose else parse_comment_row(line, _split_comment(line, separator)),
                )
    except csv.Error:
        raise Refusal(
            f"Row {row_number + 1:,}: a quotation mark is out of place, or is never closed."
        ) from None


def _split_comment(comment: str, separator: str) -> list[str]:
    if separator in _WHITESPACE_SEPARATORS:
        return _WHITESPACE_SEPARATORS[separator].split(comment.lstrip("# "))
    return comment.split(separator)


def _iter_lines(text: str, comments: list[str]) -> Iterator[str]:
    """Yield the lines of `text`, without trailing comments.

    A comment line is appended to `comments` and yields a blank line, because its quotes may be unbalanced.
    """
    for line in io.StringIO(text):
        if len(line) > _MAX_LINE_LENGTH:
            check_limit(len(line), _MAX_LINE_LENGTH, "characters in a row")
        if "#" not in line:
            yield line
        elif COMMENT_START.match(line):
            comments.append(line.strip())
            yield "\n"
        else:
            data = _BEFORE_COMMENT.match(line)
            yield data[0] + "\n" if data and any(map(str.isdigit, data[0])) else line
