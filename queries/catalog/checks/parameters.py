"""A check's parameters: their YAML schema, and the values that each accepts."""

import re
from typing import Literal, NamedTuple

from oddsmith.queries.catalog.checks.words import KeywordPatterns, decode_keyword_patterns
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Choice, DieSize, Flag, Integer
from oddsmith.queries.responses.formatting import truncate_text

_DEFAULT_RANGE = (-1_000, 1_000)
_DIE_SIZES = (2, 100)
_RANGE = re.compile(r"(\S+?) ?\.\. ?(\S+)")
_DICE = re.compile(r"[0-9]*d[0-9%f{(]|[0-9]+ +[^\W\d]")
_FLAG_KEYS = ("shared", "target", "opposes", "adds", "in_brackets", "or_more")
_KEYS = ("default", "range", "takes", "about", "counts", "before", "after", "alone", *_FLAG_KEYS)

# A number, a die size, 1 or 0 for a switch, or the source text of dice.
ParameterValue = int | str


class Parameter(NamedTuple):
    """One parameter of a check: its kind, default, range and binding rules."""

    name: str
    # "die" is a size, which a roll uses as `d(name)`. "dice" is any roll, and "pool" only plain dice.
    kind: Literal["number", "die", "dice", "pool", "flag"]
    # None if the parameter is required.
    default: ParameterValue | None
    low: int
    high: int
    about: str = ""
    keywords: KeywordPatterns = KeywordPatterns()
    # Whether it describes the task, so that one side of `vs` inherits it from the other.
    shared: bool = False
    # Whether it is the target number, as in `+5 vs 15`.
    target: bool = False
    # Whether it is the opponent's side of a contest, as in `3 vs 2`.
    opposes: bool = False
    # Whether further signed terms are added to it, as in `+5 +2`.
    adds: bool = False
    # Whether it takes a number in square brackets, as in `10 [5]`.
    in_brackets: bool = False
    # Whether it is the minimum face that counts, as in `3+`.
    or_more: bool = False
    # The size of the dice that it counts, so that `3d6` gives it the value 3.
    counted_die_size: int | None = None

    @property
    def is_switch(self) -> bool:
        """Whether its keyword alone enables it, as `adv` does, or sets it to 1, as `edge` does."""
        return self.kind == "flag" or bool(self.keywords.alone)

    @property
    def has_range(self) -> bool:
        """Whether its value must lie between `low` and `high`."""
        return self.kind in ("number", "die") or (
            self.kind == "dice" and (self.low, self.high) != _DEFAULT_RANGE
        )

    def parse_value(self, text: str) -> int:
        """Parse `text` as an integer or a die size within the parameter's range."""
        argument_type = (DieSize if self.kind == "die" else Integer)(self.low, self.high)
        return argument_type.parse(text.removesuffix("%"), self.name)

    @property
    def example_value(self) -> ParameterValue:
        """The default, or else a value within the parameter's range."""
        if self.kind == "pool" and not self.default:
            return "2d6"
        return min(max(3, self.low), self.high) if self.default is None else self.default

    @property
    def example(self) -> str:
        """An example argument, as `name=value`."""
        return f"{self.name}={self.format_value(self.example_value)}"

    def format_value(self, value: ParameterValue) -> str:
        """Return `value` as it is written in a line."""
        if self.kind == "flag":
            return "yes" if value else "no"
        if isinstance(value, str):
            return f'"{value}"' if " " in value else value
        if self.kind == "die":
            return f"d{value}"
        return f"{value}+" if self.or_more and value else str(value)


def decode_parameter(name: str, field: Field) -> Parameter:
    """Decode the parameter `name` from `field`, which is a default value or a mapping."""
    keys = {"default": field} if isinstance(field.data, str) else field.decode_keys(*_KEYS)
    shared, target, opposes, adds, in_brackets, or_more = (
        key in keys and keys[key].decode_as(Flag()) for key in _FLAG_KEYS
    )
    parameter = Parameter(
        name,
        "number",
        None,
        *_DEFAULT_RANGE,
        about=truncate_text(keys["about"].decode_text(), 100) if "about" in keys else "",
        keywords=decode_keyword_patterns(keys),
        shared=shared or target or opposes,
        target=target or opposes,
        opposes=opposes,
        or_more=or_more,
        adds=adds,
        in_brackets=in_brackets,
        counted_die_size=keys["counts"].decode_as(DieSize(*_DIE_SIZES)) if "counts" in keys else None,
    )
    parameter = _apply_kind_and_default(parameter, keys)
    for key in ("target", "adds", "in_brackets", "or_more", "counts"):
        if key in keys and parameter.kind != "number":
            raise keys[key].build_error("This is only for a parameter that is a number.")
    if "opposes" in keys and parameter.kind not in ("number", "pool"):
        raise keys["opposes"].build_error("This is only for a parameter that is a number or a pool.")
    can_be_one = parameter.kind in ("number", "dice") and parameter.default in (0, "0") and parameter.high > 0
    if "alone" in keys and not (parameter.kind == "flag" or can_be_one):
        raise keys["alone"].build_error("This is only for a parameter that is yes or no, or is usually 0.")
    return parameter


def _apply_kind_and_default(parameter: Parameter, keys: dict[str, Field]) -> Parameter:
    """Return `parameter` with the range and default of `keys`, and the kind that their syntax implies."""
    default = keys["default"].decode_text().lower() if "default" in keys else ""
    range_field = keys.get("range")
    if "takes" in keys:
        takes_pool = keys["takes"].decode_as(Choice("dice", "pool")) == "pool"
        if range_field and takes_pool:
            raise range_field.build_error("A pool has no range.")
        parameter = _apply_range(parameter, range_field)._replace(kind="pool" if takes_pool else "dice")
        return parameter._replace(default=keys["default"].decode_text() if default else None)
    if default in ("yes", "no", "true", "false", "on", "off") and not range_field:
        return parameter._replace(kind="flag", default=int(keys["default"].decode_as(Flag())), low=0, high=1)
    if _DICE.match(default) and not re.fullmatch(r"d[0-9]+", default) and not range_field:
        return parameter._replace(kind="dice", default=keys["default"].decode_text())
    if (default or (range_field.decode_text().lower() if range_field else "")).startswith("d"):
        parameter = parameter._replace(kind="die", low=_DIE_SIZES[0], high=_DIE_SIZES[1])
    parameter = _apply_range(parameter, range_field)
    if not default:
        return parameter
    with keys["default"].locate_errors():
        return parameter._replace(default=parameter.parse_value(default))


def _apply_range(parameter: Parameter, range_field: Field | None) -> Parameter:
    if range_field is None:
        return parameter
    with range_field.locate_errors():
        match = _RANGE.fullmatch(range_field.decode_text())
        bounds = [parameter.parse_value(bound) for bound in match.groups()] if match else []
    if not bounds or bounds[0] > bounds[1]:
        raise range_field.build_error("A range goes from low to high, as in `0..10`.")
    return parameter._replace(low=bounds[0], high=bounds[1])
