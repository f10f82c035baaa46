# Learners hedge a sold call at a cost, beside the delta, Whalley and Wilmott's band and
# the optimum. docs/markets.md describes the market. Try `--set env.cost=0.01`.
name: hedging
seeds: 10
env: {kind: hedging}
agents:
  - {kind: delta}
  - {kind: band}
  # As many steps as ppo has, and a slow table, since the rewards are noisy.
  - {kind: tabular, steps: 2000000, alpha: 0.02}
  - {kind: ppo}
  - {kind: pathwise}
