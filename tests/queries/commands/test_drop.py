from collections import Counter

import pytest
from scipy import stats

from tests.queries.commands.luck_helpers import (
    approximate,
    assert_alternative,
    assert_equivalent,
    assert_refused,
    assert_sweep_matches_points,
    get_answer,
    get_refusal_message,
    get_values,
)


@pytest.mark.parametrize("one_in", [2, 10, 5000, 10**9])
@pytest.mark.parametrize("need", [1, 10, 300])
def test_a_plain_drop_is_negative_binomial(one_in, need):
    waits = stats.nbinom(need, 1 / one_in, loc=need)
    for tries in (need, need * one_in, 2 * need * one_in):
        actual = get_values(f"drop 1/{one_in} need={need} tries={tries} since=7")
        assert actual["dry"] == pytest.approx(waits.sf(tries), rel=1e-9, abs=1e-290)
        assert actual["done"] == pytest.approx(waits.cdf(tries), rel=1e-9, abs=1e-290)
    assert (actual["mean"], actual["sd"]) == approximate((waits.mean(), waits.std()))
    for key, share in (("median", 0.5), ("tries_90", 0.9), ("tries_99", 0.99)):
        assert waits.cdf(actual[key] - 1) < share <= waits.cdf(actual[key]) + 1e-12


@pytest.mark.parametrize(
    ("rules", "probability_on"),
    [
        ("10% pity=12", lambda turn: 1 if turn == 12 else 0.1),
        ("0% pity=9", lambda turn: turn == 9),
        ("2% soft=5 step=15%", lambda turn: min(0.02 + 0.15 * max(turn - 4, 0), 1)),
        ("10% step=10%", lambda turn: min(0.1 * turn, 1)),
        ("1% soft=6 step=6% pity=10", lambda turn: 1 if turn == 10 else 0.01 + 0.06 * max(turn - 5, 0)),
        ("between=4-11", lambda turn: (turn >= 4) / (12 - turn)),
        ("between=4-11 pity=9", lambda turn: 1 if turn == 9 else (turn >= 4) / (12 - turn)),
    ],
)
@pytest.mark.parametrize(("need", "since"), [(1, 0), (1, 6), (3, 0), (3, 6)])
def test_a_timer_against_playing_it_out(rules, probability_on, need, since):
    states, dry = {(0, since): 1.0}, []
    while states:
        dry.append(sum(states.values()))
        after = Counter()
        for (obtained, waited), probability in states.items():
            after[obtained + 1, 0] += probability * probability_on(waited + 1)
            after[obtained, waited + 1] += probability * (1 - probability_on(waited + 1))
        states = {
            state: probability for state, probability in after.items() if state[0] < need and probability
        }
    actual = get_values(f"drop {rules} need={need} since={since} tries=8")
    dry.append(0)
    assert actual["mean"] == approximate(sum(dry))
    assert actual["dry"] == approximate(dry[min(8, len(dry) - 1)])
    assert actual["next"] == approximate(float(probability_on(since + 1)))
    assert actual["most"] == len(dry) - 1
    assert actual["median"] == next(
        tries for tries, probability in enumerate(dry) if probability <= 0.5 + 1e-12
    )


def test_a_timer_is_drawn_beside_the_plain_drop():
    reply = get_answer("drop between=50-150")
    assert reply.values["plain"]["mean"] == approximate(100)
    assert [series.label for series in reply.chart.panels[0].series] == ["Yours", "Plain"]


@pytest.mark.parametrize("text", ["0.1%", "0,1%", "0.1", "0,1 %", "1/1,000", "1 in 1000"])
def test_ways_to_write_a_chance(text):
    assert get_values(f"drop {text}")["mean"] == approximate(1000)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0%", "never"),
        ("pity=90", "chance"),
        ("1% soft=74", "step"),
        ("1% soft=95 step=6 pity=90", "never start"),
        ("1% pity=90 since=90", "certain by try 90"),
        ("100% since=3", "certain"),
        ("between=150-50", "low to high"),
        ("1% 2%", "one chance"),
        ("between=1-1000000 need=500", "limit"),
    ],
)
def test_refusals(text, reason):
    assert reason in get_refusal_message(f"drop {text}")


