"""The spells, traits and conditions that a `save` line names."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from oddsmith.config.entries import Entry, normalize_name
from oddsmith.engine.rules.damage import DAMAGE_TYPES
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_index import split_class_name
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry, RuleFinder, list_rule_names
from oddsmith.queries.catalog.name_index import NameScope
from oddsmith.queries.catalog.rules.fields import CONDITIONS, SPELLS
from oddsmith.queries.catalog.rules.inspection import collect_number_names, iter_values
from oddsmith.queries.commands.save.options import ALL_OPTIONS, BONUS, DC, RESERVED_OPTIONS
from oddsmith.queries.commands.shared.targets import HP, TARGET, collect_reserved_words
from oddsmith.queries.parsing.entities import CREATURE_KINDS, RULE_KINDS, Entity, EntityKind
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.parsing.terms import Term
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, get_text_at, tokenize
from oddsmith.queries.parsing.vocabulary import load_vocabulary
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span

# The words that may introduce a name: `+ bless`, `or stunned`.
_CONNECTIVES = ("+", "-", "or")
_OPTION_KEYWORDS = frozenset((*DAMAGE_TYPES, *(option.name for option in ALL_OPTIONS)))


class RuleMention(NamedTuple):
    """An occurrence of a rule's name in a line."""

    rule: RuleEntry
    # The source text of the name.
    text: str
    span: Span
    # The number after it, as in `exhaustion 2`.
    amount: int | None = None


class NamedRules:
    """The `spell` that forces the save, the `condition` that it is against, and its `modifiers`."""

    def __init__(self, arguments: Arguments, catalog: Catalog) -> None:
        """Accept the terms of `arguments` that name rules in `catalog`, with amounts and connectives."""
        self.modifiers: list[RuleMention] = []
        self.condition: RuleMention | None = None
        self.spell: RuleMention | None = None
        terms, rule_finder = arguments.terms, RuleFinder(catalog)
        for index, term in enumerate(terms):
            rule = rule_finder.find_rule(term.tokens[0])
            if rule is None:
                continue
            arguments.accept_operand(term)
            previous_text = terms[index - 1].text.lower() if index else ""
            if previous_text in _CONNECTIVES:
                arguments.accept_operand(terms[index - 1])
            mention = RuleMention(rule, term.text, term.span)
            if rule.section == SPELLS and not _is_modifier_spell(rule.entry, previous_text):
                if self.spell:
                    raise Refusal(
                        f"Ask about one spell at a time: {format_inline_code(term.text)} is a second.",
                        term.text,
                    )
                self.spell = mention
            elif rule.section == CONDITIONS and not self.condition and _is_saved_against(terms, index):
                self.condition = mention
            elif amount := _find_amount(rule.entry, terms, index):
                arguments.accept_operand(amount)
                self.modifiers.append(mention._replace(amount=int(amount.text)))
            else:
                self.modifiers.append(mention)

    @property
    def save_sources(self) -> list[RuleMention]:
        """The spell and the condition that the save is against."""
        return [rule for rule in (self.spell, self.condition) if rule]


def _is_saved_against(terms: Sequence[Term], index: int) -> bool:
    """Return whether the save is against the condition at `index` in `terms`.

    It is in `or stunned` and `vs poisoned`, but not in `vs prone goblins` or `fireball vs restrained`.
    """
    previous_text = terms[index - 1].text.lower() if index else ""
    if previous_text != "vs":
        return previous_text == "or"
    earlier_tokens = (token for term in terms[:index] for token in term.tokens if not token.is_signed)
    has_dice_or_name = any(token.kind in (TokenKind.NAME, TokenKind.DICE) for token in earlier_tokens)
    precedes_name = any(term.tokens[0].kind is TokenKind.NAME for term in terms[index + 1 : index + 2])
    return not has_dice_or_name and not precedes_name


def requires_amount(entry: Entry) -> bool:
    """Return whether the save bonus of `entry` depends on a statistic of its holder."""
    return isinstance(entry.data, dict) and bool(collect_number_names(entry.data.get("save", "")))


def _find_amount(entry: Entry, terms: Sequence[Term], index: int) -> Term | None:
    """Return the amount of the rule `entry` at `index`, if any: `exhaustion 2`, `aura of protection +3`."""
    sign = "+" if requires_amount(entry) else ""
    if index + 1 == len(terms) or not (sign or _has_key(entry.data, "stacks")):
        return None
    name, amount = terms[index : index + 2]
    if not _is_followed_by_count([name.tokens[-1], amount.tokens[0]], 0, sign):
        return None
    if len(amount.tokens) > 1:
        example = format_inline_code(f"{name.text} {amount.tokens[0].text}")
        raise Refusal(
            f"Put a comma after {example}, or before the number if it is not its amount.", amount.text
        )
    return amount


