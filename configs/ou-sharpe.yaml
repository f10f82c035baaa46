# PPO trains for the Sharpe ratio, on which the rule is hard to beat. The rule has
# 1.6488 and the best possible is 1.6654, so the exact scores say more than the paths.
name: ou-sharpe
seeds: 20
env: {kind: ou, phi: 0.97, cost: 0.05}
agents:
  - {kind: rule}
  - {kind: optimal, reward: sharpe}
  - {kind: tabular, reward: sharpe}
  - {kind: ppo, reward: sharpe, steps: 2000000, lambda: 0.5}
tests:
  - {name: same, steps: 100000}
