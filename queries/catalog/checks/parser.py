"""Parsing a check line: its game, and one setup or two setups to compare."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, Entry, load_bundled_part, load_bundled_section, normalize_name
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.binding import BoundCheck, rolls_d20
from oddsmith.queries.catalog.checks.games import (
    CHECK_NAMES,
    DEFAULT_GAME,
    find_server_game,
    iter_game_mentions,
    list_game_names,
)
from oddsmith.queries.catalog.checks.labels import (
    build_opposed_roll_error,
    is_known_label,
    refuse_opposition_words,
    refuse_unknown_words,
)
from oddsmith.queries.catalog.checks.schema import Check, load_check
from oddsmith.queries.catalog.checks.setups import CheckSetup, ParsedSide, parse_side
from oddsmith.queries.catalog.checks.words import SECTION, build_check_vocabulary
from oddsmith.queries.catalog.name_index import NameIndex
from oddsmith.queries.catalog.named_labels import (
    ExplicitNumbers,
    has_flat_number,
    is_subject_name,
    refuse_named_labels,
)
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.bound_query import QueryItem
from oddsmith.queries.parsing.entities import RULE_KINDS
from oddsmith.queries.parsing.terms import parse_terms
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    find_joined_end,
    get_marker_name,
    get_span,
    get_text_at,
    join_tokens,
    to_fragments,
    tokenize,
    tokenize_fragments,
)
from oddsmith.queries.responses.errors import Refusal, find_closest_match
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import NO_SPAN, Span, TextEdit, merge_spans

_MAX_TOKENS = 200
_MAX_SIDES = 4
# The markers that follow a `vs` typed as `against` or as `or`.
_AGAINST, _ALTERNATIVE = "against", "alternative"
_MAX_CANDIDATE_GAMES, _MAX_SUGGESTED_GAMES = 30, 3


class CheckLine(NamedTuple):
    """A parsed check line."""

    # One setup, or two to compare.
    setups: Sequence[CheckSetup]
    ambiguities: Sequence[TextEdit] = ()
    # The parsed side of each setup, before shared arguments are copied.
    sides: Sequence[ParsedSide] = ()
    # The separator, if the setups are rolled against each other and not compared.
    opposition_span: Span | None = None

    def list_query_items(self) -> list[QueryItem]:
        """Return the items of the canonical line. Each setup has all of its arguments."""
        first, *others = self.setups
        items = first.list_query_items()
        for other in others:
            items += [*parse_terms(tokenize(" vs")), *other.list_query_items()]
        return items


class _Clause(NamedTuple):
    """The `tokens` between two separators, and the span and marker of the preceding separator."""

    tokens: Tokens
    separator_span: Span = NO_SPAN
    marker: str = ""


def normalize_check_text(text: str, catalog: Catalog) -> Tokens:
    """Return the tokens of `text`, normalized as the `check` command normalizes its own input."""
    return NameIndex(catalog).normalize_line(text, SECTION, CHECK_NAMES).tokens


def parse_check_line(tokens: Tokens, catalog: Catalog, check: Check | None = None) -> CheckLine:
    """Parse `tokens` as a check line or, if `check` is given, as the arguments after its name."""
    if len(tokens) > _MAX_TOKENS:
        raise Refusal(f"That is too long for a check: the limit is {_MAX_TOKENS} words and numbers.")
    clauses = _split_clauses(tokens)
    if len(clauses) > _MAX_SIDES:
        raise _build_choice_limit_error()
    # The game is named in the first clause, or at the end of the second of two.
    for index in range(2 if len(clauses) == 2 else 1):
        if check is None:
            check, rest = split_game(clauses[index].tokens, catalog, at_end=index > 0)
            clauses[index] = clauses[index]._replace(tokens=rest)
    line = _parse_clauses(check, clauses, catalog) if check else _parse_with_default_game(clauses, catalog)
    if span := line.opposition_span:
        comparison = TextEdit(span, "or", "As two separate checks, compared")
        raise build_opposed_roll_error(span.text).add_edits(*line.ambiguities, comparison)
    return line


def validate_check(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Raise `ValidationError` unless the example of the homebrew check `entry` can be evaluated."""
    check = load_check(entry)
    with Field(entry.data, ("checks", entry.name)).locate_errors():
        setup = parse_check_line(normalize_check_text(check.example, catalog), catalog, check).setups[0]
        BoundCheck(check, setup.export_values(), catalog).compute_odds(budget)


