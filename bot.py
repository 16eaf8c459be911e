"""The `oddsmith` command: it starts the Discord bot, or runs a terminal query if given arguments."""

import gc
import os
import sys

lazy from oddsmith.cogs.launch import run_bot
lazy from oddsmith.terminal import run_terminal


def main() -> None:
    """Run the terminal interface if there are arguments, otherwise the bot, and exit with its status."""
    # The matrices are small, so BLAS threads cost more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if len(sys.argv) > 1:
        # Imports create many long-lived objects and little garbage. Scanning them, during the run and again
        # at exit, would take a quarter of a short run's time.
        gc.set_threshold(100_000)
        exit_status = run_terminal(sys.argv[1:])
        gc.freeze()
        sys.exit(exit_status)
    sys.exit(run_bot())


if __name__ == "__main__":
    main()
