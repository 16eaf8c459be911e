"""A recursive descent parser for the dice notation. The rules are listed from the lowest precedence.

    expression  [binding {"," binding} ":"] disjunction ["given" disjunction]
    binding     [name "="] disjunction
    disjunction conjunction {"or" conjunction}
    conjunction negation {"and" negation}
    negation    "not" negation | sum [relation sum [relation sum]]
    sum         product {("+" | "-") product}
    product     signed {("*" | "/") signed}
    signed      ("+" | "-") signed | conditional | opposed {"[" label "]"}
    conditional "if" disjunction "then" disjunction "else" disjunction
    opposed     view {("cancel" ["all" | "below"] | "beats") view}
    view        term {"unique" modifiers | "match" | "sets" [number] | "run" | "count" | "slay" number}
    term        [count] die modifiers | number | name | function "(" list ")" | "(" list ")" | "{" list "}"
                | count "from" (name | "{" items "}") modifiers
    die         "d" (number | "%" | "F" | "X" | "(" sum ")" | "{" faces "}") | name

Binary operators are parsed by precedence climbing, with one token of lookahead after each operand. The parser
uses no parser library because whitespace is significant (`d8!>=7`, `d8! >= 7`) and each syntax error has its
own message.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple, cast

from oddsmith.config.entries import normalize_name
from oddsmith.engine.dice.errors import NonconstantValueError
from oddsmith.engine.dice.nodes import (
    Binary,
    Deck,
    Dice,
    Die,
    Drawn,
    Faces,
    Given,
    If,
    Labelled,
    Let,
    Named,
    Node,
    Number,
    Operator,
    Pool,
    PoolView,
    Sum,
    SymbolDice,
    SymbolGroup,
    Unary,
    Variable,
    ViewOperation,
    is_condition,
)
from oddsmith.engine.dice.ranges import find_constant_value
from oddsmith.engine.dice.symbols import SymbolDeck, SymbolDie
from oddsmith.engine.dice.trees import (
    build_chained_comparison,
    find_free_variables,
    get_plain_groups,
    has_own_dice,
    merge_pool_sum,
)
from oddsmith.engine.dice.views import is_dice_valued
from oddsmith.engine.probability.distribution import MAX_VALUE
from oddsmith.queries.parsing.notation.diagnostics import (
    build_unexpected_token_error,
    is_bonus,
    refuse_die_after_bonus,
)
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.lexicon import (
    CLOSE_BRACE,
    COMMA,
    DIE,
    FUNCTIONS,
    LOGICAL_KEYWORDS,
    NAME,
    OPEN_BRACE,
    RANGE,
    SIGN,
    compile_token,
    is_reserved_word,
)
from oddsmith.queries.parsing.notation.modifiers import (
    FILTERED_POOL_MESSAGE,
    MODIFIER,
    RELATION_ALIASES,
    ModifierParser,
    is_filtered_pool,
)
from oddsmith.queries.parsing.notation.names import NameResolver, SavedScope, Scope, check_views
from oddsmith.queries.parsing.notation.scanner import Scanner
from oddsmith.queries.parsing.notation.symbol_pools import (
    build_non_symbol_error,
    check_symbol_dice_usage,
    merge_symbol_pools,
    parse_symbol_rerolls,
    repeat_symbol_pool,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
lazy from oddsmith.queries.parsing.notation.symbol_faces import is_blank, parse_symbol_face

MAX_NESTING = 40
OPEN, CLOSE = compile_token(r"\("), compile_token(r"\)")
NUMBER = compile_token(r"([0-9]+)")
_GROUPED_NUMBER = compile_token(r"([0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)")


class NumberParser:
    """The base of the parser: numbers, names, lists and the nesting limit."""

    def __init__(self, text: str, names: NameResolver) -> None:
        self.scanner, self.names = Scanner(text), names
        self._hints: list[str] = []
        self._depth = 0
        self._has_symbol_dice = False

    def parse_expression(self) -> Node:
        """Parse a complete expression, such as the contents of brackets."""
        raise NotImplementedError

    def parse_amount(self) -> Node:
        """Parse the digits, brackets or name in a die or modifier. Return a `Number` if it is constant."""
        scanner = self.scanner
        start = scanner.position
        if (literal := self._parse_integer()) is not None:
            return Number(literal)
        sign = scanner.consume(SIGN)
        if (literal := self._parse_integer()) is not None:
            node: Node = Number(literal)
        elif scanner.consume(OPEN):
            node, *others = self._parse_list(CLOSE, ")")
            if others:
                raise scanner.build_error("This must be one number.", start)
        elif scanner.peek(DIE):
            raise scanner.build_error(
                "A modifier takes a fixed number, or a roll in brackets. "
                "To compare totals, put a space before the sign."
            )
        else:
            node = self._parse_name()
        if (value := evaluate_constant(node)) is not None:
            node = Number(value)
        return negate_node(node) if sign and sign[1] == "-" else node

    def parse_constant(self) -> int:
        """Parse an amount that must be constant, and return its value."""
        start = self.scanner.position
        literal = self._parse_integer()
        return self._require_constant(self.parse_amount(), start) if literal is None else literal

    def _require_constant(self, node: Node, start: int) -> int:
        if find_free_variables(node):
            raise NonconstantValueError
        if (value := evaluate_constant(node)) is None:
            raise self.scanner.build_error("This must be one fixed number.", start)
        return value

    def _parse_name(self) -> Node:
        word = self.scanner.peek(NAME)
        if word is None or word[1].lower() in LOGICAL_KEYWORDS:
            raise build_unexpected_token_error(self.scanner, expected="a number or dice")
        node = self.names.consume_name(self.scanner, word)
        self._has_symbol_dice |= isinstance(node, SymbolDice)
        return node

    def _parse_integer(self) -> int | None:
        """Consume an integer literal and return its value, or return None if none is next."""
        start = self.scanner.position
        # Inside brackets a comma is a separator; outside them `5,000` is one number.
        digits = self.scanner.consume(NUMBER if self._depth else _GROUPED_NUMBER)
        if digits is None:
            return None
        value = int(digits[1].replace(",", ""))
        if value > MAX_VALUE:
            raise self.scanner.build_error(f"That number is too big: the limit is {MAX_VALUE:,}.", start)
        return value

    def _parse_list(self, closing_pattern: re.Pattern[str], closing_bracket: str) -> list[Node]:
        with self._enter_nesting():
            members = [self.parse_expression()]
            while self.scanner.consume(COMMA):
                members.append(self.parse_expression())
        if not self.scanner.consume(closing_pattern):
            raise build_unexpected_token_error(self.scanner, expected=f"`{closing_bracket}`")
        return members

    def _fold_operands(self, operator: Operator, operands: list[Node], start: int) -> Node:
        self._check_depth(len(operands), start)
        return reduce(lambda left, right: Binary(operator, left, right), operands)

    @contextmanager
    def _enter_nesting(self) -> Iterator[None]:
        self._depth += 1
        self._check_depth(0, self.scanner.position - 1)
        yield
        self._depth -= 1

    def _check_depth(self, extra_depth: int, start: int) -> None:
        if self._depth + extra_depth > MAX_NESTING:
            raise self.scanner.build_error(
                f"That is nested too deeply: the limit is {MAX_NESTING} levels.", start
            )


def evaluate_constant(node: Node) -> int | None:
    """Return the value of `node` if it is independent of all rolls, else None."""
    if isinstance(node, Number):
        return node.value
    return None if find_free_variables(node) else find_constant_value(node)


def negate_node(node: Node) -> Node:
    """Return the negation of `node`, folded if it is a `Number`."""
    return Number(-node.value) if isinstance(node, Number) else Unary("-", node)


MAX_KINDS = 1_000
MAX_CARDS = 1_000_000
_AMOUNT = r"(?:[0-9]+|\((?:[^(){}]|\([^(){}]*\))*\))"
# A copy count is followed by `x`, or by a space and a word.
_COPIES = compile_token(rf"{_AMOUNT}(?:\s*[x*](?![^\W\d])|\s+(?=[^\W\d]))")
_CARD_COPIES = compile_token(r"[x*](?![^\W\d])")
_ITEM_TEXT = compile_token(r"([^,{}]*)")


class _DeckItem(NamedTuple):
    copies: int
    source_text: str
    # The item as numeric cards or a die. None for words that can only be symbols.
    numeric_cards: list[Node] | None = None
    symbol_die: SymbolDie | None = None


class DeckParser:
    """A parser of deck items, which delegates to `parse_constant` and `parse_expression`."""

    def __init__(
        self,
        scanner: Scanner,
        names: NameResolver,
        parse_constant: Callable[[], int],
        parse_expression: Callable[[], Node],
    ) -> None:
        self._scanner, self._names, self._parse_constant, self._parse_expression = (
            scanner,
            names,
            parse_constant,
            parse_expression,
        )

    def parse_items(self, name: str = "", origin: str = "") -> Deck | SymbolDeck:
        """Parse comma-separated items and return the deck. If `name` is empty, its items name it."""
        start = self._scanner.position
        items = [self._parse_item()]
        while self._scanner.consume(COMMA):
            items.append(self._parse_item())
            self._check_size(items, start)
        self._check_size(items, start)
        if not any(item.copies for item in items):
            raise self._scanner.build_error("A deck needs at least one card.", start)
        name = name or f"{{{', '.join(item.source_text for item in items)}}}"
        if all(item.numeric_cards for item in items) and not all(
            is_blank(_get_item_text(item)) for item in items
        ):
            cards = (
                (item.copies, card) for item in items for card in item.numeric_cards or () if item.copies
            )
            return Deck(name, origin, tuple(cards))
        for item in items:
            if item.symbol_die is None:
                raise self._scanner.build_error(
                    f"A deck holds numbers or symbols, not both, "
                    f"so {format_inline_code(item.source_text)} doesn't fit. "
                    "Give every item a number, or every item a word.",
                    start,
                )
        return SymbolDeck(
            name, origin, tuple((item.copies, item.symbol_die) for item in items if item.symbol_die)
        )

    def _check_size(self, items: list[_DeckItem], start: int) -> None:
        kind_counts = [len(item.numeric_cards or [item]) for item in items]
        if (
            sum(kind_counts) > MAX_KINDS
            or sum(item.copies * kind_count for item, kind_count in zip(items, kind_counts, strict=True))
            > MAX_CARDS
        ):
            raise self._build_size_error(start)

    def _build_size_error(self, start: int) -> Refusal:
        return self._scanner.build_error(
            f"That deck is too big: the limit is {MAX_CARDS:,} cards of {MAX_KINDS:,} kinds.", start
        )

    def _parse_item(self) -> _DeckItem:
        scanner, copies = self._scanner, 1
        start = scanner.position
        if scanner.peek(_COPIES):
            if (copies := self._parse_constant()) < 0:
                raise scanner.build_error("A deck can't hold a negative number of cards.", start)
            scanner.consume(_CARD_COPIES)
        text = scanner.peek(_ITEM_TEXT)
        words = " ".join(text[1].split()) if text else ""
        if text and words and (face := parse_symbol_face(words)) is not None:
            scanner.position = text.end()
            return self._build_word_item(copies, words, SymbolDie(words, "", (face,), (1.0,)))
        card = self._parse_expression()
        cards, source_text = [card], format_expression(card)
        if isinstance(card, Number) and scanner.consume(RANGE):
            high = self._parse_constant()
            if high < card.value:
                raise scanner.build_error("A range of cards goes from low to high.", start)
            if high - card.value >= MAX_KINDS:
                raise self._build_size_error(start)
            cards, source_text = (
                [Number(value) for value in range(card.value, high + 1)],
                f"{source_text}..{high}",
            )
        if find_free_variables(card) or isinstance(card, SymbolDice):
            raise scanner.build_error("An item of a deck is a number, a word or one die.", start)
        return _DeckItem(copies, source_text if copies == 1 else f"{copies}x {source_text}", cards)

    def _build_word_item(self, copies: int, words: str, card: SymbolDie) -> _DeckItem:
        """Return the item for `words`: the saved die of that name if there is one, else the symbol `card`."""
        source_text = f"{copies} {words}"
        if is_blank(words):
            return _DeckItem(copies, source_text, [Number(0)], card)
        match self._names.saved.lookup(words) if words.isidentifier() else None:
            case Named() as die:
                return _DeckItem(copies, source_text, [die], card)
            case SymbolDice((SymbolGroup(Number(1), SymbolDie() as symbol_die),)):
                return _DeckItem(copies, source_text, None, symbol_die)
            case SymbolDice():
                raise Refusal(
                    f"An item of a deck is one die, and {format_inline_code(words)} is a pool.", words
                )
        return _DeckItem(copies, source_text, None, card)


def _get_item_text(item: _DeckItem) -> str:
    return item.symbol_die.name if item.symbol_die else item.source_text


VIEW_KEYWORD = compile_token(r"(match|run|unique|count)\b|(sets)(?:(?=[0-9(])|\b)|(slay)(?![^\W\d])")
OPPOSING_KEYWORD = compile_token(r"(cancel|beats)\b")
_ALL, _BELOW = compile_token(r"all\b"), compile_token(r"below\b")


def parse_view(
    scanner: Scanner, pool: Node, start: int, parse_constant: Callable[[], int]
) -> PoolView | None:
    """Consume one view keyword and return that view of `pool`, or return None if none is next."""
    if not (match := scanner.consume(VIEW_KEYWORD)):
        return None
    word = match[0].strip().lower()
    dice = unwrap_pool(pool)
    if not (is_dice_valued(dice) or isinstance(dice, Variable)):
        raise scanner.build_error(
            f"`{word}` looks at dice, and {format_inline_code(format_expression(pool))} is only a number.",
            start,
        )
    if is_filtered_pool(dice):
        raise scanner.build_error(FILTERED_POOL_MESSAGE, start)
    numbers: tuple[Node, ...] = ()
    if word in ("sets", "slay"):
        size = (
            parse_constant()
            if word == "slay" or scanner.text.startswith((*"0123456789(",), scanner.position)
            else 2
        )
        if size < 1:
            raise scanner.build_error(f"The number after `{word}` must be 1 or more.", match.start())
        numbers = (Number(size),)
    return PoolView(cast("ViewOperation", word), (dice,), numbers)


def parse_opposing_operator(scanner: Scanner, names: NameResolver) -> ViewOperation | None:
    """Consume a `cancel` or `beats` operator and return it, or return None if none is next."""
    if not (match := scanner.consume(OPPOSING_KEYWORD)):
        return None
    if match[1].lower() == "beats":
        return "beats"
    if names.consume_keyword(scanner, _ALL):
        return "cancel all"
    return "cancel below" if names.consume_keyword(scanner, _BELOW) else "cancel"


def build_opposed_view(
    scanner: Scanner, operation: ViewOperation, operands: tuple[Node, Node], start: int
) -> PoolView:
    """Return the view `operation` of two `operands`. A number or total is one die; a count is refused."""
    pools = tuple(map(unwrap_pool, operands))
    if isinstance(pools[0], Number) or (operation == "beats" and isinstance(pools[1], Number)):
        raise scanner.build_error(
            f"`{operation}` sets dice against dice. To compare totals, write `>`.", start
        )
    for pool in pools:
        if is_filtered_pool(pool):
            raise scanner.build_error(FILTERED_POOL_MESSAGE, start)
        if isinstance(pool, Pool | PoolView) and not is_dice_valued(pool):
            raise scanner.build_error(
                f"`{operation}` takes dice, "
                f"and {format_inline_code(format_expression(pool))} is only a number. "
                "To count what is left, use brackets: `(4d6 cancel 2d6) count`.",
                start,
            )
    return PoolView(operation, pools)


def unwrap_pool(node: Node) -> Node:
    """Return the pool that `node` denotes if it is a sum of pools or a saved pool, else `node`."""
    if isinstance(node, Named) and is_dice_valued(dice := unwrap_pool(node.definition)):
        return dice
    return merge_pool_sum(node)


_ONE = Number(1)
_PLAIN_DICE = compile_token(r"([0-9]{0,9})d([1-9][0-9]{0,8})(?![0-9]|,[0-9]{3})")
_SIDES = re.compile(r"[%fx]", re.IGNORECASE)
_FUNCTION = compile_token(rf"({'|'.join(FUNCTIONS)})\s*\(")
_FROM = compile_token(r"from\b")
_AFTER_OPPOSING = rf"(?i){OPPOSING_KEYWORD.pattern}\s*(?:all|below)?\s*$"
_PLAIN_FACE = compile_token(r"([+-]?[0-9]{1,15})(?=\s*[,}]|\s+[+-]?[0-9])[\s,]*")
_DASHED_RANGE = compile_token(r"([0-9]+)-([0-9]+)\s*[,}]")


class TermParser(NumberParser):
    """The parser of terms: dice, draws, brackets, function calls and names."""

    def parse_term(self) -> Node:
        """Parse one term with its modifiers."""
        scanner = self.scanner
        start = scanner.position
        if plain := scanner.consume(_PLAIN_DICE):
            return self._parse_dice_modifiers(Number(int(plain[1] or 1)), Die(1, int(plain[2])), start)
        if (literal := self._parse_integer()) is not None:
            return self._parse_after_count(Number(literal), start)
        if scanner.consume(DIE):
            return self._parse_dice_modifiers(_ONE, self._parse_die(), start)
        if function := scanner.consume(_FUNCTION):
            return self._build_function_call(function[1].lower(), self._parse_list(CLOSE, ")"), start)
        if scanner.consume(OPEN):
            members = self._parse_list(CLOSE, ")")
            if len(members) > 1:
                return self._parse_mixed_pool_modifiers([Dice(_ONE, member) for member in members], start)
            if (
                (modifier := scanner.peek(MODIFIER))
                and modifier["reroll"]
                and not find_free_variables(members[0])
            ):
                return self._parse_dice_modifiers(_ONE, members[0], start)
            counted = self._parse_after_count(members[0], start)
            return self._parse_view_modifiers(counted, start) if counted is members[0] else counted
        if scanner.consume(OPEN_BRACE):
            return self._build_braced_pool(self._parse_list(CLOSE_BRACE, "}"), start)
        named = self._parse_name()
        if isinstance(named, Number):
            return self._parse_after_count(named, start)
        if is_dice_valued(named) or isinstance(named, Variable):
            return self._parse_view_modifiers(named, start)
        if not (isinstance(named, SymbolDice) or scanner.peek(MODIFIER)):
            return named
        pool = self._parse_dice_modifiers(_ONE, named, start)
        return named if pool == Pool((Dice(_ONE, named),)) else pool

    def _parse_after_count(self, count: Node, start: int) -> Node:
        """Parse dice or a draw of size `count` if a die or `from` is next, else return `count`."""
        scanner = self.scanner
        if not scanner.peek(NAME):
            return count
        after_bonus = isinstance(count, Number) and is_bonus(scanner, start)
        if not after_bonus and scanner.consume(DIE):
            return self._parse_dice_modifiers(count, self._parse_die(), start)
        word = scanner.peek(NAME)
        if word is None or is_reserved_word(word[1]) or scanner.peek(_FUNCTION):
            return count
        if (die := self.names.saved.lookup(word[1])) is None:
            return self._parse_draw(count, start) if scanner.consume(_FROM) else count
        scanner.position = word.end()
        if after_bonus:
            refuse_die_after_bonus(scanner, count, die, start)
        return self._parse_dice_modifiers(count, die, start)

    def _parse_draw(self, count: Node, start: int) -> Node:
        scanner = self.scanner
        if scanner.consume(OPEN_BRACE):
            with self._enter_nesting():
                deck = self.parse_deck_items()
            if not scanner.consume(CLOSE_BRACE):
                raise build_unexpected_token_error(scanner, expected="`}`")
        elif name := scanner.consume(NAME):
            deck = self.names.saved.get_deck(name[1])
        else:
            raise build_unexpected_token_error(scanner, expected="a deck, such as `{24 land, 36 other}`")
        if isinstance(deck, Deck):
            return self._parse_view_modifiers(Drawn(count, deck), start)
        self._has_symbol_dice = True
        dice = SymbolDice((SymbolGroup(count, deck),))
        return parse_symbol_rerolls(scanner, SymbolDice(dice.groups, self.names.saved.list_opposites(dice)))

    def parse_deck_items(self, name: str = "", origin: str = "") -> Deck | SymbolDeck:
        """Parse the items of a deck, and return it with `name` and `origin`."""
        return DeckParser(self.scanner, self.names, self.parse_constant, self.parse_expression).parse_items(
            name, origin
        )

    def _parse_view_modifiers(self, node: Node, start: int) -> Node:
        """Parse any keep and count modifiers that follow `node`, whose dice are already rolled."""
        if not self.scanner.peek(MODIFIER):
            return node
        pool = merge_pool_sum(node)
        if not (is_dice_valued(pool) or isinstance(pool, Variable)):
            return node
        view = self.create_modifier_parser(start).parse_view_modifiers(pool)
        return node if view is pool else view

    def create_modifier_parser(self, start: int) -> ModifierParser:
        """Return a parser for the modifiers of the pool whose text begins at `start`."""
        return ModifierParser(self.scanner, start, self.parse_constant, self.parse_amount, self._hints)

    def _parse_die(self) -> Node:
        scanner = self.scanner
        start = scanner.position - 1
        if scanner.consume(OPEN_BRACE):
            with self._enter_nesting():
                return self._parse_faces()
        if letter := scanner.consume(_SIDES):
            standard_die = {"%": Die(1, 100), "f": Die(-1, 1)}.get(letter[0].lower())
            return standard_die or Die(1, self._require_constant(self.names.saved.lookup("x") or _ONE, start))
        sides = self.parse_constant()
        if sides < 1:
            raise scanner.build_error("A die needs at least one side.", start)
        return Die(1, sides)

    def _parse_faces(self) -> Node:
        scanner = self.scanner
        faces: list[Node] = []
        weights = []
        while not (faces and scanner.consume(CLOSE_BRACE)):
            start = scanner.position
            if dashed := scanner.peek(_DASHED_RANGE):
                raise scanner.build_error(
                    f"Write a range of faces as {format_inline_code(f'{dashed[1]}..{dashed[2]}')}."
                )
            plain = scanner.consume(_PLAIN_FACE)
            face = Number(int(plain[1])) if plain else self.parse_expression()
            weight = 1
            if scanner.consume(RANGE):
                low, high = (
                    self._require_constant(face, start),
                    self._require_constant(self.parse_expression(), start),
                )
                if low > high:
                    raise scanner.build_error("A range of faces goes from low to high.", start)
                face, weight = Die(low, high), high - low + 1
            if not (plain or scanner.consume(COMMA) or scanner.peek(CLOSE_BRACE)):
                raise build_unexpected_token_error(scanner, expected="`}`")
            faces.append(face)
            weights.append(weight)
        return Faces(tuple(faces), tuple(weights)) if len(faces) > 1 else faces[0]

    def _parse_dice_modifiers(self, count: Node, die: Node, start: int) -> Node:
        if isinstance(die, SymbolDice):
            self._has_symbol_dice = True
            return parse_symbol_rerolls(
                self.scanner, repeat_symbol_pool(die, count, evaluate_constant(count))
            )
        dice = Dice(count, die)
        return (
            self.create_modifier_parser(start).parse_dice_modifiers(dice)
            if self.scanner.peek(MODIFIER)
            else Pool((dice,))
        )

    def _parse_mixed_pool_modifiers(self, groups: list[Dice], start: int) -> Node:
        return self.create_modifier_parser(start).parse_view_modifiers(Pool(tuple(groups)))

    def _build_braced_pool(self, members: list[Node], start: int) -> Node:
        """Return the pool of `members`, as in `{2d12, d8}`. A member such as `d20+5` counts as one die."""
        if len(members) == 1 and isinstance(members[0], Sum) and all(map(get_plain_groups, members[0].terms)):
            members = list(members[0].terms)
        if any(
            is_dice_valued(member) and not isinstance(member, Pool) and not get_plain_groups(member)
            for member in members
        ):
            return self._parse_view_modifiers(PoolView("join", tuple(members)), start)
        groups = [dice for member in members for dice in get_plain_groups(member) or [Dice(_ONE, member)]]
        totals = [
            member
            for member in members
            if isinstance(member, Sum | Binary | Pool) and not get_plain_groups(member)
        ]
        if totals and (len(members) == 1 or any(dice.count != _ONE for dice in groups)):
            raise self.scanner.build_error(
                "Curly brackets pool single dice, as in `{2d12,d8}kh2`. "
                "To choose among totals, use round ones: `(2d6+1,d12)kh1`.",
                start,
            )
        inner_text = self.scanner.text[start : self.scanner.position].strip()[1:-1]
        pool = self._parse_mixed_pool_modifiers(groups, start)
        is_numbers = all(isinstance(member, Number) for member in members) and get_plain_groups(pool)
        if is_numbers and not (
            self.scanner.peek(OPPOSING_KEYWORD) or re.search(_AFTER_OPPOSING, self.scanner.text[:start])
        ):
            raise self.scanner.build_error(
                f"For a die with those faces, write {format_inline_code(f'd{{{inner_text}}}')}.", start
            )
        has_selects = isinstance(pool, Pool) and pool.selects
        if has_selects and len(members) > 1 and any(dice.explode or dice.count != _ONE for dice in groups):
            self._hints.append(
                f"among single dice; {format_inline_code(f'({inner_text})', 40)} would keep among totals"
            )
        return pool

    def _build_function_call(self, name: str, arguments: list[Node], start: int) -> Node:
        first = arguments[0]
        if name in ("min", "max"):
            if len(arguments) < 2:
                keep = "kh1" if name == "max" else "kl1"
                raise self.scanner.build_error(
                    f"`{name}` compares two or more rolls, as in `{name}(d8, d6)`. "
                    f"For one die of a pool, write `2d20{keep}`.",
                    start,
                )
            return self._fold_operands(cast("Operator", name), arguments, start)
        if len(arguments) > 1:
            raise self.scanner.build_error(f"`{name}` takes one value.", start)
        if name == "abs":
            return Unary("abs", first)
        if name != "floor" and isinstance(first, Binary) and first.operator == "/":
            return Binary(cast("Operator", name), first.left, first.right)
        if name != "floor":
            self._hints.append(f"`{name}` changes only a division directly inside it, as in `{name}(d6/2)+1`")
        return first


_OR, _AND, _NOT = compile_token(r"or\b"), compile_token(r"and\b"), compile_token(r"not\b")
_AND_WORD = re.compile(r"(?<![^\W\d])and\b", re.IGNORECASE)
_IF, _THEN, _ELSE = compile_token(r"if\b"), compile_token(r"then\b"), compile_token(r"else\b")
_PREFIX = compile_token(r"[+-]|not\b|if\b")
_RELATION_SIGNS = "<=|>=|=<|=>|!=|<>|==?|<|>|≠"
_RELATION = compile_token(f"({_RELATION_SIGNS})")
_TIMES = compile_token(r"([*/])")
_LABEL = compile_token(r"\[([^\[\]]*)\]")
_AFTER_TERM = compile_token(rf"{VIEW_KEYWORD.pattern}|{OPPOSING_KEYWORD.pattern}|\[")
# The precedence of each operator, which is also its group number in `_OPERATOR`.
_OR_PRECEDENCE, _AND_PRECEDENCE, _COMPARISON_PRECEDENCE, _SUM_PRECEDENCE, _PRODUCT_PRECEDENCE = range(1, 6)
_OPERATOR = compile_token(rf"(or\b)|(and\b)|({_RELATION_SIGNS})|([+-])|([*/])")


class OperatorParser(TermParser):
    """The parser of operators, from `or` down to the view keywords."""

    def _parse_conditional(self, start: int) -> If:
        """Parse the condition and branches that follow an `if`."""
        parts = []
        with self._enter_nesting():
            for word, keyword in (("then", _THEN), ("else", _ELSE)):
                parts.append(self.parse_operators())
                if not self.scanner.consume(keyword):
                    raise build_unexpected_token_error(
                        self.scanner, expected=f"`{word}`, as in `if d20 >= 11 then 2d6 else 0`"
                    )
            self._require_conditions("if", parts[:1], start)
            return If(parts[0], parts[1], self.parse_operators())

    def parse_operators(self, min_precedence: int = _OR_PRECEDENCE) -> Node:
        """Parse an operand and every following operator of at least `min_precedence`."""
        scanner = self.scanner
        start = scanner.position
        if not scanner.peek(_PREFIX):
            node = self._parse_operand()
        elif min_precedence <= _COMPARISON_PRECEDENCE and scanner.consume(_NOT):
            node = self._parse_negation(start)
        else:
            node = self._parse_signed()
        while (operator := scanner.peek(_OPERATOR)) and (
            precedence := operator.lastindex or 0
        ) >= min_precedence:
            if precedence == _PRODUCT_PRECEDENCE:
                node = self._parse_product(node, start)
            elif precedence == _SUM_PRECEDENCE:
                node = self._parse_sum(node)
            elif precedence == _COMPARISON_PRECEDENCE:
                node = self._parse_comparison(node, start)
            else:
                node = self._parse_logical(precedence, node, start)
        return node

    def _parse_logical(self, precedence: int, first: Node, start: int) -> Node:
        operator: Operator = "or" if precedence == _OR_PRECEDENCE else "and"
        operands = [first]
        while self.scanner.consume(_OR if operator == "or" else _AND):
            operands.append(self.parse_operators(precedence + 1))
        self._require_conditions(operator, operands, start)
        return self._fold_operands(operator, operands, start)

    def _require_conditions(self, keyword: str, operands: list[Node], start: int) -> None:
        if not all(map(is_condition, operands)):
            refusal = self.scanner.build_error(
                f"`{keyword}` works on comparisons, such as `d20 >= 15`.", start
            )
            if keyword == "and" and (word := _AND_WORD.search(self.scanner.text, start)):
                refusal.add_edits(self.scanner.build_edit("+", "Added", *word.span()))
            raise refusal

    def _parse_negation(self, start: int) -> Node:
        with self._enter_nesting():
            operand = self.parse_operators(_COMPARISON_PRECEDENCE)
        self._require_conditions("not", [operand], start)
        return Unary("not", operand)

    def _parse_comparison(self, left: Node, start: int) -> Node:
        scanner = self.scanner
        relation = scanner.consume(_RELATION)
        assert relation is not None
        first, middle = _normalize_relation(relation), self.parse_operators(_SUM_PRECEDENCE)
        if not (relation := scanner.consume(_RELATION)):
            return Binary(first, left, middle)
        second, right = _normalize_relation(relation), self.parse_operators(_SUM_PRECEDENCE)
        if first[0] + second[0] not in ("<<", ">>") or scanner.peek(_RELATION):
            raise scanner.build_error(
                "Make one comparison at a time, or give a range: `10 <= d20 <= 15`.", start
            )
        if not has_own_dice(middle):
            return Binary("and", Binary(first, left, middle), Binary(second, middle, right))
        return build_chained_comparison(left, first, middle, second, right)

    def _parse_sum(self, first: Node) -> Node:
        terms = [first]
        while sign := self.scanner.consume(SIGN):
            term = self.parse_operators(_PRODUCT_PRECEDENCE)
            terms.append(negate_node(term) if sign[1] == "-" else term)
        return (merge_symbol_pools(terms) if self._has_symbol_dice else None) or Sum(tuple(terms))

    def _parse_product(self, node: Node, start: int) -> Node:
        factor_count = 1
        while operator := self.scanner.consume(_TIMES):
            factor_count += 1
            self._check_depth(factor_count, start)
            node = Binary(cast("Operator", operator[1]), node, self._parse_signed())
        return node

    def _parse_signed(self) -> Node:
        if sign := self.scanner.consume(SIGN):
            with self._enter_nesting():
                operand = self._parse_signed()
            return negate_node(operand) if sign[1] == "-" else operand
        start = self.scanner.position
        if self.names.consume_keyword(self.scanner, _IF):
            return self._parse_conditional(start)
        return self._parse_operand()

    def _parse_operand(self) -> Node:
        start = self.scanner.position
        node = self.parse_term()
        if not self.scanner.peek(_AFTER_TERM):
            return node
        node = self._parse_opposed(self._parse_views(node, start), start)
        labels = []
        while label := self.scanner.consume(_LABEL):
            labels.append(label[1].strip())
        return Labelled(", ".join(labels), node) if labels else node

    def _parse_opposed(self, node: Node, start: int) -> Node:
        scanner, operand_count = self.scanner, 1
        while operation := parse_opposing_operator(scanner, self.names):
            self._check_depth(operand_count := operand_count + 1, start)
            other_start = scanner.position
            node = build_opposed_view(
                scanner, operation, (node, self._parse_views(self.parse_term(), other_start)), start
            )
        return node

    def _parse_views(self, node: Node, start: int) -> Node:
        view_count = 0
        while view := parse_view(self.scanner, node, start, self.parse_constant):
            self._check_depth(view_count := view_count + 1, start)
            node = self._parse_view_modifiers(view, start)
        return node


def _normalize_relation(sign: re.Match[str]) -> Operator:
    return cast("Operator", RELATION_ALIASES.get(sign[1], sign[1]))


MAX_LENGTH = 2_000

_GIVEN = compile_token(r"given\b")
_DEFINITION, _COLON = compile_token(r"([^\W\d]\w*)\s*=(?![=<>])"), compile_token(":")
_COMMENT = compile_token(r"#([\s\S]*)")
_DICE_LIKE = compile_token(r"[0-9]*d[0-9%]")
_STRUCTURE = re.compile(r"\[[^\[\]]*\]|[(){}:#]")
# The syntax in which other dice rollers wrap an expression.
_ROLLER_WRAPPER = re.compile(r"[/!]r(?:oll)? +(.+)|\[\[(.+)\]\]", re.IGNORECASE)


class Expression(NamedTuple):
    """A parsed expression with its comment and hints."""

    node: Node
    # The trailing `# text`.
    comment: str = ""
    # Footer notes on notation that has another meaning in other dice rollers.
    hints: tuple[str, ...] = ()


def parse_dice(text: str, scope: SavedScope, local_scope: Scope | None = None) -> Expression:
    """Parse `text`, which must come from `normalize_text`, as a numeric dice expression.

    Names in `local_scope` shadow those in `scope`, except as the die in `(boost) boost`.
    """
    return _create_parser(text, scope, local_scope).parse_numeric_input()


def parse_symbol_pool(text: str, scope: SavedScope, local_scope: Scope | None = None) -> SymbolDice:
    """Parse `text` as a sum of symbol dice, resolving names in `local_scope` and then `scope`."""
    node = _create_parser(text, scope, local_scope).parse_input().node
    terms = node.terms if isinstance(node, Sum) else (node,)
    if dice := merge_symbol_pools(terms):
        return dice
    raise build_non_symbol_error(next(term for term in terms if not merge_symbol_pools([term])))


def parse_deck(text: str, scope: SavedScope, name: str, origin: str) -> Deck | SymbolDeck:
    """Parse `text`, with or without curly brackets, as the deck `name` from `origin`."""
    # Inside brackets, a comma is always a separator.
    parser = _create_parser(text if text.startswith("{") else f"{{{text}}}", scope, None)
    return parser.parse_deck_input(name, origin)


def check_length(text: str) -> None:
    """Raise a `Refusal` if `text` is longer than `MAX_LENGTH`."""
    if len(text) > MAX_LENGTH:
        raise Refusal(f"Those dice are too long to read: the limit is {MAX_LENGTH:,} characters.")


def apply_modifier_text(pool: Pool, text: str, scope: SavedScope) -> Node:
    """Return `pool` with the modifiers in `text` added. They apply in the standard order."""
    parser = Parser(text, NameResolver(scope, None))
    modified = parser.create_modifier_parser(0).parse_additional_modifiers(pool)
    if parser.scanner.peek_word():
        raise build_unexpected_token_error(parser.scanner, expected="a modifier")
    return modified


def has_leading_bindings(text: str) -> bool:
    """Return whether `text` starts with named rolls before a colon, as in `r=d20: r >= 10`."""
    return bool(_DEFINITION.match(text)) and _has_colon_ahead(Scanner(text))


def _create_parser(text: str, scope: SavedScope, local_scope: Scope | None) -> Parser:
    check_length(text)
    if wrapper := _ROLLER_WRAPPER.fullmatch(text):
        text = wrapper[1] or wrapper[2]
    return Parser(text, NameResolver(scope, local_scope))


class Parser(OperatorParser):
    """The complete parser, which adds named rolls, `given` and trailing comments."""

    def parse_input(self) -> Expression:
        """Parse the whole text as an expression with an optional comment."""
        node = self.parse_expression()
        comment = self.scanner.consume(_COMMENT)
        if comment and isinstance(node, Number) and _DICE_LIKE.match(comment[1]):
            raise self.scanner.build_error(
                f"To repeat a roll, write {format_inline_code(f'roll {node.value}x {comment[1]}')}.", 0
            )
        self._expect_end()
        return Expression(node, comment[1].strip() if comment else "", tuple(dict.fromkeys(self._hints)))

    def parse_numeric_input(self) -> Expression:
        """Parse the whole text, and refuse symbol dice where a number is required."""
        expression = self.parse_input()
        if self._has_symbol_dice:
            check_symbol_dice_usage(expression.node)
        return expression

    def parse_deck_input(self, name: str, origin: str) -> Deck | SymbolDeck:
        """Parse the whole text as a deck in curly brackets, with `name` and `origin`."""
        self.scanner.consume(OPEN_BRACE)
        with self._enter_nesting():
            deck = self.parse_deck_items(name, origin)
        if not self.scanner.consume(CLOSE_BRACE):
            raise build_unexpected_token_error(self.scanner, expected="a comma")
        self._expect_end()
        return deck

    def _expect_end(self) -> None:
        if self.scanner.position < len(self.scanner.text) and self.scanner.peek_word():
            raise build_unexpected_token_error(self.scanner)

    def parse_expression(self) -> Node:
        """Parse an expression with its optional named rolls and `given` clause."""
        scanner, outer_rolls = self.scanner, self.names.rolls
        if not _has_colon_ahead(scanner):
            return self._parse_body({})
        rolls: dict[str, Node] = {}
        while not rolls or scanner.consume(COMMA):
            name, roll = self._parse_binding()
            rolls[name] = roll
            self.names.set_rolls(outer_rolls | rolls)
        if not scanner.consume(_COLON):
            raise build_unexpected_token_error(scanner, expected="`:`")
        node = Let(tuple(rolls.items()), self._parse_body(rolls))
        check_views(node, rolls)
        self.names.set_rolls(outer_rolls)
        return node

    def _parse_binding(self) -> tuple[str, Node]:
        """Parse one roll before a colon, and return its name and node. Only a symbol pool may be unnamed."""
        scanner, start = self.scanner, self.scanner.position
        definition = scanner.consume(_DEFINITION)
        name = normalize_name(definition[1]) if definition else ""
        if (
            name in self.names.rolls
            or self.names.lookup_local(name)
            or name in LOGICAL_KEYWORDS
            or DIE.match(name)
        ):
            message = f"{format_inline_code(name)} has a meaning already. Give this roll another name."
            raise scanner.build_error(
                message if name else "Name each pool, as in `a=3 ability, b=2 boost:`.", start
            )
        roll = self.parse_operators()
        if dice := merge_symbol_pools([roll]):
            return name, dice
        if name:
            return name, unwrap_pool(roll)
        terms = roll.terms if isinstance(roll, Sum) else ()
        if any(merge_symbol_pools([term]) for term in terms):
            raise build_non_symbol_error(next(term for term in terms if not merge_symbol_pools([term])))
        raise scanner.build_error(
            "Before a colon go named rolls, as in `r=d20: r >= 10`, or dice with symbols.", start
        )

    def _parse_body(self, rolls: Mapping[str, Node]) -> Node:
        node, start = self.parse_operators(), self.scanner.position
        if not self.scanner.consume(_GIVEN):
            return node
        condition = self.parse_operators()
        self._require_conditions("given", [condition], start)
        if find_free_variables(condition).isdisjoint(rolls):
            raise self.scanner.build_error(
                "`given` tells of rolls that are named just before it, as in `r=3d6: r given r >= 10`.", start
            )
        return Given(node, condition)


def _has_colon_ahead(scanner: Scanner) -> bool:
    """Return whether a colon follows the position of `scanner` within the current brackets."""
    if ":" not in scanner.text:
        return False
    depth = 0
    for character in (match[0][0] for match in _STRUCTURE.finditer(scanner.text, scanner.position)):
        depth += (character in "({") - (character in ")}")
        if character == ":" and depth == 0:
            return True
        if character == "#" or depth < 0:
            break
    return False
