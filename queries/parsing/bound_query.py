"""A parsed line as an immutable value, which can be edited and prints its canonical line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

from oddsmith.queries.parsing.terms import Term, TermKind, parse_terms
from oddsmith.queries.parsing.tokenizer import Token, join_tokens, tokenize
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.spans import Span


class OptionBinding(NamedTuple):
    """The option `name` with its value `text`. `terms` is empty if the value was implied or edited."""

    name: str
    text: str
    terms: tuple[Term, ...] = ()


type QueryItem = Term | OptionBinding


@dataclass(frozen=True)
class BoundQuery:
    """The `items` of a line of `command`, in order, and its closing `label`.

    An item is an operand, a separator or an option binding. Separators divide the items into clauses, which
    are numbered from 0. Where a method takes `clause`, None stands for the whole line. The text of an edit
    must be in canonical form, since computing a query looks up its names but rewrites no phrase.
    """

    command: str
    items: tuple[QueryItem, ...] = ()
    label: str = ""
    # The operands may hold a phrase as it was typed, so the vocabulary must rewrite them again.
    needs_rewriting: bool = False

    @property
    def terms(self) -> list[Term]:
        """The operands and separators."""
        return [item for item in self.items if isinstance(item, Term)]

    @property
    def options(self) -> list[OptionBinding]:
        """The option bindings of all clauses."""
        return [item for item in self.items if isinstance(item, OptionBinding)]

    def format(self) -> str:
        """Return the canonical line, with no prefix."""
        pieces = [self.command]
        previous: QueryItem | None = None
        for item in self.items:
            if isinstance(item, OptionBinding):
                pieces.append(f" {item.name}={item.text}")
            else:
                pieces.append(item.text if _is_attached(previous, item) else f" {item.text}")
            previous = item
        return "".join(pieces) + (f" # {self.label}" if self.label else "")

    def to_tokens(self) -> list[Token]:
        """Return the tokens of the items, whose spans refer to the text that they form."""
        tokens: list[Token] = []
        previous: QueryItem | None = None
        for item in self.items:
            if isinstance(item, OptionBinding):
                (first, *rest), is_attached = tokenize(f"{item.name}={item.text}"), False
            else:
                is_respelt = item.text != join_tokens(item.tokens)
                first, *rest = tokenize(item.text) if is_respelt else item.tokens
                is_attached = _is_attached(previous, item)
            tokens += first._replace(gap="" if is_attached or not tokens else " "), *rest
            previous = item
        text, end = join_tokens(tokens), 0
        for index, token in enumerate(tokens):
            start = end + len(token.gap)
            end = start + len(token.text)
            tokens[index] = token._replace(start=start, span=Span(text, start, end))
        return tokens

    def to_suggestion(self, description: str = "") -> Suggestion:
        """Return the canonical line as a suggestion, whose meaning `description` states."""
        return Suggestion(self.format(), description)

    def get_option(self, name: str, clause: int | None = None) -> OptionBinding | None:
        """Return the first binding of option `name` in `clause`, or None."""
        bindings = (self.items[index] for index in self._find_option(name, clause))
        return next((binding for binding in bindings if isinstance(binding, OptionBinding)), None)

    def set_option(self, name: str, text: str, clause: int | None = None) -> Self:
        """Return a copy in which option `name` has the value `text` throughout `clause`."""
        binding = OptionBinding(name, text)
        if indices := self._find_option(name, clause):
            return self._replace_items(
                binding if index in indices else item for index, item in enumerate(self.items)
            )
        end = self._find_clause(clause).stop
        return self._splice(end, end, [binding])

    def remove_option(self, name: str, clause: int | None = None) -> Self:
        """Return a copy with no binding of option `name` in `clause`."""
        indices = self._find_option(name, clause)
        return self._replace_items(item for index, item in enumerate(self.items) if index not in indices)

    def move_option(self, name: str, new_name: str, clause: int | None = None) -> Self:
        """Return a copy in which option `new_name` has the value of option `name` in `clause`.

        Raise `KeyError` if `name` is not bound there.
        """
        if self.get_option(name, clause) is None:
            raise KeyError(name)
        query = self if name == new_name else self.remove_option(new_name, clause)
        indices = query._find_option(name, clause)
        return query._replace_items(
            item._replace(name=new_name) if index in indices and isinstance(item, OptionBinding) else item
            for index, item in enumerate(query.items)
        )

    def replace_term(self, term: Term, text: str) -> Self:
        """Return a copy with the terms of `text` in place of `term`. An empty `text` removes it."""
        return self.replace_item_text(self.items.index(term), text)

    def replace_item_text(self, index: int, text: str) -> Self:
        """Return a copy in which the item at `index`, a term or an option's value, is `text`."""
        term = self.items[index]
        if isinstance(term, OptionBinding):
            return self._splice(index, index + 1, [OptionBinding(term.name, text)])
        return self._splice(index, index + 1, _parse_replacement(term, text))

    def append_terms(self, text: str, clause: int | None = None) -> Self:
        """Return a copy with the terms of `text` at the end of `clause`."""
        end = self._find_clause(clause).stop
        return self._splice(end, end, parse_terms(tokenize(f" {text}")))

    def replace_operands(self, text: str) -> Self:
        """Return a copy with the terms of `text` in place of all operands and separators."""
        return self._replace_items([*parse_terms(tokenize(text)), *self.options])

    def bind_term(self, term: Term, name: str) -> Self:
        """Return a copy in which the operand `term` is the value of option `name`."""
        index = self.items.index(term)
        return self._splice(index, index + 1, [OptionBinding(name, term.value_text, (term,))])

    def _replace_items(self, items: Iterable[QueryItem]) -> Self:
        return replace(self, items=tuple(items))

    def _splice(self, start: int, end: int, items: Sequence[QueryItem]) -> Self:
        return self._replace_items([*self.items[:start], *items, *self.items[end:]])

    def _find_clause(self, clause: int | None) -> range:
        if clause is None:
            return range(len(self.items))
        separators = [index for index, item in enumerate(self.items) if _is_separator(item)]
        boundaries = [-1, *separators, len(self.items)]
        return range(boundaries[clause] + 1, boundaries[clause + 1])

    def _find_option(self, name: str, clause: int | None) -> list[int]:
        return [
            index
            for index in self._find_clause(clause)
            if isinstance(item := self.items[index], OptionBinding) and item.name == name
        ]


# A sweep over two ranges repeats each replacement in every row.
@lru_cache(maxsize=128)
def _parse_replacement(term: Term, text: str) -> Sequence[Term]:
    """Return the terms of `text` at the position and span of `term`, which keeps them attached."""
    first, span = term.tokens[0], term.span
    tokens = [
        token._replace(
            start=first.start + token.start, gap=token.gap if token.start else first.gap, span=span
        )
        for token in tokenize(text.strip())
    ]
    return parse_terms(tokens)


def _is_separator(item: QueryItem) -> bool:
    return isinstance(item, Term) and item.kind is TermKind.SEPARATOR


def _is_attached(previous: QueryItem | None, term: Term) -> bool:
    """Return whether `term` is printed directly after `previous`, with no space."""
    first = term.tokens[0]
    if previous is None or first.gap:
        return False
    if _is_separator(term):
        return term.value != "vs"
    if isinstance(previous, OptionBinding):
        return False
    last = previous.tokens[-1]
    return last.start + len(last.text) == first.start or 0 < last.span.end == first.span.start
