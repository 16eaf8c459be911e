"""Parsing of symbol faces, such as `2 hit + white shield`."""

import re
from collections import Counter
from functools import lru_cache

from oddsmith.config.entries import normalize_name
from oddsmith.engine.dice.symbols import SymbolFace
from oddsmith.queries.parsing.notation.lexicon import is_reserved_word
from oddsmith.queries.parsing.notation.modifiers import MODIFIER

MAX_SYMBOL_WORDS = 4
_WORD = r"[^\W\d]\w*"
_SYMBOL = re.compile(
    rf"(?:([0-9]{{1,2}}) *[x*]? +|([0-9]{{1,2}})[x*]?)?({_WORD}(?: +{_WORD}){{0,{MAX_SYMBOL_WORDS - 1}}})",
    re.IGNORECASE,
)
_BLANK = ("", "blank", "-")


def is_blank(face: str) -> bool:
    """Return whether the text `face` denotes a blank face."""
    return normalize_name(face) in _BLANK


def is_symbol_name(text: str) -> bool:
    """Return whether `text` can name a symbol. `wild kh1` cannot: it is a die with a modifier."""
    first, *others = text.split() or [""]
    if len(others) >= MAX_SYMBOL_WORDS or any(map(is_reserved_word, (first, *others))):
        return False
    return not any(MODIFIER.match(word) for word in others)


@lru_cache(maxsize=512)
def is_symbol_face(face: str) -> bool:
    """Return whether the text `face` consists of symbols.

    A word is always a symbol, so that saving a die of that name changes no existing face.
    """
    return all(part and is_symbol_name(part[3]) for part in _match_terms(face))


@lru_cache(maxsize=512)
def parse_symbol_face(face: str) -> SymbolFace | None:
    """Return the symbol counts in the text `face`, or None if it is not a symbol face."""
    symbols: Counter[str] = Counter()
    if is_blank(face):
        return symbols
    if not is_symbol_face(face):
        return None
    for part in filter(None, _match_terms(face)):
        symbols[" ".join(normalize_name(part[3]).split())] += int(part[1] or part[2] or 1)
    return symbols


def _match_terms(text: str) -> list[re.Match[str] | None]:
    return [_SYMBOL.fullmatch(part.strip()) for part in text.split("+")]
