"""The interface through which the joint algorithms evaluate independent subexpressions."""

from typing import Protocol

from oddsmith.engine.dice.nodes import Node
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.distribution import Distribution


class IndependentEvaluator(Protocol):
    """An evaluator of one independent roll at a time."""

    budget: Budget
    tolerance: float

    def compute_distribution(self, node: Node) -> Distribution:
        """Return the distribution of `node`."""
