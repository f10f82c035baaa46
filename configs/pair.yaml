# A made-up pair of price files, tested walk-forward. The hedge is a random
# walk, and the asset is 1.5 times the hedge plus a spread that reverts, so there
# is an edge to find. Put your own files in their place; see docs/prices.md.
name: pair
seeds: 8
env:
  kind: prices
  file: pair-asset.csv
  hedge: pair-hedge.csv
  cost_bps: 5   # of each leg's traded value
  delay: 1      # orders are filled at the next close
# The baselines flat, buy-and-hold and rule are always added.
agents:
  - {kind: tabular}
  - {kind: ppo, steps: 300000}
