"""Model-written `dmg` lines as a player might type them."""

import pytest

from tests.queries.commands.phrase_tables import assert_equivalent, list_suggested_lines, parse_rows

# The input line, and its canonical form.
PHRASES = """
dmg 2 attacks 18 each | dmg target=36 attacks=2
dmg 2d6 + 3 + 1d4 | odds 2d6+3+1d4
dmg avg 22 | dmg target=22
dmg 40 using d6 or d8 | dmg target=40 dice=d6,d8
dmg 30 +4 | dmg target=30 mod=4
dmg 10 per hit 3 attacks | dmg target=30 attacks=3
dmg between 20 and 30 | dmg target=25 min=20 max=30
dmg for a cr 1/2 monster | dmg cr=1/2
dmg 8d6 fire | odds 8d6
dmg ~30 | dmg target=30
dmg 30ish | dmg target=30
dmg using d6 | odds d6
"""

# The input line, and a line that its refusal or its answer suggests.
SUGGESTIONS = """
dmg 20-30 | dmg min=20 max=30
dmg 3 attacks 30 | dmg attacks=3 target=30
dmg 3 attacks 30 d6 | dmg attacks=3 dice=d6 target=30
dmg 10 x3 | dmg 10 attacks=3 each
"""


@pytest.mark.parametrize(("line", "canonical_line"), parse_rows(PHRASES))
def test_line_has_the_values_of_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(("line", "expected"), parse_rows(SUGGESTIONS))
def test_line_is_suggested(line, expected):
    assert expected in list_suggested_lines(line)
