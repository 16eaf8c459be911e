"""The value types, field helpers and `$` placeholders of creature and rule definitions."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from functools import lru_cache

from oddsmith.config.entries import Data, normalize_name
from oddsmith.engine.combat.creatures import ABILITIES
from oddsmith.engine.dice.nodes import Binary, Node, Number, Sum, Unary
from oddsmith.engine.rules.actions import Uses
from oddsmith.engine.rules.damage import DAMAGE_TYPES
from oddsmith.engine.rules.enums import RestRecovery
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.inspection import PLACEHOLDER
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import ArgumentType, Choice, Flag, Integer
from oddsmith.queries.responses.errors import Refusal, suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text

SPELLS, WEAPONS, TRAITS, CONDITIONS = "spells", "weapons", "traits", "conditions"
MAX_ITEMS = 60
_MAX_NAME_LENGTH = 40
_ABILITY_NAMES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
ABILITY = Choice(*ABILITIES, synonyms=dict(zip(_ABILITY_NAMES, ABILITIES, strict=True)))
DAMAGE_TYPE = Choice(*DAMAGE_TYPES)
ARMOR_CLASS, HIT_POINTS = Integer(0, 100), Integer(1, 10_000)
DIFFICULTY_CLASS = Integer(0, 100)
USES = Integer(1, 1_000)


class _Recharge(ArgumentType[int]):
    description = "the lowest face of a d6 that restores it, such as 5 or 5-6"

    def parse(self, text: str, name: str) -> int:
        """Parse `text` as the lowest face of a d6 that recharges, for the argument `name`."""
        lowest = text.removesuffix("-6")
        if lowest not in tuple("123456"):
            raise self.build_error(text, name)
        return int(lowest)


RECHARGE = _Recharge()


class FieldMap(dict[str, Field]):
    """A definition's fields by key, with decoders that return a default for an absent key."""

    def decode_int(self, key: str, argument_type: ArgumentType[int], default: int = 0) -> int:
        """Decode the integer at `key` with `argument_type`. Return `default` if `key` is absent."""
        return self[key].decode_as(argument_type) if key in self else default

    def decode_string(self, key: str, argument_type: ArgumentType[str], default: str = "") -> str:
        """Decode the string at `key` with `argument_type`. Return `default` if `key` is absent."""
        return self[key].decode_as(argument_type) if key in self else default

    def is_set(self, key: str) -> bool:
        """Return whether the flag at `key` is present and true."""
        return key in self and self[key].decode_as(Flag())

    def list_items(self, key: str) -> list[Field]:
        """Return the items at `key`: none if it is absent, and one if its value is not a list."""
        return to_item_list(self[key]) if key in self else []

    def list_words(self, key: str) -> list[Field]:
        """Return the comma-separated values of all items at `key`."""
        return [word for item in self.list_items(key) for word in split_at_commas(item)]

    def decode_choices(self, key: str, argument_type: ArgumentType[str]) -> frozenset[str]:
        """Decode each comma-separated value at `key` with `argument_type`."""
        return frozenset(word.decode_as(argument_type) for word in self.list_words(key))

    def decode_member[Member: StrEnum](self, key: str, members: Iterable[Member]) -> Member | None:
        """Decode the value of `key` as one of `members`. Return None if `key` is absent."""
        return decode_enum(self[key], members) if key in self else None

    def decode_members[Member: StrEnum](self, key: str, members: Collection[Member]) -> frozenset[Member]:
        """Decode each word under `key` as one of `members`."""
        return frozenset(decode_enum(word, members) for word in self.list_words(key))

    def decode_rest(self) -> RestRecovery:
        """Decode `rest`, which defaults to a long rest."""
        return self.decode_member("rest", RestRecovery) or RestRecovery.LONG

    def decode_named_items(self, key: str) -> dict[str, Field]:
        """Return the fields of the mapping at `key`, by their truncated user-defined names."""
        pairs = self[key].decode_mapping() if key in self else {}
        if len(pairs) > MAX_ITEMS:
            raise self[key].build_error(f"That is too many {key}: the limit is {MAX_ITEMS}.")
        return {truncate_name(name): field for name, field in pairs.items()}


def decode_enum[Member: StrEnum](field: Field, members: Iterable[Member]) -> Member:
    """Decode `field` as one of `members`, by value."""
    by_value = {member.value: member for member in members}
    return by_value[field.decode_as(Choice(*by_value))]


