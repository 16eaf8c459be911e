"""The grammar of a round of attacks: clauses of options, rules and operands, grouped into attacks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple, cast

from oddsmith.engine.rules.actions import AttackOptions
from oddsmith.engine.rules.damage import DAMAGE_TYPES
from oddsmith.engine.rules.predicates import PartialSet
from oddsmith.queries.catalog.creatures.damage import parse_damage
from oddsmith.queries.catalog.creatures.operands import (
    BonusText,
    DamageText,
    Operand,
    OperandKind,
    parse_operands,
    refuse_long_line,
)
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry, RuleFinder
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.inspection import iter_values
from oddsmith.queries.parsing.argument_types import Flag, Integer
from oddsmith.queries.parsing.bound_query import OptionBinding, QueryItem
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.terms import parse_terms
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    find_joined_end,
    get_kind_at,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    split_tokens,
)
from oddsmith.queries.parsing.vocabulary import Vocabulary
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import NO_SPAN, Span, TextEdit, merge_spans


class _LowestCritical(Integer):
    """The lowest face that is a critical hit, written `19`, `19-20` or `19+`."""

    token_kinds = (*Integer.token_kinds, TokenKind.SPAN)

    def __init__(self) -> None:
        super().__init__(2, 20)
        self.description = "the lowest face that is critical, from 2 to 20"

    def parse(self, text: str, name: str) -> int:
        """Parse `text` as the lowest critical face, for the argument `name`."""
        return super().parse(text.removesuffix("-20").removesuffix("+"), name)


ADV = Option("adv", Flag(), "Advantage: the better of two d20", False)
DIS = Option("dis", Flag(), "Disadvantage: the worse of two d20", False)
ELVEN = Option("elven", Flag(), "Elven Accuracy: advantage with three d20", False)
LUCKY = Option("lucky", Flag(), "Halfling Luck: reroll one natural 1", False)
CRIT = Option("crit", _LowestCritical(), "The lowest face that is a critical hit, such as 19", 20)
ONCE = Option(
    "once", DamageText("dice, such as 2d6"), "Damage added to a turn's first hit, such as Sneak Attack", ""
)
SAVAGE = Option("savage", Flag(), "Savage Attacker: the first hit rolls the weapon's dice twice", False)
GRAZE = Option("graze", Integer(0, 1_000), "Damage that a miss deals", 0)
ATTACK_ROLL_OPTIONS: tuple[Option[object], ...] = (ADV, DIS, ELVEN, LUCKY, CRIT, ONCE, SAVAGE, GRAZE)
# These apply to a turn's first hit, regardless of which attack they are adjacent to.
TURN_OPTIONS: tuple[Option[object], ...] = (ONCE, SAVAGE)

MAGICAL = Option("magical", Flag(), "The weapon is magical", False, is_listed=False)
MELEE = Option("melee", Flag(), "It is a melee attack", False, is_listed=False)
RANGED = Option("ranged", Flag(), "It is a ranged attack", False, is_listed=False)
THROWN = Option("thrown", Flag(), "It is made with a thrown weapon", False, is_listed=False)
SWORD = Option("sword", Flag(), "It is made with a melee weapon", False, is_listed=False)
BOW = Option("bow", Flag(), "It is made with a ranged weapon", False, is_listed=False)
UNARMED = Option("unarmed", Flag(), "It is an unarmed strike", False, is_listed=False)
SPELL_ATTACK = Option("spellattack", Flag(), "It is a spell attack", False, is_listed=False)
# The tags that each option gives an attack, and those that it rules out.
KIND_TAGS: dict[Option[object], PartialSet] = {
    MELEE: PartialSet(frozenset({"melee"})),
    RANGED: PartialSet(frozenset({"ranged"}), frozenset({"str", "thrown"})),
    THROWN: PartialSet(frozenset({"ranged", "weapon", "thrown"})),
    UNARMED: PartialSet(frozenset({"melee", "str"}), frozenset({"spell", "finesse", "heavy", "two-handed"})),
    SPELL_ATTACK: PartialSet(frozenset({"spell", "magical"})),
    SWORD: PartialSet(frozenset({"melee", "weapon"})),
    BOW: PartialSet(frozenset({"ranged", "weapon", "dex"}), frozenset({"str", "thrown"})),
}
TAG_OPTIONS: tuple[Option[object], ...] = (MAGICAL, *KIND_TAGS)


class ParsedOption(NamedTuple):
    """One occurrence of an option in a line, with its value and position."""

    option: Option[object]
    value: object
    # The offset of its value in the line, and the number of commas before it.
    start: int
    clause: int
    canonical_text: str
    # The part of the requester's line that holds its value, or the name of its rule.
    span: Span = NO_SPAN
    # The spell, feature or condition that it names, and whether that is the first word after a `vs`.
    rule: RuleEntry | None = None
    follows_versus: bool = False
    # Whether it applies to every attack, whatever its position.
    is_turn_wide: bool = False


def build_rule_option(rule: RuleEntry, template: ParsedOption) -> ParsedOption:
    """Return an option that names `rule`, at the position of `template`."""
    return template._replace(option=Option(rule.name, Flag(), "", False), value=True, rule=rule)


def iter_parsed_options(
    arguments: Arguments, options: Iterable[Option[object]], clause: int
) -> Iterator[ParsedOption]:
    """Yield each of `options` that is present in `arguments`, the clause at index `clause`."""
    for option in arguments.filter_given(options):
        value_tokens = arguments.get_value_tokens(option)
        canonical_text = (
            option.name if arguments[option] is True else f"{option.name}={join_tokens(value_tokens)}"
        )
        yield ParsedOption(
            option, arguments[option], value_tokens[0].start, clause, canonical_text, get_span(value_tokens)
        )


class MergedOptions:
    """The options of several clauses of a line. An option may be repeated only with the same value."""

    def __init__(self, options: Iterable[ParsedOption]) -> None:
        self._values: dict[str, object] = {}
        for option in options:
            name = option.option.name
            if self._values.setdefault(name, option.value) != option.value:
                raise Refusal(f"{format_inline_code(name)} is given twice.", option.canonical_text)

    def __getitem__[T](self, option: Option[T]) -> T:
        return cast("T", self._values.get(option.name, option.default))

    def __contains__(self, option: Option[object]) -> bool:
        return option.name in self._values


def apply_attack_options(
    base: AttackOptions, options: Iterable[ParsedOption], scope: DiceScope
) -> AttackOptions:
    """Return `base` with `options` applied. Dice names resolve in `scope`."""
    merged = MergedOptions(options)
    roll = base.roll._replace(advantage_dice=3) if merged[ELVEN] else base.roll
    has_advantage = merged[ADV] if ADV in merged else merged[ELVEN]
    roll = roll.apply_advantage(has_advantage, merged[DIS])._replace(
        lucky=merged[LUCKY] or base.roll.lucky,
        critical=min(merged[CRIT], base.roll.critical),
    )
    once = parse_damage(merged[ONCE], scope) if merged[ONCE] else ()
    return AttackOptions(roll, base.once + once, merged[SAVAGE] or base.savage, merged[GRAZE] or base.graze)


def count_d20s(advantage_dice: int, has_disadvantage: bool) -> int:
    """Return the signed number of d20s that an attack rolls: -2 for disadvantage.

    `advantage_dice` is 1 without advantage. Advantage and disadvantage cancel.
    """
    if has_disadvantage:
        return 1 if advantage_dice > 1 else -2
    return advantage_dice


MAX_ATTACKS = 100
HIT = Option("hit", BonusText(needs_sign=True), "The bonus to hit", "")
DMG = Option("dmg", DamageText("dice or a number"), "The damage, such as 2d6+3", "")
ATTACKS = Option("attacks", Integer(1, MAX_ATTACKS), "How many times the attack is made", 1)
ATTACK_OPERAND_OPTIONS: tuple[Option[object], ...] = (HIT, DMG, ATTACKS)
_CLAUSE_SEPARATOR = re.compile(r"[,;]|\b(?:and|then)\b", re.IGNORECASE)
_AMOUNT_KINDS = (OperandKind.AMOUNT, OperandKind.BONUS, OperandKind.DAMAGE, OperandKind.WEAPON)


@dataclass
class ParsedAttack:
    """The operands of one attack, accumulated during parsing."""

    bonus: list[Operand] = field(default_factory=list)
    damage: list[Operand] = field(default_factory=list)
    count: int = 1
    # A weapon or a spell that only labels the explicit dice.
    label: Operand | None = None

    @property
    def name(self) -> Operand | None:
        """The operand of the weapon or the spell that the attack is made with, if any."""
        return self.label or next(
            (operand for operand in self.damage[:1] if operand.kind is OperandKind.WEAPON), None
        )

    @property
    def bonus_text(self) -> str:
        """The source text of the bonus to hit."""
        return "".join(operand.text for operand in self.bonus)

    @property
    def damage_text(self) -> str:
        """The source text of the damage."""
        return " ".join(operand.text for operand in self.damage)

    @property
    def operands(self) -> list[Operand]:
        """The bonus and damage operands, in source order."""
        return sorted((*self.bonus, *self.damage), key=lambda operand: operand.start)


class AttackParser:
    """A parser that groups operands into `attacks`, and leaves trailing numbers in `unbound_numbers`."""

    def __init__(self, operands: Sequence[Operand], *, is_stored: bool = False) -> None:
        """`is_stored` marks a saved routine, which always has damage and never has a target."""
        self._is_stored = is_stored
        self.attacks = [ParsedAttack()]
        self.unbound_numbers: list[Operand] = []
        self.ambiguities: list[TextEdit] = []
        labels = [
            operand
            for operand in operands
            if operand.kind is OperandKind.WEAPON and _is_label(operand, operands)
        ]
        operands = [operand for operand in operands if operand not in labels]
        for index, operand in enumerate(operands):
            starts_clause = index == 0 or operands[index - 1].clause != operand.clause
            following = next(
                (other for other in operands[index + 1 : index + 2] if other.clause == operand.clause), None
            )
            if operand.kind is OperandKind.COUNT:
                rest = [other for other in operands[index + 1 :] if other.clause == operand.clause]
                self._consume_count(operand, rest, starts_clause)
            elif operand.kind is OperandKind.DAMAGE_TYPE:
                self._consume_damage_type(operand)
            elif operand.kind is OperandKind.WEAPON:
                self._consume_weapon(operand, following)
            else:
                self._consume_amount(operand, following, starts_clause)
        for label in labels:
            self._consume_label(label)
        if not is_stored:
            self.attacks = [other for attack in self.attacks for other in _split_by_bonus(attack)]
        check_attack_count(len(self.attacks))

    def _consume_count(self, operand: Operand, rest: Sequence[Operand], starts_clause: bool) -> None:
        """Apply the count `operand` to this attack or a new one. `rest` is the rest of its clause."""
        attack, following = self.attacks[-1], next(iter(rest), None)
        precedes_attack = (
            following and following.kind in _AMOUNT_KINDS and (starts_clause or operand.text[0].isdigit())
        )
        if precedes_attack and attack.bonus and (attack.damage or (following and following.is_signed)):
            bonus = []
            if _is_only_damage(rest):
                bonus = [_copy_to_position(operand, other) for other in attack.bonus]
            elif rest[0].kind is OperandKind.WEAPON and attack.operands[0] in attack.bonus:
                bonus = list(attack.bonus)
            self.attacks.append(ParsedAttack(bonus, count=operand.copies))
        elif attack.count > 1 and not (attack.damage and operand.text[0] in "xX"):
            raise Refusal("The number of attacks is given twice.", operand.text)
        else:
            attack.count *= operand.copies

    def _consume_weapon(self, operand: Operand, following: Operand | None) -> None:
        """Add the weapon `operand`. A second one starts an attack, with the same bonus unless one follows."""
        attack = self.attacks[-1]
        if not attack.damage:
            attack.damage.append(operand)
            return
        is_damage_first = not attack.bonus or attack.damage[0].start < attack.bonus[0].start
        has_own_bonus = following and (
            following.kind is OperandKind.BONUS or (is_damage_first and following.is_signed)
        )
        self.attacks.append(ParsedAttack([] if has_own_bonus else list(attack.bonus), [operand]))

    def _consume_label(self, operand: Operand) -> None:
        """Attach the weapon `operand` to the first unnamed attack of its clause, or else of the round."""
        unnamed_attacks = [attack for attack in self.attacks if attack.damage and not attack.name]
        clause_attacks = [
            attack
            for attack in unnamed_attacks
            if any(other.clause == operand.clause for other in attack.operands)
        ]
        if not unnamed_attacks:
            raise Refusal(
                f"Which attack is made with {format_inline_code(operand.text)}? Put commas between them.",
                operand.text,
            )
        (clause_attacks or unnamed_attacks)[0].label = operand

    def _consume_damage_type(self, operand: Operand) -> None:
        attack = self.attacks[-1]
        if attack.damage:
            attack.damage.append(operand)
        elif attack.bonus and operand.tokens[0].kind is TokenKind.LABEL:
            attack.bonus.append(operand)
        else:
            raise Refusal(
                f"A type comes after its damage, as in {format_inline_code(f'2d6 {operand.text}')}.",
                operand.text,
            )

    def _consume_amount(self, operand: Operand, following: Operand | None, starts_clause: bool) -> None:
        attack = self.attacks[-1]
        if not attack.bonus:
            (attack.bonus if _is_first_bonus(operand, attack) else attack.damage).append(operand)
        elif not attack.damage:
            self._consume_after_bonus(operand, following, starts_clause)
        elif self._is_attack_start(operand, following, starts_clause):
            self.attacks.append(ParsedAttack([operand]))
        elif operand.is_number and not self._is_stored:
            self.unbound_numbers.append(operand)
        elif (
            operand.tokens[0].kind is TokenKind.DICE
            and not operand.is_signed
            and not attack.damage[-1].is_number
        ):
            self._consume_extra_dice(operand, following)
        elif self._is_ambiguous_modifier(operand, following):
            message = (
                f"Put {format_inline_code(operand.text)} right after the bonus or the damage that it changes."
            )
            raise Refusal(message, operand.text)
        else:
            attack.damage.append(operand)

    def _is_ambiguous_modifier(self, operand: Operand, following: Operand | None) -> bool:
        """Return whether `operand` is like the `+2` of `+5 1d8 ac 15 +2`, which could modify any number."""
        has_damage_type = following is not None and following.kind is OperandKind.DAMAGE_TYPE
        if (
            self._is_stored
            or has_damage_type
            or not operand.is_signed
            or operand.tokens[0].kind is TokenKind.SIGN
        ):
            return False
        return not operand.is_directly_after(self.attacks[-1].damage[-1])

    def _consume_after_bonus(self, operand: Operand, following: Operand | None, starts_clause: bool) -> None:
        attack = self.attacks[-1]
        if operand.is_number and following and following.text.startswith("(") and not self._is_stored:
            raise Refusal("From a stat block, give only the dice.", operand.text).add_edits(
                TextEdit(operand.span, "")
            )
        if operand.kind is OperandKind.DAMAGE or not (operand.is_signed or operand.kind is OperandKind.BONUS):
            is_detached = not operand.is_directly_after(attack.bonus[-1]) and following is None
            is_unbound = operand.is_number and is_detached and not self._is_stored
            (self.unbound_numbers if is_unbound else attack.damage).append(operand)
        elif attack.bonus[0].is_number and operand.text[1:].isdigit() and not self._is_stored:
            # The first number was not a bonus: it is an AC in `to hit 15 with +5`, and a count in `2 +5 1d8`.
            number, attack.bonus = attack.bonus[0], [operand]
            if len(number.text) > 1:
                self.unbound_numbers.append(number)
            else:
                attack.count *= ATTACKS.value_type.parse(number.text, ATTACKS.name)
        elif starts_clause or not operand.is_signed:
            self.attacks.append(ParsedAttack([operand]))
        elif operand.kind is OperandKind.BONUS or (following and following.kind in _AMOUNT_KINDS):
            attack.bonus.append(operand)
        elif self._is_stored or operand.has_modifier or following:
            attack.damage.append(operand)
        else:
            attack.bonus.append(operand)
            self.ambiguities.append(TextEdit(operand.span, f"dmg={operand.text.lstrip('+ ')}", "As damage"))

    def _is_attack_start(self, operand: Operand, following: Operand | None, starts_clause: bool) -> bool:
        """Return whether `operand` is a new attack's bonus, and not the end of `1d8 +3` or an Armor Class."""
        if operand.kind is not OperandKind.AMOUNT:
            return operand.kind is OperandKind.BONUS
        has_damage_type = following is not None and following.kind is OperandKind.DAMAGE_TYPE
        if starts_clause and (operand.is_signed or operand.is_d20):
            return not has_damage_type
        if operand.tokens[0].kind is not TokenKind.NUMBER and not operand.is_d20:
            return False
        if following is None or following.kind not in _AMOUNT_KINDS:
            return starts_clause and self._is_stored
        if starts_clause or following.is_signed or following.kind is OperandKind.BONUS:
            return starts_clause
        # In `+5 1d8 15 22`, the numbers are the target's.
        return self._is_stored or not (
            operand.is_number and following.is_number and self.attacks[0].bonus[0].is_signed
        )

    def _consume_extra_dice(self, operand: Operand, following: Operand | None) -> None:
        """Add the dice `operand` to a complete attack as a rider. It needs a type and no modifier."""
        attack = self.attacks[-1]
        has_damage_type = operand.text.lower().endswith(("]", *DAMAGE_TYPES)) or (
            following is not None and following.kind is OperandKind.DAMAGE_TYPE
        )
        if has_damage_type and not operand.has_modifier:
            plus = Token(TokenKind.SIGN, "+", operand.start)
            attack.damage.append(operand.replace_tokens([plus, *operand.tokens]))
            return
        # The text between the two may hold options, which both edits keep.
        gap = operand.span._replace(start=attack.damage[-1].span.end, end=operand.span.start)
        span, options_text = merge_spans([gap, operand.span]), _CLAUSE_SEPARATOR.sub("", gap.text).strip()
        raise Refusal(
            f"Is {format_inline_code(operand.text)} more damage, or another attack?", operand.text
        ).add_edits(
            TextEdit(span, f" + {operand.text} {options_text}", "More damage"),
            TextEdit(
                span, f" {options_text}".rstrip() + f", {attack.bonus_text} {operand.text}", "Another attack"
            ),
        )


