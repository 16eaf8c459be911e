"""Random queries about pools, each with a Python function of the faces, for enumeration."""

import operator
from collections import Counter
from itertools import combinations, product

from tests.engine.dice.oracle import (
    COMPARISONS,
    accumulate_pmf,
    combine_pmfs,
    enumerate_explosions,
    merge_pools,
)


def enumerate_pool(count, faces):
    hands = {(): 1.0}
    for _ in range(count):
        hands = merge_pools(hands, accumulate_pmf(((face,), 1 / len(faces)) for face in faces))
    return hands


def mix_pmfs(parts):
    return accumulate_pmf(
        (hand, probability / len(parts)) for part in parts for hand, probability in part.items()
    )


def enumerate_draws(count, cards):
    """Return the pmf of `count` cards drawn from `cards`, where each card is a list of its possible faces."""
    hands = []
    for hand in combinations(cards, count):
        rolls = list(product(*hand))
        hands.append(accumulate_pmf((tuple(sorted(roll)), 1 / len(rolls)) for roll in rolls))
    return mix_pmfs(hands)


D3, D4 = [1, 2, 3], [1, 2, 3, 4]
POOLS = {
    "0d4": enumerate_pool(0, D4),
    "d4": enumerate_pool(1, D4),
    "2d3": enumerate_pool(2, D3),
    "3d4": enumerate_pool(3, D4),
    "4d3": enumerate_pool(4, D3),
    "3dF": enumerate_pool(3, [-1, 0, 1]),
    "3d{1,2,2,5}": enumerate_pool(3, [1, 2, 2, 5]),
    "2d3ro1": enumerate_pool(2, [1, 2, 3, 2, 2, 2, 3, 3, 3]),
    "{2d2,d4}": merge_pools(enumerate_pool(2, [1, 2]), enumerate_pool(1, D4)),
    "{d3,2d{2,4,4}}": merge_pools(enumerate_pool(1, D3), enumerate_pool(2, [2, 4, 4])),
    "(d4-1)d3": mix_pmfs([enumerate_pool(count, D3) for count in range(4)]),
    "4d3kh2": accumulate_pmf((hand[2:], probability) for hand, probability in enumerate_pool(4, D3).items()),
    "2d3xo": merge_pools(
        *[enumerate_explosions(dict.fromkeys(D3, 1 / 3), lambda face: face == 3, "xo", int)] * 2
    ),
    "(3 from {2x 1..3, 5})": enumerate_draws(3, [[1], [1], [2], [2], [3], [3], [5]]),
    "((d3) from {1..4})": mix_pmfs([enumerate_draws(count, [[face] for face in D4]) for count in D3]),
    "(2 from {2x d3, d2, 2x 2})": enumerate_draws(2, [D3, D3, [1, 2], [2], [2]]),
}


def cancel(hand, other):
    return tuple(sorted((Counter(hand) - Counter(other)).elements()))


def cancel_below(hand, other):
    left = list(hand)
    for face in reversed(other):
        if lower := [die for die in left if die <= face]:
            left.remove(max(lower))
    return tuple(left)


def find_longest_run(hand):
    runs = (size for size in range(len(hand) + 1) for low in hand if {*range(low, low + size)} <= {*hand})
    return max(runs, default=0)


KEEPS = {
    "kh": lambda hand, n: hand[max(len(hand) - n, 0) :],
    "kl": lambda hand, n: hand[:n],
    "dl": lambda hand, n: hand[n:],
    "dh": lambda hand, n: hand[: max(len(hand) - n, 0)],
}
OPPOSED = {
    "({}) cancel ({})": cancel,
    "({}) cancel all ({})": lambda hand, other: tuple(face for face in hand if face not in other),
    "({}) cancel below ({})": cancel_below,
    "({}) + ({})": lambda hand, other: tuple(sorted(hand + other)),
}
AGGREGATES = {
    "": sum,
    " match": lambda hand: max(Counter(hand).values(), default=0),
    " sets": lambda hand: sum(copies >= 2 for copies in Counter(hand).values()),
    " sets3": lambda hand: sum(copies >= 3 for copies in Counter(hand).values()),
    " run": find_longest_run,
    " count": len,
    "cs>=2cs3f1": lambda hand: sum((face >= 2) + (face == 3) - (face <= 1) for face in hand),
}


