"""Refusing a monster count that is given for each character, as in `2 goblins per player`."""

import re
from contextlib import suppress

from oddsmith.queries.catalog.creatures.combatants import has_characters
from oddsmith.queries.catalog.creatures.creature_index import RATED_NAME
from oddsmith.queries.catalog.creatures.lineups import LineupResolver
from oddsmith.queries.command import Request
from oddsmith.queries.parsing.entities import EntityKind
from oddsmith.queries.parsing.tokenizer import (
    TokenKind,
    Tokens,
    get_kind_at,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import TextEdit

# Matches the words after a monster. A bare `each` must end its item, since `each at 30 hp` is an override.
_RELATIVE_PHRASE = re.compile(
    r"""(?:x\ ?(?P<count>[0-9]{1,4})\ )?
    (?: (?:per|(?:(?:for|on|to)\ )?(?:each|every))
        \ (?:player|pc|character|char|hero|adventurer|person|head|(?:party\ )?member|of\ us)s?\b
      | (?P<bare>each|apiece)(?=$|\ ?[,;]|\ (?:and|then|vs)\b|\ (?!hp|ac|to)\w+=))""",
    re.IGNORECASE | re.VERBOSE,
)
_MAX_PHRASE_TOKENS = 8


def refuse_relative_counts(request: Request) -> None:
    """Raise `Refusal` if `request` counts a monster for each character, and suggest the total count."""
    tokens = request.line_tokens
    for index, token in enumerate(tokens):
        if token.entity is None or token.entity.kind not in (EntityKind.MONSTER, EntityKind.GROUP):
            continue
        following = tokens[index + 1 : index + 1 + _MAX_PHRASE_TOKENS]
        match = _RELATIVE_PHRASE.match(join_tokens(following))
        # `3 monsters, cr 2 each` gives a rating for each monster.
        if match is None or (match["bare"] and RATED_NAME.fullmatch(token.text)):
            continue
        start, count = _find_leading_count(tokens, index)
        phrase = [part for part in following if part.start - following[0].start < match.end()]
        span = get_span([*tokens[start : index + 1], *phrase])
        refusal = Refusal(
            f"{format_inline_code(span.text)} depends on the size of the party. Give the total number.",
            span.text,
        )
        if total := count * int(match["count"] or 1) * _count_characters(request):
            refusal.add_edits(TextEdit(span, f"{total} {token.text}"))
        raise refusal


def _find_leading_count(tokens: Tokens, index: int) -> tuple[int, int]:
    """Return the start of the item whose name is at `index`, and its count."""
    start = index - 1 - (get_kind_at(tokens, index - 1) is TokenKind.TIMES)
    text = get_text_at(tokens, start)
    if text.isdecimal() and not is_joined(tokens, start):
        return start, int(text[:4])
    return (start if text in ("a", "an") else index), 1


def _count_characters(request: Request) -> int:
    """Return the number of characters before the `vs` of `request`, or 0 if that side is invalid."""
    with suppress(Refusal):
        members = LineupResolver(request.catalog, "level").parse_members(request.sides[0])
        return sum(member.item.copies for member in members if has_characters([member]))
    return 0
