"""A `Context.parent_budget` that aborts a query as soon as it proves to be expensive."""

from typing import override

from oddsmith.engine.limits import Budget


class ExpensiveQueryError(Exception):
    """A query exceeded its `ProbeBudget`.

    This is not an `EngineError`, which a command may catch in order to return a partial answer.
    """


class ProbeBudget(Budget):
    """A budget that raises `ExpensiveQueryError` when more than its remaining steps are requested."""

    @override
    def require(self, steps: float) -> None:
        """Raise `ExpensiveQueryError` if `steps` exceeds the remaining steps."""
        if steps > self.remaining:
            raise ExpensiveQueryError
