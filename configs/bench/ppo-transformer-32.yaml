# The work of the JAX peer's `ppo-transformer --width 32`. Every key is spelt out, so that a
# change of defaults leaves the benchmark alone.
name: bench-ppo-transformer-32
seeds: 2
env: {kind: ou, phi: 0.97, cost: 0.05, episode: 0, window: 16}
agents:
  - kind: ppo
    steps: 8192
    envs: 64
    horizon: 32
    epochs: 4
    minibatches: 4
    gamma: 0.95
    lambda: 0.9
    clip: 0.2
    entropy: 0.01
    value_weight: 0.5
    bands: 0
    network: transformer
    hidden: [32, 32]
    heads: 2
    activation: tanh
    init: orthogonal
    optimiser: adam
    rate: 0.001
    schedule: linear
    weight_decay: 0
    max_grad_norm: 0.5
    adam_epsilon: 1e-5
tests:
  - {name: same, steps: 32000}
# The peer does none of these.
curves: {points: 0}
exact: false
drawn_seeds: 0
