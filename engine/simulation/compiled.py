"""The compiled elements of a fight: groups, their actions and resources, and the effects that they apply.

A state array has a cell for each creature in each fight, at index `row * fight_count + fight`.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.actions import CombatAction, LastingEffect, Save, Uses
from oddsmith.engine.rules.enums import Ending, Event, RestRecovery
from oddsmith.engine.rules.predicates import Guard
from oddsmith.engine.simulation.sampling import RollTable

# The phases of an event: while the roll can change, while the damage can change, and afterwards.
AT_ROLL, AT_DAMAGE, AFTER = "roll", "damage", "after"
_ROUNDING_TOLERANCE = 1e-9


class CreatureGroup(NamedTuple):
    """Identical creatures on one side. Monsters share one initiative roll."""

    creature: Creature
    size: int
    # The starting hit points of each, if not the maximum. A character with 0 is dying.
    hit_points: int | None = None
    # It has disadvantage on initiative.
    surprised: bool = False
    # It does nothing, not even react, until its first turn is over: surprise by the 2014 rules.
    loses_first_turn: bool = False

    @property
    def starting_hit_points(self) -> int:
        """The hit points with which each member starts."""
        return self.creature.hit_points if self.hit_points is None else self.hit_points


class Reserve(NamedTuple):
    """The fractions of long-rest and of short-rest resources that a side keeps for later fights."""

    daily: float = 0.0
    between_rests: float = 0.0

    def compute_spending_limit(self, uses: Uses) -> int:
        """Return how many of `uses` may be spent by the end of this fight. A half rounds up."""
        if uses.recharge:
            return uses.size
        fraction = self.between_rests if uses.rest is RestRecovery.SHORT else self.daily
        return uses.size - math.ceil(uses.size * fraction - 0.5 - _ROUNDING_TOLERANCE)


NO_RESERVE = Reserve()


class Resource:
    """A limited resource, and the amount of it that each cell has spent."""

    def __init__(self, uses: Uses, cell_count: int, reserve: Reserve = NO_RESERVE) -> None:
        self.uses = uses
        self.spending_limit = reserve.compute_spending_limit(uses)
        self.spent: Ints = np.zeros(cell_count, np.int16)


@dataclass(eq=False)
class CompiledGroup:
    """A `CreatureGroup` compiled for a simulation."""

    definition: CreatureGroup
    side: int
    rows: range
    # Its members always have this bit, which carries its traits.
    bit: int
    in_front: bool = True
    # Whether its primary attacks reach past the front line.
    reaches_back: bool = False
    actions: list[CompiledAction] = field(default_factory=list)
    triggers: list[CompiledAction] = field(default_factory=list)
    resources: dict[str, Resource] = field(default_factory=dict)

    @property
    def creature(self) -> Creature:
        """The creature of which the members are copies."""
        return self.definition.creature


@dataclass(eq=False)
class CompiledAction:
    """A `CombatAction` compiled for a simulation, with its roll tables, costs and effects."""

    action: CombatAction
    group: CompiledGroup
    # With "melee" or "ranged", and its own name.
    tags: frozenset[str]
    # The clauses of its guard that must hold for it to be taken, and those that its targets must pass.
    guard: Guard
    target_guard: Guard
    # The number of targets of one use.
    target_count: int
    damage: RollTable | None = None
    savage_damage: RollTable | None = None
    attack_bonus: RollTable | None = None
    heal: RollTable | None = None
    temporary_hit_points: RollTable | None = None
    # The amount that it adds to or subtracts from the triggering event.
    amount: RollTable | None = None
    costs: list[tuple[Resource, int]] = field(default_factory=list)
    # For each once-a-turn limit: the turn on which each cell last used it.
    last_use_turns: list[Ints] = field(default_factory=list)
    # By target cell: a bit for each group member to whose use of this action the target is immune.
    immunity_bits: Ints | None = None
    effects: list[TrackedEffect] = field(default_factory=list)
    effects_on_self: list[TrackedEffect] = field(default_factory=list)
    riders: dict[tuple[str, str], list[CompiledAction]] = field(default_factory=dict)

    @cached_property
    def scores_all_targets(self) -> bool:
        """Whether it scores every foe as a target. A plain attack targets the engaged foe."""
        only_disables = self.effects and not self.damage
        return bool(
            self.target_count > 1 or self.target_guard or self.immunity_bits is not None or only_disables
        )

    @cached_property
    def uses_rest_resource(self) -> bool:
        """Whether it spends a resource that only a rest restores."""
        return any(not resource.uses.recharge for resource, _ in self.costs)

    @cached_property
    def is_self_contained(self) -> bool:
        """Whether it is a response that only changes its user's own save or drop to 0 hit points."""
        action, response = self.action, self.action.response
        if not response or response.watches or response.event not in (Event.FAILS_SAVE, Event.DROPS):
            return False
        is_targeted = self.affects_target or isinstance(action.delivery, Save)
        return not (is_targeted or self.effects_on_self or action.does or action.spell_level)

    @cached_property
    def is_simultaneous(self) -> bool:
        """Whether it can be used on all its targets at once, since none changes it for the next."""
        action = self.action
        is_limited = any(effect.lasting.limit for effect in self.effects)
        return not (
            self.attack_bonus or action.response or action.leeches or action.heals_from_pool or is_limited
        )

    @cached_property
    def only_heals(self) -> bool:
        """Whether it heals, with no other benefit and no target guard."""
        has_other_effects = (
            self.effects or self.temporary_hit_points or self.action.cures or self.target_guard
        )
        return bool(self.heal or self.action.heals_from_pool) and not has_other_effects

    @cached_property
    def affects_target(self) -> bool:
        """Whether it affects a target, besides changing the triggering event."""
        return bool(self.damage or self.attack_bonus or self.has_follow_up)

    @cached_property
    def has_follow_up(self) -> bool:
        """Whether it does anything to a target besides damage."""
        action = self.action
        helps = self.heal or self.temporary_hit_points or action.heals_from_pool or action.cures
        harms = action.kills or action.drains or action.stabilises
        return bool(self.effects or self.riders or harms or helps)


