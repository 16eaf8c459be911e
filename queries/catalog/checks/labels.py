"""The terms that bind to no parameter of a check: a label if they have no effect, or else an error."""

from collections.abc import Iterator, Sequence
from functools import cache

from oddsmith.config.entries import load_bundled_part, load_bundled_section, normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.games import find_game
from oddsmith.queries.catalog.checks.normalizer import is_saved_die
from oddsmith.queries.catalog.checks.schema import Check, load_check
from oddsmith.queries.catalog.checks.words import SECTION, build_check_vocabulary
from oddsmith.queries.catalog.named_labels import is_subject_name
from oddsmith.queries.parsing.labels import LABEL_ADVICE, has_connective, is_label_position
from oddsmith.queries.parsing.terms import Term
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    find_joined_end,
    get_span,
    is_joined,
    join_tokens,
)
from oddsmith.queries.parsing.vocabulary import load_vocabulary
from oddsmith.queries.responses.errors import Refusal, find_closest_match, is_within_one_edit
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import TextEdit

_PUNCTUATION = (",", ";", ":", "!", "?", ".", "&")
_MIN_TYPO_LENGTH = 4
_MIN_SIMILARITY = 0.8


def is_known_label(word: str, check: Check) -> bool:
    """Return whether `check` declares `word` as a label, or has it in an outcome, flag or figure name."""
    word = normalize_name(word)
    result_words = (
        part
        for name in (*check.outcomes, *check.flags, *check.figures)
        for part in normalize_name(name).split()
    )
    return word in check.labels or any(is_abbreviation(word, part) for part in result_words)


def is_abbreviation(word: str, full_word: str) -> bool:
    """Return whether `word` is `full_word`, its plural or its prefix, as `crit` is of `critical`."""
    return word in (full_word, f"{full_word}s") or (
        len(word) >= _MIN_TYPO_LENGTH and full_word.startswith(word)
    )


def iter_label_tokens(terms: Sequence[Term], line: Tokens, check: Check, catalog: Catalog) -> Iterator[Token]:
    """Yield the tokens of the unbound `terms` of `line` as its label. Refuse the first that cannot be."""
    tokens = [token for term in terms for token in term.tokens]
    for index, token in enumerate(tokens):
        if token.text in _PUNCTUATION:
            continue
        word_tokens = _select_joined_tokens(tokens, index)
        if token.kind is TokenKind.WORD and len(word_tokens) == 1:
            if is_saved_die(token) or not is_known_label(token.text, check):
                _validate_label_word(token, line, check, catalog)
        elif token.kind is TokenKind.LABEL and not any(map(str.isdigit, join_tokens(word_tokens))):
            if normalize_name(token.text.strip("[] ")) in build_check_vocabulary(check.keywords).words:
                refusal = Refusal(f"I don't understand {format_inline_code(token.text)}.", token.text)
                raise refusal.add_edits(TextEdit(token.span, token.text.strip("[]")))
        elif token.kind is not TokenKind.NAME:
            raise _build_unbound_value_error(word_tokens, check)
        yield token


def _select_joined_tokens(tokens: Tokens, index: int) -> Tokens:
    """Return the run of `tokens` with no spaces that includes `index`, without its closing punctuation."""
    start, end = index, find_joined_end(tokens, index)
    while is_joined(tokens, start):
        start -= 1
    while tokens[end - 1].text in _PUNCTUATION:
        end -= 1
    return tokens[start:end]


def build_opposed_roll_error(text: str) -> Refusal:
    """Return the refusal of an opposed roll, which the requester's `text` asks for."""
    message = f"{format_inline_code(text)} reads as an opposed roll here, which I can't work out yet."
    return Refusal(message, text)


def refuse_opposition_words(tokens: Tokens, check: Check) -> None:
    """Raise `Refusal` if `tokens` have a word such as `contested` that `check` gives no meaning."""
    for token in tokens:
        word = token.text.lower()
        if word in load_bundled_part("vocabulary", "opposed_rolls")["reserved"] and not (
            token.is_saved_name or is_known_label(word, check)
        ):
            raise build_opposed_roll_error(token.text)


