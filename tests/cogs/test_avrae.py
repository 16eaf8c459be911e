"""Sharing `!` with Avrae."""

import pytest

from oddsmith.cogs.avrae import Ownership, classify_line
from oddsmith.queries.commands.registry import list_commands
from tests.cogs.loopback import Discord, launch_bot, payloads

AVRAE_COMMANDS = [
    *("r 1d20+5 adv", "roll d20", "ROLL blades 4", "help", "help init", "about", "init", "attack", "check"),
    *("init next", "init n", "init add 3 Goblin", "init join", "init join adv -b 2", "init madd goblin"),
    *("init hp GO1 -7", "init move 12", "init note Bob hp=5", "init madd ogre -n 2"),
    *("attack longsword -t goblin", "attack dagger adv", 'attack "+1 longsword" adv1', "attack +1 longsword"),
    *("attack list", "attack add Bite -b 5 -d 1d6", "attack bow —t GO1", "attack rapier -d1 2d6"),
    *("check stealth adv", "check perception -dc 15", "check perc", 'check "sleight of hand"', "check hand"),
    *("check stelth adv", "check animal handling", "check str 2"),
    *("save dex", "save death", "save death fail", "save wis -b 1d4 -dc 14", "save constitution dis"),
    *("character Thorin", "character list", "monster ogre", "monster adult red dragon", "monster"),
]
SHARED = [
    *(
        "init 8:rolltwice 1 0",
        "init Thorin +1",
        "init party vs 3 goblins",
        "init -1 +2",
        "init Nyx 4 Borin 0",
    ),
    *("attack +5 1d8 ac=15", "attack +11 vs AC 20", "attack d20+6 1d6+4", "attack +5 -d4 1d8"),
    *("check blades 4", "check +5 dc 15", "check savage", "check stealth +9 vs dc 16"),
    *("save +5 dc 14", "save 8d6 dc 15", "save dc 15 +2", "save death successes=1"),
    *("monster cr 5", "character level 5"),
]


@pytest.mark.parametrize(
    ("lines", "whose"),
    [
        (AVRAE_COMMANDS, Ownership.AVRAE),
        (SHARED, Ownership.SHARED),
        (["odds d20", "initiative 1 2", "atk"], Ownership.ODDSMITH),
    ],
)
def test_whose_line_it_is(lines, whose):
    assert [line for line in lines if classify_line(line) is not whose] == []


def test_our_examples_stay_ours_unless_avrae_would_act_on_them():
    examples = [example.line for command in list_commands() for example in command.examples]
    left = {line.split()[0] for line in examples if " " in line and classify_line(line) is Ownership.AVRAE}
    assert left == {"roll", "help", "monster", "character"}


async def test_the_real_bot_beside_avrae(tmp_path):
    async with Discord(servers=1) as discord, launch_bot(discord, tmp_path, ODDSMITH_WORKERS=1) as bot:
        server = await discord.join(other_bot=payloads.AVRAE_ID)
        person = discord.create_user_id()

        async def send_message(text):
            return await discord.send_message(text, server=server, user=person)

        async def get_reply_text(text):
            return (await (await send_message(text)).wait_for_text()).content

        assert "2d6" in await get_reply_text("!odds 2d6")
        unanswered = [await send_message(f"!{line}") for line in (*AVRAE_COMMANDS, "csettings", "inti next")]
        unanswered += [await send_message(line) for line in ("!init 1 2 die=x", "!check nogame 4")]
        await discord.edit(unanswered[0], "!r 1d20+6")
        await discord.edit(unanswered[1], "!attack +5 1d8 ac=x")
        # One user's queries are answered in order, so this reply means that the earlier ones were handled.
        for line in ("init 8:rolltwice 1 0", "attack +5 1d8 ac=15", "check blades 4", "initiative 1 2"):
            assert (await get_reply_text(f"!{line}")).startswith("**")
        assert [asked.payload["content"] for asked in unanswered if asked.replies] == []
        await discord.edit(unanswered[2], "!init 1 2")
        assert "goes first" in (await unanswered[2].wait_for_text()).content

        assert "Example" in await get_reply_text("!odds 2d6 +")
        assert "`d1`" in await get_reply_text(f"<@{payloads.BOT_ID}> roll d1")
        assert (
            "`d1`"
            in (
                await (await discord.send_slash_command("roll", text="d1", server=server)).wait_for_text()
            ).content
        )
        assert "I leave it `!roll`" in await get_reply_text("!settings")
        assert "I leave it `!roll`" in await get_reply_text(f"<@{payloads.BOT_ID}> help")
        assert (
            "Avrae"
            in (await (await discord.send_slash_command("settings", server=server)).wait_for_text()).content
        )
        assert "Avrae" not in await get_reply_text("!settings prefix=?")
        assert "`d1`" in await get_reply_text("?r d1")

        server = await discord.join(other_bot=12345)
        assert "`d1`" in await get_reply_text("!r d1")
        assert "Avrae" not in await get_reply_text("!settings")
        assert "Bug" not in bot.log
