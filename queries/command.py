"""The declaration of a command, from which the Discord and terminal interfaces and help are generated."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any, NamedTuple

from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.catalog.name_index import NO_NAMES, NameScope
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.normalizer import MAX_WORD_COUNT, NormalizedLine
from oddsmith.queries.parsing.options import CHART, Arguments, Option
from oddsmith.queries.parsing.terms import Term, TermKind
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, normalize_text
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.errors import Refusal, find_closest_match
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.result import Query
from oddsmith.queries.responses.spans import Span, TextEdit
lazy from oddsmith.queries.parsing.ranges import ParsedRange
lazy from oddsmith.queries.responses.sweep import Sweep


class Topic(StrEnum):
    """The sections of `help`, in display order."""

    DICE = "The odds of any dice, or of your game's own outcomes"
    INITIATIVE = "Who goes first"
    ENCOUNTERS = "Damage, monsters and who wins the fight"
    LUCK = "Shots, streaks, rare drops, and whether the game cheats"
    HOMEBREW = "Your server's own dice, groups and rules"


class Example(NamedTuple):
    """A sample line for a command's help page."""

    # A complete line, without a prefix. The tests run it.
    line: str
    description: str


class Command(NamedTuple):
    """The declaration of one command: its help text, its options and its parser."""

    name: str
    topic: Topic
    # At most 100 characters, as is `usage`.
    summary: str
    # The free text that follows the name: "CREATURE… [vs CREATURE…]".
    usage: str
    examples: Sequence[Example]
    # The first of three steps: parse, compute, present. It has no side effects and computes nothing.
    parse: Callable[[Request], Query]
    options: Sequence[Option[object]] = ()
    aliases: Sequence[str] = ()
    # Lines for the help page.
    details: Sequence[str] = ()
    # With no text and no attachment, show the help page.
    needs_text: bool = True
    takes_file: bool = False
    # Attachments are rare, so the slash command still requires text.
    is_file_rare: bool = False
    # The text may be a document, so the parser gets `Request.raw_text` with no option binding or rewriting.
    is_verbatim: bool = False
    # Returns the part of the text to tokenize. The rest is pasted data, which the parser takes from
    # `Request.raw_text`.
    extract_query_text: Callable[[str], str] | None = None
    # A line with more words is refused before any name is looked up.
    max_word_count: int = MAX_WORD_COUNT
    # `parse` binds the options itself, since an option may be given for each side or each attack.
    binds_own_options: bool = False
    # A trailing `# label` stays among the tokens. Otherwise it is shown in the footer.
    parses_label: bool = False
    # Computing modifies storage, so a line is never computed merely to validate a suggestion.
    writes_storage: bool = False
    # A range in the line is swept. Otherwise it is refused before anything is computed or rolled.
    takes_ranges: bool = True
    # Returns the variant of the command that a text selects, if any: `monster add …` writes storage.
    select_variant: Callable[[str, Catalog], Command | None] | None = None
    # The names that a line can contain. They become `NAME` tokens, which the vocabulary does not rewrite.
    names: NameScope = NO_NAMES
    # Names a range that is bound to no declared option, given the queries at its first two values.
    describe_range: Callable[[ParsedRange, Query, Query], ParsedRange] | None = None
    # For a command that samples: returns the query to compute as one point of a sweep, given the point count.
    build_sweep_point: Callable[[Query, int], Query] | None = None
    # Returns additional entries for the `values` of a sweep of this command.
    export_sweep_values: Callable[[Sweep[Any]], dict[str, Any]] | None = None
    # Returns the words that autocomplete offers in addition to the option names.
    list_completions: Callable[[Catalog], Iterable[str]] | None = None

    @property
    def has_literal_text(self) -> bool:
        """Whether the text is a document or a definition, which a `BoundQuery` holds as one operand."""
        return self.is_verbatim or self.writes_storage or self.extract_query_text is not None


# Another meaning of a line: an edit of its text, or the suggestion that an edited `BoundQuery` gives.
type Alternative = TextEdit | Suggestion


class Request(Arguments):
    """One line for one command: its option values, its unbound tokens and the requester's context."""

    def __init__(
        self,
        command: Command,
        raw_text: str,
        line: NormalizedLine,
        context: Context,
        catalog: Catalog,
        budget: Budget,
    ) -> None:
        """Bind the options of `command` from `line`. `raw_text` is the input before normalization."""
        options = command.options
        if command.binds_own_options:
            options = [RULES] if RULES in options else []
        options = () if command.is_verbatim else (*options, CHART)
        super().__init__(line.tokens, options, line.vocabulary, keep_stop_words=command.binds_own_options)
        self.command_name = command.name
        self._has_literal_text = command.has_literal_text
        # The closing `# label`.
        self.label = ""
        # Replaces the default of `build_query`, for a command that binds options in each clause.
        self.query_builder: Callable[[], BoundQuery] | None = None
        if RULES in self:
            catalog = catalog.override_setting(RULES.name, str(self[RULES]))
        self.raw_text, self.context, self.catalog, self.budget = raw_text, context, catalog, budget
        self.alternatives: list[Alternative] = []

    def build_query(self) -> BoundQuery:
        """Return the line as it has been bound so far."""
        query = self.query_builder() if self.query_builder else self._build_default_query()
        has_markers = any(token.kind is TokenKind.MARKER for token in self.line_tokens)
        return replace(query, needs_rewriting=True) if has_markers else query

    def _build_default_query(self) -> BoundQuery:
        if not self._has_literal_text:
            return BoundQuery(self.command_name, tuple(self.list_query_items()), self.label)
        if not self.raw_text:
            return BoundQuery(self.command_name)
        # A document or a definition is one operand, exactly as it was typed.
        token = Token(TokenKind.SIGN, self.raw_text, 0, span=Span.from_text(self.raw_text))
        term = Term(TermKind.WORD, self.raw_text, (token,), self.raw_text)
        return BoundQuery(self.command_name, (term,), needs_rewriting=True)

    def add_alternative(self, alternative: Alternative) -> None:
        """Record `alternative` as another interpretation. The reply includes it if its answer differs."""
        self.alternatives.append(alternative)


def list_command_names(commands: Iterable[Command]) -> list[str]:
    """Return the names and aliases of `commands`."""
    return [name for command in commands for name in (command.name, *command.aliases)]


def build_unknown_command_error(
    name: str, commands: Iterable[Command], prefix: str, format_line: Callable[[str], str]
) -> Refusal:
    """Return a refusal of the command `name` that suggests the closest match in `commands`.

    `format_line` returns the line to suggest for a command's name.
    """
    match = find_closest_match(name, list_command_names(commands))
    hint = f" Did you mean {format_inline_code(match)}?" if match else ""
    message = f"There is no command {format_inline_code(normalize_text(name))}."
    refusal = Refusal(f"{message}{hint} `{prefix}help` lists them all.", name)
    return refusal.add_edits(Suggestion(format_line(match))) if match else refusal
