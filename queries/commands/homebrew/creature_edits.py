"""Saving and editing a creature in one line, as in `character add Thorin fighter 5 ac=18`."""

import re
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, Data, Entry, normalize_name
from oddsmith.config.storage.owners import Owner
from oddsmith.config.storage.versions import Version
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.compound_characters import MULTICLASS_ADVICE, count_descriptor_words
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import CHARACTERS, MONSTERS, CreatureIndex
from oddsmith.queries.catalog.creatures.creature_overrides import build_rescaled_definition
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.catalog.validation.merging import merge_definitions
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.command import Command, Request
from oddsmith.queries.commands.homebrew.add import AddQuery, parse_entry, parse_remove
from oddsmith.queries.commands.homebrew.changes import ChangeResult, build_change_result
from oddsmith.queries.commands.homebrew.parser import MINE, Subcommand, parse_subcommand
from oddsmith.queries.commands.homebrew.paste import parse_paste
from oddsmith.queries.commands.homebrew.presenter import format_definition
from oddsmith.queries.commands.homebrew.saved_homebrew import Proposal, SavedHomebrew
from oddsmith.queries.commands.homebrew.storage_errors import StorageQuery, convert_storage_errors
from oddsmith.queries.commands.homebrew.verbs import reject_unsupported_inputs
from oddsmith.queries.commands.monster.pasted_blocks import build_no_stat_block_refusal
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.parsing.tokenizer import mask_nested_text, split_words, unquote
from oddsmith.queries.responses.answer import Answer, Editor
from oddsmith.queries.responses.errors import Refusal, build_unknown_word_error, suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.result import PrecomputedResult, Query
from oddsmith.queries.responses.spans import Span, TextEdit


def expand_source_monster(entry: Entry, request: Request) -> Entry:
    """Return `entry` with its `from`, `to` and `rules` keys replaced by the monster that they specify.

    The entry's other keys override that monster's. `request` supplies the catalog and the budget.
    """
    if not isinstance(entry.data, dict) or entry.data.keys().isdisjoint(("from", "to")):
        return entry
    overrides, catalog = dict(entry.data), request.catalog
    if "from" not in overrides:
        raise Refusal("Say what to rescale, as in `monster add Chief from=goblin boss to=5`.", "to")
    if RULES.name in overrides:
        catalog = catalog.override_setting(
            RULES.name, str(RULES.value_type.parse(str(overrides.pop(RULES.name)), RULES.name))
        )
    source = decode_creature(CreatureIndex(catalog).require(str(overrides.pop("from"))), DiceScope(catalog))
    if source.rating is None:
        raise Refusal(f"`from` names a monster, and {source.name} is a character.", "from")
    source_definition = dict(source.definition)
    if "to" in overrides:
        source_definition = build_rescaled_definition(
            source, ChallengeRating().parse(str(overrides.pop("to")), "to"), request.budget
        )
    return Entry(entry.name, source_definition | overrides, entry.origin)


_EXAMPLES = {
    "characters": {"add": "Thorin fighter 5 ac=18 hp=49", "set": "Thorin level=6 hp=58"},
    "monsters": {"add": "Skizaan cr=5 hp=90", "set": "Skizaan hp=110"},
}
_YAML_KEY = re.compile(r"\{|\w:\s")
# `ac 18` and `hp = 49` mean `ac=18` and `hp=49`. Quoted text is matched only so that it is skipped.
_SPACED_PAIR = re.compile(
    r'"[^"]*"|(?<!\S)(ac|hp|cr|xp|init|initiative|items)(?: *[=:] *| +)(?=[+-]?[0-9])', re.IGNORECASE
)
_NUMBER_FIRST = re.compile(r", *([0-9]+) *(ac|hp)(?= *(?:,|\Z))", re.IGNORECASE)
_KEY = re.compile(r"(?<![^\s,])([^\W\d]\w*) *=")
_KEY_ALIASES = {"init": "initiative", "lvl": "level"}
_MAX_CLASS_WORDS = 6
_LETTERS = re.compile(r"[^\W\d_]+")
_CLASS_SEPARATORS = ("level", "lvl", "lv", "and")


def build_edit_command(base_command: Command, section: str) -> Command:
    """Return the variant of `base_command` that saves a creature in `section` instead of showing one."""
    return base_command._replace(
        parse=partial(_parse_query, section),
        is_verbatim=True,
        writes_storage=True,
        takes_file=section == MONSTERS,
    )


