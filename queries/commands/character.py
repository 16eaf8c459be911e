"""The `character` command: show a class or a saved character, or save one."""

from functools import partial

from oddsmith.queries.catalog.creatures.creature_index import CHARACTERS, list_creature_names
from oddsmith.queries.catalog.name_index import CREATURE_NAMES
from oddsmith.queries.command import Command, Example, Topic
from oddsmith.queries.commands.monster.command import parse_creature_query, select_editing_variant
from oddsmith.queries.commands.shared.magic_items import ITEMS

COMMAND: Command = Command(
    name="character",
    topic=Topic.ENCOUNTERS,
    summary="Show a class at any level, or save a character of your party",
    usage="[add|set|remove] NAME [CLASS LEVEL] [KEY=VALUE…]",
    parse=partial(parse_creature_query, preferred_section=CHARACTERS),
    options=[ITEMS],
    select_variant=lambda text, library: select_editing_variant(COMMAND, CHARACTERS, text, library),
    examples=[
        Example("character wizard 5", "any of the 12 SRD classes, at levels 1 to 20"),
        Example("character add Thorin fighter 5 ac=18 hp=49", "saves one; your numbers replace the class's"),
        Example("character set Thorin level=6 hp=58", "changes those, and keeps the rest"),
    ],
    details=[
        "Keys include `ac`, `hp`, `initiative`, `items` (a magic bonus of 1 to 3) and `attacks`.",
        "`set Thorin hp=` goes back to the class's number. `dice undo` takes back any change.",
        "`group add party Thorin, wizard 5` makes a party, for `encounter party hard`.",
        "Saving for a server takes Manage Server or the GM role. Add `mine` to keep one for yourself.",
    ],
    names=CREATURE_NAMES,
    list_completions=list_creature_names,
)