class RandomQuery:
    """A random query. Each part is a pair of its text and a function of the hands that `pools` roll."""

    def __init__(self, rng):
        self.rng, self.pools = rng, []
        self.names = "ab"[: rng.randint(0, 2)]
        definitions = [f"{name}={self.add_pool()[0]}" for name in self.names]
        text, self.value = self.generate_number(2)
        self.holds = lambda hands: True
        if self.names:
            other, second = self.generate_number(1)
            sign, first = rng.choice("+-*"), self.value
            combine = {"+": operator.add, "-": operator.sub, "*": operator.mul}[sign]
            text = f"{', '.join(definitions)}: ({text}) {sign} ({other})"
            self.value = lambda hands: combine(first(hands), second(hands))
            if rng.random() < 0.25:
                text, self.holds = (
                    f"{text} given a match <= 2",
                    lambda hands: AGGREGATES[" match"](hands[0]) <= 2,
                )
        self.text = text

    def add_pool(self):
        self.pools.append(self.rng.choice(list(POOLS)))
        return self.pools[-1], operator.itemgetter(len(self.pools) - 1)

    def generate_hand(self, depth):
        rng = self.rng
        kind = rng.choice(["plain", "keep", "keep", "unique", "opposed"]) if depth else "plain"
        if kind == "plain":
            if self.names and rng.random() < 0.85:
                name = rng.choice(self.names)
                return name, operator.itemgetter(self.names.index(name))
            return self.add_pool()
        text, hand = self.generate_hand(depth - 1)
        if kind == "unique":
            return f"({text}) unique", lambda hands: tuple(sorted(set(hand(hands))))
        if kind == "keep":
            word, (amount, size) = rng.choice(list(KEEPS)), self.generate_amount()
            return f"({text}){word}({amount})", lambda hands: KEEPS[word](hand(hands), max(size(hands), 0))
        form, (other, second) = rng.choice(list(OPPOSED)), self.generate_hand(depth - 1)
        return form.format(text, other), lambda hands: OPPOSED[form](hand(hands), second(hands))

    def generate_amount(self):
        if self.rng.random() < 0.15:
            return self.generate_number(0)
        value = self.rng.randint(0, 3)
        return str(value), lambda hands: value

    def generate_number(self, depth):
        rng = self.rng
        text, hand = self.generate_hand(depth)
        kind = rng.random()
        if kind < 0.15:
            other, second = self.generate_hand(max(depth - 1, 0))
            return f"({text}) beats ({other})", lambda hands: sum(
                map(operator.gt, hand(hands)[::-1], second(hands)[::-1], strict=False)
            )
        if kind < 0.3 and depth:
            sign, (threshold, face) = rng.choice(list(COMPARISONS)), self.generate_number(depth - 1)
            return f"({text})cs{sign}({threshold})", lambda hands: sum(
                COMPARISONS[sign](die, face(hands)) for die in hand(hands)
            )
        word = rng.choice(list(AGGREGATES))
        return f"({text}){word}", lambda hands: AGGREGATES[word](hand(hands))

    def compute_pmf(self):
        joint_pmf = {(): 1.0}
        for pool in self.pools:
            joint_pmf = combine_pmfs(joint_pmf, POOLS[pool], lambda hands, hand: (*hands, hand))
        conditioned = {hands: probability for hands, probability in joint_pmf.items() if self.holds(hands)}
        total = sum(conditioned.values())
        return accumulate_pmf(
            (self.value(hands), probability / total) for hands, probability in conditioned.items()
        )
