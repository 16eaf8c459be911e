"""Detection of rolls among other cells, and of itemized and transposed roll logs."""

from collections.abc import Sequence

from oddsmith.queries.importers.roll_logs.faces import TestedDie, parse_itemized_rolls, parse_numeric_face
from oddsmith.queries.importers.roll_logs.sheets import SAMPLE_ROW_COUNT, Sheet
from oddsmith.queries.importers.roll_logs.words import is_summary_row


def is_roll_row(cells: Sequence[str], die: TestedDie | None) -> bool:
    """Return whether any of `cells` could be a roll: an integer, a face of `die` or an itemized roll."""
    return any(is_face(text, die) for text in cells if text) or bool(parse_itemized_rolls(cells))


def is_face(text: str, die: TestedDie | None) -> bool:
    """Return whether `text` is an integer or a face of `die`."""
    return parse_numeric_face(text) is not None or (die is not None and die.parse_face(text) in die.faces)


def is_itemized(sheet: Sheet) -> bool:
    """Return whether most rows of `sheet` list their dice and faces, as in `2d6 (3, 4)`."""
    rows = [cells for cells in sheet.sample if any(cells)]
    return sum(bool(parse_itemized_rolls(cells)) for cells in rows) > len(rows) / 2


def transpose_face_columns(sheet: Sheet, die: TestedDie | None) -> Sheet:
    """Return `sheet` transposed if it has a column for each face of `die`, or else unchanged."""
    if die is None or len(sheet.leading_rows) == SAMPLE_ROW_COUNT:
        return sheet
    for index, cells in enumerate(sheet.sample):
        face_columns = [column for column, text in enumerate(cells) if is_face(text, die)]
        if not face_columns:
            continue
        rows = [row for row in sheet.sample[index + 1 :] if any(row) and not is_summary_row(row)]
        if not rows or [die.parse_face(cells[column]) for column in face_columns] != list(die.faces):
            return sheet
        if not face_columns[0] and all(
            row[column] in die.faces for row in rows for column in face_columns if row[column]
        ):
            return sheet
        names = [
            " ".join(row[: face_columns[0]]).strip() or f"row {row_number}"
            for row_number, row in enumerate(rows, 1)
        ]
        table = [
            ["face", *names],
            *([cells[column], *(row[column] for row in rows)] for column in face_columns),
        ]
        return Sheet(sheet.name, ((row_number, row) for row_number, row in enumerate(table, 1)))
    return sheet
