"""The canonical text of an expression, which parses back to the same expression."""

import math
from collections.abc import Sequence

from oddsmith.engine.combat.damage_dice import Formula
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    Drawn,
    Faces,
    FaceTest,
    Given,
    If,
    Labelled,
    Let,
    Named,
    Node,
    Number,
    Pool,
    PoolView,
    Sum,
    SymbolDice,
    SymbolGroup,
    Unary,
    Variable,
)
from oddsmith.engine.dice.symbols import SymbolDeck, SymbolFace, list_symbol_dice
from oddsmith.engine.dice.trees import BETWEEN_NAME
from oddsmith.engine.dice.views import CANCEL_OPERATIONS, SELECT_OPERATIONS

_LET, _GIVEN, _IF, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGNED, _OPPOSED, _TERM = range(12)
_OPERATOR_PRECEDENCE = {"or": _OR, "and": _AND, "*": _PRODUCT, "/": _PRODUCT}
_FUNCTIONS = ("min", "max", "ceil", "round")
_EXPLOSION_SUFFIXES = {"chain": "!", "compound": "!!", "penetrate": "!p", "once": "xo"}


def get_precedence(node: Node) -> int:
    """Return the precedence of `node`. It needs brackets inside a node of higher precedence."""
    match node:
        case Pool() | Named():
            return _TERM
        case Number():
            return _SIGNED if node.value < 0 else _TERM
        case Sum():
            return _SUM
        case Binary() if node.operator not in _FUNCTIONS:
            return _OPERATOR_PRECEDENCE.get(node.operator, _COMPARISON)
        case Unary(operator) if operator != "abs":
            return _NOT if operator == "not" else _SIGNED
        case PoolView(operation) if operation in (*CANCEL_OPERATIONS, "beats"):
            return _OPPOSED
        case Drawn():
            return _OPPOSED
        case SymbolDice():
            return _SUM
        case Labelled():
            return _SIGNED
        case Let(((name, _),)) if name == BETWEEN_NAME:
            return _COMPARISON
        case Let():
            return _LET
        case Given():
            return _GIVEN
        case If():
            return _IF
    return _TERM


def format_expression(node: Node, min_precedence: int = _LET) -> str:
    """Return the canonical text of `node`, in brackets if its precedence is below `min_precedence`."""
    text = _format_node(node)
    return f"({text})" if min_precedence and get_precedence(node) < min_precedence else text


def split_sign(term: Node) -> tuple[str, Node]:
    """Return the sign of `term` in a sum, and the node that follows that sign."""
    if isinstance(term, Number) and term.value < 0:
        return "-", Number(-term.value)
    return ("-", term.operand) if isinstance(term, Unary) and term.operator == "-" else ("+", term)


def _format_node(node: Node) -> str:
    match node:
        case Number():
            return str(node.value)
        case Pool():
            return _format_pool(node)
        case Binary():
            return _format_binary(node)
        case Die() | Faces():
            return format_die(node)
        case Named(name):
            return name
        case Variable(name, symbol):
            return f"{name} {symbol}".strip()
        case SymbolDice(groups):
            return " + ".join(map(_format_symbol_group, groups))
        case PoolView():
            return _format_view(node)
        case Drawn(count, deck):
            return f"{_format_amount(count)} from {deck.name}"
        case Let(((name, roll),), Binary(_, Binary(first, low), Binary(second, _, high))) if (
            name == BETWEEN_NAME
        ):
            return (
                f"{format_expression(low, _SUM)} {first} "
                f"{format_expression(roll, _SUM)} {second} {format_expression(high, _SUM)}"
            )
        case Let(rolls, body):
            named = (
                f"{name}={format_expression(roll, _IF)}" if name else format_expression(roll, _IF)
                for name, roll in rolls
            )
            return f"{', '.join(named)}: {format_expression(body, _GIVEN)}"
        case Given(operand, condition):
            return f"{format_expression(operand, _IF)} given {format_expression(condition, _OR)}"
        case If(condition, then, otherwise):
            return (
                f"if {format_expression(condition, _OR)} then "
                f"{format_expression(then, _OR)} else {format_expression(otherwise, _IF)}"
            )
        case Labelled(label, operand):
            return f"{format_expression(operand, _TERM)}[{label}]"
        case Sum((first, *rest)):
            return format_expression(first, _PRODUCT) + "".join(
                sign + format_expression(term, _PRODUCT) for sign, term in map(split_sign, rest)
            )
        case Unary("abs", operand):
            return f"abs({format_expression(operand)})"
        case Unary(operator, operand):
            return ("-" if operator == "-" else "not ") + format_expression(operand, get_precedence(node))
    raise AssertionError(node)


def _format_binary(node: Binary) -> str:
    if node.operator in ("min", "max"):
        return (
            f"{node.operator}({format_expression(node.left, _GIVEN)}, "
            f"{format_expression(node.right, _GIVEN)})"
        )
    if node.operator in ("ceil", "round"):
        return f"{node.operator}({format_expression(Binary('/', node.left, node.right))})"
    precedence = get_precedence(node)
    operator_text = node.operator if precedence == _PRODUCT else f" {node.operator} "
    return (
        format_expression(node.left, precedence + (precedence == _COMPARISON))
        + operator_text
        + format_expression(node.right, precedence + 1)
    )


