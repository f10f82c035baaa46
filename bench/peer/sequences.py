"""The GRU and the transformer of shoal's models package. Both map [rows, steps, channels] to [rows, outputs]."""

from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
from jax import Array, lax, random

from .networks import Tree

LAYERS, HEADS = 2, 2


def orthogonal(key: Array, inputs: int, outputs: int, gain: float = 1.0) -> Array:
    return jax.nn.initializers.orthogonal(gain)(key, (inputs, outputs))


def init_dense(key: Array, inputs: int, outputs: int, gain: float = 1.0) -> Tree:
    return orthogonal(key, inputs, outputs, gain), jnp.zeros(outputs)


def dense(params: Tree, x: Array) -> Array:
    weights, bias = params
    return x @ weights + bias


def init_norm(width: int) -> Tree:
    return jnp.ones(width), jnp.zeros(width)


def layer_norm(params: Tree, x: Array) -> Array:
    scale, shift = params
    centred = x - x.mean(-1, keepdims=True)
    variance = (centred * centred).mean(-1, keepdims=True)
    return centred * lax.rsqrt(variance + 1e-5) * scale + shift


def init_readout(key: Array, width: int, outputs: int, gain: float) -> Tree:
    hidden, last = random.split(key)
    return init_dense(hidden, width, width, 2**0.5), init_dense(last, width, outputs, gain)


def readout(params: Tree, x: Array) -> Array:
    hidden, last = params
    return dense(last, jnp.tanh(dense(hidden, x)))


@dataclass
class GRU:
    """Layers of the gated recurrent unit of Cho et al. (2014), whose states start at zero in every window."""

    channels: int
    width: int
    outputs: int
    gain: float

    FORGET_BIAS = 1.0

    def init(self, key: Array) -> Tree:
        first, second, last = random.split(key, 3)
        layers = self.init_layer(first, self.channels), self.init_layer(second, self.width)
        return layers, init_readout(last, self.width, self.outputs, self.gain)

    def init_layer(self, key: Array, inputs: int) -> Tree:
        reset, update, candidate = (init_dense(k, inputs + self.width, self.width) for k in random.split(key, 3))
        # The two gates read the same inputs, so one product serves both.
        gates = jax.tree.map(lambda *parts: jnp.concatenate(parts, -1), reset, update)
        return gates, candidate

    def cell(self, layer: Tree, h: Array, x: Array) -> tuple[Array, Array]:
        gates, candidate = layer
        reset, update = jnp.split(dense(gates, jnp.concatenate([x, h], -1)), 2, -1)
        r = jax.nn.sigmoid(reset)
        z = jax.nn.sigmoid(update + self.FORGET_BIAS)
        fresh = jnp.tanh(dense(candidate, jnp.concatenate([x, r * h], -1)))
        h = fresh + z * (h - fresh)
        return h, h

    def apply(self, params: Tree, x: Array) -> Array:
        layers, last = params
        zeros = jnp.zeros((len(x), self.width))
        steps = x.swapaxes(0, 1)
        for layer in layers:
            latest, steps = lax.scan(partial(self.cell, layer), zeros, steps, unroll=True)
        return readout(last, latest)


@dataclass
class Transformer:
    """The encoder of Vaswani et al. (2017), with learnt positions and each normalisation before its branch.

    Between attentions the values are [rows × steps, width]. XLA's gradient takes twice as long with a third axis.
    """

    steps: int
    channels: int
    width: int
    outputs: int
    gain: float

    def init(self, key: Array) -> Tree:
        embed, position, blocks, last = random.split(key, 4)
        return {
            "embed": init_dense(embed, self.channels, self.width),
            "position": orthogonal(position, self.steps, self.width),
            "blocks": [self.init_block(k) for k in random.split(blocks, LAYERS)],
            "norm": init_norm(self.width),
            "readout": init_readout(last, self.width, self.outputs, self.gain),
        }

    def init_block(self, key: Array) -> Tree:
        keys = random.split(key, 6)
        width = self.width
        return {
            "norm1": init_norm(width),
            "query": init_dense(keys[0], width, width),
            "key": orthogonal(keys[1], width, width),  # with no bias, since the softmax would cancel it
            "value": init_dense(keys[2], width, width),
            "mix": init_dense(keys[3], width, width),
            "norm2": init_norm(width),
            "expand": init_dense(keys[4], width, 2 * width, 2**0.5),
            "contract": init_dense(keys[5], 2 * width, width),
        }

    def attention(self, block: Tree, queries: Array, context: Array) -> Array:
        split = len(context) // self.steps, -1, HEADS, self.width // HEADS
        query = dense(block["query"], queries).reshape(split)
        key = (context @ block["key"]).reshape(split)
        value = dense(block["value"], context).reshape(split)
        scores = jnp.einsum("rqhd,rkhd->rhqk", query / split[-1] ** 0.5, key)
        attended = jnp.einsum("rhqk,rkhd->rqhd", jax.nn.softmax(scores), value)
        return dense(block["mix"], attended.reshape(-1, self.width))

    def latest(self, x: Array) -> Array:
        return x.reshape(-1, self.steps, self.width)[:, -1]

    def apply(self, params: Tree, x: Array) -> Array:
        positions = jnp.tile(params["position"], (len(x), 1))
        x = dense(params["embed"], x.reshape(-1, self.channels)) + positions
        for i, block in enumerate(params["blocks"]):
            context = layer_norm(block["norm1"], x)
            queries = context
            if i == LAYERS - 1:  # nothing reads this block's earlier steps
                x, queries = self.latest(x), self.latest(queries)
            x = x + self.attention(block, queries, context)
            inner = jnp.tanh(dense(block["expand"], layer_norm(block["norm2"], x)))
            x = x + dense(block["contract"], inner)
        return readout(params["readout"], layer_norm(params["norm"], x))
