"""Hypothesis strategies for dice expressions, each with a distribution enumerated without the engine."""

import math
import operator
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from hypothesis import assume
from hypothesis import strategies as st

NEGLIGIBLE = 1e-17
COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
DICE = {
    **{f"d{sides}": list(range(1, sides + 1)) for sides in (1, 2, 3, 4, 6, 8)},
    "dF": [-1, 0, 1],
    "d{1,2,4,4}": [1, 2, 4, 4],
    "d{-3,0,0,7}": [-3, 0, 0, 7],
}


class Case(NamedTuple):
    text: str
    probabilities: dict
    endless: bool = False


def accumulate_pmf(pairs):
    probabilities = defaultdict(float)
    for value, probability in pairs:
        probabilities[value] += probability
    return dict(probabilities)


def combine_pmfs(left, right, combine):
    return accumulate_pmf((combine(a, b), p * q) for a, p in left.items() for b, q in right.items())


def merge_pools(left, right):
    hands = combine_pmfs(left, right, lambda a, b: tuple(sorted(a + b)))
    return {hand: probability for hand, probability in hands.items() if probability > NEGLIGIBLE}


@st.composite
def draw_face_condition(draw, faces):
    sign, face = draw(st.sampled_from(list(COMPARISONS))), draw(st.sampled_from(faces))
    return f"{sign}{face}", lambda value: COMPARISONS[sign](value, face)


def enumerate_explosions(die, explodes, style, clamp):
    """Return the pmf of the tuples of faces that one exploding `die` can produce."""
    done, rolling = [], {(): 1.0}
    while rolling:
        more = []
        for hand, probability in rolling.items():
            for face, face_probability in die.items():
                longer = tuple(sorted((*hand, clamp(face - (style == "!p" and bool(hand))))))
                continues = explodes(face) and not (style == "xo" and hand)
                (more if continues else done).append((longer, probability * face_probability))
        rolling = {
            hand: probability
            for hand, probability in accumulate_pmf(more).items()
            if probability > NEGLIGIBLE
        }
    return accumulate_pmf(
        ((sum(hand),) if style == "!!" else hand, probability) for hand, probability in done
    )


@st.composite
def draw_dice_group(draw, may_explode):
    name = draw(st.sampled_from(list(DICE)))
    faces = DICE[name]
    die = plain = accumulate_pmf((face, 1 / len(faces)) for face in faces)
    style = draw(st.sampled_from(["", "", "x", "!!", "!p", "xo"])) if may_explode else ""
    count = draw(st.integers(0, 2 if style else 4))
    text = f"{count}{name}"
    if reroll := draw(st.sampled_from(["", "", "ro", "rr"])):
        condition_text, is_rerolled = draw(draw_face_condition(faces))
        kept_faces = {face: probability for face, probability in plain.items() if not is_rerolled(face)}
        assume(kept_faces or reroll == "ro")
        kept = sum(kept_faces.values())
        retry = [
            (face, probability * (1 - kept))
            for face, probability in plain.items()
            if len(kept_faces) < len(plain)
        ]
        die = (
            accumulate_pmf([*kept_faces.items(), *retry])
            if reroll == "ro"
            else {f: p / kept for f, p in kept_faces.items()}
        )
        text += reroll + condition_text
    top = max(faces)
    condition_text, explodes = "", lambda face: bool(style) and face == top
    if style in ("x", "xo") and draw(st.booleans()):
        condition_text, explodes = draw(draw_face_condition(faces))
    assume(style == "xo" or sum(probability for face, probability in die.items() if explodes(face)) < 0.34)
    low, high = draw(st.sampled_from([(None, None), (None, None), (2, None), (None, 3), (2, 3)]))
    text += style + condition_text + (f"mi{low}" if low else "") + (f"ma{high}" if high else "")
    one = enumerate_explosions(die, explodes, style, lambda face: min(max(face, low or -99), high or 99))
    hands = {(): 1.0}
    for _ in range(count):
        hands = merge_pools(hands, one)
    return Case(text, hands, style in ("x", "!!", "!p"))


SELECTS = {
    "kh": lambda hand, n: hand[max(len(hand) - n, 0) :],
    "kl": lambda hand, n: hand[:n],
    "dl": lambda hand, n: hand[n:],
    "dh": lambda hand, n: hand[: max(len(hand) - n, 0)],
}


@st.composite
def draw_pool(draw):
    members = [
        draw(draw_dice_group(may_explode=True)),
        *draw(st.lists(draw_dice_group(may_explode=False), max_size=2)),
    ]
    hands = {(): 1.0}
    for member in members:
        assume(len(hands) * len(member.probabilities) < 20_000)
        hands = merge_pools(hands, member.probabilities)
    text = members[0].text if len(members) == 1 else "{" + ",".join(member.text for member in members) + "}"
    for word, amount in draw(
        st.lists(st.tuples(st.sampled_from(list(SELECTS)), st.integers(0, 4)), max_size=2)
    ):
        text += f"{word}{amount}"
        hands = accumulate_pmf(
            (SELECTS[word](hand, amount), probability) for hand, probability in hands.items()
        )
    scores = [(1, lambda face: face)]
    if draw(st.booleans()):
        for word, sign in draw(st.sampled_from([[("cs", 1)], [("cs", 1), ("f", -1)]])):
            condition_text, test = draw(draw_face_condition([1, 2, 3, 5]))
            text += word + condition_text
            scores = [*scores[: 1 if sign < 0 else 0], (sign, test)]
    totals = accumulate_pmf(
        (sum(sign * score(face) for face in hand for sign, score in scores), p) for hand, p in hands.items()
    )
    return Case(text, totals, members[0].endless)


OPERATIONS = {
    "({}) + ({})": operator.add,
    "({}) - ({})": operator.sub,
    "({}) * ({})": operator.mul,
    "({}) / ({})": operator.floordiv,
    "ceil(({}) / ({}))": lambda a, b: math.ceil(Fraction(a, b)),
    "round(({}) / ({}))": lambda a, b: math.floor(Fraction(a, b) + Fraction(1, 2)),
    "min({}, {})": min,
    "max({}, {})": max,
    "abs(({}) - ({}))": lambda a, b: abs(a - b),
    "1 * (({}) != ({}))": lambda a, b: int(a != b),
    "1 * (({}) >= ({}))": lambda a, b: int(a >= b),
    "1 * (not ({}) > 2 or ({}) = 1 and 1 < 2)": lambda a, b: int(not a > 2 or b == 1),
}


@st.composite
def draw_binary_operation(draw, parts):
    left, right, form = draw(parts), draw(parts), draw(st.sampled_from(list(OPERATIONS)))
    assume(len(left.probabilities) * len(right.probabilities) < 5_000)
    assume("/" not in form or not (0 in right.probabilities or right.endless))
    probabilities = combine_pmfs(left.probabilities, right.probabilities, OPERATIONS[form])
    return Case(form.format(left.text, right.text), probabilities, left.endless or right.endless)


numbers = st.integers(-5, 9).map(lambda value: Case(str(value), {value: 1.0}))
expressions = st.recursive(draw_pool() | numbers, draw_binary_operation, max_leaves=3)
