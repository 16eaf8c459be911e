"""The grammar of a `save` line: which operands are the bonus, the damage, the DC and the targets."""

import re
from collections.abc import Sequence

from oddsmith.engine.rules.enums import Stat
from oddsmith.queries.catalog.creatures.attack_parser import DMG
from oddsmith.queries.catalog.creatures.operands import Operand, OperandKind, parse_operands, strip_d20
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.d20_modifiers import validate_named_modifiers
from oddsmith.queries.command import Request
from oddsmith.queries.commands.save.names import NamedRules, list_save_rule_names
from oddsmith.queries.commands.save.options import (
    ABILITY,
    BONUS,
    CAST_LEVEL,
    CONCENTRATION,
    DAMAGE_OPTIONS,
    DC,
    INSPIRATION,
    LEGENDARY_RESISTANCES,
    REDUCTION,
    TARGETS,
)
from oddsmith.queries.commands.shared.targets import (
    HP,
    RESIST,
    TARGET,
    build_unknown_term_error,
    reject_partial_resistance,
)
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.terms import Term, TermKind
from oddsmith.queries.parsing.tokenizer import TokenKind
from oddsmith.queries.responses.errors import Refusal, is_within_one_edit
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import TextEdit

# The options that are offered for an operand with no role, and the description of each offer.
_OFFERED_OPTIONS: dict[Option[object], str] = {
    CAST_LEVEL: "The slot",
    BONUS: "The bonus to the save",
    HP: "Hit points",
    TARGETS: "The number of targets",
}
# The kinds of operand that an option's keyword has bound already.
_NAMED_KINDS = (OperandKind.BONUS, OperandKind.DAMAGE)
_BARDIC_DIE = re.compile(r"(?<![0-9])1?d(?:6|8|10|12)\b", re.IGNORECASE)


