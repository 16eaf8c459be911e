"""The exact probability of winning a duel, from its Markov chain. A step maps a state to its successors."""

from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple

ARMOR_CLASS, TO_HIT, SAVE, HIT_POINTS = 12, 4, 1, 14


class DuelState(NamedTuple):
    """Both sides' hit points, and two counters for whatever the rule needs."""

    a: int = HIT_POINTS
    b: int = HIT_POINTS
    mark: int = 0
    used: int = 0


@cache
def enumerate_rolls(count, sides, flat=0):
    rolls = Counter(sum(faces) + flat for faces in product(range(1, sides + 1), repeat=count))
    return [(ways / sides**count, total) for total, ways in rolls.items()]


@cache
def enumerate_attack_outcomes(mode=0, armor_class=ARMOR_CLASS, all_critical=False):
    """Return (probability, is critical, damage) for an attack of 1d6+1. The damage of a miss is None."""
    pick = {0: lambda pair: pair[0], 1: max, -1: min}[mode]
    outcomes = Counter()
    for face in map(pick, product(range(1, 21), repeat=2)):
        if face == 20 or (face > 1 and face + TO_HIT >= armor_class):
            critical = face == 20 or all_critical
            for probability, damage in enumerate_rolls(2 if critical else 1, 6, 1):
                outcomes[critical, damage] += probability / 400
        else:
            outcomes[False, None] += 1 / 400
    return [(probability, *outcome) for outcome, probability in outcomes.items()]


def compute_failure_probability(dc):
    return min(max(dc - SAVE - 1, 0), 20) / 20


def apply_damage(state, side, damage):
    return state._replace(**{side: max(getattr(state, side) - damage, 0)})


def make_certain(state):
    return [(1, state)]


def resolve_attack(state, side, on_hit=lambda state, damage, critical: make_certain(state), **attack_options):
    """Yield the successors of `state` after an attack on `side`, applying `on_hit` after a hit."""
    for probability, critical, damage in enumerate_attack_outcomes(**attack_options):
        if damage is None:
            yield probability, state
        else:
            yield from (
                (probability * step_probability, successor)
                for step_probability, successor in on_hit(apply_damage(state, side, damage), damage, critical)
            )


def attack_side_b(state):
    return resolve_attack(state, "b")


def attack_side_a(state):
    return resolve_attack(state, "a")


def compute_win_probability(a_steps, b_steps):
    """Return the probability that side a wins, when each side is equally likely to go first."""
    turns = [
        [cache(lambda state, step=step: list(step(state))) for step in steps] for steps in (a_steps, b_steps)
    ]
    wins = 0
    for order in (turns[0] + turns[1], turns[1] + turns[0]):
        states = {DuelState(): 0.5}
        while sum(states.values()) > 1e-5:
            for step in order:
                next_states = Counter()
                for state, probability in states.items():
                    for step_probability, successor in step(state):
                        if successor.a and successor.b:
                            next_states[successor] += probability * step_probability
                        elif successor.a:
                            wins += probability * step_probability
                states = next_states
    return wins