@pytest.mark.parametrize(
    ("line", "canonical_line"),
    [
        ("drop 1/128 300 kills", "drop 1/128 tries=300"),
        ("drop 1 in 5000 after 8000 kc", "drop 1/5000 tries=8000"),
        ("drop 10% need 3 in 25 runs", "drop 10% need=3 tries=25"),
        ("drop 10% need 1 in 25 runs", "drop 10% tries=25"),
        ("drop 50% 3 in 25", "drop 50% need=3 tries=25"),
        ("drop 3 in 128", "drop 3/128"),
        ("drop 5% x40", "drop 5% tries=40"),
        ("drop 1% in=40", "drop 1% tries=40"),
        ("drop 1/5.000 10k", "drop 1/5000 tries=10000"),
        ("drop 0,8% 150 pulls", "drop 0.8% tries=150"),
        ("drop 1/5000 dragon warhammer 3,000 kc", "drop 1/5000 tries=3000"),
        ("drop 1/128 dry for 300 kills", "drop 1/128 since=300"),
        ("drop 5% twice in 30 kills", "drop 5% need=2 tries=30"),
        ("drop how many tries for a 95% chance at 2%", "drop 2% sure=95"),
        ("drop 0.6% pity=90 50/50", "drop 0.6% pity=90 featured=50%"),
        (
            "drop 0.6% pity 90 lost the 50/50 60 pulls need 2",
            "drop 0.6% pity=90 featured=50 guaranteed=yes tries=60 need=2",
        ),
        ("drop 0.6% soft pity at 74 +6% hard pity at 90", "drop 0.6% soft=74 step=6 pity=90"),
        ("drop 2% with pity at 50, i'm 30 pulls in", "drop 2% pity=50 since=30"),
        ("drop between 50 and 150", "drop between=50-150"),
        ("drop between=50..150", "drop between=50-150"),
        ("drop 1 in 4096 shiny 3000 eggs already did 2000", "drop 1/4096 tries=3000 since=2000"),
        ("drop 1/4096 3000 eggs, already did 2000", "drop 1/4096 tries=3000 since=2000"),
        ("drop 1/100 50 more kills, already did 200", "drop 1/100 tries=50 since=200"),
        ("drop 1/100 already 200 kills 50 more", "drop 1/100 tries=50 since=200"),
        ("drop 1/100 did 200 kills, next 50", "drop 1/100 tries=50 since=200"),
        ("drop 1/100 200 done 50 left", "drop 1/100 tries=50 since=200"),
        ("drop 1/100 200 kills done, 5 to go", "drop 1/100 tries=5 since=200"),
        ("drop 1/100 i've done 20 runs chance in the next 50", "drop 1/100 tries=50 since=20"),
        ("drop 1% pity 90 already pulled 60", "drop 1% pity=90 since=60"),
        ("drop 1% pity 90 60 pulls in 20 left", "drop 1% pity=90 since=60 tries=20"),
        ("drop 1% 2 more in 100 kills", "drop 1% need=2 tries=100"),
        ("drop 1% pulled 3 in 100 pulls", "drop 1% need=3 tries=100"),
        ("drop 1% already pulled 3 in 100 pulls", "drop 1% need=3 tries=100"),
        ("drop 1% did 200 kills, 5 more kills", "drop 1% since=200 tries=5"),
        ("drop 1% dry for 200 kills, next 50 kills", "drop 1% since=200 tries=50"),
        ("drop 1% since 200 kills, 50 more kills", "drop 1% since=200 tries=50"),
        ("drop 1% increase=2% tries=9", "drop 1% step=2 tries=9"),
        ("drop 1% did 300 kills got 2", "drop 1% tries=300 need=2"),
        ("drop how many kills for a 90% chance of a 2% dragon pickaxe", "drop 2% sure=90"),
        ("drop 1% +2% per kill 10 kills", "drop 1% step=2 tries=10"),
        ("drop 20% two in a row", "streak 20% run=2"),
        ("drop 1/100 twice in a row", "streak 1% run=2"),
        ("drop 5% back to back in 100 kills", "streak 5% run=2 in=100"),
        ("drop 4% twice a week for 10 weeks", "drop 4% tries=20"),
        ("drop 1% 5 runs a day for 30 days", "drop 1% tries=150"),
        ("drop 2 ten pulls at 3%", "drop 3% tries=20"),
        ("drop 25% on first try", "drop 25% tries=1"),
    ],
)
def test_line_equals_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(
    ("line", "expected_line"),
    [
        ("drop 1 in 5000 after 8000 kc", "drop 1 in 5000 since 8000 kc"),
        ("drop 5% 3", "drop 5% need=3"),
    ],
)
def test_ambiguous_line_offers_its_alternative(line, expected_line):
    assert_alternative(line, expected_line)


