"""The options of `attack`, other than those shared with a saved creature's attacks."""

import re

from oddsmith.queries.catalog.creatures.attack_parser import (
    ATTACK_OPERAND_OPTIONS,
    ATTACK_ROLL_OPTIONS,
    CRIT,
    TAG_OPTIONS,
    TURN_OPTIONS,
)
from oddsmith.queries.catalog.creatures.operands import DamageText
from oddsmith.queries.catalog.creatures.progressions import LEVEL as CHARACTER_LEVEL
from oddsmith.queries.catalog.game_settings import GAME
from oddsmith.queries.catalog.rules.fields import ARMOR_CLASS
from oddsmith.queries.commands.shared.targets import HP, RESIST, TARGET, VULNERABLE
from oddsmith.queries.parsing.argument_types import DieSize, Flag, Integer
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, get_text_at

_PLAIN_DICE_PATTERN = re.compile(r"[0-9]*d[0-9]+", re.IGNORECASE)
_RIDER_KEYWORDS = ("sneak", "smite")


class _RiderText(DamageText):
    """A rider's dice. `1d8+4` beside the keyword is more likely weapon damage, so it requires `name=`."""

    def __init__(self) -> None:
        super().__init__("dice, such as 2d6")

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is dice with no modifier."""
        return bool(_PLAIN_DICE_PATTERN.fullmatch(token.text.removeprefix("+")))

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the end index of the value that begins at `start` in `tokens`.

        Dice before the keyword belong to the rider only if other damage precedes them, so not in `+7 1d8
        smite`.
        """
        has_damage = any(token.kind in (TokenKind.DICE, TokenKind.NAME) for token in tokens[:start])
        end = super().find_value_end(tokens, start, stop)
        precedes_keyword = get_text_at(tokens, end) in _RIDER_KEYWORDS and get_text_at(
            tokens, start - 1
        ) not in (
            "=",
            *_RIDER_KEYWORDS,
        )
        return start if precedes_keyword and not has_damage else end


class _TraitDie(DieSize):
    """The die of a Pathfinder weapon trait, such as `deadly d8`."""

    def __init__(self) -> None:
        super().__init__(2, 100)

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is a die size or dice with no modifier."""
        return token.text.isdigit() or bool(_PLAIN_DICE_PATTERN.fullmatch(token.text))


AC = Option("ac", ARMOR_CLASS, "The target's Armor Class; omit it for a curve", None)
SHARED_OPTIONS: tuple[Option[object], ...] = (AC, HP, TARGET, RESIST, VULNERABLE, GAME)

SNEAK = Option("sneak", _RiderText(), "Sneak Attack's dice", "", is_listed=False)
SMITE = Option("smite", _RiderText(), "Radiant dice added to a turn's first hit", "", is_listed=False)
ONCRIT = Option("oncrit", _RiderText(), "Dice added to a critical hit, rolled once", "", is_listed=False)
CRITSMITE = Option(
    "critsmite", _RiderText(), "A smite that is saved for a critical hit, and so doubled", "", is_listed=False
)
WEAPON_CRIT = Option(
    "weaponcrit",
    CRIT.value_type,
    "Improved Critical: as `crit`, but not for spell attacks",
    20,
    is_listed=False,
)
GWF = Option("gwf", Flag(), "Great Weapon Fighting, by the edition", False, is_listed=False)
GWM = Option(
    "gwm",
    Flag(),
    "Great Weapon Master: compare without and with -5 to hit for +10 damage",
    False,
    is_listed=False,
)
SHARPSHOOTER = Option(
    "sharpshooter", Flag(), "Compare without and with -5 to hit for +10 damage", False, is_listed=False
)
MASTERY = Option("mastery", Flag(), "Use the mastery of each weapon that is named", False, is_listed=False)
NICK = Option("nick", Flag(), "One more attack, with no flat bonus to its damage", False, is_listed=False)
VERSATILE = Option("versatile", Flag(), "A versatile weapon is held in two hands", False, is_listed=False)
FLANKING = Option(
    "flanking", Flag(), "Advantage in 5e, and an off-guard target in Pathfinder", False, is_listed=False
)
OFFGUARD = Option("offguard", Flag(), "Pathfinder: the target has -2 to its AC", False, is_listed=False)
AGILE = Option("agile", Flag(), "Pathfinder: later Strikes take -4 and -8", False, is_listed=False)
MAP = Option(
    "map",
    Flag(),
    "Pathfinder: apply the multiple attack penalty to every attack, or to none",
    None,
    is_listed=False,
)
DEADLY = Option(
    "deadly", _TraitDie(), "Pathfinder: the die that a critical adds, such as d8", 0, is_listed=False
)
FATAL = Option(
    "fatal", _TraitDie(), "Pathfinder: the die that a critical uses and adds, such as d12", 0, is_listed=False
)
PERSISTENT = Option(
    "persistent", DamageText("dice or a number"), "Pathfinder: a hit's persistent damage", "", is_listed=False
)
SPLASH = Option(
    "splash", DamageText("a number or dice"), "Pathfinder: splash damage to the target", "", is_listed=False
)
POWER_FEATS: tuple[Option[object], ...] = (GWM, SHARPSHOOTER)
PATHFINDER_OPTIONS: tuple[Option[object], ...] = (OFFGUARD, AGILE, MAP, DEADLY, FATAL, PERSISTENT, SPLASH)
# Options that apply to the whole turn, whichever attack they are written beside.
WHOLE_TURN_OPTIONS: tuple[Option[object], ...] = (*TURN_OPTIONS, SNEAK, SMITE, MAP)
# Options that belong to a weapon. At the end of a line they apply only to the last build.
WEAPON_OPTIONS: tuple[Option[object], ...] = (
    GWF,
    *POWER_FEATS,
    NICK,
    VERSATILE,
    *TAG_OPTIONS,
    AGILE,
    DEADLY,
    FATAL,
    PERSISTENT,
    SPLASH,
)

LEVEL = Option("level", CHARACTER_LEVEL, "The character's level, or else the spell's slot", None)
SPELL_SLOT = Option("slot", Integer(1, 9), "The level at which a spell is cast", None, is_listed=False)
MOD = Option("mod", Integer(-10, 20), "The ability modifier, for a rule that adds it", None, is_listed=False)
PROF = Option("prof", Integer(1, 10), "The proficiency bonus, for a rule that adds it", None, is_listed=False)
DC = Option(
    "dc",
    Integer(0, 100),
    "The DC of the save against Topple; 8 + the bonus to hit if left out",
    None,
    is_listed=False,
)
SAVE = Option("save", Integer(-20, 50), "The target's bonus to that save", None, is_listed=False)
# Numeric parameters of the rules that a line names.
NUMBER_OPTIONS: tuple[Option[object], ...] = (LEVEL, SPELL_SLOT, MOD, PROF, DC, SAVE)

RULE_OPTIONS: tuple[Option[object], ...] = (
    *(SNEAK, SMITE, ONCRIT, CRITSMITE, WEAPON_CRIT, GWF, *POWER_FEATS, MASTERY, NICK, VERSATILE),
    *(*TAG_OPTIONS, FLANKING),
    *(*PATHFINDER_OPTIONS, *NUMBER_OPTIONS),
)
OPTIONS: tuple[Option[object], ...] = (*SHARED_OPTIONS, *ATTACK_ROLL_OPTIONS, *RULE_OPTIONS)
ALL_OPTIONS = (*SHARED_OPTIONS, *ATTACK_ROLL_OPTIONS, *ATTACK_OPERAND_OPTIONS, *RULE_OPTIONS)
