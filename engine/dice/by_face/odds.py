"""The joint distribution of pool statistics, without enumerating the pools.

Faces are traversed in descending order. A state holds the number of unassigned dice in each supply and the
registers that the statistics need. At each face, every state branches on the number of dice that show it, the
trackers and accumulators update their registers, and equal states are merged, all as array operations. Every
term is positive, so tails have a small relative error. The idea is icepool's (Liu, "Icepool: Efficient
Computation of Dice Pool Probabilities", 2022), which processes one state at a time in exact integers.
"""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import batched, chain

import numpy as np

from oddsmith.engine.dice.by_face.plan import FacePlan
from oddsmith.engine.dice.by_face.states import FACE_COST, States, check_state_count, concatenate_states
from oddsmith.engine.dice.independent import IndependentEvaluator
from oddsmith.engine.dice.nodes import Drawn, Pool, PoolView
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.dice.views import get_constant_arguments
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.distribution import Bounds, Distribution, Remainder, build_distribution

# The steps for one tracker or accumulator: for each face, and for each transition.
_UPDATE_COST, _UPDATE_TRANSITION_COST = 6_000, 3
_MIN_BLOCK_FACES = 100


def compute_distribution_by_face(node: PoolView | Drawn, evaluator: IndependentEvaluator) -> Distribution:
    """Return the distribution of `node`: a view of unnamed pools, or the total of a draw."""
    plan = FacePlan([node], {}, evaluator)
    rows, probabilities = compute_joint_rows(plan, [[1]], [math.inf], evaluator.budget)
    result = build_distribution(rows[:, 0], probabilities)
    if not (omitted_probability := sum(source.omitted_probability for source in plan.supply_groups)):
        return result
    low, high = BoundsEvaluator({}).compute_bounds(node)
    return result._replace(
        remainder=Remainder(
            omitted_probability, low, high, _compute_unlisted_bounds(node, plan, result, (low, high))
        )
    )


def _compute_unlisted_bounds(
    node: PoolView | Drawn, plan: FacePlan, listed: Distribution, bounds: Bounds
) -> Bounds | None:
    """Return the range in which an unbounded pool may have results missing from `listed`, or None."""
    if not (isinstance(node, PoolView) and node.operation in ("match", "sets", "run")):
        return bounds
    (pool,) = node.pools
    if not isinstance(pool, Pool) or pool.selects:
        return bounds
    if not all(source.has_all_faces for source in plan.supply_groups):
        # With enough listed faces for all dice to differ, unlisted faces produce no new grouping.
        return (listed.low, bounds[1]) if len(plan.faces) > 2 * plan.trackers[0].max_size else bounds
    # These statistics never decrease with more dice, and `sets` and `run` stop increasing once every face can
    # be filled.
    copies_per_face = math.prod(get_constant_arguments(node))
    can_fill = all(
        supply.max_size >= copies_per_face * len(supply.faces)
        for source in plan.supply_groups
        for supply, sizes in zip(source.supplies, source.sizes.T, strict=True)
        if source.omitted_probability and sizes.min() < sizes.max()
    )
    return None if can_fill and node.operation != "match" else (listed.low, bounds[1])


def compute_joint_rows(
    plan: FacePlan, factors: Sequence[Sequence[int]], caps: Sequence[float], budget: Budget
) -> tuple[Ints, Floats]:
    """Return the joint distribution of some columns, as possibly repeated rows and their probabilities.

    Each column is the sum of the accumulators of `plan`, weighted by its entry in `factors`, and saturates at
    its entry in `caps`.
    """
    registers = plan.registers
    total_registers: dict[int, int] = {}
    for column, (column_factors, cap) in enumerate(zip(factors, caps, strict=True)):
        term_bounds = [
            (accumulator.low * multiplier, accumulator.high * multiplier)
            for accumulator, multiplier in zip(plan.accumulators, column_factors, strict=True)
        ]
        low, high = sum(map(min, term_bounds)), sum(map(max, term_bounds))
        if low < high:
            total_registers[column] = registers.allocate_register(int(min(high, cap)), low)
    if not registers.sizes:
        return np.zeros((1, len(factors)), np.int64), np.ones(1)
    traversal = _FaceTraversal(
        plan, [(index, factors[column], caps[column]) for column, index in total_registers.items()]
    )
    states = traversal.compute_final_states(budget)
    rows = np.zeros((len(states.probabilities), len(factors)), np.int64)
    for column, column_factors in enumerate(factors):
        if column in total_registers:
            rows[:, column] = states.values[total_registers[column]]
        for accumulator, factor in zip(plan.accumulators, column_factors, strict=True):
            if factor and accumulator.result_register is not None:
                rows[:, column] += factor * states.values[accumulator.result_register]
    return rows, states.probabilities


