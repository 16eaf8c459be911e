from itertools import product

import icepool
import pytest

from oddsmith.queries import Refusal, ask


def get_offered_dice(line):
    return [option["dice"] for option in ask(f"dmg {line}").values["options"]]


def test_the_articles_target():
    answer = ask("dmg 33")
    assert answer.headline == "Use 33 (6d10)."
    assert (answer.values["steadiest"], answer.values["swingiest"]) == ("12d4+3", "3d20")
    (option,) = (option for option in answer.values["options"] if option["dice"] == "8d6+5")
    exact = 8 @ icepool.d(6) + 5
    assert (option["mean"], option["min"], option["max"]) == (33, 13, 53)
    assert option["sd"] == pytest.approx(float(exact.sd()))
    assert option["range_90"] == [exact.quantile_high(5), exact.quantile_low(95)]


@pytest.mark.parametrize("target", [1, 2.5, 7, 12.3, 16.5, 33, 47, 88.5])
def test_the_offer_agrees_with_a_search_of_everything(target):
    expected = []
    for sides in (4, 6, 8, 10, 12, 20):
        candidates = [
            (abs(n * (sides + 1) / 2 + bonus - target), bonus, n)
            for n, bonus in product(range(1, 50), range(90))
        ]
        canonical = min(candidate for candidate in candidates if candidate[1] == 0)
        exact = sorted(candidate for candidate in candidates if candidate[1] > 0 and candidate[0] == 0)[:1]
        expected += [(round(miss, 9), bonus > 0, n, sides, bonus) for miss, bonus, n in [canonical, *exact]]
    formatted = [
        f"{n}d{sides}" + (f"+{bonus}" if flat else "") for _, flat, n, sides, bonus in sorted(expected)
    ]
    assert get_offered_dice(str(target)) == formatted


def test_the_steadiest_and_swingiest_are_those_of_the_whole_table():
    values = ask("dmg 19 attacks=2 mod=3").values
    assert (values["steadiest"], values["swingiest"]) == ("3d4+3", "1d20+3")


def test_options():
    assert get_offered_dice("33 mod=0 spread=high")[0] == "3d20"
    assert get_offered_dice("33 dice=d6, d8 mod=0") == ["7d8", "9d6", "10d6", "8d8"]
    assert get_offered_dice("1,000 dice=d4")[0] == "400d4"
    assert get_offered_dice("8 mixed mod=0")[0] == "1d10+1d4"
    assert get_offered_dice("33 max=34") == ["1d4+30"]
    assert ask("dmg 3 mod=0").headline == "Use 2 (1d4): it averages 2.5, for a target of 3."
    assert ask("dmg cr=5").values["target"] == 35.5
    assert all(o["min"] >= 20 and o["max"] <= 45 for o in ask("dmg 33 min=20 max=45").values["options"])


def test_damage_is_never_below_zero():
    (option,) = ask("dmg 0.5 dice=d4 mod=-2").values["options"]
    assert (option["dice"], option["min"], option["mean"]) == ("1d4-2", 0, pytest.approx(0.75))


@pytest.mark.parametrize(
    "source_text", ["33 cr=5", "33 34", "33 min=40", "33 dice=d1", "33 dice=d6 mixed", "33 big", "mod=2", "0"]
)
def test_refusals(source_text):
    with pytest.raises(Refusal):
        ask(f"dmg {source_text}")