@dataclass(eq=False)
class TrackedEffect:
    """A lasting effect, with arrays that track its holders and their sources."""

    lasting: LastingEffect
    bit: int
    # The action that applies it, which is the current action when its save is repeated.
    compiled_action: CompiledAction
    # With CONCENTRATION if it needs that.
    until: frozenset[Ending]
    # By holder cell: the source's cell plus 1, or 0; the turn on which it was applied; its stacks, or the
    # damage dealt to the object that restrains the holder.
    source: Ints
    start_turns: Ints
    stacks: Ints
    # By source cell: the number of holders. None if no change in the source can end it.
    holder_counts: Ints | None
    stack_roll: RollTable | None = None
    worsens: TrackedEffect | None = None
    triggers: list[CompiledAction] = field(default_factory=list)
    # The bits of the groups that can apply it, and the rows that can hold it.
    source_group_bits: int = 0
    rows: set[int] = field(default_factory=set)
    # Whether it is only ever applied by a creature to itself.
    is_only_on_source: bool = True
    # Whether any rule reads `start_turns`.
    is_timed: bool = False

    @cached_property
    def possible_rows(self) -> Ints:
        """Its `rows`, as a column."""
        return np.array(sorted(self.rows))[:, None]


class ModifierRule(NamedTuple):
    """A modifier that applies to cells with any of `bits`."""

    bits: int
    guard: Guard
    amount: RollTable | None
    effect: TrackedEffect | None


class TriggerRule(NamedTuple):
    """A trigger that applies to cells with `bit`."""

    bit: int
    compiled_action: CompiledAction
    effect: TrackedEffect | None
