name: mine
seeds: 2
first_seed: 0
precision: float32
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
  free_close: false
agents:
  - name: rule
    kind: rule
    enter: 1
    exit: 0.4
  - name: tabular
    kind: tabular
    steps: 200
    bands: 7
    epsilon: 0.2
    epsilon_end: 1
    epsilon_decay: 1
    epsilon_rate: 0
    alpha: 0.1
    gamma: 0.95
    update: q-learning
    n_step: 1
    lambda: 0
    initial: zero
    path: fresh
    levels: 0
    reward: pnl
    risk_aversion: 0.05
tests:
  - name: same
    steps: 200
curves:
  points: 2
  steps: 20
validation:
  steps: 10000
exact: true
drawn_seeds: 0
