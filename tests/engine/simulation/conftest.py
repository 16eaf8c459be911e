import pytest
import yaml

from oddsmith.config.entries import Entry
from oddsmith.engine.simulation.compiled import CreatureGroup
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureMatch
from oddsmith.queries.catalog.dice import DiceScope


@pytest.fixture
def band():
    """Provide a function that builds a group of identical creatures from a monster's YAML keys."""
    scope = DiceScope(Catalog(Context()))

    def build_group(keys, size=1, is_character=False, **group_fields):
        data = {"cr": "1", "initiative": "0", "saves": "1", **yaml.load(f"{{{keys}}}", yaml.BaseLoader)}
        if is_character:
            # With a regeneration of 0 it falls prone at 0 hit points, as a character does.
            data["regeneration"] = "0"
        creature = decode_creature(CreatureMatch(MONSTERS, Entry("Test", data, "test")), scope).creature
        return CreatureGroup(creature._replace(is_character=is_character), size, **group_fields)

    return build_group
