# Ways to form a value's target, in a table and in a network, on the default OU market.
name: returns
seeds: 20
env: {kind: ou}
agents:
  - {kind: rule}
  # The tables take small steps along a long path, so that noise does not hide their differences.
  - {name: q-learning, kind: tabular, steps: 1000000, alpha: 0.003}
  - {name: sarsa, kind: tabular, steps: 1000000, alpha: 0.003, update: sarsa, epsilon_end: 0.02}
  - {name: four-step, kind: tabular, steps: 1000000, alpha: 0.003, n_step: 4}
  - {name: traces, kind: tabular, steps: 1000000, alpha: 0.003, lambda: 0.7}
  - {kind: dqn, steps: 500000}
  - {name: dqn-three-step, kind: dqn, steps: 500000, n_step: 3}
  - {name: dqn-dueling, kind: dqn, steps: 500000, dueling: true}
