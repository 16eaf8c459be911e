"""Looking up a monster or a character by name, ignoring spacing, case and plural endings."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from oddsmith.config.entries import (
    BUNDLED,
    EDITION_2014,
    EDITION_2024,
    Entry,
    load_srd_monsters,
    normalize_name,
)
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.progressions import LEVEL
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.parsing.tokenizer import unquote
from oddsmith.queries.responses.errors import Refusal, find_closest_match, is_function_word
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
from oddsmith.queries.responses.spans import Span, TextEdit

CLASSES = "classes"
_MAX_NAME_LENGTH = 60
_LEVEL_PATTERN = (
    r"(?:(?:level|lvl|lv|l)[ .-]*(?P<level>[0-9]{1,3})"
    r"|(?P<ordinal>[0-9]{1,3}) ?(?:st|nd|rd|th)[ -]*(?:level|lvl|lv))"
)
_CLASS = r"(?P<word>[^\W\d][^\d=]*?)"
_LEVEL_FIRST = re.compile(rf"{_LEVEL_PATTERN}(?:'?s|[ -]*{_CLASS})?", re.IGNORECASE)
_CLASS_FIRST = re.compile(rf"{_CLASS} +{_LEVEL_PATTERN}(?:'?s)?", re.IGNORECASE)
_BARE_NUMBER = re.compile(rf"{_CLASS} *(?P<level>[0-9]{{1,3}})(?:'?s)?", re.IGNORECASE)
_PLURAL_NUMBER = re.compile(r"[0-9]'?s\Z", re.IGNORECASE)


class ClassName(NamedTuple):
    """The parts of a name such as `fighter 5`. `word` is not yet known to be a class."""

    # Empty for a level alone.
    word: str
    level: str
    # Whether no keyword marks the number as a level, so that it could be a bonus or a count.
    has_bare_number: bool
    is_plural: bool


def split_class_name(text: str) -> ClassName | None:
    """Return the class word and the level of `text`, or None if it has no such form."""
    if len(text) > _MAX_NAME_LENGTH or not any(map(str.isdigit, text)):
        return None
    for pattern in (_LEVEL_FIRST, _CLASS_FIRST, _BARE_NUMBER):
        if match := pattern.fullmatch(text):
            level = match["level"] or match["ordinal"]
            is_plural = bool(_PLURAL_NUMBER.search(text))
            return ClassName(match["word"] or "", level, pattern is _BARE_NUMBER, is_plural)
    return None


MONSTERS, CHARACTERS = "monsters", "characters"
GENERIC_ORIGIN = "2014 table"
_MAX_SUGGESTIONS = 4
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
RATED_NAME = re.compile(r"cr *=? *([0-9./⅛¼½]+)(s?)", re.IGNORECASE)
_LEVEL = re.compile(r"^(?:lvl|lv|l)(?=[0-9]+s?$)")
_LEVEL_PARTS = re.compile(
    r"[0-9]+(?:'?s\b)?|(?<![^\W\d])(?:level|lvl|lv|l|cr|st|nd|rd|th)(?![^\W\d])", re.IGNORECASE
)
_EXAMPLE_LEVEL = 5
_PLURAL_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("i", "us"),
    ("men", "man"),
    ("ae", "a"),
)


class CreatureMatch(NamedTuple):
    """The entry that a creature's name resolves to, with its section."""

    section: str
    entry: Entry
    is_plural: bool = False
    # The class that a classless character was assigned for a fight.
    assigned_class: str = ""
    # The magic item bonus for a character without an `items` key.
    item_bonus: int = 0

    @property
    def is_countable(self) -> bool:
        """Whether it is a kind of creature that can have several copies, and not a saved character."""
        return self.section == MONSTERS or self.entry.origin == BUNDLED


