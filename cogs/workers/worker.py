"""The bot's handle to one worker process. Every method blocks, so it is called from a thread.

The process is a fresh interpreter. multiprocessing would rerun a host bot's main script; in loky's pools,
killing one worker fails the others' jobs, and workers outlive a bot that was killed.
"""

import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Literal

import psutil

from oddsmith.cogs.workers.serve import JobResult

_ENTRY_POINT_CODE = "from oddsmith.cogs.workers.serve import serve; serve()"
_POLL_INTERVAL_SECONDS = 0.05
_STARTUP_TIMEOUT_SECONDS = 120


class WorkerLostError(Exception):
    """An error raised when a worker exceeds its timeout or memory limit, or exits, during a job."""

    def __init__(self, cause: Literal["deadline", "memory", "died"], seconds: float) -> None:
        super().__init__(cause)
        self.cause, self.seconds = cause, seconds


class JobFailedError(Exception):
    """An unexpected exception in a job. The message is the worker's traceback."""


class Worker:
    """A child process that runs pickled jobs, limited to `megabytes` of resident memory."""

    def __init__(self, megabytes: int) -> None:
        self._max_memory_bytes = megabytes * 2**20
        # -P keeps the working directory off `sys.path`, so the worker imports exactly what the bot does.
        command = [sys.executable, "-P", "-c", _ENTRY_POINT_CODE]
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_build_environment()
        )
        self._process = psutil.Process(self._child.pid)
        self._pipe_thread = ThreadPoolExecutor(1, "oddsmith-pipe")

    @property
    def is_alive(self) -> bool:
        """Whether the process is still running."""
        return self._child.poll() is None

    def prepare(self, warm_up: Callable[[], None]) -> None:
        """Identify the interpreter's process, and run `warm_up` in it."""
        # In a virtual environment on Windows, the child is only a launcher of the real interpreter.
        self._process = psutil.Process(self.call(os.getpid, _STARTUP_TIMEOUT_SECONDS).result)
        self.call(warm_up, _STARTUP_TIMEOUT_SECONDS)

    def call(self, job: Callable[[], object], timeout_seconds: float) -> JobResult:
        """Run `job` and return its result. Kill the process past `timeout_seconds` or the memory limit."""
        started = time.monotonic()
        try:
            future = self._pipe_thread.submit(self._send_and_receive, pickle.dumps(job))
            while not wait([future], _POLL_INTERVAL_SECONDS).done:
                if time.monotonic() - started > timeout_seconds:
                    raise WorkerLostError("deadline", timeout_seconds)
                if self._is_over_memory_limit():
                    raise WorkerLostError("memory", time.monotonic() - started)
            job_result = future.result()
        except WorkerLostError:
            self.kill()
            raise
        except EOFError, OSError, ValueError, RuntimeError, pickle.UnpicklingError:
            self.kill()
            raise WorkerLostError("died", 0) from None
        if self._is_over_memory_limit():
            self.kill()
        for record in job_result.records:
            if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
                logger.handle(record)
        if job_result.failure:
            raise JobFailedError(job_result.failure)
        return job_result

    def kill(self) -> None:
        """Kill the process, wait for it, and close its pipes."""
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._child.kill()
        self._child.wait()
        self._pipe_thread.shutdown()
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()

    def _send_and_receive(self, call: bytes) -> JobResult:
        assert self._child.stdin and self._child.stdout
        pickle.dump(call, self._child.stdin)
        self._child.stdin.flush()
        job_result: JobResult = pickle.load(self._child.stdout)
        return job_result

    def _is_over_memory_limit(self) -> bool:
        # Polled from the parent, because macOS ignores memory rlimits and Windows has none.
        try:
            return bool(self._process.memory_info().rss > self._max_memory_bytes)
        except psutil.NoSuchProcess:
            return False


def _build_environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "DISCORD_TOKEN"}
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    return inherited | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
