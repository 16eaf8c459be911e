"""A decoded monster or character: its statistics and their origins."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, SRD_2024, Data
from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.combat.rating import Rating
from oddsmith.engine.dice.nodes import Node
from oddsmith.queries.catalog.creatures.creature_index import GENERIC_ORIGIN
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.responses.formatting import join_with_conjunction


class OtherTraits(NamedTuple):
    """The names of unmodelled traits, grouped by the queries whose answers they could change."""

    attacking: tuple[str, ...] = ()
    attacked: tuple[str, ...] = ()
    saving: tuple[str, ...] = ()
    # The traits that affect only the challenge rating.
    rating: tuple[str, ...] = ()


class ResolvedCreature(NamedTuple):
    """A decoded monster or character, with its origin and its omissions."""

    name: str
    origin: str
    creature: Creature
    # A monster has a rating, and a character a level.
    rating: Rating | None
    level: int | None
    xp: int
    # The omitted keys that were given the typical value for its rating or level.
    defaulted_keys: tuple[str, ...]
    # Threats that `creature` does not model.
    unmodelled: tuple[str, ...]
    other_traits: OtherTraits
    # Its keys, including those from its class and the typical defaults.
    definition: Mapping[str, Data]
    # The origin of a character's statistics, for the footer.
    character_source: str = ""
    # The part of `unmodelled` that comes from a bundled class. None of it is a passive defence.
    class_unmodelled: tuple[str, ...] = ()
    # A monster's Multiattack and damaging actions that `creature` does not model, most severe first.
    missing_actions: tuple[str, ...] = ()
    # The homebrew spells, weapons, traits, conditions, features and class that it uses, as "name: origin".
    homebrew_rules: tuple[str, ...] = ()
    # For one fight: its initial hit points if it is hurt, and a description of each override.
    starting_hit_points: int | None = None
    changes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """Its name, with any overrides: "Ogre (30 of 68 HP)"."""
        return f"{self.name} ({', '.join(self.changes)})" if self.changes else self.name

    def iter_rolls(self) -> Iterator[Node]:
        """Yield every dice expression of the creature, including its initiative die."""
        yield self.creature.initiative_die
        yield from (part.roll for part in self.creature.attack_options.once)
        yield from self.creature.iter_rolls()

    def list_unmodelled(self) -> list[str]:
        """Return the names of all threats and traits that `creature` does not model."""
        return list(dict.fromkeys(chain(self.unmodelled, *self.other_traits)))

    def list_sources(self) -> list[str]:
        """Return the footer notes on the origins of its statistics and rules, except bundled ones."""
        return list(dict.fromkeys((*self.describe_origin(), *self.homebrew_rules)))

    def describe_origin(self) -> list[str]:
        """Return the origins of its own definition and dice, except bundled ones."""
        if self.origin == GENERIC_ORIGIN:
            return [f"{self.name}: typical numbers from the {GENERIC_ORIGIN}"]
        if self.character_source:
            return [self.character_source, *describe_origins(*self.iter_rolls())]
        if self.origin in (SRD_2024, BUNDLED):
            return []
        defaults_note = (
            f", with typical {join_with_conjunction(self.defaulted_keys)}" if self.defaulted_keys else ""
        )
        return [f"{self.name}: {self.origin}{defaults_note}", *describe_origins(*self.iter_rolls())]
