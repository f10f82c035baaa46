# A table learns to cross Gymnasium's slippery FrozenLake, where the best policy succeeds in 74% of episodes.
# It needs Python with gymnasium: see docs/gymnasium.md.
name: frozenlake
seeds: 3
env: {kind: gymnasium, id: FrozenLake-v1}
agents:
  - {kind: random}
  # On ice one step says little, so the values move slowly.
  - {kind: tabular, steps: 200000, gamma: 0.99, alpha: 0.02, epsilon: 0.5}
tests:
  # Two thousand episodes, each of at most 100 steps.
  - {name: same, steps: 200000}
