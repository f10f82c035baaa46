seeds: 3
data: {kind: regression, test_examples: 200}
agents: [{kind: linear}, {kind: mlp, hidden: [4]}]
grid:
  - {key: data.signal, values: [0.07]}
  - {key: data.examples, values: [50, 200]}
