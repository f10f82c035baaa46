# Firms that look no further than one step (gamma 0) end at Cournot's price of 1/3. Against a
# firm that keeps to its quota of 1/4, the best output is 3/8, which leaves a price of 3/8.
name: cournot
seeds: 5
env: {kind: cournot}
agents:
  - {name: both, kind: ppo, steps: 100000, gamma: 0}
  - {name: cheat, kind: ppo, steps: 100000, gamma: 0, rivals: [{kind: quota}]}
