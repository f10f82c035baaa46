seeds: 3
env: {kind: prices, file: ../../configs/pair-asset.csv, hedge: ../../configs/pair-hedge.csv, folds: 2}
agents: [{kind: tabular, steps: 3000}]
grid: [{key: agents.tabular.bands, values: [3, 7]}]
