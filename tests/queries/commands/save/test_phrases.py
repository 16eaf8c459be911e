"""Model-written `save` lines as a player might type them."""

import random

import pytest

from oddsmith.queries import Refusal, ask
from tests.queries.commands.phrase_tables import assert_equivalent, list_suggested_lines, parse_rows

# The input line, and its canonical form.
PHRASES = """
save DC 15 wisdom save with +2 | save dc=15 bonus=2
save dex+4 dc 15 | save dc=15 bonus=4
save +5 vs 14 | save dc=14 bonus=5
save need 14 with +5 | save dc=14 bonus=5
save d20+3 vs DC 16 with advantage | save dc=16 bonus=3 adv
save 8d6 dc 15 dex +4 half on success | save 8d6 dc=15 bonus=4 half
save 8d6 dc 15 +4 no damage on save | save 8d6 dc=15 bonus=4
save +3 vs dc 15, 8d6 fire, save for half | save 8d6 dc=15 bonus=3 half
save 8d6 dc 15 half 4 enemies with 22 hp each, +2 dex | save 8d6 dc=15 bonus=2 half hp=22 targets=4
save 3d6 dc 15 half vs 6 goblins | save 3d6 dc=15 bonus=2 half hp=10 targets=6
save 3d6 dc 15 goblin x4 | save 3d6 dc=15 bonus=2 hp=10 targets=4
save ogre wis dc 15 | save dc=15 bonus=-2
save death one success and two fails | save death successes=1 failures=2
save 2 failed death saves | save death failures=2
save dragon breath 16d6 dc 21 i have +2 and 48 hp | save 16d6 dc=21 bonus=2 hp=48 half
save 12d6 fire breath dc 17 +3 | save 12d6 fire dc=17 bonus=3 half
save +1 vs dc 14 with bane | save bonus=1 dc=14 bane
save +1 vs dc 14 baned | save bonus=1 dc=14 bane
save im at 0 hp what are my chances | save death
save 8d6 dc=15 bonus=2 + 1d4 half | save 8d6 dc=15 bonus=2+1d4 half
save 8d6 dc=15 bonus=2 +1d4 | save 8d6 dc=15 bonus=2+1d4
save 8d6 DC 15 +2 half | save 8d6 dc=15 bonus=2 half
save fireball at 5th level dc 16 +2 | save 10d6 fire dc=16 bonus=2 half
save 5th level fireball dc 16 +2 | save 10d6 fire dc=16 bonus=2 half
save level 5 fireball +2 dex dc16 | save 10d6 fire dc=16 bonus=2 half
save fire ball upcast to 5 dc 16 +2 | save 10d6 fire dc=16 bonus=2 half
save fireball lvl 5 dc 16 +2 | save 10d6 fire dc=16 bonus=2 half
save fireball 10d6 dc 16 +2 | save 10d6 fire dc=16 bonus=2 half
save how many goblins die to a fireball dc 15, 8 goblins | save 8d6 fire dc=15 half target=8 goblins
save Fireball DC15 on 8 goblins | save 8d6 fire dc=15 half target=8 goblins
save fireball 15 vs 8x goblin | save 8d6 fire dc=15 half target=8 goblins
save fireball dc 15 vs 4x3 | save 8d6 fire dc=15 half vs level 3 x4
save fireball dc 15 against 4 level 3 | save 8d6 fire dc=15 half vs level 3 x4
save fireball dc 15 +2 fire resistance | save 8d6 dc=15 bonus=2 half resist
save fireball dc 15 +2 resistant to fire | save 8d6 dc=15 bonus=2 half resist
save fireball dc 15 +2 restrained | save 8d6 dc=15 bonus=2 half dis
save fireball dc 15 +2 vs restrained target | save 8d6 dc=15 bonus=2 half dis
save fireball dc 15 vs 3 restrained goblins | save 8d6 fire dc=15 half dis target=3 goblins
save sacred flame level 5 dc 14 +1 | save 2d8 dc=14 bonus=1
save spirit guardians dc 15 +1 | save 3d8 dc=15 bonus=1 half
save finger of death dc 18 +3 | save 7d8+30 dc=18 bonus=3 half
save tasha's hideous laughter dc 13 +1 | save dc=13 bonus=1 repeat
save how long does hold person last dc 13 +1 wis | save dc=13 bonus=1 repeat
save dc 13 wis +1 save ends | save dc=13 bonus=1 repeat
save blindness dc 13 con +1 | save dc=13 bonus=1 repeat
save dc 13 con +1 or be paralyzed, repeats each turn | save dc=13 bonus=1 repeat
save dc 15 dex +3 or be restrained | save dc=15 bonus=3
save vs poison dc 15 +3 | save dc=15 bonus=3
save polymorph dc 15 +3 | save dc=15 bonus=3
save dc 15 +3 blessed | save dc=15 bonus=3+1d4
save dc 15 +3 + bless | save dc=15 bonus=3+1d4
save dc 15 +3+bless | save dc=15 bonus=3+1d4
save with bless +3 dc 15 | save dc=15 bonus=3+1d4
save dc 15 +3 bardic inspiration d8 | save dc=15 bonus=3+1d8
save dc 15 +5 exhaustion 2 | save dc=15 bonus=1
save dc 15 +5 2 levels of exhaustion | save dc=15 bonus=1
save dc 15 dex +3 three quarters cover | save dc=15 bonus=8
save dc 15 +3 3/4 cover | save dc=15 bonus=8
save concentration +5 took 30 damage war caster | save dc=15 bonus=5 adv
save conc +5 dmg 31 adv | save dc=15 bonus=5 adv
save con save +5 concentration 30 dmg with warcaster | save dc=15 bonus=5 adv
save keep concentration on haste after 30 damage with +5 and eldritch mind | save dc=15 bonus=5 adv
save war caster +5 dc 15 | save dc=15 bonus=5 adv
save concentration +3 3 hits of 8 | save concentration bonus=3 8, 8, 8
save concentration +3 3x | save concentration bonus=3 8, 8, 8
save dc 17 +7 3 legendary resistances | save dc=17 bonus=7 legendary=3
save dc 17 +7 with legendary resistance | save dc=17 bonus=7 legendary=3
save dc 17 +7 3 LR left | save dc=17 bonus=7 legendary=3
save how many casts to burn through 3 legendary resistances dc 17 +7 | save dc=17 bonus=7 legendary=3
save death saves with bless 2 fails | save death bonus=1d4 failures=2
save dying 2 failures blessed | save death bonus=1d4 failures=2
save 6d6 dc 21 basic reflex +11 | save game=pf2e 6d6 dc=21 bonus=11
save pf2e crit fail chance 6d6 breath weapon dc 21 +11 | save game=pf2e 6d6 dc=21 bonus=11
save pathfinder 2e basic reflex dc 21 +11 6d6 electricity | save game=pf2e 6d6 dc=21 bonus=11
save pf2 6d6 dc 21 will +13 frightened 2 | save game=pf2e 6d6 dc=21 bonus=11
save pf2e 1d6 persistent fire damage | save game=pf2e persistent=1d6
save 1d6 bleed | save game=pf2e persistent=1d6
save 1d6 fire persistent | save game=pf2e persistent=1d6
save dying 2 | save game=pf2e dying=2
save recovery check dying 2 | save game=pf2e dying=2
save pf2e recovery dying 2 | save game=pf2e dying=2
save pf2e wounded 1 | save game=pf2e dying=2
save pf2e flat check dc 5 | save dc=5 bonus=0
save dc 5 flat check | save dc=5 bonus=0
save 18 dex +4 12d8 half on success | save 12d8 dc=18 bonus=4 half
save vs 3 goblins dc=15 level 5 fireball | save 10d6 fire dc=15 half target=3 goblins
save fireball vs 3 goblins dc 15 level=5 | save 10d6 fire dc=15 half target=3 goblins
save fireball dc 15 target=ogre, 2 goblins | save fireball dc=15 vs ogre, 2 goblins
save 22 dc 15 +2 vs goblin | save dmg=22 dc=15 bonus=2 hp=10
save dmg=8d6 half fire dc 15 vs +3 restrained | save 8d6 dc=15 bonus=3 half dis
save pf2e 6d6 dc 21 +11 resistance 3 | save game=pf2e 6d6 dc=21 bonus=11 reduction=3
"""

