"""The part of a joint distribution that the truncation of unbounded rolls omits.

Each omitted region is a box: a range for every column. Interval arithmetic on the boxes is cheap, and bounds
the results outside the table that cannot be ruled out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.nodes import Node, walk_tree
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.distribution import Bounds, compute_hull, intersect_bounds

# Above this count, boxes are replaced by their bounding box.
_MAX_BOX_COUNT = 2_000
_BOX_COST, _NODE_COST = 30_000, 6_000


class Truncation(NamedTuple):
    """The probability and the regions that are omitted from a joint table."""

    # An upper bound on the omitted probability.
    probability: float
    # Shape (box, low or high, column). The boxes need cover only values that are not rows of the table.
    boxes: Floats
    # Whether the boxes also cover omitted outcomes that equal an existing row.
    covers_all: bool = True


def create_empty_truncation(width: int) -> Truncation:
    """Return a truncation of `width` columns that omits nothing."""
    return Truncation(0.0, np.empty((0, 2, width)))


def convert_rows_to_boxes(rows: Ints) -> Floats:
    """Return a degenerate box for each of `rows`, or their bounding box if there are too many."""
    if len(rows) > _MAX_BOX_COUNT:
        return np.array([[rows.min(axis=0), rows.max(axis=0)]], np.float64)
    return np.stack((rows, rows), axis=1).astype(np.float64)


def compute_bounding_box(boxes: Floats) -> Floats:
    """Return the bounding box of `boxes`, as an array of one box."""
    return np.array([[boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]])


def add_boxes(left: Floats, right: Floats) -> Floats:
    """Return boxes that cover the sum of each box in `left` and each box in `right`."""
    if len(left) * len(right) > _MAX_BOX_COUNT:
        right = compute_bounding_box(right)
    return (left[:, None] + right).reshape(-1, *left.shape[1:])


def concatenate_boxes(parts: Sequence[Floats]) -> Floats:
    """Return the boxes of all `parts`, replaced by bounding boxes if there are too many."""
    boxes = np.concatenate(parts)
    if len(boxes) > _MAX_BOX_COUNT:
        boxes = np.concatenate([compute_bounding_box(part) for part in parts if len(part)])
    return compute_bounding_box(boxes) if len(boxes) > _MAX_BOX_COUNT else boxes


def build_bounds_evaluator(boxes: Floats) -> BoundsEvaluator:
    """Return a bounds evaluator whose column variables range over the bounding box of `boxes`."""
    lows, highs = compute_bounding_box(boxes)[0].tolist()
    return BoundsEvaluator(
        {str(column): bounds for column, bounds in enumerate(zip(lows, highs, strict=True))}
    )


def compute_unlisted_bounds(
    node: Node, condition: Node, boxes: Floats, listed: Ints, budget: Budget
) -> Bounds | None:
    """Return the range of results of `node` outside `listed`, in `boxes` where `condition` may hold.

    A set of boxes is evaluated as one bounding box, and is bisected only while that is inconclusive.
    """
    unlisted: Bounds | None = None
    cost = _BOX_COST + _NODE_COST * sum(1 for root in (node, condition) for _ in walk_tree(root))
    stack = [boxes] if len(boxes) else []
    while stack:
        subset = stack.pop()
        budget.spend(cost)
        bounds_evaluator = build_bounds_evaluator(subset)
        low, high = bounds = bounds_evaluator.compute_bounds(node)
        all_listed = listed.searchsorted(high, "right") - listed.searchsorted(low) > high - low
        if (
            all_listed
            or not bounds_evaluator.compute_bounds(condition)[1]
            or (unlisted and intersect_bounds(unlisted, bounds) == bounds)
        ):
            continue
        if len(subset) == 1:
            unlisted = compute_hull((unlisted, bounds))
        else:
            stack += [subset[len(subset) // 2 :], subset[: len(subset) // 2]]
    return unlisted
