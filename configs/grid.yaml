# A grid tunes the table's bands and step size at two levels of cost. The best point
# is chosen on validation paths, and only then reported on the test's.
name: grid
seeds: 50
env: {kind: ou, phi: 0.97}
agents:
  - {kind: rule}
  - {kind: optimal}
  - {kind: tabular, steps: 200000}
grid:
  - {key: env.cost, values: [0.05, 0.2]}
  - {key: agents.tabular.bands, values: [3, 5, 7, 11]}
  - {key: agents.tabular.alpha, values: [0.1, 0.03, 0.01, 0.003]}
