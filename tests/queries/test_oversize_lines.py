"""Every command answers or refuses an oversize line within the limits on CPU time and memory.

The lines run in a child process under `RLIMIT_CPU` and `RLIMIT_AS`, so no test reads a wall clock.
"""

import math
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import product
from pathlib import Path

import pytest

from oddsmith.engine.limits import MAX_STEPS
from oddsmith.engine.simulation import day
from oddsmith.engine.simulation.fight import simulate_fights
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.commands.registry import list_commands
from oddsmith.render.message import render_answer
from tests.queries.line_inflation import LineInflater

# The documented limits are 1 s for a refusal and about 2 s for an answer. These allow for a slower CPU.
REFUSAL_CPU_SECONDS, ANSWER_CPU_SECONDS = 2, 7
# Address space beyond that of an idle worker. It includes what earlier lines left fragmented.
MAX_EXTRA_BYTES = 400 * 10**6
DEFAULT_LINE_COUNT = 25
LINE_COUNTS = {"attack": 100, "check": 60, "odds": 100, "save": 60, "encounter": 8}
MEMORY_STATUS_PATH = Path("/proc/self/statm")
CLASS_NAMES = ("barbarian", "fighter", "monk", "rogue")
LARGE_DICE = [f"d{999_999 - index}" for index in range(90)]


def limit_address_space():
    """Load every command and the BLAS buffers, then allow this process `MAX_EXTRA_BYTES` more."""
    list_commands()
    ask("odds 100d100")
    current_bytes = int(MEMORY_STATUS_PATH.read_text().split()[0]) * resource.getpagesize()
    set_soft_limit(resource.RLIMIT_AS, current_bytes + MAX_EXTRA_BYTES)
    set_soft_limit(resource.RLIMIT_CORE, 0)


def set_soft_limit(resource_id, limit):
    resource.setrlimit(resource_id, (limit, resource.getrlimit(resource_id)[1]))


def ask_with_cpu_limit(line, context, cpu_seconds):
    """Return the refusal message for `line`, or None if it is answered. SIGXCPU follows `cpu_seconds`."""
    set_soft_limit(resource.RLIMIT_CPU, math.ceil(time.process_time()) + cpu_seconds)
    try:
        render_answer(ask(line, context))
    except Refusal as refusal:
        return refusal.message
    return None


@pytest.fixture(scope="module")
def ask_in_child():
    """Provide a function that runs `ask_with_cpu_limit` in a child process, and fails if that is killed."""
    if not MEMORY_STATUS_PATH.exists():
        pytest.skip("RLIMIT_AS is enforced only on Linux")
    executors = []

    def run_line(line, cpu_seconds, context=None):
        if not executors:
            executors.append(
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), limit_address_space)
            )
        try:
            return executors[0].submit(ask_with_cpu_limit, line, context or Context(), cpu_seconds).result()
        except (BrokenProcessPool, MemoryError) as error:
            executors.pop().shutdown()
            pytest.fail(f"{line[:500]!r} exceeded a resource limit: {error!r}")

    yield run_line
    for executor in executors:
        executor.shutdown()