def _is_only_damage(operands: Sequence[Operand]) -> bool:
    """Return whether `operands` are dice with no bonus to hit, like the off hand's in `+6 1d8+4, 1x 1d6`."""
    first, *others = operands
    is_dice = first.tokens[0].kind is TokenKind.DICE and not first.is_signed and not first.is_d20
    return is_dice and all(operand.kind in (OperandKind.DAMAGE_TYPE, OperandKind.COUNT) for operand in others)


def _copy_to_position(anchor: Operand, operand: Operand) -> Operand:
    """Return a copy of `operand` at the position of `anchor`, since options bind to attacks by position."""
    tokens = [token._replace(start=anchor.start) for token in operand.tokens]
    return operand.replace_tokens(tokens)._replace(clause=anchor.clause)


def check_attack_count(count: int) -> None:
    """Raise `Refusal` if `count` exceeds `MAX_ATTACKS`."""
    if count > MAX_ATTACKS:
        raise Refusal(f"That is too many attacks: the limit is {MAX_ATTACKS} a round.")


def _split_by_bonus(attack: ParsedAttack) -> list[ParsedAttack]:
    """Return one attack for each bonus of an `attack` such as `+11/+6 1d8`."""
    bonuses = attack.bonus_text.replace(" ", "").split("/")
    if len(bonuses) == 1 or not all(bonus.lstrip("+-").isdigit() for bonus in bonuses):
        return [attack]
    operand = attack.bonus[0]
    return [
        replace(attack, bonus=[operand.replace_tokens([operand.tokens[0]._replace(text=bonus)])])
        for bonus in bonuses
    ]


