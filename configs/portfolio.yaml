# Learners trade five correlated assets on fast and slow signals, beside Gârleanu and
# Pedersen's optimum. docs/markets.md describes the market. Try `--set env.assets=20`.
# There is no tabular agent: ten features in seven bands would take 282 million rows.
name: portfolio
seeds: 10
env: {kind: portfolio}
agents:
  - {kind: myopic}
  - {kind: markowitz}
  - {kind: ppo}
  - {kind: pathwise}
