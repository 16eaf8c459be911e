"""The real process on a loopback Discord, with injected faults."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager

import discord as discord_py
import psutil
import pytest
import pytest_asyncio

from oddsmith.cogs.rate_limits import MAX_IN_PROGRESS
from tests.cogs.loopback import Discord, launch_bot, payloads
from tests.cogs.loopback.asked import wait_until
from tests.cogs.loopback.process import suspend_processes

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(folder):
    async with Discord() as discord, launch_bot(discord, folder, ODDSMITH_DEADLINE_SECONDS=60) as bot:
        yield discord, bot
    assert discord.violations == []
    assert len(discord.gateway.identified) == 1
    assert "Traceback" not in bot.log
    assert "Bug " not in bot.log
    for secret in (payloads.TOKEN, "interaction-token", "rolltwice", "2d6", "lucky"):
        assert secret not in bot.log


@pytest_asyncio.fixture(loop_scope="module")
async def bot(world):
    """Provide a bot process with all its workers started."""
    _, bot = world
    await wait_until(lambda: bot.log.count("Starting another") == bot.log.count("has been replaced"))
    return bot


@pytest.fixture
def discord(world, bot):
    return world[0]


async def get_reply_text(discord, text, **message_options):
    return (await (await discord.send_message(text, **message_options)).wait_for_text()).content


async def join_server(discord, **permissions):
    allowed = discord_py.Permissions(payloads.INVITE_PERMISSIONS)
    allowed.update(**permissions)
    return await discord.join(allowed.value)


async def test_it_logs_in_and_answers_with_text_and_pictures(discord, bot):
    assert f"client_id={payloads.APPLICATION_ID}&scope=bot+applications.commands" in bot.log
    assert "permissions=274878024704" in bot.log
    assert {tuple(command["integration_types"]) for command in discord.syncs[0]} == {(0,)}
    for line, expected in (("!init 8:rolltwice 1 0 2 3 4", "70.5%"), ("!dmg target=33", "33 (6d10)")):
        asked = await discord.send_message(line)
        assert expected in (await asked.wait_for_text()).content
        assert (await asked.wait_for_picture()).startswith(b"\x89PNG")


async def test_a_worker_killed_at_work_costs_that_question_alone(discord, bot):
    with suspend_processes(bot.list_text_workers()) as workers:
        asked = await discord.send_slash_command("odds", text="2d6")
        await wait_until(lambda: asked.response_type)
        for worker in workers:
            worker.kill()
    assert "Something broke on my side" in (await asked.wait_for_text()).content
    # The other workers died while idle, which must not affect any reply.
    replies = await asyncio.gather(*(get_reply_text(discord, "!odds 2d6") for _ in range(4)))
    assert all("2d6" in reply for reply in replies)


async def test_a_dropped_gateway_is_resumed_and_nothing_is_lost(discord):
    await discord.gateway.drop_connections()
    assert "2d6" in await get_reply_text(discord, "!odds 2d6")
    assert discord.gateway.resumes == 1


async def test_rate_limits_and_server_errors_delay_a_reply_but_never_lose_it(discord):
    asked = []
    for server, status in zip(discord.servers, (429, 502, 503), strict=False):
        discord.fail(server, status)
        asked.append(await discord.send_message("!roll 2d6", server=server))
    for query in asked:
        assert "2d6" in (await query.wait_for_text()).content
        assert len(query.replies) == 1


@pytest.mark.parametrize("after_handling", [False, True])
async def test_a_dropped_connection_is_retried_and_posts_one_reply(discord, bot, after_handling):
    discord.disconnect_once("/messages", after_handling=after_handling)
    asked = await discord.send_message("!init 1 2 3")
    # The picture is added only after the send has succeeded.
    assert await asked.wait_for_picture()
    assert len(asked.replies) == 1


async def test_a_dropped_interaction_response_is_retried(discord):
    discord.disconnect_once("/callback", after_handling=False)
    assert "2d6" in (await (await discord.send_slash_command("roll", text="2d6")).wait_for_text()).content


async def test_a_deferral_whose_response_is_dropped_still_gets_its_answer(discord, bot):
    discord.disconnect_once("/callback", after_handling=True)
    with suspend_processes(bot.list_text_workers()):
        asked = await discord.send_slash_command("roll", text="2d6")
        await wait_until(lambda: asked.response_type)
    assert "2d6" in (await asked.wait_for_text()).content


async def test_without_attach_files_the_picture_is_left_to_its_button(discord):
    server = await join_server(discord, attach_files=False, read_message_history=False)
    asked = await discord.send_message("!init 1 2 3", server=server)
    reply = await asked.wait_for_text()
    assert "message_reference" not in reply.payload
    assert await asked.wait_for_picture(press=True)
    await get_reply_text(discord, "!dice add lucky [7]", server=server)
    exported = await (await discord.send_message("!dice export", server=server)).wait_for_text()
    assert "I may not attach files here" in exported.content
    assert exported.files == {}


async def test_a_permission_that_only_discord_knows_to_be_missing(discord):
    discord.fail(discord.servers[0], 403)
    assert "2d6" in await get_reply_text(discord, "!odds 2d6", server=discord.servers[0])


async def test_where_it_may_not_speak_it_changes_nothing(discord, bot):
    server = await join_server(discord, send_messages=False)
    await discord.send_message("!dice add lucky [7]", server=server)
    await wait_until(lambda: f"No permission to send in channel {server + 1}" in bot.log)
    listing = await (await discord.send_slash_command("dice", server=server)).wait_for_text()
    assert "no homebrew" in listing.content


async def test_deleted_messages(discord, bot):
    with suspend_processes(bot.list_picture_workers()):
        with suspend_processes(bot.list_text_workers()):
            asked = await discord.send_message("!init 1 2 3")
            discord.delete(asked.payload)
        discord.delete((await asked.wait_for_text()).payload)
    assert await (await discord.send_message("!init 1 2 3", user=asked.user)).wait_for_picture()
    assert asked.picture_s is None


async def test_text_never_waits_for_pictures_which_fall_back_to_their_button(discord, bot):
    with suspend_processes(bot.list_picture_workers()):
        asked = [await discord.send_message(f"!init {bonus} 2") for bonus in range(12)]
        assert ["Chart" in (await query.wait_for_text()).buttons for query in asked] == [True] * 12
        # This reply means that the bot has handled all earlier messages.
        await get_reply_text(discord, "!help")
    await wait_until(lambda: sum(query.picture_s is not None for query in asked) >= 8)
    left = [query for query in asked if query.picture_s is None]
    assert await left[-1].wait_for_picture(press=True)
    await wait_until(lambda: sum(query.picture_s is not None for query in asked) >= 9)
    assert 0 < sum("Chart" in query.replies[0].buttons for query in asked) <= 3


async def test_past_the_bound_people_are_told_busy_and_the_rest_are_answered(discord, bot):
    for server in discord.servers[:10]:
        await get_reply_text(discord, "!help", server=server)
    with suspend_processes(bot.list_text_workers()):
        asked = [
            await discord.send_message("!odds 2d6", server=discord.servers[n % 10])
            for n in range(MAX_IN_PROGRESS + 30)
        ]
        await wait_until(lambda: sum(bool(query.replies) for query in asked) >= 30)
    replies = [(await query.wait_for_text()).content for query in asked]
    busy = sum("I'm busy" in reply for reply in replies)
    assert 30 <= busy <= 32
    assert sum("2d6" in reply for reply in replies) == len(asked) - busy


async def test_a_user_install_in_a_server_that_the_bot_is_not_in(discord):
    stub = payloads.make_server_id(999)
    denied = await (
        await discord.send_slash_command("dice", text="add lucky [7]", server=stub, manager=False)
    ).wait_for_text()
    assert "Manage Server" in denied.content
    await (await discord.send_slash_command("settings", gm_role=str(stub + 3), server=stub)).wait_for_text()
    await (
        await discord.send_slash_command(
            "dice", text="add lucky [7]", server=stub, manager=False, roles=[stub + 3]
        )
    ).wait_for_text()
    assert (
        ": 7"
        in (
            await (await discord.send_slash_command("roll", text="lucky", server=stub)).wait_for_text()
        ).content
    )


def open_database(bot):
    return closing(sqlite3.connect(bot.directory / "data" / "oddsmith.sqlite3", isolation_level=None))


async def test_a_removal_starts_the_thirty_days_and_an_outage_does_not(discord, bot):
    in_outage, removed = await join_server(discord), await join_server(discord)
    await discord.gateway.send(in_outage, "GUILD_DELETE", {"id": str(in_outage), "unavailable": True})
    await discord.gateway.send(removed, "GUILD_DELETE", {"id": str(removed)})
    with open_database(bot) as connection:
        await wait_until(
            lambda: (discord.servers[0],) in connection.execute("SELECT server FROM memberships").fetchall()
        )
        query = "SELECT server FROM memberships WHERE departed IS NOT NULL"
        assert await wait_until(lambda: connection.execute(query).fetchall()) == [(removed,)]


@contextmanager
def lock_database(bot):
    with open_database(bot) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def simulate_full_disk(bot):
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("needs a limit on another process's files")
    workers = bot.list_text_workers()
    for worker in workers:
        worker.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    yield
    for worker in workers:
        worker.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)


@contextmanager
def hide_data_directory(bot):
    data = bot.directory / "data"
    moved = data.rename(bot.directory / "moved")
    data.touch()
    yield
    data.unlink()
    moved.rename(data)


@pytest.mark.parametrize("fault", [lock_database, simulate_full_disk, hide_data_directory])
async def test_a_database_in_trouble(discord, bot, fault):
    server = await join_server(discord)
    # It shadows the built-in die of that name.
    await get_reply_text(discord, "!dice add rolltwice [77]", server=server)
    await get_reply_text(discord, "!settings prefix=?", server=server)
    await get_reply_text(discord, "?help", server=server)
    with fault(bot):
        saving = await discord.send_message("?dice add lucky [7]", server=server)
        assert "2d6" in await get_reply_text(discord, "?odds 2d6", server=server)
        for reply in await asyncio.gather(
            *(get_reply_text(discord, "?roll rolltwice", server=server) for _ in range(4))
        ):
            assert "77" in reply or "database" in reply
        assert "database" in (await saving.wait_for_text()).content
    assert "lucky" not in await get_reply_text(discord, "?dice", server=server)
    await get_reply_text(discord, "?dice add lucky [7]", server=server)
    assert ": 7" in await get_reply_text(discord, "?roll lucky", server=server)
