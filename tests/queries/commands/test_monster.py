import pytest

from oddsmith.config.entries import (
    ATTRIBUTION_2014,
    ATTRIBUTION_2024,
    EDITION_2014,
    EDITION_2024,
    load_srd_monsters,
)
from oddsmith.queries import Refusal, ask
from oddsmith.render.message import render_answer


def render_reply_text(line):
    return render_answer(ask(line)).content


@pytest.mark.parametrize(
    ("edition", "count", "least_whole"), [(EDITION_2024, 330, 0.8), (EDITION_2014, 323, 0.65)]
)
def test_every_bundled_monster_is_shown_in_one_message(edition, count, least_whole):
    answers = [ask(f"monster {name} rules={edition}") for name in load_srd_monsters(edition)]
    assert [answer.values["name"] for answer in answers] == list(load_srd_monsters(edition))
    assert len(answers) == count
    assert not [answer.headline for answer in answers if render_answer(answer).files]
    assert sum(not answer.values["unmodelled"] for answer in answers) >= least_whole * count


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("ghoul", "DC 10 Con, paralyzed"),
        ("shadow", "strength drain 1d4"),
        ("mage", "Fireball (level 4, 2 uses)"),
        ("medusa", "restrained (save ends), then petrified"),
        ("crocodile", "grappled and restrained (escape DC 12)"),
        ("knight", "Parry"),
        ("young red dragon", "30-foot cone (catches 3)"),
        ("zombie", "Saves"),
    ],
)
def test_conditions_riders_and_spells_are_shown(name, words):
    assert words in render_reply_text(f"monster {name}")


def test_a_class_shows_its_damage_against_one_target():
    values = ask("monster fighter 5").values
    assert values["level"] == 5
    assert values["single_target_damage"] > ask("monster fighter 4").values["single_target_damage"]


def test_older_monsters_fill_the_gaps_and_say_so():
    orc = ask("monster orcs")
    assert [orc.values[key] for key in ("name", "ac", "hp", "cr")] == ["Orc", 13, 15, "1/2"]
    assert "SRD 5.1" in orc.reading
    assert ask("monster goblin").values["name"] == "Goblin Warrior"
    assert ask("monster goblin rules=2014").values["name"] == "Goblin"
    assert ask("monster goblin boss rules=2014").reading.startswith("SRD 5.2.1")


@pytest.mark.parametrize(
    "line",
    [
        *("monster ogre", "cr ogre", "attack +5 1d8+3 vs ogre", "save 8d6 dc=15 dex target=ogre"),
        *("init 3 vs ogre", "duel 3 vs ogre", "encounter 4x3 vs ogre"),
    ],
)
def test_the_edition_is_chosen_by_the_line_or_else_the_server(gm, line):
    assert "SRD 5.1" not in gm.ask(line).reading
    assert "SRD 5.1" in gm.ask(f"{line} rules=2014").reading
    gm.ask("settings rules=2014")
    assert "SRD 5.1" in gm.ask(line).reading
    assert "SRD 5.1" not in gm.ask(f"{line} rules=2024").reading


def test_a_saved_name_keeps_its_meaning_beside_an_older_monster(gm):
    gm.ask("character add Veteran level=3")
    gm.ask("monster add Orc cr=2 hp=99")
    gm.ask("monster add Ogre cr=2 hp=98")
    for rules in (EDITION_2024, EDITION_2014):
        assert gm.ask(f"monster veteran rules={rules}").values["level"] == 3
        assert [gm.ask(f"monster {name} rules={rules}").values["hp"] for name in ("orc", "ogre")] == [99, 98]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cr 5 undead", ["Vampire Spawn", "Wraith"]),
        ("undead cr=5", ["Vampire Spawn", "Wraith"]),
        ("gargantuan monstrosities", ["Roc", "Purple Worm", "Kraken", "Tarrasque"]),
        ("red dragon cr 10", ["Young Red Dragon"]),
        ("hag", ["Sea Hag", "Green Hag", "Night Hag"]),
        ("cr 30 ooze", []),
    ],
)
def test_searching(line, names):
    assert ask(f"monster {line}").values["names"] == names


def test_a_search_includes_homebrew_and_a_typo_is_still_corrected(gm):
    gm.ask("monster add Bone Duke cr=5 type=undead")
    assert gm.ask("monster cr 5 undead").values["names"] == ["Bone Duke", "Vampire Spawn", "Wraith"]
    with pytest.raises(Refusal, match="Did you mean `ogre`"):
        ask("monster orge")


def test_both_editions_are_credited():
    assert {ATTRIBUTION_2024, ATTRIBUTION_2014} <= set(ask("about").notes)


def test_a_rating_pays_for_a_legendary_action_that_costs_more(gm):
    gm.ask(
        "dice import",
        "monsters:\n  Bat King:\n    cr: 5\n    legendary: Nip\n    actions:\n      Nip: "
        "{hit: 5, damage: 4}\n"
        "      Gust: {hit: 5, damage: 10, when: legendary, cost: 2 legendary}",
    )
    assert gm.ask("monster bat king").values["damage_per_round"] == 4 + 10 + 4


def test_a_bound_on_the_rating_of_monsters():
    def search_monsters(text):
        return set(ask(f"monster {text}").values["names"])

    assert (
        search_monsters("undead up to cr 2") - search_monsters("undead under cr 2")
        == search_monsters("undead cr 2")
        != set()
    )
    assert search_monsters("cr 2 or higher undead") | search_monsters("undead under cr 2") == search_monsters(
        "undead"
    )
