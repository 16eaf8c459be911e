"""Loading of an attached text file or xlsx workbook as sheets.

Calamine materializes every sheet in full, with a copy of a shared string in each cell, so a small file could
allocate gigabytes. The archive is therefore unpacked and measured first, and Calamine receives only the parts
that were measured.
"""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from oddsmith.config.text import decode_text
from oddsmith.engine.limits import check_limit
from oddsmith.queries.importers.roll_logs.sheets import (
    COMMENT_START,
    MAX_ROWS,
    Row,
    Sheet,
    parse_comment_row,
    parse_text_sheet,
)
from oddsmith.queries.responses.answer import File
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

MAX_UNPACKED_BYTES = 100 * 2**20
MAX_CELLS = 5_000_000
MAX_SHEETS = 500
_MAX_PARTS = 5_000
_MAX_SHARED_STRINGS = 1_000_000
_PART = re.compile(r"(?:xl/.*\.(?:xml|rels)|_rels/\.rels|\[Content_Types\]\.xml)", re.IGNORECASE)
_TAG = rb"<(?:[^\s<>:]++:)?%b(?=[\s>/])"
_ROW = re.compile(_TAG % b"row")
_SHARED_STRING = re.compile(_TAG % b"si")
_CELL_WITHOUT_REFERENCE = re.compile(_TAG % b"c" + rb'(?! r="[A-Z])')
# Every `r="C15"` counts, in any position, so that unusual markup can only increase the measured size.
_COLUMN = re.compile(rb"""r(?<!\wr)\s*+=\s*+["']([A-Za-z]++)[0-9]""")
_ROW_NUMBER = re.compile(rb"""r(?<!\wr)\s*+=\s*+["'][A-Za-z]*+0*+([0-9]{3,12})""")
_SHARED_STRING_REFERENCE = re.compile(rb"""t\s*+=\s*+["']s["'](?:[^<>]{0,200}+><v>([0-9]{1,9})<)?""")
_CORRUPTION_ERRORS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def load_workbook_sheets(content: bytes) -> list[Sheet]:
    """Return the worksheets of the xlsx file `content`. Raise `Refusal` if it is corrupt or too large."""
    try:
        parts = _unpack_parts(content)
        remaining_cell_count = _check_size(parts)
        workbook = CalamineWorkbook.from_filelike(_pack_parts(parts))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        check_limit(len(names), MAX_SHEETS, "sheets")
        tables: dict[str, Sequence[Sequence[object]]] = {}
        row_count = 0
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            # Several sheet names can refer to one part, which was measured only once.
            last_row, last_column = sheet.end or (-1, -1)
            remaining_cell_count -= (last_row + 1) * (last_column + 1)
            if remaining_cell_count < 0:
                raise ValueError(name)
            tables[name] = sheet.to_python(False, preserve_errors=True)
            # Each sheet may have a header.
            row_count += sum(row.count("") < len(row) for row in tables[name]) - 1
            check_limit(row_count, MAX_ROWS, "rows")
    except _CORRUPTION_ERRORS:
        raise Refusal("I can't open that as an xlsx file. Save it again as xlsx, or as CSV.") from None
    return [
        Sheet(name if len(names) > 1 else "", _iter_nonempty_rows(table)) for name, table in tables.items()
    ]


def _iter_nonempty_rows(table: Sequence[Sequence[object]]) -> Iterator[Row]:
    for row_number, row in enumerate(table, 1):
        if CellError in map(type, row):
            yield row_number, [cell.value if isinstance(cell, CellError) else cell for cell in row]
        elif row and isinstance(row[0], str) and row[0].startswith("# ") and COMMENT_START.match(row[0]):
            yield row_number, parse_comment_row(row[0], row)
        elif row.count("") < len(row):
            yield row_number, row


def _unpack_parts(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if _PART.fullmatch(member.filename)]
        check_limit(len(members), _MAX_PARTS, "parts in a workbook")
        check_limit(
            sum(member.file_size for member in members) / 2**20,
            MAX_UNPACKED_BYTES / 2**20,
            "MB, once unpacked",
        )
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise zipfile.BadZipFile
        # Reading only the declared size bounds the decompression of a part that understates its size.
        return {member.filename: archive.open(member).read(member.file_size) for member in members}


def _pack_parts(parts: dict[str, bytes]) -> io.BytesIO:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    buffer.seek(0)
    return buffer


def _check_size(parts: dict[str, bytes]) -> int:
    """Return an upper bound on the cells that `parts` span. Raise if the workbook exceeds a size limit."""
    check_limit(
        sum(part.count(b"<") for part in parts.values()), 2 * MAX_CELLS, "pieces of XML in a workbook"
    )
    sheets = [part for part in parts.values() if b"sheetData" in part]
    cell_count = sum(map(_count_spanned_cells, sheets))
    check_limit(cell_count, MAX_CELLS, "cells, from the first to the farthest")
    shared_strings = b"".join(part for name, part in parts.items() if "sharedstrings" in name.lower())
    lengths = [len(text) for text in _SHARED_STRING.split(shared_strings, _MAX_SHARED_STRINGS + 1)[1:]]
    check_limit(len(lengths), _MAX_SHARED_STRINGS, "different texts in a workbook")
    max_length = max(lengths, default=0)
    if max_length * cell_count > MAX_UNPACKED_BYTES:
        reference_counts = Counter(
            index for sheet in sheets for index in _SHARED_STRING_REFERENCE.findall(sheet)
        )
        known_lengths = {
            index: lengths[int(index)] for index in reference_counts if index and int(index) < len(lengths)
        }
        size = sum(count * known_lengths.get(index, max_length) for index, count in reference_counts.items())
        check_limit(size / 2**20, MAX_UNPACKED_BYTES / 2**20, "MB, once unpacked")
    return cell_count


def _count_spanned_cells(sheet: bytes) -> int:
    width = max(map(_parse_column_number, set(_COLUMN.findall(sheet))), default=0)
    height = max(map(int, set(_ROW_NUMBER.findall(sheet))), default=99)
    if _CELL_WITHOUT_REFERENCE.search(sheet):
        # A cell without a reference follows the previous cell. Each cell opens at least one tag.
        rows = _ROW.split(sheet)
        width += max(row.count(b"<") - row.count(b"</") for row in rows)
        height += len(rows)
    return width * height


def _parse_column_number(letters: bytes) -> int:
    return sum(
        (letter - ord("A") + 1) * 26**exponent for exponent, letter in enumerate(letters.upper()[:-9:-1])
    )


_ZIP_SIGNATURE, _OLE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def load_file_sheets(file: File, score_row: Callable[[Sequence[str]], int]) -> list[Sheet]:
    """Return the sheets of `file`. `score_row` rates how much a row looks like data, to pick a separator."""
    if file.content.startswith(_OLE_SIGNATURE):
        raise Refusal("That is an old or password-protected Excel file. Save it as plain xlsx, or as CSV.")
    if file.content.startswith(_ZIP_SIGNATURE):
        return load_workbook_sheets(file.content)
    # Undecodable bytes can occur only in names and notes, so they do not affect the data.
    text = decode_text(file.content)
    if text.count("\0") > len(text) / 2000 + 1:
        raise Refusal(f"{format_inline_code(file.name)} is not text or a spreadsheet. Send CSV, TSV or xlsx.")
    return [parse_text_sheet(text, score_row)]