def _split_clauses(tokens: Tokens) -> list[_Clause]:
    """Split `tokens` at each `vs`, and move the marker of a separator to the clause that follows it."""
    clauses = [_Clause([])]
    # The general phrases have left the names intact, so they can now become ordinary words.
    for token in tokenize_fragments(to_fragments(tokens)):
        if token.kind is TokenKind.VERSUS:
            clauses.append(_Clause([], token.span))
        elif marker := get_marker_name(token):
            clauses[-1] = clauses[-1]._replace(marker=marker)
        else:
            clauses[-1] = clauses[-1]._replace(tokens=[*clauses[-1].tokens, token])
    return clauses


def refuse_unknown_rules(line: CheckLine) -> None:
    """Raise `Refusal` if a word of a label in `line` may be a rule. A roll's label is exempt."""
    for side in line.sides:
        refuse_unknown_words(side.unknown_words, side.tokens, side.setup.check)


def split_game(tokens: Tokens, catalog: Catalog, *, at_end: bool = False) -> tuple[Check | None, Tokens]:
    """Return the first game named in `tokens`, or None, and the remaining tokens.

    With `at_end`, the name must be at the end of `tokens`.
    """
    if tokens:
        # This raises if the first word may be the name of unavailable homebrew.
        catalog.find("checks", join_tokens(tokens[: find_joined_end(tokens, 0)]))
    server_game = find_server_game(catalog)
    mentions = [
        mention
        for mention in iter_game_mentions(tokens, catalog)
        if not (
            mention.start
            and server_game
            and join_tokens(tokens[mention.start : mention.end]) in server_game.parameters
        )
    ]
    if not mentions or (at_end and mentions[0].end < len(tokens)):
        return None, tokens
    check, rest = mentions[0].check, list(tokens)
    for start, end, other in reversed(mentions):
        is_parameter = (
            start != mentions[0].start and join_tokens(tokens[start:end]).lower() in check.parameters
        )
        if other.entry == check.entry and not is_parameter:
            rest[start : end + 1] = [token._replace(gap=" ") for token in rest[end : end + 1]]
    return check, rest


def _build_choice_limit_error() -> Refusal:
    return Refusal("There can be two choices at most, with one `vs` between them.")


def _parse_with_default_game(clauses: Sequence[_Clause], catalog: Catalog) -> CheckLine:
    """Parse `clauses` that name no game with the server's game, or else as a d20 roll if they fit one."""
    server_game = find_server_game(catalog)
    check = server_game or load_check(
        catalog.find("checks", DEFAULT_GAME) or load_bundled_section("checks")[DEFAULT_GAME]
    )
    try:
        check_line = _parse_clauses(check, clauses, catalog)
    except Refusal as error:
        if type(error) is Refusal:
            raise _add_game_suggestions(
                _detect_unknown_game(clauses[0].tokens, check, catalog) or error, clauses, catalog
            ) from None
        raise
    side = check_line.sides[0]
    label_words = side.setup.label.split()
    if side.unknown_words and not any(is_known_label(word, check) for word in label_words):
        # An unknown word before the numbers may be the name of another game.
        word = side.unknown_words[0]
        if all(word.start < side.tokens[index].start for index in side.value_indexes.values()):
            refusal = _build_unknown_game_error(word, catalog)
            if server_game or check.keywords.target in side.setup.arguments:
                refusal.add_edits(TextEdit(word.span, f'"{word.text}"', f"As a label, in {check.title}"))
            raise _add_game_suggestions(refusal, clauses, catalog)
    is_lone_number = len(side.setup.arguments) == 1 and any(
        map(side.is_positional_number, side.value_indexes)
    )
    if not server_game and is_lone_number and not label_words:
        message = "Name the game first, or set this server's usual one with `settings game=blades`."
        raise _add_game_suggestions(Refusal(message), clauses, catalog)
    return check_line


