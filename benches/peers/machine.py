"""Prints JSON: the peers' versions, and each library's best f32 matrix-product rate."""

import json
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import numpy as np
import torch

from timing import best_seconds
from torch_layers import onednn_linear


def gigaflops(product: Callable[[torch.Tensor, torch.Tensor], object]) -> float:
    def at(size: int) -> float:
        work = partial(product, torch.randn(size, size), torch.randn(size, size))
        return 2 * size**3 / best_seconds(work, seconds=0.3) / 1e9

    return max(map(at, (512, 1024, 2048)))


if __name__ == "__main__":
    products = {
        "oneDNN": onednn_linear,
        "PyTorch": torch.mm,
        # Last, because its threads go on spinning for a while.
        "NumPy": lambda left, right: np.matmul(left.numpy(), right.numpy()),
    }
    result = {
        "gigaflops": {name: gigaflops(product) for name, product in products.items()},
        "versions": {name: version(name) for name in ("torch", "torchcde", "jax", "diffrax")},
    }
    print(json.dumps(result))
