# Three learners trade a mean-reverting spread, beside a fixed rule and the
# policy that earns most. `shoal list` lists every key.
name: ou
seeds: 20
env: {kind: ou, phi: 0.97, cost: 0.05}
agents:
  - {kind: rule}
  - {kind: optimal}
  - {kind: tabular, steps: 40000}
  - {kind: dqn}
  - {kind: ppo}
tests:
  - {name: same, steps: 10000}
  # The spread reverts six times more slowly than in training.
  - {name: weak, steps: 10000, env: {phi: 0.995}}