@pytest.mark.parametrize(
    ("line", "expected_suggestions"),
    [
        ("drop 128", ["drop 1/128"]),
        ("drop 1% pitty 90", ["drop 1% pity 90"]),
        ("drop 1% 20 kills per hour", []),
        ("drop 1% exactly 2 drops in 100 kills", []),
        ("drop 1% pity=90 guaranteed need=2", ["drop 1% pity=90 guaranteed=yes need=2 featured=50%"]),
        ("drop 3% with 50% more magic find 40 kills", []),
        ("drop 3% 150 magic find", []),
        ("drop 1% 100 kills 50% increase", []),
        ("drop 3% lucky ring 50% 40 kills", []),
        ("drop 3% 40 kills 60% luck", []),
        ("drop 3% 50% more likely 40 kills", []),
        ("drop 3% +50% amulet 40 kills", []),
        ("drop 1% already have 2 need 5", []),
        ("drop 3% +50% 40 kills", ["drop 3% step=+50% tries=40"]),
    ],
)
def test_unclear_line_is_refused(line, expected_suggestions):
    assert_refused(line, expected_suggestions)


@pytest.mark.parametrize(
    "template",
    [
        "drop 2% {} kills",
        "drop 2% pity=20 50/50 need={}",
    ],
)
def test_range_gives_each_of_its_points(template):
    assert_sweep_matches_points(template)


@pytest.mark.parametrize(
    ("line", "has_bare_number"),
    [
        ("drop 0,6%", False),
        ("drop 1 in 5,000", False),
    ],
)
def test_footer_notes_only_a_bare_number(line, has_bare_number):
    assert ("bare number" in get_answer(line).reading) == has_bare_number


def test_a_drop_answers_what_was_asked():
    assert "still dry after 200 tries 13.4%" in get_answer("drop not getting a 1% drop in 200 tries").headline
    assert get_answer("drop 1/128 300 kills dry").headline.startswith("Going 300 tries dry happens 9.5%")
    assert get_values("drop 1% 95% sure")["tries_sure"] == 299
    assert get_values("drop 1% pity=90 50/50 sure=100")["tries_sure"] == 180


def test_the_reading_repeats_a_step_in_full():
    assert "0.25 points" in get_answer("drop 1% soft=50 step=0.25%").reading


def test_past_tries_do_not_count_towards_the_drop():
    values = get_values("drop 1/100 50 more kills, already did 200")
    assert (values["done"], values["dry_so_far"]) == approximate((1 - 0.99**50, 0.99**200))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("drop 1/512 2 rolls 300 kills", (511 / 512) ** 600),
        ("drop 2 × 1/512 300 kills", (511 / 512) ** 600),
        ("drop 1/512 300 kills 2 rolls per kill", (511 / 512) ** 600),
        ("drop 1/128 3 rolls each kill 100 kills", (127 / 128) ** 300),
        ("drop 1% 200 rolls", 0.99**200),
        ("drop 1% rolls=2 tries=100 need=2", stats.binom.cdf(1, 200, 0.01)),
        ("drop 1% over 2 drops in 300 kills", stats.binom.cdf(2, 300, 0.01)),
        ("drop 1% only 1 drop in 500 kills", stats.binom.cdf(1, 500, 0.01)),
    ],
)
def test_rolls_and_counts_in_words(line, expected):
    assert get_values(line)["dry"] == approximate(expected)


def test_multiplied_drop_chance_offers_the_drop_count():
    assert get_answer("drop 2 × 1/512 300 kills").suggestions[0].line == "drop 1/512 need=2 tries=300"


@pytest.mark.parametrize("line", ["genshin 70 pity lost 50/50 30 wishes", "pity=90 75/25 tries=30"])
def test_a_split_beside_pity_is_not_the_chance_of_a_drop(line):
    assert "Give the chance of a drop too" in get_refusal_message(f"drop {line}")