def _detect_unknown_game(line: Tokens, default_game: Check, catalog: Catalog) -> Refusal | None:
    """Return a refusal if the first word of `line` means nothing in `default_game`, or else None."""
    if not line or line[0].kind is not TokenKind.WORD or is_known_label(line[0].text, default_game):
        return None
    refuse_opposition_words(line[:1], default_game)
    if is_subject_name((), NameIndex(catalog).annotate_names(line, ())[0]):
        return None
    vocabulary = build_check_vocabulary(default_game.keywords)
    if find_closest_match(line[0].text, vocabulary.words | vocabulary.stop_words, 0.8):
        return None
    return _build_unknown_game_error(line[0], catalog)


def _build_unknown_game_error(token: Token, catalog: Catalog) -> Refusal:
    word = token.text
    # A different number is a different edition, not a typo.
    edition = [*filter(str.isdigit, word)]
    names = (
        name for name in list_game_names(catalog) if not edition or edition == [*filter(str.isdigit, name)]
    )
    suggestion = find_closest_match(word, names, 0.7)
    hint = f" Did you mean {format_inline_code(suggestion)}?" if suggestion else ""
    refusal = Refusal(
        f"I know no check called {format_inline_code(word)}.{hint} `check` alone lists them.", word
    )
    return refusal.add_edits(TextEdit(token.span, suggestion)) if suggestion else refusal


def _add_game_suggestions(refusal: Refusal, clauses: Sequence[_Clause], catalog: Catalog) -> Refusal:
    """Return `refusal` with an edit for each of the first few games that accept all of `clauses`."""
    matching_sides = []
    for entry in islice(catalog.list_entries("checks"), _MAX_CANDIDATE_GAMES):
        with suppress(Refusal):
            check_line = _parse_clauses(load_check(entry), clauses, catalog)
            side = check_line.sides[0]
            check_line.setups[0].export_values()
            if not side.unknown_words:
                matching_sides.append(side)
    # A count is most likely meant for a game that requires one.
    matching_sides.sort(key=lambda side: not _has_required_count(side))
    span = get_span([token for clause in clauses for token in clause.tokens])
    start = span._replace(end=span.start)
    checks = [side.setup.check for side in matching_sides[:_MAX_SUGGESTED_GAMES]]
    edits = [TextEdit(start, f"{check.quoted_name} ", f"In {check.title}") for check in checks]
    refusal.edits = (*edits, *refusal.edits)
    return refusal


def _has_required_count(side: ParsedSide) -> bool:
    parameters = side.setup.check.parameters
    required_tokens = (
        side.tokens[index] for name, index in side.value_indexes.items() if parameters[name].default is None
    )
    return any(token.kind is TokenKind.NUMBER and not token.is_signed for token in required_tokens)


def _parse_clauses(check: Check, clauses: Sequence[_Clause], catalog: Catalog) -> CheckLine:
    """Parse `clauses` as arguments of `check`. Each one continues the previous choice or starts another."""
    choices = [parse_side(check, clauses[0].tokens, catalog)]
    last_choice_clause = clauses[0]
    for clause in clauses[1:]:
        if not clause.tokens:
            raise Refusal("Say what to compare with after `vs`.", "vs")
        named_game, rest = split_game(clause.tokens, catalog)
        side = parse_side(named_game or choices[-1].setup.check, rest, catalog)
        task_fragments = None if named_game else _convert_to_task(choices[-1], side)
        if task_fragments is None:
            choices.append(side)
            last_choice_clause = clause
        else:
            fragments = [*to_fragments(choices[-1].tokens), (" , ", NO_SPAN), *task_fragments]
            choices[-1] = parse_side(side.setup.check, tokenize_fragments(fragments), catalog)
    if len(choices) > 2:
        raise _build_choice_limit_error()
    for side in choices:
        _refuse_label_without_values(side, is_choice=len(choices) > 1)
    line = CheckLine([side.setup for side in choices], sides=choices)
    is_same_game = len(choices) == 2 and choices[0].setup.check.entry == choices[1].setup.check.entry
    if is_same_game:
        ambiguities = _list_target_ambiguities(choices[0], choices[1], clauses[-1])
        line = CheckLine(_merge_shared_arguments(*line.setups), ambiguities, choices)
    for side, setup in zip(choices, line.setups, strict=True):
        _refuse_uncovered_labels(side.tokens, setup, catalog)
    if is_same_game and _is_opposed_roll(choices[0], choices[1], last_choice_clause):
        return line._replace(opposition_span=last_choice_clause.separator_span)
    return line


