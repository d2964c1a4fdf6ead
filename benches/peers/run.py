"""Times one peer on one job, and prints JSON.

run.py <peer> <job folder> <workers>x<shard>...
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from job import Job
from timing import (
    Peer,
    Prepare,
    Split,
    best_seconds,
    fastest_split,
    peak_megabytes,
    reset_peak_memory,
)


def measure(prepare: Prepare, splits: list[Split], windows: int) -> tuple[dict[str, float], Any]:
    """The time and split of some work at its fastest, and what it computed."""
    split = fastest_split([split for split in splits if split.windows <= windows], prepare)
    reset_peak_memory()
    # The memory that was just given back is faulted in again before the clock starts.
    prepare(split, split.windows)()
    work, result = prepare(split, windows), [None]

    def keep() -> None:
        result[0] = work()

    return {"seconds": best_seconds(keep), **split._asdict()}, result[0]


def main(name: str, folder: str, *choices: str) -> None:
    splits = [Split(*map(int, choice.split("x"))) for choice in choices]
    job = Job(Path(folder))
    peer: Peer = import_module(f"peer_{name}").create(job)
    training, norm = measure(peer.trainer, splits, job.training["batchSize"])
    peak = peak_megabytes()
    inference, forecasts = measure(peer.forecaster, splits, len(job.origins))
    result = {
        "training": training,
        "inference": inference,
        "peakMegabytes": peak,
        "gradientNorm": norm,
        "difference": job.difference(forecasts),
    }
    print(json.dumps(result, allow_nan=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
