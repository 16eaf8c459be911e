"""Formatting of rolled dice."""

from collections.abc import Sequence

from oddsmith.engine.dice.nodes import Pool, PoolView, SymbolDice
from oddsmith.engine.dice.rolled_dice import RolledDie, RolledFace, RolledPool
from oddsmith.engine.dice.views import is_dice_valued
from oddsmith.queries.parsing.notation.formatter import format_expression, format_symbol_face
from oddsmith.queries.responses.formatting import format_inline_code

# A larger pool is shown as a count for each face, which is easier to read and fits in a message.
_MAX_LISTED_DICE = 60


def format_pool_line(pool: RolledPool) -> str:
    """Return the notation of `pool`, followed by its dice and, for a pool view, its total."""
    node = pool.node
    if isinstance(node, SymbolDice):
        return f"{format_inline_code(node.groups[0].source.name, 40)} {format_pool_dice(pool)}"
    line = f"{format_inline_code(format_expression(node), 40)} {format_pool_dice(pool)}"
    return f"{line} = {pool.total:,}" if isinstance(node, PoolView) else line


def format_pool_dice(pool: RolledPool) -> str:
    """Return the dice of `pool` as a list, or as counts by face if there are more than `_MAX_LISTED_DICE`."""
    if pool.faces:
        return ", ".join(map(_format_face, pool.faces))
    shows_scores = isinstance(pool.node, Pool | PoolView) and not is_dice_valued(pool.node)
    if len(pool.dice) <= _MAX_LISTED_DICE:
        return ", ".join(_format_die(die, shows_scores) for die in pool.dice) or "no dice"
    face_counts: dict[str, int] = {}
    for die in sorted(pool.dice, key=lambda die: (die.dropped, -die.value)):
        face = _format_die(RolledDie(die.value, dropped=die.dropped, score=die.score), shows_scores)
        face_counts[face] = face_counts.get(face, 0) + 1
    return ", ".join(f"{face}×{count}" if count > 1 else face for face, count in face_counts.items())


def _format_face(rolled: RolledFace) -> str:
    faces = "→".join(map(format_symbol_face, (*rolled.replaced, rolled.face)))
    return f"{rolled.die_name}: {faces}" if rolled.die_name else faces


def _format_die(die: RolledDie, shows_scores: bool) -> str:
    text = "→".join(map(str, (*die.replaced, die.value)))
    if die.exploded:
        text += "!"
    if die.dropped:
        return f"({text})"
    if not shows_scores:
        return text
    return text + ("✓" * die.score if die.score > 0 else "✗" * -die.score)


def format_legend(pools: Sequence[RolledPool]) -> str:
    """Return the legend of the symbols that the formatted `pools` use."""
    dice = [die for pool in pools for die in pool.dice]
    symbols = {
        "( ) dropped": any(die.dropped for die in dice),
        "→ replaced": any(die.replaced for die in dice)
        or any(face.replaced for pool in pools for face in pool.faces),
        "! exploded": any(die.exploded for die in dice),
        "× how many": any(len(pool.dice) > _MAX_LISTED_DICE for pool in pools),
    }
    return ", ".join(symbol for symbol, is_used in symbols.items() if is_used)


def export_pool_values(pool: RolledPool) -> dict[str, object]:
    """Return the entry of `Answer.values` for `pool`: its faces, or its kept and dropped dice and total."""
    if isinstance(pool.node, SymbolDice):
        return {
            "dice": format_expression(pool.node),
            "faces": [format_symbol_face(rolled.face) for rolled in pool.faces],
        }
    return {
        "dice": format_expression(pool.node),
        "kept": [die.value for die in pool.dice if not die.dropped],
        "dropped": [die.value for die in pool.dice if die.dropped],
        "total": pool.total,
    }
