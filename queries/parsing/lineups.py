"""The lineup parser: `Aria=8:adv 3xogre`, `4x5`, `Thorin +1, Lyra +4`, `2 ogres and a zombie`.

An item is `[Nx][Label=]SUBJECT[:DIE][xN]`, whose subject is a number or a name. In a fight, overrides such as
`hp=30` may follow it. `without NAME` removes a creature from the preceding items.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import Literal, NamedTuple

from oddsmith.queries.parsing.terms import parse_count
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    find_joined_end,
    get_kind_at,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    tokenize_fragments,
    unquote,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import NO_SPAN, Span, merge_spans

_VALUE_KINDS = (TokenKind.NUMBER, TokenKind.PROBABILITY)


class CreatureOverrides(NamedTuple):
    """Overrides of a creature's statistics. Each field is the input text, or empty if it was not given."""

    hp: str = ""
    ac: str = ""
    to: str = ""

    @property
    def canonical_text(self) -> str:
        """The overrides as `key=value` pairs."""
        return " ".join(f"{key}={value}" for key, value in self._asdict().items() if value)

    def merge(self, other: CreatureOverrides) -> CreatureOverrides:
        """Return these overrides combined with `other`. Raise `Refusal` if both set the same field."""
        for key, first, second in zip(self._fields, self, other, strict=True):
            if first and second:
                raise Refusal(
                    f"{format_inline_code(key)} is given twice for one creature.", f"{key}={second}"
                )
        return other.apply_to(self)

    def apply_to(self, base: CreatureOverrides) -> CreatureOverrides:
        """Return `base` with each field replaced by this object's, where that is set."""
        return CreatureOverrides(
            *(override or base_value for override, base_value in zip(self, base, strict=True))
        )


NO_OVERRIDES = CreatureOverrides()


def _parse_override_at(tokens: Tokens, index: int) -> tuple[CreatureOverrides, int] | None:
    """Return the override that starts at `tokens[index]` and the index after it, or None."""
    if _is_override_key(tokens, index):
        value_index = index + 1 + (get_text_at(tokens, index + 1) in ("=", ":"))
        if get_kind_at(tokens, value_index) in _VALUE_KINDS:
            return CreatureOverrides(
                **{get_text_at(tokens, index): tokens[value_index].text}
            ), value_index + 1
    elif (
        get_kind_at(tokens, index) in _VALUE_KINDS
        and _is_override_key(tokens, index + 1)
        and not is_joined(tokens, index + 2)
    ):
        # In `5 5 hp 12` the keyword binds the 12, but in `30 hp 2 trolls` and `30 hp 15 ac` it binds the 30.
        precedes_value = get_kind_at(tokens, index + 2) in _VALUE_KINDS and get_kind_at(
            tokens, index + 3
        ) in (
            None,
            TokenKind.COMMA,
        )
        if (
            get_text_at(tokens, index + 1) != "to"
            and not precedes_value
            and get_text_at(tokens, index + 2) != "="
        ):
            return CreatureOverrides(**{get_text_at(tokens, index + 1): tokens[index].text}), index + 2
    return None


def _is_override_key(tokens: Tokens, index: int) -> bool:
    if (
        get_kind_at(tokens, index) is not TokenKind.WORD
        or get_text_at(tokens, index) not in CreatureOverrides._fields
    ):
        return False
    return get_text_at(tokens, index) != "to" or get_text_at(tokens, index + 1) == "="


# The meaning of a bare number: an initiative bonus, a party level, or the count of the next monster.
BareNumber = Literal["bonus", "level", "count"]

WITHOUT = "without"


class NameKind(Enum):
    """The category of a name in a lineup."""

    GROUP = auto()
    # A kind of creature, of which there can be several: `ogre`, `level 5`.
    SINGULAR = auto()
    PLURAL = auto()
    # A player character.
    PERSON = auto()
    DIE = auto()


