"""Reference implementations of games' rules. Each yields (probability, outcome, flags, statistics)."""

import math
from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, product


def enumerate_rolls(*sides):
    return [(roll, 1 / math.prod(sides)) for roll in product(*(range(1, size + 1) for size in sides))]


def enumerate_multisets(count, faces):
    """Yield each multiset of `count` faces, highest first, with its probability under the pmf `faces`."""
    for roll in combinations_with_replacement(sorted(faces, reverse=True), count):
        orders = math.factorial(count) / math.prod(map(math.factorial, Counter(roll).values()))
        yield roll, orders * math.prod(faces[face] for face in roll)


def build_uniform_pmf(sides):
    return dict.fromkeys(range(1, sides + 1), 1 / sides)


def enumerate_gurps(skill):
    for roll, p in enumerate_rolls(6, 6, 6):
        total = sum(roll)
        if total < 5 or (total == 5 and skill >= 15) or (total == 6 and skill >= 16):
            outcome = "critical success"
        elif total == 18 or (total == 17 and skill < 16) or total - skill >= 10:
            outcome = "critical failure"
        else:
            outcome = "failure" if total == 17 or total > skill else "success"
        yield p, outcome, [], {"margin": skill - total}


def enumerate_traveller(bonus, dc, boon, bane):
    names = {0: "marginal success", -1: "marginal failure"}
    for roll, p in enumerate_rolls(6, 6, 6):
        spare = min(roll) if boon > bane else max(roll) if bane > boon else roll[0]
        effect = sum(roll) - spare + bonus - dc
        degree = "exceptional" if abs(effect) >= 6 else "average"
        yield (
            p,
            names.get(effect, f"{degree} {'success' if effect > 0 else 'failure'}"),
            [],
            {"effect": effect},
        )


def enumerate_sr4(dice, threshold, explode):
    # The further hits that follow one 6: each new die ends the chain unless it is a 6 too.
    chain = {0: 4 / 6} | {hits: 6**-hits * (1 + 4 / 6) for hits in range(1, 18)} if explode else {0: 1}
    for roll, p in enumerate_multisets(dice, build_uniform_pmf(6)):
        for more, q in enumerate_multisets(roll.count(6), chain):
            hits = sum(die >= 5 for die in roll) + sum(more)
            flags = []
            if roll.count(1) >= dice / 2:
                flags = ["glitch"] if hits else ["glitch", "critical glitch"]
            yield p * q, "success" if hits >= threshold else "failure", flags, {"hits": hits}


def enumerate_cortex(dice, difficulty, keep):
    def sum_kept_dice(roll, keep):
        return sum(sorted((die for die in roll if die != 1), reverse=True)[:keep])

    def enumerate_pool(pool):
        return enumerate_rolls(*(int(die[1:]) for die in pool.split("+")))

    if isinstance(difficulty, int):
        against = [(difficulty, 1)]
    else:
        against = [(sum_kept_dice(roll, 2), p) for roll, p in enumerate_pool(difficulty)]
    for (roll, p), (target, q) in product(enumerate_pool(dice), against):
        total = sum_kept_dice(roll, keep)
        outcome = "heroic success" if total >= target + 5 else "success" if total > target else "failure"
        yield (
            p * q,
            "botch" if set(roll) == {1} else outcome,
            ["hitch"] if 1 in roll else [],
            {"total": total},
        )


def enumerate_ore(dice, difficulty, hard, wiggle):
    for roll, p in enumerate_multisets(dice, build_uniform_pmf(10)):
        faces = [*roll, *[10] * hard]
        width = max(faces.count(face) + wiggle for face in range(difficulty, 11))
        yield p, "no set" if width < 2 else "width 5 or more" if width > 4 else f"width {width}", [], {}


def enumerate_l5r(dice, keep, bonus, tn, raises, void, emphasis):
    first = (
        {face: 0.01 if face == 1 else 0.11 for face in range(1, 11)} if emphasis else build_uniform_pmf(10)
    )
    die = {face: first[face] for face in range(1, 10)}
    die |= {10 * tens + face: first[10] / 10**tens for tens in range(1, 14) for face in range(1, 10)}
    # The state is the dice that would be kept so far.
    kept = {(): 1.0}
    for _ in range(dice + void):
        after = Counter()
        for (held, p), (face, q) in product(kept.items(), die.items()):
            if p * q > 1e-17:
                after[tuple(sorted((*held, face))[-keep - void :])] += p * q
        kept = after
    for held, p in kept.items():
        total = sum(held) + bonus
        yield p, "success" if total >= tn + 5 * raises else "failure", [], {"total": total}


