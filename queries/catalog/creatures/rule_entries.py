"""A weapon, spell, feature, trait or condition that a line names, as an entry of the catalog."""

import json
from collections.abc import Callable, Iterable
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from oddsmith.config.entries import BUNDLED, EDITION_2024, Entry, normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.classes import FEATURES
from oddsmith.queries.catalog.creatures.progressions import resolve_at_level
from oddsmith.queries.catalog.rules.fields import CONDITIONS, SPELLS, TRAITS, WEAPONS, FieldMap
from oddsmith.queries.catalog.rules.inspection import collect_number_names, iter_values
from oddsmith.queries.catalog.rules.reference_expansion import SPELL_LEVEL
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.entities import RULE_KINDS, Entity
from oddsmith.queries.parsing.tokenizer import Token, TokenKind
from oddsmith.queries.responses.formatting import join_with_conjunction

RULE_SECTIONS = (WEAPONS, TRAITS, FEATURES, CONDITIONS, SPELLS)


class RuleEntry(NamedTuple):
    """The catalog entry of a weapon, spell, feature, trait or condition, with its section."""

    section: str
    entry: Entry
    is_plural: bool = False
    # The active edition.
    edition: str = EDITION_2024

    @property
    def name(self) -> str:
        """The entry's name, including any edition suffix."""
        return self.entry.name

    @property
    def base_name(self) -> str:
        """Its name without the edition: `Ice Storm` for `Ice Storm (2014)`."""
        return self.entry.base_name

    @property
    def title(self) -> str:
        """Its name for the footer, with its edition or its homebrew origin."""
        if self.entry.origin != BUNDLED:
            return f"{self.name} ({self.entry.origin})"
        # Under the 2014 rules, an entry with no variant is the same in both editions or exists in only one.
        edition = inspect_rule(self).edition or (EDITION_2024 if self.edition == EDITION_2024 else "")
        return f"{self.name} ({edition})" if edition and not self.name.endswith(")") else self.name

    @property
    def display_name(self) -> str:
        """Its name for a sentence: with its origin if it is homebrew, and with no edition."""
        return self.base_name if self.entry.origin == BUNDLED else self.title

    @property
    def is_attack(self) -> bool:
        """Whether it is a weapon, or a spell with an attack roll."""
        return self.section == WEAPONS or (self.section == SPELLS and self.has_key("hit"))

    def has_key(self, key: str) -> bool:
        """Return whether the definition has the top-level `key`, ignoring case."""
        return isinstance(self.entry.data, dict) and key in map(str.lower, self.entry.data)


class RuleFinder:
    """A loader of rules from `catalog`, in their variants for the active edition."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def find_rule(self, token: Token) -> RuleEntry | None:
        """Return the rule that `token` was marked as the name of, if any."""
        if token.kind is TokenKind.NAME and token.entity and token.entity.kind in RULE_KINDS:
            return self.load_rule(token.entity)
        return None

    def load_rule(self, entity: Entity) -> RuleEntry:
        """Return the rule for `entity`, whose kind is one of `RULE_KINDS`."""
        return self.get_rule(entity.kind.value, entity.name)._replace(is_plural=entity.is_plural)

    def get_rule(self, section: str, name: str) -> RuleEntry:
        """Return the rule `name` in `section`, which must exist."""
        entry = self._catalog.find(section, name)
        assert entry
        return RuleEntry(section, entry, edition=self._catalog.edition)


def list_rule_names(catalog: Catalog, is_relevant: Callable[[RuleEntry], bool]) -> list[str]:
    """Return the normalized names of the rules that satisfy `is_relevant`, without edition variants."""
    rules = (
        RuleEntry(section, entry) for section in RULE_SECTIONS for entry in catalog.list_entries(section)
    )
    return list(
        dict.fromkeys(
            normalize_name(rule.name) for rule in rules if not rule.name.endswith(")") and is_relevant(rule)
        )
    )


def decode_rule_keys(rule: RuleEntry) -> FieldMap:
    """Return the top-level fields of `rule` by normalized key."""
    field = Field(rule.entry.data, (rule.section, rule.name))
    return FieldMap({normalize_name(key): value for key, value in field.decode_mapping().items()})


def get_spell_level(spell: RuleEntry) -> int:
    """Return the base level of `spell`, which is 0 for a cantrip."""
    return decode_rule_keys(spell).decode_int("level", SPELL_LEVEL)


def describe_included_homebrew(rule: RuleEntry, entries: Iterable[Entry]) -> str:
    """Return a suffix for the title of `rule` that names the other homebrew `entries` it was decoded with."""
    titles = dict.fromkeys(f"{entry.name} ({entry.origin})" for entry in entries if entry != rule.entry)
    return f" with {join_with_conjunction(titles)}" if titles else ""


class RuleOutline(NamedTuple):
    """What must be known of a rule before it can be decoded."""

    # Its `$names`, except those that only set its number of targets.
    variables: frozenset[str]
    has_progression: bool
    # The only edition that has it, if it names one.
    edition: str


@cached(LRUCache(1024), lock=Lock(), key=lambda rule: (rule.section, json.dumps(rule.entry.data)))
def inspect_rule(rule: RuleEntry) -> RuleOutline:
    """Return the outline of `rule`."""
    data = rule.entry.data
    return RuleOutline(
        frozenset(collect_number_names(data, ignored_keys=("targets",))),
        rule.section == FEATURES and resolve_at_level(Field(data, (rule.section, rule.name)), 1) != data,
        next(iter_values(data, "edition"), ""),
    )
