"""Face hazards: the probability that a die shows a face, given that it shows no earlier face.

Dice whose hazards agree on every face in range of both, such as a d6 and a d12 in descending order, form one
family and share one count of unassigned dice.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import MIN_PROBABILITY
from oddsmith.engine.probability.distribution import Distribution, is_standard_die

_MAX_CELLS = 10_000_000
_FACE_COST = 6_000


class IdenticalDice(NamedTuple):
    """`size` independent dice with the distribution `die`."""

    die: Distribution
    size: int


class DiceFamily(NamedTuple):
    """Dice with equal hazards, as arrays indexed by face in traversal order."""

    # For each face: the conditional probabilities of this face and of a later one, and the number of dice
    # whose range has been reached.
    hazard: Floats
    survival: Floats
    active_counts: Ints

    @property
    def size(self) -> int:
        """The number of dice in the family."""
        return int(self.active_counts.item(-1))

    def skip_faces(self, face_count: int) -> DiceFamily:
        """Return the family without its first `face_count` faces."""
        return DiceFamily(
            self.hazard[face_count:], self.survival[face_count:], self.active_counts[face_count:]
        )


def collect_faces(groups: Sequence[IdenticalDice], budget: Budget) -> Ints:
    """Return the union of the faces of `groups`, in ascending order."""
    if len(groups) == 1:
        return groups[0].die.outcomes
    if largest := _find_largest_standard_die(groups):
        return largest.outcomes
    max_face_count = max(len(group.die.outcomes) for group in groups)
    check_limit(len(groups) ** 2 * max_face_count, _MAX_CELLS, "table cells for mixed dice")
    budget.require(_FACE_COST * max_face_count)
    faces = sorted({face for group in groups for face in group.die.outcomes.tolist()})
    check_limit(len(groups) ** 2 * len(faces), _MAX_CELLS, "table cells for mixed dice")
    return np.array(faces)


def partition_into_families(groups: Sequence[IdenticalDice], faces: Ints, sign: int) -> list[DiceFamily]:
    """Partition `groups` into families. `faces` is ascending, and is traversed in reverse if `sign` is 1."""
    if len(groups) == 1:
        return [
            DiceFamily(*_compute_hazards(groups[0].die, sign), np.array([groups[0].size]).repeat(len(faces)))
        ]
    if sign > 0 and (largest := _find_largest_standard_die(groups)):
        entering_counts = np.zeros(len(faces), np.int64)
        for die, size in groups:
            entering_counts[-len(die.outcomes)] += size
        return [DiceFamily(*_compute_hazards(largest, sign), np.add.accumulate(entering_counts))]
    probabilities = np.zeros((len(groups), len(faces) + 1))
    for row, (die, _) in zip(probabilities, groups, strict=True):
        row[:-1][::-sign][faces.searchsorted(die.outcomes)] = np.maximum(die.probabilities, MIN_PROBABILITY)
    tail_sums = probabilities[:, ::-1].cumsum(axis=1)[:, ::-1]
    started = probabilities[:, :-1].cumsum(axis=1) > 0
    scale = started / np.maximum(tail_sums[:, :-1], 1e-300)
    hazards = np.array((probabilities[:, :-1] * scale, tail_sums[:, 1:] * scale))
    active_counts = started * np.array([size for _, size in groups])[:, None]
    in_range = hazards.sum(axis=0) > 0
    differ = (abs(hazards[:, :, None] - hazards[:, None]) > 1e-14 * hazards[:, None]).any(axis=0)
    conflicts = (differ & in_range[:, None] & in_range).any(axis=2).tolist()
    members: list[list[int]] = []
    for group_index, conflict_row in enumerate(conflicts):
        target_family = next(
            (family for family in members if not any(conflict_row[member] for member in family)), []
        )
        if not target_family:
            members.append(target_family)
        target_family.append(group_index)
    merged = [(hazards[:, family].max(axis=1), active_counts[family].sum(axis=0)) for family in members]
    return [DiceFamily(hazard, survival, count) for (hazard, survival), count in merged]


def _compute_hazards(die: Distribution, sign: int) -> tuple[Floats, Floats]:
    """Return for each face the probabilities of it and of a later face, given no earlier face."""
    probabilities = np.maximum(die.probabilities, MIN_PROBABILITY)[::sign]
    tail_sums = np.zeros(len(probabilities) + 1)
    np.add.accumulate(probabilities, out=tail_sums[1:])
    return probabilities[::-1] / tail_sums[:0:-1], tail_sums[-2::-1] / tail_sums[:0:-1]


def _find_largest_standard_die(groups: Sequence[IdenticalDice]) -> Distribution | None:
    """Return the largest die if all `groups` are standard dice, which form one family, else None."""
    for die, _ in groups:
        if not is_standard_die(die):
            return None
    return max((die for die, _ in groups), key=lambda die: len(die.outcomes))
