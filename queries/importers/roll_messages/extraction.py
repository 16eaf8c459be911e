"""Extraction of rolls from a chat message: a roll command, or a reply by Avrae, Dice Maiden or Oddsmith."""

import re
from collections.abc import Iterator

from oddsmith.queries.importers.roll_messages.avrae import iter_avrae_rolls
from oddsmith.queries.importers.roll_messages.dice_maiden import (
    RUBY_DIALECT,
    RUST_DIALECT,
    iter_dice_maiden_rolls,
    translate_request,
)
from oddsmith.queries.importers.roll_messages.expressions import QuotedRoll
from oddsmith.queries.responses.errors import Refusal

_MAX_MESSAGE_LENGTH = 6_000
_MAX_HEADLINE_LENGTH = 200
_TOTAL = r"-?[0-9]{1,15}"
_HAS_DICE = re.compile(r"(?<![a-z])d[0-9%f{]", re.IGNORECASE)
_ROLL_COMMAND = re.compile(r"\W{1,3}(?:r|roll|gmroll|gr) +(?:(dice|message): *)?(.+)", re.IGNORECASE)
_ODDSMITH_ROLL = re.compile(r"\*\*[^`\n]*`([^`\n…]+)`\)?: ([^\n]*)")
_ODDSMITH_PLAIN_ROLL = re.compile(
    rf"`?([^\s`(]+?)`?\)?: ({_TOTAL}), (?:in the (?:top|bottom)|right in the middle)"
)
_ODDSMITH_TOTAL = re.compile(r"-?[0-9]{1,3}(?:,[0-9]{3})*(?![0-9%])")
_ODDSMITH_CHECK = re.compile(r"That outcome comes .*\n-# ([^·\n]+)")
# The name of the option of Dice Maiden's slash command identifies its version.
_DIALECTS_BY_OPTION = {"dice": RUST_DIALECT, "message": RUBY_DIALECT}


def extract_rolls(message: str) -> list[QuotedRoll]:
    """Return the rolls in `message`, in order, or none if it is in no known format.

    Raise `Refusal` if the first roll cannot be translated. A later one that cannot is omitted.
    """
    message = message[:_MAX_MESSAGE_LENGTH].strip()
    for iter_rolls in (iter_dice_maiden_rolls, iter_avrae_rolls, _iter_oddsmith_rolls, _iter_command_rolls):
        if rolls := list(iter_rolls(message)):
            if isinstance(rolls[0], Refusal):
                raise rolls[0]
            return [roll for roll in rolls if isinstance(roll, QuotedRoll)]
    return []


def _iter_oddsmith_rolls(message: str) -> Iterator[QuotedRoll]:
    if check := _ODDSMITH_CHECK.search(message):
        yield QuotedRoll(check[1].replace("\\", "").strip(), is_check=True)
    elif roll := _ODDSMITH_ROLL.match(message):
        results = roll[2].partition(", in the")[0]
        if results[:1] not in "-0123456789" or "succeed" in results:
            yield QuotedRoll(roll[1])
            return
        for total in _ODDSMITH_TOTAL.findall(results) if "×" not in roll[0] else re.findall(_TOTAL, results):
            yield QuotedRoll(roll[1], int(total.replace(",", "")))
    elif (plain_match := _ODDSMITH_PLAIN_ROLL.search(message[:_MAX_HEADLINE_LENGTH])) and _HAS_DICE.search(
        plain_match[1]
    ):
        yield QuotedRoll(plain_match[1], int(plain_match[2]))


def _iter_command_rolls(message: str) -> Iterator[QuotedRoll]:
    if match := _ROLL_COMMAND.fullmatch(message):
        option, dice = match.groups()
        yield from (
            translate_request(dice, _DIALECTS_BY_OPTION[option.lower()]) if option else [QuotedRoll(dice)]
        )
