# PPO on CartPole, with each rollout of 4,096 steps taken from 4 environments. It has no peer,
# and is timed against the configs that differ from it only in envs and horizon.
# Every key is spelt out, so that a change of defaults leaves the benchmark alone.
name: bench-ppo-cartpole-envs4-64
seeds: 4
env: {kind: cartpole, episode: 500}
agents:
  - kind: ppo
    steps: 303104
    envs: 4
    horizon: 1024
    epochs: 2
    minibatches: 16
    gamma: 0.99
    lambda: 0.95
    clip: 0.2
    entropy: 0.01
    value_weight: 0.5
    bands: 0
    hidden: [64, 64]
    activation: relu
    init: orthogonal
    optimiser: adam
    rate: 0.001
    schedule: linear
    weight_decay: 0
    max_grad_norm: 0.5
    adam_epsilon: 1e-5
tests:
  - {name: same, steps: 32000}
# Only training is timed.
curves: {points: 0}
exact: false
drawn_seeds: 0
