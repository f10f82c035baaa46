name: lake
seeds: 1
env:
  kind: gymnasium
  id: FrozenLake-v1
  options: {"desc": ["SF", "HG"]}
  episode: 10
  standardise: true
  timeout: 60
agents:
  - name: tabular
    kind: tabular
    steps: 300
    bands: 2
    epsilon: 0.2
    epsilon_end: 1
    epsilon_decay: 1
    alpha: 0.1
    gamma: 0.95
    update: q-learning
    n_step: 1
    lambda: 0
    path: fresh
    reward: pnl
    risk_aversion: 0.05
  - name: reinforce
    kind: reinforce
    steps: 400
    envs: 2
    horizon: 20
    gamma: 0.98
    entropy: 0.01
    baseline: false
    shared_trunk: false
    reward: pnl
    risk_aversion: 0.05
    bands: 0
    window: 0
    network: mlp
    hidden: [4]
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
    max_grad_norm: 0
    adam_epsilon: 1e-08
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
