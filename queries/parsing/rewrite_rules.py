"""Rewrite rules: token patterns from the vocabulary, each with its canonical replacement."""

import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    encode_markers,
    get_span,
    get_text_at,
    join_tokens,
    to_fragments,
    tokenize,
    tokenize_fragments,
)
from oddsmith.queries.responses.spans import NO_SPAN, Span

# A word outside a placeholder.
_WORD = re.compile(r"(?<![{\w])[^\W\d][\w'-]*")
# A range matches wherever an integer does.
_PLACEHOLDERS = {
    TokenKind.RANGE: "{number}",
    **{kind: f"{{{kind}}}" for kind in TokenKind if kind != "range"},
}

# A field of a replacement: `{number}`, or one operation such as `{number-1}` or `{number*number2}`.
_FIELD = re.compile(r"\{(\w+)(?:([-+*])(\w+))?\}")
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_INTEGER = re.compile(r"[0-9]{1,15}")


class Rewrite(NamedTuple):
    """A rewrite at `span` of the requester's line, from the text `before` to the text `after`."""

    span: Span
    before: str
    after: str


class _Rule(NamedTuple):
    # One for each token: its text in lower case, or a placeholder such as `{number2}`.
    pattern: tuple[str, ...]
    replacement: str


class _PatternNode:
    """A node of the pattern trie."""

    def __init__(self) -> None:
        self.children: dict[str, _PatternNode] = {}
        self.rule: _Rule | None = None


class RewriteRules:
    """A set of rewrite rules, matched longest first through a trie."""

    def __init__(self, phrases: Mapping[str, str]) -> None:
        """Index `phrases`, a map of patterns to replacements. Of two that match equally, the later wins."""
        self._root = _PatternNode()
        self.words = set(_WORD.findall(" ".join(phrases).lower()))
        for pattern_text, replacement in phrases.items():
            self._add_rule(pattern_text, encode_markers(replacement))

    def _add_rule(self, pattern_text: str, replacement: str) -> None:
        for pattern in expand_pattern(pattern_text):
            child = self._root
            for step in pattern:
                key = step.rstrip("0123456789}") + "}" if step.startswith("{") else step
                child = child.children.setdefault(key, _PatternNode())
            child.rule = _Rule(pattern, replacement)

    def find_match(self, tokens: Tokens) -> tuple[Tokens, str] | None:
        """Return the first run of `tokens` that matches a pattern, with that pattern's replacement."""
        words = [token.text.lower() for token in tokens]
        for index in range(len(tokens) if self._root.children else 0):
            if rule := _find_longest_rule(self._root, tokens, words, index):
                return tokens[index : index + len(rule.pattern)], rule.replacement
        return None

    def rewrite(self, tokens: Tokens, rewrites: list[Rewrite] | None = None) -> Tokens:
        """Return `tokens` with every match replaced. If nothing changes, return the same object."""
        words = [token.text.lower() for token in tokens]
        fragments: list[tuple[str, Span]] = []
        consumed_count, root_children = 0, self._root.children
        for index, token in enumerate(tokens):
            if index < consumed_count or not (
                words[index] in root_children or _PLACEHOLDERS[token.kind] in root_children
            ):
                continue
            if rule := _find_longest_rule(self._root, tokens, words, index):
                matched = tokens[index : index + len(rule.pattern)]
                steps = zip(rule.pattern, matched, strict=True)
                captures = {
                    step.strip("{}"): source_token for step, source_token in steps if step.startswith("{")
                }
                span = get_span(matched)
                replacement = list(_expand_replacement(rule.replacement, captures, span))
                fragments += [*to_fragments(tokens[consumed_count:index]), (token.gap, NO_SPAN), *replacement]
                before, after = join_tokens(matched), "".join(text for text, _ in replacement).strip()
                if rewrites is not None and before != after:
                    rewrites.append(Rewrite(span, before, after))
                consumed_count = index + len(matched)
        if not consumed_count:
            return tokens
        fragments += to_fragments(tokens[consumed_count:])
        text = "".join(text for text, _ in fragments).strip()
        return tokens if text == join_tokens(tokens) else tokenize_fragments(fragments)


def _find_longest_rule(node: _PatternNode, tokens: Tokens, words: Sequence[str], index: int) -> _Rule | None:
    """Return the longest rule under `node` that matches `tokens` from `index`, or None."""
    longest = None
    placeholder = _PLACEHOLDERS[tokens[index].kind]
    # A token matches its own text before its placeholder, and a name only its placeholder.
    for key in (placeholder,) if placeholder == "{name}" else (words[index], placeholder):
        if (child := node.children.get(key)) is None:
            continue
        rule = _find_longest_rule(child, tokens, words, index + 1) if index + 1 < len(tokens) else None
        if rule is None and child.rule:
            # In `85 reloads=2` the word is an option name, so only a replacement without fields may apply.
            is_option_name = placeholder == "{word}" and get_text_at(tokens, index + 1) == "="
            rule = None if is_option_name and "{" in child.rule.replacement else child.rule
        if rule and (longest is None or len(rule.pattern) > len(longest.pattern)):
            longest = rule
    return longest


def _expand_replacement(
    replacement: str, captures: Mapping[str, Token], span: Span
) -> Iterator[tuple[str, Span]]:
    """Yield the fragments of `replacement`. Each of `captures` keeps its span; other text takes `span`."""
    position = 0
    for field in _FIELD.finditer(replacement):
        yield replacement[position : field.start()], span
        position = field.end()
        name, sign, operand = field.groups()
        if not sign:
            yield captures[name].text, captures[name].span
            continue
        left, right = captures[name].text, captures[operand].text if operand in captures else operand
        if _INTEGER.fullmatch(left) and _INTEGER.fullmatch(right):
            yield str(_OPERATIONS[sign](int(left), int(right))), span
        else:
            yield f"({left}{sign}{right})", span
    yield replacement[position:], span


def expand_pattern(pattern_text: str) -> Iterator[tuple[str, ...]]:
    """Yield every token sequence that a `pattern_text` such as `drop|dropping the? lowest` matches."""
    for choice in product(*map(_iter_alternatives, pattern_text.lower().split())):
        yield tuple(step for steps in choice for step in steps)


def _iter_alternatives(part: str) -> Iterable[list[str]]:
    is_optional = len(part) > 1 and part.endswith("?")
    for alternative in (part[:-1] if is_optional else part).split("|"):
        yield (
            [alternative]
            if alternative.isalpha() or alternative.startswith("{")
            else [token.text for token in tokenize(alternative)]
        )
    if is_optional:
        yield []
