"""Parsing of one roll from a command's tokens: as pure notation if possible, otherwise as a sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, cast

from oddsmith.engine.dice.nodes import Binary, Die, Named, Node, Number, Operator, Pool, Sum, walk_tree
from oddsmith.queries.catalog.dice import BASE_DIE, DiceScope
from oddsmith.queries.command import Request
from oddsmith.queries.commands.shared.dice_sentences.ambiguities import Interpretation, match_plain_dice
from oddsmith.queries.commands.shared.dice_sentences.other_rollers import (
    rewrite_spans,
    translate_foreign_notation,
)
from oddsmith.queries.commands.shared.dice_sentences.parts import (
    ADVANTAGES,
    ROLL_WORDS,
    AmbiguousInputError,
    PartKind,
    PartParser,
    SentencePart,
    format_notation,
    locate_notation_error,
)
from oddsmith.queries.commands.shared.dice_sentences.reserved_words import (
    NOTATION_WORDS,
    has_definition_prefix,
)
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.entities import RULE_KINDS
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.parser import Expression, check_length
from oddsmith.queries.parsing.notation.symbol_pools import SymbolsAsNumberError
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.terms import Term, parse_term, validate_counts
from oddsmith.queries.parsing.tokenizer import (
    TokenKind,
    Tokens,
    get_marker_name,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    locate_edit,
    retokenize,
)
from oddsmith.queries.parsing.vocabulary import Vocabulary
from oddsmith.queries.responses.errors import Refusal, UnavailableError
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span, TextEdit
lazy from oddsmith.queries.catalog.named_labels import ExplicitNumbers, has_flat_number, refuse_named_labels
lazy from oddsmith.queries.commands.shared.dice_sentences.assembly import (
    assemble_roll,
    build_pool,
    double_dice,
)
lazy from oddsmith.queries.commands.shared.dice_sentences.conditions import (
    SUMMED_MARKER,
    build_hand_expression,
    find_hand,
    get_default_dice_count,
    list_hand_interpretations,
    list_interpretations,
)
lazy from oddsmith.queries.commands.shared.dice_sentences.labels import extract_label
lazy from oddsmith.queries.commands.shared.dice_sentences.targets import parse_targets


class ParsedRoll(NamedTuple):
    """A parsed roll, with its alternative interpretations."""

    expression: Expression
    alternatives: Sequence[Interpretation] = ()
    # The repeat count, if a line for `roll` gives one after the dice.
    repeat_count: int | None = None


# With several tries, each of these words suggests that the results are summed.
_TOTAL_WORDS = ("total", "sum", "damage", "dmg", "healing")
_ATTACHED_RELATION = re.compile(r"[^\s<>=][<>=]")


class SentenceParser(NamedTuple):
    """The parser of a roll that is written partly in natural language."""

    scope: DiceScope
    vocabulary: Vocabulary
    # The line will be rolled, so it must be unambiguous.
    is_rolling: bool
    # Any word that does not affect the roll may be the label, at any position.
    has_free_label: bool
    # The roll is compared with others, so an edit of it alone would change the comparison.
    is_compared: bool

    def parse(self, tokens: Tokens, dc: int | None, note: str) -> ParsedRoll | None:
        """Parse `tokens`, or return None if they are ambiguous. `note` is added to the footer."""
        try:
            return self._parse_sentence(tokens, dc, note)
        except AmbiguousInputError:
            return None

    def _parse_sentence(self, tokens: Tokens, dc: int | None, note: str) -> ParsedRoll:
        comment = ""
        if tokens and tokens[-1].text.startswith("#") and tokens[-1].gap:
            tokens, comment = tokens[:-1], tokens[-1].text[1:].strip()
        part_parser = PartParser(tokens, self.scope, self.vocabulary)
        parts = part_parser.parse_parts()
        kinds = {part.kind for part in parts}
        if kinds <= {PartKind.WORD, PartKind.STOP_WORD} and dc is None:
            words = [part.text for part in parts if part.text.lower() in self.vocabulary.labels]
            if words and self.is_rolling:
                span = get_span(tokens)
                with_d20 = TextEdit(span, f"d20 {span.text}", "On a d20 with no bonus")
                refusal = Refusal("Give the dice too, as in `d20+5`.", words[0])
                # A spell or a weapon has dice of its own.
                has_rule_name = any(token.entity and token.entity.kind in RULE_KINDS for token in tokens)
                raise refusal if has_rule_name else refusal.add_edits(with_d20)
            raise AmbiguousInputError
        label = extract_label(parts, tokens, self.vocabulary, self.scope, strict=not self.has_free_label)
        try:
            opposed = self._parse_contest(parts, tokens, dc) or (
                self._parse_opposed_rolls(parts) if dc is None else []
            )
            interpretations, repeat_count = (
                (opposed, None) if opposed else self._parse_roll_with_targets(parts, dc, tokens)
            )
        except Refusal as error:
            _relocate_roll_edits(error, parts)
            raise
        except AmbiguousInputError:
            if not label:
                raise
            word = label.split()[0]
            refusal = Refusal(
                f"I can't tell what is asked here. "
                f"If {format_inline_code(word)} starts a label, put `#` before it.",
                word,
            )
            if self.is_rolling:
                span = next(part.span for part in parts if part.kind is PartKind.WORD)
                refusal.add_edits(TextEdit(span, f"# {span.text}", "With the rest only as a label"))
            raise refusal from None
        node = interpretations[0].node
        if label:
            self._refuse_named_labels(parts, tokens, node)
        hints = filter(
            None, (*part_parser.hints, note, f"read as {format_inline_code(format_expression(node))}")
        )
        return ParsedRoll(
            Expression(node, " ".join([label, comment]).strip(), tuple(hints)),
            interpretations[1:],
            repeat_count,
        )

    def _refuse_named_labels(self, parts: Sequence[SentencePart], tokens: Tokens, node: Node) -> None:
        """Raise `Refusal` if the label in `parts` has a name that the explicit numbers do not replace."""
        is_d20_roll = Die(1, self.scope.size) in walk_tree(node)
        # The face of the die does not depend on a bonus.
        is_natural = any(part.text in ("nat", "crit", "unmodified") for part in parts)
        has_bonus = is_natural or not is_d20_roll or any(map(_has_bonus, parts))
        dice = [
            descendant for part in parts for descendant in walk_tree(part.node) if isinstance(descendant, Die)
        ]
        numbers = ExplicitNumbers(
            has_bonus, is_d20_roll, None if is_d20_roll else max(len(dice), 1), self.has_free_label
        )
        indexes = [part.start for part in parts if part.kind is PartKind.WORD]
        refuse_named_labels(tokens, indexes, numbers, self.scope.catalog, self.vocabulary.labels)

    def _parse_contest(
        self, parts: Sequence[SentencePart], tokens: Tokens, dc: int | None
    ) -> list[Interpretation]:
        """Parse `+5 vs +3` as two d20 rolls. The bonus after `vs` is never added to the roll before it."""
        versus_indexes = [
            index for index, part in enumerate(parts) if tokens[part.start].kind is TokenKind.VERSUS
        ]
        if len(versus_indexes) != 1:
            return []
        left, right = parts[: versus_indexes[0]], parts[versus_indexes[0] + 1 :]
        has_bonus = any(part.kind is PartKind.BONUS and isinstance(part.node, Number) for part in right)
        has_roll = any(
            part.kind in (PartKind.ROLL, PartKind.BONUS) or part.text in ADVANTAGES for part in left
        )
        if not (has_bonus and has_roll and all(map(_is_roll_part, [*left, *right]))):
            return []
        first, second = assemble_roll(left, self.scope), assemble_roll(right, self.scope)
        if dc is None and len(right) == 1 and Die(1, self.scope.size) not in walk_tree(first):
            # After dice other than a d20, a signed number is a target: `4dF+1 vs +2`.
            return [Interpretation(Binary(">=", first, right[0].node), "")]
        if dc is not None or not isinstance(first, Sum) or any(part.kind is PartKind.ROLL for part in right):
            raise AmbiguousInputError
        return [
            Interpretation(Binary(">", first, second), ""),
            Interpretation(Binary(">=", first, second), "If a tie is enough"),
        ]

    def _parse_opposed_rolls(self, parts: Sequence[SentencePart]) -> list[Interpretation]:
        """Parse `parts` as a comparison with a roll on each side, or else return an empty list."""
        relation_indexes = [
            index for index, part in enumerate(parts) if part.kind is PartKind.RELATION or part.text == "beat"
        ]
        sides = (
            (parts[: relation_indexes[0]], parts[relation_indexes[0] + 1 :])
            if len(relation_indexes) == 1
            else ()
        )
        if not sides or not all(all(map(_is_roll_part, side)) for side in sides):
            return []
        # After dice, a signed number is a target: `4dF >= +2`.
        has_dice = [
            any(part.kind is PartKind.ROLL or part.text in ADVANTAGES for part in side) for side in sides
        ]
        if has_dice == [True, False] and any(part.kind is PartKind.ROLL for part in sides[0]):
            return []
        relation = ">" if parts[relation_indexes[0]].text == "beat" else parts[relation_indexes[0]].text
        rolls = (assemble_roll(side, self.scope) for side in sides)
        return [Interpretation(rewrite_spans(Binary(cast("Operator", relation), *rolls)), "")]

    def _parse_roll_with_targets(
        self, parts: Sequence[SentencePart], dc: int | None, tokens: Tokens
    ) -> tuple[list[Interpretation], int | None]:
        targets, repeat_count = parse_targets(_rewrite_success_count(parts), dc), None
        if any(part.text.lower() in _TOTAL_WORDS for part in parts):
            targets.markers.add(SUMMED_MARKER)
        roll_parts = [
            part
            for previous, part in zip([None, *parts], parts, strict=False)
            if not (previous and previous.kind is PartKind.RELATION and part.kind is PartKind.BONUS)
        ]
        if any(
            first.kind is PartKind.NUMBER and second.text.startswith("(")
            for first, second in pairwise(parts[:2])
        ):
            # A stat block's average, and then its dice.
            raise AmbiguousInputError
        if parts[:1] and parts[0].kind is PartKind.NUMBER and _count_advantages(parts) > 1:
            # In `3 adv + 2 dis`, the numbers count dice.
            raise AmbiguousInputError
        hand = find_hand(targets)
        if hand and not targets.dice_count and all(part.kind is not PartKind.ROLL for part in roll_parts):
            if any(part.kind is PartKind.WORD for part in parts):
                # The word may name other dice, or cards.
                raise AmbiguousInputError
            targets.dice_count = get_default_dice_count(hand, targets)
        if targets.dice_count:
            roll_parts.append(SentencePart(PartKind.ROLL, "", 0, build_pool(6, targets.dice_count)))
        is_natural = bool(targets.markers & {"nat", "crit"})
        is_unmodified = "unmodified" in targets.markers
        roll = assemble_roll(
            roll_parts,
            self.scope,
            implies_d20=is_natural or is_unmodified or dc is not None,
            text=join_tokens(tokens),
        )
        if is_unmodified and isinstance(roll, Sum):
            raise AmbiguousInputError
        if "crit" in targets.markers and Die(1, self.scope.size) not in walk_tree(roll):
            refusal = Refusal("Games differ on a critical hit's damage.", "crit")
            edits = _list_critical_damage_edits(roll, tokens)
            # The edits contain only the dice, so they would omit a target.
            has_target = dc is not None or any(part.numbers for part in parts)
            raise refusal if has_target or self.is_compared else refusal.add_edits(*edits)
        if hand:
            roll = build_hand_expression(roll, hand, targets, self.scope)
        value_kinds = [part.kind for part in parts if part.kind in (PartKind.BONUS, PartKind.ROLL)]
        if (
            (dc is not None or any(part.kind is PartKind.WORD for part in parts))
            and value_kinds == [PartKind.BONUS, PartKind.ROLL]
            and Die(1, self.scope.size) not in walk_tree(roll)
        ):
            # More likely an attack's bonus, and then its damage.
            raise AmbiguousInputError
        if self.is_rolling:
            if is_natural:
                raise Refusal("I can't roll a chosen face or a critical hit.")
            is_ambiguous = not hand and any(target.phrasing == "bare" for target in targets.items)
            if (targets.copies and targets.try_count) or is_ambiguous:
                raise AmbiguousInputError
            repeat_count, targets = (
                targets.copies or targets.try_count,
                replace(targets, copies=None, try_count=None),
            )
        return (list_hand_interpretations if hand else list_interpretations)(
            roll, targets, self.scope
        ), repeat_count


def _relocate_roll_edits(refusal: Refusal, parts: Sequence[SentencePart]) -> None:
    """Move the edits of `refusal` that replace a roll's canonical notation to its span among `parts`."""
    relation_starts = {part.start for part in parts if part.kind is PartKind.RELATION}
    for part in parts:
        if part.kind is PartKind.ROLL:
            text = format_expression(part.node)
            # A comparison in the notation has the same span as its roll.
            refusal.relocate_edits(
                text, part.span.find_last(text) if part.start in relation_starts else part.span
            )


