"""The game and edition of a query, and the values that settings share with options."""

from typing import NamedTuple, Protocol

from oddsmith.config.entries import normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.parsing.argument_types import Choice
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.errors import Refusal

TIE_RULES = ("bonus", "coin", "left", "right")
EDITIONS = ("2024", "2014")
FIFTH_EDITION, PATHFINDER = "5e", "pf2e"

# A command that takes these uses the vocabulary's `games` section, for `pf2e` and `5e` as words.
GAME = Option(
    "game", Choice(FIFTH_EDITION, PATHFINDER), "Whose rules to use; 5e unless the server chose pf2e", None
)
# In any command that declares it, this option also overrides the server's setting: see `Request`.
RULES = Option("rules", Choice(*EDITIONS), "The edition of 5e; 2024 unless the server chose", None)


class OptionValues(Protocol):
    """A mapping from each option to its parsed value."""

    def __getitem__[T](self, option: Option[T]) -> T: ...


class Ruleset(NamedTuple):
    """The game and edition that apply to a query."""

    game: str
    # The edition of 5e.
    edition: str

    @property
    def is_pathfinder(self) -> bool:
        """Whether the game is Pathfinder 2e."""
        return self.game == PATHFINDER

    @property
    def title(self) -> str:
        """The ruleset's name, for the footer."""
        return "Pathfinder 2e" if self.is_pathfinder else f"{self.edition} rules"


def resolve_ruleset(options: OptionValues, catalog: Catalog) -> Ruleset:
    """Return the ruleset from `options`, or else from the settings of `catalog`. An edition implies 5e."""
    game, edition = options[GAME], options[RULES]
    if game == PATHFINDER and edition:
        raise Refusal(f"`rules={edition}` is an edition of 5e, so it has no place with `pf2e`.", edition)
    if game is None:
        is_pathfinder = not edition and normalize_name(catalog.get_setting("game") or "") == PATHFINDER
        game = PATHFINDER if is_pathfinder else FIFTH_EDITION
    return Ruleset(game, edition or catalog.edition)


def build_5e_correction(query: BoundQuery) -> Suggestion:
    """Return the suggestion of `query` under 5e's rules instead of Pathfinder's."""
    return query.set_option(GAME.name, FIFTH_EDITION).to_suggestion("By 5e's rules")
