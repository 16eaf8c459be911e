"""Execution of a throttled user's query only if it is cheap.

The engine charges its budget before it does the work, so an expensive query is aborted early and has no side
effect. The query's own limit is unchanged, so a cheap one gets the same answer as without the probe.
"""

from collections.abc import Callable

from oddsmith.cogs.reply import Reply
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.probe_budget import ExpensiveQueryError, ProbeBudget

# About a tenth of a second.
MAX_CHEAP_STEPS = 100_000_000
MAX_CHEAP_ATTACHMENT_BYTES = 16 * 2**10


def run_if_cheap(job: Callable[[Context], Reply], context: Context) -> Reply | None:
    """Return `job(context)`, or None if it needs more than `MAX_CHEAP_STEPS` or has a large attachment."""
    if context.attachment and len(context.attachment.content) > MAX_CHEAP_ATTACHMENT_BYTES:
        return None
    try:
        return job(context._replace(parent_budget=ProbeBudget(MAX_CHEAP_STEPS)))
    except ExpensiveQueryError:
        return None
