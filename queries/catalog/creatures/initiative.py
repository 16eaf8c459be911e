"""Resolving the initiative roll of each member of a lineup."""

from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, SRD_2024, SRD_ORIGINS, Entry
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Die, Named, Node
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_index import CreatureMatch
from oddsmith.queries.catalog.creatures.lineups import LineupResolver, Member
from oddsmith.queries.catalog.dice import DEFAULT_DIE_SIZE, DiceScope
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.parsing.notation.presenter import describe_expression
from oddsmith.queries.parsing.tokenizer import unquote
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text
lazy from oddsmith.queries.catalog.creatures.creature_decoder import find_initiative_field

MAX_BONUS = 1_000_000
_STEPS_PER_MEMBER = 5_000
_MAX_NAME_LENGTH = 40
_BONUS = Integer(-MAX_BONUS, MAX_BONUS)


class InitiativeDie(NamedTuple):
    """The dice expression of an initiative roll, and its label."""

    # Empty for the base die.
    label: str
    node: Node


class Initiative(NamedTuple):
    """The initiative roll of one creature, or of each of its copies."""

    name: str
    bonus: int
    die: InitiativeDie
    copies: int = 1

    @property
    def roll_text(self) -> str:
        """The signed bonus, followed by the die's label."""
        return f"{self.bonus:+} {self.die.label}".rstrip()

    @property
    def label(self) -> str:
        """The creature's name, or else `roll_text`."""
        return self.name or self.roll_text

    @property
    def turn_phrase(self) -> str:
        """The start of a sentence about its turn: "Aria goes"."""
        return "You go" if self.name.lower() == "me" else f"{self.name or f'The {self.roll_text}'} goes"


class InitiativeResolver:
    """A resolver for the initiative rolls of one query. Each distinct die is parsed once."""

    def __init__(self, catalog: Catalog, size: int) -> None:
        self._scope = DiceScope(catalog, size)
        self._dice: dict[str, InitiativeDie] = {}
        self._sources: dict[str, None] = {}
        self.base_die = InitiativeDie("", Die(1, size))

    def resolve(self, member: Member, default_bonus: int | None = None) -> Initiative:
        """Return the initiative of `member`. With `default_bonus`, the member may be a die alone."""
        if member.group is None:
            return self._resolve(member, default_bonus)
        with member.group.locate_errors():
            return self._resolve(member, default_bonus)

    def _resolve(self, member: Member, default_bonus: int | None) -> Initiative:
        item, match = member.item, member.match
        die = None if item.die is None else self._parse_die(item.die)
        if match:
            bonus, creature_die = self._decode_creature_roll(match)
            name, die = item.label or match.entry.name, die or creature_die
        elif item.number:
            name, bonus = item.label, _BONUS.parse(item.number, "BONUS")
        elif default_bonus is not None and not item.label:
            name, bonus = "", default_bonus
        else:
            message = "Write the bonus, a colon and then the die, as in `3:2d10` or `3:adv`."
            raise Refusal(message, item.source_text)
        return Initiative(truncate_text(name, _MAX_NAME_LENGTH), bonus, die or self.base_die, item.copies)

    def list_dice_nodes(self) -> list[Node]:
        """Return the expression of each parsed die other than the base die."""
        return [die.node for die in self._dice.values() if die.label]

    def list_footer_notes(self) -> list[str]:
        """Return the footer notes: a description of each die, and the origins of homebrew."""
        dice = {die.label: die.node for die in self._dice.values() if die.label}
        descriptions = [_describe_die(label, node) for label, node in dice.items()]
        return [
            truncate_text("; ".join(filter(None, descriptions)), 300),
            *describe_origins(*dice.values()),
            *self._sources,
        ]

    def _decode_creature_roll(self, match: CreatureMatch) -> tuple[int, InitiativeDie]:
        section, entry = match.section, match.entry
        if entry.origin in SRD_ORIGINS:
            field = Field(entry.data, (section, entry.name)).decode_mapping()["initiative"]
            if entry.origin != SRD_2024:
                self._sources[f"{entry.name}: {entry.origin}"] = None
        else:
            field, source = find_initiative_field(match, self._scope.catalog)
            self._sources[source] = None
        bonus, _, die = field.decode_text().partition(":")
        with field.locate_errors():
            return _BONUS.parse(bonus.strip(), "initiative"), self._parse_die(
                die.strip()
            ) if die else self.base_die

    def _parse_die(self, text: str) -> InitiativeDie:
        key = text.lower()
        if key not in self._dice:
            if key.isdigit() or not key:
                example = format_inline_code(f"3:d{text or 12}")
                raise Refusal(f"Right after the colon comes a die, as in {example} or `3:adv`.", f":{text}")
            node = self._scope.parse(unquote(text)).node
            is_base_die = key in ("fair", f"d{self._scope.size}") and not describe_origins(node)
            self._dice[key] = self.base_die if is_base_die else InitiativeDie(format_expression(node), node)
        return self._dice[key]


def validate_group(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Raise `Refusal` if `init` could not use the saved group `entry`."""
    lineup_resolver, initiative_resolver = (
        LineupResolver(catalog, "bonus"),
        InitiativeResolver(catalog, DEFAULT_DIE_SIZE),
    )
    for member in lineup_resolver.collect_members(lineup_resolver.iter_group_members(entry)):
        initiative_resolver.resolve(member)
        if member.match is None and member.item.label:
            # A fight resolves `Aria=8` to the saved Aria, so the lookup must count as a dependency.
            lineup_resolver.creature_index.find_by_name(unquote(member.item.label))
    budget.spend(_STEPS_PER_MEMBER * lineup_resolver.resolved_member_count)
    evaluator = Evaluator(budget)
    for node in initiative_resolver.list_dice_nodes():
        evaluator.compute_distribution(node)


def _describe_die(label: str, node: Node) -> str:
    if isinstance(node, Named):
        return f"{label} is {describe_expression(node.definition)}" if node.origin == BUNDLED else ""
    description = describe_expression(node, with_origins=False)
    return "" if description == label else f"{label} is {description}"
