"""`monster add` and `dice import` with stat blocks: saving the monsters and reporting what was parsed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from oddsmith.config.entries import index_definitions
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureMatch
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.validation.merging import merge_definitions
from oddsmith.queries.command import Request
from oddsmith.queries.commands.homebrew.changes import ChangeResult, build_change_result
from oddsmith.queries.commands.homebrew.parser import Subcommand
from oddsmith.queries.commands.homebrew.saved_homebrew import Proposal, SavedHomebrew
from oddsmith.queries.commands.monster.pasted_blocks import (
    decode_attachment,
    export_unparsed_sentences,
    parse_pasted_monsters,
    report_unparsed_sentences,
)
from oddsmith.queries.commands.monster.presenter import format_headline, format_sheet_lines
from oddsmith.queries.parsing.tokenizer import unquote
from oddsmith.queries.responses.answer import Answer, Table
lazy from oddsmith.queries.importers.stat_blocks.definition import ParsedMonster

_FENCE_LANGUAGE = re.compile(r"\A(?:md|markdown)\s*\n")
_MAX_ROW_COUNT = 20


class PasteQuery(NamedTuple):
    """A request to save `monsters`, which were parsed from stat blocks, in `homebrew`."""

    homebrew: SavedHomebrew
    monsters: Sequence[ParsedMonster]

    def compute(self, budget: Budget) -> PasteResult:
        """Validate and save the monsters within `budget`."""
        homebrew = self.homebrew
        added = index_definitions(
            {MONSTERS: {monster.name: monster.definition for monster in self.monsters}}, homebrew.owner.origin
        )
        saved = homebrew.save_change(
            lambda base: Proposal(merge_definitions(base.definitions, added)), budget
        )
        scope = DiceScope(homebrew.build_catalog(saved.version))
        creatures = [
            decode_creature(CreatureMatch(MONSTERS, entry), scope) for entry in added[MONSTERS].values()
        ]
        detail_lines = (
            format_sheet_lines(creatures[0].creature, Evaluator(budget)) if len(creatures) == 1 else []
        )
        change = build_change_result(
            homebrew, saved, "read as stat blocks; `monster NAME` shows one"
        ).add_dropped_keys()
        return PasteResult(change, self.monsters, creatures, detail_lines)


class PasteResult(NamedTuple):
    """The saved `monsters`, and the resolved form of each in `creatures`."""

    change: ChangeResult
    monsters: Sequence[ParsedMonster]
    creatures: Sequence[ResolvedCreature]
    # The actions and traits of the monster, if there is only one.
    detail_lines: Sequence[str]

    def present(self) -> Answer:
        """Return the confirmation, with one monster's details or a table of several, and unparsed text."""
        answer = self.change.present()
        unparsed_notes, files = report_unparsed_sentences(self.monsters)
        rows = [
            [
                monster.name,
                str(monster.definition["cr"]),
                str(monster.definition["ac"]),
                str(monster.definition["hp"]),
            ]
            for monster in self.monsters
        ]
        header = ["Monster", "CR", "AC", "HP"]
        is_single = len(rows) == 1
        parsed_lines = [format_headline(self.creatures[0]), *self.detail_lines] if is_single else []
        return replace(
            answer,
            values={**answer.values, **export_unparsed_sentences(self.monsters)},
            tables=[] if is_single else [Table(header, rows[:_MAX_ROW_COUNT])],
            wide_tables=[Table(header, rows)] if len(rows) > _MAX_ROW_COUNT else [],
            notes=[*parsed_lines, *unparsed_notes, *answer.notes],
            files=files,
        )


def parse_paste(homebrew: SavedHomebrew, subcommand: Subcommand, request: Request) -> PasteQuery | None:
    """Return a query that saves the stat blocks of `request` in `homebrew`, or None if it has none.

    If they are in a file or a code block, the text of `subcommand` renames the monster.
    """
    attachment, code_block = request.context.attachment, subcommand.code_block
    if attachment and code_block is not None:
        return None
    new_name = unquote(subcommand.text)
    if attachment:
        text = decode_attachment(attachment)
    elif code_block is None:
        text, new_name = subcommand.remainder, ""
    elif code_block.startswith("statblock"):
        # The surrounding text is the rest of an Obsidian note.
        text, new_name = f"```{code_block}", ""
    else:
        text = _FENCE_LANGUAGE.sub("", code_block)
    monsters = parse_pasted_monsters(
        text, DiceScope(homebrew.build_catalog(homebrew.load_version())), new_name
    )
    return PasteQuery(homebrew, monsters) if monsters else None
