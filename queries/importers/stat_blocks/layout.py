"""Detection of stat blocks in plain text, and splitting of each into header lines and passages."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from oddsmith.queries.importers.stat_blocks.block import SIZES, TRAITS, Passage, StatBlock, check_block_count
from oddsmith.queries.importers.stat_blocks.markup import TITLE_MARK, extract_plain_lines

_LABELS = {
    "ac": "armou?r class|ac",
    "initiative": "initiative",
    "hp": "hit points|hp",
    "speed": "speed",
    "abilities": r"(?=(?:str|strength|mod save|ability score)\b)",
    "saves": "saving throws|saves",
    "vulnerable": "(?:damage )?vulnerabilit(?:y|ies)",
    "resist": "(?:damage )?resistances?",
    "condition_immunities": "condition immunit(?:y|ies)",
    "immune": "(?:damage )?immunit(?:y|ies)",
    "cr": "challenge(?: rating)?|cr",
    "other": "skills|senses|languages|gear|proficiency(?: bonus)?|habitat|treasure|environment|source",
}
_LABEL = re.compile("|".join(rf"(?P<{key}>{words})\b(?!\.)" for key, words in _LABELS.items()), re.IGNORECASE)
_ARMOR_CLASS = re.compile(r"(?:armou?r class|ac):? ?(?:[0-9]|$)", re.IGNORECASE)
_HIT_POINTS = re.compile(r"(?:hit points|hp):? ?(?:[0-9]|$)", re.IGNORECASE)
_SIZE_AND_TYPE = re.compile(rf"(?:{'|'.join(SIZES)})\b[^.:=]{{2,90}}", re.IGNORECASE)
_HEADING = re.compile(
    r"#?(traits|(?:bonus |legendary |lair |mythic |villain )?actions|reactions|regional effects|description)"
    r"[.:]?",
    re.IGNORECASE,
)
_LIMITS = r"(?: ?\([^()]{1,70}\))?"
_WORD = r"[A-Z][\w'/-]*"
_TITLE = re.compile(
    rf"((?:Variant: )?{_WORD}(?:,? (?:{_WORD}|of|the|and|or|a|to|with|from|in|on|for|by)){{0,6}}{_LIMITS})"
    r"[.:](?: |$)"
)
_LOOSE_TITLE = re.compile(rf"({_WORD}(?: [\w'-]+){{0,3}}{_LIMITS})[.:] ")
_MARKED_TITLE = re.compile(rf"{TITLE_MARK}(.+?)\.(?: |$)")
# Words that start a sentence or a part of an action, and so cannot start a title.
_NOT_A_TITLE = re.compile(
    r"(?:The|It|Its|If|On|This|Each|Half|DC|Hit|Miss|Success|Failure|First Failure|Second Failure|Trigger"
    r"|Subsequent Failures|Response|At [Ww]ill|Cantrips|Legendary Action Uses|Melee|Ranged)\b(?!\.)"
    r"|\w+ Saving Throw"
)
_ROLL_PREFIX = re.compile(r"(?:Melee|Ranged)[\w ]{0,20} Attack(?: Roll)?:|\w+ Saving Throw:", re.IGNORECASE)
_SPELL_LIST = re.compile(r"(?:at will|/day(?: each)?|slots?)\)?:[^.]*$", re.IGNORECASE)
_PAGE_FOOTER = re.compile(r"[0-9]{1,3}|(?:[0-9]+ )?System Reference Document[ 0-9.]*|Not for resale\..*")
# A block's Hit Points line is less than this many lines after its Armor Class.
_MAX_HIT_POINTS_OFFSET = 6
_LOST_LINE_BREAK = re.compile(
    rf" (?=(?:{'|'.join(size.title() for size in SIZES)}) (?:or \w+ )?[\w ()]{{3,40}}, [\w ()-]{{3,40}} A[Cr]"
    r"|(?:Armor Class|AC|Hit Points|HP|Speed|Challenge|CR) [0-9]|(?:STR|Str|MOD SAVE MOD SAVE MOD SAVE) "
    r"|(?:Saving Throws|Skills|Senses|Languages|Gear|Damage [IRV]\w+|Condition Immunities) )"
    r"|(?<!Damage)(?<!Condition) (?=(?:Immunities|Resistances|Vulnerabilities) )"
    rf"|(?<=[.)]) (?={_WORD}(?: {_WORD}){{0,3}}{_LIMITS}\. )"
)
# A title whose limit lacks its parentheses or its full stop, as in "Howl - Recharge 5-6." or "Howl [1/Day]".
_LOOSE_LIMIT = re.compile(
    rf"^({TITLE_MARK}?{_WORD}(?: (?!Recharge){_WORD}){{0,3}})[-—.:, ]+[(\[]?"
    r"((?i:recharge [1-6](?: ?- ?6)?|[1-9]/day))[)\]]?\.? (?=[A-Z])(?!Each:)"
)
_INLINE_HEADING = re.compile(r"(?<=[.)]) (Traits|(?:Bonus |Legendary )?Actions|Reactions) ", re.IGNORECASE)


def parse_text_blocks(text: str) -> list[StatBlock]:
    """Return the stat blocks in `text`, which may be none."""
    lines = extract_plain_lines(text)
    if sum(map(bool, lines)) == 1:
        # A slash command's text field joins pasted lines into one.
        joined = _INLINE_HEADING.sub(r"\n\1\n", "".join(lines))
        lines = _LOST_LINE_BREAK.sub("\n", joined).splitlines()
    follows_blank_line = [not previous_line for previous_line, line in pairwise(["", *lines]) if line]
    lines = [_LOOSE_LIMIT.sub(r"\1 (\2). ", line) for line in lines if line]
    header_indices = [index for index in range(len(lines)) if _is_header_start(lines, index)]
    check_block_count(len(header_indices))
    starts = [_find_block_start(lines, header_index) for header_index in header_indices]
    blocks = (
        _parse_block(lines[start:header_index], lines[header_index:end], follows_blank_line[header_index:end])
        for (start, end), header_index in zip(pairwise([*starts, len(lines)]), header_indices, strict=True)
        if header_index < end
    )
    # A definition in YAML or in `key value` pairs gives an AC and hit points too, but has neither of these.
    return [block for block in blocks if block.header_lines["kind"] or "abilities" in block.header_lines]


def _is_header_start(lines: Sequence[str], index: int) -> bool:
    """Return whether `lines[index]` is a block's Armor Class, rather than that of a web or a rope."""
    if not _ARMOR_CLASS.match(lines[index]) or re.search(r"(?i)immun|vulner|; hp", lines[index]):
        return False
    is_after_kind = index > 0 and _SIZE_AND_TYPE.fullmatch(lines[index - 1])
    if not is_after_kind and re.match(r"(?i)ac:", lines[index]):
        return False  # It is a YAML key.
    return bool(is_after_kind) or any(
        map(_HIT_POINTS.match, lines[index + 1 : index + _MAX_HIT_POINTS_OFFSET])
    )


