"""Translating another dice bot's expression into our notation, while evaluating it on the faces shown.

The value is compared with the total that the bot reported. A mismatch means that the dialect is not the one
assumed, so the roll is refused.
"""

import math
import operator
import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from oddsmith.queries.responses.errors import Refusal

SUM, PRODUCT, ATOM = range(3)
STANDARD_PRECEDENCE = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
REROLL, EXPLODE, CLAMP, SELECT, SCORE = range(5)
# The stage at which each modifier of our notation is applied.
_STAGES = {
    **dict.fromkeys(("ro", "rr"), REROLL),
    **dict.fromkeys(("!", "xo"), EXPLODE),
    **dict.fromkeys(("mi", "ma"), CLAMP),
    **dict.fromkeys(("kh", "kl", "km", "dh", "dl", "k", "d"), SELECT),
    **dict.fromkeys(("cs", "f"), SCORE),
}
_RELATIONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_MAX_TOKENS = 200


class QuotedRoll(NamedTuple):
    """A roll that was parsed from a chat message. `dice` is in Oddsmith's notation."""

    dice: str
    # None if the message requests the roll but shows no result.
    total: int | None = None
    # `dice` is a game's check, such as `blades dice=4`.
    is_check: bool = False

    @property
    def query_text(self) -> str:
        """The query for this roll: `check` for a game's check, `lucky` with a total, or else `odds`."""
        if self.is_check:
            return f"check {self.dice}"
        return f"odds {self.dice}" if self.total is None else f"lucky {self.dice} total={self.total}"


def build_refusal(reason: str) -> Refusal:
    """Return the refusal of a roll that cannot be translated because of `reason`."""
    return Refusal(f"I can't read that roll: {reason}. You can type it, as in `lucky d20+5 rolled 19`.")


class PoolModifier(NamedTuple):
    """A dice modifier in our notation, such as `ro<=2` or `kh3`. `relation` is empty if it takes none."""

    name: str
    relation: str
    number: int

    @property
    def stage(self) -> int:
        """The stage at which the modifier is applied, from `REROLL` to `SCORE`."""
        return _STAGES[self.name]

    def is_match(self, face: int) -> bool:
        """Return whether the modifier's comparison holds for `face`."""
        return bool(_RELATIONS[self.relation](face, self.number))

    def __str__(self) -> str:
        # `!=6` would be ambiguous, and a bare number after `!` means exactly that face.
        return f"{self.name}{self.relation}{self.number}".replace("!=", "!")


@dataclass(frozen=True)
class Operand:
    """The expression `notation`/`denominator`. `value` is its result, or None if its faces are not shown."""

    notation: str
    value: Fraction | None
    precedence: int = ATOM
    denominator: int = 1

    @property
    def may_be_negative(self) -> bool:
        """Whether a result may be negative. False guarantees that none is."""
        return "-" in self.notation or "f<" in self.notation


def parse_constant(text: str) -> Operand:
    """Return the operand for the integer or decimal `text`."""
    value = Fraction(text)
    return Operand(str(value.numerator), value, ATOM, value.denominator)


def build_pool(dice: str, modifiers: Sequence[PoolModifier], faces: Sequence[int] | None) -> Operand:
    """Return the operand for `dice` with `modifiers` in order. `faces` are those before any keep or drop."""
    stages = [modifier.stage for modifier in modifiers]
    if stages != sorted(stages):
        raise build_refusal("its modifiers act in an order that I don't compute")
    # Other bots apply each modifier to the whole pool in turn, whereas we reroll the extra dice too.
    if REROLL in stages and EXPLODE in stages:
        raise build_refusal("that bot combines rerolls and explosions in a way that I don't compute")
    value = None if faces is None else Fraction(_evaluate_pool(modifiers, faces))
    return Operand(dice + "".join(map(str, modifiers)), value)


def _evaluate_pool(modifiers: Sequence[PoolModifier], faces: Sequence[int]) -> int:
    kept_faces = sorted(faces)
    for modifier in modifiers:
        if modifier.stage == SELECT:
            kept_faces = _select_faces(modifier, kept_faces)
    if scores := [modifier for modifier in modifiers if modifier.stage == SCORE]:
        return sum(
            (-1 if score.name == "f" else 1) * sum(map(score.is_match, kept_faces)) for score in scores
        )
    return sum(kept_faces)


