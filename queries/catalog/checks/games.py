"""Resolving the game of a line: by its name or an alias, or else by the server's setting."""

from collections.abc import Iterator
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, Entry, normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.schema import Check, load_check
from oddsmith.queries.catalog.name_index import NameIndex, NameScope, iter_aliases
from oddsmith.queries.parsing.entities import EntityKind
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens

# The game of a line such as `+5 dc 15`, where the server has set none.
DEFAULT_GAME = "5e"


class GameMention(NamedTuple):
    """A span of tokens, from `start` up to `end`, that names `check`."""

    start: int
    end: int
    check: Check


def list_game_names(catalog: Catalog) -> list[str]:
    """Return the normalized name and aliases of every check in `catalog`."""
    return [
        normalize_name(name)
        for entry in catalog.list_entries("checks")
        for name in (entry.name, *iter_aliases(entry))
    ]


def find_game(name: str, catalog: Catalog) -> Entry | None:
    """Return the entry of the check that has `name` as its name or an alias, or None."""
    entities = NameIndex(catalog).find_entities(name, CHECK_NAMES.kinds)
    return catalog.find("checks", name) or (catalog.find("checks", entities[0].name) if entities else None)


def iter_game_mentions(tokens: Tokens, catalog: Catalog) -> Iterator[GameMention]:
    """Yield the names of games in `tokens`, from left to right. At each position the longest wins."""
    for start, end, entity in NameIndex(catalog).iter_matches(tokens, CHECK_NAMES):
        if entry := catalog.find("checks", entity.name):
            yield GameMention(start, end, load_check(entry))


def find_server_game(catalog: Catalog) -> Check | None:
    """Return the check that the `game` setting of `catalog` names, or None."""
    entry = catalog.find("checks", catalog.get_setting("game") or "")
    return load_check(entry) if entry else None


def _mark_homebrew_parameters(tokens: Tokens, catalog: Catalog) -> Tokens:
    """Mark each parameter of a homebrew check in `tokens` as a `NAME`, so that no phrase rewrites it."""
    names = (token.entity.name for token in tokens if token.entity and token.kind is TokenKind.NAME)
    checks = [load_check(entry) for name in names if (entry := catalog.find("checks", name))]
    parameters = {
        name
        for check in checks or filter(None, [find_server_game(catalog)])
        if check.entry.origin != BUNDLED
        for name in check.parameters
    }
    return [
        token._replace(kind=TokenKind.NAME) if normalize_name(token.text) in parameters else token
        for token in tokens
    ]


CHECK_NAMES = NameScope(
    frozenset((EntityKind.CHECK,)), has_own_keywords=True, rewrite_tokens=_mark_homebrew_parameters
)
