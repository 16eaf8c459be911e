"""The requester's options for parsing a log, and the error that is raised for an ambiguous log."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.queries.importers.roll_logs.words import split_log_words
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_limit, truncate_text


class LogHints(NamedTuple):
    """The options that control how a log is parsed. A column is given by its heading or 1-based number."""

    # The columns to use when there are several candidates.
    columns: Sequence[str] = ()
    # The columns and cell values to ignore.
    ignored: Sequence[str] = ()
    # The column that holds each row's frequency.
    weight: str = ""
    # The column to group by. Each group gets its own verdict.
    group_by: str = ""
    # "hit" or "miss": the event that the probabilities refer to. If empty, the heading decides.
    probability_kind: str = ""
    # "natural" or "totals": whether the rolls include their modifiers.
    roll_kind: str = ""
    # Attribute the rolls to the requested die, regardless of the log's titles and values.
    anyway: bool = False


class LogChoice(NamedTuple):
    """An alternative interpretation of a log: an option to add to the query, or a different die."""

    description: str
    option: str = ""
    value: str = ""
    die: str = ""


class AmbiguousLogError(Refusal):
    """A log with several interpretations. The command converts `choices` into complete queries."""

    def __init__(self, message: str, choices: Sequence[LogChoice]) -> None:
        super().__init__(message)
        self.choices = choices


def resolve_columns(names: Sequence[str], headings: Sequence[str]) -> list[int]:
    """Return the indices of the columns that `names` identify, by one of `headings` or by 1-based number."""
    name_words = [split_log_words(name.lower()) for name in names if name]
    return [
        column
        for column, heading in enumerate(headings)
        if (heading and split_log_words(heading) in name_words) or str(column + 1) in names
    ]


def format_column_name(column: int, headings: Sequence[str]) -> str:
    """Return the display name of the column at index `column`: its heading, or else its number."""
    return format_inline_code(headings[column], 24) if headings[column] else f"column {column + 1}"


def build_column_choice(template: str, option: str, column: int, headings: Sequence[str]) -> LogChoice:
    """Return a choice that sets `option` to `column`. The column's name replaces `{}` in `template`."""
    words = split_log_words(headings[column])
    is_unique = bool(words) and not words[0].isdigit() and headings.count(headings[column]) == 1
    name = truncate_text(headings[column], 24) or f"column {column + 1}"
    return LogChoice(template.format(name), option, "_".join(words) if is_unique else str(column + 1))


def build_column_error(
    content_name: str, columns: Sequence[int], headings: Sequence[str]
) -> AmbiguousLogError:
    """Return the error that asks which of `columns` holds `content_name`, such as "rolls"."""
    names = [format_column_name(column, headings) for column in columns]
    alternatives = " or ".join(names) if len(names) == 2 else f"one of {join_with_limit(4, names)}"
    choices = [build_column_choice("Read {}", "column", column, headings) for column in columns[:4]]
    return AmbiguousLogError(
        f"I can't tell which column holds the {content_name}: {alternatives}. Name it with `column=`.",
        choices,
    )
