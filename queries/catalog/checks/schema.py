"""The YAML schema of a check: its parameters, and the fields that hold its rolls and conditions."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, Entry, load_bundled_section, normalize_name
from oddsmith.queries.catalog.checks.parameters import Parameter, decode_parameter
from oddsmith.queries.catalog.checks.words import CheckKeywords, decode_phrases, decode_word_list
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Flag
from oddsmith.queries.parsing.notation.lexicon import FUNCTIONS, is_reserved_word
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text

OTHERWISE = "otherwise"
MAX_OUTCOMES = 12
MAX_NAMES = 30
_RESERVED = ("vs", "versus", "chart", OTHERWISE, *FUNCTIONS)
_KEYS = (
    *("title", "edition", "example", "aliases", "labels", "reserved", "phrases", "d20_modifiers"),
    "opposed_rolls",
    *("parameters", "by_place", "refuse", "rolls", "outcomes", "success", "ranking", "flags", "figures"),
)


class Check(NamedTuple):
    """A decoded check. Its rolls and conditions stay unparsed until its parameters are bound."""

    entry: Entry
    title: str
    edition: str
    example: str
    aliases: tuple[str, ...]
    # Words that have no effect on the roll, such as the names of skills.
    labels: frozenset[str]
    keywords: CheckKeywords
    parameters: Mapping[str, Parameter]
    # The names of the positional parameters, in order.
    positional_names: tuple[str, ...]
    # Conditions on the parameters, each with the error message for arguments that satisfy it.
    refusals: Mapping[str, Field]
    rolls: Mapping[str, Field]
    # In order: the first whose condition holds is the outcome, and the last is `otherwise`.
    outcomes: Mapping[str, Field]
    successes: tuple[str, ...]
    # All the outcomes, best first.
    ranking: tuple[str, ...]
    flags: Mapping[str, Field]
    figures: Mapping[str, Field]
    # Whether the modifiers in d20_modifiers.yaml apply to it.
    has_d20_modifiers: bool
    # Whether the game has opposed rolls, so that `vs` between two skills may ask for one.
    has_opposed_rolls: bool

    @property
    def quoted_name(self) -> str:
        """The check's name as it is written in a line: in quotes if it has a space."""
        return f'"{self.entry.name}"' if " " in self.entry.name else self.entry.name


def load_check(entry: Entry) -> Check:
    """Return the decoded check for `entry`. Bundled checks are cached."""
    return (
        _load_bundled_check(normalize_name(entry.name)) if entry.origin == BUNDLED else _decode_check(entry)
    )


@cache
def _load_bundled_check(key: str) -> Check:
    return _decode_check(load_bundled_section("checks")[key])


def _decode_check(entry: Entry) -> Check:
    keys = Field(entry.data, ("checks", entry.name)).decode_keys(*_KEYS, required=("rolls", "outcomes"))
    title, edition, example = (
        keys[key].decode_text() if key in keys else "" for key in ("title", "edition", "example")
    )
    parameters = {
        name: decode_parameter(name, field)
        for name, field in _decode_identifiers(keys.get("parameters")).items()
    }
    rolls = _decode_identifiers(keys["rolls"])
    for name in parameters.keys() & rolls.keys():
        raise rolls[name].build_error(f"{format_inline_code(name)} is already the name of a parameter.")
    outcomes = _decode_headings(keys["outcomes"])
    validate_otherwise(keys["outcomes"], [field.decode_text() for field in outcomes.values()])
    successes = _decode_outcome_list(keys.get("success"), outcomes)
    ranking = _decode_outcome_list(keys.get("ranking"), outcomes)
    if ranking and (len(ranking) < len(outcomes) or set(ranking[: len(successes)]) != set(successes)):
        raise keys["ranking"].build_error(
            "List every outcome, best first, with the successes before the rest."
        )
    parameter_keywords = tuple((name, parameter.keywords) for name, parameter in parameters.items())
    counted_switches = tuple(
        name for name, parameter in parameters.items() if parameter.is_switch and parameter.kind != "flag"
    )
    reserved = _decode_word_set(keys.get("reserved"))
    return Check(
        entry=entry,
        title=truncate_text(title or entry.name, 60),
        edition=truncate_text(edition, 200),
        example=example or _format_example(list(parameters.values())),
        aliases=decode_word_list(keys.get("aliases")),
        labels=_decode_word_set(keys.get("labels")),
        keywords=CheckKeywords(
            parameter_keywords,
            decode_phrases(keys.get("phrases")),
            _find_target_name(parameters),
            counted_switches,
            reserved,
        ),
        parameters=parameters,
        positional_names=_decode_positional_names(keys.get("by_place"), parameters),
        refusals=_decode_refusals(keys.get("refuse")),
        rolls=rolls,
        outcomes=outcomes,
        successes=successes,
        ranking=ranking or tuple(dict.fromkeys((*successes, *outcomes))),
        flags=_decode_headings(keys["flags"]) if "flags" in keys else {},
        figures=_decode_headings(keys["figures"]) if "figures" in keys else {},
        has_d20_modifiers="d20_modifiers" in keys and keys["d20_modifiers"].decode_as(Flag()),
        has_opposed_rolls="opposed_rolls" in keys and keys["opposed_rolls"].decode_as(Flag()),
    )


