"""Generates oversize lines from a command's examples and options, for the tests of the cost limits."""

import random
import re
from collections.abc import Iterator, Sequence

from oddsmith.queries.command import Command
from oddsmith.queries.parsing.argument_types import DiceText, Flag, Integer, ListOf

# The costliest input lies just inside a limit, so these include each order of magnitude that a limit has.
MAGNITUDES = (20, 50, 99, 300, 999, 3_000, 9_999, 99_999, 999_999, 10**9, 10**12, 10**15, 10**29, 10**400)
ITEM_COUNTS = (4, 8, 12, 30, 90, 250, 900, 4_000)
NUMBER_PATTERN = re.compile(r"(?<![\d.])(?<![a-ce-wyz])\d+")
DICE_PATTERN = re.compile(r"(?<![a-z])\d*d\d+")
DICE_SUFFIXES = ("", "", "", "!", "!!", "kh{}", "dl1", "r<{}", "mi{}", "cs>={}", " match", "*d{}", "/d{}")
SEPARATORS = (" ", " ", ", ", ", ", ",", " + ", "+", " vs ", " then ", " and ", " or ")


class LineInflater:
    """Enlarges the numbers, dice and lists in lines of `command`, reproducibly for one `seed`."""

    def __init__(self, command: Command, seed: int) -> None:
        self._command = command
        self._random = random.Random(f"{command.name} {seed}")

    def generate_lines(self, source_lines: Sequence[str], line_count: int) -> Iterator[str]:
        """Yield `line_count` lines, each one of `source_lines` after one to three mutations."""
        mutations = (
            *(self._inflate_number, self._inflate_number, self._inflate_dice, self._inflate_dice),
            *(self._repeat_words, self._insert_count, self._insert_range, self._append_option),
        )
        for _ in range(line_count):
            name, _, text = self._random.choice(source_lines).partition(" ")
            for mutate in self._random.choices(mutations, k=self._random.randint(1, 3)):
                text = mutate(text)
            yield f"{name} {text}"

    def _choose_number(self) -> int:
        return self._random.choice(MAGNITUDES[: self._random.choice((7, 9, len(MAGNITUDES)))])

    def _choose_range(self) -> str:
        start = self._random.choice((1, 1, self._choose_number()))
        return f"{start}..{start + self._choose_number()}"

    def _choose_dice(self) -> str:
        choose = self._random.choice
        size, item_count = self._choose_number(), choose(ITEM_COUNTS[:6])
        count = choose(("", "", 2, 10, self._choose_number()))
        suffix = choose(DICE_SUFFIXES).format(choose((2, size // 2, self._choose_number())))
        distinct_dice = [f"{count}d{max(size - index, index + 2)}{suffix}" for index in range(item_count)]
        return choose(
            (
                *[distinct_dice[0]] * 4,
                choose("++-*").join(distinct_dice),
                "{" + ",".join(distinct_dice) + "}" + choose(("", "kh1", "kh3", "kl2")),
                choose(("max", "min")) + "(" + ",".join(distinct_dice) + ")",
                "(" * item_count + "d4" + f")d{size}" * item_count,
                f"{count}d{{" + ",".join(str(index**3) for index in range(item_count)) + "}",
                f"d6*{size}",
            )
        )

    def _replace_match(self, pattern: re.Pattern[str], text: str, replacement: str) -> str:
        """Replace one random match of `pattern` in `text`, or append `replacement` if there is none."""
        if not (matches := list(pattern.finditer(text))):
            return f"{text} {replacement}"
        match = self._random.choice(matches)
        return text[: match.start()] + replacement + text[match.end() :]

    def _inflate_number(self, text: str) -> str:
        return self._replace_match(NUMBER_PATTERN, text, str(self._choose_number()))

    def _insert_range(self, text: str) -> str:
        return self._replace_match(NUMBER_PATTERN, text, self._choose_range())

    def _inflate_dice(self, text: str) -> str:
        if not DICE_PATTERN.search(text) and self._random.random() < 0.7:
            return self._inflate_number(text)
        if DICE_PATTERN.search(text) and self._random.random() < 0.7:
            return self._replace_match(DICE_PATTERN, text, self._choose_dice())
        return self._replace_match(re.compile(r"(?<=\d)(?!\w)"), text, f"+{self._choose_dice()}")

    def _insert_count(self, text: str) -> str:
        count = f"{self._choose_number()}{self._random.choice(('x ', 'x ', 'x', ' '))}"
        return self._replace_match(re.compile(r"(?<!\S)(?:\d+x ?|(?=\S))"), text, count)

    def _repeat_words(self, text: str) -> str:
        """Repeat a run of the words of `text`, with different numbers in each copy."""
        words = text.split() or [""]
        start = self._random.randrange(len(words))
        stop = start + self._random.choice((1, 1, 2, 3, len(words)))
        item = " ".join(words[start:stop]).strip(",")[:200]
        modulus = self._random.choice((9, 40, 10**6))
        copies = [
            NUMBER_PATTERN.sub(lambda match, offset=index % modulus: str(int(match[0]) + offset), item)
            for index in range(self._random.choice(ITEM_COUNTS))
        ]
        return " ".join([*words[:start], self._random.choice(SEPARATORS).join(copies), *words[stop:]])

    def _append_option(self, text: str) -> str:
        if not self._command.options:
            return self._inflate_number(text)
        option = self._random.choice(self._command.options)
        text = re.sub(rf"(?<!\S){option.name}=\S+", "", text)
        if isinstance(option.value_type, Flag):
            return f"{text} {option.name}"
        return f"{text} {option.name}={self._choose_value(option.value_type)}"

    def _choose_value(self, argument_type: object) -> str:
        """Choose a large value, usually one that `argument_type` accepts."""
        match argument_type:
            case Integer(minimum=low, maximum=high):
                return str(self._random.choice((high, high, low, f"{low}..{high}", self._choose_number())))
            case ListOf(item_type=item, max_length=max_length):
                return ",".join(self._choose_value(item) for _ in range(min(max_length, 300)))
            case DiceText():
                return self._choose_dice()
        choices = getattr(argument_type, "choices", ())
        return str(self._random.choice(choices or (self._choose_number(), self._random.randint(1, 99))))
