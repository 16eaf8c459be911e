"""The state of all sampled fights, and the context of one action in many of them at once.

A cell is one creature in one fight. Its index is `row * fight_count + fight`.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.engine.combat.creatures import ABILITIES
from oddsmith.engine.probability.arrays import Bools, Ints
from oddsmith.engine.rules.enums import Restriction, Stat, State
from oddsmith.engine.simulation.compiled import CompiledAction, CompiledGroup, Resource
from oddsmith.engine.simulation.compiler import RuleIndex
from oddsmith.engine.simulation.masks import ALWAYS, NEVER, Mask, subtract_mask
from oddsmith.engine.simulation.sampling import RandomSource

_WORD_BIT_COUNT = 63
_WORD_MASK = (1 << _WORD_BIT_COUNT) - 1
_union = np.bitwise_or.reduce


class BitSnapshot:
    """The bits of some cells. `present` is their union, so most lookups need no array operation."""

    __slots__ = ("_higher", "_word", "present")

    def __init__(self, words: list[Ints], cells: Ints) -> None:
        self._word = words[0][cells]
        self.present = int(_union(self._word, None))
        self._higher = None
        if len(words) > 1:
            self._higher = BitSnapshot(words[1:], cells)
            self.present |= self._higher.present << _WORD_BIT_COUNT

    def has_any(self, bits: int) -> Mask:
        """Return the mask of the cells that have any of `bits`."""
        bits &= self.present
        if not bits:
            return NEVER
        mask: Mask = (self._word & (bits & _WORD_MASK)).astype(bool)
        return (
            mask | self._higher.has_any(bits >> _WORD_BIT_COUNT)
            if self._higher and bits > _WORD_MASK
            else mask
        )


class BitTable:
    """A bit set for each cell, stored as arrays of words."""

    def __init__(self, bit_count: int, cell_count: int) -> None:
        # 32-bit words are faster, and suffice for most fights.
        dtype = np.int32 if bit_count < 32 else np.int64
        self._words: list[Ints] = [np.zeros(cell_count, dtype) for _ in range(0, bit_count, _WORD_BIT_COUNT)]
        # Incremented on every change, which invalidates cached snapshots.
        self.version = 0
        # Incremented only when a bit is set. A bit that no cell had stays absent through other changes.
        self.set_version = 0
        # The union of all bits that have ever been set.
        self.ever_set = 0

    def read(self, cells: Ints) -> BitSnapshot:
        """Return a snapshot of the bits of `cells`."""
        return BitSnapshot(self._words, cells)

    def set_bit(self, bit: int, cells: Ints | slice, value: bool) -> None:
        """Set `bit` to `value` in `cells`."""
        word_index, bit_index = divmod(bit.bit_length() - 1, _WORD_BIT_COUNT)
        if value:
            self._words[word_index][cells] |= 1 << bit_index
            self.ever_set |= bit
            self.set_version += 1
        else:
            self._words[word_index][cells] &= ~(1 << bit_index)
        self.version += 1


ALIVE, DYING, STABLE, DEAD = range(4)
_EMPTY_INDICES = np.zeros(0, np.int64)


class CombatEvent(NamedTuple):
    """One event of a replay."""

    kind: str
    actor_row: int
    target_row: int
    name: str
    numbers: dict[str, int]


class SimulationState:
    """The mutable state of all fights. Arrays are indexed by cell, unless a comment says otherwise."""

    # Executes a triggered action and returns its success mask. Injected, since actions fire triggers in turn.
    execute_action: Callable[[CompiledAction, ActionContext], Mask]

    def __init__(self, rules: RuleIndex, fight_count: int, seed: int) -> None:
        self.rules, self.fight_count, self.creature_count = rules, fight_count, rules.creature_count
        self.random_source = RandomSource(seed)
        groups = rules.groups
        # By row.
        self.group_by_row = np.repeat(np.arange(len(groups)), [len(group.rows) for group in groups])
        self.side_by_row = self.map_rows(lambda group: group.side)
        self.in_front = self.map_rows(lambda group: group.in_front)
        self.is_character = self.map_rows(lambda group: group.creature.is_character)
        self.revives = self.map_rows(lambda group: group.creature.regeneration.revives)
        # The bits of the groups that can revive from 0 hit points unaided, and of all that survive at 0.
        self.reviving_bits = sum(group.bit for group in groups if group.creature.regeneration.revives)
        self.survives_zero_bits = self.reviving_bits | sum(
            group.bit for group in groups if group.creature.is_character
        )
        self.armor_class = self.map_rows(lambda group: group.creature.armor_class).astype(np.int32)
        self.base_hit_points = self.map_rows(lambda group: group.creature.hit_points)
        self.saves = {
            ability: np.array([group.creature.saves[ability] for group in groups], np.int32)[
                self.group_by_row
            ]
            for ability in ABILITIES
        }
        self.side_rows = [np.flatnonzero(self.side_by_row == side) for side in range(2)]
        cell_count = self.creature_count * fight_count
        self.max_hit_points: NDArray[Any] = self.base_hit_points.astype(np.int32).repeat(fight_count)
        starting_hit_points = self.map_rows(lambda group: group.definition.starting_hit_points)
        self.hit_points: NDArray[Any] = starting_hit_points.astype(np.int32).repeat(fight_count)
        self.temporary_hit_points = rules.create_cell_array()
        self.has_temporary_hit_points = False
        self.life_status = np.zeros(cell_count, np.int8)
        self.death_successes, self.death_failures = np.zeros((2, cell_count), np.int8)
        self.has_dropped, self.regeneration_stopped = np.zeros((2, cell_count), bool)
        # Whether it is still in the fight, whether others can target it, and whether its turn must be run.
        self.is_active, self.is_targetable, self.takes_turn = np.ones((3, cell_count), bool)
        # The cell of the foe that it is engaged with, or its own cell; the turn on which it chose that foe.
        self.engaged_foe: Ints = np.arange(cell_count)
        self.last_move_turn, self.last_savage_turn = rules.create_cell_array(), rules.create_cell_array()
        self.turn_damage = rules.create_cell_array()
        # The traits and effects that it holds, and the effects that it has applied and that are still held.
        self.held, self.given = (BitTable(len(groups) + len(rules.effects), cell_count) for _ in range(2))
        for group in groups:
            self.held.set_bit(
                group.bit, slice(group.rows.start * fight_count, group.rows.stop * fight_count), True
            )
        # By side and fight: the number of active creatures, and of those in the front line.
        self.active_counts = np.array([np.full(fight_count, len(rows)) for rows in self.side_rows])
        # By fight: the number of party members alive at its start.
        self.initial_party_counts = self.active_counts[0].copy()
        self.front_counts = np.array(
            [np.full(fight_count, self.in_front[rows].sum()) for rows in self.side_rows]
        )
        # By row: the offset from its cells to its side's indices in those two arrays.
        self._side_offsets = (self.side_by_row - np.arange(self.creature_count)) * fight_count
        # By fight: the cell whose turn it is, and the turn index: round * creature_count + initiative rank.
        self.acting_cell: Ints = np.full(fight_count, -1)
        self.turn: Ints = np.full(fight_count, self.creature_count - 1, np.int32)
        self.incapacitating_bits = rules.get_modifier_bits(Stat.CANNOT, Restriction.ACT)
        self.removing_bits = rules.get_modifier_bits(Stat.STATE, State.OUT)
        self.hiding_bits = rules.get_modifier_bits(Stat.STATE, State.AWAY) | rules.get_modifier_bits(
            Stat.STATE, State.INSIDE
        )
        # Whether an action is being resolved on all targets at once, so that a context repeats a fight for
        # each.
        self.is_simultaneous = False
        # Cost counters: the vectorized steps taken, and the cells that they processed.
        self.step_count = self.cell_count = 0
        # Recorded only in a replay, which has one fight.
        self.events: list[CombatEvent] | None = None

    def map_rows(self, get_value: Callable[[CompiledGroup], object]) -> NDArray[Any]:
        """Return an array with `get_value` of each row's group."""
        values: NDArray[Any] = np.array([get_value(group) for group in self.rules.groups])[self.group_by_row]
        return values

    def get_grid(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Return a view of the array `cells` with a row for each creature and a column for each fight."""
        return cells.reshape(self.creature_count, self.fight_count)

    def update_activity(self, cells: Ints) -> None:
        """Recompute `is_active` and `is_targetable` for `cells`, and update the counts of each side."""
        is_active: Mask = self.life_status[cells] == ALIVE
        is_targetable = is_active
        if (self.removing_bits | self.hiding_bits) & self.held.ever_set:
            held = self.held.read(cells)
            is_active = subtract_mask(is_active, held.has_any(self.removing_bits))
            is_targetable = subtract_mask(is_active, held.has_any(self.hiding_bits))
        change = np.subtract(is_active, self.is_active[cells], dtype=np.int64)
        self.is_active[cells], self.is_targetable[cells] = is_active, is_targetable
        rows = cells // self.fight_count
        indices = cells + self._side_offsets[rows]
        np.add.at(self.active_counts.reshape(-1), indices, change)
        np.add.at(self.front_counts.reshape(-1), indices, change * self.in_front[rows])


class ActionContext:
    """An `actor` cell and the `other` cell that it interacts with, in each of a subset of the fights.

    `fights` is sorted, and has no duplicates except while `SimulationState.is_simultaneous`. When candidate
    targets are evaluated, `other` has a row for each.
    """

    __slots__ = (
        "_held",
        "_possible_bits",
        "_rows",
        "_set_version",
        "_version",
        "actor",
        "compiled_action",
        "depth",
        "facts",
        "fights",
        "other",
        "save_labels",
        "size",
        "state",
    )

    def __init__(
        self,
        state: SimulationState,
        fights: Ints,
        actor: Ints,
        other: Ints,
        compiled_action: CompiledAction | None = None,
        facts: dict[str, NDArray[Any]] | None = None,
        save_labels: frozenset[str] = frozenset(),
        depth: int = 0,
    ) -> None:
        self.state, self.fights, self.actor, self.other = state, fights, actor, other
        # The current action.
        self.compiled_action = compiled_action
        # Inputs to predicates: by fight, such as "critical", and common to all, such as "ability dex".
        self.facts, self.save_labels = facts or {}, save_labels
        # The length of the chain of triggers that led to this context.
        self.depth = depth
        self.size = len(fights)
        self._version = self._set_version = -1
        self._rows: Ints | None = None
        state.step_count += 1
        state.cell_count += other.size

    @property
    def rows(self) -> Ints:
        """The actor's row in each fight."""
        if self._rows is None:
            self._rows = self.actor // self.state.fight_count
        return self._rows

    @property
    def held(self) -> BitSnapshot:
        """The actor's trait and effect bits, cached until the table changes."""
        table = self.state.held
        if self._version != table.version:
            self._held, self._version = table.read(self.actor), table.version
            self._possible_bits, self._set_version = self._held.present, table.set_version
        return self._held

    def filter_held_bits(self, bits: int) -> int:
        """Return those of `bits` that the actor holds in any fight. A stale snapshot often excludes all."""
        table = self.state.held
        if not bits & (self._possible_bits if self._set_version == table.set_version else table.ever_set):
            return 0
        return bits & (self._held if self._version == table.version else self.held).present

    def filter_group_bits(self, group_bits: int) -> int:
        """Return those of `group_bits` that the actor may have. Any snapshot serves, as they are constant."""
        return group_bits & (self._possible_bits if self._set_version >= 0 else self.held.present)

    def select_indices(self, indices: Ints) -> ActionContext:
        """Return the context restricted to `indices`."""
        if len(indices) == self.size:
            return self
        if not len(indices):
            return ActionContext(
                self.state, _EMPTY_INDICES, _EMPTY_INDICES, _EMPTY_INDICES, self.compiled_action
            )
        facts = {name: fact[indices] for name, fact in self.facts.items()} if self.facts else None
        fights, actor = self.fights[indices], self.actor[indices]
        other = actor if self.other is self.actor else self.other[indices]
        subset = ActionContext(
            self.state, fights, actor, other, self.compiled_action, facts, self.save_labels, self.depth
        )
        if self._set_version >= 0:
            subset._possible_bits, subset._set_version = self._possible_bits, self._set_version
        return subset

    def filter(self, mask: Mask) -> ActionContext:
        """Return the context restricted to the fights in which `mask` is true."""
        if mask is ALWAYS:
            return self
        return self.select_indices(mask.nonzero()[0] if isinstance(mask, np.ndarray) else _EMPTY_INDICES)

    def replace_creatures(self, actor: Ints, other: Ints) -> ActionContext:
        """Return a copy of the context with new `actor` and `other` cells."""
        return ActionContext(
            self.state,
            self.fights,
            actor,
            other,
            self.compiled_action,
            dict(self.facts),
            self.save_labels,
            self.depth,
        )

    def replace_other(self, other: Ints) -> ActionContext:
        """Return a copy of the context with new `other` cells."""
        return self._copy_caches(self.replace_creatures(self.actor, other))

    def swap_creatures(self) -> ActionContext:
        """Return a copy of the context with `actor` and `other` exchanged."""
        return self.replace_creatures(self.other, self.actor)

    def replace_action(
        self, compiled_action: CompiledAction | None, save_labels: frozenset[str] = frozenset()
    ) -> ActionContext:
        """Return a context for `compiled_action` between the same creatures, with no facts."""
        return self._copy_caches(
            ActionContext(
                self.state,
                self.fights,
                self.actor,
                self.other,
                compiled_action,
                None,
                save_labels,
                self.depth,
            )
        )

    def expand_candidates(self, rows: Ints) -> ActionContext:
        """Return a context whose `other` has a row of cells for each of `rows`."""
        return self.replace_other(rows[:, None] * self.state.fight_count + self.fights)

    def can_act(self) -> Mask:
        """Return the mask of the fights in which the actor is conscious and not incapacitated."""
        is_conscious: Bools = self.state.hit_points[self.actor] > 0
        if not self.filter_held_bits(self.state.incapacitating_bits):
            return is_conscious
        return subtract_mask(is_conscious, self.held.has_any(self.state.incapacitating_bits))

    def get_spending_limit(self, resource: Resource) -> Ints | int:
        """Return how much of `resource` may be spent in total. No reserve applies while a member is down."""
        if resource.spending_limit == resource.uses.size:
            return resource.spending_limit
        is_member_down = (
            self.state.active_counts[0][self.fights] < self.state.initial_party_counts[self.fights]
        )
        limits: Ints = np.where(is_member_down, resource.uses.size, resource.spending_limit)
        return limits

    def record_event(self, kind: str, name: str = "", **numbers: Mask | NDArray[Any] | int) -> None:
        """Append an event of `kind`, with `name` and `numbers`, to the replay if one is being recorded."""
        if self.state.events is not None and self.size:
            scalars = {key: int(np.ravel(number)[0]) for key, number in numbers.items()}
            self.state.events.append(CombatEvent(kind, int(self.actor[0]), int(self.other[0]), name, scalars))

    def _copy_caches(self, context: ActionContext) -> ActionContext:
        if self._version >= 0:
            context._held, context._version = self._held, self._version
        if self._set_version >= 0:
            context._possible_bits, context._set_version = self._possible_bits, self._set_version
        context._rows = self._rows
        return context


def split_by_group(
    context: ActionContext, groups: Sequence[CompiledGroup]
) -> list[tuple[CompiledGroup, ActionContext]]:
    """Return each of `groups` that the actor belongs to in some fight, with its subset of `context`."""
    return [
        (group, context.filter(context.held.has_any(group.bit)))
        for group in groups
        if context.filter_held_bits(group.bit)
    ]
