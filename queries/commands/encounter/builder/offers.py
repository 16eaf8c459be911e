"""The result of `encounter party hard undead`: up to three fights of one danger or XP grade."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from zlib import crc32

from oddsmith.config.entries import SRD_ORIGINS
from oddsmith.engine.encounters.candidates import SHAPES, Candidate, compute_penalties, list_candidates
from oddsmith.engine.encounters.offer_search import (
    MAX_OFFERS,
    OfferSelection,
    OfferSelector,
    build_candidate_lineups,
)
from oddsmith.engine.encounters.trials import FightSearch
from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.danger import DANGER_LEVELS
from oddsmith.queries.catalog.creatures.creature_index import CreatureIndex
from oddsmith.queries.catalog.creatures.difficulty import compute_difficulty_2014, compute_difficulty_2024
from oddsmith.queries.catalog.creatures.families import Bestiary
from oddsmith.queries.commands.encounter.builder.party import PlannedParty
from oddsmith.queries.commands.encounter.builder.trials import (
    FightSampler,
    TrialReport,
    build_party_strength,
    describe_sample_sizes,
)
from oddsmith.queries.commands.encounter.figures import DIFFICULTY_GRADES
from oddsmith.queries.commands.encounter.incomplete_foes import (
    format_lower_bound_caveat,
    list_missing_actions,
)
from oddsmith.queries.commands.encounter.matchup import describe_side
from oddsmith.queries.commands.encounter.presenter import build_unmodelled_notes
from oddsmith.queries.commands.encounter.query import EncounterQuery
from oddsmith.queries.responses.answer import Action, Answer, Suggestion, Table
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    join_footer,
    join_with_conjunction,
    truncate_text,
)

BOOK_GRADES = DIFFICULTY_GRADES["2024"][:3]
_MAX_SKIPPED_CODES = 60
_SHAPE_NAMES = ("A boss", "A boss with minions", "A band")
_NUMBER_WORDS = ("One", "Two", "Three")
_STEPS_PER_CANDIDATE = 5_000
# These letters cannot form a word or dice notation.
_CODE_LETTERS = "bcfghjklmnpqrstwz"
_CODE_LENGTH = 4
_PLAIN_NAME = re.compile(r"[^\W\d_]+(?:[ '-]+[^\W\d_]+)*")
_PLURAL_ENDINGS = (
    ("f$", "ves"),
    ("(?<![aeiou])y$", "ies"),
    ("bus$", "bi"),
    ("(s|x|ch|sh)$", r"\1es"),
    ("$", "s"),
)


class OfferCriteria(NamedTuple):
    """The party, difficulty, theme and shape of the requested fights."""

    party: PlannedParty
    # One of DANGERS, or of BOOK_GRADES.
    target_difficulty: str
    theme_terms: Sequence[str]
    shape: str | None
    # The concatenated codes of the fights that were offered before.
    skipped_codes: str

    def format_next_line(self, candidates: Sequence[Candidate]) -> str:
        """Return the line that repeats this search and also skips `candidates`."""
        codes = [*_split_codes(self.skipped_codes), *map(_hash_candidate, candidates)][-_MAX_SKIPPED_CODES:]
        shape = f"shape={self.shape}" if self.shape else ""
        return "encounter " + self.party.format_arguments(
            f"danger={self.target_difficulty}", ", ".join(self.theme_terms), shape, f"skip={''.join(codes)}"
        )


class OffersQuery(NamedTuple):
    """A query for up to `MAX_OFFERS` fights that meet `criteria`."""

    criteria: OfferCriteria
    bestiary: Bestiary
    creature_index: CreatureIndex
    # Returns the party's fight against a candidate.
    build_fight: Callable[[Candidate], EncounterQuery]

    def compute(self, budget: Budget) -> OffersResult:
        """Search the theme's candidates within `budget`, and return the selected offers in shape order."""
        criteria, party = self.criteria, self.criteria.party
        strength = build_party_strength(party.levels)
        candidates = self._list_candidates(strength.high_budget)
        budget.spend(_STEPS_PER_CANDIDATE * len(candidates))
        sampler = FightSampler(lambda row: self.build_fight(candidates[row]), budget)
        lineups = build_candidate_lineups(candidates, self.bestiary.monsters)
        search = FightSearch(lineups, strength, sampler.sample_fights, budget)
        selection = self._select_offers(search, candidates)
        offers = [
            (
                candidates[row],
                sampler.build_report(row, search.trials[row], self._format_arguments(candidates[row])),
            )
            for row in selection.rows
        ]
        simulated = [candidates[row] for row in search.trials]
        return OffersResult(
            criteria, offers, simulated, selection.is_satisfied, selection.is_budget_exhausted
        )

    def _list_candidates(self, high_budget: int) -> list[Candidate]:
        criteria = self.criteria
        theme, theme_text = (
            self.bestiary.resolve_theme(criteria.theme_terms),
            format_inline_code(" ".join(criteria.theme_terms)),
        )
        if not theme.leaders:
            raise Refusal(
                f"Every monster that fits {theme_text} fights without its Multiattack "
                "or a damaging action. Give the full name of one to use it anyway."
            )
        shape = SHAPES.index(criteria.shape) if criteria.shape else None
        candidates = list_candidates(
            theme, self.bestiary.families, high_budget, shape, criteria.skipped_codes
        )
        if not candidates:
            raise Refusal(f"I know no minions for {theme_text}. Name them after `vs`.")
        return candidates

    def _select_offers(self, search: FightSearch, candidates: Sequence[Candidate]) -> OfferSelection:
        criteria, party = self.criteria, self.criteria.party
        levels, skipped_codes = party.levels, set(_split_codes(criteria.skipped_codes))
        penalties = compute_penalties(
            candidates, len(levels), f"{levels} {criteria.target_difficulty} {criteria.skipped_codes}"
        )
        selector = OfferSelector(
            search, candidates, penalties, lambda candidate: _hash_candidate(candidate) in skipped_codes
        )
        if criteria.target_difficulty not in BOOK_GRADES:
            return selector.select_by_danger(DANGER_LEVELS.index(criteria.target_difficulty))
        grade = BOOK_GRADES.index(criteria.target_difficulty)
        if party.rules == "2014":
            target_xp = sum(party.budget[grade : grade + 2]) / 2
            return selector.select_by_xp_budget(
                grade, target_xp, lambda xp, count: compute_difficulty_2014(levels, xp, count)
            )
        return selector.select_by_xp_budget(
            grade, party.budget[grade], lambda xp, _: compute_difficulty_2024(levels, xp)
        )

    def _format_arguments(self, candidate: Candidate) -> str:
        foes = (
            format_monster_count(kind.name, count, self.creature_index) for kind, count in candidate.members
        )
        return self.criteria.party.format_arguments("vs", ", ".join(foes))


