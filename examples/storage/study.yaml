name: storage
seeds: 10
env: {kind: battery}
agents:
  - kind: timer
  - {kind: ppo, steps: 400000}
