"""The speed peer: the OU trader and its learner as one compiled JAX program, with seeds as a batch axis.

    python jax_peer.py {ppo,dqn,tabular} --seeds 8 --steps 250000 --width 64 --precision float32

Needs only jax, and runs on a GPU where JAX finds one. It trains twice and prints one JSON line:
`warm_up_s` is the first training, and `train_s` the second. `steps_per_s` counts the second's
environment steps over all seeds. `pnl` is the greedy policies' mean daily profit on fresh paths,
there to show that the timed work learns.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax, random

PHI, COST, GAMMA, RATE = 0.97, 0.05, 0.95, 1e-3
SD = (1 - PHI**2) ** -0.5

# JAX's names for the precisions. Its default is TF32 on a GPU that has it. Its "tensorfloat32" is
# no synonym: XLA's Triton kernels use TF32 only under the default.
PRECISIONS = {"float32": "highest", "tf32": "default"}

Market = tuple[Array, Array]  # spread, position
Tree = Any


def reset(key: Array, envs: int) -> Market:
    return SD * random.normal(key, (envs,)), jnp.zeros(envs)


def step(market: Market, action: Array, key: Array) -> tuple[Market, Array]:
    spread, held = market
    position = action - 1.0
    moved = PHI * spread + random.normal(key, spread.shape)
    return (moved, position), position * (moved - spread) - COST * jnp.abs(position - held)


def observe(market: Market) -> Array:
    return jnp.stack([market[0] / SD, market[1]], -1)


def pick(values: Array, action: Array) -> Array:
    return (values * jax.nn.one_hot(action, 3)).sum(-1)


def ramp(first: float, last: float, length: int, t: Array) -> Array:
    return last + (first - last) * jnp.maximum(1 - t / max(length, 1), 0)


@dataclass
class MLP:
    width: int
    outputs: int
    activation: Callable[[Array], Array]
    gain: float = 1.0

    def init(self, key: Array) -> Tree:
        shapes = (2, self.width), (self.width, self.width), (self.width, self.outputs)
        return [
            (jax.nn.initializers.orthogonal(gain)(key, shape), jnp.zeros(shape[1]))
            for key, shape, gain in zip(random.split(key, 3), shapes, (2**0.5, 2**0.5, self.gain), strict=True)
        ]

    def apply(self, layers: Tree, x: Array) -> Array:
        for weights, bias in layers[:-1]:
            x = self.activation(x @ weights + bias)
        weights, bias = layers[-1]
        return x @ weights + bias


@dataclass
class Adam:
    """Adam on a gradient clipped to `max_norm`, at a rate that falls to zero over `updates`."""

    updates: int
    max_norm: float
    epsilon: float

    def init(self, params: Tree) -> Tree:
        zeros = jax.tree.map(jnp.zeros_like, params)
        return zeros, zeros, jnp.int32(0)

    def update(self, params: Tree, moments: Tree, gradient: Tree) -> tuple[Tree, Tree]:
        mean, square, done = moments
        norm = jnp.sqrt(sum((g * g).sum() for g in jax.tree.leaves(gradient)))
        gradient = jax.tree.map(lambda g: g * (self.max_norm / jnp.maximum(norm, self.max_norm)), gradient)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
        rate, t = ramp(RATE, 0, self.updates, done), done + 1

        def descend(p: Array, m: Array, v: Array) -> Array:
            return p - rate / (1 - 0.9**t) * m / (jnp.sqrt(v / (1 - 0.999**t)) + self.epsilon)

        return jax.tree.map(descend, params, mean, square), (mean, square, t)


class PPO:
    ENVS, HORIZON, EPOCHS, MINIBATCHES = 64, 128, 4, 4
    LAMBDA, CLIP, ENTROPY, VALUE = 0.9, 0.2, 0.01, 0.5
    STEPS_PER_ITERATION = ENVS * HORIZON

    def __init__(self, iterations: int, width: int) -> None:
        self.actor, self.critic = MLP(width, 3, jnp.tanh, 0.01), MLP(width, 1, jnp.tanh)
        self.optimiser = Adam(iterations * self.EPOCHS * self.MINIBATCHES, max_norm=0.5, epsilon=1e-5)

    def scores(self, params: Tree, obs: Array) -> Array:
        return self.actor.apply(params[0], obs)

    def value(self, params: Tree, obs: Array) -> Array:
        return self.critic.apply(params[1], obs)[..., 0]

    def start(self, key: Array) -> Tree:
        key, actor, critic, market = random.split(key, 4)
        params = self.actor.init(actor), self.critic.init(critic)
        return params, self.optimiser.init(params), reset(market, self.ENVS), key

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
            obs = observe(market)
            logp = jax.nn.log_softmax(self.scores(params, obs))
            action = random.categorical(choice, logp)
            market, reward = step(market, action, shock)
            return market, (obs, action, pick(logp, action), self.value(params, obs), reward)

        market, (obs, action, logp, value, reward) = lax.scan(act, market, random.split(rollout, self.HORIZON))
        following = jnp.concatenate([value[1:], self.value(params, observe(market))[None]])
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


class DQN:
    ENVS, BATCH, REPLAY, TARGET_EVERY = 16, 64, 50_000, 250
    STEPS_PER_ITERATION = ENVS

    def __init__(self, iterations: int, width: int) -> None:
        self.network = MLP(width, 3, jax.nn.relu)
        self.exploring = iterations // 5
        self.optimiser = Adam(iterations, max_norm=10.0, epsilon=1e-8)

    def scores(self, params: Tree, obs: Array) -> Array:
        return self.network.apply(params, obs)

    def start(self, key: Array) -> Tree:
        key, network, market = random.split(key, 3)
        params = self.network.init(network)
        return params, params, self.optimiser.init(params), jnp.zeros((self.REPLAY, 6)), reset(market, self.ENVS), key

    def loss(self, params: Tree, target: Tree, rows: Array) -> Array:
        goal = rows[:, 3] + GAMMA * self.scores(target, rows[:, 4:]).max(-1)
        return 0.5 * ((pick(self.scores(params, rows[:, :2]), rows[:, 2].astype(int)) - goal) ** 2).mean()

    def iterate(self, state: Tree, t: Array) -> tuple[Tree, None]:
        params, target, moments, replay, market, key = state
        key, uniform, shock = random.split(key, 3)
        draws = random.uniform(uniform, (2 * self.ENVS + self.BATCH,))
        explore, choice, sample = jnp.split(draws, [self.ENVS, 2 * self.ENVS])
        obs = observe(market)
        epsilon = ramp(1.0, 0.05, self.exploring, t)
        action = jnp.where(explore < epsilon, (3 * choice).astype(int), self.scores(params, obs).argmax(-1))
        market, reward = step(market, action, shock)
        rows = jnp.column_stack([obs, action, reward, observe(market)])
        replay = lax.dynamic_update_slice(replay, rows, (t * self.ENVS % self.REPLAY, 0))
        batch = replay[(sample * jnp.minimum((t + 1) * self.ENVS, self.REPLAY)).astype(int)]
        params, moments = self.optimiser.update(params, moments, jax.grad(self.loss)(params, target, batch))
        target = lax.cond(t % self.TARGET_EVERY == 0, lambda: params, lambda: target)
        return (params, target, moments, replay, market, key), None


class Tabular:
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
        return jnp.zeros((21, 3)), reset(market, 1), key

    def iterate(self, state: Tree, _: Array) -> tuple[Tree, None]:
        table, market, key = state
        key, uniform, shock = random.split(key, 3)
        draw = random.uniform(uniform, (1,))
        row = self.row(observe(market))
        action = jnp.where(draw < self.EPSILON, (3 * draw / self.EPSILON).astype(int), table[row].argmax(-1))
        market, reward = step(market, action, shock)
        error = reward + GAMMA * self.scores(table, observe(market)).max(-1) - table[row, action]
        return (table.at[row, action].add(self.ALPHA * error), market, key), None


def greedy_pnl(agent: Any, params: Tree) -> Array:
    def trade(market: Market, key: Array) -> tuple[Market, Array]:
        market, reward = step(market, agent.scores(params, observe(market)).argmax(-1), key)
        return market, reward.mean()

    return lax.scan(trade, reset(random.key(1), 16), random.split(random.key(2), 2000))[1].mean()


def main() -> None:
    kinds: dict[str, Any] = {"ppo": PPO, "dqn": DQN, "tabular": Tabular}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("agent", choices=kinds)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--steps", type=int, default=250_000, help="environment steps for each seed")
    parser.add_argument("--width", type=int, default=64, help="units in each of the two hidden layers")
    parser.add_argument("--precision", choices=PRECISIONS, default="float32", help="of matrix products on a GPU")
    args = parser.parse_args()
    if min(args.seeds, args.steps) < 1 or (args.width < 1 and args.agent != "tabular"):
        parser.error("--seeds, --steps and --width must be at least 1")

    # JAX would take three quarters of a card at once, used or not. The warm-up grows its pool instead.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_default_matmul_precision", PRECISIONS[args.precision])

    kind = kinds[args.agent]
    iterations = max(1, round(args.steps / kind.STEPS_PER_ITERATION))
    agent = kind(iterations, args.width)

    def train(key: Array) -> Tree:
        return lax.scan(agent.iterate, agent.start(key), jnp.arange(iterations))[0][0]

    keys = random.split(random.key(0), args.seeds)
    began = time.perf_counter()
    program = jax.jit(jax.vmap(train)).lower(keys).compile()
    compiled = time.perf_counter()
    # The warm-up is a whole training. A shorter one would need a loop of variable length, whose
    # condition a GPU sends to the host at every iteration.
    jax.block_until_ready(program(keys))
    warmed = time.perf_counter()
    params = jax.block_until_ready(program(keys))
    trained = time.perf_counter()

    steps = iterations * kind.STEPS_PER_ITERATION
    figures = {
        "jax": jax.__version__,
        "device": jax.devices()[0].device_kind,
        "compile_s": round(compiled - began, 2),
        "warm_up_s": round(warmed - compiled, 6),
        "train_s": round(trained - warmed, 6),
        "steps_per_s": round(args.seeds * steps / (trained - warmed)),
        "pnl": round(float(jax.vmap(lambda p: greedy_pnl(agent, p))(params).mean()), 4),
    }
    print(json.dumps(vars(args) | {"steps": steps} | figures))


if __name__ == "__main__":
    main()
