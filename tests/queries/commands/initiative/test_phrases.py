"""Each `init` line has the values of its canonical line."""

import pytest

from oddsmith.queries import ask

PHRASES = [
    ("init dex 16 vs dex 12", "init 3 vs 1"),
    ("init who goes first +8 or +3", "init 8 vs 3"),
    ("init 3:adv -1:d12 0:2d10+1 4:max 2:fair", "init 3:adv, -1:d12, 0:2d10+1, 4:max, 2:fair"),
]


@pytest.mark.parametrize(("line", "canonical_line"), PHRASES)
def test_line_equals_its_canonical_line(line, canonical_line):
    assert ask(line).values == ask(canonical_line).values
