"""The `dice` command, which manages a server's or a user's saved dice, groups and other homebrew."""

from oddsmith.queries.command import Command, Example, Topic
from oddsmith.queries.commands.homebrew.parser import MINE
from oddsmith.queries.commands.homebrew.verbs import list_completion_words, parse_homebrew_query

COMMAND = Command(
    name="dice",
    topic=Topic.HOMEBREW,
    aliases=["homebrew"],
    summary="Name your own dice, and use them in every command",
    usage="[show|add|remove|edit|import|export|undo|history|forget] [NAME] [DEFINITION]",
    parse=parse_homebrew_query,
    options=[MINE],
    examples=[
        Example("dice add wild 2d8kh1", "names a roll"),
        Example("dice add loaded [1, 2, 3, 4, 5, 6, 6]", "lists a die's faces"),
        Example("dice add cursed weights: {1: 3, 2-19: 1, 20: 0.5}", "makes some faces likelier"),
        Example("dice add siege [blank, hit, hit + surge]", "puts symbols on a die"),
        Example("dice show cursed", "gives its odds, and where it comes from"),
        Example("dice remove wild", "removes one"),
        Example("dice undo", "takes back the latest change"),
        Example("dice", "lists them all"),
    ],
    details=[
        "`edit` opens the YAML in a form, and `edit NAME` opens one entry.",
        "`import` merges an attached file or a code block; `export` gives you the file, with the settings.",
        "`history` lists the latest changes; `forget` erases everything, after asking.",
        "Other kinds go by their word: `add group party Aria=8 Bram=1`, `add cancel hit block`.",
        "Changing a server's homebrew takes Manage Server or the GM role.",
    ],
    needs_text=False,
    takes_file=True,
    is_verbatim=True,
    writes_storage=True,
    list_completions=list_completion_words,
)
