# With ten offers the best seller expects 0.861, and one who takes the first 0.5.
name: sale
seeds: 3
env: {kind: sale, offers: 10}
agents:
  - {kind: ppo, steps: 100000, gamma: 1}
