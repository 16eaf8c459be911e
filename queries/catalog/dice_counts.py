"""Detection of a bonus that the dice notation would parse as a count of saved dice, as in `d8+4 sneaky`.

It applies to typed lines only. In a stored definition the number is always a count.
"""

import re

from oddsmith.engine.dice.nodes import Named
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.parsing.entities import EntityKind
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, join_tokens, locate_edit, select_tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span, TextEdit

_SIGNED_COUNT = re.compile(r"[+-]\s*(?P<count>[0-9]{1,15})\s+(?P<name>[^\W\d]\w*+)(?!=)")
# The last operand of a text, and the flat bonuses after it.
_LAST_OPERAND = re.compile(
    r"(?:(?P<dice>(?<![^\W\d])d[0-9%fx][\w!<>=]*|[)\]}][\w!<>=]*)|\b(?P<name>[^\W\d]\w*))"
    r"(?P<bonuses>(?:\s*[+-]\s*[0-9]+)*\s*)$",
    re.IGNORECASE,
)
_TRAILING_NUMBER = re.compile(r"[0-9]\s+$")
# A number that is neither a bonus nor an option's value, as the 7 of `+7` and the 15 of `ac 15` are.
_TRAILING_COUNT = re.compile(r"(?:^|[(,=\"]\s*|\w[+-])[0-9]+\s+$")
_MAX_OPERAND_LENGTH = 80


def check_bonus_as_count(tokens: Tokens, catalog: Catalog) -> list[TextEdit]:
    """Check `tokens` for a roll, a signed number and then a numeric die that is saved in `catalog`.

    A number that is joined to its sign raises `Refusal`. One that stands apart, as in `2d6 + 2 wild`, is a
    count, and the result has the edit that makes it a bonus.
    """
    alternatives: list[TextEdit] = []
    tokens = [token for token in tokens if not token.text.startswith("#")]
    text = join_tokens(tokens)
    for match in _SIGNED_COUNT.finditer(text):
        count, name = match["count"], match["name"]
        if not (catalog.is_saved(name) and _ends_with_roll(text[: match.start()], catalog)):
            continue
        last = select_tokens(tokens, *match.span("name"))[-1]
        is_other_name = last.entity is not None and last.entity.kind is not EntityKind.DIE
        if is_other_name or last.kind is TokenKind.LABEL:
            continue
        if not isinstance(DiceScope(catalog).find_die(name), Named):
            continue
        span = Span(text, match.start("count"), match.end())
        as_bonus = locate_edit(TextEdit(span, f"{count}+{name}", f"With {count} as a bonus"), tokens)
        if match[0][1].isspace():
            alternatives += filter(None, [as_bonus])
            continue
        as_count = locate_edit(TextEdit(span, f"{count}d{{{name}}}", "As a number of dice"), tokens)
        raise Refusal(
            f"{format_inline_code(count)} could be a bonus or a number of {format_inline_code(name)} dice. "
            f"To add {format_inline_code(name)}, put `+` before it.",
            name,
        ).add_edits(*filter(None, (as_bonus, as_count)))
    return alternatives


def _ends_with_roll(text: str, catalog: Catalog) -> bool:
    """Return whether `text` ends with dice, a weapon, or a die's name that has no count, unlike `3 red`."""
    text = text[-_MAX_OPERAND_LENGTH:]
    operand = _LAST_OPERAND.search(text)
    if operand is None or operand["dice"]:
        return operand is not None
    is_spaced = text[-1].isspace()
    if not catalog.find("dice", operand["name"]):
        # In `rapier +7`, the number is the attack bonus.
        return not is_spaced and catalog.find("weapons", operand["name"]) is not None
    count_pattern = _TRAILING_NUMBER if is_spaced else _TRAILING_COUNT
    return bool(operand["bonuses"].strip()) or not count_pattern.search(text[: operand.start()])
