# Two, four and eight market makers learn at once, and the narrowest spread gets the trade. Do more
# dealers mean narrower spreads? docs/players.md describes the market.
name: dealers
seeds: 64
drawn_seeds: 32
env: {kind: dealers}
agents:
  - kind: tabular
    steps: 1000000
    alpha: 0.15
    epsilon: 1
    epsilon_rate: 1.2e-5
    initial: mean-reward
grid:
  - {key: env.dealers, values: [2, 4, 8]}
