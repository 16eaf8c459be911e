"""The keywords and phrases that a check declares, and their merge with the general vocabulary."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.parsing.vocabulary import (
    Vocabulary,
    build_vocabulary,
    compute_max_keyword_lengths,
    load_vocabulary,
)
from oddsmith.queries.responses.formatting import format_inline_code

SECTION = "check"
# The option in `SECTION` whose keywords apply to each check's target parameter, whatever its name.
_TARGET = "target"
_MAX_ITEMS = 100
_MAX_ITEM_LENGTH = 80
_MAX_PATTERN_WORDS, _MAX_PATTERN_VARIANTS = 5, 32
_PLACEHOLDER = re.compile(r"\{(?:number|dice)[0-9]?\}")
_PART = re.compile(r"[^|?{}]+(?:\|[^|?{}]+)*\??")


class KeywordPatterns(NamedTuple):
    """The keyword patterns of one parameter, by their position relative to its value."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    alone: tuple[str, ...] = ()


class CheckKeywords(NamedTuple):
    """The keywords, phrases and reserved words of one check."""

    parameters: tuple[tuple[str, KeywordPatterns], ...]
    phrases: tuple[tuple[str, str], ...]
    target: str
    # The parameters that take a value, which is 1 if their keyword appears alone.
    counted_switches: tuple[str, ...]
    # Rules of the game that the check does not model, which must not be accepted as labels.
    reserved: frozenset[str]


def format_switch_name(name: str) -> str:
    """Return the name of the flag option that matches the keyword of the parameter `name` alone."""
    return f"{name} alone"


def decode_word_list(field: Field | None) -> tuple[str, ...]:
    """Decode `field` as one string or a list of strings, in lower case. None gives an empty tuple."""
    if field is None:
        return ()
    items = field.decode_list() if isinstance(field.data, list) else [field]
    if len(items) > _MAX_ITEMS or not all(0 < len(item.decode_text()) <= _MAX_ITEM_LENGTH for item in items):
        raise field.build_error(
            f"This takes up to {_MAX_ITEMS} texts, each of 1 to {_MAX_ITEM_LENGTH} characters."
        )
    return tuple(item.decode_text().lower() for item in items)


def decode_keyword_patterns(keys: Mapping[str, Field]) -> KeywordPatterns:
    """Decode and validate the `before`, `after` and `alone` patterns of `keys`."""
    patterns_by_position = {
        position: decode_word_list(keys.get(position)) for position in KeywordPatterns._fields
    }
    for position, patterns in patterns_by_position.items():
        for pattern in patterns:
            _validate_pattern(pattern.split(), keys[position])
    return KeywordPatterns(**patterns_by_position)


def decode_phrases(field: Field | None) -> tuple[tuple[str, str], ...]:
    """Decode `field` as pairs of a phrase pattern and its replacement."""
    phrases: list[tuple[str, str]] = []
    for pattern, replacement in field.decode_mapping().items() if field else ():
        parts = normalize_text(pattern).lower().split()
        if len(phrases) == _MAX_ITEMS or max(len(pattern), len(replacement.decode_text())) > _MAX_ITEM_LENGTH:
            raise replacement.build_error(
                f"There can be {_MAX_ITEMS} phrases, of {_MAX_ITEM_LENGTH} characters each."
            )
        _validate_pattern([part for part in parts if not _PLACEHOLDER.fullmatch(part)], replacement)
        for placeholder in re.findall(r"\{[^{}]*\}|[{}]", replacement.decode_text()):
            if placeholder not in parts:
                raise replacement.build_error(
                    f"{format_inline_code(placeholder)} is not in the phrase, so it stands for nothing."
                )
        phrases.append((" ".join(parts), replacement.decode_text()))
    return tuple(phrases)


def _validate_pattern(parts: list[str], field: Field) -> None:
    if not all(map(_PART.fullmatch, parts)) or all(part.endswith("?") for part in parts):
        raise field.build_error("Write words, with `a|b` for either and `a?` for one that may be left out.")
    variant_count = math.prod(part.count("|") + part.count("?") + 1 for part in parts)
    if len(parts) > _MAX_PATTERN_WORDS or variant_count > _MAX_PATTERN_VARIANTS:
        raise field.build_error(
            f"Each can be {_MAX_PATTERN_WORDS} words long, and be said in {_MAX_PATTERN_VARIANTS} ways."
        )


@lru_cache(maxsize=64)
def build_check_vocabulary(keywords: CheckKeywords) -> Vocabulary:
    """Return the vocabulary for a check's `keywords`, which shadow the general ones."""
    general, parameters = load_vocabulary(SECTION), dict(keywords.parameters)
    options = {name: patterns._asdict() for name, patterns in parameters.items()}
    for name in keywords.counted_switches:
        options[format_switch_name(name)] = {"alone": options[name].pop("alone")}
    declared = build_vocabulary({"slots": options, "phrases": dict(keywords.phrases)})
    inherited = {}
    for pattern, meanings in general.option_keywords.items():
        renamed = (
            meaning._replace(option_name=keywords.target) if meaning.option_name == _TARGET else meaning
            for meaning in meanings
        )
        kept = tuple(meaning for meaning in renamed if meaning.option_name in parameters)
        if kept and " ".join(pattern) not in parameters:
            inherited[pattern] = kept
    return general._replace(
        stop_words=general.stop_words.difference(parameters),
        phrases=declared.phrases,
        option_keywords={**inherited, **declared.option_keywords},
        max_keyword_lengths=compute_max_keyword_lengths([*inherited, *declared.option_keywords]),
        option_aliases={},
        words=declared.words.union(parameters, keywords.reserved, *inherited),
    )
