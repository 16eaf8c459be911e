"""The definition of `fair`, and parsing of a request into a query about shots or rolls."""

import re
from collections import Counter
from collections.abc import Sequence

from oddsmith.engine.fairness.loaded_die import MAX_FACES, MAX_ROLLS
from oddsmith.engine.probability.arrays import Ints
from oddsmith.queries.catalog.name_index import NameScope
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.fair.log_options import (
    ANYWAY,
    LOG_OPTIONS,
    SORTED,
    build_log_hints,
    build_suggestions,
    extract_log_text,
    mark_data_tokens,
    parse_pasted_sheet,
    score_data_row,
    strip_log_rows,
)
from oddsmith.queries.commands.fair.roll_parser import (
    create_die_finder,
    parse_face_counts,
    parse_tested_die,
    split_die_and_rolls,
)
from oddsmith.queries.commands.fair.roll_verdicts import FaceCountsQuery, RollsQuery
from oddsmith.queries.commands.fair.shot_parser import has_leading_tally, parse_single_shots, parse_tallies
from oddsmith.queries.commands.fair.shot_verdicts import ShotsQuery
from oddsmith.queries.commands.shared.shot_options import build_operand_query
from oddsmith.queries.importers.roll_logs.faces import (
    COMMON_SIDES,
    TestedDie,
    check_die_size,
    count_faces,
    has_percent_label,
    validate_face_counts,
)
from oddsmith.queries.importers.roll_logs.hints import AmbiguousLogError
from oddsmith.queries.importers.roll_logs.roll_log import CountedDie, RollLog, parse_roll_log
from oddsmith.queries.importers.roll_logs.roll_shapes import is_roll_row
from oddsmith.queries.importers.roll_logs.sheets import Sheet, parse_text_sheet
from oddsmith.queries.importers.roll_logs.shot_log import parse_count_cell, parse_shot_log
from oddsmith.queries.importers.roll_logs.tens_die import detect_tens_die
from oddsmith.queries.importers.roll_logs.workbook import load_file_sheets
from oddsmith.queries.parsing.argument_types import Integer, ListOf, Probability
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.probabilities import is_integer_up_to
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, join_tokens, tokenize, unquote
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code


