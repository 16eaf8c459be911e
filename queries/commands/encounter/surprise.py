"""Parsing of `surprised` and `ambushing` in the two sides of a fight."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.queries.catalog.creatures.creature_index import iter_singulars
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, get_kind_at, get_text_at
from oddsmith.queries.responses.errors import Refusal

SURPRISED, AMBUSHING = "surprised", "ambushing"
# The values of `surprised=`, in side order.
ROLES = ("party", "monsters")


class Surprise(NamedTuple):
    """The surprised side, as the input specifies it."""

    # The side's index in the input, or one of ROLES. None if no side is surprised.
    target: int | str | None = None
    # The keyword, if it ends the line and so could refer to either side.
    ambiguous_text: str = ""

    def resolve_side(self, is_reversed: bool) -> int | None:
        """Return the surprised side: 0 for the party, 1 for its foes, or None.

        `is_reversed` is true if the foes come first in the input.
        """
        if isinstance(self.target, str):
            return ROLES.index(self.target)
        return None if self.target is None else int(bool(self.target) != is_reversed)


def extract_surprise(first: Tokens, second: Tokens) -> tuple[list[Tokens], Surprise]:
    """Remove `surprised` or `ambushing` from `first` and `second`, and return both sides and the `Surprise`.

    The keyword applies to the side that it names, or else to the side that contains it.
    """
    sides = [first, second]
    matches = [
        (side_index, index)
        for side_index, side in enumerate(sides)
        for index, token in enumerate(side)
        if token.kind is TokenKind.WORD and token.text.lower() in (SURPRISED, AMBUSHING)
    ]
    if not matches:
        return sides, Surprise()
    if len(matches) > 1:
        raise Refusal("Say once who is surprised: `surprised=party` or `surprised=monsters`.", SURPRISED)
    side_index, start = matches[0]
    side, end = sides[side_index], start + 1
    word = get_text_at(side, start)
    if get_text_at(side, end) == "=":
        if word != SURPRISED or get_text_at(side, end + 1) not in ROLES:
            raise Refusal("Write `surprised=party` or `surprised=monsters`.", word)
        surprise, end = Surprise(get_text_at(side, end + 1)), end + 2
    elif (named_side := _find_referenced_side(sides, side_index, start - 1)) is not None:
        surprise, start = Surprise(named_side if word == SURPRISED else 1 - named_side), start - 1
    elif side_index and end == len(side) and word == SURPRISED:
        follows_comma = get_kind_at(side, start - 1) is TokenKind.COMMA
        surprise = Surprise(ROLES[0] if follows_comma else side_index, word)
    elif not side_index and not start and word == AMBUSHING:
        # A leading keyword, as in `ambush: 4x3 vs 6 goblins`, means that the party is ambushed.
        surprise = Surprise(ROLES[0])
    else:
        surprise = Surprise(side_index if word == SURPRISED else 1 - side_index)
    sides[side_index] = [*side[:start], *side[end:]]
    return sides, surprise


def _find_referenced_side(sides: Sequence[Tokens], side_index: int, index: int) -> int | None:
    """Return the index of the side whose name is repeated at token `index`, or None.

    An example is the second `ogres` in `2 ogres, the ogres are surprised`.
    """
    side = sides[side_index]
    is_counted = get_kind_at(side, index - 1) in (TokenKind.NUMBER, TokenKind.TIMES)
    if get_kind_at(side, index) is not TokenKind.NAME or is_counted:
        return None
    for earlier_index, earlier_tokens in reversed(list(enumerate([*sides[:side_index], side[:index]]))):
        if any(_get_name_forms(token) & _get_name_forms(side[index]) for token in earlier_tokens):
            return earlier_index
    is_aside = side_index and get_kind_at(side, index - 1) is TokenKind.COMMA
    return 0 if is_aside and get_text_at(side, index) == ROLES[0] else None


def _get_name_forms(token: Token) -> set[str]:
    return {token.text.lower(), *iter_singulars(token.text)}
