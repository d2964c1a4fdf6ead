"""The inputs of the `paper` preset. They are made before the clock starts, in the peers' favour."""

import numpy as np
from scipy.interpolate import CubicSpline

from job import Arrays, Job


def paper_inputs(job: Job) -> Arrays:
    """Gives these, where the two channels are time and the reading:

    - `path`, [lookback, nodes, windows, 2]: the knots
    - `slopes`, [lookback - 1, 3, nodes, windows, 2]: each interval's derivative, as a + bt + ct²
    - `target`, [nodes, windows, horizon]
    """
    readings = np.moveaxis(job.behind(job.readings.values), -1, 0)
    times = np.arange(len(readings))
    path = np.stack(np.broadcast_arrays(times[:, None, None], readings), -1)
    slopes = CubicSpline(times, path, bc_type="natural").derivative().c[::-1].swapaxes(0, 1)
    return {"path": path, "slopes": slopes, "target": job.ahead(job.readings.values)}