class ParsedSave:
    """The `bonus`, the `damage` and the `lineup` of targets, as text; the `dc`; and the named `rules`."""

    def __init__(self, request: Request, scope: DiceScope, *, is_pathfinder: bool) -> None:
        """Parse the unbound terms of `request`, and bind those that are an option's value."""
        self._request, self._is_pathfinder = request, is_pathfinder
        validate_named_modifiers(request.text, Stat.SAVE, scope)
        _refuse_ambiguous_inspiration(request)
        self.rules = NamedRules(request, scope.catalog)
        # Whether Legendary Resistance is mentioned with no number of uses.
        self.has_legendary_keyword = _accept_legendary_keyword(request)
        # The options whose value an operand gave by its position.
        self.positional_options: list[Option[object]] = []
        if is_pathfinder:
            _bind_resistance_value(request)
        self.operands = parse_operands(request.unbound_terms, scope)
        self.lineup = self._parse_lineup(scope)
        self.bonus_operands: list[Operand] = []
        self._damage_operands: list[Operand] = []
        # For concentration, the damage of each hit after the first.
        self.additional_hits: list[str] = []
        # Damage types given with a spell and without dice, as in `fireball, resistant to fire`.
        self.standalone_types: list[str] = []
        self._amounts = self._list_amounts()
        reject_partial_resistance(self._amounts, request)
        for operand in self._amounts:
            self._classify_amount(operand)
        self._classify_lone_number()
        self.bonus = strip_d20("".join(operand.text for operand in self.bonus_operands))
        self.damage = " ".join(operand.text for operand in self._damage_operands)
        self._bind_amounts()

    @property
    def dc(self) -> int | None:
        """The DC, whether `dc` names it or its position does."""
        return self._request[DC]

    def resolve_target_count(self, named_count: int) -> int:
        """Return the number of targets, given that the line names `named_count` creatures.

        Raise `Refusal` if the line gives conflicting counts.
        """
        copies = (operand.copies for operand in self._filter_operands(OperandKind.COUNT))
        counts = {*copies, self._request[TARGETS], named_count} - {1}
        if len(counts) > 1:
            raise Refusal("The number of targets is given twice.")
        return TARGETS.value_type.parse(str(max(counts, default=1)), TARGETS.name)

    def build_query_without_targets(self) -> BoundQuery:
        """Return the bound query without the creatures that the line names."""
        request = self._request
        query = BoundQuery(request.command_name, tuple(request.list_query_items()), request.label)
        query = query.remove_option(TARGET.name)
        for operand in self._filter_operands(OperandKind.WORDS):
            for term in self._list_terms_with_separator(operand):
                query = query.replace_term(term, "")
        return query

    def _filter_operands(self, *kinds: OperandKind) -> list[Operand]:
        return [operand for operand in self.operands if operand.kind in kinds]

    def _parse_lineup(self, scope: DiceScope) -> str:
        request, names = self._request, self._filter_operands(OperandKind.WORDS)
        for name in names:
            if not name.has_name and not name.is_saved_name:
                may_be_name = name.clause > 0 and name is self.operands[-1]
                raise _build_unknown_name_error(name, request, scope, may_be_name=may_be_name)
        if names and TARGET in request and names[0].start < request.get_value_tokens(TARGET)[0].start:
            raise Refusal("That names targets twice. List them together, after `vs`.", names[0].text)
        # In `how many goblins die, 8 goblins` the first mention does not add a ninth goblin.
        counted_names = {name.tokens[-1].text.lower() for name in names if len(name.tokens) > 1}
        texts = [
            name.text
            for name in names
            if name.text.lower() not in counted_names or not name.text.endswith("s")
        ]
        lineup = ", ".join(filter(None, [request[TARGET], *texts]))
        if TARGET in request and names:
            # Options are printed last, where `target` would not precede the other names.
            request.query_builder = lambda: self.build_query_without_targets().append_terms(f"vs {lineup}")
        return lineup

    def _list_amounts(self) -> list[Operand]:
        """Return the amounts and damage types, with the values of `bonus` and `dmg`, in source order."""
        amounts = self._filter_operands(OperandKind.AMOUNT, OperandKind.DAMAGE_TYPE)
        for option, kind in ((BONUS, OperandKind.BONUS), (DMG, OperandKind.DAMAGE)):
            if option in self._request:
                amounts.append(Operand.from_tokens(kind, self._request.get_value_tokens(option)))
        return sorted(amounts, key=lambda operand: operand.start)

    def _classify_amount(self, operand: Operand) -> None:
        """Add `operand` to the bonus or the damage, or bind it as the DC."""
        request, bonus, damage = self._request, self.bonus_operands, self._damage_operands
        continues_damage = bool(damage) and operand.is_directly_after(damage[-1])
        if operand.kind is OperandKind.DAMAGE_TYPE and not damage:
            if not self.rules.spell:
                example = format_inline_code(f"8d6 {operand.text}")
                raise Refusal(f"A type comes after its damage, as in {example}.", operand.text)
            self.standalone_types.append(operand.text.lower())
        elif operand.kind is OperandKind.DAMAGE_TYPE:
            damage.append(operand)
        elif self._is_bonus(operand, continues_damage):
            is_dice = operand.tokens[0].kind is TokenKind.DICE
            if bonus and not operand.is_directly_after(bonus[-1]) and not is_dice:
                raise Refusal("The bonus is given twice.", operand.text)
            bonus.append(operand)
        elif request[CONCENTRATION] and not operand.is_signed:
            if damage:
                self.additional_hits.append(operand.text)
            else:
                damage.append(operand)
        elif operand.is_number and self.dc is None and (damage or bonus):
            self._bind_operands([operand], DC, operand.text)
        elif self.dc is None and len(damage) == 1 and damage[0].is_number and _is_unsigned_dice(operand):
            # In `18 dex +4 12d8` the number was not the damage.
            self._bind_operands(damage, DC, damage[0].text)
            damage[0] = operand
        elif not damage and operand.is_signed and BONUS in request and operand.text[1:].isdigit():
            raise Refusal("The bonus is given twice.", operand.text)
        elif not damage or (continues_damage and not operand.is_number):
            damage.append(operand)
            self._offer_as_bonus(operand)
        elif operand.is_signed:
            damage.append(operand)
        else:
            raise self._build_unbound_operand_error(operand, (BONUS, HP, TARGETS))

    def _offer_as_bonus(self, operand: Operand) -> None:
        """Offer the damage `operand` as the bonus, if it is an integer and the line has no bonus."""
        has_bonus = BONUS in self._request or any(
            other.is_signed for other in self._amounts if other is not operand
        )
        if operand.kind is OperandKind.AMOUNT and operand.text.lstrip("+-").isdigit() and not has_bonus:
            edit = TextEdit(operand.span, f"{BONUS.name}={operand.text}", "As the bonus to the save")
            self._request.add_alternative(edit)

    def _is_bonus(self, operand: Operand, continues_damage: bool) -> bool:
        bonus = self.bonus_operands
        if operand.kind is not OperandKind.AMOUNT:
            return operand.kind is OperandKind.BONUS
        if bonus and operand.is_signed and operand.is_directly_after(bonus[-1]):
            return True
        if BONUS in self._request:
            return False
        if operand.is_number:
            tokens = self._request.get_value_tokens(ABILITY)
            ability = Operand.from_tokens(OperandKind.WORDS, tokens)
            return bool(tokens) and operand.is_directly_after(ability) and not bonus
        if operand.is_d20:
            needs_damage = any(option in self._request for option in DAMAGE_OPTIONS)
            return not bonus and not (needs_damage and len(self._amounts) == 1)
        if not continues_damage:
            return operand.is_signed
        # `8d6 +2` is one roll, but in `8d6+3 +2` and `8d6 fire +2` the damage ends before the `+2`.
        last = self._damage_operands[-1]
        is_damage_complete = last.has_modifier or last.is_signed or last.kind is OperandKind.DAMAGE_TYPE
        # No Pathfinder creature saves at +0, so there a lone `+11` is the bonus in any position.
        is_only_bonus = self._is_pathfinder and not any(
            other.is_signed or other.is_d20 for other in self._amounts if other is not operand
        )
        is_signed_number = operand.is_signed and operand.tokens[0].kind is TokenKind.NUMBER
        return (is_damage_complete or is_only_bonus) and is_signed_number

    def _classify_lone_number(self) -> None:
        """Bind the 14 of `14 with +5` or `fireball 14` as the DC, and not as damage."""
        damage = self._damage_operands
        if len(damage) != 1 or not damage[0].is_number or self._request[CONCENTRATION]:
            return
        if self.dc is None and (self.bonus_operands or self.rules.spell):
            number = damage.pop()
            self._bind_operands([number], DC, number.text)
        elif self.rules.spell:
            raise self._build_unbound_operand_error(damage[0], list(_OFFERED_OPTIONS))

    def _build_unbound_operand_error(self, operand: Operand, options: Sequence[Option[object]]) -> Refusal:
        """Return the refusal of `operand`, which offers it as the value of each of `options` that is free."""
        edits = (
            TextEdit(operand.span, f"{option.name}={operand.text}", _OFFERED_OPTIONS[option])
            for option in options
            if _is_contiguous(operand) and not (option is BONUS and self.bonus_operands)
        )
        return Refusal(f"Say what {format_inline_code(operand.text)} is.", operand.text).add_edits(*edits)

    def _bind_amounts(self) -> None:
        """Bind the bonus, and any damage whose meaning depends on its position, so that both have names."""
        damage = self._damage_operands
        if self.bonus_operands:
            self._bind_operands(self.bonus_operands, BONUS, self.bonus)
        if damage and not self.additional_hits and (damage[0].is_number or DMG in self._request):
            self._bind_operands(damage, DMG, self.damage)

    def _bind_operands(self, operands: Sequence[Operand], option: Option[object], text: str) -> None:
        """Replace `operands` in the bound query by `option` with the value `text`."""
        unnamed_operands = [operand for operand in operands if operand.kind not in _NAMED_KINDS]
        for operand in unnamed_operands:
            self._request.discard_terms(self._list_terms_with_separator(operand))
        if unnamed_operands:
            self.positional_options.append(option)
            self._request.unbind_option(option)
            self._request.bind_implied_value(text, option)

    def _list_terms_with_separator(self, operand: Operand) -> list[Term]:
        """Return the terms of `operand`, and the preceding separator if nothing else needs it."""
        terms = self._request.terms
        start, end = terms.index(operand.terms[0]), terms.index(operand.terms[-1]) + 1
        ends_clause = end == len(terms) or terms[end].kind is TermKind.SEPARATOR
        separators = [
            term
            for term in terms[:start][-1:]
            if term.kind is TermKind.SEPARATOR and (ends_clause or term.value == "vs")
        ]
        return [*separators, *operand.terms]


