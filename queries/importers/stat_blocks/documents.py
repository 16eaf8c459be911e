"""Detection of a document's format, extraction of its stat blocks, and naming of their monsters."""

import re
from collections import Counter
from collections.abc import Sequence

from oddsmith.config.entries import normalize_name
from oddsmith.queries.importers.stat_blocks.block import StatBlock, check_block_count
from oddsmith.queries.importers.stat_blocks.exports import parse_json_blocks, parse_obsidian_blocks
from oddsmith.queries.importers.stat_blocks.layout import parse_text_blocks
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

MAX_CHARACTERS = 1_500_000
_MAX_LINES = 60_000
_MAX_NAME_LENGTH = 40


def find_blocks(text: str) -> list[StatBlock]:
    """Return every stat block in `text`, which is JSON, an Obsidian note or plain text. There may be none."""
    if len(text) > MAX_CHARACTERS:
        raise Refusal(f"That is too long: the limit for stat blocks is {MAX_CHARACTERS:,} characters.")
    text = re.sub(r"\r\n?", "\n", text)
    if text.count("\n") > _MAX_LINES:
        raise Refusal(f"That is too long: the limit for stat blocks is {_MAX_LINES:,} lines.")
    blocks = parse_json_blocks(text) or parse_obsidian_blocks(text) or parse_text_blocks(text)
    check_block_count(len(blocks))
    return blocks


def derive_monster_names(blocks: Sequence[StatBlock]) -> list[str]:
    """Return a unique name for each of `blocks` that is valid in a query, or raise `Refusal`.

    A note in parentheses is kept only if it distinguishes two blocks.
    """
    short_names = [_sanitize_name(block.name.partition("(")[0]) for block in blocks]
    counts = Counter(map(normalize_name, short_names))
    names = [
        name if counts[normalize_name(name)] == 1 else _sanitize_name(block.name)
        for name, block in zip(short_names, blocks, strict=True)
    ]
    if not all(names):
        raise Refusal("A stat block needs the monster's name on its first line.")
    for name, count in Counter(map(normalize_name, names)).most_common(1):
        if count > 1:
            raise Refusal(
                f"{count} of those stat blocks are called {format_inline_code(name)}. Give each its own name."
            )
    return names


def _sanitize_name(name: str) -> str:
    name = " ".join(re.sub(r"[^\w' .-]", " ", name).split())[:_MAX_NAME_LENGTH].strip(" .-'")
    return " ".join(map(str.capitalize, name.split())) if name.isupper() else name
