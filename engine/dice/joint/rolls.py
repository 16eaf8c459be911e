"""The contribution of one roll to each column, computed by die or by face without enumerating the pool."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np

from oddsmith.engine.dice.by_face.supplies import expand_assignment, expand_branches, iter_draw_assignments
from oddsmith.engine.dice.explosions import ModifiedDie
from oddsmith.engine.dice.faces import MAX_POOL_SIZE, check_dice_count, check_draw_count, score_faces
from oddsmith.engine.dice.independent import IndependentEvaluator
from oddsmith.engine.dice.joint.columns import Columns, Statistic
from oddsmith.engine.dice.joint.remainders import Truncation, create_empty_truncation
from oddsmith.engine.dice.joint.table import (
    JointTable,
    add_copies,
    add_disjoint_tables,
    build_merged_table,
    charge_rows,
    check_row_count,
    combine_tables,
    mix_tables,
)
from oddsmith.engine.dice.nodes import Dice, Let, Node, Number, Pool, PoolView, Select, SymbolDice, Variable
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.dice.symbols import MAX_SYMBOL_DICE, SymbolDie
from oddsmith.engine.dice.trees import find_free_variables, get_plain_groups, substitute_variables
from oddsmith.engine.dice.views import (
    build_scoring,
    get_constant_arguments,
    is_dice_valued,
    list_source_pools,
)
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.bounds import multiply_bounds
from oddsmith.engine.probability.distribution import Bounds, Distribution, build_distribution
from oddsmith.engine.probability.sums import add
lazy from oddsmith.engine.dice.by_face.odds import compute_joint_rows
lazy from oddsmith.engine.dice.by_face.plan import FacePlan


def _compute_draw_table(
    items: Sequence[tuple[int, JointTable]],
    count: Distribution,
    caps: Ints,
    add_tables: Callable[[JointTable, JointTable], JointTable],
    budget: Budget,
) -> JointTable:
    """Return the table of a draw of `count` cards. `items` has each kind's copy count and one-card table.

    Kinds are processed in turn, like faces, with an extra column for the number of unassigned cards.
    """
    kinds: dict[bytes, tuple[int, JointTable]] = {}
    for copies, item_table in items:
        key = item_table.rows.tobytes() + item_table.probabilities.tobytes()
        kinds[key] = copies + kinds.get(key, (0,))[0], item_table
    width, max_count = len(caps), count.outcomes.item(-1)
    assignments = iter_draw_assignments([copies for copies, _ in kinds.values()], max_count, budget)
    rows, probabilities = np.zeros((len(count.outcomes), width + 1), np.int64), count.probabilities
    rows[:, -1] = count.outcomes
    for (copies, item_table), assignment in zip(kinds.values(), assignments, strict=True):
        sums, sizes = _stack_copy_sums(item_table, min(copies, max_count), add_tables)
        if assignment.branch_counts is not None:
            charge_rows(int(assignment.branch_counts.take(rows[:, -1]).sum()), width + 1, budget)
        source_indices, drawn, draw_probabilities = expand_assignment(assignment, rows[:, -1])
        charge_rows(int(sizes.take(drawn).sum()), width + 1, budget)
        branch_indices, sum_indices = expand_branches(sizes.take(drawn))
        source_indices, drawn = source_indices.take(branch_indices), drawn.take(branch_indices)
        sum_indices += (sizes.cumsum() - sizes).take(drawn)
        rows = rows[source_indices]
        rows[:, :-1] = np.minimum(rows[:, :-1] + sums.rows[sum_indices], caps)
        rows[:, -1] -= drawn
        rows, probabilities = build_merged_table(
            rows,
            probabilities.take(source_indices)
            * draw_probabilities.take(branch_indices)
            * sums.probabilities.take(sum_indices),
        )
    return JointTable(rows[:, :-1], probabilities)


def _stack_copy_sums(
    item_table: JointTable, max_count: int, add_tables: Callable[[JointTable, JointTable], JointTable]
) -> tuple[JointTable, Ints]:
    """Return the stacked tables of 0 to `max_count` copies of `item_table`, and the row count of each."""
    if len(item_table.rows) == 1:
        return JointTable(
            np.arange(max_count + 1)[:, None] * item_table.rows, np.ones(max_count + 1)
        ), np.ones(max_count + 1, np.int64)
    tables = [JointTable(np.zeros_like(item_table.rows[:1]), np.ones(1))]
    while len(tables) <= max_count:
        tables.append(add_tables(tables[-1], item_table))
    stacked = JointTable(*(np.concatenate(parts) for parts in zip(*tables, strict=True)))
    return stacked, np.array([len(table.rows) for table in tables])


# Above this many pairs of rows, tables with one nonzero column are added by convolution.
_CONVOLUTION_PAIR_THRESHOLD = 5_000
_MAX_FACE = 10**9
_MAX_SPLIT_VALUES, _MAX_SPLIT_BOXES = 16, 150


class RollTableBuilder:
    """A builder of the joint tables of one named roll, together with `partners`, which share its views."""

    def __init__(
        self, name: str, partners: Mapping[str, Node], columns: Columns, evaluator: IndependentEvaluator
    ) -> None:
        self._name, self._partners, self._evaluator = name, partners, evaluator
        roll_names = {name, *partners}
        self._statistics = [
            statistic
            for statistic in columns.statistics
            if not roll_names.isdisjoint(find_free_variables(statistic))
        ]
        self._factors = {
            statistic: np.array([form.get(statistic, 0) for form in columns.forms])
            for statistic in self._statistics
        }
        self._columns, self._width = columns, len(columns.forms)
        self._caps = np.minimum(columns.caps, 2**62).astype(np.int64)

    def build_table(self, roll: Node) -> tuple[JointTable, Truncation]:
        """Return the table of the contributions of `roll` to the columns, and its truncation."""
        if isinstance(roll, SymbolDice):
            table, omitted_probability = self._build_symbol_table(roll)
        elif len(self._statistics) == 1 and _has_distinct_pools(self._statistics[0]):
            return self._build_single_statistic_table(roll)
        elif (groups := _get_independent_groups(roll)) and all(map(_is_additive, self._statistics)):
            table, omitted_probability = self._build_table_by_die(groups)
        else:
            table, omitted_probability = self._build_table_by_face(roll)
        if not omitted_probability:
            return table, create_empty_truncation(self._width)
        return table, Truncation(
            omitted_probability,
            self._build_split_boxes(
                [self._compute_truncated_bounds(statistic, roll) for statistic in self._statistics]
            ),
        )

    def compute_bounding_box(self, roll: Node, inputs: Mapping[str, Bounds]) -> Floats:
        """Return a box that contains every contribution of `roll`, for inputs within `inputs`."""
        bounds_evaluator = BoundsEvaluator(inputs)
        return self._build_box(
            [
                bounds_evaluator.compute_bounds(self._build_let(statistic, roll))
                for statistic in self._statistics
            ]
        )

    def _build_let(self, statistic: Statistic, roll: Node) -> Let:
        return Let(((self._name, roll), *self._partners.items()), statistic)

    def _substitute_rolls(self, statistic: Statistic, roll: Node) -> Node:
        """Substitute `roll` and the partners into `statistic`, which uses each of them once."""
        return substitute_variables(statistic, {self._name: roll, **self._partners})

    def _build_split_boxes(self, ranges: Sequence[Bounds]) -> Floats:
        """Return boxes for `ranges`, split at low values so that columns of one statistic stay correlated."""
        piece_count = min(int(_MAX_SPLIT_BOXES ** (1 / len(ranges))), _MAX_SPLIT_VALUES)
        return np.concatenate(
            list(map(self._build_box, product(*(_split_bounds(bounds, piece_count) for bounds in ranges))))
        )

    def _build_box(self, ranges: Sequence[Bounds]) -> Floats:
        """Return the contribution when the statistics lie in `ranges`, as an array of one box."""
        terms = [
            [multiply_bounds(bounds, (factor, factor)) for factor in factors.tolist()]
            for bounds, factors in zip(ranges, self._factors.values(), strict=True)
        ]
        box: Floats = np.array(terms, np.float64).sum(axis=0).T[None]
        return box

    def add_tables(self, left: JointTable, right: JointTable) -> JointTable:
        """Return the sum of the independent tables `left` and `right`, saturated at the column caps."""
        left_mask, right_mask = left.rows.any(axis=0), right.rows.any(axis=0)
        if not (left_mask & right_mask).any():
            return add_disjoint_tables(left, right, self._evaluator.budget)
        if (
            len(left.rows) * len(right.rows) > _CONVOLUTION_PAIR_THRESHOLD
            and np.count_nonzero(left_mask | right_mask) == 1
        ):
            column = left_mask.argmax()
            first, second = (
                build_distribution(table.rows[:, column], table.probabilities) for table in (left, right)
            )
            outcomes, probabilities, _ = add(first, second, self._evaluator.budget)
            return build_merged_table(np.minimum(np.outer(outcomes, left_mask), self._caps), probabilities)
        return combine_tables(left, right, self._add_rows, self._evaluator.budget)

    def _add_rows(self, left: Ints, right: Ints) -> Ints:
        total: Ints = np.minimum(left + right, self._caps)
        return total

    def _create_zero_table(self) -> JointTable:
        return JointTable(np.zeros((1, self._width), np.int64), np.ones(1))

    def _build_symbol_table(self, roll: SymbolDice) -> tuple[JointTable, float]:
        evaluator = self._evaluator
        counts = [evaluator.compute_distribution(group.copies) for group in roll.groups]
        check_limit(
            sum(count.outcomes.item(-1) for count in counts), MAX_SYMBOL_DICE, "dice in a pool with symbols"
        )
        total = self._create_zero_table()
        for count, (_, source) in zip(counts, roll.groups, strict=True):
            if isinstance(source, SymbolDie):
                check_dice_count(count)
                if (die := self._build_symbol_die_table(source)).rows.any():
                    total = self._add_random_copies(total, die, count)
            else:
                check_draw_count(count, sum(copies for copies, _ in source.items))
                items = [(copies, self._build_symbol_die_table(item)) for copies, item in source.items]
                total = self.add_tables(
                    total, _compute_draw_table(items, count, self._caps, self.add_tables, evaluator.budget)
                )
        return total, sum(count.remainder.probability for count in counts if count.remainder)

    def _build_symbol_die_table(self, die: SymbolDie) -> JointTable:
        symbols = [statistic.symbol for statistic in self._statistics if isinstance(statistic, Variable)]
        symbol_counts = np.array([[face.get(symbol, 0) for symbol in symbols] for face in die.faces])
        rows, probabilities = (
            symbol_counts @ np.array(list(self._factors.values())),
            np.array(die.compute_probabilities()),
        )
        return build_merged_table(
            np.minimum(rows, self._caps)[probabilities > 0], probabilities[probabilities > 0]
        )

    def _build_single_statistic_table(self, roll: Node) -> tuple[JointTable, Truncation]:
        """Return the table and truncation of the only statistic, from its univariate distribution."""
        (statistic,) = self._statistics
        result = self._evaluator.compute_distribution(self._substitute_rolls(statistic, roll))
        _check_face_magnitude(result)
        charge_rows(len(result.outcomes), self._width, self._evaluator.budget)
        table = build_merged_table(
            np.minimum(np.outer(result.outcomes, self._factors[statistic]), self._caps), result.probabilities
        )
        truncation = create_empty_truncation(self._width)
        if result.remainder:
            boxes = (
                self._build_split_boxes([result.unlisted_bounds])
                if result.unlisted_bounds
                else truncation.boxes
            )
            truncation = Truncation(
                result.remainder.probability, boxes, result.unlisted_bounds == result.remainder.bounds
            )
        return table, truncation

    def _build_table_by_face(self, roll: Node) -> tuple[JointTable, float]:
        plan = FacePlan(self._statistics, {self._name: roll, **self._partners}, self._evaluator)
        check_limit(max(map(abs, plan.faces), default=0), _MAX_FACE, "for the result of a named roll")
        factors = np.array(list(self._factors.values())).T.tolist()
        rows, probabilities = compute_joint_rows(plan, factors, self._columns.caps, self._evaluator.budget)
        return build_merged_table(np.minimum(rows, self._caps), probabilities), sum(
            supply_group.omitted_probability for supply_group in plan.supply_groups
        )

    def _build_table_by_die(self, dice_groups: Sequence[Dice]) -> tuple[JointTable, float]:
        """Return the table and omitted probability of additive statistics, by repeated doubling."""
        evaluator = self._evaluator
        members = []
        omitted_probability = 0.0
        for dice in dice_groups:
            count = evaluator.compute_distribution(dice.count)
            check_dice_count(count)
            check_limit(count.outcomes[-1], MAX_POOL_SIZE, "dice in a roll that is used in several ways")
            die = ModifiedDie(
                dice, evaluator.compute_distribution(dice.die), evaluator.tolerance, evaluator.budget
            )
            configurations = list(die.iter_configurations(1, 0))
            members.append((count, configurations))
            omitted_per_die = sum(
                probability * copies * face.remainder.probability
                for probability, groups in configurations
                for face, copies in groups
                if face.remainder
            )
            if die.is_unbounded:
                omitted_per_die += evaluator.tolerance
            omitted_probability += count.outcomes.item(-1) * omitted_per_die + (count.remainder or (0,))[0]
        faces = {
            id(die): die for _, configurations in members for _, groups in configurations for die, _ in groups
        }
        for face in faces.values():
            _check_face_magnitude(face)
        tables = {key: self._build_die_table(die) for key, die in faces.items()}
        total = empty = self._create_zero_table()
        for count, configurations in members:
            chains = []
            for probability, groups in configurations:
                chain = empty
                for face, copies in groups:
                    chain = add_copies(chain, tables[id(face)], copies, self.add_tables, evaluator.budget)
                chains.append((probability, chain))
            total = self._add_random_copies(total, mix_tables(chains, evaluator.budget), count)
        return total, omitted_probability

    def _compute_truncated_bounds(self, statistic: Statistic, roll: Node) -> Bounds:
        """Return the bounds of `statistic` over the truncated outcomes of `roll`."""
        is_plain = _is_additive(statistic) and not isinstance(roll, SymbolDice) and not self._partners
        if is_plain and (
            remainder := self._evaluator.compute_distribution(
                self._substitute_rolls(statistic, roll)
            ).remainder
        ):
            return remainder.bounds
        return BoundsEvaluator({}).compute_bounds(self._build_let(statistic, roll))

    def _add_random_copies(self, total: JointTable, die: JointTable, count: Distribution) -> JointTable:
        if len(count.outcomes) == 1:
            return add_copies(total, die, count.outcomes.item(0), self.add_tables, self._evaluator.budget)
        parts, added_count = [], 0
        row_count = 0
        for size, probability in zip(count.outcomes.tolist(), count.probabilities.tolist(), strict=True):
            total, added_count = (
                add_copies(total, die, size - added_count, self.add_tables, self._evaluator.budget),
                size,
            )
            parts.append((probability, total))
            check_row_count(row_count := row_count + len(total.rows), total.rows.shape[1])
        return mix_tables(parts, self._evaluator.budget)

    def _build_die_table(self, die: Distribution) -> JointTable:
        charge_rows(len(die.outcomes), self._width, self._evaluator.budget)
        rows = np.zeros((len(die.outcomes), self._width), np.int64)
        for statistic, factors in self._factors.items():
            scoring = (
                build_scoring(statistic, get_constant_arguments(statistic))
                if isinstance(statistic, PoolView)
                else None
            )
            rows += np.outer(score_faces(scoring, die.outcomes), factors)
        return build_merged_table(rows, die.probabilities)


def _has_distinct_pools(statistic: Statistic) -> bool:
    pools = list_source_pools(statistic)
    return len(pools) == len(set(pools))


def _is_additive(statistic: Statistic) -> bool:
    if isinstance(statistic, Variable):
        return True
    return statistic.operation in ("score", "count") and isinstance(statistic.pools[0], Variable)


def _get_independent_groups(roll: Node) -> tuple[Dice, ...]:
    """Return the dice groups of `roll` if its dice are mutually independent, else an empty tuple."""
    if not is_dice_valued(roll):
        return (Dice(Number(1), roll),)
    match roll:
        case Pool((Dice(Number(count)), *_), (Select("keep", _, 1),)) if count > 0:
            return (Dice(Number(1), roll),)
    return get_plain_groups(roll)


def _check_face_magnitude(roll: Distribution) -> None:
    largest = max(-roll.outcomes.item(0), roll.outcomes.item(-1))
    check_limit(largest, _MAX_FACE, "for the result of a named roll")


def _split_bounds(bounds: Bounds, max_count: int) -> list[Bounds]:
    """Split `bounds` that start near 0 into at most `max_count` ranges: single values, then the rest."""
    low, high = bounds
    if abs(low) >= _MAX_SPLIT_VALUES:
        return [bounds]
    singleton_count = int(min(max_count - 1, high - low))
    return [
        *((low + offset, low + offset) for offset in range(singleton_count)),
        (low + singleton_count, high),
    ]