def _is_first_bonus(operand: Operand, attack: ParsedAttack) -> bool:
    if operand.kind is not OperandKind.AMOUNT:
        return operand.kind is OperandKind.BONUS
    is_bonus_like = operand.is_signed or operand.is_d20 or operand.tokens[0].kind is TokenKind.NUMBER
    if not attack.damage or not is_bonus_like:
        return is_bonus_like
    # The damage came first: `1d8+3 +5`, but not `1d8 +3`.
    if not operand.is_directly_after(attack.damage[-1]):
        return True
    is_number = operand.is_signed and operand.tokens[0].kind is TokenKind.NUMBER
    is_damage_complete = any(
        other.has_modifier or other.kind is OperandKind.WEAPON for other in attack.damage
    )
    return operand.is_d20 or (is_number and is_damage_complete)


def _is_label(weapon: Operand, operands: Sequence[Operand]) -> bool:
    """Return whether `operands` give explicit dice for `weapon`, as in `rapier +7 1d8+4`."""
    related_operands = [operand for operand in operands if operand.clause == weapon.clause]
    if not any(operand.kind in _AMOUNT_KINDS for operand in related_operands if operand is not weapon):
        # `rapier, +7, 1d8+4`, but not `+7 1d8+4, dagger`.
        related_operands = (
            [operand for operand in operands if operand.start > weapon.start] if operands[0] is weapon else []
        )
    return not weapon.has_modifier and any(
        operand.kind is OperandKind.DAMAGE or _is_weapon_damage(operand, following, weapon)
        for operand, following in zip_longest(related_operands, related_operands[1:])
    )


