"""The `settings` command, which shows and changes a server's prefix, GM role and default rules."""

import re
from typing import NamedTuple

from oddsmith.config.entries import Entry
from oddsmith.config.storage.versions import Version
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.games import find_game
from oddsmith.queries.catalog.game_settings import EDITIONS, TIE_RULES
from oddsmith.queries.catalog.layers import SETTINGS
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.catalog.validation.merging import Difference, apply_changes
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.homebrew.changes import build_undo_action
from oddsmith.queries.commands.homebrew.lookup import build_unknown_name_error
from oddsmith.queries.commands.homebrew.saved_homebrew import Proposal, SavedHomebrew
from oddsmith.queries.commands.homebrew.storage_errors import StorageQuery
from oddsmith.queries.parsing.argument_types import ArgumentType, Choice
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import Token, Tokens, unquote
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction

_DEFAULT = "default"
_RESET_SYNONYMS = dict.fromkeys(("none", "off", "reset"), _DEFAULT)


class _SettingText(ArgumentType[str]):
    """Text that matches a pattern whose last group is the value, or a word that resets the setting."""

    def __init__(self, description: str, pattern: str) -> None:
        self.description, self._pattern = description, pattern

    def can_start_with(self, token: Token) -> bool:
        """Return True, since any `token` can start a value."""
        return True

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index of the next space or comma after `start`, as a prefix may hold any punctuation."""
        ends = (index for index in range(start + 1, stop) if tokens[index].gap or tokens[index].text == ",")
        return next(ends, stop)

    def parse(self, text: str, name: str) -> str:
        """Return the value in `text` for the option `name`, or "default" for a reset word."""
        if text.lower() in (_DEFAULT, *_RESET_SYNONYMS):
            return _DEFAULT
        match = re.fullmatch(self._pattern, unquote(text))
        if match is None or not match[0].isprintable():
            raise self.build_error(text, name)
        return match[match.lastindex or 0]


_PREFIX = Option(
    "prefix",
    _SettingText("up to 5 characters with no spaces, such as `?` or `o!`", r"(?![/<@])[^\s\\\"]{1,5}"),
    "What commands start with, in place of !",
    "!",
)
_GM_ROLE = Option(
    "gm_role",
    _SettingText(
        "a role, picked from the list that typing @ opens, or its ID", r"<@&([0-9]{1,19})>|([0-9]{1,19})"
    ),
    "A role that may change homebrew and settings, as Manage Server may",
    "none",
)
_TIES = Option(
    "ties",
    Choice(*TIE_RULES, _DEFAULT, synonyms=_RESET_SYNONYMS),
    "Who wins a tied initiative: the higher bonus, a coin, or one side of `vs`",
    "bonus",
)
_RULES = Option(
    "rules",
    Choice(*EDITIONS, _DEFAULT, synonyms=_RESET_SYNONYMS),
    "The edition of 5e",
    "2024",
)
_GAME = Option(
    "game", _SettingText("the name of a check", ".+"), "The check that is meant when none is named", "none"
)
_OPTIONS = (_PREFIX, _GM_ROLE, _TIES, _RULES, _GAME)
_SERVER_ONLY = (_PREFIX, _GM_ROLE)
# In an export, the key for the ID of the server that the settings belong to.
_SERVER_KEY = "server"


class SettingsQuery(NamedTuple):
    """A request to show the settings of `homebrew`, or to change them to `new_values`."""

    homebrew: SavedHomebrew
    # Empty if the settings are only shown.
    new_values: dict[Option[str], str]

    def compute(self, budget: Budget) -> SettingsResult:
        """Save any new values within `budget`, and return the resulting settings."""
        homebrew = self.homebrew
        if not self.new_values:
            return SettingsResult(self, homebrew.load_version(), is_changed=False)
        catalog = homebrew.build_catalog(homebrew.load_writable_version())
        changes = [
            _build_setting_change(homebrew, catalog, option, value)
            for option, value in self.new_values.items()
        ]
        saved = homebrew.save_change(lambda base: Proposal(apply_changes(base.definitions, changes)), budget)
        return SettingsResult(self, saved.version, is_changed=bool(saved.differences))


class SettingsResult(NamedTuple):
    """The `version` that holds the settings after `query`, and whether the query changed it."""

    query: SettingsQuery
    version: Version
    is_changed: bool

    def present(self) -> Answer:
        """Return the table of settings, with an Undo button if any changed."""
        homebrew, new_values = self.query
        saved_values = {
            name: str(entry.data) for name, entry in self.version.definitions.get(SETTINGS, {}).items()
        }
        effective_values = {
            option.name: saved_values.get(option.name, option.default)
            for option in _list_available_options(homebrew)
        }
        if new_values:
            updates = [
                f"{option.name} is now {format_inline_code(effective_values[option.name])}"
                for option in new_values
            ]
            headline = f"For {homebrew.owner_label}, {join_with_conjunction(updates)}."
        else:
            headline = f"These are the settings for {homebrew.owner_label}."
        prefix = (
            effective_values["prefix"]
            if _PREFIX in new_values and homebrew.context.prefix
            else homebrew.context.prefix
        )
        prefix_notice = homebrew.context.delegated_commands
        return Answer(
            headline=headline,
            tables=[Table((), list(effective_values.items()), label_column_count=2)],
            notes=[prefix_notice] if prefix_notice and effective_values.get("prefix") == "!" else (),
            reading=f"`{prefix}settings ties=coin` changes one, and `ties=default` puts it back",
            values={name: None if value == "none" else value for name, value in effective_values.items()},
            actions=[build_undo_action(homebrew, self.version)] if self.is_changed else (),
            once=bool(new_values),
        )


def _parse_query(request: Request) -> StorageQuery:
    """Parse `request` into a settings query. Raise `Refusal` for a server setting outside a server."""
    request.refuse_unbound_tokens()
    new_values = {option: request[option] for option in _OPTIONS if option in request}
    homebrew = SavedHomebrew(request.context)
    if unavailable_names := [
        option.name for option in new_values if option not in _list_available_options(homebrew)
    ]:
        raise Refusal(
            f"{format_inline_code(unavailable_names[0])} is a server's setting, so set it in that server.",
            unavailable_names[0],
        )
    return StorageQuery(SettingsQuery(homebrew, new_values))


def export_settings(homebrew: SavedHomebrew, version: Version) -> dict[str, Entry]:
    """Return the `settings` section for an export of `version`, which belongs to `homebrew`."""
    settings = dict(version.definitions.get(SETTINGS, {}))
    if any(option.name in settings for option in _SERVER_ONLY):
        settings[_SERVER_KEY] = Entry(_SERVER_KEY, str(homebrew.owner.server_id), homebrew.owner.origin)
    return settings


def decode_settings(section: Field, homebrew: SavedHomebrew) -> tuple[list[Difference], list[str]]:
    """Decode an imported `section` into changes to `homebrew`, and the names of the settings left out.

    The prefix and the GM role are left out unless the section is from the same server.
    """
    fields = section.decode_keys(_SERVER_KEY, *(option.name for option in _OPTIONS))
    server = fields.get(_SERVER_KEY)
    if server is None and any(option.name in fields for option in _SERVER_ONLY):
        raise section.build_error(
            "Only an export restores `prefix` and `gm_role`. Set them with the `settings` command."
        )
    owner = homebrew.owner
    is_same_server = owner.is_server and server is not None and server.decode_text() == str(owner.server_id)
    changes, skipped = [], []
    for option in (option for option in _OPTIONS if option.name in fields):
        value = fields[option.name].decode_as(option.value_type)
        if option in _SERVER_ONLY and not is_same_server:
            skipped.append(option.name)
        else:
            entry = None if value == _DEFAULT else Entry(option.name, value, owner.origin)
            changes.append(Difference(SETTINGS, option.name, None, entry))
    return changes, skipped


def _list_available_options(homebrew: SavedHomebrew) -> list[Option[str]]:
    return [option for option in _OPTIONS if homebrew.owner.is_server or option not in _SERVER_ONLY]


def _build_setting_change(
    homebrew: SavedHomebrew, catalog: Catalog, option: Option[str], value: str
) -> Difference:
    if value == _DEFAULT:
        return Difference(SETTINGS, option.name, None, None)
    if option is _GAME:
        if (check := find_game(value, catalog)) is None:
            raise build_unknown_name_error(catalog, "checks", value)
        value = check.name
    return Difference(SETTINGS, option.name, None, Entry(option.name, value, homebrew.owner.origin))


COMMAND = Command(
    name="settings",
    topic=Topic.HOMEBREW,
    summary="This server's prefix, GM role and default rules",
    usage="[NAME=VALUE…]",
    parse=_parse_query,
    options=_OPTIONS,
    examples=[
        Example("settings ties=coin rules=2014", "changes two"),
        Example("settings", "shows them"),
        Example("settings ties=default rules=default", "puts them back"),
    ],
    details=[
        "Changing them takes Manage Server or the GM role. In a DM, the rules that you set are your own."
    ],
    needs_text=False,
    writes_storage=True,
    list_completions=lambda catalog: catalog.list_names("checks"),
)