def _decode_word_set(field: Field | None) -> frozenset[str]:
    return frozenset(word for text in decode_word_list(field) for word in text.split())


def _find_target_name(parameters: Mapping[str, Parameter]) -> str:
    """Return the name of the parameter marked `target`, else of the only shared number, else ""."""
    candidates = [
        parameter
        for parameter in parameters.values()
        if parameter.target or (parameter.shared and parameter.kind == "number")
    ]
    return next((parameter.name for parameter in candidates if parameter.target or len(candidates) == 1), "")


def _decode_positional_names(field: Field | None, parameters: Mapping[str, Parameter]) -> tuple[str, ...]:
    value_names = tuple(name for name, parameter in parameters.items() if not parameter.is_switch)
    if field is None:
        return value_names
    names = tuple(map(normalize_name, decode_word_list(field)))
    for name in names:
        if name not in value_names:
            raise field.build_error(f"{format_inline_code(name)} is not a parameter that takes a value.")
    return names


def _decode_refusals(section: Field | None) -> dict[str, Field]:
    pairs = section.decode_mapping() if section else {}
    if section and len(pairs) > MAX_OUTCOMES:
        raise section.build_error(f"There can be at most {MAX_OUTCOMES} of these.")
    return pairs


def _format_example(parameters: list[Parameter]) -> str:
    """Return example arguments for the required `parameters`, or else for the first."""
    shown = [parameter for parameter in parameters if parameter.default is None] or parameters[:1]
    return " ".join(parameter.example for parameter in shown)


def validate_otherwise(field: Field, conditions: list[str]) -> None:
    """Raise `ValidationError` at `field` unless the last of `conditions`, and no other, is `otherwise`."""
    indexes = [index for index, condition in enumerate(conditions) if normalize_name(condition) == OTHERWISE]
    if indexes != [len(conditions) - 1]:
        raise field.build_error(
            f"The last condition, and no other, must be `{OTHERWISE}`, so that every roll is covered."
        )


def _decode_identifiers(section: Field | None) -> dict[str, Field]:
    pairs = section.decode_mapping() if section else {}
    for name, field in pairs.items():
        if is_reserved_word(name) or normalize_name(name) in _RESERVED:
            raise field.build_error(
                f"{format_inline_code(name)} can't be a name here. Use one word that doesn't read as dice."
            )
    if section and len(pairs) > MAX_NAMES:
        raise section.build_error(f"There can be at most {MAX_NAMES} of these.")
    return {normalize_name(name): field for name, field in pairs.items()}


def _decode_headings(section: Field) -> dict[str, Field]:
    pairs = section.decode_mapping()
    if len(pairs) > MAX_OUTCOMES:
        raise section.build_error(f"There can be at most {MAX_OUTCOMES} of these.")
    labels = {" ".join(normalize_text(name).split()): field for name, field in pairs.items()}
    if len(labels) < len(pairs) or not all(0 < len(label) <= 40 for label in labels):
        raise section.build_error("Each needs a name of its own, of at most 40 characters.")
    return labels


def _decode_outcome_list(field: Field | None, outcomes: Mapping[str, Field]) -> tuple[str, ...]:
    if field is None:
        return ()
    names_by_key = {normalize_name(name): name for name in outcomes}
    items = field.decode_list() if isinstance(field.data, list) else [field]
    for item in items:
        if normalize_name(item.decode_text()) not in names_by_key:
            raise item.build_error(f"{format_inline_code(item.decode_text())} is not one of the outcomes.")
    return tuple(dict.fromkeys(names_by_key[normalize_name(item.decode_text())] for item in items))
