"""Detection of the tens die of a percentile pair, which is labelled `d%` and has the faces 00 to 90."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from oddsmith.queries.importers.roll_logs.faces import TestedDie, parse_numeric_face
from oddsmith.queries.importers.roll_logs.skipped import get_typo_limit

_FACES = tuple(f"{digit}0" for digit in range(10))
_TENS = {face: face for face in _FACES[1:]} | {"0": "00", "100": "00"}
_DIGITS = {face[0]: face for face in _FACES}
# A d100 gives this many multiples of ten in a row 1 time in 10,000.
_MIN_ROLL_COUNT = 4


def detect_tens_die(
    die: TestedDie, counts: Mapping[str, int], *, has_percent_label: bool
) -> TestedDie | None:
    """Return the tens die if the rolls logged for `die`, a d10 or d100, are those of a tens die.

    `counts` maps each logged face to its frequency. With `has_percent_label`, the die was written `d%`,
    and any number of rolls suffices.
    """
    if len(die.faces) not in (10, 100) or not die.is_standard:
        return None
    observed = {face for face, count in counts.items() if count}
    if len(die.faces) == 10:
        notations = [_TENS] if observed & (_TENS.keys() - {"0", "10"}) else []
    else:
        # A d100 has no 0, so 0 to 9 are the tens digits.
        notations = [_TENS, _DIGITS] if "0" in observed else [_TENS]
    for notation in notations:
        valid_count = sum(counts.get(face, 0) for face in notation)
        has_enough_rolls = valid_count >= (1 if has_percent_label else _MIN_ROLL_COUNT)
        if has_enough_rolls and sum(counts.values()) - valid_count <= get_typo_limit(valid_count):
            description = "d% as a tens die, 00 to 90"
            return TestedDie("d%", description, _FACES, np.full(10, 0.1), partial(_normalize_face, notation))
    return None


def _normalize_face(notation: Mapping[str, str], text: str) -> str | None:
    face = parse_numeric_face(text)
    return face and notation.get(face, face)
