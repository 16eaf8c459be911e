"""The line of `drop` or `streak`: one probability, and numbers bound by keyword or by position."""

from typing import NamedTuple

from oddsmith.queries.command import Request
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.probabilities import (
    AS_FRACTION_DESCRIPTION,
    BARE_NUMBER_NOTE,
    convert_fraction_to_percent,
    is_bare_number,
    is_numeric,
    parse_percent_split,
    parse_probability,
)
from oddsmith.queries.parsing.terms import Term, TermKind, validate_counts
from oddsmith.queries.parsing.tokenizer import TokenKind
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import TextEdit

_MAX_PERCENTAGE = 100


class ProbabilityOperand(NamedTuple):
    """The `term` that gives the probability of one try, and its `value` from 0 to 1."""

    term: Term
    value: float

    @property
    def assumption(self) -> str:
        """The footer's note on how a bare number was interpreted. Empty for any other term."""
        return BARE_NUMBER_NOTE if is_bare_number(self.term.text) else ""


def discard_connectives(request: Request) -> None:
    """Discard the commas, multiplication signs and `in` that are unbound in `request`."""
    validate_counts(request.unbound_terms)
    request.discard_terms(
        term
        for term in request.unbound_terms
        if term.value == "in"
        or (term.kind is not TermKind.COUNT and term.tokens[0].kind in (TokenKind.COMMA, TokenKind.TIMES))
    )


def list_probabilities(request: Request) -> list[Term]:
    """Return the unbound probabilities of `request` from the smallest, with any `50/50` or `+6%` last."""
    return sorted(
        (term for term in request.unbound_terms if term.kind is TermKind.PROBABILITY),
        key=lambda term: (term.is_signed or bool(parse_percent_split(term.text)), _get_magnitude(term)),
    )


def list_numbers(request: Request) -> list[Term]:
    """Return the unbound numbers and counts of `request`, from the largest."""
    return sorted(filter(_is_number, request.unbound_terms), key=_get_magnitude, reverse=True)


def list_other_terms(request: Request) -> list[Term]:
    """Return the unbound terms of `request` that are neither numbers nor probabilities."""
    return [
        term
        for term in request.unbound_terms
        if term.kind is not TermKind.PROBABILITY and not _is_number(term)
    ]


def take_probability(request: Request) -> ProbabilityOperand | None:
    """Accept and return a probability of `request` as its operand, or else its first bare number."""
    numbers = [term for term in request.unbound_terms if _is_number(term) and term.kind is not TermKind.COUNT]
    percentages = [term for term in numbers if _get_magnitude(term) <= _MAX_PERCENTAGE]
    candidates = list_probabilities(request) or percentages or numbers
    if not candidates:
        return None
    term = candidates[0]
    request.accept_operand(term)
    try:
        value = parse_probability(term.text, request.command_name)
    except Refusal as refusal:
        raise refusal.relocate_edits(term.text, term.span) from None
    if percent_text := convert_fraction_to_percent(term.text):
        request.add_alternative(TextEdit(term.span, percent_text, AS_FRACTION_DESCRIPTION))
    return ProbabilityOperand(term, value)


def reject_unbound_terms(request: Request, *options: Option[object]) -> None:
    """Raise `Refusal` if `request` has an unbound term. A single number is offered to each of `options`."""
    if other_terms := list_other_terms(request):
        raise request.build_term_error(other_terms[0])
    terms = [*list_probabilities(request), *filter(_is_number, request.unbound_terms)]
    if not terms:
        return
    text = terms[0].value_text
    message = (
        f"{format_inline_code(request.command_name)} takes one chance. "
        f"What is {format_inline_code(text)}? Give it a name."
    )
    refusal = Refusal(message, text)
    if len(terms) == 1 and terms[0].kind in (TermKind.NUMBER, TermKind.COUNT):
        query = request.build_query().replace_term(terms[0], "")
        for option in options:
            if option not in request:
                description = option.summary.partition(" (")[0]
                refusal.add_edits(query.set_option(option.name, text).to_suggestion(description))
    raise refusal


def _is_number(term: Term) -> bool:
    return term.kind is TermKind.COUNT or (is_numeric(term) and term.kind is not TermKind.PROBABILITY)


def _get_magnitude(term: Term) -> float:
    return term.value if isinstance(term.value, int | float) else 0.0