def _find_block_start(lines: Sequence[str], header_index: int) -> int:
    """Return the index of the block's name line, which precedes its size and type."""
    for index in range(header_index - 1, max(header_index - 3, -1), -1):
        if _SIZE_AND_TYPE.fullmatch(lines[index]) and (index > 0 or "," in lines[index]):
            return max(index - 1, 0)
    return max(header_index - 1, 0)


def _parse_block(
    preceding_lines: Sequence[str], lines: Sequence[str], follows_blank_line: Sequence[bool]
) -> StatBlock:
    has_name = len(preceding_lines) > 1 or (
        preceding_lines and not (_SIZE_AND_TYPE.fullmatch(preceding_lines[0]) and "," in preceding_lines[0])
    )
    name = preceding_lines[0].lstrip(f"#{TITLE_MARK}").rstrip(".") if has_name else ""
    header_lines = {"kind": " ".join(preceding_lines[1:] if has_name else preceding_lines)}
    label, end = "", len(lines)
    for index, line in enumerate(lines):
        if label_match := _LABEL.match(line):
            label, line = str(label_match.lastgroup), line[label_match.end() :].lstrip(": ")
        elif (
            _HEADING.fullmatch(line)
            or _match_title(line, is_title_expected=True)
            or _is_rating_complete(label, header_lines)
        ):
            end = index
            break
        header_lines[label] = f"{header_lines.get(label, '')} {line}".strip()
    header_lines["ac"], _, initiative = header_lines["ac"].lower().partition("initiative")
    if initiative:
        header_lines["initiative"] = initiative
    return StatBlock(name, header_lines, list(_iter_passages(lines[end:], follows_blank_line[end:])))


def _is_rating_complete(label: str, header_lines: dict[str, str]) -> bool:
    return (
        label == "cr"
        and bool(header_lines["cr"])
        and header_lines["cr"].count("(") == header_lines["cr"].count(")")
    )


def _match_title(line: str, *, is_title_expected: bool) -> re.Match[str] | None:
    """Match the title at the start of `line`. Unless `is_title_expected`, it needs markup or an attack."""
    if marked_match := _MARKED_TITLE.match(line):
        return marked_match
    if _NOT_A_TITLE.match(line):
        return None
    loose_match = _LOOSE_TITLE.match(line)
    if (
        loose_match
        and _ROLL_PREFIX.match(line, loose_match.end())
        and (is_title_expected or "Attack" in line[loose_match.end() :])
    ):
        return loose_match
    if not is_title_expected:
        return None
    return _TITLE.match(line) or (
        loose_match if loose_match and line.startswith("The ", loose_match.end()) else None
    )


def _iter_passages(lines: Sequence[str], follows_blank_line: Sequence[bool]) -> Iterator[Passage]:
    heading, title, text = TRAITS, "", ""
    for index, line in enumerate(lines):
        is_title_expected = (
            not text
            or text[-1] in '.:!"'
            or follows_blank_line[index]
            or bool(_SPELL_LIST.search(text[-400:]))
        )
        is_last_heading = is_title_expected and index == len(lines) - 1 and line.istitle() and "." not in line
        if _PAGE_FOOTER.fullmatch(line) and is_title_expected:
            continue
        heading_match = _HEADING.fullmatch(line)
        # A title's limits may be wrapped onto the next line.
        is_wrapped = line.count("(") > line.count(")") and index + 1 < len(lines)
        title_match = _match_title(
            f"{line} {lines[index + 1]}" if is_wrapped else line, is_title_expected=is_title_expected
        )
        if not (
            heading_match or title_match or line.startswith("#") or (is_last_heading and ":" not in line)
        ):
            text = _join_wrapped_line(text, line)
            continue
        if title or text:
            yield _build_passage(heading, title, text)
        if title_match and not heading_match:
            title, text = title_match[1], line.lstrip(TITLE_MARK)
        else:
            heading, title, text = (heading_match[1] if heading_match else line.lstrip("#")).lower(), "", ""
    if title or text:
        yield _build_passage(heading, title, text)


def _build_passage(heading: str, title: str, text: str) -> Passage:
    return Passage(heading, title, text[len(title) + 1 :].strip() if title else text)


def _join_wrapped_line(text: str, line: str) -> str:
    """Append the wrapped `line` to `text`. A hyphenated word keeps its hyphen and gets no space."""
    return text + line if text.endswith("-") and text[-2:-1].isalnum() else f"{text} {line}".strip()
