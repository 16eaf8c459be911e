"""Resolving the members of a lineup into groups of creatures with combat statistics."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from oddsmith.queries.catalog.creatures.class_assignment import assign_classes
from oddsmith.queries.catalog.creatures.creature_cache import load_creature
from oddsmith.queries.catalog.creatures.creature_index import CHARACTERS, CreatureMatch
from oddsmith.queries.catalog.creatures.creature_overrides import apply_overrides
from oddsmith.queries.catalog.creatures.lineups import LineupResolver, Member
from oddsmith.queries.catalog.creatures.progressions import LEVEL
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.creatures.sheets import parse_initiative
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text


class CombatantGroup(NamedTuple):
    """A number of identical creatures on one side."""

    combatant: ResolvedCreature
    size: int


def resolve_combatants(
    members: Iterable[Member], resolver: LineupResolver, scope: DiceScope, item_bonus: int = 0
) -> list[CombatantGroup]:
    """Return the creatures of `members`, with identical ones merged in order of first mention.

    Classless characters are assigned a class. `item_bonus` applies to those without an `items` key.
    """
    member_copies: list[Member] = []
    matches: list[CreatureMatch] = []
    for member in members:
        with _locate_errors(member):
            match = member.match or _resolve_unnamed_member(member, resolver)
        matches += [match._replace(item_bonus=item_bonus)] * member.item.copies
        member_copies += [member] * member.item.copies
    groups: dict[tuple[str, ...], CombatantGroup] = {}
    for member, match in zip(member_copies, assign_classes(matches, scope.catalog), strict=True):
        item = member.item
        # `Boss=goblin boss` renames it, and `Aria=8:adv` gives Aria that initiative.
        name = truncate_text(item.label, 40) if member.match else ""
        bonus = item.number if item.label else ""
        key = (
            match.section,
            match.entry.name,
            match.entry.origin,
            match.assigned_class,
            name,
            bonus,
            item.die or "",
            *item.overrides,
        )
        if key not in groups:
            with _locate_errors(member):
                combatant = _override_initiative(load_creature(match, scope), bonus, item.die, scope)
            combatant = combatant._replace(name=name or combatant.name)
            if resolver.budget_for_changes:
                combatant = apply_overrides(combatant, item.overrides, scope, resolver.budget_for_changes)
            groups[key] = CombatantGroup(combatant, 0)
        groups[key] = groups[key]._replace(size=groups[key].size + 1)
    return list(groups.values())


def has_characters(members: Iterable[Member]) -> bool:
    """Return whether any of `members`, a side that was parsed as a party, is not a monster."""
    return any(member.match is None or member.match.section == CHARACTERS for member in members)


def _locate_errors(member: Member) -> AbstractContextManager[None]:
    return member.group.locate_errors() if member.group else nullcontext()


def _resolve_unnamed_member(member: Member, resolver: LineupResolver) -> CreatureMatch:
    """Return the creature for a `member` that is a bare level, or a label with an initiative bonus."""
    item = member.item
    if item.label:
        if match := resolver.creature_index.find(item.label):
            return match
        raise Refusal(
            f"{format_inline_code(item.source_text)} gives only an initiative. To fight, "
            f"{format_inline_code(item.label)} must be saved under `characters` or `monsters`.",
            item.source_text,
        )
    if resolver.bare_number != "level" or not item.number:
        message = f"Say what there are {item.source_text} of, as in `3 ogres`, `3 cr2` or, for levels, `4x5`."
        raise Refusal(
            message if item.number else f"I don't understand {format_inline_code(item.source_text)}.",
            item.source_text,
        )
    return resolver.creature_index.require(f"level {LEVEL.parse(item.number, 'level')}")


def _override_initiative(
    combatant: ResolvedCreature, bonus: str, die: str | None, scope: DiceScope
) -> ResolvedCreature:
    if not bonus and die is None:
        return combatant
    bonus = bonus or str(combatant.creature.initiative)
    initiative, node = parse_initiative(bonus if die is None else f"{bonus}:{die}", scope)
    return combatant._replace(
        creature=combatant.creature._replace(initiative=initiative, initiative_die=node)
    )
