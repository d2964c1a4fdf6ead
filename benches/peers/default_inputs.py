"""The inputs of the default model. They are made before the clock starts, in the peer's favour."""

import numpy as np

import seasonal
from job import Arrays, Job

# How many of the seasonal curves are channels of the control paths.
CONTROLS = 3


def slopes(changes: list[np.ndarray], shape: tuple[int, ...], steps: int) -> np.ndarray:
    """Time, then each of `changes`, as [intervals, nodes, windows, channels]."""
    time = np.full(shape, min(3 / steps, 1))
    return np.moveaxis(np.stack([time, *changes], -1), 2, 0)


def default_inputs(job: Job) -> Arrays:
    """`calendar` is [windows, features]. The others end in [nodes, windows, features]."""
    lookback, horizon = job.spec["lookback"], job.spec["horizon"]
    lags, gain = job.spec["model"]["lags"], job.readings.gain
    readings = job.behind(job.readings.values)
    last, target = readings[..., -1:], job.ahead(job.readings.values)

    past = [(job.behind(variable.values), variable.gain) for variable in job.past]
    channels, future = [(readings, gain), *past], []
    recent = readings[..., -lags:]
    features = [last, (recent - last) * gain, np.zeros_like(recent)]
    features += [values[..., -lags:] for values, _ in past]

    if job.spec["model"]["seasonal"]:
        curves = seasonal.curves(job)
        for index, curve in enumerate(curves):
            behind, ahead = job.behind(curve), job.ahead(curve)
            now = behind[..., -1:]
            misfit = np.sqrt(2 * gain * np.abs(behind - readings).mean(-1, keepdims=True))
            features += [(now - last) * gain, (ahead - now) * gain, misfit]
            if index < CONTROLS:
                channels.append((behind, gain))
                future.append(np.diff(ahead, prepend=now) * gain)
        features.append(seasonal.departures(job, curves[0]) * gain)

    changes = [np.diff(values) * gain for values, gain in channels]
    return {
        "start": np.stack([np.zeros(last.shape[:2]), *(x[..., 0] for x, _ in channels)], -1),
        "slopes": slopes(changes, changes[0].shape, lookback),
        "future": slopes(future, target.shape, horizon),
        "features": np.concatenate(features, -1),
        "calendar": seasonal.calendar(job),
        "last": last,
        "target": target,
    }