def _is_weapon_damage(operand: Operand, following: Operand | None, weapon: Operand) -> bool:
    if operand.tokens[0].kind is not TokenKind.DICE or operand.is_signed or operand.is_d20:
        return False
    if operand.has_modifier or following is None or following.kind is not OperandKind.DAMAGE_TYPE:
        return True
    # The dice of `rapier 1d6 fire` are a rider's.
    damage_type = following.text.strip("[]").lower()
    values = iter_values(weapon.rule.entry.data, "type", "damage") if weapon.rule else ()
    return any(damage_type in value.lower() for value in values)


_OPERAND_KINDS = (OperandKind.BONUS, OperandKind.DAMAGE, OperandKind.COUNT)
_SINGLE_DICE_TERM = re.compile(r"[+-]?([0-9]*)d([0-9]+)")
_TRAILING_DICE_TERM = re.compile(r"[+-][0-9]*[dD][0-9]+$")


class ParsedRound:
    """The operands and the options of a round of attacks, each in source order."""

    def __init__(
        self,
        tokens: Tokens,
        options: Sequence[Option[object]],
        vocabulary: Vocabulary,
        scope: DiceScope,
        finder: RuleFinder | None = None,
        *,
        is_stored: bool = False,
    ) -> None:
        """Parse `tokens`, among which `options` are allowed, and with `finder` rule names too.

        If `is_stored`, a comma between the digits of an operand separates clauses, as saved routines expect.
        """
        refuse_long_line(tokens)
        self.tokens = tokens
        self.operands: list[Operand] = []
        self.options: list[ParsedOption] = []
        self._clause_arguments: list[Arguments] = []
        clauses, self._separators = _split_clauses(tokens)
        for clause, run in enumerate(clauses):
            arguments = Arguments(run, (*options, *ATTACK_OPERAND_OPTIONS), vocabulary)
            self._clause_arguments.append(arguments)
            for segment in (
                self._extract_rules(arguments.tokens, finder, clause) if finder else [arguments.tokens]
            ):
                runs = split_tokens(TokenKind.COMMA, segment) if is_stored else [segment]
                for offset, operand_tokens in enumerate(runs):
                    self.operands += parse_operands(parse_terms(operand_tokens), scope, clause + offset)
            for operand_option, kind in zip(ATTACK_OPERAND_OPTIONS, _OPERAND_KINDS, strict=True):
                if operand_option in arguments:
                    self.operands.append(
                        Operand.from_tokens(
                            kind, arguments.get_value_tokens(operand_option), arguments[ATTACKS], clause
                        )
                    )
            self.options += iter_parsed_options(arguments, options, clause)
        self.operands.sort(key=lambda operand: operand.start)
        self.options.sort(key=lambda option: option.start)
        self._attach_rider_types()

    @property
    def rules(self) -> list[RuleEntry]:
        """The weapons, spells, features and conditions that the round names."""
        named: list[Operand | ParsedOption] = [*self.operands, *self.options]
        return [item.rule for item in named if item.rule]

    def list_query_items(self) -> list[QueryItem]:
        """Return the terms, option bindings and separators in source order, which decides their scope."""
        items: list[QueryItem] = [term for token in self._separators for term in parse_terms([token])]
        for arguments in self._clause_arguments:
            items += (*arguments.terms, *arguments.bound_options)
        return sorted(items, key=get_item_start)

    def _extract_rules(self, tokens: Tokens, finder: RuleFinder, clause: int) -> Iterator[Tokens]:
        """Record each weapon in `tokens` as an operand, and other rules as options. Yield the rest."""
        start = 0
        for index, token in enumerate(tokens):
            rule = finder.find_rule(token) if index >= start else None
            if rule is None or get_text_at(tokens, index + 1) == "=":
                continue
            preceding = list(tokens[start:index])
            if rule.is_attack:
                if preceding and _has_weapon_count(tokens, index, rule):
                    number = preceding.pop()
                    count = ATTACKS.value_type.parse(number.text, ATTACKS.name)
                    self.operands.append(Operand.from_tokens(OperandKind.COUNT, [number], count, clause))
                start = find_joined_end(tokens, index)
                self.operands.append(
                    Operand.from_tokens(OperandKind.WEAPON, tokens[index:start], 1, clause, rule)
                )
            else:
                start = index + 1
                preceding = _strip_rule_dice(preceding, rule)
                has_damage = any(_is_damage(other) for other in tokens[:index]) or self.operands
                if has_damage and _is_rule_dice(get_text_at(tokens, start), rule):
                    start += 1
                self.options.append(
                    build_rule_option(
                        rule, ParsedOption(ATTACKS, True, token.start, clause, token.text, token.span)
                    )
                )
            yield preceding
        yield tokens[start:]

    def _attach_rider_types(self) -> None:
        """Attach a damage type to the nearest preceding rider, as in `once=2d8 adv radiant`."""
        for index, option in enumerate(self.options):
            is_rider = isinstance(option.option.value_type, DamageText)
            if not is_rider or str(option.value).lower().endswith(("]", *DAMAGE_TYPES)):
                continue
            operand = next((operand for operand in self.operands if operand.start > option.start), None)
            if operand and operand.kind is OperandKind.DAMAGE_TYPE:
                self.operands.remove(operand)
                self.options[index] = option._replace(
                    value=f"{option.value} {operand.text}",
                    canonical_text=f"{option.canonical_text} {operand.text}",
                )


