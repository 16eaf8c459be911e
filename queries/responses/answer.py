"""The return value of a command: immutable data, which `render` converts to text or an image.

All text is plain. Renderers escape it, except that `backticks` mark inline code.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from oddsmith.engine.probability.arrays import Floats
from oddsmith.queries.responses.chart import Chart
from oddsmith.queries.responses.formatting import format_inline_code


class Table(NamedTuple):
    """A text table. Aim for a width of 28 characters.

    Above 34, the Discord renderer truncates the labels in the widest left-aligned column.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # The number of leading columns that are left-aligned.
    label_column_count: int = 1
    # Additional cells for each row, displayed as percentages. They are formatted only on display.
    probabilities: Floats | None = None
    # The indices of the columns to omit, in this order, when the table is too wide for a phone.
    optional_columns: Sequence[int] = ()


class File(NamedTuple):
    """A file attached to a response."""

    name: str
    content: bytes


class Action(NamedTuple):
    """A button that runs the query `line` for the user who presses it."""

    label: str
    line: str
    dangerous: bool = False


class Suggestion(NamedTuple):
    """An alternative query line, without a prefix. Its answer replaces the reply."""

    line: str
    # How it differs, short enough for a button label: "On one roll".
    meaning: str = ""
    # For an alternative interpretation of an answered line, its result: "it is 30%".
    figure: str = ""


class Editor(NamedTuple):
    """A text for the user to edit. The edited text is submitted as the attachment of `line`."""

    title: str
    text: str
    line: str


@dataclass(frozen=True, eq=False)
class Answer:
    """The response to one query: its text and tables, and its numeric results in `values`."""

    headline: str
    reading: str
    values: Mapping[str, Any] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    # What the terminal prints in place of `tables`, and Discord offers behind a button.
    wide_tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    # Notes on `tables` that do not hold for `wide_tables`.
    narrow_notes: Sequence[str] = ()
    # Displayed verbatim, in a code block.
    listing: str = ""
    chart: Chart | None = None
    # If False, the chart is available only through a button.
    show_chart: bool = False
    files: Sequence[File] = ()
    actions: Sequence[Action] = ()
    suggestions: Sequence[Suggestion] = ()
    editor: Editor | None = None
    # The query is not idempotent (a roll or a write), so no edit or button may rerun it.
    once: bool = False
    # The wide tables contain the requester's own definitions, so no other user may open them.
    personal: bool = False

    def describe_alternatives(self) -> list[str]:
        """Return a sentence for each alternative interpretation, for display below the headline."""
        return [
            f"{meaning}, {figure}: {format_inline_code(line, 200)}"
            for line, meaning, figure in self.suggestions
            if figure
        ]


class LazySequence[T](Sequence[T]):
    """A sequence that `factory` computes on first access.

    `factory` must not raise a `Refusal`, since it may run after the query has been answered.
    """

    __slots__ = ("_made", "_make")

    def __init__(self, factory: Callable[[], Sequence[T]]) -> None:
        self._make = factory
        self._made: Sequence[T] | None = None

    def _get_items(self) -> Sequence[T]:
        if self._made is None:
            self._made = self._make()
        return self._made

    def __getitem__(self, index: Any) -> Any:
        return self._get_items()[index]

    def __len__(self) -> int:
        return len(self._get_items())

    def __reduce__(self) -> tuple[type[tuple[T, ...]], tuple[Sequence[T]]]:
        return tuple, (self._get_items(),)
