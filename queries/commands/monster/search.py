"""Monster search by rating, type, size and name, as in `monster cr 5 undead`."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.config.entries import SRD_2014, SRD_ORIGINS, Entry, normalize_name
from oddsmith.engine.combat.rating import Rating
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.operators import RELATIONS
from oddsmith.queries.catalog.creatures.creature_index import CreatureIndex, iter_singulars
from oddsmith.queries.importers.stat_blocks.block import CREATURE_TYPES, SIZES
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.formatting import format_count, format_inline_code, join_footer, truncate_text
from oddsmith.queries.responses.result import Measure, Summary

_RATING = re.compile(r"\bcr *=? *([0-9./⅛¼½]+)s?")
# The normalizer rewrites a bound as an operator: `under cr 5` becomes `< cr 5`.
_BOUND = re.compile(r"([<>]=?) *(?:cr *)?([0-9./]+)")
_STOP_WORDS = {"monster", "monsters", "creature", "creatures", "list", "search", "find", "all", "of", "cr"}
_MAX_ROWS = 30


class Listing(NamedTuple):
    """The searchable attributes of one monster."""

    name: str
    rating: Rating
    size: str
    type: str
    origin: str


class MonsterSearch(NamedTuple):
    """A search and its matches. It is both query and result, since the search is done while parsing."""

    search_text: str
    matches: Sequence[Listing]

    def compute(self, budget: Budget) -> MonsterSearch:
        """Return `self`, since there is nothing to compute."""
        return self

    def export_values(self) -> dict[str, Any]:
        """Return the names of the matches as `Answer.values`."""
        return {"names": [listing.name for listing in self.matches]}

    def summarize(self) -> Summary:
        """Return the number of matches as one point of a sweep."""
        return Summary("The number that fit", [Measure("Monsters", len(self.matches), "number")])

    def present(self) -> Answer:
        """Return the answer: a table of the matches, weakest first."""
        count = len(self.matches)
        rows = [
            [
                listing.name + _get_origin_marker(listing),
                listing.rating.name,
                listing.size,
                listing.type,
                listing.origin,
            ]
            for listing in self.matches
        ]
        count_text = format_count(count, "monster fits", "monsters fit") if count else "No monster fits"
        markers = {_get_origin_marker(listing) for listing in self.matches}
        return Answer(
            headline=f"{count_text} {format_inline_code(self.search_text)}.",
            reading=join_footer(
                "* SRD 5.1, 2014 rules" if "*" in markers else "", "+ homebrew" if "+" in markers else ""
            ),
            values=self.export_values(),
            tables=[Table(["Monster", "CR"], [row[:2] for row in rows[:_MAX_ROWS]])] if rows else [],
            wide_tables=[Table(["Monster", "CR", "Size", "Type", "From"], rows)] if rows else [],
            narrow_notes=[f"These are the {_MAX_ROWS} weakest. Add a CR or a size."]
            if count > _MAX_ROWS
            else [],
            personal="+" in markers,
        )


def search_monsters(text: str, creature_index: CreatureIndex) -> MonsterSearch | None:
    """Search `creature_index` for monsters that match every word of `text`.

    Return None if `text` is more likely one misspelt name.
    """
    unbounded = _BOUND.sub("", normalize_name(text))
    ratings = {ChallengeRating().parse(item, "cr") for item in _RATING.findall(unbounded)}
    bounds = [
        (RELATIONS[operator], ChallengeRating().parse(item, "cr"))
        for operator, item in _BOUND.findall(normalize_name(text))
    ]
    words = [
        word for word in re.split(r"[\s,]+", _RATING.sub("", unbounded)) if word and word not in _STOP_WORDS
    ]
    sizes = {word for word in words if word in SIZES}
    types = {word: item for word in words for item in (word, *iter_singulars(word)) if item in CREATURE_TYPES}
    name_words = [word for word in words if word not in sizes and word not in types]
    matches = [
        item
        for item in map(_build_listing, creature_index.list_monsters())
        if (not ratings or item.rating in ratings)
        and all(relation(item.rating.xp, bound.xp) for relation, bound in bounds)
        and (not sizes or item.size in sizes)
        and (not types or item.type in types.values() or (_has_name_words(item, [*types]) and name_words))
        and _has_name_words(item, name_words)
    ]
    is_filtered = bool(ratings or bounds or sizes or types)
    if not (is_filtered or name_words) or (name_words and len(matches) < (1 if is_filtered else 2)):
        return None
    return MonsterSearch(
        truncate_text(text, 60), sorted(matches, key=lambda item: (item.rating.xp, normalize_name(item.name)))
    )


def _has_name_words(listing: Listing, words: Sequence[str]) -> bool:
    name = set(re.split(r"[ -]", normalize_name(listing.name)))
    return all(not name.isdisjoint((word, *iter_singulars(word))) for word in words)


def _build_listing(entry: Entry) -> Listing:
    fields = (
        {normalize_name(key): str(value) for key, value in entry.data.items()}
        if isinstance(entry.data, dict)
        else {}
    )
    size, kind = normalize_name(fields.get("size", "medium")), normalize_name(fields.get("type", ""))
    return Listing(entry.name, ChallengeRating().parse(fields.get("cr", "0"), "cr"), size, kind, entry.origin)


def _get_origin_marker(listing: Listing) -> str:
    if listing.origin == SRD_2014:
        return "*"
    return "" if listing.origin in SRD_ORIGINS else "+"