def enumerate_2d20(tn, dc, focus, dice, complications):
    for roll, p in enumerate_multisets(dice, build_uniform_pmf(20)):
        successes = sum(2 if die <= focus else 1 for die in roll if die <= tn)
        outcome = "success with momentum" if successes > dc else "success" if successes == dc else "failure"
        flags = ["complication"] if max(roll) >= 21 - complications else []
        yield p, outcome, flags, {"successes": successes, "momentum": max(successes - dc, 0)}


def enumerate_lancer(bonus, dc, accuracy, difficulty):
    for (die, *extra), p in enumerate_rolls(20, *[6] * abs(accuracy - difficulty)):
        total = die + bonus + max(extra, default=0) * (1 if accuracy > difficulty else -1)
        yield p, "failure" if total < dc else "critical" if total >= 20 else "success", [], {}


def enumerate_draw_steel(bonus, edges, banes):
    # What is added to the total and to the tier, by none, one or more edges and then banes.
    effects = {
        (1, 0): (2, 0),
        (2, 1): (2, 0),
        (0, 1): (-2, 0),
        (1, 2): (-2, 0),
        (2, 0): (0, 1),
        (0, 2): (0, -1),
    }
    added, tiers = effects.get((min(edges, 2), min(banes, 2)), (0, 0))
    for roll, p in enumerate_rolls(10, 10):
        total = sum(roll) + bonus + added
        tier = min(max((1 if total <= 11 else 2 if total <= 16 else 3) + tiers, 1), 3)
        yield (p, "tier 3", ["critical"], {}) if sum(roll) >= 19 else (p, f"tier {tier}", [], {})


def enumerate_risk(attackers, defenders):
    for (attack, p), (defense, q) in product(
        enumerate_multisets(attackers, build_uniform_pmf(6)),
        enumerate_multisets(defenders, build_uniform_pmf(6)),
    ):
        wins = [
            attack_face > defense_face for attack_face, defense_face in zip(attack, defense, strict=False)
        ]
        outcome = "only defender loses" if all(wins) else "both lose" if any(wins) else "only attacker loses"
        yield p * q, outcome, [], {"defender's losses": sum(wins)}


def enumerate_warhammer(
    attacks, hit, wound, save, ap, damage, wounds, models, invuln, fnp, crit, anti, **rules
):
    """Resolve the attacks one at a time, as the rules do, tracking the unit's state between them."""

    def build_amount_pmf(value):
        return {value: 1} if isinstance(value, int) else build_uniform_pmf(int(value[1:]))

    def compute_result_pmf(needed, bonus, critical, rerolls_failures, rerolls_ones):
        def classify_face(face):
            return (
                "critical" if face >= critical else "fail" if face == 1 or face + bonus < needed else "pass"
            )

        kinds = Counter()
        for (first, second), p in enumerate_rolls(6, 6):
            is_rerolled = (rerolls_failures and classify_face(first) == "fail") or (
                rerolls_ones and first == 1
            )
            kinds[classify_face(second if is_rerolled else first)] += p
        return kinds

    def mix_pmfs(*cases):
        states = Counter()
        for p, case in cases:
            states.update({state: p * q for state, q in case.items() if p})
        return states

    def apply_step(states, step):
        return mix_pmfs(*((p, step(state)) for state, p in states.items()))

    @cache
    def apply_damage(state):
        dealt, slain, hurt = state
        states = Counter()
        for amount, p in build_amount_pmf(damage).items():
            for roll, q in enumerate_multisets(amount, build_uniform_pmf(6)):
                lost = sum(not fnp or die < fnp for die in roll)
                states[
                    (dealt + lost, slain + 1, 0)
                    if hurt + lost >= wounds
                    else (dealt + lost, slain, hurt + lost)
                ] += p * q
        return states

    def resolve_save(state):
        saved = sum(face > 1 and (face - abs(ap) >= save or 0 < invuln <= face) for face in range(1, 7)) / 6
        return mix_pmfs((saved, {state: 1}), (1 - saved, apply_damage(state)))

    @cache
    def resolve_wound_roll(state):
        kinds = compute_result_pmf(
            wound, rules["wound_bonus"], anti, rules["reroll_wounds"], rules["reroll_wound_ones"]
        )
        critical = apply_damage(state) if rules["devastating"] else resolve_save(state)
        return mix_pmfs(
            (kinds["fail"], {state: 1}), (kinds["pass"], resolve_save(state)), (kinds["critical"], critical)
        )

    def resolve_attack(state):
        if rules["torrent"]:
            return resolve_wound_roll(state)
        kinds = compute_result_pmf(
            hit, rules["hit_bonus"], crit, rules["reroll_hits"], rules["reroll_hit_ones"]
        )
        cases = [(kinds["fail"], {state: 1}), (kinds["pass"], resolve_wound_roll(state))]
        for extra, p in build_amount_pmf(rules["sustained"]).items():
            states = resolve_save(state) if rules["lethal"] else resolve_wound_roll(state)
            for _ in range(extra):
                states = apply_step(states, resolve_wound_roll)
            cases.append((kinds["critical"] * p, states))
        return mix_pmfs(*cases)

    for count, p in build_amount_pmf(attacks).items():
        states = {(0, 0, 0): 1}
        for _ in range(count):
            states = apply_step(states, resolve_attack)
        for (dealt, slain, _), q in states.items():
            outcome = "unit destroyed" if 0 < models <= slain else "some slain" if slain else "none slain"
            yield p * q, outcome, [], {"damage": dealt, "models slain": min(slain, models or slain)}


