"""Errors raised by the evaluation of dice expressions."""

from oddsmith.engine.limits import EngineError, LimitExceededError


class NonterminatingDieError(EngineError):
    """Every face of a die is rerolled or explodes."""


class UnboundedFaceError(EngineError):
    """A die must explode on its highest face, but its faces are unbounded."""


class UnevenMiddleError(EngineError):
    """Keeping the middle would drop more dice from one end than from the other."""


class NegativeCountError(EngineError):
    """The number of dice can be negative."""


class NonconstantValueError(EngineError):
    """A named roll is used where a constant is required."""


class ImpossibleConditionError(EngineError):
    """The condition of a `given` is impossible, or too improbable to compute."""


class TooFewCardsError(EngineError):
    """A draw can exceed the number of cards in the deck."""


class SharedDiceError(EngineError):
    """The pool of a `slay` is not plain dice of one kind, or is also used elsewhere."""


class PoolScopeError(EngineError):
    """A view combines a named pool with dice that are rerolled for each die or bound in another scope."""


class PoolLimitError(LimitExceededError):
    """A limit was exceeded during the face-by-face evaluation of a pool."""


class JointTableLimitError(LimitExceededError):
    """A limit was exceeded while computing the joint distribution of named rolls."""
