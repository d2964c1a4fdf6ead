"""The default model's mixing over pairs of near nodes, with a weight per pair and feature."""

import torch
from torch import Tensor

from job import Job

# A node's messages are scaled by this over the square root of their number.
GAIN = 2.0


def nearest(links: list[list[int]], node: int, most: int) -> list[int]:
    """The node, and the first `most` others that a breadth-first walk meets."""
    found = [node]
    for reached in found:
        found += [other for other in dict.fromkeys(links[reached]) if other not in found]
        if len(found) > most:
            break
    return found[: most + 1]


class Neighbours:
    def __init__(self, job: Job) -> None:
        edges, most = job.spec["edges"], job.spec["model"]["neighbours"]
        nodes = range(job.spec["nodes"])
        upstream = [[source for source, target, _ in edges if target == node] for node in nodes]
        downstream = [[target for source, target, _ in edges if source == node] for node in nodes]
        either = [up + down for up, down in zip(upstream, downstream, strict=True)]
        pairs = [
            (node, sender)
            for node in nodes
            for sender in sorted({*nearest(upstream, node, most), *nearest(either, node, most)})
        ]
        self._receivers, self._senders = torch.tensor(pairs).T.contiguous()
        self._shares = GAIN * self._receivers.bincount()[self._receivers, None].rsqrt()

    def scale(self, weights: Tensor) -> Tensor:
        """From the stored [pairs, features] to the weights that `mix` takes."""
        return (weights * self._shares)[:, None]

    def mix(self, weights: Tensor, x: Tensor) -> Tensor:
        """`x` and the result are [nodes, windows, features]."""
        sent = x.index_select(0, self._senders) * weights
        return torch.zeros_like(x).index_add_(0, self._receivers, sent)