class _CountList(ListOf[int]):
    """A count for each face. Spaces also separate them, since the query has no other bare numbers."""

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the token index after the counts that begin at `start`, at most `stop`."""
        end = super().find_value_end(tokens, start, stop)
        while end < stop and tokens[end].text.isdigit():
            end = super().find_value_end(tokens, end, stop)
        return end


COUNTS = Option(
    "counts", _CountList(Integer(0, MAX_ROLLS), MAX_FACES), "How often each face came up, lowest first", ()
)
PRIOR = Option(
    "prior", Probability(), "For shots: your belief, before the data, that there is no bias (50)", 0.5
)


# A pasted table whose first cell is a die, as in `d6,4`.
_STARTS_WITH_A_ROW = re.compile(r"[\s`]*[0-9]*[dD][0-9]+[,;\t].*\n[0-9]*[dD]?[0-9]+[,;\t]")
_WORD_OR_COMMENT = re.compile(r"[^\W\d]|#")
_NO_COLUMNS_MESSAGE = (
    "I can't find the shots. Each row needs a chance (85, 85% or 0.85) and a result (hit or miss, yes or no, "
    "1 or 0), best under the headings `chance` and `result`."
)


def _parse_query(request: Request) -> ShotsQuery | RollsQuery | FaceCountsQuery:
    """Parse the shots or rolls to test from the text of `request` or from its attachment."""
    if not 0 < request[PRIOR] < 1:
        raise Refusal("No data can move a `prior` of 0 or 100%. Give one in between.", PRIOR.name)
    die, rolls = split_die_and_rolls(request.tokens, request.catalog)
    attachment = request.context.attachment
    try:
        if (die or COUNTS in request) and not _STARTS_WITH_A_ROW.match(request.raw_text):
            return _parse_rolls(request, die or f"d{len(request[COUNTS])}", rolls)
        if attachment and rolls:
            raise Refusal("Give the shots in the message or in the file, not in both.", rolls[0])
        if attachment:
            return _parse_log(request, load_file_sheets(attachment, score_data_row))
        if not request.tokens:
            raise Refusal("Give some shots or rolls to test, or attach a log.")
        return _parse_inline_shots(request)
    except AmbiguousLogError as error:
        raise Refusal(error.message).add_suggestions(
            *build_suggestions(request, die, error.choices)
        ) from None


def _parse_inline_shots(request: Request) -> ShotsQuery | RollsQuery:
    tokens = request.tokens
    if not has_leading_tally(tokens) and (
        sheet := parse_pasted_sheet(request.raw_text, COMMAND.options) or parse_single_shots(tokens)
    ):
        return _parse_log(request, [sheet])
    if all(token.text.isdigit() or token.kind is TokenKind.COMMA for token in tokens):
        raise _build_missing_die_error(request)
    ends_with_probability = tokens[-1].kind is tokens[0].kind and "/" not in tokens[-1].text
    if ends_with_probability and parse_single_shots(tokens[:-1]):
        first, last = tokens[0].text, tokens[-1].text
        query = build_operand_query(request, f"{first}% {join_tokens(tokens[1:])}")
        raise Refusal(
            f"The last shot, {format_inline_code(last)}, has a chance but no result.", last
        ).add_edits(query.to_suggestion(f"As counts of shots at {first}%"))
    if SORTED in request:
        raise Refusal(
            "`sorted` is for a log. Totals have no order, so streaks are not tested anyway.", SORTED.name
        )
    return ShotsQuery(parse_tallies(request), False, request[PRIOR], is_inline=True)


def _build_missing_die_error(request: Request) -> Refusal:
    refusal = Refusal("If those are a die's rolls, name the die first, as in `fair d20 3 17 8`.")
    rolls = [token.text for token in request.tokens if token.text.isdigit()]
    candidate_sizes = [
        sides for sides in COMMON_SIDES if all(is_integer_up_to(roll, sides) for roll in rolls)
    ]
    for sides in candidate_sizes[:1]:
        query = build_operand_query(request, f"d{sides} {request.text}")
        refusal.add_edits(query.to_suggestion(f"Rolls of a d{sides}"))
    if len(rolls) in COMMON_SIDES:
        query = build_operand_query(request, "").set_option(COUNTS.name, ",".join(rolls))
        refusal.add_edits(query.to_suggestion(f"A count for each face of a d{len(rolls)}"))
    return refusal


def _parse_log(request: Request, sheets: Sequence[Sheet]) -> ShotsQuery | RollsQuery:
    """Parse `sheets` when no die was requested: as shots, or else as the rolls of each die they name."""
    log = parse_shot_log(sheets, build_log_hints(request))
    if log is None:
        return _parse_roll_sheets(request, sheets, None)
    if build_log_hints(request).group_by:
        raise Refusal("`by` is for a die's rolls. Shots get one verdict.", "by")
    is_ordered = not request[SORTED] and bool(log.shots.max() == 1)
    return ShotsQuery(log, is_ordered, request[PRIOR], build_suggestions(request, "", log.choices))


def _parse_roll_sheets(request: Request, sheets: Sequence[Sheet], die: TestedDie | None) -> RollsQuery:
    log = parse_roll_log(
        sheets, die, create_die_finder(request.catalog, request.budget), build_log_hints(request)
    )
    if log is None:
        raise Refusal(_NO_COLUMNS_MESSAGE)
    return _build_rolls_query(request, log, die.name if die else "")


def _reject_shot_options(request: Request) -> None:
    for option in (PRIOR, SORTED):
        if option in request:
            raise Refusal(
                f"{format_inline_code(option.name)} is for shots. A die is tested only on its faces.",
                option.name,
            )


def _build_rolls_query(request: Request, log: RollLog, requested_die_name: str) -> RollsQuery:
    _reject_shot_options(request)
    for name, die, counts in log.dice:
        if not counts.any():
            raise Refusal(
                f"I found no rolls of {format_inline_code(die.name)}. "
                f"List them after it, give `counts=`, or attach them."
            )
        if not request[ANYWAY] and COUNTS not in request:
            check_die_size(name, die, counts, is_only_die=len(log.dice) == 1 and bool(requested_die_name))
    return RollsQuery(log, build_suggestions(request, requested_die_name, log.choices))


def _parse_rolls(request: Request, die_name: str, rolls: list[str]) -> RollsQuery | FaceCountsQuery:
    attachment = request.context.attachment
    die = parse_tested_die(unquote(die_name), request.catalog, request.budget)
    if bool(rolls) + (COUNTS in request) + bool(attachment) > 1:
        raise Refusal("Give the rolls one way only: after the die, as `counts=`, or in a file.", *rolls[:1])
    if attachment:
        return _parse_roll_sheets(
            request, load_file_sheets(attachment, lambda cells: is_roll_row(cells, die)), die
        )
    log_text = (
        extract_log_text(request.raw_text, COMMAND.options).removeprefix(die_name).strip()
        if "\n" in request.text
        else ""
    )
    if (
        "\n" in log_text
        and "=" not in log_text
        and _WORD_OR_COMMENT.search(log_text)
        and die.faces[-1].isdigit()
    ):
        return _parse_roll_sheets(
            request, [parse_text_sheet(log_text, lambda cells: is_roll_row(cells, die))], die
        )
    if strip_log_rows(request.raw_text) != request.raw_text:
        rolls = split_die_and_rolls(
            tokenize(extract_log_text(request.raw_text, COMMAND.options)), request.catalog
        )[1]
    if face_counts_query := parse_face_counts(die, rolls):
        _reject_shot_options(request)
        return face_counts_query
    if not request[ANYWAY]:
        die = _resolve_inline_die(die, rolls, request[COUNTS])
    counts = (
        validate_face_counts(die, request[COUNTS])
        if COUNTS in request
        else _count_inline_rolls(request, die, rolls)
    )
    log = RollLog([CountedDie(die.name, die, counts)])
    return _build_rolls_query(request, log, die.name)._replace(is_inline=True)


def _resolve_inline_die(die: TestedDie, rolls: list[str], face_counts: Sequence[int]) -> TestedDie:
    """Return the tens die if the inline `rolls` or `face_counts` are those of one, or else `die`."""
    counts: Counter[str] = Counter()
    for word, repeat_count in Counter(rolls).items():
        text, _, count = word.partition("=")
        counts[die.parse_face(text) or text] += repeat_count * (parse_count_cell(count or "1") or 0)
    is_percentile = has_percent_label(die.name)
    if is_percentile and len(face_counts) == 10:
        counts.update({str(10 * digit): count for digit, count in enumerate(face_counts)})
    return detect_tens_die(die, counts, has_percent_label=is_percentile) or die


def _count_inline_rolls(request: Request, die: TestedDie, rolls: list[str]) -> Ints:
    try:
        return count_faces(die, map(unquote, rolls))
    except Refusal as refusal:
        if len(rolls) == len(die.faces) and all(map(str.isdigit, rolls)):
            query = build_operand_query(request, die.name).set_option(COUNTS.name, ",".join(rolls))
            refusal.add_edits(query.to_suggestion("As a count for each face"))
        raise


COMMAND = Command(
    name="fair",
    topic=Topic.LUCK,
    aliases=("rigged",),
    summary="Are the dice rigged? Tests shots, a log of them, or a die's rolls",
    usage="CHANCE=HITS/SHOTS… | LOG | DIE ROLL…",
    parse=_parse_query,
    options=(COUNTS, PRIOR, *LOG_OPTIONS),
    examples=(
        Example("fair 90% hit 6 out of 10", "was that just bad luck?"),
        Example("fair 85=25/25 65=20/41", "hits out of shots, at each shown chance"),
        Example("fair 85 hit 65 miss 72 hit 90 miss", "shot by shot"),
        Example("fair d20 3 17 20 8 1 20 14", "a die's rolls"),
        Example("fair d20 three nat 1s in 10 rolls", "how odd one face's count is"),
        Example("fair d6 counts=18,22,15,19,17,39", "how often each face came up"),
    ),
    details=(
        "Or paste or attach a log (CSV, TSV, xlsx) with columns `chance` and `result`, or `roll` for a die.",
    ),
    takes_file=True,
    extract_query_text=strip_log_rows,
    # A whole log may be typed on one line, with a word for each shot.
    max_word_count=50_000,
    names=NameScope(rewrite_tokens=mark_data_tokens),
    list_completions=lambda catalog: catalog.list_names("dice"),
)
