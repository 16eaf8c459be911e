"""Oddsmith as an extension of a host bot."""

import sys

import discord
import psutil
import pytest
import pytest_asyncio
from discord.ext import commands

from tests.cogs.loopback import payloads
from tests.cogs.simulated import get_file_names, run_simulation

pytestmark = pytest.mark.asyncio(loop_scope="module")


class Host(commands.Bot):
    """A bot with its own `help`, `roll` and `/roll`, which allows mentions by default and blocks one user."""

    def __init__(self):
        intents = discord.Intents.default()
        intents.message_content = True
        super().__init__("$", intents=intents, allowed_mentions=discord.AllowedMentions.all())
        self.failures = []
        self.add_check(lambda context: context.author.name != "barred")

        @self.command()
        async def roll(context):
            await context.send("The host rolls.", allowed_mentions=discord.AllowedMentions.none())

        @self.tree.command(name="roll")
        async def handle_slash_roll(interaction: discord.Interaction):
            await interaction.response.defer()

    async def setup_hook(self):
        self.children_before = set(psutil.Process().children())
        await self.load_extension("oddsmith.cogs")
        await self.tree.sync()

    async def on_command_error(self, context, error):
        self.failures.append(type(error))

    async def on_message_edit(self, before, after):
        await self.process_commands(after)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def env(folder):
    # Loading and unloading an extension replace its modules, which other tests have imported.
    modules = {name: module for name, module in sys.modules.items() if name.startswith("oddsmith.cogs")}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("ODDSMITH_DATABASE_URL", raising=False)
        for name, value in {"DATA_DIR": folder, "CONFIG_DIR": folder, "WORKERS": 1}.items():
            patch.setenv(f"ODDSMITH_{name}", str(value))
        async with run_simulation(Host()) as env:
            yield env
    sys.modules.update(modules)


@pytest.fixture(autouse=True)
def host(env):
    """Failures that a test expects are the host's own, so SimCord is not to report them."""
    env.bot.failures.clear()
    yield env.bot
    env.errors_since(0)
    env._errors.clear()


async def test_a_long_paste_with_the_hosts_prefix_is_answered(server):
    assert (
        "averages 7" in (await server.send_message("", attachments=[("message.txt", b"$odds 2d6")])).content
    )


async def test_it_answers_to_the_hosts_prefix(server, host):
    reply = await server.send_message("$init 8:rolltwice 1 0 2 3 4")
    assert "70.5%" in reply.content
    assert get_file_names(reply) == ["chart.png"]
    assert await server.send_message("!init 1 2") is None


async def test_the_host_keeps_its_names_and_ours_are_offered_under_another(server, host):
    assert (await server.send_message("$roll")).content == "The host rolls."
    assert "`d1`" in (await server.send_message("$oddsmith roll d1")).content
    helped = await server.send_message("$oddsmith")
    assert "`$oddsmith help init`" in helped.content
    assert get_file_names(helped) == []
    await server.send_slash_command("oddsmith-roll", text="d1")
    assert "`d1`" in server.list_replies()[-1].content


async def test_our_refusals_never_reach_the_hosts_error_handler(server, host):
    assert "Example:" in (await server.send_message('$odds "2d6 +')).content
    assert host.failures == []


async def test_an_unknown_word_is_the_hosts_business(server, host):
    assert await server.send_message("$inti 1 2") is None
    assert host.failures == [commands.CommandNotFound]


async def test_the_hosts_checks_hold(server, host):
    assert (
        await server.send_message("$odds 2d6", server.guild.add_member(server.env.create_user("barred")))
        is None
    )
    assert host.failures == [commands.CheckFailure]


async def test_an_edit_is_answered_once_though_the_host_also_handles_edits(server):
    await server.send_message("$odds 2d6")
    await server.player.edit(server.question, "$odds 3d6")
    (reply,) = server.list_replies()
    assert "3d6" in reply.content
    assert sum(r.method == "PATCH" and str(reply.id) in r.path for r in server.env.http_requests) == 1


async def test_a_servers_own_prefix_works_beside_the_hosts(server):
    await server.send_message("$settings prefix=?", server.gm)
    assert "`d1`" in (await server.send_message("?roll d1")).content
    assert "2d6" in (await server.send_message("$odds 2d6")).content
    assert (
        await server.send_message("?odds 2d6", server.guild.add_member(server.env.create_user("barred")))
        is None
    )


async def test_unloading_leaves_the_host_as_it_was_and_it_loads_again(server, host):
    assert len(set(psutil.Process().children()) - host.children_before) == 2
    await host.unload_extension("oddsmith.cogs")
    assert set(psutil.Process().children()) <= host.children_before
    assert set(host.all_commands) == {"help", "roll"}
    assert [command.name for command in host.tree.get_commands()] == ["roll"]
    assert not host.extra_events.get("on_message")
    await host.load_extension("oddsmith.cogs")
    assert "2d6" in (await server.send_message("$odds 2d6")).content


async def test_a_host_whose_prefix_is_avraes_leaves_it_its_lines(server, host, monkeypatch):
    monkeypatch.setattr(host, "command_prefix", "!")
    # SimCord's roles have no tags.
    role = host.get_guild(server.guild.id).default_role
    role.tags = discord.RoleTags({"bot_id": payloads.AVRAE_ID})
    for line in ("!init next", "!r d20", "!init 1 2 die=x"):
        assert await server.send_message(line) is None
    for line in ("!init 1 2", "!oddsmith roll d1"):
        assert (await server.send_message(line)).content.startswith("**")
    assert "Example" in (await server.send_message("!initiative 1 2 die=x")).content
