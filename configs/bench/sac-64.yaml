# The work of the JAX peer's `sac --width 64`. Every key is spelt out, so that a
# change of defaults leaves the benchmark alone.
name: bench-sac-64
seeds: 8
env: {kind: pendulum, gravity: 10, torque: 2, episode: 200}
agents:
  - kind: sac
    steps: 8000
    envs: 1
    updates: 1
    batch: 100
    replay: 50000
    gamma: 0.99
    n_step: 1
    tau: 0.02
    temperature: 0.1
    target_entropy: -1
    bands: 0
    hidden: [64, 64]
    activation: relu
    init: orthogonal
    optimiser: adam
    rate: 0.003
    schedule: linear
    weight_decay: 0
    max_grad_norm: 0
    adam_epsilon: 1e-8
tests:
  - {name: same, steps: 25600}
# The peer does none of these.
curves: {points: 0}
exact: false
drawn_seeds: 0
