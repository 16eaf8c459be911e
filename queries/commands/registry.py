"""The registry of commands by name. Each command is imported on first use."""

from collections.abc import Callable, Mapping
from functools import cache

from oddsmith.queries.command import Command
from oddsmith.queries.commands.help import CommandRegistry, build_help_command
lazy from oddsmith.queries.commands.about import COMMAND as ABOUT
lazy from oddsmith.queries.commands.attack.command import COMMAND as ATTACK
lazy from oddsmith.queries.commands.character import COMMAND as CHARACTER
lazy from oddsmith.queries.commands.check.command import COMMAND as CHECK
lazy from oddsmith.queries.commands.compare import COMMAND as COMPARE
lazy from oddsmith.queries.commands.cr.command import COMMAND as CR
lazy from oddsmith.queries.commands.dice import COMMAND as DICE
lazy from oddsmith.queries.commands.dmg import COMMAND as DMG
lazy from oddsmith.queries.commands.drop import COMMAND as DROP
lazy from oddsmith.queries.commands.duel import COMMAND as DUEL
lazy from oddsmith.queries.commands.encounter.command import COMMAND as ENCOUNTER
lazy from oddsmith.queries.commands.fair.command import COMMAND as FAIR
lazy from oddsmith.queries.commands.group import COMMAND as GROUP
lazy from oddsmith.queries.commands.init import COMMAND as INIT
lazy from oddsmith.queries.commands.lucky.command import COMMAND as LUCKY
lazy from oddsmith.queries.commands.monster.command import COMMAND as MONSTER
lazy from oddsmith.queries.commands.odds.command import COMMAND as ODDS
lazy from oddsmith.queries.commands.rapid import COMMAND as RAPID
lazy from oddsmith.queries.commands.roll.command import COMMAND as ROLL
lazy from oddsmith.queries.commands.save.command import COMMAND as SAVE
lazy from oddsmith.queries.commands.scum import COMMAND as SCUM
lazy from oddsmith.queries.commands.settings import COMMAND as SETTINGS
lazy from oddsmith.queries.commands.shot.command import COMMAND as SHOT
lazy from oddsmith.queries.commands.streak import COMMAND as STREAK
lazy from oddsmith.queries.commands.validate import COMMAND as VALIDATE

_LOADERS: Mapping[str, Callable[[], Command]] = {
    "about": lambda: ABOUT,
    "attack": lambda: ATTACK,
    "character": lambda: CHARACTER,
    "check": lambda: CHECK,
    "compare": lambda: COMPARE,
    "cr": lambda: CR,
    "dice": lambda: DICE,
    "dmg": lambda: DMG,
    "drop": lambda: DROP,
    "duel": lambda: DUEL,
    "encounter": lambda: ENCOUNTER,
    "fair": lambda: FAIR,
    "group": lambda: GROUP,
    "help": cache(lambda: build_help_command(CommandRegistry(tuple(_LOADERS), list_commands, find_command))),
    "init": lambda: INIT,
    "lucky": lambda: LUCKY,
    "monster": lambda: MONSTER,
    "odds": lambda: ODDS,
    "rapid": lambda: RAPID,
    "roll": lambda: ROLL,
    "save": lambda: SAVE,
    "scum": lambda: SCUM,
    "settings": lambda: SETTINGS,
    "shot": lambda: SHOT,
    "streak": lambda: STREAK,
    "validate": lambda: VALIDATE,
}


def list_commands() -> list[Command]:
    """Return every command, in alphabetical order."""
    return [load_command() for load_command in _LOADERS.values()]


def find_command(name: str) -> Command | None:
    """Return the command whose name or alias is `name`, ignoring case, or None."""
    name = name.lower()
    if name in _LOADERS:
        return _LOADERS[name]()
    return next((command for command in list_commands() if name in command.aliases), None)
