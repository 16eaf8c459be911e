"""The `group` command: `dice` restricted to the `groups` section, which holds saved line-ups."""

from functools import partial

from oddsmith.queries.command import Command, Example, Topic
from oddsmith.queries.commands.homebrew.parser import MINE
from oddsmith.queries.commands.homebrew.verbs import list_completion_words, parse_homebrew_query

COMMAND = Command(
    name="group",
    topic=Topic.HOMEBREW,
    aliases=["groups"],
    summary="Save a line-up, such as your party, under one name",
    usage="[show|add|remove|edit] [NAME] [CREATURE…]",
    parse=partial(parse_homebrew_query, section="groups"),
    options=[MINE],
    examples=[
        Example(
            "group add party Thorin=fighter 3, cleric 3, rogue 3, wizard 3", "then ask `encounter party hard`"
        ),
        Example("group add scouts Aria=8:rolltwice Bram=1 Cato=0", "then ask `init scouts vs 4x2`"),
        Example("group show party", "shows who is in it"),
        Example("group", "lists them all"),
    ],
    details=[
        "A line-up holds classes, monsters, saved characters, or bonuses as for `init`.",
        "`dice undo` and `dice history` cover groups too.",
    ],
    needs_text=False,
    takes_file=True,
    is_verbatim=True,
    writes_storage=True,
    list_completions=partial(list_completion_words, sections=["groups"]),
)