def _parse_query(section: str, request: Request) -> Query:
    subcommand = parse_subcommand(request.raw_text, ("add", "set", "remove"), request.catalog, section)
    with convert_storage_errors():
        homebrew = SavedHomebrew(request.context, subcommand.options[MINE])
        if section == MONSTERS and subcommand.verb == "add":
            if paste_query := parse_paste(homebrew, subcommand, request):
                return StorageQuery(paste_query)
            if request.context.attachment:
                raise build_no_stat_block_refusal()
            if not subcommand.text and subcommand.code_block is None:
                return _build_paste_form(homebrew, subcommand)
        reject_unsupported_inputs(
            request, subcommand._replace(verb="add") if subcommand.verb == "set" else subcommand
        )
        if subcommand.verb == "remove":
            return StorageQuery(parse_remove(homebrew, subcommand, request.catalog))
        if subcommand.code_block is not None or _YAML_KEY.search(_normalize_pairs(subcommand.text)):
            entry = parse_entry(homebrew, subcommand)
        else:
            entry = _parse_inline_entry(section, homebrew, subcommand, request.catalog)
    if section == MONSTERS and subcommand.verb == "add":
        entry = expand_source_monster(entry, request)
    if subcommand.verb == "add":
        return StorageQuery(AddQuery(homebrew, section, entry))
    return StorageQuery(_SetQuery(homebrew, request.catalog, section, entry))


def _build_paste_form(homebrew: SavedHomebrew, subcommand: Subcommand) -> Query:
    """Return a query that offers a form for a stat block that is too long for a message."""
    homebrew.load_writable_version()
    line = "monster add mine" if subcommand.options[MINE] else "monster add"
    example = format_inline_code(f"{homebrew.context.prefix}{line} {_EXAMPLES[MONSTERS]['add']}")
    answer = Answer(
        headline="Paste a stat block after the command or into the form, or attach it as a file.",
        reading=f"or give its numbers: {example}",
        editor=Editor("Paste a stat block", "", line),
    )
    return PrecomputedResult(answer)


def _parse_inline_entry(
    section: str, homebrew: SavedHomebrew, subcommand: Subcommand, catalog: Catalog
) -> Entry:
    """Parse `subcommand` as a name, an optional class and level, and `key=value` pairs."""
    name_words, keys = _split_name_and_pairs(_normalize_pairs(subcommand.text))
    is_saved_name = subcommand.verb == "set" and catalog.find(section, unquote(" ".join(name_words)))
    if section == CHARACTERS and not is_saved_name:
        creature_index = CreatureIndex(homebrew.build_catalog(homebrew.load_version()))
        name_words, keys = _extract_class(name_words, keys, creature_index)
        if subcommand.verb == "add" and name_words and not catalog.find(section, " ".join(name_words)):
            _reject_class_in_name(name_words, keys, creature_index)
            _reject_descriptor_in_name(name_words, keys)
    lacks_level = section == CHARACTERS and subcommand.verb == "add" and "level" not in keys
    if not name_words or not keys or lacks_level:
        noun, verb = SECTIONS[section].noun, subcommand.verb
        example = f"{homebrew.context.prefix}{noun} {verb} {_EXAMPLES[section][verb]}"
        required_fields = "class and level" if lacks_level else "numbers"
        raise Refusal(
            f"Give the {noun}'s name and then its {required_fields}, as in {format_inline_code(example)}."
        )
    return Entry(unquote(" ".join(name_words)), keys, homebrew.owner.origin)


def _normalize_pairs(text: str) -> str:
    text = _NUMBER_FIRST.sub(r" \2=\1", text)
    return _SPACED_PAIR.sub(lambda match: f"{match[1]}=" if match[1] else match[0], text)


def _split_name_and_pairs(text: str) -> tuple[list[str], dict[str, Data]]:
    """Split `text` at its keys. A value extends to the next key, as in `attacks=+7 1d8+4 hp=30`."""
    key_matches = list(_KEY.finditer(mask_nested_text(text)))
    name_end, *value_ends = [*(key_match.start() for key_match in key_matches), len(text)]
    pairs: dict[str, Data] = {}
    for key_match, end in zip(key_matches, value_ends, strict=True):
        key = _KEY_ALIASES.get(normalize_name(key_match[1]), normalize_name(key_match[1]))
        if key in pairs:
            raise Refusal(f"{format_inline_code(key)} is given twice.", key)
        pairs[key] = unquote(text[key_match.end() : end].strip(" ,"))
    return split_words(text[:name_end]), pairs


def _extract_class(
    name_words: list[str], keys: dict[str, Data], creature_index: CreatureIndex
) -> tuple[list[str], dict[str, Data]]:
    """Move a trailing `fighter 5`, `level 5` or `fighter` from `name_words` to `keys`, and return both."""
    for start in range(max(1, len(name_words) - _MAX_CLASS_WORDS), len(name_words)):
        text = " ".join(name_words[start:])
        if class_name := creature_index.resolve_class_name(text):
            class_keys: Data = {"class": class_name}
        elif character := creature_index.find_class_character(f"level {text}" if text.isdecimal() else text):
            class_keys = character.entry.data
        else:
            continue
        if isinstance(class_keys, dict) and class_keys.keys().isdisjoint(keys):
            return name_words[:start], class_keys | keys
    return name_words, keys