class CreatureIndex:
    """The creatures that a requester can name. Homebrew shadows the SRD; `preferred_section` wins ties."""

    def __init__(self, catalog: Catalog, preferred_section: str = MONSTERS) -> None:
        self.catalog = catalog
        self._sections = (preferred_section, CHARACTERS if preferred_section == MONSTERS else MONSTERS)
        self._names = {
            section: {to_name_key(name): name for name in catalog.list_names(section)}
            for section in self._sections
        }

    def find(self, name: str) -> CreatureMatch | None:
        """Return the creature, class character or generic CR monster that `name` refers to, or None."""
        name = unquote(name)
        if match := self.find_by_name(name) or self.find_class_character(name):
            return match
        if rating_match := RATED_NAME.fullmatch(name):
            rating = ChallengeRating().parse(rating_match[1], "cr")
            return CreatureMatch(
                MONSTERS,
                Entry(f"CR {rating.name}", {"cr": rating.name}, GENERIC_ORIGIN),
                bool(rating_match[2]),
            )
        return None

    def list_monsters(self) -> list[Entry]:
        """Return every reachable monster: homebrew, and the SRD's in the preferred edition."""
        names = (
            *self.catalog.list_names(MONSTERS),
            *load_srd_monsters(EDITION_2024),
            *load_srd_monsters(EDITION_2014),
        )
        matches = filter(None, (self._find_by_key(to_name_key(name)) for name in names))
        return list(
            {match.entry.name: match.entry for match in matches if match.section == MONSTERS}.values()
        )

    def find_class_character(self, name: str) -> CreatureMatch | None:
        """Return the character for a `name` such as `fighter 5` or `level 5`, or None."""
        parts = self.parse_class_name(name)
        if parts is None:
            return None
        level = str(LEVEL.parse(parts.level, "level"))
        if not parts.word:
            return CreatureMatch(
                CHARACTERS, Entry(f"Level {level}", {"level": level}, BUNDLED), parts.is_plural
            )
        word = self.resolve_class_name(parts.word)
        entry = Entry(f"{word} {level}", {"class": word, "level": level}, BUNDLED)
        return CreatureMatch(
            CHARACTERS, entry, parts.is_plural or to_name_key(word) != to_name_key(parts.word)
        )

    @property
    def class_names(self) -> list[str]:
        """The names of all classes."""
        return list(self._classes.values())

    def resolve_class_name(self, word: str) -> str:
        """Return the name of the class that `word` or its singular refers to, or "" if there is none."""
        keys = (to_name_key(variant) for variant in (word, *iter_singulars(word)))
        name = next((self._classes[key] for key in keys if key in self._classes), "")
        return name if name and self.catalog.find(CLASSES, name) else ""

    def require(self, name: str, span: Span | None = None) -> CreatureMatch:
        """Return the creature that `name`, which stands at `span`, refers to, or raise `Refusal`."""
        match = self.find(name)
        if match is None:
            raise self.build_unknown_name_error(name, span=span)
        return match

    def build_unknown_name_error(
        self, name: str, extra_candidates: Iterable[str] = (), span: Span | None = None
    ) -> Refusal:
        """Return a refusal of `name` at `span` that suggests the closest creatures and `extra_candidates`."""
        span = span or Span.from_text(name)
        if word := self.resolve_class_name(unquote(name)).lower():
            replacement = f"level {_EXAMPLE_LEVEL} {name}"
            refusal = Refusal(
                f"Give the {word} a level, as in {format_inline_code(f'{word} {_EXAMPLE_LEVEL}')}.", name
            )
            return refusal.add_edits(TextEdit(span, replacement))
        suggestions = self.find_similar_names(name, extra_candidates)
        hint = (
            f" Did you mean {join_with_conjunction(map(format_inline_code, suggestions), 'or')}?"
            if suggestions
            else ""
        )
        if len(suggestions) > _MAX_SUGGESTIONS:
            hint = (
                f" {len(suggestions)} names hold it, "
                f"such as {join_with_conjunction(map(format_inline_code, suggestions[:_MAX_SUGGESTIONS]))}."
            )
        refusal = Refusal(f"I know no monster or character {format_inline_code(name)}.{hint}", name)
        return refusal.add_edits(
            *(TextEdit(span, suggestion) for suggestion in suggestions[:_MAX_SUGGESTIONS])
        )

    def find_similar_names(self, name: str, extra_candidates: Iterable[str] = ()) -> list[str]:
        """Return the names that contain all the words of `name`, or else the closest name."""
        candidates = list(
            dict.fromkeys(
                candidate.lower() for candidate in (*list_creature_names(self.catalog), *extra_candidates)
            )
        )
        short_names = [
            candidate.removesuffix(" warrior") for candidate in candidates if candidate.endswith(" warrior")
        ]
        name = normalize_name(unquote(name))[:60]
        if all(map(is_function_word, name.split())):
            return []
        suggestions: list[str] = []
        for variant in (name, *iter_singulars(name)):
            required_words = set(variant.split())
            suggestions = suggestions or [
                candidate
                for candidate in candidates
                if required_words and required_words <= set(candidate.split())
            ]
        # The closest name to `or troll` would drop the `or`.
        if suggestions or any(map(is_function_word, name.split())):
            return suggestions
        return list(filter(None, [find_closest_match(name, [*candidates, *short_names], 0.7)]))

    def is_name_prefix(self, text: str) -> bool:
        """Return whether some creature or class name could start with `text`."""
        # A level is not part of a class's key, and may precede or follow the class.
        variants = (text, _LEVEL_PARTS.sub(" ", text))
        keys = {to_name_key(form) for variant in variants for form in (variant, *iter_singulars(variant))}
        return any(
            sorted_keys[bisect_left(sorted_keys, key) % len(sorted_keys)].startswith(key)
            for sorted_keys in (_load_sorted_srd_keys(), self._sorted_catalog_keys)
            for key in keys
        )

    @cached_property
    def _sorted_catalog_keys(self) -> list[str]:
        return sorted(chain(self._classes, *self._names.values()))

    def parse_class_name(self, text: str) -> ClassName | None:
        """Return the parts of `text` if it is like `fighter 5` with a known class, or like `level 5`."""
        parts = split_class_name(text)
        return parts if parts and (not parts.word or self.resolve_class_name(parts.word)) else None

    @cached_property
    def _classes(self) -> Mapping[str, str]:
        return {to_name_key(name): name for name in self.catalog.list_names(CLASSES)}

    def find_by_name(self, name: str) -> CreatureMatch | None:
        """Return the saved or SRD creature that has `name` or its singular, or None."""
        for variant_index, variant in enumerate((name, *iter_singulars(name))):
            if match := self._find_by_key(to_name_key(variant)):
                return match._replace(is_plural=bool(variant_index))
        return None

    def _find_by_key(self, key: str) -> CreatureMatch | None:
        # The 2014 goblin, kobold and gnoll are named `Goblin Warrior` and so on in the 2024 SRD.
        entry_2024 = _find_srd_entry(EDITION_2024, key) or _find_srd_entry(EDITION_2024, f"{key}warrior")
        for section in self._sections:
            srd_entry = entry_2024 if section == MONSTERS else None
            names = self._names[section]
            name = names.get(key) or names.get(_LEVEL.sub("level", key)) or (srd_entry and srd_entry.name)
            if entry := name and (self.catalog.find(section, name) or srd_entry):
                prefers_2014 = entry is entry_2024 and self.catalog.get_setting(RULES.name) == EDITION_2014
                entry_2014 = _find_srd_entry(EDITION_2014, key) if prefers_2014 else None
                return CreatureMatch(section, entry_2014 or entry)
        # Last, so that a character whom a server has saved as `Veteran` keeps the name.
        entry_2014 = _find_srd_entry(EDITION_2014, key)
        return CreatureMatch(MONSTERS, entry_2014) if entry_2014 else None


