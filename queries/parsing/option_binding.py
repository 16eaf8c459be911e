"""Binding of tokens to options.

A value is bound by `name=`, by a keyword before or after it, or else by its type and position. If a keyword
has a value on both sides, as `hp` has in `200 hp 18 ac`, the unambiguous keywords are bound first.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from oddsmith.queries.parsing.argument_types import ArgumentType, Flag
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    find_joined_end,
    get_kind_at,
    get_text_at,
    is_joined,
    join_tokens,
)
from oddsmith.queries.parsing.vocabulary import OptionKeyword, Vocabulary
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

_MAX_PRECEDING_VALUE_TOKENS = 12
_MAX_KEYWORD_MATCHES = 200
_MAX_SKIPPED_STOP_WORDS = 12
_DIGITS = "0123456789"
_NUMERIC_KINDS = (TokenKind.NUMBER, TokenKind.PROBABILITY)


class OptionIndex(NamedTuple):
    """The lookup tables of a set of options, by option name."""

    types: Mapping[str, ArgumentType[object]]
    positional_names: Sequence[str]
    # The keyword entry of each option's own name.
    name_keywords: Mapping[str, tuple[OptionKeyword]]


class _KeywordMatch(NamedTuple):
    """An occurrence of an option keyword at the tokens from `start` up to `end`."""

    start: int
    end: int
    keywords: tuple[OptionKeyword, ...]


class _BindingCandidate(NamedTuple):
    """A possible binding of the tokens from `start` up to `end` to an option."""

    option_name: str
    start: int
    end: int


class OptionBinder:
    """The binding of one token sequence. `values` maps each given option's name to its tokens."""

    def __init__(
        self, tokens: Tokens, option_index: OptionIndex, vocabulary: Vocabulary, *, in_order: bool = False
    ) -> None:
        """Bind `tokens`. With `in_order`, positional values are bound strictly in input order."""
        self.types, positional_names, self._name_keywords = option_index
        self._vocabulary = vocabulary
        self._tokens = tokens
        if [token for token in tokens if token.kind is TokenKind.WORD and token.text[-1] in _DIGITS]:
            self._tokens = tokens = list(self._split_trailing_numbers(tokens))
        self._is_consumed = [False] * len(tokens)
        self.values: dict[str, Tokens] = {}
        keyword_matches = list(self._iter_keyword_matches())
        if not keyword_matches and not positional_names:
            return
        self._matches_by_start = {keyword_match.start: keyword_match for keyword_match in keyword_matches}
        versus_indexes = [index for index, token in enumerate(tokens) if token.kind is TokenKind.VERSUS]
        self._boundaries = sorted([*self._matches_by_start, *versus_indexes, len(tokens)])
        unnamed_matches = [
            keyword_match for keyword_match in keyword_matches if not self._bind_named(keyword_match)
        ]
        if unnamed_matches:
            self._bind_adjacent_values(unnamed_matches[:_MAX_KEYWORD_MATCHES])
        if pending := [option_name for option_name in positional_names if option_name not in self.values]:
            self._bind_positional(pending, in_order)

    def _find_keywords(self, words: tuple[str, ...]) -> tuple[OptionKeyword, ...]:
        name = self._vocabulary.option_aliases.get(words[0], words[0]) if len(words) == 1 else ""
        name_keywords, vocabulary_keywords = (
            self._name_keywords.get(name, ()),
            self._vocabulary.option_keywords.get(words),
        )
        return (
            (*[word for word in vocabulary_keywords if word.option_name in self.types], *name_keywords)
            if vocabulary_keywords
            else name_keywords
        )

    def _split_trailing_numbers(self, tokens: Tokens) -> Iterator[Token]:
        """Yield `tokens`, splitting a word such as `ac15` into an option keyword and a number."""
        for index, token in enumerate(tokens):
            if token.kind is TokenKind.WORD and token.text[-1] in _DIGITS and not is_joined(tokens, index):
                word = token.text.rstrip(_DIGITS)
                takes_value = any(
                    not self._is_flag(keyword.option_name) for keyword in self._find_keywords((word.lower(),))
                )
                if (
                    takes_value
                    and get_text_at(tokens, index + 1) != "="
                    and not self._find_keywords((token.text.lower(),))
                ):
                    span = token.span
                    boundary = span.start + len(word) if span.text == token.text else None
                    yield token._replace(text=word, span=span._replace(end=boundary or span.end))
                    yield Token(
                        TokenKind.NUMBER,
                        token.text[len(word) :],
                        token.start + len(word),
                        span=span._replace(start=boundary or span.start),
                    )
                    continue
            yield token

    def _is_flag(self, option_name: str) -> bool:
        return isinstance(self.types[option_name], Flag)

    def _iter_keyword_matches(self) -> Iterator[_KeywordMatch]:
        tokens = self._tokens
        match_end = 0
        for start, token in enumerate(tokens):
            if start < match_end or token.kind is not TokenKind.WORD:
                continue
            first = token.text.lower()
            max_length = self._vocabulary.max_keyword_lengths.get(first, 0)
            if not max_length and self._vocabulary.option_aliases.get(first, first) not in self.types:
                continue
            # A word may be joined to a number, as in `15ac`, but to nothing else.
            if not token.gap and is_joined(tokens, start) and tokens[start - 1].kind not in _NUMERIC_KINDS:
                continue
            words: tuple[str, ...] = (first,)
            if max_length > 1:
                words += tuple(
                    [next_token.text.lower() for next_token in tokens[start + 1 : start + max_length]]
                )
            for length in range(len(words), 0, -1):
                if keywords := self._find_keywords(words[:length]):
                    match_end = start + length
                    yield _KeywordMatch(start, match_end, keywords)
                    break

    def _bind_named(self, keyword_match: _KeywordMatch) -> bool:
        """Bind `name=value`, `name: value` or a flag at `keyword_match`. Return whether it is consumed."""
        tokens, (start, end, keywords) = self._tokens, keyword_match
        if self._is_consumed[start]:
            return True
        option_name, sign = keywords[-1].option_name, get_text_at(tokens, end)
        has_value = (
            end + 1 < len(tokens)
            and tokens[end + 1].text != ","
            and tokens[end + 1].kind is not TokenKind.VERSUS
        )
        if sign == "=" and not has_value:
            source_text = join_tokens(tokens[start : end + 1])
            raise Refusal(
                f"{format_inline_code(option_name)} needs a value: {self.types[option_name].description}.",
                source_text,
            )
        if sign == "=" or (
            sign == ":" and has_value and self.types[option_name].can_start_with(tokens[end + 1])
        ):
            self._bind_candidate(self._build_candidate(option_name, end + 1), start, end + 1)
            return True
        flag = next((word.option_name for word in keywords if self._is_flag(word.option_name)), None)
        if flag is None or is_joined(tokens, end):
            return False
        if len(keywords) > 1 and self._list_candidates(keyword_match):
            return False
        self._bind_candidate(_BindingCandidate(flag, start, end), start, end)
        self.values[flag] = [tokens[start]._replace(text="yes")]
        return True

    def _build_candidate(self, option_name: str, start: int) -> _BindingCandidate:
        stop = self._boundaries[bisect_right(self._boundaries, start)]
        if stop - 1 > start and self._is_bonus_of_next_word(stop - 1):
            stop -= 1
        return _BindingCandidate(
            option_name, start, self.types[option_name].find_value_end(self._tokens, start, stop)
        )

    def _is_bonus_of_next_word(self, index: int) -> bool:
        """Return whether the token at `index` belongs to the next keyword, as `+7` in `dmg 1d8 +7 to hit`."""
        token, keyword_match = self._tokens[index], self._matches_by_start.get(index + 1)
        if not (keyword_match and token.gap and token.is_signed):
            return False
        if get_text_at(self._tokens, keyword_match.end) in ("=", ":"):
            return False
        return any(
            word.can_follow and self.types[word.option_name].can_start_with(token)
            for word in keyword_match.keywords
        )

    def _bind_candidate(self, candidate: _BindingCandidate, word_start: int, word_end: int) -> None:
        start, end = min(candidate.start, word_start), max(candidate.end, word_end)
        if candidate.option_name in self.values:
            is_true = candidate.start == word_start or get_text_at(self._tokens, candidate.start) == "yes"
            if not (
                self._is_flag(candidate.option_name)
                and is_true
                and join_tokens(self.values[candidate.option_name]) == "yes"
            ):
                raise Refusal(
                    f"{format_inline_code(candidate.option_name)} is given twice.",
                    join_tokens(self._tokens[start:end]),
                )
        self.values[candidate.option_name] = self._tokens[candidate.start : candidate.end]
        self._is_consumed[start:end] = [True] * (end - start)

    def _bind_adjacent_values(self, keyword_matches: list[_KeywordMatch]) -> None:
        pending = list(keyword_matches)
        while choices := [
            (pending_match, candidates)
            for pending_match in pending
            if (candidates := self._list_candidates(pending_match))
        ]:
            keyword_match, candidates = next(
                (choice for choice in choices if len(choice[1]) == 1), choices[0]
            )
            self._bind_candidate(candidates[0], keyword_match.start, keyword_match.end)
            pending.remove(keyword_match)
            pending = [
                pending_match
                for pending_match in pending
                if not self._consume_redundant_keyword(pending_match, candidates[0])
            ]
        for start, end, keywords in pending:
            flag = next((word.option_name for word in keywords if self._is_flag(word.option_name)), None)
            if flag and not self._is_consumed[start] and not is_joined(self._tokens, end):
                self._bind_candidate(_BindingCandidate(flag, start, end), start, end)
                self.values[flag] = [self._tokens[start]._replace(text="yes")]

    def _consume_redundant_keyword(self, keyword_match: _KeywordMatch, candidate: _BindingCandidate) -> bool:
        """Consume `keyword_match` if it is a second keyword of `candidate`, as `runs` is in `in 25 runs`."""
        is_adjacent = candidate.end == keyword_match.start or candidate.start == keyword_match.end
        if not is_adjacent or all(
            word.option_name != candidate.option_name for word in keyword_match.keywords
        ):
            return False
        self._is_consumed[keyword_match.start : keyword_match.end] = [True] * (
            keyword_match.end - keyword_match.start
        )
        return True

    def _list_candidates(self, keyword_match: _KeywordMatch) -> list[_BindingCandidate]:
        """Return the unconsumed values that `keyword_match` could bind, with the following value first."""
        if self._is_consumed[keyword_match.start]:
            return []
        keywords = [word for word in keyword_match.keywords if not self._is_flag(word.option_name)]
        following = (
            self._find_value_after(word.option_name, keyword_match.end)
            for word in keywords
            if word.can_precede
        )
        preceding = (
            self._find_value_before(word.option_name, keyword_match.start)
            for word in keywords
            if word.can_follow
        )
        return [candidate for side in (following, preceding) if (candidate := next(filter(None, side), None))]

    def _find_value_after(self, option_name: str, index: int) -> _BindingCandidate | None:
        max_index = index + _MAX_SKIPPED_STOP_WORDS
        while index < max_index and self._is_stop_word(index):
            index += 1
        if index == len(self._tokens) or not self.types[option_name].can_start_with(self._tokens[index]):
            return None
        candidate = self._build_candidate(option_name, index)
        return None if any(self._is_consumed[candidate.start : candidate.end]) else candidate

    def _find_value_before(self, option_name: str, end: int) -> _BindingCandidate | None:
        tokens, argument_type = self._tokens, self.types[option_name]
        for start in range(max(end - _MAX_PRECEDING_VALUE_TOKENS, 0), end):
            is_free = not is_joined(tokens, start) and not any(self._is_consumed[start:end])
            if (
                is_free
                and argument_type.can_start_with(tokens[start])
                and self._build_candidate(option_name, start).end == end
            ):
                return _BindingCandidate(option_name, start, end)
        return None

    def _bind_positional(self, pending: list[str], in_order: bool) -> None:
        """Bind values to the `pending` positional options.

        Bare numbers go last, since more options accept them: `200 1%` binds the probability and then the
        count.
        """
        tokens = self._tokens
        free_indexes = [index for index, is_consumed in enumerate(self._is_consumed) if not is_consumed]
        starts = [index for index in free_indexes if not is_joined(tokens, index)]
        if not in_order:
            starts.sort(
                key=lambda index: tokens[index].kind is TokenKind.NUMBER and not tokens[index].is_signed
            )
        for start in starts:
            is_in_dice = (
                get_text_at(tokens, start - 1) in ("+", "-")
                and get_kind_at(tokens, start - 2) is TokenKind.DICE
            )
            if self._is_consumed[start] or self._is_stop_word(start) or is_in_dice:
                continue
            candidate = next(
                filter(None, (self._find_value_after(option_name, start) for option_name in pending)), None
            )
            if candidate:
                self._bind_candidate(candidate, candidate.start, candidate.end)
                pending.remove(candidate.option_name)

    def _is_stop_word(self, index: int) -> bool:
        tokens = self._tokens
        return (
            index < len(tokens)
            and tokens[index].kind is TokenKind.WORD
            and tokens[index].text.lower() in self._vocabulary.stop_words
            and not is_joined(tokens, index)
            and find_joined_end(tokens, index) == index + 1
            and not self._is_number_connector(index)
        )

    def _is_number_connector(self, index: int) -> bool:
        if self._tokens[index].text.lower() not in self._vocabulary.connectors:
            return False
        return all(
            get_kind_at(self._tokens, side) is TokenKind.NUMBER and not self._tokens[side].is_signed
            for side in (index - 1, index + 1)
        )

    def get_unbound_tokens(self, *, keep_stop_words: bool = False) -> Tokens:
        """Return the tokens bound to no option, without stop words unless `keep_stop_words`."""
        if not self.values and (keep_stop_words or not self._vocabulary.stop_words):
            return self._tokens
        unbound: list[Token] = []
        follows_removed_token = False
        for index, token in enumerate(self._tokens):
            if self._is_consumed[index] or (
                token.kind is TokenKind.WORD and not keep_stop_words and self._is_stop_word(index)
            ):
                follows_removed_token = True
            elif unbound or not follows_removed_token or token.kind is not TokenKind.COMMA:
                unbound.append(token._replace(gap=" ") if follows_removed_token and not token.gap else token)
                follows_removed_token = False
        while self.values and unbound and unbound[-1].kind is TokenKind.COMMA:
            unbound.pop()
        return unbound
