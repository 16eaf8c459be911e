"""English descriptions of expressions, which show a player how the input was parsed."""

from collections.abc import Iterable, Sequence

from oddsmith.config.entries import BUNDLED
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
from oddsmith.engine.dice.symbols import SymbolDeck, list_symbol_dice
from oddsmith.engine.dice.trees import BETWEEN_NAME, find_free_variables
from oddsmith.engine.dice.views import SELECT_OPERATIONS
from oddsmith.queries.parsing.notation.formatter import (
    format_die,
    format_expression,
    format_unmodified_dice,
    get_precedence,
    is_pool_of_totals,
    split_sign,
)
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.parsing.notation.parser import Expression
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    join_footer,
    join_with_conjunction,
    truncate_text,
)

_MAX_DESCRIPTION_LENGTH = 400
_COMPOUND_NODE_TYPES = (Sum, Binary, Let, If, Given)
_LITERAL_DIE_TYPES = (Die, Faces)
_CLAUSE_NODE_TYPES = (Pool, PoolView, Drawn, Binary)
_OPERATOR_TEMPLATES = {
    "*": "{} times {}",
    "/": "{} divided by {}, rounded down",
    "ceil": "{} divided by {}, rounded up",
    "round": "{} divided by {}, to the nearest",
    "min": "the lower of {} and {}",
    "max": "the higher of {} and {}",
    "and": "{} and, on separate rolls, {}",
    "or": "{} or, on separate rolls, {}",
    "<": "{} is below {}",
    "<=": "{} is at most {}",
    "=": "{} is exactly {}",
    "!=": "{} is not {}",
    ">=": "{} is at least {}",
    ">": "{} is above {}",
}
_CONVERSE_RELATIONS = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_EXPLOSION_TEMPLATES = {
    "chain": "each {} adds a die",
    "compound": "each {} rolls again and adds to that die",
    "penetrate": "each {} adds a die, less 1",
    "once": "each {} adds a die, once",
}
_VIEW_TEMPLATES = {
    "unique": "{}, keep one die of each face",
    "count": "{}, count the dice",
    "match": "{}, the most dice that show one face",
    "sets": "{}, count the faces that show {} or more times",
    "run": "{}, the longest run of consecutive faces",
    "slay": "{}, dealt die by die to targets of {} points, losing any excess: the number slain",
    "cancel": "{}, after each die of {} removes one of the same face",
    "cancel all": "{}, after each die of {} removes all of the same face",
    "cancel below": "{}, after each die of {}, from the top, removes the highest that is no higher",
    "beats": "{} against {}, paired from the top, count the pairs in which the first is higher",
}
_END_LABELS = {"high": "highest", "low": "lowest", "middle": "middle"}


def format_title(expression: Expression) -> str:
    """Return the name of `expression` for a headline: its canonical form, and its comment if any."""
    dice = format_inline_code(format_expression(expression.node), 60)
    return f"{truncate_text(expression.comment, 80)} ({dice})" if expression.comment else dice


def describe_with_hints(expression: Expression) -> str:
    """Return the description of `expression`, followed by its hints."""
    text = describe_expression(expression.node)
    return join_footer(text, *expression.hints) if expression.hints else text


def describe_expression(node: Node, *, with_origins: bool = True) -> str:
    """Return `node` in English, followed by the origins of its homebrew dice if `with_origins`.

    The description is truncated to a maximum length before the origins are appended.
    """
    text, origin_phrases = (
        truncate_text(_describe_node(node), _MAX_DESCRIPTION_LENGTH),
        describe_origins(node) if with_origins else [],
    )
    if not origin_phrases:
        return text
    is_redundant = isinstance(node, Named) and text == node.name
    return join_footer(*origin_phrases) if is_redundant else join_footer(text, *origin_phrases)


def describe_cancellations(pairs: Iterable[tuple[str, str]]) -> str:
    """Return a phrase that says that each of the symbol `pairs` cancels."""
    return ", ".join(f"{first} and {second} cancel" for first, second in pairs)


