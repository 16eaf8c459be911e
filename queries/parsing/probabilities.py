"""Parsing of probabilities in the input, and their formatting in a reply."""

from collections.abc import Callable, Iterable
from itertools import groupby

from oddsmith.queries.parsing.argument_types import Probability, is_comma_in_number, parse_number
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.terms import Term, TermKind, parse_terms
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_number,
    format_probability,
    truncate_text,
)
from oddsmith.queries.responses.spans import Span, TextEdit

BARE_NUMBER_NOTE = "a bare number is a percentage"
AS_FRACTION_DESCRIPTION = "As a share of 1"
NUMERIC_KINDS = (TokenKind.NUMBER, TokenKind.PROBABILITY)
# It follows the probability of a miss, as in `30% miss chance`.
MISS_PROBABILITY_MARKER = "miss-probability"


def parse_list_terms(tokens: Tokens, is_part_of_number: Callable[[Tokens, int], bool]) -> list[Term]:
    """Return the terms of the comma-separated list `tokens`, without the commas between items.

    A comma between digits separates items too, unless `is_part_of_number` accepts its index.
    """
    terms: list[Term] = []
    start = 0
    for index, token in enumerate(tokens):
        if token.text == "," and not (is_comma_in_number(tokens, index) and is_part_of_number(tokens, index)):
            terms += parse_terms(tokens[start:index])
            start = index + 1
    return terms + parse_terms(tokens[start:])


def is_marker(term: Term, name: str) -> bool:
    """Return whether `term` is the marker `name`."""
    return term.kind is TermKind.MARKER and term.value == name


def is_numeric(term: Term) -> bool:
    """Return whether `term` is a probability or a number, which may be signed."""
    if term.kind is TermKind.BONUS:
        return term.tokens[0].kind is TokenKind.NUMBER and not isinstance(term.value, str)
    return term.kind in (TermKind.NUMBER, TermKind.PROBABILITY)


def parse_probability(text: str, name: str) -> float:
    """Parse `text` as a probability. A split such as `75/25` gives the probability of its first side."""
    if (probability := parse_percent_split(text)) is not None:
        return probability
    try:
        return Probability().parse(text, name)
    except Refusal as refusal:
        if is_bare_number(text):
            refusal.add_edits(TextEdit(Span.from_text(text), f"1/{text}", "One in that many"))
        raise


def parse_percent_split(text: str) -> float | None:
    """Return the first side's probability if `text` splits 100, as `75/25` does, otherwise None."""
    if "/" not in text:
        return None
    first, _, second = text.replace(" ", "").partition("/")
    if not (is_integer_up_to(first, 99) and is_integer_up_to(second, 50)) or int(first) + int(second) != 100:
        return None
    return int(first) / 100


def is_bare_number(text: str) -> bool:
    """Return whether the number `text` has neither `%` nor `/`."""
    return "%" not in text and "/" not in text


def is_integer_up_to(text: str, maximum: int) -> bool:
    """Return whether `text` is an unsigned decimal integer no greater than `maximum`."""
    return text.isascii() and text.isdigit() and len(text) <= len(str(maximum)) and int(text) <= maximum


def convert_fraction_to_percent(text: str) -> str | None:
    """Return `85%` for the `text` `0.85`, or None unless `text` is a bare number between 0 and 1."""
    value = parse_number(text) if is_bare_number(text) else None
    return f"{format_number(value * 100, 12)}%" if value and value < 1 else None


def format_complement(probability: float) -> str:
    """Return 1 - `probability` as a percentage that can be parsed again."""
    return f"{format_number(100 - 100 * probability, 13)}%"


def require_option(
    arguments: Arguments, given: Option[object], required: Option[object], reason: str
) -> None:
    """Raise `Refusal`, citing `reason`, if `arguments` has the option `given` but not `required`."""
    if given in arguments and required not in arguments:
        raise Refusal(
            f"{format_inline_code(given.name)} needs {format_inline_code(required.name + '=')}: {reason}.",
            given.name,
        )


def format_input_probability(probability: float, digits: int = 4) -> str:
    """Format a `probability` from the input to `digits` significant digits, without trailing zeros."""
    if 0 < probability < 1e-4:
        return format_probability(probability)
    rounded_text = f"{probability * 100:.{digits}g}"
    return f"{rounded_text if float(rounded_text) < 100 else f'{probability * 100:.15g}'}%"


def format_probability_list(probabilities: Iterable[float], max_length: int = 160) -> str:
    """Format `probabilities` in order within `max_length`, with `3×85%` for a run of three or more."""
    runs = [
        (format_input_probability(probability), len(list(run))) for probability, run in groupby(probabilities)
    ]
    parts = (f"{count:,}×{text}" if count > 2 else ", ".join([text] * count) for text, count in runs)
    return truncate_text(", ".join(parts), max_length)


def format_percentage_points(difference: float, decimals: int = 4) -> str:
    """Format the magnitude of `difference`, a difference of probabilities, in percentage points."""
    magnitude = abs(difference) * 100
    text = format_number(magnitude, decimals) if magnitude >= 0.095 or not magnitude else f"{magnitude:.1g}"
    return "1 point" if text == "1" else f"{text} points"
