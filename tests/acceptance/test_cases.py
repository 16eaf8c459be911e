"""The acceptance cases, through `oddsmith --json shell`. Cases with the same flags share a process.

The lines in `typed.jsonl` are model-written, from `help` alone.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def iter_batches():
    for file in sorted((HERE / "cases").glob("*.jsonl")):
        by_flags = defaultdict(list)
        for case in map(json.loads, file.read_text("utf-8").splitlines()):
            by_flags[tuple(case.get("flags", ())), tuple(case.get("imports", ()))].append(case)
        for index, (setting, cases) in enumerate(by_flags.items()):
            yield pytest.param(*setting, cases, id=f"{file.stem}-{index}")


def get_by_path(value, path):
    if not path:
        return value
    step, *rest = path
    if step == "*":
        return [get_by_path(item, rest) for item in value]
    return get_by_path(value[int(step) if isinstance(value, list) else step], rest)


def assert_agrees(actual, expected, tolerance, line):
    if isinstance(expected, dict):
        assert (
            set(expected["has"]) <= set(actual)
            if "has" in expected
            else expected["from"] <= actual <= expected["to"]
        ), line
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_agrees(*pair, tolerance, line)
    elif expected is None or isinstance(expected, str | bool):
        assert actual == expected, line
    else:
        assert actual == pytest.approx(expected, rel=1e-8, abs=tolerance), line


def assert_case_satisfied(case, reply, ask):
    assert reply["ok"] != ("refuse" in case), (case["ask"], reply)
    if "refuse" in case:
        assert case["refuse"].lower() in reply["error"].lower()
        assert "bug" not in reply["error"]
        return
    assert re.search(case.get("says", ""), reply["text"], re.IGNORECASE), case["ask"]
    expected = case.get("expect", {})
    if "rolls" in case:
        expected = {
            "at_least": ask(f"odds ({case['rolls']}) >= {reply['values']['total']}")["values"]["chance"]
        }
    for path, expected_value in expected.items():
        assert_agrees(
            get_by_path(reply["values"], path.split(".")),
            expected_value,
            case.get("within", 1e-12),
            case["ask"],
        )


def is_case_satisfied(case, reply, ask):
    try:
        assert_case_satisfied(case, reply, ask)
    except AssertionError, LookupError:
        return False
    return True


@pytest.mark.parametrize(("flags", "imports", "cases"), list(iter_batches()))
def test_cases_hold(flags, imports, cases, tmp_path):
    command = [sys.executable, "-m", "oddsmith.bot", "--json", *(flag.format(shared=HERE) for flag in flags)]
    env = {**os.environ, "ODDSMITH_DATA_DIR": str(tmp_path), "ODDSMITH_CONFIG_DIR": str(tmp_path)}
    options = {"cwd": tmp_path, "env": env, "encoding": "utf-8", "stdout": subprocess.PIPE}
    for file in imports:
        subprocess.run(
            [*command, "--file", file.format(shared=HERE), "dice", "import"], check=True, **options
        )
    with subprocess.Popen([*command, "shell"], stdin=subprocess.PIPE, **options) as shell:

        def ask(line):
            print(line, file=shell.stdin, flush=True)
            return json.loads(shell.stdout.readline())

        for case in cases:
            reply = ask(case["ask"])
            offered = reply["suggestions"] if case.get("offered") else []
            if not any(is_case_satisfied(case, ask(line), ask) for line in offered):
                assert_case_satisfied(case, reply, ask)