def format_die(die: Node) -> str:
    """Return the canonical text of `die`, such as `d6`, `dF` or `d{1,1,2}`."""
    if isinstance(die, Die) and (die.low == 1 or die == Die(-1, 1)):
        return f"d{die.high}" if die.low == 1 else "dF"
    faces = die.faces if isinstance(die, Faces) else (die,)
    face_texts = (
        f"{face.low}..{face.high}"
        if isinstance(face, Die)
        else format_expression(face, _GIVEN if len(faces) > 1 else _LET)
        for face in faces
    )
    return f"d{{{','.join(face_texts)}}}"


def format_unmodified_dice(dice: Dice) -> str:
    """Return the count and die of `dice`, without modifiers."""
    count = dice.count
    if isinstance(count, Number) and count.value >= 0:
        return ("" if count.value == 1 else str(count.value)) + format_die(dice.die)
    return f"({format_expression(count)}){format_die(dice.die)}"


def is_pool_of_totals(pool: Pool) -> bool:
    """Return whether the members of `pool` are totals rather than single dice, as in `(2d6, d12)`."""
    return len(pool.groups) > 1 and all(
        not isinstance(dice.die, Die | Faces) and dice == Dice(Number(1), dice.die) for dice in pool.groups
    )


def _format_pool(pool: Pool) -> str:
    if is_pool_of_totals(pool):
        text = f"({','.join(format_expression(dice.die, _GIVEN) for dice in pool.groups)})"
    else:
        text = ",".join(map(_format_dice, pool.groups))
        text = f"{{{text}}}" if len(pool.groups) > 1 else text
    for action, end, amount in pool.selects:
        text += f"{action[0]}{end[0]}{amount}"
    if pool.scoring:
        text += _format_face_tests("cs", pool.scoring.successes, "=") + _format_face_tests(
            "f", pool.scoring.failures, "="
        )
    return text


def _format_view(view: PoolView) -> str:
    operation, pools, numbers = view.operation, view.pools, view.numbers
    if operation == "join" and all(isinstance(pool, Pool) for pool in pools):
        return f"({format_expression(Sum(pools))})"
    if operation == "join":
        return f"{{{', '.join(format_expression(pool, _GIVEN) for pool in pools)}}}"
    if len(pools) > 1:
        return f"{format_expression(pools[0], _OPPOSED)} {operation} {format_expression(pools[1], _TERM)}"
    pool = format_expression(pools[0], _TERM)
    if operation == "score":
        tests = zip(view.tests, numbers, strict=True)
        suffix = "".join(
            f"{'cs' if test.is_success else 'f'}{test.relation}{_format_amount(face)}" for test, face in tests
        )
    elif operation in SELECT_OPERATIONS or (operation == "sets" and numbers != (Number(2),)):
        suffix = operation + _format_amount(numbers[0])
    else:
        suffix = f"slay {_format_amount(numbers[0])}" if operation == "slay" else operation
    is_adjacent = pool.endswith(")") and (operation == "score" or operation in SELECT_OPERATIONS)
    return pool + suffix if is_adjacent else f"{pool} {suffix}"


def _format_amount(number: Node) -> str:
    return (
        str(number.value)
        if isinstance(number, Number) and number.value >= 0
        else f"({format_expression(number)})"
    )


def _format_symbol_group(group: SymbolGroup) -> str:
    copies, source = group
    text = f"{_format_amount(copies)} {source.name}"
    if isinstance(source, SymbolDeck):
        text = f"{_format_amount(copies)} from {source.name}"
    elif copies == Number(1):
        text = source.name
    for symbols, once in list_symbol_dice(source)[0].rerolls:
        text += "".join(f" {'ro' if once else 'rr'} {symbol or 'blank'}" for symbol in symbols)
    return text


def format_symbol_face(face: SymbolFace) -> str:
    """Return `face` as text, such as `2 hit + shield` or `blank`."""
    terms = (symbol if count == 1 else f"{count} {symbol}" for symbol, count in face.items() if count)
    return " + ".join(terms) or "blank"


def _format_dice(dice: Dice) -> str:
    text = format_unmodified_dice(dice)
    for matches, once in dice.rerolls:
        text += _format_face_tests("ro" if once else "rr", matches)
    if dice.explode:
        suffix = _EXPLOSION_SUFFIXES[dice.explode.style]
        text += _format_face_tests(suffix, dice.explode.matches) or suffix
    if dice.minimum is not None:
        text += f"mi{dice.minimum}"
    return text if dice.maximum is None else f"{text}ma{dice.maximum}"


def _format_face_tests(modifier: str, matches: Sequence[FaceTest], equals_sign: str = "") -> str:
    return "".join(
        f"{modifier}{equals_sign if relation == '=' else relation}{face if face >= 0 else f'({face})'}"
        for relation, face in matches
    )


def format_formula(formula: Formula) -> str:
    """Return `formula` in dice notation, such as `2d6+3`."""
    dice = "+".join(f"{count}d{sides}" for count, sides in formula.dice)
    return f"{dice}{formula.bonus:+}".removeprefix("+") if formula.bonus else dice


def format_stat_block_formula(formula: Formula) -> str:
    """Return `formula` as in a stat block, such as `33 (6d10)`, with the exact mean rounded down."""
    if not formula.dice:
        return str(formula.bonus)
    return f"{max(math.floor(formula.mean), 0)} ({format_formula(formula)})"
