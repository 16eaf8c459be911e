"""Benchmark homebrew storage: a query with 10,000 servers stored against one, and saving.

SQLite is always measured. For PostgreSQL too: scripts/with-postgres python -m benchmarks.homebrew
"""

import json
import os
import random
import tempfile
import uuid
from pathlib import Path

lazy import psycopg

from benchmarks.timing import format_milliseconds, measure_median_seconds, measure_seconds, print_table
from oddsmith.config.settings import Settings
from oddsmith.config.storage.database import close_databases, open_database
from oddsmith.config.storage.tables import current
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File

QUERY_COUNT = 300
DICE_PER_SERVER = 20


def _create_database(directory, postgres, server_count):
    url = None
    if postgres:
        schema = f"benchmark_{uuid.uuid4().hex}"
        with psycopg.connect(postgres, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        url = f"{postgres}&options=-csearch_path%3D{schema}"
    settings = Settings(directory / "config", directory / str(server_count), url)
    document = json.dumps({"dice": {f"brew{n}": f"2d{n + 4}kh1" for n in range(DICE_PER_SERVER)}})
    shared = {"user_id": -1, "number": 1, "stamp": "1-0", "document": document}
    with open_database(settings).begin_write() as connection:
        connection.execute(
            current.insert(), [{"server_id": server, **shared} for server in range(server_count)]
        )
    return settings


def _measure_query_seconds(cases):
    """Return the median query time of each of `cases`, interleaved to share machine load equally."""
    times = [[] for _ in cases]
    for bonus in range(QUERY_COUNT):
        for samples, (settings, servers) in zip(times, cases, strict=True):
            context = Context(Requester(servers[bonus % len(servers)], user=1), settings)
            samples.append(measure_seconds(ask, f"odds brew7 + {bonus}", context))
    return [sorted(samples)[QUERY_COUNT // 2] for samples in times]


def _measure_row(postgres):
    with tempfile.TemporaryDirectory() as directory:
        one, many = (_create_database(Path(directory), postgres, servers) for servers in (1, 10_000))
        uncached_servers = random.Random(0).sample(range(10_000), QUERY_COUNT)
        query_times = _measure_query_seconds([(one, [0]), (many, [5_000]), (many, uncached_servers)])
        manager = Context(Requester(1, 1, manager=True), many)

        def import_500(size):
            """Import 500 definitions whose dice have `size` sides."""
            text = "dice:\n" + "".join(f"  big{n}: 3d{size}kh2 + {n}\n" for n in range(500))
            ask("dice import", manager._replace(attachment=File("dice.yaml", text.encode())))

        imported = measure_median_seconds(import_500, range(4, 9))
        added = measure_median_seconds(lambda n: ask(f"dice add more{n} d{n}", manager), range(1, 10))
        close_databases()
    return [
        "PostgreSQL" if postgres else "SQLite",
        *map(format_milliseconds, (*query_times, imported, added)),
    ]


def run():
    """Print the table of storage timings for each available database."""
    header = ["Database", "Question, 1 server", "10,000 servers", "10,000, a server's first"]
    postgres = filter(None, [os.environ.get("ODDSMITH_TEST_POSTGRES")])
    print_table([*header, "Import 500 dice", "Add one to 500"], map(_measure_row, [None, *postgres]))


if __name__ == "__main__":
    run()
