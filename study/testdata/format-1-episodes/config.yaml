name: episodes
seeds: 2
env:
  kind: ou
  phi: 0.97
  shock: 1
  noise: 0
  mean: 0
  cost: 0.25
  proportional_cost: 0
  impact: 0
  delay: 0
  window: 0
  bars_per_year: 252
  episode: 10
agents:
  - name: rule
    kind: rule
  - name: ppo
    kind: ppo
    steps: 8
    envs: 1
    horizon: 4
    gamma: 0.98
    lambda: 0.7
    entropy: 0.01
    risk_entropy: 0.3
    shared_trunk: false
    epochs: 4
    minibatches: 4
    clip: 0.2
    value_weight: 0.5
    reward: pnl
    risk_aversion: 0.05
    bands: 0
    window: 0
    network: mlp
    hidden: [2]
    activation: tanh
    init: orthogonal
    residual: false
    layer_norm: false
    dropout: 0
    kernel: 3
    heads: 2
    optimiser: adam
    rate: 0.003
    schedule: linear
    weight_decay: 0
    max_grad_norm: 0.5
    adam_epsilon: 1e-05
tests:
  - name: same
    steps: 200
curves:
  points: 0
  steps: 0
validation:
  steps: 10000
exact: true
drawn_seeds: 0
