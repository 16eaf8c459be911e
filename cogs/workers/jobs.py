"""The jobs that workers run. They return rendered messages and images, never an Answer's `values`."""

import gc
import importlib
import pickle
import pkgutil
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial

lazy import psutil

from oddsmith.cogs.reply import (
    MAX_CUSTOM_ID_LENGTH,
    ButtonId,
    ButtonPurpose,
    ChartImage,
    Reply,
    build_notice,
    extract_command_name,
)
from oddsmith.cogs.workers import record_jobs
from oddsmith.cogs.workers.replies import build_answer_reply, build_refusal_reply, compute_fingerprint
from oddsmith.config.settings import Settings
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.command import Command
from oddsmith.queries.commands.autocomplete import complete_text
from oddsmith.queries.commands.lucky.quoted_rolls import build_lines_for_message
from oddsmith.queries.commands.registry import find_command, list_commands
from oddsmith.queries.responses.answer import File
from oddsmith.queries.responses.chart import Chart, Plot, Series
from oddsmith.queries.responses.errors import UnavailableError
from oddsmith.render.message import Message, append_note, render_wide_tables
lazy from oddsmith.render import picture

_MAX_CHOICES = 25
_TEXT_OPTION_HINT = "To add words, pick the `text` option first: Discord drops any that are typed outside it."
_PERSONAL_HOMEBREW_NOTICE = build_notice(
    "denied", "That holds the asker's own homebrew, so only they can open it."
)
_UNAVAILABLE_NOTICE = build_notice(
    "unavailable", "The homebrew behind this answer is out of reach. Try again soon."
)
_ANSWER_CHANGED_NOTICE = build_notice(
    "bad input", "The dice or settings behind this answer have changed. Ask again."
)


def warm_up_text(settings: Settings) -> None:
    """Load the modules, data and database connection that the first query would otherwise wait for."""
    record_jobs.try_job(partial(record_jobs.load_tree_digest, 0), settings)
    load_server_prefix(Context(Requester(server=0), settings))
    _import_submodules("oddsmith.queries")
    for command in list_commands():
        # Without settings, an example has no side effects. A failing one must not prevent start-up.
        with suppress(Exception):
            answer(command.examples[0].line, Context())
    gc.freeze()


def _import_submodules(package_name: str) -> None:
    """Import every module under `package_name`, so that no question waits for a `lazy import` of one."""
    package = importlib.import_module(package_name)
    for module in pkgutil.walk_packages(package.__path__, f"{package_name}."):
        importlib.import_module(module.name)


def warm_up_charts() -> None:
    """Render a sample chart to load matplotlib, and lower the priority of this process."""
    render_chart(
        pickle.dumps(Chart("", [Plot("Warm", "x", "y", [Series([1, 2], [0.4, 0.6], style="bars")])]))
    )
    gc.freeze()
    # Under CPU contention, text workers take priority over chart workers.
    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(min(process.nice() + 10, 19))


def answer(line: str, context: Context) -> Reply:
    """Return the rendered answer or refusal for `line`."""
    try:
        reply = build_answer_reply(ask(line, context), line, context)
    except Refusal as refusal:
        reply = build_refusal_reply(refusal, context)
    command = find_command(extract_command_name(line))
    return reply._replace(command=command.name if command else "")


def answer_quoted_roll(message: str, context: Context) -> Reply:
    """Return a reply that rates the roll in the text `message`."""
    try:
        line, other_suggestions = build_lines_for_message(message)
        result = ask(line, context)
    except Refusal as refusal:
        return build_refusal_reply(refusal, context)._replace(command="odds")
    result = replace(result, suggestions=(*result.suggestions, *other_suggestions))
    return build_answer_reply(result, line, context)._replace(command="odds")


def answer_bare_slash(line: str, context: Context) -> Reply:
    """Answer a slash command that has no options, and add a hint about the `text` option."""
    reply = answer(line, context)
    content = append_note(reply.message.content, _TEXT_OPTION_HINT) or reply.message.content
    return reply._replace(message=reply.message._replace(content=content))


def answer_button(button_id: ButtonId, context: Context) -> Reply:
    """Answer the line in `button_id`. `context` belongs to the user who pressed the button."""
    try:
        line = record_jobs.resolve_button_line(button_id, context)
    except Refusal as refusal:
        return build_refusal_reply(refusal, context)
    if button_id.purpose not in (ButtonPurpose.CHART, ButtonPurpose.TABLE):
        return answer(line, context)
    is_original_requester = context.requester.user == button_id.requester_id
    # Use the original requester's definitions, but not their permissions.
    original_context = (
        context
        if is_original_requester
        else context._replace(requester=Requester(context.requester.server, button_id.requester_id))
    )
    try:
        result = ask(line, original_context)
    except Refusal as refusal:
        # The refusal's message could reveal the original requester's dice to another user.
        return _UNAVAILABLE_NOTICE if isinstance(refusal, UnavailableError) else _ANSWER_CHANGED_NOTICE
    if compute_fingerprint(result) != button_id.fingerprint:
        return _ANSWER_CHANGED_NOTICE
    if result.personal and not is_original_requester:
        return _PERSONAL_HOMEBREW_NOTICE
    if button_id.purpose is ButtonPurpose.TABLE:
        return Reply("answered", render_wide_tables(result), command="table button")
    return Reply("answered", Message(""), chart=pickle.dumps(result.chart), command="chart button")


def render_chart(pickled_chart: bytes) -> ChartImage:
    """Return `pickled_chart` as a PNG file with its alt text."""
    chart = pickle.loads(pickled_chart)
    return ChartImage(File("chart.png", picture.render_png(chart)), picture.format_alt_text(chart))


def list_completions(command_name: str, partial_text: str, context: Context) -> list[str]:
    """Return what autocomplete offers for a command's text."""
    command = find_command(command_name)
    assert command is not None
    return _list_completions(command, partial_text, context)


def complete_option(command_name: str, partial_text: str, context: Context) -> list[str]:
    """Return the choices for `partial_text` in an option, from the vocabulary of `command_name` only."""
    command = find_command(command_name)
    assert command is not None
    return _list_completions(command._replace(options=(), examples=()), partial_text, context)


def _list_completions(command: Command, partial_text: str, context: Context) -> list[str]:
    try:
        return [
            text
            for text in complete_text(command, partial_text, context)
            if len(text) <= MAX_CUSTOM_ID_LENGTH
        ][:_MAX_CHOICES]
    except Refusal:
        return []


def load_server_prefix(context: Context) -> str | None:
    """Return the prefix of the server in `context`: "" if it has none, or None during an outage."""
    catalog = open_catalog(context)
    return catalog.get_setting("prefix") or (None if catalog.outage else "")
