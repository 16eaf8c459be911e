"""Every example in the help pages and the docs runs, fits a phone, and draws."""

import re
from pathlib import Path

import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.command import list_command_names
from oddsmith.queries.commands.autocomplete import complete_text
from oddsmith.queries.commands.registry import find_command, list_commands
from oddsmith.queries.responses.answer import File
from oddsmith.render.json_line import serialize_answer
from oddsmith.render.message import render_answer
from oddsmith.render.picture import render_png
from oddsmith.render.tables import PHONE_WIDTH, format_table, measure_display_width
from oddsmith.render.terminal import format_terminal_text

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```yaml\n(.*?)```|```.*?```|`!([a-z][^`\n]*)`", re.DOTALL)
each_command = pytest.mark.parametrize("command", list_commands(), ids=lambda command: command.name)


@pytest.fixture
def manager(tmp_path):
    return Context(Requester(server=1, user=2, manager=True), Settings(tmp_path, tmp_path))


def assert_presentable(answer):
    assert serialize_answer(answer) and answer.headline in format_terminal_text(answer)
    assert len(render_answer(answer).content) <= 2000
    for table in answer.tables:
        assert (
            max(map(measure_display_width, format_table(table, PHONE_WIDTH).splitlines())) <= PHONE_WIDTH
        ), table
    if answer.chart:
        assert answer.chart.alt_text and render_png(answer.chart).startswith(b"\x89PNG")


@each_command
def test_a_commands_examples_run(command, manager):
    assert command.examples
    for example in command.examples:
        assert_presentable(ask(example.line, manager))


@each_command
def test_a_commands_help_fits_one_message(command):
    page = ask(f"help {command.name}")
    assert not render_answer(page).files
    assert all(f"`{option.name}" in "".join(page.notes) for option in command.options)
    if command.needs_text:
        assert ask(command.name).notes == page.notes


def test_no_two_commands_share_a_name():
    assert len(set(list_command_names(list_commands()))) == len(list_command_names(list_commands()))
    assert not render_answer(ask("help")).files


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, manager):
    text = page.read_text("utf-8")
    for homebrew, line in EXAMPLE.findall(text):
        if homebrew:
            assert ask("dice import", manager._replace(attachment=File("dice.yaml", homebrew.encode()))).once
        elif line:
            assert_presentable(ask(line.replace("\\|", "|"), manager))
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_autocomplete_finishes_names_and_options():
    assert "8:rolltwice" in complete_text(find_command("init"), "8:roll", Context())
    assert complete_text(find_command("init"), "8 1 ties=c", Context()) == ["8 1 ties=c", "8 1 ties=coin"]
