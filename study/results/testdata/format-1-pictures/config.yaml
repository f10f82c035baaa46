name: old
seeds: 2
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
agents:
  - name: rule
    kind: rule
tests:
  - name: same
    steps: 20
curves:
  points: 2
  steps: 20
validation:
  steps: 10000
exact: true
drawn_seeds: 8
