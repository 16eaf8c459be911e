"""`python -m benchmarks [TOPIC…]` prints the tables of docs/performance.md."""

import argparse
import os
from importlib import import_module
from pathlib import Path

TOPICS = (
    "initiative",
    "dice",
    "pools",
    "charts",
    "combat",
    "fights",
    "building",
    "classes",
    "shots",
    "homebrew",
    "paths",
    "release",
    "load",
)


def main():
    """Run the benchmark topics named on the command line, or all of them."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}; all by default"
    )
    parser.add_argument("--forum-program", type=Path, metavar="FILE", help="the baseline for initiative")
    parser.add_argument("--release", type=Path, metavar="FOLDER", help="another checkout to compare with")
    flags = parser.parse_args()
    if unknown := set(flags.topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(unknown)}")
    # Use one BLAS thread, as the terminal and the bot's workers do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for topic in flags.topics or TOPICS:
        print(f"## {topic}\n", flush=True)
        baselines = {
            "initiative": [flags.forum_program],
            "fights": [flags.release],
            "release": [flags.release],
        }
        import_module(f"benchmarks.{topic}").run(*baselines.get(topic, []))


main()
