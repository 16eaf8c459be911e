"""Cost limits. Work is charged before it runs, so that an oversized query fails fast."""

from collections.abc import Iterator, Sequence
from typing import Protocol
from weakref import WeakValueDictionary

# A step is about a nanosecond of one core.
MAX_STEPS = 2_000_000_000
# The total size of the intermediate results that are alive at once: eight dice of a million faces each.
MAX_LIVE_MEGABYTES = 130
# Smaller arrays are not tracked, because the step limit already bounds their total size.
_MIN_TRACKED_BYTES = 16_000
# The total cost of a job sequence is extrapolated only from a sample of at least this size and cost.
_MIN_SAMPLE_JOBS, _MIN_SAMPLE_STEPS = 2, 100_000_000
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class EngineError(Exception):
    """A computation that the engine cannot perform. The query layer formats the message."""


class LimitExceededError(EngineError):
    """An error raised when a quantity measured in `unit` exceeds `limit`."""

    def __init__(self, unit: str, limit: float) -> None:
        super().__init__(unit, limit)
        self.unit = unit
        self.limit = limit


def check_limit(amount: float, limit: float, unit: str) -> None:
    """Raise `LimitExceededError` if `amount` exceeds `limit`, both measured in `unit`."""
    if amount > limit:
        raise LimitExceededError(unit, limit)


class SizedArray(Protocol):
    """An array that reports its size in bytes, as numpy's do."""

    @property
    def nbytes(self) -> int:
        """The size of the array in bytes."""


class Budget:
    """The step and memory allowance of one query."""

    def __init__(self, steps: float = MAX_STEPS, parent: Budget | None = None) -> None:
        self.limit = steps
        self.spent = 0.0
        self._parent = parent
        # The documented limit, which an error reports even when only a child budget is exhausted.
        self._root_limit: float = parent._root_limit if parent else steps
        self._live_arrays: WeakValueDictionary[int, SizedArray] = (
            parent._live_arrays if parent else WeakValueDictionary()
        )

    @property
    def remaining(self) -> float:
        """The number of steps that can still be spent."""
        return self.limit - self.spent

    def create_child(self, steps: float) -> Budget:
        """Return a budget of at most `steps` for optional work, whose spending is also charged here."""
        return Budget(min(steps, self.remaining), self)

    def require(self, steps: float) -> None:
        """Raise `LimitExceededError` if `steps` exceeds the remaining budget. Charge nothing."""
        if self.spent + steps > self.limit:
            raise LimitExceededError("steps of arithmetic", self._root_limit)

    def spend(self, steps: float) -> None:
        """Charge `steps` before the work runs, or raise `LimitExceededError` and charge nothing."""
        if self.spent + steps > self.limit:
            self.require(steps)
        if self._parent:
            self._parent.spend(steps)
        self.spent += steps

    def track_memory(self, *arrays: SizedArray) -> None:
        """Track `arrays` until they are freed. Raise `LimitExceededError` above `MAX_LIVE_MEGABYTES`."""
        if large_arrays := {id(array): array for array in arrays if array.nbytes >= _MIN_TRACKED_BYTES}:
            self._live_arrays.update(large_arrays)
            byte_count = sum(array.nbytes for array in self._live_arrays.values())
            check_limit(byte_count / 1e6, MAX_LIVE_MEGABYTES, "MB of intermediate results")

    def iter_scattered[Job](self, jobs: Sequence[Job]) -> Iterator[Job]:
        """Yield `jobs`, and raise `LimitExceededError` once their extrapolated cost exceeds the budget.

        Each job charges its own cost. The order is scattered, so that the first jobs are a representative
        sample.
        """
        initial_spent = self.spent
        for done_count, index in enumerate(
            sorted(range(len(jobs)), key=lambda index: index * _GOLDEN_RATIO % 1)
        ):
            if done_count >= _MIN_SAMPLE_JOBS and self.spent - initial_spent > _MIN_SAMPLE_STEPS:
                self.require((self.spent - initial_spent) / done_count * (len(jobs) - done_count))
            yield jobs[index]

    def iter_sequential[Job](self, jobs: Sequence[Job]) -> Iterator[Job]:
        """Yield `jobs` in order, with the check of `iter_scattered`, assuming that their cost grows."""
        initial_spent = spent_before_last = self.spent
        for done_count, job in enumerate(jobs):
            if done_count >= _MIN_SAMPLE_JOBS and self.spent - initial_spent > _MIN_SAMPLE_STEPS:
                last_cost, remaining_count = self.spent - spent_before_last, len(jobs) - done_count
                # Extrapolate half of the observed growth, because it may be slowing.
                growth = max(last_cost - (self.spent - initial_spent) / done_count, 0) / done_count
                self.require(remaining_count * (last_cost + growth * remaining_count / 2))
            spent_before_last = self.spent
            yield job
