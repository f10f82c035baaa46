# The same models predict next week's return, and next week's volatility, on one GARCH series.
# The first cannot be done, and the second can. For your own prices, see docs/supervised.md.
name: volatility
seeds: 10
data: {kind: garch, horizon: 5}
agents:
  - {kind: ewma}
  - {kind: har}
  - {kind: linear}
  - {kind: mlp, early_stopping: true}
grid:
  - {key: data.target, values: [return, volatility]}
  - {key: data.examples, values: [500, 2000, 8000, 32000]}
