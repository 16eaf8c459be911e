"""The keywords of the dice notation, which the vocabulary must not rewrite."""

import re

from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.name_index import NameScope
from oddsmith.queries.parsing.entities import EntityKind
from oddsmith.queries.parsing.notation.parser import has_leading_bindings
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, get_text_at, join_tokens

NOTATION_WORDS = frozenset(
    ["if", "then", "else", "given", "match", "sets", "run", "unique", "cancel", "beats", "from", "slay"]
)
_TRAILING_BONUS = re.compile(r"[+-] ?[0-9]+$")
_SINGLE_DICE = re.compile(r"1?d[0-9]+ beats 1?d[0-9]+", re.IGNORECASE)
_OPTION_NAMES = ("die", "view", "dc")


def _mark_notation_words(tokens: Tokens, catalog: Catalog) -> Tokens:
    """Convert the notation's keywords in `tokens` to `NAME` tokens, or all words after a definition."""
    words = {token.text.lower() for token in tokens if token.kind is TokenKind.WORD}
    is_pure_notation = has_definition_prefix(tokens, catalog)

    def is_notation_word(index: int) -> bool:
        """Return whether the word at `index` belongs to the notation."""
        word, previous_word = get_text_at(tokens, index), get_text_at(tokens, index - 1)
        if word == "chart" or (word in _OPTION_NAMES and get_text_at(tokens, index + 1) == "="):
            return False
        if is_pure_notation or previous_word in ("cancel", "ro", "rr"):
            return True
        if word == "beats" and _is_total_comparison(tokens, index):
            return False
        if word == "from" and _is_followed_by_number(tokens, index):
            return False
        # Unless both occur, `if` is a stop word and `then` is a typo of `than`.
        return word in NOTATION_WORDS and (word not in ("if", "then") or words >= {"if", "then"})

    return [
        token._replace(kind=TokenKind.NAME)
        if token.kind is TokenKind.WORD and is_notation_word(index)
        else token
        for index, token in enumerate(tokens)
    ]


def _is_followed_by_number(tokens: Tokens, index: int) -> bool:
    """Return whether the `from` at `index` precedes a number and not a deck: `7 from a 60 card deck`."""
    following = index + 2 if get_text_at(tokens, index + 1) == "a" else index + 1
    return get_text_at(tokens, following)[:1].isdigit()


def _is_total_comparison(tokens: Tokens, index: int) -> bool:
    """Return whether `beats` at `index` compares totals: `d20+5 beats d20`, `2d6 beats 7`, `d8 beats d6`."""
    if _SINGLE_DICE.fullmatch(join_tokens(tokens[max(index - 1, 0) :])):
        return True
    ends_with_number = index + 2 == len(tokens) and tokens[-1].kind is TokenKind.NUMBER
    return ends_with_number or bool(_TRAILING_BONUS.search(join_tokens(tokens[max(index - 2, 0) : index])))


def has_definition_prefix(tokens: Tokens, catalog: Catalog) -> bool:
    """Return whether `tokens` define rolls or a pool before a colon, unlike the label in `stealth: d20+5`."""
    colon_index = next((index for index, token in enumerate(tokens) if token.text == ":"), 0)
    return any(
        get_text_at(tokens, index) == "from"
        or (get_text_at(tokens, index + 1) == "=" and has_leading_bindings(join_tokens(tokens[index:])))
        or (get_text_at(tokens, index) not in ("adv", "dis") and catalog.find("dice", token.text))
        for index, token in enumerate(tokens[:colon_index])
        if token.kind in (TokenKind.WORD, TokenKind.NAME)
    )


DICE_NAMES = NameScope(
    frozenset((EntityKind.DIE, EntityKind.DECK)),
    reserved_words=("chart", "die", "view", "total"),
    rewrite_tokens=_mark_notation_words,
)
