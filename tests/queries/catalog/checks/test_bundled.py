"""Every bundled check against a reference implementation of its rules, over every roll of the dice."""

import math
import random
from collections import Counter
from itertools import product

import pytest

from oddsmith.config.entries import load_bundled_section
from oddsmith.queries import ask
from oddsmith.render.message import render_answer
from tests.queries.catalog.checks.game_rules import GAMES_WITH_FIGURES


def enumerate_rolls(*sides):
    return [(roll, 1 / math.prod(sides)) for roll in product(*(range(1, size + 1) for size in sides))]


def enumerate_d20(has_advantage, has_disadvantage):
    return [
        (
            max(roll)
            if has_advantage > has_disadvantage
            else min(roll)
            if has_disadvantage > has_advantage
            else roll[0],
            p,
        )
        for roll, p in enumerate_rolls(20, 20)
    ]


def enumerate_5e(bonus, dc, adv, dis):
    for die, p in enumerate_d20(adv, dis):
        yield p, "success" if die + bonus >= dc else "failure", []


def enumerate_pf2e(bonus, dc, fortune, misfortune):
    steps = ["critical failure", "failure", "success", "critical success"]
    for die, p in enumerate_d20(fortune, misfortune):
        total = die + bonus
        step = 3 if total >= dc + 10 else 2 if total >= dc else 0 if total <= dc - 10 else 1
        yield p, steps[min(step + 1, 3) if die == 20 else max(step - 1, 0) if die == 1 else step], []


def enumerate_blades(dice):
    for roll, p in enumerate_rolls(*[6] * (dice or 2)):
        best = max(roll) if dice else min(roll)
        outcome = "success" if best == 6 else "partial" if best > 3 else "failure"
        yield p, "critical" if dice and roll.count(6) > 1 else outcome, []


def enumerate_pbta(bonus, adv, dis):
    for roll, p in enumerate_rolls(6, 6, 6):
        total = bonus + sum(roll) - (min(roll) if adv > dis else max(roll) if dis > adv else roll[0])
        yield p, "strong hit" if total > 9 else "weak hit" if total > 6 else "miss", []


def enumerate_ironsworn(bonus):
    for (action, *challenge), p in enumerate_rolls(6, 10, 10):
        beaten = sum(min(action + bonus, 10) > die for die in challenge)
        yield p, ["miss", "weak hit", "strong hit"][beaten], ["match"] if len(set(challenge)) == 1 else []


def enumerate_fate(bonus, dc):
    for roll, p in enumerate_rolls(3, 3, 3, 3):
        shifts = sum(roll) - 8 + bonus - dc
        yield (
            p,
            "failure" if shifts < 0 else "tie" if shifts == 0 else "success" + " with style" * (shifts > 2),
            [],
        )


def enumerate_daggerheart(bonus, dc, adv, dis):
    for (hope, fear, edge), p in enumerate_rolls(12, 12, 6):
        result = "success" if hope + fear + bonus + edge * (adv - dis) >= dc else "failure"
        yield p, "critical" if hope == fear else f"{result} with {'hope' if hope > fear else 'fear'}", []


def enumerate_savage(trait, bonus, tn, wild, extra):
    def enumerate_acing_die(sides):
        return [(aces * sides + face, sides ** -(aces + 1)) for aces in range(25) for face in range(1, sides)]

    for (trait_roll, p), (wild_roll, q) in product(
        enumerate_acing_die(trait), [(0, 1)] if extra else enumerate_acing_die(wild)
    ):
        raises = (max(trait_roll, wild_roll) + bonus - tn) // 4
        outcome = "failure" if raises < 0 else ["success", "raise", "two or more raises"][min(raises, 2)]
        fumbles = (1 / 6 if extra else wild_roll == 1) if trait_roll == 1 else 0
        yield p * q * fumbles, "critical failure", []
        yield p * q * (1 - fumbles), outcome, []


