"""The headline, notes, footer, table and chart of an encounter."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from oddsmith.config.entries import BUNDLED
from oddsmith.engine.probability.arrays import Bools
from oddsmith.engine.probability.clamping import clamp_probability
from oddsmith.engine.simulation.danger import DANGER_LEVELS
from oddsmith.engine.simulation.fight import FightResults
from oddsmith.queries.catalog.creatures.combatants import CombatantGroup
from oddsmith.queries.commands.encounter.figures import DIFFICULTY_GRADES, rank_omission
from oddsmith.queries.commands.encounter.incomplete_foes import (
    describe_missing_actions,
    format_danger_cell,
    format_label,
    list_missing_actions,
)
from oddsmith.queries.commands.encounter.matchup import Matchup, describe_side
from oddsmith.queries.responses.answer import Table
from oddsmith.queries.responses.chart import BarPanel, Chart, Plot, Series, Tone
from oddsmith.queries.responses.formatting import (
    format_count,
    format_number,
    format_range,
    format_sampled_probability,
    join_footer,
    join_with_conjunction,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure

_MAX_TABLE_MEMBERS, _MAX_CHART_MEMBERS = 6, 12
# A sampled probability below this is omitted from sentences.
MIN_REPORTED_PROBABILITY = 0.01
TACTICS_DESCRIPTIONS = {"focus": "all go for the weakest", "spread": "each pick a foe and stay on it"}


def format_headline(matchup: Matchup, values: dict[str, Any]) -> str:
    """Return the headline for `values`: the danger, the win probability and the main risk."""
    wins = format_sampled_probability(values["party_wins"], values["fights"])
    if not matchup.has_characters:
        first, second = (describe_side(side, 60) for side in (matchup.party, matchup.foes))
        verb = "beats" if sum(size for _, size in matchup.party) == 1 else "beat"
        omission = describe_missing_actions(list_missing_actions(matchup.combatants))
        return f"{first} {verb} {second} {wins} of the time{', but ' if omission else ''}{omission}."
    label = format_label(values["danger"].capitalize(), values["missing_actions"])
    opening = f"{label} party wins {wins} of the time"
    dies, drops = values["anyone_dies"], values["anyone_drops"]
    if values["danger"] == "overwhelming":
        return f"{opening}."
    if dies >= MIN_REPORTED_PROBABILITY:
        return f"{opening}, and someone dies in {format_fight_frequency(dies)}."
    if drops >= MIN_REPORTED_PROBABILITY:
        return f"{opening}, and someone drops in {format_fight_frequency(drops)}."
    return f"{opening}, and hardly ever does anyone drop."


def build_notes(matchup: Matchup, values: dict[str, Any]) -> list[str]:
    """Return the notes for `values`: book difficulty, alternative tactics, member at risk and omissions."""
    lines = []
    if matchup.has_characters:
        lines.append(_format_book_note(matchup, values))
    if alternative := values["other_tactics"]:
        subject = "the party" if matchup.has_characters else "the first side"
        lines.append(
            f"If the monsters {TACTICS_DESCRIPTIONS[alternative['tactics']]} "
            f"(`{alternative['tactics']}`), {subject} wins "
            f"{format_rounded_probability(alternative['party_wins'], alternative['fights'])} "
            f"and someone drops in "
            f"{format_rounded_probability(alternative['anyone_drops'], alternative['fights'])}."
        )
    at_risk = max(values["party"], key=lambda member: (member["drops"], member["dies"]))
    if (
        len(values["party"]) > 1
        and at_risk["drops"] >= MIN_REPORTED_PROBABILITY
        and values["party_wins"] >= MIN_REPORTED_PROBABILITY
    ):
        deaths = format_sampled_probability(at_risk["dies"], values["fights"])
        lines.append(f"Most at risk: {at_risk['name']}, who dies in {deaths}.")
    return [*lines, *build_unmodelled_notes(matchup.combatants)]


def build_unmodelled_notes(members: Iterable[CombatantGroup]) -> list[str]:
    """Return a note that lists the unmodelled features of `members`, or no note if there are none."""
    combatants = [combatant for combatant, _ in members if combatant.unmodelled]
    combatants.sort(key=lambda combatant: rank_omission(combatant, combatant.unmodelled[0]))
    omissions = {combatant.name: combatant.unmodelled for combatant in combatants}
    text = "; ".join(f"{join_with_conjunction(names)} ({name})" for name, names in omissions.items())
    return [f"Not modelled: {truncate_text(text, 600)}."] if omissions else []


def format_footer(matchup: Matchup, values: dict[str, Any], group_sources: Sequence[str]) -> str:
    """Return the footer: the sides of `matchup`, their sources, the assumptions and the sample size."""
    return join_footer(
        f"{describe_side(matchup.party)} vs {describe_side(matchup.foes)}",
        matchup.surprise_description,
        *describe_sources(matchup.combatants, group_sources),
        f"monsters {TACTICS_DESCRIPTIONS[values['tactics']]}" if matchup.has_tactics else "",
        f"an area catches {matchup.area}" if matchup.area else "",
        "slots and uses start full, and nobody flees"
        if matchup.has_damaged_creature
        else "all start rested, and nobody flees",
        "allies whose turns come together act class by class" if matchup.acts_by_kind else "",
        f"{values['fights']:,} simulated fights, ±{format_count(round(100 * values['margin']), 'point')}",
    )


def build_fight_table(matchup: Matchup, values: dict[str, Any]) -> Table:
    """Return the table of outcome probabilities, rounds, hit points and spell slots in `values`."""
    is_party = matchup.has_characters
    rows = [
        [
            "Party wins" if is_party else "First side wins",
            format_sampled_probability(values["party_wins"], values["fights"]),
        ]
    ]
    if values["undecided"]:
        rows.append(
            [
                f"No end in {format_count(values['undecided_after_rounds'], 'round')}",
                format_sampled_probability(values["undecided"], values["fights"]),
            ]
        )
    if is_party:
        rows += [
            ["Someone dies", format_sampled_probability(values["anyone_dies"], values["fights"])],
            ["Someone drops", format_sampled_probability(values["anyone_drops"], values["fights"])],
        ]
        if 1 < len(values["party"]) <= _MAX_TABLE_MEMBERS:
            rows += [
                [
                    f" {_format_member_label(member)}",
                    format_sampled_probability(member["drops"], values["fights"]),
                ]
                for member in values["party"]
            ]
    rows += [
        ["Rounds", f"{values['rounds']:.1f} ({format_range(*values['rounds_range_90'])})"],
        _build_hit_points_row(values, "HP" if is_party else "Its HP"),
    ]
    if values["slots_total"]:
        rows.append(["Slots spent", f"{values['slots_spent']:.1f} of {values['slots_total']}"])
    return Table([], rows)


def build_fight_chart(matchup: Matchup, values: dict[str, Any], results: FightResults) -> Chart:
    """Return a chart of the final round in `results` and, if drops are not rare, of each member's risk."""
    last_round = max(int(np.sort(results.rounds)[int(0.998 * len(results.rounds))]), 3)
    party, foes = format_short_name(matchup.party), format_short_name(matchup.foes)

    def build_ending_series(is_won: Bools, winner: str, tone: Tone) -> Series:
        """Return the series of final rounds for the fights in `is_won`, labelled with `winner`."""
        counts = np.bincount(results.rounds[is_won], minlength=last_round + 1)[1 : last_round + 1]
        label = f"won by {winner}: {format_sampled_probability(is_won.mean(), len(is_won))}"
        return Series(
            range(1, last_round + 1),
            counts / len(is_won),
            label,
            "bars",
            tone=tone if matchup.has_characters else None,
        )

    ending_series = [
        build_ending_series(results.won, "the party" if matchup.has_characters else party, "good"),
        build_ending_series(results.lost, foes, "bad"),
    ]
    panels: list[Plot | BarPanel] = [
        Plot(f"{party} vs {foes}", "Round in which the fight ends", "Chance", ending_series, stacked=True)
    ]
    alt_text = "A bar chart of the round in which the fight ends"
    if matchup.has_characters and values["anyone_drops"] >= MIN_REPORTED_PROBABILITY:
        members = sorted(values["party"], key=lambda member: -member["drops"])[:_MAX_CHART_MEMBERS]
        probabilities = {key: [member[key] for member in members] for key in ("drops", "dies")}
        names = [_format_member_label(member) for member in members]
        panels.append(BarPanel("Who is at risk", names, probabilities, sample_count=values["fights"]))
        alt_text += ", and one of who drops or dies"
    return Chart(f"{alt_text}. {format_headline(matchup, values)}", panels)