# The input line, and a line that its refusal or its answer suggests.
SUGGESTIONS = """
save 8d6 +2 dc 15 | save 8d6 bonus=+2 dc 15
save 8d6 dc 15 4 mooks 15 hp | save 8d6 dc 15 targets=4 15 hp
save inflict wounds dc 14 +2 rules=2014 | attack +6 inflict wounds rules=2014
save inflict wounds dc 14 level 3 vs ogre rules=2014 | attack +6 inflict wounds rules=2014 level=3 target=ogre
save fire bolt +7 hp=12 | attack +7 fire bolt hp=12
save fire bolt | attack +5 fire bolt
save fireball +2 rules=2014 | save fireball bonus=+2 rules=2014 dc=10..20
save hold person dc=15 vs 3 ogres rules=2014 | save hold person dc=15 rules=2014 bonus=-2 targets=3
save fireball dc=12..14 vs gobiln rules=2014 | save fireball dc=12..14 vs goblin rules=2014
"""


@pytest.mark.parametrize(("line", "canonical_line"), parse_rows(PHRASES))
def test_line_has_the_values_of_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(("line", "expected"), parse_rows(SUGGESTIONS))
def test_line_is_suggested(line, expected):
    assert expected in list_suggested_lines(line)


@pytest.mark.parametrize(
    "line", ["save fireball +1..3", "save fire bolt dc=12..14", "save 3d8 dc 17 13 adv crit=18 ac 16"]
)
def test_no_suggestion_drops_a_typed_number(line):
    assert not list_suggested_lines(line)


def test_second_bonus_is_not_damage():
    with pytest.raises(Refusal, match="bonus is given twice"):
        ask("save fireball dc 15 +2 bonus=5")


def test_any_mixture_of_words_is_answered_or_refused():
    pieces = [
        *(
            "fireball",
            "hold person",
            "sleep",
            "bane",
            "bless",
            "restrained",
            "or stunned",
            "war caster",
            "8d6",
            "22",
        ),
        *(
            "+2",
            "adv",
            "half",
            "level 5",
            "legendary",
            "repeat",
            "concentration",
            "pf2e",
            "persistent 1d6",
            "hp=9",
        ),
        *(
            "vs 3 goblins",
            "vs lich, rogue 7",
            "dying 2",
            "death",
            "exhaustion 2",
            "3x",
            "resist",
            "fire",
            "+",
            "or",
        ),
    ]
    rng, answered = random.Random(1), 0
    for _ in range(400):
        words = [*rng.sample(pieces, rng.randint(1, 4)), "dc=15"]
        rng.shuffle(words)
        try:
            answered += bool(ask(f"save {' '.join(words)}").headline)
        except Refusal:
            continue
    assert answered > 100


@pytest.mark.parametrize("name", ["blindness/deafness", "blindness", "Blindness / Deafness"])
def test_a_spell_with_two_names_goes_by_either_or_both(name):
    assert ask(f"save {name} dc=15 +2").reading.startswith("Blindness/Deafness")
