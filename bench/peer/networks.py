"""The network and the optimiser that the learners share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import jax
import jax.numpy as jnp
from jax import Array, random

Tree = Any


def ramp(first: float, last: float, length: int, t: Array) -> Array:
    return last + (first - last) * jnp.maximum(1 - t / max(length, 1), 0)


class Network(Protocol):
    def init(self, key: Array, /) -> Tree: ...
    def apply(self, params: Tree, x: Array, /) -> Array: ...


@dataclass
class MLP:
    inputs: int
    width: int
    outputs: int
    activation: Callable[[Array], Array]
    gain: float = 1.0

    def init(self, key: Array) -> Tree:
        shapes = (self.inputs, self.width), (self.width, self.width), (self.width, self.outputs)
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
    """Adam on a gradient clipped to `max_norm` unless that is 0, at a rate that falls to zero over `updates`."""

    rate: float
    updates: int
    max_norm: float
    epsilon: float

    def init(self, params: Tree) -> Tree:
        zeros = jax.tree.map(jnp.zeros_like, params)
        return zeros, zeros, jnp.int32(0)

    def update(self, params: Tree, moments: Tree, gradient: Tree) -> tuple[Tree, Tree]:
        mean, square, done = moments
        if self.max_norm:
            norm = jnp.sqrt(sum((g * g).sum() for g in jax.tree.leaves(gradient)))
            gradient = jax.tree.map(lambda g: g * (self.max_norm / jnp.maximum(norm, self.max_norm)), gradient)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
        rate, t = ramp(self.rate, 0, self.updates, done), done + 1

        def descend(p: Array, m: Array, v: Array) -> Array:
            return p - rate / (1 - 0.9**t) * m / (jnp.sqrt(v / (1 - 0.999**t)) + self.epsilon)

        return jax.tree.map(descend, params, mean, square), (mean, square, t)
