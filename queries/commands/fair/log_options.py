"""The options that control how a log is parsed, extraction of a pasted log, and suggested queries."""

import re
from collections.abc import Sequence

from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.command import Request
from oddsmith.queries.importers.roll_logs.hints import LogChoice, LogHints
from oddsmith.queries.importers.roll_logs.roll_shapes import is_roll_row
from oddsmith.queries.importers.roll_logs.sheets import Sheet, parse_text_sheet
from oddsmith.queries.importers.roll_logs.shot_columns import is_shot_row
from oddsmith.queries.parsing.argument_types import Choice, Flag, ListOf, Text
from oddsmith.queries.parsing.options import CHART, Arguments, Option
from oddsmith.queries.parsing.tokenizer import (
    TokenKind,
    Tokens,
    get_text_at,
    normalize_text,
    tokenize,
    unquote,
)
from oddsmith.queries.responses.answer import Suggestion

_HEADING = Text("a column's heading or number")
COLUMN = Option("column", ListOf(_HEADING, 200), "The log's columns to read, by heading or number", ())
IGNORE = Option("ignore", ListOf(_HEADING, 200), "The log's columns, or words in its cells, to leave out", ())
WEIGHT = Option("weight", _HEADING, "The column that says how many times each row happened", "")
BY = Option("by", _HEADING, "For rolls: a verdict for each value in this column, or for each `sheet`", "")
CHANCES = Option("chances", Choice("hit", "miss"), "Whether the log's chances are to hit or to miss", "")
ROLLS = Option("rolls", Choice("natural", "totals"), "Whether the log's rolls include their modifiers", "")
ANYWAY = Option("anyway", Flag(), "Test the rolls as the named die's, though they look like another's", False)
SORTED = Option("sorted", Flag(), "The log is not in the order of firing, so leave streaks untested", False)
LOG_OPTIONS = (SORTED, COLUMN, IGNORE, WEIGHT, BY, CHANCES, ROLLS, ANYWAY)


def build_log_hints(request: Request) -> LogHints:
    """Return the log options of `request` as `LogHints`."""
    return LogHints(
        request[COLUMN],
        request[IGNORE],
        request[WEIGHT],
        request[BY],
        request[CHANCES],
        request[ROLLS],
        request[ANYWAY],
    )


def build_suggestions(request: Request, die_text: str, choices: Sequence[LogChoice]) -> list[Suggestion]:
    """Return the query of `request` with each of `choices` applied. `die_text` is its die, or ""."""
    return [
        Suggestion(f"fair {_apply_choice(request.raw_text, die_text, choice)}", choice.description)
        for choice in choices
    ]


def _apply_choice(line: str, die_text: str, choice: LogChoice) -> str:
    if choice.die and die_text:
        return line.replace(die_text, choice.die, 1)
    option = f"{choice.option}={choice.value}" if choice.value else choice.option
    if choice.value and f"{choice.option}=" in line:
        return line.replace(f"{choice.option}=", f"{option},", 1)
    # A pasted log may end in a comment or a code fence, so the option is prepended.
    if "\n" in line or choice.die:
        return f"{choice.die or option} {line}".strip()
    return f"{line} {option}".strip()


_LOG_OPTION_NAMES = [option.name for option in LOG_OPTIONS]
_FLAG_NAMES = [option.name for option in (SORTED, CHART, ANYWAY)]
_POSSIBLE_OPTION = re.compile("|".join(["=", *_FLAG_NAMES]), re.IGNORECASE)
_ROW_WORD = re.compile(r"[^,;]+(?:[,;][^,;]+)+[,;]?")
# The number of leading lines that are always tokenized, to identify the kind of data.
_LEADING_LINE_COUNT = 5
# Replaces tabs while options are removed, because that step would convert them to spaces.
_TAB_PLACEHOLDER = "\u2409"


def strip_log_rows(text: str) -> str:
    """Return `text` without a long log's data rows, which are expensive to tokenize.

    Text that may hold tallies or ranges is returned whole, because those need every row.
    """
    if "\n" not in text or "/" in text or ".." in text:
        return text
    lines = text.strip().split("\n")
    options = filter(_POSSIBLE_OPTION.search, lines[_LEADING_LINE_COUNT:])
    return "\n".join([*lines[:_LEADING_LINE_COUNT], *options])


def mark_data_tokens(tokens: Tokens, catalog: Catalog) -> Tokens:
    """Return `tokens` with a log's cells, or the faces of a die in `catalog`, exempt from rewrite rules."""
    has_log = any(
        "\n" in token.gap
        or (token.text.lower() in _LOG_OPTION_NAMES and get_text_at(tokens, index + 1) == "=")
        for index, token in enumerate(tokens)
    )
    return (
        _mark_words_as_names(tokens)
        if has_log or catalog.find("dice", unquote(get_text_at(tokens, 0)))
        else tokens
    )


def _mark_words_as_names(tokens: Tokens) -> Tokens:
    """Return `tokens` with every word except option names and flags changed to `TokenKind.NAME`."""
    return [
        token._replace(kind=TokenKind.NAME)
        if token.kind is TokenKind.WORD
        and get_text_at(tokens, index + 1) != "="
        and token.text.lower() not in _FLAG_NAMES
        else token
        for index, token in enumerate(tokens)
    ]


def score_data_row(cells: Sequence[str]) -> int:
    """Return 2 if `cells` look like a shot, 1 if they look like a roll among other cells, or else 0."""
    return 2 if is_shot_row(cells) else int(len(cells) > 1 and is_roll_row(cells, None))


def extract_log_text(raw: str, options: Sequence[Option[object]]) -> str:
    """Return `raw` without its `options`, preserving its tabs."""
    lines = [
        Arguments(_mark_words_as_names(tokenize(line)), (*options, CHART)).text
        if _POSSIBLE_OPTION.search(line)
        else line
        for line in normalize_text(raw.replace("\t", _TAB_PLACEHOLDER)).split("\n")
    ]
    return "\n".join(lines).strip().replace(_TAB_PLACEHOLDER, "\t")


def parse_pasted_sheet(raw: str, options: Sequence[Option[object]]) -> Sheet | None:
    """Return the log that is pasted in `raw` as a sheet, ignoring `options`, or None if there is none."""
    if not any(sign in raw for sign in "\n,;"):
        return None
    text = extract_log_text(raw, options)
    if "\n" in text:
        return parse_text_sheet(text, score_data_row)
    # A slash command, or a shell, puts all the rows on one line.
    words = text.split()
    are_rows = len(words) > 1 and all(map(_ROW_WORD.fullmatch, words))
    return parse_text_sheet("\n".join(words), score_data_row) if are_rows else None
