"""What the real process tells its operator when Discord will not have it."""

import logging
import shutil
import ssl
import subprocess

import pytest

from oddsmith.cogs.launch import EXIT_BAD_SETTINGS, RedactingFormatter
from tests.cogs.loopback import BotProcess, Discord, launch_bot, payloads


@pytest.mark.parametrize(
    ("body", "explanation"),
    [
        ({"code": 30034, "message": "Too many command creates today"}, ["Too many command creates today"]),
        (
            {
                "code": 50035,
                "message": "Invalid Form Body",
                "errors": {"0": {"name": {"_errors": [{"code": "BAD", "message": "That name is taken"}]}}},
            },
            ["command 'about'", "That name is taken"],
        ),
    ],
)
async def test_a_rejected_sync_keeps_discords_explanation(tmp_path, body, explanation):
    async with Discord(servers=1) as discord:
        discord.rejections["/commands"] = body, 400
        async with launch_bot(discord, tmp_path, ODDSMITH_WORKERS=1) as bot:
            assert [words for words in explanation if words not in bot.log] == []
            assert "2d6" in (await (await discord.send_message("!odds 2d6")).wait_for_text()).content
        assert "Sent the slash commands" not in bot.log


async def test_a_gateway_that_is_not_found_is_worth_a_restart_and_shows_no_secret(tmp_path):
    async with Discord() as discord:
        discord.rejections["/gateway/bot"] = {"code": 0, "message": f"Nothing for {payloads.TOKEN}"}, 404
        bot = BotProcess(discord, tmp_path, ODDSMITH_WORKERS=1)
        assert await bot.wait_for_exit() == 1
    assert "Discord cannot be reached" in bot.log
    assert "Nothing for [hidden]" in bot.log
    assert "Traceback" not in bot.log


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
async def test_missing_root_certificates_are_not_called_a_network_fault(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*make, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    async with Discord(tls=tls) as discord:
        bot = BotProcess(discord, tmp_path)
        assert await bot.wait_for_exit() == EXIT_BAD_SETTINGS
    assert "Install Certificates.command" in bot.log
    assert "network" not in bot.log
    assert "Traceback" not in bot.log


async def test_a_setting_that_has_swallowed_the_token_is_not_repeated(tmp_path):
    async with Discord() as discord:
        bot = BotProcess(discord, tmp_path, ODDSMITH_WORKERS=f"3DISCORD_TOKEN={payloads.TOKEN}")
        assert await bot.wait_for_exit() == EXIT_BAD_SETTINGS
    assert "ODDSMITH_WORKERS must be" in bot.log
    assert payloads.TOKEN not in bot.log


@pytest.mark.parametrize(
    "text", ["postgresql://me:hunter2@db/x", "postgresql://me:a@hunter2@db", "db/x?password=hunter2", "t0ken"]
)
def test_a_logged_traceback_shows_no_secret(text):
    record = logging.makeLogRecord({"msg": "Failed", "exc_info": (ValueError, ValueError(text), None)})
    logged = RedactingFormatter("t0ken").format(record)
    assert "[hidden]" in logged
    assert "hunter2" not in logged
    assert "t0ken" not in logged
