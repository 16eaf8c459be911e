import re

import pytest

from oddsmith.config.entries import load_srd_monsters
from oddsmith.queries import Refusal
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.damage import format_damage, parse_damage
from oddsmith.queries.catalog.dice import DiceScope


def parse_damage_text(text):
    return parse_damage(text, DiceScope(Catalog(Context())))


@pytest.mark.parametrize(
    ("source_text", "formatted"),
    [
        ("1d8+3 + 1d6 fire", "1d8+3 + 1d6 fire"),
        ("1d8[slashing]+3 + 1d6", "1d8+3 slashing + 1d6"),
        ("3+1d8 cold", "3+1d8 cold"),
        ("1d8 slashing - 1d4", "1d8-1d4 slashing"),
        ("1d4+1 slashing + 1 necrotic", "1d4+1 slashing + 1 necrotic"),
        ("1 piercing + 2d4 poison", "1 piercing + 2d4 poison"),
        ("(1d8+2 + 1d6) fire", "1d8+2 fire + 1d6 fire"),
        ("5-3", "5-3"),
    ],
)
def test_each_type_covers_its_own_dice_and_is_formatted_so(source_text, formatted):
    assert format_damage(parse_damage_text(source_text)) == formatted
    assert parse_damage_text(formatted) == parse_damage_text(source_text)


def test_a_type_buried_among_other_dice_is_refused():
    with pytest.raises(Refusal, match="term of its own"):
        parse_damage_text("2*(1d8 + 1d6[fire])")


def test_the_srd_keeps_the_type_that_it_writes_after_each_term():
    actions = [
        action for entry in load_srd_monsters().values() for action in entry.data.get("actions", {}).values()
    ]
    assert len(actions) > 400
    for action in (candidate for candidate in actions if "damage" in candidate):
        assert format_damage(parse_damage_text(action["damage"])) == re.sub(
            r"\[(\w+)\]", r" \1", action["damage"]
        )
