# Learners hedge a sold call at a cost, beside the delta, Whalley and Wilmott's band and
# the optimum. docs/markets.md describes the market. Try `--set env.cost=0.01`.
name: hedging
seeds: 10
env: {kind: hedging}
agents:
  - {kind: delta}
  - {kind: band}
  # The default 40,000 steps are too few to fill this table.
  - {kind: tabular, steps: 500000, alpha: 0.05}
  - {kind: ppo}
  - {kind: pathwise}
# On shorter paths, the noise in a learning curve is a large part of the gap to the optimum.
curves: {steps: 50000}
