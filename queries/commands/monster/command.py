"""The `monster` command: the combat statistics of a monster or a character."""

import re
from typing import Any, NamedTuple

from oddsmith.engine.combat.rating import compute_offence
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.actions import SIZES
from oddsmith.engine.rules.damage import DamageEvaluator
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_cache import load_creature
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureIndex, list_creature_names
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.catalog.name_index import CREATURE_NAMES
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.monster.presenter import (
    describe_size_and_type,
    export_action_values,
    format_headline,
    format_initiative,
    format_sheet_lines,
)
from oddsmith.queries.commands.monster.search import search_monsters
from oddsmith.queries.commands.shared.magic_items import ITEMS, build_unused_items_error
from oddsmith.queries.parsing.tokenizer import get_span, normalize_text
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_number, join_footer, join_with_conjunction
from oddsmith.queries.responses.result import Measure, Query, Summary
lazy from oddsmith.engine.simulation.measurements import measure_single_target_damage
lazy from oddsmith.queries.commands.homebrew.creature_edits import build_edit_command

_SAVING_VERB = re.compile(
    r"[\s`]*(?:mine\s+)?(?:add|new|save|set|remove|delete|del|rm)(?![^\s`])", re.IGNORECASE
)


class _MonsterQuery(NamedTuple):
    resolved_creature: ResolvedCreature

    def compute(self, budget: Budget) -> _MonsterSheet:
        """Return the creature's sheet, with its damage per round computed within `budget`."""
        creature, evaluator = self.resolved_creature.creature, DamageEvaluator(budget)
        damage = compute_offence(creature, evaluator).damage
        if not creature.is_character:
            return _MonsterSheet(self.resolved_creature, damage, evaluator)
        return _MonsterSheet(
            self.resolved_creature, damage, evaluator, measure_single_target_damage(creature, budget)
        )


class _MonsterSheet(NamedTuple):
    resolved_creature: ResolvedCreature
    damage: float
    # Its cache already holds the damage of each action.
    evaluator: Evaluator
    # A character's damage per round to one target, including its features and spells.
    single_target_damage: float | None = None

    def export_values(self) -> dict[str, Any]:
        """Return the creature's statistics and actions as `Answer.values`."""
        resolved, creature = self.resolved_creature, self.resolved_creature.creature
        level_or_rating: dict[str, Any] = {
            "level": resolved.level,
            "single_target_damage": self.single_target_damage,
        }
        if resolved.rating:
            level_or_rating = {
                "cr": resolved.rating.name,
                "xp": resolved.xp,
                "size": SIZES[creature.size],
                "type": creature.type,
            }
        return {
            **level_or_rating,
            "name": resolved.name,
            "ac": creature.armor_class,
            "hp": creature.hit_points,
            "initiative": creature.initiative,
            "saves": dict(creature.saves),
            **{key: sorted(types) for key, types in creature.defences._asdict().items()},
            "actions": export_action_values(creature, self.evaluator),
            "damage_per_round": self.damage,
            "unmodelled": list(resolved.unmodelled),
        }

    def summarize(self) -> Summary:
        """Return the damage per round, hit points and AC as one point of a sweep."""
        creature = self.resolved_creature.creature
        metrics = {
            "Damage": self.single_target_damage or self.damage,
            "HP": creature.hit_points,
            "AC": creature.armor_class,
        }
        return Summary(
            "A round's damage", [Measure(label, value, "number") for label, value in metrics.items()]
        )

    def present(self) -> Answer:
        """Return the answer: the creature's stat block, with its saves as a table."""
        resolved, creature = self.resolved_creature, self.resolved_creature.creature
        saves = [f"{bonus:+}" for bonus in creature.saves.values()]
        damage = f"{format_number(self.damage, 1)} damage a round"
        if self.single_target_damage is not None:
            rounded_damage = format_number(self.single_target_damage, 0)
            damage = f"about {rounded_damage} damage a round to one target, over three simulated rounds,"
        opening = [
            describe_size_and_type(creature),
            f"Initiative {format_initiative(creature)}; {damage} if all hits",
        ]
        omission_notes = (
            [f"Left out of fights: {join_with_conjunction(resolved.unmodelled)}."]
            if resolved.unmodelled
            else []
        )
        return Answer(
            headline=format_headline(resolved),
            reading=join_footer(
                *([] if resolved.describe_origin() else [resolved.origin]), *resolved.list_sources()
            ),
            values=self.export_values(),
            tables=[Table(["", *(ability.title() for ability in creature.saves)], [["Saves", *saves]])],
            notes=[
                " ".join(f"{sentence}." for sentence in opening if sentence),
                *format_sheet_lines(creature, self.evaluator),
                *omission_notes,
            ],
        )


def parse_creature_query(request: Request, preferred_section: str = MONSTERS) -> Query:
    """Parse `request` as a creature's name or a monster search.

    If both a monster and a character have the name, `preferred_section` takes precedence.
    """
    if request.context.attachment:
        raise Refusal(f"To save the stat blocks in a file, use `{request.context.prefix}monster add`.")
    if not request.text:
        raise Refusal("Give a monster's or a character's name.")
    creature_index = CreatureIndex(request.catalog, preferred_section)
    if (
        preferred_section == MONSTERS
        and not creature_index.find(request.text)
        and (search := search_monsters(request.text, creature_index))
    ):
        return search
    match = creature_index.require(request.text, get_span(request.tokens))
    if request[ITEMS] and match.section == MONSTERS:
        raise build_unused_items_error()
    match = match._replace(item_bonus=request[ITEMS])
    return _MonsterQuery(load_creature(match, DiceScope(request.catalog)))


def select_editing_variant(command: Command, section: str, text: str, catalog: Catalog) -> Command | None:
    """Return the variant of `command` that edits `section` if `text` starts with an editing verb, or None."""
    if not _SAVING_VERB.match(text) or catalog.find(section, normalize_text(text)):
        return None
    return build_edit_command(command, section)


COMMAND: Command = Command(
    name="monster",
    topic=Topic.ENCOUNTERS,
    summary="Show or find a monster, or save one of your own",
    usage="[add|set|remove] NAME [KEY=VALUE…]",
    parse=parse_creature_query,
    options=[RULES, ITEMS],
    takes_file=True,
    is_file_rare=True,
    select_variant=lambda text, catalog: select_editing_variant(COMMAND, MONSTERS, text, catalog),
    examples=[
        Example("monster ogre", "from the SRD 5.2.1, or with `rules=2014` the SRD 5.1"),
        Example("monster cr 5 undead", "searches by CR, type, size and name"),
        Example("monster cr 5", "the generic monster of a rating"),
        Example("monster add Skizaan cr=5 hp=90", "saves one; what you leave out is typical of its CR"),
        Example("monster set Skizaan ac=17", "changes it, and keeps the rest"),
    ],
    details=[
        "`monster add` also takes whole stat blocks, pasted or attached.",
        "`encounter 4x3 hard Skizaan` then builds fights around it.",
        "The same names work in `attack`, `save`, `cr`, `encounter` and `init`.",
    ],
    names=CREATURE_NAMES,
    list_completions=list_creature_names,
)
