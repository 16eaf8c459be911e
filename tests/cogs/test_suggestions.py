"""The buttons of suggested lines. Jobs run in this process, so that chosen lines can suggest others."""

import asyncio
from dataclasses import replace

import pytest

from oddsmith.cogs.workers import jobs
from oddsmith.cogs.workers.pool import WorkerPool
from oddsmith.queries import Refusal, ask
from oddsmith.queries.responses.answer import Suggestion
from tests.cogs.simulated import (
    INIT,
    LONG,
    ROLL,
    create_bot,
    get_button_labels,
    get_file_names,
    get_last_response,
    render_reply_text,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")

LOG = ("shots.csv", b"chance,hit\n" + b"85,1\n85,0\n50,1\n65,0\n" * 20)
UNDER_ANSWERS = {
    "odds 2d6": [Suggestion("odds 3d6", "Three dice"), Suggestion(LONG, "Long"), Suggestion("odds 3d6")],
    INIT: [Suggestion("odds 3d6", "Three dice")],
    "roll 21d1000": [Suggestion(ROLL, "Roll again"), Suggestion("odds 3d6", "Its odds")],
}
UNDER_REFUSALS = {
    "odds which": [Suggestion(ROLL, "Roll"), Suggestion(INIT), Suggestion("odds 2d6 +", "Broken")],
    "odds help": [
        Suggestion("help", "Help"),
        Suggestion(LONG, "Long"),
        Suggestion("dice add x7 [7]", "Save"),
    ],
    "fair which": [Suggestion("fair again", "This column")],
    "fair again": [Suggestion("fair", "That way round")],
}


def ask_with_suggestions(line, context):
    if line in UNDER_REFUSALS:
        raise Refusal("Which do you mean?").add_suggestions(*UNDER_REFUSALS[line])
    return replace(ask(line, context), suggestions=UNDER_ANSWERS.get(line, ()))


@pytest.fixture(autouse=True)
def suggestions(env, monkeypatch):
    async def run_in_process(_, job):
        await asyncio.sleep(0)
        return job(), 0

    monkeypatch.setattr(jobs, "ask", ask_with_suggestions)
    monkeypatch.setattr(WorkerPool, "run", run_in_process)


async def test_the_requesters_press_replaces_the_reply_and_its_picture(server):
    first = await server.send_message(f"!{INIT}")
    assert (get_button_labels(first), get_file_names(first)) == (["Three dice", "Full table"], ["chart.png"])
    await server.player.click(first, label="Three dice")
    (reply,) = server.list_replies()
    assert (reply.id, reply.content) == (first.id, render_reply_text("odds 3d6"))
    assert (get_button_labels(reply), get_file_names(reply)) == (["Chart"], [])
    await server.other.click(reply, label="Chart")
    assert get_file_names(server.list_replies()[0]) == ["chart.png"]


async def test_a_refusal_lists_its_lines_and_becomes_an_answer_with_its_picture(server):
    refusal = await server.send_message("!odds which")
    assert f"Try `!{ROLL}`: Roll" in refusal.content
    await server.player.click(refusal, label=INIT)
    (reply,) = server.list_replies()
    assert (reply.content, get_file_names(reply)) == (render_reply_text(INIT), ["chart.png"])


async def test_the_new_answer_keeps_the_prefix_that_was_typed(server):
    await server.player.click(await server.send_message("!odds help"), label="Help")
    assert server.list_replies()[0].content == render_reply_text("help")


async def test_anyone_else_is_answered_in_private_with_their_own_rights(server):
    first = await server.send_message("!odds help", server.gm)
    private = get_last_response(await server.other.click(first, label="Long"))
    assert (private.ephemeral, private.content) == (True, render_reply_text(LONG))
    assert "Manage Server" in get_last_response(await server.other.click(first, label="Save")).content
    assert [(reply.content, get_button_labels(reply)) for reply in server.list_replies()] == [
        (first.content, get_button_labels(first))
    ]


async def test_a_line_that_fails_leaves_the_reply_for_another_try(server):
    first = await server.send_message("!odds which")
    assert get_last_response(await server.player.click(first, label="Broken")).ephemeral
    assert get_button_labels(server.list_replies()[0]) == get_button_labels(first)


async def test_a_slash_commands_private_refusal_becomes_an_answer_to_share(server):
    result = await server.send_slash_command("odds", text="which")
    assert f"Try `/{ROLL}`" in result.response.content
    await server.player.click(result.response, label="Roll")
    rolled = result.response.content
    assert "20d1000" in rolled
    assert (get_button_labels(result.response), server.list_replies()) == (["Share"], [])
    await server.player.click(result.response, label="Share")
    assert server.list_replies()[0].content.startswith(rolled)


async def test_a_suggested_roll_is_not_redone_by_an_edit(server):
    await server.player.click(await server.send_message("!odds which"), label="Roll")
    (rolled,) = server.list_replies()
    await server.player.edit(server.question, f"!{ROLL}")
    first, notice = server.list_replies()
    assert (first.content, get_button_labels(first)) == (rolled.content, [])
    assert "stands as it was first sent" in notice.content


async def test_a_second_press_that_was_already_on_its_way_rolls_nothing(server):
    first = await server.send_message("!odds which")
    stored = server.env.backend.get_message(server.channel.id, first.id)
    buttons = stored.components
    await server.player.click(first, label="Roll")
    (rolled,) = server.list_replies()
    stored.components = buttons
    assert (
        "already been replaced" in get_last_response(await server.player.click(first, label="Roll")).content
    )
    assert [reply.content for reply in server.list_replies()] == [rolled.content]


async def test_no_button_rolls_again_or_replaces_a_roll(server):
    rolled = await server.send_message("!roll 21d1000")
    assert get_button_labels(rolled) == ["Its odds"]
    odds = get_last_response(await server.player.click(rolled, label="Its odds"))
    assert (odds.ephemeral, odds.content) == (True, render_reply_text("odds 3d6"))
    assert [reply.content for reply in server.list_replies()] == [rolled.content]


async def test_a_file_is_read_again_for_each_question_about_it(server):
    by_prefix = await server.send_message("!fair which", attachments=[LOG])
    by_slash = (await server.send_slash_command("fair", text="which", file=LOG)).response
    for label in ("This column", "That way round"):
        await server.player.click(server.list_replies()[0], label=label)
        await server.player.click(by_slash, label=label)
    (reply,) = server.list_replies()
    assert reply.id == by_prefix.id
    assert "80 shots" in reply.content
    assert by_slash.content == reply.content


async def test_suggestions_survive_a_restart_and_so_does_a_messages_file(server, folder):
    short, long = await server.send_message("!odds 2d6"), await server.send_message("!odds help")
    with_file = await server.send_message("!fair again", attachments=[LOG])
    deleted = await server.send_message("!fair again", attachments=[LOG])
    await server.player.delete(server.question)
    by_slash = (await server.send_slash_command("fair", text="again", file=LOG)).response
    await server.env.restart_bot(create_bot(folder))
    await server.player.click(short, label="Three dice")
    await server.player.click(long, label="Long")
    await server.player.click(with_file, label="That way round")
    now = [reply.content for reply in server.list_replies()]
    assert now[:2] == [render_reply_text("odds 3d6"), render_reply_text(LONG)]
    assert "80 shots" in now[2]
    for reply in (deleted, by_slash):
        assert (
            "Send it again"
            in get_last_response(await server.player.click(reply, label="That way round")).content
        )