def enumerate_cofd(dice, again, rote):
    def enumerate_die_hits(may_reroll, depth=0):
        hits = Counter()
        for face in range(1, 11):
            if face < 8 and not may_reroll:
                hits[0] += 0.1
            elif 8 <= face < again or depth == 5:
                hits[1] += 0.1
            else:
                for more, p in enumerate_die_hits(False, depth + (face >= 8)).items():
                    hits[more + (face >= 8)] += p / 10
        return hits

    if not dice:
        for (first, second), p in enumerate_rolls(10, 10):
            face = second if rote and 1 < first < 10 else first
            yield p, {1: "dramatic failure", 10: "success"}.get(face, "failure"), []
        return
    for roll in product(enumerate_die_hits(rote).items(), repeat=dice):
        hits = sum(count for count, _ in roll)
        yield (
            math.prod(p for _, p in roll),
            "exceptional success" if hits > 4 else "success" if hits else "failure",
            [],
        )


def enumerate_v5(dice, hunger, dc):
    for roll, p in enumerate_rolls(*[10] * dice):
        pairs = roll.count(10) // 2
        hits = sum(die > 5 for die in roll) + 2 * pairs
        if hits >= dc:
            yield p, "success" if not pairs else "messy critical" if 10 in roll[:hunger] else "critical", []
        else:
            yield p, "bestial failure" if 1 in roll[:hunger] else "failure" if hits else "total failure", []


def enumerate_sr5(dice, threshold, limit):
    for roll, p in enumerate_rolls(*[6] * dice):
        hits, glitch = sum(die > 4 for die in roll), 2 * roll.count(1) > dice
        flags = []
        if glitch:
            flags = ["glitch"] if hits else ["glitch", "critical glitch"]
        yield p, "success" if min(hits, limit) >= threshold else "failure", flags


