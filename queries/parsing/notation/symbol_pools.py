"""Parsing of symbol dice pools, such as `3 xwing ro blank + 2 from cup`."""

from collections.abc import Sequence
from dataclasses import replace

from oddsmith.config.entries import normalize_name
from oddsmith.engine.dice.errors import NegativeCountError
from oddsmith.engine.dice.nodes import (
    Binary,
    Labelled,
    Let,
    Node,
    Number,
    SymbolDice,
    SymbolGroup,
    get_children,
)
from oddsmith.engine.dice.symbols import MAX_SYMBOL_DICE, SymbolDeck, SymbolDie, SymbolReroll
from oddsmith.engine.limits import check_limit
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.lexicon import NAME, compile_token
from oddsmith.queries.parsing.notation.scanner import Scanner
from oddsmith.queries.parsing.notation.symbol_faces import MAX_SYMBOL_WORDS
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction, truncate_text

_MAX_SYMBOLS = 30
_REROLL = compile_token(r"(ro|rr|r)\s+(?=[^\W\d])")


class SymbolsAsNumberError(Refusal):
    """Symbol dice are used where a number is required."""


def repeat_symbol_pool(dice: SymbolDice, count: Node, constant_count: int | None) -> SymbolDice:
    """Return `dice` repeated `count` times. `constant_count` is its value, or None if it is rolled."""
    if constant_count is None:
        match dice.groups:
            case (SymbolGroup(Number(group_size), SymbolDie() as die),):
                copies = count if group_size == 1 else Binary("*", count, Number(group_size))
                return replace(dice, groups=(SymbolGroup(copies, die),))
        raise Refusal("A rolled number of dice with symbols must be of one kind, as in `(d4) ability`.")
    if constant_count < 0:
        raise NegativeCountError
    groups = []
    for group in dice.groups:
        if isinstance(group.copies, Number) and isinstance(group.source, SymbolDie):
            groups.append(SymbolGroup(Number(constant_count * group.copies.value), group.source))
        else:
            check_limit(len(groups) + constant_count, MAX_SYMBOL_DICE, "dice in a pool with symbols")
            groups += [group] * constant_count
    return replace(dice, groups=tuple(groups))


def merge_symbol_pools(terms: Sequence[Node]) -> SymbolDice | None:
    """Return the sum of `terms` with equal dice grouped, or None unless all are symbol dice."""
    unlabelled_terms = (term.operand if isinstance(term, Labelled) else term for term in terms)
    pools = [term for term in unlabelled_terms if isinstance(term, SymbolDice)]
    if len(pools) < len(terms):
        return None
    groups: list[SymbolGroup] = []
    group_indices: dict[object, int] = {}
    for copies, source in (group for pool in pools for group in pool.groups):
        if isinstance(copies, Number) and isinstance(source, SymbolDie):
            index = group_indices.setdefault((source.name, source.rerolls), len(groups))
            if index < len(groups) and isinstance(previous_count := groups[index].copies, Number):
                groups[index] = SymbolGroup(Number(previous_count.value + copies.value), source)
                continue
        groups.append(SymbolGroup(copies, source))
    check_limit(len(groups), MAX_SYMBOL_DICE, "dice in a pool with symbols")
    # A pool with bundled dice also has the bundled pairs, so the longest list includes the others.
    opposites = max((pool.opposites for pool in pools), key=len)
    saved_pools = dict.fromkeys(saved_pool for pool in pools for saved_pool in pool.saved_pools)
    dice = SymbolDice(tuple(groups), opposites, tuple(saved_pools))
    if len(dice.symbols) > _MAX_SYMBOLS:
        raise Refusal(f"That pool has too many different symbols: the limit is {_MAX_SYMBOLS}.")
    return dice


def parse_symbol_rerolls(scanner: Scanner, dice: SymbolDice) -> SymbolDice:
    """Parse any `ro blank` or `rr focus` after `dice`, and return the pool with those rerolls.

    Consecutive rerolls of the same kind are merged into one.
    """
    rerolls: list[SymbolReroll] = []
    while word := scanner.consume(_REROLL):
        once, symbol = word[1].lower() != "rr", _consume_symbol(scanner, dice.symbols)
        previous_symbols = rerolls.pop().symbols if rerolls and rerolls[-1].once == once else ()
        rerolls.append(SymbolReroll((*previous_symbols, symbol), once))
    if not rerolls:
        return dice

    def add_rerolls(die: SymbolDie) -> SymbolDie:
        """Return `die` with the parsed rerolls appended."""
        return die._replace(rerolls=(*die.rerolls, *rerolls))

    groups = []
    for copies, source in dice.groups:
        if isinstance(source, SymbolDie):
            groups.append(SymbolGroup(copies, add_rerolls(source)))
        elif any(len(die.faces) == 1 for _, die in source.items):
            raise Refusal("Cards can't be rerolled: only dice can.")
        else:
            items = tuple((item_count, add_rerolls(die)) for item_count, die in source.items)
            groups.append(SymbolGroup(copies, SymbolDeck(source.name, source.origin, items)))
    return replace(dice, groups=tuple(groups))


def _consume_symbol(scanner: Scanner, symbols: Sequence[str]) -> str | None:
    """Consume the longest of `symbols` that is next and return it, or consume `blank` and return None."""
    words: list[str] = []
    ends = [scanner.position]
    while len(words) < MAX_SYMBOL_WORDS and (word := NAME.match(scanner.text, ends[-1])):
        words.append(normalize_name(word[1]))
        ends.append(word.end())
    for length in range(len(words), 0, -1):
        if (symbol := " ".join(words[:length])) in (*symbols, "blank"):
            scanner.position = ends[length]
            return symbol if symbol in symbols else None
    raise scanner.build_error(
        f"Say what to reroll: {truncate_text(join_with_conjunction([*symbols, 'blank'], 'or'), 200)}."
    )


def check_symbol_dice_usage(node: Node) -> None:
    """Refuse symbol dice in `node` that are not a roll of a `Let`."""
    if isinstance(node, SymbolDice):
        name, example = node.groups[0].source.name if node.groups else "", format_expression(node)
        raise SymbolsAsNumberError(
            f"{format_inline_code(name)} shows symbols, not numbers. "
            f"Say which to count: {format_inline_code(f'{example}: SYMBOL')}.",
            name,
        )
    for part in get_children(node):
        is_roll = isinstance(node, Let) and part is not node.body and isinstance(part, SymbolDice)
        for inner in get_children(part) if is_roll else (part,):
            check_symbol_dice_usage(inner)


def build_non_symbol_error(node: Node) -> Refusal:
    """Return the refusal for a `node` that cannot be a term of a symbol pool."""
    return Refusal(
        f"{format_inline_code(format_expression(node))} doesn't "
        f"fit a pool with symbols, which only adds such dice. "
        "Ask about the symbols after a colon: `3 ability: success >= 1`."
    )
