"""The buttons on answers."""

import pytest

from tests.cogs.simulated import (
    INIT,
    LONG,
    ROLL,
    create_bot,
    get_button_labels,
    get_file_names,
    get_last_response,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_an_answer_too_long_for_a_message_becomes_a_file(server):
    reply = await server.send_message("!init 60x2 chart=no")
    wide = get_last_response(await server.other.click(reply, label="Full table"))
    assert wide.ephemeral
    assert len((await wide.attachments[0].read()).splitlines()) == 61


async def test_sharing_a_private_roll_shows_that_same_roll(server):
    result = await server.send_slash_command("roll", text="20d1000", private=True)
    rolled = result.response.content
    assert result.ephemeral
    assert server.list_replies() == []
    await server.player.click(result.response, label="Share")
    (shared,) = server.list_replies()
    assert shared.content == f"{rolled}\n-# Asked in private, then shared by {server.player.mention}"
    assert get_button_labels(result.response) == []


async def test_sharing_brings_the_picture_and_the_buttons(server):
    result = await server.send_slash_command("init", text="1 2 3", private=True)
    await server.player.click(result.response, label="Share")
    (shared,) = server.list_replies()
    assert (get_file_names(shared), get_button_labels(shared)) == (["chart.png"], ["Full table"])


async def test_buttons_survive_a_restart_and_a_roll_is_still_not_redone(server, folder):
    short, long = await server.send_message("!odds 4d6kh3"), await server.send_message(f"!{LONG}")
    wide = await server.send_message(f"!{INIT}")
    rolled = await server.send_message(f"!{ROLL}")
    await server.env.advance_time(3600)
    await server.env.restart_bot(create_bot(folder))
    for reply in (short, long):
        await server.other.click(reply, label="Chart")
    assert "14.7%" in get_last_response(await server.other.click(wide, label="Full table")).content
    await server.player.edit(server.question, f"!{ROLL}+0")
    *charted, _, roll = server.list_replies()
    assert [(get_file_names(reply), get_button_labels(reply)) for reply in charted] == [
        (["chart.png"], [])
    ] * 2
    assert roll.content == rolled.content
