"""Measure how often `fair` rejects simulated data, both fair and biased."""

import numpy as np

from benchmarks.timing import print_table
from oddsmith.engine.fairness.calibration import build_tally, compute_calibration
from oddsmith.engine.fairness.loaded_die import compute_die_test
from oddsmith.engine.fairness.mean_test import compute_mean_test
from oddsmith.engine.fairness.serial_correlation import compute_serial_correlation_test
from oddsmith.engine.limits import Budget

XCOM_AIMS = (0.45, 0.55, 0.65, 0.75, 0.85, 0.95)
ANY_AIMS = tuple(np.arange(1, 101) / 100)


def calibrate_shots(probabilities, hits):
    """Return the calibration result for shots with the stated `probabilities` and the outcomes `hits`."""
    tally = build_tally(probabilities, np.ones(len(hits), dtype=np.int64), hits.astype(np.int64))
    return compute_calibration(tally, compute_serial_correlation_test(probabilities, hits), Budget())


def measure_shot_rejection_rate(
    rng, log_count, aims, shots, shift=0.0, reuse_probability=0.0, shifted_aim=None
):
    """Return the fraction of `log_count` simulated shot logs that are judged unfair.

    `shift` is added to every true probability, or only to `shifted_aim`. Each shot reuses the previous roll
    with probability `reuse_probability`.
    """
    alarms = 0
    for _ in range(log_count):
        probabilities = rng.choice(aims, shots)
        roll_indices = np.where(rng.random(shots) < reuse_probability, 0, np.arange(shots))
        rolls = rng.random(shots)[np.maximum.accumulate(roll_indices)]
        true_probabilities = probabilities + shift * (
            True if shifted_aim is None else probabilities == shifted_aim
        )
        alarms += calibrate_shots(probabilities, rolls < true_probabilities).is_unfair
    return alarms / log_count


def is_die_rejected(pmf, counts, die_count=1):
    """Return the verdict on `counts` of a die numbered from 1, as one of `die_count` dice."""
    mean = compute_mean_test(np.arange(1, len(pmf) + 1), pmf, counts, Budget(), die_count)
    return compute_die_test(pmf, counts, Budget(), die_count, mean).is_unfair


def measure_die_rejection_rate(rng, log_count, sides, rolls, face_bias=0.0):
    """Return the fraction of logs judged unfair when `face_bias` is added to one face's probability."""
    fair_pmf = np.full(sides, 1 / sides)
    true_probabilities = np.append(1 / sides + face_bias, fair_pmf[1:] - face_bias / (sides - 1))
    return np.mean(
        [
            is_die_rejected(fair_pmf, counts)
            for counts in rng.multinomial(rolls, true_probabilities, log_count)
        ]
    )


def measure_familywise_rejection_rate(rng, log_count, dice, sides, rolls):
    """Return the fraction of logs of `dice` fair dice in which any die is judged unfair."""
    fair_pmf = np.full(sides, 1 / sides)
    return np.mean(
        [
            any(is_die_rejected(fair_pmf, counts, dice) for counts in log)
            for log in rng.multinomial(rolls, fair_pmf, (log_count, dice))
        ]
    )


def _iter_rows(rng, log_count):
    for name, aims, shots in (
        ("45% to 95%", XCOM_AIMS, 30),
        ("45% to 95%", XCOM_AIMS, 400),
        ("45% to 95%", XCOM_AIMS, 5000),
        ("1% to 100%", ANY_AIMS, 1200),
        ("50%", (0.5,), 1000),
        ("95%", (0.95,), 200),
    ):
        yield (
            f"{shots:,} honest shots at {name}",
            measure_shot_rejection_rate(rng, log_count, aims, shots),
            log_count,
        )
    for sides, rolls in ((6, 12), (6, 30), (6, 600), (20, 12), (20, 100), (20, 1000), (100, 500)):
        yield (
            f"{rolls:,} honest rolls of a d{sides}",
            measure_die_rejection_rate(rng, log_count, sides, rolls),
            log_count,
        )
    dice_rng = np.random.default_rng(5)
    for dice, sides, rolls in ((4, 20, 100), (20, 6, 30), (20, 20, 1000), (4, 6, 20)):
        rejection_rate = measure_familywise_rejection_rate(dice_rng, log_count, dice, sides, rolls)
        yield f"Any of {dice} honest d{sides}s, {rolls:,} rolls each", rejection_rate, log_count
    log_count //= 4
    for shots in (100, 400, 1200):
        probabilities = np.resize(XCOM_AIMS, shots)
        detectable_shift = max(calibrate_shots(probabilities, rng.random(shots) < probabilities).detectable)
        rejection_rate = measure_shot_rejection_rate(rng, log_count, XCOM_AIMS, shots, -detectable_shift)
        yield (
            f"{shots:,} shots, all lower by the {detectable_shift * 100:.1f} points that the verdict names",
            rejection_rate,
            log_count,
        )
    yield (
        "400 shots, the 85% ones hitting 60%",
        measure_shot_rejection_rate(rng, log_count, XCOM_AIMS, 400, -0.25, shifted_aim=0.85),
        log_count,
    )
    yield (
        "400 shots, 1 in 4 reusing the last roll",
        measure_shot_rejection_rate(rng, log_count, XCOM_AIMS, 400, reuse_probability=0.25),
        log_count,
    )
    for sides, rolls in ((6, 120), (20, 1000)):
        test = compute_die_test(np.full(sides, 1 / sides), np.full(sides, rolls // sides), Budget())
        rejection_rate = measure_die_rejection_rate(
            rng, log_count, sides, rolls, test.detectable_probability - 1 / sides
        )
        yield (
            f"{rolls:,} rolls of a d{sides}, one face at the "
            f"{test.detectable_probability:.1%} that the verdict names",
            rejection_rate,
            log_count,
        )


def run(log_count=2000):
    """Print the table of rejection rates, from `log_count` simulated logs for each row."""
    rows = (
        (name, f"{rate:.1%} ± {2 * (rate * (1 - rate) / count) ** 0.5:.1%}", f"{count:,}")
        for name, rate, count in _iter_rows(np.random.default_rng(5), log_count)
    )
    print_table(("Data", "Called rigged", "Simulated logs"), rows)


if __name__ == "__main__":
    run()
