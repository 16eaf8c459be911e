"""Monster families, and the monsters that match a theme such as `undead` or `goblins`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import translate
from functools import cache, cached_property
from typing import NamedTuple, cast

from oddsmith.config.entries import (
    EDITION_2014,
    SRD_2014,
    SRD_2024,
    SRD_ORIGINS,
    Entry,
    load_bundled_document,
    load_measured_strains,
    normalize_name,
)
from oddsmith.engine.encounters.candidates import Family, MonsterSummary, Theme
from oddsmith.engine.encounters.difficulty_model import MonsterFeatures
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureIndex, iter_singulars
from oddsmith.queries.catalog.creatures.omissions import Severity, find_omissions, get_severity
from oddsmith.queries.importers.stat_blocks.block import CREATURE_TYPES
from oddsmith.queries.parsing.ratings import ChallengeRating


class _FamilyRule(NamedTuple):
    name: str
    themes: Sequence[str]
    members: re.Pattern[str]
    leaders: re.Pattern[str]
    adopts: Sequence[str]
    is_apart: bool
    is_peaceful: bool


class Bestiary:
    """The monsters that a requester can name, including homebrew."""

    def __init__(self, creature_index: CreatureIndex, rules: str) -> None:
        self._creature_index = creature_index
        self._other_edition = SRD_2024 if rules == EDITION_2014 else SRD_2014

    @cached_property
    def monsters(self) -> list[MonsterSummary]:
        """A summary of every monster."""
        return [_summarize_monster(entry) for entry in self._creature_index.list_monsters()]

    @cached_property
    def families(self) -> list[Family]:
        """The bundled families with the homebrew that they adopt, then the families inferred from names."""
        rules = _load_family_rules()
        names = [normalize_name(monster.name) for monster in self.monsters]
        followers, leaders = (
            [
                [monster for monster, name in zip(self.monsters, names, strict=True) if pattern.match(name)]
                for pattern in patterns
            ]
            for patterns in ([rule.members for rule in rules], [rule.leaders for rule in rules])
        )
        assigned = {monster for monsters in (*followers, *leaders) for monster in monsters}
        unassigned = [monster for monster in self.monsters if monster.is_homebrew and monster not in assigned]
        families = []
        for rule, rule_followers, rule_leaders in zip(rules, followers, leaders, strict=True):
            adopted = [monster for monster in unassigned if monster.type in rule.adopts]
            members = list(dict.fromkeys((*rule_followers, *rule_leaders, *adopted)))
            eligible_followers = (
                [] if rule.is_apart else [monster for monster in members if monster not in rule_leaders]
            )
            families.append(Family(rule.name, rule.themes, members, eligible_followers, rule.is_peaceful))
        return [*families, *_infer_families(unassigned)]

    def resolve_theme(self, terms: Sequence[str]) -> Theme:
        """Return the theme of the monsters that match all `terms`, or else any of them.

        With no terms, every hostile monster matches.
        """
        hostile = {
            monster for family in self.families if not family.is_peaceful for monster in family.members
        }
        hostile.update(monster for monster in self.monsters if monster.is_homebrew)
        in_family = hostile.union(*(family.members for family in self.families))
        matches_by_term = [set(self.find_monsters(term)) for term in terms] or [hostile]
        selected = set.intersection(*matches_by_term) or set.union(*matches_by_term)
        # Monsters in no family, such as ponies, and the other edition's copies are used only if nothing else
        # matches.
        selected = selected & in_family or selected
        named = {match.entry.name for term in terms if (match := self._creature_index.find(term))}
        usable = {monster for monster in self.monsters if monster.is_complete or monster.name in named}
        leaders = self._filter_by_edition(selected & usable) or selected & usable
        followers = self._filter_by_edition(usable) | leaders
        troops = {monster for monster in leaders if terms and not monster.is_homebrew}
        if terms and all(map(_match_creature_type, terms)):
            followers, troops = followers & selected, set()
        return Theme(
            *(
                [monster for monster in self.monsters if monster in chosen]
                for chosen in (leaders, followers, troops)
            )
        )

    def find_monsters(self, term: str) -> list[MonsterSummary]:
        """Return the monsters that match `term` by creature type, or else by name or family."""
        variants = {normalize_name(term), *iter_singulars(term)}
        if creature_type := _match_creature_type(term):
            return [monster for monster in self.monsters if monster.type == creature_type]
        match = self._creature_index.find(term)
        if match and match.section != MONSTERS:
            return []
        if match and match.entry.origin not in SRD_ORIGINS:
            return [monster for monster in self.monsters if monster.name == match.entry.name]
        named = [
            monster
            for monster in self.monsters
            if (match and monster.name == match.entry.name)
            or any(_has_words(monster, variant) for variant in variants)
        ]
        if match and not match.is_plural and named:
            return named
        families = [
            family
            for family in self.families
            if (family.name in variants and not named) or not variants.isdisjoint(family.themes)
        ]
        return [*named, *(monster for family in families for monster in family.members)]

    def _filter_by_edition(self, monsters: set[MonsterSummary]) -> set[MonsterSummary]:
        return {monster for monster in monsters if monster.origin != self._other_edition}


def build_monster_features(name: str, origin: str, xp: int, is_legendary: bool) -> MonsterFeatures:
    """Return the difficulty model's input for the monster `name`, with any measurements for `origin`."""
    return MonsterFeatures(xp, is_legendary, *load_measured_strains().get(origin, {}).get(name, ()))


