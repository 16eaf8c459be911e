"""The syntax tree of a dice expression.

Each node is an independent roll, even if the same object occurs twice. Only a `Let` binds a roll to a name,
and only a `Variable` refers to that roll again.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from oddsmith.engine.dice.symbols import SymbolDeck, SymbolDie, list_symbol_dice

type Relation = Literal["<", "<=", "=", "!=", ">=", ">"]
# "/" rounds down, "ceil" divides and rounds up, "round" divides and rounds a half up.
# A relation gives 1 or 0, and "and" and "or" combine those.
type Operator = Literal["*", "/", "ceil", "round", "min", "max", "and", "or"] | Relation
type ExplosionStyle = Literal["chain", "compound", "penetrate", "once"]
type ViewOperation = Literal[
    "kh", "kl", "km", "dh", "dl", "unique", "join", "cancel", "cancel all", "cancel below",
    "score", "count", "match", "sets", "run", "beats", "slay",
]  # fmt: skip


class FaceTest(NamedTuple):
    """A comparison that selects the faces to which a modifier applies."""

    relation: Relation
    face: int


class Reroll(NamedTuple):
    """A reroll of the faces in `matches`: a single one if `once`, else repeated until no test matches."""

    matches: tuple[FaceTest, ...]
    once: bool


class Explode(NamedTuple):
    """A rule that rolls an extra die for each face in `matches`."""

    # An empty tuple means the die's highest face.
    matches: tuple[FaceTest, ...]
    style: ExplosionStyle


class Select(NamedTuple):
    """A keep or drop of the highest, lowest or middle `amount` dice."""

    action: Literal["keep", "drop"]
    end: Literal["high", "low", "middle"]
    amount: int


class Scoring(NamedTuple):
    """A scoring rule: 1 for each test in `successes` that a die meets, and -1 if it meets any `failures`."""

    successes: tuple[FaceTest, ...]
    failures: tuple[FaceTest, ...] = ()


@dataclass(frozen=True)
class Number:
    """An integer constant."""

    value: int


@dataclass(frozen=True)
class Die:
    """A uniform die over the integers from `low` to `high`, inclusive."""

    low: int
    high: int


@dataclass(frozen=True)
class Faces:
    """A die that selects one of `faces` by `weights`. A face may itself be a roll."""

    faces: tuple[Node, ...]
    weights: tuple[float, ...]


@dataclass(frozen=True)
class Dice:
    """`count` rolls of `die`. Each, extra dice included, is rerolled, then exploded, then clamped."""

    count: Node
    die: Node
    rerolls: tuple[Reroll, ...] = ()
    explode: Explode | None = None
    minimum: int | None = None
    maximum: int | None = None


@dataclass(frozen=True)
class Pool:
    """The sum of the dice that `selects` keep, or with `scoring`, their successes minus their failures."""

    groups: tuple[Dice, ...]
    selects: tuple[Select, ...] = ()
    scoring: Scoring | None = None


class ViewTest(NamedTuple):
    """The comparison of each die with one threshold of a `score` view."""

    relation: Relation
    is_success: bool = True


@dataclass(frozen=True)
class PoolView:
    """An operation on the dice of one or more pools, which yields either dice or a statistic.

    In a numeric context, the remaining dice evaluate to their total. `numbers` holds the amount to keep, the
    size of a set or the thresholds of a `score`, and may contain rolls.
    """

    operation: ViewOperation
    pools: tuple[Node, ...]
    numbers: tuple[Node, ...] = ()
    tests: tuple[ViewTest, ...] = ()


class Deck(NamedTuple):
    """A deck of numeric cards. A card that is not a `Number` is rolled after it is drawn."""

    name: str
    origin: str
    # A (copy count, card) pair for each kind of card.
    items: tuple[tuple[int, Node], ...]


@dataclass(frozen=True)
class Drawn:
    """A draw of `count` cards from a full deck, without replacement."""

    count: Node
    deck: Deck


@dataclass(frozen=True)
class Sum:
    """The sum of `terms`."""

    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Unary:
    """A unary operator applied to `operand`."""

    operator: Literal["-", "abs", "not"]
    operand: Node


@dataclass(frozen=True)
class Binary:
    """A binary operator applied to `left` and `right`."""

    operator: Operator
    left: Node
    right: Node


@dataclass(frozen=True)
class Named:
    """A reference to a saved die. `name` and `origin` affect only the presentation."""

    name: str
    origin: str
    definition: Node


@dataclass(frozen=True)
class Labelled:
    """An expression with a display label, as in `2d6[fire]`."""

    label: str
    operand: Node


@dataclass(frozen=True)
class Variable:
    """A reference to a roll bound by a `Let`, or with `symbol`, that symbol's count after cancellation.

    As a pool of a `PoolView`, it refers to the roll's individual dice.
    """

    name: str
    symbol: str = ""


class SymbolGroup(NamedTuple):
    """`copies` rolls of one symbol die, or `copies` cards drawn from one symbol deck."""

    copies: Node
    source: SymbolDie | SymbolDeck


@dataclass(frozen=True, eq=False)
class SymbolDice:
    """A pool of symbol dice. It has no total, so it is valid only as a roll of a `Let`."""

    groups: tuple[SymbolGroup, ...]
    # Pairs of symbols that cancel one for one, applied in order.
    opposites: tuple[tuple[str, str], ...] = ()
    # The (name, origin) of each saved pool that this one includes. Used only for presentation.
    saved_pools: tuple[tuple[str, str], ...] = ()

    @property
    def dice(self) -> list[SymbolDie]:
        """The dice of all groups, including those in decks."""
        return [die for group in self.groups for die in list_symbol_dice(group.source)]

    @property
    def symbols(self) -> list[str]:
        """The distinct symbols on the dice, in order of first occurrence."""
        return list(dict.fromkeys(symbol for die in self.dice for face in die.faces for symbol in face))

    @property
    def cancelling_pairs(self) -> list[tuple[str, str]]:
        """The pairs in `opposites` of which both symbols occur on the dice."""
        symbols = set(self.symbols)
        return [pair for pair in self.opposites if symbols.issuperset(pair)]


@dataclass(frozen=True)
class Let:
    """Bindings of names to rolls, each rolled once, in order. Later rolls and `body` may use the names."""

    rolls: tuple[tuple[str, Node], ...]
    body: Node


@dataclass(frozen=True)
class If:
    """A conditional: `then` if `condition` holds, else `otherwise`. The other branch is not rolled."""

    condition: Node
    then: Node
    otherwise: Node


@dataclass(frozen=True)
class Given:
    """`operand` conditioned on `condition`. As the body of a `Let`, it conditions that node's rolls."""

    operand: Node
    condition: Node


