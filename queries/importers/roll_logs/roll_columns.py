"""Detection of the columns of a log that hold rolls, counts and the context of each roll."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from oddsmith.queries.importers.roll_logs.faces import (
    COMMON_SIDES,
    TestedDie,
    find_formula,
    parse_numeric_face,
)
from oddsmith.queries.importers.roll_logs.hints import (
    AmbiguousLogError,
    LogHints,
    build_column_choice,
    build_column_error,
    format_column_name,
    resolve_columns,
)
from oddsmith.queries.importers.roll_logs.roll_shapes import is_face, is_roll_row
from oddsmith.queries.importers.roll_logs.sheets import Sheet
from oddsmith.queries.importers.roll_logs.words import (
    compile_advantage_pattern,
    contains_log_word,
    get_exact_role,
    get_log_words,
    infer_role,
    is_summary_row,
)
from oddsmith.queries.responses.errors import Refusal

ROLL_ROLES = ("natural", "roll", "result", "total")
# Eight rolls of any die are strictly monotonic less than 1 time in 20,000.
_MAX_MONOTONIC_ROLLS = 7
_TENS_SEQUENCES = [[str(face) for face in range(start, start + 100, 10)] for start in (0, 10)]
_DECIMAL = re.compile(r"([0-9]*[.,]?[0-9]+(?:e-?[0-9]{1,2})?) ?%?")


class LoggedRollTable:
    """A sample of a roll log by column, with the inferred role of each column."""

    def __init__(
        self, headings: Sequence[str], body: Sequence[Sequence[str]], die: TestedDie | None, hints: LogHints
    ) -> None:
        self.headings = headings
        self.die = die
        self.faces = set(die.faces) if die else set()
        self._has_symbols = die is not None and parse_numeric_face(die.faces[0]) is None
        self.selected_columns = resolve_columns(hints.columns, headings)
        missing_markers = get_log_words("unknown") | {""}
        self.column_cells = [
            [text for text in column if text not in missing_markers] for column in zip(*body, strict=True)
        ]
        self.row_count = len(body)
        ignored_columns = resolve_columns(hints.ignored, headings)
        self.roles = {
            column: self._infer_role(column)
            for column in range(len(headings))
            if column not in ignored_columns
        }
        self.roles |= dict.fromkeys(resolve_columns([hints.weight], headings), "count")
        self.roles |= dict.fromkeys(resolve_columns([hints.group_by], headings), "label")
        for column in self.find_numeric_columns("die"):
            self.roles[column] = self._infer_die_column_role(column)

    def find_numeric_columns(self, *roles: str) -> list[int]:
        """Return the columns that have one of `roles` and mostly hold integers or faces of the die."""
        return [
            column
            for column, role in self.roles.items()
            if role in roles and self.is_majority(column, lambda text: is_face(text, self.die))
        ]

    def _infer_role(self, column: int) -> str:
        heading, role = self.headings[column], infer_role(self.headings[column])
        if role not in ("notes", "label") and self.is_majority(column, lambda text: bool(find_formula(text))):
            return "die"
        if role in ("", "count") and contains_log_word(heading, "shares"):
            return "share"
        # Among columns headed A, B, C…, the letters N and X imply no role.
        if len(heading) == 1 and sum(len(other) == 1 for other in self.headings) > 3:
            role = ""
        if (
            not role
            and any(map(compile_advantage_pattern().fullmatch, self.column_cells[column]))
            and not self._has_symbols
        ):
            return "notes"
        distinct_values = set(self.column_cells[column])
        # Ten or more rolls are unlikely to all be common die sizes, such as 6, 8 and 20.
        if (
            not role
            and len(self.column_cells[column]) > 9
            and len(distinct_values) > 1
            and distinct_values <= set(map(str, COMMON_SIDES))
        ):
            return "die"
        if role in ("", "natural", "roll", "result") and (
            find_formula(heading) or (self.die and heading == self.die.name.lower())
        ):
            return "dice"
        return role

    def _infer_die_column_role(self, column: int) -> str:
        """Return the role of a numeric `column` headed `die`: the number of sides, an ID or the roll."""
        are_sides = set(self.column_cells[column]) <= set(map(str, COMMON_SIDES))
        if are_sides and self.find_numeric_columns("", *ROLL_ROLES):
            return "sides"
        return "set" if self.find_numeric_columns("natural", "roll", "result") else "natural"

    def is_majority(self, column: int, predicate: Callable[[str], bool]) -> bool:
        """Return whether `predicate` holds for more than half of the cells in `column`."""
        return sum(map(predicate, self.column_cells[column])) > len(self.column_cells[column]) / 2

    def is_die_face(self, text: str) -> bool:
        """Return whether `text` is a face of the die under test."""
        return self.die is not None and self.die.parse_face(text) in self.faces

    def has_only_faces(self, column: int) -> bool:
        """Return whether every cell in `column` is a face of the die under test."""
        return all(map(self.is_die_face, self.column_cells[column]))

    def is_consecutive(self, column: int) -> bool:
        """Return whether `column` holds four or more consecutive integers that start at 0 or 1."""
        cells = self.column_cells[column]
        sequences = ([str(start + step) for step in range(len(cells))] for start in (0, 1))
        return len(cells) > 3 and cells in sequences

    def is_row_index(self, column: int) -> bool:
        """Return whether `column` is strictly monotonic for longer than rolls are by chance."""
        numbers = [int(face) for face in map(parse_numeric_face, self.column_cells[column]) if face]
        is_monotonic = sorted(set(numbers)) in (numbers, numbers[::-1])
        return is_monotonic and (
            len(numbers) > _MAX_MONOTONIC_ROLLS or (len(numbers) > 4 and self.is_consecutive(column))
        )

    def has_proportions(self, column: int) -> bool:
        """Return whether `column` holds fractions or percentages, by its heading or by its cells."""
        if not self.is_majority(column, lambda text: bool(_DECIMAL.fullmatch(text))):
            return False
        is_proportion_heading = self.roles[column] in ("chance", "likely chance", "share")
        return is_proportion_heading or not all(map(parse_numeric_face, self.column_cells[column]))

    def is_normalized(self, column: int) -> bool:
        """Return whether the numbers in `column` add up to 1 or to 100, to within rounding."""
        matches = filter(None, map(_DECIMAL.fullmatch, self.column_cells[column]))
        total = sum(float(match[1].replace(",", ".")) for match in matches)
        return any(math.isclose(total, expected_total, rel_tol=0.05) for expected_total in (1, 100))

    def has_ascending_faces(self, column: int) -> bool:
        """Return whether `column` holds five or more distinct faces in order, which rolls rarely do."""
        cells = self.column_cells[column]
        return (
            len(cells) > 4
            and self.die is not None
            and cells == [face for face in self.die.faces if face in cells]
        )

    def is_row_numbering(self, column: int) -> bool:
        """Return whether `column` is consecutive (1, 2, 3…) and has more cells than the die has faces."""
        return self.is_consecutive(column) and len(self.column_cells[column]) > len(self.faces)

    def is_face_list(self, column: int) -> bool:
        """Return whether `column` has each face once and in order, as in a frequency table."""
        if self.die is None:
            return self.is_consecutive(column) and self.roles.get(column) == "natural"
        parsed_faces = [self.die.parse_face(text) for text in self.column_cells[column]]
        if self._is_tens_sequence(column):
            return True
        valid_faces = [face for face in parsed_faces if face in self.faces]
        return valid_faces in (list(self.die.faces), list(self.die.faces)[::-1]) and None not in parsed_faces

    def is_certain_face_column(self, column: int) -> bool:
        """Return whether `column` cannot be row numbers, by its heading or its steps of ten."""
        return self._is_tens_sequence(column) or self.roles[column] == "natural"

    def is_frequency_table(self) -> bool:
        """Return whether the first numeric column lists the faces and the others are not just rolls."""
        numeric_columns = self.find_numeric_columns(*self.roles.values())
        if len(numeric_columns) < 2 or not self.is_face_list(numeric_columns[0]):
            return False
        first_column, *other_columns = numeric_columns
        if self.is_certain_face_column(first_column):
            return True
        if self.find_numeric_columns("modifier") or any(map(self._is_named_roll_column, other_columns)):
            return False
        if "count" in self.roles.values():
            return True
        if self.roles[first_column] == "label" and not contains_log_word(
            self.headings[first_column], "face labels"
        ):
            return False
        return not all(
            self.has_only_faces(column) for column in other_columns if self.roles[column] != "label"
        )

    def _is_tens_sequence(self, column: int) -> bool:
        return (
            len(self.faces) in (10, 100)
            and list(map(parse_numeric_face, self.column_cells[column])) in _TENS_SEQUENCES
        )

    def _is_named_roll_column(self, column: int) -> bool:
        if self.roles[column] == "natural":
            return self.is_majority(column, self.is_die_face)
        has_counts = "count" in self.roles.values()
        return self.roles[column] in ("roll", "result") and self.has_only_faces(column) and not has_counts


_CONTEXT_ROLES = ("sides", "die", "dice count", "set", "modifier", "advantage", "purpose", "notes")
_COUNT_ROLES = ("count", "shots", "hits")


class RollColumn(NamedTuple):
    """The indices of the columns that hold one series of rolls."""

    face_column: int
    count_column: int | None = None
    # The column whose heading names the die, if the sheet has a column for each.
    name_column: int | None = None


class RollColumns(NamedTuple):
    """The layout of a sheet that has its rolls in columns."""

    # The index of the header row in the sample, or None.
    header_index: int | None
    headings: Sequence[str]
    rolls: Sequence[RollColumn]
    # The role of each column that holds context for a row's roll.
    context: dict[int, str]
    # "natural" or "totals", if the headings tell whether the rolls include their modifiers.
    roll_kind: str
    # The numeric columns that have no known role.
    unused_columns: Sequence[int] = ()


def find_roll_columns(sheet: Sheet, die: TestedDie | None, hints: LogHints) -> RollColumns | None:
    """Return the layout of `sheet`, inferred from headings and contents, or None if it has no columns.

    `die` is the requested die, if any. `hints` take precedence over inferred roles.
    """
    sample = sheet.sample
    nonempty_cells = [[text for text in cells if text] for cells in sample]
    header_index = _find_header(nonempty_cells, die)
    if (
        header_index is None
        and sheet.width == 2
        and nonempty_cells[0] == sample[0][1:]
        and infer_role(sample[0][1])
    ):
        # pandas and R leave the heading of their row index empty.
        header_index = 0
    body = [
        cells
        for cells in sample[0 if header_index is None else header_index + 1 :]
        if is_roll_row(cells, die) and not is_summary_row(cells)
    ]
    if not body:
        return None
    headings = sample[header_index] if header_index is not None else [""] * sheet.width
    if header_index and len(nonempty_cells[header_index - 1]) > 1:
        # In a two-row header, an empty cell of the lower row takes the heading above it.
        headings = [lower or upper for lower, upper in zip(headings, sample[header_index - 1], strict=True)]
    finder = _RollColumnFinder(headings, body, die, hints)
    if header_index is None and finder.is_plain_list():
        return None
    rolls = finder.select_roll_columns()
    if not rolls:
        return None
    used_columns = {column for roll_column in rolls for column in roll_column}
    context = {
        column: role
        for column, role in finder.roles.items()
        if role in _CONTEXT_ROLES and column not in used_columns
    }
    context |= dict.fromkeys(resolve_columns([hints.group_by], headings), "by")
    unused_columns = [
        column
        for column in finder.find_candidate_columns()
        if column not in used_columns and column not in context
    ]
    return RollColumns(
        header_index, headings, rolls, context, finder.infer_roll_kind(rolls[0].face_column), unused_columns
    )


def _find_header(rows: Sequence[Sequence[str]], die: TestedDie | None) -> int | None:
    """Return the index of the last row above the rolls that names a roll column or is as wide as they are."""
    start = next(
        (index for index, cells in enumerate(rows) if is_roll_row(cells, die) and len(cells) > 1), None
    )
    is_single_column = start is None
    if start is None:
        start = next((index for index, cells in enumerate(rows) if is_roll_row(cells, die)), 0)
    preceding_rows = [
        index
        for index in reversed(range(start))
        if len(rows[index]) > 1 or (is_single_column and rows[index])
    ]
    named_rows = [
        index for index in preceding_rows if any(infer_role(text) in ROLL_ROLES for text in rows[index])
    ]
    wide_rows = [
        index for index in preceding_rows if len(rows[index]) > 1 and len(rows[index]) >= len(rows[start])
    ]
    # A first row such as `d6,unknown` is a roll with a missing value, not a header.
    headers = [index for index in wide_rows if not get_log_words("unknown").intersection(rows[index])]
    # In a two-row header, the row with more cells names the columns.
    return max(named_rows[:1] + headers[:1], key=lambda index: len(rows[index]), default=None)


class _RollColumnFinder(LoggedRollTable):
    def find_candidate_columns(self) -> list[int]:
        """Return the numeric columns whose heading implies no role, or does so by only one of its words."""
        label_columns = [
            column
            for column in self.find_numeric_columns("label")
            if " " in self.headings[column]
            and not get_exact_role(self.headings[column])
            and self.has_only_faces(column)
        ]
        return sorted(
            column
            for column in self.find_numeric_columns("") + label_columns
            if not self.is_row_index(column)
        )

    def is_plain_list(self) -> bool:
        """Return whether a sheet without a header holds only rolls, one or more in each row."""
        nonempty_columns = [column for column, cells in enumerate(self.column_cells) if cells]
        numeric_columns = self.find_numeric_columns(*self.roles.values())
        if (
            self.selected_columns
            or len(numeric_columns) < len(nonempty_columns)
            or len(self.roles) < len(self.headings)
        ):
            return False
        return self.row_count == 1 or (
            len(nonempty_columns) != 2
            and not any(
                self.is_consecutive(column) or self.is_row_index(column) for column in nonempty_columns[:-1]
            )
        )

    def select_roll_columns(self) -> list[RollColumn]:
        """Return the face and count columns of each series of rolls. Raise `Refusal` if they are unclear."""
        count_columns = [
            column
            for column, role in self.roles.items()
            if role in _COUNT_ROLES and self.column_cells[column]
        ]
        count_columns = [
            column for column in count_columns if self.roles[column] == "count" or self.is_frequency_table()
        ]
        integer_columns = [
            column
            for column in count_columns
            if self.is_majority(column, str.isdigit) and not self.is_row_numbering(column)
        ]
        count_columns = integer_columns or [
            column for column in count_columns if self.roles[column] == "count" and self.is_frequency_table()
        ]
        if not count_columns and not self.selected_columns:
            self._check_count_ambiguity()
        face_columns = [
            column for column in self.selected_columns if column not in count_columns
        ] or self._select_face_columns(count_columns)
        if (
            len(face_columns) == 1
            and self.is_face_list(face_columns[0])
            and self.is_frequency_table()
            and (len(count_columns) > 1 or not count_columns)
        ):
            count_columns = sorted(
                {*count_columns, *self.find_numeric_columns("", "dice", "roller")} - {*face_columns}
            ) or [column for column in self.find_numeric_columns(*ROLL_ROLES) if column not in face_columns]
            frequency_columns = [
                column for column in count_columns if column in self.selected_columns
            ] or count_columns
            if frequency_columns:
                self._check_frequency_ambiguity(face_columns[0], frequency_columns)
                return [RollColumn(face_columns[0], column, column) for column in frequency_columns]
        count_columns = [
            column for column in count_columns if column in self.selected_columns
        ] or count_columns
        if len(count_columns) > 1:
            raise build_column_error("counts", count_columns, self.headings)
        count_column = count_columns[0] if count_columns else None
        if count_column is None and len(face_columns) == 1:
            self._reject_proportions(face_columns[0])
        return [RollColumn(column, count_column, column) for column in face_columns]

    def infer_roll_kind(self, face_column: int) -> str:
        """Return "natural" or "totals" if the headings tell what `face_column` holds, or else ""."""
        role = self.roles.get(face_column)
        if role == "total":
            return "totals"
        return "natural" if role in ("natural", "dice") or self.find_numeric_columns("total") else ""

    def _check_frequency_ambiguity(self, face_column: int, count_columns: Sequence[int]) -> None:
        """Raise if `face_column` could be row numbers, and one of `count_columns` the rolls."""
        if (
            self.selected_columns
            or self.is_certain_face_column(face_column)
            or "count" in self.roles.values()
        ):
            return
        total_columns = self.find_numeric_columns("total") if self.headings[face_column] in ("", "#") else []
        if roll_columns := [
            column for column in count_columns if self.has_only_faces(column) or column in total_columns
        ]:
            raise AmbiguousLogError(
                f"Does {format_column_name(face_column, self.headings)} list the faces, or number the rows?",
                [
                    build_column_choice("{} holds the rolls", "column", roll_columns[0], self.headings),
                    build_column_choice("{} lists the faces", "column", face_column, self.headings),
                ],
            )

    def _reject_proportions(self, face_column: int) -> None:
        """Raise `Refusal` if `face_column` lists each face once, with a proportion but no count."""
        faces = self.column_cells[face_column]
        is_face_list = len(faces) > 3 and (self.is_face_list(face_column) or self.is_row_index(face_column))
        if len(set(faces)) < len(faces):
            return
        for column in self.roles:
            if (
                column != face_column
                and self.has_proportions(column)
                and (is_face_list or self.is_normalized(column))
            ):
                raise Refusal(
                    f"The numbers under {format_column_name(column, self.headings)} are shares, "
                    f"which don't say "
                    "how many rolls there were. Give how often each face came up, under the heading `count`."
                )

    def _check_count_ambiguity(self) -> None:
        """Raise if an unnamed numeric column beside ascending faces could be either counts or rolls."""
        numeric_columns = self.find_numeric_columns(*self.roles.values())
        other_columns = [column for column in self.find_numeric_columns("") if column != numeric_columns[0]]
        if (
            not other_columns
            or self.roles[numeric_columns[0]] == "label"
            or self.is_frequency_table()
            or not self.has_ascending_faces(numeric_columns[0])
        ):
            return
        roll_column = other_columns[0] if self.is_consecutive(numeric_columns[0]) else numeric_columns[0]
        raise AmbiguousLogError(
            f"Does {format_column_name(other_columns[0], self.headings)} say how often each face came up?",
            [
                build_column_choice("{} holds counts", "weight", other_columns[0], self.headings),
                build_column_choice("{} holds the rolls", "column", roll_column, self.headings),
            ],
        )

    def _select_face_columns(self, count_columns: Sequence[int]) -> list[int]:
        """Return the columns of rolls, preferring natural rolls, then unqualified rolls, then totals."""
        first_columns = self.find_numeric_columns(*self.roles.values())[:1]
        is_frequency_table = self.is_frequency_table() or (
            count_columns
            and first_columns
            and self.has_ascending_faces(first_columns[0])
            and not self.find_numeric_columns(*ROLL_ROLES)
        )
        if first_columns and is_frequency_table and first_columns[0] not in count_columns:
            return first_columns
        total_columns = self.find_numeric_columns("total")
        if self.die and "1" not in self.faces:
            # The die is a sum, such as 2d6, so the single dice beside its total are not its rolls.
            matching_columns = [
                column
                for column in total_columns
                if self.has_only_faces(column) and self.find_numeric_columns("", "dice")
            ]
            if matching_columns and not all(
                map(self.has_only_faces, self.find_numeric_columns("", "dice", "natural"))
            ):
                return matching_columns[:1]
        if dice_columns := self.find_numeric_columns("dice"):
            return dice_columns
        # A natural-roll column excludes the totals beside it, even if all its values are missing.
        natural_columns = self.find_numeric_columns("natural") or [
            column for column, role in self.roles.items() if role == "natural"
        ]
        candidates = self.find_numeric_columns("", "roll", "result")
        index_columns = [column for column in candidates if self.is_row_index(column) and not count_columns]
        if len(index_columns) == len(candidates) and not total_columns:
            index_columns = []
        candidates = [
            column
            for column in candidates
            if column not in index_columns and not self.is_row_numbering(column)
        ]
        named_columns = natural_columns or [column for column in candidates if self.roles[column]]
        if len(named_columns) > 1:
            named_columns = [
                column for column in named_columns if not self.is_consecutive(column)
            ] or named_columns
        if len(named_columns) > 1 and (
            natural_columns or len({self.headings[column] for column in named_columns}) > 1
        ):
            if not natural_columns:
                raise build_column_error("rolls", named_columns, self.headings)
            return named_columns
        unnamed_columns = [column for column in candidates if not self.roles[column]]
        unnamed_columns = [
            column for column in unnamed_columns if not self.die or self.is_majority(column, self.is_die_face)
        ] or ([] if total_columns else unnamed_columns)
        if not named_columns and len(unnamed_columns) > 1 and not any(self.headings):
            raise build_column_error("rolls", unnamed_columns, self.headings)
        return (
            named_columns
            or unnamed_columns
            or total_columns[:1]
            or [column for column in count_columns if self.headings[column] == "n"]
        )