def _is_unsigned_dice(operand: Operand) -> bool:
    return operand.terms[0].kind is TermKind.ROLL and not operand.is_d20


def _is_contiguous(operand: Operand) -> bool:
    """Return whether an edit of `operand` would leave every option and name of the line in place."""
    last = operand.tokens[-1]
    return last.start + len(last.text) - operand.start == len(operand.text) and "=" not in operand.text


def _accept_legendary_keyword(request: Request) -> bool:
    """Accept each `legendary` of `request` that has no number, and return whether there is one."""
    terms = [term for term in request.unbound_terms if term.value == LEGENDARY_RESISTANCES.name]
    for term in terms:
        request.accept_operand(term)
    return bool(terms)


def _bind_resistance_value(request: Request) -> None:
    """Bind Pathfinder's `resistance 5`, whose keyword the binder took for 5e's flag, to `reduction`."""
    for keyword in request.get_value_tokens(RESIST)[:1]:
        term = next((term for term in request.unbound_terms if term.tokens[0].start > keyword.start), None)
        if term and term.text.isdecimal():
            REDUCTION.value_type.parse(term.text, "resistance")
            if not request.bind_term(term, REDUCTION):
                raise Refusal("The resistance is given twice.", term.text)
            request.unbind_option(RESIST)


def _refuse_ambiguous_inspiration(request: Request) -> None:
    """Raise `Refusal` for a bare `inspiration` with a die that could be Bardic Inspiration's."""
    keyword = request.get_value_tokens(INSPIRATION)
    die = _BARDIC_DIE.search(request.text)
    if die and keyword and keyword[0].span.text.lower() == INSPIRATION.name:
        raise Refusal(
            f"Say which inspiration: `heroic inspiration` or {format_inline_code(f'bardic {die[0]}')}.",
            keyword[0].span.text,
        )


def _build_unknown_name_error(
    operand: Operand, request: Request, scope: DiceScope, *, may_be_name: bool
) -> Refusal:
    text, first_token = operand.text.lower(), operand.tokens[0]
    for name in list_save_rule_names(scope.catalog):
        if is_within_one_edit(text, name) or (text in name.split() and len(text) > 3 and not may_be_name):
            refusal = Refusal(f"I don't understand {format_inline_code(operand.text)}.", operand.text)
            return refusal.add_edits(TextEdit(operand.span, name))
    refusal = build_unknown_term_error(operand, request, scope, may_be_name=may_be_name)
    has_dice_or_name = any(token.kind in (TokenKind.DICE, TokenKind.NAME) for token in request.tokens)
    has_correction = bool(refusal.edits)
    if not (has_correction or may_be_name or has_dice_or_name) and len(operand.tokens) > 1:
        refusal.message += " For a spell that I don't hold, type its damage, as in `2d12 wis`."
    if first_token.text.isdigit() and _is_contiguous(operand):
        edit = TextEdit(operand.span, f"{TARGETS.name}={first_token.text}", "That many targets")
        refusal.edits = (edit, *refusal.edits)
    return refusal
