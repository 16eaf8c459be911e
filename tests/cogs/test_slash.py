"""Asking by slash command."""

import re

import discord
import pytest

from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.commands.registry import list_commands
from oddsmith.render.message import render_answer
from tests.cogs.simulated import INIT, get_file_names, render_reply_text

pytestmark = pytest.mark.asyncio(loop_scope="module")


def list_slash_commands(env):
    return env.bot.tree.get_commands(type=discord.AppCommandType.chat_input)


async def test_every_command_is_a_slash_command_within_discords_limits(env):
    synced = {command.name: command.to_dict(env.bot.tree) for command in list_slash_commands(env)}
    assert set(synced) == {command.name for command in list_commands()}
    for command in list_commands():
        options = synced[command.name]["options"]
        names = [option["name"] for option in options]
        assert (names[0], names[-1], "file" in names) == ("text", "private", command.takes_file)
        assert {option.name for option in command.options if option.is_listed} <= set(names)
        assert len(set(names)) == len(names) <= 25
        assert all(0 < len(option["description"]) <= 100 for option in options)
    die = next(option for option in synced["init"]["options"] if option["name"] == "die")
    assert die["type"] == discord.AppCommandOptionType.integer.value
    assert die["max_value"] > die["min_value"]


async def test_slash_options_mean_what_they_do_in_a_line(server):
    result = await server.send_slash_command(
        "init", text="8 2x1", ties="coin", group=True, die=12, **{"try": "10, 8:adv"}
    )
    assert result.response.content == render_reply_text("init 8 2x1 ties=coin group die=12 try=10,8:adv")
    assert not result.ephemeral
    assert get_file_names((await server.send_slash_command("dmg", text="33")).response) == ["chart.png"]


async def test_a_slash_command_is_refused_in_private(server):
    result = await server.send_slash_command("odds", text="2d6 +")
    assert result.ephemeral
    assert "Example: `/odds" in result.response.content
    assert server.list_replies() == []


async def test_a_monsters_name_autocompletes_in_its_own_option(server):
    choices = await server.player.autocomplete(server.channel, "attack", "target", "dire w")
    assert [choice["value"].lower() for choice in choices][:2] == ["dire w", "dire wolf"]


async def test_autocomplete_leads_with_what_was_typed(server):
    async def get_choices(name, source_text):
        return [
            choice["value"]
            for choice in await server.player.autocomplete(server.channel, name, "text", source_text)
        ]

    assert (await get_choices("init", "8:rollt"))[:2] == ["8:rollt", "8:rolltwice"]
    assert INIT.partition(" ")[2] in await get_choices("init", "")
    assert await get_choices("init", "1 " * 60) == []


async def test_text_is_required_wherever_discord_would_drop_the_question(env):
    required = {command.name for command in list_slash_commands(env) if command.parameters[0].required}
    assert {"init", "dmg", "cr", "odds", "roll", "check", "attack"} <= required
    assert not {"fair", "validate", "help", "settings", "dice", "rapid", "about"} & required


async def test_a_bare_slash_command_says_where_its_words_go(server):
    assert "pick the `text` option" in (await server.send_slash_command("fair")).response.content
    assert (
        "pick the `text` option" not in (await server.send_slash_command("rapid", text="70")).response.content
    )
    assert "pick the `text` option" not in (await server.send_slash_command("about")).response.content


async def test_slash_help_names_only_slash_commands(env):
    names = {command.name for command in list_slash_commands(env)}
    for topic in ("", *names):
        text = render_answer(ask(f"help {topic}", Context(prefix="/"))).content
        assert set() < set(re.findall(r"`/(\w+)", text)) <= names
    assert "`!r`" in render_reply_text("help roll")
