"""Fuzz `validate` with mutated YAML, under memory and time limits: fuzz.py COUNT [SEED]."""

import os
import random
import resource
import signal
import sys
from pathlib import Path

lazy from oddsmith.queries import Refusal, ask
lazy from oddsmith.queries.catalog.context import Context
lazy from oddsmith.queries.responses.answer import File

FRAGMENTS = [
    *(bytes([sign]) for sign in b"[]{}:,-?&*!|>'\"%@`#\\ \t\r\n\x00\xff019dX"),
    *(
        b"&a ",
        b"*a",
        b"!!set ",
        b"<<: ",
        b"\n---\n",
        b"\n...\n",
        b"? ",
        b": ",
        b"- ",
        b"%YAML 9.9\n",
        b"\n  ",
    ),
    *(b'"\\ud800"', b'"\\0"', b"\xef\xbb\xbf", b"\xe2\x80\xa8", b"9" * 400, b"1e999", b"[]", b"{}", b"''"),
    *(
        b"dice",
        b"cancels",
        b"groups",
        b"weights",
        b"faces",
        b"roll",
        b"blank",
        b"smite",
        b"party",
        b"version",
    ),
]


def mutate_content(content, rng):
    for _ in range(rng.choice((1, 1, 2, 5))):
        start = rng.randrange(len(content) + 1)
        copy_start = rng.randrange(len(content) + 1)
        fragment = rng.choice(
            (rng.choice(FRAGMENTS), rng.choice(FRAGMENTS), content[copy_start : copy_start + 30], b"")
        )
        copies = 20_000 if rng.random() < 0.01 else 1
        content = content[:start] + fragment * copies + content[start + rng.choice((0, 1, 3, 20)) :]
    return content


def main(count, seed=0):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))

    rng = random.Random(seed)
    sample = (Path(__file__).parents[1] / "storage" / "stored" / "format-1.yaml").read_bytes()
    accepted = 0
    for _ in range(count):
        content = mutate_content(sample, rng)
        # The signal ends the process, after this much processor time on one file.
        signal.setitimer(signal.ITIMER_VIRTUAL, 5)
        try:
            accepted += ask("validate", Context(attachment=File("dice.yaml", content))).values["valid"]
        except Refusal as refusal:
            assert len(str(refusal).encode()) < 2000, str(refusal)[:200]
        except Exception as error:
            error.add_note(repr(content[:3000]))
            raise
    print(accepted, count - accepted)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
