"""Model-written `cr` lines as a player might type them."""

import pytest

from tests.queries.commands.phrase_tables import assert_equivalent, list_suggested_lines, parse_rows

# The input line, and its canonical form.
PHRASES = """
cr 200 hp, 18 AC, 60 dpr, +9 to hit | cr hp=200 ac=18 dmg=60 hit=9
cr 200 hit points 18 armor class 60 damage per round +9 | cr hp=200 ac=18 dmg=60 hit=9
cr ac 18 hp 200 +9 3 attacks 2d10+6 | cr hp=200 ac=18 dmg=51 hit=9
cr ac 18 hp 200 +9 3 attacks 20 damage each | cr hp=200 ac=18 dmg=60 hit=9
cr scale ogre up to cr 7 | cr ogre to=7
cr ogre at 1/2 | cr ogre to=1/2
cr ¼ | cr 1/4
cr make owlbear cr 8 | cr owlbear to=8
cr damage: 60 +9 to hit 18 ac 200 hp | cr hp=200 ac=18 dmg=60 hit=9
cr quarter | cr 1/4
cr a guy with 45 hp ac 12 doing 10 a turn | cr hp=45 ac=12 dmg=10
cr hp=135 ac=15 dmg=6d8 + 6 hit=6 | cr hp=135 ac=15 dmg=6d8+6 hit=6
"""

# The input line, and a line that its refusal or its answer suggests.
SUGGESTIONS = """
cr 200 18 60 9 | cr hp=200 ac=18 dmg=60 hit=9
cr +9 200 18 60 | cr hp=200 ac=18 dmg=60 hit=+9
cr 200 18 60 9 rules=2014 | cr hp=200 ac=18 dmg=60 hit=9 rules=2014
"""


@pytest.mark.parametrize(("line", "canonical_line"), parse_rows(PHRASES))
def test_line_has_the_values_of_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(("line", "expected"), parse_rows(SUGGESTIONS))
def test_line_is_suggested(line, expected):
    assert expected in list_suggested_lines(line)
