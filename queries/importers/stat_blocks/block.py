"""The parts of a stat block, independent of its source format."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oddsmith.queries.responses.errors import Refusal

MAX_BLOCKS = 500
TRAITS, ACTIONS, BONUS_ACTIONS = "traits", "actions", "bonus actions"
REACTIONS, LEGENDARY_ACTIONS = "reactions", "legendary actions"
SIZES = ("tiny", "small", "medium", "large", "huge", "gargantuan")
ABILITY_NAMES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
CREATURE_TYPES = (
    *("aberration", "beast", "celestial", "construct", "dragon", "elemental", "fey"),
    *("fiend", "giant", "humanoid", "monstrosity", "ooze", "plant", "undead"),
)


class Passage(NamedTuple):
    """A trait or an action, in the words of its stat block."""

    # The heading of its section, in lower case.
    heading: str
    # Includes usage limits, as in "Fire Breath (Recharge 5-6)". Empty for a section's introduction.
    title: str
    text: str


class StatBlock(NamedTuple):
    """A stat block, split into its name, header lines and passages."""

    name: str
    # Keyed by label, such as "ac" and "saves". "kind" holds the size and type.
    header_lines: Mapping[str, str]
    passages: Sequence[Passage]


class UnparsedSentence(NamedTuple):
    """A sentence that could not be parsed."""

    # The name under which `unmodelled` lists it.
    name: str
    sentence: str


def check_block_count(block_count: int) -> None:
    """Raise `Refusal` if `block_count` exceeds `MAX_BLOCKS`."""
    if block_count > MAX_BLOCKS:
        raise Refusal(f"That is too many stat blocks: the limit is {MAX_BLOCKS}.")
