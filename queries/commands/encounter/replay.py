"""The text log of one simulated fight or day, event by event."""

from collections.abc import Sequence

from oddsmith.engine.simulation.day import StageResults
from oddsmith.engine.simulation.fight import FightResults
from oddsmith.engine.simulation.state import DEAD, CombatEvent
from oddsmith.queries.commands.encounter.matchup import Matchup, describe_side
from oddsmith.queries.responses.formatting import format_count

# Format strings for the events that need no conditional text, by event kind.
_EVENT_TEMPLATES = {
    "takes": "{who} takes {damage} {name} damage: {left} HP left.",
    "is unharmed": "{who} takes no damage.",
    "heals": "{who} regains {amount} HP: {left} HP.",
    "is bolstered": "{who} gains {amount} temporary HP.",
    "is drained": "{who}'s HP maximum falls to {maximum}.",
    "is surprised": "{who} is surprised.",
    "mends": "{who} regains {amount} HP by {name}: {left} HP.",
    "regains": "{who} regains {amount} of its {name}.",
    "drops": "{who} drops.",
    "dies": "{who} dies.",
    "takes massive damage": "That is massive damage.",
    "stays up": "{who} stays up, at {left} HP.",
    "is stable": "{who} is stable.",
    "death save": "{who} rolls {face} on a death save: {successes} passed, {failures} failed.",
    "tries to end": "{who} tries to end {name}.",
    "tries to concentrate": "{who} tries to keep concentrating.",
    "is countered": "The spell is lost.",
}


def format_replay(matchup: Matchup, results: FightResults, events: Sequence[CombatEvent]) -> str:
    """Return the log of `events` by round, followed by the outcome of the single fight in `results`."""
    names = _list_row_names(matchup)
    lines = [f"{describe_side(matchup.party)} vs {describe_side(matchup.foes)}"]
    round_number = 0
    for event in events:
        actor, details = names[event.actor_row], event.numbers
        if event.kind == "turn":
            if details["round"] > round_number:
                round_number = details["round"]
                lines += ["", f"ROUND {round_number}"]
            if details["life"] != DEAD:
                lines.append(f"{actor} ({details['left']} HP)")
        elif event.kind == "legendary":
            lines.append(f"{actor}, legendary action")
        elif sentence := _describe_event(event, actor, names[event.target_row]):
            lines.append(f"  {' '.join(sentence.split())}")
    winners = matchup.party if results.won[0] else matchup.foes
    outcome = f"Won by {describe_side(winners)}" if results.won[0] or results.lost[0] else "No end"
    party_status = ", ".join(
        f"{name} dead" if is_dead else f"{name} {hit_points} HP"
        for name, hit_points, is_dead in zip(
            names, results.party.hit_points[:, 0], results.party.dead[:, 0], strict=False
        )
    )
    return "\n".join(
        [*lines, "", f"{outcome} in {format_count(int(results.rounds[0]), 'round')}.", f"{party_status}.", ""]
    )


def format_day_replay(
    matchups: Sequence[Matchup], rests: Sequence[tuple[str, ...]], stages: Sequence[StageResults]
) -> str:
    """Return the log of each fight in `stages`, preceded by the events of its `rests`."""
    parts = []
    for fight_number, (matchup, rests_before, stage) in enumerate(
        zip(matchups, rests, stages, strict=False), 1
    ):
        if fight_number > 1:
            names = _list_row_names(matchup)
            rest_lines = (
                f"  {_describe_event(event, names[event.actor_row], names[event.target_row])}"
                for event in stage.rest_events
            )
            parts.append("\n".join([", ".join(rests_before).upper() or "NO REST", *rest_lines, ""]))
        parts.append(f"FIGHT {fight_number}: {format_replay(matchup, stage.fights, stage.fight_events)}")
    return "\n".join(parts)


def _list_row_names(matchup: Matchup) -> list[str]:
    """Return the name of each creature row in `matchup`, numbered where several share a name."""
    base_names = [combatant.name for combatant, size in matchup.combatants for _ in range(size)]
    return [
        f"{name} #{base_names[: row + 1].count(name)}" if base_names.count(name) > 1 else name
        for row, name in enumerate(base_names)
    ]


def _describe_event(event: CombatEvent, actor: str, target: str) -> str:
    kind, _, _, name, details = event
    match kind:
        case "uses":
            slot = f" (level {details['slot']} slot)" if details["slot"] else ""
            return "" if details["is_attack"] and not slot else f"{actor} uses {name}{slot}."
        case "tends":
            slot = f" (level {details['slot']} slot)" if details["slot"] else ""
            return (
                f"{actor} uses {name}{slot}: {target} regains {details['amount']} HP, to {details['left']}."
            )
        case "attacks":
            modes = "".join(f" with {mode}" for mode in ("advantage", "disadvantage") if details[mode])
            result = ("critical hit" if details["critical"] else "hit") if details["hit"] else "miss"
            return f"{name} at {target}{modes}: {details['total']} against AC {details['ac']}, {result}."
        case "hits after all":
            result = "hits" if details["hit"] else "misses"
            return f"It still {result}." if details["hit"] == details["did"] else f"So it {result}."
        case "saves":
            roll = (
                "automatically"
                if details["doomed"]
                else f"with {details['total']} against DC {details['dc']}"
            )
            return f"{actor} {'fails' if details['failed'] else 'passes'} the {name.title()} save {roll}."
        case "saves after all":
            return "It still fails." if details["failed"] else "So it passes."
        case "gains":
            stacks = f" ({details['stacks']})" if details["stacks"] else ""
            return f"{actor} is {name}." if name.islower() and not stacks else f"{actor} has {name}{stacks}."
        case "loses":
            return f"{actor} is no longer {name}." if name.islower() else f"{name} ends on {actor}."
        case "can act":
            return f"{actor} cannot act." if details["left"] and not details["can_act"] else ""
        case "tries to escape":
            return f"{actor} {'gets free of' if details['is_free'] else 'fails to get free of'} {name}."
        case "recharges":
            return f"{name.removeprefix('uses of ')} recharges."
    return _EVENT_TEMPLATES[kind].format(who=actor, name=name, **details)
