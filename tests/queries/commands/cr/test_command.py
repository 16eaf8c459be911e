import pytest

from oddsmith.config.entries import load_srd_monsters
from oddsmith.queries import Refusal, ask
from oddsmith.queries.parsing.ratings import load_rating_table


def get_rating_values(line):
    return ask(f"cr {line}").values


@pytest.mark.parametrize("rating", load_rating_table().ratings, ids=lambda rating: rating.name)
def test_each_row_rates_as_itself_and_its_dice_fit(rating):
    for hp, damage in zip(rating.hit_points, rating.damage, strict=True):
        assert (
            get_rating_values(f"hp={hp} ac={rating.armor_class} dmg={damage} dc={rating.save_dc}")["cr"]
            == rating.name
        )
    row = get_rating_values(rating.name)
    rolled = get_rating_values(f"hp=1 ac=1 hit=0 dmg={row['hit_dice']}")["damage_per_round"]
    assert rating.hit_points[0] <= rolled <= rating.hit_points[1]
    assert (
        get_rating_values(f"hp=1 ac=1 hit={rating.attack_bonus} dmg={row['dice']}")["offensive"]
        == rating.name
    )
    assert get_rating_values(f"cr{rating.name}")["cr"] == rating.name


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("hp=135 ac=18 dmg=33 hit=6", ("6", "5", "6")),
        ("hp=135 ac=12 dmg=33 hit=5", ("4", "5", "5")),
        ("hp=135 ac=15 dmg=13d4 hit=6", ("5", "4", "5")),
        ("hp=135 ac=15 dmg=33 hit=6 dc=19", ("5", "7", "6")),
        ("hp=10 ac=13 dmg=10 hit=3", ("1/8", "1", "1/2")),
        ("hp=135 ac=15 dmg=33 hit=6 resist", ("9", "5", "7")),
        ("hp=135 ac=15 dmg=33 hit=6 legendary=1 flies", ("7", "5", "6")),
    ],
)
def test_ratings_worked_from_the_table(line, expected):
    actual = get_rating_values(line)
    assert (actual["defensive"], actual["offensive"], actual["cr"]) == expected


@pytest.mark.parametrize(
    ("line", "effective", "counted"),
    [
        ("troll", (139, 15, 7), "Regeneration 15"),
        ("troll regeneration=0", (94, 15, 7), ""),
        ("wolf", (11, 12, 5), "Pack Tactics"),
        ("imp", (21, 15, 5), "Magic Resistance"),
        ("hp=100 ac=13 dmg=20 hit=4 regen=10 resist", (230, 13, 4), "Regeneration 10"),
        ("hp=100 ac=13 dmg=20 hit=4 magic_resistance pack_tactics", (100, 15, 5), "Pack Tactics"),
    ],
)
def test_traits_change_the_effective_numbers(line, effective, counted):
    answer = ask(f"cr {line}")
    assert tuple(answer.values[f"effective_{key}"] for key in ("hp", "ac", "hit")) == effective
    assert counted in answer.reading if counted else "counts" not in answer.reading


@pytest.mark.parametrize(
    ("line", "omitted"),
    [
        ("knight", "Parry"),
        ("skeleton", "immunities and vulnerabilities"),
        ("wyvern", "Flight"),
        ("troll to=9", "Regeneration 15"),
    ],
)
def test_what_is_left_out_is_named(line, omitted):
    assert any(note.startswith("Not counted") and omitted in note for note in ask(f"cr {line}").notes)


def test_damage_counts_three_rounds_areas_and_legendary_actions():
    breath, rend, rays = 2 * 59.5, 18.5, 3 * 7
    expected = (breath + 2 * (2 * rend + rays)) / 3 + 2 * rend + rays
    assert get_rating_values("adult red dragon")["damage_per_round"] == pytest.approx(expected)


@pytest.mark.parametrize("target", ["3", "12"])
def test_every_monster_rescales_to_the_rating_asked_for(target):
    armed = [name for name, entry in load_srd_monsters().items() if "actions" in entry.data]
    assert [name for name in armed if get_rating_values(f"{name} to={target}")["cr"] != target] == []


def test_the_goblin_chief():
    actual = get_rating_values("goblin boss to=5")
    assert (actual["hp"], actual["ac"], actual["actions"][0]["damage"]) == (138, 15, "5d6")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hp=10 ac=12", "`dmg=`"),
        ("5 hp=10", "no place"),
        ("to=5", "needs a name"),
        ("seahorse to=5", "no damage"),
    ],
)
def test_refusals(line, words):
    with pytest.raises(Refusal) as refusal:
        get_rating_values(line)
    assert words in refusal.value.message


def test_legendary_actions_are_not_legendary_resistances():
    with pytest.raises(Refusal, match="Add the damage of legendary actions"):
        ask("cr hp 200 ac 18 dpr 60 +9 3 legendary actions")
