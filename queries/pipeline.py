"""The pipeline from a line of text to an `Answer`: parse, compute, present."""

import re
from dataclasses import replace
from functools import partial

from oddsmith.engine.limits import Budget, EngineError
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.command import Command, build_unknown_command_error
from oddsmith.queries.commands.registry import find_command, list_commands
from oddsmith.queries.line_parser import LineParser, ParsedLine, ParseTrace
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal, convert_engine_error
from oddsmith.queries.responses.formatting import format_inline_code, join_footer
from oddsmith.queries.responses.result import Presentable, summarize_result
from oddsmith.queries.suggestions import (
    SUGGESTION_BUDGET_STEPS,
    SUGGESTION_CHARACTER_COST,
    annotate_refusal,
    iter_alternative_answers,
)

MAX_LINE_LENGTH = 100_000
_DEFAULT_CONTEXT = Context()
_COMMAND_AND_TEXT = re.compile(r"[\s`\ufeff]*[!/！]?\s*([^\s`]*)(.*)", re.DOTALL)


def ask(line: str | BoundQuery, context: Context = _DEFAULT_CONTEXT) -> Answer:
    """Return the answer to `line`, such as `dmg target=33`, in `context`, or raise `Refusal`."""
    # The text of a bound query selects the command's variant, and is what a refusal quotes.
    query, line = (line, line.format()) if isinstance(line, BoundQuery) else (None, line)
    parser = _create_parser(line, context)
    try:
        return parser.catalog.add_outage_note(_answer_line(line, query, parser))
    except (EngineError, RecursionError) as error:
        raise convert_engine_error(error) from None
    except Refusal as refusal:
        raise annotate_refusal(
            parser.catalog.add_outage_cause(refusal), line, parser, _create_line_evaluator(parser)
        ) from None


def parse_query(
    line: str, context: Context = _DEFAULT_CONTEXT, trace: ParseTrace | None = None
) -> BoundQuery:
    """Parse `line` in `context` without computing it, or raise `Refusal`. `trace` records the stages."""
    parser = _create_parser(line, context)
    try:
        return parser.parse(*_split_command(line, parser), trace).build_query()
    except (EngineError, RecursionError) as error:
        raise convert_engine_error(error) from None


def _create_parser(line: str, context: Context) -> LineParser:
    if len(line) > MAX_LINE_LENGTH:
        raise Refusal(f"That line is too long: the limit is {MAX_LINE_LENGTH:,} characters.")
    return LineParser(context, open_catalog(context), Budget(parent=context.parent_budget))


def _split_command(line: str, parser: LineParser) -> tuple[Command, str]:
    match, context = _COMMAND_AND_TEXT.fullmatch(line), parser.context
    assert match is not None
    command, text = find_command(match[1] or "help"), match[2].strip()
    if command is None:
        raise build_unknown_command_error(
            match[1],
            list_commands(),
            context.prefix,
            lambda name: " ".join([name, *normalize_text(text).split()]),
        )
    if command.select_variant:
        command = command.select_variant(text, parser.catalog) or command
    if context.attachment and not command.takes_file:
        raise Refusal(f"{format_inline_code(command.name)} reads no file. Ask again without the attachment.")
    if command.needs_text and not text.strip("` ") and not context.attachment:
        return _split_command(f"help {command.name}", parser)
    return command, text


def _answer_line(line: str, query: BoundQuery | None, parser: LineParser) -> Answer:
    command, text = _split_command(line, parser)
    parsed_line = parser.parse(command, query if query and query.command == command.name else text)
    result = parsed_line.query.compute(parser.budget)
    answer = result.present()
    if parsed_line.alternatives:
        source_line = f"{command.name} {normalize_text(text)}"
        alternative_suggestions = iter_alternative_answers(
            parsed_line.alternatives, source_line, summarize_result(result), _create_line_evaluator(parser)
        )
        answer = replace(answer, suggestions=(*alternative_suggestions, *answer.suggestions))
    return _apply_display_options(answer, parsed_line)


def _apply_display_options(answer: Answer, parsed_line: ParsedLine) -> Answer:
    """Return `answer` with the label and the `chart` option of `parsed_line` applied."""
    if parsed_line.label:
        answer = replace(answer, reading=join_footer(answer.reading, format_inline_code(parsed_line.label)))
    if parsed_line.show_chart is None:
        return answer
    if answer.chart is None and parsed_line.show_chart:
        return replace(answer, notes=(*answer.notes, "This answer has no chart."))
    return replace(answer, show_chart=parsed_line.show_chart)


def _create_line_evaluator(parser: LineParser) -> partial[Presentable | None]:
    return partial(
        _evaluate_line, parser._replace(budget=parser.budget.create_child(SUGGESTION_BUDGET_STEPS))
    )


def _evaluate_line(parser: LineParser, line: str) -> Presentable | None:
    parser.budget.spend(SUGGESTION_CHARACTER_COST * len(line))
    command, text = _split_command(line, parser)
    query = parser.parse(command, text).query
    return None if command.writes_storage else query.compute(parser.budget)
