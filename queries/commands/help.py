"""The `help` command: an overview page, a page for each topic, and a page for each command."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.name_index import NameScope
from oddsmith.queries.command import (
    Command,
    Example,
    Request,
    Topic,
    build_unknown_command_error,
    list_command_names,
)
from oddsmith.queries.parsing.argument_types import Flag
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens
from oddsmith.queries.responses.answer import Action, Answer, Suggestion
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_footer
from oddsmith.queries.responses.result import PrecomputedResult

INTRODUCTORY_EXAMPLES = (
    Example("odds d20+5 dc 15 with advantage", "Will I make this roll?"),
    Example("roll d20+5", "How lucky is my roll?"),
    Example("compare 2d6 vs d12", "Which dice are better?"),
    Example("attack +5 1d8+3 vs ogre", "How soon do I bring it down?"),
    Example("init Aria +3, Bram +1, 4 goblins", "Who goes first?"),
    Example("encounter 4 level 5 vs 2 trolls", "Will the party survive?"),
    Example("encounter 4 level 3 hard undead", "Build me a fight."),
    Example("check blades 3", "What are my odds in another game?"),
    Example("drop 1/128 in 300 kills", "Will that rare item drop?"),
)
# Keyed by the argument that selects each topic, which must not be a command's name or alias.
_TOPICS = dict(zip(("rolls", "turns", "combat", "luck", "server"), Topic, strict=True))
_TOPIC_EXAMPLES_PER_COMMAND = 2


class CommandRegistry(NamedTuple):
    """The registry's interface for `help`. It is injected, since the registry also contains `help`."""

    names: Sequence[str]
    list_commands: Callable[[], Sequence[Command]]
    find_command: Callable[[str], Command | None]


def _parse_query(registry: CommandRegistry, request: Request) -> PrecomputedResult:
    if not (words := request.words):
        return PrecomputedResult(_build_overview_page(registry.names, request.context))
    if len(words) > 1:
        raise request.build_unexpected_word_error(words[1])
    return _resolve_page(registry, words[0].lstrip("!/").lower(), request)


def _resolve_page(registry: CommandRegistry, name: str, request: Request) -> PrecomputedResult:
    prefix = request.context.prefix
    if name in _TOPICS:
        return PrecomputedResult(_build_topic_page(_TOPICS[name], registry.list_commands(), prefix))
    if command := registry.find_command(name):
        return PrecomputedResult(_build_command_page(command, prefix))
    all_commands = registry.list_commands()
    raise _suggest_pages(name, all_commands, request.catalog) or build_unknown_command_error(
        name, all_commands, prefix, "help {}".format
    )


def _suggest_pages(word: str, commands: Sequence[Command], catalog: Catalog) -> Refusal | None:
    """Return a refusal that suggests the pages that mention `word` most often, or None if none does."""
    whole_word = re.compile(rf"\b{re.escape(word)}\b", re.IGNORECASE)
    mention_counts = {
        command.name: len(whole_word.findall(" ".join(_build_command_page(command, "").notes)))
        for command in commands
    }
    accepting_commands = [
        command.name
        for command in commands
        if command.list_completions and word in command.list_completions(catalog)
    ]
    names = dict.fromkeys(
        [
            *accepting_commands[:1],
            *sorted(filter(mention_counts.get, mention_counts), key=lambda name: -mention_counts[name]),
        ]
    )
    if not names:
        return None
    summaries = {command.name: command.summary for command in commands}
    refusal = Refusal(f"There is no command {format_inline_code(word)}, but these pages may help.")
    return refusal.add_edits(*(Suggestion(f"help {name}", summaries[name]) for name in names))


