"""A cache of the creatures and rules that depend on bundled data alone, shared by all requesters."""

import json
from collections.abc import Mapping
from functools import lru_cache
from threading import Lock

from cachetools import LRUCache, cached

from oddsmith.config.entries import BUNDLED, SRD_2024, Entry
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.creature_index import CreatureMatch
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import RULES
lazy from oddsmith.queries.catalog.creatures.action_set import ActionSet, decode_standalone_rule
lazy from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature


def load_creature(match: CreatureMatch, scope: DiceScope) -> ResolvedCreature:
    """Return the creature for `match`, from the cache if no homebrew in `scope` could change it."""
    entry = match.entry
    if scope.catalog.may_change_rules or entry.origin not in (BUNDLED, SRD_2024):
        return _decode_uncached(match, scope)
    # A cache key must be hashable, so the data is serialized.
    hashable = match._replace(entry=Entry(entry.name, json.dumps(entry.data), entry.origin))
    return _load_bundled_creature(hashable, scope.size, scope.catalog.edition)


@lru_cache(maxsize=256)
def _load_bundled_creature(match: CreatureMatch, die_size: int, edition: str) -> ResolvedCreature:
    entry = Entry(match.entry.name, json.loads(str(match.entry.data)), match.entry.origin)
    catalog = Catalog(Context()).override_setting(RULES.name, edition)
    return _decode_uncached(match._replace(entry=entry), DiceScope(catalog, die_size))


def _decode_uncached(match: CreatureMatch, scope: DiceScope) -> ResolvedCreature:
    return decode_creature(match, scope)


def load_standalone_rule(
    rule: RuleEntry, numbers: Mapping[str, int], scope: DiceScope, slot: int = 0
) -> ActionSet:
    """Return `decode_standalone_rule` of the arguments, cached if no homebrew in `scope` could change it."""
    decode = decode_standalone_rule if scope.catalog.may_change_rules else _load_bundled_rule
    return decode(rule, numbers, scope, slot)


@cached(
    LRUCache(1024),
    lock=Lock(),
    key=lambda rule, numbers, scope, slot: (
        (rule.section, rule.name, frozenset(numbers.items()), scope.size, scope.catalog.edition, slot)
    ),
)
def _load_bundled_rule(rule: RuleEntry, numbers: Mapping[str, int], scope: DiceScope, slot: int) -> ActionSet:
    catalog = Catalog(Context()).override_setting(RULES.name, scope.catalog.edition)
    return decode_standalone_rule(rule, numbers, DiceScope(catalog, scope.size), slot)