class LineupItem(NamedTuple):
    """One unresolved item of a lineup. An item that is only a die has neither a name nor a number."""

    source_text: str
    copies: int = 1
    label: str = ""
    name: str = ""
    number: str = ""
    die: str | None = None
    follows_comma: bool = False
    # The label has no `=`, as in `Thorin +1`.
    has_implicit_label: bool = False
    overrides: CreatureOverrides = NO_OVERRIDES
    # The item follows `without`.
    is_excluded: bool = False
    # The spans of the item and of its subject in the requester's line.
    span: Span = NO_SPAN
    subject_span: Span = NO_SPAN

    @property
    def is_bare_number(self) -> bool:
        """Whether the item is a number with no label."""
        return bool(self.number) and not self.label

    @property
    def canonical_text(self) -> str:
        """The item in canonical form, without its overrides."""
        if self.is_excluded:
            return f"{WITHOUT} {self.source_text}"
        copies = f"{self.copies}x" if self.copies > 1 else ""
        label = f'"{self.label}"=' if " " in self.label else f"{self.label}=" if self.label else ""
        return f"{copies}{label}{self.name or self.number}" + ("" if self.die is None else f":{self.die}")


def merge_name_bonus_pairs(
    items: Sequence[LineupItem], classify_name: Callable[[str], NameKind | None]
) -> list[LineupItem]:
    """Return `items` with each creature name and the number after it merged, so `ogre -1` rolls with -1."""
    paired: list[LineupItem] = []
    for item in items:
        previous = paired[-1] if paired else None
        if previous and _is_name_bonus_pair(previous, item, classify_name):
            paired[-1] = item._replace(
                source_text=f"{previous.source_text} {item.source_text}",
                span=merge_spans([previous.span, item.span]),
                copies=previous.copies * item.copies,
                label=unquote(previous.name),
                die=previous.die if item.die is None else item.die,
                follows_comma=previous.follows_comma,
            )
        else:
            paired.append(item)
    return paired


def has_name_bonus_pairs(
    sides: Sequence[Sequence[LineupItem]], classify_name: Callable[[str], NameKind | None]
) -> bool:
    """Return whether each number in `sides` is bound to a name by a sign or comma: `goblin +2, ogre -1`."""
    pairs = [pair for side in sides for pair in pairwise(side) if _is_name_bonus_pair(*pair, classify_name)]
    items = [item for side in sides for item in side]
    if len(pairs) != sum(item.is_bare_number for item in items):
        return False
    is_bound = any(item.follows_comma for item in items) or all(
        bonus_item.number[0] in "+-" for _, bonus_item in pairs
    )
    return is_bound and sum(item.copies for item in items) - len(pairs) > 1


def _is_name_bonus_pair(
    first: LineupItem, second: LineupItem, classify_name: Callable[[str], NameKind | None]
) -> bool:
    is_creature = bool(first.name) and classify_name(first.name) not in (None, NameKind.GROUP)
    is_plain = not first.label and not first.is_excluded
    return is_creature and is_plain and second.is_bare_number and not second.follows_comma


WORD_KINDS = (TokenKind.WORD, TokenKind.NAME)
D20_AND_BONUS = re.compile(r"1?d20([+-][0-9]+)?", re.IGNORECASE)
BRACKETED_BONUS = re.compile(r"\([+-]?[0-9]+\)")
_NUMBER, _DIE_KINDS = TokenKind.NUMBER, (*WORD_KINDS, TokenKind.DICE)
_MAX_LABEL_WORDS = 8


