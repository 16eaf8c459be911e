"""The real process: starting, stopping, its workers' limits, and two of them on one database."""

import asyncio
import re

import psutil
import pytest

from oddsmith.cogs.addressing import PREFIX_TTL_SECONDS
from oddsmith.cogs.launch import EXIT_BAD_SETTINGS
from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester
from tests.cogs.loopback import BotProcess, Discord, launch_bot, payloads
from tests.cogs.loopback.asked import wait_until
from tests.cogs.loopback.process import suspend_processes
from tests.cogs.loopback.server import THINKING

SMALL = {"ODDSMITH_WORKERS": 1, "ODDSMITH_DEADLINE_SECONDS": 60}


@pytest.fixture
async def discord():
    async with Discord(servers=2, user_install=True) as discord:
        yield discord
    assert discord.violations == []


async def get_reply_text(pending_query):
    return (await (await pending_query).wait_for_text()).content


@pytest.mark.parametrize(
    ("environment", "advice"),
    [
        ({"DISCORD_TOKEN": ""}, "There is no Discord token"),
        ({"DISCORD_TOKEN": "a-wrong-token"}, "Discord refused the token"),
        ({"ODDSMITH_WORKERS": "many"}, "ODDSMITH_WORKERS must be a whole number"),
    ],
)
async def test_bad_settings_are_explained_and_not_worth_a_restart(discord, tmp_path, environment, advice):
    bot = BotProcess(discord, tmp_path, **environment)
    assert await bot.wait_for_exit() == EXIT_BAD_SETTINGS
    assert advice in bot.log
    assert "Traceback" not in bot.log
    assert "a-wrong-token" not in bot.log


async def test_with_the_message_intent_off_it_says_so_and_carries_on(tmp_path):
    async with (
        Discord(allows_message_content=False) as discord,
        launch_bot(discord, tmp_path, **SMALL) as bot,
    ):
        assert "switch on Message Content Intent" in bot.log
        assert "2d6" in await get_reply_text(discord.send_message(f"<@{payloads.BOT_ID}> odds 2d6"))
        assert "2d6" in await get_reply_text(discord.send_slash_command("odds", text="2d6"))
        assert len(bot.list_workers()) == 2
        # It has started twice, and the commands had not changed in between.
        assert len(discord.syncs) == 1


async def test_sigterm_lets_the_work_in_progress_finish(discord, tmp_path):
    async with launch_bot(discord, tmp_path, **SMALL) as bot:
        assert {tuple(command["integration_types"]) for command in discord.syncs[0]} == {(0, 1)}
        workers = bot.list_workers()
        with suspend_processes(bot.list_text_workers()):
            in_progress = await discord.send_slash_command("init", text="1 2 3", private=True)
            await wait_until(lambda: in_progress.response_type)
            # Signal every process, as a service manager does.
            for process in (bot.process, *workers):
                process.terminate()
            await wait_until(lambda: "Stopping" in bot.log)
            assert "restarting" in await get_reply_text(discord.send_slash_command("help"))
        assert in_progress.response_type == THINKING
        assert (await in_progress.wait_for_text()).private
        assert await in_progress.wait_for_picture()
        assert await bot.wait_for_exit() == 0
        assert not any(worker.is_running() for worker in workers)
        assert "Traceback" not in bot.log


async def test_a_worker_past_its_deadline_is_replaced(discord, tmp_path):
    async with launch_bot(discord, tmp_path, ODDSMITH_WORKERS=1, ODDSMITH_DEADLINE_SECONDS=2) as bot:
        await get_reply_text(discord.send_slash_command("help"))
        with suspend_processes(bot.list_text_workers()) as (stuck,):
            assert "the limit is 2 s" in await get_reply_text(discord.send_slash_command("odds", text="2d6"))
            assert not stuck.is_running()
        assert "2d6" in await get_reply_text(discord.send_slash_command("odds", text="2d6"))


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_the_memory_cap_and_then_kill_9_during_a_save(discord, tmp_path):
    server = discord.servers[0]
    async with launch_bot(discord, tmp_path, **SMALL, ODDSMITH_WORKER_MEGABYTES=150) as bot:
        assert "the limit is 150 MB" in await get_reply_text(discord.send_message("!odds d1000000"))
        saves = []
        for number in range(1, 10):
            dice = "".join(f"  name{index}x: [{number}]\n" for index in range(200))
            file = "dice.yaml", f"dice:\n{dice}".encode()
            saves.append(await discord.send_message("!dice import", server=server, user=5, file=file))
        await saves[1].wait_for_text()
        (saver,), (drawer,) = bot.list_text_workers(), bot.list_picture_workers()
        saver.kill()
        bot.child.kill()
        await wait_until(lambda: has_exited(drawer))
    confirmed = sum(bool(save.replies) and save.replies[0].content.startswith("**") for save in saves)
    context = Context(Requester(server, manager=True), Settings(tmp_path / "config", tmp_path / "data"))
    faces = re.findall(r"name\d+x: \[(\d)\]", ask("dice export", context).files[0].content.decode())
    assert len(faces) == 200
    assert {int(face) for face in faces} in ({confirmed}, {confirmed + 1})


async def test_two_shards_share_one_postgresql(discord, tmp_path, postgres_url):
    shared = SMALL | {"ODDSMITH_DATABASE_URL": postgres_url, "ODDSMITH_SHARD_COUNT": 2}
    bots = [BotProcess(discord, tmp_path, **shared, ODDSMITH_SHARD_IDS=shard) for shard in (0, 1)]
    try:
        await asyncio.gather(*(bot.wait_until_ready() for bot in bots))
        first, second = discord.servers
        assert len(discord.syncs) == 1
        for number, (here, there) in enumerate([(first, second), (second, first)], 7):
            await get_reply_text(
                discord.send_message(f"!dice add lucky [{number}] mine", server=here, user=5)
            )
            assert f": {number}" in await get_reply_text(
                discord.send_message("!roll lucky", server=there, user=5)
            )
        assert [f"server {first}:" in bot.log for bot in bots] == [True, False]
        assert [f"server {second}:" in bot.log for bot in bots] == [False, True]
        # A change that this server's own process did not make.
        elsewhere = Context(Requester(second, manager=True), Settings(tmp_path, tmp_path, postgres_url))
        ask("settings prefix=?", elsewhere)
        await asyncio.sleep(PREFIX_TTL_SECONDS)
        assert "`?help init`" in await get_reply_text(discord.send_message("?help", server=second))
    finally:
        for bot in bots:
            bot.kill()
