"""NumPyro on the independent cascade model with θ ~ HalfNormal(0.2), given its best shot.

It gets the sufficient statistics, the candidate pairs only and float32, and all its work is one
compiled loop. It runs in a process of its own, on one core:

    python -m benchmarks.peers.numpyro_peer nuts|svi PROBLEM.npz RESULT.npz
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import NUTS, SVI, Trace_ELBO

SD, WARMUP, DRAWS = 0.2, 300, 10_000
SVI_STEPS = (250, 500, 750, 1000, 1500, 2000, 4000)


def log_likelihood(data: Any) -> Callable[[Any], Any]:
    order = np.argsort(data["event"], kind="stable")
    event, pair = data["event"][order], data["pair"][order]
    count, exposure = (
        jnp.asarray(data["count"], "float32"),
        jnp.asarray(data["exposure"], "float32"),
    )

    def value(theta: Any) -> Any:
        total = jax.ops.segment_sum(theta[pair], event, len(count), indices_are_sorted=True)
        return count @ jnp.log(-jnp.expm1(-total)) - exposure @ theta

    return value


def timed(function: Callable[[Any], Any]) -> tuple[Any, float, float]:
    """Its result, and the CPU seconds of running it and of compiling it."""
    began, key = time.process_time(), jax.random.PRNGKey(0)
    compiled = jax.jit(function).lower(key).compile()
    ready = time.process_time()
    result = jax.block_until_ready(compiled(key))
    return result, time.process_time() - ready, ready - began


def nuts(data: Any) -> dict[str, Any]:
    likelihood, scale = log_likelihood(data), jnp.asarray(1 / (data["exposure"] + 5), "float32")

    def potential(z: Any) -> Any:
        theta = jax.nn.softplus(z) * scale
        return jnp.sum(0.5 * (theta / SD) ** 2 - jax.nn.log_sigmoid(z)) - likelihood(theta)

    def sample(key: Any) -> Any:
        sampler = NUTS(potential_fn=potential)

        def step(state: Any, _: None) -> tuple[Any, Any]:
            state = sampler.sample(state, (), {})
            return state, jax.nn.softplus(state.z) * scale

        first = sampler.init(key, WARMUP, jnp.zeros(len(scale)), (), {})
        return jax.lax.scan(step, first, length=WARMUP + DRAWS)[1][WARMUP:]

    draws, seconds, compiling = timed(sample)
    return {"draws": draws, "seconds": seconds, "compiling": compiling}


def svi(data: Any) -> dict[str, Any]:
    """A truncated Gaussian guide and a falling rate, at each of several budgets."""
    likelihood, size = log_likelihood(data), len(data["exposure"])

    def model() -> None:
        theta = numpyro.sample("theta", dist.HalfNormal(SD).expand([size]).to_event(1))
        numpyro.factor("events", likelihood(jnp.maximum(theta, 1e-9)))

    def guide() -> None:
        # In units of each pair's rough posterior scale, and kept where float32 tails are exact.
        unit = jnp.asarray(1 / (data["exposure"] + 5), "float32")
        scale = unit * jnp.exp(numpyro.param("log_scale", jnp.ones(size)))
        centre = scale * jnp.maximum(numpyro.param("centre", jnp.zeros(size)), -4.5)
        numpyro.sample("theta", dist.TruncatedNormal(centre, scale, low=0.0).to_event(1))

    def fit(steps: int) -> Callable[[Any], Any]:
        def run(key: Any) -> Any:
            optimiser = numpyro.optim.Adam(lambda k: 0.2 * (1 - k / steps))
            engine = SVI(model, guide, optimiser, Trace_ELBO(num_particles=4))
            last, _ = jax.lax.scan(lambda s, _: engine.update(s), engine.init(key), length=steps)
            return engine.get_params(last)

        return run

    runs = [timed(fit(steps)) for steps in SVI_STEPS]
    scale = np.array([np.exp(run[0]["log_scale"]) / (data["exposure"] + 5) for run in runs])
    return {
        "centre": scale * np.maximum([run[0]["centre"] for run in runs], -4.5),
        "scale": scale,
        "seconds": [run[1] for run in runs],
        "compiling": runs[0][2],
    }


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before JAX starts its threads
    np.savez(sys.argv[3], **{"nuts": nuts, "svi": svi}[sys.argv[1]](dict(np.load(sys.argv[2]))))