def list_creature_names(catalog: Catalog) -> list[str]:
    """Return the names of the creatures in `catalog`, then those of the classes and the SRD in lower case."""
    generic_names = (
        *catalog.list_names(CLASSES),
        *dict.fromkeys([*load_srd_monsters(EDITION_2024), *load_srd_monsters(EDITION_2014)]),
    )
    return [
        *catalog.list_names(MONSTERS),
        *catalog.list_names(CHARACTERS),
        *(name.lower() for name in generic_names),
    ]


def to_name_key(name: str) -> str:
    """Return the letters and digits of `name`, in lower case."""
    return _NON_ALPHANUMERIC.sub("", normalize_name(name.replace("/", "over")))


def _find_srd_entry(edition: str, key: str) -> Entry | None:
    name = _load_srd_names(edition).get(key)
    return load_srd_monsters(edition)[name] if name else None


@cache
def _load_sorted_srd_keys() -> list[str]:
    return sorted([*_load_srd_names(EDITION_2024), *_load_srd_names(EDITION_2014)])


@cache
def _load_srd_names(edition: str) -> Mapping[str, str]:
    return {to_name_key(name): name for name in load_srd_monsters(edition)}


def iter_singulars(name: str) -> Iterator[str]:
    """Yield the possible singulars of `name`. In `swarms of rats`, the plural precedes the `of`."""
    head, *tail = re.split(r"(?= of\b)", name.lower(), maxsplit=1)
    for ending, singular in _PLURAL_ENDINGS:
        if head.endswith(ending):
            yield head.removesuffix(ending) + singular + "".join(tail)
