"""Soft actor-critic on the pendulum."""

import math

import jax
import jax.numpy as jnp
from jax import Array, lax, random

from .networks import MLP, Adam, Tree

EPISODE, REWARD_SCALE = 200, 10.0

Pendulum = tuple[Array, Array]  # angle, spin


def reset(uniform: Array) -> Pendulum:
    """Starts as many pendulums as there are pairs of uniform numbers."""
    angle, spin = 2 * uniform.reshape(2, -1) - 1
    return math.pi * angle, spin


def step(pendulum: Pendulum, action: Array) -> tuple[Pendulum, Array]:
    angle, spin = pendulum
    torque = 2 * action[:, 0]
    cost = angle**2 + 0.1 * spin**2 + 0.001 * torque**2
    spin = jnp.clip(spin + 0.05 * (15 * jnp.sin(angle) + 3 * torque), -8, 8)
    return ((angle + 0.05 * spin + math.pi) % math.tau - math.pi, spin), -cost


def observe(pendulum: Pendulum) -> Array:
    angle, spin = pendulum
    return jnp.stack([2 * jnp.cos(angle), 2 * jnp.sin(angle), spin / 3], -1)


class SAC:
    ENVS, BATCH, REPLAY = 1, 100, 50_000
    RATE, GAMMA, TAU, TEMPERATURE, TARGET_ENTROPY = 3e-3, 0.99, 0.02, 0.1, -1.0
    STEPS_PER_ITERATION = ENVS

    def __init__(self, iterations: int, width: int) -> None:
        self.actor, self.critic = MLP(3, width, 2, jax.nn.relu, 0.01), MLP(4, width, 1, jax.nn.relu)
        self.optimiser = Adam(self.RATE, iterations, max_norm=0, epsilon=1e-8)
        self.capacity = min(self.REPLAY, iterations * self.ENVS)

    def start(self, key: Array) -> Tree:
        key, actor, first, second, pendulum = random.split(key, 5)
        policy = self.actor.init(actor), jnp.log(jnp.float32(self.TEMPERATURE))
        critics = self.critic.init(first), self.critic.init(second)
        moments = self.optimiser.init(policy), self.optimiser.init(critics)
        replay = jnp.zeros((self.capacity, 8))
        return policy, critics, critics, moments, replay, reset(random.uniform(pendulum, (2 * self.ENVS,))), key

    def sample(self, actor: Tree, obs: Array, noise: Array) -> tuple[Array, Array]:
        """An action for each row, and its log density."""
        mean, free = self.actor.apply(actor, obs).T
        limit = jnp.where(free > 0, 2.0, 5.0)
        log_deviation = limit * jnp.tanh(free / limit)
        u = mean + jnp.exp(log_deviation) * noise
        log_slope = 2 * (math.log(2) - u - jax.nn.softplus(-2 * u))
        return jnp.tanh(u)[:, None], -0.5 * noise**2 - log_deviation - 0.5 * math.log(math.tau) - log_slope

    def values(self, critics: Tree, obs: Array, action: Array) -> list[Array]:
        inputs = jnp.concatenate([obs, action], -1)
        return [self.critic.apply(critic, inputs)[:, 0] for critic in critics]

    def critic_loss(self, critics: Tree, targets: Tree, policy: Tree, rows: Array, noise: Array) -> Array:
        action, logp = self.sample(policy[0], rows[:, 5:], noise)
        future = jnp.minimum(*self.values(targets, rows[:, 5:], action)) - jnp.exp(policy[1]) * logp
        goal = rows[:, 4] + self.GAMMA * future
        first, second = self.values(critics, rows[:, :3], rows[:, 3:4])
        return 0.5 * ((first - goal) ** 2 + (second - goal) ** 2).mean()

    def policy_loss(self, policy: Tree, critics: Tree, obs: Array, noise: Array) -> Array:
        """The actor's loss plus the temperature's."""
        actor, log_temperature = policy
        action, logp = self.sample(actor, obs, noise)
        soft = lax.stop_gradient(jnp.exp(log_temperature)) * logp - jnp.minimum(*self.values(critics, obs, action))
        return soft.mean() + log_temperature * lax.stop_gradient(-logp.mean() - self.TARGET_ENTROPY)

    def iterate(self, state: Tree, t: Array) -> tuple[Tree, None]:
        policy, critics, targets, (policy_moments, critic_moments), replay, pendulum, key = state
        key, uniform, normal = random.split(key, 3)
        cuts = [self.BATCH, 2 * self.BATCH]
        first, second, starts = jnp.split(random.uniform(uniform, (2 * self.BATCH + 2 * self.ENVS,)), cuts)
        next_noise, noise, exploring = jnp.split(random.normal(normal, (2 * self.BATCH + self.ENVS,)), cuts)

        obs = observe(pendulum)
        action = self.sample(policy[0], obs, exploring)[0]
        pendulum, reward = step(pendulum, action)
        rows = jnp.column_stack([obs, action, reward / REWARD_SCALE, observe(pendulum)])
        replay = lax.dynamic_update_slice(replay, rows, (t * self.ENVS % self.capacity, 0))
        ended = (t + 1) % EPISODE == 0
        pendulum = jax.tree.map(lambda fresh, going: jnp.where(ended, fresh, going), reset(starts), pendulum)

        stored = jnp.minimum((t + 1) * self.ENVS, self.capacity)
        gradient = jax.grad(self.critic_loss)(
            critics, targets, policy, replay[(first * stored).astype(int)], next_noise
        )
        critics, critic_moments = self.optimiser.update(critics, critic_moments, gradient)
        targets = jax.tree.map(lambda old, new: old + self.TAU * (new - old), targets, critics)
        gradient = jax.grad(self.policy_loss)(policy, critics, replay[(second * stored).astype(int), :3], noise)
        policy, policy_moments = self.optimiser.update(policy, policy_moments, gradient)
        return (policy, critics, targets, (policy_moments, critic_moments), replay, pendulum, key), None

    def test(self, policy: Tree) -> Array:
        """The mean return of the median action."""

        def swing(pendulum: Pendulum, _: None) -> tuple[Pendulum, Array]:
            return step(pendulum, jnp.tanh(self.actor.apply(policy[0], observe(pendulum))[:, :1]))

        return lax.scan(swing, reset(random.uniform(random.key(1), (2 * 128,))), length=EPISODE)[1].sum(0).mean()
