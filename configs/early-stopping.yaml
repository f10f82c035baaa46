# The learning curves of a network with weight decay 0.01 and early stopping. The plain
# network stands beside it, to show what the two remedies gain.
name: early-stopping
seeds: 30
data: {kind: regression}
agents:
  - {kind: linear}
  - {name: plain, kind: mlp}
  - {kind: mlp, weight_decay: 0.01, early_stopping: true}
compare: [[mlp, plain]]
grid:
  - {key: data.signal, values: [1.0, 0.07]}
  - {key: data.examples, values: [500, 2000, 8000, 32000]}
