"""Tables as monospaced text, measured in display width."""

lazy from wcwidth import wcswidth

from oddsmith.queries.responses.answer import Table
from oddsmith.queries.responses.formatting import format_percent

PHONE_WIDTH = 34
_MIN_LABEL_WIDTH = 6


def measure_display_width(text: str) -> int:
    """Return the number of monospace columns that `text` occupies."""
    if text.isascii():
        return len(text)
    width = int(wcswidth(text))
    return width if width >= 0 else len(text)


def format_table(table: Table, max_width: int | None = None) -> str:
    """Return `table` as aligned text, within `max_width` if possible.

    To fit, optional columns are dropped, then gaps narrowed, then labels shortened. Numbers are never
    truncated.
    """
    rows = [list(row) for row in table.rows]
    if table.probabilities is not None:
        for row, probabilities in zip(rows, table.probabilities.tolist(), strict=True):
            row += map(format_percent, probabilities)
    if table.header:
        rows.insert(0, list(table.header))
    widths = [max(map(measure_display_width, column)) for column in zip(*rows, strict=True)]
    visible_columns = list(range(len(widths)))
    for optional_column in table.optional_columns:
        if max_width is not None and sum(widths[index] + 1 for index in visible_columns) - 1 > max_width:
            visible_columns.remove(optional_column)
    if len(visible_columns) < len(widths):
        rows, widths = (
            [[row[index] for index in visible_columns] for row in rows],
            [widths[index] for index in visible_columns],
        )
    gap = 2 if max_width is None or sum(widths) + 2 * (len(widths) - 1) <= max_width - 4 else 1
    if max_width is not None and table.label_column_count:
        excess = sum(widths) + gap * (len(widths) - 1) - max_width
        widest_label_column = max(range(table.label_column_count), key=widths.__getitem__)
        if excess > 0 and widths[widest_label_column] > _MIN_LABEL_WIDTH:
            widths[widest_label_column] = max(widths[widest_label_column] - excess, _MIN_LABEL_WIDTH)
    lines = (
        (" " * gap).join(
            _format_cell(cell, widths[index], index < table.label_column_count)
            for index, cell in enumerate(row)
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def _format_cell(text: str, width: int, is_left_aligned: bool) -> str:
    text_width = measure_display_width(text)
    while text_width > width:
        text = text[: min(len(text) - 2, width - 1)] + "…"
        text_width = measure_display_width(text)
    return text + " " * (width - text_width) if is_left_aligned else " " * (width - text_width) + text
