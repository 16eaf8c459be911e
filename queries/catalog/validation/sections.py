"""The sections of a homebrew document. A new one needs a line here and a case in `validate_entry`."""

from typing import Literal, NamedTuple


class Section(NamedTuple):
    """The naming rules and the display properties of one section."""

    # The noun for one entry, in replies and in `dice add group party …`.
    noun: str
    # A "word" appears among dice, so it must not parse as notation. A "title" may be `5e` or `Cave Troll`.
    name_style: Literal["word", "title", "none"]
    # Whether it holds game rules. Its many bundled entries are listed only on request, and its noun may name
    # a die.
    is_rules: bool = False


SECTIONS = {
    "dice": Section("die", "word"),
    "cancels": Section("cancel", "none"),
    "decks": Section("deck", "word"),
    "checks": Section("check", "title"),
    "groups": Section("group", "word"),
    "characters": Section("character", "title"),
    "monsters": Section("monster", "title"),
    "classes": Section("class", "title", is_rules=True),
    "features": Section("feature", "title", is_rules=True),
    "spells": Section("spell", "title", is_rules=True),
    "weapons": Section("weapon", "title", is_rules=True),
    "traits": Section("trait", "title", is_rules=True),
    "conditions": Section("condition", "title", is_rules=True),
}
