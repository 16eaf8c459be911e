"""Slash commands, generated from the command declarations.

Their options are formatted as a command line, which is parsed like any other.
"""

import asyncio
import inspect
import re
from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import discord
from discord import app_commands

from oddsmith.cogs.discord_adapters import (
    build_download,
    build_interaction_requester,
    log_and_suppress_errors,
)
from oddsmith.cogs.dispatcher import Dispatcher
from oddsmith.cogs.responder import DEFER_AFTER_SECONDS, Responder
from oddsmith.cogs.workers import jobs
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.command import Command
from oddsmith.queries.parsing import argument_types
from oddsmith.queries.parsing.options import CHART, Option
from oddsmith.queries.parsing.tokenizer import mask_nested_text, normalize_text, split_words, unquote
from oddsmith.queries.responses.formatting import truncate_text

SlashCommand = app_commands.Command[Any, ..., None]
Completion = Callable[[str, Context], list[str]]

_MAX_OPTIONS = 25
_MAX_CHOICES = 25
_MAX_TEXT_LENGTH = 100
_MAX_INTEGER = 2**53 - 1


class _SlashOption(NamedTuple):
    name: str
    description: str
    annotation: object
    choices: Sequence[str] = ()
    # The job that autocompletes it.
    complete: Completion | None = None
    required: bool = False


def build_slash_command(
    command: Command,
    name: str,
    dispatcher: Dispatcher,
    create_responder: Callable[[discord.Interaction, bool], Responder],
) -> SlashCommand:
    """Build the slash command `name` for the declaration `command`."""
    # Keyed by generated identifiers, because an option name may be a keyword, such as `try`.
    parameters = {f"option_{index}": parameter for index, parameter in enumerate(_build_parameters(command))}

    async def handle_interaction(interaction: discord.Interaction, **values: Any) -> None:
        """Answer `interaction`, whose option values are `values`."""
        arguments = {parameters[key].name: value for key, value in values.items() if value is not None}
        responder = create_responder(interaction, arguments.get("private", False))
        responder.attachments = [arguments["file"]] if "file" in arguments else []
        download = build_download(responder.attachments, command.name)
        # If no option was filled in, Discord may have dropped the user's text.
        answer = jobs.answer if arguments or not command.usage else jobs.answer_bare_slash
        job = partial(answer, format_command_line(command, arguments))
        await responder.handle(partial(responder.answer, job, download))

    handle_interaction.__signature__ = _build_signature(parameters)  # type: ignore[attr-defined]
    app_commands.rename(**{key: parameter.name for key, parameter in parameters.items()})(handle_interaction)
    descriptions = {
        key: truncate_text(parameter.description, _MAX_TEXT_LENGTH) for key, parameter in parameters.items()
    }
    app_commands.describe(**descriptions)(handle_interaction)
    choices = {
        key: [app_commands.Choice(name=choice, value=choice) for choice in parameter.choices]
        for key, parameter in parameters.items()
        if parameter.choices
    }
    app_commands.choices(**choices)(handle_interaction)
    completers = {
        key: _build_completer(value.complete, dispatcher)
        for key, value in parameters.items()
        if value.complete
    }
    app_commands.autocomplete(**completers)(handle_interaction)
    return app_commands.Command(
        name=name, description=truncate_text(command.summary, _MAX_TEXT_LENGTH), callback=handle_interaction
    )


def format_command_line(command: Command, arguments: Mapping[str, Any]) -> str:
    """Format the slash command `arguments` as a command line for `command`.

    Options follow the text, so that they apply to both sides of a `vs`.
    """
    options = [
        f"{option.name}={_format_option_value(option, arguments[option.name])}"
        for option in _list_options(command)
        if option.name in arguments
    ]
    text = arguments.get("text", "")
    if not options or _can_take_yaml(command):
        return " ".join([command.name, *options, text]).strip()
    text = normalize_text(text)
    # A `# label` extends to the end of the line, so the options must precede it.
    label_index = mask_nested_text(text.replace("#", "\n")).find("\n")
    body, label = (text, "") if label_index < 0 else (text[:label_index], text[label_index:])
    return " ".join(filter(None, [command.name, body.strip(), *options, label]))


def _requires_text(command: Command) -> bool:
    """Return whether `text` is a required option, which receives what is entered after the command name.

    If every option is optional, Discord drops that input. So `text` is optional only if a file can replace
    it, or if `command` answers without it and its usage shows it in brackets.
    """
    usage_is_optional = not command.usage or command.usage.startswith("[")
    return (command.is_file_rare or not command.takes_file) and (command.needs_text or not usage_is_optional)