def _build_hit_points_row(values: dict[str, Any], label: str) -> list[str]:
    """Return the table row of hit points lost.

    A side that starts damaged can heal above its initial total, so its row shows the remaining hit points.
    """
    total, remaining = values["hp_total"], values["hp_left"]
    if values["hp_start"] < total:
        return [f"{label} left", f"{remaining:,.0f} of {total:,}"]
    return [f"{label} lost", f"{total - remaining:,.0f} of {total:,}"]


def _format_book_note(matchup: Matchup, values: dict[str, Any]) -> str:
    rules, xp = values["rules"], f"{values['xp']:,} XP"
    if rules == "2014":
        xp += f", ×{format_number(values['multiplier'])} = {format_number(values['adjusted_xp'])}"
    budgets = ", ".join(
        f"{grade} {amount:,}"
        for grade, amount in zip(DIFFICULTY_GRADES[rules], values["budget"], strict=False)
    )
    allies = (
        ", for the characters alone" if any(combatant.level is None for combatant, _ in matchup.party) else ""
    )
    return f"The {rules} book calls it {values['difficulty'].title()}: {xp} ({budgets}{allies})."


def format_fight_frequency(probability: float) -> str:
    """Format `probability` as a frequency, such as "1 fight of 8" or "7 fights of 10"."""
    if probability < 0.55:
        return (
            f"1 fight of {round(1 / probability)}"
            if probability < 0.36 or probability > 0.45
            else "2 fights of 5"
        )
    return f"{round(10 * probability)} fights of 10" if probability < 0.95 else "nearly every fight"


