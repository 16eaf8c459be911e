"""The `dice add` and `dice remove` subcommands."""

import re
from typing import NamedTuple

from oddsmith.config.entries import Data, Definitions, Entry, index_definitions, normalize_name
from oddsmith.config.storage.versions import Version
from oddsmith.config.yaml.reader import parse_yaml
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.compound_characters import refuse_compound_characters
from oddsmith.queries.catalog.creatures.lineups import LineupResolver
from oddsmith.queries.catalog.dice_counts import check_bonus_as_count
from oddsmith.queries.catalog.name_index import CREATURE_NAMES, NameIndex
from oddsmith.queries.catalog.validation.documents import MAX_IMPORTED_VALUES
from oddsmith.queries.catalog.validation.merging import Difference, apply_changes, merge_definitions
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.commands.homebrew.changes import ChangeResult, build_change_result
from oddsmith.queries.commands.homebrew.lookup import build_unknown_name_error, find_named_entries
from oddsmith.queries.commands.homebrew.parser import Subcommand
from oddsmith.queries.commands.homebrew.presenter import format_definition
from oddsmith.queries.commands.homebrew.saved_homebrew import Proposal, SavedHomebrew
from oddsmith.queries.commands.homebrew.show import DieOdds, compute_die_odds, describe_die
from oddsmith.queries.parsing.argument_types import parse_number
from oddsmith.queries.parsing.lineups import BareNumber, LineupItem
from oddsmith.queries.parsing.notation.parser import has_leading_bindings
from oddsmith.queries.parsing.tokenizer import normalize_text, split_on, split_words, tokenize, unquote
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal, find_closest_match
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    join_footer,
    join_with_conjunction,
    join_with_limit,
)

_MAX_LISTED_MEMBERS = 4


def describe_group_interpretations(entry: Entry, catalog: Catalog) -> list[str]:
    """Describe how `init` and `encounter` interpret the bare numbers, if any, in the group `entry`."""
    bonuses = [
        f"{format_count(member.copies, 'creature')} at "
        f"{member.number if member.number[0] in '+-' else '+' + member.number}"
        for member in _list_bare_number_members(entry, catalog, "bonus")
    ]
    levels = [
        format_count(member.copies, f"level {member.number} character")
        for member in _list_bare_number_members(entry, catalog, "level")
        if member.number.isdigit() and 1 <= int(member.number) <= 20
    ]
    interpretations = {"`init` reads": bonuses, "`encounter` reads": levels}
    return [
        f"{label} {join_with_limit(_MAX_LISTED_MEMBERS, descriptions)}"
        for label, descriptions in interpretations.items()
        if descriptions
    ]


def _list_bare_number_members(entry: Entry, catalog: Catalog, interpretation: BareNumber) -> list[LineupItem]:
    parser = LineupResolver(catalog, interpretation)
    try:
        members = parser.collect_members(parser.iter_group_members(entry))
    except Refusal:
        return []
    return [member.item for member in members if member.item.is_bare_number]


_NAME_AND_DEFINITION = re.compile(r"""("[^"\n]*"|'[^'\n]*'|[^\s=:]+) *[=:]?(.*)""", re.DOTALL)
# A name of several words runs up to the first key.
_TITLE_AND_DEFINITION = re.compile(r"(\w[\w' .-]*?)\s*(\{.*|(?<=\s)\w+[=:].*|)", re.DOTALL)
_LEADING_KEY = re.compile(r"([^\W\d]\w*):\s")
_YAML_COLLECTION = re.compile(r"\[|\{[^{}]*:|- .*\n")
_UNSPACED_KEY = re.compile(r"\A\s*(roll|faces|weights):(?=\S)", re.IGNORECASE)
_NUMBERS = re.compile(r"[0-9]+(?: +-?[0-9]+){2,}|[0-9]+ +[0-9]+|-[0-9]+(?: +-?[0-9]+){2,}")
_DIE_KEYS = {"about", "roll", "faces", "weights"}


