"""Parsing of an `attack` line into attacks, targets and the options of each attack.

The line is split into sides at each `vs`, each option is assigned to an attack or a build, and ambiguous
input is reported with its alternatives.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from oddsmith.config.entries import load_bundled_section
from oddsmith.engine.rules.damage import DAMAGE_TYPES
from oddsmith.engine.rules.enums import Event, Stat
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.attack_parser import (
    ADV,
    DIS,
    ELVEN,
    GRAZE,
    AttackParser,
    ParsedAttack,
    ParsedOption,
    ParsedRound,
    get_item_start,
)
from oddsmith.queries.catalog.creatures.classes import FEATURES
from oddsmith.queries.catalog.creatures.creature_index import (
    CHARACTERS,
    MONSTERS,
    CreatureIndex,
    split_class_name,
)
from oddsmith.queries.catalog.creatures.operands import Operand, OperandKind
from oddsmith.queries.catalog.creatures.rule_entries import (
    RuleEntry,
    RuleFinder,
    inspect_rule,
    list_rule_names,
)
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.name_index import NameIndex, NameScope
from oddsmith.queries.catalog.rules.d20_modifiers import validate_named_modifiers
from oddsmith.queries.catalog.rules.fields import CONDITIONS, SPELLS, TRAITS, WEAPONS
from oddsmith.queries.catalog.rules.inspection import iter_scalars
from oddsmith.queries.command import Request
from oddsmith.queries.commands.attack.options import (
    AC,
    ALL_OPTIONS,
    DC,
    GWM,
    LEVEL,
    MASTERY,
    MOD,
    NUMBER_OPTIONS,
    OFFGUARD,
    OPTIONS,
    RULE_OPTIONS,
    SHARED_OPTIONS,
    SMITE,
    SNEAK,
    WEAPON_OPTIONS,
    WHOLE_TURN_OPTIONS,
)
from oddsmith.queries.commands.attack.rules import build_unsupported_rule_error
from oddsmith.queries.commands.shared.targets import (
    HP,
    RESIST,
    TARGET,
    VULNERABLE,
    build_unknown_term_error,
    collect_reserved_words,
    find_creature,
    list_creature_and_dice_names,
)
from oddsmith.queries.parsing.bound_query import BoundQuery, OptionBinding, QueryItem
from oddsmith.queries.parsing.entities import CREATURE_KINDS, RULE_KINDS, Entity, EntityKind
from oddsmith.queries.parsing.options import CHART, Arguments, Option
from oddsmith.queries.parsing.terms import Term, parse_terms
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_kind_at,
    get_span,
    get_text_at,
    join_tokens,
    merge_tokens,
    split_tokens,
    tokenize,
)
from oddsmith.queries.parsing.vocabulary import Vocabulary, load_vocabulary
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.errors import Refusal, is_typo
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
from oddsmith.queries.responses.spans import TextEdit, merge_spans

# Without a value, each of these options names a rule.
_RULE_BY_BARE_OPTION = {
    SNEAK.name: (FEATURES, "Sneak Attack"),
    SMITE.name: (SPELLS, "Divine Smite"),
    GRAZE.name: (TRAITS, "Graze"),
}
_DAMAGE_WITH_RIDER_PATTERN = re.compile(r"([0-9]*d.+)\+([0-9]*d[0-9]+)", re.IGNORECASE)
_DICE_WITH_BONUS_PATTERN = re.compile(r"([0-9]*d[0-9]+)((?:[+-][0-9]+)+)", re.IGNORECASE)
_REROLL_PATTERN = re.compile(r"(?:ro[0-9]+)+")
# After a saved name that a rule also has, each of these words selects the rule.
_RULE_QUALIFIERS = ("rule", "spell", "feat", "feature", "trait", "condition", "weapon")
_MODIFIER_KEYWORDS = ("damage", "dmg", "str", "dex", "strength", "dexterity")
_COMMAND_KEYWORDS = frozenset((*DAMAGE_TYPES, *(option_spec.name for option_spec in ALL_OPTIONS)))


class AttackRuleFinder(RuleFinder):
    """A `RuleFinder` that also resolves an option without a value, such as `sneak`, to its rule."""

    def find_rule(self, token: Token) -> RuleEntry | None:
        """Return the rule that `token` names, if any."""
        if token.kind is TokenKind.WORD and token.text.lower() in _RULE_BY_BARE_OPTION:
            return self.get_rule(*_RULE_BY_BARE_OPTION[token.text.lower()])
        return super().find_rule(token)


@cache
def _collect_keywords() -> frozenset[str]:
    vocabulary = load_vocabulary("attack")
    words = _COMMAND_KEYWORDS.union(vocabulary.words, vocabulary.option_aliases)
    spells = {name: tokenize(name) for name in load_bundled_section(SPELLS) if words.issuperset(name.split())}
    rewritten = {name for name, tokens in spells.items() if vocabulary.phrases.rewrite(tokens) is not tokens}
    return words | rewritten


def _rewrite_rule_phrases(tokens: Tokens, _: Catalog) -> Tokens:
    """Rewrite the `tokens` whose meaning depends on a rule that the line names."""
    words = {token.text.lower() for token in tokens if token.kind is TokenKind.WORD}
    tokens = list(_move_rerolls_to_dice(tokens))
    rewritten_tokens = [
        output_token for index in range(len(tokens)) for output_token in _split_rider_dice(tokens, index)
    ]
    kinds = [
        token.entity.kind if token.entity and token.kind is TokenKind.NAME else None
        for token in rewritten_tokens
    ]
    if RULE_KINDS.isdisjoint(kinds) and words.isdisjoint((*_RULE_BY_BARE_OPTION, GWM.name)):
        return rewritten_tokens
    for index, kind in enumerate(kinds):
        if kind is EntityKind.CONDITION:
            _remove_target_keyword(rewritten_tokens, index)
    if EntityKind.WEAPON in kinds and not any(token.kind is TokenKind.DICE for token in rewritten_tokens):
        rewritten_tokens = list(_rewrite_modifier_phrases(rewritten_tokens))
    return [
        output_token
        for index in range(len(rewritten_tokens))
        if rewritten_tokens[index].text
        for output_token in _rewrite_level_phrase(rewritten_tokens, index)
    ]


def _move_rerolls_to_dice(tokens: Tokens) -> Iterator[Token]:
    """Yield `tokens` with a reroll joined to the dice before it: `2d6+4 ro1` becomes `2d6ro1+4`."""
    consumed_index = -1
    for index, token in enumerate(tokens):
        dice = _DICE_WITH_BONUS_PATTERN.fullmatch(token.text)
        if dice and _REROLL_PATTERN.fullmatch(reroll := get_text_at(tokens, index + 1)):
            yield token._replace(text=dice[1] + reroll + dice[2], span=get_span(tokens[index : index + 2]))
            consumed_index = index + 1
        elif index != consumed_index:
            yield token


def _split_rider_dice(tokens: Tokens, index: int) -> Tokens:
    """Return the token at `index`, split into weapon and rider dice for input like `1d8+4+2d8 smite`."""
    token, next_text = tokens[index], get_text_at(tokens, index + 1)
    match = _DAMAGE_WITH_RIDER_PATTERN.fullmatch(token.text) if token.kind is TokenKind.DICE else None
    if (
        match is None
        or next_text not in (SNEAK.name, SMITE.name, "divine")
        or get_kind_at(tokens, index + 1) is TokenKind.NAME
    ):
        return [token]
    if get_text_at(tokens, index + 2) == "=" or TokenKind.DICE in (
        get_kind_at(tokens, index + 2),
        get_kind_at(tokens, index + 3),
    ):
        return [token]
    boundary = token.span.start + len(match[1])
    return [
        token._replace(text=match[1], span=token.span._replace(end=boundary)),
        Token(
            TokenKind.DICE,
            match[2],
            token.start + len(match[1]),
            " ",
            span=token.span._replace(start=boundary + 1),
        ),
    ]


def _rewrite_modifier_phrases(tokens: Tokens) -> Iterator[Token]:
    """Yield `tokens` with `+4 damage` and `+4 str` rewritten as `mod=+4`, for a line that names a weapon."""
    consumed_index = -1
    for index, token in enumerate(tokens):
        is_bonus = token.kind is TokenKind.NUMBER and token.is_signed and bool(token.gap)
        if is_bonus and get_text_at(tokens, index + 1) in _MODIFIER_KEYWORDS:
            yield from _build_option_tokens(MOD.name, token.text, token)
            consumed_index = index + 1
        elif index != consumed_index:
            yield token


def _build_option_tokens(name: str, number: str, source_token: Token) -> Tokens:
    return [
        source_token._replace(kind=TokenKind.WORD, text=name, entity=None),
        Token(TokenKind.SIGN, "=", source_token.start, span=source_token.span),
        Token(TokenKind.NUMBER, number, source_token.start, span=source_token.span),
    ]


def _remove_target_keyword(tokens: list[Token], condition_index: int) -> None:
    """Edit `tokens` so that the condition in `prone target` or `target is prone` is not a `target` value."""
    previous_index = condition_index - (2 if get_text_at(tokens, condition_index - 1) == "is" else 1)
    if get_text_at(tokens, previous_index) == TARGET.name:
        tokens[previous_index] = tokens[previous_index]._replace(kind=TokenKind.VERSUS, text="vs")
    elif (
        get_text_at(tokens, condition_index + 1) == TARGET.name
        and get_text_at(tokens, condition_index + 2) != "="
    ):
        tokens[condition_index + 1] = tokens[condition_index + 1]._replace(text="")


def _rewrite_level_phrase(tokens: Tokens, index: int) -> Tokens:
    """Return the token at `index`, with `level 5` rewritten as `level=5` unless it is the target."""
    token = tokens[index]
    parts = split_class_name(token.text) if token.kind is TokenKind.NAME else None
    previous_text = get_text_at(tokens, index - (2 if get_text_at(tokens, index - 1) == "a" else 1))
    if parts is None or parts.word or previous_text in ("vs", "=", "against", TARGET.name):
        return [token]
    return _build_option_tokens(LEVEL.name, parts.level, token)


def _list_rule_names(catalog: Catalog) -> list[str]:
    """Return the lowercase names of the rules in `catalog` that can affect an attack."""
    return list_rule_names(catalog, lambda rule: rule.is_attack or _can_affect_attacks(rule))


def _can_affect_attacks(rule: RuleEntry) -> bool:
    return rule.has_key("critical_dice") or any(
        scalar.key in (Stat.ATTACK, Stat.ATTACKED, "extra")
        or scalar.keys[-2:] == ("effect", Stat.DAMAGE)
        or (scalar.key == "trigger" and scalar.text in (Event.HITS, Event.MISSES))
        for scalar in iter_scalars(rule.entry.data)
    )


def list_known_names(catalog: Catalog) -> list[str]:
    """Return the names of the creatures, dice and rules in `catalog` that `attack` accepts."""
    return [*list_creature_and_dice_names(catalog), *_list_rule_names(catalog)]


ATTACK_NAMES = NameScope(
    CREATURE_KINDS | RULE_KINDS | {EntityKind.GROUP, EntityKind.DIE},
    collect_reserved_words(option_spec for option_spec in ALL_OPTIONS if option_spec not in RULE_OPTIONS),
    _collect_keywords,
    rewrite_tokens=_rewrite_rule_phrases,
)
_TARGET_OPTIONS: tuple[Option[object], ...] = (AC, HP, TARGET)
_D20_OPTIONS: tuple[Option[object], ...] = (ADV, DIS, ELVEN)
_NON_BUILD_OPTIONS = frozenset((*SHARED_OPTIONS, *NUMBER_OPTIONS))
_SHADOWING_KINDS = CREATURE_KINDS | {EntityKind.GROUP}
_VERSUS = Token(TokenKind.VERSUS, "vs", 0, " ")
MAX_BUILDS = 4


def split_sides(request: Request, scope: DiceScope) -> list[ParsedRound]:
    """Split `request` into sides at each `vs` that does not introduce the target (`+5 vs ac 15, 1d8`)."""
    for token in request.tokens:
        if token.kind is TokenKind.MARKER:
            raise request.build_term_error(parse_terms([token])[0])
    rule_finder = AttackRuleFinder(scope.catalog) if request.vocabulary.words else None
    first_segment, *other_segments = split_tokens(
        TokenKind.VERSUS,
        _rewrite_dc_as_ac(list(_select_shadowed_rules(request.tokens, scope.catalog)), rule_finder),
    )
    versus_offsets = _index_versus_tokens(request)

    def parse_side(tokens: Tokens) -> ParsedRound:
        """Parse `tokens` as one side, marking each condition that directly follows a `vs`."""
        side = ParsedRound(tokens, OPTIONS, request.vocabulary, scope, rule_finder)
        side.options = [
            option._replace(follows_versus=True)
            if _is_condition(option) and option.start in versus_offsets
            else option
            for option in side.options
        ]
        return side

    # Each build may have a `vs` before it, and one before its target.
    if len(other_segments) > 2 * MAX_BUILDS:
        raise _build_too_many_builds_error()
    sides = [parse_side(first_segment)]
    for tokens in filter(None, other_segments):
        side = parse_side(tokens)
        if (
            _is_creature_side(sides[-1])
            and side.operands
            and side.operands[0].is_number
            and side.operands[0].start == tokens[0].start
        ):
            # `goblin vs 15`
            side = parse_side([Token(TokenKind.WORD, AC.name, tokens[0].start, " "), *tokens])
        has_leading_options = any(
            option.start < _find_target_offset(side) and not _is_target_condition(option)
            for option in _list_options_before_operands(side)
        )
        if has_leading_options and not side.operands:
            # `+5 1d8 adv vs dis` compares the same attacks under different options.
            side.operands = sides[-1].operands
            sides.append(side)
        elif has_leading_options and not sides[-1].operands and _list_build_options(sides[-1]):
            # So does `adv vs dis +5 1d8`.
            sides.append(side)
        elif _is_side_continuation(side, sides[-1]) or (sides[-1].options and not sides[-1].operands):
            sides[-1] = parse_side(
                [*sides[-1].tokens, _VERSUS._replace(start=tokens[0].start - 1), *side.tokens]
            )
        else:
            sides.append(side)
    _fill_option_only_sides(sides)
    return sides


def _list_options_before_operands(side: ParsedRound) -> list[ParsedOption]:
    options = _list_build_options(side)
    return [option for option in options if not side.operands or option.start < side.operands[0].start]


def _fill_option_only_sides(sides: Sequence[ParsedRound]) -> None:
    """Give each of `sides` that has only options the attacks of the previous side, or else of a later one."""
    for previous_side, side in pairwise(sides):
        side.operands = side.operands or previous_side.operands
    index = next((index for index, side in enumerate(sides) if side.operands), 0)
    if not index:
        return
    # In `adv vs dis +5 1d8 savage`, the builds differ in the options before the attacks, and share the rest.
    source_side = sides[index]
    leading_options = _list_options_before_operands(source_side)
    attack_options = [option for option in _list_build_options(source_side) if option not in leading_options]
    for side in sides[: index + 1]:
        distinct_options = _list_options_before_operands(side)
        side.options = [option._replace(is_turn_wide=option in distinct_options) for option in side.options]
        if side is not source_side:
            side.operands, side.options = source_side.operands, [*side.options, *attack_options]


def _find_shadowed_rule(token: Token, catalog: Catalog) -> Entity | None:
    """Return the rule that has the same name as the saved creature or group `token`, if any."""
    if not token.entity or not token.entity.is_saved or token.entity.kind not in _SHADOWING_KINDS:
        return None
    return next(iter(NameIndex(catalog).find_entities(token.text, RULE_KINDS)), None)


def _select_shadowed_rules(tokens: Tokens, catalog: Catalog) -> Iterator[Token]:
    """Yield `tokens` with a phrase such as `hex spell` merged into a name of the rule, not of a saved Hex."""
    consumed_index = -1
    for index, token in enumerate(tokens):
        if get_text_at(tokens, index + 1) in _RULE_QUALIFIERS and (
            rule := _find_shadowed_rule(token, catalog)
        ):
            yield merge_tokens(tokens[index : index + 2], TokenKind.NAME)._replace(entity=rule)
            consumed_index = index + 1
        elif index != consumed_index:
            yield token


def build_bound_query(
    request: Request, sides: Sequence[ParsedRound], bare_numbers: Sequence[ParsedOption] = ()
) -> BoundQuery:
    """Return the query of `request`, which has `sides`. Each of `bare_numbers` is printed as its option."""
    option_names = {option.start: option.option.name for option in bare_numbers}
    items: list[QueryItem] = []
    for side in sides:
        items += parse_terms([_VERSUS._replace(start=-1)] if items else [])
        for item in side.list_query_items():
            name = option_names.get(get_item_start(item))
            items.append(OptionBinding(name, item.text, (item,)) if name and isinstance(item, Term) else item)
    return BoundQuery(request.command_name, (*items, *request.bound_options), request.label)


def remove_options(query: BoundQuery, options: Sequence[ParsedOption]) -> BoundQuery:
    """Return `query` without the occurrences `options`."""
    starts = {option.start for option in options}
    return replace(query, items=tuple(item for item in query.items if get_item_start(item) not in starts))


def _rewrite_dc_as_ac(tokens: Tokens, rule_finder: AttackRuleFinder | None) -> Tokens:
    """Return `tokens` with `dc` rewritten as `ac`, unless something in the line forces a save."""
    words = [token.text.lower() for token in tokens]
    if not any(word.rstrip("0123456789") == DC.name for word in words) or MASTERY.name in words:
        return tokens
    rules = (rule_finder.find_rule(token) for token in tokens if rule_finder and token.kind is TokenKind.NAME)
    if any(rule and DC.name in inspect_rule(rule).variables for rule in rules):
        return tokens
    return [
        token._replace(text=AC.name + word.removeprefix(DC.name))
        if word.rstrip("0123456789") == DC.name
        else token
        for token, word in zip(tokens, words, strict=True)
    ]


def _index_versus_tokens(request: Request) -> dict[int, Token]:
    """Return each `vs` of `request`, keyed by the offset of the next token that is not a stop word."""
    tokens = [token for token in request.tokens if token.text.lower() not in request.vocabulary.stop_words]
    return {following.start: token for token, following in pairwise(tokens) if token.kind is TokenKind.VERSUS}


def _is_condition(option: ParsedOption) -> bool:
    return option.rule is not None and option.rule.section == CONDITIONS


def _is_target_condition(option: ParsedOption) -> bool:
    return _is_condition(option) or option.option is OFFGUARD


def _is_turn_wide(option: ParsedOption) -> bool:
    """Return whether `option` applies to every attack wherever it is written, as a spell does.

    A weapon mastery does not.
    """
    if option.is_turn_wide or option.rule is None:
        return option.is_turn_wide or option.option in WHOLE_TURN_OPTIONS
    section = option.rule.section
    return section in (SPELLS, CONDITIONS) or (section != TRAITS and option.rule.has_key("actions"))


def _is_creature_side(side: ParsedRound) -> bool:
    """Return whether `side` names only creatures and, optionally, their attack (`goblin shortbow`)."""
    operands = side.operands[:-1] if get_selected_attack(side) else side.operands
    return bool(operands) and all(operand.kind is OperandKind.WORDS for operand in operands)


def get_selected_attack(side: ParsedRound) -> RuleEntry | None:
    """Return the weapon or spell that ends `side`, as in `goblin shortbow`, or None."""
    return side.operands[-1].rule if side.operands and not side.operands[-1].has_modifier else None


def join_creature_names(side: ParsedRound) -> str:
    """Return the creatures of `side` as the text of a lineup."""
    return ", ".join(operand.text for operand in side.operands if operand.kind is OperandKind.WORDS)


def _build_too_many_builds_error() -> Refusal:
    return Refusal(f"I can weigh up to {MAX_BUILDS} builds at once, with `vs` between them.")


def _is_side_continuation(side: ParsedRound, previous_side: ParsedRound) -> bool:
    """Return whether `side` continues `previous_side`: it has no attack bonus and is not a lone name."""
    operands = side.operands
    if not operands:
        return any(option.option in SHARED_OPTIONS or _is_target_condition(option) for option in side.options)
    if (
        any(operand.kind is OperandKind.BONUS or operand.is_d20 for operand in operands)
        or operands[0].is_signed
    ):
        return False
    if operands[0].kind is OperandKind.COUNT:
        return len(operands) == 1
    if all(operand.is_number or operand.kind is OperandKind.COUNT for operand in operands):
        return len(operands) == 1 or not any(operand.is_number for operand in previous_side.operands[:1])
    if operands[0].kind is OperandKind.WORDS:
        return not _is_creature_side(side) and not operands[1].is_signed
    has_no_damage = all(operand.is_signed or operand.is_d20 for operand in previous_side.operands)
    return not any(operand.is_signed for operand in operands) and (
        has_no_damage or _find_target_offset(side) < operands[0].start
    )


def _list_build_options(side: ParsedRound) -> list[ParsedOption]:
    return [option for option in side.options if option.option not in _NON_BUILD_OPTIONS]


def _list_own_options(side: ParsedRound, common_options: Sequence[ParsedOption]) -> list[ParsedOption]:
    return [option for option in _list_build_options(side) if option not in common_options]


def _find_target_offset(side: ParsedRound, after_offset: int = -1) -> float:
    offsets = (
        option.start
        for option in side.options
        if option.option in _TARGET_OPTIONS and option.start > after_offset
    )
    return min(offsets, default=float("inf"))


def _list_leading_options(side: ParsedRound) -> list[ParsedOption]:
    """Return the options before the attacks of a `side` that starts with the target (`ac=15 adv +5 1d8`)."""
    if not side.operands or _find_target_offset(side) > side.operands[0].start:
        return []
    return [option for option in _list_build_options(side) if option.start < side.operands[0].start]


def _find_common_options(sides: Sequence[ParsedRound], builds: Sequence[object]) -> list[ParsedOption]:
    """Return the options that apply to every build. `builds` are the attacks of `sides`, without options."""
    if len(sides) == 1:
        return []
    leading_options = _list_leading_options(sides[0])
    if leading_options and builds[0] not in builds[1:] and not any(map(_list_build_options, sides[1:])):
        return leading_options
    target_offset = _find_target_offset(sides[-1])
    options_before = [option for option in _list_build_options(sides[-1]) if option.start < target_offset]
    options_after = [option for option in _list_build_options(sides[-1]) if option.start > target_offset]
    if any(map(_list_build_options, sides[:-1])):
        return options_after
    if builds[-1] in builds[:-1]:
        # The builds are otherwise identical, so the options must be what distinguishes them.
        return options_after if options_before else []
    if target_offset < float("inf"):
        return options_after
    trailing_options = (option for option in options_before if option.start > sides[-1].operands[-1].start)
    return [option for option in trailing_options if not _is_weapon_option(option)]


def _is_weapon_option(option: ParsedOption) -> bool:
    return option.option in WEAPON_OPTIONS or (option.rule is not None and option.rule.section == TRAITS)


class OptionAssignment(NamedTuple):
    """The options of one side, divided into those of a single attack and those of every attack."""

    # For each attack, the options that apply only to it.
    per_attack: Sequence[Sequence[ParsedOption]]
    shared: Sequence[ParsedOption]


def _assign_options(
    attacks: Sequence[ParsedAttack], options: Sequence[ParsedOption], leading_options: Sequence[ParsedOption]
) -> OptionAssignment:
    """Assign each of `options` to one of `attacks` or to all of them.

    An option before a comma, or between a bonus and its damage, belongs to that attack. The rest are shared.
    """
    per_attack: list[list[ParsedOption]] = [[] for _ in attacks]
    shared: list[ParsedOption] = []
    for option in options:
        is_shared = len(attacks) == 1 or _is_turn_wide(option) or option in leading_options
        attack_index = (
            None if is_shared else _find_owning_attack(option, [attack.operands for attack in attacks])
        )
        if attack_index is None and any(
            _are_contradictory(option, other)
            for attack_options in per_attack[:-1]
            for other in attack_options
        ):
            attack_index = -1
        (shared if attack_index is None else per_attack[attack_index]).append(option)
    return OptionAssignment(per_attack, shared)


def _find_owning_attack(option: ParsedOption, attacks: Sequence[Sequence[Operand]]) -> int | None:
    next_index = next(
        (index for index, operands in enumerate(attacks) if operands[-1].start > option.start), None
    )
    if next_index is None:
        return None
    first_operand = attacks[next_index][0]
    if first_operand.start < option.start:
        return next_index
    if option.clause < first_operand.clause:
        return next_index - 1 if next_index else None
    is_separate_clause = (
        attacks[next_index - 1][-1].clause < first_operand.clause
        if next_index
        else attacks[1][0].clause > first_operand.clause
    )
    return next_index if is_separate_clause else None


def _are_contradictory(option: ParsedOption, other: ParsedOption) -> bool:
    if option.option is other.option:
        return option.value != other.value
    return (
        option.option in _D20_OPTIONS
        and other.option in _D20_OPTIONS
        and DIS in (option.option, other.option)
    )


def _reject_unknown_words(sides: Sequence[ParsedRound], vocabulary: Vocabulary, scope: DiceScope) -> None:
    for side in sides:
        for operand in side.operands:
            first_token = operand.tokens[0]
            if (
                operand.kind is OperandKind.AMOUNT
                and first_token.kind is TokenKind.WORD
                and not scope.find_die(first_token.text)
            ):
                _reject_misspelled_rule([first_token], scope)
            if operand.kind is not OperandKind.WORDS or operand.has_name:
                continue
            if (
                operand is side.operands[0]
                and not _is_creature_side(side)
                and CreatureIndex(scope.catalog).resolve_class_name(operand.text)
            ):
                continue
            is_only_operand = len(side.operands) == 1
            if not (_is_creature_side(side) and operand.is_saved_name):
                validate_named_modifiers(operand.text, Stat.ATTACK, scope)
                _reject_misspelled_rule(operand.tokens, scope)
                all_arguments = Arguments("", (*ALL_OPTIONS, CHART), vocabulary)
                raise build_unknown_term_error(operand, all_arguments, scope, may_be_name=is_only_operand)


def _reject_misspelled_rule(tokens: Tokens, scope: DiceScope) -> None:
    text = join_tokens(tokens)
    for name in _list_rule_names(scope.catalog):
        if is_typo(text.lower(), name):
            message = (
                f"I don't understand {format_inline_code(text)}. Did you mean {format_inline_code(name)}?"
            )
            raise Refusal(message, text).add_edits(TextEdit(get_span(tokens), name))


def _reject_non_attack_spell(sides: Sequence[ParsedRound]) -> None:
    """Raise `Refusal` if one of `sides` has a spell with no attack roll in place of an attack."""
    for side in sides:
        if _is_creature_side(side) or not all(
            operand.is_signed or operand.kind is OperandKind.WORDS for operand in side.operands
        ):
            continue
        for option in side.options:
            if option.rule and option.rule.section == SPELLS and option.rule.has_key("damage"):
                raise build_unsupported_rule_error(option)


_REPEATED_DICE_PATTERN = re.compile(r"(.*d.*[0-9])(?:x| \*)([0-9]+)", re.IGNORECASE)
_SECOND_BONUS_PATTERN = re.compile(r"\+ ?[0-9]+ ?(\+ ?[0-9]+)$")
_MAGIC_BONUSES = ("+1", "+2", "+3")
# A d4 is Bless or Bane.
_BONUS_AND_DAMAGE_PATTERN = re.compile(
    r"([+-]?[0-9]+) *[-+/] *([0-9]*d(?!4\b)[0-9]+ *[+-].*?|(?<=/)[0-9]*d.*?)[ -]*"
)


def _reject_rule_value(side: ParsedRound) -> None:
    """Raise `Refusal` if `side` gives a condition or a defence a value: `frightened 1`, `resistance 5`."""
    numbers = {operand.start for operand in side.operands if operand.is_number}
    options = {option.start: option for option in side.options}
    tokens = (token for token in side.tokens if token.text.lower() not in ("to", *DAMAGE_TYPES))
    for token, number in pairwise(tokens):
        option = options.get(token.start)
        if option is None or number.start not in numbers:
            continue
        is_armor_class = len(number.text) < 3 and int(number.text) in _PLAUSIBLE_AC_RANGE
        is_defence = option.option in (RESIST, VULNERABLE)
        if is_defence or (_is_condition(option) and len(number.text) == 1 and not is_armor_class):
            text = get_span([token, number]).text
            refusal = Refusal(
                f"I can't count {format_inline_code(text)}. "
                "Leave it out, and put its effect in the bonus, the damage or `ac=`.",
                text,
            )
            if is_armor_class:
                refusal.add_edits(TextEdit(number.span, f"ac={number.text}", "Armor Class"))
            raise refusal


def _reject_damage_in_bonus(attacks: Sequence[ParsedAttack]) -> None:
    """Raise `Refusal` for input like `+5/2d6+3`, which would parse as one bonus with no damage."""
    for attack in attacks:
        if not attack.damage and (match := _BONUS_AND_DAMAGE_PATTERN.fullmatch(attack.bonus_text.lower())):
            refusal = Refusal("Put only a space between the bonus and the damage.", attack.bonus_text)
            span = merge_spans(operand.span for operand in attack.bonus)
            raise refusal.add_edits(TextEdit(span, f"{match[1]} {match[2]} "))


def _iter_repeat_alternatives(attacks: Sequence[ParsedAttack]) -> Iterator[TextEdit]:
    """Yield alternatives for a multiplier in the damage of `attacks`; with a modifier, raise `Refusal`.

    In dice notation `2d6x2` explodes on a 2, and `2d6+3 *2` doubles only the 3.
    """
    for operand in (operand for attack in attacks for operand in attack.damage if operand.rule is None):
        if match := _REPEATED_DICE_PATTERN.fullmatch(operand.text):
            dice, count = match.groups()
            alternatives = (
                TextEdit(operand.span, f"{dice} x{count}", f"As {count} attacks"),
                TextEdit(operand.span, f"({dice})*{count}", f"With the damage times {count}"),
            )
            if operand.has_modifier:
                message = f"Does the {count} repeat the attack, or multiply its damage?"
                raise Refusal(message, operand.text).add_edits(*alternatives)
            yield from alternatives


def _iter_modifier_alternatives(attacks: Sequence[ParsedAttack], side: ParsedRound) -> Iterator[TextEdit]:
    """Yield an alternative that adds the likely ability modifier to a weapon named without one."""
    if any(option.option is MOD for option in side.options):
        return
    first_attack = attacks[0]
    name, bonus = first_attack.name, first_attack.bonus_text.lstrip("+")
    if (
        name
        and name.rule
        and name.rule.section == WEAPONS
        and first_attack.damage == [name]
        and not name.has_modifier
    ):
        # The attack bonus minus the most likely proficiency bonus.
        modifier = (
            min(int(bonus) - (2 if int(bonus) < 7 else 3), 5) if bonus.isdecimal() and len(bonus) < 3 else 0
        )
        if modifier > 0:
            yield TextEdit(name.span, f"{name.text}+{modifier}", f"With +{modifier} to its damage")


def _iter_magic_weapon_alternatives(attacks: Sequence[ParsedAttack]) -> Iterator[TextEdit]:
    """Yield an alternative for `+1 longsword +8`, where the `+8` may already include the weapon's `+1`.

    Raise `Refusal` if the second bonus could be either the attack bonus or the damage bonus.
    """
    for attack in attacks:
        name, magic_bonus = attack.name, attack.bonus[0] if attack.bonus else None
        if not (
            name
            and magic_bonus
            and magic_bonus.text in _MAGIC_BONUSES
            and name.is_directly_after(magic_bonus)
        ):
            continue
        weapon_text, (_, *extra_operands) = f"{magic_bonus.text} {name.text}", attack.damage or [name]
        if attack.label and len(attack.bonus) > 1:
            yield TextEdit(magic_bonus.span, "", f"If the {magic_bonus.text} is in the other bonus already")
        elif (
            extra_operands
            and extra_operands[0].text[1:].isdecimal()
            and extra_operands[0].is_signed
            and int(extra_operands[0].text) > int(magic_bonus.text) + 1
        ):
            bonus_text, span = extra_operands[0].text, merge_spans([magic_bonus.span, extra_operands[0].span])
            raise Refusal(
                f"Is {format_inline_code(bonus_text)} the bonus to hit, or to damage?", bonus_text
            ).add_edits(
                TextEdit(span, f"{bonus_text} {name.text}{magic_bonus.text}", "To hit"),
                TextEdit(span, f"{weapon_text}{bonus_text}", "To damage"),
            )


def _iter_duplicate_bonus_alternatives(side: ParsedRound) -> Iterator[TextEdit]:
    """Yield an alternative for `1d12+4 +2 rage`, where the second bonus may be the rule's own."""
    for option in side.options:
        preceding_text = (
            join_tokens([token for token in side.tokens if token.start < option.start]) if option.rule else ""
        )
        if bonus := _SECOND_BONUS_PATTERN.search(preceding_text[-20:]):
            yield TextEdit(option.span, "", f"If the {bonus[1]} is that already")