def _select_faces(modifier: PoolModifier, sorted_faces: list[int]) -> list[int]:
    if modifier.relation:
        return [face for face in sorted_faces if modifier.is_match(face) == (modifier.name == "k")]
    count = modifier.number
    remainder = max(len(sorted_faces) - count, 0)
    slices = {
        "kh": slice(remainder, None),
        "kl": slice(count),
        "km": slice(remainder // 2, remainder // 2 + count),
        "dh": slice(remainder),
        "dl": slice(count, None),
    }
    return sorted_faces[slices[modifier.name]]


def _format_binary(left: Operand, sign: str, right: Operand) -> str:
    precedence = STANDARD_PRECEDENCE[sign]
    left_text = left.notation if left.precedence >= precedence else f"({left.notation})"
    right_text = right.notation if right.precedence > precedence else f"({right.notation})"
    return f"{left_text} {sign} {right_text}"


def _scale_numerator(operand: Operand, factor: int) -> Operand:
    if factor == 1:
        return operand
    notation = _format_binary(operand, "*", parse_constant(str(factor)))
    return replace(operand, notation=notation, precedence=PRODUCT)


def _evaluate_binary(left: Operand, sign: str, right: Operand) -> Fraction | None:
    if sign == "/" and right.value == 0:
        raise build_refusal("it divides by zero")
    if left.value is None or right.value is None:
        return None
    return Fraction(_ARITHMETIC[sign](left.value, right.value))


def combine_exactly(left: Operand, sign: str, right: Operand) -> Operand:
    """Return `left` `sign` `right` with no rounding. A divisor must be a positive constant."""
    value = _evaluate_binary(left, sign, right)
    if sign == "/":
        if not right.notation.isdigit():
            raise build_refusal("it keeps the fraction of a division by dice")
        denominator = left.denominator * int(right.notation)
        return replace(_scale_numerator(left, right.denominator), value=value, denominator=denominator)
    if sign == "*":
        denominator = left.denominator * right.denominator
    else:
        denominator = math.lcm(left.denominator, right.denominator)
        left, right = (_scale_numerator(side, denominator // side.denominator) for side in (left, right))
    return Operand(_format_binary(left, sign, right), value, STANDARD_PRECEDENCE[sign], denominator)


def divide_down(left: Operand, right: Operand) -> Operand:
    """Return `left` / `right`, rounded down."""
    value = _evaluate_binary(left, "/", right)
    dividend, divisor = _scale_numerator(left, right.denominator), _scale_numerator(right, left.denominator)
    rounded = None if value is None else Fraction(math.floor(value))
    return Operand(_format_binary(dividend, "/", divisor), rounded, PRODUCT)


def divide_toward_zero(left: Operand, right: Operand) -> Operand:
    """Return `left` / `right`, rounded toward zero. Both must have the denominator 1."""
    if right.may_be_negative:
        raise build_refusal("its divisor may be negative")
    if not left.may_be_negative:
        return divide_down(left, right)
    value = _evaluate_binary(left, "/", right)
    quotient = _format_binary(Operand("n", None), "/", right)
    notation = f"(n={left.notation}: if n < 0 then ceil({quotient}) else {quotient})"
    return Operand(notation, None if value is None else Fraction(math.trunc(value)))


def truncate_result(operand: Operand) -> Operand:
    """Return `operand` without its fractional part."""
    if operand.denominator == 1:
        return operand
    value = None if operand.value is None else operand.value * operand.denominator
    numerator = replace(operand, value=value, denominator=1)
    return divide_toward_zero(numerator, parse_constant(str(operand.denominator)))


def verify_total(operand: Operand, total: int | None) -> QuotedRoll:
    """Return the roll of `operand`, or raise `Refusal` if its faces do not give the reported `total`."""
    if operand.value is None:
        return QuotedRoll(operand.notation, total)
    if total is not None and operand.value != total:
        raise build_refusal(f"by the rules that I know, its dice come to {operand.value}, not {total}")
    return QuotedRoll(operand.notation, int(operand.value))


class Dialect(NamedTuple):
    """A bot's arithmetic: the `precedence` of each operator, and the function of each division operator."""

    precedence: Mapping[str, int]
    divisions: Mapping[str, Callable[[Operand, Operand], Operand]]


def parse_arithmetic(tokens: Iterable[Operand | str], dialect: Dialect) -> Operand:
    """Combine `tokens` by the rules of `dialect`. A closing parenthesis may end in a selection: `)kh1`."""
    queue = deque(tokens)
    if len(queue) > _MAX_TOKENS:
        raise build_refusal(f"it has more than {_MAX_TOKENS} terms and operators")
    operand = _parse_binary(queue, dialect, SUM)
    if queue:
        raise build_refusal("I don't know its arithmetic")
    return operand


def _parse_binary(queue: deque[Operand | str], dialect: Dialect, min_precedence: int) -> Operand:
    left = _parse_operand(queue, dialect)
    while queue and isinstance(sign := queue[0], str) and dialect.precedence.get(sign, -1) >= min_precedence:
        queue.popleft()
        right = _parse_binary(queue, dialect, dialect.precedence[sign] + 1)
        divide = dialect.divisions.get(sign)
        left = divide(left, right) if divide else combine_exactly(left, sign, right)
    return left


def _parse_operand(queue: deque[Operand | str], dialect: Dialect) -> Operand:
    match queue.popleft() if queue else None:
        case Operand() as operand:
            return operand
        case "+":
            return _parse_operand(queue, dialect)
        case "-":
            return combine_exactly(parse_constant("0"), "-", _parse_operand(queue, dialect))
        case "(":
            elements = [_parse_binary(queue, dialect, SUM)]
            while queue and queue[0] == ",":
                queue.popleft()
                elements.append(_parse_binary(queue, dialect, SUM))
            if queue and isinstance(closing_token := queue.popleft(), str):
                return _build_set(elements, closing_token)
    raise build_refusal("I don't know its arithmetic")


def _build_set(elements: Sequence[Operand], closing_token: str) -> Operand:
    if closing_token == ")" and len(elements) == 1:
        return elements[0]
    match = re.fullmatch(r"\)(?:([kd][hl])([0-9]{1,4}))?", closing_token)
    if not match or len(elements) == 1 or any(element.denominator != 1 for element in elements):
        raise build_refusal("I don't know its arithmetic")
    selection = (
        PoolModifier(match[1], "", int(match[2])) if match[1] else PoolModifier("kh", "", len(elements))
    )
    totals = [int(element.value) for element in elements if element.value is not None]
    notation = f"({', '.join(element.notation for element in elements)})"
    return build_pool(notation, [selection], totals if len(totals) == len(elements) else None)
