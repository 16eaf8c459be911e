"""Named dice and decks: decoding a YAML definition as an expression or as faces with symbols."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, Entry, load_bundled_section, normalize_name
from oddsmith.engine.dice.nodes import (
    Deck,
    Die,
    Faces,
    Given,
    Let,
    Named,
    Node,
    Number,
    SymbolDice,
    SymbolGroup,
    Variable,
)
from oddsmith.engine.dice.symbols import SymbolDeck, SymbolDie, SymbolFace
from oddsmith.engine.dice.trees import has_own_dice
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import DieSize, parse_number
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.names import Scope
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.parsing.notation.parser import Expression, parse_deck, parse_dice, parse_symbol_pool
from oddsmith.queries.parsing.notation.presenter import describe_cancellations
from oddsmith.queries.parsing.notation.symbol_faces import is_blank, is_symbol_face, parse_symbol_face
from oddsmith.queries.parsing.notation.symbol_pools import SymbolsAsNumberError
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import mask_nested_text, normalize_text
from oddsmith.queries.responses.errors import Refusal, suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code

# The name of the single pool before a colon. Its symbols need no qualifier.
UNNAMED = ""


class SymbolRoll(NamedTuple):
    """One roll of a pool of symbol dice."""

    dice: SymbolDice

    @property
    def name(self) -> str:
        """The pool in dice notation."""
        return format_expression(self.dice)

    @property
    def symbols(self) -> dict[str, Node]:
        """For each symbol, the variable that counts it after cancellation."""
        return {symbol: Variable(UNNAMED, symbol) for symbol in self.dice.symbols}

    def bind_expression(self, expression: Node) -> Let:
        """Return `expression` with its symbol variables bound to this roll."""
        return Let(((UNNAMED, self.dice),), expression)

    def list_footer_notes(self) -> list[str]:
        """Return the footer notes: which symbols cancel, and the origins of the dice."""
        return [describe_cancellations(self.dice.cancelling_pairs), *describe_origins(self.dice)]


class SymbolQuery(NamedTuple):
    """A parsed `POOL: EXPRESSION` whose expression rolls no other dice."""

    roll: SymbolRoll
    expression: Node

    @property
    def name(self) -> str:
        """The query in dice notation."""
        return format_expression(self.roll.bind_expression(self.expression))


def _match_symbol_query(node: Node) -> SymbolQuery | None:
    """Return `node` as a `SymbolQuery`, or None if it has another form."""
    match node:
        case Let((("", SymbolDice() as dice),), expression) if not (
            has_own_dice(expression) or isinstance(expression, Given)
        ):
            return SymbolQuery(SymbolRoll(dice), expression)
    return None


DEFAULT_DIE_SIZE = 20
BASE_DIE = Option(
    "die", DieSize(1, 1_000), "The size of the die that names such as `adv` use (20)", DEFAULT_DIE_SIZE
)
MAX_REFERENCE_DEPTH = 20
MAX_FACES = 1_000
_DICE_SECTIONS = ("dice", "decks", "cancels")
_NUMBERS = re.compile(r"[+-]?[0-9]+(?: +[+-]?[0-9]+)+")
_RANGE = re.compile(r"([+-]?[0-9]{1,15}) *(?:-|\.\.) *([+-]?[0-9]{1,15})")


class DiceScope:
    """The dice and decks that a requester can name. `size` is X, the size of the base die."""

    def __init__(self, catalog: Catalog, size: int = DEFAULT_DIE_SIZE) -> None:
        self.catalog, self.size = catalog, size
        self._dice: dict[str, Named | SymbolDie | SymbolDice] = {}
        self._decks: dict[str, Deck | SymbolDeck] = {}
        self._resolution_stack: list[str] = []

    def parse(self, text: str) -> Expression:
        """Parse the dice notation `text`, resolving its names in this scope."""
        return parse_dice(text, self)

    def parse_symbol_query(self, text: str) -> SymbolQuery | None:
        """Parse `text` as `POOL: EXPRESSION`. Return None if it has another form."""
        return _match_symbol_query(self.parse(text).node) if ":" in mask_nested_text(text) else None

    def parse_symbol_pool(self, text: str, locals_: Scope | None = None) -> SymbolDice:
        """Parse `text` as a pool of symbol dice, with the local names `locals_`."""
        return parse_symbol_pool(text, self, locals_)

    def list_names(self) -> Iterable[str]:
        """Return the names in the scope."""
        return self.catalog.list_names("dice")

    def lookup(self, name: str) -> Node | None:
        """Return the node that `name` refers to, or None if it is undefined."""
        if name in ("x", "X"):
            return Number(self.size)
        die = self.find_die(name)
        if not isinstance(die, SymbolDie):
            return die
        dice = SymbolDice((SymbolGroup(Number(1), die),))
        return replace(dice, opposites=self.list_opposites(dice))

    def list_opposites(self, dice: SymbolDice) -> tuple[tuple[str, str], ...]:
        """Return the pairs of symbols that cancel on `dice`."""
        return tuple(
            self.catalog.list_cancel_pairs(include_bundled=any(die.origin == BUNDLED for die in dice.dice))
        )

    def find_die(self, name: str) -> Named | SymbolDie | SymbolDice | None:
        """Return the die or saved pool `name`, or None if it is undefined."""
        key = normalize_name(name)
        if key not in self._dice:
            entry = self.catalog.find("dice", name)
            if entry is None:
                return None
            if entry.origin == BUNDLED and not self.catalog.can_override(_DICE_SECTIONS):
                self._dice[key] = _load_bundled_die(key, self.size)
            else:
                with self._track_resolution(key, entry):
                    self._dice[key] = self.decode_die(entry)
        return self._dice[key]

    def get_deck(self, name: str) -> Deck | SymbolDeck:
        """Return the deck `name`, or raise a `Refusal`."""
        key = normalize_name(name)
        if key not in self._decks:
            if (entry := self.catalog.find("decks", name)) is None:
                hint = suggest_closest_match(name, self.catalog.list_names("decks"))
                advice = hint or " List its cards, as in `7 from {24 land, 36 other}`."
                raise Refusal(f"I know no deck called {format_inline_code(name)}.{advice}", name)
            field, text = _decode_deck_items(entry)
            with self._track_resolution(f"deck {key}", entry), field.locate_errors():
                self._decks[key] = parse_deck(text, self, entry.name, entry.origin)
        return self._decks[key]

    @contextmanager
    def _track_resolution(self, key: str, entry: Entry) -> Iterator[None]:
        """Push `key` for the block. Raise `Refusal` on a reference cycle or beyond `MAX_REFERENCE_DEPTH`."""
        if key in self._resolution_stack:
            cycle = " → ".join([*self._resolution_stack[self._resolution_stack.index(key) :], key])
            raise Refusal(
                f"{format_inline_code(entry.name)} is defined by itself: {format_inline_code(cycle)}."
            )
        if len(self._resolution_stack) >= MAX_REFERENCE_DEPTH:
            raise Refusal(f"Dice are built on dice too deeply: the limit is {MAX_REFERENCE_DEPTH} levels.")
        self._resolution_stack.append(key)
        try:
            yield
        finally:
            self._resolution_stack.pop()

    def decode_die(self, entry: Entry) -> Named | SymbolDie | SymbolDice:
        """Decode the die that `entry` defines by its `roll`, `faces` or `weights`."""
        field = Field(entry.data, ("dice", entry.name))
        form = "roll" if isinstance(entry.data, str) else "faces"
        if isinstance(entry.data, dict):
            keys = field.decode_keys("about", "roll", "faces", "weights")
            if about := keys.pop("about", None):
                about.decode_text()
            if len(keys) != 1:
                raise field.build_error("A die needs exactly one of `roll`, `faces` and `weights`.")
            ((form, field),) = keys.items()
        if form == "roll":
            if _RANGE.fullmatch(field.decode_text()) and " " not in field.decode_text():
                raise field.build_error(
                    f"For a range of faces, write {format_inline_code(f'[{field.decode_text()}]')}."
                )
            with field.locate_errors():
                return self._parse_roll_definition(entry, field.decode_text())
        faces = _decode_face_list(field) if form == "faces" else _decode_face_weights(field)
        if len(faces) > MAX_FACES:
            raise field.build_error(f"A die can list at most {MAX_FACES:,} faces.")
        if any(is_symbol_face(face.decode_text()) and not is_blank(face.decode_text()) for face, _ in faces):
            symbols = tuple(_decode_symbol_face(face) for face, _ in faces)
            return SymbolDie(entry.name, entry.origin, symbols, tuple(weight for _, weight in faces))
        return Named(
            entry.name, entry.origin, self._decode_numeric_faces(faces, allows_overlap=form == "faces")
        )

    def _parse_roll_definition(self, entry: Entry, text: str) -> Named | SymbolDice:
        try:
            return Named(entry.name, entry.origin, self.parse(text).node)
        except SymbolsAsNumberError:
            pool = self.parse_symbol_pool(text)
            return replace(pool, saved_pools=((entry.name, entry.origin), *pool.saved_pools))

    def _decode_numeric_faces(self, faces: list[tuple[Field, float]], allows_overlap: bool) -> Faces:
        nodes: list[Node] = []
        weights = []
        spans: list[tuple[int, int, Field]] = []
        for face, weight in faces:
            with face.locate_errors():
                span = _RANGE.fullmatch(face.decode_text())
                text = "0" if normalize_name(face.decode_text()) == "blank" else face.decode_text()
                node = Die(int(span[1]), int(span[2])) if span else self.parse(text).node
            if isinstance(node, Die) and node.low > node.high:
                raise face.build_error("A range of faces goes from low to high.")
            if isinstance(node, Die | Number):
                spans.append(
                    (node.low, node.high, face) if isinstance(node, Die) else (node.value, node.value, face)
                )
            if weight:
                nodes.append(node)
                weights.append(weight * _count_faces(face))
        spans.sort(key=lambda span: span[:2])
        for (_, high, _), (low, _, face) in pairwise(spans):
            if low <= high and not allows_overlap:
                raise face.build_error(f"The face {low} is given two weights.")
        return Faces(tuple(nodes), tuple(weights))


@lru_cache(maxsize=256)
def _load_bundled_die(key: str, size: int) -> Named | SymbolDie | SymbolDice:
    """Decode the bundled die `key`. The result is shared by all whose homebrew cannot affect it."""
    return DiceScope(Catalog(Context()), size).decode_die(load_bundled_section("dice")[key])


def list_dice_names(catalog: Catalog) -> list[str]:
    """Return the names of the dice in `catalog`."""
    return catalog.list_names("dice")


def _decode_deck_items(entry: Entry) -> tuple[Field, str]:
    """Return the field and the text of the items of the deck `entry`.

    The items are one line or a list, either at the top level or under `cards`.
    """
    field = Field(entry.data, ("decks", entry.name))
    if isinstance(entry.data, dict):
        if not any(entry.data.values()):
            raise field.build_error("Leave out the curly brackets, as in `24 land, 36 other`.")
        keys = field.decode_keys("about", "cards", required=("cards",))
        if "about" in keys:
            keys["about"].decode_text()
        field = keys["cards"]
    items = field.decode_list() if isinstance(field.data, list) else [field]
    return field, ", ".join(item.decode_text() for item in items)


def _decode_face_list(field: Field) -> list[tuple[Field, float]]:
    """Decode `field` as faces of weight 1. `[1 1 2]` is three faces, although YAML parses one item."""
    return [
        (Field(text, face.path), 1.0)
        for face in field.decode_list()
        for text in (
            face.decode_text().split() if _NUMBERS.fullmatch(face.decode_text()) else [face.decode_text()]
        )
    ]


def _decode_face_weights(field: Field) -> list[tuple[Field, float]]:
    """Return each face or range under `field`, with the weight of a single face in it."""
    faces = []
    for key, value in field.decode_mapping().items():
        weight = parse_number(value.decode_text().removesuffix("%").strip())
        if weight is None or not (weight == 0 or 1e-12 <= weight <= 1e12):
            raise value.build_error(
                f"A weight is a number, 0 or more, not {format_inline_code(value.decode_text())}."
            )
        faces.append((Field(normalize_text(key), value.path), weight))
    if not any(weight for _, weight in faces):
        raise field.build_error("At least one face needs a weight above 0.")
    if _are_range_percentages(faces, [value.decode_text() for value in field.decode_mapping().values()]):
        return [(face, weight / _count_faces(face)) for face, weight in faces]
    return faces


def _are_range_percentages(faces: list[tuple[Field, float]], weight_texts: list[str]) -> bool:
    """Return whether `weight_texts` are percentages that sum to about 100, counting each range once."""
    if not all(text.endswith("%") for text, (_, weight) in zip(weight_texts, faces, strict=True) if weight):
        return False
    per_range_error = abs(sum(weight for _, weight in faces) - 100)
    per_face_error = abs(sum(weight * _count_faces(face) for face, weight in faces) - 100)
    return per_range_error <= 1 + 1e-9 and per_range_error < per_face_error


def _count_faces(face: Field) -> int:
    """Return the number of faces in the range `face`, or 1 if it is not a range."""
    span = _RANGE.fullmatch(face.decode_text())
    return max(int(span[2]) - int(span[1]) + 1, 1) if span else 1


def _decode_symbol_face(face: Field) -> SymbolFace:
    if (symbols := parse_symbol_face(face.decode_text())) is None:
        raise face.build_error(
            f"Among symbols, a face is `blank` or words such as `hit + surge`, "
            f"not {format_inline_code(face.decode_text())}."
        )
    return symbols
