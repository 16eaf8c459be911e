"""The options of `cr`."""

from collections.abc import Sequence

from oddsmith.engine.combat.rating import Rating
from oddsmith.queries.catalog.creatures.operands import DamageText
from oddsmith.queries.catalog.creatures.sheets import BONUS
from oddsmith.queries.catalog.rules.fields import ARMOR_CLASS, DIFFICULTY_CLASS, HIT_POINTS
from oddsmith.queries.catalog.rules.traits import MAX_REGENERATION
from oddsmith.queries.parsing.argument_types import Flag, Integer
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.parsing.tokenizer import Token, TokenKind


class _TargetRating(ChallengeRating):
    """The argument type of `to`: `5` or `cr 5`."""

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is an unsigned rating, or a name such as `cr 5`."""
        if token.kind is TokenKind.NAME:
            return token.text.lower().startswith("cr") and token.text[-1].isdigit()
        return super().can_start_with(token) and not token.is_signed

    def parse(self, text: str, name: str) -> Rating:
        """Parse `text`, with or without `cr`, as the rating for the option `name`."""
        return super().parse(remove_cr_prefix(text), name)


HP = Option("hp", HIT_POINTS, "Hit points", None)
AC = Option("ac", ARMOR_CLASS, "Armor Class", None)
DMG = Option(
    "dmg", DamageText("a number or dice"), "A round's damage if everything hits: a number or dice", ""
)
HIT = Option("hit", BONUS, "Attack bonus", None)
DC = Option("dc", DIFFICULTY_CLASS, "Save DC, if its damage comes by saving throws", None)
ATTACKS = Option("attacks", Integer(1, 100), "How many attacks deal that damage each round", 1)
TO = Option("to", _TargetRating(), "Rescale the named monster to this rating", None)
RESIST = Option("resist", Flag(), "It has resistances that matter", False)
IMMUNE = Option("immune", Flag(), "It has immunities that matter", False)
LEGENDARY = Option("legendary", Integer(0, 10), "Uses of Legendary Resistance", None)
FORTITUDE = Option("fortitude", Flag(), "It has Undead Fortitude or Relentless", False)
FLIES = Option("flies", Flag(), "It flies, and deals damage at range", False)
FRIGHTFUL = Option("frightful", Flag(), "It has Frightful Presence", False)
REGENERATION = Option(
    "regeneration", Integer(0, MAX_REGENERATION), "Hit points that it regains each round", None
)
MAGIC_RESISTANCE = Option("magic_resistance", Flag(), "It has Magic Resistance", False)
PACK_TACTICS = Option("pack_tactics", Flag(), "It has Pack Tactics", False)
NUMBER_OPTIONS: Sequence[Option[object]] = (HP, AC, DMG, HIT, DC, ATTACKS)
# Keyed by the `RatedTraits` field that each option sets.
OPTIONS_BY_TRAIT: dict[str, Option[object]] = {
    "resistant": RESIST,
    "immune": IMMUNE,
    "legendary_resistance": LEGENDARY,
    "fortitude": FORTITUDE,
    "flies": FLIES,
    "frightful": FRIGHTFUL,
    "regeneration": REGENERATION,
    "magic_resistance": MAGIC_RESISTANCE,
    "pack_tactics": PACK_TACTICS,
}
TRAIT_OPTIONS = tuple(OPTIONS_BY_TRAIT.values())
OPTIONS = (*NUMBER_OPTIONS, TO, *TRAIT_OPTIONS)


def remove_cr_prefix(rating: str) -> str:
    """Return `rating` in lower case, without a leading `cr` or `cr=`."""
    return rating.lower().removeprefix("cr").strip("= ")
