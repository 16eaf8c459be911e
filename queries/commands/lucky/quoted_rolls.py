"""Parsing of a dice bot's message that is pasted after `odds` or `lucky`, or replied to."""

import re

from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.command import Command, Request
from oddsmith.queries.importers.roll_messages.expressions import build_refusal
from oddsmith.queries.importers.roll_messages.extraction import extract_rolls
from oddsmith.queries.line_parser import LineParser
from oddsmith.queries.parsing.tokenizer import TokenKind, normalize_text, tokenize
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import truncate_text
from oddsmith.queries.responses.result import Query
lazy from oddsmith.queries.commands.check.command import COMMAND as CHECK_COMMAND
lazy from oddsmith.queries.commands.lucky.query import LuckQuery

# Every roll message with a total matches this, and few typed lines do.
_ROLL_MESSAGE_MARKER = re.compile(r"`|\*\*| \(|in the |Request: |Private Roll |(?:\.\.\.|…) = ")


def select_pasted_roll_variant(command: Command, text: str) -> Command | None:
    """Return the variant of `command` that evaluates the roll message in `text`, or None if it is not one."""
    if not _ROLL_MESSAGE_MARKER.search(text):
        return None
    rolls = [roll for roll in dict.fromkeys(extract_rolls(text)) if roll.total is not None or roll.is_check]
    if not rolls:
        return None

    def parse_query(request: Request) -> Query:
        """Return the query for the first roll, and add the other rolls to `request` as alternatives."""
        for other_roll in rolls[1:]:
            description = (
                other_roll.query_text if other_roll.is_check else f"For its roll of {other_roll.total}"
            )
            request.add_alternative(Suggestion(other_roll.query_text, description))
        if rolls[0].is_check:
            parser = LineParser(request.context, request.catalog, request.budget)
            return parser.parse(CHECK_COMMAND, rolls[0].dice).query
        return LuckQuery(DiceScope(request.catalog).parse(rolls[0].dice), rolls[0].total or 0)

    return command._replace(parse=parse_query, is_verbatim=True)


_MAX_SUGGESTED_ROLLS = 3
_MAX_SENTENCE_LENGTH = 120
# A list of faces, or notation that differs between bots: `/`, `*`, `d%`, or any modifier but `kh` and `kl`.
_DIALECT_SPECIFIC = re.compile(
    r"[\[/*]|d%|d[0-9]+(?:(?!k[hl]|s\b)[a-z!<>]| +(?!k[hl]|dc)[a-z]{1,3}[0-9])", re.IGNORECASE
)


def build_lines_for_message(message: str) -> tuple[str, list[Suggestion]]:
    """Return the command line for the first roll in `message`, and suggestions for the next few rolls."""
    rolls = list(dict.fromkeys(extract_rolls(message)))
    if rolls:
        other_rolls = rolls[1 : _MAX_SUGGESTED_ROLLS + 1]
        return rolls[0].query_text, [
            Suggestion(roll.query_text, f"{truncate_text(roll.dice, 30)}: {roll.total}")
            for roll in other_rolls
        ]
    text = " ".join(normalize_text(message).replace("**", "").split())
    if len(text) <= _MAX_SENTENCE_LENGTH and any(token.kind is TokenKind.DICE for token in tokenize(text)):
        if _DIALECT_SPECIFIC.search(text):
            raise build_refusal("I don't know which bot's notation it is in")
        return f"lucky {text}", []
    if not text:
        raise Refusal("I can't see that message's text. Press and hold it, and choose Apps, then Odds.")
    raise Refusal("I see no roll in that message. You can type one: `lucky d20+5 rolled 19`.")
