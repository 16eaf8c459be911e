"""The declaration of a command's options, and the values that a line binds to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import cast

from oddsmith.queries.parsing.argument_types import ArgumentType, Flag
from oddsmith.queries.parsing.bound_query import OptionBinding, QueryItem
from oddsmith.queries.parsing.entities import CREATURE_KINDS, Entity
from oddsmith.queries.parsing.option_binding import OptionBinder, OptionIndex
from oddsmith.queries.parsing.terms import Term, TermKind, parse_terms
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_span,
    get_text_at,
    has_words,
    join_tokens,
    restore_marked_phrases,
    split_tokens,
    split_words,
    tokenize,
)
from oddsmith.queries.parsing.vocabulary import NO_VOCABULARY, OptionKeyword, Vocabulary
from oddsmith.queries.responses.errors import Refusal, build_unknown_word_error, is_typo
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import NO_SPAN, Span


@dataclass(frozen=True, eq=False)
class Option[T]:
    """A named value that a command accepts. Its synonyms are in the bundled `vocabulary.yaml`."""

    name: str
    value_type: ArgumentType[T]
    # At most 100 characters, which is all that a slash command shows.
    summary: str
    default: T
    # It also accepts a value of its type that no keyword binds. Positional options are bound in order.
    is_positional: bool = False
    # If false, it is not a slash option and `help` shows only its name, since both have limited space.
    is_listed: bool = True


CHART = Option("chart", Flag(), "Send the picture with the answer", False)


@lru_cache(maxsize=256)
def build_option_index(options: tuple[Option[object], ...]) -> OptionIndex:
    """Return the lookup tables that `OptionBinder` needs for `options`."""
    return OptionIndex(
        {option.name: option.value_type for option in options},
        [option.name for option in options if option.is_positional],
        {option.name: (OptionKeyword(option.name),) for option in options},
    )


def _parse_value(argument_type: ArgumentType[object], name: str, text: str, span: Span) -> object:
    """Parse `text`, which stands at `span`, as the value of option `name`."""
    try:
        return argument_type.parse(text, name)
    except Refusal as refusal:
        raise refusal.relocate_edits(text, span) from None


def _is_creature(term: Term) -> bool:
    return isinstance(term.value, Entity) and term.value.kind in CREATURE_KINDS


class Arguments:
    """The option values bound from a token sequence, and the unbound `tokens`."""

    def __init__(
        self,
        tokens: Tokens | str,
        options: Iterable[Option[object]],
        vocabulary: Vocabulary = NO_VOCABULARY,
        *,
        keep_stop_words: bool = False,
        in_order: bool = False,
    ) -> None:
        """Bind `tokens` to `options`.

        Set `keep_stop_words` if the unbound tokens will be bound again, to options whose keywords may be stop
        words. With `in_order`, positional values are bound strictly in input order.
        """
        self._options, self.vocabulary = tuple(options), vocabulary
        self.tokens: Tokens = tokenize(tokens) if isinstance(tokens, str) else tokens
        # All of the tokens, including option values and stop words.
        self.line_tokens = self.tokens
        self._value_tokens: dict[str, Tokens] = {}
        self._values: dict[str, object] = {}
        self._accessed_names: set[str] = set()
        # The decisions of the command's grammar.
        self._grammar_bindings: list[OptionBinding] = []
        self._accepted_terms: set[Term] = set()
        self._removed_terms: set[Term] = set()
        option_index = build_option_index(self._options)
        if option_index.positional_names or has_words(self.tokens):
            binder = OptionBinder(self.tokens, option_index, vocabulary, in_order=in_order)
            self.tokens, self._value_tokens = (
                binder.get_unbound_tokens(keep_stop_words=keep_stop_words),
                binder.values,
            )
            for name, value in self._value_tokens.items():
                self._values[name] = _parse_value(
                    binder.types[name], name, join_tokens(value), get_span(value)
                )

    def __getitem__[T](self, option: Option[T]) -> T:
        self._accessed_names.add(option.name)
        return cast("T", self._values[option.name]) if option.name in self._values else option.default

    def __contains__(self, option: Option[object]) -> bool:
        if isinstance(option.value_type, Flag):
            # A flag's presence is its value.
            self._accessed_names.add(option.name)
        return option.name in self._values

    @cached_property
    def terms(self) -> list[Term]:
        """The terms that no option's name, word or position has bound."""
        return parse_terms(self.tokens)

    @property
    def unbound_terms(self) -> list[Term]:
        """Those of `terms` that the command's grammar has not yet bound, accepted or discarded."""
        return [
            term
            for term in self.terms
            if term not in self._removed_terms and term not in self._accepted_terms
        ]

    @property
    def bound_options(self) -> list[OptionBinding]:
        """Each option that has a value, with its terms. Those that the grammar bound come first."""
        bindings = (
            OptionBinding(name, join_tokens(tokens), tuple(parse_terms(tokens)))
            for name, tokens in self._value_tokens.items()
        )
        return [*self._grammar_bindings, *bindings]

    def bind_term(self, term: Term, option: Option[object]) -> bool:
        """Bind `term` to `option` and return True. If `option` has a value, leave `term` unbound."""
        if option in self:
            return False
        self._add_binding(option, OptionBinding(option.name, term.value_text, (term,)), term.span)
        self._removed_terms.add(term)
        return True

    def bind_implied_value(self, text: str, option: Option[object]) -> None:
        """Give `option` the value `text`, which the line implies, unless it has a value."""
        if option not in self:
            self._add_binding(option, OptionBinding(option.name, text), NO_SPAN)

    def accept_operand(self, term: Term) -> None:
        """Remove `term` from `unbound_terms`, and keep it in the canonical line."""
        self._accepted_terms.add(term)

    def discard_terms(self, terms: Iterable[Term]) -> None:
        """Remove `terms` from `unbound_terms` and from the canonical line."""
        self._removed_terms.update(terms)

    def unbind_option(self, option: Option[object]) -> None:
        """Remove the value of `option`, which the grammar has reinterpreted, from the line."""
        self._values.pop(option.name, None)
        self._value_tokens.pop(option.name, None)
        self._grammar_bindings = [
            binding for binding in self._grammar_bindings if binding.name != option.name
        ]

    def list_query_items(self) -> list[QueryItem]:
        """Return the operands and separators in order, and then the option bindings.

        An option directly before a bonus keeps its position, since `8d6 dc=15 +2` differs from `8d6 +2`.
        An `and` between two creatures is kept, since `ogre zombie` is one monster.
        """
        terms = [term for term in self.terms if term not in self._removed_terms]
        if any(term.kind is TermKind.MARKER for term in terms):
            terms = parse_terms(restore_marked_phrases([token for term in terms for token in term.tokens]))
        bindings = self.bound_options
        items: list[QueryItem] = [*terms[:1]]
        for previous, term in pairwise(terms):
            start, end = previous.tokens[0].start, term.tokens[0].start
            if _is_creature(previous) and _is_creature(term):
                items += parse_terms(
                    [
                        token
                        for token in self.line_tokens
                        if start < token.start < end and token.text.lower() == "and"
                    ]
                )
            if term.kind is TermKind.BONUS:
                between = [
                    binding
                    for binding in bindings
                    if binding.terms and start < binding.terms[0].tokens[0].start < end
                ]
                items += between
                bindings = [binding for binding in bindings if binding not in between]
            items.append(term)
        return [*items, *bindings]

    def _add_binding(self, option: Option[object], binding: OptionBinding, span: Span) -> None:
        self._values[option.name] = _parse_value(option.value_type, option.name, binding.text, span)
        self._grammar_bindings.append(binding)
        self._accessed_names.add(option.name)

    def filter_given(self, options: Iterable[Option[object]]) -> list[Option[object]]:
        """Return those of `options` that have a value."""
        return [option for option in options if option in self]

    def get_value_tokens(self, option: Option[object]) -> Tokens:
        """Return the tokens of the value of `option`, which are empty if it was not given."""
        self._accessed_names.add(option.name)
        return self._value_tokens.get(option.name, ())

    def is_named(self, option: Option[object]) -> bool:
        """Return whether the value of `option` follows `name=` or `name:`."""
        value = self._value_tokens.get(option.name)
        preceding = [token.text for token in self.line_tokens if value and token.start < value[0].start]
        return preceding[-1:] in (["="], [":"])

    def mark_options_used(self, options: Iterable[Option[object]] | None = None) -> None:
        """Exempt `options` (by default, all) from `refuse_unused_options`, as they are passed on as text."""
        self._accessed_names.update(self._values if options is None else (option.name for option in options))

    def refuse_unused_options(self) -> None:
        """Raise `Refusal` if an option was given and the command never accessed its value."""
        for option in self._options:
            if option.name not in self._values or option.name in self._accessed_names:
                continue
            # A positional word may only be part of the sentence, as `hard` is in `is this too hard`.
            if not (option.is_positional and has_words(self._value_tokens[option.name])) or self.is_named(
                option
            ):
                raise Refusal(
                    f"{format_inline_code(option.name)} has no effect on this question.", option.name
                )

    def format_options(self) -> list[str]:
        """Return each given option as `name=value`."""
        return [f"{binding.name}={binding.text}" for binding in self.bound_options]

    @property
    def text(self) -> str:
        """The text of the unbound tokens."""
        return join_tokens(self.tokens)

    @property
    def words(self) -> list[str]:
        """The unbound text, split at spaces and commas."""
        return split_words(self.text)

    @property
    def sides(self) -> list[list[Token]]:
        """The unbound tokens, split at each `vs`."""
        return split_tokens(TokenKind.VERSUS, self.tokens)

    def refuse_unbound_tokens(self) -> None:
        """Raise `Refusal` if any word was not bound to an option."""
        for word in self.words[:1]:
            raise self.build_unexpected_word_error(word)

    def build_term_error(self, term: Term, known: Iterable[str] = ()) -> Refusal:
        """Return the refusal of `term`, which means nothing here. `known` adds to the words to offer."""
        if term.kind is TermKind.MARKER:
            return Refusal(f"I don't understand {format_inline_code(term.span.text)} here.", term.span.text)
        if term.kind is TermKind.ENTITY:
            return self.build_token_error(term.tokens[0], known)
        index = self.tokens.index(term.tokens[-1])
        if get_text_at(self.tokens, index + 1) == "=":
            return self.build_token_error(term.tokens[-1], known)
        return self.build_unexpected_word_error(term.text, known, term.span)

    def build_token_error(self, token: Token, known: Iterable[str] = ()) -> Refusal:
        """Return the refusal of `token`, or of the `name=value` that it starts. `known` may be offered."""
        index = self.tokens.index(token)
        if get_text_at(self.tokens, index + 1) == "=":
            span = get_span(self.tokens[index : index + 2])
            return self.build_unexpected_word_error(join_tokens(self.tokens[index : index + 3]), known, span)
        return self.build_unexpected_word_error(token.text, known, token.span)

    def build_unexpected_word_error(
        self, word: str, extra_candidates: Iterable[str] = (), span: Span | None = None
    ) -> Refusal:
        """Return the refusal of the unexpected `word`. `extra_candidates` are further words to suggest."""
        name, equals, _ = word.replace(":", "=").partition("=")
        options = {option.name: option for option in self._options}
        option = options.get(name.lower())
        if option and not isinstance(option.value_type, Flag):
            return Refusal(
                f"{format_inline_code(option.name)} needs a value: {option.value_type.description}.", word
            )
        message = f"I don't understand {format_inline_code(word)}."
        if equals:
            key = word[: len(name) + 1]
            return build_unknown_word_error(message, key, span, [f"{candidate}=" for candidate in options])
        if word.lower() in self.vocabulary.words:
            return Refusal(f"I don't understand {format_inline_code(word)} here.", word)
        similar_words = sorted(
            candidate
            for candidate in self.vocabulary.words
            if min(len(candidate), len(word)) > 3 and is_typo(word.lower(), candidate)
        )
        return build_unknown_word_error(
            message,
            word,
            span,
            [*options, *self.vocabulary.option_aliases, *extra_candidates, *similar_words],
        )
