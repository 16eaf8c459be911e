import re
from itertools import permutations
from random import Random

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.name_index import NameIndex
from oddsmith.queries.commands.shared.dice_sentences.reserved_words import DICE_NAMES
from oddsmith.queries.parsing.tokenizer import join_tokens

WORDS = """
    d20 d20+37 9d6 2d12 +41 -43 adv dis advantage dc ac at_least or_more 17+ 19 23 5s sixes
    on with of not nat crit twice
    drop_lowest keep_highest exploding reroll_1s hitting_on successes dice in_13_rolls
    vs or and , : = >= fire beat under
    between 11-16 how_many x3 all in_a_row # ! ability blades 85%
""".replace("_", "\0").split()


def test_order_stop_words_and_synonyms_change_nothing():
    random = Random(1)
    pieces = (["d20+5", "1d20 plus 5"], ["dc 15", "vs AC 15", "15 or more", "15+"], ["adv", "with advantage"])
    for order in permutations(pieces):
        for _ in range(8):
            line = " ".join(
                f"{random.choice(['for', 'on a', 'with'])} {random.choice(part)}" for part in order
            )
            assert ask(f"odds {line}").values["chance"] == pytest.approx(1 - 0.45**2), line


@pytest.mark.parametrize("command", ["odds", "roll", "compare 3d8,"])
def test_any_line_is_refused_or_uses_its_numbers_and_every_offer_runs(command):
    random, answered = Random(command), 0
    for _ in range(400):
        words = [random.choice(WORDS[:6]), *random.sample(WORDS, random.randint(1, 3))]
        random.shuffle(words)
        line = f"{command} {' '.join(words)}".replace("\0", " ")
        try:
            reply = ask(line)
        except Refusal as refusal:
            reply = refusal
        else:
            answered += 1
            if not {"#", "blades", "85%", "ac"}.intersection(words):
                shown = f"{reply.headline} {reply.reading} {reply.values}"
                assert all(number in shown for number in re.findall(r"\d\d", line)), line
        for suggestion in reply.suggestions:
            ask(suggestion.line)
    assert answered > 80


@pytest.mark.parametrize(
    "line",
    [
        "r=d20: if r = 20 then 4d6 else if r >= 10 then 2d6 else 0",
        "if d20 > 10 then 1 else 0",
        "(4d6 cancel below 2d6) count >= 3",
        "4d6 cancel all 2d6",
        "4d6 cancel below 2d6",
        "6d6 unique count >= 3",
        "3d6 beats 2d6",
        "7 from {24 land, 36 other}: land >= 3",
        "a=3 combat, b=2 combat: a skull > b white shield",
        "3 ability ro blank: hit + crit + advantage >= 2",
    ],
)
def test_the_vocabulary_leaves_the_notation_alone(line):
    canonical = NameIndex(Catalog(Context())).normalize_line(line, "odds", DICE_NAMES)
    assert join_tokens(canonical.tokens) == line