@pytest.mark.parametrize("command", list_commands(), ids=lambda command: command.name)
def test_inflated_examples_stay_within_the_resource_limits(command, ask_in_child, gm):
    example_lines = [example.line for example in command.examples]
    line_count = LINE_COUNTS.get(command.name, DEFAULT_LINE_COUNT)
    for line in LineInflater(command, seed=0).generate_lines(example_lines, line_count):
        assert ask_in_child(line, ANSWER_CPU_SECONDS, gm.context) != "", line


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("init " + "the " * 24_000, "limit"),
        ("duel " + "adult red " * 2_400, ""),
        ("odds " + "beats " * 16_000, "limit"),
        ("encounter " + "1 " * 20_000, "Give the party"),
        ("odds 2900d101 > 2901d101", "steps"),
        ("compare " + ", ".join(LARGE_DICE[:6]), "limit"),
        ("odds " + "dc 1 " * 19_000 + "1..3", "limit"),
        ("attack pf2e 1000000000x +14 2d6+4 ac=22", "100 a round"),
        ("encounter 300x20 vs " + " then ".join(["100 trolls"] * 10), "60 party members"),
        (
            "encounter "
            + ", ".join(f"{name} {level}" for name in CLASS_NAMES for level in range(1, 17))
            + " vs lich",
            "60 different",
        ),
        ("encounter 50..300x3 vs goblins", "all counted"),
        ("odds " + "+".join(f"9d{10**15 - index}" for index in range(20)), "different results"),
        ("odds d(800000..800005)+(1..5)", "ends of a range"),
        ("attack " + " vs ".join(f"+5 d{200_000 + index}" for index in range(4)) + " ac=15", "steps"),
        ("character wizard " + " then ".join(map(str, range(4_000))), "no monster"),
        ("odds 1000000001d20km1", "table cells"),
        ("odds {" + ",".join(LARGE_DICE) + "}kh1", "130 MB"),
        ("odds {" + "!,".join(LARGE_DICE) + "}", "130 MB"),
        ("attack " + ", ".join(f"+5+{die} 1d6" for die in LARGE_DICE) + " ac=15", "130 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_an_oversize_line_is_refused_before_the_work(line, expected_message, ask_in_child):
    assert expected_message in ask_in_child(line, REFUSAL_CPU_SECONDS)


def test_a_pathfinder_save_takes_a_bonus_of_a_million_faces(ask_in_child):
    assert ask_in_child("save pf2e 6d6 dc=21 +1+d999999 basic", ANSWER_CPU_SECONDS) is None


def test_a_long_day_at_level_17_takes_a_smaller_sample(monkeypatch):
    step_counts = []

    def record_steps(*arguments):
        results = simulate_fights(*arguments)
        step_counts.append(results.step_count)
        return results

    monkeypatch.setattr(day, "simulate_fights", record_steps)
    foes = ["4 fire giants", "3 vrocks, 2 hezrous", "vampire, 4 vampire spawn", "2 iron golems", "marilith"]
    values = ask("encounter 4x17 vs " + " then long rest then ".join(foes * 2)).values
    assert all(stage["reached"] > 0 for stage in values["stages"])
    assert values["margin"] < 0.05
    assert sum(step_counts) < 2 * MAX_STEPS


def test_an_oversize_day_is_refused_after_its_first_fight(monkeypatch):
    step_counts = []

    def record_steps(*arguments):
        results = simulate_fights(*arguments)
        step_counts.append(results.step_count)
        return results

    monkeypatch.setattr(day, "simulate_fights", record_steps)
    with pytest.raises(Refusal, match="steps of arithmetic"):
        ask("encounter 60x5 vs " + " then ".join(["60 ogres"] * 10))
    assert len(step_counts) == 1


def test_the_encounter_builder_works_with_the_most_monsters_that_a_server_may_save(gm, ask_in_child):
    names = ["".join(letters) for letters in product("bcdfghklmn", "aeiou", "bdgklmnp", "aeiou")]
    entries = [f"  Myconid {name}: {{cr: {1 + index % 12}, type: plant}}" for index, name in enumerate(names)]
    assert len(entries) == 2_000
    for start in range(0, len(entries), 250):
        gm.ask("dice import", "\n".join(["monsters:", *entries[start : start + 250]]))
    assert ask_in_child("encounter 4x5 moderate minions plant", ANSWER_CPU_SECONDS, gm.context) is None


def test_a_log_on_one_line_may_have_more_words_than_a_question():
    assert ask("fair " + "85 hit 65 miss " * 3_000).values["shots"] == 6_000


def test_a_sweep_of_large_results_keeps_fewer_points():
    points = ask("odds d(50000..50200)").values["sweep"]
    assert (points[0]["value"], points[-1]["value"]) == (50_000, 50_200)
    assert len(points) > 2
    assert sum(len(point["pmf"]) for point in points) <= 1_500_000
