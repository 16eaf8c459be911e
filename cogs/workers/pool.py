"""A pool of worker processes, with fair scheduling and replacement of lost workers."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from enum import Enum, auto
from weakref import WeakValueDictionary

from oddsmith.cogs.workers.worker import JobFailedError, Worker, WorkerLostError

_ACQUIRE_TIMEOUT_SECONDS = 30
_RETRY_DELAY_SECONDS = 5
log = logging.getLogger(__name__)


class JobClass(Enum):
    """Selects the concurrency limits that apply to a job."""

    DEFAULT = auto()
    # A heavy user's query, which is aborted unless it is cheap.
    PROBE = auto()
    # A query that a probe has found to be expensive.
    HEAVY = auto()


class WorkerUnavailableError(Exception):
    """An error raised when no worker becomes idle in time, or the pool is closed."""


class WorkerPool:
    """A fixed number of worker processes, each with a job timeout and a memory limit."""

    def __init__(
        self, size: int, warm_up: Callable[[], None], timeout_seconds: float, megabytes: int
    ) -> None:
        self._size, self.warm_up, self._timeout_seconds, self._megabytes = (
            size,
            warm_up,
            timeout_seconds,
            megabytes,
        )
        self._workers: set[Worker] = set()
        # A stack: the worker that was used last has the warmest caches.
        self._idle: list[Worker] = []
        self._idle_semaphore = asyncio.Semaphore(0)
        self._semaphores: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._threads = ThreadPoolExecutor(size, "oddsmith-pool")
        self._replacements: set[asyncio.Task[None]] = set()
        self._is_closed = False

    async def start(self) -> None:
        """Start and warm up all the workers."""
        await asyncio.gather(*(self._add_worker() for _ in range(self._size)))

    async def close(self) -> None:
        """Kill all the workers, and fail the callers that are waiting for one."""
        self._is_closed = True
        for task in self._replacements:
            task.cancel()
        self._idle_semaphore.release()
        await asyncio.gather(*(asyncio.to_thread(worker.kill) for worker in list(self._workers)))
        self._threads.shutdown(wait=False)

    @asynccontextmanager
    async def acquire_slot(self, user: Hashable, server: int | None) -> AsyncIterator[None]:
        """Wait until `user` in `server` may run one job of the default class."""
        async with self.get_user_lock(user), self.reserve_capacity(server or user):
            yield

    def get_user_lock(self, user: Hashable) -> asyncio.Semaphore:
        """Return the lock that runs the jobs of `user` one at a time and in order."""
        return self._get_semaphore(("person", user), 1)

    @asynccontextmanager
    async def reserve_capacity(
        self, server: Hashable, job_class: JobClass = JobClass.DEFAULT
    ) -> AsyncIterator[None]:
        """Wait until a job of `job_class` from `server` may queue for a worker.

        A server gets half of the workers, so the queue holds few jobs of any one server, and servers are
        served in rotation. Heavy jobs share half of all workers, and leave one of their server's free.
        """
        half = (self._size + 1) // 2
        class_limits: dict[JobClass, list[tuple[Hashable, int]]] = {
            JobClass.DEFAULT: [],
            JobClass.PROBE: [(job_class, max(self._size // 4, 1))],
            JobClass.HEAVY: [((job_class, server), max(half - 1, 1)), (job_class, half)],
        }
        async with AsyncExitStack() as stack:
            for key, concurrency in (*class_limits[job_class], (("server", server), half)):
                await stack.enter_async_context(self._get_semaphore(key, concurrency))
            yield

    async def run[T](self, job: Callable[[], T]) -> tuple[T, float]:
        """Return the result and CPU seconds of `job`. It is never retried: it may be a roll or a change."""
        worker = await self._acquire_worker()
        future = asyncio.get_running_loop().run_in_executor(
            self._threads, worker.call, job, self._timeout_seconds
        )
        # Even if the caller is cancelled, the worker is not free until its job ends.
        future.add_done_callback(lambda _: self._release_worker(worker))
        job_result = await asyncio.shield(future)
        return job_result.result, job_result.cpu_seconds

    def _get_semaphore(self, key: Hashable, concurrency: int) -> asyncio.Semaphore:
        return self._semaphores.setdefault(key, asyncio.Semaphore(concurrency))

    async def _acquire_worker(self) -> Worker:
        while True:
            try:
                async with asyncio.timeout(_ACQUIRE_TIMEOUT_SECONDS):
                    await self._idle_semaphore.acquire()
            except TimeoutError:
                raise WorkerUnavailableError from None
            if self._is_closed:
                # Wake the next waiter, which also fails.
                self._idle_semaphore.release()
                raise WorkerUnavailableError
            worker = self._idle.pop()
            if worker.is_alive:
                return worker
            self._release_worker(worker)

    def _release_worker(self, worker: Worker) -> None:
        if worker.is_alive:
            self._idle.append(worker)
            self._idle_semaphore.release()
        elif not self._is_closed:
            task = asyncio.create_task(self._replace(worker))
            self._replacements.add(task)
            task.add_done_callback(self._replacements.discard)

    async def _replace(self, worker: Worker) -> None:
        log.warning("A worker has ended. Starting another.")
        await asyncio.get_running_loop().run_in_executor(self._threads, self._discard, worker)
        while True:
            try:
                await self._add_worker()
            except (OSError, WorkerLostError, JobFailedError) as error:
                log.error("A worker did not start. Trying again in %d s. %s", _RETRY_DELAY_SECONDS, error)
                await asyncio.sleep(_RETRY_DELAY_SECONDS)
            else:
                log.info("The worker has been replaced")
                return

    async def _add_worker(self) -> None:
        self._release_worker(
            await asyncio.get_running_loop().run_in_executor(self._threads, self._start_worker)
        )

    def _start_worker(self) -> Worker:
        worker = Worker(self._megabytes)
        self._workers.add(worker)
        try:
            if self._is_closed:
                raise WorkerUnavailableError
            worker.prepare(self.warm_up)
            if not worker.is_alive:
                raise WorkerLostError("memory", 0)
        except BaseException:
            self._discard(worker)
            raise
        return worker

    def _discard(self, worker: Worker) -> None:
        worker.kill()
        self._workers.discard(worker)
