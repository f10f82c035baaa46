# The work of the JAX peer's `dqn --width 16`. Every key is spelt out, so that a
# change of defaults leaves the benchmark alone.
name: bench-dqn-16
seeds: 8
env: {kind: ou, phi: 0.97, cost: 0.05, episode: 0}
agents:
  - kind: dqn
    steps: 250000
    envs: 16
    updates: 1
    batch: 64
    replay: 50000
    gamma: 0.95
    epsilon_start: 1
    epsilon_end: 0.05
    epsilon_decay: 0.2
    target_every: 250
    double: false
    bands: 0
    hidden: [16, 16]
    activation: relu
    init: orthogonal
    optimiser: adam
    rate: 0.001
    schedule: linear
    weight_decay: 0
    max_grad_norm: 10
    adam_epsilon: 1e-8
tests:
  - {name: same, steps: 32000}
# The peer does none of these.
curves: {points: 0}
exact: false
drawn_seeds: 0
