# Least squares faces a small network on more and more examples. With a strong signal
# the network overtakes; with one as weak as a market's, it needs far more data.
name: learning-curve
seeds: 30
data: {kind: regression, test_examples: 20000}
agents:
  - {kind: linear}
  - {kind: mlp, hidden: [32, 16]}
grid:
  - {key: data.signal, values: [1.0, 0.07]}
  - {key: data.examples, values: [500, 2000, 8000, 32000]}
