"""A new GM prepares a fight, typing only what the bot's own pages have shown."""

import re

import pytest

from tests.cogs.simulated import get_button_labels

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Model-written.
BOSS = """\
Grak the Warchief
Medium Fey (Goblinoid), Lawful Evil
AC 16 Initiative +2 (12)
HP 60 (8d8 + 24)
Speed 30 ft.
Str 16 +3 +3 Dex 14 +2 +2 Con 16 +3 +3
Int 10 +0 +0 Wis 12 +1 +1 Cha 14 +2 +2
CR 3 (XP 700; PB +2)
Actions
Multiattack. Grak makes two Greataxe attacks.
Greataxe. Melee Attack Roll: +5, reach 5 ft. Hit: 9 (1d12 + 3) Slashing damage.
"""


async def test_from_help_to_a_hard_fight_with_a_pasted_boss(server):
    sent = []

    async def send_message(text):
        sent.append(text)
        return await server.send_message(text, server.gm)

    assert re.search(r"`!encounter [^`]* hard", (await send_message("!help")).content)
    page = (await send_message("!help encounter")).content
    assert "`group add party " in page and "`monster add`" in page and "your own boss" in page
    assert "Saved" in (await send_message("!group add party fighter 3, cleric 3, rogue 3, wizard 3")).content
    assert "Saved the monster `Grak the Warchief`" in (await send_message(f"!monster add\n{BOSS}")).content
    offers = await send_message("!encounter party hard Grak")
    *fights, more = get_button_labels(offers)
    assert offers.content.startswith("**Three hard fights")
    assert (len(fights), more) == (3, "Three more")
    assert all("Grak the Warchief" in label for label in fights)

    await server.gm.click(offers, label=more)
    others = server.list_replies()[-1]
    assert others.id != offers.id and set(get_button_labels(others)).isdisjoint(fights)
    await server.gm.click(offers, label=fights[0])
    (fight,) = (reply for reply in server.list_replies() if reply.id == offers.id)
    assert fight.content.startswith("**Hard: the party wins")
    assert len(sent) <= 8
