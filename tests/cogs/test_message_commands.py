import pytest

from tests.cogs.simulated import get_button_labels

pytestmark = pytest.mark.asyncio(loop_scope="module")

AVRAES = "**Result**: 2d20kh1 (~~3~~, 14) + 5\n**Total**: 19"


async def test_odds_as_a_reply_says_how_lucky_the_roll_was(server):
    roll = await server.other.send(server.channel, AVRAES)
    assert "57.8%" in (await server.send_message("!odds", reply_to=roll)).content


async def test_the_message_command_offers_a_messages_other_rolls(server):
    text = "**To Hit**: 1d20 (12) + 5 = `17`\n**Damage**: 1d8 (4) + 3 = `7`"
    roll = await server.other.send(server.channel, text)
    reply = (await server.player.context_menu(server.channel, "Odds", roll)).response
    assert "45.0%" in reply.content
    assert any("1d8 + 3" in label for label in get_button_labels(reply))


async def test_a_message_with_no_roll_is_refused(server):
    chat = await server.other.send(server.channel, "see you at 8")
    assert "no roll" in (await server.send_message("!odds", reply_to=chat)).content


BLOCK = """Bog Chief
Medium Humanoid, Neutral
AC 16
HP 60 (8d8 + 24)
CR 3 (XP 700; PB +2)
Actions
Club. Melee Attack Roll: +5, reach 5 ft. Hit: 10 (2d6 + 3) Bludgeoning damage.
"""


async def test_a_posted_stat_block_is_saved_by_a_gm_alone(server):
    post = await server.other.send(server.channel, BLOCK)
    denied = await server.player.context_menu(server.channel, "Add monster", post)
    assert "Manage Server" in denied.response.content
    await server.gm.context_menu(server.channel, "Add monster", post)
    assert "AC 16, 60 HP" in (await server.send_message("!monster bog chief")).content


async def test_a_long_stat_block_comes_through_a_form(server):
    opened = await server.send_slash_command("monster", server.gm, text="add")
    await server.gm.submit_modal(opened, {"text": BLOCK})
    assert "AC 16, 60 HP" in (await server.send_message("!monster bog chief")).content
