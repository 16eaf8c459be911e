"""The two sides of an encounter, and the simulation options."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.engine.simulation.compiled import CreatureGroup
from oddsmith.engine.simulation.fight import FightSetup
from oddsmith.engine.simulation.turn_order import should_batch_turns
from oddsmith.queries.catalog.creatures.combatants import CombatantGroup
from oddsmith.queries.catalog.creatures.creature_decoder import add_trait_actions
from oddsmith.queries.catalog.creatures.routines import prefix_count
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.responses.formatting import truncate_text


class Matchup(NamedTuple):
    """A party, its foes, and the tactics, area size and surprise to simulate."""

    party: Sequence[CombatantGroup]
    foes: Sequence[CombatantGroup]
    # Whether all monsters attack the weakest target.
    focus: bool = False
    # The target count of every area action, regardless of its size.
    area: int | None = None
    # The surprised side, if any: 0 for the party, 1 for its foes.
    surprised: int | None = None
    # By the 2014 rules, surprise costs a turn. By the 2024 rules, it gives disadvantage on initiative.
    surprise_costs_turn: bool = False

    @property
    def combatants(self) -> list[CombatantGroup]:
        """The groups of both sides, the party's first."""
        return [*self.party, *self.foes]

    @property
    def has_characters(self) -> bool:
        """Whether the party contains a player character."""
        return any(combatant.level for combatant, _ in self.party)

    @property
    def has_damaged_creature(self) -> bool:
        """Whether any creature has its starting hit points set."""
        return any(combatant.starting_hit_points is not None for combatant, _ in self.combatants)

    @property
    def has_area(self) -> bool:
        """Whether any creature has an area action."""
        return any(
            action.area_target_count
            for combatant, _ in self.combatants
            for action in combatant.creature.iter_actions()
        )

    @property
    def has_tactics(self) -> bool:
        """Whether any monsters have more than one foe to choose from."""
        sides = [self.party] if self.has_characters else [self.party, self.foes]
        return any(sum(size for _, size in side) > 1 for side in sides)

    @property
    def acts_by_kind(self) -> bool:
        """Whether party members with adjacent turns are simulated class by class."""
        return should_batch_turns(self.build_setup().party)

    @property
    def surprise_description(self) -> str:
        """The footer text for the surprised side and the effect, or "" if there is no surprise."""
        if self.surprised is None:
            return ""
        subject = (
            describe_side(self.foes, 60)
            if self.surprised
            else "the party"
            if self.has_characters
            else "the first side"
        )
        effect = (
            "no first turn, and no reaction before it"
            if self.surprise_costs_turn
            else "disadvantage on initiative"
        )
        return f"{subject} surprised: {effect}"

    def build_setup(self) -> FightSetup:
        """Return the simulation's input for this matchup."""
        return FightSetup(
            self._build_creature_groups(0), self._build_creature_groups(1), self.focus, self.area
        )

    def _build_creature_groups(self, side: int) -> list[CreatureGroup]:
        is_surprised, costs_turn = self.surprised == side, self.surprise_costs_turn
        return [
            CreatureGroup(
                combatant.creature,
                size,
                combatant.starting_hit_points,
                surprised=is_surprised and not costs_turn,
                loses_first_turn=is_surprised and costs_turn,
            )
            for combatant, size in (self.party, self.foes)[side]
        ]


def describe_side(side: Sequence[CombatantGroup], max_length: int = 200) -> str:
    """Return the counts and names of `side`, truncated to `max_length` characters."""
    return truncate_text(
        ", ".join(prefix_count(size, combatant.title) for combatant, size in side), max_length
    )


def add_torches(
    party: Sequence[CombatantGroup], foes: Sequence[CombatantGroup], scope: DiceScope
) -> Sequence[CombatantGroup]:
    """Return `party` with a torch action for each character, if fire stops one of `foes` from reviving."""
    regenerations = [combatant.creature.regeneration for combatant, _ in foes]
    if not any(regeneration.revives and "fire" in regeneration.stopped_by for regeneration in regenerations):
        return party
    return [
        CombatantGroup(add_trait_actions(combatant, "torch", scope) if combatant.level else combatant, size)
        for combatant, size in party
    ]
