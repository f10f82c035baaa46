# The work of the JAX peer's `pathwise --width 32`. Every key is spelt out, so that a
# change of defaults leaves the benchmark alone.
name: bench-pathwise-32
seeds: 8
env: {kind: hedging, spot: 100, strike: 100, volatility: 0.2, episode: 20, cost: 0.002, risk_aversion: 1}
agents:
  - kind: pathwise
    steps: 2048000
    envs: 256
    horizon: 0
    shortcut: true
    hidden: [32, 32]
    activation: relu
    init: orthogonal
    optimiser: adam
    rate: 0.01
    schedule: linear
    weight_decay: 0
    max_grad_norm: 10
    adam_epsilon: 1e-8
tests:
  - {name: same, steps: 327680}
# The peer does none of these.
curves: {points: 0}
exact: false
drawn_seeds: 0