def _is_opposed_roll(first: ParsedSide, second: ParsedSide, clause: _Clause) -> bool:
    """Return whether `second`, parsed from `clause`, is rolled against `first` and not compared with it."""
    check = second.setup.check
    if clause.marker == _ALTERNATIVE or not second.setup.get_roller_arguments():
        return False
    if clause.marker == _AGAINST:
        return True
    comparatives = load_bundled_part("vocabulary", "opposed_rolls")["comparatives"]
    if any(token.text.lower() in comparatives for token in (*first.tokens, *second.tokens)):
        return False
    if not check.has_opposed_rolls or check.keywords.target in {
        *first.setup.arguments,
        *second.setup.arguments,
    }:
        return False
    first_words, second_words = _collect_unquoted_labels(first), _collect_unquoted_labels(second)
    # In `+5 vs +8 stealth` the only label applies to both choices.
    has_own_label = first_words or min(second.value_indexes.values(), default=0) > 0
    return bool(second_words and has_own_label) and first_words.isdisjoint(second_words)


def _collect_unquoted_labels(side: ParsedSide) -> set[str]:
    """Return the words of the label of `side`, except those in quotes, which never affect the query."""
    label_words = side.setup.label.split()
    return {normalize_name(token.text) for token in side.tokens if token.text in label_words}


def _refuse_uncovered_labels(tokens: Tokens, setup: CheckSetup, catalog: Catalog) -> None:
    """Raise `Refusal` if `tokens` name a skill, a creature or a rule for which `setup` has no number."""
    check, label_words = setup.check, setup.label.split()
    has_bonus = all(
        parameter.shared or parameter.is_switch for parameter in check.parameters.values()
    ) or any(
        not check.parameters[name].adds or has_flat_number(str(value))
        for name, value in setup.get_roller_arguments().items()
    )
    indexes = [index for index, token in enumerate(tokens) if token.text in label_words]
    if entities := [entity for index in indexes if (entity := tokens[index].entity)]:
        has_rule = any(entity.kind in RULE_KINDS for entity in entities)
        numbers = ExplicitNumbers(has_bonus, is_d20_roll=has_rule and rolls_d20(check, catalog))
        refuse_named_labels(tokens, indexes, numbers, catalog, check.labels)
    # The labels of a bundled game are skills and actions. One of them may be a stop word, as `will` is.
    if setup.arguments and not has_bonus and check.entry.origin == BUNDLED:
        stop_words = build_check_vocabulary(check.keywords).stop_words
        for token in tokens:
            word = normalize_name(token.text)
            if word in check.labels and (token.text in label_words or word in stop_words):
                raise _build_missing_value_error(token.text, check)


def _refuse_label_without_values(side: ParsedSide, is_choice: bool) -> None:
    """Raise `Refusal` for words in place of values, as in `genesys ggy 2 purple` and `+5 vs perception`."""
    check, arguments, label = side.setup
    lacks_values = (side.unknown_words and not side.setup.get_roller_arguments()) or (
        is_choice and not arguments
    )
    if label and lacks_values and check.parameters:
        raise _build_missing_value_error(label, check)


def _build_missing_value_error(label: str, check: Check) -> Refusal:
    example = format_inline_code(f"{check.quoted_name} {check.example}")
    return Refusal(
        f"{format_inline_code(label)} gives {check.title} no value. Give one, as in {example}.", label
    )


