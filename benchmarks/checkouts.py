"""Run the same queries in this checkout and in another, each in a separate process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PROJECT_ROOT = Path(__file__).parents[1]
_TIMER = """
import json, sys, time
from oddsmith.queries import Refusal, ask
for line in sys.stdin:
    start = time.process_time()
    try:
        values = ask(line.strip()).values
        print(json.dumps([time.process_time() - start, values.get("fights")]), flush=True)
    except Refusal:
        print("[null, null]", flush=True)
"""
_TERMINAL = "from oddsmith.bot import main; main()"


class Checkout:
    """The source in `directory`, imported as `oddsmith` through a symlink in `scratch`."""

    def __init__(self, directory, scratch):
        scratch.mkdir()
        (scratch / "oddsmith").symlink_to(directory.resolve())
        path_variables = dict.fromkeys(
            ("PYTHONPATH", "ODDSMITH_DATA_DIR", "ODDSMITH_CONFIG_DIR"), str(scratch)
        )
        self._environment = {**os.environ, **path_variables, "PYTHONDONTWRITEBYTECODE": ""}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._timer = subprocess.Popen(
            [sys.executable, "-P", "-c", _TIMER], text=True, env=self._environment, **pipes
        )

    def ask(self, line):
        """Return the CPU seconds of `ask(line)` (None if refused) and its fight count (or None)."""
        print(line, file=self._timer.stdin, flush=True)
        return json.loads(self._timer.stdout.readline())

    def measure_terminal_seconds(self, line):
        """Return the wall-clock seconds that a new terminal process takes to answer `line`."""
        start = time.perf_counter()
        command = [sys.executable, "-P", "-c", _TERMINAL, line]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env=self._environment)
        return time.perf_counter() - start

    def close(self):
        """Close the timing process's input and wait for it to exit."""
        self._timer.communicate()


@contextmanager
def open_checkouts(other_directory):
    """Yield a list of this checkout and, if `other_directory` is given, the checkout there."""
    with tempfile.TemporaryDirectory() as scratch:
        directories = [PROJECT_ROOT, other_directory] if other_directory else [PROJECT_ROOT]
        opened = [
            Checkout(directory, Path(scratch, str(index))) for index, directory in enumerate(directories)
        ]
        try:
            yield opened
        finally:
            for checkout in opened:
                checkout.close()
