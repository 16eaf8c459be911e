"""Parsing of pasted or attached stat blocks, and reports of their unparsed sentences."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from oddsmith.config.entries import Entry
from oddsmith.config.text import decode_text
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureMatch
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.schema import KeyPath, ValidationError
from oddsmith.queries.responses.answer import File
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_count, format_inline_code, truncate_text
lazy from oddsmith.queries.importers.stat_blocks.block import StatBlock
lazy from oddsmith.queries.importers.stat_blocks.definition import ParsedMonster, parse_monster
lazy from oddsmith.queries.importers.stat_blocks.documents import derive_monster_names, find_blocks

# Every kind of stat block has one of these, and other text seldom does.
_STAT_BLOCK_MARKER = re.compile(
    r'armou?r[ _]class|```statblock|\bspeed\b|\bdex\b[^:]|\{\s*"|\nAC [0-9]', re.IGNORECASE
)
_MAX_QUOTED_SENTENCES = 8
_MAX_QUOTE_LENGTH = 90
_MAX_REJECTED_PARTS = 60


def contains_stat_block(text: str) -> bool:
    """Return whether `text` contains at least one stat block."""
    return bool(_find_blocks(text))


def _find_blocks(text: str) -> list[StatBlock]:
    if not _STAT_BLOCK_MARKER.search(text):
        return []
    return find_blocks(text)


def parse_pasted_monsters(text: str, scope: DiceScope, new_name: str = "") -> list[ParsedMonster]:
    """Return a monster for each stat block in `text`, if any. `new_name` renames a single block."""
    blocks = _find_blocks(text)
    if not blocks:
        return []
    if new_name and len(blocks) > 1:
        raise Refusal(
            f"There are {len(blocks)} stat blocks there, so they can't all be {format_inline_code(new_name)}."
        )
    names = [new_name for _ in blocks] if new_name else derive_monster_names(blocks)
    return [
        _parse_valid_parts(block._replace(name=block.name or name), name, scope)
        for block, name in zip(blocks, names, strict=True)
    ]


def _parse_valid_parts(block: StatBlock, name: str, scope: DiceScope) -> ParsedMonster:
    """Parse `block`, and mark as unparsed each part that fails validation, such as an unknown spell."""
    rejected_parts: set[str] = set()
    while True:
        monster = parse_monster(block, rejected_parts)._replace(name=name)
        try:
            decode_creature(CreatureMatch(MONSTERS, Entry(name, monster.definition, "")), scope)
        except ValidationError as error:
            part = _find_invalid_part(error.path)
            if not part or part in rejected_parts or len(rejected_parts) == _MAX_REJECTED_PARTS:
                raise
            rejected_parts.add(part)
        else:
            return monster


def _find_invalid_part(path: KeyPath) -> str:
    """Return the name of the passage or spell that the error `path` points into, or "" if there is none."""
    keys = [step.lower() for step in path[2:] if isinstance(step, str)]
    match keys:
        case ["spells", name, *_]:
            return name
        case ["actions" | "traits", name, *_]:
            return name.partition(" (")[0]
        case ["multiattack", *_]:
            return "multiattack"
    return ""


def decode_attachment(attachment: File) -> str:
    """Return the text of `attachment`. Raise `Refusal` if it is a binary document or cannot be decoded."""
    if attachment.content.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04")):
        raise Refusal("I read text, not PDFs, pictures or Word files. Copy the text out, and paste that.")
    try:
        return decode_text(attachment.content, errors="strict")
    except UnicodeDecodeError as error:
        line_number = attachment.content[: error.start].count(b"\n") + 1
        raise Refusal(f"Line {line_number}: This is not UTF-8 text. Save the file as UTF-8.") from None


def build_no_stat_block_refusal() -> Refusal:
    """Return the refusal for text that contains no stat block."""
    return Refusal(
        "I found no stat block there. One starts with its name, its size and type, "
        "and lines for Armor Class and Hit Points."
    )


def export_unparsed_sentences(monsters: Sequence[ParsedMonster]) -> Mapping[str, Any]:
    """Return the `not_understood` entry of `Answer.values`: the unparsed sentences of `monsters`."""
    return {
        "not_understood": {
            monster.name: [sentence for _, sentence in monster.unparsed_sentences] for monster in monsters
        }
    }


def report_unparsed_sentences(monsters: Sequence[ParsedMonster]) -> tuple[list[str], list[File]]:
    """Return notes that quote the unparsed sentences of `monsters`, and a file of all if there are many."""
    unparsed = [
        (f"{monster.name}, {name}" if len(monsters) > 1 else name, sentence)
        for monster in monsters
        for name, sentence in monster.unparsed_sentences
    ]
    if not unparsed:
        return ["Every sentence was understood, or has no bearing on a fight."], []
    notes = [f"Not understood, and so left out of fights ({format_count(len(unparsed), 'sentence')}):"]
    notes += [
        f"• {name}: “{truncate_text(sentence, _MAX_QUOTE_LENGTH)}”"
        for name, sentence in unparsed[:_MAX_QUOTED_SENTENCES]
    ]
    if len(unparsed) <= _MAX_QUOTED_SENTENCES:
        return notes, []
    text = "".join(f"{name}: {sentence}\n" for name, sentence in unparsed)
    return [*notes, "The attached file has them all."], [
        File("not-understood.txt", text.encode(errors="replace"))
    ]
