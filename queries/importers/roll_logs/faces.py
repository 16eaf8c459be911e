"""Parsing of dice and their faces as they are written in logs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.fairness.loaded_die import MAX_ROLLS, detect_smaller_die
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.queries.importers.roll_logs.hints import AmbiguousLogError, LogChoice
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

COMMON_SIDES = (4, 6, 8, 10, 12, 20, 100)
_NUMBER = re.compile(r"(?:nat(?:ural)? ?)?([+-]?[0-9]{1,16}(?:[.,][0-9]{1,16})?(?:e\+?[0-9]{1,2})?)[!:]?")
_DICE = r"[0-9]{0,4}d(?:[0-9]{1,6}|%|f)(?:(?:k[hl]?|d[hl]|r[or]?|mi|ma|cs|x|!)[<>=]{0,2}[0-9]{0,4})*+"
_FORMULA = re.compile(rf"(?<![^\W_])({_DICE}(?: ?[+-] ?{_DICE})*+)((?: ?[+-] ?[0-9]{{1,6}})*+)s?(?![^\W_])")
_SIDES = re.compile(r"w?([0-9]{1,3})(?:[ -]?side[ds])?")
_PERCENTILE = re.compile(r"d%|d00(?![0-9])")
_TERM = re.compile(r"[+-][0-9]+")
# Matches `2d6 (3, 4)` and `d20: 17`. A separator may have split either into several cells.
_ITEMIZED_ROLL = re.compile(
    r"(?<!\w)([0-9]{0,4})(d[0-9]{1,6})(?:[kdp][hl]?[0-9]*)?"
    r"(?:[ ,]*[(\[]([0-9 ,*~]+)[)\]]|(?:: ?| ?= ?)([0-9]+)$)"
)
_FATE_SIGNS = {"+": "1", "-": "-1"}


class TestedDie(NamedTuple):
    """A die under test: its distinct faces and the expected probability of each."""

    name: str
    description: str
    # The distinct faces: numbers in ascending order, or symbols in the die's own order.
    faces: Sequence[str]
    probabilities: Floats
    # Maps text to a face in canonical form, or to None if it cannot be a face of any die.
    normalize_face: Callable[[str], str | None]

    @property
    def is_standard(self) -> bool:
        """Whether the faces are 1 to N, all equally likely."""
        is_uniform = bool(np.ptp(self.probabilities) < 1e-12)
        return self.faces[0] == "1" and self.faces[-1] == str(len(self.faces)) and is_uniform

    def get_face_values(self) -> Ints | None:
        """Return the faces as integers, or None if they are symbols."""
        if not all(face.removeprefix("-").isdecimal() for face in self.faces):
            return None
        return np.array([int(face) for face in self.faces], dtype=np.int64)

    def parse_face(self, text: str) -> str | None:
        """Return the canonical form of the face that `text` names, even if this die lacks it, or None."""
        if text in _FATE_SIGNS and list(self.faces) == ["-1", "0", "1"]:
            return _FATE_SIGNS[text]
        return self.normalize_face(text.lower())

    def format_invalid_face(self, text: str) -> str:
        """Return the error message for `text`, which is not a face of this die."""
        return (
            f"{format_inline_code(self.name)} can't show {format_inline_code(text, 30)}. "
            f"{self.describe_faces()}"
        )

    def describe_faces(self) -> str:
        """Return a sentence that lists the faces, abbreviated if there are more than 12."""
        faces = self.faces if len(self.faces) <= 12 else [*self.faces[:3], "…", self.faces[-1]]
        return f"Its faces are {format_inline_code(', '.join(faces), 200)}."


class LoggedFormula(NamedTuple):
    """A dice expression from a log. `1d20 + 5` has the `dice` `d20` and the `bonus` 5."""

    dice: str
    bonus: int = 0


def parse_numeric_face(text: str) -> str | None:
    """Return the integer in `text` in canonical form, or None. `7.0` and `nat 7` give `7`."""
    match = _NUMBER.fullmatch(text)
    value = float(match[1].replace(",", ".")) if match else None
    return str(int(value)) if value is not None and value.is_integer() else None


def find_formula(text: str) -> LoggedFormula | None:
    """Return the only dice expression in lower-case `text`, such as `my green d20`, or else None."""
    formulas = {
        LoggedFormula(
            _PERCENTILE.sub("d100", dice.replace(" ", "")),
            sum(map(int, _TERM.findall(bonus.replace(" ", "")))),
        )
        for dice, bonus in _FORMULA.findall(text)
    }
    if len(formulas) != 1:
        return None
    dice, bonus = formulas.pop()
    return LoggedFormula(re.sub(r"^1d", "d", dice), bonus)


def has_percent_label(text: str) -> bool:
    """Return whether `text` names a die as `d%` or `d00`."""
    return _PERCENTILE.search(text.lower()) is not None


def parse_die_size(text: str) -> LoggedFormula | None:
    """Return the common die whose size is `text` (`20`, `20-sided` or `w20`), or None."""
    match = _SIDES.fullmatch(text)
    return LoggedFormula(f"d{int(match[1])}") if match and int(match[1]) in COMMON_SIDES else None


def parse_itemized_rolls(cells: Sequence[str]) -> list[tuple[str, str]]:
    """Return the (die, face) pair of each roll in `cells`, a row such as `2d6 (3, 4)`."""
    return [
        (die, face)
        for count, die, faces, single_face in _ITEMIZED_ROLL.findall(", ".join(filter(None, cells)))
        if faces or count in ("", "1")
        for face in re.findall("[0-9]+", faces or single_face)
    ]


def count_faces(die: TestedDie, words: Iterable[str]) -> Ints:
    """Return the frequency of each face of `die` in `words`, each of which is a roll or `face=count`."""
    face_indices = {face: index for index, face in enumerate(die.faces)}
    counts = np.zeros(len(face_indices), dtype=np.int64)
    for word, repeat_count in Counter(words).items():
        text, equals, count_text = word.partition("=")
        count = Integer(0, MAX_ROLLS).parse(count_text, text) if equals else 1
        face = die.parse_face(text)
        if face in face_indices:
            counts[face_indices[face]] += repeat_count * count
        elif count or face is None:
            raise Refusal(die.format_invalid_face(text), text)
    return counts


def validate_face_counts(die: TestedDie, counts: Sequence[int]) -> Ints:
    """Return `counts` as an array, or raise `Refusal` unless it has one entry for each face of `die`."""
    if len(counts) != len(die.faces):
        raise Refusal(
            f"`counts` needs {len(die.faces):,} numbers for "
            f"{format_inline_code(die.name)}, one for each different face, "
            f"not {len(counts):,}. {die.describe_faces()}",
            "counts",
        )
    return np.array(counts)


def check_die_size(name: str, die: TestedDie, counts: Ints, *, is_only_die: bool) -> None:
    """Raise `AmbiguousLogError` if `counts` look like the rolls of a die that is smaller than `die`.

    `name` labels the rolls in the message. The smaller die is offered as a choice only if `is_only_die`.
    """
    sides = detect_smaller_die(counts, COMMON_SIDES) if die.is_standard else None
    if sides:
        choices = [LogChoice(f"Rolls of a d{sides}", die=f"d{sides}")] if is_only_die else []
        raise AmbiguousLogError(
            f"No roll of {format_inline_code(name)} is above {sides}, so they look like a d{sides}'s. "
            f"Name that die, or add `anyway` to test them as {format_inline_code(die.name)}.",
            [*choices, LogChoice(f"Really {die.name}", "anyway")],
        )
