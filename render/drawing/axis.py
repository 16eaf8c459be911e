"""A plot axis: its range, its ticks, and the mapping from values to pixels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oddsmith.queries.responses.formatting import choose_round_step, format_number


class Axis(NamedTuple):
    """A linear map from the data range `low` to `high` onto the pixel range `start` to `end`."""

    low: float
    high: float
    # The pixels at which `low` and `high` lie.
    start: float = 0
    end: float = 1

    def to_pixels(self, values: ArrayLike) -> NDArray[np.float64]:
        """Return the pixel coordinates of `values`."""
        scale = (self.end - self.start) / (self.high - self.low)
        return self.start + (np.asarray(values, np.float64) - self.low) * scale

    def compute_ticks(self, max_intervals: int, unit: str, is_integer: bool) -> list[tuple[float, str]]:
        """Return (value, label) pairs at round steps that divide the range into about `max_intervals`."""
        step = choose_round_step((self.high - self.low) / max_intervals, is_integer=is_integer)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [
            (index * step, _format_tick_label(index * step, step, unit)) for index in range(first, last + 1)
        ]


def compute_extent(columns: Sequence[ArrayLike]) -> tuple[float, float]:
    """Return the minimum and maximum finite value in `columns`, or (0, 1) if there is none."""
    values = np.concatenate([np.asarray(column, np.float64).ravel() for column in columns])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)


def _format_tick_label(value: float, step: float, unit: str) -> str:
    suffix = "%" if unit == "chance" else ""
    if suffix:
        value, step = value * 100, step * 100
    if value and (step < 1e-5 or step >= 1e9):
        return f"{value:.3g}{suffix}"
    return format_number(value, max(math.ceil(-math.log10(step) - 1e-9), 0)).replace("-", "−") + suffix