def _count_advantages(parts: Sequence[SentencePart]) -> int:
    """Return the number of advantage keywords in `parts` that directly follow a number or a bonus."""
    return sum(
        previous.kind in (PartKind.NUMBER, PartKind.BONUS) and part.text in ADVANTAGES
        for previous, part in pairwise(parts)
    )


def _list_critical_damage_edits(roll: Node, tokens: Tokens) -> list[TextEdit]:
    """Return the edits that replace `tokens` with each game's critical hit damage for `roll`."""
    span = Span.from_text(join_tokens(tokens))
    edits = (
        TextEdit(span, format_expression(double_dice(roll)), "Twice the dice, as in D&D"),
        TextEdit(span, format_expression(Binary("*", roll, Number(2))), "Twice the total, as in Pathfinder"),
    )
    return [located for edit in edits if (located := locate_edit(edit, tokens))]


def _rewrite_success_count(parts: Sequence[SentencePart]) -> Sequence[SentencePart]:
    """Rewrite `5d10>=8 successes` in `parts` so that the comparison applies to each die.

    In `5d10 >= 3 successes`, which `at least 3 successes` becomes, the number may be a count, and stays one.
    """
    for index, roll in enumerate(parts[:-3]):
        relation, face, following = parts[index + 1 : index + 4]
        if (relation.kind, face.kind, following.text) != (PartKind.RELATION, PartKind.NUMBER, "successes"):
            continue
        if not isinstance(roll.node, Pool) or roll.node.scoring:
            continue
        dice = match_plain_dice(roll.node)
        exceeds_dice_count = dice is not None and dice[0] < face.numbers[0] <= dice[1].high
        if _ATTACHED_RELATION.search(roll.text) or exceeds_dice_count:
            counting = SentencePart(PartKind.KEYWORD, "counting", roll.start)
            return [*parts[: index + 1], counting, relation, face, *parts[index + 4 :]]
    return parts


