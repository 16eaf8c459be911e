"""The tokenizer: splits a line into numbers, probabilities, dice, ranges, names, words and signs.

The substitutions of phones and Discord are undone first, and nothing is split inside quotes or brackets.
Each token keeps its preceding whitespace, so any run of tokens reproduces its source text. The dice notation
parser depends on that, because whitespace is significant to it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple
lazy from difflib import SequenceMatcher

from oddsmith.queries.parsing.entities import Entity
from oddsmith.queries.responses.spans import NO_SPAN, Span, TextEdit, are_adjacent, merge_spans

# An explicit table, because NFKC keeps curly quotes and converts `d6²` to `d62`.
_VARIANTS_BY_REPLACEMENT = {
    '"': "“”„‟«»＂",
    "'": "‘’‚‛ʼ´",
    "-": "−–—‐‑‒―﹣－",
    "+": "＋",
    "*": "×✕∗",
    "/": "÷∕⁄",
    ",": "，、",
    ":": "：",
    "=": "＝",
    "%": "％",
    "!": "！",
    "(": "（",
    ")": "）",
    ">=": "≥",
    "<=": "≤",
    "..": "…",
    " ": "\t\v\f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
    "": "`\r\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff",
}
_TRANSLATION = dict.fromkeys((*range(10), *range(14, 32), *range(127, 160)), "�") | {
    ord(variant): replacement for replacement, group in _VARIANTS_BY_REPLACEMENT.items() for variant in group
}
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED = re.compile(r"\\([*_~|#>\[\]-])")
_NESTING = re.compile(r""""[^"\n]*"|'(?<![^\s,=x*]')[^'\n]*'(?![^\s,=])|\[[^\[\]]*\]|[(){}]|#[^\n]*""")
_OPENER = re.compile(r"""["'\[(){}#]""")
_WORD = re.compile(r"[^\s,]+")
_MASK_CHARACTER = "\0"


def normalize_text(text: str) -> str:
    """Return `text` with ASCII punctuation, and without invisible characters or Markdown escapes."""
    if not (text.isascii() and text.isprintable()) or "`" in text:
        text = _SURROGATE.sub("\ufffd", text.translate(_TRANSLATION))
    return (_ESCAPED.sub(r"\1", text) if "\\" in text else text).strip()


def mask_nested_text(text: str) -> str:
    """Return `text` with quoted text, bracketed text and a `# label` replaced by NULs of equal length."""
    if not _OPENER.search(text):
        return text
    pieces: list[str] = []
    depth = position = 0
    for match in _NESTING.finditer(text):
        start, end = match.span()
        pieces += (
            _MASK_CHARACTER * (start - position) if depth else text[position:start],
            _MASK_CHARACTER * (end - start),
        )
        depth = max(depth + (match[0] in "({") - (match[0] in ")}"), 0)
        position = end
    return "".join(pieces) + text[position:]


def split_words(text: str) -> list[str]:
    """Split `text` at spaces and commas outside quotes and brackets. `Aria = 3` is the one word `Aria=3`."""
    text = " ".join(text.split())
    masked = mask_nested_text(text)
    if " =" in masked or "= " in masked:
        text = "=".join(split_on("=", text))
        masked = mask_nested_text(text)
    return [text[match.start() : match.end()] for match in _WORD.finditer(masked)]


def split_on(separator: str, text: str) -> list[str]:
    """Split `text` at the regex `separator` outside quotes and brackets, ignoring case. Strip each part."""
    pieces = []
    position = 0
    for match in re.finditer(separator, mask_nested_text(text), re.IGNORECASE):
        pieces.append(text[position : match.start()].strip())
        position = match.end()
    return [*pieces, text[position:].strip()]


def split_comment(text: str) -> tuple[str, str]:
    """Return the part of `text` before a trailing `# label`, and the label."""
    start = next((match.start() for match in _NESTING.finditer(text) if match[0][0] == "#"), len(text))
    return text[:start].strip(), text[start + 1 :].strip()


def unquote(text: str) -> str:
    """Return `text` without its enclosing quotes, if it is one quoted string."""
    is_quoted = len(text) > 1 and text[0] in "\"'" and text.find(text[0], 1) == len(text) - 1
    return text[1:-1].strip() if is_quoted else text


class TokenKind(StrEnum):
    """The lexical category of a token. The values are also the vocabulary's placeholder names."""

    NUMBER = "number"  # 15, +5, 0.5, 10k
    PROBABILITY = "chance"  # 85%, 1/6
    SPAN = "span"  # 3-5
    RANGE = "range"  # 10..20
    DICE = "dice"  # 2d6+3, (1d4)d6
    TIMES = "times"  # the x of 3x and of x3, or *
    WORD = "word"
    NAME = "name"  # quoted, or in the catalog: never matched as a vocabulary word
    VERSUS = "versus"
    COMMA = "comma"  # also ;
    LABEL = "label"  # [fire], # flame tongue
    MARKER = "marker"  # <adjacent> in a rewrite rule's replacement
    SIGN = "sign"  # anything else: = : + >=