def get_item_start(item: QueryItem) -> int:
    """Return the offset of `item` in the normalized line, as `ParsedOption.start` and `Operand.start` do."""
    return (item.terms[0] if isinstance(item, OptionBinding) else item).tokens[0].start


def _is_damage(token: Token) -> bool:
    return token.kind is TokenKind.DICE and not token.is_signed


def _is_rule_dice(text: str, rule: RuleEntry) -> bool:
    """Return whether the dice `text` only repeat what `rule` adds, as in `hex 1d6`."""
    dice = _SINGLE_DICE_TERM.fullmatch(text.lower())
    if dice is None:
        return False
    amounts = iter_values(rule.entry.data, "attack", "attacked", "damage", "extra", "add", "save")
    return any(re.match(rf"[+-]?{dice[1] or 1}d{dice[2]}\b", amount) for amount in amounts)


def _strip_rule_dice(tokens: list[Token], rule: RuleEntry) -> list[Token]:
    """Return `tokens` without a suffix that belongs to `rule`: `+` in `+ hex`, or `+1d6` in `+1d6 hex`."""
    if get_text_at(tokens, len(tokens) - 2) in ("+", "-") and _is_rule_dice(tokens[-1].text, rule):
        return tokens[:-2]
    if get_text_at(tokens, len(tokens) - 1) == "+":
        return tokens[:-1]
    added = _TRAILING_DICE_TERM.search(tokens[-1].text) if tokens else None
    if added is None or not _is_rule_dice(added[0], rule):
        return tokens
    rest = tokens[-1].text[: added.start()]
    return [*tokens[:-1], tokens[-1]._replace(text=rest)] if rest else tokens[:-1]


