# Agents that trained at phi 0.97 are tested at 0.9, 0.97 and 1. The last is a random
# walk, on which nobody can have an edge.
name: regimes
seeds: 20
env: {kind: ou, phi: 0.97, cost: 0.05}
agents:
  - {kind: rule}
  - {kind: optimal}
  - {kind: tabular}
  - {kind: dqn}
  - {kind: ppo}
tests:
  - {name: strong, env: {phi: 0.9}}
  - {name: same}
  - {name: random-walk, env: {phi: 1.0}}
