"""Dispatch of queries and chart rendering to workers, and conversion of failures to notices."""

import asyncio
import logging
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from oddsmith.cogs import avrae
from oddsmith.cogs.bot_settings import BotSettings
from oddsmith.cogs.rate_limits import BUSY_NOTICE, MAX_IN_PROGRESS, RateLimiter, RequestRejectedError
from oddsmith.cogs.reply import ChartImage, Reply, build_notice
from oddsmith.cogs.workers import jobs, record_jobs
from oddsmith.cogs.workers.pool import JobClass, WorkerPool, WorkerUnavailableError
from oddsmith.cogs.workers.probe import run_if_cheap
from oddsmith.cogs.workers.serve import format_redacted_traceback
from oddsmith.cogs.workers.worker import JobFailedError, WorkerLostError
from oddsmith.config.settings import Settings
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File

Job = Callable[[Context], Reply]
Download = Callable[[], Awaitable[File]]

DRAIN_TIMEOUT_SECONDS = 15
_MAX_CONCURRENT_DOWNLOADS = 8
# Queued charts for each worker. An optional chart has a button as a fallback, so its limit is lower.
_MAX_QUEUED_OPTIONAL_CHARTS = 8
_MAX_QUEUED_CHARTS = 48
_MAX_OPTIONAL_CHARTS_PER_USER = 4
log = logging.getLogger(__name__)