def _build_overview_page(names: Sequence[str], context: Context) -> Answer:
    prefix = context.prefix
    notes = [
        line
        for example in INTRODUCTORY_EXAMPLES
        for line in (example.description, f"`{prefix}{example.line}`")
    ]
    notes += ["", "More: " + ", ".join(f"`{prefix}help {name}`" for name in _TOPICS)]
    if context.delegated_commands and prefix == "!":
        notes += ["", context.delegated_commands]
    return Answer(
        headline="Ask me a tabletop odds question, and I work it out exactly.",
        notes=notes,
        reading=join_footer(
            "type it as you would say it",
            "any number can be a range, such as `10..20`",
            f"`{prefix}help init` explains one command",
        ),
        values={"commands": list(names)},
        actions=[Action(name.title(), f"help {name}") for name in _TOPICS],
    )


def _build_topic_page(topic: Topic, commands: Sequence[Command], prefix: str) -> Answer:
    commands = [command for command in commands if command.topic is topic]
    notes = []
    for command in commands:
        examples = (f"`{prefix}{example.line}`" for example in command.examples[:_TOPIC_EXAMPLES_PER_COMMAND])
        notes += ["", f"{command.summary}:", *examples]
    return Answer(
        headline=f"{topic}.",
        notes=notes[1:],
        reading=join_footer(
            f"`{prefix}help {commands[0].name}` explains one command",
            "add `chart` to a question for its picture",
        ),
        values={"commands": [command.name for command in commands]},
        actions=[Action(command.name, f"help {command.name}") for command in commands],
    )


def _build_command_page(command: Command, prefix: str) -> Answer:
    examples = [f"`{prefix}{example.line}` {example.description}" for example in command.examples]
    options = [
        f"{_format_option_name(option)} {option.summary}" for option in command.options if option.is_listed
    ]
    if unlisted := [option for option in command.options if not option.is_listed]:
        options.append(f"Also {', '.join(map(_format_option_name, unlisted))}")
    # A command has only its own name among Discord's slash commands.
    aliases = () if prefix == "/" else command.aliases
    return Answer(
        headline=f"{command.summary}.",
        notes=[*examples, *_format_paragraph(command.details), *_format_paragraph(options)],
        reading=join_footer(
            f"`{prefix}{command.name} {command.usage}".rstrip() + "`",
            f"also {', '.join(f'`{prefix}{alias}`' for alias in aliases)}" if aliases else "",
        ),
        values={"command": command.name, "examples": [example.line for example in command.examples]},
    )


def _format_paragraph(lines: Sequence[str]) -> list[str]:
    return ["", *lines] if lines else []


def _format_option_name(option: Option[object]) -> str:
    if isinstance(option.value_type, Flag):
        return f"`{option.name}`"
    return f"`{option.name}={'|'.join(option.value_type.choices)}`"


def _mark_commands(names: Sequence[str], tokens: Tokens, _: Catalog) -> Tokens:
    """Mark the `tokens` in `names` as names, so that `odds` is not dropped as a stop word."""
    return [token._replace(kind=TokenKind.NAME) if token.text.lower() in names else token for token in tokens]


def build_help_command(registry: CommandRegistry) -> Command:
    """Return the `help` command for the commands in `registry`."""
    command = Command(
        name="help",
        topic=Topic.HOMEBREW,
        summary="What you can ask, by example",
        usage="[COMMAND | TOPIC]",
        parse=partial(_parse_query, registry),
        examples=[
            Example("help init", "explains one command"),
            Example("help combat", "lists a topic's commands"),
        ],
        needs_text=False,
        names=NameScope(rewrite_tokens=partial(_mark_commands, registry.names)),
        list_completions=lambda _: [*list_command_names(registry.list_commands()), *_TOPICS],
    )
    # An exact page name needs no tokenizing or normalization.
    page_variant = command._replace(
        is_verbatim=True, parse=lambda request: _resolve_page(registry, request.raw_text, request)
    )
    page_variants = dict.fromkeys((*registry.names, *_TOPICS), page_variant)
    return command._replace(select_variant=lambda text, _: page_variants.get(text))
