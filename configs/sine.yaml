# REINFORCE learns to ride a sine wave, from the last 16 prices and changes. An
# episode has 1,256 steps, which are two cycles, and offers at most 16.0.
name: sine
seeds: 10
env: {kind: sine, k: 1e-4, amplitude: 2, window: 16}
agents:
  - {kind: rule}
  - {kind: optimal}
  # One update after each of 2,000 episodes.
  - kind: reinforce
    steps: 2512000
    envs: 1
    gamma: 0.98
    entropy: 0
    hidden: [16, 16]
    activation: relu
    rate: 5e-4
    schedule: constant
tests:
  # Every episode is the same, so one will do.
  - {name: same, steps: 1256}
