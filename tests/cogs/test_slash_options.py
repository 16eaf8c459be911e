"""A slash command's options, put back into a line."""

import pytest

from oddsmith.cogs.slash import format_command_line
from oddsmith.queries import ask
from oddsmith.queries.commands.registry import find_command


@pytest.mark.parametrize(
    ("name", "given", "source_text"),
    [
        ("odds", {"text": "rolltwice # my die=4", "die": 6}, "odds rolltwice die=6 # my die=4"),
        ("dmg", {"target": "1,000", "dice": "d6 d8,", "mixed": False}, "dmg target=1000 dice=d6,d8"),
        ("init", {"text": "“Big Bob”=1 2", "try": "3, 4:adv"}, 'init "Big Bob"=1 2 try=3,4:adv'),
        ("shot", {"text": "85 75", "dmg": "2d6 + 1", "hp": "4 6"}, "shot 85 75 dmg=2d6+1 hp=4,6"),
        ("attack", {"text": "+5 d8", "target": "dire wolf"}, "attack +5 d8 target=dire wolf"),
        ("attack", {"text": "+7 2d6 vs +2 3d6", "ac": 15, "adv": True}, "attack +7 2d6 vs +2 3d6 ac=15 adv"),
    ],
)
def test_options_mean_what_they_would_if_typed(name, given, source_text):
    assert ask(format_command_line(find_command(name), given)).values == ask(source_text).values
