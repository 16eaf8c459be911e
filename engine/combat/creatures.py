"""A creature's statistics, and the plans with which it can spend a turn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from oddsmith.engine.combat.damage_rolls import FULL, DamageRolls
from oddsmith.engine.dice.nodes import Die, Node
from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.actions import (
    DEFAULT_ATTACK_OPTIONS,
    LEGENDARY,
    Attack,
    AttackOptions,
    CombatAction,
    Fortitude,
    LastingEffect,
    Plan,
    Regeneration,
    Trait,
    Uses,
    format_uses_name,
)
from oddsmith.engine.rules.damage import NO_DEFENCES, Defences
from oddsmith.engine.rules.predicates import CreatureFacts

D20_FACES = 20


class Survival(NamedTuple):
    """The traits that can keep a creature alive: Regeneration and Undead Fortitude."""

    regeneration: Regeneration = Regeneration()
    fortitude: Fortitude | None = None

    @property
    def is_active(self) -> bool:
        """Whether it has either trait."""
        return bool(self.regeneration.hit_points or self.fortitude)

    @property
    def watched_types(self) -> frozenset[str]:
        """The damage types that bypass one of its traits."""
        if self.fortitude:
            return self.regeneration.stopped_by | self.fortitude.bypassed_by
        return self.regeneration.stopped_by

    def count_failing_faces(self, rolls: DamageRolls, defences: Defences, halves: int = FULL) -> Ints:
        """Return for each of `rolls` the number of d20 faces on which it drops, if that damage is lethal."""
        if self.fortitude is None:
            return np.full(len(rolls.probabilities), D20_FACES)
        bonus, base_dc, bypassed_by = self.fortitude
        failing = (base_dc + rolls.compute_taken(defences, halves) - bonus - 1).clip(0, D20_FACES)
        return np.where(rolls.has_damage_of(bypassed_by, defences, halves), D20_FACES, failing)

    def count_lethal_faces(
        self, rolls: DamageRolls, defences: Defences, halves: int, hit_points: int
    ) -> Ints:
        """Return for each of `rolls` the number of d20 faces on which it alone kills from `hit_points`."""
        lethal = rolls.compute_taken(defences, halves) >= hit_points
        if self.regeneration.revives:
            lethal &= rolls.has_damage_of(self.regeneration.stopped_by, defences, halves)
        faces: Ints = lethal * (
            self.count_failing_faces(rolls, defences, halves) if self.fortitude else D20_FACES
        )
        return faces


NO_SURVIVAL = Survival()


ABILITIES = ("str", "dex", "con", "int", "wis", "cha")
# The traits that a challenge rating counts by name.
MAGIC_RESISTANCE, PACK_TACTICS, UNDEAD_FORTITUDE = "magic resistance", "pack tactics", "undead fortitude"
# The number of targets in an area for a challenge rating, and in a fight if the area has no size.
AREA_TARGETS = 2


class Creature(NamedTuple):
    """A creature's statistics, actions and traits."""

    armor_class: int
    hit_points: int
    initiative: int
    saves: Mapping[str, int]
    actions: tuple[CombatAction, ...]
    # The plans for its action, its bonus action, one legendary action, and its free actions once a turn.
    turns: tuple[Plan, ...]
    bonus: tuple[Plan, ...] = ()
    legendary: tuple[Plan, ...] = ()
    legendary_uses: int = 0
    free: tuple[Plan, ...] = ()
    attack_options: AttackOptions = DEFAULT_ATTACK_OPTIONS
    defences: Defences = NO_DEFENCES
    # Everything that it always has: its named traits, and its own triggers and immunities to conditions.
    features: tuple[Trait, ...] = ()
    legendary_resistance: int = 0
    initiative_die: Node = Die(1, 20)
    pools: Mapping[str, Uses] = MappingProxyType({})
    scores: Mapping[str, int] = MappingProxyType(dict.fromkeys(ABILITIES, 10))
    # An index into SIZES.
    size: int = 2
    type: str = ""
    # "front", "back", or "" to go by its attacks.
    line: str = ""
    flies: bool = False
    # At 0 hit points a character is dying, and a monster is dead.
    is_character: bool = False
    # The effect that it gains on recovering from 0 hit points.
    when_fallen: LastingEffect | None = None
    # The count and the sides.
    hit_dice: tuple[int, int] = (0, 8)

    @property
    def traits(self) -> frozenset[str]:
        """The names of its traits, in lower case."""
        return frozenset(trait.name.lower() for trait in self.features if trait.name)

    @property
    def static_facts(self) -> CreatureFacts:
        """The facts about it that no fight changes."""
        return CreatureFacts(self.type, self.size)

    @property
    def regeneration(self) -> Regeneration:
        """Its Regeneration, which restores 0 hit points if it has none."""
        return next((trait.regeneration for trait in self.features if trait.regeneration), Regeneration())

    @property
    def survival(self) -> Survival:
        """Its Regeneration and Undead Fortitude, the latter with its Constitution save bonus."""
        fortitude = next((trait.fortitude for trait in self.features if trait.fortitude), None)
        return Survival(self.regeneration, fortitude and fortitude._replace(bonus=self.saves["con"]))

    @property
    def resources(self) -> dict[str, Uses]:
        """Its pools and slots, and the uses of each action that has its own, by name."""
        limited = (action for action in self.iter_actions() if action.uses)
        action_uses = {
            format_uses_name(action): Uses(action.uses, action.recharge, action.rest) for action in limited
        }
        return action_uses | dict(self.pools)

    def find_resource_name(self, name: str) -> str | None:
        """Return the key in `resources` of the pool or action with the normalized `name`, or None."""
        return next(
            (
                resource_name
                for resource_name in self.resources
                if resource_name.lower() in (name, f"uses of {name}")
            ),
            None,
        )

    def iter_actions(self) -> Iterator[CombatAction]:
        """Yield its actions and triggers, with all their parts."""
        for action in (*self.actions, *(trigger for trait in self.features for trigger in trait.triggers)):
            yield from action.iter_parts()

    def iter_rolls(self) -> Iterator[Node]:
        """Yield the dice of all its actions, traits and effects."""
        traits = list(self.features)
        for action in self.iter_actions():
            if isinstance(action.delivery, Attack):
                yield action.delivery.bonus
            dice = (*action.delivery.damage, *action.heal, *action.temporary_hit_points)
            if response := action.response:
                dice += (*response.add, *response.extra, *response.reduces)
            yield from (part.roll for part in dice)
            traits += (lasting.trait for lasting in (*action.lasting, *action.lasting_on_self))
        yield from (part.roll for trait in traits for modifier in trait.modifiers for part in modifier.amount)

    def expand_plans(self, plans: Sequence[Plan]) -> list[Plan]:
        """Return `plans` with each step repeated `times` times and followed by the steps in its `does`."""

        def iter_steps(plan: Plan) -> Iterator[int]:
            """Yield the action index of each roll of `plan`."""
            for index in plan:
                action = self.actions[index]
                yield from repeat(index, action.times)
                if not action.charges or action.recharge == 1:
                    yield from iter_steps(action.does)

        return [tuple(iter_steps(plan)) for plan in plans]


