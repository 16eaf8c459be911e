"""Compilation of pool expressions into supplies, trackers and accumulators.

A tracker represents the dice of a pool, or those that remain after selection or cancellation. At each face it
computes how many of its dice show that face, from its source trackers and its own registers. An accumulator
computes one statistic from the counts of its trackers.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.by_face.states import FACE_COST, Registers, States, check_state_count
from oddsmith.engine.dice.by_face.supplies import (
    CardSupply,
    DiceSupply,
    FaceSupply,
    expand_assignment,
    iter_draw_assignments,
)
from oddsmith.engine.dice.errors import NonconstantValueError, SharedDiceError, UnevenMiddleError
from oddsmith.engine.dice.explosions import ModifiedDie
from oddsmith.engine.dice.faces import (
    MAX_POOL_SIZE,
    check_dice_count,
    check_draw_count,
    compute_kept_range,
    score_faces,
)
from oddsmith.engine.dice.hazards import IdenticalDice, collect_faces, partition_into_families
from oddsmith.engine.dice.independent import IndependentEvaluator
from oddsmith.engine.dice.nodes import Dice, Drawn, Labelled, Node, Number, Pool, PoolView, Select, Variable
from oddsmith.engine.dice.views import build_scoring, build_select, get_constant_arguments, is_dice_valued
from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.distribution import Distribution


class PoolTracker:
    """The base class of trackers, which count a pool's dice face by face in each state."""

    # For each state: the number of dice that show the current face and, if `knows_remaining`, the number that
    # show later faces.
    face_counts: Ints
    remaining_counts: Ints

    def __init__(self, max_size: int, *, has_fixed_size: bool = False, knows_remaining: bool = False) -> None:
        """Initialize a tracker of at most `max_size` dice, or exactly that many if `has_fixed_size`."""
        self.max_size, self.has_fixed_size, self.knows_remaining = max_size, has_fixed_size, knows_remaining

    def process_face(self, states: States) -> None:
        """Update the counts and `states` for the current face, after the source trackers have done so."""
        raise NotImplementedError

    def get_exhausted_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` in which the pool has no more dice, or None if that is unknown.

        Its supplies may still have unassigned dice in those states.
        """
        return None


class SupplyTracker(PoolTracker):
    """A tracker of all the dice in some supplies, which are identified by their registers."""

    def __init__(self, supplies: Sequence[int], max_size: int, has_fixed_size: bool) -> None:
        super().__init__(max_size, has_fixed_size=has_fixed_size, knows_remaining=True)
        self._supplies = supplies

    def process_face(self, states: States) -> None:
        """Sum the counts of the supplies in `states`."""
        self.face_counts = _sum_counts(
            [states.face_counts[index] for index in self._supplies if index in states.face_counts], states
        )
        self.remaining_counts = _sum_counts([states.values[index] for index in self._supplies], states)


class JoinTracker(PoolTracker):
    """A tracker of the combined dice of `parts`."""

    def __init__(self, parts: Sequence[PoolTracker]) -> None:
        super().__init__(
            sum(part.max_size for part in parts),
            has_fixed_size=all(part.has_fixed_size for part in parts),
            knows_remaining=all(part.knows_remaining for part in parts),
        )
        self._parts = parts

    def process_face(self, states: States) -> None:
        """Sum the counts of the parts in `states`."""
        self.face_counts = _sum_counts([part.face_counts for part in self._parts], states)
        if self.knows_remaining:
            self.remaining_counts = _sum_counts([part.remaining_counts for part in self._parts], states)


class AssumedSizeTracker(PoolTracker):
    """A tracker of a pool whose size is known only after the last face.

    Every size is assumed in a separate initial state, and the states whose assumption proves false are
    discarded.
    """

    def __init__(self, source: PoolTracker, registers: Registers) -> None:
        super().__init__(source.max_size, knows_remaining=True)
        self._source, self.register = source, registers.allocate_register(source.max_size)

    def process_face(self, states: States) -> None:
        """Subtract the source's face counts from the assumed remaining size in `states`."""
        self.face_counts = self._source.face_counts
        self.remaining_counts = states.values[self.register] = states.values[self.register] - self.face_counts


class RankRangeTracker(PoolTracker):
    """A tracker of the dice at ascending ranks `start` to `stop` of a source with known remaining counts."""

    def __init__(self, source: PoolTracker, start: int, stop: int) -> None:
        stop = min(stop, source.max_size)
        start = min(start, stop)
        super().__init__(stop - start, has_fixed_size=source.has_fixed_size, knows_remaining=True)
        self._source, self._start, self._stop = source, start, stop

    def process_face(self, states: States) -> None:
        """Restrict the source's counts to the kept ranks."""
        self.remaining_counts = self._count_kept(self._source.remaining_counts)
        self.face_counts = (
            self._count_kept(self._source.remaining_counts + self._source.face_counts) - self.remaining_counts
        )

    def get_exhausted_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` in which no kept dice remain, or None if that is unknown."""
        return self.remaining_counts == 0 if self._start else self._source.get_exhausted_mask(states)

    def _count_kept(self, lowest_counts: Ints) -> Ints:
        if self._stop < self._source.max_size:
            lowest_counts = np.minimum(lowest_counts, self._stop)
        return np.maximum(lowest_counts - self._start, 0) if self._start else lowest_counts


class HighestDiceTracker(PoolTracker):
    """A tracker that keeps (if `is_keep`) or drops the highest `amount` dice of a pool of any size."""

    def __init__(self, source: PoolTracker, amount: int, is_keep: bool, registers: Registers) -> None:
        amount = min(amount, source.max_size)
        super().__init__(
            amount if is_keep else source.max_size - amount, knows_remaining=source.knows_remaining
        )
        self._source, self._amount, self._is_keep = source, amount, is_keep
        self._seen_register = registers.allocate_register(amount)

    def process_face(self, states: States) -> None:
        """Update the number of highest dice seen in `states`, and the counts that follow from it."""
        source, previous_counts = self._source, states.values[self._seen_register]
        seen_counts = states.values[self._seen_register] = np.minimum(
            previous_counts + source.face_counts, self._amount
        )
        self.face_counts = (
            seen_counts - previous_counts
            if self._is_keep
            else source.face_counts - (seen_counts - previous_counts)
        )
        if self.knows_remaining:
            remaining_counts = np.minimum(source.remaining_counts, self._amount - seen_counts)
            self.remaining_counts = (
                remaining_counts if self._is_keep else source.remaining_counts - remaining_counts
            )

    def get_exhausted_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` in which no kept dice remain, or None if that is unknown."""
        return (
            states.values[self._seen_register] == self._amount
            if self._is_keep
            else self._source.get_exhausted_mask(states)
        )


