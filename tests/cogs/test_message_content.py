"""Text outside a message's `content`: forwards, embeds, components and long pastes."""

import discord
import pytest

from tests.cogs.simulated import get_file_names
from tests.cogs.test_message_commands import BLOCK

pytestmark = pytest.mark.asyncio(loop_scope="module")

# 9 of the 20 faces are 12 or more.
ROLL, EXPECTED_PROBABILITY = "1d20 (12) + 5 = `17`", "45.0%"
IMAGE = ("cat.png", b"\x89PNG")


def build_layout(text):
    section = discord.ui.Section(text, accessory=discord.ui.Button(label="Again", custom_id="again"))
    return discord.ui.LayoutView().add_item(discord.ui.Container(section))


async def post_as_bot(server, **arguments):
    return await server.env.bot.get_channel(server.channel.id).send(**arguments)


@pytest.mark.parametrize("is_forwarded", [False, True])
@pytest.mark.parametrize(
    "build_arguments",
    [
        lambda: {"content": ROLL},
        lambda: {"embed": discord.Embed(title=ROLL)},
        lambda: {"embed": discord.Embed(title="Stealth").set_author(name=ROLL)},
        lambda: {"embed": discord.Embed().add_field(name=ROLL, value="Hit!")},
        lambda: {"view": build_layout(ROLL)},
    ],
    ids=["content", "title", "author", "field name", "components"],
)
async def test_a_roll_is_found_in_any_part_of_a_message(server, build_arguments, is_forwarded):
    message = await post_as_bot(server, **build_arguments())
    if is_forwarded:
        message = await server.other.forward(message, server.channel)
    assert EXPECTED_PROBABILITY in (await server.send_message("!odds", reply_to=message)).content
    result = await server.player.context_menu(server.channel, "Odds", message)
    assert EXPECTED_PROBABILITY in result.response.content


async def test_an_embedded_stat_block_takes_its_name_from_the_title(server):
    embed = discord.Embed(title="Bog Chief", description="Medium Humanoid, Neutral").set_author(name="Ann")
    for name, value in {
        "Armor Class": "16",
        "Hit Points": "60 (8d8 + 24)",
        "Challenge": "3 (700 XP)",
    }.items():
        embed.add_field(name=name, value=value)
    embed.add_field(name="Actions", value=BLOCK.splitlines()[-1], inline=False)
    await server.gm.context_menu(server.channel, "Add monster", await post_as_bot(server, embed=embed))
    reply = await server.send_message("!monster bog chief")
    assert "AC 16, 60 HP" in reply.content and "Club" in reply.content


async def test_a_forwarded_file_is_read_by_add_monster(server):
    post = await server.other.send(server.channel, attachments=[IMAGE, ("message.txt", BLOCK.encode())])
    await server.gm.context_menu(server.channel, "Add monster", await server.gm.forward(post, server.channel))
    assert "AC 16, 60 HP" in (await server.send_message("!monster bog chief")).content


@pytest.mark.parametrize(
    ("content", "paste"), [("", f"!monster add {BLOCK}"), ("!monster add", BLOCK)], ids=["whole", "rest"]
)
async def test_a_long_paste_saves_a_monster(server, content, paste):
    await server.send_message(content, server.gm, attachments=[("message.txt", paste.encode())])
    assert "AC 16, 60 HP" in (await server.send_message("!monster bog chief")).content


async def test_a_long_paste_continues_a_command_that_reads_no_file(server):
    mention = server.env.bot.user.mention
    for content, paste in (("!odds", b"2d6"), (mention, b"!odds 2d6"), ("", b"\xef\xbb\xbf!odds 2d6\r\n")):
        assert (
            "averages 7" in (await server.send_message(content, attachments=[("message.txt", paste)])).content
        )


async def test_a_paste_or_file_that_is_no_command_gets_no_reply(server):
    for attachment in (("message.txt", b"Session notes"), ("notes.txt", b"!odds 2d6")):
        assert await server.send_message("", attachments=[attachment]) is None


async def test_an_attached_image_is_ignored(server):
    reply = await server.send_message("!odds 2d6", attachments=[IMAGE])
    assert "averages 7" in reply.content and IMAGE[0] not in get_file_names(reply)
    await server.send_message(
        "!dice import", server.gm, attachments=[IMAGE, ("a.yaml", b"dice: {seven: [7]}")]
    )
    assert ": 7" in (await server.send_message("!roll seven", attachments=[IMAGE, IMAGE])).content


async def test_a_message_forwarded_to_the_bot_is_read_as_a_roll_and_never_as_a_command(server):
    for content, expected in ((ROLL, EXPECTED_PROBABILITY), ("!dice add mine seven [7]", "no roll")):
        source = await post_as_bot(server, content=content)
        reference = {"type": 1, "channel_id": str(server.channel.id), "message_id": str(source.id)}
        await server.player.send_dm(reference=reference)
        assert expected in server.player.user.dm_channel.last_message.content