def _can_take_yaml(command: Command) -> bool:
    """Return whether the text of `command` may be YAML, which must be passed verbatim."""
    return command.is_verbatim and command.takes_file


def _list_options(command: Command) -> list[Option[object]]:
    """Return the options that fit beside `text`, `file` and `private`. Others can be given in the text."""
    options = [option for option in command.options if option.is_listed]
    if command.needs_text and not _can_take_yaml(command):
        options.append(CHART)
    return options[: _MAX_OPTIONS - (3 if command.takes_file else 2)]


def _build_parameters(command: Command) -> list[_SlashOption]:
    example = next(filter(None, (example.line.partition(" ")[2] for example in command.examples)), "")
    forms = (f"{command.usage}, such as {example}" if example else "", command.usage, "Leave this empty")
    description = next(form for form in forms if 0 < len(form) <= _MAX_TEXT_LENGTH)
    file = _SlashOption("file", "A file to read", discord.Attachment)
    return [
        _SlashOption(
            "text",
            description,
            str,
            complete=partial(jobs.list_completions, command.name),
            required=_requires_text(command),
        ),
        *(_build_option_parameter(command, option) for option in _list_options(command)),
        *([file] if command.takes_file else []),
        _SlashOption("private", "Show the answer only to you, with a button to share it", bool),
    ]


def _build_option_parameter(command: Command, option: Option[object]) -> _SlashOption:
    kind = option.value_type
    parameter = partial(_SlashOption, option.name, option.summary)
    range_type: Any = app_commands.Range
    if isinstance(kind, argument_types.Flag):
        return parameter(bool)
    if isinstance(kind, argument_types.Integer) and max(-kind.minimum, kind.maximum) <= _MAX_INTEGER:
        return parameter(range_type[int, kind.minimum, kind.maximum])
    if isinstance(kind, argument_types.Choice) and len(kind.choices) <= _MAX_CHOICES:
        return parameter(str, kind.choices)
    if isinstance(kind, argument_types.Text) and command.list_completions:
        return parameter(str, complete=partial(jobs.complete_option, command.name))
    # Other numbers are strings, because Discord's number type rejects `1/4` and `85%`.
    return parameter(str)


def _build_signature(parameters: Mapping[str, _SlashOption]) -> inspect.Signature:
    create_parameter = partial(inspect.Parameter, kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    options = (
        create_parameter(
            key, default=inspect.Parameter.empty if value.required else None, annotation=value.annotation
        )
        for key, value in parameters.items()
    )
    return inspect.Signature([create_parameter("interaction", annotation=discord.Interaction), *options])


def _format_option_value(option: Option[object], value: object) -> str:
    """Format `value` as a single token of a command line, quoting it if necessary."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = normalize_text(str(value)).strip(", ")
    if isinstance(option.value_type, argument_types.ListOf) and '"' in text:
        return ",".join(split_words(text))
    needs_quotes = re.search(
        r"[\s#,]" if isinstance(option.value_type, argument_types.Text) else r"[\s#]", text
    )
    return '"' + unquote(text).replace('"', "'") + '"' if needs_quotes or not text else text


def _build_completer(
    complete: Completion, dispatcher: Dispatcher
) -> Callable[[discord.Interaction, str], Coroutine[Any, Any, list[app_commands.Choice[str]]]]:
    # Every keystroke is a request. A user with one in progress gets their own text as the only choice.
    pending_users: set[int] = set()

    async def complete_in_worker(interaction: discord.Interaction, partial_text: str) -> list[str] | None:
        """Return the completions of `partial_text` from a worker, or None under load."""
        try:
            return await dispatcher.run_lookup(
                partial(complete, partial_text), build_interaction_requester(interaction)
            )
        finally:
            pending_users.discard(interaction.user.id)

    async def suggest_choices(
        interaction: discord.Interaction, partial_text: str
    ) -> list[app_commands.Choice[str]]:
        """Return the autocomplete choices for `partial_text`."""
        texts = [partial_text] if partial_text.strip() and len(partial_text) <= _MAX_TEXT_LENGTH else []
        if interaction.user.id not in pending_users and len(partial_text) <= _MAX_TEXT_LENGTH:
            pending_users.add(interaction.user.id)
            with log_and_suppress_errors():
                # Autocomplete cannot be deferred.
                done, _ = await asyncio.wait(
                    [dispatcher.spawn(complete_in_worker(interaction, partial_text))],
                    timeout=DEFER_AFTER_SECONDS,
                )
                texts = (done.pop().result() if done else None) or texts
        return [app_commands.Choice(name=text, value=text) for text in texts]

    return suggest_choices