class AddQuery(NamedTuple):
    """A request to save `entry` in `section` of `homebrew`."""

    homebrew: SavedHomebrew
    section: str
    entry: Entry

    def compute(self, budget: Budget) -> AddResult:
        """Validate and save the entry within `budget`, and work out how it is interpreted."""
        homebrew, addition = self.homebrew, {self.section: {normalize_name(self.entry.name): self.entry}}
        saved = homebrew.save_change(
            lambda base: Proposal(merge_definitions(base.definitions, addition)), budget
        )
        odds = (
            compute_die_odds(self.entry, homebrew.build_catalog(saved.version), budget)
            if self.section == "dice"
            else None
        )
        interpretations = (
            describe_group_interpretations(self.entry, homebrew.build_catalog(saved.version))
            if self.section == "groups"
            else []
        )
        return AddResult(
            build_change_result(homebrew, saved).add_dropped_keys(), self.entry, odds, interpretations
        )


class AddResult(NamedTuple):
    """A saved `entry`, with its `odds` if it is a die."""

    change: ChangeResult
    entry: Entry
    odds: DieOdds | None
    # Each interpretation of a group whose bare numbers mean different things to different commands.
    interpretations: list[str]

    def present(self) -> Answer:
        """Return the confirmation of the change, with a description of the saved definition."""
        description = (
            describe_die(self.odds)
            if self.odds
            else format_inline_code(format_definition(self.entry.data), 200)
        )
        return self.change._replace(description=join_footer(description, *self.interpretations)).present()


def parse_add(homebrew: SavedHomebrew, subcommand: Subcommand) -> AddQuery:
    """Parse `subcommand` into a query that adds an entry to `homebrew`."""
    entry, section = parse_entry(homebrew, subcommand), subcommand.section or "dice"
    if section == "dice" and isinstance(entry.data, str):
        check_bonus_as_count(tokenize(entry.data), homebrew.build_catalog(homebrew.load_version()))
    if section == "groups" and isinstance(entry.data, str):
        catalog = homebrew.build_catalog(homebrew.load_version())
        refuse_compound_characters(
            NameIndex(catalog).normalize_line(entry.data, "lineups", CREATURE_NAMES).tokens, catalog
        )
    return AddQuery(homebrew, section, entry)


def parse_entry(homebrew: SavedHomebrew, subcommand: Subcommand) -> Entry:
    """Parse the name and the definition in `subcommand` into an entry of the owner of `homebrew`."""
    section = subcommand.section or "dice"
    (entry,) = index_definitions({section: _parse_section_data(section, subcommand)}, homebrew.owner.origin)[
        section
    ].values()
    return entry


def _parse_section_data(section: str, subcommand: Subcommand) -> Data:
    if section == "cancels":
        return [
            [*split_words(f"{subcommand.text} {normalize_text(subcommand.code_block or '')}".strip("[] "))]
        ]
    has_title = SECTIONS[section].name_style == "title"
    match = (
        has_title and _TITLE_AND_DEFINITION.fullmatch(normalize_text(subcommand.remainder))
    ) or _NAME_AND_DEFINITION.fullmatch(normalize_text(subcommand.remainder))
    if match and match[2].strip() and subcommand.code_block is not None:
        raise Refusal("Give the definition once: after the name, or in a code block.", match[2].strip())
    text = subcommand.code_block or (match[2] if match else "")
    if not match or not text.strip():
        raise Refusal(f"Give the {SECTIONS[section].noun} a name, and then its definition.")
    text = _UNSPACED_KEY.sub(r"\1: ", text)
    if section == "decks" and text.lstrip().startswith("{") and ":" not in text:
        text = text.strip().strip("{}")
    if _is_yaml(section, text.strip()):
        data = parse_yaml(text.encode(errors="replace"), MAX_IMPORTED_VALUES).data
    elif has_title and all("=" in word for word in split_words(normalize_text(text))):
        data = _parse_pairs(split_words(normalize_text(text)))
    else:
        data = unquote(" ".join(normalize_text(text).split()))
    return {unquote(match[1]): _normalize_die_data(data) if section == "dice" else data}


