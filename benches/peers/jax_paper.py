"""The `paper` preset in JAX, less its solver."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from job import Job

Table = dict[str, Array]
State = tuple[Array, Array]
# What the field reads: the matrices, and the bits of the control's slopes.
Arguments = tuple[Table, Array]


def rk4_step(rate: Callable[[Array, State], State], time: Array, size: Array, y0: State) -> State:
    """One step of the 3/8 rule."""
    stages: list[State] = []

    def advance(weights: tuple[float, ...]) -> State:
        def part(start: Array, *rates: Array) -> Array:
            return start + size * sum(w * k for w, k in zip(weights, rates, strict=True))

        return jax.tree.map(part, y0, *stages)

    for weights in ((), (1 / 3,), (-1 / 3, 1), (1, -1, 1)):
        stages.append(rate(time + sum(weights) * size, advance(weights)))
    return advance((1 / 8, 3 / 8, 3 / 8, 1 / 8))


def dense(table: Table, name: str, x: Array) -> Array:
    return x @ table[f"{name}.weight"] + table[f"{name}.bias"]


def controlled(table: Table, name: str, x: Array, slope: Array) -> Array:
    matrices = jnp.tanh(dense(table, name, x)).reshape(*slope.shape, -1)
    return (matrices * slope[..., None]).sum(1)


class Paper(ABC):
    """The states H and Z are each [nodes × windows, hidden]."""

    def __init__(self, job: Job) -> None:
        self.spec, self.intervals = job.spec, job.spec["lookback"] - 1
        self._outer = np.eye(job.spec["nodes"], dtype=np.float32) + job.adjacency()

    def derive(self, parameters: Table) -> Table:
        """The matrices that `forecast` reads. This runs once for all shards."""
        table = dict(parameters)
        for name in ("f.out", "g.out"):
            channels, outputs = table[f"{name}.bias"].shape
            weight = table[f"{name}.weight"].reshape(channels, -1, outputs).swapaxes(0, 1)
            table[f"{name}.weight"] = weight.reshape(-1, channels * outputs)
            table[f"{name}.bias"] = table[f"{name}.bias"].ravel()
        embedding, width = table.pop("g.embedding"), self.spec["model"]["width"]
        table["g.support"] = jax.nn.softmax(jax.nn.relu(embedding @ embedding.T))
        table["g.weights"] = (embedding @ table.pop("g.weight_pool")).reshape(-1, 2 * width, width)
        table["g.biases"] = (embedding @ table.pop("g.bias_pool"))[:, None]
        return table

    def field(self, time: Array, state: State, arguments: Arguments) -> State:
        """dH/dt and dZ/dt."""
        (h, z), (table, bits), nodes = state, arguments, self.spec["nodes"]
        time = jax.lax.stop_gradient(time)
        interval = jnp.clip(jnp.floor(time), 0, self.intervals - 1)
        a, b, c = bits[interval.astype(int)].view(jnp.float32).reshape(3, -1, 2)
        slope = a + (time - interval) * (b + (time - interval) * c)

        def mix(matrix: Array, x: Array) -> Array:
            return (matrix @ x.reshape(nodes, -1)).reshape(x.shape)

        for layer in range(self.spec["model"]["layers"]):
            h = jax.nn.relu(dense(table, f"f.{layer}", h))
        h_rate = controlled(table, "f.out", h, slope)
        u = jax.nn.relu(dense(table, "g.in", z))
        both = jnp.concatenate([u, mix(table["g.support"], u)], 1)
        both = both.reshape(nodes, -1, both.shape[1])
        u = (both @ table["g.weights"] + table["g.biases"]).reshape(u.shape)
        return h_rate, controlled(table, "g.out", u, mix(self._outer, h_rate))

    def forecast(self, table: Table, shard: Table) -> Array:
        """Scaled forecasts, [nodes, windows, horizon]."""
        start = shard["path"][0].reshape(-1, 2)
        state = (dense(table, "initial_h", start), dense(table, "initial_z", start))
        # As integers, the slopes take no place in an adjoint's state.
        z = self.solve(state, (table, shard["slopes"].view(jnp.int32)))
        return dense(table, "decoder", z).reshape(shard["target"].shape)

    @abstractmethod
    def solve(self, state: State, arguments: Arguments) -> Array:
        """Z at the last knot, from the state at the first."""
