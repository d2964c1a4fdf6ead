"""The seasonal curves and calendar features of the default model, for data without gaps."""

import numpy as np
from scipy.ndimage import convolve1d

from job import Job

DAY = 86_400
YEAR = 365.2425 * DAY
# Per curve: how many days it reads, and whether they are the same weekday or the same kind of day.
# A curve of one day takes its readings as they are. The others smooth them, and drop two extremes.
RECIPES = ((4, True), (3, False), (1, True), (12, False))
SMOOTHING = np.exp(-0.5 * (np.arange(-4, 5) / 1.5) ** 2)


def weekday(clock: np.ndarray) -> np.ndarray:
    return (clock // DAY + 3) % 7


def calendar(job: Job) -> np.ndarray:
    """The features of each origin, [windows, features]."""
    clock = job.clock[job.origins, None]

    def harmonics(period: float, count: int) -> np.ndarray:
        angles = 2 * np.pi * (clock % period) / period * np.arange(1, count + 1)
        return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(len(clock), -1)

    cycles = {
        "day": harmonics(DAY, 8),
        "week": weekday(clock) == np.arange(7),
        "year": harmonics(YEAR, 2),
    }
    return np.concatenate([cycles[name] for name in job.spec["model"]["calendar"]], 1)


def steps_per_day(job: Job) -> int:
    return round(DAY / (job.clock[1] - job.clock[0]))


def curves(job: Job) -> np.ndarray:
    """[curves, nodes, steps], set only where the windows read them. They need four weeks before."""
    day, weekdays = steps_per_day(job), weekday(job.clock)
    smoothed = convolve1d(job.readings.values, SMOOTHING / SMOOTHING.sum())
    result = np.zeros((len(RECIPES), *smoothed.shape))
    for curve, (count, same_weekday) in zip(result, RECIPES, strict=True):
        kinds = weekdays if same_weekday else weekdays // 5
        for knot in range(job.origins[0] - day, job.origins[-1] + job.spec["horizon"] + 1):
            earlier = knot - day * np.arange(1, 29)
            days = earlier[kinds[earlier] == kinds[knot]][:count]
            if count == 1:
                curve[:, knot] = job.readings.values[:, days[0]]
            else:
                curve[:, knot] = np.sort(smoothed[:, days])[:, 1:-1].mean(1)
    return result


def departures(job: Job, curve: np.ndarray) -> np.ndarray:
    """The readings' mean departure from a curve over 1, 3 and 12 hours, [nodes, windows, 3]."""
    sums = np.cumsum(job.readings.values - curve, 1)
    counts = steps_per_day(job) // np.array([24, 8, 2])
    return (sums[:, job.origins, None] - sums[:, job.origins[:, None] - counts]) / counts
