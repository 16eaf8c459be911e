"""Extraction of a label from the unused words of a dice sentence."""

import re
from collections.abc import Sequence

lazy from rapidfuzz.distance import Indel

from oddsmith.engine.dice.nodes import Die, walk_tree
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.named_labels import is_subject_name
from oddsmith.queries.commands.shared.dice_sentences.parts import PartKind, SentencePart
from oddsmith.queries.parsing.entities import EntityKind
from oddsmith.queries.parsing.labels import LABEL_ADVICE, is_label_position
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens
from oddsmith.queries.parsing.vocabulary import Vocabulary
from oddsmith.queries.responses.errors import Refusal, is_within_one_edit
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span, TextEdit

# Too many valid labels are within one edit of a shorter word.
_MIN_TYPO_WORD_LENGTH = 5
_SHORT_TYPO_CANDIDATES = ("adv", "dis", "drop", "keep", "plus")


def extract_label(
    parts: Sequence[SentencePart], tokens: Tokens, vocabulary: Vocabulary, scope: DiceScope, *, strict: bool
) -> str:
    """Return the unused words of `parts` as a label. Raise `Refusal` for any that could change the roll.

    If `strict`, an unknown word may be part of the query. It is a label only if it is in a name of the
    catalog, or if its position in `tokens` shows that.
    """
    word_indexes = [index for index, part in enumerate(parts) if part.kind is PartKind.WORD]
    # A deck's cards may be named again, as in `(7 from {24 lands, 36 other}: lands) 3 or more lands`.
    decks = (part.text.lower() for part in parts if part.kind is PartKind.ROLL)
    symbol_names = {name for deck in decks for name in re.findall(r": (\w+)\)", deck)}
    for index in word_indexes:
        source_text, span, token = parts[index].text, parts[index].span, tokens[parts[index].start]
        if token.kind is TokenKind.MARKER:
            raise _build_reserved_word_error(span, strict=strict)
        for word in re.findall(r"[\w'-]+", "" if source_text.startswith('"') else source_text.lower()):
            is_reserved = strict and word in vocabulary.reserved
            if (word in vocabulary.labels and not is_reserved) or word in symbol_names:
                continue
            if is_subject_name(tokens, token) and (token.is_saved_name or word not in vocabulary.words):
                continue
            if word in vocabulary.words:
                suggestions = vocabulary.suggestions.get(word, {})
                raise _build_reserved_word_error(span, strict=strict).add_edits(
                    *(TextEdit(span, *suggestion) for suggestion in suggestions.items())
                )
            # An explicit number replaces the monster's statistics in `8d6 kills a 28 hp troll`.
            is_monster = token.entity is not None and token.entity.kind is EntityKind.MONSTER
            if (is_monster and any(part.numbers for part in parts)) or _is_in_damage_source(
                parts, token, scope
            ):
                continue
            known_words = [*sorted(vocabulary.words - vocabulary.stop_words), *scope.list_names()]
            is_label = not strict or is_label_position(tokens, token)
            if not (strict and is_label):
                _refuse_typo(word, span, known_words, may_be_label=is_label)
            if not is_label:
                raise Refusal(
                    f"I don't understand {format_inline_code(source_text)}. {LABEL_ADVICE}", source_text
                )
    if not word_indexes:
        return ""
    label_parts = parts[word_indexes[0] : word_indexes[-1] + 1]
    is_contiguous = all(
        part.kind in (PartKind.WORD, PartKind.STOP_WORD) or part.text == "and" for part in label_parts
    )
    words = (part.text for part in label_parts if is_contiguous or part.kind is PartKind.WORD)
    return " ".join(words).replace('"', "").strip("():").replace(" ,", ",")


def _build_reserved_word_error(span: Span, *, strict: bool) -> Refusal:
    message = f"{format_inline_code(span.text)} could change the roll, and I can't tell how it does here."
    return Refusal(message if strict else f"{message} {LABEL_ADVICE}", span.text)


def _is_in_damage_source(parts: Sequence[SentencePart], token: Token, scope: DiceScope) -> bool:
    """Return whether `token` is in the name of a spell or weapon that the dice in `parts` stand for."""
    rolls = [part.node for part in parts if part.kind is PartKind.ROLL]
    if not rolls or any(Die(1, scope.size) in walk_tree(roll) for roll in rolls):
        return False
    return token.entity is not None and token.entity.kind in (EntityKind.SPELL, EntityKind.WEAPON)


def _refuse_typo(word: str, span: Span, known_words: Sequence[str], *, may_be_label: bool) -> None:
    """Raise `Refusal` if `word`, which lies within `span`, is similar to one of `known_words`."""
    matches = [
        candidate
        for candidate in known_words
        if candidate[0] == word[0]
        and (len(candidate) >= _MIN_TYPO_WORD_LENGTH or candidate in _SHORT_TYPO_CANDIDATES)
        and (is_within_one_edit(word, candidate) or _is_long_word_typo(word, candidate))
    ]
    if matches:
        matches.sort(
            key=lambda candidate: (sorted(candidate) != sorted(word), not is_within_one_edit(word, candidate))
        )
        refusal = Refusal(
            f"I don't know {format_inline_code(word)}. Did you mean {format_inline_code(matches[0])}?", word
        )
        word_span = span.find_last(word)
        refusal.add_edits(TextEdit(word_span, matches[0]))
        if may_be_label:
            description = f"With {format_inline_code(word)} only as a label"
            refusal.add_edits(TextEdit(word_span, f'"{word}"', description))
        raise refusal


def _is_long_word_typo(word: str, known_word: str) -> bool:
    """Return whether `known_word` is long, and `word` is a prefix of it or similar to it."""
    return len(known_word) > 8 and (
        (len(word) > 3 and known_word.startswith(word)) or Indel.normalized_similarity(word, known_word) > 0.8
    )
