"""The worker's main loop: it reads pickled calls from standard input and writes their results."""

import logging
import os
import pickle
import signal
import sys
import time
import traceback
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import Any, NamedTuple


class JobResult(NamedTuple):
    """The result or failure of one job, with its CPU time and log records."""

    result: Any
    # The traceback if the call failed, otherwise empty.
    failure: str
    cpu_seconds: float
    # Log records for the bot process to emit through its own logging configuration.
    records: list[logging.LogRecord]


def format_redacted_traceback(error: BaseException) -> str:
    """Format the traceback of `error` without its message, which may contain user input."""
    return f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}"


def serve() -> None:
    """Run calls until the bot closes the pipe or exits."""
    # Ctrl-C and service managers signal every process, and the bot needs its workers while it drains.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Redirect standard output, so that an accidental `print` cannot corrupt the result stream.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logging.root.addHandler(QueueHandler(records))
    logging.getLogger("oddsmith").setLevel(logging.INFO)
    try:
        while True:
            replies.write(_execute_call(pickle.load(sys.stdin.buffer), records))
            replies.flush()
    except EOFError, OSError, pickle.UnpicklingError:
        os._exit(0)


def _execute_call(call: bytes, records: SimpleQueue[logging.LogRecord]) -> bytes:
    started = time.process_time()

    def serialize_result(result: object, failure: str) -> bytes:
        """Return a pickled `JobResult` for `result` and `failure`."""
        log_records = [records.get() for _ in range(records.qsize())]
        return pickle.dumps(JobResult(result, failure, time.process_time() - started, log_records))

    try:
        return serialize_result(pickle.loads(call)(), "")
    except Exception as error:
        return serialize_result(None, format_redacted_traceback(error))
