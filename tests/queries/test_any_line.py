"""Properties of parsing that hold for every command, on its examples and on lines as users type them."""

import json
import random
import re
from pathlib import Path

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.command import Topic
from oddsmith.queries.commands.registry import find_command, list_commands
from oddsmith.queries.parsing.argument_types import Flag
from oddsmith.queries.parsing.vocabulary import load_vocabulary
from oddsmith.render.json_line import serialize_answer

USER_LINES = (
    (Path(__file__).parents[1] / "acceptance" / "cases" / "typed.jsonl").read_text("utf-8").splitlines()
)
COMMANDS = [
    command
    for command in list_commands()
    if command.topic is not Topic.HOMEBREW and not command.writes_storage
]
ODD_WORDS = '0 -1 1 2 100 0.5 1/3 999999 1e9 d6 2d6! vs , = x é " ( 1..3 not twice'.split()  # noqa: SIM905
# A number by itself: not part of a word such as `pf2e`, or of a decimal.
NUMBER = re.compile(r"(?<![\w.,])[0-9]+(?![\w.,]*[a-ce-wyz.,])|(?<=\dd)[0-9]+(?!\w)", re.IGNORECASE)
# A fight takes as long as a thousand other questions.
MAX_ENCOUNTER_LINES = 3

each_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)


def list_lines(command):
    source_text = [json.loads(case)["ask"] for case in USER_LINES]
    lines = [example.line for example in command.examples]
    lines += [line for line in source_text if find_command(line.split()[0]) is command]
    lines = [line for line in lines if not re.match(r"\w+ (add|set) ", line)]
    return lines[:MAX_ENCOUNTER_LINES] if command.name == "encounter" else lines


def get_outcome(line):
    """Return the meaning of `line` as far as its reply shows it, or None if it is refused."""
    try:
        answer = ask(line)
    except Refusal:
        return None
    # A roll's values are random, but its footer starts with the dice.
    return answer.reading.partition(" · ")[0] if answer.once else answer.values


@each_command
def test_stop_words_and_case_never_change_an_answer(command):
    for line in list_lines(command):
        name, _, text = line.partition(" ")
        if text and "#" not in text:
            expected = get_outcome(line)
            assert get_outcome(f"{name.upper()} what are the odds for {text} please?") == expected, line


@each_command
def test_the_order_of_named_options_never_changes_an_answer(command):
    names = "|".join(option.name for option in command.options)
    for line in list_lines(command):
        name, *words = line.split()
        named = [word for word in words if names and re.fullmatch(rf"(?:{names})=[\w.%/]+", word)]
        # In `attack`, an option's position determines which attack it applies to.
        if (
            named
            and not (command.binds_own_options and ("," in line or " vs " in line))
            and "target=" not in line
        ):
            rest = [word for word in words if word not in named]
            assert get_outcome(" ".join([name, *rest, *reversed(named)])) == get_outcome(line), line


@each_command
def test_an_options_synonyms_mean_what_its_name_does(command):
    vocabulary = load_vocabulary(command.name)
    for option in command.options:
        given = re.compile(
            rf"(?<= ){option.name}(?= |$)"
            if isinstance(option.value_type, Flag)
            else rf"(?<= ){option.name}(?==)"
        )
        line = next(filter(given.search, list_lines(command)), None)
        synonyms = [
            name for name, option_name in vocabulary.option_aliases.items() if option_name == option.name
        ]
        synonyms += [
            " ".join(words)
            for words, meanings in vocabulary.option_keywords.items()
            if {meaning.option_name for meaning in meanings} == {option.name} and all(map(str.isalpha, words))
        ]
        expected = line and get_outcome(line)
        for synonym in synonyms[:8] if line else ():
            assert get_outcome(given.sub(synonym, line)) == expected, (line, synonym)


@each_command
def test_no_number_in_an_accepted_line_goes_unused(command):
    def reply(line):
        try:
            answer = ask(line)
        except Refusal:
            return None
        return (
            (answer.reading, len(answer.values.get("rolls", ()))) if answer.once else serialize_answer(answer)
        )

    for line in list_lines(command):
        before = reply(line)
        # `2d20 adv` is another way to write `1d20 adv`.
        for number in NUMBER.finditer(line.replace("1d20", "xd20")) if before else ():
            changed = f"{line[: number.start()]}{int(number[0]) + 1}{line[number.end() :]}"
            assert reply(changed) != before, changed


@each_command
def test_a_mangled_line_is_answered_or_refused_and_every_offered_line_runs(command):
    rng = random.Random(command.name)
    lines, tries, answered = list_lines(command), 15 if command.name == "encounter" else 80, 0
    for _ in range(tries):
        name, *words = rng.choice(lines).split()
        index = rng.randrange(len(words) + 1)
        option = f"{rng.choice(command.options).name}=" if command.options else ""
        misspelt = [word[:1] + word[2:] for word in words[index : index + 1]]
        words[index : index + 1] = rng.choice(
            [
                [],
                misspelt,
                [rng.choice(ODD_WORDS)],
                [option + rng.choice(ODD_WORDS), *words[index : index + 1]],
            ]
        )
        try:
            reply = ask(" ".join([name, *words]))
            assert serialize_answer(reply).startswith('{"ok": true')
            answered += 1
        except Refusal as refusal:
            assert refusal.message
            reply = refusal
        for suggestion in reply.suggestions:
            assert ask(suggestion.line).headline
    assert answered >= tries / 10