class Dispatcher:
    """The owner of the worker pools, the rate limiter and the tasks that must finish before shutdown."""

    def __init__(self, settings: Settings, bot_settings: BotSettings) -> None:
        self.rate_limits = RateLimiter()
        self._settings, self._bot_settings = replace(settings, token=None), bot_settings
        limits = bot_settings.deadline_s, bot_settings.worker_megabytes
        self._text_pool = WorkerPool(
            bot_settings.workers, partial(jobs.warm_up_text, self._settings), *limits
        )
        self._chart_pool = WorkerPool(bot_settings.picture_workers, jobs.warm_up_charts, *limits)
        self._chart_counts: Counter[int | None] = Counter()
        self._download_semaphore = asyncio.Semaphore(_MAX_CONCURRENT_DOWNLOADS)
        self._lookup_count = 0
        self._tasks: set[asyncio.Task[Any]] = set()

    async def open(self) -> None:
        """Start the worker pools and open the database. Close the pools if that fails."""
        try:
            await asyncio.gather(self._text_pool.start(), self._chart_pool.start())
            if await self.run_record_job(record_jobs.ensure_database):
                # From now on a missing database is an outage, even for a worker that starts without having
                # seen it.
                self._settings = replace(self._settings, expects_database=True)
                self._text_pool.warm_up = partial(jobs.warm_up_text, self._settings)
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        """Reject new queries, wait up to `DRAIN_TIMEOUT_SECONDS` for running ones, and stop the workers."""
        self.rate_limits.is_closed = True
        deadline = time.monotonic() + DRAIN_TIMEOUT_SECONDS
        while self._tasks and (remaining_seconds := deadline - time.monotonic()) > 0:
            await asyncio.wait(self._tasks, timeout=remaining_seconds)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(self._text_pool.close(), self._chart_pool.close())

    def spawn[T](self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `coroutine` in a task that `close` waits for, and return the task."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def build_context(
        self, requester: Requester, prefix: str = "/", *, is_avrae_present: bool = False
    ) -> Context:
        """Return the query context for `requester`, with `prefix` for the reply's examples."""
        avrae_note = avrae.describe_shared_commands() if is_avrae_present else ""
        return Context(requester, self._settings, prefix=prefix, delegated_commands=avrae_note)

    async def ask(self, job: Job, context: Context, download: Download | None = None) -> Reply:
        """Run `job` in a worker, after the requester's earlier queries, and log and return its reply."""
        requester, started = context.requester, time.monotonic()
        try:
            async with self._text_pool.get_user_lock(requester.user):
                reply = await self._run_if_unthrottled_or_cheap(job, context, download)
                if reply is None:
                    reply = await self._run_heavy_query(job, context, download)
        except RequestRejectedError as rejection:
            reply = rejection.reply
        elapsed_ms = (time.monotonic() - started) * 1000
        name = reply.command or "question"
        log.info("%s in server %s: %s, %.0f ms", name, requester.server, reply.status, elapsed_ms)
        return reply

    async def _run_if_unthrottled_or_cheap(
        self, job: Job, context: Context, download: Download | None
    ) -> Reply | None:
        """Run `job`, or return None if it is expensive and its requester is heavy or out of CPU quota."""
        requester = context.requester
        is_heavy = self.rate_limits.is_heavy(requester)
        job_class = JobClass.PROBE if is_heavy else JobClass.DEFAULT
        async with self._text_pool.reserve_capacity(requester.server or requester.user, job_class):
            is_throttled = is_heavy or not self.rate_limits.has_cpu_quota(requester)
            return await self._download_and_run(
                partial(run_if_cheap, job) if is_throttled else job, context, download
            )

    async def _run_heavy_query(self, job: Job, context: Context, download: Download | None) -> Reply:
        requester = context.requester
        self.rate_limits.check_cpu_quota(requester)
        async with self._text_pool.reserve_capacity(requester.server or requester.user, JobClass.HEAVY):
            # Other users may have exhausted the server's quota during the wait.
            self.rate_limits.check_cpu_quota(requester)
            return await self._download_and_run(job, context, download)

    async def _download_and_run[T](
        self, job: Callable[[Context], T], context: Context, download: Download | None
    ) -> T:
        async with self._download_semaphore if download else nullcontext():
            if download:
                context = context._replace(attachment=await download())
            return await self._run(self._text_pool, partial(job, context), context.requester)

    async def run_lookup[T](self, job: Callable[[Context], T], requester: Requester) -> T | None:
        """Run the small `job` without admission checks, and return its result, or None under load."""
        if self.rate_limits.is_closed or self._lookup_count >= MAX_IN_PROGRESS:
            return None
        self._lookup_count += 1
        try:
            async with self._text_pool.acquire_slot(
                ("look_up", requester.user or requester.server), requester.user and requester.server
            ):
                return await self._run(
                    self._text_pool, partial(job, self.build_context(requester)), requester
                )
        except RequestRejectedError:
            return None
        finally:
            self._lookup_count -= 1

    async def run_record_job[T](self, job: Callable[[Settings], T]) -> T | None:
        """Run `job` on the bot's own records, and return its result, or None on failure."""
        try:
            async with self._text_pool.acquire_slot("records", None):
                return await self._run(
                    self._text_pool, partial(record_jobs.try_job, job, self._settings), Requester()
                )
        except RequestRejectedError:
            return None

    async def store_long_lines(self, reply: Reply, requester: Requester) -> None:
        """Store the lines of `reply` that are too long for their button ids."""
        if reply.long_lines:
            await self.run_record_job(partial(record_jobs.store_button_lines, reply.long_lines, requester))

    @contextmanager
    def reserve_chart_slot(self, requester: Requester, *, is_optional: bool) -> Iterator[None]:
        """Hold a slot in the chart queue for `requester`, or raise `RequestRejectedError` if it is full."""
        capacity = (
            _MAX_QUEUED_OPTIONAL_CHARTS if is_optional else _MAX_QUEUED_CHARTS
        ) * self._bot_settings.picture_workers
        if self._chart_counts.total() >= capacity or (
            is_optional and self._chart_counts[requester.user] >= _MAX_OPTIONAL_CHARTS_PER_USER
        ):
            raise RequestRejectedError(BUSY_NOTICE)
        self._chart_counts[requester.user] += 1
        try:
            yield
        finally:
            self._chart_counts -= Counter([requester.user])

    async def render_chart(self, pickled_chart: bytes, requester: Requester) -> ChartImage:
        """Render `pickled_chart` in a worker, and return the image."""
        async with self._chart_pool.acquire_slot(requester.user, requester.server):
            return await self._run(self._chart_pool, partial(jobs.render_chart, pickled_chart), requester)

    async def _run[T](self, pool: WorkerPool, job: Callable[[], T], requester: Requester) -> T:
        try:
            result, seconds = await pool.run(job)
        except WorkerUnavailableError:
            raise RequestRejectedError(BUSY_NOTICE) from None
        except WorkerLostError as error:
            log.warning("Work for server %s was cut short: %s", requester.server, error.cause)
            self.rate_limits.charge(requester, error.seconds)
            raise RequestRejectedError(self._build_worker_lost_notice(error)) from None
        except JobFailedError as failure:
            raise RequestRejectedError(report_bug(failure)) from None
        self.rate_limits.charge(requester, seconds)
        return result

    def _build_worker_lost_notice(self, error: WorkerLostError) -> Reply:
        if error.cause == "died":
            message = "Something broke on my side before I had the answer. Ask again."
            return build_notice(
                "bug", f"{message}\n-# If that was a change, first look whether it was saved."
            )
        limit = {
            "deadline": f"took too long: the limit is {self._bot_settings.deadline_s} s",
            "memory": f"took too much memory: the limit is {self._bot_settings.worker_megabytes:,} MB",
        }[error.cause]
        return build_notice("too costly", f"That {limit}. Try a smaller question.")


def report_bug(error: Exception) -> Reply:
    """Log the traceback of `error`, and return a notice with a reference to the log entry."""
    reference = secrets.token_hex(3)
    log.error(
        "Bug %s:\n%s",
        reference,
        error if isinstance(error, JobFailedError) else format_redacted_traceback(error),
    )
    return build_notice("bug", f"That is a bug in Oddsmith, not in your question.\n-# Logged as {reference}.")
