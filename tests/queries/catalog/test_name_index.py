"""The name index, and the lines whose meaning depends on it."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog import name_index
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.name_index import NameIndex, NameScope
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.parsing.entities import CREATURE_KINDS, RULE_KINDS, EntityKind
from oddsmith.queries.parsing.tokenizer import TokenKind, join_tokens, tokenize

COMBAT_SCOPE = NameScope(CREATURE_KINDS | RULE_KINDS)


def list_marked_names(text, catalog, scope=COMBAT_SCOPE):
    tokens = NameIndex(catalog).mark_names(tokenize(text), scope)
    return [(token.text, token.entity.kind) for token in tokens if token.kind is TokenKind.NAME]


@pytest.fixture
def party_gm(gm):
    gm.ask("character add Aria rogue 5")
    gm.ask("character add Old Tom cleric 5")
    gm.ask("group add heroes Aria, Old Tom")
    return gm


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("shield", [("shield", EntityKind.SPELL)]),
        ("shield guardian", [("shield guardian", EntityKind.MONSTER)]),
        ("mage armor, 2 mages", [("mage armor", EntityKind.SPELL), ("mages", EntityKind.MONSTER)]),
        ("5th level rogue greatsword+3", [("5th level rogue", "class levels"), ("greatsword", "weapons")]),
        ("ogre=3 cr=5", [("cr=5", EntityKind.MONSTER)]),
    ],
)
def test_the_longest_name_wins(text, expected):
    assert list_marked_names(text, Catalog(Context())) == expected


def test_a_saved_name_outranks_bundled_names_and_keywords_but_not_reserved_words(gm):
    scope = COMBAT_SCOPE._replace(reserved_words=["hex"], get_keywords=lambda: ["rage"])
    assert list_marked_names("bless rage hex", open_catalog(gm.context), scope) == [("bless", "spells")]
    for name in ("Bless", "Rage", "Hex"):
        gm.ask(f"character add {name} bard 3")
    expected = [("bless", "characters"), ("rage", "characters")]
    assert list_marked_names("bless rage hex", open_catalog(gm.context), scope) == expected


def test_annotation_keeps_the_tokens_and_finds_every_kind(party_gm):
    party_gm.ask("dice add deck cup 6 red, 3 green")
    tokens = tokenize("old tom heroes cup boost pathfinder sleight of hand wizard xyzzy")
    annotated = NameIndex(open_catalog(party_gm.context)).annotate_names(tokens, ())
    assert [token._replace(entity=None) for token in annotated] == tokens
    assert [token.entity and token.entity.kind for token in annotated] == [
        *("characters", "characters", "groups", "decks", "dice", "checks"),
        *("skills", "skills", "skills", "classes", None),
    ]
    assert join_tokens([token for token in annotated if token.is_saved_name]) == "old tom heroes cup"


@pytest.mark.parametrize(
    "line",
    ["odds 2d6 at least 7", "odds +5 dc 15 adv", "init 8:rolltwice 1", "check blades 3", "drop 1% 100 tries"],
)
def test_a_line_with_no_candidate_name_loads_no_monsters(line, monkeypatch):
    monkeypatch.setattr(name_index.NameIndex, "_creature_index", property(lambda _: pytest.fail("loaded")))
    assert ask(line).headline


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("check wizard 9 athletics dc 15", "wizard 9"),
        ("check 5e athletics dc 15 fighter 5", "fighter 5"),
        ("check Aria stealth dc 15", "Aria"),
        ("check stealth dc 15", "stealth"),
        ("check stealth dc 15 guidance", "stealth"),
        ("check pf2e athletics dc 15", "athletics"),
        ("check 5e heroes +5 stealth dc 15", "heroes"),
        ("roll 5e stealth dc 15", "stealth"),
        ("odds Aria athletics dc 15", "Aria"),
        ("odds Old Tom perception dc 12", "Old Tom"),
        ("odds heroes stealth dc 14", "heroes"),
        ("odds heroes stealth +5 dc 14", "heroes"),
        ("odds stealth dc 14", "stealth"),
        ("odds stealth +1d4 dc 14", "stealth"),
        ("odds sleight of hand dc 14 adv", "sleight of hand"),
        ("odds fireball dc 15", "fireball"),
        ("odds 8d6 fireball vs ogre", "ogre"),
        ("odds 2d6+3 greatsword rage", "rage"),
        ("odds athletics +5 dc 15 rage", "rage"),
        ("compare stealth adv vs stealth dc 15", "stealth"),
        ("roll Aria stealth dc 15", "Aria"),
        ("init invisible goblin +2 vs 3", "invisible"),
    ],
)
def test_a_name_without_its_numbers_is_refused(party_gm, line, name):
    assert f"`{name}" in party_gm.get_refusal_message(line).splitlines()[0]


@pytest.mark.parametrize(
    ("line", "key", "expected"),
    [
        ("odds stealth +5 dc 14", "chance", 12 / 20),
        ("odds stealth +0 dc 14", "chance", 7 / 20),
        ("odds Aria stealth +5 dc 14", "chance", 12 / 20),
        ('odds "stealth" dc 14', "chance", 7 / 20),
        ("odds nat 20 stealth", "chance", 1 / 20),
        ("odds 8d6 fireball", "mean", 28),
        ("odds 1d8+3+1d6 longsword hex", "mean", 11),
        ("check wizard +9 athletics dc 15", "success", 15 / 20),
        ("check blades Aria 3", "success", 7 / 8),
        ("check gurps stealth 10", "success", 1 / 2),
    ],
)
def test_a_name_beside_its_numbers_is_a_label(party_gm, line, key, expected):
    assert party_gm.ask(line).values[key] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("encounter paladin 6 warlock 2, cleric 8 vs rat", "multiclass"),
        ("encounter fighter 4 rogue 4, cleric 8 hard", "multiclass"),
        ("encounter fighter 3/rogue 2 vs rat", "multiclass"),
        ("encounter level 5 fighter rogue, cleric vs rat", "multiclass"),
        ("attack paladin 6 warlock 2 ac 15", "multiclass"),
        ("save fireball dc 15 vs fighter 3 / rogue 2", "multiclass"),
        ("init paladin 6 warlock 2, cleric 8", "multiclass"),
        ("group add trio paladin 6 warlock 2, cleric 8", "multiclass"),
        ("character add Vee fighter 3/rogue 2", "multiclass"),
        ("character add Vee fighter rogue 5", "multiclass"),
        ("attack assassin rogue 5 ac 15", "subclass or species"),
        ("encounter rogue 6 assassin, cleric 5 vs rat", "subclass or species"),
        ("encounter level 6 berserker barbarian vs rat", "subclass or species"),
        ("save fireball dc 15 vs goblin rogue 2", "subclass or species"),
        ("group add trio half-elf bard 6, cleric 8", "subclass or species"),
        ("init vengeance paladin 6 vs goblin", "a level or a bonus"),
        ("encounter Aria rogue 5 vs rat", "one creature or two"),
        ("character add Vee vengeance paladin 6", "part of the name"),
        ("character add Vee Oath of the Ancients Paladin 6", "part of the name"),
        ("character add vee wood elf ranger 6", "part of the name"),
        ("character add Vee Battle Master level 5", "part of the name"),
    ],
)
def test_one_character_is_never_several_creatures_or_a_longer_name(party_gm, line, message):
    exported = party_gm.export_homebrew()
    assert message in party_gm.get_refusal_message(line)
    assert party_gm.export_homebrew() == exported


def test_the_refusal_offers_the_party_with_commas():
    with pytest.raises(Refusal) as exc_info:
        ask("attack paladin 6 warlock 2 ac 15")
    assert [offer.line for offer in exc_info.value.suggestions] == ["attack paladin 6, warlock 2 ac 15"]


@pytest.mark.parametrize("name", ['"Vee vengeance"', "Vee the Bold", "Tom Hunter", "old tom"])
def test_a_name_of_several_words_is_saved(gm, name):
    gm.ask(f"character add {name} paladin 6")
    assert gm.ask(f"character {name}").values["name"] == name.strip('"')


def test_a_party_of_one_level_needs_no_commas():
    expected = ask("attack fighter 5, cleric 5, rogue 5 ac 15").values
    assert ask("attack fighter 5 cleric 5 rogue 5 ac 15").values == expected


def test_a_stored_group_keeps_its_members(gm):
    gm.ask("dice import", "groups:\n  trio: paladin 6 warlock 2, assassin rogue 8\n")
    expected = gm.ask("init level 6 paladin, level 2 warlock, assassin, level 8 rogue").values["mean_place"]
    assert gm.ask("init trio").values["mean_place"] == expected


def test_a_stored_group_may_have_a_dash_between_creatures(gm):
    gm.ask("dice import", "groups:\n  foes: ogre - troll\n")
    assert gm.ask("init foes").values["mean_place"] == gm.ask("init ogre, troll").values["mean_place"]
