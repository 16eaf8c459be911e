"""Validating a change before it is saved: each changed entry, and every entry that depends on one."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from oddsmith.config.entries import Definitions, Entry, normalize_name
from oddsmith.config.errors import DocumentError
from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.dice.nodes import Named, Number
from oddsmith.engine.dice.symbols import SymbolDie
from oddsmith.engine.limits import Budget, LimitExceededError
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.layers import SETTINGS, FixedLayers, Layer
from oddsmith.queries.catalog.schema import Field, KeyPath, ValidationError
from oddsmith.queries.catalog.validation.costs import (
    MAX_FILE_STEPS,
    SEARCH_STEPS,
    MeteredCatalog,
    estimate_decoding_steps,
    flatten_to_text,
)
from oddsmith.queries.catalog.validation.documents import add_line_numbers, parse_document
from oddsmith.queries.catalog.validation.merging import (
    Difference,
    compute_differences,
    iter_entries,
    merge_definitions,
)
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.parsing.notation.lexicon import is_reserved_word
from oddsmith.queries.parsing.notation.modifiers import MODIFIER
from oddsmith.queries.parsing.notation.symbol_faces import is_symbol_name
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
lazy from oddsmith.queries.catalog.checks.parser import validate_check
lazy from oddsmith.queries.catalog.creatures.class_validation import validate_class, validate_feature
lazy from oddsmith.queries.catalog.creatures.creature_decoder import (
    validate_character,
    validate_monster,
    validate_shared_rule,
)
lazy from oddsmith.queries.catalog.creatures.initiative import validate_group

MAX_NAME_LENGTH = 40
# Any command may remove these words from a line before it looks up names.
RESERVED_NAMES = ("vs", "versus", "chart", "mine")
_WORD = re.compile(r"[^\W\d]\w*")
_TITLE = re.compile(r"\w+(?:[ '.-]{1,2}\w+)*")
_PLAIN_DICE = re.compile(r"\d*d\d+")
_NUMBERS_OR_DICE = re.compile(r"[\d\W_]*|\d*x?\d*(?:d\d.*)?")


def validate_entry(section: str, entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Decode and evaluate `entry` of `section` as a query would, and propagate any error."""
    match section:
        case "dice":
            _validate_die(entry, catalog, budget)
        case "decks":
            _validate_deck(entry, catalog, budget)
        case "cancels":
            _validate_cancel(entry)
        case "settings":
            _validate_setting(entry, catalog)
        case "checks":
            validate_check(entry, catalog, budget)
        case "groups":
            validate_group(entry, catalog, budget)
        case "characters":
            validate_character(entry, catalog, budget)
        case "monsters":
            validate_monster(entry, catalog, budget)
        case "classes":
            validate_class(entry, catalog, budget)
        case "features":
            validate_feature(entry, catalog, budget)
        case "spells" | "weapons" | "traits" | "conditions":
            validate_shared_rule(section, entry, catalog, budget)
        case _:
            raise LookupError(section)


def validate_name(section: str, name: str) -> None:
    """Raise `ValidationError` if `name` is too long, malformed or ambiguous for `section`."""
    name_style = SECTIONS[section].name_style
    key = normalize_name(name)
    if name_style == "none":
        return
    if len(name) > MAX_NAME_LENGTH:
        message = f"is too long: the limit is {MAX_NAME_LENGTH} characters"
    elif key in RESERVED_NAMES or (name_style == "title" and set(key.split()) & set(RESERVED_NAMES[:3])):
        message = "is a word that commands use" if key in RESERVED_NAMES else "holds a word that commands use"
    elif not (_WORD if name_style == "word" else _TITLE).fullmatch(name) and not _NUMBERS_OR_DICE.fullmatch(
        key
    ):
        expected_form = (
            "one word that starts with a letter" if name_style == "word" else "letters, digits and spaces"
        )
        message = f"should be {expected_form}, such as `wild_die`"
    elif section == "checks" and _PLAIN_DICE.fullmatch(key):
        # Some games are named after their dice. `roll 2d20` still rolls those dice.
        return
    elif _NUMBERS_OR_DICE.fullmatch(key) or (name_style == "word" and _is_notation(key)):
        message = "reads as dice notation"
    else:
        return
    raise ValidationError(
        f"The name {format_inline_code(name)} {message}. Choose another.", path=(section, name)
    )


def _is_notation(word: str) -> bool:
    modifier = MODIFIER.match(word)
    return is_reserved_word(word) or bool(modifier and not word[modifier.end() :][:1].isalpha())


