"""Rejecting one character that would be parsed as several creatures, such as `paladin 6 warlock 2`.

A saved group is not checked when it is used, so that it keeps its meaning.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from oddsmith.config.entries import load_bundled_document, normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_index import CreatureIndex, split_class_name, to_name_key
from oddsmith.queries.catalog.name_index import MAX_ANNOTATED_TOKENS, NameIndex, NameScope
from oddsmith.queries.parsing.entities import CREATURE_KINDS, Entity, EntityKind
from oddsmith.queries.parsing.tokenizer import (
    TokenKind,
    Tokens,
    get_kind_at,
    get_span,
    join_tokens,
    split_tokens,
    to_fragments,
    tokenize_fragments,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import TextEdit

MAX_LEVEL = 20
MULTICLASS_ADVICE = "I can't build a multiclass character yet: give its main class, with its whole level."
_MAX_DESCRIPTOR_WORDS = 3
_MIN_UNSEPARATED_PARTY_SIZE = 3
_SCOPE = NameScope(CREATURE_KINDS | {EntityKind.CLASS})


class _CreatureMention(NamedTuple):
    """The tokens from `start` up to `end` name one creature or class."""

    start: int
    end: int
    entity: Entity
    # Empty for a monster, a saved character or a level alone.
    class_name: str
    level: int | None
    # Whether its number may be an initiative bonus, as in `init wizard 3`.
    may_be_bonus: bool


def count_descriptor_words(words: Sequence[str], class_name: str = "") -> int:
    """Count the last `words` that name a species or a subclass of `class_name`, or of any class."""
    keys = _load_descriptor_keys(normalize_name(class_name))
    start = len(words)
    while True:
        starts = range(max(start - _MAX_DESCRIPTOR_WORDS, 0), start)
        match = next((index for index in starts if to_name_key("".join(words[index:start])) in keys), None)
        if match is None:
            return len(words) - start
        start = match


def refuse_compound_characters(
    tokens: Tokens, catalog: Catalog, *, numbers_are_bonuses: bool = False
) -> None:
    """Raise `Refusal` if `tokens` put a class beside another class, a subclass, a species or a creature.

    With `numbers_are_bonuses`, `wizard 3 rogue 4` is two initiative bonuses unless commas group it.
    """
    if len(tokens) > MAX_ANNOTATED_TOKENS:
        return
    for side in split_tokens(TokenKind.VERSUS, tokenize_fragments(to_fragments(tokens))):
        mentions = list(_iter_mentions(side, catalog, numbers_are_bonuses))
        has_commas = any(token.kind is TokenKind.COMMA for token in side)
        has_level = any(mention.level for mention in mentions)
        for run in _iter_class_runs(side, mentions):
            is_slashed = any(side[mention.end].text == "/" for mention in run[:-1])
            if is_slashed or (has_level and _can_be_multiclass(side, run, has_commas)):
                raise _build_multiclass_refusal(side, run, is_slashed)
        for index, mention in enumerate(mentions):
            if mention.class_name and (mention.level or (has_level and not numbers_are_bonuses)):
                _refuse_descriptor(side, mention)
                if index and (has_commas or not mention.may_be_bonus):
                    _refuse_adjacent_creature(side, mentions[index - 1], mention)


@cache
def _load_descriptor_keys(class_name: str) -> frozenset[str]:
    document: Any = load_bundled_document("character_descriptors")
    subclasses = [names for key, names in document["subclasses"].items() if class_name in ("", key)]
    groups = (document["species"], document["titles"], *subclasses)
    return frozenset(to_name_key(name) for names in groups for name in names)


def _iter_mentions(tokens: Tokens, catalog: Catalog, numbers_are_bonuses: bool) -> Iterator[_CreatureMention]:
    """Yield the singular creatures and classes in `tokens`."""
    creature_index = CreatureIndex(catalog)
    for start, end, entity in NameIndex(catalog).iter_matches(tokens, _SCOPE):
        if entity.is_plural:
            continue
        if entity.kind is EntityKind.CLASS_LEVEL and (parts := split_class_name(entity.name)):
            may_be_bonus = numbers_are_bonuses and parts.has_bare_number
            yield _CreatureMention(
                start,
                end,
                entity,
                creature_index.resolve_class_name(parts.word),
                int(parts.level),
                may_be_bonus,
            )
        else:
            # The SRD's Druid is a monster, and a class too.
            is_creature = entity.is_saved and entity.kind is not EntityKind.CLASS
            class_name = "" if is_creature else creature_index.resolve_class_name(entity.name)
            yield _CreatureMention(start, end, entity, class_name, None, numbers_are_bonuses)


def _iter_class_runs(
    tokens: Tokens, mentions: Sequence[_CreatureMention]
) -> Iterator[list[_CreatureMention]]:
    """Yield each run of two or more classes with only a space, a `/` or a `+` between them."""
    runs: list[list[_CreatureMention]] = []
    for mention in mentions:
        if not mention.class_name:
            continue
        if runs and join_tokens(tokens[runs[-1][-1].end : mention.start]) in ("", "/", "+"):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return (run for run in runs if len(run) > 1)


def _can_be_multiclass(tokens: Tokens, run: Sequence[_CreatureMention], has_commas: bool) -> bool:
    """Return whether `run` could be one character, and is not plainly a party: `fighter 5 cleric 5`."""
    levels = [mention.level for mention in run if mention.level is not None]
    if sum(levels) > MAX_LEVEL or len({mention.class_name for mention in run}) < len(run):
        return False
    level_spread = max(levels, default=0) - min(levels, default=0)
    if len(run) >= _MIN_UNSEPARATED_PARTY_SIZE and level_spread <= 1:
        return False
    if has_commas:
        return 0 not in levels and not any(mention.may_be_bonus and not mention.level for mention in run)
    is_separated = tokens[run[0].end].text == "+"
    return level_spread > 0 and not is_separated and not any(mention.may_be_bonus for mention in run)


def _build_multiclass_refusal(tokens: Tokens, run: Sequence[_CreatureMention], is_slashed: bool) -> Refusal:
    source_text = join_tokens(tokens[run[0].start : run[-1].end])
    if is_slashed:
        return Refusal(
            f"{format_inline_code(source_text)} has several classes. {MULTICLASS_ADVICE}", source_text
        )
    separated = ", ".join(join_tokens(tokens[mention.start : mention.end]) for mention in run)
    message = (
        f"Is {format_inline_code(source_text)} one character? "
        f"{MULTICLASS_ADVICE} Put commas between several characters."
    )
    return Refusal(message, source_text).add_edits(
        TextEdit(get_span(tokens[run[0].start : run[-1].end]), separated, f"As {len(run)} characters")
    )


def _refuse_descriptor(tokens: Tokens, mention: _CreatureMention) -> None:
    """Raise `Refusal` if a species or a subclass precedes `mention`, or a subclass follows it."""
    start, end = mention.start, mention.end
    # `to_name_key` ignores punctuation, so the words are cut at the last token that is not a word.
    first_word = next(
        (index for index in range(start, 0, -1) if tokens[index - 1].kind is not TokenKind.WORD), 0
    )
    start -= count_descriptor_words([token.text for token in tokens[first_word:start]], mention.class_name)
    if get_kind_at(tokens, end) is TokenKind.WORD and not mention.may_be_bonus:
        end += _is_subclass(tokens[end].text, mention.class_name)
    if all(token.text.lower() == "the" for token in tokens[start : mention.start]) and end == mention.end:
        return
    source_text, class_text = join_tokens(tokens[start:end]), join_tokens(tokens[mention.start : mention.end])
    message = f"I can't count the subclass or species in {format_inline_code(source_text)} yet."
    if not mention.may_be_bonus:
        raise Refusal(
            f"{message} Give {format_inline_code(class_text)} alone "
            f"for typical numbers, and put commas between creatures.",
            source_text,
        )
    span = get_span(tokens[start:end])
    raise Refusal(
        f"Is the {mention.level} in {format_inline_code(source_text)} a level or a bonus?", source_text
    ).add_edits(
        TextEdit(span, f"level {mention.level} {mention.class_name.lower()}", "As a level"),
        TextEdit(span, f"{join_tokens(tokens[start : end - 1])} +{mention.level}", "As a bonus"),
    )


def _is_subclass(word: str, class_name: str) -> bool:
    document: Any = load_bundled_document("character_descriptors")
    return normalize_name(word) in document["subclasses"].get(normalize_name(class_name), ())


def _refuse_adjacent_creature(tokens: Tokens, creature: _CreatureMention, mention: _CreatureMention) -> None:
    """Raise `Refusal` if `creature` is a monster or a saved character directly before the class `mention`."""
    if creature.end != mention.start or creature.class_name or creature.entity.kind is EntityKind.CLASS_LEVEL:
        return
    name, class_text = (join_tokens(tokens[part.start : part.end]) for part in (creature, mention))
    source_text = join_tokens(tokens[creature.start : mention.end])
    refusal = Refusal(
        f"Is {format_inline_code(source_text)} one creature or two? "
        f"Give {format_inline_code(name)} or {format_inline_code(class_text)} alone, "
        "or put a comma between them.",
        source_text,
    )
    span = get_span(tokens[creature.start : mention.end])
    if creature.entity.kind is EntityKind.CHARACTER:
        refusal.add_edits(TextEdit(span, name, f"As the saved {creature.entity.name}"))
    raise refusal.add_edits(TextEdit(span, f"{name}, {class_text}", "As two creatures"))