def format_rounded_probability(probability: float, sample_count: int) -> str:
    """Format `probability`, sampled from `sample_count` fights, in whole percent for a sentence."""
    text = format_sampled_probability(probability, sample_count, is_whole=True)
    return text.replace("<", "under ").replace(">", "over ")


def build_sweep_measures(values: dict[str, Any], *, has_label: bool) -> list[Measure]:
    """Build a sweep's columns from the `values` of a fight or a day, with its danger if `has_label`."""

    def build_measure(label: str, key: str) -> Measure:
        """Return the column `label` for the sampled probability `values[key]`."""
        display_text = format_sampled_probability(values[key], values["fights"])
        return Measure(label, clamp_probability(values[key]), display_text=display_text)

    measures = [build_measure("Wins", "party_wins"), build_measure("A drop", "anyone_drops")]
    if has_label:
        cell = format_danger_cell(values["danger"], values["missing_actions"])
        measures.append(Measure("Danger", DANGER_LEVELS.index(values["danger"]), "number", cell))
        measures.append(build_measure("A death", "anyone_dies"))
    return measures


def _format_member_label(member: dict[str, Any]) -> str:
    return f"each {member['name']}" if member["count"] > 1 else str(member["name"])


def format_short_name(side: Sequence[CombatantGroup]) -> str:
    """Return a name of at most 30 characters for `side`, such as "4 of level 5"."""
    description = describe_side(side)
    levels = {combatant.level for combatant, _ in side}
    if len(description) > 30 and None not in levels:
        low, high = min(filter(None, levels)), max(filter(None, levels))
        return f"{sum(size for _, size in side)} of level {format_range(low, high)}"
    return truncate_text(description, 30)


def describe_sources(members: Sequence[CombatantGroup], group_sources: Sequence[str]) -> list[str]:
    """Return one footer item for each origin of `members` and `group_sources`, with the names from it."""
    member_sources = (
        source
        for combatant, _ in members
        for source in (combatant.homebrew_rules if combatant.origin == BUNDLED else combatant.list_sources())
    )
    names_by_origin: dict[str, list[str]] = {}
    for source in dict.fromkeys((*group_sources, *member_sources)):
        name, _, origin = source.partition(": ")
        names_by_origin.setdefault(origin, []).append(name)
    return [
        f"{join_with_conjunction(origin_names)}: {origin}".removesuffix(": ")
        for origin, origin_names in names_by_origin.items()
    ]
