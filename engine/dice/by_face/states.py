"""The states between two faces. A state is a tuple of integer registers, stored as one array for each."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from oddsmith.engine.dice.by_face.supplies import FaceAssignment, expand_assignment
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.distribution import MAX_OUTCOMES, MAX_VALUE, merge_equal_rows

# Transitions are processed in batches of this size, which fit in the CPU cache.
_TRANSITION_BATCH_SIZE = 60_000
_MAX_UNMERGED_STATES = 100
_MAX_CELLS = 8_000_000
# Costs in steps: of one face, of one register in one transition, and of sorting one transition.
FACE_COST, _TRANSITION_COST, _SORT_COST = 50_000, 4, 60


class Registers:
    """The range of each register of a state."""

    def __init__(self) -> None:
        self.lows: list[int] = []
        self.sizes: list[int] = []

    def allocate_register(self, high: int, low: int = 0) -> int:
        """Allocate a register for values from `low` to `high`, and return its index."""
        check_limit(max(high, -low), MAX_VALUE, "for any number")
        self.lows.append(low)
        self.sizes.append(high - low + 1)
        return len(self.lows) - 1


class States:
    """A set of states with their probabilities. A state may be repeated while a face is being assigned."""

    def __init__(self, values: list[Ints], probabilities: Floats) -> None:
        self.values, self.probabilities = values, probabilities
        # Keyed by a supply's register: the number of its dice that show the current face.
        self.face_counts: dict[int, Ints] = {}

    def select_states(self, selector: Bools | slice) -> States:
        """Return the states that `selector`, a mask or a slice, selects."""
        return States([values[selector] for values in self.values], self.probabilities[selector])

    def iter_batches(
        self, assignments: Mapping[int, FaceAssignment], remaining_face_count: int, budget: Budget
    ) -> Iterator[States]:
        """Charge `budget` for the transitions of one face, and yield the states in bounded batches."""
        branchings = [
            (index, assignment.branch_counts)
            for index, assignment in assignments.items()
            if assignment.branch_counts is not None
        ]
        transition_cost = _TRANSITION_COST * (len(self.values) + 2)
        max_transition_count = len(self.probabilities) * math.prod(
            len(branch_counts) for _, branch_counts in branchings
        )
        if max_transition_count <= _TRANSITION_BATCH_SIZE:
            budget.spend(FACE_COST + transition_cost * max_transition_count / 2 ** len(branchings))
            yield self
            return
        transition_counts = np.ones(len(self.probabilities))
        for index, branch_counts in branchings:
            transition_counts *= branch_counts.take(self.values[index])
        check_limit(
            transition_counts.max() * len(self.values), _MAX_CELLS, "ways for the dice to show one face"
        )
        cumulative_counts = transition_counts.cumsum()
        cost = FACE_COST + transition_cost * cumulative_counts.item(-1)
        # Later faces rarely cost much less, so a query that cannot finish is refused now.
        budget.require(cost * max(remaining_face_count / 2, 1))
        budget.spend(cost)
        boundaries = cumulative_counts.searchsorted(
            np.arange(_TRANSITION_BATCH_SIZE, cumulative_counts.item(-1), _TRANSITION_BATCH_SIZE), "right"
        ).tolist()
        for start, stop in zip([0, *boundaries], [*boundaries, len(cumulative_counts)], strict=True):
            if start < stop:
                yield self.select_states(slice(start, stop))

    def assign_face(self, index: int, assignment: FaceAssignment) -> None:
        """Branch each state on how many dice of the supply at register `index` show the face."""
        if assignment.branch_counts is None and assignment.min_counts is not None:
            face_counts = assignment.min_counts.take(self.values[index])
        else:
            source_indices, face_counts, probabilities = expand_assignment(assignment, self.values[index])
            probabilities *= self.probabilities.take(source_indices)
            self.values, self.probabilities = (
                [values.take(source_indices) for values in self.values],
                probabilities,
            )
            self.face_counts = {
                other: counts.take(source_indices) for other, counts in self.face_counts.items()
            }
        self.values[index] = self.values[index] - face_counts
        self.face_counts[index] = face_counts

    def merge_if_large(self, registers: Registers, budget: Budget) -> States:
        """Return the states with duplicates merged, unless they are too few for merging to pay off."""
        return (
            self.merge_duplicates(registers, budget)
            if len(self.probabilities) > _MAX_UNMERGED_STATES
            else States(self.values, self.probabilities)
        )

    def merge_duplicates(self, registers: Registers, budget: Budget) -> States:
        """Return the states with duplicates merged, retaining any whose probability underflows."""
        lows, sizes, count = registers.lows, registers.sizes, len(self.probabilities)
        key_count = math.prod(sizes)
        if not count:
            return self
        if key_count > MAX_VALUE:
            budget.spend(_SORT_COST * count * len(sizes))
            rows, probabilities = merge_equal_rows(np.array(self.values).T, self.probabilities)
            return States(list(rows.T), probabilities)
        keys = self.values[0] - lows[0]
        for values, low, size in zip(self.values[1:], lows[1:], sizes[1:], strict=True):
            keys *= size
            keys += values - low if low else values
        if key_count <= 20 * count + 5_000:
            seen = np.zeros(key_count, np.bool_)
            seen[keys] = True
            (unique_keys,) = seen.nonzero()
            probabilities = (
                np.bincount(keys, self.probabilities).take(unique_keys).astype(np.float64, copy=False)
            )
            if key_count > count:
                budget.spend(key_count)
        else:
            budget.spend(_SORT_COST * count)
            unique_keys, inverse_indices = np.unique(keys, return_inverse=True)
            probabilities = np.bincount(inverse_indices, self.probabilities).astype(np.float64, copy=False)
        unpacked = zip(np.unravel_index(unique_keys, sizes), lows, strict=True)
        return States([values + low if low else values for values, low in unpacked], probabilities)


def check_state_count(count: int, width: int) -> None:
    """Raise a limit error if `count` states of `width` registers exceed the state limit."""
    check_limit(count, min(2 * MAX_OUTCOMES, _MAX_CELLS // width), "combinations of dice to keep track of")


def concatenate_states(parts: Sequence[States]) -> States:
    """Return the states of all `parts` as one set, without merging duplicates."""
    values = [
        np.concatenate(register_arrays)
        for register_arrays in zip(*(part.values for part in parts), strict=True)
    ]
    return States(values, np.concatenate([part.probabilities for part in parts]))
