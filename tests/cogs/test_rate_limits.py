"""The quotas of a person, a server and the process."""

from contextlib import ExitStack, suppress

import pytest

from oddsmith.cogs import rate_limits
from oddsmith.cogs.rate_limits import (
    MAX_IN_PROGRESS,
    SERVER_QUOTA,
    USER_QUOTA,
    RateLimiter,
    RequestRejectedError,
)
from oddsmith.queries.catalog.context import Requester


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 1000.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(rate_limits, "time", Clock())
    return rate_limits.time


def try_admit(limits, requester):
    try:
        with limits.admit(requester):
            return "admitted"
    except RequestRejectedError as error:
        return error.reply.status


def test_a_lively_table_is_never_too_fast(clock):
    limits = RateLimiter()
    for _ in range(1800):
        clock.now += 2
        for person in range(8):
            assert try_admit(limits, Requester(1, person)) == "admitted"
            limits.charge(Requester(1, person), 0.05)


def test_a_flood_is_cut_off_for_that_person_and_then_for_that_server(clock):
    limits = RateLimiter()
    assert [try_admit(limits, Requester(1, 1)) for _ in range(100)].count(
        "admitted"
    ) == USER_QUOTA.queries_per_minute
    crowd = [try_admit(limits, Requester(2, person)) for person in range(2, 1000)]
    assert crowd.count("admitted") == pytest.approx(SERVER_QUOTA.queries_per_minute, abs=1)
    assert try_admit(limits, Requester(1, 2)) == "admitted"
    clock.now += 2
    assert [try_admit(limits, Requester(1, 1)) for _ in range(2)] == ["admitted", "too fast"]


def test_costly_questions_nonstop_get_a_tenth_of_one_worker(clock):
    limits, worked = RateLimiter(), 0
    while clock.now < 1000 + 3600:
        clock.now += 2
        if limits.has_cpu_quota(Requester(1, 1)):
            limits.charge(Requester(1, 1), 2)
            worked += 2
    assert 350 < worked < 380


def test_the_questions_in_progress_are_bounded(clock):
    limits = RateLimiter()
    with ExitStack() as held:
        for number in range(MAX_IN_PROGRESS):
            held.enter_context(limits.admit(Requester(number // SERVER_QUOTA.in_progress, number)))
        assert try_admit(limits, Requester(0, 9999)) == "too fast"
        assert try_admit(limits, Requester(9999, 9999)) == "busy"
    assert try_admit(limits, Requester(0, 9999)) == "admitted"


def test_exhausted_cpu_quota_does_not_affect_admission(clock):
    limits = RateLimiter()
    limits.charge(Requester(1, 1), 100)
    for requester in (Requester(1, 1), Requester(1, 2)):
        assert not limits.has_cpu_quota(requester)
        assert try_admit(limits, requester) == "admitted"
    assert limits.has_cpu_quota(Requester(2, 2))


def test_a_burst_of_four_encounter_searches_fits_the_cpu_quota(clock):
    limits = RateLimiter()
    for _ in range(4):
        limits.charge(Requester(1, 1), 2.5)
    assert limits.has_cpu_quota(Requester(1, 1))


def test_users_with_full_queues_leave_server_slots_for_other_users(clock):
    limits = RateLimiter()
    with ExitStack() as slots:
        for user in range(6):
            with suppress(RequestRejectedError):
                for _ in range(USER_QUOTA.in_progress):
                    slots.enter_context(limits.admit(Requester(1, user)))
        assert try_admit(limits, Requester(1, 5)) == "too fast"
        assert try_admit(limits, Requester(1, 99)) == "admitted"


def test_a_costly_question_makes_its_requester_heavy_for_a_while(clock):
    limits = RateLimiter()
    limits.charge(Requester(1, 1), 2)
    limits.charge(Requester(1, 2), 0.1)
    assert [limits.is_heavy(Requester(1, person)) for person in (1, 2, 3)] == [True, False, False]
    clock.now += 16
    assert not limits.is_heavy(Requester(1, 1))
