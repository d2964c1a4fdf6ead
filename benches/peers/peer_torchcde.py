"""The `paper` preset on torchcde. Its `prod` interface lets it use the hand-tuned field."""

from types import SimpleNamespace
from typing import Any

import torch
import torchcde
from torch import Tensor

from job import Job
from torch_layers import Table
from torch_paper import Paper
from torch_peer import TorchPeer


class Library(Paper):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._solver = job.spec["solver"]

    def prepare(self, shard: Table) -> Table:
        path = shard["path"].flatten(1, 2).transpose(0, 1)
        return {**shard, "coefficients": torchcde.natural_cubic_coeffs(path)}

    def _options(self, table: Table, spline: torchcde.CubicSpline) -> dict[str, Any]:
        if self._solver["method"] == "rk4":
            return {"adjoint": False, "options": {"step_size": 1}}
        return {
            "rtol": self._solver["rtol"],
            "atol": self._solver["atol"],
            # A first step of exactly 1 would make torchdiffeq pass over all the knots.
            "options": {"step_t": spline.grid_points, "first_step": 1.5},
            "adjoint_options": {"norm": "seminorm", "first_step": 1},
            "adjoint_params": [table[name] for name in table if name.startswith(("f.", "g."))],
        }

    def solve(self, table: Table, shard: Table, h: Tensor, z: Tensor) -> Tensor:
        def product(_: Tensor, state: Tensor, slope: Tensor) -> Tensor:
            return torch.cat(self.rates(table, *state.chunk(2, 1), slope), 1)

        spline = torchcde.CubicSpline(shard["coefficients"])
        states = torchcde.cdeint(
            spline,
            SimpleNamespace(prod=product),
            torch.cat([h, z], 1),
            spline.interval,
            method=self._solver["method"],
            **self._options(table, spline),
        )
        return states[:, -1].chunk(2, 1)[1]


def create(job: Job) -> TorchPeer:
    return TorchPeer(job, Library(job))
