"""The OU market, seen either as it is now or through a window of history."""

import jax.numpy as jnp
from jax import Array, random

PHI, COST = 0.97, 0.05
# The stationary deviations of the spread, and of its change in a day.
SPREAD_SD = (1 - PHI**2) ** -0.5
CHANGE_SD = (2 / (1 + PHI)) ** 0.5

Market = tuple[Array, Array]  # spread, position


class OU:
    def reset(self, key: Array, envs: int) -> Market:
        return SPREAD_SD * random.normal(key, (envs,)), jnp.zeros(envs)

    def step(self, market: Market, action: Array, key: Array) -> tuple[Market, Array]:
        spread, held = market
        position = action - 1.0
        moved = PHI * spread + random.normal(key, spread.shape)
        return (moved, position), position * (moved - spread) - COST * jnp.abs(position - held)

    def observe(self, market: Market) -> Array:
        return jnp.stack([market[0] / SPREAD_SD, market[1]], -1)


class WindowedOU(OU):
    """A market that keeps each environment's last WINDOW + 1 spreads, the oldest first."""

    WINDOW, CHANNELS = 16, 3

    def reset(self, key: Array, envs: int) -> Market:
        """Starts as if the first spread had always held."""
        spread, position = super().reset(key, envs)
        return jnp.tile(spread[:, None], self.WINDOW + 1), position

    def step(self, market: Market, action: Array, key: Array) -> tuple[Market, Array]:
        spreads, held = market
        (moved, position), reward = super().step((spreads[:, -1], held), action, key)
        return (jnp.column_stack([spreads[:, 1:], moved]), position), reward

    def observe(self, market: Market) -> Array:
        """[envs, WINDOW, CHANNELS]: each step's spread and change, and the position that is held now."""
        spreads, position = market
        channels = spreads[:, 1:] / SPREAD_SD, jnp.diff(spreads) / CHANGE_SD, position[:, None]
        return jnp.stack(jnp.broadcast_arrays(*channels), -1)
