"""Parsing of a `dice` command line. A definition is kept verbatim, so options only precede or follow it."""

import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.command import Request
from oddsmith.queries.parsing.argument_types import Flag, Text
from oddsmith.queries.parsing.notation.lexicon import is_reserved_word
from oddsmith.queries.parsing.options import CHART, Arguments, Option
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.responses.errors import Refusal

MINE = Option("mine", Flag(), "Your own homebrew, which goes with you to every server and to DMs", False)
REVISION = Option("revision", Text("the version that an edit started from"), "Set by the editor", "")

_SYNONYMS = {"delete": "remove", "del": "remove", "rm": "remove", "set": "add", "new": "add", "save": "add"}
_CODE_BLOCK = re.compile(r"```(?:(?:ya?ml|json|te?xt)\b)?[ \t]*(?:\r?\n)?(.*?)```", re.DOTALL | re.IGNORECASE)
_OPTION = r"(?:mine|chart)(?:=\w+)?|revision=[\w-]+"
_FIRST_WORD = re.compile(r"[\s`]*([^\s`]+)`?")
_LAST_OPTION = re.compile(rf"(?<![,:+\s])[ \n]+({_OPTION})`?\Z", re.IGNORECASE)
_SECTION_WORDS = {word: name for name, kind in SECTIONS.items() for word in (name, kind.noun)}
_TITLE_AND_KEY = re.compile(r"""["']?[^\W\d][\w'" .-]{0,60}?(?:\s*\{|\s[^\W\d]\w*[=:])""")
# Trailing options are searched for only in this many characters at the end of the text.
_OPTION_SEARCH_LENGTH = 60


class Subcommand(NamedTuple):
    """The parts of a `dice` command line."""

    verb: str
    section: str | None
    # The verbatim text after the verb and the section.
    remainder: str
    # The contents of the code block, or None if there is none.
    code_block: str | None
    options: Arguments

    @property
    def text(self) -> str:
        """The normalized `remainder`, on one line."""
        return " ".join(normalize_text(self.remainder).split())


def parse_subcommand(
    raw: str, verbs: Iterable[str], catalog: Catalog, section: str | None = None
) -> Subcommand:
    """Split `raw` into options, one of `verbs`, a section and a remainder. The verb is "" if absent.

    A given `section` is not parsed from `raw`. `catalog` distinguishes saved names from section names.
    """
    remainder, code_block = split_code_block(raw)
    options = []
    while option_match := _LAST_OPTION.search(remainder, max(len(remainder) - _OPTION_SEARCH_LENGTH, 0)):
        if option_match[1].isalpha() and re.search(r": [^\n\]}]*\Z", remainder[: option_match.start() + 1]):
            break  # It ends a YAML value: `about: This one is mine`.
        options.append(option_match[1])
        remainder = remainder[: option_match.start()]
    verb = ""
    while word_match := _FIRST_WORD.match(remainder):
        word = normalize_text(word_match[1]).lower()
        if re.fullmatch(_OPTION, word) and (word == "mine" or "=" in word or verb != "add"):
            options.append(word)
        elif not verb and (word in verbs or _SYNONYMS.get(word, "") in verbs):
            verb = word if word in verbs else _SYNONYMS[word]
        elif (
            not section
            and word in _SECTION_WORDS
            and not _is_entry_name(word, verb, remainder[word_match.end() :], code_block, catalog)
        ):
            section = _SECTION_WORDS[word]
        else:
            break
        remainder = remainder[word_match.end() :]
    return Subcommand(
        verb, section, remainder, code_block, Arguments(" ".join(options), (MINE, CHART, REVISION))
    )


def _is_entry_name(
    word: str, verb: str, following_text: str, code_block: str | None, catalog: Catalog
) -> bool:
    """Return whether the section name `word` is an entry's name here, as in `dice add weapon 1d8+3`."""
    following_text = following_text.strip()
    if not following_text and verb in ("show", "remove"):
        return True
    if _SECTION_WORDS[word] == "decks" and verb == "add":
        # A deck's name is followed by its items, and a die's by numbers or dice.
        name, _, items = following_text.partition(" ")
        return not following_text or is_reserved_word(name.rstrip(":=")) or not (items or code_block)
    if not SECTIONS[_SECTION_WORDS[word]].is_rules:
        return False
    if verb == "add":
        return not (following_text and code_block is not None) and not _TITLE_AND_KEY.match(following_text)
    return not following_text and verb in ("", "edit") and catalog.is_saved(word)


def split_code_block(raw: str) -> tuple[str, str | None]:
    """Return the text of `raw` outside its code block, and the block's contents or None."""
    blocks = _CODE_BLOCK.findall(raw)
    if len(blocks) > 1:
        raise Refusal("Put all of the YAML in one code block.")
    return _CODE_BLOCK.sub(" ", raw).strip(), textwrap.dedent(blocks[0]) if blocks else None


def extract_yaml(request: Request, remainder: str, code_block: str | None) -> bytes | None:
    """Return the YAML in the attachment of `request`, in `code_block` or in `remainder`, or None.

    Raise `Refusal` if more than one is given.
    """
    attachment = request.context.attachment
    inline_yaml = textwrap.dedent(remainder).strip("\n` ") if remainder.strip("\n` ") else None
    if inline_yaml and (attachment or code_block is not None or ":" not in inline_yaml):
        raise request.build_unexpected_word_error(normalize_text(inline_yaml).partition(" ")[0])
    if attachment and code_block is not None:
        raise Refusal("Give the YAML once: as an attachment or in a code block.")
    text = inline_yaml or code_block
    return attachment.content if attachment else None if text is None else text.encode(errors="replace")
