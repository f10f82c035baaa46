name: mine
seeds: 1
first_seed: 0
precision: float32
env:
  kind: ou
  phi: 0.97
  shock: 1
  noise: 0
  mean: 0
  cost: 0.05
  proportional_cost: 0
  impact: 0
  delay: 0
  window: 0
  bars_per_year: 252
  episode: 0
  free_close: false
agents:
  - name: rule
    kind: rule
    enter: 1
    exit: 0.4
tests:
  - name: same
    steps: 20
curves:
  points: 10
  steps: 0
validation:
  steps: 10000
exact: true
drawn_seeds: 8
