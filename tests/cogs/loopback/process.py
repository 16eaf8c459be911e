"""The bot as a child process."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psutil

from tests.cogs.loopback import payloads
from tests.cogs.loopback.asked import wait_until


class BotProcess:
    """A bot process with its data, settings and log in `directory`, and extra `environment` variables."""

    def __init__(self, discord, directory, **environment):
        self.directory = Path(directory)
        process_directory = Path(tempfile.mkdtemp(dir=directory, prefix="process-"))
        self._log, self._report = process_directory / "log", process_directory / "loop.json"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ODDSMITH_")}
        settings = {
            "DISCORD_TOKEN": payloads.TOKEN,
            "ODDSMITH_DATA_DIR": self.directory / "data",
            "ODDSMITH_CONFIG_DIR": self.directory / "config",
        }
        with self._log.open("wb") as log:
            self.child = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("run_bot.py"), discord.url, self._report],
                cwd=directory,
                env=inherited | {name: str(value) for name, value in (settings | environment).items()},
                stdout=log,
                stderr=log,
            )
        self.process = psutil.Process(self.child.pid)

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def list_workers(self):
        return [child for child in self.process.children() if child.status() != psutil.STATUS_ZOMBIE]

    def list_text_workers(self):
        return [worker for worker in self.list_workers() if worker.nice() == self.process.nice()]

    def list_picture_workers(self):
        return [worker for worker in self.list_workers() if worker.nice() > self.process.nice()]

    def measure_megabytes(self):
        """Return the resident memory of the bot and the total of its workers, in MB."""
        workers = sum(worker.memory_info().rss for worker in self.list_workers())
        return self.process.memory_info().rss / 2**20, workers / 2**20

    def load_longest_loop_turn(self):
        """Return `wall_s` and `cpu_s` of the longest event loop callback. The process must have exited."""
        return json.loads(self._report.read_text())

    async def wait_until_ready(self):
        await wait_until(lambda: "Ready in" in self.log or self.child.poll() is not None, 180)
        assert self.child.poll() is None, self.log

    async def wait_for_exit(self):
        await wait_until(lambda: self.child.poll() is not None)
        return self.child.returncode

    def kill(self):
        if self.child.poll() is None:
            for process in (*self.list_workers(), self.process):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.child.wait()


@contextmanager
def suspend_processes(processes):
    """Suspend `processes` inside the `with` block, so that their jobs stay in progress."""
    for process in processes:
        process.suspend()
    try:
        yield processes
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


@asynccontextmanager
async def launch_bot(discord, directory, **environment):
    bot = BotProcess(discord, directory, **environment)
    try:
        await bot.wait_until_ready()
        yield bot
        bot.child.terminate()
        await bot.wait_for_exit()
    finally:
        bot.kill()
