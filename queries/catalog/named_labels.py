"""Validation of labels that are catalog names: one is allowed only beside explicit numbers for it."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.parsing.entities import RULE_KINDS, Entity, EntityKind
from oddsmith.queries.parsing.labels import has_connective
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, join_tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

_TARGET_PREPOSITIONS = ("vs", "vs.", "versus", "against", "at", "on", "hit", "hits", "kill", "kills", "beat")
_DETERMINERS = ("a", "an", "the", "my", "our", "that", "this")
_CREATURE_KINDS = (EntityKind.CHARACTER, EntityKind.MONSTER)
_SUBJECT_KINDS = (
    *(EntityKind.CHARACTER, EntityKind.GROUP, EntityKind.CLASS),
    *(EntityKind.CLASS_LEVEL, EntityKind.SKILL),
)
_FLAT_NUMBER = re.compile(r"\b[0-9]+\b")
# A spell with one of these keys is what a d20 is rolled for. Any other may modify the roll.
_ROLLED_SPELL_KEYS = frozenset(("hit", "save", "damage"))
_QUOTE_ADVICE = "If it is only a label, put it in quotes."


class ExplicitNumbers(NamedTuple):
    """A summary of the explicit numbers in a line, which its names may label."""

    # Whether the line has a bonus or dice. A DC does not count, nor does the die that Bless adds.
    has_bonus: bool
    is_d20_roll: bool
    # The number of damage dice terms in the line, or None if the roll is not damage.
    damage_term_count: int | None = None
    # Whether the dice are only to be rolled, so that no name could change the query.
    is_rolled: bool = False


class _NamedLabel(NamedTuple):
    text: str
    entity: Entity
    is_target: bool


def has_flat_number(text: str) -> bool:
    """Return whether the bonus `text` has a constant term, as `+5+1d4` has and `+1d4` has not."""
    return _FLAT_NUMBER.search(text) is not None


def is_subject_name(tokens: Tokens, token: Token) -> bool:
    """Return whether `token` names the roller or the skill, which `refuse_named_labels` validates.

    After a word of `tokens` such as `with`, a name is a helper or a modifier.
    """
    preceding = [other for other in tokens if other.start < token.start][-1:]
    return token.entity is not None and token.entity.kind in _SUBJECT_KINDS and not has_connective(preceding)


def refuse_named_labels(
    tokens: Tokens,
    label_indexes: Collection[int],
    numbers: ExplicitNumbers,
    catalog: Catalog,
    declared_labels: Collection[str] = (),
) -> None:
    """Raise `Refusal` if a token at one of `label_indexes` names an entity that `numbers` do not cover.

    A spell among `declared_labels` is an ordinary word here, as `jump` is in a skill check.
    """
    labels = list(_iter_named_labels(tokens, label_indexes))
    for text, entity, _ in labels:
        if entity.kind is EntityKind.CLASS_LEVEL and not (numbers.is_rolled and numbers.has_bonus):
            message = f"{format_inline_code(text)} is a level, and I can't work out a bonus from a level yet."
            raise Refusal(f"{message} Give the bonus with its sign, as in `+5`.", text)
    if labels and not numbers.has_bonus:
        text = labels[0].text
        raise Refusal(
            f"I can't look up a bonus for {format_inline_code(text)} yet. "
            f"Give it, as in `+5`, or `+0` for none.",
            text,
        )
    if numbers.is_rolled:
        return
    rule_count = 0
    for text, entity, is_target in labels:
        if entity.kind is EntityKind.GROUP:
            raise Refusal(
                f"I can't roll for each member of {format_inline_code(text)} yet. Ask about one at a time.",
                text,
            )
        if entity.kind in _CREATURE_KINDS and is_target:
            message = f"I can't use the numbers of {format_inline_code(text)} here."
            raise Refusal(f"{message} Give the number to reach, or ask `attack` or `save`.", text)
        if entity.kind not in RULE_KINDS:
            continue
        rule_count += 1
        is_declared = entity.kind is EntityKind.SPELL and text.lower() in declared_labels
        lacks_dice = numbers.damage_term_count is not None and rule_count > numbers.damage_term_count
        if lacks_dice or (
            numbers.is_d20_roll and not is_declared and _can_modify_d20(entity, is_target, catalog)
        ):
            message = f"{format_inline_code(text)} could change the roll, and I can't apply it here yet."
            raise Refusal(f"{message} Type its effect, or ask `attack` or `save`. {_QUOTE_ADVICE}", text)


def _iter_named_labels(tokens: Tokens, label_indexes: Collection[int]) -> Iterator[_NamedLabel]:
    for entity, group in groupby(range(len(tokens)), lambda index: tokens[index].entity):
        indexes = list(group)
        is_label = any(
            index in label_indexes and tokens[index].kind is not TokenKind.NUMBER for index in indexes
        )
        if (
            entity is None
            or entity.kind in (EntityKind.CHECK, EntityKind.DIE, EntityKind.DECK)
            or not is_label
        ):
            continue
        preceding = (token.text.lower() for token in reversed(tokens[: indexes[0]]))
        preposition = next((word for word in preceding if word not in _DETERMINERS), "")
        text = join_tokens(tokens[indexes[0] : indexes[-1] + 1])
        yield _NamedLabel(text, entity, preposition in _TARGET_PREPOSITIONS)


def _can_modify_d20(entity: Entity, is_target: bool, catalog: Catalog) -> bool:
    """Return whether the rule `entity` could modify a d20 roll, and is not what it is rolled for."""
    if entity.kind is EntityKind.SPELL:
        entry = catalog.find(entity.kind, entity.name)
        keys = entry.data if entry and isinstance(entry.data, dict) else ()
        return not is_target and _ROLLED_SPELL_KEYS.isdisjoint(map(str.lower, keys))
    return entity.kind is not EntityKind.WEAPON