class Token(NamedTuple):
    """A token, with the offset `start` of its first character in the line."""

    kind: TokenKind
    text: str
    start: int
    # The preceding whitespace. Tokens with none between them are "joined".
    gap: str = ""
    # The entity that it names. A name that the command cannot use is not merged: each of its tokens has the
    # entity.
    entity: Entity | None = None
    # Its origin in the requester's line, which rewrites preserve. `start` is an offset in the rewritten text.
    span: Span = NO_SPAN

    @property
    def is_signed(self) -> bool:
        """Whether the text starts with `+` or `-`."""
        return self.text[0] in "+-"

    @property
    def is_saved_name(self) -> bool:
        """Whether it names homebrew, which takes precedence over the vocabulary's words."""
        return self.entity is not None and self.entity.is_saved


Tokens = Sequence[Token]

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:k\b)?"
# Matches masked text, in which brackets and quotes are NUL characters.
_TOKEN = re.compile(
    rf"""(\s*)(?:
      (?P<marker>\x02[a-z-]+\x03)
    | (?=[-+.0-9d])(?:
        (?P<dice>(?:[+-]?[0-9]*d(?:[0-9%\0]|[fx](?![a-z]))|[0-9]+d[fx]|[+-]\0)(?:[^\s,;:?.]+|\.(?=\S))*)
      | (?P<range>[+-]?[0-9]+%?[ ]?\.\.\.?[ ]?[+-]?[0-9]+(?![0-9d])%?)
      | (?P<span>[0-9]+-[0-9]+(?![0-9d%/]))
      | (?P<chance>[+-]?{_DECIMAL}(?:[ ]?/[ ]?{_DECIMAL}(?![0-9d])%?|[ ]?%))
      | (?P<number>[+-]?{_DECIMAL}))
    | (?P<comma>[,;])
    | (?P<times>\*|(?<=[0-9%])x(?!p\b)|x(?![^\W\d]|[0-9]*[ ]?=))
    | (?P<versus>(?<![^\s,])(?:vs\.?|versus)(?![^\s,]))
    | (?P<word>[^\W\d]\w*(?:['-](?!d[0-9])[^\W\d]\w*|'(?!\w))*)
    | (?P<hidden>\0(?:[^\s,;:?.]|\.(?=\S))*)
    | (?P<sign>[<>!]=|(?<!\w)=[<>=]|\S)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# A marker is delimited by control characters, which `normalize_text` removes, so nobody can type one.
_MARKER = re.compile("\x02([a-z-]+)\x03")
_WRITTEN_MARKER = re.compile("<([a-z-]+)>")
_SEPARATOR_KINDS = (TokenKind.COMMA, TokenKind.VERSUS)


def tokenize(text: str) -> list[Token]:
    """Return the tokens of the normalized `text`."""
    masked = mask_nested_text(text)
    tokens = []
    position = 0
    while match := _TOKEN.match(masked, position):
        gap = match[1]
        start, position = position + len(gap), match.end()
        if match.lastgroup == "hidden":
            kind, position = _classify_masked_token(text, start, position)
        else:
            kind = TokenKind(str(match.lastgroup))
        tokens.append(Token(kind, text[start:position], start, gap, span=Span(text, start, position)))
    return tokens


def tokenize_fragments(fragments: Sequence[tuple[str, Span]]) -> list[Token]:
    """Tokenize the concatenated texts of `fragments`. A token takes the spans of those it overlaps."""
    offsets = [0, *accumulate(len(text) for text, _ in fragments)]
    text = "".join(text for text, _ in fragments)
    indent = len(text) - len(text.lstrip())

    def locate_overlap(index: int, start: int, end: int) -> Span:
        fragment_text, span = fragments[index]
        if len(fragment_text) != span.end - span.start or not span.source.startswith(
            fragment_text, span.start
        ):
            return span if fragment_text else NO_SPAN
        shift = span.start - offsets[index]
        return Span(span.source, max(start + shift, span.start), min(end + shift, span.end))

    tokens = []
    for token in tokenize(text.strip()):
        start, end = token.start + indent, token.start + indent + len(token.text)
        indices = range(bisect_right(offsets, start) - 1, bisect_left(offsets, end))
        tokens.append(
            token._replace(span=merge_spans(locate_overlap(index, start, end) for index in indices))
        )
    return tokens


def to_fragments(tokens: Tokens) -> list[tuple[str, Span]]:
    """Return the gaps and texts of `tokens` as input for `tokenize_fragments`."""
    return [fragment for token in tokens for fragment in ((token.gap, NO_SPAN), (token.text, token.span))]


def get_span(tokens: Tokens) -> Span:
    """Return the part of the requester's line that `tokens` came from."""
    return merge_spans(token.span for token in tokens)


def select_tokens(tokens: Tokens, start: int, end: int) -> list[Token]:
    """Return those of `tokens` that overlap the characters from `start` up to `end` of their joined text."""
    indent = len(tokens[0].gap) if tokens else 0
    token_ends = accumulate(len(token.gap) + len(token.text) for token in tokens)
    return [
        token
        for token, token_end in zip(tokens, token_ends, strict=True)
        if token_end - len(token.text) < end + indent and start + indent < token_end
    ]


def locate_edit(edit: TextEdit, tokens: Tokens) -> TextEdit | None:
    """Return `edit`, whose source is the joined text of `tokens`, as an edit of whole tokens in their line.

    Return None if it would overwrite text that is not among `tokens`, such as an option between them.
    """
    text, start, end = edit.span
    span = get_span(select_tokens(tokens, start, end))
    indexes = [index for index, token in enumerate(tokens) if span.source and span.contains(token.span)]
    if not indexes or not are_adjacent([tokens[index].span for index in indexes]):
        return None
    first_start = len(join_tokens(tokens[: indexes[0] + 1])) - len(tokens[indexes[0]].text)
    last_end = len(join_tokens(tokens[: indexes[-1] + 1]))
    return TextEdit(span, text[first_start:start] + edit.replacement + text[end:last_end], edit.description)


def retokenize(tokens: Tokens, text: str) -> list[Token]:
    """Tokenize `text`, an edit of `tokens`. An unchanged token keeps its kind, entity and span."""
    edited = tokenize(text)
    matcher = SequenceMatcher(None, [token.text for token in tokens], [token.text for token in edited])
    result: list[Token] = []
    for operation, start, end, edited_start, edited_end in matcher.get_opcodes():
        for index, token in enumerate(edited[edited_start:edited_end], start):
            result.append(
                tokens[index]._replace(start=token.start, gap=token.gap)
                if operation == "equal"
                else token._replace(span=get_span(tokens[start:end]))
            )
    return result


def encode_markers(replacement: str) -> str:
    """Turn each `<name>` of a rewrite rule's `replacement` into the text of a marker token."""
    return _WRITTEN_MARKER.sub("\x02\\1\x03", replacement)


def format_markers(text: str) -> str:
    """Write each marker in `text` as `<name>`."""
    return _MARKER.sub(r"<\1>", text)


def get_marker_name(token: Token) -> str:
    """Return the name of the marker `token`, or an empty string if it is of another kind."""
    return token.text[1:-1] if token.kind is TokenKind.MARKER else ""


def restore_marked_phrases(tokens: Tokens) -> Tokens:
    """Return `tokens` with the typed phrase in place of each rewrite that emitted a marker."""
    spans = [token.span for token in tokens if token.kind is TokenKind.MARKER]
    if not spans:
        return tokens
    restored: list[Token] = []
    for token in tokens:
        span = next((span for span in spans if token.span.source and span.contains(token.span)), None)
        if span is None:
            restored.append(token)
        elif not restored or restored[-1].span != span:
            restored.append(token._replace(text=span.text, span=span))
    return tokenize_fragments(to_fragments(restored))


def _classify_masked_token(text: str, start: int, end: int) -> tuple[TokenKind, int]:
    """Return the kind and the end of the token at `start`, which begins with a quote, a bracket or `#`."""
    opener = text[start]
    if opener in "\"'":
        return TokenKind.NAME, text.find(opener, start + 1, end) + 1 or end
    return TokenKind.LABEL if opener in "[#" else TokenKind.DICE, end


def join_tokens(tokens: Tokens) -> str:
    """Return the source text of `tokens`, without leading whitespace."""
    if len(tokens) == 1:
        return tokens[0].text
    return "".join([token.gap + token.text for token in tokens]).lstrip()


def has_words(tokens: Tokens) -> bool:
    """Return whether `tokens` contain a `WORD` token."""
    return any(token.kind is TokenKind.WORD for token in tokens)


def is_joined(tokens: Tokens, index: int) -> bool:
    """Return whether `tokens[index]` exists and directly continues the previous token, as `+3` in `Ash+3`."""
    return (
        0 < index < len(tokens)
        and not tokens[index].gap
        and tokens[index].kind not in _SEPARATOR_KINDS
        and tokens[index - 1].kind not in _SEPARATOR_KINDS
    )


def find_joined_end(tokens: Tokens, start: int) -> int:
    """Return the index after the last token that is joined to `tokens[start]`."""
    end = start + 1
    while is_joined(tokens, end):
        end += 1
    return end


def get_text_at(tokens: Tokens, index: int) -> str:
    """Return the lowercase text of `tokens[index]`, or an empty string if `index` is out of range."""
    return tokens[index].text.lower() if 0 <= index < len(tokens) else ""


def get_kind_at(tokens: Tokens, index: int) -> TokenKind | None:
    """Return the kind of `tokens[index]`, or None if `index` is out of range."""
    return tokens[index].kind if 0 <= index < len(tokens) else None


def split_tokens(kind: TokenKind, tokens: Tokens) -> list[list[Token]]:
    """Split `tokens` at each token of `kind`, such as `vs`. A resulting run may be empty."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind is kind:
            runs.append([])
        else:
            runs[-1].append(token)
    return runs


def merge_tokens(tokens: Tokens, kind: TokenKind) -> Token:
    """Return `tokens` as one token of `kind`. A single token keeps its entity."""
    entity = tokens[0].entity if len(tokens) == 1 else None
    return Token(kind, join_tokens(tokens), tokens[0].start, tokens[0].gap, entity, get_span(tokens))