def _iter_last_attack_alternatives(
    request: Request,
    attacks: Sequence[ParsedAttack],
    assignment: OptionAssignment,
    target_options: Sequence[ParsedOption],
) -> Iterator[Suggestion]:
    """Yield an alternative in which the shared options after the last attack apply only to it."""
    last_operand = attacks[-1].operands[-1]
    target_offset = min(
        (item.start for item in target_options if item.start > last_operand.start), default=float("inf")
    )
    trailing_options = [
        option
        for option in assignment.shared
        if last_operand.start < option.start < target_offset
        and option.clause == last_operand.clause
        and not _is_turn_wide(option)
    ]
    if trailing_options and attacks[-1].damage:
        # An option between the first and the last operand of an attack is that attack's alone.
        query = remove_options(request.build_query(), trailing_options)
        starts = [get_item_start(item) for item in query.items]
        anchor = attacks[-1].operands[:2][-1]
        index = next((index for index, start in enumerate(starts) if start >= anchor.start), len(starts))
        moved_terms = parse_terms(
            tokenize("".join(f" {option.canonical_text}" for option in trailing_options))
        )
        items = (*query.items[:index], *moved_terms, *query.items[index:])
        yield replace(query, items=items).to_suggestion("On the last attack only")


def _describe_option_scope(sides: Sequence[ParsedRound], common_options: Sequence[ParsedOption]) -> str:
    """Return a note on which builds the options after the last `vs` apply to, or "" if none is needed."""
    if common_options:
        names = join_with_conjunction(format_inline_code(option.option.name) for option in common_options)
        return f"Every build has {names}. An option between a build and `vs` is one build's."
    last_build_options = [format_inline_code(option.option.name) for option in _list_build_options(sides[-1])]
    if last_build_options and not any(map(_list_build_options, sides[:-1])):
        return (
            f"Only the last build has {join_with_conjunction(last_build_options)}. "
            f"An option written after `ac=` is every build's."
        )
    return ""


