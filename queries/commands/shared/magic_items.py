"""The `items` option of the commands that accept characters."""

from oddsmith.queries.catalog.creatures.characters import ITEM_BONUS
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.responses.errors import Refusal

ITEMS = Option("items", ITEM_BONUS, "The bonus of characters' magic weapons and armor, 1 to 3", 0)


def build_unused_items_error() -> Refusal:
    """Return the `Refusal` for `items` in a line that has no characters."""
    return Refusal("`items` would change nothing: it is for characters.", "items")
