"""Every example's buttons reproduce the answer that they are attached to."""

import pytest

from oddsmith.cogs.reply import ButtonId, ButtonPurpose
from oddsmith.cogs.workers import jobs, record_jobs
from oddsmith.config.settings import Settings
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.commands.registry import list_commands

# Buttons stay in channels for years, so this must be understood by every later release.
RELEASED_ID = "odds1:c:b1a2bc2ec500004:f4afca94:odds 2d6 >= 7"


def test_a_released_id_is_still_read():
    assert ButtonId.parse(RELEASED_ID) == (
        ButtonPurpose.CHART,
        800000000000000004,
        "f4afca94",
        "odds 2d6 >= 7",
    )
    assert ButtonId.parse("some-other-cog:chart") is None


@pytest.mark.parametrize("command", list_commands(), ids=lambda command: command.name)
def test_another_person_can_press_the_buttons_of_each_example(command, tmp_path):
    settings = Settings(tmp_path, tmp_path)
    requester, presser = Requester(1, 2**62, manager=True), Requester(1, 3)
    for example in command.examples:
        reply = jobs.answer(example.line, Context(requester, settings, prefix="!"))
        if reply.long_lines:
            record_jobs.store_button_lines(reply.long_lines, requester, settings)
        for _, button_id in reply.buttons:
            assert len(button_id.custom_id) <= 100
            if button_id.purpose in (ButtonPurpose.CHART, ButtonPurpose.TABLE):
                pressed = jobs.answer_button(
                    ButtonId.parse(button_id.custom_id), Context(presser, settings, prefix="/")
                )
                assert pressed.status == "answered", example.line
                assert (pressed.chart is not None) == (button_id.purpose is ButtonPurpose.CHART)
