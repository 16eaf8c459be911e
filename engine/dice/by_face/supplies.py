"""The distribution of the number of dice or cards that show a face, given the number unassigned.

For dice it is binomial in the face's hazard. For a deck it is hypergeometric: if c of the N remaining cards
show the face, then k of r drawn cards do with probability C(c, k) C(N - c, r - k) / C(N, r).
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from oddsmith.engine.dice.hazards import DiceFamily
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.binomial import compute_binomial_tables, compute_hypergeometric_pmf

_CELL_COST = 25
_BATCH_CELL_COUNT = 40_000


class FaceAssignment(NamedTuple):
    """The distribution of the dice of a supply that show one face, indexed by the number unassigned."""

    # The minimum number that show the face. None if it is always 0.
    min_counts: Ints | None
    # The number of consecutive possible counts from the minimum. None if only the minimum is possible.
    branch_counts: Ints | None = None
    # The second axis is the number that show the face.
    probabilities: Floats | None = None


class FaceSupply(Protocol):
    """Dice or drawn cards that share one count of unassigned items."""

    max_size: int
    # In descending order.
    faces: list[int]

    def compute_assignment(self, face: int, budget: Budget) -> FaceAssignment | None:
        """Return the assignment for `face`, or None if it is impossible. Call in descending face order."""


class DiceSupply:
    """A supply of up to `max_size` dice of one family."""

    def __init__(self, faces: list[int], family: DiceFamily, max_size: int) -> None:
        self.faces, self.max_size = faces, max_size
        self._family = family
        self._face_indices = {face: face_index for face_index, face in enumerate(faces)}
        self._can_show, self._has_later_face = (family.hazard > 0).tolist(), (family.survival > 0).tolist()
        # Smaller dice are inactive until the traversal reaches their highest face.
        self._inactive_counts: list[int] = (family.size - family.active_counts).tolist()
        self._unassigned = np.arange(max_size + 1)
        self._branch_counts = self._unassigned + 1
        self._tables, self._first_table_index = np.empty((0, 0, 0)), 0

    def compute_assignment(self, face: int, budget: Budget) -> FaceAssignment | None:
        """Return the binomial assignment for `face`, or None if no die can show it."""
        face_index = self._face_indices.get(face)
        if face_index is None or not self._can_show[face_index]:
            return None
        inactive_count = self._inactive_counts[face_index]
        trial_counts = (
            np.maximum(self._unassigned - inactive_count, 0) if inactive_count else self._unassigned
        )
        if not self._has_later_face[face_index]:
            return FaceAssignment(trial_counts)
        if face_index >= self._first_table_index + len(self._tables):
            self._tabulate_batch(face_index, budget)
        table = self._tables[face_index - self._first_table_index]
        return (
            FaceAssignment(None, trial_counts + 1, table[trial_counts])
            if inactive_count
            else FaceAssignment(None, self._branch_counts, table)
        )

    def _tabulate_batch(self, first_index: int, budget: Budget) -> None:
        cell_count = (self.max_size + 1) ** 2
        # All remaining dice show the last face, so it needs no table.
        batch_slice = slice(
            first_index, min(first_index + _BATCH_CELL_COUNT // cell_count + 1, len(self.faces) - 1)
        )
        hazard, survival = self._family.hazard[batch_slice], self._family.survival[batch_slice]
        budget.spend(_CELL_COST * cell_count * len(hazard))
        self._tables, self._first_table_index = (
            compute_binomial_tables(self.max_size, hazard, survival + (hazard == 0)),
            first_index,
        )


class CardSupply:
    """A supply of up to `max_size` cards, drawn without replacement."""

    def __init__(self, copies: Mapping[int, int], max_size: int) -> None:
        """Initialize the supply from `copies`, the number of cards that show each face."""
        self.faces, self.max_size = sorted(copies, reverse=True), max_size
        self._copies = copies
        self._assignments: Iterator[FaceAssignment] | None = None

    def compute_assignment(self, face: int, budget: Budget) -> FaceAssignment | None:
        """Return the hypergeometric assignment for `face`, or None if no card shows it."""
        if face not in self._copies:
            return None
        if self._assignments is None:
            self._assignments = iter_draw_assignments(
                [self._copies[deck_face] for deck_face in self.faces], self.max_size, budget
            )
        return next(self._assignments)


def iter_draw_assignments(copies: Sequence[int], max_size: int, budget: Budget) -> Iterator[FaceAssignment]:
    """Yield the assignment of up to `max_size` drawn cards to each kind, which has `copies` cards."""
    unassigned, kind_copies = np.arange(max_size + 1), np.array(copies)[:-1, None]
    later_copies, max_kind_count = sum(copies) - kind_copies.cumsum(axis=0), min(max_size, max(copies))
    cell_count = (max_size + 1) * (max_kind_count + 1)
    batch_size = _BATCH_CELL_COUNT // cell_count + 1
    for batch_slice in (slice(first, first + batch_size) for first in range(0, len(kind_copies), batch_size)):
        budget.spend(_CELL_COST * cell_count * len(kind_copies[batch_slice]))
        available = kind_copies[batch_slice] + later_copies[batch_slice]
        drawn = np.minimum(unassigned, available)
        min_counts = np.maximum(drawn - later_copies[batch_slice], 0)
        branch_counts = np.minimum(drawn, kind_copies[batch_slice]) - min_counts + 1
        yield from map(
            FaceAssignment,
            min_counts,
            branch_counts,
            compute_hypergeometric_pmf(
                drawn, kind_copies[batch_slice], later_copies[batch_slice], max_kind_count
            ),
            strict=False,
        )
    yield FaceAssignment(unassigned)


def expand_branches(branch_counts: Ints) -> tuple[Ints, Ints]:
    """Return each index repeated `branch_counts` times, and the branch number of each repetition."""
    cumulative_counts = np.add.accumulate(branch_counts)
    source_indices = np.arange(len(branch_counts)).repeat(branch_counts)
    return source_indices, np.arange(len(source_indices)) - (cumulative_counts - branch_counts).take(
        source_indices
    )


def expand_assignment(assignment: FaceAssignment, unassigned: Ints) -> tuple[Ints, Ints, Floats]:
    """Return the source index, face count and probability of each branch from the counts `unassigned`."""
    min_counts, branch_counts, probabilities = assignment
    if branch_counts is None or probabilities is None:
        assert min_counts is not None
        return np.arange(len(unassigned)), min_counts.take(unassigned), np.ones(len(unassigned))
    source_indices, face_counts = expand_branches(branch_counts.take(unassigned))
    if min_counts is not None:
        face_counts += min_counts.take(unassigned).take(source_indices)
    return (
        source_indices,
        face_counts,
        probabilities.take((unassigned * probabilities.shape[1]).take(source_indices) + face_counts),
    )
