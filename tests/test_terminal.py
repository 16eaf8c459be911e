import json
import os
import subprocess
import sys

import pytest

from oddsmith import terminal
from oddsmith.queries import ask


@pytest.fixture
def oddsmith(tmp_path):
    def run(*arguments, input_text="", python=("-m", "oddsmith.bot")):
        return subprocess.run(
            [sys.executable, *python, *arguments],
            input=input_text,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env={**os.environ, "ODDSMITH_DATA_DIR": str(tmp_path), "ODDSMITH_CONFIG_DIR": str(tmp_path)},
        )

    return run


def test_a_question_prints_the_wide_table(oddsmith):
    result = oddsmith("!init", "-1", "Big Bob=2", "--3x")
    assert (result.returncode, result.stdout) == (2, "")
    assert "`--3x`" in result.stderr
    result = oddsmith("!init", "-1", "Big Bob=2")
    assert result.returncode == 0
    assert "Big Bob +2  1.34  66.0%  34.0%" in result.stdout


def test_the_shell_outlives_a_refusal_and_rewrites_the_chart(oddsmith, tmp_path):
    result = oddsmith("--json", "--chart", "out.png", "shell", input_text="odds d6\nodds d0\ndmg 33\n")
    replies = list(map(json.loads, result.stdout.splitlines()))
    assert [reply["ok"] for reply in replies] == [True, False, True]
    assert replies[0].keys() == {"ok", "reading", "text", "values", "suggestions"}
    oddsmith("--chart", "dmg.png", "dmg", "33")
    assert (tmp_path / "out.png").read_bytes() == (tmp_path / "dmg.png").read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        ["--file", "missing.csv"],
        ["--chart", "missing/out.png"],
        ["--config", "missing"],
        ["--env", "missing"],
    ],
)
def test_a_bad_path_is_refused_by_name(oddsmith, flags):
    result = oddsmith(*flags, "odds", "d6")
    assert result.returncode == 2
    assert "missing" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    "line", ["init 8:rolltwice 1", "dmg 33", "odds 4d6kh3", "roll d20", "check blades 2", "shot 85"]
)
def test_a_text_answer_loads_no_heavy_library(oddsmith, line):
    script = "import sys, oddsmith.terminal as t; t.run_terminal(sys.argv[1:]); print(*sys.modules)"
    loaded = set(oddsmith(line, python=("-c", script)).stdout.split())
    assert "numpy" in loaded
    assert not loaded & {"discord", "matplotlib", "scipy", "sqlalchemy", "PIL", "numpy.ma"}
    assert not any(module.startswith("oddsmith.engine.simulation.") for module in loaded)


@pytest.mark.parametrize(("line", "status"), [("# Café", 0), ("ODDSMITH_DATABASE_URL=sécret", 2)])
def test_an_env_file_never_shows_in_an_error(oddsmith, tmp_path, line, status):
    (tmp_path / ".env").write_text(f"DISCORD_TOKEN=secret\n{line}\n", "cp1252")
    result = oddsmith("odds", "d6")
    assert result.returncode == status
    assert "cret" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("platform", "variable", "styled"),
    [
        ("linux", "OTHER", True),
        ("linux", "NO_COLOR", False),
        ("win32", "OTHER", False),
        ("win32", "WT_SESSION", True),
    ],
)
def test_escape_codes_go_only_to_a_terminal_that_shows_them(monkeypatch, capsys, platform, variable, styled):
    answer = ask("odds d6")
    for name in ("NO_COLOR", "WT_SESSION", "TERM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(sys, "platform", platform)
    terminal._print_answer(answer, as_json=False)
    assert ("\x1b" in capsys.readouterr().out) == styled
