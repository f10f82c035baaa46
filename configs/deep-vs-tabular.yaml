# Networks face the table on equal steps, both on its bands and on the raw spread. So
# the method is told apart from the data and from the finer view. The table's step
# size is chosen on validation paths, since the usual 0.1 is too large for so long a path.
name: deep-vs-tabular
seeds: 20
env: {kind: ou, phi: 0.97, cost: 0.05}
agents:
  - {kind: rule}
  - {kind: optimal}
  - {kind: tabular, steps: 512000, bands: 7}
  - {name: dqn-bands, kind: dqn, steps: 512000, bands: 7}
  - {name: dqn-raw, kind: dqn, steps: 512000, bands: 0}
  - {name: ppo-bands, kind: ppo, steps: 512000, bands: 7}
  - {name: ppo-raw, kind: ppo, steps: 512000, bands: 0}
compare: [[dqn-raw, dqn-bands], [ppo-raw, ppo-bands]]
grid:
  - {key: agents.tabular.alpha, values: [0.1, 0.01, 0.003, 0.001]}