def _convert_to_task(previous: ParsedSide, side: ParsedSide) -> list[tuple[str, Span]] | None:
    """Return the fragments of `side` as more arguments of `previous`, as in `+5 vs dc 15`.

    Return None if `side` is a separate choice.
    """
    arguments, parameters = side.setup.arguments, side.setup.check.parameters
    if not arguments.keys().isdisjoint(name for name in previous.setup.arguments if parameters[name].shared):
        return None
    is_after_task = previous.value_indexes and all(
        parameters[name].shared for name in previous.setup.arguments
    )
    if is_after_task and side.setup.get_roller_arguments():
        return to_fragments(side.tokens)
    if not side.value_indexes:
        return None
    first_name = min(side.value_indexes, key=side.value_indexes.__getitem__)
    if parameters[first_name].shared and all(
        _is_added_term(side, name) for name in arguments.keys() & previous.setup.get_roller_arguments().keys()
    ):
        return to_fragments(side.tokens)
    previous_token = (
        previous.tokens[previous.value_indexes[first_name]] if first_name in previous.value_indexes else None
    )
    has_different_form = previous_token is not None and (
        previous_token.is_signed or previous_token.kind is TokenKind.DICE
    )
    is_incomplete = any(
        parameters[name].default is None
        for name in previous.setup.get_roller_arguments().keys() - {first_name}
    )
    is_target_number = (has_different_form or is_incomplete) and side.is_positional_number(first_name)
    is_opponent = side.value_indexes[first_name] == 0 and any(
        parameter.opposes for parameter in parameters.values()
    )
    if not (_can_be_target(previous, side) and (is_target_number or is_opponent)):
        return None
    index = side.value_indexes[first_name]
    value_tokens = [side.tokens[index]._replace(gap=""), *side.tokens[index + 1 :]]
    option_name = (f" {side.setup.check.keywords.target}=", NO_SPAN)
    return [*to_fragments(side.tokens[:index]), option_name, *to_fragments(value_tokens)]


def _is_added_term(side: ParsedSide, name: str) -> bool:
    """Return whether the value of `name` only adds to the roll, as `+1d4` does in `+5 vs dc 15 +1d4`."""
    index = side.value_indexes.get(name)
    if index is None or not side.setup.check.parameters[name].adds:
        return False
    return side.tokens[index].is_signed and get_text_at(side.tokens, index - 1) != "="


def _can_be_target(previous: ParsedSide, side: ParsedSide) -> bool:
    target = side.setup.check.keywords.target
    return (
        bool(target)
        and len(side.value_indexes) == 1
        and target not in {*previous.setup.arguments, *side.setup.arguments}
    )


def _list_target_ambiguities(first: ParsedSide, second: ParsedSide, clause: _Clause) -> list[TextEdit]:
    """Return the alternative parse of `7 vs 3` or `d20+5 vs d20+3` in which `second` is the target."""
    if len(clause.tokens) > 1 or not _can_be_target(first, second):
        return []
    check, token = second.setup.check, clause.tokens[0]
    target, bound_parameter = (
        check.parameters[check.keywords.target],
        check.parameters[next(iter(second.value_indexes))],
    )
    if (token.is_signed and target.low >= 0) or (token.kind is TokenKind.DICE and bound_parameter.low >= 0):
        return []
    replacement = f"{target.name}={token.text}"
    return [TextEdit(merge_spans([clause.separator_span, token.span]), replacement, f"Against {replacement}")]


def _merge_shared_arguments(first: CheckSetup, second: CheckSetup) -> list[CheckSetup]:
    """Return both setups with the shared arguments of either.

    If `second` has no roller arguments, it inherits those of `first`.
    """
    parameters = first.check.parameters
    shared = {
        name: value
        for name, value in {**first.arguments, **second.arguments}.items()
        if parameters[name].shared
    }
    return [
        first._replace(arguments={**shared, **first.arguments}),
        second._replace(
            arguments={
                **shared,
                **(second.get_roller_arguments() or first.get_roller_arguments()),
                **second.arguments,
            }
        ),
    ]