SWITCH = [0, 1]
GAMES_WITH_FIGURES = {
    "gurps": (enumerate_gurps, {"skill": [3, 6, 7, 12, 14, 15, 16, 20]}),
    "traveller": (
        enumerate_traveller,
        {"bonus": [-3, 0, 4], "dc": [4, 8, 12], "boon": SWITCH, "bane": SWITCH},
    ),
    "sr4": (enumerate_sr4, {"dice": [1, 2, 3], "threshold": [1, 3], "explode": SWITCH}),
    "cortex": (
        enumerate_cortex,
        {"dice": ["d4", "d8+d6", "d8+d4+d6"], "difficulty": [3, 7, "d6+d4+d4"], "keep": [2, 3]},
    ),
    "ore": (
        enumerate_ore,
        {"dice": [0, 1, 4, 5], "difficulty": [1, 4, 10], "hard": [0, 1, 2], "wiggle": [0, 1, 2]},
    ),
    "l5r": (
        enumerate_l5r,
        {
            "dice": [1, 2],
            "keep": [1],
            "bonus": [0, 4],
            "tn": [5, 15],
            "raises": [0, 2],
            "void": SWITCH,
            "emphasis": SWITCH,
        },
    ),
    "2d20": (
        enumerate_2d20,
        {"tn": [3, 12], "dc": [0, 1, 3], "focus": [1, 4], "dice": [1, 2, 3], "complications": [1, 3]},
    ),
    "conan": (
        enumerate_2d20,
        {"tn": [3, 12], "dc": [1, 3], "focus": [0, 4], "dice": [2, 3], "complications": [1, 2]},
    ),
    "lancer": (
        enumerate_lancer,
        {"bonus": [0, 6], "dc": [8, 10, 22], "accuracy": [0, 1, 3], "difficulty": [0, 1, 2]},
    ),
    "drawsteel": (enumerate_draw_steel, {"bonus": [-1, 2, 7], "edges": [0, 1, 2, 3], "banes": [0, 1, 2, 3]}),
    "risk": (enumerate_risk, {"attackers": [1, 2, 3], "defenders": [1, 2, 3]}),
    "40k": (
        enumerate_warhammer,
        {
            "attacks": [1, 3, "d3"],
            "hit": [2, 4, 6],
            "wound": [2, 4, 6],
            "save": [2, 5, 7],
            "ap": [0, -1, 3],
            "damage": [1, 2, "d3"],
            "wounds": [1, 2, 3],
            "models": [0, 2],
            "invuln": [0, 4],
            "fnp": [0, 5],
            "crit": [5, 6],
            "anti": [3, 6],
            "hit_bonus": [-1, 0, 1],
            "wound_bonus": [-1, 0, 1],
            "sustained": [0, 1, "d3"],
            "lethal": SWITCH,
            "devastating": SWITCH,
            "torrent": [0, 0, 0, 1],
            "reroll_hits": SWITCH,
            "reroll_wounds": SWITCH,
            "reroll_hit_ones": SWITCH,
            "reroll_wound_ones": SWITCH,
        },
    ),
}
