# A dealer learns to quote a bid and an ask, beside Avellaneda and Stoikov's formula and
# the optimum. docs/markets.md describes the market.
name: market-making
seeds: 10
env: {kind: market-making}
agents:
  - {kind: stoikov}
  - {kind: fixed-depth}
  - {kind: tabular}
  - {kind: dqn}
  - {kind: ppo}
  - {kind: sac}
