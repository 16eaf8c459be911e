"""Timing and printing, shared by the benchmarks."""

import math
import multiprocessing
import statistics
import time


def measure_seconds(function, *arguments):
    """Return the wall-clock seconds of `function(*arguments)`."""
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def measure_cpu_seconds(function, *arguments):
    """Return the CPU seconds of `function(*arguments)`, which other processes affect less than wall time."""
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def _send_time(connection, function, warm_up):
    # Warm up first, so that the fork's copy-on-write page faults are not timed.
    warm_up()
    connection.send(measure_cpu_seconds(function))


def measure_in_forks(function, warm_up, timeout_seconds=20):
    """Return the median CPU seconds of `function` over a few forks, or infinity after `timeout_seconds`.

    Each fork calls `warm_up` first, and keeps any results that `function` caches out of this process.
    """
    context, times = multiprocessing.get_context("fork"), []
    while len(times) < 9 and sum(times) < 1:
        parent_end, child_end = context.Pipe()
        process = context.Process(target=_send_time, args=(child_end, function, warm_up))
        process.start()
        child_end.close()
        times.append(parent_end.recv() if parent_end.poll(timeout_seconds) else math.inf)
        process.kill()
        process.join()
    return statistics.median(times)


def measure_median_seconds(function, inputs):
    """Return the median seconds of `function` over `inputs`, which should be distinct to avoid cache hits."""
    return statistics.median(measure_seconds(function, item) for item in inputs)


def format_milliseconds(elapsed):
    """Format `elapsed` seconds as milliseconds."""
    return f"{elapsed * 1000:,.{2 if elapsed < 0.01 else 0}f} ms"


def print_table(header, rows):
    """Print `header` and `rows` as a Markdown table for docs/performance.md."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