def _describe_node(node: Node) -> str:
    match node:
        case Number():
            return str(node.value)
        case Pool():
            return _describe_pool(node)
        case Die() | Faces():
            return format_die(node)
        case Named(name, origin, definition):
            if origin == BUNDLED:
                return f"{name} ({_describe_node(definition)})"
            # A list of faces is too long to display, and its canonical form omits the weights.
            return (
                name
                if not origin or isinstance(definition, Faces)
                else f"{name} ({truncate_text(format_expression(definition), 40)})"
            )
        case Variable():
            return format_expression(node)
        case SymbolDice(groups):
            text = " + ".join(map(_describe_symbol_group, groups))
            return (
                f"{text} ({describe_cancellations(node.cancelling_pairs)})" if node.cancelling_pairs else text
            )
        case PoolView():
            return _describe_view(node)
        case Drawn(count, deck):
            return _describe_draw(
                count, deck.name, any(not isinstance(card, Number) for _, card in deck.items)
            )
        case Let(((name, roll),), Binary(_, Binary(first, low), Binary(second, _, high))) if (
            name == BETWEEN_NAME
        ):
            from_low = _OPERATOR_TEMPLATES[_CONVERSE_RELATIONS[first]].format(
                _describe_operand(roll, node), _describe_operand(low, node)
            )
            return f"{from_low} and{_OPERATOR_TEMPLATES[second].format('', _describe_operand(high, node))}"
        case Let(rolls, body):
            named = (
                f"{name} is one roll of {_describe_operand(roll, node)}"
                if name
                else f"one roll of {_describe_operand(roll, node)}"
                for name, roll in rolls
            )
            return f"{join_with_conjunction(named)}: {_describe_node(body)}"
        case If(condition, then, otherwise):
            return (
                f"{_describe_operand(then, node)} if {_describe_operand(condition, node)}, "
                f"or else {_describe_node(otherwise)}"
            )
        case Given(operand, condition):
            return f"{_describe_operand(operand, node)}, knowing that {_describe_operand(condition, node)}"
        case Binary("and" | "or" as operator, left, right) if find_free_variables(left) & find_free_variables(
            right
        ):
            return f"{_describe_operand(left, node)} {operator} {_describe_operand(right, node)}"
        case Labelled(label, operand):
            return f"{_describe_operand(operand, node)} [{truncate_text(label, 30)}]"
        case Sum((first, *rest)):
            signs = {"+": "plus", "-": "minus"}
            others = (
                f"{signs[sign]} {_describe_operand(term, node)}" for sign, term in map(split_sign, rest)
            )
            return " ".join([_describe_operand(first, node), *others])
        case Unary(operator, operand):
            return {"-": "minus {}", "abs": "{} without its sign", "not": "not ({})"}[operator].format(
                _describe_node(operand) if operator == "not" else _describe_operand(operand, node)
            )
    assert isinstance(node, Binary)
    return _OPERATOR_TEMPLATES[node.operator].format(
        _describe_operand(node.left, node), _describe_operand(node.right, node)
    )


def _describe_operand(node: Node, parent: Node) -> str:
    """Describe `node`, in brackets if it would be ambiguous within `parent`."""
    text = _describe_node(node)
    has_lower_precedence = isinstance(node, _COMPOUND_NODE_TYPES) and get_precedence(node) <= get_precedence(
        parent
    )
    return (
        f"({text})"
        if has_lower_precedence or ("," in text and isinstance(node, _CLAUSE_NODE_TYPES))
        else text
    )


def _describe_pool(pool: Pool) -> str:
    first = pool.groups[0]
    if is_pool_of_totals(pool):
        parts = [
            f"the totals of "
            f"{join_with_conjunction(_describe_operand(dice.die, pool) for dice in pool.groups)}"
        ]
    elif len(pool.groups) > 1:
        groups = (_describe_dice(dice) for dice in pool.groups)
        parts = [
            f"a pool of {join_with_conjunction(f'({text})' if ',' in text else text for text in groups)}"
        ]
    else:
        parts = [_describe_dice(first)]
    for action, end, amount in pool.selects:
        parts.append(_describe_select(action, end, str(amount)))
    if pool.scoring:
        has_modified_faces = first.minimum is not None or (
            first.explode and first.explode.style in ("compound", "penetrate")
        )
        die = None if has_modified_faces or len(pool.groups) > 1 else first.die
        parts.append(
            _describe_success_tests([_describe_faces([test], die) for test in pool.scoring.successes])
        )
        if pool.scoring.failures:
            parts.append(f"less each {_describe_faces(pool.scoring.failures, die)}")
    return ", ".join(parts)


def _describe_select(action: str, end: str, amount: str) -> str:
    return (
        f"{action} the {_END_LABELS[end]}" if amount == "1" else f"{action} the {_END_LABELS[end]} {amount}"
    )


def _describe_success_tests(tests: Sequence[str]) -> str:
    return f"count each {' and, separately, each '.join(tests)}"


