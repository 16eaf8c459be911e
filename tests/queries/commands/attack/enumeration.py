"""Rounds of attacks enumerated face by face, independently of the engine."""

from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple


class Strike(NamedTuple):
    bonus: int
    # The sides of each of the weapon's dice.
    dice: tuple
    flat: int = 0
    who: int = 0
    adv: bool = False
    dis: bool = False
    elven: bool = False
    # Dice added to the roll to hit; negative sides are taken off.
    blessing: tuple = ()
    riders: tuple = ()
    once: tuple = ()
    on_critical: tuple = ()
    lowest_critical: int = 20
    graze: int = 0
    vex: bool = False
    studied: bool = False
    # The faces of the target's d20 on which it falls.
    topples: int = 0
    ranged: bool = False
    pathfinder: bool = False
    deadly: int = 0
    fatal: int = 0
    persistent: tuple = ()
    splash: int = 0


class State(NamedTuple):
    dealt: int = 0
    vexing: frozenset = frozenset()
    have_hit: frozenset = frozenset()
    prone: bool = False
    burning: int = 0


@cache
def enumerate_totals(dice):
    rolls = [sum(faces) for faces in product(*(range(1, s + 1) if s > 0 else range(s, 0) for s in dice))]
    return {total: count / len(rolls) for total, count in Counter(rolls).items()}


@cache
def enumerate_degrees(strike, ac, has_advantage, has_disadvantage):
    """Return the pmf of 0 (miss), 1 (hit), 2 (critical) and None (a failure that deals splash damage)."""
    count = 1 if has_advantage == has_disadvantage else 3 if has_advantage and strike.elven else 2
    probabilities = Counter()
    for faces, (extra, weight) in product(
        product(range(1, 21), repeat=count), enumerate_totals(strike.blessing).items()
    ):
        face = max(faces) if has_advantage else min(faces)
        margin = face + strike.bonus + extra - ac
        if strike.pathfinder:
            steps = (margin > -10) + (margin >= 0) + (margin >= 10) + (face == 20) - (face == 1)
            degree = None if strike.splash and steps == 1 else min(max(steps - 1, 0), 2)
        else:
            degree = 2 if face >= strike.lowest_critical else int(face > 1 and margin >= 0)
        probabilities[degree] += weight / 20**count
    return probabilities


@cache
def enumerate_damage(strike, degree, is_first):
    if not degree:
        return {strike.splash if degree is None else strike.graze: 1.0}
    extra = strike.riders + (strike.once if is_first else ())
    if not strike.pathfinder:
        dice = (strike.dice + extra) * degree + (strike.on_critical if degree == 2 else ())
        return {total + strike.flat: probability for total, probability in enumerate_totals(dice).items()}
    weapon, after = strike.dice, ()
    if degree == 2:
        after = strike.on_critical
        if strike.deadly:
            after += (strike.deadly,) * {1: 1, 2: 1, 3: 2, 4: 3}[len(weapon)]
        if strike.fatal:
            weapon, after = (strike.fatal,) * len(weapon), (*after, strike.fatal)
    probabilities = Counter()
    for (total, probability), (more, other) in product(
        enumerate_totals(weapon + extra).items(), enumerate_totals(after).items()
    ):
        probabilities[max(total + strike.flat, 1) * degree + more + strike.splash] += probability * other
    return probabilities


def iter_states_after_strike(state, strike, ac):
    has_advantage = strike.adv or strike.who in state.vexing or (state.prone and not strike.ranged)
    has_disadvantage = strike.dis or (state.prone and strike.ranged)
    for degree, probability in enumerate_degrees(strike, ac, has_advantage, has_disadvantage).items():
        gains = strike.vex if degree else strike.studied
        after = state._replace(vexing=state.vexing | {strike.who} if gains else state.vexing - {strike.who})
        falls = strike.topples / 20 if degree else 0
        if degree:
            after = after._replace(have_hit=state.have_hit | {strike.who})
        if strike.persistent:
            after = after._replace(burning=max(state.burning, degree or 0))
        for amount, weight in enumerate_damage(strike, degree, strike.who not in state.have_hit).items():
            hurt = after._replace(dealt=state.dealt + amount)
            yield hurt._replace(prone=True), probability * weight * falls
            yield hurt, probability * weight * (1 - falls)


def iter_states_after_turn(state, persistent):
    for (amount, probability), face in product(enumerate_totals(persistent).items(), range(1, 21)):
        burning = state.burning if face < 15 else 0
        yield State(state.dealt + amount * state.burning, state.vexing, burning=burning), probability / 20


def advance_round(states, strikes, ac, max_damage=10**6):
    persistent = max(strike.persistent for strike in strikes)
    for strike in (*strikes, None):
        before, states = states, Counter()
        for state, weight in before.items():
            for after, probability in (
                iter_states_after_strike(state, strike, ac)
                if strike
                else iter_states_after_turn(state, persistent)
            ):
                if probability:
                    states[after._replace(dealt=min(after.dealt, max_damage))] += weight * probability
    return states


def compute_first_round_pmf(strikes, ac):
    probabilities = Counter()
    for state, probability in advance_round({State(): 1.0}, strikes, ac).items():
        probabilities[state.dealt] += probability
    return dict(probabilities)


def compute_kill_probabilities(strikes, ac, hp, regeneration=0):
    """Return the kill probability by each round until it is certain, and the mean number of rounds."""
    states, alive = {State(): 1.0}, [1.0]
    while alive[-1] > 1e-12 or len(alive) <= 10:
        ended, states = advance_round(states, strikes, ac, hp), Counter()
        for state, probability in ended.items():
            if state.dealt < hp:
                states[state._replace(dealt=max(state.dealt - regeneration, 0))] += probability
        alive.append(sum(states.values()))
    return [1 - probability for probability in alive[1:]], sum(alive)