class LineupLookahead:
    """The state and the lookahead predicates of `LineupParser`."""

    def __init__(
        self,
        tokens: Tokens,
        bare_number: BareNumber,
        classify_name: Callable[[str], NameKind | None],
        *,
        is_opposed: bool = True,
        is_stored: bool = False,
        accepts_overrides: bool = False,
    ) -> None:
        """Prepare to parse `tokens`. `classify_name` returns the kind of a name, or None if it is unknown.

        If `is_stored`, `d20 +3` remains the two creatures that it was saved as.
        """
        self._tokens = tokens = list(_split_dice_like_labels(tokens))
        self._bare_number, self._classify_name = bare_number, classify_name
        self._is_stored, self._accepts_overrides = is_stored, accepts_overrides
        self._index = 0
        # `2 ogre` is two ogres, unless other numbers on its side are bonuses.
        self._counts_singulars = is_opposed and not any(map(self._is_lone_number, range(len(tokens))))
        self._has_trailing_labels = bare_number == "bonus" and self._detect_trailing_labels()

    def _find_bare_item_end(self, start: int) -> int:
        """Return the end of a `3` or `3:adv` at `start` that precedes a number or is last, or else 0."""
        tokens, end = self._tokens, start + 1
        if tokens[start].kind is not _NUMBER:
            return 0
        if end + 1 < len(tokens) and tokens[end].text == ":" and tokens[end + 1].kind in _DIE_KINDS:
            if tokens[end].gap or tokens[end + 1].gap:
                return 0
            end += 2
        return end if end == len(tokens) or (tokens[end].kind is _NUMBER and tokens[end].gap) else 0

    def _classify_name_at(self, index: int) -> NameKind | None:
        return (
            self._classify_name(self._tokens[index].text)
            if get_kind_at(self._tokens, index) in WORD_KINDS
            else None
        )

    def _detect_trailing_labels(self) -> bool:
        """Return whether labels follow bonuses, as in `+3 Aria +1 Bram`.

        A single lowercase word is more likely a typo.
        """
        tokens = self._tokens
        if len(tokens) < 2 or not self._is_bonus(0) or tokens[-1].kind is not TokenKind.WORD:
            return False
        labels = [
            word
            for index, (number, word) in enumerate(pairwise(tokens), 1)
            if number.kind is TokenKind.NUMBER
            and word.gap
            and word.kind in WORD_KINDS
            and get_text_at(tokens, find_joined_end(tokens, index) - 1) == word.text.lower()
            and get_text_at(tokens, index + 1) != "="
            and not self._classify_name_at(index)
        ]
        return len(labels) > 1 or any(word.text.istitle() and tokens[0].is_signed for word in labels)

    def _is_lone_number(self, index: int) -> bool:
        tokens = self._tokens
        if tokens[index].kind is not TokenKind.NUMBER or is_joined(tokens, index):
            return False
        if is_joined(tokens, index + 1) or get_text_at(tokens, index - 1) in ("=", "x", "*"):
            return False
        if get_text_at(tokens, index + 2) == "=":
            return True
        is_count = not tokens[index].is_signed and self._classify_name_at(index + 1) in (
            NameKind.SINGULAR,
            NameKind.PLURAL,
        )
        return not is_count and get_kind_at(tokens, index + 1) is not TokenKind.TIMES

    def _is_counted_name(self, index: int) -> bool:
        """Return whether a number before the name at `index` is a count."""
        if self._bare_number == "count":
            return True
        if self._bare_number == "bonus" and get_text_at(self._tokens, index + 1) == "=":
            return False
        kind = self._classify_name_at(index)
        if self._bare_number == "level":
            return kind in (NameKind.SINGULAR, NameKind.PLURAL)
        if kind is None:
            # In `3 orcs +2` the 3 is a count, even if `orcs` is an unknown name.
            word = self._tokens[index].text
            return word.islower() and word.endswith("s") and self._is_bonus(index + 1)
        return kind is NameKind.PLURAL or (kind is NameKind.SINGULAR and self._counts_singulars)

    def _is_bonus(self, index: int) -> bool:
        """Return whether a number, `(+3)` or `d20+3` is at `index`, and is not a count prefix."""
        text = get_text_at(self._tokens, index)
        if get_kind_at(self._tokens, index) is TokenKind.NUMBER:
            return not text.isdigit() or parse_count(self._tokens, index, is_prefix=True) is None
        return bool(BRACKETED_BONUS.fullmatch(text) or D20_AND_BONUS.fullmatch(text))

    def _is_colon_after_label(self, index: int) -> bool:
        """Return whether the token at `index` ends a label, as in `ranger: +4` but not in `ogre:d20`."""
        tokens = self._tokens
        if (
            tokens[index].text != ":"
            or tokens[index - 1].kind not in WORD_KINDS
            or not self._is_bonus(index + 1)
        ):
            return False
        return tokens[index + 1].kind is TokenKind.NUMBER or self._classify_name_at(index - 1) is None

    def _find_unknown_words_end(self, start: int) -> int:
        """Return the end of a label such as `Big Bob` or `Goblin King`, or `start` for a known name."""
        tokens = self._tokens
        end = start
        while end - start < _MAX_LABEL_WORDS and get_kind_at(tokens, end) in WORD_KINDS:
            if end > start and self._accepts_overrides and _parse_override_at(tokens, end):
                break
            kind = self._classify_name_at(end)
            if kind in (NameKind.DIE, NameKind.GROUP) or (end > start and tokens[end].text[0] in "\"'"):
                break
            end += 1
        if end == start or self._classify_name_at(start) is None:
            return end
        is_title = end == start + 2 and all(token.text.istitle() for token in tokens[start:end])
        if (
            is_title
            and self._classify_name_at(start) is NameKind.SINGULAR
            and self._classify_name_at(start + 1) is None
        ):
            return end if self._is_bonus(end) else start
        return start