class OffersResult(NamedTuple):
    """The fights selected for `criteria`, each with its trial."""

    criteria: OfferCriteria
    offers: Sequence[tuple[Candidate, TrialReport]]
    # Every lineup that was simulated. A follow-up search skips them.
    simulated_candidates: Sequence[Candidate]
    is_satisfied: bool
    is_budget_exhausted: bool

    def export_values(self) -> dict[str, Any]:
        """Return the target difficulty, the budgets and each offer's metrics as `Answer.values`."""
        return {
            "wanted": self.criteria.target_difficulty,
            "found": self.is_satisfied,
            "budget": self.criteria.party.budget,
            "offers": [
                {"shape": SHAPES[candidate.shape], **trial.export_values()}
                for candidate, trial in self.offers
            ],
        }

    def summarize(self) -> None:
        """Return None, since offers cannot be swept."""
        return

    def present(self) -> Answer:
        """Return the answer: a table of the offers, their lines, and a button for more."""
        criteria, trials = self.criteria, [trial for _, trial in self.offers]
        foes = [describe_side(trial.query.matchup.foes) for trial in trials]
        rows = [
            [str(offer_number), *trial.format_cells(), f"{trial.metrics['xp']:,}"]
            for offer_number, trial in enumerate(trials, 1)
        ]
        lines = [
            f"{offer_number}. {_SHAPE_NAMES[candidate.shape]}: {format_inline_code(trial.line, 300)}"
            for offer_number, (candidate, trial) in enumerate(self.offers, 1)
        ]
        more_action = Action("Three more", criteria.format_next_line(self.simulated_candidates))
        missing_actions = list_missing_actions(foe for trial in trials for foe in trial.query.matchup.foes)
        return Answer(
            f"{self._format_headline(foes)} {format_lower_bound_caveat(missing_actions)}".rstrip(),
            join_footer(
                describe_side(trials[0].query.matchup.party),
                *_list_homebrew_rules(trials),
                self._describe_criterion(),
                "Drop: someone reaches 0 hit points",
                describe_sample_sizes(trials),
            ),
            self.export_values(),
            [Table(["", "Danger", "Wins", "Drop", "Dies", "XP"], rows, 2, optional_columns=[5])],
            notes=[*lines, *self._list_caveats()],
            suggestions=[
                Suggestion(trial.line, description) for trial, description in zip(trials, foes, strict=True)
            ],
            actions=[more_action] if self.is_satisfied or self.is_budget_exhausted else [],
        )

    def _format_headline(self, foes: Sequence[str]) -> str:
        criteria = self.criteria
        kind = (
            f"{criteria.target_difficulty}-budget"
            if criteria.target_difficulty in BOOK_GRADES
            else criteria.target_difficulty
        )
        theme = (
            f" ({truncate_text(join_with_conjunction(criteria.theme_terms), 60)})"
            if criteria.theme_terms
            else ""
        )
        qualifier = f"{theme} for {criteria.party.description}"
        if self.is_satisfied:
            fights = format_count(len(foes), "fight").partition(" ")[2]
            return f"{_NUMBER_WORDS[len(foes) - 1]} {kind} {fights}{qualifier}."
        metrics = self.offers[0][1].metrics
        actual = metrics["difficulty" if criteria.target_difficulty in BOOK_GRADES else "danger"]
        other = "other " if criteria.skipped_codes else ""
        return f"I found no {other}{kind} fight{qualifier}. The nearest is {actual}: {foes[0]}."

    def _describe_criterion(self) -> str:
        party, target_difficulty = self.criteria.party, self.criteria.target_difficulty
        if target_difficulty not in BOOK_GRADES:
            return "the danger is simulated"
        grade = BOOK_GRADES.index(target_difficulty)
        bound = "from" if party.rules == "2014" else "up to"
        return (
            f"the {party.rules} book's {DIFFICULTY_GRADES[party.rules][grade]}: "
            f"{bound} {party.budget[grade]:,} XP"
        )

    def _list_caveats(self) -> list[str]:
        caveats = []
        if self.is_budget_exhausted and len(self.offers) < MAX_OFFERS:
            caveats.append("There was no time to find more. The button looks further.")
        if (
            not self.is_satisfied
            and len(self.criteria.party.levels) < 3
            and self.criteria.target_difficulty in ("medium", "hard")
        ):
            caveats.append(
                "A party this small often loses once someone drops, so fights go from easy to deadly."
            )
        if (
            any(not trial.is_certain for _, trial in self.offers)
            and self.criteria.target_difficulty in DANGER_LEVELS
        ):
            caveats.append("It is near the edge of that danger. Ask it for a closer figure.")
        foes = (foe for _, trial in self.offers for foe in trial.query.matchup.foes)
        return [*caveats, *build_unmodelled_notes(foes)]


