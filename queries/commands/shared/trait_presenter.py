"""Text that reports which of a creature's traits a result counts and which it omits."""

from collections.abc import Iterable, Mapping, Sequence

from oddsmith.engine.combat.attacks import Routine
from oddsmith.engine.combat.creatures import PACK_TACTICS, Creature, Survival
from oddsmith.engine.rules.actions import Attack, Regeneration
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.responses.formatting import join_with_conjunction, truncate_text


def describe_regeneration(regeneration: Regeneration) -> str:
    """Return a description of `regeneration`, with the damage types that stop it."""
    text = f"Regeneration {regeneration.hit_points} a turn"
    if regeneration.revives:
        text += ", even from 0 HP"
    if regeneration.stopped_by:
        text += f", unless it took {join_with_conjunction(sorted(regeneration.stopped_by), 'or')} damage"
    return text


def describe_survival_traits(survival: Survival) -> list[str]:
    """Return footer text for each trait in `survival` that the kill probabilities count."""
    descriptions = []
    if survival.regeneration.hit_points:
        descriptions.append(f"counts {describe_regeneration(survival.regeneration)}")
    if survival.fortitude:
        bonus, base_dc, bypassed_by = survival.fortitude
        descriptions.append(
            f"counts Undead Fortitude: a {bonus:+} save against {base_dc} + the damage, "
            f"unless that is {join_with_conjunction(sorted(bypassed_by), 'or')} or critical"
        )
    return descriptions


def format_omission_notes(owner: str, names: Iterable[str]) -> list[str]:
    """Return a list with one note that `names` are not counted for `owner`, or an empty list."""
    distinct_names = list(dict.fromkeys(names))
    return (
        [f"Not counted for {owner}: {truncate_text(join_with_conjunction(distinct_names), 300)}."]
        if distinct_names
        else []
    )


def list_attacker_omissions(
    creatures: Sequence[ResolvedCreature], routine: Routine, omitted_rules: Mapping[str, Iterable[str]]
) -> list[str]:
    """Return notes on the uncounted traits of `creatures`, plus `omitted_rules`, keyed by owner."""
    notes = []
    for resolved_creature in creatures:
        name, creature = resolved_creature.name, resolved_creature.creature
        traits = [
            *omitted_rules.get(name, ()),
            *resolved_creature.other_traits.attacking,
            *resolved_creature.unmodelled,
        ]
        if PACK_TACTICS in creature.traits and routine.options.roll.dice < 2:
            traits.insert(0, "Pack Tactics (add `adv`)")
        notes += format_omission_notes(name, traits)
    return notes


def format_default_attack_notes(creatures: Iterable[ResolvedCreature]) -> list[str]:
    """Return a note that only default attacks are counted, if any of `creatures` has other actions."""
    names = {
        resolved_creature.name
        for resolved_creature in creatures
        if _has_other_actions(resolved_creature.creature)
    }
    if not names:
        return []
    attacks_text = "their usual attacks on their turns"
    if len(names) == 1:
        attacks_text = f"{names.pop()}'s usual attacks on its turn"
    return [f"These are only {attacks_text}; `encounter` counts the rest."]


def _has_other_actions(creature: Creature) -> bool:
    return bool(creature.legendary) or any(
        action.charges or not isinstance(action.delivery, Attack) for action in creature.actions
    )


def describe_creature_sources(creatures: Iterable[ResolvedCreature]) -> list[str]:
    """Return the sources of `creatures`, grouped by origin: "this server's: Pip (rogue), Mira"."""
    by_origin: dict[str, dict[str, str]] = {}
    other_sources: list[str] = []
    for resolved_creature in creatures:
        prefix = f"{resolved_creature.name}: {resolved_creature.origin}"
        for source in resolved_creature.list_sources():
            if source.startswith(prefix):
                detail = source.removeprefix(prefix).lstrip(", ")
                by_origin.setdefault(resolved_creature.origin, {})[source] = (
                    f"{resolved_creature.name} ({detail})" if detail else resolved_creature.name
                )
            else:
                other_sources.append(source)
    merged = (
        f"{origin}: {', '.join(labels.values())}" if len(labels) > 1 else next(iter(labels))
        for origin, labels in by_origin.items()
    )
    return list(dict.fromkeys((*merged, *other_sources)))
