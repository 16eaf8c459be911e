"""First-time hosting setup, on the real processes."""

import os
import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from oddsmith.cogs.launch import EXIT_BAD_SETTINGS
from oddsmith.config.settings import load_settings
from tests.cogs.loopback import BotProcess, Discord, launch_bot, payloads
from tests.cogs.loopback.asked import wait_until

ROOT = Path(__file__).parents[1]
SMALL = {"ODDSMITH_WORKERS": 1, "ODDSMITH_DEADLINE_SECONDS": 60}


@pytest.fixture
async def discord():
    async with Discord() as discord:
        yield discord


async def get_reply_text(discord, line):
    return (await (await discord.send_message(line, user=5)).wait_for_text()).content


@pytest.mark.parametrize(
    ("encoding", "line", "cause"),
    [
        ("utf-16", "ODDSMITH_WORKERS=3DISCORD_TOKEN=the.secret", "ODDSMITH_WORKERS must be a whole number"),
        ("cp1252", "ODDSMITH_DATABASE_URL=postgresql://josé:the.secret@/x", "Save the file as UTF-8"),
    ],
)
async def test_a_bad_env_file_stops_the_bot_without_showing_a_secret(
    discord, tmp_path, encoding, line, cause
):
    (tmp_path / ".env").write_text(f"DISCORD_TOKEN={payloads.TOKEN}\n{line}\n", encoding)
    bot = BotProcess(discord, tmp_path)
    assert await bot.wait_for_exit() == EXIT_BAD_SETTINGS
    assert cause in bot.log
    assert not any(secret in bot.log for secret in ("the.secret", payloads.TOKEN, "Traceback"))


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be moved there")
async def test_a_vanished_data_directory_is_away_to_a_new_worker_too(discord, tmp_path):
    async with launch_bot(discord, tmp_path, **SMALL) as bot:
        assert "Made a new, empty database" in bot.log
        assert "Saved" in await get_reply_text(discord, "!dice add mine adv [77]")
        (tmp_path / "data").rename(tmp_path / "moved")
        assert "out of reach" in await get_reply_text(discord, "!roll adv")
        (first,) = bot.list_text_workers()
        first.kill()
        # This one may be lost with the worker.
        await get_reply_text(discord, "!odds d4")
        for line in ("!roll adv", "!dice add mine fresh d5"):
            assert "out of reach" in await get_reply_text(discord, line)
        assert "2d6" in await get_reply_text(discord, "!odds 2d6")
        assert first not in bot.list_text_workers()
        assert not (tmp_path / "data").exists()
        (tmp_path / "moved").rename(tmp_path / "data")
        assert "77" in await get_reply_text(discord, "!roll adv")


async def test_an_empty_database_is_reported_once_for_a_bot_in_servers(discord, tmp_path):
    # Quoted, as `docker run --env-file` passes it.
    environment = SMALL | {"DISCORD_TOKEN": f'"{payloads.TOKEN}"'}
    async with launch_bot(discord, tmp_path, **environment) as first_run:
        await wait_until(lambda: "already in 10 server(s)" in first_run.log)
        await get_reply_text(discord, "!odds d4")
    (warning,) = [line for line in first_run.log.splitlines() if "already in" in line]
    assert "WARNING" in warning and str(tmp_path / "data") in warning
    async with launch_bot(discord, tmp_path, **environment) as second_run:
        await get_reply_text(discord, "!odds d4")
    assert "already in" not in second_run.log


@pytest.mark.parametrize(
    ("value", "expected"),
    [('"a.b"', "a.b"), ("'a.b'", "a.b"), ('"a.b" # my bot', "a.b"), ('a"b"', 'a"b"'), ('""', None)],
)
def test_quotes_around_an_environment_variable_are_removed(monkeypatch, tmp_path, value, expected):
    for name in ("DISCORD_TOKEN", "ODDSMITH_DATABASE_URL"):
        monkeypatch.setenv(name, value)
    settings = load_settings(tmp_path / ".env")
    assert (settings.token, settings.database_url) == (expected, expected)


def parse_image_environment():
    lines = re.findall(r"(?m)^ENV (.*)", (ROOT / "Dockerfile").read_text())
    return dict(pair.split("=") for line in lines for pair in line.split())


def test_the_docker_command_restarts_after_a_reboot_and_mounts_both_directories():
    documentation = (ROOT / "docs/hosting.md").read_text("utf-8").replace("\\\n", "")
    (command,) = re.findall(r"(?m)^docker run .*", documentation)
    arguments = list(pairwise(shlex.split(command)))
    assert ("--restart", "unless-stopped") in arguments
    mount_points = [value.split(":")[1] for option, value in arguments if option == "-v"]
    for name in ("ODDSMITH_DATA_DIR", "ODDSMITH_CONFIG_DIR"):
        directory = parse_image_environment()[name]
        assert directory in mount_points
        # A host path in `.env` must not replace it.
        assert ("-e", f"{name}={directory}") in arguments


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
@pytest.mark.parametrize(
    ("token", "message", "expected_status"),
    [("wrong.token", "Idle until stopped", EXIT_BAD_SETTINGS), (payloads.TOKEN, "Exiting in 90 s", 1)],
)
async def test_a_failure_in_the_image_delays_the_exit(discord, tmp_path, token, message, expected_status):
    discord.rejections["/oauth2/applications/@me"] = {"code": 0, "message": "Not found"}, 404
    delay_exit = parse_image_environment()["ODDSMITH_DELAY_EXIT"]
    bot = BotProcess(discord, tmp_path, DISCORD_TOKEN=token, ODDSMITH_DELAY_EXIT=delay_exit)
    try:
        await wait_until(lambda: message in bot.log)
        with pytest.raises(subprocess.TimeoutExpired):
            bot.child.wait(1)
        bot.child.terminate()
        assert await bot.wait_for_exit() == expected_status
    finally:
        bot.kill()


def test_the_documented_erasure_reaches_the_services_database(gm, tmp_path):
    unit = dict(re.findall(r"(?m)^(\w+)=(.*)", (ROOT / "deploy/oddsmith.service").read_text()))
    (documented,) = re.findall(r"`sudo (.*forget confirm)`", (ROOT / "docs/privacy.md").read_text("utf-8"))
    variable, program, *arguments = shlex.split(documented)
    assert program == unit["ExecStart"]
    assert variable in unit["Environment"].replace("%S", "/var/lib").split()
    gm.ask("dice add wild d3")
    env_file = tmp_path / "service.env"
    env_file.write_text(f"ODDSMITH_DATABASE_URL=sqlite:///{gm.settings.database_file}")
    here = {unit["EnvironmentFile"]: str(env_file), "ID": "111"}
    command = [sys.executable, "-m", "oddsmith.bot", *(here.get(word, word) for word in arguments)]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ODDSMITH_")}
    environment = inherited | {"ODDSMITH_DATA_DIR": str(tmp_path / "elsewhere")}
    output = subprocess.check_output(command, env=environment, cwd=tmp_path, encoding="utf-8")
    assert "1 die" in output and str(gm.settings.database_file) in output
    gm.get_refusal_message("odds wild")


def test_the_readme_gives_each_command_for_powershell_5():
    readme = (ROOT / "README.md").read_text("utf-8")
    shell, powershell = (
        "".join(re.findall(rf"(?s)```{kind}\n(.*?)```", readme)) for kind in ("sh", "powershell")
    )
    assert shell
    translated = shell.replace(" &&", ";").replace("python3", "py").replace(".venv/bin/", ".venv\\Scripts\\")
    assert powershell == translated
