"""Name resolution in an expression: saved dice and decks, named rolls and their symbols."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Protocol

from oddsmith.config.entries import normalize_name
from oddsmith.engine.dice.nodes import Deck, Named, Node, PoolView, SymbolDice, Variable, walk_tree
from oddsmith.engine.dice.symbols import SymbolDeck
from oddsmith.engine.dice.views import is_dice_valued
from oddsmith.queries.parsing.notation.lexicon import NAME
from oddsmith.queries.parsing.notation.modifiers import FILTERED_POOL_MESSAGE, is_filtered_pool
from oddsmith.queries.parsing.notation.scanner import Scanner
from oddsmith.queries.parsing.notation.symbol_faces import MAX_SYMBOL_WORDS
from oddsmith.queries.responses.errors import Refusal, find_closest_match
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction, truncate_text


class Scope(Protocol):
    """A mapping from names to expressions."""

    def lookup(self, name: str) -> Node | None:
        """Return the expression that `name` denotes, or None."""

    def list_names(self) -> Iterable[str]:
        """Return the names in the scope."""


class SavedScope(Scope, Protocol):
    """The dice and decks that are available to a requester."""

    def get_deck(self, name: str) -> Deck | SymbolDeck:
        """Return the deck `name`, or raise a `Refusal`."""

    def list_opposites(self, dice: SymbolDice) -> tuple[tuple[str, str], ...]:
        """Return the pairs of symbols that cancel on `dice`."""


class NameResolver:
    """The names visible at one position. Named rolls shadow local names, which shadow saved names."""

    def __init__(self, saved: SavedScope, local_scope: Scope | None) -> None:
        self.saved, self._local_scope = saved, local_scope
        self.rolls: dict[str, Node] = {}
        self._variables: dict[str, Node] = {}

    def set_rolls(self, rolls: dict[str, Node]) -> None:
        """Replace the visible named rolls with `rolls`."""
        self.rolls = rolls
        numeric_variables = {
            name: Variable(name) for name, roll in rolls.items() if not isinstance(roll, SymbolDice)
        }
        self._variables = build_symbol_variables(rolls) | numeric_variables

    def lookup_local(self, name: str) -> Node | None:
        """Return the variable or local expression that `name` denotes, or None."""
        return self._variables.get(normalize_name(name)) or (
            self._local_scope.lookup(name) if self._local_scope else None
        )

    def is_name(self, word: str) -> bool:
        """Return whether `word` is a named roll, a local name or a saved name."""
        return bool(normalize_name(word) in self.rolls or self.lookup_local(word) or self.saved.lookup(word))

    def consume_keyword(self, scanner: Scanner, keyword: re.Pattern[str]) -> bool:
        """Consume `keyword` if it is next and no name shadows it, and return whether it was consumed."""
        match = scanner.peek(keyword)
        return bool(match and not self.is_name(match[0].strip()) and scanner.consume(keyword))

    def consume_name(self, scanner: Scanner, first_word: re.Match[str]) -> Node:
        """Consume the longest name that starts at `first_word`, and return its node.

        A symbol, optionally qualified by its pool's name, may span several words.
        """
        words = [first_word]
        if self._variables or self._local_scope:
            while len(words) <= MAX_SYMBOL_WORDS and (word := NAME.match(scanner.text, words[-1].end())):
                words.append(word)
            for length in range(len(words), 0, -1):
                if node := self.lookup_local(" ".join(word[1] for word in words[:length])):
                    scanner.position = words[length - 1].end()
                    return node
        if normalize_name(first_word[1]) in self.rolls or (node := self.saved.lookup(first_word[1])) is None:
            raise self._build_unknown_name_error(scanner, first_word[1])
        scanner.position = first_word.end()
        return node

    def _build_unknown_name_error(self, scanner: Scanner, word: str) -> Refusal:
        visible_names = [*self._variables, *(self._local_scope.list_names() if self._local_scope else ())]
        if candidates := [
            name for name in visible_names if " " in name and normalize_name(word) in name.split()
        ]:
            return scanner.build_error(
                f"Say which: "
                f"{truncate_text(join_with_conjunction(map(format_inline_code, candidates[:8]), 'or'), 200)}."
            )
        pools = [roll for roll in self.rolls.values() if isinstance(roll, SymbolDice)]
        if pools:
            symbols = dict.fromkeys(symbol for pool in pools for symbol in pool.symbols)
            symbol_list = truncate_text(join_with_conjunction(symbols, "and"), 200) if symbols else "nothing"
            return Refusal(f"These dice show no {format_inline_code(word)}. They show {symbol_list}.", word)
        message = f"I know no die called {format_inline_code(word)}."
        match = find_closest_match(word, [*visible_names, *self.saved.list_names()])
        if match is None:
            return scanner.build_error(message)
        refusal = scanner.build_error(f"{message} Did you mean {format_inline_code(match)}?")
        return refusal.add_edits(scanner.build_edit(match, "", refusal.span.start, refusal.span.end))


def build_symbol_variables(rolls: Mapping[str, Node]) -> dict[str, Node]:
    """Return a variable for each symbol of `rolls`, by qualified name (`a skull`) and bare name if unique."""
    variables = [
        Variable(name, symbol)
        for name, roll in rolls.items()
        if isinstance(roll, SymbolDice)
        for symbol in roll.symbols
    ]
    pool_counts = Counter(variable.symbol for variable in variables)
    unqualified: dict[str, Node] = {
        variable.symbol: variable for variable in variables if pool_counts[variable.symbol] == 1
    }
    return unqualified | {f"{variable.name} {variable.symbol}".strip(): variable for variable in variables}


def check_views(node: Node, rolls: Mapping[str, Node]) -> None:
    """Refuse any view in `node` that needs the individual dice of one of `rolls` that has only a total."""
    for view in walk_tree(node):
        if not isinstance(view, PoolView):
            continue
        named_rolls = (rolls.get(pool.name, pool) for pool in view.pools if isinstance(pool, Variable))
        # The zeros that stand for dropped dice leave only the highest dice unaffected.
        if view.operation != "kh" and any(map(is_filtered_pool, named_rolls)):
            raise Refusal(FILTERED_POOL_MESSAGE)
        if len(view.pools) > 1:
            continue
        (pool,) = view.pools
        if (
            not isinstance(pool, Variable)
            or pool.name not in rolls
            or is_dice_valued(roll := rolls[pool.name])
        ):
            continue
        # A saved die counts as one die, whatever its definition.
        if not isinstance(roll, Named) or view.operation in ("match", "sets", "run", "unique"):
            raise Refusal(
                f"{format_inline_code(pool.name)} is a total, so its dice can't be counted or kept. "
                "Name the plain dice, and keep or add where you use them."
            )
