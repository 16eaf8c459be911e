"""Matching a sentence, clause by clause, against the bundled `stat_block_phrases.yaml`."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from oddsmith.config.entries import load_bundled_document
from oddsmith.queries.importers.stat_blocks.sentences import NUMBERS

Keys = dict[str, Any]

_SCOPES = ("action", "outcome", "effect", "trait", "creature")
_PUNCTUATION = re.compile(r"[ ,;.—]*")
_PLACEHOLDER = re.compile(r"\{(\w+)(?::(\w+))?\}")
_LISTED_WORD = re.compile(r"\b(?!(?:and|or|knocked)\b)\w+")


class UnsupportedPhraseError(Exception):
    """A sentence matches no phrase, or says something that a definition cannot represent."""


class Clause(NamedTuple):
    """A part of a sentence that matched a phrase, with the phrase's `step` and keys."""

    step: str
    # The definition keys that the clause sets, by scope (one of `_SCOPES`).
    keys: Mapping[str, Keys]
    # The text of the sentence after the clause.
    remainder: str


def load_phrase_document() -> Mapping[str, Any]:
    """Return the contents of the bundled `stat_block_phrases.yaml`."""
    return load_bundled_document("stat_block_phrases")


def parse_clauses(sentence: str, default_values: Mapping[str, str]) -> Iterator[Clause]:
    """Yield the clauses of `sentence`, taking the longest matching phrase at each position.

    `default_values` fill the placeholders that a phrase does not capture. Raise `UnsupportedPhraseError` at
    the first text that matches no phrase.
    """
    position = 0
    while position < len(sentence):
        matches = (
            (match, phrase)
            for pattern, phrase in _compile_phrases()
            if (match := pattern.match(sentence, position))
        )
        longest_match = max(matches, key=lambda pair: pair[0].end(), default=None)
        if longest_match is None:
            raise UnsupportedPhraseError(sentence[position:])
        match, phrase = longest_match
        # A group named `kind2` is an alternative capture of `kind`.
        groups = {name.rstrip("2"): text for name, text in match.groupdict().items() if text}
        values = {**default_values, **{name: _normalize_capture(name, text) for name, text in groups.items()}}
        keys = {scope: _fill_template(phrase[scope], values) for scope in _SCOPES if scope in phrase}
        yield Clause(phrase.get("step", ""), keys, sentence[match.end() :])
        punctuation = _PUNCTUATION.match(sentence, match.end())
        position = punctuation.end() if punctuation else match.end()


@cache
def _compile_phrases() -> list[tuple[re.Pattern[str], Mapping[str, Any]]]:
    document = load_phrase_document()
    macros = document["words"]
    macro_pattern = re.compile(f"~({'|'.join(sorted(macros, key=len, reverse=True))})")

    def expand_macros(pattern: str) -> str:
        """Return `pattern` with each `~name` replaced by its definition, recursively."""
        return macro_pattern.sub(lambda match: expand_macros(macros[match[1]]), pattern)

    # A clause must end at a word boundary.
    return [
        (re.compile(rf"(?:{expand_macros(pattern)})(?:(?<=[:,>)])|(?![\w'-]))"), phrase)
        for phrase in document["phrases"]
        for pattern in phrase["says"]
    ]


def _normalize_capture(group: str, text: str) -> str:
    """Convert `text`, which the regex group `group` captured, to the syntax of a definition."""
    if text.startswith("<"):
        return " + ".join(re.findall("<([^>]+)>", text))
    match group:
        case "ability":
            return text[:3]
        case "hit":
            return text.replace(" ", "")
        case "count" | "uses":
            return str(NUMBERS.get(text, text))
        case "conditions" | "types":
            return ", ".join(_LISTED_WORD.findall(text))
        case "against":
            return " or ".join(f"against {word}" for word in _LISTED_WORD.findall(text))
    return text.strip()


def _fill_template(template: Any, values: Mapping[str, str]) -> Any:
    if isinstance(template, dict):
        return {_fill_template(key, values): _fill_template(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill_template(item, values) for item in template]

    def resolve_placeholder(placeholder: re.Match[str]) -> str:
        """Return the value of `placeholder` or its default, or raise `UnsupportedPhraseError`."""
        if replacement := values.get(placeholder[1]) or placeholder[2]:
            return replacement
        raise UnsupportedPhraseError(placeholder[0])

    return _PLACEHOLDER.sub(resolve_placeholder, template)
