"""Parsing of a roll log into its dice and the frequency of each face."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from oddsmith.engine.fairness.loaded_die import MAX_DICE, MAX_ROLLS
from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Ints
from oddsmith.queries.importers.roll_logs.faces import (
    COMMON_SIDES,
    LoggedFormula,
    TestedDie,
    find_formula,
    has_percent_label,
    parse_die_size,
    parse_itemized_rolls,
    parse_numeric_face,
)
from oddsmith.queries.importers.roll_logs.hints import (
    AmbiguousLogError,
    LogChoice,
    LogHints,
    build_column_choice,
    format_column_name,
    resolve_columns,
)
from oddsmith.queries.importers.roll_logs.roll_columns import RollColumn, RollColumns, find_roll_columns
from oddsmith.queries.importers.roll_logs.roll_shapes import is_itemized, is_roll_row, transpose_face_columns
from oddsmith.queries.importers.roll_logs.sheets import Sheet, is_comment, normalize_cell
from oddsmith.queries.importers.roll_logs.shot_log import parse_count_cell
from oddsmith.queries.importers.roll_logs.skipped import SkippedRows, get_typo_limit
from oddsmith.queries.importers.roll_logs.tens_die import detect_tens_die
from oddsmith.queries.importers.roll_logs.words import (
    compile_advantage_pattern,
    contains_log_word,
    get_log_words,
    infer_role,
    is_summary_row,
    split_log_words,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    join_footer,
    join_with_limit,
    truncate_text,
)

_NO_ROLL_REASON = "no roll there"


class RollCell(NamedTuple):
    """A roll that appears identically in one or more rows of a sheet."""

    row_numbers: Sequence[int]
    face: str
    count_text: str = "1"
    # The (role, text) pair of each context cell, and of the "title" above the roll.
    context: Sequence[tuple[str, str]] = ()
    # The heading of its column, as it was written.
    heading: str = ""


def iter_column_cells(sheet: Sheet, columns: RollColumns, skipped: SkippedRows) -> Iterator[RollCell]:
    """Yield the rolls in the `columns` of `sheet`, merging identical rows. Add other rows to `skipped`."""
    header_row, header_cells = (
        sheet.leading_rows[columns.header_index] if columns.header_index is not None else (0, ())
    )
    face_columns = [column.face_column for column in columns.rolls]
    get_first_face = itemgetter(face_columns[0])
    getters = [
        (itemgetter(*_get_column_indices(column), *columns.context), column) for column in columns.rolls
    ]
    check_limit(len(getters), MAX_DICE, "dice in a log")
    last_column = max(
        column_index
        for column in columns.rolls
        for column_index in (*_get_column_indices(column), *columns.context)
    )
    is_non_numeric = cache(lambda cell: parse_numeric_face(normalize_cell(cell)) is None)
    summary_words = get_log_words("summary")
    note_columns = [column_index for column_index, role in columns.context.items() if role == "notes"]
    find_advantage = compile_advantage_pattern().search
    max_row_count = 2 * MAX_ROLLS // len(getters)
    title = ""
    rows_by_value: dict[tuple[str, RollColumn, object], list[int]] = defaultdict(list)
    for index, (row_number, raw_cells) in enumerate(sheet.iter_rows()):
        if index > max_row_count:
            check_limit(index * len(getters), 2 * MAX_ROLLS, "cells of rolls")
        cells = raw_cells if len(raw_cells) > last_column else [*raw_cells, *[""] * last_column]
        if row_number == header_row:
            continue
        is_suspect = (
            is_non_numeric(get_first_face(cells)) or str(cells[0]).lower().strip(" :") in summary_words
        )
        if row_number < header_row or is_comment(cells) or (is_suspect and _is_non_roll_row(cells, columns)):
            texts = [text for text in map(normalize_cell, raw_cells[: sheet.width]) if text]
            if len(texts) == 1 and find_formula(texts[0]):
                title = texts[0]
            if not is_comment(cells):
                skipped.add(sheet, [row_number], _NO_ROLL_REASON)
            continue
        for column_index in note_columns:
            # Reduce each note to its advantage keyword, since unique notes would prevent rows from being
            # merged.
            if cells[column_index] != "":
                match = find_advantage(str(cells[column_index]))
                cells = list(cells)
                cells[column_index] = match[0] if match else ""
        for getter, column in getters:
            rows_by_value[title, column, getter(cells)].append(row_number)
    for (title, column, cell_values), row_numbers in rows_by_value.items():
        face, *texts = map(normalize_cell, cell_values if isinstance(cell_values, tuple) else [cell_values])
        count_text = texts.pop(0) if column.count_column is not None else "1"
        # If each die has its own column, the columns may differ in length.
        if face or len(set(face_columns)) == 1:
            context = [("title", title), *zip(columns.context.values(), texts, strict=True)]
            yield RollCell(
                row_numbers,
                face,
                count_text or "0",
                context,
                _get_heading(header_cells, column, columns.headings[column.name_column or 0]),
            )


def _get_column_indices(roll_column: RollColumn) -> list[int]:
    return (
        [roll_column.face_column]
        if roll_column.count_column is None
        else [roll_column.face_column, roll_column.count_column]
    )


def _get_heading(header: Sequence[object], roll_column: RollColumn, fallback: str) -> str:
    column_index = roll_column.name_column
    heading = (
        str(header[column_index]).strip() if column_index is not None and column_index < len(header) else ""
    )
    return " ".join(heading.split()) or fallback or f"column {(column_index or 0) + 1}"


def _is_non_roll_row(cells: Sequence[object], columns: RollColumns) -> bool:
    """Return whether `cells` are a summary row, a repeated header or only the name of a die."""
    face_column = columns.rolls[0].face_column
    first_text, face = normalize_cell(cells[0]), normalize_cell(cells[face_column])
    if first_text.rstrip(":") in get_log_words("summary") or (face and face == columns.headings[face_column]):
        return True
    if "---" in face or not face or not face_column:
        texts = [normalize_cell(cell) for cell in cells[: len(columns.headings)]]
        return is_summary_row(texts) or (
            bool(find_formula(first_text)) and 0 not in columns.context and not any(texts[1:])
        )
    return False


def iter_itemized_cells(sheet: Sheet, skipped: SkippedRows) -> Iterator[RollCell]:
    """Yield the rolls of `sheet`, whose rows are like `2d6 (3, 4)`. Add other rows to `skipped`."""
    rows_by_value: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row_number, cells in sheet.iter_rows():
        if is_comment(cells):
            continue
        rolls = parse_itemized_rolls([normalize_cell(cell) for cell in cells])
        if not rolls:
            skipped.add(sheet, [row_number], _NO_ROLL_REASON)
        for roll in rolls:
            rows_by_value[roll].append(row_number)
    for (die, face), row_numbers in rows_by_value.items():
        yield RollCell(row_numbers, face, context=[("die", die)])


def iter_list_cells(sheet: Sheet, die: TestedDie | None, skipped: SkippedRows) -> Iterator[RollCell]:
    """Yield the rolls of `sheet`, which holds only titles and faces of `die`. Add other rows to `skipped`."""
    is_roll = cache(lambda cell: is_roll_row([normalize_cell(cell)], die))
    title = ""
    cell_count = 0
    rows_by_value: dict[tuple[str, object], list[int]] = defaultdict(list)
    for row_number, cells in sheet.iter_rows():
        if not is_roll(cells[0]):
            texts = [normalize_cell(cell) for cell in cells]
            line = " ".join(texts).strip()
            names_die = find_formula(line) is not None
            title = line if names_die else title
            if is_comment(cells):
                continue
            is_title = (names_die or not cell_count) and not any(map(is_roll, cells))
            if is_title or is_summary_row(texts):
                skipped.add(sheet, [row_number], _NO_ROLL_REASON)
                continue
        cell_count += len(cells)
        check_limit(cell_count, 2 * MAX_ROLLS, "cells of rolls")
        for cell in cells:
            rows_by_value[title, cell].append(row_number)
    for (title, cell), row_numbers in rows_by_value.items():
        text = normalize_cell(cell)
        if text and not find_formula(text):
            yield RollCell(row_numbers, text, context=[("title", title)])


_KEEP_OR_DROP = re.compile(r"[0-9](?:k|d[hl])|adv|dis", re.IGNORECASE)

# Resolves text from a log to a die, if it is dice notation or a name in the requester's catalog.
DieFinder = Callable[[str], TestedDie | None]


class LoggedRoll(NamedTuple):
    """A `RollCell` resolved to a die, a face and a modifier."""

    sheet: Sheet
    cell: RollCell
    name: str
    die: TestedDie
    face: str
    count_per_row: int
    bonus: int

    @property
    def roll_count(self) -> int:
        """The number of rolls that the rows of `cell` stand for."""
        return self.count_per_row * len(self.cell.row_numbers)


class RollInterpreter:
    """A resolver of each `RollCell` to the die that was rolled."""

    def __init__(
        self, requested_die: TestedDie | None, find_die: DieFinder, hints: LogHints, skipped: SkippedRows
    ) -> None:
        self._requested_die = requested_die
        self._find_die = find_die
        self._hints = hints
        self._skipped = skipped
        # Up to three dice in the log other than the requested one.
        self.other_dice: dict[str, None] = {}
        # The rolls for which neither the log nor the requester names a die.
        self.unattributed_faces: list[int] = []

    def resolve_cell(
        self, sheet: Sheet, cell: RollCell, has_multiple_columns: bool, group_by_sheet: bool
    ) -> LoggedRoll | None:
        """Return the roll in `cell` of `sheet`, or record it as skipped and return None.

        The roll's name includes its column's heading if `has_multiple_columns`, and its sheet's name if
        `group_by_sheet`.
        """
        context = dict(cell.context)
        declared_die = self._find_declared_die(sheet, cell, context)
        if declared_die is None:
            return None
        formula, label = declared_die
        die = self._resolve_die(formula)
        if die is None:
            self._skip_other_die(sheet, cell, formula)
            return None
        if self._skip_if_excluded(sheet, cell, die, formula):
            return None
        face, count = die.parse_face(cell.face), parse_count_cell(cell.count_text)
        if face is None or (face not in die.faces and parse_numeric_face(face) is None):
            message = die.format_invalid_face(cell.face)
            self._skipped.add_unknown(
                sheet, cell.row_numbers, cell.face, message, 1 if count is None else count
            )
            return None
        if count is None:
            message = f"{format_inline_code(cell.count_text, 30)} is not a whole number of rolls."
            if not self._skipped.is_missing_value(cell.count_text):
                # The row may hold all the rolls of its face, so skipping it would bias the counts.
                raise sheet.build_row_error(cell.row_numbers[0], message)
            self._skipped.add_unknown(sheet, cell.row_numbers, cell.count_text, message)
            return None
        bonus = formula.bonus if formula and not self._is_requested(formula) else 0
        for text in (text for role, text in cell.context if role == "modifier"):
            modifier = "0" if text in get_log_words("plain") else parse_numeric_face(text)
            if (
                modifier is None
                and self._hints.roll_kind != "natural"
                and infer_role(cell.heading.lower()) != "natural"
            ):
                self._skipped.add_unknown(
                    sheet, cell.row_numbers, text, f"{format_inline_code(text, 30)} is not a modifier."
                )
                return None
            # A formula's own bonus is the same modifier, written twice.
            bonus += 0 if formula and formula.bonus else int(modifier or 0)
        labels = [sheet.name if group_by_sheet else "", context.get("by", ""), context.get("set", ""), label]
        name = " ".join(filter(None, [*labels, cell.heading if has_multiple_columns else ""]))
        return LoggedRoll(sheet, cell, name, die, face, count, bonus)

    def _find_declared_die(
        self, sheet: Sheet, cell: RollCell, context: dict[str, str]
    ) -> tuple[LoggedFormula | None, str] | None:
        """Return the formula and the die label that the log gives for `cell`, or None to skip the cell."""
        texts = [text for role, text in cell.context if role in ("die", "sides")]
        if texts and all(not text or text in get_log_words("unknown") for text in texts):
            self._skipped.add(sheet, cell.row_numbers, "the die is unknown")
            return None
        sides = parse_numeric_face(context.get("sides", ""))
        formula = next(filter(None, map(find_formula, texts)), LoggedFormula(f"d{sides}") if sides else None)
        label = context.get("die", "")
        if formula is None and label and self._find_die(label):
            return LoggedFormula(label), ""
        if formula is None and (formula := parse_die_size(label)):
            label = ""
        dice_count = parse_numeric_face(context.get("dice count", "1")) or "1"
        if formula and formula.dice.startswith("d") and dice_count != "1":
            formula = LoggedFormula(dice_count + formula.dice, formula.bonus)
        if find_formula(label) and _is_only_notation(label):
            label = ""
        label_texts = [cell.heading.lower()]
        if not self._hints.anyway:
            label_texts += [context.get("purpose", ""), context.get("title", ""), sheet.name.lower()]
        return formula or next(filter(None, map(find_formula, label_texts)), None), label

    def _is_requested(self, formula: LoggedFormula) -> bool:
        return self._requested_die is not None and find_formula(self._requested_die.name.lower()) == formula

    def _resolve_die(self, formula: LoggedFormula | None) -> TestedDie | None:
        """Return the die to test a roll of `formula` against, or None if that die is not under test."""
        requested_die = self._requested_die
        if formula is None or self._is_requested(formula):
            return requested_die
        if requested_die is None:
            return self._find_die(formula.dice)
        is_requested = (
            self._is_requested(LoggedFormula(formula.dice)) or formula.dice == requested_die.name.lower()
        )
        return requested_die if is_requested else None

    def _skip_other_die(self, sheet: Sheet, cell: RollCell, formula: LoggedFormula | None) -> None:
        if formula:
            self._skipped.add(sheet, cell.row_numbers, "other dice", formula.dice)
            if self._requested_die and len(self.other_dice) < 3 and self._find_die(formula.dice):
                self.other_dice[formula.dice] = None
        else:
            self._skipped.add(sheet, cell.row_numbers, "the die is unknown")
            if face := parse_numeric_face(cell.face):
                self.unattributed_faces.append(int(face))

    def _skip_if_excluded(
        self, sheet: Sheet, cell: RollCell, die: TestedDie, formula: LoggedFormula | None
    ) -> bool:
        """Skip `cell` and return True if it has advantage or disadvantage, or its purpose rules out a d20."""
        for role, text in cell.context:
            advantage_match = role in ("notes", "purpose") and compile_advantage_pattern().search(text)
            is_marked = advantage_match or (role == "advantage" and text not in get_log_words("plain"))
            if is_marked and not _KEEP_OR_DROP.search(die.name):
                self._skipped.add(
                    sheet, cell.row_numbers, "not plain rolls, with advantage or the like", text
                )
                return True
            if role == "advantage" and not formula and _KEEP_OR_DROP.search(die.name):
                raise Refusal(
                    f"I can't tell which rows are rolls of {format_inline_code(die.name)}. "
                    f"Name the plain die to test the "
                    "plain rolls, or if every row is such a roll, `ignore=` the column about advantage."
                )
            if (
                role == "purpose"
                and not formula
                and len(die.faces) == 20
                and contains_log_word(text, "not a d20")
            ):
                self._skipped.add(sheet, cell.row_numbers, "other dice", text)
                return True
        return False


def _is_only_notation(text: str) -> bool:
    """Return whether `text` is notation, such as `1d20 + 5 [fire]`, rather than a label like `red d20`."""
    return any(sign in text for sign in "+-[/") or len(split_log_words(text)) == 1


class CountedDie(NamedTuple):
    """A die from a log, with its display name and the observed frequency of each face."""

    name: str
    die: TestedDie
    counts: Ints


class RollLog(NamedTuple):
    """A parsed roll log, with notes on skipped rows and alternative interpretations."""

    dice: Sequence[CountedDie]
    # Which columns were used, and how they were interpreted.
    description: str = ""
    notes: Sequence[str] = ()
    choices: Sequence[LogChoice] = ()


def parse_roll_log(
    sheets: Sequence[Sheet], requested_die: TestedDie | None, find_die: DieFinder, hints: LogHints
) -> RollLog | None:
    """Count the rolls of `requested_die` in `sheets`, or of every die that they name if it is None.

    `find_die` resolves those names. Return None if the sheets hold no rolls.
    """
    parser = _RollLogParser(requested_die, find_die, hints)
    layouts = {
        sheet: None if is_itemized(sheet) else find_roll_columns(sheet, requested_die, hints)
        for sheet in (transpose_face_columns(sheet, requested_die) for sheet in sheets)
    }
    named_sheets = {sheet for sheet, columns in layouts.items() if columns and _has_roll_heading(columns)}
    for sheet, columns in layouts.items():
        # If another sheet has a named roll column, a table without one is a summary.
        is_summary = named_sheets and sheet not in named_sheets and sheet.width > 1
        if is_summary or not any(is_roll_row(cells, requested_die) for cells in sheet.sample):
            parser.skipped.add_sheet(sheet)
        else:
            parser.parse_sheet(sheet, columns)
    return parser.build_log()


def _has_roll_heading(columns: RollColumns) -> bool:
    return infer_role(columns.headings[columns.rolls[0].face_column]) in ("natural", "roll", "result")


class _RollLogParser:
    def __init__(self, requested_die: TestedDie | None, find_die: DieFinder, hints: LogHints) -> None:
        self._requested_die = requested_die
        self._hints = hints
        self.skipped = SkippedRows(hints)
        self._counted_dice: dict[tuple[str, str], CountedDie] = {}
        self._descriptions: dict[str, None] = {}
        self._choices: dict[LogChoice, None] = {}
        self._interpreter = RollInterpreter(requested_die, find_die, hints, self.skipped)
        self._unused_columns: dict[str, None] = {}
        # Keyed by the die's label, its notation, and whether it is written `d%`.
        self._rolls: dict[tuple[str, str, bool], list[LoggedRoll]] = defaultdict(list)
        self._logged_count = self._valid_count = 0

    def parse_sheet(self, sheet: Sheet, columns: RollColumns | None) -> None:
        """Accumulate the rolls of `sheet`. `columns` is its layout, or None if it is not in columns."""
        cells: Iterable[RollCell]
        if columns:
            cells = iter_column_cells(sheet, columns, self.skipped)
        elif is_itemized(sheet):
            cells = iter_itemized_cells(sheet, self.skipped)
        else:
            cells = iter_list_cells(sheet, self._requested_die, self.skipped)
        group_by_sheet = self._hints.group_by.lower() == "sheet"
        if self._hints.group_by and not group_by_sheet and not (columns and "by" in columns.context.values()):
            raise Refusal(
                f"That log has no column {format_inline_code(self._hints.group_by)}.", self._hints.group_by
            )
        has_multiple_columns = columns is not None and len(columns.rolls) > 1
        rolls = [
            roll
            for cell in cells
            if (roll := self._interpreter.resolve_cell(sheet, cell, has_multiple_columns, group_by_sheet))
        ]
        are_totals = self._are_totals(rolls, columns)
        for roll in rolls:
            labels = [roll.cell.heading, sheet.name, *(text for _, text in roll.cell.context)]
            key = roll.name, roll.die.name, has_percent_label(" ".join([roll.die.name, *labels]))
            self._rolls[key].append(roll._replace(face=_subtract_bonus(roll)) if are_totals else roll)
        self._logged_count += sum(roll.roll_count for roll in rolls)
        check_limit(self._logged_count, MAX_ROLLS, "rolls")
        if columns:
            self._record_layout(columns, are_totals and any(roll.bonus for roll in rolls))

    def build_log(self) -> RollLog | None:
        """Return the log of all parsed sheets, or None if they hold no rolls."""
        for (_, _, is_percentile), rolls in self._rolls.items():
            self._count_die_rolls(rolls, is_percentile=is_percentile)
        dice = [counted_die for counted_die in self._counted_dice.values() if counted_die.counts.any()]
        unattributed_faces = self._interpreter.unattributed_faces
        if unattributed_faces and not dice:
            sides = next(
                (sides for sides in COMMON_SIDES if sides >= max(unattributed_faces)), max(unattributed_faces)
            )
            raise AmbiguousLogError(
                "If those are a die's rolls, name the die first, as in `fair d20`. "
                "A log of shots needs a chance and a result in each row.",
                [LogChoice(f"Rolls of a d{sides}", die=f"d{sides}")] if min(unattributed_faces) > 0 else [],
            )
        self.skipped.check_typo_limit(self._valid_count)
        other_choices = [
            LogChoice(f"Test the {name}", die=name) for name in list(self._interpreter.other_dice)[:3]
        ]
        notes = self.skipped.format_notes()
        if not dice and self._requested_die:
            raise AmbiguousLogError(
                " ".join([f"I found no rolls of {format_inline_code(self._requested_die.name)}.", *notes]),
                other_choices,
            )
        if self._unused_columns:
            notes.append(f"Not read as rolls: {join_with_limit(4, list(self._unused_columns))}.")
        description = join_footer(*list(self._descriptions)[:2])
        return RollLog(dice, description, notes, [*self._choices, *other_choices][:4]) if dice else None

    def _are_totals(self, rolls: Sequence[LoggedRoll], columns: RollColumns | None) -> bool:
        """Return whether `rolls` include their modifiers. Raise `AmbiguousLogError` if that is unclear."""
        if self._hints.roll_kind or not rolls or columns is None:
            return self._hints.roll_kind == "totals"
        natural_choice = LogChoice("They are natural rolls", "rolls", "natural")
        name = format_column_name(columns.rolls[0].face_column, columns.headings)
        if columns.roll_kind == "totals":
            modifier_roles = {"modifier", "die"} & set(columns.context.values())
            selected_columns = resolve_columns(self._hints.columns, columns.headings)
            if not modifier_roles and not selected_columns and rolls[0].die.faces[0] == "1":
                raise AmbiguousLogError(
                    f"{name} may include modifiers, and I need the rolls without them.", [natural_choice]
                )
        if columns.roll_kind or not any(roll.bonus for roll in rolls):
            return columns.roll_kind == "totals"
        invalid_natural_count = sum(roll.roll_count for roll in rolls if roll.face not in roll.die.faces)
        invalid_total_count = sum(
            roll.roll_count for roll in rolls if _subtract_bonus(roll) not in roll.die.faces
        )
        if (
            invalid_natural_count
            == invalid_total_count
            <= get_typo_limit(sum(roll.roll_count for roll in rolls))
        ):
            totals_choice = LogChoice("They include the modifier", "rolls", "totals")
            raise AmbiguousLogError(
                f"Do the numbers under {name} include the modifier?", [natural_choice, totals_choice]
            )
        return invalid_total_count < invalid_natural_count

    def _count_die_rolls(self, rolls: Sequence[LoggedRoll], *, is_percentile: bool) -> None:
        """Count the `rolls` of one die, and skip its typos. `is_percentile` if it is labelled `d%`."""
        die = rolls[0].die
        counts: Counter[str] = Counter()
        for roll in rolls:
            counts[roll.face] += roll.roll_count
        faces = {face: face for face in die.faces}
        if not self._hints.anyway and (
            tens_die := detect_tens_die(die, counts, has_percent_label=is_percentile)
        ):
            die = tens_die
            faces = {text: face for text in counts if (face := die.parse_face(text)) and face in die.faces}
        elif len(faces) in (10, 100) and die.faces[-1] in ("10", "100") and die.faces[-1] not in counts:
            # A d10 is printed with 0 for 10, and a d100 with 00.
            faces.setdefault("0", die.faces[-1])
        invalid_count = sum(count for face, count in counts.items() if face not in faces)
        # Other dice's rolls do not make this die's typos harmless, unless there is only one typo.
        has_many_typos = invalid_count > max(get_typo_limit(counts.total() - invalid_count), 1)
        for roll in rolls:
            if roll.face in faces:
                self._count_roll(roll._replace(die=die), faces[roll.face])
            elif roll.roll_count:
                message = die.format_invalid_face(roll.face)
                if has_many_typos and not self.skipped.is_missing_value(roll.cell.face):
                    excess_message = (
                        f"{invalid_count:,} of its {counts.total():,} rolls are invalid, too many to skip."
                    )
                    raise roll.sheet.build_row_error(roll.cell.row_numbers[0], f"{message} {excess_message}")
                self.skipped.add_unknown(
                    roll.sheet, roll.cell.row_numbers, roll.cell.face, message, roll.count_per_row
                )

    def _count_roll(self, roll: LoggedRoll, face: str) -> None:
        die, count = roll.die, roll.roll_count
        self._valid_count += count
        key = roll.name, die.name
        if key not in self._counted_dice:
            check_limit(len(self._counted_dice) + 1, MAX_DICE, "dice in a log")
            shows_die = self._requested_die is not None or find_formula(roll.name.lower())
            name = roll.name if roll.name and shows_die else f"{roll.name} {die.name}".strip()
            self._counted_dice[key] = CountedDie(
                truncate_text(name, 40), die, np.zeros(len(die.faces), dtype=np.int64)
            )
        self._counted_dice[key].counts[die.faces.index(face)] += count

    def _record_layout(self, columns: RollColumns, subtracts_modifiers: bool) -> None:
        headings = columns.headings
        face_names = dict.fromkeys(
            format_column_name(column.face_column, headings) for column in columns.rolls
        )
        count_names = [
            format_column_name(column.count_column, headings)
            for column in columns.rolls
            if column.count_column is not None
        ]
        parts = [f"rolls from {join_with_limit(4, list(face_names))}"]
        if subtracts_modifiers:
            parts.append("less their modifiers")
        if count_names:
            parts.append(f"counts from {join_with_limit(4, list(dict.fromkeys(count_names)))}")
        self._descriptions[", ".join(parts)] = None
        self._unused_columns |= dict.fromkeys(
            format_column_name(index, headings) for index in columns.unused_columns
        )
        for index, heading in enumerate(headings):
            if infer_role(heading) == "roller" and not self._hints.group_by:
                self._choices[build_column_choice("A verdict for each {}", "by", index, headings)] = None
            if columns.context.get(index) == "set":
                self._choices[build_column_choice("Every {} together", "ignore", index, headings)] = None


def _subtract_bonus(roll: LoggedRoll) -> str:
    # Logs write a natural 20 as `nat20` even among totals.
    if not roll.bonus or parse_numeric_face(roll.face) is None or roll.cell.face.startswith("nat"):
        return roll.face
    return str(int(roll.face) - roll.bonus)