def _split_dice_like_labels(tokens: Tokens) -> Iterator[Token]:
    """Yield `tokens`, splitting a token such as `D4=1` into a label and a value unless it follows a colon."""
    for index, token in enumerate(tokens):
        label, equals, value = token.text.partition("=")
        if (
            value
            and token.kind is TokenKind.DICE
            and label.isalnum()
            and get_text_at(tokens, index - 1) != ":"
        ):
            yield token._replace(kind=TokenKind.NAME, text=label)
            yield from tokenize_fragments([(equals + value, token.span)])
        else:
            yield token


MAX_LINEUP_SIZE = 1_000
_SEPARATORS = (",", ";", "&", "+")


def check_lineup_size(size: int) -> None:
    """Raise `Refusal` if `size` exceeds `MAX_LINEUP_SIZE`."""
    if size > MAX_LINEUP_SIZE:
        raise Refusal(f"That is too many creatures: the limit is {MAX_LINEUP_SIZE:,}.")


class LineupParser(LineupLookahead):
    """The parser of one side of a lineup."""

    def parse_items(self) -> list[LineupItem]:
        """Consume all the tokens, and return the items in order."""
        items: list[LineupItem] = []
        follows_comma = False
        while self._index < len(self._tokens):
            # A name and the number after it may later be merged into one item.
            check_lineup_size(len(items) // 2)
            if self._tokens[self._index].text in _SEPARATORS:
                self._index += 1
                follows_comma = True
                continue
            overrides = self._parse_overrides()
            # In `ogre, 30 hp` the override applies to the ogre, but in `ogre, 30 hp troll` to the troll.
            may_prefix_next = follows_comma or not items
            if items and self._is_at_without():
                items[-1] = items[-1]._replace(overrides=items[-1].overrides.merge(overrides))
                items.append(self._parse_excluded_item())
            elif overrides == NO_OVERRIDES or (
                may_prefix_next and self._classify_name_at(self._index) is not None
            ):
                items.append(self._parse_item(follows_comma, overrides))
            elif items:
                items[-1] = items[-1]._replace(overrides=items[-1].overrides.merge(overrides))
            else:
                raise Refusal(
                    f"{format_inline_code(overrides.canonical_text)} "
                    f"goes after a creature, as in `ogre hp=30`."
                )
            follows_comma = False
        return items

    def _parse_overrides(self) -> CreatureOverrides:
        overrides = NO_OVERRIDES
        # `AC=3` stays the initiative of a creature that was saved as AC.
        while self._accepts_overrides and (match := _parse_override_at(self._tokens, self._index)):
            if self._classify_name_at(self._index):
                break
            overrides, self._index = overrides.merge(match[0]), match[1]
        return overrides

    def _is_at_without(self) -> bool:
        tokens, index = self._tokens, self._index
        is_word = get_text_at(tokens, index) == WITHOUT and self._classify_name_at(index) is None
        return is_word and index + 1 < len(tokens) and not is_joined(tokens, index + 1)

    def _parse_excluded_item(self) -> LineupItem:
        start = self._index = self._index + 1 + (get_text_at(self._tokens, self._index + 1) == ",")
        if start == len(self._tokens):
            raise Refusal("Say whom to leave out, as in `party without Pip`.", WITHOUT)
        copies = self._parse_leading_count()
        subject_start = self._index
        name, number, _ = self._parse_subject(start)
        subject_span = get_span(self._tokens[subject_start : self._index])
        source_text = join_tokens(self._tokens[start : self._index])
        return LineupItem(
            source_text, copies, name=name, number=number, is_excluded=True, subject_span=subject_span
        )

    def _parse_item(self, follows_comma: bool, overrides: CreatureOverrides) -> LineupItem:
        start = self._index
        if end := self._find_bare_item_end(start):
            self._index, source_text = end, join_tokens(self._tokens[start:end])
            number, colon, dice = source_text.partition(":")
            return LineupItem(
                source_text, number=number.lower(), die=dice if colon else None, follows_comma=follows_comma
            )
        copies = self._parse_leading_count()
        label, has_implicit_label = self._parse_label()
        subject_start = self._index
        name, number, die = self._parse_subject(start)
        subject_span = get_span(self._tokens[subject_start : self._index])
        if (
            self._has_trailing_labels
            and number
            and not label
            and get_kind_at(self._tokens, self._index) in WORD_KINDS
        ):
            end = max(self._find_unknown_words_end(self._index), self._index + 1)
            label, self._index = unquote(join_tokens(self._tokens[self._index : end])), end
        while name or number:
            if die is None and (die := self._parse_die()) is not None:
                continue
            overrides = overrides.merge(self._parse_overrides())
            if (count := parse_count(self._tokens, self._index, is_prefix=False)) is None:
                break
            copies *= count.copy_count
            self._index += len(count.tokens)
        if is_joined(self._tokens, self._index) and get_text_at(self._tokens, self._index) not in _SEPARATORS:
            raise self._build_syntax_error(start)
        tokens = self._tokens[start : self._index]
        return LineupItem(
            join_tokens(tokens),
            copies,
            label,
            name,
            number,
            die,
            follows_comma,
            has_implicit_label,
            overrides,
            span=get_span(tokens),
            subject_span=subject_span,
        )

    def _parse_leading_count(self) -> int:
        tokens, index = self._tokens, self._index
        if count := parse_count(tokens, index, is_prefix=True):
            self._index += len(count.tokens)
            return count.copy_count
        digits = tokens[index].text
        is_count = digits.isascii() and digits.isdigit() and get_kind_at(tokens, index + 1) in WORD_KINDS
        if not is_count or is_joined(tokens, index + 1) or not self._is_counted_name(index + 1):
            return 1
        if not digits.strip("0"):
            if self._bare_number == "bonus":
                return 1
            raise Refusal("The number of creatures is at least 1.", digits)
        self._index += 1
        return int(digits[:15])

    def _parse_label(self) -> tuple[str, bool]:
        """Consume a label, and return it with whether it had no `=`."""
        tokens, start = self._tokens, self._index
        # A word before `=` is a label whatever it names, so it is not looked up.
        end = start if get_text_at(tokens, start + 1) == "=" else self._find_unknown_words_end(start)
        # A label that ends with `=` may contain any punctuation: `P1=3`, `Mr.Big=2`.
        last_word = max(start, end - 1)
        for index in range(last_word + 1, min(find_joined_end(tokens, last_word) + 1, len(tokens))):
            if tokens[index].text == "=" or self._is_colon_after_label(index):
                self._index = index + 1
                return unquote(join_tokens(tokens[start:index])), tokens[index].text == ":"
        if (
            self._bare_number != "bonus"
            or self._has_trailing_labels
            or get_kind_at(tokens, start) not in WORD_KINDS
        ):
            return "", False
        if (
            end == start
            and is_joined(tokens, start + 1)
            and self._classify_name_at(start) is not NameKind.DIE
        ):
            end += 1
        if end > start and self._is_bonus(end):
            self._index = end
            return unquote(join_tokens(tokens[start:end])), True
        return "", False

    def _parse_subject(self, start: int) -> tuple[str, str, str | None]:
        """Consume the subject, and return its name, number and die. An absent part is empty or None."""
        tokens, index = self._tokens, self._index
        kind, text = get_kind_at(tokens, index), get_text_at(tokens, index)
        if kind is TokenKind.NUMBER or BRACKETED_BONUS.fullmatch(text):
            self._index += 1
            return "", text.strip("()"), None
        if d20_match := D20_AND_BONUS.fullmatch(text):
            self._index += 1
            return "", d20_match[1] or self._parse_spaced_bonus(), "d20"
        if text == ":" or kind is TokenKind.DICE or self._classify_name_at(index) is NameKind.DIE:
            self._index += text == ":"
            return "", "", self._consume_dice_text()
        if kind not in WORD_KINDS:
            raise self._build_syntax_error(start)
        self._index = index + 1 if self._classify_name_at(index) else self._find_unknown_words_end(index)
        return join_tokens(tokens[index : self._index]), "", None

    def _parse_spaced_bonus(self) -> str:
        """Consume and return the bonus of `d20 +3` or `d20 + 3`. Return `0` if there is none."""
        tokens, index = self._tokens, self._index
        end = index + 1 + (get_text_at(tokens, index) in ("+", "-"))
        if (
            self._is_stored
            or get_kind_at(tokens, end - 1) is not TokenKind.NUMBER
            or not tokens[index].is_signed
        ):
            return "0"
        self._index = end
        return "".join(token.text for token in tokens[index:end])

    def _parse_die(self) -> str | None:
        if get_text_at(self._tokens, self._index) == ":" and is_joined(self._tokens, self._index):
            self._index += 1
            return self._consume_dice_text() if is_joined(self._tokens, self._index) else ""
        is_label = get_text_at(self._tokens, self._index + 1) == "="
        return (
            self._consume_dice_text()
            if not is_label and self._classify_name_at(self._index) is NameKind.DIE
            else None
        )

    def _consume_dice_text(self) -> str:
        start, self._index = self._index, find_joined_end(self._tokens, self._index)
        return join_tokens(self._tokens[start : self._index])

    def _build_syntax_error(self, start: int) -> Refusal:
        source_text = join_tokens(self._tokens[start : find_joined_end(self._tokens, self._index)])
        if self._index >= len(self._tokens) and self._bare_number != "bonus":
            return Refusal(
                f"Say what {format_inline_code(source_text)} is of, "
                f"as in `3 ogres`, `3 cr2` or, for levels, `4x5`."
            )
        forms = (
            "`3`, `Aria=3`, `3:adv` or a monster" if self._bare_number == "bonus" else "`4x5` or `2 ogres`"
        )
        return Refusal(
            f"I don't understand {format_inline_code(source_text)}. A creature is written as {forms}.",
            source_text,
        )
