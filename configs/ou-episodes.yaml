# A price that reverts to 100, traded with no costs in episodes of 1,256 steps.
# The best policy earns 19.9 an episode.
name: ou-episodes
seeds: 10
env: {kind: ou, mean: 100, phi: 0.98, shock: 0.2, cost: 0, window: 16, episode: 1256}
agents:
  - {kind: rule}
  - {kind: optimal}
  - {kind: ppo, steps: 2512000, gamma: 0, rate: 0.001}
tests:
  # 2,000 episodes.
  - {name: same, steps: 2512000}
