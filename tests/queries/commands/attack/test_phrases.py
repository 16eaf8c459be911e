"""Model-written `attack` lines as a player might type them."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.pipeline import parse_query
from tests.queries.commands.phrase_tables import assert_equivalent, list_suggested_lines, parse_rows

# The input line, and its canonical form.
PHRASES = """
attack +7 to hit, 1d8+4 damage, AC 15 | attack +7 1d8+4 ac=15
attack 1d20+9 vs ac 19 dmg 2d6+5 | attack +9 2d6+5 ac=19
attack +3 vs ac 16, 1d8+1 damage, disadvantage | attack +3 1d8+1 ac=16 dis
attack hit=+7 dmg=1d12+4 ac=15 | attack +7 1d12+4 ac=15
attack +9 2d10+5 ac17 x2 | attack 2x +9 2d10+5 ac=17
attack +10 2d6+6 slashing plus 1d6 fire vs 20 AC | attack +10 2d6+6+1d6 ac=20
attack +5 1d8+3 15 22 | attack +5 1d8+3 ac=15 hp=22
attack +5 1d8+3 vs 15 | attack +5 1d8+3 ac=15
attack 1d8+3 damage +5 to hit ac 15 | attack +5 1d8+3 ac=15
attack 2 attacks at +7 for 1d8+4 vs ac 16 | attack 2x +7 1d8+4 ac=16
attack +7 1d8+4, 2 attacks, ac 16 | attack 2x +7 1d8+4 ac=16
attack +7 1d8+4 twice ac 16 | attack 2x +7 1d8+4 ac=16
attack +11/+6 1d8+4 ac 16 | attack +11 1d8+4, +6 1d8+4 ac=16
attack +7 1d8+4 and 1d6 fire ac 15 | attack +7 1d8+4+1d6 ac=15
attack +7 1d8+4 then +5 1d6 against ac 15 | attack +7 1d8+4, +5 1d6 ac=15
attack 2x +7 1d6+4 + 3d6 sneak attack ac 15 | attack 2x +7 1d6+4 once=3d6 ac=15
attack 2x +7 1d6+4 sneak 3d6 ac 15 | attack 2x +7 1d6+4 once=3d6 ac=15
attack +7 2d6+4 ac 15 crits on 19-20 | attack +7 2d6+4 ac=15 crit=19
attack +6 to hit 8 damage 14 ac | attack +6 8 ac=14
attack +5 1d8+3 ac 15 hp 1,000 | attack +5 1d8+3 ac=15 hp=1000
attack +7 2d6+4 on a goblin | attack +7 2d6+4 ac=15 hp=10
attack +7 vs ogre 2d6+4 | attack +7 2d6+4 ac=11 hp=68
attack 2 wolves vs 14 | attack 2x +4 1d6+2 ac=14
attack +6 1d10+4 adv vs dis ac 14 | attack +6 1d10+4 adv vs +6 1d10+4 dis ac=14
attack +5 1d8 or 2d6 ac 15 | attack +5 1d8 vs +5 2d6 ac=15
attack +7 1d6 adv, +7 1d6 dis ac=15 | attack +7 adv 1d6, +7 dis 1d6 ac=15
attack +7 1d6, adv +7 1d6 ac=15 | attack +7 1d6, +7 adv 1d6 ac=15
attack ac=15 adv +7 1d6, +5 1d4 | attack +7 1d6, +5 1d4 ac=15 adv
attack +7 1d6 once=2d6, +5 1d4 ac=15 | attack +7 1d6, +5 1d4 ac=15 once=2d6
attack what's the chance to hit 15 with +5 | attack +5 ac=15
attack 13 ac 8 to hit | attack +8 ac=13
attack +5 1d8 ac 12 to 14 | attack +5 1d8 ac=12..14
attack 2d6+3 | odds 2d6+3
attack 2 +5 2d6+3 ac 14 | attack 2x +5 2d6+3 ac=14
attack 2x +5 1d8 ac=15 once=2d6 + 3 | attack 2x +5 1d8 ac=15 once=2d6+3
attack once=2d6 +5 1d8 ac=15 | attack +5 1d8 ac=15 once=2d6
attack +5 d10 vs +7 d8 once=d6 +3 resist ac=15 | attack +5 d10 vs +7 d8 once=d6+3 ac=15 resist
attack ac=15 adv +5 d10 vs +7 d8 | attack +5 d10 vs +7 d8 ac=15 adv
attack ac=15 once=d6 + 3 +5 d10 vs +7 d8 | attack +5 d10 vs +7 d8 ac=15 once=d6+3
attack crit=19, AC 15 +5 d10 savage vs +7 d8 | attack +5 d10 savage vs +7 d8 ac=15 crit=19
attack ac=15 adv +5 d8 vs +5 d8 | attack +5 d8 adv vs +5 d8 ac=15
attack ac=15 adv +5 d8 vs dis +9 d8 | attack +5 d8 adv vs +9 d8 dis ac=15
attack +7 2d6+4 reroll 1s and 2s ac 15 | attack +7 2d6ro<=2+4 ac=15
attack +7 2d6+4 damage, rerolling 1s ac 15 | attack +7 2d6ro1+4 ac=15
attack +7 2d6+4 reroll 1s, 2 attacks ac 15 | attack 2x +7 2d6ro1+4 ac=15
attack +7 2d6 reroll 1 or 2 +4 ac 15 | attack +7 2d6ro<=2+4 ac=15
attack +7 2d8+4 resistance ac 15 | attack +7 2d8+4 ac=15 resist
attack +5 1,000 ac 15 | attack +5 1000 ac=15
attack bless vs faerie fire on a +7 4d8 attack vs ac 18 | attack +7 4d8 bless vs +7 4d8 faerie fire ac=18
attack +7 4d8 bless vs faerie fire vs ac 18 | attack +7 4d8 bless vs +7 4d8 faerie fire ac=18
attack with and without advantage +7 1d8 ac 15 | attack +7 1d8 adv vs +7 1d8 ac=15
attack adv vs dis +7 1d8, +5 1d6 savage ac 18 | attack +7 1d8, +5 1d6 adv vs +7 1d8, +5 1d6 dis ac=18 savage
attack bless or hex 2x +7 1d8+4 adv vs ogre | attack 2x +7 1d8+4 adv bless vs 2x +7 1d8+4 adv hex target=ogre
attack bless vs prone +7 4d8 ac 18 | attack +7+1d4 4d8 adv ac=18
attack +6 1d6+4 twice plus offhand 1d6 ac 15 | attack 2x +6 1d6+4, +6 1d6 ac=15
attack +6 1d8+4 adv offhand 1d6 ac 15 | attack +6 1d8+4, +6 1d6 ac=15 adv
attack +6 1d8+4 adv, offhand 1d6 ac 15 | attack +6 1d8+4 adv, +6 1d6 ac=15
attack +6 1d8+4 and bonus action 1d4+4 ac 15 | attack +6 1d8+4, +6 1d4+4 ac=15
attack can i one shot a goblin with +5 2d6+3 | attack +5 2d6+3 target=goblin
attack how many rounds to kill an ogre +5 2d6+3 | attack +5 2d6+3 target=ogre
attack +5 2d6+3 target=ogre with adv | attack +5 2d6+3 adv target=ogre
attack rogue +7 1d8+4 sneak 3d6 ac 16 | attack +7 1d8+4 sneak=3d6 ac=16
attack paladin +6 1d8+4 smite 2d8 vs zombie | attack +6 1d8+4 smite=2d8 target=zombie
attack 8 skeletons +4 1d6+2 vs ac 18 | attack 8x +4 1d6+2 ac=18
attack -b 7 -d 1d8+4 -ac 15 | attack +7 1d8+4 ac=15
attack level 5 barbarian vs owlbear | attack barbarian 5 rage target=owlbear
"""

# The input line, and a line that its refusal or its answer suggests.
SUGGESTIONS = """
attack +7 1d6+4, +7 1d6+4 adv ac=15 | attack +7 1d6+4, +7 adv 1d6+4 ac=15
attack +5 2d6x2 ac=15 | attack +5 2d6 x2 ac=15
attack +5 2d6+3 *2 ac=15 | attack +5 2d6+3 x2 ac=15
attack +7 1d8+4, 1d6+4 ac 15 | attack +7 1d8+4, +7 1d6+4 ac 15
attack 1d8 +3 ac 15 | attack +3 1d8 ac 15
attack +7 2d6 vs gobiln | attack +7 2d6 vs goblin
attack +7 2d6 disadvantge | attack +7 2d6 disadvantage
attack +7 2d6 vs goblin ac 17 | attack +7 2d6 target=goblin ac 17
attack +5/2d6+3 ac 14 | attack +5 2d6+3 ac 14
attack +7 1d8, +7 1d6 fire adv ac 15 | attack +7 1d8, +7 adv 1d6 fire ac=15
attack +5 1d8+3 ac=15 3 | attack +5 1d8+3 ac=15 hp=3
attack +5 1d8+3 adv 2d6 ac=15 | attack +5 1d8+3 + 2d6 adv ac=15
attack +7 1d8 vs the ogre ac 15 | attack +7 1d8 target=ogre ac 15
attack +12 2d8+4 resist 15 | attack +12 2d8+4 resist ac=15
attack +7 1d8 level=5 ac 15 | attack +7 1d8 ac=15
"""


@pytest.mark.parametrize(("line", "canonical_line"), parse_rows(PHRASES))
def test_line_has_the_values_of_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(("line", "expected"), parse_rows(SUGGESTIONS))
def test_line_is_suggested(line, expected):
    assert expected in list_suggested_lines(line)


def test_bound_query_has_the_options_of_each_clause():
    query = parse_query("attack +7 1d8 with advantage, +5 1d6 15 22")
    assert query.format() == "attack +7 1d8 adv=yes, +5 1d6 ac=15 hp=22"
    assert query.get_option("adv", clause=1) is None
    assert ask(query.set_option("ac", "18")).values["hit"] == pytest.approx(1 - 0.5**2)


def test_options_before_the_attack_are_compared():
    # Bless adds 2.5 faces in 20, and advantage squares the probability of a miss. A critical adds 18.
    builds = ask("attack bless vs faerie fire on a +7 4d8 attack vs ac 18").values["builds"]
    expected = [18 * (0.625 + 0.05), 18 * (0.75 + 1 - 0.95**2)]
    assert [build["mean"] for build in builds] == pytest.approx(expected)


@pytest.mark.parametrize(
    "line",
    [
        "attack pf2e +12 2d8+4 ac 20 frightened 1 off-guard",
        "attack pf2e +12 2d8+4 20 frightened 2",
        "attack pf2e +12 2d8+4 ac 20 resistance 5",
        "attack +12 2d8+4 ac 20 resistance to fire 5",
        "attack vulnerable 5 +12 2d8+4 ac 15",
        "attack +12 2d8+4 ac 20 exhaustion 2",
    ],
)
def test_value_of_a_condition_or_defence_is_refused_with_no_suggestion(line):
    with pytest.raises(Refusal, match="I can't count") as refusal:
        ask(line)
    assert not refusal.value.suggestions
