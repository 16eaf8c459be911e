"""Foes that lack their Multiattack or a damaging action, which makes the danger label a lower bound."""

from collections.abc import Iterable, Iterator, Sequence

from oddsmith.queries.catalog.creatures.combatants import CombatantGroup
from oddsmith.queries.catalog.creatures.lineups import Member
from oddsmith.queries.catalog.creatures.omissions import PARTIAL_SUFFIX
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_count, join_with_conjunction, truncate_text
from oddsmith.queries.responses.spans import TextEdit

MAX_NAMED_FOES = 2
MAX_NAMED_ACTIONS = 3


def list_missing_actions(foes: Iterable[CombatantGroup]) -> dict[str, list[str]]:
    """Map the name of each incomplete monster in `foes` to the actions that it lacks."""
    return {
        combatant.name: list(combatant.missing_actions) for combatant, _ in foes if combatant.missing_actions
    }


def describe_missing_actions(missing_actions: dict[str, list[str]]) -> str:
    """Format `missing_actions` as "Ogre fights without its Multiattack". It is empty if there are none."""
    clauses = [f"{name} fights without {_format_actions(names)}" for name, names in missing_actions.items()]
    if (other_count := len(clauses) - MAX_NAMED_FOES) > 0:
        clauses[MAX_NAMED_FOES:] = [
            f"so {'do' if other_count > 1 else 'does'} {format_count(other_count, 'other')}"
        ]
    return join_with_conjunction(clauses) if clauses else ""


def format_label(label: str, missing_actions: dict[str, list[str]]) -> str:
    """Return a headline prefix such as "Hard: the". With `missing_actions`, `label` is a lower bound."""
    if missing_actions:
        return f"At least {label}: {describe_missing_actions(missing_actions)}. The"
    return f"{label}: the"


def format_danger_cell(danger: str, missing_actions: dict[str, list[str]]) -> str:
    """Format `danger` for a table, with a plus sign if `missing_actions` makes it a lower bound."""
    return f"{danger}+" if missing_actions else danger


def format_lower_bound_caveat(missing_actions: dict[str, list[str]]) -> str:
    """Format the sentence that follows a headline about several fights, if there are `missing_actions`."""
    return f"At least that dangerous: {describe_missing_actions(missing_actions)}." if missing_actions else ""


def check_foes_can_attack(foes: Sequence[CombatantGroup], members: Sequence[Member]) -> None:
    """Raise `Refusal` if one of `foes` has lost every attack, and suggest a generic monster instead.

    `members` is the parsed side, which gives the spans to replace.
    """
    for combatant, _ in foes:
        if combatant.missing_actions and combatant.rating and not _can_deal_damage(combatant):
            typical = f"cr{combatant.rating.name}"
            raise Refusal(
                f"This fight has no label: {combatant.name} has no attack, since I could not read "
                f"{_format_actions(combatant.missing_actions)}. Put `{typical}` in its place for a typical "
                f"monster of its CR, or give it `attacks=` with `monster set`."
            ).add_edits(*_iter_replacement_edits(combatant.name, typical, members))


def _iter_replacement_edits(name: str, typical: str, members: Sequence[Member]) -> Iterator[TextEdit]:
    """Yield edits that replace the monster `name` with `typical`. A group that contains it is expanded."""
    for member in members:
        if member.name != name:
            continue
        replacement = typical
        if member.group:
            replacement = ", ".join(
                f"{other.item.copies} {typical if other.name == name else other.name}"
                for other in members
                if other.span == member.span
            )
        yield TextEdit(member.span, replacement, "With a typical monster of its CR")


def _can_deal_damage(combatant: ResolvedCreature) -> bool:
    return any(action.delivery.damage or action.kills for action in combatant.creature.iter_actions())


def _format_actions(names: Sequence[str]) -> str:
    missing_names = [truncate_text(name, 30) for name in names if not name.endswith(PARTIAL_SUFFIX)]
    if (other_count := len(missing_names) - MAX_NAMED_ACTIONS) > 0:
        missing_names[MAX_NAMED_ACTIONS:] = [f"{other_count} more"]
    if missing_names:
        return f"its {join_with_conjunction(missing_names)}"
    return (
        f"part of its "
        f"{join_with_conjunction(name.removesuffix(PARTIAL_SUFFIX) for name in names[:MAX_NAMED_ACTIONS])}"
    )
