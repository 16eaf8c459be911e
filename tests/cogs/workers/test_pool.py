"""The pool's fairness and its limits."""

import asyncio
import os
import time
from functools import partial

import pytest

from oddsmith.cogs.workers.pool import WorkerPool, WorkerUnavailableError
from oddsmith.cogs.workers.worker import JobFailedError, WorkerLostError


@pytest.fixture
async def pool():
    pool = WorkerPool(3, os.getpid, timeout_seconds=60, megabytes=150)
    await pool.start()
    yield pool
    await pool.close()


async def run_in_turn(pool, person, server, job):
    async with pool.acquire_slot(person, server):
        return (await pool.run(job))[0]


async def test_one_servers_endless_jobs_leave_a_worker_for_the_others(pool):
    endless = [asyncio.create_task(run_in_turn(pool, n % 5, 100, partial(time.sleep, 50))) for n in range(20)]
    await asyncio.sleep(0)
    assert len({await run_in_turn(pool, 9, 200, os.getpid) for _ in range(5)}) == 1
    assert not any(task.done() for task in endless)
    await pool.close()
    ends = await asyncio.gather(*endless, return_exceptions=True)
    assert [type(end) for end in ends].count(WorkerLostError) == 2
    assert [type(end) for end in ends].count(WorkerUnavailableError) == 18


async def test_a_persons_jobs_run_in_order_wherever_they_are_asked(pool):
    def build_job(delay_seconds):
        return partial(eval, f"(__import__('time').sleep({delay_seconds}), __import__('time').time())[1]")

    ended = await asyncio.gather(
        *(run_in_turn(pool, 1, n + 100, build_job(0.1 - 0.04 * n)) for n in range(3))
    )
    assert ended == sorted(ended)


async def test_a_worker_past_its_memory_cap_is_killed_alone(pool):
    bystander = asyncio.create_task(run_in_turn(pool, 1, 100, partial(time.sleep, 0.5)))
    with pytest.raises(WorkerLostError, match="memory"):
        await run_in_turn(pool, 2, 200, partial(eval, "(b'x' * 200_000_000, __import__('time').sleep(50))"))
    assert await bystander is None


async def test_a_failing_or_printing_job_does_not_cost_the_worker(pool):
    worker = await run_in_turn(pool, 1, 100, os.getpid)
    await run_in_turn(pool, 1, 100, partial(print, "a stray line", flush=True))
    with pytest.raises(JobFailedError, match="ValueError") as failure:
        await run_in_turn(pool, 1, 100, partial(int, "what was typed"))
    assert "what was typed" not in str(failure.value)
    assert await run_in_turn(pool, 1, 100, os.getpid) == worker
