# PPO lands Gymnasium's LunarLander, for which a return of 200 counts as solved.
# It needs Python with gymnasium and Box2D: see docs/gymnasium.md.
name: lunarlander
seeds: 3
env: {kind: gymnasium, id: LunarLander-v3}
agents:
  - {kind: random}
  - kind: ppo
    steps: 600000
    envs: 16
    horizon: 256
    epochs: 8
    minibatches: 32
    gamma: 0.999
    lambda: 0.98
    hidden: [64, 64]
    rate: 0.001
tests:
  # A hundred episodes, each of at most 1,000 steps.
  - {name: same, steps: 100000}
