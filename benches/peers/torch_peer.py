"""Training and inference, shard by shard, for any PyTorch network."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from job import Arrays, Job, shards
from timing import Split
from torch_layers import Table
from workers import Workers


class Network(Protocol):
    inputs: Arrays

    def prepare(self, shard: Table) -> Table:
        """Lays out a shard of `inputs`, before the clock starts."""

    def derive(self, parameters: Table) -> Table:
        """The matrices that `forecast` reads. This runs once for all shards."""

    def forecast(self, table: Table, shard: Table) -> Tensor:
        """Scaled forecasts, [nodes × windows, horizon]."""


class TorchPeer:
    def __init__(self, job: Job, network: Network) -> None:
        self._job, self._network = job, network
        self._parameters = {
            name: torch.tensor(values, requires_grad=True) for name, values in job.weights.items()
        }
        self._optimiser = torch.optim.AdamW(
            self._parameters.values(),
            lr=job.training["learningRate"],
            weight_decay=job.training["weightDecay"],
            fused=True,
        )

    def _workers(self, split: Split, windows: int) -> Workers[Table]:
        prepared = [
            self._network.prepare({name: torch.tensor(values) for name, values in shard.items()})
            for shard in shards(self._network.inputs, split.shard, windows)
        ]
        torch.set_num_threads(self._job.threads // split.workers)
        # A new thread hands that number to OpenMP and MKL only once it has asked for it.
        return Workers(split.workers, prepared, start=torch.get_num_threads)

    def trainer(self, split: Split, windows: int) -> Callable[[], float]:
        workers = self._workers(split, windows)

        def gradients(table: Table, own: list[Table]) -> list[Tensor]:
            leaves = {name: matrix.detach().requires_grad_() for name, matrix in table.items()}
            for shard in own:
                forecast, target = self._network.forecast(leaves, shard), shard["target"]
                loss = torch.nn.functional.l1_loss(forecast, target.view_as(forecast))
                (loss * (split.shard / windows)).backward()
            return [leaf.grad for leaf in leaves.values()]

        def step() -> float:
            self._optimiser.zero_grad()
            table = self._network.derive(self._parameters)
            total, *others = workers.run(lambda own: gradients(table, own))
            for other in others:
                torch._foreach_add_(total, other)
            torch.autograd.backward(list(table.values()), total)
            norm = torch.nn.utils.clip_grad_norm_(
                self._parameters.values(), self._job.training["clip"], foreach=True
            )
            self._optimiser.step()
            return norm.item()

        return step

    def forecaster(self, split: Split, windows: int) -> Callable[[], np.ndarray]:
        workers = self._workers(split, windows)

        @torch.inference_mode()
        def forecasts(table: Table, own: list[Table]) -> Tensor:
            parts = [self._network.forecast(table, shard).view_as(shard["target"]) for shard in own]
            return torch.cat(parts, 1)

        @torch.inference_mode()
        def infer() -> np.ndarray:
            table = self._network.derive(self._parameters)
            return torch.cat(workers.run(lambda own: forecasts(table, own)), 1).numpy()

        return infer
