# Learners hedge a sold call at a cost, beside the delta, Whalley and Wilmott's band and
# the optimum. docs/markets.md describes the market. Try `--set env.cost=0.01`.
name: hedging
seeds: 10
env: {kind: hedging}
agents:
  - {kind: delta}
  - {kind: band}
  - {kind: tabular}
  - {kind: ppo}
  - {kind: pathwise}
