"""Suggested lines: corrections of the input, each evaluated first to verify that it runs."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
lazy from difflib import SequenceMatcher

from oddsmith.config.entries import load_bundled_part
from oddsmith.engine.limits import EngineError
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.command import Alternative, Command, Topic
from oddsmith.queries.commands.registry import find_command
from oddsmith.queries.line_parser import LineParser
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, has_words, normalize_text, tokenize
from oddsmith.queries.parsing.vocabulary import load_vocabulary
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.errors import Refusal, format_excerpt
from oddsmith.queries.responses.result import Presentable, Summary, summarize_result
from oddsmith.queries.responses.spans import Span, TextEdit, are_adjacent, merge_spans
lazy from oddsmith.queries.commands.check.rolls import has_game_prefix

MAX_SUGGESTIONS = 3
# The part of the query's budget that evaluates all the suggestions of one reply.
SUGGESTION_BUDGET_STEPS = 600_000_000
# The worst-case cost of parsing a suggestion, in budget steps per character.
SUGGESTION_CHARACTER_COST = 30_000
# A line may contain several errors, and each attempt reveals only one.
_MAX_ATTEMPTS = 8
# Aligning two texts takes quadratic time.
_MAX_ALIGNED_LENGTH = 2_000

# Parses and computes a line. Returns None for a line that parses but must not be computed.
LineEvaluator = Callable[[str], Presentable | None]


def apply_edit(edit: TextEdit, line: str) -> str | None:
    """Return `line`, which starts with a command, with `edit` applied. None if `edit` is of another text."""
    name, _, text = " ".join(line.split()).partition(" ")
    source = " ".join(edit.span.source.split())
    if not source:
        return None
    # The source is the command's text, without its closing label.
    if text == source or text.startswith((f"{source} #", f"{source}#")):
        edited_text = edit.apply() + text.removeprefix(source)
    elif span := _align_span(edit.span, text):
        edited_text = edit._replace(span=span).apply()
    else:
        return None
    return " ".join(f"{name} {edited_text}".split())


def _align_span(span: Span, text: str) -> Span | None:
    """Map `span` to `text`, from which its source was derived, as one point of a sweep is."""
    if max(len(text), len(span.source)) > _MAX_ALIGNED_LENGTH:
        return None
    source_tokens, tokens = tokenize(span.source), tokenize(text)
    matcher = SequenceMatcher(None, [item.text for item in source_tokens], [item.text for item in tokens])
    aligned = {
        source_index + offset: tokens[index + offset].span
        for source_index, index, size in matcher.get_matching_blocks()
        for offset in range(size)
    }
    if not span.text and not span.start:
        # An insertion at the start precedes the first token, which may be the value of a range.
        start = aligned[0].start if 0 in aligned else 0
        return Span(text, start, start)
    indices = [index for index, token in enumerate(source_tokens) if span.contains(token.span)]
    if not indices or any(index not in aligned for index in indices):
        return None
    spans = [aligned[index] for index in indices]
    # An edit must not overwrite text, such as an option, that its source omits.
    return merge_spans(spans) if are_adjacent(spans) else None


def _build_suggestion(alternative: Alternative, line: str) -> Suggestion | None:
    if isinstance(alternative, Suggestion):
        return alternative
    edited_line = apply_edit(alternative, line)
    return Suggestion(edited_line, alternative.description) if edited_line else None


def build_corrected_queries(refusal: Refusal, line: str, evaluate_line: LineEvaluator) -> list[Suggestion]:
    """Return the suggestions of `refusal` that `evaluate_line` accepts, correcting further errors in turn."""
    pending = list(_iter_suggestions(refusal, line, ""))
    corrected_suggestions: dict[str, Suggestion] = {}
    for _ in range(_MAX_ATTEMPTS):
        if not pending or len(corrected_suggestions) == MAX_SUGGESTIONS:
            break
        suggestion = pending.pop(0)
        try:
            evaluate_line(suggestion.line)
        except Refusal as next_refusal:
            pending += _iter_suggestions(next_refusal, suggestion.line, suggestion.meaning)
        except EngineError, RecursionError:
            continue
        else:
            corrected_suggestions.setdefault(suggestion.line, suggestion)
    return list(corrected_suggestions.values())


def iter_alternative_answers(
    alternatives: Iterable[Alternative],
    line: str,
    primary_summary: Summary | None,
    evaluate_line: LineEvaluator,
) -> Iterator[Suggestion]:
    """Yield a suggestion, with its value, for each of `alternatives` that differs from `primary_summary`."""
    for alternative in list(dict.fromkeys(alternatives))[:MAX_SUGGESTIONS]:
        if (suggestion := _build_suggestion(alternative, line)) is None:
            continue
        try:
            result = evaluate_line(suggestion.line)
        except Refusal, EngineError, RecursionError:
            continue
        summary = summarize_result(result)
        if summary is None:
            yield suggestion
        elif primary_summary is None or not _are_summaries_close(summary, primary_summary):
            value_text = summary.measures[0].sentence_text
            is_same_subject = primary_summary is not None and summary.subject == primary_summary.subject
            subject = "it" if is_same_subject else summary.subject[0].lower() + summary.subject[1:]
            yield Suggestion(suggestion.line, suggestion.meaning, f"{subject} is {value_text}")


def _iter_suggestions(refusal: Refusal, line: str, description: str) -> Iterator[Suggestion]:
    yield from refusal.suggestions
    for alternative in refusal.edits:
        if suggestion := _build_suggestion(alternative, line):
            yield suggestion._replace(meaning=description or suggestion.meaning)


def _are_summaries_close(first: Summary, second: Summary) -> bool:
    values = [[measure.value or 0.0 for measure in summary.measures] for summary in (first, second)]
    return len(values[0]) == len(values[1]) and all(map(math.isclose, *values, strict=False))


# A longer line does not fit on a button.
MAX_INFERRED_TEXT_LENGTH = 120
_MAX_INFERRED_COMMANDS = 2


def _infer_commands_from_keywords(text: str, current_command: str) -> list[str]:
    """Return the commands whose keywords occur in `text`, in descending order of keyword count.

    The keywords of `current_command` are ignored.
    """
    keywords = load_bundled_part("vocabulary", "command_cues")
    words = {token.text.lower() for token in tokenize(text)}.difference(keywords.get(current_command, ()))
    counts = {name: len(words.intersection(command_keywords)) for name, command_keywords in keywords.items()}
    return sorted(filter(counts.get, counts), key=lambda name: -counts[name])


def _infer_commands_from_values(text: str, catalog: Catalog, *, has_command: bool) -> list[str]:
    """Return the commands that accept the kinds of value in `text`.

    If `has_command`, bare numbers and names are not enough evidence to suggest another command.
    """
    tokens = tokenize(text)
    kinds = {token.kind for token in tokens}
    if TokenKind.DICE in kinds:
        return ["odds", "roll"] if tokens[0].kind is TokenKind.DICE and not has_command else ["odds"]
    if TokenKind.PROBABILITY in kinds:
        return ["drop", "shot"] if "/" in text else ["shot", "drop"]
    return [] if has_command else list(_iter_commands_for_numbers_and_names(text, tokens, catalog))


def _iter_commands_for_numbers_and_names(text: str, tokens: Tokens, catalog: Catalog) -> Iterator[str]:
    if has_game_prefix(text, catalog):
        yield "check"
    elif bonus_count := sum(token.is_signed for token in tokens):
        yield from ("init", "odds") if bonus_count > 1 else ("odds",)
    elif any(token.kind is TokenKind.WORD for token in tokens):
        yield from ("monster", "odds")
    else:
        yield "shot"


def _has_only_known_words(command_name: str, text: str) -> bool:
    """Return whether the vocabulary or the options of command `command_name` hold every word of `text`."""
    vocabulary, command = load_vocabulary(command_name), find_command(command_name)
    options = [option.name for option in command.options] if command else []
    known_words = vocabulary.words.union(vocabulary.labels, vocabulary.option_aliases, options)
    return all(token.text.lower() in known_words for token in tokenize(text) if token.kind is TokenKind.WORD)


def _suggest_accepting_commands(
    names: Iterable[str], text: str, evaluate_line: LineEvaluator
) -> list[Suggestion]:
    """Return suggestions for the first commands in `names` that accept `text` unchanged."""
    suggestions: list[Suggestion] = []
    for command in filter(None, map(find_command, dict.fromkeys(names))):
        with suppress(Refusal, EngineError, RecursionError):
            evaluate_line(line := f"{command.name} {text}")
            suggestions.append(Suggestion(line, command.summary))
        if len(suggestions) == _MAX_INFERRED_COMMANDS:
            break
    return suggestions


def annotate_refusal(
    refusal: Refusal, line: str, parser: LineParser, evaluate_line: LineEvaluator
) -> Refusal:
    """Add to `refusal` an excerpt of `line` that marks the error, and suggestions or else an example."""
    if type(refusal) is not Refusal:
        return refusal
    name, _, text = " ".join(normalize_text(line).lstrip("!/").split()).partition(" ")
    command = find_command(name)
    line = f"{name} {text}".strip()
    corrected_suggestions = build_corrected_queries(refusal, line, evaluate_line)
    refusal.suggestions = _add_command_suggestions(
        corrected_suggestions, command, text if command else line, parser, evaluate_line
    )
    word = re.escape(refusal.word)
    if command and word and not refusal.pointer and refusal.word != text:
        match = re.search(rf"(?<![^\s,=:]){word}(?![^\s,=:])", text) or re.search(word, text)
        refusal.pointer = format_excerpt(text, *match.span()) if match else ""
    if command and not refusal.suggestions:
        refusal.example = refusal.example or parser.context.prefix + command.examples[0].line
    return refusal


def _add_command_suggestions(
    corrected_suggestions: list[Suggestion],
    command: Command | None,
    text: str,
    parser: LineParser,
    evaluate_line: LineEvaluator,
) -> list[Suggestion]:
    """Add suggestions that pass `text` to another command, inferred from its keywords or else its values."""
    is_odds_query = command is None or command.topic is not Topic.HOMEBREW
    if not is_odds_query or parser.context.attachment or not 0 < len(text) <= MAX_INFERRED_TEXT_LENGTH:
        return corrected_suggestions
    current_command = command.name if command else ""
    keyword_suggestions = _suggest_accepting_commands(
        _infer_commands_from_keywords(text, current_command), text, evaluate_line
    )
    if keyword_suggestions and command:
        # The line runs as it stands under another command, so only a spelling correction competes with it.
        corrected_suggestions = [suggestion for suggestion in corrected_suggestions if not suggestion.meaning]
    if keyword_suggestions or (command and corrected_suggestions):
        # A typo in the command name is more likely than a missing name.
        return (
            [*keyword_suggestions, *corrected_suggestions]
            if command
            else [*corrected_suggestions, *keyword_suggestions]
        )[:MAX_SUGGESTIONS]
    names = _infer_commands_from_values(text, parser.catalog, has_command=command is not None)
    if command:
        # Another command would treat an unknown word as a label, and so would answer a different query.
        names = [name for name in names if _has_only_known_words(name, text)]
        # `drop` and `shot` give the same words different meanings.
        if current_command in names and has_words(tokenize(text)):
            names = []
    return [
        *corrected_suggestions,
        *_suggest_accepting_commands(
            (name for name in names if name != current_command), text, evaluate_line
        ),
    ][:MAX_SUGGESTIONS]