def _reject_class_in_name(
    name_words: list[str], keys: dict[str, Data], creature_index: CreatureIndex
) -> None:
    """Raise `Refusal` if `name_words` include a class: `fighter`, `Lia fighter 3` or `Lia artificer`."""
    name, last_word = " ".join(name_words), name_words[-1]
    if len(name_words) == 1 and creature_index.resolve_class_name(last_word) and "class" not in keys:
        message = f"Give a name before {format_inline_code(last_word)}."
    elif last_word[0] not in "\"'" and _has_second_class(name_words[1:], keys, creature_index):
        message = f"A character has one class. {MULTICLASS_ADVICE}"
    elif (
        "class" not in keys
        and "level" in keys
        and name_words[0].istitle()
        and last_word.islower()
        and last_word.isalpha()
    ):
        message = (
            f"There is no class "
            f"{format_inline_code(last_word)}.{suggest_closest_match(last_word, creature_index.class_names)}"
        )
    else:
        return
    raise Refusal(f"{message} If {format_inline_code(name)} is the name, put it in quotes.", last_word)


def _has_second_class(words: list[str], keys: dict[str, Data], creature_index: CreatureIndex) -> bool:
    """Return whether `words` end with a class, as `fighter 3 /` does, and they or `keys` have another."""
    letter_runs = [
        word for word in _LETTERS.findall(" ".join(words)) if normalize_name(word) not in _CLASS_SEPARATORS
    ]
    classes = [creature_index.resolve_class_name(word) for word in letter_runs]
    return bool(classes and classes[-1]) and len({*classes, str(keys.get("class", ""))} - {""}) > 1


def _reject_descriptor_in_name(name_words: list[str], keys: dict[str, Data]) -> None:
    """Raise `Refusal` if `name_words` end with a subclass or a species, as in `Vee vengeance`."""
    word_count = count_descriptor_words(name_words[1:], str(keys.get("class", "")))
    if not word_count and "class" in keys and name_words[0].istitle():
        # An unlisted subclass or species is recognized by being in lower case.
        word_count = len(list(takewhile(str.islower, reversed(name_words))))
    if not word_count or "level" not in keys or name_words[-1][0] in "\"'":
        return
    name, short_name, descriptor = (
        " ".join(words) for words in (name_words, name_words[:-word_count], name_words[-word_count:])
    )
    message = (
        f"Is {format_inline_code(descriptor)} part of the name? "
        f"A subclass or a species adds no rules yet, so omit it."
    )
    raise Refusal(
        f"{message} If {format_inline_code(name)} is the name, put it in quotes.", descriptor
    ).add_edits(
        TextEdit(Span.from_text(name), short_name, f"Named {short_name}"),
        TextEdit(Span.from_text(name), f'"{name}"', f"Named {name}"),
    )


class _SetQuery(NamedTuple):
    homebrew: SavedHomebrew
    # The requester's catalog, which also holds the SRD's and the host's creatures.
    catalog: Catalog
    section: str
    # The keys to change. An empty value removes its key.
    changes: Entry

    def compute(self, budget: Budget) -> ChangeResult:
        """Apply the changes to the creature, and save it within `budget`."""
        saved = self.homebrew.save_change(self._build_proposal, budget)
        entry = self._find_current_entry(saved.version)
        return build_change_result(
            self.homebrew, saved, format_inline_code(format_definition(entry.data), 200)
        ).add_dropped_keys()

    def _build_proposal(self, base: Version) -> Proposal:
        old_entry = self._find_current_entry(base)
        if not isinstance(old_entry.data, dict) or not isinstance(self.changes.data, dict):
            raise Refusal("Say what to change, as in `hp=58`.")
        new_values = {normalize_name(key): value for key, value in self.changes.data.items()}
        updated_values = {
            key: new_values.pop(normalize_name(key), value) for key, value in old_entry.data.items()
        }
        data = {key: value for key, value in (updated_values | new_values).items() if value != ""}
        entry = Entry(old_entry.name, data, self.homebrew.owner.origin)
        return Proposal(
            merge_definitions(base.definitions, {self.section: {normalize_name(old_entry.name): entry}})
        )

    def _find_current_entry(self, version: Version) -> Entry:
        """Return the saved or host entry of the creature to change, as of `version`, or raise `Refusal`."""
        name, noun = self.changes.name, SECTIONS[self.section].noun
        match = CreatureIndex(self.homebrew.build_catalog(version), self.section).find(name)
        if match and match.section == self.section and match.entry.origin != BUNDLED:
            return match.entry
        visible_entry = self.catalog.find(self.section, name)
        if visible_entry and visible_entry.origin == Owner().origin:
            raise Refusal(
                f"{format_inline_code(visible_entry.name)} is your own, "
                f"and not this server's. Add `mine` to change it."
            )
        message = f"There is no {noun} {format_inline_code(name)} to change; `{noun} add` saves a new one."
        raise build_unknown_word_error(message, name, None, self.catalog.list_names(self.section))