def _parse_pairs(words: list[str]) -> Data:
    """Parse `words` such as `cr=5 hp=90`, the option syntax of other commands, into a mapping."""
    pairs: dict[str, Data] = {}
    for key, _, value in (word.partition("=") for word in words):
        if normalize_name(key) in pairs:
            raise Refusal(f"{format_inline_code(key)} is given twice.", key)
        pairs[normalize_name(key)] = unquote(value)
    return pairs


def _is_yaml(section: str, text: str) -> bool:
    key_match = _LEADING_KEY.match(text)
    if key_match and section == "dice" and "\n" not in text:
        # `siege: hit >= 1` is dice notation, not YAML.
        return find_closest_match(key_match[1], _DIE_KEYS, 0.8) is not None
    return bool(key_match or _YAML_COLLECTION.match(text))


def _normalize_die_data(data: Data) -> Data:
    """Expand the shorthand in `data` for a die: faces without brackets, or weights without `weights:`."""
    if isinstance(data, dict):
        are_weights = all(
            isinstance(value, str) and normalize_name(key) not in _DIE_KEYS for key, value in data.items()
        )
        return {"weights": data} if are_weights else data
    if isinstance(data, list):
        return data
    if has_leading_bindings(data):
        return data
    faces = data.split() if _NUMBERS.fullmatch(data) else split_on(",", data.rstrip(","))
    if len(faces) > 1 and re.search(r",[0-9]{3}\b", data) and (parse_number(data) or 0) >= 1000:
        raise Refusal(
            f"{format_inline_code(data)} could be one number or several faces. Put faces in `[` and `]`.",
            data,
        )
    return [*faces] if len(faces) > 1 else data


class RemoveQuery(NamedTuple):
    """A request to remove the entries named in `text` from `homebrew`."""

    homebrew: SavedHomebrew
    # The requester's catalog, used to report the origin of a name that is not saved here.
    catalog: Catalog
    section: str | None
    # One name, or several words that are each a name.
    text: str

    def compute(self, budget: Budget) -> ChangeResult:
        """Remove the entries and save the result within `budget`."""
        return build_change_result(self.homebrew, self.homebrew.save_change(self._build_proposal, budget))

    def _build_proposal(self, base: Version) -> Proposal:
        is_one_name = self.section == "cancels" or self._find_saved_entries(base.definitions, self.text)
        names = [self.text] if is_one_name else split_words(self.text)
        return Proposal(
            apply_changes(base.definitions, (self._build_removal(base.definitions, name) for name in names))
        )

    def _find_saved_entries(self, saved: Definitions, name: str) -> list[tuple[str, Entry]]:
        return find_named_entries(
            lambda section, key: saved.get(section, {}).get(normalize_name(key)), self.section, name
        )

    def _build_removal(self, saved: Definitions, name: str) -> Difference:
        homebrew, matches = self.homebrew, self._find_saved_entries(saved, name)
        if len(matches) > 1:
            lines = (
                homebrew.format_example("remove", SECTIONS[section].noun, name) for section, _ in matches
            )
            raise Refusal(
                f"Several things are called {format_inline_code(name)}. "
                f"Say {join_with_conjunction(lines, 'or')}."
            )
        if matches:
            ((section, entry),) = matches
            return Difference(section, normalize_name(entry.name), entry, None)
        for _, entry in find_named_entries(self.catalog.find, self.section, name):
            message = (
                f"{format_inline_code(entry.name)} is {entry.origin}, "
                f"and is not saved for {homebrew.owner_label}."
            )
            if homebrew.owner.is_server and entry.origin == "your own":
                message += " Add `mine` to remove it."
            raise Refusal(message)
        raise build_unknown_name_error(self.catalog, self.section, name)


def parse_remove(homebrew: SavedHomebrew, subcommand: Subcommand, catalog: Catalog) -> RemoveQuery:
    """Parse `subcommand` into a query that removes entries from `homebrew`. `catalog` is the requester's."""
    if not subcommand.text:
        raise Refusal(f"Say what to remove: {homebrew.format_example('remove', 'wild')}.")
    return RemoveQuery(homebrew, catalog, subcommand.section, subcommand.text)
