"""Parsing of a command's text into a query, or into a sweep if the text has ranges."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.dice_counts import check_bonus_as_count
from oddsmith.queries.catalog.name_index import NameIndex
from oddsmith.queries.command import Alternative, Command, Request
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.entities import EntityKind
from oddsmith.queries.parsing.normalizer import NormalizedLine, mark_canonical_tokens
from oddsmith.queries.parsing.options import CHART, build_option_index
from oddsmith.queries.parsing.rewrite_rules import Rewrite
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    join_tokens,
    normalize_text,
    restore_marked_phrases,
    split_comment,
    tokenize,
)
from oddsmith.queries.parsing.vocabulary import NO_VOCABULARY, load_vocabulary
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.result import Query
lazy from oddsmith.queries.catalog.creatures.compound_characters import refuse_compound_characters
lazy from oddsmith.queries.sweeps import parse_sweep

# The cost of parsing a line again, in budget steps per character.
_CHARACTER_COST = 5_000


class ParsedLine(NamedTuple):
    """A parsed line: its query, and the settings that affect only the reply."""

    query: Query
    label: str
    # The value of the `chart` option, or None if it was not given.
    show_chart: bool | None
    alternatives: Sequence[Alternative]
    build_query: Callable[[], BoundQuery]


@dataclass
class ParseTrace:
    """The intermediate results of parsing one line. A stage that was not reached is None."""

    source_tokens: Tokens | None = None
    rewrites: list[Rewrite] = field(default_factory=list)
    line: NormalizedLine | None = None
    request: Request | None = None


class LineParser(NamedTuple):
    """The parser of all lines of one request: the input, its sweep points and the suggestions."""

    context: Context
    catalog: Catalog
    budget: Budget

    def parse(
        self, command: Command, source: str | BoundQuery, trace: ParseTrace | None = None
    ) -> ParsedLine:
        """Parse `source`, a bound query or the text after the name of `command`, or raise `Refusal`."""
        raw_text, line, label = self._prepare_line(command, source, trace)
        if trace:
            trace.line = line
        is_exempt = command.has_literal_text or command.names.has_own_keywords
        count_alternatives = [] if is_exempt else check_bonus_as_count(line.tokens, self.catalog)
        sweep = None
        if line.may_have_ranges:
            # The ranges are found in text, which cannot hold a marker.
            ranged_line = line._replace(tokens=restore_marked_phrases(line.tokens))
            sweep = parse_sweep(command, ranged_line, label, partial(self._build_point_request, command))
        if sweep:
            query, request, build_query = sweep
            alternatives = []
        else:
            request = Request(command, raw_text, line, *self)
            request.label, build_query = label, request.build_query
            if trace:
                trace.request = request
            query, alternatives = command.parse(request), [*request.alternatives, *count_alternatives]
        show_chart = bool(request[CHART]) if CHART in request else None
        if not command.writes_storage:
            request.refuse_unused_options()
        return ParsedLine(query, label, show_chart, alternatives, build_query)

    def _prepare_line(
        self, command: Command, source: str | BoundQuery, trace: ParseTrace | None = None
    ) -> tuple[str, NormalizedLine, str]:
        """Return the text of `source`, its normalized line and its trailing label."""
        if isinstance(source, str):
            return source, *self.normalize(command, source, trace)
        if source.needs_rewriting or command.has_literal_text:
            return self._prepare_line(command, source.format().removeprefix(source.command).strip(), trace)
        index, tokens = NameIndex(self.catalog), source.to_tokens()
        option_names = _list_option_names(command)

        def mark_names(tokens: Tokens) -> Tokens:
            marked, apply_grammar = (
                index.mark_names(tokens, command.names, option_names),
                command.names.rewrite_tokens,
            )
            return apply_grammar(marked, self.catalog) if apply_grammar else marked

        line = mark_canonical_tokens(tokens, command.name, option_names, mark_names)
        return join_tokens(tokens), self._annotate_names(command, line, index), source.label

    def normalize(
        self, command: Command, raw_text: str, trace: ParseTrace | None = None
    ) -> tuple[NormalizedLine, str]:
        """Return the normalized line for `raw_text` under `command`, and its trailing label."""
        text, label = (
            normalize_text(command.extract_query_text(raw_text) if command.extract_query_text else raw_text),
            "",
        )
        if trace:
            trace.source_tokens = tokenize(text)
        if command.is_verbatim:
            return NormalizedLine([Token(TokenKind.SIGN, text, 0)] if text else [], NO_VOCABULARY), label
        if command.writes_storage:
            # Stored text is not rewritten, so the `?` of `prefix=?` is preserved.
            return NormalizedLine(tokenize(text), load_vocabulary(command.name)), label
        option_names = _list_option_names(command)
        if "#" in text and "\n" not in text and not command.parses_label:
            text, label = split_comment(text)
            if "=" in label and any(f"{name}=" in label.lower() for name in option_names):
                raise Refusal("All that follows `#` is a label. Put the options before it.", "#")
        index = NameIndex(self.catalog)
        line = index.normalize_line(
            text,
            command.name,
            command.names,
            option_names,
            command.max_word_count,
            trace.rewrites if trace else None,
        )
        return self._annotate_names(command, line, index), label

    def _annotate_names(self, command: Command, line: NormalizedLine, index: NameIndex) -> NormalizedLine:
        """Return `line` with the entities of `index` attached, or raise `Refusal` for an ambiguous name."""
        tokens = line.tokens
        if line.vocabulary is not NO_VOCABULARY:
            keywords = line.vocabulary.words.union(
                _list_option_names(command), line.vocabulary.option_aliases
            )
            tokens = index.annotate_names(tokens, keywords)
        if EntityKind.CLASS_LEVEL in command.names.kinds and any(map(_is_class_name, tokens)):
            refuse_compound_characters(
                tokens, self.catalog, numbers_are_bonuses=command.names.numbers_are_bonuses
            )
        return line._replace(tokens=tokens)

    def _build_point_request(self, command: Command, source: str | BoundQuery) -> Request:
        raw_text, line, _ = self._prepare_line(command, source)
        self.budget.spend(_CHARACTER_COST * len(raw_text))
        return Request(command, raw_text, line, *self)


def _list_option_names(command: Command) -> Collection[str]:
    return build_option_index((*command.options, CHART)).types.keys()


def _is_class_name(token: Token) -> bool:
    return token.entity is not None and token.entity.kind in (EntityKind.CLASS, EntityKind.CLASS_LEVEL)


def parse_as_command(command: Command, request: Request) -> Query:
    """Parse the text of `request` as the arguments of `command`, and return the query."""
    line = LineParser(request.context, request.catalog, request.budget).parse(command, request.raw_text)
    request.mark_options_used()
    request.query_builder = line.build_query
    for alternative in line.alternatives:
        request.add_alternative(alternative)
    return line.query
