"""Slow queries, on the default number of real workers, leave one worker free for other users."""

import asyncio
import time
from functools import partial

import pytest

from oddsmith.cogs.bot_settings import BotSettings
from oddsmith.cogs.dispatcher import Dispatcher
from oddsmith.cogs.workers import jobs
from oddsmith.cogs.workers.worker import Worker
from oddsmith.config.settings import Settings
from oddsmith.queries.catalog.context import Requester


def run_endless_job(_):
    time.sleep(50)


@pytest.mark.parametrize(
    ("requesters", "earlier_work_s"),
    [
        ([Requester(100 + number, number) for number in (1, 2, 3)], 0),
        ([Requester(100 + number, number) for number in range(1, 10)], 2),
        ([Requester(None, number) for number in range(1, 10)], 2),
    ],
    ids=["three new askers", "many who have been costly", "in direct messages"],
)
async def test_slow_requesters_in_different_servers_stall_no_other(tmp_path, requesters, earlier_work_s):
    dispatcher = Dispatcher(Settings(tmp_path, tmp_path), BotSettings(deadline_s=60))
    await dispatcher.open()
    for requester in requesters:
        dispatcher.rate_limits.charge(requester, earlier_work_s)
    slow = [
        asyncio.create_task(dispatcher.ask(run_endless_job, dispatcher.build_context(requester)))
        for requester in requesters * 3
    ]
    try:
        await asyncio.sleep(0)
        async with asyncio.timeout(20):
            reply = await dispatcher.ask(
                partial(jobs.answer, "odds 2d6"), dispatcher.build_context(Requester(999, 999))
            )
        assert reply.status == "answered"
        assert not any(task.done() for task in slow)
    finally:
        await dispatcher.close()
        await asyncio.gather(*slow)


HEAVY_LINE = "odds 300d100kh100"


def run_endless_heavy_job(context):
    jobs.answer(HEAVY_LINE, context)
    time.sleep(50)


@pytest.fixture
async def dispatcher(tmp_path):
    dispatcher = Dispatcher(Settings(tmp_path, tmp_path), BotSettings(workers=3, deadline_s=60))
    await dispatcher.open()
    yield dispatcher
    await dispatcher.close()


async def ask_line(dispatcher, line, requester):
    return await dispatcher.ask(partial(jobs.answer, line), dispatcher.build_context(requester))


async def test_cpu_quota_stops_queued_heavy_questions_and_no_cheap_one(dispatcher, monkeypatch):
    call_worker = Worker.call

    def call_with_fixed_cpu_time(worker, job, deadline):
        result = call_worker(worker, job, deadline)
        is_heavy_answer = result.result is not None and "300d100" in result.result.message.content
        return result._replace(cpu_seconds=11 if is_heavy_answer else 0)

    monkeypatch.setattr(Worker, "call", call_with_fixed_cpu_time)
    gm = Requester(1, 1, manager=True)
    replies = await asyncio.gather(*(ask_line(dispatcher, HEAVY_LINE, gm) for _ in range(10)))
    # The burst is 12 s, and each answer is charged 11 s.
    assert [reply.status for reply in replies] == ["answered"] * 2 + ["too fast"] * 8
    assert (await ask_line(dispatcher, HEAVY_LINE, Requester(1, 2))).status == "answered"

    dispatcher.rate_limits.charge(Requester(1, 3), 100)
    rejected = await ask_line(dispatcher, "encounter 4x5 vs 2 trolls", Requester(1, 4))
    assert "this server has asked a lot of heavy questions" in rejected.message.content
    for line in ("roll d20", "dice add loaded [6]", "odds 3d{loaded}", "attack fighter 5 vs ogre", "help"):
        assert (await ask_line(dispatcher, line, gm)).status == "answered"
    assert (await ask_line(dispatcher, "roll d20", Requester(1, 4))).status == "answered"


async def test_running_heavy_questions_do_not_delay_a_roll_in_their_server(dispatcher):
    requesters = [Requester(1, user) for user in range(1, 5)]
    for requester in requesters:
        dispatcher.rate_limits.charge(requester, 5)
    heavy_tasks = [
        asyncio.create_task(dispatcher.ask(run_endless_heavy_job, dispatcher.build_context(requester)))
        for requester in requesters[:3]
    ]
    await asyncio.sleep(0)
    async with asyncio.timeout(30):
        for requester in (requesters[3], Requester(1, 99)):
            assert (await ask_line(dispatcher, "roll d20", requester)).status == "answered"
    assert not any(task.done() for task in heavy_tasks)
    await dispatcher.close()
    await asyncio.gather(*heavy_tasks)
