"""The words that each command recognizes, from the bundled `vocabulary.yaml`, which documents its format."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from oddsmith.config.entries import load_bundled_part
from oddsmith.queries.parsing.rewrite_rules import RewriteRules, expand_pattern

_COMMON_SECTION = "all"


class OptionKeyword(NamedTuple):
    """A keyword that binds an adjacent value to an option."""

    option_name: str
    # Whether the keyword may precede the value, and whether it may follow it.
    can_precede: bool = True
    can_follow: bool = True


class Vocabulary(NamedTuple):
    """The stop words, rewrite rules and option keywords of one command."""

    stop_words: frozenset[str]
    phrases: RewriteRules
    # Keyed by lowercase tokens. One keyword may bind one option before a value and another after it.
    option_keywords: Mapping[tuple[str, ...], tuple[OptionKeyword, ...]]
    # The maximum token count of the keywords that start with each word.
    max_keyword_lengths: Mapping[str, int]
    # Maps each alias to its option's name. An alias is accepted wherever that name is.
    option_aliases: Mapping[str, str]
    # Every word in the vocabulary.
    words: frozenset[str]
    # Stop words that are significant between two bare numbers, as in `2 of 3`, and are kept there.
    connectors: frozenset[str] = frozenset()
    # Words that are always accepted as a label.
    labels: frozenset[str] = frozenset()
    # The rules that convert number words to digits. They apply first, so that `{number}` matches `two`.
    numerals: RewriteRules = RewriteRules({})
    # Replacements of whole lines, keyed by their words without stop words.
    whole_lines: Mapping[tuple[str, ...], str] = {}
    # For each refused word, the replacements to suggest and their descriptions.
    suggestions: Mapping[str, Mapping[str, str]] = {}
    # Patterns of queries that the command cannot answer. Each replacement names the missing calculation.
    unsupported: RewriteRules = RewriteRules({})
    # Words that could change an answer, and that no option accepts.
    reserved: frozenset[str] = frozenset()


NO_VOCABULARY = Vocabulary(frozenset(), RewriteRules({}), {}, {}, {}, frozenset())


@cache
def load_vocabulary(section: str) -> Vocabulary:
    """Return the vocabulary of `section`, merged with the section common to all commands."""
    return build_vocabulary(*_load_sections(_COMMON_SECTION), *_load_sections(section))


@cache
def load_polite_phrases() -> tuple[frozenset[tuple[str, ...]], frozenset[str]]:
    """Return the ignored word sequences that may start any line, and the ignored words that may end it."""
    (section,) = _load_sections(_COMMON_SECTION)
    prefixes = frozenset(
        pattern for pattern_text in section["openings"] for pattern in expand_pattern(pattern_text)
    )
    return prefixes, frozenset(section["closings"])


def build_vocabulary(*sections: Mapping[str, Any]) -> Vocabulary:
    """Merge `sections`, in the format of `vocabulary.yaml`. A later section's phrases take precedence."""
    connectors = frozenset(word for section in sections for word in section.get("joiners", ()))
    stop_words = connectors.union(*(section.get("filler", ()) for section in sections))
    replacements = dict(pair for section in sections for pair in _iter_phrases(section))
    phrases = RewriteRules(replacements)
    option_keywords: dict[tuple[str, ...], tuple[OptionKeyword, ...]] = {}
    option_aliases = {}
    for option_name, words in (pair for section in sections for pair in section.get("slots", {}).items()):
        option_aliases.update(dict.fromkeys(words.get("names", ()), option_name))
        for position in ("before", "after", "alone"):
            for pattern in (
                expanded_pattern
                for pattern_text in words.get(position, ())
                for expanded_pattern in expand_pattern(pattern_text)
            ):
                word = OptionKeyword(
                    option_name, can_precede=position != "after", can_follow=position != "before"
                )
                option_keywords[pattern] = (*option_keywords.get(pattern, ()), word)
    reserved = frozenset(word for section in sections for word in section.get("reserved", ()))
    known_words = stop_words.union(phrases.words, *option_keywords, reserved)
    labels = frozenset(word for section in sections for word in section.get("labels", ()))
    whole_lines, suggestions = (
        _index_by_pattern(sections, "whole_lines"),
        _index_by_pattern(sections, "offers"),
    )
    return Vocabulary(
        stop_words,
        phrases,
        option_keywords,
        compute_max_keyword_lengths(option_keywords),
        option_aliases,
        known_words.union(*suggestions),
        connectors,
        labels,
        _build_numeral_rules(replacements),
        whole_lines,
        {word: choices for (word,), choices in suggestions.items()},
        RewriteRules(dict(pair for section in sections for pair in section.get("unsupported", {}).items())),
        reserved,
    )


def compute_max_keyword_lengths(patterns: Iterable[tuple[str, ...]]) -> dict[str, int]:
    """Map the first word of each of `patterns` to the length of the longest pattern that starts with it."""
    return {pattern[0]: len(pattern) for pattern in sorted(patterns, key=len) if pattern}


def _index_by_pattern(sections: Iterable[Mapping[str, Any]], key: str) -> dict[tuple[str, ...], Any]:
    return {
        pattern: value
        for section in sections
        for pattern_text, value in section.get(key, {}).items()
        for pattern in expand_pattern(pattern_text)
    }


def _build_numeral_rules(replacements: Mapping[str, str]) -> RewriteRules:
    """Return the rules for number words, except a word that another pattern requires, as `one shot` does."""
    numerals = {
        pattern_text: text for pattern_text, text in replacements.items() if text.removesuffix("s").isdigit()
    }
    other_patterns = " ".join(pattern_text for pattern_text in replacements if pattern_text not in numerals)
    required_words = set(other_patterns.replace("|", " ").replace("?", " ").split())
    return RewriteRules(
        {pattern_text: text for pattern_text, text in numerals.items() if pattern_text not in required_words}
    )


def _iter_phrases(section: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    numbers = section.get("numbers", {})
    yield from numbers.items()
    for tens, unit in product(numbers, repeat=2):
        if int(numbers[tens]) >= 20 and 0 < int(numbers[unit]) < 10:
            total = str(int(numbers[tens]) + int(numbers[unit]))
            yield from ((f"{tens} {unit}", total), (f"{tens}-{unit}", total))
    yield from section.get("phrases", {}).items()


def _load_sections(name: str) -> list[Mapping[str, Any]]:
    """Return the section `name`, preceded by the sections that it uses."""
    section: Mapping[str, Any] = load_bundled_part("vocabulary", name)
    return [
        *(
            dependency
            for dependency_name in section.get("uses", ())
            for dependency in _load_sections(dependency_name)
        ),
        section,
    ]
