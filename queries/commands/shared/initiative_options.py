"""The options and the participant parser that `init` and `duel` share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, list_creature_names
from oddsmith.queries.catalog.creatures.initiative import Initiative, InitiativeResolver
from oddsmith.queries.catalog.creatures.lineups import INITIATIVE_OPTION_NAMES, LineupResolver, Member
from oddsmith.queries.catalog.dice import DEFAULT_DIE_SIZE
from oddsmith.queries.catalog.game_settings import GAME, TIE_RULES, resolve_ruleset
from oddsmith.queries.catalog.name_index import NameScope, mark_creature_names
from oddsmith.queries.command import Request
from oddsmith.queries.parsing.argument_types import Choice, DieSize, ListOf, Text
from oddsmith.queries.parsing.entities import CREATURE_KINDS, EntityKind
from oddsmith.queries.parsing.lineups import LineupItem, has_name_bonus_pairs, merge_name_bonus_pairs
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, get_text_at
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

MAX_TRY_ENTRIES = 24
DIE = Option("die", DieSize(1, 1_000), "The size of the initiative die (20)", DEFAULT_DIE_SIZE)
TIES = Option(
    "ties",
    Choice(*TIE_RULES),
    "Who wins a tie: the higher bonus (usual), a coin, or one side of `vs`",
    None,
)
TRY = Option(
    "try",
    ListOf(Text("a bonus or a die, such as 8:rolltwice"), MAX_TRY_ENTRIES),
    "Other bonuses or dice for the first creature, to see which is best",
    (),
)
_TIE_DESCRIPTIONS = {
    "bonus": "ties: higher bonus, then a coin",
    "coin": "ties: a coin",
    "left": "ties: the left side, then higher bonus, then a coin",
    "right": "ties: the right side, then higher bonus, then a coin",
}
_DUEL_TIE_DESCRIPTIONS = _TIE_DESCRIPTIONS | {"left": "ties: the first", "right": "ties: the second"}


class TieRule(NamedTuple):
    """A rule that breaks initiative ties."""

    name: str
    # The text shown in the footer.
    description: str


def resolve_tie_rule(request: Request, sides: Sequence[Sequence[Member]]) -> TieRule:
    """Return the tie rule for `sides` from `request`, or else from the server's settings.

    At either level, `ties` takes precedence over the game's default.
    """
    rule_name = request[TIES]
    is_pathfinder = resolve_ruleset(request, request.catalog).is_pathfinder
    if not (is_pathfinder and GAME in request):
        rule_name = rule_name or request.catalog.get_setting("ties")
    if rule_name is None and is_pathfinder:
        return _build_pathfinder_tie_rule(sides)
    if len(sides) < 2 and rule_name in ("left", "right"):
        if TIES in request:
            raise Refusal(f"`ties={rule_name}` needs two sides, as in `8 1 vs 2 2`.", rule_name)
        rule_name = None
    rule_name = rule_name or "bonus"
    descriptions = _DUEL_TIE_DESCRIPTIONS if _is_duel(sides) else _TIE_DESCRIPTIONS
    return TieRule(rule_name, descriptions[rule_name])


def _build_pathfinder_tie_rule(sides: Sequence[Sequence[Member]]) -> TieRule:
    """Return a rule that gives ties to the enemy: the right side, unless only the left is all monsters."""
    if len(sides) < 2:
        return TieRule("coin", "Pathfinder 2e ties: a coin, since no `vs` says who the enemy is")
    is_left_monsters, is_right_monsters = (
        all(member.match and member.match.section == MONSTERS for member in side) for side in sides[:2]
    )
    rule_name = "left" if is_left_monsters and not is_right_monsters else "right"
    within_side_text = "" if _is_duel(sides) else "; within a side, higher bonus, then a coin"
    return TieRule(rule_name, f"Pathfinder 2e ties: the enemy, on the {rule_name}{within_side_text}")


def _is_duel(sides: Sequence[Sequence[Member]]) -> bool:
    return [sum(member.item.copies for member in side) for side in sides] == [1, 1]


def _reject_conditions(tokens: Tokens) -> None:
    """Raise `Refusal` if `tokens` name a condition, which would otherwise parse as part of a label."""
    for index, token in enumerate(tokens):
        is_condition = token.entity is not None and token.entity.kind is EntityKind.CONDITION
        if is_condition and token.kind is TokenKind.WORD and get_text_at(tokens, index + 1) != "=":
            raise Refusal(
                f"I can't apply {format_inline_code(token.text)} to initiative yet. "
                f"Give the roll, as in `+2:adv` or "
                "`+2:dis`. If it is only a label, put it in quotes.",
                token.text,
            )


class ParticipantParser:
    """Parses the creatures that roll initiative in one `init` or `duel` request."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._lineup_parser = LineupResolver(request.catalog, "bonus", INITIATIVE_OPTION_NAMES)
        self.initiative_parser = InitiativeResolver(request.catalog, request[DIE])

    def parse_sides(self) -> list[list[Member]]:
        """Return the members of each side.

        Where a name and the following number could be one creature or two, the alternative is reported.
        """
        sides, classify = self._request.sides, self._lineup_parser.classify_name
        _reject_conditions(self._request.tokens)
        unpaired = [self._lineup_parser.parse_items(side, is_opposed=len(sides) > 1) for side in sides]
        paired = [merge_name_bonus_pairs(side, classify) for side in unpaired]
        selected = unpaired
        if paired != unpaired:
            has_unknown_label = any(entry.has_implicit_label for side in unpaired for entry in side)
            selected = paired if has_unknown_label or has_name_bonus_pairs(unpaired, classify) else unpaired
            if selected is unpaired and sum(entry.copies for side in paired for entry in side) > 1:
                self._add_alternative(paired, "With numbers as bonuses")
            elif selected is paired and not has_unknown_label:
                self._add_alternative(unpaired, "With numbers as more creatures")
        with_levels = [[self._convert_number_to_level(entry) for entry in side] for side in selected]
        if with_levels != selected:
            self._add_alternative(with_levels, "With numbers as class levels")
        members = [self._lineup_parser.resolve_members(side) for side in selected]
        self._lineup_parser.collect_members(member for side in members for member in side)
        return members

    def parse_try_entries(self, default_bonus: int) -> list[Initiative]:
        """Return the initiative roll of each `try=` entry. A die alone uses `default_bonus`."""
        return [self._parse_try_entry(text, default_bonus) for text in self._request[TRY]]

    def list_footer_parts(self) -> list[str]:
        """Return footer text for the rolls and the creature sources parsed so far."""
        return [*self.initiative_parser.list_footer_notes(), *self._lineup_parser.sources]

    def _parse_try_entry(self, text: str, default_bonus: int) -> Initiative:
        catalog = self._request.catalog
        if catalog.find("dice", text):
            return self.initiative_parser.resolve(Member(LineupItem(text, die=text)), default_bonus)
        members = self._lineup_parser.parse_members(mark_creature_names(text, catalog))
        if len(members) != 1 or members[0].item.copies > 1:
            raise Refusal(f"{format_inline_code(text)} should be one creature, such as `8:rolltwice`.", text)
        return self.initiative_parser.resolve(members[0], default_bonus)

    def _convert_number_to_level(self, entry: LineupItem) -> LineupItem:
        """Return `entry` with `wizard 3`, which has no sign or `=`, interpreted as a level 3 wizard."""
        label, number = entry.label, entry.number
        if not number.isdecimal() or f"{label} {number}" not in entry.source_text:
            return entry
        if not self._lineup_parser.creature_index.resolve_class_name(label):
            return entry
        return entry._replace(label="", number="", name=f"level {number} {label}")

    def _add_alternative(self, sides: Sequence[Sequence[LineupItem]], description: str) -> None:
        text = " vs ".join(", ".join(entry.canonical_text for entry in side) for side in sides)
        self._request.add_alternative(
            self._request.build_query().replace_operands(text).to_suggestion(description)
        )


PARTICIPANT_NAMES = NameScope(CREATURE_KINDS, numbers_are_bonuses=True)


def list_known_names(catalog: Catalog) -> Iterable[str]:
    """Return the names of the groups, dice and creatures in `catalog`."""
    return [*catalog.list_names("groups"), *catalog.list_names("dice"), *list_creature_names(catalog)]
