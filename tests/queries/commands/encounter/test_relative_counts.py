"""A monster count for each character is refused, and the total count is suggested."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.pipeline import parse_query


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("4 level 5 vs 2 goblins per player", "4 level 5 vs 8 goblins"),
        ("4 level 5 vs two goblins each", "4 level 5 vs 8 goblins"),
        ("3x5 vs ogre and a goblin for each pc", "3x5 vs ogre and 3 goblin"),
        ("3x5 vs goblin x2 each, ogre", "3x5 vs 6 goblin, ogre"),
        ("5,5, wolf vs 2x goblin apiece rules=2014", "5,5, wolf vs 4 goblin rules=2014"),
        ("3x5 vs 1 cr1/4 per character", "3x5 vs 3 cr1/4"),
    ],
)
def test_total_count_is_suggested(line, expected):
    with pytest.raises(Refusal, match="size of the party") as caught:
        ask(f"encounter {line}")
    assert [suggestion.line for suggestion in caught.value.suggestions] == [f"encounter {expected}"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("3x5 vs 2 ogres each at 30 hp", "3x5 vs 2 ogres 30 hp"),
        ("4 level 5 each vs 2 ogres", "4 level 5 vs 2 ogres"),
        ("4x5 vs 3 cr2 each", "4x5 vs 3 cr2"),
    ],
)
def test_each_that_is_no_count_is_ignored(line, expected):
    assert parse_query(f"encounter {line}").format() == f"encounter {expected}"


@pytest.mark.parametrize(
    "foes", ["more goblins", "ogre or troll", "2 goblins per round", "most goblins", "3 ogres at 120 feet"]
)
def test_function_word_is_not_corrected_to_a_name(foes):
    with pytest.raises(Refusal) as caught:
        ask(f"encounter 4x5 vs {foes}")
    assert "Did you mean" not in caught.value.message
    assert not caught.value.suggestions