class MiddleDiceTracker(PoolTracker):
    """A tracker of the middle `amount` dice of a source of any size with known remaining counts."""

    def __init__(self, source: PoolTracker, amount: int, registers: Registers) -> None:
        super().__init__(min(amount, source.max_size), knows_remaining=True)
        self._source, self._seen_register = source, registers.allocate_register(source.max_size)

    def process_face(self, states: States) -> None:
        """Update the counts in `states`. Raise `UnevenMiddleError` if it would drop an odd number."""
        source = self._source
        seen_counts = states.values[self._seen_register] = (
            states.values[self._seen_register] + source.face_counts
        )
        dropped_counts = np.maximum(seen_counts + source.remaining_counts - self.max_size, 0)
        if (dropped_counts % 2).any():
            raise UnevenMiddleError
        self.remaining_counts = np.clip(source.remaining_counts - dropped_counts // 2, 0, self.max_size)
        self.face_counts = (
            np.clip(source.remaining_counts + source.face_counts - dropped_counts // 2, 0, self.max_size)
            - self.remaining_counts
        )


class UniqueTracker(PoolTracker):
    """A tracker that keeps one die of each face."""

    def __init__(self, source: PoolTracker) -> None:
        super().__init__(source.max_size)
        self._source = source

    def process_face(self, states: States) -> None:
        """Cap the source's face counts at 1."""
        self.face_counts = np.minimum(self._source.face_counts, 1)

    def get_exhausted_mask(self, states: States) -> Bools | None:
        """Return the source's mask of exhausted `states`."""
        return self._source.get_exhausted_mask(states)


class CancellationTracker(PoolTracker):
    """A tracker of the dice of `source` that `opponent` does not cancel under `operation`."""

    def __init__(
        self, operation: str, source: PoolTracker, opponent: PoolTracker, registers: Registers
    ) -> None:
        super().__init__(source.max_size)
        self._operation, self._source, self._opponent = operation, source, opponent
        if operation == "cancel below":
            # The number of the opponent's dice that have not yet cancelled a die.
            self._unused_register = registers.allocate_register(min(source.max_size, opponent.max_size))

    def process_face(self, states: States) -> None:
        """Remove the cancelled dice from the source's face counts in `states`."""
        source, cancelling_counts = self._source, self._opponent.face_counts
        if self._operation == "cancel all":
            self.face_counts = source.face_counts * (cancelling_counts == 0)
            return
        if self._operation == "cancel below":
            cancelling_counts = cancelling_counts + states.values[self._unused_register]
            max_size = source.remaining_counts if source.knows_remaining else source.max_size
            unused_counts = np.maximum(cancelling_counts - source.face_counts, 0)
            states.values[self._unused_register] = np.minimum(unused_counts, max_size)
        self.face_counts = np.maximum(source.face_counts - cancelling_counts, 0)

    def get_exhausted_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` in which the source has no more dice, or None if that is unknown."""
        return (
            self._source.remaining_counts == 0
            if self._source.knows_remaining
            else self._source.get_exhausted_mask(states)
        )


def _sum_counts(counts: Sequence[Ints], states: States) -> Ints:
    return sum(counts[1:], counts[0]) if counts else np.zeros(len(states.probabilities), np.int64)


class Accumulator:
    """The base class of accumulators, which compute one statistic of a pool face by face."""

    # Bounds on every partial sum of the increments that `process_face` returns.
    low = 0
    high = 0
    # The register that holds the final value, if the statistic is not a sum of increments.
    result_register: int | None = None
    # Whether no later face can change the statistic in any state.
    is_done = False

    def __init__(self, tracker: PoolTracker) -> None:
        self._tracker = tracker

    def process_face(self, states: States, face: int) -> Ints | None:
        """Update `states` for `face`, and return the increments to the statistic, if any."""
        raise NotImplementedError

    def get_final_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` whose statistic is final, or None if it is final only at the end."""
        return self._tracker.get_exhausted_mask(states)


class ScoreAccumulator(Accumulator):
    """An accumulator of the sum of the dice's scores: the face for a total, or 1 for a success."""

    def __init__(self, tracker: PoolTracker, scores: Mapping[int, int]) -> None:
        super().__init__(tracker)
        self._scores = scores
        self._lowest_scoring_face = min((face for face, score in scores.items() if score), default=math.inf)
        self.low = tracker.max_size * min(min(scores.values(), default=0), 0)
        self.high = tracker.max_size * max(max(scores.values(), default=0), 0)

    def process_face(self, states: States, face: int) -> Ints | None:
        """Return the total score of the dice that show `face`, or None if it scores 0."""
        score, self.is_done = self._scores[face], face <= self._lowest_scoring_face
        if not score:
            return None
        return self._tracker.face_counts if score == 1 else self._tracker.face_counts * score


class SetsAccumulator(Accumulator):
    """An accumulator of the number of faces that occur at least `size` times."""

    def __init__(self, tracker: PoolTracker, size: int) -> None:
        super().__init__(tracker)
        self._size, self.high = size, tracker.max_size // size

    def process_face(self, states: States, face: int) -> Ints | None:
        """Return 1 for each state in which enough dice show `face` to form a set, else 0."""
        return (self._tracker.face_counts >= self._size).astype(np.int64)


class MatchAccumulator(Accumulator):
    """An accumulator of the largest number of dice that show one face."""

    def __init__(self, tracker: PoolTracker, registers: Registers) -> None:
        super().__init__(tracker)
        self.result_register = self._max_register = registers.allocate_register(tracker.max_size)

    def process_face(self, states: States, face: int) -> None:
        """Update the largest face count in `states`."""
        states.values[self._max_register] = np.maximum(
            states.values[self._max_register], self._tracker.face_counts
        )

    def get_final_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` in which the remaining dice cannot form a larger match, or None."""
        if self._tracker.knows_remaining:
            return states.values[self._max_register] >= self._tracker.remaining_counts
        return super().get_final_mask(states)


class RunAccumulator(Accumulator):
    """An accumulator of the length of the longest run of consecutive faces."""

    def __init__(self, tracker: PoolTracker, face_count: int, registers: Registers) -> None:
        super().__init__(tracker)
        self._current_register = registers.allocate_register(min(tracker.max_size, face_count))
        self.result_register = self._max_register = registers.allocate_register(
            min(tracker.max_size, face_count)
        )
        self._last_face: int | None = None
        self._is_consecutive, self._remaining_face_count = False, face_count

    def process_face(self, states: States, face: int) -> None:
        """Update the current and longest run lengths in `states` for `face`."""
        if face != self._last_face:
            self._is_consecutive, self._last_face = self._last_face == face + 1, face
            self._remaining_face_count -= 1
        run_lengths = np.minimum(self._tracker.face_counts, 1)
        if self._is_consecutive:
            run_lengths *= states.values[self._current_register] + 1
        states.values[self._current_register] = run_lengths
        states.values[self._max_register] = np.maximum(states.values[self._max_register], run_lengths)

    def get_final_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` in which the remaining dice cannot form a longer run."""
        max_extension = (
            np.minimum(self._tracker.remaining_counts, self._remaining_face_count)
            if self._tracker.knows_remaining
            else self._remaining_face_count
        )
        is_final: Bools = (
            states.values[self._current_register] + max_extension <= states.values[self._max_register]
        )
        return is_final


class BeatsAccumulator(Accumulator):
    """An accumulator of the pairs that `tracker` wins against `opponent`, both in descending order.

    A die of `opponent` loses if the die paired with it was assigned at an earlier face.
    """

    def __init__(self, tracker: PoolTracker, opponent: PoolTracker, registers: Registers) -> None:
        super().__init__(tracker)
        self._opponent, self.high = opponent, min(tracker.max_size, opponent.max_size)
        # The number of assigned dice in `tracker` minus that in `opponent`. With fixed sizes it follows from
        # the unassigned counts, and needs no register.
        self._lead_register = (
            None
            if tracker.has_fixed_size and opponent.has_fixed_size
            else registers.allocate_register(tracker.max_size, -opponent.max_size)
        )

    def process_face(self, states: States, face: int) -> Ints | None:
        """Return the number of the opponent's dice that show `face` and lose, for each of `states`."""
        tracker, opponent = self._tracker, self._opponent
        if self._lead_register is None:
            lead = (
                opponent.remaining_counts
                + opponent.face_counts
                - tracker.remaining_counts
                - tracker.face_counts
                + (tracker.max_size - opponent.max_size)
            )
        else:
            lead = states.values[self._lead_register]
            states.values[self._lead_register] = lead + tracker.face_counts - opponent.face_counts
        wins: Ints = np.minimum(np.maximum(lead, 0), opponent.face_counts)
        return wins

    def get_final_mask(self, states: States) -> Bools | None:
        """Return a mask of `states` in which the opponent has no more dice, or None if that is unknown."""
        return self._opponent.get_exhausted_mask(states)


_CONFIGURATION_COST = 5_000


class SupplyGroup(NamedTuple):
    """Supplies whose initial sizes are jointly distributed."""

    supplies: Sequence[FaceSupply]
    # A row for each combination of initial sizes, and a column for each supply.
    sizes: Ints
    probabilities: Floats
    # An upper bound on the probability that is truncated from unbounded rolls.
    omitted_probability: float = 0.0
    # Whether every face that its dice can show is listed.
    has_all_faces: bool = True


def _build_dice_supply_groups(groups: Sequence[Dice], evaluator: IndependentEvaluator) -> list[SupplyGroup]:
    """Return one supply group for all `groups` with a fixed dice count, and one for each of the others."""
    fixed_groups, sources = [], []
    for dice in groups:
        count = evaluator.compute_distribution(dice.count)
        check_dice_count(count)
        _check_pool_size(count.outcomes.item(-1))
        die = ModifiedDie(
            dice, evaluator.compute_distribution(dice.die), evaluator.tolerance, evaluator.budget
        )
        if not die.is_single_die or count.low != count.high:
            sources.append(_build_variable_supply_group(count, die, evaluator))
        elif count.low:
            fixed_groups.append(IdenticalDice(die.compute_total(None), int(count.low)))
    if not fixed_groups:
        return sources
    _check_pool_size(sum(size for _, size in fixed_groups))
    faces = collect_faces(fixed_groups, evaluator.budget)
    evaluator.budget.require(FACE_COST * len(faces))
    descending_faces = faces[::-1].tolist()
    supplies = [
        DiceSupply(descending_faces, family, family.size)
        for family in partition_into_families(fixed_groups, faces, 1)
    ]
    omitted_probability = sum(size * die.remainder.probability for die, size in fixed_groups if die.remainder)
    sizes = np.array([[supply.max_size for supply in supplies]])
    return [SupplyGroup(supplies, sizes, np.ones(1), omitted_probability, not omitted_probability), *sources]


def _build_deck_supply_group(draw: Drawn, evaluator: IndependentEvaluator) -> SupplyGroup:
    """Return a supply group for `draw`: one supply for the plain cards, and one for each kind of die."""
    count = evaluator.compute_distribution(draw.count)
    remaining_count = sum(copies for copies, _ in draw.deck.items)
    check_draw_count(count, remaining_count)
    _check_pool_size(max_size := count.outcomes.item(-1))
    cards: Counter[int] = Counter()
    dice: list[Distribution] = []
    columns: list[Ints] = []
    unassigned, probabilities = count.outcomes, count.probabilities
    for copies, item in draw.deck.items:
        if isinstance(item, Number):
            cards[item.value] += copies
            continue
        remaining_count -= copies
        check_state_count(len(unassigned) * (min(copies, max_size) + 1), len(columns) + 2)
        source_indices, drawn, draw_probabilities = expand_assignment(
            next(iter_draw_assignments([copies, remaining_count], max_size, evaluator.budget)), unassigned
        )
        columns = [*(column.take(source_indices) for column in columns), drawn]
        unassigned, probabilities = (
            unassigned.take(source_indices) - drawn,
            probabilities.take(source_indices) * draw_probabilities,
        )
        dice.append(evaluator.compute_distribution(item))
    supplies = [_build_supply(die, column, evaluator) for die, column in zip(dice, columns, strict=True)]
    if cards:
        supplies.append(CardSupply(cards, int(unassigned.max())))
        columns.append(unassigned)
    omitted_probability = sum(
        max_size * roll.remainder.probability for roll in (count, *dice) if roll.remainder
    )
    return SupplyGroup(
        supplies, np.array(columns).T, probabilities, omitted_probability, not omitted_probability
    )


def _build_variable_supply_group(
    count: Distribution, die: ModifiedDie, evaluator: IndependentEvaluator
) -> SupplyGroup:
    """Return a supply group for dice that explode, or whose `count` is rolled."""
    kinds: dict[int, Distribution] = {}
    configurations: dict[tuple[tuple[int, int], ...], float] = defaultdict(float)
    for size, size_probability in zip(count.outcomes.tolist(), count.probabilities.tolist(), strict=True):
        for probability, groups in die.iter_configurations(size, 0):
            evaluator.budget.spend(_CONFIGURATION_COST)
            copies: dict[int, int] = defaultdict(int)
            for kind, amount in groups:
                kinds[id(kind)] = kind
                copies[id(kind)] += amount
            configurations[tuple(copies.items())] += size_probability * probability
        check_state_count(len(configurations), 100)
    sizes = np.array([[copies.get(key, 0) for key in kinds] for copies in map(dict, configurations)])
    supplies = [
        _build_supply(kind, column, evaluator) for kind, column in zip(kinds.values(), sizes.T, strict=True)
    ]
    unlisted_probability = sum(
        supply.max_size * kind.remainder.probability
        for supply, kind in zip(supplies, kinds.values(), strict=True)
        if kind.remainder
    )
    omitted_probability = unlisted_probability + (count.remainder.probability if count.remainder else 0)
    if die.is_unbounded and count.high:
        omitted_probability += evaluator.tolerance
    return SupplyGroup(
        supplies,
        sizes,
        np.array(list(configurations.values())),
        omitted_probability,
        not unlisted_probability,
    )


def _build_supply(die: Distribution, sizes: Ints, evaluator: IndependentEvaluator) -> FaceSupply:
    _check_pool_size(max_size := int(sizes.max()))
    evaluator.budget.require(FACE_COST * len(die.outcomes))
    (family,) = partition_into_families([IdenticalDice(die, 1)], die.outcomes, 1)
    return DiceSupply(die.outcomes[::-1].tolist(), family, max_size)


def _check_pool_size(size: int) -> None:
    check_limit(size, MAX_POOL_SIZE, "dice in a pool that is looked at face by face")


class FacePlan:
    """The supplies, trackers and accumulators that compute `statistics`.

    `rolls` maps each variable name to its dice.
    """

    def __init__(
        self, statistics: Sequence[Node], rolls: Mapping[str, Node], evaluator: IndependentEvaluator
    ) -> None:
        self._rolls, self._evaluator = rolls, evaluator
        self._named_trackers: dict[str, PoolTracker] = {}
        # For registers that do not start at 0: their indices, a row for each combination of initial values,
        # and the weight of each row.
        self._initial_values: list[tuple[Sequence[int], Ints, Floats]] = []
        self.registers = Registers()
        self.supply_groups: list[SupplyGroup] = []
        # Keyed by the register that holds the supply's unassigned count.
        self.supplies: dict[int, FaceSupply] = {}
        # In dependency order: each tracker follows its sources.
        self.trackers: list[PoolTracker] = []
        self.assumed_size_registers: list[int] = []
        trackers = [list(map(self._build_tracker, _get_operand_pools(node))) for node in statistics]
        self.faces = sorted(
            {face for supply in self.supplies.values() for face in supply.faces}, reverse=True
        )
        self.accumulators = [
            self._build_accumulator(node, *operand_trackers)
            for node, operand_trackers in zip(statistics, trackers, strict=True)
        ]

    def build_initial_states(self) -> States:
        """Return the states before the first face, one for each combination of initial register values."""
        values, probabilities = np.zeros((len(self.registers.sizes), 1), np.int64), np.ones(1)
        for indices, sizes, weights in self._initial_values:
            if len(weights) == 1:
                values[indices] = sizes.T
                continue
            check_state_count(len(probabilities) * len(weights), len(values))
            values = values.repeat(len(weights), axis=1)
            values[indices] = np.tile(sizes.T, len(probabilities))
            probabilities = np.outer(probabilities, weights).ravel()
        return States(list(values), probabilities)

    def _build_accumulator(self, node: Node, tracker: PoolTracker, *others: PoolTracker) -> Accumulator:
        if not isinstance(node, PoolView) or is_dice_valued(node):
            return ScoreAccumulator(tracker, dict(zip(self.faces, self.faces, strict=True)))
        match node.operation:
            case "match":
                return MatchAccumulator(tracker, self.registers)
            case "run":
                return RunAccumulator(tracker, len(self.faces), self.registers)
            case "sets":
                return SetsAccumulator(tracker, *get_constant_arguments(node))
            case "beats":
                return BeatsAccumulator(tracker, others[0], self.registers)
            case "slay":
                raise SharedDiceError
        scores = score_faces(
            build_scoring(node, get_constant_arguments(node)), np.array(self.faces, np.int64)
        )
        return ScoreAccumulator(tracker, dict(zip(self.faces, scores.tolist(), strict=True)))

    def _build_tracker(self, node: Node) -> PoolTracker:
        match node:
            case Labelled(_, operand):
                return self._build_tracker(operand)
            case Variable(name):
                if name not in self._rolls:
                    raise NonconstantValueError
                if name not in self._named_trackers:
                    self._named_trackers[name] = self._build_tracker(self._rolls[name])
                return self._named_trackers[name]
            case Drawn():
                return self._build_supply_tracker([_build_deck_supply_group(node, self._evaluator)])
            case Pool(groups, selects, None):
                tracker = self._build_supply_tracker(_build_dice_supply_groups(groups, self._evaluator))
                for select in selects:
                    tracker = self._build_select_tracker(tracker, select)
                return tracker
            case PoolView() if is_dice_valued(node):
                return self._build_view_tracker(node, list(map(self._build_tracker, node.pools)))
        return self._build_supply_tracker(_build_dice_supply_groups([Dice(Number(1), node)], self._evaluator))

    def _build_view_tracker(self, view: PoolView, trackers: Sequence[PoolTracker]) -> PoolTracker:
        if select := build_select(view, get_constant_arguments(view)):
            return self._build_select_tracker(trackers[0], select)
        if view.operation == "unique":
            return self._register_tracker(UniqueTracker(trackers[0]))
        if view.operation == "join":
            return self._register_tracker(JoinTracker(trackers))
        return self._register_tracker(
            CancellationTracker(view.operation, trackers[0], trackers[1], self.registers)
        )

    def _build_supply_tracker(self, supply_groups: Sequence[SupplyGroup]) -> PoolTracker:
        supply_registers: list[int] = []
        max_size, has_fixed_size = 0, True
        for supply_group in supply_groups:
            indices = [self.registers.allocate_register(supply.max_size) for supply in supply_group.supplies]
            self.supplies.update(zip(indices, supply_group.supplies, strict=True))
            self._initial_values.append((indices, supply_group.sizes, supply_group.probabilities))
            supply_registers += indices
            totals = set(map(sum, supply_group.sizes.tolist()))
            max_size, has_fixed_size = max_size + max(totals), has_fixed_size and len(totals) == 1
        self.supply_groups += supply_groups
        return self._register_tracker(SupplyTracker(supply_registers, max_size, has_fixed_size))

    def _build_select_tracker(self, tracker: PoolTracker, select: Select) -> PoolTracker:
        action, end, amount = select
        if tracker.has_fixed_size:
            return self._register_tracker(
                RankRangeTracker(tracker, *compute_kept_range([select], tracker.max_size))
            )
        if end == "high":
            return self._register_tracker(
                HighestDiceTracker(tracker, amount, action == "keep", self.registers)
            )
        if not tracker.knows_remaining:
            self.trackers.append(tracker := AssumedSizeTracker(tracker, self.registers))
            self.assumed_size_registers.append(tracker.register)
            self._initial_values.append(
                ([tracker.register], np.arange(tracker.max_size + 1)[:, None], np.ones(tracker.max_size + 1))
            )
        if end == "middle":
            return self._register_tracker(MiddleDiceTracker(tracker, amount, self.registers))
        return self._register_tracker(
            RankRangeTracker(tracker, *((0, amount) if action == "keep" else (amount, tracker.max_size)))
        )

    def _register_tracker(self, tracker: PoolTracker) -> PoolTracker:
        self.trackers.append(tracker)
        return tracker


def _get_operand_pools(node: Node) -> Sequence[Node]:
    return node.pools if isinstance(node, PoolView) and not is_dice_valued(node) else (node,)