def _has_weapon_count(tokens: Tokens, index: int, rule: RuleEntry) -> bool:
    """Return whether the token before `index` is a count, as in `2 daggers`, and not an unsigned bonus."""
    if not tokens[index - 1].text.isdecimal() or is_joined(tokens, index - 1):
        return False
    has_bonus = any(
        token.is_signed and not is_joined(tokens, token_index) for token_index, token in enumerate(tokens)
    )
    return rule.is_plural or (has_bonus and len(tokens[index - 1].text) == 1)


def _split_clauses(tokens: Tokens) -> tuple[list[list[Token]], list[Token]]:
    """Return the runs of `tokens` between commas and `vs`, and those separators. `1,000` is not split."""
    clauses: list[list[Token]] = [[]]
    separators = []
    for index, token in enumerate(tokens):
        if token.kind in (TokenKind.COMMA, TokenKind.VERSUS) and not _is_thousands_separator(tokens, index):
            separators.append(token)
            clauses.append([])
        else:
            clauses[-1].append(token)
    return clauses, separators


def _is_thousands_separator(tokens: Tokens, index: int) -> bool:
    digits = get_text_at(tokens, index + 1)
    is_group = len(digits) == 3 and digits.isdigit() and not tokens[index + 1].gap
    return is_group and get_kind_at(tokens, index - 1) is TokenKind.NUMBER and not tokens[index - 1].is_signed
