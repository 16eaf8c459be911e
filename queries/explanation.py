"""The stages of parsing one line, as `oddsmith --explain` prints them."""

from collections.abc import Iterable

from oddsmith.queries.catalog.context import Context
from oddsmith.queries.line_parser import ParseTrace
from oddsmith.queries.parsing.terms import Term, parse_terms
from oddsmith.queries.parsing.tokenizer import format_markers
from oddsmith.queries.pipeline import parse_query
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.spans import Span


def explain_line(line: str, context: Context) -> tuple[dict[str, list[str]], Refusal | None]:
    """Parse `line` in `context`, and compute nothing.

    Return the rows of each stage that was reached, by its title, and the refusal if there is one.
    """
    trace = ParseTrace()
    query = refusal = None
    try:
        query = parse_query(line, context, trace)
    except Refusal as error:
        refusal = error
    stages: dict[str, Iterable[str]] = {}
    if trace.source_tokens is not None:
        stages["tokens"] = (
            f"{_format_span(token.span)} {token.kind} {token.text}" for token in trace.source_tokens
        )
        stages["rewrites"] = (
            f"{_format_span(span)} {before} -> {after or '(removed)'}"
            for span, before, after in trace.rewrites
        )
    if trace.line:
        stages["terms"] = map(_format_term, parse_terms(trace.line.tokens))
    if bound_query := query or (trace.request and trace.request.build_query()):
        stages["options"] = (f"{option.name}={option.text}" for option in bound_query.options)
        stages["operands"] = map(_format_term, bound_query.terms)
    if query:
        stages["canonical"] = [query.format()]
    return {title: [*map(format_markers, rows)] for title, rows in stages.items()}, refusal


def _format_span(span: Span) -> str:
    return f"{span.start}:{span.end}".ljust(7)


def _format_term(term: Term) -> str:
    value = f"{term.value:.12g}" if isinstance(term.value, float) else str(term.value)
    is_evident = value == term.text or isinstance(term.value, str)
    return f"{_format_span(term.span)} {term.kind} {term.text}" + ("" if is_evident else f" = {value}")