def _has_bonus(part: SentencePart) -> bool:
    """Return whether `part` is a whole roll or a flat bonus, and not only an added die such as `+1d4`."""
    if part.kind is PartKind.BONUS:
        return has_flat_number(part.text)
    return part.kind is PartKind.ROLL


def _is_roll_part(part: SentencePart) -> bool:
    kinds = (PartKind.ROLL, PartKind.BONUS, PartKind.MODIFIER, PartKind.STOP_WORD, PartKind.WORD)
    return part.kind in kinds or part.text in ROLL_WORDS


# The count and size of the dice that some tables roll in place of a d20.
_D20_SUBSTITUTES = ((3, 6), (2, 10), (2, 12), (1, 100))
# Other games roll fewer dice than this for a saving throw.
_MIN_SPELL_DICE = 4


def _refuse_damage_as_d20_test(roll: Node, tokens: Tokens, die_size: int) -> None:
    """Raise `Refusal` if `tokens` describe an attack or a saving throw, and `roll` is its damage.

    `die_size` is the size of the die that the table uses as its d20.
    """
    words = [token.text.lower().rstrip("0123456789") for token in tokens]
    is_attack = "ac" in words or any(
        token.kind is TokenKind.NUMBER
        and token.is_signed
        and (get_text_at(tokens, index + 1), get_text_at(tokens, index + 2)) == ("to", "hit")
        and index + 3 == len(tokens)
        for index, token in enumerate(tokens)
    )
    if not is_attack and not {"save", "dc"}.issubset(words):
        return
    groups = (group for node in walk_tree(roll) if isinstance(node, Pool) for group in node.groups)
    dice = [
        (group.count.value, group.die.high)
        for group in groups
        if isinstance(group.count, Number) and isinstance(group.die, Die)
    ]
    # A named die, such as `adv`, may stand for the d20.
    if any(isinstance(node, Named) for node in walk_tree(roll)):
        return
    if not dice or any(size == die_size or (count, size) in _D20_SUBSTITUTES for count, size in dice):
        return
    if is_attack or dice[0][0] >= _MIN_SPELL_DICE:
        command, test = ("attack", "roll to hit") if is_attack else ("save", "saving throw")
        raise Refusal(
            f"{format_inline_code(format_expression(roll))} has no d20, "
            f"so it is no {test}. For damage, use `{command}`."
        )


