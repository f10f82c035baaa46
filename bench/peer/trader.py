"""Learners that trade the OU market."""

from abc import ABC, abstractmethod

import jax
import jax.numpy as jnp
from jax import Array, lax, random

from .market import OU, Market, WindowedOU
from .networks import MLP, Adam, Network, Tree, ramp
from .sequences import GRU, Transformer

GAMMA, RATE = 0.95, 1e-3


def pick(values: Array, action: Array) -> Array:
    return (values * jax.nn.one_hot(action, 3)).sum(-1)


class Trader(ABC):
    env = OU()

    @abstractmethod
    def scores(self, params: Tree, obs: Array, /) -> Array:
        """A number for each action, of which the greedy policy takes the largest."""

    def test(self, params: Tree) -> Array:
        """The greedy policy's mean daily profit."""

        def trade(market: Market, key: Array) -> tuple[Market, Array]:
            market, reward = self.env.step(market, self.scores(params, self.env.observe(market)).argmax(-1), key)
            return market, reward.mean()

        return lax.scan(trade, self.env.reset(random.key(1), 16), random.split(random.key(2), 2000))[1].mean()


class PPO(Trader):
    ENVS, HORIZON, EPOCHS, MINIBATCHES = 64, 128, 4, 4
    LAMBDA, CLIP, ENTROPY, VALUE = 0.9, 0.2, 0.01, 0.5
    STEPS_PER_ITERATION = ENVS * HORIZON

    def __init__(self, iterations: int, width: int) -> None:
        self.actor = self.network(width, outputs=3, gain=0.01)
        self.critic = self.network(width, outputs=1, gain=1.0)
        self.optimiser = Adam(RATE, iterations * self.EPOCHS * self.MINIBATCHES, max_norm=0.5, epsilon=1e-5)

    def network(self, width: int, outputs: int, gain: float) -> Network:
        return MLP(2, width, outputs, jnp.tanh, gain)

    def scores(self, params: Tree, obs: Array) -> Array:
        return self.actor.apply(params[0], obs)

    def value(self, params: Tree, obs: Array) -> Array:
        return self.critic.apply(params[1], obs)[..., 0]

    def start(self, key: Array) -> Tree:
        key, actor, critic, market = random.split(key, 4)
        params = self.actor.init(actor), self.critic.init(critic)
        return params, self.optimiser.init(params), self.env.reset(market, self.ENVS), key

    def loss(self, params: Tree, obs: Array, action: Array, old_logp: Array, advantage: Array, target: Array) -> Array:
        logp = jax.nn.log_softmax(self.scores(params, obs))
        ratio = jnp.exp(pick(logp, action) - old_logp)
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        clipped = jnp.clip(ratio, 1 - self.CLIP, 1 + self.CLIP)
        surrogate = jnp.minimum(ratio * advantage, clipped * advantage).mean()
        entropy = -(jnp.exp(logp) * logp).sum(-1).mean()
        return self.VALUE * ((self.value(params, obs) - target) ** 2).mean() - surrogate - self.ENTROPY * entropy

    def iterate(self, state: Tree, _: Array) -> tuple[Tree, None]:
        params, moments, market, key = state
        key, rollout, shuffles = random.split(key, 3)

        def act(market: Market, key: Array) -> tuple[Market, Tree]:
            choice, shock = random.split(key)
            obs = self.env.observe(market)
            logp = jax.nn.log_softmax(self.scores(params, obs))
            action = random.categorical(choice, logp)
            market, reward = self.env.step(market, action, shock)
            return market, (obs, action, pick(logp, action), self.value(params, obs), reward)

        market, (obs, action, logp, value, reward) = lax.scan(act, market, random.split(rollout, self.HORIZON))
        following = jnp.concatenate([value[1:], self.value(params, self.env.observe(market))[None]])
        errors = reward + GAMMA * following - value
        advantage = lax.scan(
            lambda later, error: (error + GAMMA * self.LAMBDA * later,) * 2, jnp.zeros(self.ENVS), errors, reverse=True
        )[1]
        data = [v.reshape(-1, *v.shape[2:]) for v in (obs, action, logp, advantage, advantage + value)]

        def update(learner: Tree, rows: Array) -> tuple[Tree, None]:
            gradient = jax.grad(self.loss)(learner[0], *(v[rows] for v in data))
            return self.optimiser.update(learner[0], learner[1], gradient), None

        def epoch(learner: Tree, key: Array) -> tuple[Tree, None]:
            order = random.permutation(key, self.STEPS_PER_ITERATION)
            return lax.scan(update, learner, order.reshape(self.MINIBATCHES, -1))

        params, moments = lax.scan(epoch, (params, moments), random.split(shuffles, self.EPOCHS))[0]
        return (params, moments, market, key), None


