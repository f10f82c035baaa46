# Learners play the repeated prisoner's dilemma against tit-for-tat, and against each other. Against
# tit-for-tat it pays to cooperate if gamma is above 2/3. docs/players.md describes the game.
name: dilemma
seeds: 20
env: {kind: dilemma}
agents:
  - {name: patient, kind: tabular, gamma: 0.9, rivals: [{kind: tit-for-tat}]}
  - {name: impatient, kind: tabular, gamma: 0.1, rivals: [{kind: tit-for-tat}]}
  - {name: ppo, kind: ppo, steps: 200000, rivals: [{kind: tit-for-tat}]}
  - {name: two-tables, kind: tabular, steps: 500000, epsilon: 1, epsilon_rate: 2e-5, initial: mean-reward}
  - {name: dqn-and-table, kind: dqn, steps: 40000, gamma: 0.95, epsilon_end: 0.02, rivals: [{kind: tabular, epsilon_end: 0.02}]}
