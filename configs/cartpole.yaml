# Four learners balance a pole for up to 500 steps, beside a fixed rule and random pushes.
name: cartpole
seeds: 10
env: {kind: cartpole}
agents:
  - {kind: lean}
  - {kind: random}
  - {kind: dqn, steps: 500000, gamma: 0.99, hidden: [64, 64], n_step: 3, double: true, epsilon_end: 0.05}
  - {kind: ppo, steps: 500000, gamma: 0.99, lambda: 0.95}
  - {kind: a2c, steps: 500000, gamma: 0.99, lambda: 0.95}
  - {kind: trpo, steps: 500000, gamma: 0.99, lambda: 0.95}
tests:
  # A hundred episodes.
  - {name: same, steps: 50000}
