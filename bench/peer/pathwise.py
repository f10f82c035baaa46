"""Deep hedging: the gradient of a sold call's certainty equivalent, taken through the simulator."""

import math

import jax
import jax.numpy as jnp
from jax import Array, lax, random

from .networks import MLP, Adam, Tree

SPOT, VOLATILITY, DAYS, COST, AVERSION = 100.0, 0.2, 20, 0.002, 1.0
DAILY = VOLATILITY / math.sqrt(250)

# As in shoal, an action is the hedge less the delta, and these are its range and the size of a reward.
GAMMA = 1 / (SPOT * DAILY * math.sqrt(math.tau * DAYS))
REACH = 4 * (1.5 * COST * SPOT * GAMMA**2 / AVERSION) ** (1 / 3)
REWARD_SCALE = AVERSION / 2 * (SPOT * DAILY / 4) ** 2 + COST * SPOT / 4


@jax.custom_vjp
def bounded(output: Array) -> Array:
    """Clips to ±1. Beyond that the gradient passes, with a pull back towards the bound."""
    return jnp.clip(output, -1, 1)


bounded.defvjp(lambda x: (bounded(x), x - bounded(x)), lambda excess, g: (g + jnp.abs(g) * excess,))


class Pathwise:
    ENVS, RATE = 256, 0.01
    STEPS_PER_ITERATION = ENVS * DAYS

    def __init__(self, iterations: int, width: int) -> None:
        self.network = MLP(3, width, 1, jax.nn.relu, 0.01)
        self.optimiser = Adam(self.RATE, iterations, max_norm=10.0, epsilon=1e-8)

    def start(self, key: Array) -> Tree:
        key, network = random.split(key)
        params = self.network.init(network), jnp.zeros(3)  # and the shortcut
        return params, self.optimiser.init(params), key

    def objective(self, params: Tree, shocks: Array) -> Array:
        # No action moves the price, so all that depends on it alone is computed for every day at once.
        log_price = jnp.cumsum(jnp.pad(DAILY * shocks - DAILY**2 / 2, ((1, 0), (0, 0))), 0)
        price = SPOT * jnp.exp(log_price)
        left = jnp.arange(DAYS, 0.0, -1)
        deviation = DAILY * jnp.sqrt(left)[:, None]
        moneyness = log_price[:-1] / deviation
        delta = 0.5 + 0.5 * lax.erf((moneyness + deviation / 2) / math.sqrt(2))
        time = (left - (DAYS + 1) / 2) / (DAYS / 3)

        def decide(hedge: Array, day: Tree) -> tuple[Array, Array]:
            moneyness, time, delta = day
            inputs = jnp.stack([moneyness, jnp.full_like(hedge, time), (hedge - delta) / (REACH / 3)], -1)
            output = self.network.apply(params[0], inputs)[:, 0] + (inputs * params[1]).sum(-1)
            hedge = jnp.clip(delta + REACH * bounded(output), 0, 1)
            return hedge, hedge

        # Unrolled, it is quicker than a loop that keeps its activations or computes them again.
        hedges = lax.scan(decide, jnp.zeros(shocks.shape[1]), (moneyness, time, delta), unroll=True)[1]
        costs = COST * price[:-1] * jnp.abs(jnp.diff(hedges, axis=0, prepend=0.0))
        pnl = (hedges * jnp.diff(price, axis=0) - costs).sum(0) - jax.nn.relu(price[-1] - SPOT)
        return -(jax.nn.logsumexp(-AVERSION * pnl) - math.log(pnl.size)) / AVERSION

    def iterate(self, state: Tree, _: Array) -> tuple[Tree, None]:
        params, moments, key = state
        key, noise = random.split(key)
        shocks = random.normal(noise, (DAYS, self.ENVS))
        gradient = jax.grad(lambda params: -self.objective(params, shocks) / REWARD_SCALE)(params)
        return (*self.optimiser.update(params, moments, gradient), key), None

    def test(self, params: Tree) -> Array:
        return self.objective(params, random.normal(random.key(1), (DAYS, 16_384)))