def _validate_die(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Evaluate the die `entry`, so that one that never terminates is rejected before it is used."""
    with Field(entry.data, ("dice", entry.name)).locate_errors():
        die = DiceScope(catalog).find_die(entry.name)
        if isinstance(die, Named):
            evaluate_expression(die, budget)


def _validate_deck(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Decode the deck `entry`, and evaluate each die in it."""
    with Field(entry.data, ("decks", entry.name)).locate_errors():
        for _, item in DiceScope(catalog).get_deck(entry.name).items:
            if not isinstance(item, Number | SymbolDie):
                evaluate_expression(item, budget)


def _validate_cancel(entry: Entry) -> None:
    symbols = [normalize_name(str(symbol)) for symbol in entry.data] if isinstance(entry.data, list) else []
    if (
        not len(symbols) == len(set(symbols)) == 2
        or "blank" in symbols
        or not all(map(is_symbol_name, symbols))
    ):
        message = "In `cancels`: Each item is a pair of different symbols, such as `[hit, block]`."
        raise ValidationError(message, path=("cancels", entry.name))


def _validate_setting(entry: Entry, catalog: Catalog) -> None:
    if entry.name == "game" and catalog.find("checks", str(entry.data)) is None:
        raise ValidationError(f"There would be no check called {format_inline_code(str(entry.data))}.")


MAX_ENTRIES = 2_000
_STEM_LENGTH = 3
_CREATURE_SECTIONS = ("characters", "monsters")

# A section and a normalized name.
_EntryKey = tuple[str, str]


class Dependency(NamedTuple):
    """The entry `dependent` uses the entry that `change` adds, replaces or removes."""

    dependent: Entry
    change: Difference


class ValidationCostError(ValidationError):
    """The validation of a change exceeded its `budget`."""

    def __init__(self, budget: Budget, path: KeyPath = ()) -> None:
        limit = f"the limit is {budget.limit:,.0f} steps of arithmetic for one change"
        super().__init__(
            f"That is too costly to check at once: {limit}. Save fewer, or smaller ones.", path=path
        )


def parse_and_validate_file(content: bytes, origin: str, lower_layers: Sequence[Layer]) -> Definitions:
    """Parse an operator file's `content` and validate it over `lower_layers`. Raises `DocumentError`."""
    document = parse_document(content, origin)
    try:
        with add_line_numbers(document.tree):
            validate_change({}, document.definitions, lower_layers, Budget(MAX_FILE_STEPS))
    except Refusal as refusal:
        raise DocumentError(refusal.message) from None
    return document.definitions


def validate_change(
    old: Definitions,
    new: Definitions,
    lower_layers: Sequence[Layer],
    budget: Budget,
    prevalidated: Definitions | None = None,
) -> None:
    """Raise `ValidationError` unless `new` can replace `old` on top of `lower_layers`.

    The entries in `prevalidated` were saved together before, so they are not evaluated again.
    """
    if sum(len(new.get(section, ())) for section in SECTIONS) > MAX_ENTRIES:
        raise ValidationError(f"That is too many definitions: the limit is {MAX_ENTRIES:,}.")
    before, after = (MeteredCatalog((Layer(document), *lower_layers), budget) for document in (old, new))
    changes = compute_differences(old, new)
    for section, _, _, entry in changes:
        if entry and section in SECTIONS:
            validate_name(section, entry.name)
    # Every symbol query decodes all the `cancels`, so a malformed one must never be saved.
    skipped = {key for key in _collect_keys(prevalidated or {}) if key[0] != "cancels"}
    unvalidated = [change for change in changes if (change.section, change.key) not in skipped]
    try:
        budget.require(
            sum(estimate_decoding_steps(change.section, change.new) for change in unvalidated if change.new)
        )
        _validate_changed_entries(unvalidated, after)
        _validate_dependents(changes, before, after, skipped)
    except LimitExceededError:
        raise ValidationCostError(budget) from None


def find_dependencies(
    old: Definitions, new: Definitions, lower_layers: Sequence[Layer], budget: Budget, ignored: Definitions
) -> list[Dependency]:
    """Find the entries of `new` that use an entry which was added, changed or removed since `old`.

    Each candidate is decoded with the removed entries still present, and its lookups are recorded.
    `lower_layers` are under both documents. The entries in `ignored` are not reported.
    """
    fallback = Catalog(Context(), FixedLayers(files=[layer for layer in lower_layers if not layer.outage]))
    changes = {
        (change.section, change.key): change
        for change in compute_differences(old, new)
        if _is_effective_change(change, fallback)
    }
    removals = [change for change in changes.values() if change.new is None]
    catalog = MeteredCatalog((Layer(merge_definitions(old, new)), *lower_layers), budget)
    # An edited entry may still name one that the same change removes.
    skipped = _collect_keys(ignored) | (set() if removals else changes.keys())
    dependencies = []
    try:
        for section, entry, _ in _iter_dependents(list(changes.values()), catalog, skipped):
            if (key := normalize_name(entry.name)) not in new.get(section, {}):
                continue
            _find_entry_error(section, entry, catalog)
            used = [changes[name] for name in sorted(catalog.resolved_keys & changes.keys())]
            is_edited = (section, key) in changes
            dependencies += [Dependency(entry, change) for change in used if not (is_edited and change.new)]
    except LimitExceededError:
        raise ValidationCostError(budget) from None
    return dependencies


def _is_effective_change(change: Difference, fallback: Catalog) -> bool:
    """Return False if `change` only adds or removes a copy of the entry that `fallback` provides."""
    shadowed = fallback.find(change.section, change.key)
    old, new = (
        entry and json.dumps(entry.data) for entry in (change.old or shadowed, change.new or shadowed)
    )
    return old != new


def _collect_keys(definitions: Definitions) -> set[_EntryKey]:
    return {(section, key) for section, key, _ in iter_entries(definitions)}


def _validate_changed_entries(changes: Sequence[Difference], catalog: MeteredCatalog) -> None:
    changed_keys = {(change.section, change.key) for change in changes}
    for section, _, _, entry in changes:
        if entry and (error := _find_entry_error(section, entry, catalog)):
            # The error may be located in an unchanged definition that this entry uses.
            if tuple(normalize_name(str(step)) for step in error.path[:2]) not in changed_keys:
                error.path = (section, entry.name)
            raise error


def _validate_dependents(
    changes: Sequence[Difference], before: MeteredCatalog, after: MeteredCatalog, skipped: set[_EntryKey]
) -> None:
    validated = {(change.section, change.key) for change in changes if change.new}
    for section, entry, cause in _iter_dependents(changes, after, skipped | validated):
        if error := _find_entry_error(section, entry, after):
            # An entry that was already invalid does not block other changes.
            previous_entry = before.find(section, entry.name)
            if previous_entry != entry or not _find_entry_error(section, entry, before):
                message = f"That would break {format_inline_code(entry.name)} ({entry.origin})."
                raise ValidationError(f"{message} {error.message}", path=(cause.section, cause.key))


def _find_entry_error(section: str, entry: Entry, catalog: MeteredCatalog) -> ValidationError | None:
    """Validate `entry` and return its error, or None. Raises `ValidationCostError` if the budget runs out."""
    catalog.start_entry(section, entry)
    try:
        with Field(entry.data, (section, entry.name)).locate_errors():
            validate_entry(section, entry, catalog, catalog.budget)
    except ValidationError as error:
        # An exhausted budget is attributed to the whole change, not to the entry that exhausted it.
        if _is_caused_by_limit(error, catalog.budget):
            raise ValidationCostError(catalog.budget, error.path) from None
        return error
    return None


def _is_caused_by_limit(error: BaseException | None, budget: Budget) -> bool:
    while error and not isinstance(error, LimitExceededError):
        error = error.__context__
    return isinstance(error, LimitExceededError) and error.limit == budget.limit


def _iter_dependents(
    changes: Sequence[Difference], catalog: MeteredCatalog, skipped: set[_EntryKey]
) -> Iterator[tuple[str, Entry, Difference]]:
    """Yield the section, entry and cause of each entry that mentions a changed name, transitively.

    The search is textual, so it may over-approximate. The entries in `skipped` are excluded.
    """
    candidates = {
        (section, key): (entry, normalize_name(f"{key} {flatten_to_text(entry.data)}"))
        for section in (*SECTIONS, SETTINGS)
        for entry in catalog.list_entries(section, include_bundled=False)
        if (section, key := normalize_name(entry.name)) not in skipped
    }
    character_count = sum(len(text) for _, text in candidates.values())
    pending_names = [(change.section, change.key, change) for change in changes if change.section in SECTIONS]
    while pending_names and candidates:
        catalog.budget.spend(character_count + SEARCH_STEPS * len(candidates))
        section, name, cause = pending_names.pop()
        for entry_key in _find_mentioning_keys(section, name, candidates):
            pending_names.append((*entry_key, cause))
            yield entry_key[0], candidates.pop(entry_key)[0], cause


def _find_mentioning_keys(
    section: str, name: str, texts: Mapping[_EntryKey, tuple[Entry, str]]
) -> list[_EntryKey]:
    if section in _CREATURE_SECTIONS:
        # Only a group names a creature, and a plural may change the last two letters: `elves`, `men`.
        stem = re.split(r"\W", name)[0][:-2][:_STEM_LENGTH] or name[0]
        return [key for key, (_, text) in texts.items() if key[0] == "groups" and stem in text]
    if section in SECTIONS and SECTIONS[section].name_style == "title":
        # It may be used in the plural (`javelins`), or spaced in another way.
        stem = re.split(r"\W", name)[0][:_STEM_LENGTH]
        return [key for key, (_, text) in texts.items() if stem in text]
    if section == "cancels":
        return [key for key, (_, text) in texts.items() if any(symbol in text for symbol in name.split())]
    candidates = [(key, text) for key, (_, text) in texts.items() if name in text]
    # A count may precede the name: `3wild`, `3xparty`.
    return [key for key, text in candidates if re.search(rf"(?<![a-wyz_]){re.escape(name)}\b", text)]