_PLAUSIBLE_AC_RANGE = range(8, 31)


class AttackScope(NamedTuple):
    """The `options` that apply to one attack, and the index of its comma-separated `clause`."""

    options: Sequence[ParsedOption]
    clause: int


class ParsedLine:
    """The attacking `sides` with the `attacks` of each, the `target_names` and the `shared_options`."""

    def __init__(self, request: Request, sides: Sequence[ParsedRound], scope: DiceScope) -> None:
        _reject_unknown_words(sides, request.vocabulary, scope)
        self._request, self._scope, self.sides = request, scope, list(sides)
        all_options = (option for side in sides for option in side.options)
        self.shared_options = [option for option in all_options if option.option in SHARED_OPTIONS]
        self.target_names: list[Operand] = []
        self.notes: list[str] = []
        self._bare_numbers: list[ParsedOption] = []
        request.query_builder = lambda: build_bound_query(request, sides, self._bare_numbers)
        self.target_side = self.sides.pop() if self._is_last_side_target() else None
        if len(self.sides) > MAX_BUILDS:
            raise _build_too_many_builds_error()
        self.target_names += self.target_side.operands if self.target_side else []
        _reject_non_attack_spell(self.sides)
        for side in self.sides:
            _reject_rule_value(side)
            for operand in side.operands:
                for token in operand.tokens:
                    self._check_shadowed_rule(token, operand, side)
        self.attacks = [[] if _is_creature_side(side) else self._parse_attacks(side) for side in self.sides]
        for previous_attacks, attacks in pairwise(self.attacks):
            if len(previous_attacks) == len(attacks) == 1:
                _copy_attack_bonus(previous_attacks[0], attacks[0])

    def assign_options(self, resolved_attacks: Sequence[Sequence[object]]) -> list[list[AttackScope]]:
        """Return the scope of each attack of each side.

        `resolved_attacks` has each side's attacks with their names resolved, since a creature stands for
        several, and since the options of two equal builds are what distinguishes them.
        """
        common_options = (
            _list_build_options(self.target_side)
            if self.target_side
            else _find_common_options(self.sides, resolved_attacks)
        )
        if len(self.sides) > 1:
            self.notes.append(_describe_option_scope(self.sides, common_options))
        return [
            self._assign_side_options(side, attacks, common_options)
            if attacks
            else [AttackScope([*_list_own_options(side, common_options), *common_options], 0)] * len(resolved)
            for side, attacks, resolved in zip(self.sides, self.attacks, resolved_attacks, strict=True)
        ]

    def _assign_side_options(
        self, side: ParsedRound, attacks: Sequence[ParsedAttack], common_options: Sequence[ParsedOption]
    ) -> list[AttackScope]:
        """Give each of `attacks` its own options, the shared ones of `side`, and `common_options`."""
        options = _list_own_options(side, common_options)
        assignment = _assign_options(attacks, options, _list_leading_options(side))
        if len(attacks) > 1 and len(self.sides) == 1 and not self.target_names:
            numeric_options = [option for option in side.options if option.option in NUMBER_OPTIONS]
            for alternative in _iter_last_attack_alternatives(
                self._request, attacks, assignment, [*self.shared_options, *numeric_options]
            ):
                self._request.add_alternative(alternative)
        return [
            AttackScope([*attack_options, *assignment.shared, *common_options], attack.operands[-1].clause)
            for attack, attack_options in zip(attacks, assignment.per_attack, strict=True)
        ]

    def _is_last_side_target(self) -> bool:
        """Return whether the last side names the target.

        It does not if a target is already given, or if every side is a character, in which case they are
        compared.
        """
        if len(self.sides) == 1 or not _is_creature_side(self.sides[-1]):
            return False
        name = self.sides[-1].operands[0]
        if any(option.option in (AC, TARGET) for option in self.shared_options):
            if versus := _index_versus_tokens(self._request).get(name.start):
                span = merge_spans([versus.span, name.span])
                self._request.add_alternative(TextEdit(span, f"target={name.text}", "As the target"))
            return False
        creature_index = CreatureIndex(self._scope.catalog, CHARACTERS)
        matches = (
            _is_creature_side(side) and len(side.operands) == 1 and creature_index.find(side.operands[0].text)
            for side in self.sides
        )
        return not all(match and match.section == CHARACTERS for match in matches)

    def _parse_attacks(self, side: ParsedRound) -> list[ParsedAttack]:
        """Return the attacks of `side`. A name or a bare number after them describes the target."""
        names = [operand for operand in side.operands if operand.kind is OperandKind.WORDS]

        attack_parser = AttackParser(
            [operand for operand in side.operands if operand.kind is not OperandKind.WORDS]
        )
        if names and names[0] is side.operands[0]:
            self._apply_attacker_name(names.pop(0), attack_parser.attacks)
        self.target_names += names
        _reject_damage_in_bonus(attack_parser.attacks)
        for operand in attack_parser.unbound_numbers:
            self._bind_bare_number(operand)
        for alternative in (
            *attack_parser.ambiguities,
            *_iter_repeat_alternatives(attack_parser.attacks),
            *_iter_modifier_alternatives(attack_parser.attacks, side),
            *_iter_magic_weapon_alternatives(attack_parser.attacks),
            *_iter_duplicate_bonus_alternatives(side),
        ):
            self._request.add_alternative(alternative)
        return attack_parser.attacks

    def _check_shadowed_rule(self, token: Token, name: Operand, side: ParsedRound) -> None:
        """Offer the rule if `token`, of the operand `name` in `side`, is both a saved creature and a rule.

        Among typed attacks, raise `Refusal` unless the creature is the only target that the line describes.
        """
        rule = _find_shadowed_rule(token, self._scope.catalog)
        if rule is None or token.start in _index_versus_tokens(self._request):
            return
        qualifier = {EntityKind.SPELL: "spell", EntityKind.WEAPON: "weapon"}.get(rule.kind, "rule")
        rule_edit = TextEdit(token.span, f"{token.span.text} {qualifier}", f"As the {qualifier} {rule.name}")
        is_only_target = (
            self.target_side is None
            and name is not side.operands[0]
            and all(option.option not in (AC, TARGET) for option in self.shared_options)
            and all(
                operand is name or not (operand.is_number or operand.kind is OperandKind.WORDS)
                for operand in side.operands[1:]
            )
        )
        if is_only_target or _is_creature_side(side):
            self._request.add_alternative(rule_edit)
            return
        message = f"{format_inline_code(token.text)} is both a saved name and a {qualifier}. Say which one."
        raise Refusal(message, token.text).add_edits(
            rule_edit, TextEdit(token.span, f"target={token.text}", "As the target")
        )

    def _apply_attacker_name(self, operand: Operand, attacks: Sequence[ParsedAttack]) -> None:
        """Treat `operand` before full `attacks` as the attacker, as in `8 skeletons +4 1d6+2`."""
        catalog, name = self._scope.catalog, operand.text
        target_alternative = TextEdit(operand.span, f"target={name}", "As the target")
        is_complete = all(attack.bonus and attack.damage for attack in attacks)
        if is_complete and NameIndex(catalog).is_class_name(name):
            self.notes.append(
                f"{format_inline_code(name)} is only a label here: none of the class's features are added."
            )
            return
        has_target = self.target_names or any(option.option in (AC, TARGET) for option in self.shared_options)
        match, copies = find_creature(name, catalog)
        if not (is_complete and has_target and match.section == MONSTERS):
            raise Refusal(f"Give {format_inline_code(name)} or its attacks, not both.", name).add_edits(
                target_alternative, TextEdit(operand.span, "", "These attacks")
            )
        if copies > 1 and any(attack.count > 1 for attack in attacks):
            raise Refusal("The number of attacks is given twice.", name)
        for attack in attacks:
            attack.count *= copies
        self.notes.append(f"The attacks of {format_inline_code(name)} are as typed, with no traits.")
        self._request.add_alternative(target_alternative)

    def _bind_bare_number(self, operand: Operand) -> None:
        """Bind the bare number `operand`: the first is the Armor Class, and the second the hit points."""
        bound_specs = [option.option for option in self.shared_options]
        has_armor_class = AC in bound_specs or TARGET in bound_specs
        option_spec: Option[object] = HP if has_armor_class else AC
        value = option_spec.value_type.parse(operand.text, option_spec.name)
        is_second = bool(self.shared_options) and self.shared_options[-1].canonical_text.isdigit()
        if option_spec in bound_specs or not (
            is_second or (option_spec is AC and value in _PLAUSIBLE_AC_RANGE)
        ):
            raise Refusal(f"Say what {format_inline_code(operand.text)} is.", operand.text).add_edits(
                TextEdit(operand.span, f"hp={operand.text}", "Hit points"),
                TextEdit(operand.span, f"ac={operand.text}", "Armor Class"),
                TextEdit(operand.span, f"x{operand.text}", "The number of attacks"),
            )
        option = ParsedOption(option_spec, value, operand.start, operand.clause, operand.text, operand.span)
        self.shared_options.append(option)
        self._bare_numbers.append(option)


def _copy_attack_bonus(previous_attack: ParsedAttack, attack: ParsedAttack) -> None:
    """Give `attack` the bonus of `previous_attack` if it has none.

    `+5 1d8 vs 2d6` and `+5 rapier +3 vs whip +3` each compare two weapons with one attack bonus.
    """
    if (
        attack.name
        and attack.damage
        and not attack.label
        and previous_attack.bonus
        and previous_attack.operands[0] in previous_attack.bonus
    ):
        follows_name = bool(attack.bonus) and attack.bonus[0].start > attack.name.start
        if follows_name and len(previous_attack.damage) > 1 and attack.bonus[0].kind is OperandKind.AMOUNT:
            attack.damage, attack.bonus = [*attack.damage, *attack.bonus], []
    if not attack.bonus and (len(attack.damage) == 1 or attack.name):
        attack.bonus = previous_attack.bonus
