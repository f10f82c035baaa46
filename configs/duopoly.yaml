# Two Q-learning firms set prices, and learn to keep them high with no agreement. The settings are
# those of Calvano, Calzolari, Denicolò and Pastorello (2020). docs/players.md describes the market.
name: duopoly
seeds: 400
drawn_seeds: 32
env: {kind: duopoly}
agents:
  # With no rivals listed, the agent takes both seats, and each seat has its own table.
  - kind: tabular
    steps: 3000000
    alpha: 0.15
    gamma: 0.95
    epsilon: 1
    epsilon_rate: 4e-6
    initial: mean-reward
