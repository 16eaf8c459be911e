"""The origins of the homebrew dice and decks in an expression."""

from oddsmith.config.entries import BUNDLED
from oddsmith.engine.dice.nodes import Die, Drawn, Named, Node, Number, SymbolDice, get_children
from oddsmith.queries.responses.formatting import join_with_conjunction, truncate_text

_NAMED_NODE_TYPES, _LEAF_NODE_TYPES = (Named, Drawn, SymbolDice), (Number, Die)


def describe_origins(*nodes: Node) -> list[str]:
    """Return a phrase for each origin of the homebrew dice that `nodes` use, directly or indirectly."""
    names_by_origin: dict[str, list[str]] = {}
    stack = list(nodes[::-1])
    while stack:
        node = stack.pop()
        if isinstance(node, _NAMED_NODE_TYPES):
            stack += _record_names(node, names_by_origin)
        if not isinstance(node, _LEAF_NODE_TYPES):
            stack += get_children(node)[::-1]
    return [
        f"{truncate_text(join_with_conjunction(origin_names), 100)}: {origin}"
        for origin, origin_names in names_by_origin.items()
        if origin not in (BUNDLED, "")
    ]


def _record_names(node: Named | Drawn | SymbolDice, names_by_origin: dict[str, list[str]]) -> list[Node]:
    """Add the names in `node` to `names_by_origin`, and return the definitions still to be visited."""
    is_new = False
    for name, origin in _list_saved_sources(node):
        if name not in names_by_origin.setdefault(origin, []):
            names_by_origin[origin].append(name)
            is_new = True
    if isinstance(node, Drawn):
        return [card for _, card in node.deck.items if not isinstance(card, Number)]
    return [node.definition] if is_new and isinstance(node, Named) else []


def _list_saved_sources(node: Named | Drawn | SymbolDice) -> list[tuple[str, str]]:
    """Return the (name, origin) of each die and deck that `node` uses directly."""
    if isinstance(node, Named):
        return [(node.name, node.origin)]
    if isinstance(node, Drawn):
        return [(node.deck.name, node.deck.origin)]
    sources = (*node.dice, *(group.source for group in node.groups))
    return [*((source.name, source.origin) for source in sources), *node.saved_pools]