def _list_homebrew_rules(trials: Sequence[TrialReport]) -> list[str]:
    """Return the label of each homebrew rule that a creature in `trials` uses, once each."""
    combatants = (combatant for trial in trials for combatant, _ in trial.query.matchup.combatants)
    return list(dict.fromkeys(label for combatant in combatants for label in combatant.homebrew_rules))


def _hash_candidate(candidate: Candidate) -> str:
    """Return a short letter code for `candidate`, which a later line passes in `skip=`."""
    digest = crc32(ascii([(kind.name, count) for kind, count in candidate.members]).encode())
    base = len(_CODE_LETTERS)
    return "".join(_CODE_LETTERS[digest // base**position % base] for position in range(_CODE_LENGTH))


def _split_codes(codes: str) -> list[str]:
    return [codes[start : start + _CODE_LENGTH] for start in range(0, len(codes), _CODE_LENGTH)]


def format_monster_count(name: str, count: int, creature_index: CreatureIndex) -> str:
    """Return text for `count` of the monster `name` that parses back to the same monster and count."""
    if not _PLAIN_NAME.fullmatch(name):
        return f'{count}x "{name}"' if count > 1 else f'"{name}"'
    match = creature_index.find(name)
    if match and match.entry.origin in SRD_ORIGINS:
        name = name.lower()
    if count == 1:
        return name
    head, separator, tail = name.partition(" of ")
    ending, plural_ending = next(rule for rule in _PLURAL_ENDINGS if re.search(rule[0], head))
    plural_name = re.sub(ending, plural_ending, head, count=1) + separator + tail
    plural_match = creature_index.find(plural_name)
    is_same_monster = match and plural_match and plural_match.entry.name == match.entry.name
    # A saved group takes precedence over a monster, so with one the two forms would name different foes.
    is_group_name = any(creature_index.catalog.find("groups", form) for form in (name, plural_name))
    return f"{count} {plural_name if is_same_monster and not is_group_name else name}"