def _describe_view(view: PoolView) -> str:
    pools = [
        f"the dice of {pool.name}" if isinstance(pool, Variable) and not pool.symbol else _describe_node(pool)
        for pool in view.pools
    ]
    numbers = [_describe_operand(number, view) for number in view.numbers]
    if len(pools) > 1:
        pools = [f"({text})" if "," in text else text for text in pools]
    if view.operation == "join":
        return f"a pool of {join_with_conjunction(pools)}"
    if view.operation in SELECT_OPERATIONS:
        return f"{pools[0]}, {_describe_select(*SELECT_OPERATIONS[view.operation], numbers[0])}"
    if view.operation != "score":
        return _VIEW_TEMPLATES[view.operation].format(*pools, *numbers)
    faces = [
        _describe_faces([FaceTest(test.relation, number.value)], None)
        if isinstance(number, Number)
        else f"die that {_OPERATOR_TEMPLATES[test.relation].format('', text).strip()}"
        for test, number, text in zip(view.tests, view.numbers, numbers, strict=True)
    ]
    successes = [text for test, text in zip(view.tests, faces, strict=True) if test.is_success]
    failures = [text for test, text in zip(view.tests, faces, strict=True) if not test.is_success]
    counted = f"{pools[0]}, {_describe_success_tests(successes)}"
    return f"{counted}, less each {join_with_conjunction(failures, 'or')}" if failures else counted


def _describe_draw(count: Node, deck_name: str, has_dice: bool) -> str:
    amount = _describe_node(count) if isinstance(count, Number | Variable) else f"({_describe_node(count)})"
    drawn = f"{amount} drawn from {truncate_text(deck_name, 80)} without putting back"
    return f"{drawn}, then rolled" if has_dice else drawn


def _describe_symbol_group(group: SymbolGroup) -> str:
    copies, source = group
    if isinstance(source, SymbolDeck):
        text = _describe_draw(
            copies, source.name, any(len(die.faces) > 1 for die in list_symbol_dice(source))
        )
    else:
        text = format_expression(SymbolDice((SymbolGroup(copies, source._replace(rerolls=())),)))
    for symbols, once in list_symbol_dice(source)[0].rerolls:
        faces = join_with_conjunction((symbol or "blank" for symbol in symbols), "or")
        text += f", reroll each {faces} {'once' if once else 'until clear'}"
    return text


def _describe_dice(dice: Dice) -> str:
    parts = [format_unmodified_dice(dice)]
    if not isinstance(dice.die, _LITERAL_DIE_TYPES):
        count = (
            _describe_node(dice.count)
            if isinstance(dice.count, Number)
            else f"({_describe_node(dice.count)})"
        )
        die = _describe_node(dice.die) if isinstance(dice.die, Named) else f"({_describe_node(dice.die)})"
        parts = [die if count == "1" else f"{count} rolls of {die}"]
    for matches, once in dice.rerolls:
        parts.append(f"reroll {_describe_faces(matches, dice.die)} {'once' if once else 'until clear'}")
    if dice.explode:
        top = str(dice.die.high) if isinstance(dice.die, Die) else "top face"
        faces = _describe_faces(dice.explode.matches, dice.die) if dice.explode.matches else top
        parts.append(_EXPLOSION_TEMPLATES[dice.explode.style].format(faces))
    if dice.minimum is not None or dice.maximum is not None:
        parts.append(_describe_clamps(dice))
    return ", ".join(parts)


def _describe_clamps(dice: Dice) -> str:
    ends = (("least", dice.minimum), ("most", dice.maximum))
    limits = [f"at {end} {limit}" for end, limit in ends if limit is not None]
    if dice.explode and dice.explode.style == "compound":
        return f"each roll counts {' and '.join(limits)} before it is added"
    return ", ".join(f"each {limit}" for limit in limits)


def _describe_faces(matches: Sequence[FaceTest], die: Node | None) -> str:
    """List the faces that meet `matches` explicitly, since `<` and `>` are inclusive in some rollers."""
    phrases = []
    for relation, face in matches:
        face += {"<": -1, ">": 1}.get(relation, 0)
        if not isinstance(die, Die):
            phrases.append(
                f"{face}{'' if relation == '=' else ' or less' if '<' in relation else ' or more'}"
            )
            continue
        low = die.low if "<" in relation else max(face, die.low)
        high = die.high if ">" in relation else min(face, die.high)
        if low > high:
            phrases.append(f"{face} (it has no such face)")
        else:
            phrases += [f"{low} to {high}"] if high - low > 2 else map(str, range(low, high + 1))
    return join_with_conjunction(phrases, "or")
