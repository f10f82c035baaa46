name: storage
seeds: 10
env: {kind: battery}
agents:
  - kind: timer
  # Buying pays only hours later. With a shorter lambda, some seeds learn never to buy.
  - {kind: ppo, steps: 400000, lambda: 0.95}
