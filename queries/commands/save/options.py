"""The options of `save`, grouped by the kind of query that accepts them."""

from collections.abc import Iterable

from oddsmith.engine.combat.creatures import ABILITIES
from oddsmith.queries.catalog.creatures.attack_parser import ADV, DIS, DMG
from oddsmith.queries.catalog.creatures.operands import BonusText
from oddsmith.queries.catalog.game_settings import GAME, RULES
from oddsmith.queries.catalog.rules.fields import DIFFICULTY_CLASS
from oddsmith.queries.command import Request
from oddsmith.queries.commands.shared.targets import HP, RESIST, TARGET, VULNERABLE
from oddsmith.queries.parsing.argument_types import ArgumentType, Choice, Flag, Integer, Text
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code


class _AbilityChoice(Choice):
    """An ability name. It is one token, even if a bonus is joined to it, as in `dex+4`."""

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index after `start`."""
        return start + 1


class _UnspacedDamage(Text):
    """Damage without spaces, so that in `2d6 + 1d4 persistent` only the last dice are persistent."""

    token_kinds = (TokenKind.NUMBER, TokenKind.RANGE, TokenKind.DICE)

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is an unsigned number, range or dice."""
        return super().can_start_with(token) and not token.is_signed


def _create_unlisted_option[T](name: str, kind: ArgumentType[T], summary: str, default: T) -> Option[T]:
    return Option(name, kind, summary, default, is_listed=False)


DC = Option("dc", DIFFICULTY_CLASS, "The DC of the saving throw", None)
BONUS = Option("bonus", BonusText(needs_sign=False), "The bonus to the save, such as 2 or 2+1d4", "")
HALVED = Option("half", Flag(), "A success takes half damage, rather than none", False)
EVASION = Option("evasion", Flag(), "A success takes nothing, and a failure half", False)
HALF_ON_FAILURE = Option(
    "halfonfail", Flag(), "As `evasion`, on a save of any ability", False, is_listed=False
)
TARGETS = Option("targets", Integer(1, 1_000), "How many such targets are caught", 1)
ABILITY = Option(
    "ability",
    _AbilityChoice(*ABILITIES),
    "Which of a named target's saves to use; the spell's, or else dex",
    None,
    is_positional=True,
)
DEATH = Option("death", Flag(), "Death saves, or Pathfinder's recovery checks", False)
SUCCESSES = Option("successes", Integer(0, 2), "Death saves already made", 0)
FAILURES = Option("failures", Integer(0, 2), "Death saves already failed", 0)

CAST_LEVEL = Option(
    "level", Integer(1, 20), "The slot that a spell is cast with; for a cantrip, the caster's level", None
)
LEGENDARY_RESISTANCES = Option(
    "legendary", Integer(0, 10), "Uses of Legendary Resistance that it has left", None
)
CONCENTRATION = Option("concentration", Flag(), "The save to keep a spell going after `damage`", False)
REPEATED = _create_unlisted_option(
    "repeat", Flag(), "The save is repeated at the end of each turn, until it succeeds", False
)
MAGICAL = _create_unlisted_option("magical", Flag(), "It is magic, so Magic Resistance counts", False)
HALFLING = _create_unlisted_option("halfling", Flag(), "Halfling Luck: a natural 1 is rerolled", False)
INSPIRATION = _create_unlisted_option("inspiration", Flag(), "Heroic Inspiration, spent on this save", False)

BASIC = _create_unlisted_option("basic", Flag(), "pf2e: a basic save takes none, half, all or double", True)
WEAKNESS = _create_unlisted_option("weakness", Integer(0, 1_000), "pf2e: added to the damage", 0)
REDUCTION = _create_unlisted_option(
    "reduction", Integer(0, 1_000), "pf2e: its resistance, taken off the damage", 0
)
PERSISTENT = _create_unlisted_option(
    "persistent", _UnspacedDamage("dice, such as 1d6"), "pf2e: persistent damage", ""
)
FLAT_DC = _create_unlisted_option(
    "flat", Integer(1, 20), "pf2e: the DC of the flat check that ends persistent damage", 15
)
STATUS = _create_unlisted_option(
    "status", Integer(0, 10), "pf2e: a status penalty to the save, as from frightened 2", 0
)
INCAPACITATION = _create_unlisted_option(
    "incapacitation", Flag(), "pf2e: its result is one degree better", False
)
RECOVERY = _create_unlisted_option("recovery", Flag(), "pf2e: recovery checks", False)
DYING = _create_unlisted_option("dying", Integer(1, 4), "pf2e: the dying value, for recovery checks", 0)
WOUNDED = _create_unlisted_option("wounded", Integer(0, 3), "pf2e: the wounded value, added on dropping", 0)
DOOMED = _create_unlisted_option(
    "doomed", Integer(0, 3), "pf2e: the doomed value, which brings death nearer", 0
)
DIEHARD = _create_unlisted_option("diehard", Flag(), "pf2e: death comes at dying 5", False)
TOUGHNESS = _create_unlisted_option("toughness", Flag(), "pf2e: recovery checks are 1 easier", False)

OptionTuple = tuple[Option[object], ...]
# Options that require damage.
DAMAGE_OPTIONS: OptionTuple = (HALVED, EVASION, HALF_ON_FAILURE, HP, RESIST, VULNERABLE, WEAKNESS, REDUCTION)
DEATH_OPTIONS: OptionTuple = (SUCCESSES, FAILURES)
RECOVERY_OPTIONS: OptionTuple = (RECOVERY, DYING, WOUNDED, DOOMED, DIEHARD, TOUGHNESS)
# Each is named after its row of d20_modifiers.yaml, which gives its effect.
MODIFIER_OPTIONS: OptionTuple = (HALFLING, INSPIRATION)
D20_OPTIONS: OptionTuple = (BONUS, ADV, DIS, *MODIFIER_OPTIONS)
# Any of these options selects Pathfinder, unless the line specifies 5e.
PATHFINDER_OPTIONS: OptionTuple = (
    BASIC,
    PERSISTENT,
    FLAT_DC,
    WEAKNESS,
    REDUCTION,
    STATUS,
    INCAPACITATION,
    *RECOVERY_OPTIONS,
)
# The names of these options take precedence over a saved name.
RESERVED_OPTIONS: OptionTuple = (
    *(DC, BONUS, DMG, HALVED, EVASION, HALF_ON_FAILURE, HP, RESIST, VULNERABLE, TARGETS, TARGET, ABILITY),
    *(ADV, DIS, DEATH, *DEATH_OPTIONS),
)
# A saved name takes precedence over the bare name of these options.
SHADOWABLE_OPTIONS: OptionTuple = (
    *(CAST_LEVEL, LEGENDARY_RESISTANCES, CONCENTRATION, GAME, RULES, REPEATED, MAGICAL),
    *MODIFIER_OPTIONS,
    *PATHFINDER_OPTIONS,
)
ALL_OPTIONS = (*RESERVED_OPTIONS, *SHADOWABLE_OPTIONS)


def reject_unsupported_options(
    request: Request, supported_options: Iterable[Option[object]], query_description: str
) -> None:
    """Raise `Refusal` if `request` has an option not in `supported_options`, other than `game` or `rules`."""
    names = {option.name for option in (*supported_options, GAME, RULES)}
    for option in ALL_OPTIONS:
        if option in request and option.name not in names:
            raise Refusal(
                f"{format_inline_code(option.name)} has no place in {query_description}.", option.name
            )
