"""The `paper` preset in hand-tuned JAX: RK4 in a scan, with the field recomputed for gradients."""

import jax
import jax.numpy as jnp
from jax import Array

from jax_paper import Arguments, Paper, State, rk4_step
from jax_peer import JaxPeer
from job import Job


class Scan(Paper):
    def solve(self, state: State, arguments: Arguments) -> Array:
        field = jax.checkpoint(self.field, prevent_cse=False)

        def step(state: State, time: Array) -> tuple[State, None]:
            return rk4_step(lambda t, y: field(t, y, arguments), time, 1.0, state), None

        (_, z), _ = jax.lax.scan(step, state, jnp.arange(float(self.intervals)))
        return z


def create(job: Job) -> JaxPeer:
    return JaxPeer(job, Scan(job))
