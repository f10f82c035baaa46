# Learners sell a million shares in five days, beside TWAP and Almgren and Chriss's
# optimum. docs/markets.md describes the market. Try `--set env.signal=0.5`.
name: execution
seeds: 10
env: {kind: execution}
agents:
  - {kind: twap}
  - {kind: tabular}
  - {kind: ppo}
  - {kind: sac}
  - {kind: pathwise}
