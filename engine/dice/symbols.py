"""Dice and cards that show symbols."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from oddsmith.engine.dice.errors import NonterminatingDieError

MAX_SYMBOL_DICE = 1_000

# The count of each symbol on one face.
SymbolFace = Mapping[str, int]


class SymbolReroll(NamedTuple):
    """A reroll of the faces that show any of `symbols`: a single one if `once`, else repeated."""

    # None stands for a blank face.
    symbols: tuple[str | None, ...]
    once: bool

    def is_triggered_by(self, face: SymbolFace) -> bool:
        """Return whether `face` is rerolled."""
        return any(face.get(symbol) if symbol else not any(face.values()) for symbol in self.symbols)


class SymbolDie(NamedTuple):
    """A die with symbols. A plain card is such a die with one face."""

    name: str
    origin: str
    faces: tuple[SymbolFace, ...]
    weights: tuple[float, ...]
    rerolls: tuple[SymbolReroll, ...] = ()

    def compute_probabilities(self) -> list[float]:
        """Return the probability of each face after all rerolls, applied in order."""
        total_weight = sum(self.weights)
        probabilities = base_probabilities = [weight / total_weight for weight in self.weights]
        for reroll in self.rerolls:
            kept_flags = [not reroll.is_triggered_by(face) for face in self.faces]
            reroll_weights = [
                probability if is_kept or reroll.once else 0
                for probability, is_kept in zip(base_probabilities, kept_flags, strict=True)
            ]
            if not any(reroll_weights):
                raise NonterminatingDieError
            reroll_scale = sum(
                probability
                for probability, is_kept in zip(probabilities, kept_flags, strict=True)
                if not is_kept
            ) / sum(reroll_weights)
            probabilities = [
                (probability if is_kept else 0) + reroll_scale * reroll_weight
                for probability, is_kept, reroll_weight in zip(
                    probabilities, kept_flags, reroll_weights, strict=True
                )
            ]
        return probabilities

    def compute_face_pmf(self, format_face: Callable[[SymbolFace], str]) -> dict[str, float]:
        """Return the probability of each distinct possible face, keyed by its text.

        `format_face` receives each face with its symbols in alphabetical order.
        """
        pmf: dict[str, float] = {}
        for face, probability in zip(self.faces, self.compute_probabilities(), strict=True):
            if probability:
                face_text = format_face(dict(sorted(face.items())))
                pmf[face_text] = pmf.get(face_text, 0.0) + probability
        return pmf


class SymbolDeck(NamedTuple):
    """A deck of symbol cards or symbol dice, drawn without replacement."""

    name: str
    origin: str
    # A (copy count, die) pair for each kind of item.
    items: tuple[tuple[int, SymbolDie], ...]


def list_symbol_dice(source: SymbolDie | SymbolDeck) -> list[SymbolDie]:
    """Return the dice in `source`: the die itself, or one for each kind of item in a deck."""
    return [source] if isinstance(source, SymbolDie) else [die for _, die in source.items]