def list_theme_words() -> list[str]:
    """Return the single words that select a theme, other than monster names."""
    rules = _load_family_rules()
    words = (*CREATURE_TYPES, *(word for rule in rules for word in (rule.name, *rule.themes)))
    return [word for word in dict.fromkeys(words) if " " not in word]


def _match_creature_type(term: str) -> str:
    return next(
        (variant for variant in (normalize_name(term), *iter_singulars(term)) if variant in CREATURE_TYPES),
        "",
    )


def _split_words(name: str) -> list[str]:
    return re.split(r"[ -]", normalize_name(name))


def _has_words(monster: MonsterSummary, text: str) -> bool:
    return set(_split_words(text)) <= set(_split_words(monster.name))


def _infer_families(unassigned: Sequence[MonsterSummary]) -> Iterator[Family]:
    """Yield a family for each set of `unassigned` monsters with the same type and first word."""
    by_word: dict[str, list[MonsterSummary]] = {}
    for monster in unassigned:
        by_word.setdefault(_split_words(monster.name)[0], []).append(monster)
    for word, monsters in by_word.items():
        if len(monsters) > 1 and len({monster.type for monster in monsters}) == 1:
            yield Family(word, (), monsters, monsters, is_peaceful=False)


def _summarize_monster(entry: Entry) -> MonsterSummary:
    keys = (
        {normalize_name(key): value for key, value in entry.data.items()}
        if isinstance(entry.data, dict)
        else {}
    )
    xp = ChallengeRating().parse(str(keys.get("cr", "0")), "cr").xp
    creature_type = next(
        (word for word in _split_words(str(keys.get("type", ""))) if word in CREATURE_TYPES), ""
    )
    unmodelled, missing = find_omissions(keys)
    is_all_modelled = all(get_severity(name, missing) is Severity.MOBILITY for name in unmodelled)
    is_legendary = "legendary" in keys
    return MonsterSummary(
        entry.name,
        entry.origin,
        creature_type,
        xp,
        is_legendary,
        is_all_modelled,
        is_complete=not missing,
        is_homebrew=entry.origin not in SRD_ORIGINS,
        features=build_monster_features(entry.name, entry.origin, xp, is_legendary),
    )


@cache
def _load_family_rules() -> list[_FamilyRule]:
    def compile_globs(names: Sequence[str]) -> re.Pattern[str]:
        """Return a pattern that matches any of the glob patterns `names`."""
        return re.compile("|".join(map(translate, names)) or "$")

    families = cast("Mapping[str, Mapping[str, Sequence[str]]]", load_bundled_document("monster_families"))
    return [
        _FamilyRule(
            name,
            keys.get("themes", ()),
            compile_globs(keys["members"]),
            compile_globs(keys.get("leaders", ())),
            keys.get("adopts", ()),
            "apart" in keys,
            "peaceful" in keys,
        )
        for name, keys in families.items()
    ]