def _is_followed_by_count(tokens: Tokens, index: int, sign: str = "") -> bool:
    next_text = get_text_at(tokens, index + 1)
    is_adjacent = (
        bool(next_text) and tokens[index + 1].start <= tokens[index].start + len(tokens[index].text) + 1
    )
    return is_adjacent and next_text.removeprefix(sign) in tuple("123456789")


def _is_modifier_spell(spell: Entry, previous_text: str) -> bool:
    """Return whether `spell` is named as a modifier of the save, as Bless is, and Bane unless after `vs`."""
    effect = spell.data.get("effect") if isinstance(spell.data, dict) else None
    if not _has_key(spell.data, "save"):
        return _can_affect_saves(effect)
    return previous_text != "vs" and _has_key(effect, "save") and not _has_key(spell.data, "damage")


def _has_key(data: object, key: str) -> bool:
    return isinstance(data, dict) and key in map(normalize_name, data)


def _can_affect_saves(data: object) -> bool:
    if isinstance(data, list):
        return any(map(_can_affect_saves, data))
    if not isinstance(data, dict):
        return False
    return _has_key(data, "save") or _has_key(data, "resist") or _can_affect_saves(data.get("also"))


def list_save_rule_names(catalog: Catalog) -> list[str]:
    """List the names that bear on a save, in lower case."""

    def is_relevant(rule: RuleEntry) -> bool:
        """Return whether `rule` forces or affects a save."""
        if rule.section == SPELLS:
            return any(iter_values(rule.entry.data, "save"))
        return rule.section == CONDITIONS or _can_affect_saves(rule.entry.data)

    return list_rule_names(catalog, is_relevant)


def _is_relevant_to_saves(entity: Entity, catalog: Catalog) -> bool:
    """Return whether `save` can use `entity`. So Slow is the spell here, and not the mastery."""
    if entity.kind not in RULE_KINDS:
        return True
    if entity.is_plural:
        return False
    is_always_relevant = entity.kind in (EntityKind.SPELL, EntityKind.CONDITION)
    return is_always_relevant or _can_affect_saves(RuleFinder(catalog).load_rule(entity).entry.data)


@cache
def _collect_keywords() -> frozenset[str]:
    vocabulary = load_vocabulary("save")
    option_words = (words[0] for words in vocabulary.option_keywords if len(words) == 1)
    return _OPTION_KEYWORDS.union(vocabulary.stop_words, vocabulary.option_aliases, option_words)


def _convert_option_names(tokens: Tokens, catalog: Catalog) -> Tokens:
    """Return `tokens` with each name that is an option of `save` in this context converted to a word."""
    tokens, rule_finder = list(_split_level_tokens(tokens)), RuleFinder(catalog)
    for index, token in enumerate(tokens):
        rule = rule_finder.find_rule(token) if _is_followed_by_count(tokens, index) else None
        # With a value, as in `frightened 2`, a condition that does not stack in 5e is a Pathfinder option.
        if rule and rule.section == CONDITIONS and not rule.has_key("stacks"):
            tokens[index] = token._replace(kind=TokenKind.WORD)
    return tokens


def _split_level_tokens(tokens: Tokens) -> Iterator[Token]:
    """Yield `tokens` with `level 5` split into the `level` option, unless it is in a target position."""
    is_target = False
    for index, token in enumerate(tokens):
        is_target = is_target or token.kind is TokenKind.VERSUS or token.text.lower() == "target"
        level = split_class_name(token.text) if token.kind is TokenKind.NAME else None
        if level and not level.word and not (is_target and _is_creature_position(tokens, index)):
            word, number = tokenize(f"level {level.level}")
            number_start = token.start + len(token.text) - len(number.text)
            yield word._replace(start=token.start, gap=token.gap, span=token.span)
            yield number._replace(start=number_start, span=token.span)
        else:
            yield token


def _is_creature_position(tokens: Tokens, index: int) -> bool:
    """Return whether a creature is expected at `index`: after a separator or a count, but not `dc=15`."""
    previous_text = get_text_at(tokens, index - 1)
    if not previous_text.isdigit():
        return previous_text in ("vs", "target", "=", ",", "x")
    has_sign = get_text_at(tokens, index - 2) in ("=", ":")
    keyword = get_text_at(tokens, index - 2 - has_sign)
    return keyword == TARGET.name or not (has_sign or keyword in (DC.name, BONUS.name, HP.name))


SAVE_NAMES = NameScope(
    CREATURE_KINDS | (RULE_KINDS - {EntityKind.WEAPON}) | {EntityKind.GROUP, EntityKind.DIE},
    collect_reserved_words(RESERVED_OPTIONS),
    _collect_keywords,
    _is_relevant_to_saves,
    rewrite_tokens=_convert_option_names,
)
