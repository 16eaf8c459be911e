"""Initiative order in each fight, and the scheduling of turns across fights.

Each fight has its own initiative and advances independently. One group takes its turn in all the fights that
are waiting for it, so the interpreter's work grows with the length of a fight, and hardly with the number of
fights.
"""

from collections.abc import Sequence

import numpy as np

from oddsmith.engine.dice.nodes import Die, Named
from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.damage import DamagePart
from oddsmith.engine.simulation.compiled import CompiledGroup, CreatureGroup
from oddsmith.engine.simulation.state import SimulationState

_FINISHED = -1
# The weight of a group's latest turn in the moving average of its context count, and a turn's overhead.
_LATEST_WEIGHT, _TURN_OVERHEAD_CONTEXTS = 0.3, 10
# The maximum of characters times character groups for which individual initiative order is kept.
_MAX_ORDER_COMPLEXITY = 100
# The same limit for the character count times their total action count, since each action lengthens a turn.
_MAX_CHARACTER_ACTION_PRODUCT = 1_200


def should_batch_turns(creature_groups: Sequence[CreatureGroup]) -> bool:
    """Return whether `creature_groups` has so many characters that consecutive allies act in group order.

    Each creature still acts between the same two turns of the other side, but the fights stay synchronized.
    """
    groups = [creature_group for creature_group in creature_groups if creature_group.creature.is_character]
    character_count = sum(group.size for group in groups)
    action_count = sum(len(group.creature.actions) for group in groups)
    return len(groups) > 1 and (
        character_count * len(groups) > _MAX_ORDER_COMPLEXITY
        or character_count * action_count > _MAX_CHARACTER_ACTION_PRODUCT
    )


class TurnOrder:
    """The initiative order of each fight, and the scheduler that batches turns by group."""

    def __init__(self, state: SimulationState, max_rounds: int) -> None:
        self._state, self.max_rounds = state, max_rounds
        order = _roll_initiative(state)
        # By fight and initiative rank: the position within a round, on a scale that all fights share.
        self._stages = None
        if should_batch_turns([group.definition for group in state.rules.groups]):
            order, self._stages = _sort_runs_by_group(order, state)
        self._order = order.astype(np.int16).reshape(-1)
        # By fight: the index of the group that acts next, or _FINISHED.
        self._next_groups = np.zeros(state.fight_count, np.int64)
        # The unfinished fights, as of the last selection.
        self._unfinished = np.arange(state.fight_count)
        self._mean_context_counts = np.full(len(state.rules.groups), 5.0 * _TURN_OVERHEAD_CONTEXTS)

    def select_next_turn(self) -> tuple[CompiledGroup, Ints] | None:
        """Return the group that acts next and the fights in which it does, or None if all have finished."""
        state, groups = self._state, self._state.rules.groups
        waiting = self._next_groups[self._unfinished]
        if waiting.min(initial=0) == _FINISHED:
            indices = (waiting != _FINISHED).nonzero()[0]
            self._unfinished, waiting = self._unfinished[indices], waiting[indices]
        if not len(unfinished := self._unfinished):
            return None
        if self._stages is None:
            # Maximize fights per unit of cost: a group with expensive turns waits until more fights need it.
            group_index = (np.bincount(waiting, minlength=len(groups)) / self._mean_context_counts).argmax()
        else:
            rounds, indices = np.divmod(state.turn[unfinished], state.creature_count)
            group_index = waiting[
                ((rounds.astype(np.int64) << 32) + self._stages[unfinished, indices]).argmin()
            ]
        return groups[group_index], unfinished[(waiting == group_index).nonzero()[0]]

    def finish_turn(self, fights: Ints, context_count: int) -> None:
        """Record that a turn took `context_count` contexts, and advance `fights`."""
        group_index = self._next_groups[fights[0]]
        self._mean_context_counts[group_index] += _LATEST_WEIGHT * (
            context_count + _TURN_OVERHEAD_CONTEXTS - self._mean_context_counts[group_index]
        )
        self.advance(fights)

    def advance(self, fights: Ints) -> None:
        """Advance each of `fights` to its next turn, or end it."""
        state, size = self._state, self._state.creature_count
        continues = np.minimum(state.active_counts[0][fights], state.active_counts[1][fights]) > 0
        while len(fights):
            turns = np.add(state.turn[fights], 1, dtype=np.int64)
            continues &= turns < (self.max_rounds + 1) * size
            if np.count_nonzero(continues) < len(fights):
                self._next_groups[fights] = _FINISHED
                indices = continues.nonzero()[0]
                fights, turns = fights[indices], turns[indices]
            rows = self._order[(fights - turns // size) * size + turns].astype(np.int64)
            cells = rows * state.fight_count + fights
            state.turn[fights], state.acting_cell[fights] = turns, cells
            self._next_groups[fights] = state.group_by_row[rows]
            state.step_count += 1
            fights = fights[~state.takes_turn[cells]]
            continues = np.ones(len(fights), bool)

    def stop_from(self, first_index: int) -> None:
        """End the fights from `first_index` onward in their current state."""
        self._next_groups[first_index:] = _FINISHED

    def list_unfinished(self) -> Ints:
        """Return the indices of the fights that have not ended."""
        return np.flatnonzero(self._next_groups != _FINISHED)


def _roll_initiative(state: SimulationState) -> Ints:
    """List each fight's rows in order. Ties go to the higher bonus, and then at random."""
    groups = state.rules.groups
    bonuses = sorted({group.creature.initiative for group in groups})
    keys = []
    for group in groups:
        creature = group.creature
        count = state.fight_count * (len(group.rows) if creature.is_character else 1)
        node, has_disadvantage = creature.initiative_die, group.definition.surprised
        if has_disadvantage and isinstance(node, Named) and node.name in ("adv", "dis"):
            # Advantage cancels it, and two disadvantages are one.
            has_disadvantage, node = node.name == "dis", Die(1, 20)
        die = state.rules.get_roll_table((DamagePart(node),))
        assert die
        rolls = die.sample_total(state.random_source, count)
        if has_disadvantage:
            rolls = np.minimum(rolls, die.sample_total(state.random_source, count))
        rank = (np.int64(creature.initiative) + rolls) * len(bonuses) + bonuses.index(creature.initiative)
        key = -(rank + state.random_source.generator.random(count)).reshape(-1, state.fight_count)
        keys.append(np.broadcast_to(key, (len(group.rows), state.fight_count)))
    order: Ints = np.concatenate(keys).T.argsort(axis=1, kind="stable")
    return order


def _sort_runs_by_group(order: Ints, state: SimulationState) -> tuple[Ints, Ints]:
    """Sort each run of allies in `order` by group, and return that order and the stage of each rank."""
    runs = (np.diff(state.side_by_row[order], axis=1, prepend=0) != 0).cumsum(axis=1)
    stages = runs * len(state.rules.groups) + state.group_by_row[order]
    indices = stages.argsort(axis=1, kind="stable")
    return np.take_along_axis(order, indices, 1), np.take_along_axis(stages, indices, 1)
