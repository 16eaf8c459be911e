"""Each `encounter` line has the values of its canonical line."""

import pytest

from oddsmith.queries import ask

PHRASES = [
    ("encounter troll vs owlbear who wins", "encounter troll vs owlbear"),
    ("encounter who would win, troll vs owlbear?", "encounter troll vs owlbear"),
    ("encounter 4 lvl 2 vs 4 bandits tpk?", "encounter 4x2 vs 4 bandits"),
]


@pytest.mark.parametrize(("line", "canonical_line"), PHRASES)
def test_line_equals_its_canonical_line(line, canonical_line):
    assert ask(line).values == ask(canonical_line).values
