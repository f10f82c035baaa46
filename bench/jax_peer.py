"""The speed peer: a learner and its environment as one compiled JAX program, with seeds as a batch axis.

    python jax_peer.py ppo --seeds 8 --steps 250000 --width 64 --precision float32

Needs only jax, and runs on a GPU where JAX finds one. It trains twice and prints one JSON line:
`warm_up_s` is the first training, and `train_s` the second. `steps_per_s` counts the second's
environment steps over all seeds. `score` is the final policies' mean objective on fresh paths,
there to show that the timed work learns. `parameters` counts one seed's policy, and PPO's critic.
"""

import argparse
import json
import os
import time
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax, random
from peer.networks import Tree
from peer.pathwise import Pathwise
from peer.sac import SAC
from peer.sequences import HEADS
from peer.trader import DQN, GRUPPO, PPO, Tabular, TransformerPPO

# JAX's names for the precisions. Its default is TF32 on a GPU that has it. Its "tensorfloat32" is
# no synonym: XLA's Triton kernels use TF32 only under the default.
PRECISIONS = {"float32": "highest", "tf32": "default"}

# Each has the name of its configs in configs/bench, less the width.
AGENTS: dict[str, Any] = {
    "ppo": PPO,
    "ppo-gru": GRUPPO,
    "ppo-transformer": TransformerPPO,
    "dqn": DQN,
    "tabular": Tabular,
    "sac": SAC,
    "pathwise": Pathwise,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--steps", type=int, default=250_000, help="environment steps for each seed")
    parser.add_argument("--width", type=int, default=64, help="units in each of the two hidden layers, or blocks")
    parser.add_argument("--precision", choices=PRECISIONS, default="float32", help="of matrix products on a GPU")
    args = parser.parse_args()
    if min(args.seeds, args.steps) < 1 or (args.width < 1 and args.agent != "tabular"):
        parser.error("--seeds, --steps and --width must be at least 1")
    if args.agent == "ppo-transformer" and args.width % HEADS:
        parser.error(f"--width must be a multiple of the transformer's {HEADS} heads")

    # JAX would take three quarters of a card at once, used or not. The warm-up grows its pool instead.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_default_matmul_precision", PRECISIONS[args.precision])

    kind = AGENTS[args.agent]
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
        "parameters": sum(leaf[0].size for leaf in jax.tree.leaves(params)),
        "compile_s": round(compiled - began, 2),
        "warm_up_s": round(warmed - compiled, 6),
        "train_s": round(trained - warmed, 6),
        "steps_per_s": round(args.seeds * steps / (trained - warmed)),
        "score": round(float(jax.jit(jax.vmap(agent.test))(params).mean()), 4),
    }
    print(json.dumps(vars(args) | {"steps": steps} | figures))


if __name__ == "__main__":
    main()
