"""The `save` command: selection of the kind of query that a line describes."""

from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import GAME, RULES, resolve_ruleset
from oddsmith.queries.catalog.rules.fields import SPELLS
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.save import options
from oddsmith.queries.commands.save.fifth_edition import SaveQueryBuilder
from oddsmith.queries.commands.save.names import SAVE_NAMES, list_save_rule_names
from oddsmith.queries.commands.save.parser import ParsedSave
from oddsmith.queries.commands.save.savers import SaverFactory
from oddsmith.queries.commands.shared.targets import list_creature_and_dice_names
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.result import Query
from oddsmith.queries.responses.spans import TextEdit
lazy from oddsmith.queries.commands.save.concentration import parse_concentration
lazy from oddsmith.queries.commands.save.dying import parse_death_saves, parse_recovery_checks
lazy from oddsmith.queries.commands.save.pathfinder import (
    parse_flat_check,
    parse_pathfinder_save,
    reject_fifth_edition_names,
)


def _parse_pathfinder_query(request: Request, parsed_save: ParsedSave, scope: DiceScope) -> Query:
    reject_fifth_edition_names(request, parsed_save)
    if parsed_save.has_legendary_keyword:
        raise Refusal("`legendary` has no place in a Pathfinder save.", options.LEGENDARY_RESISTANCES.name)
    if any(option in request for option in (options.DEATH, *options.RECOVERY_OPTIONS)):
        return parse_recovery_checks(request, parsed_save)
    if options.FLAT_DC in request and options.PERSISTENT not in request and not request.tokens:
        return parse_flat_check(request)
    return parse_pathfinder_save(request, parsed_save, scope)


def _parse_query(request: Request) -> Query:
    scope, ruleset = DiceScope(request.catalog), resolve_ruleset(request, request.catalog)
    pathfinder_option = next(iter(request.filter_given(options.PATHFINDER_OPTIONS)), None)
    if pathfinder_option and not ruleset.is_pathfinder and (GAME in request or RULES in request):
        raise Refusal(
            f"{format_inline_code(pathfinder_option.name)} is Pathfinder's, so it has no place in 5e.",
            pathfinder_option.name,
        )
    death_option = next(iter(request.filter_given(options.DEATH_OPTIONS)), None)
    # Only 5e has these options, so they select it regardless of the server's game.
    requires_5e = GAME not in request and (death_option or request[options.CONCENTRATION])
    is_pathfinder = bool(pathfinder_option) or (ruleset.is_pathfinder and not requires_5e)
    parsed_save = ParsedSave(request, scope, is_pathfinder=is_pathfinder)
    if is_pathfinder:
        return _parse_pathfinder_query(request, parsed_save, scope)
    saver_factory = SaverFactory(request, parsed_save, scope)
    if request[options.DEATH] or (death_option and parsed_save.dc is None and not parsed_save.damage):
        return parse_death_saves(request, parsed_save, saver_factory)
    if death_option:
        raise Refusal(f"{format_inline_code(death_option.name)} is for `save death`.", death_option.name)
    if request[options.CONCENTRATION] or (
        saver_factory.implies_concentration and not parsed_save.rules.spell
    ):
        return parse_concentration(request, parsed_save, saver_factory, ruleset.edition, scope)
    if not parsed_save.rules.spell and not parsed_save.damage:
        _add_spell_alternative(request, parsed_save)
    return SaveQueryBuilder(request, parsed_save, saver_factory, scope).build_query()


def _add_spell_alternative(request: Request, parsed_save: ParsedSave) -> None:
    """Add an alternative for `save bane dc=15`, which may be a save under Bane or the save against it."""
    for rule, text, span, _ in parsed_save.rules.modifiers:
        if rule.section == SPELLS and len(parsed_save.rules.modifiers) == 1:
            request.add_alternative(TextEdit(span, f"vs {text}", f"The save against {rule.base_name}"))


COMMAND = Command(
    name="save",
    topic=Topic.ENCOUNTERS,
    summary="The chance to save, the damage and how many fall; also concentration and death saves",
    usage="[SPELL or DAMAGE] [BONUS] dc=N [vs TARGETS] | concentration | death",
    parse=_parse_query,
    options=options.ALL_OPTIONS,
    examples=[
        Example("save fireball dc=15 vs 6 goblins", "with their own save and hit points"),
        Example("save 8d6 dc=15 bonus=2 half hp=22 targets=4", "by the numbers"),
        Example("save hold person dc=15 +1", "the turns that it loses"),
        Example("save concentration +2 damage=22 war caster", "does the spell hold?"),
        Example("save death successes=1 failures=2", "will they pull through?"),
        Example("save pf2e 6d6 dc=21 +11 basic", "Pathfinder's four degrees"),
    ],
    details=["A line may name `bless`, `bane`, a condition, several kinds of target, or a saved party."],
    names=SAVE_NAMES,
    list_completions=lambda catalog: [
        *list_save_rule_names(catalog),
        *catalog.list_names("groups"),
        *list_creature_and_dice_names(catalog),
    ],
)