class _FaceTraversal:
    """A traversal of all faces of `plan`. Each of `totals` is a (register, factors, cap) tuple."""

    def __init__(self, plan: FacePlan, totals: Sequence[tuple[int, Sequence[int], float]]) -> None:
        self._plan, self._totals = plan, totals

    def compute_final_states(self, budget: Budget) -> States:
        """Return the states after the last face, charging `budget` for each face."""
        plan = self._plan
        update_count = len(plan.trackers) + len(plan.accumulators)
        budget.require((FACE_COST + _UPDATE_COST * update_count) * len(plan.faces))
        states = plan.build_initial_states()
        # The cost grows with the states, so it is extrapolated from equal blocks of faces.
        block_size = math.ceil(len(plan.faces) / max(len(plan.faces) // _MIN_BLOCK_FACES, 1)) or 1
        blocks = budget.iter_sequential(list(batched(plan.faces, block_size, strict=False)))
        for face_index, face in enumerate(chain.from_iterable(blocks)):
            assignments = {
                index: assignment
                for index, supply in plan.supplies.items()
                if (assignment := supply.compute_assignment(face, budget))
            }
            parts, state_count = [], 0
            for batch in states.iter_batches(assignments, len(plan.faces) - face_index - 1, budget):
                for index, assignment in assignments.items():
                    batch.assign_face(index, assignment)
                budget.spend(
                    update_count * (_UPDATE_COST + _UPDATE_TRANSITION_COST * len(batch.probabilities))
                )
                parts.append(self._update_registers(batch, face).merge_if_large(plan.registers, budget))
                check_state_count(
                    state_count := state_count + len(parts[-1].probabilities), len(batch.values)
                )
                if len(parts) > 1 and state_count > 20 * len(parts[0].probabilities):
                    parts = [concatenate_states(parts).merge_duplicates(plan.registers, budget)]
                    state_count = len(parts[0].probabilities)
            states = (
                parts[0]
                if len(parts) == 1
                else concatenate_states(parts).merge_duplicates(plan.registers, budget)
            )
            if not any(np.count_nonzero(states.values[index]) for index in plan.supplies):
                break
        for size_register in plan.assumed_size_registers:
            states = states.select_states(states.values[size_register] == 0)
        return states

    def _update_registers(self, states: States, face: int) -> States:
        """Update the registers of `states` after `face` has been assigned."""
        plan, values = self._plan, states.values
        for tracker in plan.trackers:
            tracker.process_face(states)
        increments = [accumulator.process_face(states, face) for accumulator in plan.accumulators]
        for index, factors, cap in self._totals:
            for increment, factor in zip(increments, factors, strict=True):
                if factor and increment is not None:
                    values[index] = values[index] + (increment if factor == 1 else increment * factor)
            if cap < math.inf:
                values[index] = np.minimum(values[index], int(cap))
        if plan.assumed_size_registers:
            return states.select_states(
                reduce(
                    np.logical_and,
                    (values[size_register] >= 0 for size_register in plan.assumed_size_registers),
                )
            )
        final_masks = []
        for accumulator in plan.accumulators:
            if accumulator.is_done:
                continue
            if (is_final := accumulator.get_final_mask(states)) is None:
                return states
            final_masks.append(is_final)
        # Discard the unassigned dice that cannot affect the result, so that these states stop branching.
        is_open = ~reduce(np.logical_and, final_masks) if final_masks else False
        for index in plan.supplies:
            values[index] = values[index] * is_open
        return states
