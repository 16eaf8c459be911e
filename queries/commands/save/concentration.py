"""5e saving throws to maintain concentration after damage."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.engine.combat.saves import (
    MAX_CONCENTRATION_DC,
    MIN_CONCENTRATION_DC,
    SavingThrow,
    combine_saves,
    compute_concentration_probabilities,
)
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.engine.rules.damage import Damage, Defences, compute_damage_taken
from oddsmith.queries.catalog.creatures.attack_parser import DMG
from oddsmith.queries.catalog.creatures.damage import format_damage, parse_damage
from oddsmith.queries.catalog.creatures.routines import prefix_count
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.command import Request
from oddsmith.queries.commands.save import options
from oddsmith.queries.commands.save.parser import ParsedSave
from oddsmith.queries.commands.save.savers import SaverFactory, list_uncounted_traits
from oddsmith.queries.commands.shared.targets import RESIST, TARGET, VULNERABLE
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_inline_code,
    join_footer,
    join_with_conjunction,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Summary
from oddsmith.queries.responses.spans import TextEdit

_MAX_DC_BY_EDITION = {"2024": MAX_CONCENTRATION_DC, "2014": None}
_MAX_HITS = 20
_SUPPORTED_OPTIONS = (
    *options.D20_OPTIONS,
    options.CONCENTRATION,
    options.DC,
    DMG,
    options.TARGETS,
    TARGET,
    options.ABILITY,
    RESIST,
    VULNERABLE,
)


class ConcentrationQuery(NamedTuple):
    """A query about maintaining concentration through one or more hits."""

    throw: SavingThrow
    # Empty if the DC is given instead.
    hits: Sequence[Damage]
    dc: int
    # The number of times that the whole sequence of hits occurs.
    repeat_count: int
    defences: Defences
    max_dc: int | None
    footer: str
    notes: Sequence[str]

    def compute(self, budget: Budget) -> ConcentrationResult:
        """Return the probability of passing every save, charging the work to `budget`."""
        evaluator, throw = Evaluator(budget), self.throw
        bonus = evaluator.compute_distribution(throw.bonus)
        damage_distributions = [compute_damage_taken(hit, self.defences, evaluator) for hit in self.hits]
        save_probabilities = [
            throw.automatic_probabilities
            or compute_concentration_probabilities(damage, self.max_dc, bonus, throw.faces, budget)
            for damage in damage_distributions
        ] or [throw.compute_probabilities(self.dc, evaluator)]
        return ConcentrationResult(
            *combine_saves(save_probabilities * self.repeat_count),
            len(save_probabilities) * self.repeat_count,
            self,
        )


class ConcentrationResult(NamedTuple):
    """The probabilities of losing and of keeping concentration over `save_count` saves."""

    failure_probability: float
    success_probability: float
    save_count: int
    query: ConcentrationQuery

    def export_values(self) -> dict[str, Any]:
        """Return `fail` and `succeed` for `Answer.values`."""
        return {
            "fail": export_probability(self.failure_probability),
            "succeed": export_probability(self.success_probability),
        }

    def summarize(self) -> Summary:
        """Return the probabilities of keeping and of losing concentration."""
        measures = [Measure("Keeps", self.success_probability), Measure("Loses", self.failure_probability)]
        return Summary("The chance to keep concentration", measures)

    def present(self) -> Answer:
        """Return the reply with the probability of keeping concentration."""
        save_count_text = {1: "", 2: " through both saves"}.get(
            self.save_count, f" through all {self.save_count} saves"
        )
        headline = f"Concentration holds{save_count_text} {describe_frequency(self.success_probability)}."
        return Answer(headline, self.query.footer, self.export_values(), notes=self.query.notes)


def parse_concentration(
    request: Request, parsed_save: ParsedSave, saver_factory: SaverFactory, edition: str, scope: DiceScope
) -> ConcentrationQuery:
    """Validate `request` and `parsed_save`, and return the concentration query under `edition`."""
    options.reject_unsupported_options(request, _SUPPORTED_OPTIONS, "a save for concentration")
    for spell in parsed_save.rules.save_sources[:1]:
        message = (
            f"For concentration I need only the damage that was taken, not {format_inline_code(spell.text)}."
        )
        raise Refusal(message, spell.text).add_edits(TextEdit(spell.span, "", f"Without {spell.text}"))
    target, *other_targets = saver_factory.targets
    if other_targets or target.copies > 1:
        raise Refusal("Ask about one creature's concentration at a time.")
    if parsed_save.damage and parsed_save.dc is not None:
        raise Refusal("The damage sets the DC, so give only one of them.", options.DC.name)
    if len(parsed_save.additional_hits) >= _MAX_HITS:
        raise Refusal(f"That is too many different hits: the limit is {_MAX_HITS}.")
    hits = [parse_damage(text, scope) for text in (parsed_save.damage, *parsed_save.additional_hits) if text]
    if ".." in parsed_save.damage and DMG in request:
        query = request.build_query().remove_option(DMG.name).append_terms(request[DMG])
        request.add_alternative(query.to_suggestion("For each amount"))
    saver = saver_factory.create_saver(target, request[options.ABILITY] or "con", ["concentration"])
    repeat_count, max_dc = parsed_save.resolve_target_count(1), _MAX_DC_BY_EDITION[edition]
    if repeat_count > 1 or len(hits) > 1:
        saver_factory.refuse_single_use_modifier("several hits")
    dc = MIN_CONCENTRATION_DC if parsed_save.dc is None else parsed_save.dc
    trigger_text, rule_text = f"DC {dc}", ""
    if hits:
        trigger_text = f"{truncate_text(join_with_conjunction(map(format_damage, hits)), 200)} damage"
        rule_text = f"{edition} rules: the DC is half the damage, at least {MIN_CONCENTRATION_DC}"
        rule_text += f" and at most {max_dc}" if max_dc else ""
    elif parsed_save.dc is None:
        rule_text = f"that is for up to {2 * dc + 1} damage; add `damage=` for more"
    footer = join_footer(
        f"{prefix_count(repeat_count, trigger_text)} against {saver.bonus_text}",
        *saver_factory.describe_line_effects(saver),
        target.resolved_creature.name if target.resolved_creature else "",
        *saver.trait_descriptions,
        *saver.target._replace(hit_points=None).describe_defences(*hits),
        rule_text,
        *saver_factory.sources,
        *describe_origins(*(part.roll for hit in hits for part in hit)),
    )
    traits = list_uncounted_traits(saver, has_evasion=True)
    if target.resolved_creature and (uses := target.resolved_creature.creature.legendary_resistance):
        traits.append(format_count(uses, "Legendary Resistance"))
    notes = target.list_omission_notes(traits)
    return ConcentrationQuery(
        saver.throw, hits, dc, repeat_count, saver.target.defences, max_dc, footer, notes
    )
