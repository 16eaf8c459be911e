"""The results of rolled dice, and the application of views to them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.damage_allocation import mark_killing_blows
from oddsmith.engine.dice.faces import compute_kept_range, score_faces
from oddsmith.engine.dice.nodes import Node, PoolView
from oddsmith.engine.dice.symbols import SymbolFace
from oddsmith.engine.dice.views import build_scoring, build_select, is_dice_valued


@dataclass
class RolledDie:
    """One rolled die."""

    value: int
    # The earlier faces that rerolls or clamps replaced, in order.
    replaced: tuple[int, ...] = ()
    exploded: bool = False
    dropped: bool = False
    score: int = 0


class RolledFace(NamedTuple):
    """One rolled symbol die or drawn symbol card."""

    face: SymbolFace
    replaced: Sequence[SymbolFace] = ()
    # The name of the die, if it was drawn from a bag.
    die_name: str = ""


class RolledPool(NamedTuple):
    """The dice of one pool or saved die, or those on which one view operated."""

    node: Node
    dice: list[RolledDie]
    total: int
    faces: Sequence[RolledFace] = ()

    @property
    def kept_values(self) -> list[int]:
        """The values of the dice that were not dropped."""
        return [die.value for die in self.dice if not die.dropped]


class NamedRoll(NamedTuple):
    """The result of a roll that is bound to a name."""

    total: int
    # The operands of a view of this name: the roll's dice, or its total if it yields no dice.
    values: Sequence[int] = ()
    pools: Sequence[RolledPool] = ()
    # For symbol dice: the count of each symbol after cancellation.
    symbols: Mapping[str, int] = {}


def apply_view(view: PoolView, pools: Sequence[Sequence[int]], numbers: Sequence[int]) -> RolledPool:
    """Apply `view`, with arguments `numbers`, to the faces in `pools`; return dice with drops and scores."""
    faces = [face for pool in pools for face in pool] if view.operation == "join" else list(pools[0])
    if view.operation != "slay":
        faces.sort(reverse=True)
    opposing_faces = sorted(pools[-1], reverse=True)
    if is_dice_valued(view):
        kept_flags = _compute_kept_flags(view, faces, opposing_faces, numbers)
        dice = [RolledDie(face, dropped=not is_kept) for face, is_kept in zip(faces, kept_flags, strict=True)]
        return RolledPool(view, dice, sum(die.value for die in dice if not die.dropped))
    scores = _compute_scores(view, faces, opposing_faces, numbers)
    dice = [RolledDie(face, score=int(die_score)) for face, die_score in zip(faces, scores, strict=True)]
    if view.operation == "sets":
        return RolledPool(view, dice, len({die.value for die in dice if die.score}))
    return RolledPool(view, dice, sum(die.score for die in dice))


def _compute_kept_flags(
    view: PoolView, faces: Sequence[int], opposing_faces: Sequence[int], numbers: Sequence[int]
) -> list[bool]:
    """Return whether `view` keeps each of `faces`. Both sequences of faces are in descending order."""
    if select := build_select(view, numbers):
        kept_range = range(*compute_kept_range([select], len(faces)))
        return [index in kept_range for index in reversed(range(len(faces)))]
    if view.operation == "join":
        return [True] * len(faces)
    if view.operation == "unique":
        return _mark_first_occurrences(faces)
    if view.operation == "cancel all":
        removed = set(opposing_faces)
        return [face not in removed for face in faces]
    kept_flags, index = [], 0
    for face in faces:
        while view.operation == "cancel" and index < len(opposing_faces) and opposing_faces[index] > face:
            index += 1
        kept_flags.append(index == len(opposing_faces) or opposing_faces[index] < face)
        if not kept_flags[-1]:
            index += 1
    return kept_flags


def _compute_scores(
    view: PoolView, faces: Sequence[int], opposing_faces: Sequence[int], numbers: Sequence[int]
) -> Sequence[int]:
    face_counts = Counter(faces)
    match view.operation:
        case "match":
            modal_face = max(face_counts, key=lambda face: face_counts[face], default=None)
            return [face == modal_face for face in faces]
        case "sets":
            return [face_counts[face] >= numbers[0] for face in faces]
        case "run":
            run_lengths: dict[int, int] = {}
            for face in reversed(face_counts):
                run_lengths[face] = run_lengths.get(face - 1, 0) + 1
            run_end = max(face_counts, key=lambda face: run_lengths[face], default=0)
            flagged_faces = zip(faces, _mark_first_occurrences(faces), strict=True)
            return [
                is_first and 0 <= run_end - face < run_lengths[run_end] for face, is_first in flagged_faces
            ]
        case "beats":
            return [
                other is not None and face > other
                for face, other in zip_longest(faces, opposing_faces[: len(faces)])
            ]
        case "slay":
            return mark_killing_blows(faces, numbers[0])
    scores: list[int] = score_faces(build_scoring(view, numbers), np.array(faces, np.int64)).tolist()
    return scores


def _mark_first_occurrences(sorted_faces: Sequence[int]) -> list[bool]:
    return [index == 0 or face != sorted_faces[index - 1] for index, face in enumerate(sorted_faces)]