def select_at_will_attacks(creature: Creature, values: Sequence[float]) -> list[tuple[CombatAction, int]]:
    """Return the at-will attacks of `creature` with the highest `values`, each with its count per turn."""
    usable = {
        index: action
        for index, action in enumerate(creature.actions)
        if isinstance(action.delivery, Attack) and action.delivery.damage and not action.charges
    }

    def select_best(plans: Sequence[Plan]) -> list[int]:
        """Return the usable attacks of the plan in `plans` whose attacks have the highest value."""
        attacks = ([index for index in plan if index in usable] for plan in plans)
        return max(attacks, key=lambda plan: sum(values[index] for index in plan), default=[])

    plan = select_best(creature.expand_plans(creature.turns)) + select_best(
        creature.expand_plans(creature.bonus)
    )
    return [(usable[index], plan.count(index)) for index in dict.fromkeys(plan)]


def iter_best_rounds(creature: Creature, values: Sequence[float], round_count: int = 3) -> Iterator[Plan]:
    """Yield the action indices of each of the first `round_count` rounds, chosen greedily by `values`.

    As in a challenge rating, a recharge that needs a roll never occurs.
    """
    actions = creature.actions
    max_uses = [action.charges * action.times or float("inf") for action in actions]
    remaining_uses = list(max_uses)
    turns, bonus, legendary = map(creature.expand_plans, (creature.turns, creature.bonus, creature.legendary))

    def get_legendary_cost(plan: Plan) -> int:
        """Return the number of legendary actions that `plan` costs, 1 by default."""
        costs = (cost[1] for index in plan if (cost := actions[index].cost) and cost[0] == LEGENDARY)
        return max(costs, default=1)

    def take_best(plans: Iterable[Plan]) -> Plan:
        """Return the available plan in `plans` with the highest value per cost, and spend its uses."""
        ready = (plan for plan in plans if all(remaining_uses[index] >= plan.count(index) for index in plan))
        best = max(
            ready,
            key=lambda plan: sum(values[index] for index in plan) / get_legendary_cost(plan),
            default=(),
        )
        for index in best:
            remaining_uses[index] -= 1
        return best

    for _ in range(round_count):
        taken = take_best(turns) + take_best(bonus)
        uses = creature.legendary_uses
        while uses:
            best = take_best([plan for plan in legendary if get_legendary_cost(plan) <= uses])
            taken, uses = taken + best, uses - get_legendary_cost(best)
        yield taken
        remaining_uses = [
            max_uses[index] if action.recharge == 1 else remaining_uses[index]
            for index, action in enumerate(actions)
        ]