class WindowedPPO(PPO):
    env = WindowedOU()
    HORIZON = 32
    STEPS_PER_ITERATION = PPO.ENVS * HORIZON


class GRUPPO(WindowedPPO):
    def network(self, width: int, outputs: int, gain: float) -> Network:
        return GRU(WindowedOU.CHANNELS, width, outputs, gain)


class TransformerPPO(WindowedPPO):
    def network(self, width: int, outputs: int, gain: float) -> Network:
        return Transformer(WindowedOU.WINDOW, WindowedOU.CHANNELS, width, outputs, gain)


class DQN(Trader):
    ENVS, BATCH, REPLAY, TARGET_EVERY = 16, 64, 50_000, 250
    STEPS_PER_ITERATION = ENVS

    def __init__(self, iterations: int, width: int) -> None:
        self.network = MLP(2, width, 3, jax.nn.relu)
        self.exploring = iterations // 5
        self.optimiser = Adam(RATE, iterations, max_norm=10.0, epsilon=1e-8)

    def scores(self, params: Tree, obs: Array) -> Array:
        return self.network.apply(params, obs)

    def start(self, key: Array) -> Tree:
        key, network, market = random.split(key, 3)
        params = self.network.init(network)
        return (
            params,
            params,
            self.optimiser.init(params),
            jnp.zeros((self.REPLAY, 6)),
            self.env.reset(market, self.ENVS),
            key,
        )

    def loss(self, params: Tree, target: Tree, rows: Array) -> Array:
        goal = rows[:, 3] + GAMMA * self.scores(target, rows[:, 4:]).max(-1)
        return 0.5 * ((pick(self.scores(params, rows[:, :2]), rows[:, 2].astype(int)) - goal) ** 2).mean()

    def iterate(self, state: Tree, t: Array) -> tuple[Tree, None]:
        params, target, moments, replay, market, key = state
        key, uniform, shock = random.split(key, 3)
        draws = random.uniform(uniform, (2 * self.ENVS + self.BATCH,))
        explore, choice, sample = jnp.split(draws, [self.ENVS, 2 * self.ENVS])
        obs = self.env.observe(market)
        epsilon = ramp(1.0, 0.05, self.exploring, t)
        action = jnp.where(explore < epsilon, (3 * choice).astype(int), self.scores(params, obs).argmax(-1))
        market, reward = self.env.step(market, action, shock)
        rows = jnp.column_stack([obs, action, reward, self.env.observe(market)])
        replay = lax.dynamic_update_slice(replay, rows, (t * self.ENVS % self.REPLAY, 0))
        batch = replay[(sample * jnp.minimum((t + 1) * self.ENVS, self.REPLAY)).astype(int)]
        params, moments = self.optimiser.update(params, moments, jax.grad(self.loss)(params, target, batch))
        target = lax.cond(t % self.TARGET_EVERY == 0, lambda: params, lambda: target)
        return (params, target, moments, replay, market, key), None


class Tabular(Trader):
    EPSILON, ALPHA = 0.2, 0.1
    EDGES = (-2.0, -1.0, -0.4, 0.4, 1.0, 2.0)
    STEPS_PER_ITERATION = 1

    def __init__(self, iterations: int, width: int) -> None:
        pass

    def row(self, obs: Array) -> Array:
        return (obs[..., :1] > jnp.array(self.EDGES)).sum(-1) * 3 + obs[..., 1].astype(int) + 1

    def scores(self, table: Array, obs: Array) -> Array:
        return table[self.row(obs)]

    def start(self, key: Array) -> Tree:
        key, market = random.split(key)
        return jnp.zeros((21, 3)), self.env.reset(market, 1), key

    def iterate(self, state: Tree, _: Array) -> tuple[Tree, None]:
        table, market, key = state
        key, uniform, shock = random.split(key, 3)
        draw = random.uniform(uniform, (1,))
        row = self.row(self.env.observe(market))
        action = jnp.where(draw < self.EPSILON, (3 * draw / self.EPSILON).astype(int), table[row].argmax(-1))
        market, reward = self.env.step(market, action, shock)
        error = reward + GAMMA * self.scores(table, self.env.observe(market)).max(-1) - table[row, action]
        return (table.at[row, action].add(self.ALPHA * error), market, key), None