def to_item_list(field: Field) -> list[Field]:
    """Return the items of `field` if it is a list, or else a list of `field` alone."""
    items = field.decode_list() if isinstance(field.data, list) else [field]
    if len(items) > MAX_ITEMS:
        raise field.build_error(f"That list is too long: the limit is {MAX_ITEMS}.")
    return items


def split_at_commas(field: Field) -> list[Field]:
    """Return a field for each comma-separated value of `field`."""
    return [Field(word.strip(), field.path) for word in field.decode_text().split(",")]


def truncate_name(name: str) -> str:
    """Return `name`, truncated to `_MAX_NAME_LENGTH` characters."""
    return truncate_text(name, _MAX_NAME_LENGTH)


def resolve_rule_reference(section: str, name: Field, catalog: Catalog) -> Field:
    """Return the definition that `name` refers to in `section`. Its path ends in the entry's name."""
    entry = catalog.find(section, name.decode_text())
    if entry is None:
        hint = suggest_closest_match(
            normalize_name(name.decode_text()), map(normalize_name, catalog.list_names(section))
        )
        raise name.build_error(
            f"There is no {section.removesuffix('s')} {format_inline_code(name.decode_text())}.{hint}"
        )
    return Field(entry.data, (section, entry.base_name))


def decode_uses(keys: Mapping[str, Field]) -> Uses:
    """Decode the `uses`, `recharge` and `rest` of `keys`."""
    fields = FieldMap(keys)
    return Uses(
        fields.decode_int("uses", USES), fields.decode_int("recharge", RECHARGE), fields.decode_rest()
    )


_NAME = re.compile(r"[a-z_]+\b(?!\()")
# These keys hold free text, in which placeholders are not substituted.
_FREE_TEXT_KEYS = ("about", "unmodelled", "other_traits", "attacks")


def substitute_placeholders(text: str, numbers: Mapping[str, int]) -> str:
    """Return `text` with each `$name` and `$(arithmetic)` replaced by its value under `numbers`."""

    def substitute_name(name: re.Match[str]) -> str:
        """Return the value of the matched `name`, in parentheses."""
        if name[0] not in numbers:
            raise Refusal(
                f"There is no number {format_inline_code('$' + name[0])} "
                f"here.{suggest_closest_match(name[0], numbers)}"
            )
        return f"({numbers[name[0]]})"

    def evaluate_placeholder(placeholder: re.Match[str]) -> str:
        """Return the value of the matched `placeholder`, as text."""
        return str(_evaluate_arithmetic(_NAME.sub(substitute_name, placeholder[1] or placeholder[2])))

    return PLACEHOLDER.sub(evaluate_placeholder, text).replace("+-", "-")


def substitute_fields(keys: Mapping[str, Field], numbers: Mapping[str, int]) -> FieldMap:
    """Return `keys` with `numbers` substituted in scalars and lists.

    A nested mapping is left to the function that decodes it.
    """

    def substitute_field(field: Field) -> Data:
        """Return the data of `field` with its placeholders substituted."""
        if isinstance(field.data, list) and field.data:
            return [substitute_field(item) for item in field.decode_list()]
        if isinstance(field.data, str) and "$" in field.data:
            with field.locate_errors():
                return substitute_placeholders(field.data, numbers)
        return field.data

    result = FieldMap(keys)
    for key, field in keys.items():
        if key not in _FREE_TEXT_KEYS and (data := substitute_field(field)) is not field.data:
            result[key] = Field(data, field.path)
    return result


@lru_cache(maxsize=2_048)
def _evaluate_arithmetic(arithmetic: str) -> int:
    def evaluate_node(node: Node) -> int:
        """Return the integer value of `node`. Division rounds down."""
        match node:
            case Number(number):
                return number
            case Sum(terms):
                return sum(map(evaluate_node, terms))
            case Unary("-", operand):
                return -evaluate_node(operand)
            case Binary("*" | "min" | "max" as operator, left, right):
                operands = evaluate_node(left), evaluate_node(right)
                return (
                    math.prod(operands)
                    if operator == "*"
                    else min(operands)
                    if operator == "min"
                    else max(operands)
                )
            case Binary("/", left, right) if evaluate_node(right):
                return evaluate_node(left) // evaluate_node(right)
        raise Refusal("After `$` comes a name, or arithmetic in brackets, such as `$(slot+5)`.")

    return evaluate_node(DiceScope(Catalog(Context())).parse(arithmetic).node)