class _TargetNumber(Integer):
    def parse(self, text: str, name: str) -> int:
        """Parse `text` as an integer, ignoring a trailing `+`."""
        return super().parse(text.removesuffix("+"), name)


# These bound the cost of a sentence, since each span of notation in one is found by trial parsing.
MAX_SENTENCE_WORDS, _MAX_SENTENCE_CHARACTERS = 32, 300
_SEPARATORS = (TokenKind.COMMA, TokenKind.VERSUS)
DC = Option("dc", _TargetNumber(0, 1_000_000_000), "The number that the roll must meet", None)
# These are valid notation, but a lone bonus implies a d20, and `>= 15 adv` is not 15 rolls with advantage.
_MISLEADING_NOTATION = re.compile(
    r"^\+\s*[0-9]+(?![0-9d])|^-\s*[0-9]+\s*(?:[<>=][^d]*)?$|[<>=]\s*[0-9]+\s+(?:adv|dis)\b", re.IGNORECASE
)


class RollParser:
    """The parser of the rolls of one line. `tokens` are those bound to none of the options."""

    def __init__(
        self,
        request: Request,
        options: Sequence[Option[object]] = (),
        *,
        is_rolling: bool = False,
        has_free_label: bool = False,
    ) -> None:
        """Bind `die` and `options` from the unbound tokens of `request`.

        If `is_rolling`, the line must be unambiguous. With that or `has_free_label`, its label may be at any
        position.
        """
        check_length(request.text)
        self._request = request
        self.vocabulary, self._is_rolling = request.vocabulary, is_rolling
        self._has_free_label = has_free_label or is_rolling
        self.arguments = Arguments(
            request.tokens, [BASE_DIE, *options], self.vocabulary, keep_stop_words=True
        )
        size_tokens = self.arguments.get_value_tokens(BASE_DIE)
        if size_tokens and size_tokens[0].kind is TokenKind.NUMBER and not self.arguments.is_named(BASE_DIE):
            # In `the higher die is 5`, the number is a face.
            size = size_tokens[0].text
            raise Refusal(
                f"I can't tell what {format_inline_code(size)} is. "
                f"For a die's size, write {format_inline_code(f'die={size}')}.",
                size,
            )
        self.scope = DiceScope(request.catalog, self.arguments[BASE_DIE])
        self.tokens = self.trim_tokens(self.arguments.tokens)

    def build_query(self, text: str, label: str = "") -> BoundQuery:
        """Return the query of the notation `text` with `label` and the line's options, except `dc`."""
        options = (*self.arguments.bound_options, *self._request.bound_options)
        query = BoundQuery(self._request.command_name, label=label).append_terms(text)
        return replace(query, items=(*query.items, *options)).remove_option(DC.name)

    def trim_tokens(self, tokens: Tokens) -> Tokens:
        """Return `tokens` without the stop words and separators at both ends."""
        start, end = 0, len(tokens)
        while start < end and self._is_trimmable(tokens, start):
            start += 1
        while start < end and self._is_trimmable(tokens, end - 1):
            end -= 1
        return tokens[start:end]

    def _is_trimmable(self, tokens: Tokens, index: int) -> bool:
        kind, text = tokens[index][:2]
        if kind not in _SEPARATORS and not (
            text.lower() in self.vocabulary.stop_words and kind is TokenKind.WORD
        ):
            return False
        is_attached = is_joined(tokens, index) or is_joined(tokens, index + 1)
        return not is_attached and not get_text_at(tokens, index + 1).startswith("!")

    def has_roll(self, tokens: Tokens) -> bool:
        """Return whether `tokens` contain dice, the name of a die, or a bonus."""
        words = (token.text for token in tokens if token.kind in (TokenKind.WORD, TokenKind.NAME))
        has_value = any(
            token.kind is TokenKind.DICE or (token.is_signed and token.text[1:]) for token in tokens
        )
        return has_value or any(map(self.scope.find_die, words))

    def parse(self, tokens: Tokens, dc: int | None = None, *, is_compared: bool = False) -> ParsedRoll:
        """Parse `tokens` as one roll with the optional target `dc`. If `is_compared`, it is one of several.

        A symbol pool has no total, so the notation parser's exception for it propagates.
        """
        roll = self._parse_roll(tokens, dc, is_compared)
        if not self._has_free_label:
            _refuse_damage_as_d20_test(roll.expression.node, self.arguments.line_tokens, self.scope.size)
        return roll

    def _parse_roll(self, tokens: Tokens, dc: int | None, is_compared: bool) -> ParsedRoll:
        source_text = join_tokens(tokens)
        text, note = translate_foreign_notation(source_text)
        if text != source_text:
            tokens = retokenize(tokens, text)
        has_markers, text = any(map(get_marker_name, tokens)), format_notation(tokens)
        try:
            expression = self.scope.parse(text)
        except SymbolsAsNumberError, UnavailableError:
            raise
        except Refusal as refusal:
            is_too_long = len(text) > _MAX_SENTENCE_CHARACTERS or len(text.split()) > MAX_SENTENCE_WORDS
            if is_too_long or has_definition_prefix(tokens, self.scope.catalog):
                raise locate_notation_error(refusal, tokens) from None
            notation_error = refusal
        else:
            node, comment, hints = expression
            if dc is None and not has_markers and (":" in text or not _MISLEADING_NOTATION.search(text)):
                node = rewrite_spans(node) if "-" in text and "=" in text else node
                return ParsedRoll(Expression(node, comment, (*hints, note) if note else hints))
            notation_error = Refusal(
                f"I can't tell what is asked of {format_inline_code(get_span(tokens).text or text)}. "
                "Write it like `d20+5 >= 15`."
            )
        sentence_parser = SentenceParser(
            self.scope, self.vocabulary, self._is_rolling, self._has_free_label, is_compared
        )
        try:
            if roll := sentence_parser.parse(tokens, dc, note):
                return roll
        except Refusal as refusal:
            # For an error at one of the notation's keywords, the notation parser's message is more specific.
            if refusal.word.lower() not in (*NOTATION_WORDS, "count") and "from {" not in text:
                raise
            raise locate_notation_error(notation_error, tokens).add_edits(*refusal.edits) from None
        raise locate_notation_error(notation_error, tokens)


def parse_leading_count(tokens: Tokens) -> Term | None:
    """Return the count, such as `6x`, that opens `tokens` and precedes a roll, or None."""
    term = parse_term(tokens, 0) if tokens else None
    if term is None or not term.is_prefix_count or len(term.tokens) == len(tokens):
        return None
    validate_counts([term])
    return term
