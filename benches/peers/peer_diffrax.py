"""The `paper` preset on diffrax."""

from typing import Any, ClassVar

import diffrax
import jax
import jax.numpy as jnp
from jax import Array

from jax_paper import Arguments, Paper, State, rk4_step
from jax_peer import JaxPeer
from job import Job


class ThreeEighths(diffrax.AbstractSolver):
    """RK4 by the 3/8 rule, which diffrax lacks, with its stages written out."""

    term_structure: ClassVar = diffrax.ODETerm
    interpolation_cls: ClassVar = diffrax.LocalLinearInterpolation

    def init(self, *_: object) -> None:
        return None

    def func(self, terms: diffrax.ODETerm, t0: Array, y0: State, args: Arguments) -> State:
        return terms.vf(t0, y0, args)

    def step(
        self, terms: diffrax.ODETerm, t0: Array, t1: Array, y0: State, args: Arguments, *_: object
    ) -> tuple[Any, ...]:
        y1 = rk4_step(lambda t, y: terms.vf(t, y, args), t0, t1 - t0, y0)
        return y1, None, {"y0": y0, "y1": y1}, None, diffrax.RESULTS.successful


def seminorm(error: tuple[Any, ...]) -> Array:
    """Leaves the parameters' gradients out of the adjoint's error control, as indeqs does."""
    return jnp.sqrt(jnp.mean(jnp.stack(jax.tree.leaves(error[:2])) ** 2))


class Library(Paper):
    def _options(self) -> dict[str, Any]:
        solver = self.spec["solver"]
        if solver["method"] == "rk4":
            return {
                "solver": ThreeEighths(),
                "max_steps": self.intervals,
                "adjoint": diffrax.RecursiveCheckpointAdjoint(checkpoints=self.intervals),
            }
        tolerances, knots = (solver["rtol"], solver["atol"]), jnp.arange(1.0, self.intervals)
        # Steps end on the knots, for an accurate forecast. Backwards, free steps are faster.
        backwards = diffrax.PIDController(*tolerances, norm=seminorm)
        return {
            "solver": diffrax.Dopri5(),
            "stepsize_controller": diffrax.PIDController(*tolerances, step_ts=knots),
            "adjoint": diffrax.BacksolveAdjoint(stepsize_controller=backwards),
        }

    def solve(self, state: State, arguments: Arguments) -> Array:
        solution = diffrax.diffeqsolve(
            diffrax.ODETerm(self.field),
            t0=0.0,
            t1=float(self.intervals),
            dt0=1.0,
            y0=state,
            args=arguments,
            throw=False,
            **self._options(),
        )
        return solution.ys[1][0]


def create(job: Job) -> JaxPeer:
    return JaxPeer(job, Library(job))
