"""The argument type of a challenge rating."""

from functools import cache

from oddsmith.config.rule_tables import load_rule_tables
from oddsmith.engine.combat.rating import Adjustments, Rating, RatingTable
from oddsmith.queries.parsing.argument_types import ArgumentType, parse_number
from oddsmith.queries.parsing.tokenizer import TokenKind

_FRACTION_SIGNS = str.maketrans({"⅛": "1/8", "¼": "1/4", "½": "1/2"})


@cache
def load_rating_table() -> RatingTable:
    """Return the challenge rating table from the bundled rule tables."""
    tables = load_rule_tables()
    ratings = (
        Rating(**row | {"hit_points": tuple(row["hit_points"]), "damage": tuple(row["damage"])})
        for row in tables["ratings"]
    )
    return RatingTable(tuple(ratings), tuple(Adjustments(**row) for row in tables["rating_adjustments"]))


@cache
def _index_ratings_by_value() -> dict[float | None, Rating]:
    return {rating.value: rating for rating in load_rating_table().ratings}


class ChallengeRating(ArgumentType[Rating]):
    """A challenge rating, written as an integer, a fraction or a decimal."""

    description = "a challenge rating: 0, 1/8, 1/4, 1/2, or 1 to 30"
    token_kinds: tuple[TokenKind, ...] = (TokenKind.NUMBER, TokenKind.PROBABILITY, TokenKind.RANGE)

    def parse(self, text: str, name: str) -> Rating:
        """Return the row of the rating table that `text` names."""
        rating = _index_ratings_by_value().get(parse_number(text.translate(_FRACTION_SIGNS)))
        if rating is None:
            raise self.build_error(text, name)
        return rating