type Node = (
    Number
    | Die
    | Faces
    | Pool
    | PoolView
    | Drawn
    | Sum
    | Unary
    | Binary
    | Named
    | Labelled
    | Variable
    | SymbolDice
    | Let
    | If
    | Given
)


_CHILD_GETTERS: Mapping[type, Callable[[Any], tuple[Node, ...]]] = {
    Pool: lambda pool: tuple([part for dice in pool.groups for part in (dice.count, dice.die)]),
    PoolView: lambda view: view.pools + view.numbers,
    Drawn: lambda draw: (draw.count,),
    SymbolDice: lambda dice: tuple(group.copies for group in dice.groups),
    Sum: lambda node: node.terms,
    Faces: lambda node: node.faces,
    Binary: lambda node: (node.left, node.right),
    Unary: lambda node: (node.operand,),
    Labelled: lambda node: (node.operand,),
    Let: lambda node: (*(roll for _, roll in node.rolls), node.body),
    If: lambda node: (node.condition, node.then, node.otherwise),
    Given: lambda node: (node.operand, node.condition),
}


def get_children(node: Node) -> tuple[Node, ...]:
    """Return the child nodes of `node`, excluding the definition of a `Named` and the cards of a deck."""
    getter = _CHILD_GETTERS.get(type(node))
    return getter(node) if getter else ()


def walk_tree(node: Node) -> Iterator[Node]:
    """Yield `node` and all its descendants in pre-order, which is source order."""
    stack = [node]
    while stack:
        yield (current := stack.pop())
        stack += get_children(current)[::-1]


def is_condition(node: Node) -> bool:
    """Return whether `node` is a Boolean expression, whose result is 1 or 0."""
    match node:
        case Pool() | Sum():
            return False
        case Binary():
            return node.operator not in ("*", "/", "ceil", "round", "min", "max")
        case Labelled(_, inner) | Named(definition=inner) | Let(_, inner) | Given(inner):
            return is_condition(inner)
        case If(_, then, otherwise):
            return is_condition(then) and is_condition(otherwise)
    return isinstance(node, Unary) and node.operator == "not"
