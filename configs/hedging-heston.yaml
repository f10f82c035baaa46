# A sold put under Heston's volatility and downward jumps, hedged for the least expected
# shortfall. No optimum is known. The delta and its band know only Black and Scholes.
name: hedging-heston
seeds: 10
env: {kind: hedging, option: put, vol_of_vol: 0.8, jump_rate: 3, objective: shortfall}
agents:
  - {kind: delta}
  - {kind: band}
  - {kind: ppo}
  - {kind: pathwise}
tests:
  - {name: same}
  # The learners insure against moves that never come.
  - {name: black-scholes, env: {vol_of_vol: 0, jump_rate: 0}}
  # They fear the wrong side.
  - {name: upward, env: {correlation: 0.7, jump_mean: 0.05}}