def _validate_label_word(token: Token, line: Tokens, check: Check, catalog: Catalog) -> None:
    source_text, word, vocabulary = (
        token.text,
        normalize_name(token.text),
        build_check_vocabulary(check.keywords),
    )
    if is_saved_die(token):
        message = f"To add {format_inline_code(source_text)}, put `+` before it."
        raise Refusal(message, source_text).add_edits(TextEdit(token.span, f"+{source_text}"))
    parameter_names = (
        [word]
        if word in check.parameters
        else [candidate.option_name for candidate in vocabulary.option_keywords.get((word,), ())]
    )
    if parameter_names:
        message = (
            f"{format_inline_code(source_text)} needs a value, "
            f"as in {format_inline_code(check.parameters[parameter_names[0]].example)}."
        )
        raise Refusal(message, source_text).add_edits(TextEdit(token.span, f"{parameter_names[0]}="))
    if find_game(source_text, catalog):
        raise Refusal(
            f"{format_inline_code(source_text)} is another game. To compare two, put `vs` between them.",
            source_text,
        )
    is_rule = word in load_vocabulary(SECTION).words or word in _load_bundled_flag_names()
    if is_subject_name(line, token) and (not is_rule or token.is_saved_name):
        return
    known_words = sorted(
        candidate
        for candidate in vocabulary.words
        if len(candidate) > 2 and candidate not in vocabulary.stop_words
    )
    if not is_rule and word not in known_words and (suggestion := _find_typo_correction(word, known_words)):
        message = (
            f"I don't understand {format_inline_code(source_text)}. "
            f"Did you mean {format_inline_code(suggestion)}?"
        )
        raise Refusal(message, source_text).add_edits(TextEdit(token.span, suggestion))
    preceding = [candidate for candidate in line if candidate.start < token.start][-2:]
    if is_rule or word in known_words or any(map(str.isdigit, word)) or has_connective(preceding):
        raise _build_unknown_rule_error(token, check)


def _build_unknown_rule_error(word: Token, check: Check, *advice: str) -> Refusal:
    source_text = word.span.text or word.text
    message = f"{check.title} has no rule for {format_inline_code(source_text)} here."
    return Refusal(" ".join([message, _describe_parameters(check), *advice]), source_text)


def refuse_unknown_words(words: Tokens, line: Tokens, check: Check) -> None:
    """Raise `Refusal` for the first of `words` whose position in `line` does not show it to be a label.

    Such a word may be a rule of the game that `check` does not model.
    """
    for word in words:
        if not (is_label_position(line, word, names_any_value=True) or is_subject_name(line, word)):
            raise _build_unknown_rule_error(word, check, LABEL_ADVICE)


def _find_typo_correction(word: str, known_words: list[str]) -> str | None:
    close_matches = (
        candidate
        for candidate in known_words
        if is_within_one_edit(word, candidate) or is_abbreviation(word, candidate)
    )
    if len(word) >= _MIN_TYPO_LENGTH:
        return next(close_matches, None) or find_closest_match(
            word, [candidate for candidate in known_words if len(candidate) > 5], _MIN_SIMILARITY
        )
    return next(
        (
            candidate
            for candidate in known_words
            if sorted(candidate) == sorted(word) or word == candidate[:3]
        ),
        None,
    )


@cache
def _load_bundled_flag_names() -> frozenset[str]:
    """Return the names of the bundled games' flag parameters, which a player may try in any game."""
    parameters = (
        parameter
        for entry in load_bundled_section("checks").values()
        for parameter in load_check(entry).parameters.values()
    )
    return frozenset(parameter.name for parameter in parameters if parameter.kind == "flag")


def _describe_parameters(check: Check) -> str:
    names = [
        format_inline_code(name if parameter.kind == "flag" else f"{name}=")
        for name, parameter in check.parameters.items()
    ]
    return f"It takes {', '.join(names) or 'nothing'}."


def _build_unbound_value_error(tokens: Tokens, check: Check) -> Refusal:
    source_text, span = join_tokens(tokens), get_span(tokens)
    name, equals, _ = source_text.partition("=")
    if equals:
        refusal = Refusal(
            f"{check.title} has no {format_inline_code(name + equals)}. {_describe_parameters(check)}",
            source_text,
        )
        suggestion = find_closest_match(name, check.parameters)
        return (
            refusal.add_edits(TextEdit(span, suggestion + source_text[len(name) :]))
            if suggestion
            else refusal
        )
    refusal = Refusal(
        f"{check.title} has nothing left that {format_inline_code(source_text)} could be.", source_text
    )
    count, _, size = source_text.lower().partition("d")
    first_name = next(
        (parameter.name for parameter in check.parameters.values() if parameter.kind == "number"), ""
    )
    if size.isdigit() and count.isdigit() and first_name:
        return refusal.add_edits(
            TextEdit(span, f"{first_name}={count}"),
            TextEdit(span, f"{first_name}={source_text}", f"Rolling for {first_name}"),
        )
    return refusal
