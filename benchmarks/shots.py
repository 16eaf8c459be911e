"""Benchmark `shot`, `rapid`, `streak`, `drop`, `scum` and `fair`, and the error rates of `fair`."""

import io

import numpy as np
import xlsxwriter

from benchmarks import shots_verdicts
from benchmarks.timing import format_milliseconds, measure_median_seconds, print_table
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.responses.answer import File

# N is replaced by a different number in each run.
LINE_TEMPLATES = (
    "shot 85 75 N",
    "shot 10000xN",
    "shot 85 75 N 55 45 90 dmg=3-5 crit=25 hp=12",
    "shot 85 75 N 55 45 90 dmg=3-5 hp=12 justice=10 at=70",
    "shot 85 75 N 55 45 90 dmg=3-5 crit=25 hp=4,6,8",
    "rapid N dmg=3-5 hp=5",
    "streak N run=6 in=100",
    "streak N run=40 in=1000000000",
    "drop 1/N need=10 tries=700",
    "drop 0.6% soft=74 step=6% pity=90 need=7 since=N",
    "scum hit=N,75 miss=40,38",
    "scum 85 N 45 reloads=2",
    "fair 85=25/25 65=N/100",
    "fair d20 counts=" + "50," * 19 + "N",
)
_RUNS = range(61, 66)
_LOG_ROWS = 100_000


def _generate_log_rows(seed, decimals):
    rng = np.random.default_rng(seed)
    aims = rng.uniform(1, 99, _LOG_ROWS).round(decimals)
    results = np.where(rng.random(_LOG_ROWS) * 100 < aims, "hit", "miss")
    names = rng.choice(["Sniper", "Heavy", "Assault", "Support"], _LOG_ROWS)
    return [
        ("soldier", "chance", "result"),
        *zip(names.tolist(), aims.tolist(), results.tolist(), strict=True),
    ]


def _encode_csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


def _encode_xlsx(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def _iter_timings():
    for template in LINE_TEMPLATES:
        lines = [template.replace("N", str(number)) for number in _RUNS]
        yield f"`{lines[0]}`", format_milliseconds(measure_median_seconds(ask, lines))
    for name, encode, decimals in (
        ("CSV", _encode_csv, 0),
        ("CSV, nearly every chance different", _encode_csv, 6),
        ("xlsx", _encode_xlsx, 0),
    ):
        logs = [
            Context(attachment=File("log", encode(_generate_log_rows(seed, decimals)))) for seed in range(3)
        ]
        elapsed = measure_median_seconds(lambda context: ask("fair", context), logs)
        yield f"`fair`, {_LOG_ROWS:,} rows of {name}", format_milliseconds(elapsed)


def run():
    """Print the table of timings, then that of the verdicts of `fair`."""
    print_table(("Question", "Median time"), _iter_timings())
    shots_verdicts.run()


if __name__ == "__main__":
    run()
