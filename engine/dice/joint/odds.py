"""The distribution of a `Let`.

The rolls are added in order to one joint table, which has a column for each quantity that the body needs. A
roll that depends on earlier rolls is evaluated once for each value of its inputs. Dice in the body are
treated as one more such roll.

A pivot is a value that must be fixed before the dice that depend on it can be evaluated face by face. It is
either a rolled threshold or amount in a view of a named pool, as in `p cs=(p kh1)`, or an input of a roll
that a view compares with another roll. The expression is evaluated with each value substituted, and
restricted to the cases in which the pivot has that value.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.errors import ImpossibleConditionError, NonconstantValueError
from oddsmith.engine.dice.independent import IndependentEvaluator
from oddsmith.engine.dice.joint.columns import Columns, evaluate_rows
from oddsmith.engine.dice.joint.remainders import (
    Truncation,
    add_boxes,
    build_bounds_evaluator,
    compute_unlisted_bounds,
    concatenate_boxes,
    convert_rows_to_boxes,
    create_empty_truncation,
)
from oddsmith.engine.dice.joint.rolls import RollTableBuilder
from oddsmith.engine.dice.joint.table import JointTable, check_row_count, mix_tables
from oddsmith.engine.dice.nodes import (
    Binary,
    Given,
    If,
    Let,
    Node,
    Number,
    PoolView,
    SymbolDice,
    Variable,
    get_children,
    walk_tree,
)
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.dice.trees import (
    RollTemplate,
    build_net_symbol_counts,
    extract_template,
    find_free_variables,
    format_input_name,
    has_own_dice,
    map_children,
    rewrite_tree,
    substitute_variables,
)
from oddsmith.engine.dice.views import list_source_pools
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.distribution import (
    Bounds,
    Distribution,
    Remainder,
    build_distribution,
    compute_hull,
    intersect_bounds,
)


class Pivot(NamedTuple):
    """A value that must be fixed before the dice that depend on it are evaluated."""

    # An expression over the named rolls, with no dice of its own.
    expression: Node
    # The roll whose first input is the pivot. None if the pivot is an argument of a view.
    roll_name: str | None = None

    def substitute_value(
        self, rolls: Mapping[str, Node], targets: Sequence[Node], value: int
    ) -> tuple[dict[str, Node], Sequence[Node]]:
        """Return `rolls` and `targets` with `value` substituted for the pivot."""
        if self.roll_name is None:
            substituted_rolls = {name: self._substitute_in_views(roll, value) for name, roll in rolls.items()}
            return substituted_rolls, [self._substitute_in_views(node, value) for node in targets]
        roll, (_, *others) = extract_template(rolls[self.roll_name])
        inputs = {format_input_name(index): node for index, node in enumerate([Number(value), *others])}
        return {**rolls, self.roll_name: substitute_variables(roll, inputs)}, targets

    def _substitute_in_views(self, node: Node, value: int) -> Node:
        if isinstance(node, Let) and not find_free_variables(self.expression).isdisjoint(dict(node.rolls)):
            return node
        if isinstance(node, PoolView) and self.expression in node.numbers:
            node = replace(
                node,
                numbers=tuple(
                    Number(value) if argument == self.expression else argument for argument in node.numbers
                ),
            )
        return map_children(node, lambda part: self._substitute_in_views(part, value))


def _find_pivot(rolls: Mapping[str, Node], targets: Sequence[Node]) -> Pivot | None:
    """Return a pivot of `rolls` and `targets` that depends on no other unfixed pivot, or None."""
    linked_names: set[str] = set()
    for node in (*rolls.values(), *targets):
        for view in _iter_named_views(node, frozenset()):
            for number in view.numbers:
                if not isinstance(number, Number):
                    return Pivot(number)
            if (
                len(names := {pool.name for pool in list_source_pools(view) if isinstance(pool, Variable)})
                > 1
            ):
                linked_names |= names
    for name, roll in rolls.items():
        if name in linked_names and (inputs := extract_template(roll).inputs):
            return Pivot(inputs[0], name)
    return None


def _iter_named_views(node: Node, inner_names: frozenset[str]) -> Iterator[PoolView]:
    """Yield the views of outer named rolls with several pools or a rolled argument, innermost first."""
    if isinstance(node, Let):
        inner_names |= {name for name, _ in node.rolls}
    for part in get_children(node):
        yield from _iter_named_views(part, inner_names)
    if not isinstance(node, PoolView):
        return
    is_plain = len(node.pools) == 1 and all(isinstance(number, Number) for number in node.numbers)
    if not (is_plain or has_own_dice(node)) and inner_names.isdisjoint(find_free_variables(node)):
        yield node


_TRUE = Number(1)
# Below this, the condition's probability has too few significant digits to be a divisor.
_MIN_CONDITION_PROBABILITY = 1e-300
# Costs in steps: of one expression node, of one node for one row, and of sorting one value.
_NODE_COST, _NODE_ROW_COST, _SORT_COST = 3_000, 1, 60
# The cost of one instantiation of a dependent roll.
_PARTITION_COST = 150_000
# The cost of planning the table for one value of a pivot.
_PIVOT_COST = 1_500_000


class _Cases(NamedTuple):
    """The results for which the condition holds, with unnormalized probabilities."""

    results: Ints
    probabilities: Floats
    # The probability truncated from unbounded rolls, the bounds of its results, and those of its unlisted
    # results.
    omitted_probability: float = 0.0
    bounds: Bounds | None = None
    unlisted: Bounds | None = None
    # Whether the condition may hold in the truncated tail.
    may_hold_in_tail: bool = False


class _PlannedRoll(NamedTuple):
    name: str
    template: RollTemplate
    partners: Mapping[str, Node]


def compute_joint_distribution(node: Let, evaluator: IndependentEvaluator) -> Distribution | None:
    """Return the distribution of `node`, which must come from `simplify_let`.

    Return None if its condition can hold only in the truncated tail of its dice.
    """
    target, condition = (
        (node.body.operand, node.body.condition) if isinstance(node.body, Given) else (node.body, _TRUE)
    )
    cases = _compute_cases_over_pivots(dict(node.rolls), target, condition, evaluator)
    results, probabilities = (
        np.concatenate([case.results for case in cases]),
        np.concatenate([case.probabilities for case in cases]),
    )
    condition_probability = 1.0 if condition == _TRUE else float(probabilities.sum())
    if condition_probability < _MIN_CONDITION_PROBABILITY:
        if any(case.may_hold_in_tail for case in cases):
            return None
        raise ImpossibleConditionError
    result = build_distribution(results, probabilities / condition_probability)
    if not (omitted_probability := sum(case.omitted_probability for case in cases)):
        return result
    bounds = compute_hull(case.bounds for case in cases) or (result.low, result.high)
    return result._replace(
        remainder=Remainder(
            omitted_probability / condition_probability,
            *bounds,
            compute_hull(case.unlisted for case in cases),
        )
    )


def _compute_cases_over_pivots(
    rolls: dict[str, Node], target: Node, condition: Node, evaluator: IndependentEvaluator
) -> list[_Cases]:
    """Return the cases of `target` under `condition`, for each combination of pivot values."""
    if (pivot := _find_pivot(rolls, (target, condition))) is None:
        return [_compute_cases(rolls, target, condition, evaluator)]
    budget = evaluator.budget
    values, _, remainder = evaluator.compute_distribution(Let(tuple(rolls.items()), pivot.expression))
    budget.require(_PIVOT_COST * len(values))
    cases = []
    for value in budget.iter_scattered(values.tolist()):
        budget.spend(_PIVOT_COST)
        fixed_rolls, (fixed_target, fixed_condition) = pivot.substitute_value(
            rolls, (target, condition), value
        )
        pivot_condition = Binary("=", pivot.expression, Number(value))
        cases += _compute_cases_over_pivots(
            fixed_rolls, fixed_target, If(pivot_condition, fixed_condition, Number(0)), evaluator
        )
    if remainder:
        bounds = BoundsEvaluator({}).compute_bounds(Let(tuple(rolls.items()), target))
        cases.append(_Cases(np.empty(0, np.int64), np.empty(0), remainder.probability, bounds, bounds, True))
    return cases


def _compute_cases(
    rolls: dict[str, Node], target: Node, condition: Node, evaluator: IndependentEvaluator
) -> _Cases:
    budget = evaluator.budget
    if has_own_dice(condition):
        rolls["#known"], condition = condition, Variable("#known")
    if has_own_dice(target):
        rolls["#asked"], target = If(condition, target, Number(0)), Variable("#asked")
    columns, (target, condition), planned_rolls = _plan_rolls(rolls, (target, condition))

    width = len(columns.forms)
    table, truncation = JointTable(np.zeros((1, width), np.int64), np.ones(1)), create_empty_truncation(width)
    for index, (name, template, partners) in enumerate(planned_rolls):
        later_nodes = [
            target,
            condition,
            *(node for roll in planned_rolls[index + 1 :] for node in roll.template.inputs),
        ]
        tables = RollTableBuilder(name, partners, columns, evaluator)
        table, truncation = _add_roll(table, truncation, template, tables, later_nodes, budget)

    rows, probabilities = table
    if condition != _TRUE:
        is_satisfied = _evaluate_with_budget(condition, rows, budget) != 0
        rows, probabilities = rows[is_satisfied], probabilities[is_satisfied]
    results = _evaluate_with_budget(target, rows, budget) if len(rows) else np.empty(0, np.int64)
    if not truncation.probability:
        return _Cases(results, probabilities)
    listed = np.unique(results)
    unlisted = compute_unlisted_bounds(target, condition, truncation.boxes, listed, budget)
    bounds = compute_hull(((listed.item(0), listed.item(-1)) if len(listed) else None, unlisted))
    if bounds and truncation.covers_all and len(truncation.boxes):
        bounds = (
            intersect_bounds(bounds, build_bounds_evaluator(truncation.boxes).compute_bounds(target))
            or bounds
        )
    return _Cases(
        results,
        probabilities,
        truncation.probability,
        bounds,
        unlisted,
        bool(len(rows) or len(truncation.boxes)),
    )


def _plan_rolls(
    rolls: dict[str, Node], targets: Sequence[Node]
) -> tuple[Columns, list[Node], list[_PlannedRoll]]:
    """Return the columns, `targets` rewritten in terms of them, and the `rolls` that they need."""
    columns = Columns()
    symbols = {
        name: build_net_symbol_counts(name, roll)
        for name, roll in rolls.items()
        if isinstance(roll, SymbolDice)
    }

    def substitute_net_count(part: Node) -> Node | None:
        """Return the count after cancellation if `part` is a symbol variable, else None."""
        if isinstance(part, Variable) and part.name in symbols:
            return symbols[part.name].get(part.symbol)
        return None

    def rewrite_with_columns(node: Node) -> Node:
        """Return `node` in terms of columns, with symbol cancellation applied."""
        return columns.rewrite_expression(rewrite_tree(node, substitute_net_count) if symbols else node)

    targets = list(map(rewrite_with_columns, targets))
    templates = {}
    statistic_variables = [find_free_variables(statistic) for statistic in columns.statistics]
    for name, roll in reversed(rolls.items()):
        if any(name in names for names in statistic_variables):
            template = extract_template(roll)
            templates[name] = RollTemplate(template.roll, list(map(rewrite_with_columns, template.inputs)))
            statistic_variables += map(find_free_variables, columns.statistics[len(statistic_variables) :])
    if any(not names or names - templates.keys() for names in statistic_variables):
        raise NonconstantValueError
    planned_rolls = []
    while templates:
        name, template = templates.popitem()
        partners = {
            other: templates.pop(other).roll
            for other in sorted(_find_linked_rolls(name, statistic_variables) - {name})
        }
        planned_rolls.append(_PlannedRoll(name, template, partners))
    return columns, targets, planned_rolls


def _find_linked_rolls(name: str, statistic_variables: Sequence[set[str]]) -> set[str]:
    """Return the names connected to `name` through shared statistics, directly or transitively."""
    linked = {name}
    while new_names := set().union(*(names for names in statistic_variables if names & linked)) - linked:
        linked |= new_names
    return linked


def _evaluate_with_budget(node: Node, rows: Ints, budget: Budget) -> Ints:
    budget.spend(len(list(walk_tree(node))) * (_NODE_COST + _NODE_ROW_COST * len(rows)))
    return evaluate_rows(node, rows)


def _add_roll(
    table: JointTable,
    truncation: Truncation,
    template: RollTemplate,
    tables: RollTableBuilder,
    later_nodes: Sequence[Node],
    budget: Budget,
) -> tuple[JointTable, Truncation]:
    """Add one roll to `table` and `truncation`. `later_nodes` holds the expressions still to be evaluated."""
    # Zero the columns that only this roll needs, so that rows which differ only in them can merge.
    column_mask = np.zeros(table.rows.shape[1], np.int64)
    if template.inputs:
        column_mask[[int(column) for node in later_nodes for column in find_free_variables(node)]] = 1
    parts, boxes, omitted_probability = [], [], truncation.probability
    row_count, covers_all = 0, truncation.covers_all
    for values, part in _partition_by_inputs(table, template.inputs, budget):
        if template.inputs:
            part = JointTable(part.rows * column_mask, part.probabilities)
        roll_table, roll_truncation = tables.build_table(template.substitute_inputs(values))
        is_first = len(part.rows) == 1 and part.probabilities.item(0) == 1 and not np.count_nonzero(part.rows)
        parts.append((1.0, roll_table if is_first else tables.add_tables(part, roll_table)))
        check_row_count(row_count := row_count + len(parts[-1][1].rows), table.rows.shape[1])
        if roll_truncation.probability:
            omitted_probability += roll_truncation.probability * float(part.probabilities.sum())
            covers_all &= roll_truncation.covers_all
            boxes.append(add_boxes(convert_rows_to_boxes(part.rows), roll_truncation.boxes))
    if len(truncation.boxes):
        if template.inputs:
            ranges = map(build_bounds_evaluator(truncation.boxes).compute_bounds, template.inputs)
            inputs = {format_input_name(index): bounds for index, bounds in enumerate(ranges)}
            boxes.append(truncation.boxes + tables.compute_bounding_box(template.roll, inputs))
        else:
            boxes += [
                add_boxes(truncation.boxes, roll_boxes)
                for roll_boxes in (convert_rows_to_boxes(roll_table.rows), roll_truncation.boxes)
            ]
    table = parts[0][1] if len(parts) == 1 else mix_tables(parts, budget)
    return table, Truncation(
        omitted_probability, concatenate_boxes(boxes) if boxes else truncation.boxes, covers_all
    )


def _partition_by_inputs(
    table: JointTable, inputs: Sequence[Node], budget: Budget
) -> Iterator[tuple[list[int], JointTable]]:
    """Yield each distinct combination of values of `inputs`, with its rows of `table`."""
    if not inputs:
        yield [], table
        return
    values = np.array([_evaluate_with_budget(node, table.rows, budget) for node in inputs])
    budget.spend(_SORT_COST * values.size)
    order = np.lexsort(values)
    values = values[:, order]
    starts = [0, *(np.flatnonzero((values[:, 1:] != values[:, :-1]).any(axis=0)) + 1).tolist()]
    budget.require(len(starts) * _PARTITION_COST)
    for start, row_indices in budget.iter_scattered(
        list(zip(starts, np.split(order, starts[1:]), strict=True))
    ):
        budget.spend(_PARTITION_COST)
        yield values[:, start].tolist(), JointTable(table.rows[row_indices], table.probabilities[row_indices])
