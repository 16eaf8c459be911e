"""Normalization of a line: tokenize it, mark the names, then rewrite phrases to their canonical form."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import batched, pairwise
from typing import NamedTuple

from oddsmith.queries.parsing.rewrite_rules import Rewrite
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_span,
    get_text_at,
    join_tokens,
    tokenize,
    tokenize_fragments,
)
from oddsmith.queries.parsing.vocabulary import (
    NO_VOCABULARY,
    Vocabulary,
    load_polite_phrases,
    load_vocabulary,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.spans import Span

# Enough for the largest line-up, with a label and a long name for each creature.
MAX_WORD_COUNT = 5_000
# One rewrite may enable another: `two` becomes `2`, and then `2 percent` becomes `2%`.
_MAX_REWRITE_PASSES = 6
_MAX_PREFIX_LENGTH = 6
_APPROXIMATION_SIGN = re.compile(r"(?<![^\s=])[~≈] ?(?=[0-9])")


class NormalizedLine(NamedTuple):
    """The tokens of a line in canonical form, and the vocabulary that was applied to them."""

    tokens: Tokens
    vocabulary: Vocabulary
    may_have_ranges: bool = False


def normalize_line(
    text: str,
    section: str,
    option_names: Collection[str],
    mark_names: Callable[[Tokens], Tokens],
    rewrite_tokens: Callable[[Tokens], Tokens],
    max_word_count: int = MAX_WORD_COUNT,
    rewrites: list[Rewrite] | None = None,
) -> NormalizedLine:
    """Tokenize the normalized `text`, and apply the vocabulary's `section` to it.

    `mark_names` attaches entities to the tokens. `rewrite_tokens` is the command's grammar over the result.
    Raise `Refusal` above `max_word_count` words.
    """
    rewrites = [] if rewrites is None else rewrites
    tokens: Tokens = _tokenize_without_approximation(text)
    if "?" in text or "." in text:
        tokens = _strip_sentence_punctuation(list(tokens))
    if not any(_iter_free_words(tokens, option_names)):
        return NormalizedLine(tokens, NO_VOCABULARY, ".." in text)
    if (
        len(tokens) > max_word_count
        and sum(token.kind is TokenKind.WORD for token in tokens) > max_word_count
    ):
        raise Refusal(f"That is too long to read: the limit is {max_word_count:,} words.")
    tokens = mark_names(tokens)
    vocabulary = load_vocabulary(section)
    tokens = _record_rewrite(tokens, strip_polite_phrases(tokens), rewrites)
    if replacement := _find_whole_line(tokens, vocabulary):
        rewrites.append(Rewrite(get_span(tokens), join_tokens(tokens), replacement))
        tokens = mark_names(tokenize_fragments([(replacement, get_span(tokens))]))
    for _ in range(_MAX_REWRITE_PASSES):
        tokens = _record_rewrite(tokens, rewrite_tokens(tokens), rewrites)
        tokens = _mark_shadowed_words(tokens, vocabulary, option_names)
        rewritten = vocabulary.numerals.rewrite(tokens, rewrites)
        if rewritten is tokens:
            _refuse_unsupported(tokens, vocabulary)
            rewritten = vocabulary.phrases.rewrite(tokens, rewrites)
        if rewritten is tokens:
            break
        tokens = mark_names(rewritten)
    return NormalizedLine(tokens, vocabulary, ".." in join_tokens(tokens))


def mark_canonical_tokens(
    tokens: Tokens, section: str, option_names: Collection[str], mark_names: Callable[[Tokens], Tokens]
) -> NormalizedLine:
    """Return the line of `tokens`, which need no rewriting. The parameters are those of `normalize_line`."""
    may_have_ranges = ".." in join_tokens(tokens)
    has_names = any(token.kind is TokenKind.NAME for token in tokens)
    if not has_names and not any(_iter_free_words(tokens, option_names)):
        return NormalizedLine(tokens, NO_VOCABULARY, may_have_ranges)
    vocabulary = load_vocabulary(section)
    return NormalizedLine(
        _mark_shadowed_words(mark_names(tokens), vocabulary, option_names), vocabulary, may_have_ranges
    )


def _tokenize_without_approximation(text: str) -> list[Token]:
    """Tokenize `text`, omitting the sign of an approximate number such as `~30`."""
    boundaries = [offset for match in _APPROXIMATION_SIGN.finditer(text) for offset in match.span()]
    if not boundaries:
        return tokenize(text)
    spans = [Span(text, start, end) for start, end in batched([0, *boundaries, len(text)], 2, strict=True)]
    return tokenize_fragments([(span.text, span) for span in spans])


def _record_rewrite(before: Tokens, after: Tokens, rewrites: list[Rewrite]) -> Tokens:
    """Return `after`, and append to `rewrites` if its text differs from that of `before`."""
    if after is not before and join_tokens(after) != join_tokens(before):
        rewrites.append(Rewrite(get_span(before), join_tokens(before), join_tokens(after)))
    return after


def _refuse_unsupported(tokens: Tokens, vocabulary: Vocabulary) -> None:
    """Raise `Refusal` if `tokens` match one of the `unsupported` patterns of `vocabulary`."""
    if match := vocabulary.unsupported.find_match(tokens):
        matched_tokens, calculation = match
        raise Refusal(f"I can't work out {calculation} yet.", join_tokens(matched_tokens))


def strip_polite_phrases(tokens: Tokens) -> Tokens:
    """Remove a prefix such as `what are the odds of` and a suffix such as `please` from `tokens`.

    A word that is a saved name is kept.
    """
    prefixes, suffixes = load_polite_phrases()
    tokens = _strip_sentence_punctuation(list(tokens))
    words = tuple([token.text.lower() for token in tokens[:_MAX_PREFIX_LENGTH]])
    start = len(words) if words and tokens[0].kind is TokenKind.WORD else 0
    while start and words[:start] not in prefixes:
        start -= 1
    if start and (tokens[0].is_saved_name or start == len(tokens) or not tokens[start].gap):
        start = 0
    last_word = get_text_at(tokens, len(tokens) - 1)
    has_suffix = last_word in suffixes and bool(tokens[-1].gap) and not tokens[-1].is_saved_name
    return tokens[start : -1 if has_suffix else None]


def _find_whole_line(tokens: Tokens, vocabulary: Vocabulary) -> str | None:
    """Return the replacement for `tokens` if they match a whole-line pattern, such as `roll stats`."""
    tokens = [token for token in tokens if token.text.lower() not in vocabulary.stop_words]
    if any(token.is_saved_name for token in tokens):
        return None
    return vocabulary.whole_lines.get(tuple(token.text.lower() for token in tokens))


def _strip_sentence_punctuation(tokens: list[Token]) -> list[Token]:
    """Remove each `?` and `.` that ends a sentence from `tokens`, keeping the `.` of an abbreviation."""
    while tokens and tokens[-1].text in ("?", "."):
        tokens.pop()
    return [
        token
        for index, token in enumerate(tokens)
        if token.text not in ("?", ".")
        or not tokens[index + 1].gap
        or (token.text == "." and tokens[index - 1].kind is TokenKind.WORD)
    ]


def _iter_free_words(tokens: Tokens, option_names: Collection[str]) -> Iterator[str]:
    """Yield the words of `tokens` that are not an option name followed by `=`."""
    for index, token in enumerate(tokens):
        if token.kind is TokenKind.WORD and not (
            token.text in option_names and get_text_at(tokens, index + 1) == "="
        ):
            yield token.text


def _mark_shadowed_words(tokens: Tokens, vocabulary: Vocabulary, option_names: Collection[str]) -> Tokens:
    """Convert to `NAME` tokens the vocabulary's words that are saved names, or variables as in `a=3d6`."""
    vocabulary_words = vocabulary.words.intersection(
        [token.text.lower() for token in tokens if token.kind is TokenKind.WORD]
    )
    candidates = [
        word
        for word in vocabulary_words
        if word not in option_names and word not in vocabulary.option_aliases
    ]
    if not candidates:
        return tokens
    defined = {
        token.text.lower()
        for token, following in pairwise(tokens)
        if following.text == "="
        and vocabulary.option_keywords.keys().isdisjoint([(token.text.lower(),), (token.text.lower(), "=")])
    }
    saved = {token.text.lower() for token in tokens if token.is_saved_name}
    shadowed_words = {word for word in candidates if word in defined or word in saved}
    if not shadowed_words:
        return tokens
    return [
        token._replace(kind=TokenKind.NAME)
        if token.text.lower() in shadowed_words and token.kind is TokenKind.WORD
        else token
        for token in tokens
    ]
