# The learning curves at signal 0.2, between a strong signal and a market's.
name: medium-signal
seeds: 30
data: {kind: regression, signal: 0.2}
agents:
  - {kind: linear}
  - {kind: mlp}
grid:
  - {key: data.examples, values: [500, 2000, 8000, 32000]}