def enumerate_coc7(skill, bonus, penalty):
    for (units, *tens), p in enumerate_rolls(*[10] * (2 + abs(bonus - penalty))):
        result = (min if bonus > penalty else max)(10 * (ten - 1) + units - 1 or 100 for ten in tens)
        levels = [
            ("critical", 1),
            ("extreme success", skill // 5),
            ("hard success", skill // 2),
            ("regular success", skill),
        ]
        outcome = next((name for name, threshold in levels if result <= threshold), "failure")
        yield p, "fumble" if result >= (100 if skill >= 50 else 96) else outcome, []


def enumerate_genesys(**counts):
    faces = {
        "boost": ",,s,sa,aa,a",
        "setback": ",,f,f,t,t",
        "ability": ",s,s,ss,a,a,sa,aa",
        "difficulty": ",f,ff,t,t,t,tt,ft",
        "proficiency": ",s,s,ss,ss,a,sa,sa,sa,aa,aa,Ts",
        "challenge": ",f,f,ff,ff,t,t,ft,ft,tt,tt,Df",
    }
    dice = [faces[name].split(",") for name, count in counts.items() for _ in range(count)]
    for roll in product(*dice):
        shown = Counter("".join(roll))
        flags = {
            "advantage": shown["a"] > shown["t"],
            "threat": shown["t"] > shown["a"],
            "triumph": shown["T"],
            "despair": shown["D"],
        }
        outcome = "success" if shown["s"] > shown["f"] else "failure"
        yield 1 / math.prod(map(len, dice)), outcome, [name for name, holds in flags.items() if holds]


def enumerate_yze(dice, skill, need, push):
    for roll, p in enumerate_rolls(*[6] * (2 * (dice + skill))):
        first, second = roll[::2], roll[1::2]
        if first.count(6) >= need or not push:
            yield p, "success" if first.count(6) >= need else "failure", []
            continue
        final = [
            die if die == 6 or (die == 1 and index < dice) else second[index]
            for index, die in enumerate(first)
        ]
        yield (
            p,
            "pushed success" if final.count(6) >= need else "failure",
            ["bane"] if 1 in final[:dice] else [],
        )


GAMES = {
    "5e": (enumerate_5e, {"bonus": [-2, 5], "dc": [3, 15, 26], "adv": [0, 1], "dis": [0, 1]}),
    "pf2e": (
        enumerate_pf2e,
        {"bonus": [0, 10, 30], "dc": [15, 20, 35], "fortune": [0, 1], "misfortune": [0, 1]},
    ),
    "blades": (enumerate_blades, {"dice": [0, 1, 2, 3, 5]}),
    "pbta": (enumerate_pbta, {"bonus": [-3, 1, 5], "adv": [0, 1], "dis": [0, 1]}),
    "ironsworn": (enumerate_ironsworn, {"bonus": [-1, 1, 5, 9]}),
    "fate": (enumerate_fate, {"bonus": [-1, 2], "dc": [0, 3, 7]}),
    "daggerheart": (
        enumerate_daggerheart,
        {"bonus": [-1, 2], "dc": [10, 15, 30], "adv": [0, 1], "dis": [0, 1]},
    ),
    "savage": (
        enumerate_savage,
        {"trait": [4, 8, 12], "bonus": [-2, 0, 3], "tn": [4, 6], "wild": [6, 10], "extra": [0, 1]},
    ),
    "cofd": (enumerate_cofd, {"dice": [0, 1, 3, 5], "again": [8, 10, 11], "rote": [0, 1]}),
    "v5": (enumerate_v5, {"dice": [1, 3, 4], "hunger": [0, 2, 5], "dc": [1, 3, 5]}),
    "sr5": (enumerate_sr5, {"dice": [1, 4, 5], "threshold": [1, 3], "limit": [2, 100]}),
    "coc7": (enumerate_coc7, {"skill": [4, 49, 50, 99], "bonus": [0, 1, 2], "penalty": [0, 1, 2]}),
    "genesys": (
        enumerate_genesys,
        {
            "ability": [0, 1],
            "proficiency": [1],
            "boost": [0, 1],
            "difficulty": [0, 1],
            "challenge": [0, 1],
            "setback": [0, 1],
        },
    ),
    "yze": (enumerate_yze, {"dice": [1, 2], "skill": [0, 1], "need": [1, 2], "push": [0, 1]}),
}


def test_every_bundled_check_has_its_rules_here():
    assert GAMES.keys() | GAMES_WITH_FIGURES.keys() == load_bundled_section("checks").keys()


@pytest.mark.parametrize("game", GAMES)
def test_the_odds_agree_with_enumeration(game):
    rules, ranges = GAMES[game]
    settings = [dict(zip(ranges, values, strict=True)) for values in product(*ranges.values())]
    for setting in random.Random(1).sample(settings, min(len(settings), 14)):
        outcomes, flags = Counter(), Counter()
        for probability, outcome, shown in rules(**setting):
            outcomes[outcome] += probability
            flags.update(dict.fromkeys(shown, probability))
        values = ask(f"check {game} " + " ".join(f"{name}={value}" for name, value in setting.items())).values
        for actual, expected in ((values["outcomes"], outcomes), (values["flags"], flags)):
            possible = {name: probability for name, probability in actual.items() if probability}
            assert possible == pytest.approx(dict(expected), abs=1e-11), setting


@pytest.mark.parametrize("game", load_bundled_section("checks"))
def test_rolls_land_on_possible_outcomes_about_as_often_as_they_should(game):
    example = load_bundled_section("checks")[game].data["example"]
    probabilities = ask(f"check {game} {example}").values["outcomes"]
    rolls = [roll for _ in range(3) for roll in ask(f"roll 100x check {game} {example}").values["rolls"]]
    seen = Counter(roll["outcome"] for roll in rolls)
    assert all(probabilities[outcome] > 0 for outcome in seen)
    # The system's random source has no seed. By Hoeffding's bound, this fails with probability below 1e-10.
    assert {name: seen[name] / len(rolls) for name in probabilities} == pytest.approx(probabilities, abs=0.22)


@pytest.mark.parametrize("game", ["", *load_bundled_section("checks")])
def test_the_list_and_each_games_parameters_fit_one_message(game):
    content = render_answer(ask(f"check {game}")).content
    assert "too long" not in content
    assert (
        all(name in content for name in load_bundled_section("checks")[game].data["parameters"])
        if game
        else "40k" in content
    )
