"""Admission control: rate limits for each user and server, and a limit on concurrent queries."""

import math
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oddsmith.cogs.reply import Reply, build_notice
from oddsmith.queries.catalog.context import Requester
from oddsmith.queries.responses.formatting import format_count

MAX_IN_PROGRESS = 200
# A user whose recent CPU time exceeds this shares half of the workers with the other heavy users.
HEAVY_USER_CPU_SECONDS = 0.5
# The CPU bucket holds this many minutes of quota, so that a burst of ordinary heavy queries fits.
CPU_BURST_MINUTES = 2
# The part of a server's `in_progress` quota reserved for users with no query in progress.
RESERVED_SERVER_SLOTS = 10
BUSY_NOTICE = build_notice("busy", "I'm busy right now. Ask again in a moment.")
_RESTARTING_NOTICE = build_notice("busy", "I'm restarting. Ask again in a moment.")


class Quota(NamedTuple):
    """The rate and concurrency limits of one user or server."""

    queries_per_minute: int
    # The CPU time of the workers that run the queries.
    cpu_seconds_per_minute: float
    # The maximum number of queries that are queued, running or being sent.
    in_progress: int


USER_QUOTA = Quota(queries_per_minute=40, cpu_seconds_per_minute=6, in_progress=10)
SERVER_QUOTA = Quota(queries_per_minute=300, cpu_seconds_per_minute=20, in_progress=40)


class RequestRejectedError(Exception):
    """An error whose `reply` is the notice to send instead of an answer."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class TokenBucket:
    """A token bucket for each key, which holds `amount` tokens and refills in `period_seconds`."""

    def __init__(self, amount: float, period_seconds: float = 60) -> None:
        self._seconds_per_token, self._period_seconds = period_seconds / amount, period_seconds
        self._full_at: dict[Hashable, float] = {}
        self._prune_at = 0.0

    def get_wait_seconds(self, key: Hashable, amount: float = 0) -> float:
        """Return the seconds until the bucket of `key` holds `amount`. Zero or less means that it does."""
        return (
            self._full_at.get(key, -math.inf)
            + amount * self._seconds_per_token
            - self._period_seconds
            - time.monotonic()
        )

    def spend(self, key: Hashable, amount: float) -> None:
        """Remove `amount` tokens from the bucket of `key`, which may go negative."""
        now = time.monotonic()
        if now > self._prune_at:
            self._full_at = {
                other_key: full_at for other_key, full_at in self._full_at.items() if full_at > now
            }
            self._prune_at = now + self._period_seconds
        self._full_at[key] = max(self._full_at.get(key, now), now) + amount * self._seconds_per_token


class _QuotaUsage:
    """The quota usage of each user, or of each server."""

    def __init__(self, quota: Quota, subject: str) -> None:
        self.quota, self.subject = quota, subject
        self.queries = TokenBucket(quota.queries_per_minute)
        self.cpu_time = TokenBucket(quota.cpu_seconds_per_minute * CPU_BURST_MINUTES, 60 * CPU_BURST_MINUTES)
        self.in_progress: Counter[int] = Counter()

    def check_query_count(self, key: int, reserved_slots: int = 0) -> None:
        """Raise `RequestRejectedError` if `key` is over its rate, or has at most `reserved_slots` free."""
        self._reject_if_waiting(self.queries.get_wait_seconds(key, 1), "asked a lot of questions")
        if self.in_progress[key] >= self.quota.in_progress - reserved_slots:
            self._reject_if_waiting(2, "several questions waiting")

    def check_cpu_time(self, key: int) -> None:
        """Raise `RequestRejectedError` if `key` has exhausted its CPU quota."""
        advice = " Rolls and quick questions still work."
        self._reject_if_waiting(self.cpu_time.get_wait_seconds(key), "asked a lot of heavy questions", advice)

    def _reject_if_waiting(self, wait_seconds: float, reason: str, advice: str = "") -> None:
        if wait_seconds > 0:
            wait = format_count(math.ceil(wait_seconds), "second")
            raise RequestRejectedError(
                build_notice("too fast", f"{self.subject} {reason}. Ask again in {wait}.{advice}")
            )


class RateLimiter:
    """Admits queries within the quotas, and records their usage."""

    def __init__(self) -> None:
        self.is_closed = False
        self._in_progress = 0
        self._users = _QuotaUsage(USER_QUOTA, "Too fast: you have")
        self._servers = _QuotaUsage(SERVER_QUOTA, "Too fast: this server has")

    @contextmanager
    def admit(self, requester: Requester) -> Iterator[None]:
        """Hold a slot for `requester` until the reply is sent, or raise `RequestRejectedError`.

        CPU time is not checked here: `check_cpu_quota` applies it to heavy queries when they are dequeued.
        """
        if self.is_closed:
            raise RequestRejectedError(_RESTARTING_NOTICE)
        accounts = self._list_accounts(requester)
        reserved_slots = RESERVED_SERVER_SLOTS if requester.user in self._users.in_progress else 0
        for usage, key in accounts:
            usage.check_query_count(key, reserved_slots if usage is self._servers else 0)
        if self._in_progress >= MAX_IN_PROGRESS:
            raise RequestRejectedError(BUSY_NOTICE)
        self._in_progress += 1
        for usage, key in accounts:
            usage.queries.spend(key, 1)
            usage.in_progress[key] += 1
        try:
            yield
        finally:
            self._in_progress -= 1
            for usage, key in accounts:
                usage.in_progress -= Counter([key])

    def charge(self, requester: Requester, seconds: float) -> None:
        """Charge `seconds` of worker CPU time to `requester` and their server."""
        for usage, key in self._list_accounts(requester):
            usage.cpu_time.spend(key, seconds)

    def is_heavy(self, requester: Requester) -> bool:
        """Return whether the recent CPU time of `requester` exceeds `HEAVY_USER_CPU_SECONDS`."""
        return (
            self._users.cpu_time.get_wait_seconds(
                requester.user, USER_QUOTA.cpu_seconds_per_minute * CPU_BURST_MINUTES - HEAVY_USER_CPU_SECONDS
            )
            > 0
        )

    def has_cpu_quota(self, requester: Requester) -> bool:
        """Return whether both `requester` and their server have CPU time left."""
        return all(usage.cpu_time.get_wait_seconds(key) <= 0 for usage, key in self._list_accounts(requester))

    def check_cpu_quota(self, requester: Requester) -> None:
        """Raise `RequestRejectedError` if `requester` or their server has no CPU time left."""
        for usage, key in self._list_accounts(requester):
            usage.check_cpu_time(key)

    def _list_accounts(self, requester: Requester) -> list[tuple[_QuotaUsage, int]]:
        pairs = ((self._users, requester.user), (self._servers, requester.server))
        return [(usage, key) for usage, key in pairs if key is not None]
