"""A joint distribution, as a table with one row for each possible combination of values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.distribution import MAX_OUTCOMES, merge_equal_rows

_MAX_CELLS, _BATCH_CELL_COUNT = 10_000_000, 3_000_000
# The working memory of a merge, in additional columns.
_WORKING_COLUMNS = 2
_CALL_COST = 60_000
_ROW_COST, _CELL_COST = 40, 12
# Up to this many rows, doubling a table is cheaper than adding one die at a time.
_MAX_DOUBLING_ROWS = 60


class JointTable(NamedTuple):
    """The rows of a joint distribution, and the probability of each."""

    rows: Ints
    probabilities: Floats


def build_merged_table(rows: Ints, probabilities: Floats) -> JointTable:
    """Return a table of `rows`, with the `probabilities` of equal rows summed."""
    return JointTable(*merge_equal_rows(rows, probabilities))


def mix_tables(parts: Sequence[tuple[float, JointTable]], budget: Budget) -> JointTable:
    """Return the mixture of `parts`, which are (probability, table) pairs."""
    charge_rows(sum(len(table.rows) for _, table in parts), parts[0][1].rows.shape[1], budget)
    rows = np.concatenate([table.rows for _, table in parts])
    return build_merged_table(
        rows, np.concatenate([probability * table.probabilities for probability, table in parts])
    )


def check_row_count(row_count: int, width: int) -> None:
    """Raise a limit error if `row_count` rows of `width` columns are too many to merge in memory."""
    check_limit(row_count * (width + _WORKING_COLUMNS), _MAX_CELLS, "table cells for joint odds")


def charge_rows(row_count: int, width: int, budget: Budget) -> None:
    """Charge `budget` for building and merging `row_count` rows of `width` columns."""
    check_row_count(row_count, width)
    budget.spend(_estimate_row_cost(row_count, width))


def _estimate_row_cost(row_count: int, width: int) -> float:
    return _CALL_COST + row_count * (_ROW_COST + _CELL_COST * width)


def combine_tables(
    left: JointTable, right: JointTable, combine_rows: Callable[[Ints, Ints], Ints], budget: Budget
) -> JointTable:
    """Return the table of `combine_rows` over the independent tables `left` and `right`.

    `combine_rows` receives arrays that broadcast to every pair of rows.
    """
    width = left.rows.shape[1]
    budget.require(_estimate_row_cost(len(left.rows) * len(right.rows), width))
    # Process the rows in batches, to bound the memory.
    batch_size = max(_BATCH_CELL_COUNT // (len(left.rows) * (width + _WORKING_COLUMNS)), 1)
    total: JointTable | None = None
    for batch_slice in (slice(first, first + batch_size) for first in range(0, len(right.rows), batch_size)):
        pair_count = len(left.rows) * len(right.rows[batch_slice])
        charge_rows(pair_count, width, budget)
        rows = combine_rows(left.rows[None], right.rows[batch_slice, None]).reshape(pair_count, -1)
        part = build_merged_table(
            rows, np.outer(right.probabilities[batch_slice], left.probabilities).ravel()
        )
        total = mix_tables([(1, total), (1, part)], budget) if total else part
    assert total is not None
    return total


def add_disjoint_tables(left: JointTable, right: JointTable, budget: Budget) -> JointTable:
    """Return the sum of independent tables `left` and `right` whose nonzero columns are disjoint.

    All resulting rows are distinct, so none are merged.
    """
    pair_count, width = len(left.rows) * len(right.rows), left.rows.shape[1]
    check_limit(pair_count, MAX_OUTCOMES, "different results")
    charge_rows(pair_count, width, budget)
    columns = (right.rows.T[:, :, None] + left.rows.T[:, None]).reshape(width, pair_count)
    return JointTable(columns.T, np.outer(right.probabilities, left.probabilities).ravel())


def add_copies(
    total: JointTable,
    table: JointTable,
    copies: int,
    add_tables: Callable[[JointTable, JointTable], JointTable],
    budget: Budget,
) -> JointTable:
    """Return `total` plus `copies` independent copies of `table`, summed with `add_tables`."""
    while copies > 3 and len(table.rows) <= _MAX_DOUBLING_ROWS:
        total = add_tables(total, table) if copies % 2 else total
        table, copies = add_tables(table, table), copies // 2
    for added_count in range(copies):
        # A table rarely shrinks, so this iteration's cost is the estimate for each remaining one.
        budget.require(
            (copies - added_count)
            * _estimate_row_cost(len(total.rows) * len(table.rows), total.rows.shape[1])
        )
        total = add_tables(total, table)
    return total
