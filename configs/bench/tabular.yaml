# The work of the JAX peer's `tabular --seeds 1024 --steps 40000`. Every key is spelt
# out, so that a change of defaults leaves the benchmark alone.
name: bench-tabular
seeds: 1024
env: {kind: ou, phi: 0.97, cost: 0.05, episode: 0}
agents:
  - {kind: tabular, steps: 40000, bands: 7, epsilon: 0.2, alpha: 0.1, gamma: 0.95, path: fresh}
tests:
  - {name: same, steps: 32000}
# The peer does none of these.
curves: {points: 0}
exact: false
drawn_seeds: 0
